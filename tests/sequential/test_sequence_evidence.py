"""`adjusted_lift` with and without an effect, the first screen, and the summary."""

import csv
import io
import random
import statistics

import pytest
from helpers import fetch_records, run_cli

import apriori_sql


def generate_events(*, has_effects):
    """Return purchases by customers of very different activity, with skewed item frequencies.

    The effects: a lamp is followed by a bulb, and each customer repeats one favourite item.
    """
    rng, rows = random.Random(0), []
    items = [f"i{index}" for index in range(25)]
    weights = [1 / (index + 1) for index in range(25)]
    for tid in range(400):
        favourite = f"favourite{tid % 10}"
        for time in rng.sample(range(100), rng.choice([2, 5, 25])):
            step = rng.choices(items, weights, k=rng.choice([1, 1, 4]))
            rows += [(tid, time, item) for item in step]
            if has_effects:
                rows.append((tid, time, favourite))
        if has_effects and tid % 5 == 0:
            rows += [(tid, 50, "lamp"), (tid, 52, "bulb" if tid % 15 else "i0")]
    return rows


def write_events(directory, rows):
    path = directory / "events.csv"
    path.write_text("".join(f"{t},{d},{i}\n" for t, d, i in [("tid", "time", "item"), *rows]))
    return path


@pytest.mark.parametrize("gaps", [{}, {"max_gap": 5}])
def test_adjusted_lift_is_near_one_without_effects(tmp_path, gaps):
    path = write_events(tmp_path, generate_events(has_effects=False))
    with apriori_sql.sequences(
        path, min_count=10, max_length=2, min_confidence=0, **gaps
    ) as result:
        rules = fetch_records(result.part("rules").for_display().relation)
    assert len(rules) > 200
    assert statistics.median(rule["adjusted_lift"] for rule in rules) == pytest.approx(1, abs=0.05)
    assert max(rule["evidence"] for rule in rules) < 4


def test_first_screen_leads_with_planted_effect(tmp_path):
    path = write_events(tmp_path, generate_events(has_effects=True))
    arguments = ["sequence-rules", path, "--max-gap", "5", "--max-length", "2", "--min-count", "10"]
    screen = run_cli(*arguments, "--format", "table")
    header, _, *rows, _ = [line.split() for line in screen.stdout.splitlines()]
    assert header[-2:] == ["lift", "adjusted_lift"]
    assert rows[0][:2] == ["lamp", "bulb"]
    assert float(rows[0][-1]) > 10
    assert sum(row[0] == row[1] for row in rows) == 3
    assert "Chance means that" in screen.stderr
    assert "The time is 'time'." in screen.stderr

    piped = run_cli(*arguments)
    records = list(csv.DictReader(io.StringIO(piped.stdout)))
    assert list(records[0])[-1] == "lift"
    confidences = [float(record["confidence"]) for record in records]
    assert confidences == sorted(confidences, reverse=True)
    assert "Chance" not in piped.stderr


def test_summary_says_that_every_sequence_has_one_step(tmp_path):
    rows = [(tid, tid, item) for tid in range(3) for item in "ab"]
    with apriori_sql.sequences(write_events(tmp_path, rows)) as result:
        notes = " ".join(result.part("rules").notes)
    assert "Every sequence has one step" in notes
    assert "a lower" not in notes
    with apriori_sql.sequences(write_events(tmp_path, [*rows, (0, 9, "rare")])) as result:
        assert "one step" not in str(result.summary)


def test_default_threshold_keeps_rules_although_single_steps_are_more_frequent(con):
    """The 2,036 itemsets of the first step are in every sequence, and the rule in a third."""
    con.execute("""CREATE TABLE events AS
        SELECT tid, item, 1 AS time FROM range(9) AS a (tid), range(11) AS b (item)
        UNION ALL SELECT tid, 99, 2 FROM range(3) AS a (tid)""")
    result = apriori_sql.sequences("events", con=con)
    assert result.summary.min_count == 3
    assert ([[0]], [99]) in result.rules.select("antecedent, consequent").fetchall()
    assert "top 1,000 with two or more steps" in str(result.summary)

"""`matches` for sequential patterns and rules."""

import random
from collections import Counter

import pytest
import sequence_oracle as oracle
from helpers import FIXTURES, fetch_records, run_cli
from sequence_helpers import create_events_sql, get_rule_sides, parse_sequences, to_pattern
from surfaces import MacroSurface, SurfaceError

import apriori_sql


def find_matches(surface, setup_sql, **options):
    time = {"time": "time"} if isinstance(surface, MacroSurface) else {}
    return surface.call("matches", setup_sql, "patterns", "events", **time, **options)


@pytest.mark.spark_sample
def test_pattern_matches_equal_oracle(surface):
    rng = random.Random(0)
    rows = [(tid, rng.randrange(7), rng.choice("abc")) for tid in range(6) for _ in range(8)]
    gaps = {"max_gap": 3, "max_span": 4, "anchor": "first"}
    patterns = [*oracle.count_patterns(rows, 3), (("a",), ("unknown",))]
    values = ", ".join(f"({[list(items) for items in pattern]})" for pattern in patterns)
    setup_sql = create_events_sql(rows) + (
        f"CREATE TABLE patterns AS SELECT to_json(p)::TEXT AS sequence FROM (VALUES {values}) t(p)"
    )
    records = find_matches(surface, setup_sql, **gaps)
    assert list(records[0]) == ["tid", "sequence"]
    assert sorted((record["tid"], to_pattern(record["sequence"])) for record in records) == sorted(
        (tid, pattern)
        for tid, steps in oracle.group_sequences(rows).items()
        for pattern in oracle.enumerate_occurrences(steps, **gaps)
        if pattern in patterns
    )


def test_grouped_rules_match_their_own_group(surface):
    rows = parse_sequences(["a@1 b@2 c@2", "a@1 b@2 c@2", "b@1 c@1 a@2"])
    setup_sql = create_events_sql(rows, "*, tid % 2 AS shop, upper(item) AS name") + (
        """CREATE TABLE patterns AS
        SELECT 0 AS shop, '[["a"]]' AS antecedent, '["c", "b"]' AS consequent"""
    )
    assert find_matches(surface, setup_sql, by="shop", label="name") == [
        {
            "shop": 0,
            "tid": 0,
            "antecedent": [["a"]],
            "consequent": ["b", "c"],
            "antecedent_labels": [["A"]],
            "consequent_labels": ["B", "C"],
        }
    ]


@pytest.mark.slow
def test_flat_patterns_raise(surface):
    setup_sql = create_events_sql(parse_sequences(["a@1 b@2"]))
    with pytest.raises(SurfaceError, match="must be a list of steps"):
        find_matches(surface, setup_sql + "CREATE TABLE patterns AS SELECT 'a → b' AS sequence")


@pytest.mark.slow
def test_saved_rules_match_as_often_as_their_count(surface):
    if isinstance(surface, MacroSurface):
        pytest.skip("The macros have no `save`.")
    con = surface.connect(create_events_sql(parse_sequences(["a@1 b@2 c@3", "a@1 c@2"] * 2)))
    with apriori_sql.sequences("events", con=con, min_count=2) as result:
        counts = {get_rule_sides(rule): rule["count"] for rule in fetch_records(result.rules)}
        result.save(rules="saved_sequence_rules", replace=True)
    matches = fetch_records(apriori_sql.matches("saved_sequence_rules", "events", con=con))
    assert Counter(map(get_rule_sides, matches)) == counts


def test_lists_are_matched_in_order():
    sequences = [["a", "b"], ["b", "a"], ["a", "x", "b"]]
    with apriori_sql.sequences(sequences, min_count=2) as result:
        assert len(apriori_sql.matches(result, sequences)) == 2
        with pytest.raises(apriori_sql.LimitError, match=r"`max_matches` \(1\)"):
            apriori_sql.matches(result, sequences, max_matches=1)


def test_cli_matches_rules_from_csv(tmp_path):
    source = [FIXTURES / "purchases.csv", "--tid", "customer", "--item", "product"]
    source += ["--time", "day", "--max-gap", "30 days"]
    filters = ["--antecedent-in", "camera", "--consequent-in", "memory card"]
    run_cli("sequence-rules", *source, *filters, "-o", tmp_path / "rules.csv")
    process = run_cli("matches", tmp_path / "rules.csv", *source)
    assert process.stdout.splitlines()[0] == "tid,antecedent,consequent"
    assert len(process.stdout.splitlines()) == 1 + 15

"""`max_span`, `anchor`, `kind`, the item filters and the expected counts, against the oracle."""

import os
import random

import pytest
import sequence_oracle as oracle
from sequence_helpers import (
    create_events_sql,
    get_rule_sides,
    mine_events,
    mine_pattern_counts,
    mine_rows,
    parse_sequences,
)
from surfaces import PythonSurface, SurfaceError

import apriori_sql
from apriori_sql.sqlgen import step

MEASURES = ["expected_count", "adjusted_lift"]


def generate_rows(rng, *, max_step_size=2):
    return [
        (tid, time, item)
        for tid in range(7)
        for time in rng.sample(range(9), rng.randint(2, 5))
        for item in rng.choices("aaabbcdx", k=rng.randint(1, max_step_size))
    ]


def assert_rules_match_oracle(surface, rows, gaps, filters):
    weights = {tid: 1 + tid % 2 for tid, _, _ in rows}
    counts = oracle.count_patterns(rows, 3, weights, **gaps)
    selected = oracle.select_patterns(counts, **filters)
    expected = {
        (antecedent, consequent): measures
        for (antecedent, consequent), measures in oracle.generate_rules(
            counts, sum(weights.values()), 0
        ).items()
        if (*antecedent, consequent) in selected
    }
    options = {"min_count": 3, "min_confidence": 0, "weight": "1 + tid % 2", "measures": MEASURES}
    rules = mine_events(surface, "rules", create_events_sql(rows), **options, **gaps, **filters)
    assert sorted(map(get_rule_sides, rules)) == sorted(expected)
    expected_counts = expected and oracle.compute_expected_counts(rows, expected, weights, **gaps)
    for rule in rules:
        sides = get_rule_sides(rule)
        assert {name: rule[name] for name in expected[sides]} == expected[sides]
        assert rule["expected_count"] == pytest.approx(expected_counts[sides], rel=1e-4)
        assert rule["adjusted_lift"] == rule["count"] / rule["expected_count"]
    return len(rules)


@pytest.mark.filterwarnings("ignore:.*names items that are not in the data")
@pytest.mark.parametrize("seed", range(int(os.environ.get("APRIORI_SQL_EXAMPLES", "4"))))
def test_random_options_match_oracle(seed):
    rng = random.Random(seed)
    rows = generate_rows(rng, max_step_size=rng.choice([1, 2, 3]))
    gaps = {
        "min_gap": rng.choice([None, None, 2]),
        "max_gap": rng.choice([None, 2, 3]),
        "max_span": rng.choice([None, 3, 5]),
        "anchor": rng.choice(["any", "first"]),
    }
    filters = {
        "kind": rng.choice(["frequent", "frequent", "closed", "maximal"]),
        "max_length": rng.choice([None, 2, 3]),
        "containing": rng.choice([None, None, ["b"], ["c", "d"]]),
        "antecedent_in": rng.choice([None, None, ["a"], ["b", "c"]]),
        "consequent_in": rng.choice([None, None, ["b"], ["a", "c"]]),
    }
    assert_rules_match_oracle(PythonSurface(), rows, gaps, filters)


@pytest.mark.spark_sample
def test_filtered_rules_within_span(surface):
    gaps, filters = {"max_span": 5}, {"antecedent_in": ["a", "c"], "max_length": 3}
    assert assert_rules_match_oracle(surface, generate_rows(random.Random(1)), gaps, filters) > 5


def test_closed_anchored_rules(surface):
    gaps, filters = {"max_gap": 3, "anchor": "first"}, {"kind": "closed", "containing": ["b"]}
    assert assert_rules_match_oracle(surface, generate_rows(random.Random(1)), gaps, filters) > 2


@pytest.mark.parametrize(
    ("sequence", "options", "expected"),
    [
        ("a@1 b@3 c@5", {"max_span": 3}, "a b c a>b b>c"),
        ("a@1 b@3 c@5", {"max_span": 0}, "a b c"),
        ("a@1 a@8 b@9", {"max_gap": 2, "anchor": "first"}, "a b"),
        ("a@1 a@8 b@8 c@9", {"max_gap": 2, "anchor": "first"}, "a b c ab b>c ab>c"),
        ("a@1 b@2 c@3", {"kind": "closed", "max_length": 2}, ""),
    ],
)
def test_known_patterns(sequence, options, expected):
    counts = mine_rows(parse_sequences([sequence] * 2), min_count=2, **options)
    assert {">".join(map("".join, pattern)) for pattern in counts} == set(expected.split())


def test_maximal_pattern_is_in_no_frequent_pattern_at_any_distance(surface):
    # a>d is in a>b>c>d, although both patterns between them are infrequent.
    setup_sql = create_events_sql(parse_sequences(["a@1 b@2 c@3 d@4", "a@1 d@2"] * 2))
    counts = mine_pattern_counts(surface, setup_sql, min_count=2, max_gap=1, kind="maximal")
    assert counts == {(("a",), ("b",), ("c",), ("d",)): 2}


def test_span_windows_cross_blocks():
    rng = random.Random(0)
    rows = [(tid, time, rng.choice("abcdefgh")) for tid in range(3) for time in range(70)]
    options = {"max_span": 4, "max_length": 3}
    assert mine_rows(rows, min_count=3, **options) == oracle.count_patterns(rows, 3, **options)


@pytest.mark.slow
def test_min_gap_must_not_exceed_max_span(surface):
    setup_sql = create_events_sql(parse_sequences(["a@1 b@2"]))
    with pytest.raises(SurfaceError, match=r"min_gap.* must not exceed max_span"):
        mine_pattern_counts(surface, setup_sql, min_count=1, min_gap=3, max_span=2)


@pytest.mark.parametrize(
    ("option", "item"), [("containing", "x"), ("antecedent_in", "x"), ("consequent_in", "y")]
)
def test_item_filter_restricts_search_and_guides_threshold(option, item):
    # The first three sequences share 2^40 patterns, which the search must not enumerate.
    rows = [(tid, time, f"i{time}") for tid in range(10, 13) for time in range(40)]
    rows += parse_sequences(["x@1 y@2", "x@1 y@2", "y@1", "x@1"])
    [rule] = mine_events(PythonSurface(), "rules", create_events_sql(rows), **{option: item})
    assert get_rule_sides(rule) == ((("x",),), ("y",))
    assert (rule["count"], rule["antecedent_count"], rule["consequent_count"]) == (2, 3, 3)


def test_rare_item_gets_rules_below_default_confidence():
    sequences = [["a", "x"]] * 2 + [["a", "b"]] * 98
    with apriori_sql.sequences(sequences, consequent_in="x") as result:
        assert result.rules.select("count, confidence").fetchall() == [(2, 0.02)]
        assert "No rule reaches the default confidence" in str(result.summary)
    with apriori_sql.sequences(sequences, consequent_in="x", min_confidence=0.1) as result:
        assert not len(result.part("rules"))


def test_top_itemsets_ranks_anchored_counts():
    rows = parse_sequences(["a@1 a@8 b@9"] * 3 + ["c@1 d@2"] * 2 + ["e@1 f@2"])
    counts = mine_rows(rows, top_itemsets=1, min_length=2, max_gap=2, anchor="first")
    assert counts == {(("c",), ("d",)): 2}


def test_default_threshold_ranks_only_patterns_within_max_length():
    sequences = [list(range(16))] * 40 + [[100, 101]] * 30
    with apriori_sql.sequences(sequences, max_length=2) as result:
        assert len(result.part("rules")) == 121
        assert "fewer than 1,000 qualify" in str(result.summary)
        assert "top 1,000" not in str(result.summary)


def test_summary_names_ties_that_raised_default_threshold():
    sequences = [list(range(40))] * 2 + [[0, 1]]
    with apriori_sql.sequences(sequences, max_itemsets=5000) as result:
        assert result.summary.min_count == 3
        assert "but a lower count has too many patterns" in str(result.summary)


def generate_long_sequences(item_count):
    rng = random.Random(0)
    return [rng.choices(range(item_count), k=200) for _ in range(20)]


def test_default_threshold_raises_if_all_patterns_tie():
    with pytest.raises(apriori_sql.LimitError, match=r"tied.*`max_length`"):
        apriori_sql.sequences(generate_long_sequences(10), max_itemsets=5000)


def test_lower_bound_rejects_long_random_sequences(trace):
    with pytest.raises(apriori_sql.LimitError, match="There are at least"):
        apriori_sql.sequences(generate_long_sequences(12), min_support=0.5, max_itemsets=100_000)
    assert trace.count_executions(step.sequential.segment_lower_bound) == 1


@pytest.mark.slow
def test_repeated_event_is_answered_up_to_length_limit():
    with apriori_sql.sequences([["a"] * 100] * 3) as result:
        assert len(result.part("sequences")) == 100
    with pytest.raises(apriori_sql.LimitError, match=r"more than 100 items.*`max_length`"):
        apriori_sql.sequences([["a"] * 1000] * 3)

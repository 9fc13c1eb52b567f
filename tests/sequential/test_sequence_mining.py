"""Sequential patterns and rules on every surface, against the oracle and known results."""

import random

import pytest
import sequence_oracle as oracle
from sequence_helpers import (
    ZAKI_SEQUENCES,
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

UNEVEN_GAPS = ("a@1 b@2 c@10", "a@1 a@8 b@9 c@10")
BLOCK_BOUNDARY_STEPS = (0, 62, 63, 64, 125, 126)
MEASURES = ("count", "antecedent_count", "consequent_count", "support", "confidence", "lift")


def generate_case(seed):
    """Return (rows, min_count, constraints).

    An even seed gives short sequences with ties and repeats. An odd seed gives sequences of up to
    four blocks, in which most steps contain only the filler item "z".
    """
    rng, rows = random.Random(seed), []
    is_long, has_multi_item_steps, has_gaps = seed % 2, seed % 4 < 2, seed % 8 >= 4
    for tid in range(rng.randint(3, 6)):
        step_count = rng.choice([5, 62, 63, 64, 65, 127, 200]) if is_long else rng.randint(1, 6)
        boundaries = [index for index in BLOCK_BOUNDARY_STEPS if index < step_count]
        item_steps = {
            *rng.sample(range(step_count), min(step_count, 4)),
            *rng.sample(boundaries, len(boundaries) // 2),
        }
        for index in range(step_count):
            items = rng.choices("abcd", k=rng.randint(1, 3) if has_multi_item_steps else 1)
            rows += [(tid, index * 2, item) for item in (items if index in item_steps else "z")]
    constraints = {"max_length": 4 if is_long else rng.choice([None, 3, 5])}
    if has_gaps:
        constraints["min_gap"] = rng.choice([None, 0, 2, 4])
        constraints["max_gap"] = rng.choice([None, 4, 5, 126] if is_long else [None, 4, 5])
    if has_multi_item_steps:
        constraints["max_step_size"] = rng.choice([None, None, 1, 2])
    return rows, rng.randint(2, 3), constraints


@pytest.mark.parametrize("seed", range(24))
def test_random_sequences_match_oracle(seed):
    rows, min_count, constraints = generate_case(seed)
    expected = oracle.count_patterns(rows, min_count, **constraints)
    assert mine_rows(rows, min_count=min_count, **constraints) == expected


@pytest.mark.parametrize(("seed", "partition_rows"), [(0, 200), (3, 600), (5, 200)])
def test_partitioned_search_matches_oracle(seed, partition_rows, trace):
    rows, min_count, constraints = generate_case(seed)
    tuning = apriori_sql.Tuning(rows_per_range=len(rows) - 1, rows_per_partition=partition_rows)
    constraints["max_length"] = 3
    expected = oracle.count_patterns(rows, min_count, **constraints)
    assert mine_rows(rows, min_count=min_count, tuning=tuning, **constraints) == expected
    assert trace.count_executions(step.sequential.block_masks) > 1
    assert trace.count_executions(step.sequential.prune_patterns) > 1


@pytest.mark.parametrize("seed", [1, 3])
def test_long_sequences_match_oracle(surface, seed):
    rows, min_count, constraints = generate_case(seed)
    setup_sql = create_events_sql(rows)
    counts = mine_pattern_counts(surface, setup_sql, min_count=min_count, **constraints)
    assert counts == oracle.count_patterns(rows, min_count, **constraints)


@pytest.mark.spark_sample
def test_rules_with_dates_groups_weights_and_labels(surface):
    rows, _, _ = generate_case(5)
    weights = {tid: 1 + tid % 2 for tid, _, _ in rows}
    rows_by_shop = {"x": rows, "y": [row for row in rows if row[0] != 0]}
    source_rows = [(*row, shop) for shop, shop_rows in rows_by_shop.items() for row in shop_rows]
    setup_sql = create_events_sql(
        [*source_rows, (99, None, "a", "x")],
        "tid, DATE '2026-01-01' + time AS day, item, shop, upper(item) AS name, 1 + tid % 2 AS n",
        columns="tid, time, item, shop",
    )
    rules = mine_events(
        surface,
        "rules",
        setup_sql,
        time="day",
        by="shop",
        weight="n",
        label="name",
        min_support=0.4,
        min_gap=4,
        max_gap="18 weeks",
        max_length=3,
        min_confidence=0.5,
    )
    for shop, shop_rows in rows_by_shop.items():
        total_weight = sum(weights[tid] for tid in {row[0] for row in shop_rows})
        counts = oracle.count_patterns(
            shop_rows, 0.4 * total_weight, weights, min_gap=4, max_gap=126, max_length=3
        )
        assert counts
        assert oracle.generate_rules(counts, total_weight, 0.5) == {
            get_rule_sides(rule): {name: rule[name] for name in MEASURES}
            for rule in rules
            if rule["shop"] == shop
        }
    for rule in rules:
        assert rule["consequent_labels"] == [item.upper() for item in rule["consequent"]]
        assert rule["antecedent_labels"] == [
            [item.upper() for item in items] for items in rule["antecedent"]
        ]


def test_example_from_spade_paper(surface):
    setup_sql = create_events_sql(parse_sequences(ZAKI_SEQUENCES))
    counts = mine_pattern_counts(surface, setup_sql, min_count=2)
    assert (len(counts), sum(counts.values())) == (18, 47)
    assert max(counts, key=oracle.count_items) == (("D",), ("B", "F"), ("A",))


@pytest.mark.parametrize(
    ("sequences", "options", "expected"),
    [
        (UNEVEN_GAPS, {}, "a b c a>b a>c b>c a>b>c"),
        (UNEVEN_GAPS, {"max_gap": 2}, "a b c a>b"),
        (UNEVEN_GAPS, {"containing": "c", "min_length": 2}, "a>c b>c a>b>c"),
        (UNEVEN_GAPS, {"exclude": "b"}, "a c a>c"),
        (["a@1 b@3 c@5"] * 2, {"max_gap": 2}, "a b c a>b b>c a>b>c"),
        (["a@1 a@2"] * 2, {}, "a a>a"),
        (["a@1 b@1"] * 2, {}, "a b ab"),
    ],
)
def test_known_patterns(sequences, options, expected):
    counts = mine_rows(parse_sequences(sequences), min_count=2, **options)
    assert {">".join(map("".join, pattern)) for pattern in counts} == set(expected.split())


def test_deferred_long_sequence_counts_toward_pairs(trace):
    rows = parse_sequences(["a@1 b@2 c@2"] * 3 + ["b@1 a@2"] * 2)
    rows += [(9, time, item) for time in range(70) for item in ("ab", "bc", "a")[time % 3]]
    expected = oracle.count_patterns(rows, 4, max_length=3)
    assert mine_rows(rows, min_count=4, max_length=3) == expected
    assert trace.count_executions(step.sequential.long_sequence_occurrences) == 1


def test_consequent_in_applies_to_every_item_of_last_step():
    rows = parse_sequences(ZAKI_SEQUENCES)
    rules = mine_events(
        PythonSurface(), "rules", create_events_sql(rows), min_count=2, consequent_in=["A", "B"]
    )
    all_rules = oracle.generate_rules(oracle.count_patterns(rows, 2), 4, 0.1)
    assert set(map(get_rule_sides, rules)) == {
        (antecedent, consequent)
        for antecedent, consequent in all_rules
        if set(consequent) <= {"A", "B"}
    }


def test_top_itemsets_keeps_top_k_patterns_and_ties():
    rows, _, _ = generate_case(8)
    all_counts = {
        pattern: count
        for pattern, count in oracle.count_patterns(rows, 1, max_length=4).items()
        if oracle.count_items(pattern) > 1
    }
    tenth_count = sorted(all_counts.values(), reverse=True)[9]
    expected = {pattern: count for pattern, count in all_counts.items() if count >= tenth_count}
    assert mine_rows(rows, top_itemsets=10, min_length=2, max_length=4) == expected


def test_default_threshold_retries_with_less_frequent_items():
    rows = [(item * 3 + offset, 0, f"i{item}") for item in range(250) for offset in range(3)]
    counts = mine_rows(rows + parse_sequences(["a@1 b@2"] * 2))
    assert counts[("a",), ("b",)] == 2


def test_default_threshold_stays_within_max_itemsets():
    rows = [(tid, time, f"i{time}") for tid in range(3) for time in range(40 if tid else 2)]
    assert max(mine_rows(rows, max_itemsets=5000), key=len) == (("i0",), ("i1",))


def test_exceeding_max_itemsets_raises(surface):
    rows = [(tid, time, f"i{time}") for tid in range(2) for time in range(40)]
    with pytest.raises(SurfaceError, match=r"exceeds max_itemsets \(5,000\)"):
        mine_pattern_counts(surface, create_events_sql(rows), min_count=2, max_itemsets=5000)


def test_lower_bound_rejects_long_identical_sequences(surface):
    rows = [(tid, time, f"i{time * time % 11}") for tid in range(2) for time in range(200)]
    with pytest.raises(SurfaceError, match=r"There are at least [\d,]{15,} patterns"):
        mine_pattern_counts(surface, create_events_sql(rows), min_count=2)


@pytest.mark.parametrize(
    ("file_name", "options", "expected"),
    [
        ("sequences/BMS-WebView-1.spmf.gz", {"min_count": 45}, (15_279, 1_043_929)),
        ("sequences/SIGN.spmf.gz", {"min_count": 146}, (9_718, 1_864_760)),
        ("sequences/Leviathan.spmf.gz", {"min_count": 234}, (6_286, 2_422_761)),
        (
            "real/Groceries_dataset.csv",
            {"tid": "Member_number", "time": "Date", "item": "itemDescription", "min_count": 20},
            (3_417, 173_400),
        ),
        (
            "real/online_retail.csv.gz",
            {"tid": "CustomerID", "time": "InvoiceDate", "item": "StockCode", "min_count": 66},
            (21_409, 1_865_943),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::apriori_sql.AprioriWarning")
def test_pattern_counts_on_public_data(public_data, file_name, options, expected):
    patterns = apriori_sql.sequences(public_data / file_name, **options).sequences
    assert patterns.aggregate("count(*), sum(count)").fetchall() == [expected]

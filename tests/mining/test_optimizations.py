"""No optimization changes a result. Each test also asserts that its optimization ran."""

import contextlib
import logging
import random

import oracle
import pytest
from helpers import create_table_sql
from hypothesis import given, settings
from random_cases import check_against_oracle, draw_case, generate_basket_items
from surfaces import MacroSurface, PythonSurface, TunedSurface

import apriori_sql
from apriori_sql import Tuning
from apriori_sql.engines.duckdb import DuckDB
from apriori_sql.macros import render_script
from apriori_sql.sqlgen import Dialect, step

PARTITIONS = {
    "rows_per_partition": 150,
    "small_join_count": 0,
    "max_list_rows": 1000,
    "blocks_per_range": 1,
}
MERGING = {"min_rows_to_merge": 1, "max_merged_share": 100}
FILTERING = {"max_filtered_share": 1, "min_items_to_filter": 0}
MASKS = {"min_projection_rows": 0, "min_nodes_to_rank": 0}
LONG_BASKETS = {
    "min_occurrences_for_long_baskets": 0,
    "min_long_basket_size": 2,
    "min_long_basket_share": 0,
}
DENSE_BASKETS = LONG_BASKETS | {
    "min_long_basket_size": 4,
    "max_dense_basket_share": 1,
    "min_dense_occurrences_per_pair": 0,
}
PERFECT_HASH = {"min_occurrences_for_buckets": 0, "min_occurrences_per_slot": 0}
BUCKETS = PERFECT_HASH | {"max_buckets_per_pair": 1e6, "rows_per_scan_task": 1}
SPARSE = {"strategy": "sparse", "counter": "covers"}
DENSE = {"strategy": "dense", "counter": "covers"}


def has_run_partitioned(trace, partitioned_step):
    return any(" % " in text for text in trace.get_statements(partitioned_step))


@pytest.mark.parametrize(
    ("tuning", "fixed_options", "omitted_options", "has_run"),
    [
        pytest.param(
            PARTITIONS | FILTERING | {"rows_per_partition": 40},
            DENSE,
            (),
            lambda trace: has_run_partitioned(trace, step.mining.join_itemsets),
            id="partitions",
        ),
        pytest.param(
            {"pairs_per_branch": 1, "rows_per_partition": 15},
            {"strategy": "sparse"},
            (),
            lambda trace: any(
                "input_rows.item % " in text
                for text in trace.get_statements(step.counting.pair_occurrences)
            ),
            id="pair_partitions",
        ),
        pytest.param(
            MERGING | {"threshold_pairs_per_row": 0},
            {"counter": "covers"},
            (),
            lambda trace: trace.count_executions(step.counting.merge_basket_lists),
            id="merging",
        ),
        pytest.param(
            MASKS,
            {"strategy": "dense", "counter": "projection"},
            ("by", "taxonomy", "value"),
            lambda trace: trace.count_executions(step.encode.filter_masked_items),
            id="masks",
        ),
        pytest.param(
            LONG_BASKETS | FILTERING,
            {"strategy": "sparse", "min_count": 5},
            (),
            lambda trace: trace.count_executions(step.counting.long_pair_candidates),
            id="long_baskets",
        ),
        pytest.param(
            BUCKETS | LONG_BASKETS | {"rows_per_partition": 15},
            {"strategy": "sparse", "min_count": 12},
            (),
            lambda trace: trace.count_executions(step.counting.filter_by_bucket),
            id="buckets",
        ),
    ],
)
def test_any_options_under_any_tuning(trace, tuning, fixed_options, omitted_options, has_run):
    @settings(max_examples=settings().max_examples * 2 // 3)
    @given(draw_case(PythonSurface(), basket_counts=(65, 200, 513), omit=omitted_options))
    def check_case(case):
        rows, options = case
        options = {"min_count": 2, "max_length": 4} | options | fixed_options
        check_against_oracle(TunedSurface(**tuning), rows, options)

    check_case()
    assert has_run(trace)


@pytest.mark.parametrize(
    ("tuning", "options", "expected_step", "min_executions"),
    [
        (PARTITIONS, DENSE, step.counting.intersect_covers, 8),
        (PARTITIONS, DENSE | {"counter": "projection"}, step.counting.restrict_projection, 6),
        (PARTITIONS, SPARSE | {"by": "shop"}, step.counting.basket_lists, 6),
        (PARTITIONS, {"value": "price"}, step.lattice.itemset_covers, 6),
        (
            MASKS,
            {"consequent_in": ["a", "e", "f", "g"], "weight": "tid % 4"},
            step.encode.filter_masked_items,
            2,
        ),
        (
            {"wide_level_ratio": 0, "small_join_count": 0},
            {"counter": "projection"},
            step.counting.merge_chunk_weights,
            4,
        ),
        (
            {"rows_per_partition": 20},
            SPARSE | {"taxonomy": "families", "max_length": 3},
            step.counting.count_pairs,
            4,
        ),
        (MASKS, {"by": "shop", "max_length": 3}, step.lattice.item_ranks, 2),
        (PARTITIONS, SPARSE | {"weight": "tid % 4"}, step.counting.basket_positions, 4),
        (MERGING, SPARSE | {"weight": "tid % 4"}, step.counting.merge_basket_lists, 2),
        (
            MERGING | {"max_list_rows": 1000},
            {"counter": "covers"},
            step.counting.merge_basket_lists,
            2,
        ),
        (LONG_BASKETS, SPARSE | {"weight": "tid % 4"}, step.counting.long_pair_candidates, 2),
        (DENSE_BASKETS, SPARSE | {"weight": "tid % 4"}, step.counting.long_pair_candidates, 2),
        (
            DENSE_BASKETS | PARTITIONS | {"rows_per_partition": 12},
            SPARSE | {"by": "shop", "max_length": 3},
            step.counting.long_pair_candidates,
            4,
        ),
        (
            DENSE_BASKETS | {"min_long_basket_size": 1},
            SPARSE | {"counter": "projection", "weight": "tid % 4"},
            step.counting.long_basket_occurrences,
            2,
        ),
        (
            LONG_BASKETS,
            SPARSE | {"counter": "projection", "by": "shop"},
            step.counting.long_basket_occurrences,
            2,
        ),
    ],
)
def test_optimization_runs_and_preserves_result(
    trace, tuning, options, expected_step, min_executions
):
    options = options | {"min_count": 30, "min_confidence": 0.8}
    assert check_against_oracle(TunedSurface(**tuning), generate_basket_items(1600, 3), options)
    assert trace.count_executions(expected_step) >= min_executions


@pytest.mark.parametrize(
    ("tuning", "options", "uses_buckets"),
    [
        (PERFECT_HASH, {}, False),
        (PERFECT_HASH | LONG_BASKETS, {"weight": "tid % 4"}, False),
        (BUCKETS, {}, True),
        (BUCKETS, {"counter": "covers"}, True),
        (BUCKETS | LONG_BASKETS, {"weight": "tid % 4", "by": "shop"}, True),
    ],
)
def test_perfect_hash_counts_equal_plain_counts(con, trace, tuning, options, uses_buckets):
    """Most of the 45,000 pairs are infrequent, so they share buckets with the frequent ones."""
    con.execute("""CREATE TABLE skewed AS
        SELECT tid, tid % 2 AS shop, floor(300 * pow(hash(tid * 1009 + slot) / 2 ** 64, 3)) AS item
        FROM range(6000) AS baskets (tid), range(30) AS slots (slot)
        WHERE slot < 5 OR tid < 4""")

    def fetch_itemsets(**tuning):
        arguments = options | {"strategy": "sparse", "min_count": 20, "tuning": Tuning(**tuning)}
        return sorted(apriori_sql.mine("skewed", con=con, **arguments).itemsets.fetchall())

    expected = fetch_itemsets()
    assert not trace.count_executions(step.counting.bucket_occurrences)
    assert fetch_itemsets(**tuning) == expected
    assert trace.count_executions(step.counting.bucket_occurrences) == 1
    assert bool(trace.count_executions(step.counting.filter_by_bucket)) == uses_buckets


@pytest.mark.parametrize("error", [None, KeyboardInterrupt, apriori_sql.EngineError])
@pytest.mark.parametrize(
    ("setup", "may_change"),
    [("SELECT 1", True), ("BEGIN", False), ("SET lock_configuration = true", False)],
)
def test_perfect_hash_setting_is_restored(con, trace, setup, may_change, error):
    def get_threshold():
        return con.sql("SELECT current_setting('perfect_ht_threshold')").fetchall()[0][0]

    thresholds = []

    class FailingHandler(logging.Handler):
        def emit(self, record):
            if step.counting.bucket_occurrences in getattr(record, "steps", ()):
                thresholds.append(get_threshold())
                if error:
                    raise error("The statement failed.")

    con.execute(f"SET perfect_ht_threshold = 9; {setup}")
    logger, handler = logging.getLogger("apriori_sql.sql"), FailingHandler()
    logger.addHandler(handler)
    try:
        with pytest.raises(error) if error else contextlib.nullcontext():
            apriori_sql.mine("sales", con=con, min_count=2, tuning=Tuning(**BUCKETS), **SPARSE)
    finally:
        logger.removeHandler(handler)
    assert [threshold != 9 for threshold in thresholds] == [may_change]
    assert get_threshold() == 9


@pytest.mark.parametrize(
    ("tuning", "is_single_iteration"), [({}, True), ({"threshold_pairs_per_row": 0}, False)]
)
def test_threshold_search_needs_one_iteration_if_pairs_are_cheap(
    trace, tuning, is_single_iteration
):
    options = {"top_itemsets": 60, "min_length": 2, "min_confidence": 0.5}
    rows = generate_basket_items(400, seed=3)
    with apriori_sql.connect() as con:
        con.execute(create_table_sql([row[:2] for row in rows]))
        apriori_sql.mine("sales", con=con, tuning=Tuning(**tuning), **options)
    assert (trace.count_executions(step.mining.lower_threshold) == 1) == is_single_iteration
    assert check_against_oracle(TunedSurface(**tuning), rows, options)


@pytest.mark.parametrize("repeat_count", [1, 4])
def test_threshold_search_finds_long_itemsets_among_isolated_pairs(repeat_count):
    baskets = [(f"x{n}", f"y{n}") for n in range(60)] * 4 + ["abcdefghi"] * repeat_count
    rows = [(tid, item, 1, None) for tid, basket in enumerate(baskets) for item in basket]
    options = {"top_itemsets": 400, "min_length": 3, "min_confidence": 1.0, "max_consequent": 1}
    assert check_against_oracle(PythonSurface(), rows, options)


@pytest.mark.parametrize(("max_length", "is_sparse"), [(2, False), (3, True)])
def test_choice_of_start_accounts_for_later_levels(con, trace, max_length, is_sparse):
    con.execute("""CREATE TABLE survey AS SELECT tid, 4 * field + hash(tid, field) % 4 AS item
        FROM range(4000) AS records (tid), range(20) AS fields (field)""")
    apriori_sql.mine("survey", con=con, min_support=0.05, max_length=max_length)
    assert bool(trace.count_executions(step.counting.number_basket_lists)) == is_sparse


@pytest.mark.parametrize(("value_count", "uses_projection"), [(5, True), (30, False)])
def test_wide_masks_require_lower_diversity(con, trace, value_count, uses_projection):
    con.execute(f"""CREATE TABLE survey AS
        SELECT tid, 99 * field + hash(tid, field) % {value_count} AS item
        FROM range(20000) AS records (tid), range(7) AS fields (field)""")
    apriori_sql.mine("survey", con=con, min_support=0.02)
    assert bool(trace.count_executions(step.counting.project_groups)) == uses_projection


def test_pairs_are_counted_in_branches_of_one_statement(trace):
    rows = [(tid, item, 1, None) for tid in range(40) for item in "abcdefghij"[tid % 3 :]]
    surface = TunedSurface(pairs_per_branch=1, uses_optimizations=False)
    assert check_against_oracle(surface, rows, SPARSE | {"min_count": 20, "max_length": 3})
    [statement, *_] = trace.get_statements(step.counting.count_pairs)
    assert statement.count("input_rows.item % ") > 1


@pytest.mark.parametrize("size", [5, 150])
def test_duplicate_row_counts_once_in_basket_of_any_size(surface, size):
    rows = [(tid, item) for tid in range(3) for item in [*range(tid, size), 3, 4, 4]]
    setup = create_table_sql([*rows, (9, 999)], "sales", tid="INTEGER", item="INTEGER")
    itemsets = surface.call("itemsets", setup, "sales", min_count=2, max_length=2, **SPARSE)
    assert len(itemsets) == size * (size - 1) // 2
    assert {row["count"] for row in itemsets} == {2, 3}


@pytest.mark.parametrize("collation", ['"binary"', "NOCASE", "NOACCENT", "NFC", "de"])
def test_only_text_without_collation_is_ranked(con, trace, collation):
    con.execute(f"CREATE TABLE t (tid INT, item VARCHAR COLLATE {collation})")
    con.execute("INSERT INTO t VALUES (1, 'a'), (1, 'B'), (2, 'A'), (2, 'B'), (3, 'á'), (3, 'b')")
    plain, masked = (
        apriori_sql.mine("t", con=con, min_count=1, tuning=Tuning(**tuning))
        for tuning in ({}, MASKS)
    )
    assert sorted(plain.itemsets.fetchall()) == sorted(masked.itemsets.fetchall())
    assert trace.count_executions(step.lattice.item_ranks) == (collation == '"binary"')


def test_masks_are_discarded_if_duplicates_inflate_threshold_estimate(trace):
    rows = generate_basket_items(200, seed=4) + [(0, "a", 1, None)] * 5000
    assert check_against_oracle(TunedSurface(**MASKS), rows, {"min_support": 0.1})
    assert trace.count_executions(step.encode.estimate_thresholds) == 2
    assert trace.count_executions(step.encode.filter_masked_items) == 0


def test_concurrent_insert_does_not_affect_uncopied_source(con, trace):
    class InsertingHandler(logging.Handler):
        def emit(self, record):
            if step.encode.basket_masks in getattr(record, "steps", ()):
                con.cursor().execute("INSERT INTO sales SELECT 100 + range, 'z' FROM range(9)")

    logger, handler = logging.getLogger("apriori_sql.sql"), InsertingHandler()
    logger.addHandler(handler)
    try:
        result = apriori_sql.mine("sales", con=con, min_count=3, tuning=Tuning(**MASKS))
    finally:
        logger.removeHandler(handler)
    [statement] = trace.get_statements(step.encode.basket_masks)
    assert '"sales"' in statement
    assert len(con.table("sales")) > 10
    assert sorted(result.itemsets.select("count, support").fetchall())[-1] == (4, 0.8)


@pytest.mark.parametrize("counter", ["covers", "projection"])
def test_macro_optimizations_preserve_result(tmp_path, counter):
    path = tmp_path / "tuned.sql"
    tuning = Tuning(**MERGING, **FILTERING, **DENSE_BASKETS, max_mask_words=1)
    path.write_text(render_script(tuning=tuning), encoding="utf-8")
    options = {"min_count": 9, "strategy": "sparse", "counter": counter, "by": "shop"}
    options["consequent_in"] = ["b", "f"]
    assert check_against_oracle(MacroSurface(path), generate_basket_items(600, 11), options)


@pytest.mark.parametrize(
    ("strategy", "counter", "item_count"),
    [
        ("dense", "projection", 63),
        pytest.param("dense", "projection", 130, marks=pytest.mark.spark_sample),
        ("dense", "covers", 63),
        ("sparse", "covers", 70),
        ("sparse", "projection", 70),
    ],
)
def test_repeated_baskets_multiply_every_count(surface, strategy, counter, item_count):
    rng = random.Random(item_count)
    baskets = [[n, *rng.sample(range(item_count), 4)] for n in range(item_count)]
    rows = [(tid, item) for tid, basket in enumerate(baskets) for item in basket]
    copy_count = Tuning().min_rows_to_merge // len(rows) + 1
    setup = create_table_sql(rows, "once", tid="INTEGER", item="INTEGER")
    copies = f"SELECT tid * {copy_count} + range AS tid, item FROM once, range({copy_count})"
    setup += f"CREATE TABLE sales AS {copies};"
    options = {"min_count": copy_count, "strategy": strategy, "counter": counter}
    itemsets = surface.call("itemsets", setup, "sales", **options)
    counts = oracle.Oracle([(*row, 1) for row in rows], min_count=1).itemsets()
    assert {tuple(row["itemset"]): row["count"] for row in itemsets} == {
        itemset: count * copy_count for itemset, (count, _) in counts.items()
    }


@pytest.mark.parametrize("counter", ["covers", "projection"])
def test_partitioning_does_not_change_level_statistics(con, trace, counter):
    rng = random.Random(1)
    rows = [(tid, item) for tid in range(80) for item in "abcuvwxyz" if rng.random() < 0.6]
    con.execute(create_table_sql([row for row in rows if row[1] > "c" or row[0] < 45], "wide"))

    def fetch_levels(**tuning):
        options = {"min_count": 6, "counter": counter, "tuning": Tuning(**tuning)}
        with apriori_sql.mine("wide", con=con, **options) as result:
            levels = result.levels.select("length, joined, pruned, frequent").fetchall()
            return levels, sorted(result.itemsets.fetchall())

    expected = fetch_levels()
    assert any(pruned for _, _, pruned, _ in expected[0])
    assert not has_run_partitioned(trace, step.mining.join_itemsets)
    assert fetch_levels(rows_per_partition=150) == expected
    assert has_run_partitioned(trace, step.mining.join_itemsets)


@pytest.mark.parametrize("strategy", ["dense", "sparse"])
def test_each_level_retains_only_its_frequent_itemsets(con, trace, strategy):
    """The candidates and the counter of a level are dropped once the next level exists."""
    rng = random.Random(1)
    rows = [(tid, item) for tid in range(80) for item in "abcdefghi" if rng.random() < 0.7]
    con.execute(create_table_sql(rows, "wide"))
    table_counts = []

    class CountingHandler(logging.Handler):
        def emit(self, record):
            if step.mining.prune_candidates in getattr(record, "steps", ()):
                table_counts.append(len(con.sql("FROM duckdb_tables() WHERE temporary")))

    logger, handler = logging.getLogger("apriori_sql.sql"), CountingHandler()
    logger.addHandler(handler)
    try:
        apriori_sql.mine("wide", con=con, min_count=6, strategy=strategy)
    finally:
        logger.removeHandler(handler)
    assert len(table_counts) > 3
    assert table_counts == list(range(table_counts[0], table_counts[0] + len(table_counts)))


@pytest.mark.parametrize("options", [{}, {"taxonomy": "families"}, {"by": "shop"}])
def test_fingerprint_collisions_do_not_change_result(monkeypatch, trace, options):
    templates = DuckDB.dialect.function_templates | {"item_hash": "CAST(0 AS BIGINT)"}
    monkeypatch.setattr(DuckDB, "dialect", Dialect("duckdb", templates))
    rows = generate_basket_items(200, seed=4)
    check_against_oracle(PythonSurface(), rows, {"min_count": 9} | options)
    statements = trace.get_statements(step.mining.infrequent_subsets)
    assert statements and not any("HASH(" in text for text in statements)


@pytest.mark.parametrize(
    ("option", "kind"),
    [
        *(("consequent_in", kind) for kind in ("frequent", "closed", "maximal", "generators")),
        *(("containing", "closed"), ("containing", "generators"), ("antecedent_in", "maximal")),
    ],
)
@pytest.mark.parametrize(
    ("tuning", "expected_step"),
    [(FILTERING, step.lattice.replace_counts), ({}, step.mining.filter_required_classes)],
    ids=["filter_baskets", "order_last"],
)
def test_pushdown_equals_filtering_full_result(trace, tuning, expected_step, option, kind):
    options = {"min_count": 2, option: ["b", "f"], "kind": kind, "by": "shop"}
    check_against_oracle(TunedSurface(**tuning), generate_basket_items(600, seed=11), options)
    assert trace.count_executions(expected_step)


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("table", {"tid": "id", "bins": {"n": 3}, "exclude": "a=x'1"}),
        ("table", {"columns": ["a", "b", "n"], "target": "b", "where": "id > 5"}),
        ("table", {"columns": ["a", "b"], "target": "a", "ignore_case": True}),
        ("onehot", {"columns": ["p", "q"]}),
        ("onehot", {"columns": ["p", "q", "n"], "tid": "id"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*letter case")
@pytest.mark.parametrize("is_file", [False, True])
def test_record_masks_equal_unpivoted_rows(con, trace, tmp_path, layout, options, is_file):
    con.execute("""CREATE TABLE t AS SELECT
        nullif(range // 2, 7) AS id, ['x''1', 'X''1', 'y', NULL][range % 4 + 1] AS a,
        (range % 3)::VARCHAR AS b, range * range % 17 AS n, range % 2 = 0 AS p,
        CASE WHEN range % 7 > 0 THEN range % 5 > 1 END AS q
        FROM range(300)""")
    source = tmp_path / "t.csv" if is_file else "t"
    con.execute(f"COPY t TO '{tmp_path / 't.csv'}'")
    con.execute("UPDATE t SET a = 'y' || chr(0) WHERE a = 'y'")

    def fetch_result(**extra):
        result = apriori_sql.mine(source, con=con, layout=layout, min_count=2, **options, **extra)
        return sorted(result.itemsets.fetchall()), sorted(result.rules.fetchall()), result.summary

    expected = fetch_result(counter="covers")
    assert expected[1] and not trace.count_executions(step.encode.record_masks)
    assert fetch_result(tuning=Tuning(**MASKS)) == expected
    # Some records lack the column a, so that target filters the baskets first.
    assert trace.count_executions(step.encode.record_masks) == (options.get("target") != "a")

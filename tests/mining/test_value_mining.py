"""`min_value` and `top_value`, compared with brute force and with known results."""

import random

import pytest
from helpers import create_table_sql, run_cli
from random_cases import OPTIONS, build_setup_sql, check_against_oracle, generate_basket_items
from surfaces import MacroSurface, PythonSurface, SurfaceError, TunedSurface

import apriori_sql
from apriori_sql import LimitError, OptionError
from apriori_sql.sqlgen import step

slow = pytest.mark.slow
VALUE = {"value": "price", "min_count": 2}
# The running example of the HUI-Miner, FHM and EFIM papers, as in SPMF's DB_Utility.txt.
SPMF_EXAMPLE = [
    {3: 1, 5: 3, 1: 5, 2: 10, 4: 6, 6: 5},
    {3: 3, 5: 3, 2: 8, 4: 6},
    {3: 1, 1: 5, 4: 2},
    {3: 6, 5: 6, 1: 10, 7: 5},
    {3: 2, 5: 3, 2: 4, 7: 2},
]


def build_sales_sql(baskets, name="sales", value_type="INTEGER"):
    rows = [(tid, *entry) for tid, basket in enumerate(baskets) for entry in basket.items()]
    return create_table_sql(rows, name, tid="INTEGER", item="INTEGER", price=value_type)


def mine_values(surface, setup, **options):
    rows = surface.call("itemsets", setup, "sales", value="price", **options)
    return {tuple(row["itemset"]): row["value"] for row in rows}


def generate_priced_items(basket_count, seed):
    """Return rows whose items differ widely in price, with some returns."""
    rng = random.Random(seed)
    prices = dict(zip("abcdefg", rng.sample([-9, 0, 1, 2, 5, 20, 60, 200], 7), strict=True))
    return [
        (tid, item, price and prices.get(item, 1) * rng.choice([-2, 1, 1, 1, 2, 5]), shop)
        for tid, item, price, shop in generate_basket_items(basket_count, seed)
    ]


def test_textbook_example(surface):
    options = {"min_value": 30, "min_count": 1, "max_length": 6}
    assert mine_values(surface, build_sales_sql(SPMF_EXAMPLE), **options) == {
        (2, 4): 30,
        (2, 5): 31,
        (1, 3, 5): 31,
        (2, 3, 4): 34,
        (2, 3, 5): 37,
        (2, 4, 5): 36,
        (2, 3, 4, 5): 40,
        (1, 2, 3, 4, 5, 6): 30,
    }


@pytest.mark.parametrize("threshold", [{"min_value": 900}, {"top_value": 12}], ids=["min", "top"])
def test_groups_weights_and_returns(surface, threshold):
    if not all(map(surface.has, threshold)):
        pytest.skip("this surface does not support top_value")
    options = VALUE | threshold | {"by": "shop", "weight": "tid % 4", "max_length": 3}
    assert check_against_oracle(surface, generate_priced_items(60, seed=4), options)


@pytest.mark.parametrize(
    "options",
    [
        {"min_value": -150},
        {"min_value": 500, "kind": "closed", "max_length": 2},
        pytest.param({"top_value": 25, "kind": "maximal", "min_count": 12}, marks=slow),
        {"top_value": 6, "min_length": 2, "consequent_in": ["a"], "across": "shelf"},
        pytest.param({"top_value": 2, "min_length": 3, "taxonomy": "families"}, marks=slow),
    ],
    ids=str,
)
def test_other_options(options):
    assert check_against_oracle(PythonSurface(), generate_priced_items(50, 4), VALUE | options)


@slow
@pytest.mark.parametrize("seed", range(8))
def test_options_in_random_combinations(surface, seed):
    rng = random.Random(seed)
    choices = {"by": "shop", "taxonomy": "families", "weight": "tid % 4", "target": "y"}
    choices |= {rng.choice(["across", "within"]): "shelf", "exclude": ["b"], "min_support": 0.1}
    choices |= {"kind": rng.choice(["closed", "closed", "maximal", "generators"])}
    choices |= {name: rng.sample("abcdefg", 3) for name in ("containing", "consequent_in")}
    choices |= {"max_length": rng.randint(3, 7), "min_length": rng.randint(2, 3)}
    choices |= {"non_redundant": True, "min_count": rng.randint(1, 5)}
    assert choices.keys() <= OPTIONS.keys()
    options = VALUE | dict(rng.sample(sorted(choices.items()), rng.randint(1, 4)))
    if surface.has("top_value") and seed % 2:
        options["top_value"] = rng.choice([1, 2, 5, 30, 500])
    if "top_value" not in options or seed % 3 == 0:
        options["min_value"] = rng.choice([-100, 0, 100, 400, 1500, 4000])
    check_against_oracle(surface, generate_priced_items(rng.choice([9, 40, 90]), seed), options)


@pytest.mark.parametrize(
    "threshold",
    [pytest.param({"min_value": 400}, marks=slow), {"top_value": 9}],
    ids=["min", "top"],
)
def test_partitions_and_filtered_baskets(trace, threshold):
    surface = TunedSurface(rows_per_partition=12, max_filtered_share=1, min_items_to_filter=0)
    options = VALUE | threshold | {"containing": ["a"], "max_length": 3}
    assert check_against_oracle(surface, generate_priced_items(50, seed=4), options)
    assert trace.count_executions(step.value.joined_occurrences) > 4
    assert trace.count_executions(step.mining.infrequent_subsets)
    assert trace.count_executions(step.lattice.replace_counts)


@slow
def test_incremental_value_equals_that_of_search_by_count():
    options = VALUE | {"max_length": 2, "measures": ["incremental_value"]}
    setup = build_setup_sql(generate_priced_items(50, seed=4))
    all_rules = PythonSurface().call("rules", setup, "sales", **options)
    rules = PythonSurface().call("rules", setup, "sales", min_value=400, **options)
    assert 0 < len(rules) < len(all_rules)
    assert sorted(map(str, rules)) == sorted(str(row) for row in all_rules if row["value"] >= 400)


@slow
@pytest.mark.parametrize(
    ("basket_count", "item_count", "measure"),
    [(1, 600, "candidates"), (2500, 90, "rows of utility lists"), (500, 120, "occurrences")],
)
@pytest.mark.parametrize("surface", [PythonSurface(), MacroSurface()], ids=["python", "macros"])
def test_each_limit_on_work_applies(surface, basket_count, item_count, measure):
    setup = f"""CREATE TABLE sales AS SELECT *, 1 AS price
        FROM range({basket_count}) AS baskets (tid), range({item_count}) AS items (item)"""
    with pytest.raises(SurfaceError, match=rf"\d {measure}"):
        mine_values(surface, setup, min_value=1, min_count=1)


@pytest.mark.spark_sample
def test_top_value_of_textbook_example(surface):
    if not surface.has("top_value"):
        pytest.skip("this surface does not support top_value")
    setup = build_sales_sql(SPMF_EXAMPLE, value_type="DOUBLE")
    values = mine_values(surface, setup, top_value=2, min_count=1, max_length=3)
    assert values == {(2, 3, 5): 37, (2, 4, 5): 36}


@pytest.mark.spark_sample
def test_weighted_values_in_groups_keep_ten_decimal_places(surface):
    setup = build_sales_sql([{1: 1.0000000001, 2: 0.0000000002}] * 3, value_type="DOUBLE")
    options = {"by": "is_first=tid = 0", "weight": "2", "min_length": 2, "min_count": 1}
    rows = surface.call("itemsets", setup, "sales", value="price", min_value=1, **options)
    assert sorted(row["value"] for row in rows) == [2.0000000006, 4.0000000012]


def test_closed_sees_superset_with_negative_item():
    setup = build_sales_sql([{1: 10, 2: -100}, {1: 10, 2: -100}, {3: 10}, {3: 10}])
    options = {"min_value": 20, "min_count": 1, "kind": "closed"}
    assert mine_values(PythonSurface(), setup, **options) == {(3,): 20}


def test_threshold_is_inclusive_and_exact(surface):
    # As doubles, ten times 0.1 is below 1.
    setup = build_sales_sql([{1: 0.1}] * 10 + [{2: 0.9999999999}], value_type="DOUBLE")
    assert mine_values(surface, setup, min_value=1, min_count=1) == {(1,): 1.0}


def test_top_value_keeps_ties_and_separates_close_values():
    setup = build_sales_sql([{1: 0.1}] * 10 + [{2: 0.9999999999}, {3: 1.0}], value_type="DOUBLE")
    assert mine_values(PythonSurface(), setup, top_value=1, min_count=1) == {(1,): 1, (3,): 1}


def test_top_value_finds_bundle_of_cheap_items(trace):
    # The 99 most valuable items never occur together, so the first iterations find no pair.
    baskets = [{item: 100 + item} for item in range(99)] + [{150: 1, 151: 2, 152: 3}]
    options = {"top_value": 2, "min_length": 2, "min_count": 1}
    values = mine_values(PythonSurface(), build_sales_sql(baskets), **options)
    assert values == {(150, 151, 152): 6, (151, 152): 5}
    assert trace.count_executions(step.value.top_items) > 1


@slow
def test_defaults_apply(surface):
    baskets = [dict.fromkeys(range(5), 1)] * 10 + [{7: 1000}] * 9
    values = mine_values(surface, build_sales_sql(baskets), min_value=40)
    assert sorted(map(len, values)) == [4] * 5


def test_summary_states_thresholds(con):
    con.execute(build_sales_sql([{1: 150, 2: 2}] * 10, "priced"))
    summary = apriori_sql.mine("priced", con=con, value="price", top_value=2).summary
    assert (summary.min_count, summary.min_value) == (10, 1500)
    assert "value of at least 1,500 (to keep the top 2 by value)" in str(summary)
    assert "defaults to `min_count` 10 and `max_length` 4" in str(summary)
    assert "top 1,000" not in str(summary)


@slow
def test_report_of_search_by_value(con, tmp_path):
    con.execute(build_sales_sql([{1: 150, 2: 2}] * 10, "priced"))
    apriori_sql.mine("priced", con=con, value="price", min_value=1510).report(tmp_path / "r.html")
    assert "1520" in (tmp_path / "r.html").read_text()


def test_command_line_accepts_negative_threshold(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("tid,item,price\n1,a,-4\n1,b,-3\n")
    flags = ["--value", "price", "--min-value", "-4", "--min-count", "1", "--format", "csv"]
    result = run_cli("itemsets", path, *flags)
    assert sorted(line.split(",")[-1] for line in result.stdout.splitlines()[1:]) == ["-3", "-4"]


def test_min_value_requires_value(surface):
    with pytest.raises(SurfaceError, match="min_value requires value"):
        surface.call("itemsets", build_sales_sql(SPMF_EXAMPLE), "sales", min_value=1)


@pytest.mark.parametrize("name", ["min_value", "top_value"])
def test_compare_and_explain_reject_option_by_name(con, name):
    with pytest.raises(OptionError, match=f"compare does not support `{name}`"):
        apriori_sql.compare("sales", con=con, by="tid", value="1", **{name: 1})
    with pytest.raises(OptionError, match=f"has no `{name}`"):
        apriori_sql.explain("sales", con=con, value="1", **{name: 1})
    with pytest.raises(OptionError, match=f"`{name}` must be"):
        apriori_sql.mine("sales", con=con, value="1", **{name: float("nan")})


@pytest.mark.parametrize(
    ("item_count", "options", "message"),
    [(600, {}, "Level 3 needs 35,820,200 candidates"), (20, {"max_itemsets": 99}, "at least 210")],
)
def test_search_past_limits_raises(con, item_count, options, message):
    source = f"SELECT 1 AS tid, range AS item FROM range({item_count})"
    with pytest.raises(LimitError, match=f"{message}.*Raise `min_value`"):
        apriori_sql.mine(source, con=con, value="1", min_value=1, min_count=1, **options)


@pytest.mark.parametrize(("max_length", "itemset_count"), [(2, 139), (3, 535)])
@pytest.mark.filterwarnings("ignore:The items.*differ only in letter case")
def test_online_retail_matches_hupm_and_spmf(public_data, max_length, itemset_count):
    result = apriori_sql.mine(
        public_data / "real/online_retail.csv.gz",
        tid="InvoiceNo",
        item="StockCode",
        where="Quantity > 0 AND UnitPrice > 0",
        exclude=["POST", "DOT", "M"],
        value="Quantity * UnitPrice",
        min_value=28414,
        min_count=1,
        max_length=max_length,
    )
    assert len(result.itemsets) == itemset_count

"""The null models and the customer test: exact values, no false findings, and planted effects."""

import math

import duckdb
import oracle
import pytest
from helpers import (
    create_sales_sql,
    create_table_sql,
    fetch_records,
    get_rule_confidences,
    parse_baskets,
    run_cli,
)
from random_cases import check_against_oracle, generate_basket_items
from scipy import stats
from simulations import generate_customer_baskets, generate_unassociated_baskets, plant_pair
from surfaces import SurfaceError

from apriori_sql import OptionError, Tuning, mine, score
from apriori_sql.sqlgen import step

PAIR_AND_SINGLE = create_table_sql(parse_baskets("ab " * 100 + "c " * 100))
PLANTED_RULES = {"100>101", "101>100"}
NULL_MEASURES = ["expected_count", "adjusted_lift"]


def connect(setup):
    return duckdb.connect().execute(setup)


def fetch_rules(setup, **options):
    result = mine("sales", con=connect(setup), **{"min_count": 10, "max_length": 3} | options)
    sides = result.rules.select("antecedent, consequent").fetchall()
    return {">".join("+".join(map(str, side)) for side in rule) for rule in sides}


def create_customer_sales(seed, column="customer_id", planted_share=0):
    customers, baskets = zip(*generate_customer_baskets(seed), strict=True)
    plant_pair(baskets, seed, planted_share)
    return create_sales_sql(baskets, customers, column)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(
            {"alpha": 0.9, "customer": "buyer", "weight": "tid % 4", "by": "shop"},
            marks=pytest.mark.spark_sample,
        ),
        {"productive": True, "alpha": 0.9, "customer": "buyer"},
        {"alpha": 0.9, "taxonomy": "families", "exclude": ["g"]},
        {"alpha": 0.9, "customer": "buyer", "null_model": "independence", "consequent_in": ["c"]},
    ],
    ids=["groups", "productive", "taxonomy", "independence"],
)
def test_tests_and_measures_match_oracle(surface, options):
    rows = generate_basket_items(400, seed=4)
    rows += [(tid, "c", 1, shop) for tid, item, _, shop in rows if item == "e"]
    rows += [(9000 + 7 * n, item, 1, "north") for n in range(60) for item in "ce"]
    rows += [(20000 + 7 * n, item, 1, "north") for n in range(300) for item in "abd"[n % 2 :]]
    options = options | {"min_count": 9, "max_length": 3, "measures": NULL_MEASURES}
    assert check_against_oracle(surface, rows, options)


def test_pair_is_significant_although_it_determines_basket_size(surface):
    options = {"min_count": 2, "alpha": 0.05, "measures": NULL_MEASURES}
    rules = surface.call("rules", PAIR_AND_SINGLE, "sales", **options)
    assert get_rule_confidences(rules) == {"a>b": 1, "b>a": 1}
    # The rate solves x + x^2 = 1 for x = exp(-rate), so a basket of two has probability 1 - x^2.
    expected_count = 100 * (math.sqrt(5) - 1) / 2
    assert rules[0]["expected_count"] == pytest.approx(expected_count)
    assert rules[0]["adjusted_lift"] == pytest.approx(100 / expected_count)
    assert rules[0]["lift"] == 2


def test_size_bands_approximate_exact_sizes():
    baskets = generate_unassociated_baskets(seed=1, basket_count=600, item_count=400)
    assert max(map(len, baskets)) > 40
    con = connect(create_sales_sql(baskets))
    result = mine("sales", con=con, min_count=15, max_length=2, measures="expected_count")
    histogram = {size: sum(len(b) == size for b in baskets) for size in map(len, baskets)}
    for rule in fetch_records(result.rules):
        rate = oracle.solve_rate(histogram, rule["consequent_count"])
        sizes = [len(basket) for basket in baskets if rule["antecedent"][0] in basket]
        expected_count = sum(1 - math.exp(-rate * size) for size in sizes)
        assert rule["expected_count"] == pytest.approx(expected_count, rel=0.005)
    assert len(result.rules) > 20


@pytest.mark.parametrize(
    ("count", "trial_count", "mean"), [(20, 40, 8), (5, 5, 0.5), (1200, 9000, 1050), (9, 900, 1)]
)
def test_tail_bounds_are_conservative_and_tight(count, trial_count, mean):
    exact = stats.binom.sf(count - 1, trial_count, mean / trial_count)
    assert exact * 0.999 <= oracle.bound_binomial_tail(count, trial_count, mean) <= exact * 1.1
    z = stats.norm.isf(exact)
    assert exact <= oracle.bound_normal_tail(z) <= exact * 1.06


@pytest.mark.parametrize("test", [{"alpha": 0.05}, {"productive": True}])
def test_basket_size_alone_gives_no_finding_and_planted_pair_is_found(test):
    for seed in range(3):
        baskets = generate_unassociated_baskets(seed)
        assert not fetch_rules(create_sales_sql(baskets), **test)
    assert len(fetch_rules(create_sales_sql(baskets), **test, null_model="independence")) > 50
    plant_pair(baskets, seed, share=0.03)
    assert fetch_rules(create_sales_sql(baskets), **test) >= PLANTED_RULES


def test_favourites_of_customers_give_no_finding_and_planted_pair_is_found():
    options = {"alpha": 0.05, "max_length": 2}
    for seed in range(3):
        assert not fetch_rules(create_customer_sales(seed), **options)
    assert len(fetch_rules(create_customer_sales(seed), **options, customer=False)) > 20
    assert fetch_rules(create_customer_sales(seed, planted_share=0.1), **options) == PLANTED_RULES


def test_repeat_orders_of_one_customer_are_not_significant(surface):
    baskets = [{1, 2}] * 100 + [{3 + n % 20} for n in range(500)]
    setup = create_sales_sql(baskets, [0] * 100 + list(range(1, 501)), "buyer")
    options = {"min_count": 2, "customer": "buyer"}
    assert surface.call("rules", setup, "sales", **options, alpha=0.05) == []
    rules = surface.call("rules", setup, "sales", **options)
    assert [(rule["count"], rule["customer_count"]) for rule in rules] == [(100, 1)] * 2
    assert surface.call("rules", setup, "sales", **options, min_customers=2) == []


def test_productive_keeps_only_real_pairs():
    baskets = generate_unassociated_baskets(seed=0, item_count=4)
    plant_pair(baskets, 1, share=0.3)
    plant_pair(baskets, 2, share=0.3, pair=(200, 201))
    for seed, item in enumerate((100, 101, 200, 201), 3):
        plant_pair(baskets, seed, share=0.1, pair=[item])
    rules = fetch_rules(create_sales_sql(baskets), productive=True, max_length=4)
    assert rules == PLANTED_RULES | {"200>201", "201>200"}


@pytest.mark.parametrize(
    ("column", "is_inferred"),
    [("CustomerID", True), ("household_key", True), ("user", True), ("username_length", False)],
)
def test_customer_is_inferred_from_column_name_without_adding_column(column, is_inferred):
    con = connect(create_customer_sales(0, column))
    result = mine("sales", con=con, min_count=10, max_length=2, alpha=0.05)
    assert "customer_count" not in result.rules.columns
    assert (len(result.rules) == 0) == is_inferred
    assert (f"Inferred `customer` {column!r}" in str(result.summary)) == is_inferred


@pytest.mark.parametrize(
    "columns",
    ["tid AS user_id, tid AS member_id", "ascii(item) AS user_id", "tid % 2 AS member"],
    ids=["ambiguous", "varies_within_basket", "flag"],
)
def test_unsuitable_column_is_not_inferred(con, columns):
    result = mine(f"SELECT *, {columns} FROM sales", con=con, min_count=2, alpha=0.05)
    assert result.summary.customer is None


def test_run_without_test_reads_no_customers_and_builds_no_null_model(trace):
    assert fetch_rules(create_customer_sales(0), max_length=2)
    assert not trace.count_executions(step.encode.basket_customers)
    assert not trace.count_executions(step.significance.classify_baskets)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": "item"}, "customer must be constant within a basket"),
        ({"min_customers": 2}, "min_customers requires customer"),
        ({"null_model": "none"}, "null_model must be one of"),
        ({"measures": "incremental_value"}, "incremental_value requires value"),
    ],
)
def test_invalid_option_raises(surface, options, message):
    with pytest.raises(SurfaceError, match=message):
        surface.call("rules", PAIR_AND_SINGLE, "sales", min_count=2, **options)


def test_incremental_value_is_excess_count_times_mean_consequent_value(surface):
    rows = [(*row, {"a": 1, "b": 10, "c": 3}[row[1]]) for row in parse_baskets("ab ab ab a c c")]
    setup = create_table_sql(rows, tid="INTEGER", item="VARCHAR", price="INTEGER")
    options = {"value": "price", "measures": ["expected_count", "incremental_value"]}
    rules = surface.call("rules", setup, "sales", min_count=2, **options)
    excess = {r["consequent"][0]: r["incremental_value"] / (3 - r["expected_count"]) for r in rules}
    assert excess == pytest.approx({"b": 10, "a": 1})


@pytest.mark.parametrize("null_model", ["basket_size", "independence"])
def test_score_gives_measures_of_mine(surface, null_model):
    options = {"measures": NULL_MEASURES, "null_model": null_model}
    setup = create_table_sql(parse_baskets("abc abc ab a c bd d abd"))
    setup += "CREATE TABLE saved AS SELECT ['a'] AS antecedent, ['b', 'c'] AS consequent;"
    [scored] = surface.call("score", setup, "saved", "sales", **options)
    mined = mine("sales", con=connect(setup), min_count=2, **options).rules
    assert [scored] == fetch_records(mined.filter("consequent = ['b', 'c']"))


def test_score_expects_nothing_of_absent_item(con):
    saved = con.sql("SELECT ['a'] AS antecedent, ['z'] AS consequent UNION SELECT ['z'], ['a']")
    scored = score(saved, "sales", con=con, measures=NULL_MEASURES)
    assert scored.select("expected_count, adjusted_lift").fetchall() == [(0, None)] * 2


def test_table_layout_defaults_to_independence(con):
    source = "SELECT range % 2 AS a, nullif(range % 4, 3) AS b FROM range(40)"
    result = mine(source, con=con, layout="table", min_count=2, measures="adjusted_lift")
    assert result.summary.null_model == "independence"
    assert all(
        a == pytest.approx(b) for a, b in result.rules.select("lift, adjusted_lift").fetchall()
    )


@pytest.mark.parametrize(
    ("setup", "options", "expected"),
    [
        (PAIR_AND_SINGLE, {}, "Chance means that items fall into baskets at random"),
        (PAIR_AND_SINGLE, {"null_model": "independence"}, "items occur independently"),
        (PAIR_AND_SINGLE, {}, "No minimum confidence applies"),
        (PAIR_AND_SINGLE, {"min_count": 101}, "nothing was tested"),
        (create_table_sql(parse_baskets("ab ab a")), {}, "among 2 tested: no positive association"),
        (
            create_sales_sql([{1, 2}] * 50 + [{3}] * 50, [n % 4 for n in range(100)]),
            {},
            "needs at least 7 customers, and the data has 4",
        ),
    ],
)
def test_summary_states_null_model_and_cause_of_empty_result(setup, options, expected):
    result = mine("sales", con=connect(setup), **{"min_count": 2, "productive": True} | options)
    assert expected in str(result.summary)


@pytest.mark.parametrize("is_source_changed", [False, True])
def test_source_is_read_again_for_later_tests_only_if_unchanged(is_source_changed):
    con = connect(create_customer_sales(0))
    result = mine("sales", con=con, min_count=10, max_length=2, tuning=Tuning(max_retained_rows=0))
    if is_source_changed:
        con.execute("UPDATE sales SET item = 0 WHERE item = 1")
    loaded = result._run.load_for_tests()
    assert loaded.context.settings.uses_basket_sizes != is_source_changed
    assert (loaded.customers is None) == is_source_changed


def test_command_line_flags(tmp_path):
    path = tmp_path / "sales.csv"
    connect(create_customer_sales(0)).table("sales").write_csv(str(path))
    arguments = ("rules", path, "--min-count", 10, "--max-length", 2, "--alpha", 0.05)
    assert "Inferred --customer 'customer_id'; --no-customer" in run_cli(*arguments).stderr
    header, *rows = run_cli(*arguments, "--no-customer", "--sort", "adjusted_lift").stdout.split()
    assert header.endswith("adjusted_lift,p_value")
    lifts = [float(row.split(",")[-2]) for row in rows]
    assert lifts == sorted(lifts, reverse=True) and len(lifts) > 20
    assert run_cli(*arguments, "--no-customer", "--customer", "customer_id").returncode == 2


def test_group_named_like_new_result_column_raises(con):
    with pytest.raises(OptionError, match="named like a result column"):
        mine("sales", con=con, by="customer_count=tid")

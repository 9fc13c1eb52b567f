"""Weights, categories, catalogs, targets, item names and automatic thresholds."""

import pytest
from helpers import (
    create_table_sql,
    fetch_records,
    get_itemset_counts,
    get_rule_confidences,
    join_items,
    parse_baskets,
)
from surfaces import SurfaceError

from apriori_sql import AprioriWarning, LimitError, OptionError, SourceError, mine

ONLINE_RETAIL = {"tid": "InvoiceNo", "item": "StockCode"}
WEATHER_CSV = "sky,play\nsun,yes\nsun,yes\nrain,no\nrain,no\n"


def build_weighted_sales_sql(*weights, sql_type="INTEGER"):
    """Return SQL for the baskets `ab a c bc`, with their weights in the column `n`."""
    rows = [(tid, item, weights[tid]) for tid, item in parse_baskets("ab a c bc")]
    return create_table_sql(rows, tid="INTEGER", item="VARCHAR", n=sql_type)


def test_weight_multiplies_the_basket(surface):
    setup, options = build_weighted_sales_sql(3, 1, 1, 0), {"weight": "n", "min_count": 1}
    itemsets = surface.call("itemsets", setup, "sales", **options)
    assert get_itemset_counts(itemsets) == {"a": 4, "b": 3, "c": 1, "ab": 3}
    assert {row["support"] for row in itemsets if row["length"] == 2} == {0.6}
    rules = surface.call("rules", setup, "sales", **options)
    assert get_rule_confidences(rules) == {"a>b": 0.75, "b>a": 1}


@pytest.mark.parametrize("weight", ["n - 1", "n * 0.5", "nullif(n, 1)", "n + ascii(item)"])
def test_invalid_weight_raises(surface, weight):
    setup = build_weighted_sales_sql(3, 1, 1, 0)
    with pytest.raises(SurfaceError, match="one whole number"):
        surface.call("itemsets", setup, "sales", weight=weight, min_count=1)


def test_weighted_counts_exceed_32_bits(surface):
    setup = build_weighted_sales_sql(10**12, 10**12, 1, 0, sql_type="BIGINT")
    itemsets = surface.call("itemsets", setup, "sales", weight="n", min_count=2)
    assert get_itemset_counts(itemsets) == {"a": 2 * 10**12, "b": 10**12, "ab": 10**12}


@pytest.mark.parametrize(
    ("option", "expected_pairs"), [("across", {"ac", "bc"}), ("within", {"ab"})]
)
def test_category_constraints_read_a_source_column(surface, option, expected_pairs):
    rows = [(tid, item, "Y" if item == "c" else "X") for tid, item in parse_baskets("abc abc")]
    setup = create_table_sql(rows, tid="INTEGER", item="VARCHAR", department="VARCHAR")
    itemsets = surface.call("itemsets", setup, "sales", min_count=2, **{option: "department"})
    assert get_itemset_counts(itemsets).keys() == {*"abc", *expected_pairs}


def test_item_options_accept_catalog_labels(surface):
    catalog_rows = [("apple", "a"), ("bean", "b")]
    setup = create_table_sql(parse_baskets("abc abc"))
    setup += create_table_sql(catalog_rows, "c", title="VARCHAR", item="VARCHAR")
    options = {"catalog": "c", "label": "title", "consequent_in": ["bean"], "max_length": 2}
    rules = surface.call("rules", setup, "sales", min_count=2, **options)
    assert sorted((row["antecedent_labels"], row["consequent_labels"]) for row in rules) == [
        (["apple"], ["bean"]),
        (["c"], ["bean"]),
    ]


def test_catalog_errors_suggest_a_fix(con):
    con.execute("CREATE TABLE c AS SELECT 'z' AS item, 'X' AS shelf")
    with pytest.raises(SourceError, match="set `label`, `across` or `within` to one of 'item'"):
        mine("sales", con=con, catalog="c", across="shlef")
    with pytest.raises(SourceError, match="No item has a value for `across`"):
        mine("sales", con=con, catalog="c", across="shelf")
    with pytest.raises(OptionError, match="set `catalog`"):
        mine([["a", "b"]], layout="baskets", across="shelf")


@pytest.mark.parametrize("extra_record", ["", "sun,\n"])
def test_target_ignores_records_with_a_missing_value(tmp_path, extra_record):
    path = tmp_path / "weather.csv"
    path.write_text(WEATHER_CSV + extra_record)
    rules = mine(path, layout="table", target="play", min_count=2, min_confidence=1).rules
    assert get_rule_confidences(rules) == {"sky=sun>play=yes": 1, "sky=rain>play=no": 1}
    assert {(row["support"], row["lift"]) for row in fetch_records(rules)} == {(0.5, 2)}
    with pytest.raises(SourceError, match="No item has the form 'plya="):
        mine(path, layout="table", target="plya")


def test_productive_drops_rules_with_a_redundant_item(surface):
    setup = create_table_sql(parse_baskets("hmy " * 200 + "m " * 200 + "f " * 200))
    options = {"min_count": 2, "consequent_in": ["y"], "productive": True}
    rules = surface.call("rules", setup, "sales", **options)
    assert get_rule_confidences(rules) == {"h>y": 1, "m>y": 0.5}


def test_automatic_threshold_finds_rules_for_a_rare_consequent(public_data):
    path = public_data / "real" / "income_table.csv.gz"
    rules = mine(path, layout="table", consequent_in="occupation=military").rules
    consequents = {join_items(row["consequent"]) for row in fetch_records(rules)}
    assert consequents == {"occupation=military"}


def test_min_support_of_one_basket_in_a_group_warns(con):
    with pytest.warns(AprioriWarning, match="`min_support` amounts to a single basket"):
        mine("sales", con=con, by="odd=tid % 2", min_support=0.4)
    result = mine("sales", con=con, by="odd=tid % 2", min_support=0.4, min_count=2)
    assert result.summary.min_count == 2


@pytest.mark.parametrize("long_basket_count", [1, 3])
def test_automatic_threshold_handles_long_baskets(con, long_basket_count):
    con.execute(f"""CREATE TABLE t AS
        SELECT range // 3 AS tid, hash(range) % 30000 AS item FROM range(300000)
        UNION ALL
        SELECT -1 - range % {long_basket_count}, range // {long_basket_count}
        FROM range({30000 * long_basket_count})""")
    result = mine("t", con=con)
    assert result.summary.min_count > long_basket_count
    assert len(result.itemsets) > 29_000


@pytest.mark.filterwarnings("ignore:.*letter case")
def test_automatic_threshold_handles_small_groups(public_data):
    result = mine(public_data / "real" / "online_retail.csv.gz", by="Country", **ONLINE_RETAIL)
    countries = {country for (country,) in result.rules.select("Country").distinct().fetchall()}
    assert {"United Kingdom", "France", "Spain"} <= countries


def test_ignore_case_applies_to_item_options(surface):
    setup = create_table_sql([(1, "ΟΔΟΣ"), (1, "Tea")])
    itemsets = surface.call(
        "itemsets", setup, "sales", min_count=1, ignore_case=True, exclude=["ΟΔΟΣ"]
    )
    assert list(get_itemset_counts(itemsets)) == ["tea"]


def test_integer_in_an_item_option_matches_a_float_item(surface):
    setup = create_table_sql([(1, 1.0), (1, 2.5)], tid="INTEGER", item="DOUBLE")
    itemsets = surface.call("itemsets", setup, "sales", min_count=1, exclude=[1])
    assert get_itemset_counts(itemsets) == {"2.5": 1}


def test_max_itemsets_applies_only_to_the_final_top_k_iteration(con):
    con.execute("""CREATE TABLE t AS SELECT tid, item FROM range(300) AS b (tid),
        range(12) AS i (item) WHERE hash(tid, item) % 100 < 90 - 5 * item""")
    options = {"con": con, "top_itemsets": 20, "min_length": 2}
    with mine("t", **options) as result:
        expected = sorted(result.itemsets.fetchall())
        [(frequent_count,)] = result.levels.sum("frequent").fetchall()
    with mine("t", max_itemsets=frequent_count, **options) as result:
        assert sorted(result.itemsets.fetchall()) == expected
    with pytest.raises(LimitError, match=rf"`max_itemsets` \({frequent_count - 1}\)"):
        mine("t", max_itemsets=frequent_count - 1, **options)

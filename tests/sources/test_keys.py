"""Missing keys, near-miss names and keys, and options that do not fit the data."""

import pytest
from helpers import FIXTURES, create_table_sql, get_itemset_counts, parse_baskets, run_cli
from surfaces import MacroSurface, PythonSurface, SurfaceError

from apriori_sql import AprioriWarning, OptionError, SourceError, mine

INPUTS = FIXTURES / "inputs"
SALES = create_table_sql(parse_baskets("ab ab c"))
ITEM_AISLE = {"item": "VARCHAR", "aisle": "VARCHAR"}
reads_files = pytest.mark.parametrize(
    "reader", [PythonSurface(), MacroSurface()], ids=["python", "macros"]
)


def count_file_itemsets(reader, tmp_path, text, **options):
    path = tmp_path / "sales.csv"
    path.write_text(text)
    rows = reader.call("itemsets", "SELECT 1", str(path), min_count=1, **options)
    return get_itemset_counts(rows)


@reads_files
@pytest.mark.parametrize("tid", [pytest.param(["tid"], marks=pytest.mark.slow), ["day", "tid"]])
def test_missing_value_marker_is_a_missing_tid(reader, tmp_path, tid):
    markers = ["NULL", "n/a", "#N/A", "NaN", " null ", "-", "None", "\\N"]
    rows = [f"{marker},1,{item}" for marker in markers for item in "xy"]
    text = "\n".join(["tid,day,item", *rows, "1,1,a", "Nat,1,a"])
    assert count_file_itemsets(reader, tmp_path, text, tid=tid) == {"a": 2}


def test_summary_counts_rows_with_a_missing_value_marker_as_tid():
    summary = mine(INPUTS / "null_customer.csv", tid="customer", min_count=1).summary
    assert (summary.rows_without_tid, summary.baskets) == (3, 2)


@pytest.mark.slow
def test_nan_is_a_missing_tid(surface):
    setup = "CREATE TABLE sales AS SELECT tid::DOUBLE AS tid, item FROM "
    setup += "(VALUES ('nan', 'x'), ('nan', 'y'), ('1', 'a')) AS t(tid, item)"
    assert get_itemset_counts(surface.call("itemsets", setup, "sales", min_count=1)) == {"a": 1}


@reads_files
@pytest.mark.slow
def test_basket_with_a_marker_as_customer_is_its_own_customer(reader, tmp_path):
    text = "tid,item,buyer\n1,a,NULL\n2,a,NULL\n3,b,7\n4,b,7\n"
    counts = count_file_itemsets(reader, tmp_path, text, customer="buyer", min_customers=2)
    assert counts == {"a": 2}


@reads_files
@pytest.mark.parametrize(("item", "expected"), [("7", {"7": 1}), ("t", {"t": 1, "NULL": 1})])
def test_marker_is_an_item_only_among_text_items(reader, tmp_path, item, expected):
    assert count_file_itemsets(reader, tmp_path, f"tid,item\n1,{item}\n2,NULL\n") == expected


def test_summary_counts_markers_among_numeric_items():
    summary = mine(INPUTS / "null_item.csv", tid="order_id", item="item_id", min_count=1).summary
    assert (summary.rows_without_item, summary.baskets, summary.items) == (2, 3, 2)


@pytest.mark.parametrize(
    ("option", "name", "item"),
    [
        pytest.param("exclude", "post", "POST", marks=pytest.mark.spark_sample),
        pytest.param("containing", "380", "0380", marks=pytest.mark.slow),
        pytest.param("antecedent_in", "green tea ", "green\xa0tea", marks=pytest.mark.slow),
        pytest.param("consequent_in", "7.0", "7", marks=pytest.mark.slow),
        ("exclude", "kid\u2019s \uff54ea.", "kid's tea"),
    ],
)
def test_near_miss_in_item_option_raises(surface, option, name, item):
    setup = create_table_sql([(1, item), (1, "a")])
    with pytest.raises(
        SurfaceError, match=f"{option} names .{name}., but the data has .{item[:5]}"
    ):
        surface.call("rules", setup, "sales", min_count=9, **{option: [name]})


def test_item_option_may_list_both_spellings_and_absent_items(surface):
    rows = surface.call("itemsets", SALES, "sales", min_count=1, exclude=["a", "A", "z"])
    assert get_itemset_counts(rows) == {"b": 2, "c": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "class"}, "No item has the form 'class=...'"),
        ({"catalog": "other", "across": "aisle"}, "No item has a value for across"),
        (
            {"catalog": "other", "label": "aisle"},
            "No key of the source, such as .a., is in catalog",
        ),
        pytest.param(
            {"taxonomy": "other"},
            "No key of the source, such as .a., is in taxonomy",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"taxonomy": "narrow"},
            "needs an item column and at least one ancestor column",
            marks=pytest.mark.slow,
        ),
        ({"by": "count=tid"}, "is named like a result column"),
        ({"value": "1e-11"}, "too few for values of at most 1e-11"),
    ],
)
def test_option_that_does_not_fit_the_data_raises(surface, options, message):
    setup = SALES + create_table_sql([("z", "x")], "other", **ITEM_AISLE)
    setup += create_table_sql([("a",)], "narrow", item="VARCHAR")
    with pytest.raises(SurfaceError, match=message):
        surface.call("rules", setup, "sales", min_count=1, **options)


def test_float_noise_in_value_is_not_an_error(con):
    value = "CASE WHEN item = 'a' THEN 0.1::DOUBLE + 0.2 - 0.3 ELSE 1 / 3 END"
    itemsets = mine("sales", con=con, value=value, min_count=4).itemsets
    assert itemsets.select("value").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("options", "item", "key"),
    [
        ({"catalog": "keys", "within": "aisle"}, "4019", "4019.0"),
        pytest.param({"catalog": "keys", "label": "aisle"}, "jam", "jam ", marks=pytest.mark.slow),
        ({"taxonomy": "keys"}, "0380", "380"),
    ],
)
def test_near_miss_key_raises(surface, options, item, key):
    setup = create_table_sql([(1, item)]) + create_table_sql([(key, "x")], "keys", **ITEM_AISLE)
    with pytest.raises(SurfaceError, match=f"The source has .{item}., but .* has .{key}.;"):
        surface.call("itemsets", setup, "sales", min_count=1, **options)


@pytest.mark.parametrize(
    ("source", "item", "option", "file", "spellings"),
    [
        ("tea_orders", "product", "taxonomy", "taxonomy_case", "'green tea'.*'Green Tea'"),
        ("tea_orders", "product", "taxonomy", "taxonomy_nbsp", r"'green tea'.*'green\\xa0tea'"),
        ("codes", "code", "catalog", "codes_zeros_lost", "'0380'.*'380'"),
        ("codes", "code", "catalog", "catalog_point_zero", "'0380'.*'380.0'"),
    ],
)
def test_near_miss_key_in_a_file_raises(source, item, option, file, spellings):
    options = {option: INPUTS / f"{file}.csv", "label": "title" if option == "catalog" else None}
    with pytest.raises(SourceError, match=spellings):
        mine(INPUTS / f"{source}.csv", tid="order", item=item, **options)


def test_distinct_keys_may_look_alike_and_unmatched_items_are_counted(con):
    taxonomy = "FROM (VALUES ('a', NULL), ('A', 'x'), ('b', 'y')) AS t(item, aisle)"
    summary = mine("sales", con=con, taxonomy=taxonomy, min_count=1).summary
    assert "`taxonomy` has no row for 1 of the 3 items of the source, such as 'c'." in summary.notes


@pytest.mark.slow
def test_ignore_case_merges_categories(surface):
    setup = SALES + create_table_sql([("A", "Bakery"), ("b", "bakery")], "aisles", **ITEM_AISLE)
    options = {"catalog": "aisles", "within": "aisle", "ignore_case": True}
    rows = surface.call("itemsets", setup, "sales", min_count=2, min_length=2, **options)
    assert get_itemset_counts(rows) == {"ab": 2}


def test_categories_that_differ_in_case_warn():
    options = {"catalog": INPUTS / "catalog_case.csv", "across": "aisle"}
    with pytest.warns(AprioriWarning, match="'Bakery' and 'bakery'.*`ignore_case`"):
        mine(INPUTS / "tea_orders.csv", tid="order", item="product", **options)


@pytest.mark.parametrize(
    "options", [{"taxonomy": "aisles"}, {"catalog": "aisles", "across": "aisle"}]
)
def test_categories_that_look_alike_warn(con, options):
    con.execute(create_table_sql([("a", "tea"), ("b", "tea.")], "aisles", **ITEM_AISLE))
    with pytest.warns(AprioriWarning, match=r"tea' and .*tea\.' look alike"):
        mine("sales", con=con, **options)


def test_catalog_and_taxonomy_have_their_own_encodings():
    source, types = INPUTS / "gbk_orders.csv", INPUTS / "gbk_types.csv"
    flags = ["--tid", "id", "--item", "Goods", "--encoding", "gbk", "--min-count", "2"]
    assert "--taxonomy-encoding" in run_cli("itemsets", source, *flags, "--taxonomy", types).stderr
    options = {"tid": "id", "item": "Goods", "encoding": "gbk", "min_count": 2}
    result = mine(source, taxonomy=types, taxonomy_encoding="gbk", **options)
    counts = get_itemset_counts(result.itemsets)
    assert (counts["牛奶面包"], counts["Types=饮料"]) == (2, 3)
    result = mine(source, catalog=types, catalog_encoding="gbk", label="Types", **options)
    assert (["饮料", "主食"],) in result.itemsets.select("itemset_labels").fetchall()
    with pytest.raises(OptionError, match="`catalog_encoding` requires `catalog`"):
        mine(source, catalog_encoding="gbk")

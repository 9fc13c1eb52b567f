"""Catalog columns in `item`, `where`, `by`, `value` and `label`, against a join written in SQL."""

import duckdb
import pyarrow as pa
import pytest
from helpers import FIXTURES, create_table_sql, get_itemset_counts, run_cli
from surfaces import MacroSurface, PythonSurface, SurfaceError

from apriori_sql import AprioriWarning, SourceError, mine
from apriori_sql.sqlgen import step

SHOP = FIXTURES / "shop"
SALES = create_table_sql(
    [(1, "a", 2), (1, "b", 1), (1, "c", 1), (2, "a", 1), (2, "c", 3), (3, "z", 1), (3, "b", 5)],
    tid="INTEGER",
    sku="VARCHAR",
    quantity="INTEGER",
)
PRODUCT_TYPES = {"aisle": "VARCHAR", "sku": "VARCHAR", "title": "VARCHAR", "cost": "INTEGER"}
PRODUCT_ROWS = [("tea", "a", "assam", 10), ("tea", "b", "bohea", 9), ("jam", "c", "cherry", 100)]
# Each key repeats. The last row differs from the most frequent row of its key, except in `cost`.
PRODUCTS = create_table_sql([*PRODUCT_ROWS * 2, ("oil", "a", "x", 10)], "products", **PRODUCT_TYPES)
JOINED = (
    SALES
    + create_table_sql(PRODUCT_ROWS, "products", **PRODUCT_TYPES)
    + "CREATE TABLE joined AS FROM sales LEFT JOIN products USING (sku);"
)
CASES = [
    pytest.param({"item": "aisle", "value": "quantity * cost"}, marks=pytest.mark.spark_sample),
    {"item": "sku", "by": "aisle", "label": "coalesce(upper(title), 'unknown')"},
    {"item": "title", "by": "dear=cost > 9", "label": "sku || ' ' || cost", "across": "aisle"},
    {"item": "sku", "where": "cost > 9 OR aisle IS NULL", "label": "title"},
]


def sort_records(records):
    return sorted(records, key=repr)


def mine_joined(options):
    return sort_records(PythonSurface().call("itemsets", JOINED, "joined", min_count=1, **options))


@pytest.mark.parametrize("options", CASES)
def test_catalog_equals_a_left_join(surface, options):
    if not all(map(surface.has, options)):
        pytest.skip("The macros have no `where`")
    rows = surface.call(
        "itemsets", SALES + PRODUCTS, "sales", catalog="products", min_count=1, **options
    )
    assert sort_records(rows) == mine_joined(options) != []


@pytest.mark.parametrize("options", CASES)
@pytest.mark.slow
def test_catalog_file_has_typed_columns(surface, tmp_path, options):
    if not all(map(surface.has, options)):
        pytest.skip("The macros have no `where`")
    path = tmp_path / "products.csv"
    path.write_text("aisle;sku;title;cost\ntea; a;assam;10\ntea ;b;bohea;9\njam;c;cherry;100\n")
    rows = surface.call("itemsets", SALES, "sales", catalog=str(path), min_count=1, **options)
    assert sort_records(rows) == mine_joined(options)


@pytest.mark.parametrize("reader", [PythonSurface(), MacroSurface()], ids=["python", "macros"])
def test_keys_of_two_files_stay_text(reader, tmp_path):
    sales, products = tmp_path / "sales.csv", tmp_path / "products.csv"
    sales.write_text("tid,code,quantity\n1,1.10,2\n1,1.1,3\n")
    products.write_text("code,aisle,cost\n1.1,10.0,5\n1.10,10,7\n")
    options = {"catalog": str(products), "item": "aisle", "value": "quantity * cost"}
    rows = reader.call("itemsets", "SELECT 1", str(sales), min_count=1, max_length=1, **options)
    assert {row["itemset"][0]: row["value"] for row in rows} == {"10.0": 15, "10": 14}


@pytest.mark.slow
def test_catalog_key_joins_columns_with_different_names(surface):
    setup = SALES + create_table_sql(
        [("a", "tea", 0), ("b", "tea", 0)], "c", id="VARCHAR", aisle="VARCHAR", quantity="INTEGER"
    )
    options = {"catalog": "c", "item": "aisle", "value": "quantity", "min_count": 1}
    [row] = surface.call("itemsets", setup, "sales", catalog_key="sku=id", **options)
    assert (row["itemset"], row["count"], row["value"]) == (["tea"], 3, 9)  # the source's quantity
    with pytest.raises(SurfaceError, match="set catalog_key"):
        surface.call("itemsets", setup, "sales", catalog_key="isbn", **options)


def test_ambiguous_key_raises(con):
    with pytest.raises(SourceError, match="share 'tid', 'item'; set `catalog_key`"):
        mine("sales", con=con, catalog="SELECT 1 AS tid, 'a' AS item, 'x' AS aisle", item="aisle")


def test_near_miss_key_raises_although_where_drops_its_rows(con):
    catalog = "FROM (VALUES ('A', 'x'), ('b', 'x')) AS t(item, aisle)"
    with pytest.raises(SourceError, match="has 'a', but `catalog` has 'A'"):
        mine("sales", con=con, catalog=catalog, where="aisle = 'x'")
    result = mine("sales", con=con, catalog=catalog, where="aisle = 'x'", ignore_case=True)
    assert get_itemset_counts(result.itemsets) == {"a": 4, "b": 3, "ab": 3}
    assert "`catalog` has no row for 1 of the 3 items" in str(result.summary)


def test_streams_are_read_once_and_conflicting_rows_warn():
    sales = pa.table({"tid": [1, 1], "sku": [7, 8]}).to_reader()
    columns = {"sku": ["7", "8", "8"], "cost": [1.5, 2, 2], "title": ["a", "c", "b"]}
    products = pa.table(columns).to_reader()
    with pytest.warns(AprioriWarning, match="different rows for the key '8'"):
        result = mine(
            sales, item="title", catalog=products, value="cost", min_count=1, min_length=2
        )
    assert result.itemsets.select("itemset", "value").fetchall() == [(["a", "b"], 3.5)]


@pytest.mark.parametrize("cost", [11, None])
def test_conflicting_prices_raise(surface, cost):
    products = create_table_sql(
        [*PRODUCT_ROWS, ("tea", "a", "x", cost)], "products", **PRODUCT_TYPES
    )
    options = {"catalog": "products", "item": "sku", "min_count": 1}
    with pytest.raises(SurfaceError, match=r"different values of .cost. for the key .a."):
        surface.call("itemsets", SALES + products, "sales", value="quantity * cost", **options)
    assert surface.call("itemsets", SALES + products, "sales", value="quantity", **options)


def test_collation_of_the_source_does_not_multiply_rows():
    con = duckdb.connect()
    con.execute("CREATE TABLE sales AS SELECT 1 AS tid, 'a' COLLATE NOCASE AS item")
    catalog = "FROM (VALUES ('a', 1), ('A', 2)) AS t(item, cost)"
    result = mine("sales", con=con, catalog=catalog, value="cost", min_count=1)
    assert result.itemsets.select("value").fetchall() == [(1,)]


def test_attributes_do_not_join_the_rows(con, trace):
    catalog = "SELECT 'a' AS item, 'assam' AS title"
    mine("sales", con=con, catalog=catalog, label="title", where="item <> 'title'")
    assert not trace.count_executions(step.sources.distinct_keys)
    mine("sales", con=con, catalog=catalog, by="title")
    assert trace.count_executions(step.sources.distinct_keys) == 1
    summary = mine("sales", con=con, catalog=catalog).summary
    assert summary.notes == ("No option uses a column that only `catalog` has.",)


def test_list_layout_takes_only_attributes_from_the_catalog():
    options = {"catalog": "SELECT 'a' AS sku, 'assam' AS title", "min_count": 1}
    result = mine([["a"]], label="sku || ': ' || title", **options)
    assert result.itemsets.select("itemset_labels").fetchall() == [(["a: assam"],)]
    with pytest.raises(SourceError, match="'title' of `catalog` needs a row per item"):
        mine([["a"]], by="title", **options)


def test_failing_label_keeps_the_transaction_open(con):
    con.begin()
    with pytest.raises(SourceError, match="`label` fails on a row"):
        mine("sales", con=con, catalog="SELECT 'z' AS item, 'x' AS title", label="title::INT")
    assert con.sql("SELECT count(*) FROM sales").fetchall() == [(10,)]


def test_command_line_mines_categories():
    flags = ["--catalog", SHOP / "products.csv", "--catalog-key", "sku", "--item", "department"]
    flags += ["--value", "quantity * (price - cost)", "--where", "price > 10", "--min-count", "1"]
    process = run_cli("itemsets", SHOP / "sales.csv", *flags)
    [(count, margin)] = duckdb.sql(
        f"SELECT count(DISTINCT order_id), sum(quantity * (price - cost)) FROM '{SHOP}/sales.csv' "
        f"JOIN '{SHOP}/products.csv' USING (sku) WHERE price > 10"
    ).fetchall()
    [row] = process.stdout.splitlines()[1:]
    assert "kitchen" in row
    assert (int(row.split(",")[2]), float(row.split(",")[-1])) == (count, margin)

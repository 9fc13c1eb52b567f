"""Tables, queries, frames and lists, in every layout."""

import datetime
import decimal
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import (
    FIVE_BASKETS,
    fetch_records,
    get_itemset_counts,
    list_temporary_objects,
    parse_baskets,
)

from apriori_sql import AprioriWarning, OptionError, SourceError, mine

FIVE_BASKET_COUNTS = {"a": 4, "b": 3, "c": 3, "ab": 3, "ac": 2, "bc": 2, "abc": 2}
FIVE_BASKET_COLUMNS = dict(
    zip(("tid", "item"), map(list, zip(*parse_baskets(FIVE_BASKETS), strict=True)), strict=True)
)


def count_itemsets(source, **options):
    return get_itemset_counts(mine(source, **{"min_count": 2} | options).itemsets)


@pytest.mark.parametrize(
    "source",
    [
        "sales",
        "SALES",
        "main.sales",
        'memory.main."sales"',
        "all sales",
        '"odd.""name".csv',
        "select * from sales;",
        "-- a note\nFROM sales -- and another",
        "WITH lines AS (FROM sales) FROM lines",
    ],
)
def test_table_names_and_queries(con, source):
    con.execute('CREATE VIEW "all sales" AS FROM sales')
    con.execute('CREATE SCHEMA "odd.""name"; CREATE VIEW "odd.""name".csv AS FROM main.sales')
    assert count_itemsets(source, con=con) == FIVE_BASKET_COUNTS


@pytest.mark.parametrize(
    "build_frame",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).astype("category"),
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: pa.table(columns).to_reader(),
    ],
)
def test_frames_and_streams(con, build_frame):
    assert count_itemsets(build_frame(FIVE_BASKET_COLUMNS)) == FIVE_BASKET_COUNTS
    mine(build_frame(FIVE_BASKET_COLUMNS), con=con, min_count=2).close()
    assert list_temporary_objects(con) == []


def test_relation_is_mined_on_its_own_connection(con):
    with mine(con.table("sales").filter("item <> 'c'"), min_count=2) as result:
        result.save(itemsets="saved_itemsets")
    assert get_itemset_counts(con.table("saved_itemsets")) == {"a": 4, "b": 3, "ab": 3}
    assert list_temporary_objects(con) == []


def test_relation_of_another_connection(con):
    assert count_itemsets(con.table("sales"), con=duckdb.connect()) == FIVE_BASKET_COUNTS


def test_list_of_baskets():
    assert count_itemsets([set(basket) for basket in FIVE_BASKETS.split()]) == FIVE_BASKET_COUNTS
    result = mine(iter([[2, 10], [10, None, float("nan"), pd.NA], []]), min_count=2)
    assert result.itemsets.fetchall() == [([10], 1, 2, 2 / 3)]
    assert count_itemsets([]) == {}


@pytest.mark.parametrize(
    "source",
    [
        ["ab", "c"],
        [[1, "a"]],
        [[object()]],
        7,
        {"a": [1]}.keys(),
        [[2**64]],
        np.eye(2),
        pd.DataFrame({"tid": [1], "item": [1], "Item": [2]}),
    ],
)
def test_unsupported_source_raises(source):
    with pytest.raises(SourceError):
        mine(source, min_count=1)


@pytest.mark.parametrize(
    ("sql_type", "low", "high"),
    [
        ("DATE", datetime.date(2026, 1, 2), datetime.date(2026, 1, 10)),
        ("DECIMAL(4, 2)", decimal.Decimal("2.50"), decimal.Decimal("10.00")),
        ("DOUBLE", -0.5, 1e300),
        ("BOOLEAN", False, True),
        ("BLOB", b"\x00", b"\xff"),
        ("UUID", uuid.UUID(int=1), uuid.UUID(int=2)),
        ("HUGEINT", 1, 2**100),
        ("ENUM('small', 'large')", "small", "large"),
        ("INTEGER[]", [1, None], [2]),
        ("STRUCT(n INTEGER)", {"n": 1}, {"n": 2}),
    ],
)
def test_tids_and_items_of_any_type(con, sql_type, low, high):
    con.execute(f'CREATE TABLE t ("the ""tid""" {sql_type}, "select" {sql_type})')
    con.executemany("INSERT INTO t VALUES (?, ?)", [(low, high), (low, low), (high, high)])
    result = mine("t", con=con, tid='the "tid"', item="select", min_count=1)
    rules = result.rules.order("confidence").select("antecedent, consequent").fetchall()
    assert rules == [([high], [low]), ([low], [high])]
    assert result.itemsets.order("length DESC").fetchall()[0][0] == [low, high]


def test_collation_merges_items_regardless_of_row_order(con):
    for rows in ("(1, 'a'), (2, 'A'), (2, 'b')", "(2, 'b'), (2, 'A'), (1, 'a')"):
        con.execute("CREATE OR REPLACE TABLE t (tid INTEGER, item VARCHAR COLLATE NOCASE)")
        con.execute(f"INSERT INTO t VALUES {rows}")
        assert count_itemsets("t", con=con, min_count=1) == {"A": 2, "b": 1, "Ab": 1}


def test_where_excludes_a_basket_with_no_matching_row(con):
    result = mine("sales", con=con, where="item <> 'c' -- not c", min_count=3)
    assert {row["support"] for row in fetch_records(result.itemsets)} == {1, 0.75}


def test_summary_reports_excluded_rows_and_baskets(con):
    con.execute("INSERT INTO sales VALUES (NULL, 'a'), (NULL, 'b'), (9, NULL)")
    summary = mine("sales", con=con, max_basket_size=2).summary
    assert (summary.rows, summary.rows_without_tid, summary.rows_without_item) == (13, 2, 1)
    assert (summary.baskets, summary.large_baskets, summary.items) == (4, 2, 3)
    assert (summary.min_count, summary.min_confidence) == (2, 0.1)
    for phrase in ("Dropped 2 rows with no tid", "top 1,000", "0.1 (the default"):
        assert phrase in str(summary)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("salez", {}, "no table or file 'salez'.*'sales'"),
        ("source", {}, "no table or file 'source'"),
        ("sales", {"item": "sku"}, "no column 'sku'; set `item` to one of 'tid', 'item'"),
        ("sales", {"where": "qty > 0"}, "`where` is not valid.*qty"),
        ("sales", {"where": "count(*) > 0"}, "`where` is not valid"),
        ("sales", {"where": "TRUE) THEN 1 END; DROP TABLE sales; SELECT (1"}, "`where` is not"),
        ("sales", {"value": "item"}, "`value` must be a number"),
        ("sales", {"skip": 1}, "`skip` applies only to files"),
        ("sales", {"layout": "baskets", "item": "tid"}, "`layout` to long"),
        ("FROM sales)); DROP TABLE sales; FROM (FROM (FROM sales", {}, "single SELECT"),
    ],
)
def test_invalid_source_raises_without_side_effects(con, source, options, message):
    with pytest.raises(SourceError, match=message) as error:
        mine(source, con=con, min_count=1, **options)
    assert "\n" not in str(error.value)
    assert list_temporary_objects(con) == []
    assert len(con.table("sales")) == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_suport": 0.1}, "did you mean `min_support`"),
        ({"min_support": 10}, r"write 0\.1.*`min_count`"),
        ({"min_support": float("nan")}, "`min_support` must be"),
        ({"min_count": 10**400}, "`min_count` must be"),
        ({"min_count": True}, "`min_count` must be"),
        ({"bins": 3}, "`bins` has no meaning in the long layout"),
        ({"layout": "table", "value": "1"}, "`value` needs a row per item"),
        ({"measures": ["lfit"]}, "`measures` must be one of"),
        ({"by": "count"}, "named like a result column"),
        ({"con": "file.duckdb"}, "`con` must be"),
    ],
)
def test_error_names_the_invalid_option(options, message):
    with pytest.raises(OptionError, match=message):
        mine("sales", **options)


class TestLayouts:
    def test_list_column(self, con):
        con.execute("CREATE TABLE t AS SELECT list(item) AS items FROM sales GROUP BY tid")
        con.execute("INSERT INTO t VALUES ([]), (NULL)")
        result = mine("t", con=con, layout="baskets", item="items", min_count=2)
        assert get_itemset_counts(result.itemsets) == FIVE_BASKET_COUNTS
        assert (result.summary.rows, result.summary.baskets) == (7, 7)

    @pytest.mark.parametrize(
        "cell",
        ["a, b", '"a",b,', "['a', 'b']", '["a","b"]', {"a", "b"}, frozenset("ab"), "('a', 'b',)"],
    )
    def test_delimited_items_in_one_cell(self, cell):
        frame = pd.DataFrame({"items": [cell, cell]})
        assert count_itemsets(frame, layout="baskets", item="items") == {"a": 2, "b": 2, "ab": 2}

    def test_non_comma_separator_must_be_explicit(self):
        frame = pd.DataFrame({"items": ["a|b", "a"]})
        with pytest.raises(SourceError, match="`separator`"):
            count_itemsets(frame, layout="baskets", item="items")
        assert count_itemsets(frame, layout="baskets", item="items", separator="|") == {"a": 2}

    @pytest.mark.parametrize("dtype", [bool, int, float, str])
    def test_onehot_layout(self, dtype):
        frame = pd.DataFrame(
            {x: [x in basket for basket in FIVE_BASKETS.split()] for x in "abc"}
        ).astype(dtype)
        assert count_itemsets(frame, layout="onehot") == FIVE_BASKET_COUNTS
        frame["id"] = range(5)
        assert count_itemsets(frame, layout="onehot", tid="id") == FIVE_BASKET_COUNTS
        with pytest.raises(SourceError, match=r"'id' contains \"\d\", which is not a boolean"):
            count_itemsets(frame, layout="onehot")

    def test_table_layout(self):
        frame = pd.DataFrame({"u": [1, 0], "v": [0, 1], "w": [None, None]})
        itemsets = mine(frame, layout="table", min_count=1, max_length=1).itemsets.fetchall()
        assert sorted(itemsets) == [([item], 1, 1, 0.5) for item in ("u=0", "u=1", "v=0", "v=1")]

    def test_continuous_column_warns_unless_binned(self):
        frame = pd.DataFrame({"age": range(100), "odd": ["no", "yes"] * 50})
        with pytest.warns(AprioriWarning, match="'age' gave 100 items.*`bins`"):
            count_itemsets(frame, layout="table")
        bin_counts = {"age=(-inf, 49]": 50, "age=(49, inf)": 50}
        assert count_itemsets(frame, layout="table", bins=2, max_length=1) == bin_counts | {
            "odd=no": 50,
            "odd=yes": 50,
        }
        assert count_itemsets(frame, layout="table", bins={"AGE": [18, 64.5]}, columns=["age"]) == {
            "age=(-inf, 18]": 19,
            "age=(18, 64.5]": 46,
            "age=(64.5, inf)": 35,
        }
        with pytest.raises(SourceError, match="`bins` needs numbers"):
            count_itemsets(frame, layout="table", bins={"odd": 2})

    @pytest.mark.parametrize("one_count", [2, 8])
    def test_skewed_column_still_has_two_bins(self, one_count):
        frame = pd.DataFrame({"x": [1] * one_count + [0] * (10 - one_count)})
        assert count_itemsets(frame, layout="table", bins=4) == {
            "x=(-inf, 0]": 10 - one_count,
            "x=(0, inf)": one_count,
        }


def test_integer_option_value_matches_a_float_item():
    assert count_itemsets([[1.0, 2.5]] * 2, exclude=[1]) == {"2.5": 2}


def test_list_of_baskets_has_no_item_column():
    with pytest.raises(SourceError, match="pass a data frame"):
        mine([("o1", "a"), ("o1", "b")], item="sku")

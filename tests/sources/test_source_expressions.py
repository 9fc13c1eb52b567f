"""The values and types that `where`, `value`, `by` and other SQL options read from a file."""

import dataclasses
import datetime
import json

import pytest
from helpers import get_itemset_counts
from source_files import INPUTS, count_file_itemsets, mine_file

from apriori_sql import OptionError, SourceError, mine
from apriori_sql.engines import resolve_engine
from apriori_sql.engines.workspace import Workspace
from apriori_sql.options.input import InputOptions
from apriori_sql.options.mining import Options
from apriori_sql.sources.scan import scan_source
from apriori_sql.sources.source import Origin

SINCE_OCTOBER = "day >= '2026-10-01'"
SHOP_COLUMNS = {"tid": "Name", "item": "Lineitem name"}


def build_csv(*cells):
    """Return a file whose items a, b, c and d have these cells in the column x."""
    return "tid;item;x\n" + "".join(f"{n};{'abcd'[n]};{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("name", "where", "item"),
    [
        ("month_names.csv", SINCE_OCTOBER, "oct"),
        ("one_dash.csv", SINCE_OCTOBER, "oct"),
        ("us_dates.jsonl", SINCE_OCTOBER, "a"),
        ("na.csv", "qty > stock", "over"),
        ("na.csv", "qty IS NULL", "none"),
        ("na.csv", "qty = 'NA'", "none"),
        ("pm.csv", "hour(day) < 12", "breakfast"),
        ("long_ids.csv", "tid <> 12345678901234567890", "b"),
        ("month_names.csv", "day LIKE '%2026' AND lower(day) <> '' AND " + SINCE_OCTOBER, "oct"),
        ("month_names.csv", "day = '1 Oct 2026'", "oct"),
        ("month_names.csv", "CAST(day AS DATE) IN ('2026-10-01')", "oct"),
    ],
)
def test_where_selects_the_expected_row(tmp_path, name, where, item):
    assert count_file_itemsets(tmp_path, name, where=where) == {item: 1}


@pytest.mark.parametrize(
    ("cells", "where"),
    [
        (("October 1, 2026", "Sep 25, 2026", "n/a"), "x >= '2026-10-01'"),
        (("01-OCT-2026", "25-Sep-2026", ""), "x BETWEEN '2026-10-01' AND '2026-12-31'"),
        (("2026.10.1", "2026.9.25", "NULL"), "x >= '2026-10-01'"),
        (("2026-10-01 1:05:09 pm", "2026-10-01 12:05 AM", "2026-10-01"), "hour(x) > 11"),
        (("2026-10-01T23:00:00.5-04:00", "2026-10-01T09:00:00-04:00"), "hour(x) = 23"),
        (("1:30 PM", "9:00 AM", "-"), "x > '12:00'"),
        (("10", "9", "#N/A"), "x > '9'"),
        (("1.10", "1.1"), "x || '' = '1.10'"),
        (("123", "231"), "starts_with(x, '1') AND substr(x, 2) = '23' AND x < 200"),
        (("NA", "EU"), "x = 'NA'"),
        (("85123A", "22423", "71053"), "x NOT IN ('22423', '71053')"),
        (("10", "9", "soon"), "TRY_CAST(x AS DOUBLE) > 9"),
        (("02000", "01000"), "x > '01500'"),
        (("2026-10", "2026-09"), "x >= '2026-10'"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_date_and_number_formats_are_parsed(tmp_path, cells, where, name):
    rows = ({"tid": n, "item": "abcd"[n], "x": cell} for n, cell in enumerate(cells))
    content = build_csv(*cells) if name == "a.csv" else "\n".join(map(json.dumps, rows))
    assert count_file_itemsets(tmp_path, content, name, where=where) == {"a": 1}


@pytest.mark.parametrize(
    ("cells", "where", "message"),
    [
        (("15/10/2026", "25/09/2026", "soon"), "x >= '2026-10-01'", "'soon'.*try_strptime"),
        (("15/10/2026", "soon"), "x = '2026-10-15'", "'soon'"),
        (("1. Okt 2026", "25. Dez 2026"), "x >= '2026-10-01'", "Okt.*try_strptime"),
        (("01-Oct-26", "25-Sep-26"), "x >= '2026-10-01'", "01-Oct-26"),
        (("Thu, 1 Oct 2026", "Fri, 25 Sep 2026"), "x >= '2026-10-01'", "Sep"),
        (("1/2/2026 1:30 PM", "3/2/2026 9:00 AM"), "hour(x) < 12", "%m/%d/%Y %I:%M %p"),
        (("2026-10-01 10:00 or so", "2026-10-01 09:00"), "hour(x) < 12", "or so"),
        (("2026-10-01 10:00:00+02", "2026-10-01 09:00:00Z"), "x > '2026-10-01'", "several zones"),
        (("$10.00", "$9.00"), "x > '$9.00'", r"'\$10.00'.*TRY_CAST"),
        (("1,200.50", "9"), "x > tid", "'1,200.50'.*thousands"),
        (("2026-10-01", "soon", "later"), "x >= '2026-10-01'", "'later'"),
        (("1 Oct 2026", "25 Sep 2026"), "trim(x) >= '2026-10-01'", "compared as text"),
        (("46296", "46290"), "x >= '2026-10-01'", "numbers, not dates"),
        (("10", "9", "ten"), "greatest(x, x) > '9'", "'ten'"),
        (("12345678901234567891", "1.5"), "x > 2", "12345678901234567891"),
    ],
)
def test_ambiguous_or_invalid_value_raises(tmp_path, cells, where, message):
    with pytest.raises(SourceError, match=message):
        mine_file(tmp_path, build_csv(*cells), where=where)


def test_missing_value_marker_is_still_an_item(tmp_path):
    counts = count_file_itemsets(
        tmp_path, "na.csv", layout="table", columns=["qty"], where="qty IS NULL"
    )
    assert counts == {"qty=NA": 1}


def test_basket_level_column_applies_to_all_rows(tmp_path):
    is_paid = "\"Financial Status\" = 'paid'"
    result = mine_file(tmp_path, "shop_export.csv", where=is_paid, min_count=2, **SHOP_COLUMNS)
    assert get_itemset_counts(result.itemsets) == {"tea": 3, "jam": 2, "jamtea": 2}
    assert "'Financial Status' has a value only on each basket's first row" in str(result.summary)
    result = mine_file(tmp_path, "shop_export.csv", by="Source", **SHOP_COLUMNS)
    tea_rows = result.itemsets.filter("itemset = ['tea']").select("Source, count, support")
    assert (result.summary.baskets, sorted(tea_rows.fetchall())) == (
        4,
        [("pos", 1, 1), ("web", 3, 1)],
    )


def test_basket_level_column_is_summed_once_in_value(tmp_path):
    content = "tid,item,total\n1,a,30\n2,a,5\n1,b,\n"
    result = mine_file(tmp_path, content, where="total > 10", value="total")
    assert result.itemsets.filter("length = 2").select("value").fetchall() == [(30,)]


def test_column_with_a_value_on_a_later_row_is_not_basket_level(tmp_path):
    content = "tid,item,n\n" + "".join(f"{tid},a,1\n{tid},b,\n" for tid in range(1500)) + "0,c,1\n"
    assert count_file_itemsets(tmp_path, content, where="n = 1") == {"a": 1500, "c": 1, "ac": 1}


def test_summary_reports_that_where_matches_no_row():
    result = mine(INPUTS / "na.csv", where="qty > 99")
    assert len(result.rules) == 0
    assert str(result.summary) == "No row of the source passes `where`, so no basket was read."


def test_by_accepts_an_expression(tmp_path):
    result = mine_file(tmp_path, "month_names.csv", by=["q = quarter(day)", "day"])
    rows = sorted(result.itemsets.select("q, day, itemset").fetchall())
    assert rows == [(3, "25 Sep 2026", ["sep"]), (4, "1 Oct 2026", ["oct"])]
    assert Options.parse({"by": ["q=quarter(day)", "day"]}).group_names == ("q", "day")
    with pytest.raises(OptionError, match="same name"):
        mine_file(tmp_path, "month_names.csv", by=["day=1", "day"])
    with pytest.raises(SourceError, match="`by` is not valid"):
        mine_file(tmp_path, "month_names.csv", by="q=quarter(dya)")


def test_by_accepts_an_expression_on_every_engine(surface):
    setup = "CREATE TABLE sales AS FROM (VALUES (1, 'a'), (2, 'a'), (3, 'a')) t(tid, item);"
    rows = surface.call("itemsets", setup, "sales", by="odd=tid % 2", min_count=1)
    assert sorted((row["odd"], row["count"]) for row in rows) == [(0, 1), (1, 2)]


def run_scan(source, con=None, expressions=None, **options):
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class OptionsWithExpressions(InputOptions):
        @property
        def expressions(self):
            return super().expressions | (expressions or {})

    db = Workspace(resolve_engine(con))
    basket_items, scan = scan_source(db, source, OptionsWithExpressions.parse(options), Origin())
    return scan, db.create_relation(basket_items)


def test_column_name_takes_precedence_over_an_expression(con):
    scan, _ = run_scan('SELECT *, 5 AS "a=b" FROM sales', con, by="a=b")
    assert (scan.group_columns, scan.options.group_names) == ({"a=b": "INTEGER"}, ("a=b",))


@pytest.mark.parametrize(
    ("options", "item"),
    [
        ({"item": "tea", "tid": "how many"}, "1"),
        ({"layout": "baskets", "item": "tea"}, "1"),
        ({"layout": "onehot"}, "tea"),
        ({"layout": "table"}, "tea=1"),
    ],
)
def test_expression_is_a_column_of_basket_items_in_every_layout(tmp_path, options, item):
    path = tmp_path / "a.csv"
    path.write_text("how many,sold on,tea\n3,1 Oct 2026,1\n")
    expressions = {"weight": "How Many", "time": "sold on", "within": '"how many" * 2 > 5'}
    scan, basket_items = run_scan(path, expressions=expressions, **options)
    assert scan.expression_types == {"weight": "BIGINT", "time": "DATE", "within": "BOOLEAN"}
    row = (item, 3, datetime.date(2026, 10, 1), True)
    assert basket_items.select('item, weight, "time", "within"').fetchall() == [row]


def test_failing_expression_keeps_the_transaction_open(con):
    con.execute("BEGIN; CREATE TABLE uncommitted AS SELECT 1")
    _, basket_items = run_scan("sales", con, {"weight": "nullif(tid, 0)"})
    assert len(basket_items.filter("weight IS NULL")) == 3
    with pytest.raises(SourceError, match="`weight` fails on a row"):
        run_scan("sales", con, {"weight": "CAST(item AS INT)", "time": "CAST(item AS INT) + 1"})
    con.execute("COMMIT")
    assert con.table("uncommitted").fetchall() == [(1,)]

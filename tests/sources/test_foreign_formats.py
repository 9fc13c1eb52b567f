"""Frames and files that a plain reader would misread: each is read exactly, or is refused."""

import datetime
import gzip
import io
import json
import re
import tarfile
import zipfile

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers import fetch_records, get_itemset_counts
from source_files import INPUTS, THREE_BASKET_COUNTS, count_file_itemsets, mine_file, write_file

from apriori_sql import SourceError, mine

BASKETS = [["tea", "jam"], ["tea", "jam", "egg"], ["egg"]]
SALES = pd.DataFrame(
    [(tid, item) for tid, basket in enumerate(BASKETS, 1) for item in basket],
    columns=["tid", "item"],
)


def count_itemsets(source, **options):
    return get_itemset_counts(mine(source, **{"min_count": 2} | options).itemsets)


def create_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_parquet(path, select="SELECT 1 AS tid, 'a' AS item"):
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(select).write_parquet(str(path))


class TestPandas:
    @pytest.mark.parametrize("dtype", ["str", "category", object, "string[python]"])
    def test_unique_arrays_are_baskets(self, dtype):
        frame = SALES.astype({"item": dtype}).groupby("tid")["item"].unique().reset_index()
        assert count_itemsets(frame, layout="baskets") == THREE_BASKET_COUNTS

    def test_containers_of_several_classes_and_missing_cells(self):
        cells = [frozenset([1, 2]), np.array([2, 1]), pd.array([1, None]), None, np.nan, ()]
        result = mine(pd.DataFrame({"item": cells}), layout="baskets", min_count=3)
        assert result.itemsets.fetchall() == [([1], 1, 3, 0.5)]

    def test_intervals_and_periods_are_text(self):
        frame = pd.DataFrame(
            {
                "age": pd.cut([5, 5, 50, np.nan], [0, 9, 99]),
                "range": pd.arrays.IntervalArray.from_breaks(range(5)).take([0, 0, 1, 2]),
                "month": pd.PeriodIndex(["2026-01", "2026-01", "2026-02", None], freq="M"),
            }
        )
        expected = {"age=(0, 9]": 2, "range=(0, 1]": 2, "month=2026-01": 2}
        assert count_itemsets(frame, layout="table", max_length=1) == expected

    def test_unused_columns_of_any_type_are_ignored(self):
        frame = SALES.assign(
            age=pd.cut(SALES["tid"], 2),
            month=pd.Period("2026-01"),
            phase=1j,
            half=np.float16(1),
            lock=object(),
            sparse=pd.arrays.SparseArray([0] * 6),
            empty=pd.Categorical([None] * 6, ordered=True),
        )
        assert count_itemsets(frame) == THREE_BASKET_COUNTS
        assert count_itemsets(frame.head(0)) == {}

    def test_ordered_categories_compare_in_their_order(self):
        sizes = pd.Categorical(["small", "large"], ["small", "medium", "large"], ordered=True)
        frame = pd.DataFrame({"tid": [1, 2], "item": ["a", "b"], "size": sizes})
        result = mine(frame, by="size", min_count=1)
        assert result.itemsets.order("size").select("size").fetchall() == [("small",), ("large",)]

    def test_timestamps_among_dates_keep_their_time(self):
        days = [datetime.date(2026, 1, 1), datetime.datetime(2026, 1, 1, 9)]
        frame = pd.DataFrame({"tid": pd.Series(days, dtype=object), "item": "a"})
        assert count_itemsets(frame) == {"a": 2}


def test_128_bit_integers_of_another_connection_are_exact():
    relation = duckdb.connect().sql(
        f"SELECT {10**22}::HUGEINT + range AS tid, [{2**128 - 1}::UHUGEINT] AS item FROM range(3)"
    )
    result = mine(relation, con=duckdb.connect(), layout="baskets", tid="tid", min_count=1)
    assert result.itemsets.fetchall() == [([2**128 - 1], 1, 3, 1)]


@pytest.mark.parametrize(
    ("content", "options", "line_number"),
    [
        ('tid,item\n1,"12 inch\n1,tea\n2,tea\n2,jam\n3,pizza 9"\n', {}, 2),
        ('tid;note;item\r\n1;"a;b";x\r\n1;"12 inch;tea\r\n\r\n2;9";"j;m"\r\n', {}, 3),
        ('tid, item\n1, a\n1, "12 inch\n3, pizza 9"\n', {}, 3),
        ("tid,item\n" + "1,a\n" * 300_000 + '1,"12 inch\n3,pizza 9"\n', {}, 300_002),
        ('tea,jam\ntea,"12 inch\njam\npizza 9"\n', {"layout": "baskets"}, 2),
    ],
    ids=["item", "unused column", "spaces", "after the sample", "basket lines"],
)
def test_unmatched_quote_raises_with_its_line_number(tmp_path, content, options, line_number):
    with pytest.raises(SourceError, match=f"(?i)line {line_number} of .*(quote|close)"):
        mine_file(tmp_path, content, **options)


def test_multiline_address_is_one_field(tmp_path):
    content = 'tid,item,address\n1,5" nail,"1 Main St\nSpringfield, IL, USA"\n2,5" nail,"a\nb"\n'
    assert count_file_itemsets(tmp_path, content) == {'5" nail': 2}


def test_decoding_error_names_the_option_and_no_encoding(tmp_path):
    options = {"tid": "id", "item": "Goods", "min_count": 2}
    with pytest.raises(
        SourceError, match=r"`encoding` to the encoding in which the file was saved\.$"
    ):
        mine_file(tmp_path, "gbk_orders.csv", **options)
    assert (
        count_file_itemsets(tmp_path, "gbk_orders.csv", encoding="gbk", **options)["牛奶面包"] == 2
    )


@pytest.mark.parametrize(
    "source", ["", "t", "t/data", "t/data/*.parquet", "t/**", "t/data/0.parquet"]
)
@pytest.mark.parametrize(
    ("metadata_file", "function"),
    [("metadata/00001-ab.metadata.json", "iceberg_scan"), ("_delta_log/0.json", "delta_scan")],
)
def test_files_of_a_table_format_are_rejected(tmp_path, source, metadata_file, function):
    write_parquet(tmp_path / "t/data/0.parquet")
    (tmp_path / "t" / metadata_file).parent.mkdir()
    (tmp_path / "t" / metadata_file).write_text("{}")
    with pytest.raises(SourceError, match=re.escape(f"{function}('{tmp_path / 't'}')")):
        mine(tmp_path / source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("env=prod/year=2026/0.parquet", {"a=1"}),
        ("env=prod/year=2026/*.parquet", {"a=1"}),
        ("env=prod", {"a=1", "year=2026"}),
        ("env=prod/year=*/*.parquet", {"a=1", "year=2026"}),
        ("a=9", {"a=1", "shop=x y"}),
    ],
)
def test_only_directories_below_the_source_add_columns(tmp_path, source, expected):
    for directory in ("env=prod/year=2026", "a=9/shop=x%20y"):
        write_parquet(tmp_path / directory / "0.parquet", "SELECT 1 AS a")
    counts = count_itemsets(tmp_path / source, layout="table", min_count=1, max_length=1)
    assert set(counts) == expected


def test_placeholder_results_of_formulas_raise(tmp_path):
    for options in ({}, {"layout": "baskets", "skip": 1}):
        with pytest.raises(SourceError, match=r"cell C2 .* formula with no stored result"):
            mine_file(tmp_path, "xlsxwriter_formulas.xlsx", **options)
    options = {"item": "name", "where": "discount = 0"}
    assert count_file_itemsets(tmp_path, "xlsxwriter_formulas.xlsx", **options) == {"tea": 2}


@pytest.mark.slow
@pytest.mark.parametrize("dimension", ["A1", "A1:B2", "A1:Z999"])
def test_wrong_dimension_of_a_sheet_is_ignored(tmp_path, dimension):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["tid", "item"])
    for tid in range(4):
        workbook.active.append([tid, 7])
        workbook.active.cell(tid + 2, 2).number_format = "000"
    workbook.save(buffer)
    with zipfile.ZipFile(buffer) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    assert b'"A1:B5"' in members[sheet]
    members[sheet] = members[sheet].replace(b"A1:B5", dimension.encode())
    assert count_file_itemsets(tmp_path, create_zip(members), "a.xlsx") == {"007": 4}


def test_merged_cells_of_an_ods_file_apply_to_all_their_rows():
    assert count_itemsets(INPUTS / "merged_tids.ods") == THREE_BASKET_COUNTS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("default.json", SALES.to_json()),
        ("indented.json", SALES.to_json(indent=2)),
        *((f"{o}.json", SALES.to_json(orient=o)) for o in ("records", "split", "index", "table")),
        ("lines.json", SALES.to_json(orient="records", lines=True)),
        ("columns.json", json.dumps(SALES.to_dict("list"))),
        ("wrapped.json", json.dumps({"sales": SALES.to_dict("records")})),
        ("baskets.json", json.dumps(BASKETS)),
        ("series.json", pd.Series(BASKETS).to_json()),
        ("baskets.jsonl", "\n".join(map(json.dumps, BASKETS))),
    ],
    ids=lambda value: value if value.endswith(("json", "jsonl")) else "",
)
def test_json_orientations(tmp_path, name, content):
    assert count_itemsets(write_file(tmp_path / name, content)) == THREE_BASKET_COUNTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SALES.to_json(orient="values"), "rows of a table without column names"),
        ('["tea", "jam"]', "objects, or lists of items"),
        ('[["tea"],\n["jam"', "cannot be read as JSON.*line 2"),
    ],
)
def test_unreadable_json_raises(tmp_path, content, message):
    with pytest.raises(SourceError, match=message):
        mine(write_file(tmp_path / "a.json", content))


@pytest.mark.slow
def test_feather_files_and_zip_archives(tmp_path):
    table = pa.table(SALES)
    for name, create_writer in {"a.feather": pa.ipc.new_file, "a.arrow": pa.ipc.new_stream}.items():
        with create_writer(tmp_path / name, table.schema) as writer:
            writer.write(table)
    SALES.to_csv(tmp_path / "a.csv.zip", index=False)
    write_file(tmp_path / "b.zip", create_zip({"x/a.json": SALES.to_json(), "__MACOSX/x/._a": ""}))
    for name in ("a.feather", "a.arrow", "a.csv.zip", "b.zip"):
        assert count_itemsets(tmp_path / name) == THREE_BASKET_COUNTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", create_zip({"a.csv": "", "b.csv": ""}), "ZIP archive of 2 files"),
        ("a.zip", b"tid,item", "cannot be read as a ZIP archive"),
        ("a.feather", b"tid,item", "cannot be read as Feather"),
        ("a.csv", gzip.compress(b"tid,item"), "in the gzip format"),
        ("a.csv", SALES.to_parquet(), "in the Parquet format"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("a.csv").tobuf()), "in the tar format"),
    ],
    ids=range(6),
)
def test_error_names_the_binary_format(tmp_path, name, content, message):
    with pytest.raises(SourceError, match=message):
        mine_file(tmp_path, content, name)


ARFF_HEADER = """@RELATION\tmy sales % a comment
@attribute\tn\tINTEGER [0,9]
@attribute 'the day' date "yyyy-MM-dd HH:mm" % a comment
@ATTRIBUTE 'fat'{'1 %', whole, ' none'}
@data % a comment
"""


def test_arff_is_tokenized_as_in_weka(tmp_path):
    rows = "1.5,'2026-01-01 09:00','1 %' % a comment\n1.5\t\"2026-01-01 09:00\"\t'1 %'\n"
    counts = count_file_itemsets(tmp_path, ARFF_HEADER + rows, "a.arff", max_length=1)
    assert counts == {"n=1.5": 2, "the day=2026-01-01 09:00": 2, "fat=1 %": 2}


@pytest.mark.parametrize("row", ["1,?,whole,{2}", "1,?,'2 %'", "1,?", "x,?,whole", "{0}"])
def test_invalid_arff_row_raises_with_its_line_number(tmp_path, row):
    with pytest.raises(SourceError, match=r"Line 6 of .* cannot be read as ARFF"):
        mine_file(tmp_path, f"{ARFF_HEADER}{row}\n", "a.arff")


def test_spmf_utilities_are_a_column(tmp_path):
    result = mine_file(tmp_path, "utility.txt", value="utility", min_count=2, min_length=2)
    values = {"".join(row["itemset"]): row["value"] for row in fetch_records(result.itemsets)}
    assert (result.summary.baskets, values) == (3, {"12": 18, "23": 16})


def test_spmf_utilities_with_one_item_on_the_first_line(tmp_path):
    content = "@ITEM=1=tea\n1:4:4\n1 2:3.5:4 -0.5\n"
    assert count_file_itemsets(tmp_path, content, layout="baskets", min_count=2) == {"tea": 2}
    with pytest.raises(SourceError, match=r"Line 4 .*items:total:utilities"):
        mine_file(tmp_path, content + "1 2:4:4\n")
    times = count_file_itemsets(tmp_path, "10:30:00\n10:30:00\n", layout="baskets")
    assert times == {"10:30:00": 2}

"""A file either gives the same result as a clean CSV, or an error that names the cause."""

import gzip
import unicodedata

import duckdb
import openpyxl
import pandas
import pytest
from helpers import fetch_records, get_itemset_counts
from source_files import write_file

from apriori_sql import AprioriWarning, SourceError, mine

CLEAN_CSV = "tid,item,price\n1,café,2.5\n1,tea,1\n2,café,10\n"
EXPECTED_COUNTS = {"café": 2, "tea": 1, "cafétea": 1}


@pytest.fixture
def count_itemsets(tmp_path):
    def count_file(content, name="sales.csv", **options):
        path = write_file(tmp_path / name, content)
        return get_itemset_counts(mine(path, min_count=1, **options).itemsets)

    return count_file


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_CSV,
        CLEAN_CSV.replace(",", ";"),
        CLEAN_CSV.replace(",", "\t"),
        CLEAN_CSV.replace(",", "|"),
        CLEAN_CSV.replace(",", " , "),
        CLEAN_CSV.replace("\n", "\r\n"),
        CLEAN_CSV.replace("\n", "\r"),
        CLEAN_CSV.replace("\n", "\r\n", 2),
        CLEAN_CSV.replace("\n", ",\n"),
        CLEAN_CSV.rstrip(),
        "\ufeff" + CLEAN_CSV,
        "\n\n" + CLEAN_CSV.replace("\n", "\n\n  \n,,\n"),
        CLEAN_CSV.replace("tid,item", " TID , Item"),
        CLEAN_CSV.replace("tea", '"\u00a0tea\t"'),
        CLEAN_CSV.replace("café", unicodedata.normalize("NFD", "café"), 1),
        CLEAN_CSV.replace("2.5", '"two\nlines, ""quoted"""'),
    ],
)
def test_csv_variants_give_the_same_result(count_itemsets, content):
    assert count_itemsets(content) == EXPECTED_COUNTS


@pytest.mark.parametrize("name", ["a [1].CSV", "o'clock.txt", "продажи", "x=1.csv"])
def test_special_characters_in_file_names(count_itemsets, name):
    assert count_itemsets(CLEAN_CSV, name) == EXPECTED_COUNTS


def test_gzip_file_is_decompressed(count_itemsets):
    assert (
        count_itemsets(gzip.compress(CLEAN_CSV.replace(",", "\t").encode()), "sales.tsv.gz")
        == EXPECTED_COUNTS
    )


@pytest.mark.parametrize("items", [["007", "7"], ["1e5", "100000"], ["1.10", "1.1"], ["T", "F"]])
def test_items_and_tids_are_read_as_text(count_itemsets, items):
    rows = "".join(f"{item},{item}\n" for item in items)
    assert count_itemsets(f"tid,item\n{rows}") == dict.fromkeys(items, 1)


def test_null_markers_and_comment_characters_are_items(count_itemsets):
    counts = count_itemsets("tid,item\n#1,NA\n#1,'tis\n#1,#2\n#1,NULL\n#1,5\" nail\n", max_length=1)
    assert set(counts) == {"NA", "'tis", "#2", "NULL", '5" nail'}


def test_case_variants_warn_unless_ignore_case_is_set(count_itemsets):
    content = CLEAN_CSV.replace("café", "CAFÉ", 1)
    with pytest.warns(AprioriWarning, match="'CAFÉ' and 'café'.*`ignore_case`"):
        assert count_itemsets(content)["CAFÉ"] == 1
    assert count_itemsets(content, ignore_case=True, exclude="TEA") == {"café": 2}


@pytest.mark.parametrize(
    ("content", "options", "message", "corrections"),
    [
        ("Sales\n\n" + CLEAN_CSV, {}, "line 3, so set `skip` to 2", {"skip": 2}),
        ('"Sales, 2026",,\n' + CLEAN_CSV, {}, "set `skip` to 1", {"skip": 1}),
        (CLEAN_CSV.replace(",", ":"), {}, "set `delimiter`", {"delimiter": ":"}),
        (CLEAN_CSV.encode("cp1252"), {}, "not UTF-8.*`encoding`", {"encoding": "cp1252"}),
        (CLEAN_CSV.encode("utf-16"), {}, "`encoding`", {"encoding": "utf-16"}),
        (CLEAN_CSV.encode("utf-16-be"), {}, "`encoding`", {"encoding": "utf-16-be"}),
        ("café,tea\ncafé,\n\n", {}, "`layout` to baskets", {"layout": "baskets"}),
        (
            CLEAN_CSV.replace(",", ";").replace(".", ",") + "3;gum;0,5\n",
            {"where": "price >= '1'"},
            "'0,5'.*`decimal`",
            {"decimal": ","},
        ),
    ],
)
def test_error_names_the_option_that_reads_the_file(
    count_itemsets, content, options, message, corrections
):
    with pytest.raises(SourceError, match=message):
        count_itemsets(content, **options)
    assert count_itemsets(content, **options | corrections) == EXPECTED_COUNTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN_CSV + "3,milk, whole,1\n", "Line 5 .* does not match.*milk, whole"),
        ("a.csv", CLEAN_CSV + "3\n", "Line 5 .* does not match"),
        ("a.csv", CLEAN_CSV + '3,"open,1\n4,tea,1\n', "Line 5 .* unmatched quote"),
        ("a.csv", "tid,item,Item\n1,a,b\n", "two columns named 'item'"),
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(CLEAN_CSV.encode(), mtime=0)[:-9], "corrupt"),
        ("a.csv.gz", CLEAN_CSV, "cannot be read"),
        ("a.parquet", CLEAN_CSV, "cannot be read"),
        ("a.jsonl", CLEAN_CSV, "cannot be read"),
        ("a.xlsx", CLEAN_CSV, "cannot be read"),
        ("a.duckdb", "", "is a database"),
    ],
)
def test_malformed_file_raises(count_itemsets, name, content, message):
    with pytest.raises(SourceError, match=message):
        count_itemsets(content, name)


def test_column_type_is_inferred_from_all_rows(count_itemsets):
    content = "tid,item,n,day\n" + "1,a,9,21-07-2015\n" * 30000 + "1,b,10.5,01-08-2015\n"
    assert count_itemsets(content, where="n > 10") == {"b": 1}
    assert count_itemsets(content, where="day < '2015-08-01'") == {"a": 1}


def test_error_quotes_the_non_numeric_value(count_itemsets):
    with pytest.raises(SourceError, match="'price' is text because it contains 'free'"):
        count_itemsets(CLEAN_CSV + "3,tea,free\n", where="price > 1")


def test_header_only_file_gives_an_empty_result(count_itemsets):
    assert count_itemsets("tid,item,price\n", where="price > 1", value="2 * price") == {}


@pytest.mark.parametrize(
    ("day", "date_format"), [("01/02/2026", "%d/%m/%Y"), ("25/12/26", "%d/%m/%y")]
)
def test_ambiguous_date_requires_a_format(count_itemsets, day, date_format):
    content = f"tid,item,day\n1,a,{day}\n"
    with pytest.raises(SourceError, match=r"more than one way.*strptime"):
        count_itemsets(content, where="year(day) = 2026")
    assert count_itemsets(content, where=f"year(strptime(day, '{date_format}')) = 2026") == {"a": 1}


def test_where_uses_trimmed_and_typed_values_including_tids(count_itemsets):
    content = "tid,day,item,country,n\n9,21-07-2015,a, UK,1\n10,02-01-2014, b,UK , \n"
    assert count_itemsets(content, tid=["tid", "day"], where="day >= '2015-01-01'") == {"a": 1}
    assert count_itemsets(content, where="tid > '9' AND country = 'UK' AND item = 'b'") == {"b": 1}
    assert count_itemsets(content, where="tid NOT LIKE 'C%' AND n > 0") == {"a": 1}


def test_column_used_in_where_stays_text_in_the_result(count_itemsets, tmp_path):
    content = "tid,item,version,sex\n1,a,1.10,F\n2,a,1.1,F\n"
    counts = count_itemsets(content, layout="table", columns=["version"], where="version > 1")
    assert counts == {"version=1.10": 1, "version=1.1": 1}
    result = mine(tmp_path / "sales.csv", by="sex", where="sex = 'F'", min_count=1)
    assert result.itemsets.fetchall() == [("F", ["a"], 1, 2, 1)]


def test_blank_lines_of_a_one_column_file_are_skipped(count_itemsets, tmp_path):
    count_itemsets('items\n"a,b"\n\na\n', layout="baskets", item="items")
    assert mine(tmp_path / "sales.csv", layout="baskets", item="items").summary.baskets == 2


def test_decimal_commas_are_not_delimiters(count_itemsets):
    counts = count_itemsets("milk 1,5%;bread\nmilk 3,5%\n", layout="baskets", max_length=1)
    assert set(counts) == {"milk 1,5%", "milk 3,5%", "bread"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "café,tea\ncafé\n"),
        ("a.csv", "\ufeffcafé; tea;;\r\n;;;\r\n\r\ncafé;;;\n"),
        ("a.csv", '"café", "tea" \n"café"'),
        ("a.tsv", "café\ttea\ncafé\n"),
    ],
)
def test_one_basket_per_line(count_itemsets, name, content):
    assert count_itemsets(content, name, layout="baskets") == EXPECTED_COUNTS


def test_basket_lines_keep_quoted_commas_and_late_wide_rows(count_itemsets):
    content = "a\n" * 30000 + 'a,"b, ""c""",d,e\n'
    assert count_itemsets(content, layout="baskets", max_length=1) == {
        "a": 30001,
        'b, "c"': 1,
        "d": 1,
        "e": 1,
    }
    with pytest.raises(SourceError, match="Unterminated quote"):
        count_itemsets('a,"b\nc",d\n', layout="baskets")


def test_fimi_file_is_split_at_spaces(count_itemsets):
    assert count_itemsets("1  02 \n1\n", "a.dat", layout="baskets") == {"1": 2, "02": 1, "021": 1}
    assert count_itemsets("a b\na\n", "a.dat", layout="baskets") == {"a": 2, "b": 1, "ab": 1}


def test_wrong_layout_warns_or_raises(count_itemsets):
    unknown_header = CLEAN_CSV.replace("tid,item", "no,what")
    with pytest.raises(SourceError, match=r"looks like a header.*`layout`.*`separator` to ','"):
        count_itemsets(unknown_header, layout="baskets")
    assert count_itemsets(unknown_header, layout="baskets", separator=",")["what"] == 1
    with pytest.raises(SourceError, match=r"looks like a header.*`layout`"):
        count_itemsets(CLEAN_CSV, layout="baskets")
    delimited_items = "tid,item\n" + "".join(f'{tid},"a,b"\n' for tid in range(30))
    with pytest.warns(AprioriWarning, match="single item.*`layout`"):
        count_itemsets(delimited_items)
    with pytest.raises(SourceError, match=r"not a boolean.*`layout`"):
        count_itemsets(CLEAN_CSV, layout="onehot")


def test_json_lines(count_itemsets):
    content = (
        '\ufeff{"tid": 1, "item": "café"}\n{"item": " tea", "tid": "1"}\n{"tid": 2, "item": "café"}'
    )
    assert count_itemsets(content, "a.jsonl") == EXPECTED_COUNTS
    lists = '{"items": ["café", "tea"]}\n{"items": ["café"]}\n'
    assert count_itemsets(lists, "b.jsonl", layout="baskets", item="items") == EXPECTED_COUNTS


def test_workbook_sheet_selection(tmp_path):
    path, workbook = tmp_path / "sales.xlsx", openpyxl.Workbook()
    for row in [("Sales",), (), ("tid", "item"), (1, 7), (1.0, "007"), (2, "a, b")]:
        workbook.active.append(row)
    workbook.save(path)
    expected = {"7": 1, "007": 1, "0077": 1, "a, b": 1}
    assert get_itemset_counts(mine(path, skip=2, min_count=1).itemsets) == expected
    workbook.create_sheet("Notes", 0).append(["made up"])
    workbook.save(path)
    assert get_itemset_counts(mine(path, skip=2, min_count=1).itemsets) == expected
    with pytest.raises(SourceError, match="2 sheets with data"):
        mine(path, skip=2, layout="table", min_count=1)
    workbook.create_sheet("May").append(["Item", "TID"])
    workbook.save(path)
    with pytest.raises(SourceError, match="`sheet` to one of 'Notes', 'Sheet', 'May'"):
        mine(path, skip=2, min_count=1)
    assert get_itemset_counts(mine(path, skip=2, sheet="sheet", min_count=1).itemsets) == expected


def test_merged_tid_cell_applies_to_all_its_rows(tmp_path):
    frame = pandas.DataFrame({"tid": [1, 1, 2], "item": ["café", "tea", "café"], "n": 1})
    frame.set_index(["tid", "item"]).to_excel(tmp_path / "a.xlsx", startrow=1, startcol=2)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active.merged_cells.ranges
    assert (
        get_itemset_counts(mine(tmp_path / "a.xlsx", skip=1, min_count=1).itemsets)
        == EXPECTED_COUNTS
    )


def test_formula_error_is_not_read_as_zero(tmp_path):
    path, workbook = tmp_path / "sales.xlsx", openpyxl.Workbook()
    for row in [("tid", "item", "price"), (1, "café", 2), (1, "tea", "#DIV/0!"), (2, "café", 2)]:
        workbook.active.append(row)
    workbook.save(path)
    assert get_itemset_counts(mine(path, min_count=1).itemsets) == EXPECTED_COUNTS
    with pytest.raises(SourceError, match="contains '#DIV/0!'"):
        mine(path, min_count=1, value="price")


@pytest.mark.parametrize("total", ["Total", "Grand total:", "2 Total", "SUBTOTAL"])
def test_total_row_raises_unless_filtered(count_itemsets, total):
    content = f"tid,item,n\n1,café,1\n1,tea,1\n2,café,1\ntotalled,,0\n{total},,3\n"
    with pytest.raises(SourceError, match=f"a row '{total}' with no item"):
        count_itemsets(content)
    assert count_itemsets(content, where=f"tid <> '{total}'") == EXPECTED_COUNTS


def test_glob_of_csv_files_with_different_dialects(tmp_path):
    (tmp_path / "1.csv").write_text("tid,item,n\n1,café,1\n1,gum,0\n", encoding="utf-8")
    (tmp_path / "2.csv").write_text("N;Item;TID\n0.4;tea;1\n2;café;2\n", encoding="utf-8")
    (tmp_path / "3.csv").write_text("tid,item,n\n")
    assert (
        get_itemset_counts(mine(str(tmp_path / "*.csv"), where="n > 0", min_count=1).itemsets)
        == EXPECTED_COUNTS
    )
    (tmp_path / "4.csv").write_text("tid,sku,n\n5,a,1\n")
    with pytest.raises(SourceError, match=r"4\.csv' has different columns"):
        mine(str(tmp_path / "*.csv"), min_count=1)


def test_parquet_keeps_its_types(tmp_path):
    for tid in (1, 2):
        duckdb.sql(f"SELECT {tid} AS tid, 7 AS item").write_parquet(
            str(tmp_path / f"{tid}.parquet")
        )
    itemsets = fetch_records(mine(str(tmp_path / "*.parquet"), min_count=1).itemsets)
    assert itemsets == [{"itemset": [7], "length": 1, "count": 2, "support": 1}]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-be"])
def test_side_input_error_does_not_suggest_file_options(count_itemsets, tmp_path, encoding):
    catalog = write_file(tmp_path / "a;b.csv", "item,name\ncafé,Coffee\n".encode(encoding))
    with pytest.raises(SourceError, match=r"a;b\.csv' .*; save it as UTF-8 CSV") as error:
        count_itemsets(CLEAN_CSV, catalog=catalog, label="name")
    assert "`encoding`" not in str(error.value)

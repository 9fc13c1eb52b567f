"""Files and frames as other tools write them."""

import bz2
import shutil
from compression import zstd

import duckdb
import pandas as pd
import polars as pl
import pytest
from helpers import fetch_records, get_itemset_counts
from source_files import INPUTS, THREE_BASKET_COUNTS, count_file_itemsets, mine_file

from apriori_sql import AprioriWarning, OptionError, SourceError, mine, score

ITEM_COLUMNS = ["Item 1", "Item 2", "Item 3"]
ITEM_COLUMN_COUNTS = {"tea": 3, "jam": 3, "jamtea": 3, "egg": 2}
TABLE_CSV = "class,fare\nfirst,30\ncrew,5\nfirst,30\n"
BASKETS = [["tea", "jam"], ["tea", "jam", "egg"], ["egg"]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("one_word_header.csv", {}),
        ("row_names.csv", {}),
        ("comment_lines.txt", {"delimiter": "space"}),
        ("spmf_names.txt", {}),
        ("spmf_names.txt", {"delimiter": "space"}),
        ("dense.arff", {}),
        ("sparse.arff", {}),
        ("sep=,\ntea,jam\ntea,jam,egg\negg\n", {}),
        ("sep=;\ntea;jam\ntea;jam;egg\negg\n", {}),
        ("1,tea,jam\n2,tea,jam,egg\n3,egg\n", {}),
        ("T100,tea,jam\nT200,tea,jam,egg\nT300,egg\n", {}),
        ("TID,Items\nT1,tea,jam\nT2,tea,jam,egg\nT3,egg\n", {}),
        (",0,1,2\n0,tea,jam,\n1,tea,jam,egg\n2,egg,,\n", {}),
        ('"","V1","V2","V3"\n"1","tea","jam",""\n"2","tea","jam","egg"\n"3","egg","",""\n', {}),
        ('items\n"tea,jam"\n"tea,jam,egg"\negg\n', {}),
        ("['tea', 'jam']\n['tea', 'jam', 'egg']\n['egg']\n", {}),
        ("A,B,C\ntea,jam\ntea,jam,egg\negg\n", {"columns": ["A", "B", "C"]}),
        ("{tea,jam}\n{tea,jam,egg}\n{egg}\n", {}),
        ("no,A1,A2,A3\n7,tea,jam,\n8,tea,jam,egg\n9,egg,,\n", {"tid": "no"}),
    ],
)
def test_basket_file_variants_give_the_same_result(tmp_path, content, options):
    result = mine_file(tmp_path, content, layout="baskets", min_count=2, **options)
    assert (result.summary.baskets, get_itemset_counts(result.itemsets)) == (3, THREE_BASKET_COUNTS)
    assert result.summary.items == 3


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"separator": ","}])
def test_fully_quoted_lines_are_unquoted(tmp_path, options):
    counts = count_file_itemsets(
        tmp_path, "quoted_lines.csv", layout="baskets", min_count=2, **options
    )
    assert counts == {"tea": 3, "jam": 2, "egg": 2, "jamtea": 2, "eggtea": 2}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"layout": "baskets"},
        {"layout": "baskets", "columns": ITEM_COLUMNS},
        {"item": ITEM_COLUMNS},
    ],
)
def test_one_item_per_column(tmp_path, options):
    result = mine_file(tmp_path, "item_columns.csv", min_count=2, **options)
    assert (result.summary.baskets, get_itemset_counts(result.itemsets)) == (4, ITEM_COLUMN_COUNTS)


def test_item_columns_of_a_frame():
    frame = pd.read_csv(INPUTS / "item_columns.csv")
    assert (
        get_itemset_counts(mine(frame, item=ITEM_COLUMNS, min_count=2).itemsets)
        == ITEM_COLUMN_COUNTS
    )
    with pytest.raises(OptionError, match="several columns only with `layout` baskets"):
        mine(frame, item=ITEM_COLUMNS, layout="long")


def test_padded_header_is_skipped(tmp_path):
    result = mine_file(tmp_path, "padded_header.csv", layout="baskets", min_count=4)
    assert result.itemsets.fetchall() == [(["milk"], 1, 4, 1.0)]
    assert "Treated line 1 as a header" in str(result.summary)


def test_data_resembling_a_comment_or_header_is_kept(tmp_path):
    assert count_file_itemsets(tmp_path, "#1,tea\n#1\n", layout="baskets")["#1"] == 2
    assert (
        count_file_itemsets(tmp_path, "item1,item2\nitem3,item4\n", layout="baskets")["item1"] == 1
    )
    assert count_file_itemsets(tmp_path, "#note\n1 2\n%note\n1\n", layout="baskets") == {
        "1": 2,
        "2": 1,
        "12": 1,
    }


def test_title_above_baskets_requires_skip(tmp_path):
    content = "Sales\n\ntea,jam\ntea,jam,egg\negg\n"
    with pytest.raises(SourceError, match="looks like a title; set `skip` to 1"):
        mine_file(tmp_path, content, layout="baskets")
    assert (
        count_file_itemsets(tmp_path, content, layout="baskets", skip=1, min_count=2)
        == THREE_BASKET_COUNTS
    )


@pytest.mark.parametrize("similar_item", ["a\u00a0b", "a  b", "a b.", "\uff41 b", "a\u200b b"])
def test_similar_items_warn(tmp_path, similar_item):
    with pytest.warns(AprioriWarning, match="look alike"):
        mine_file(tmp_path, f"tid,item\n1,a b\n2,{similar_item}\n")


def test_indexed_delimited_items_require_item(tmp_path):
    content = ',x\n0,"tea,jam"\n1,"tea,jam,egg"\n2,egg\n'
    with pytest.raises(SourceError, match="looks like a header; set `item`"):
        mine_file(tmp_path, content, layout="baskets")
    assert (
        count_file_itemsets(tmp_path, content, layout="baskets", item="x", min_count=2)
        == THREE_BASKET_COUNTS
    )


def test_basket_wider_than_its_header_raises(tmp_path):
    with pytest.raises(SourceError, match=r"Line 30002 .* does not match"):
        mine_file(tmp_path, "A,B\n" + "a\n" * 30000 + "a,b,c\n", item=["A", "B"])


def test_space_separated_words_require_delimiter(tmp_path):
    with pytest.raises(SourceError, match="set `delimiter` to space"):
        mine_file(tmp_path, "words.txt", layout="baskets")
    assert (
        count_file_itemsets(tmp_path, "words.txt", layout="baskets", delimiter="space")["milk"] == 3
    )


@pytest.mark.parametrize("content", ["spmf_sequences.txt", "@ITEM=1=a\n1 -1 -2\n"])
@pytest.mark.parametrize("options", [{}, {"layout": "baskets"}])
def test_spmf_sequences_are_rejected(tmp_path, content, options):
    with pytest.raises(SourceError, match="with sequences"):
        mine_file(tmp_path, content, **options)


def test_non_flag_arff_attributes_use_the_table_layout(tmp_path):
    content = "@relation r\n@attribute 'a b' { t}\n@attribute play {yes,no}\n@data\nt,no\n?,?\n"
    result = mine_file(tmp_path, content, "a.arff", max_length=1)
    assert sorted(result.itemsets.fetchall()) == [(["a b"], 1, 1, 0.5), (["play=no"], 1, 1, 0.5)]
    with pytest.raises(SourceError, match="cannot be read as ARFF"):
        mine_file(tmp_path, content + "t,maybe\n", "a.arff")


def test_quantities_in_the_onehot_layout(tmp_path):
    result = mine_file(tmp_path, "quantity_pivot.csv", layout="onehot", tid="order", min_count=2)
    assert get_itemset_counts(result.itemsets) == THREE_BASKET_COUNTS
    assert "Treated positive quantities" in str(result.summary)
    with pytest.raises(SourceError, match=r"'order' contains.*`tid`"):
        mine_file(tmp_path, "quantity_pivot.csv", layout="onehot")
    with pytest.raises(SourceError, match='contains "-1"'):
        mine_file(tmp_path, "a,b\n-1,1\n", layout="onehot", columns=["a", "b"])


def test_wide_file_is_read_up_to_the_column_limit(tmp_path):
    def build_wide_csv(column_count):
        rows = [["1", "1"] + ["0"] * (column_count - 2)] * 3
        return "\n".join(map(",".join, [[f"p{n}" for n in range(column_count)], *rows]))

    assert count_file_itemsets(tmp_path, build_wide_csv(5000), layout="onehot") == {
        "p0": 3,
        "p1": 3,
        "p0p1": 3,
    }
    with pytest.raises(SourceError, match="10,001 columns, and the maximum is 10,000"):
        mine_file(tmp_path, build_wide_csv(10_001), layout="onehot")


@pytest.mark.parametrize("content", ["title.csv", "Survey\nclass;age\nfirst;adult\ncrew;adult\n"])
def test_title_above_a_table_requires_skip(tmp_path, content):
    with pytest.raises(SourceError, match="set `skip` to 1"):
        mine_file(tmp_path, content, layout="table")
    assert count_file_itemsets(tmp_path, content, layout="table", skip=1)["age=adult"] == 2


@pytest.mark.parametrize("row", ["-----,----", ",EUR", "(text),(EUR)", ",", ",-", "class,fare"])
def test_non_data_row_is_skipped(tmp_path, row):
    result = mine_file(tmp_path, TABLE_CSV.replace("\n", f"\n{row}\n", 1), layout="table")
    assert (result.summary.baskets, result.summary.items) == (3, 4)


def test_total_row_in_the_table_layout_raises_unless_filtered(tmp_path):
    with pytest.raises(SourceError, match="looks like a total"):
        mine_file(tmp_path, TABLE_CSV + "Total,65\n", layout="table")
    assert mine_file(tmp_path, TABLE_CSV + "Total,65\n", layout="table", where="class <> 'Total'")


def test_orange_metadata_rows_are_skipped(tmp_path):
    itemsets = mine_file(tmp_path, "orange.tab", layout="table").itemsets
    assert itemsets.filter("itemset = ['sky=sun']").fetchall() == [(["sky=sun"], 1, 2, 2 / 3)]


def test_bin_edges_apply_to_every_numeric_column(tmp_path):
    counts = count_file_itemsets(
        tmp_path, "a,b\n10,70\n30,NA\n", layout="table", bins=[18, 65], max_length=1
    )
    assert counts == {"a=(-inf, 18]": 1, "a=(18, 65]": 1, "b=(65, inf)": 1}


def test_workbook_number_formats_and_uncalculated_formulas(tmp_path):
    assert count_file_itemsets(tmp_path, "zero_format.xlsx", min_count=2) == {"007": 2}
    assert count_file_itemsets(tmp_path, "formula.xlsx") == {"a": 2}
    for options in ({"value": "rev"}, {"where": "rev IS NULL"}, {"by": "rev"}):
        with pytest.raises(SourceError, match="formula with no stored result"):
            mine_file(tmp_path, "formula.xlsx", **options)


def test_glob_skips_office_lock_files(tmp_path):
    shutil.copy(INPUTS / "formula.xlsx", tmp_path)
    (tmp_path / "~$formula.xlsx").write_text("owner")
    assert get_itemset_counts(mine(str(tmp_path / "*.xlsx")).itemsets) == {"a": 2}


@pytest.mark.parametrize(("suffix", "compress"), [("zst", zstd.compress), ("bz2", bz2.compress)])
def test_compressed_files(tmp_path, suffix, compress):
    assert count_file_itemsets(tmp_path, compress(b"tid,item\n1,a\n"), f"a.csv.{suffix}") == {
        "a": 1
    }


def test_parquet_in_partition_directories(tmp_path):
    for directory, select in {"item=x": "'a' AS item", "shop=y/item=z": "0 AS other"}.items():
        (tmp_path / directory).mkdir(parents=True)
        duckdb.sql(f"SELECT 1 AS tid, {select}").write_parquet(f"{tmp_path}/{directory}/0.parquet")
    for source, item in {"item=x/0.parquet": "a", "item=x": "a", "shop=y": "z"}.items():
        assert get_itemset_counts(mine(tmp_path / source, min_count=1).itemsets) == {item: 1}


@pytest.mark.parametrize("late_item", ["007", 1.5, "POST", 2**70])
def test_pandas_types_are_inferred_from_all_rows(late_item):
    items = pd.Series([7] * 4998 + [late_item, 7], dtype=object)
    frame = pd.DataFrame({"tid": range(5000), "item": items})
    frame = pd.concat([frame, frame.head(1)])
    assert get_itemset_counts(mine(frame, min_count=1).itemsets) == {"7": 4999, str(late_item): 1}
    assert frame["item"].iloc[0] == 7


def test_nan_tid_is_missing():
    nan = float("nan")
    result = mine(pl.DataFrame({"tid": [1.0, nan, nan], "item": ["a", "b", "c"]}), min_count=1)
    assert (get_itemset_counts(result.itemsets), result.summary.rows_without_tid) == ({"a": 1}, 2)


@pytest.mark.parametrize(
    "rules",
    [
        INPUTS / "mlxtend_rules.csv",
        INPUTS / "arules_rules.csv",
        pd.DataFrame({"antecedents": [frozenset(["tea"])], "consequents": [frozenset(["jam"])]}),
        pd.DataFrame({"LHS": ["{tea}"], "RHS": ["{jam}"]}),
        pd.DataFrame({"antecedent": ["[np.str_('tea')]"], "consequent": ["('jam',)"]}),
    ],
)
def test_rules_saved_by_other_tools(rules):
    [rule] = fetch_records(score(rules, BASKETS))
    assert (rule["antecedent"], rule["consequent"]) == (["tea"], ["jam"])
    assert (rule["count"], rule["confidence"], rule["lift"]) == (2, 1, 1.5)


@pytest.mark.parametrize("items", [["green tea", 'it\'s, "x"', "a\\b"], [1, 20, 300]])
def test_rules_survive_a_round_trip_through_pandas_csv(tmp_path, items):
    baskets = [items, items, items[:1]]
    rules = mine(baskets, min_count=1).rules
    rules.df().to_csv(tmp_path / "rules.csv")
    assert sorted(score(tmp_path / "rules.csv", baskets).fetchall()) == sorted(rules.fetchall())

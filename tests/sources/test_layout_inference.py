"""Layout inference for a source without `tid` and `item` columns, and repeated flags."""

import pandas as pd
import pytest
from helpers import get_itemset_counts, run_cli
from source_files import INPUTS, THREE_BASKET_COUNTS, mine_file

from apriori_sql import SourceError, mine
from apriori_sql.cli import format_error

LONG_ROWS = "1,tea\n1,jam\n2,tea\n2,jam\n2,egg\n3,egg\n"
AMBIGUOUS_CSV = "Invoice No,SKU,Description\n1,a,x\n1,b,y\n"


@pytest.mark.parametrize(
    ("content", "inferred_options"),
    [
        ("Transaction,Item\n" + LONG_ROWS, "`tid` 'Transaction', `item` 'Item'"),
        ("order_id,product_name\n" + LONG_ROWS, "`tid` 'order_id', `item` 'product_name'"),
        ("tea,jam\ntea,jam,egg\negg\n", "`layout` 'baskets'"),
        ('tid,items\n1,"tea,jam"\n2,"tea,jam,egg"\n3,egg\n', "`layout` 'baskets', `tid` 'tid'"),
        (",tea,jam,egg\n0,1,1,0\n1,1,1,1\n2,0,0,1\n", "`layout` 'onehot'"),
        ("spmf_names.txt", "`layout` 'baskets'"),
        ("dense.arff", ""),
    ],
)
def test_unambiguous_layout_is_inferred_and_reported(tmp_path, content, inferred_options):
    result = mine_file(tmp_path, content, min_count=2)
    assert (result.summary.baskets, get_itemset_counts(result.itemsets)) == (3, THREE_BASKET_COUNTS)
    assert str(result.summary).startswith(
        f"Inferred {inferred_options}" if inferred_options else "Read"
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Bon;Ware\n" + LONG_ROWS.replace(",", ";"),
            {"layout": "long", "tid": ("Bon",), "item": "Ware"},
        ),
        ("shop_export.csv", {"layout": "long", "tid": ("Name",), "item": "Lineitem name"}),
        ("quantity_pivot.csv", {"layout": "onehot", "tid": ("order",)}),
        ("Q1,Q2\n" + "1,2\n2,3\n" * 20, {"layout": "table"}),
    ],
)
def test_suggestions_are_ordered_by_likelihood(tmp_path, content, expected):
    with pytest.raises(SourceError) as error:
        mine_file(tmp_path, content)
    assert error.value.suggestions[0] == expected


@pytest.mark.parametrize(
    "content", [LONG_ROWS * 10, "Bon,Ware\n" + LONG_ROWS * 10 + "4,milk, whole\n"]
)
def test_long_layout_is_never_inferred_as_baskets(tmp_path, content):
    with pytest.raises(SourceError, match="no column 'tid'"):
        mine_file(tmp_path, content)


def test_boolean_frame_is_inferred_as_onehot():
    frame = pd.DataFrame({"a": [True, True], "b": [True, False]})
    assert get_itemset_counts(mine(frame, min_count=2).itemsets) == {"a": 2}


def test_explicit_layout_is_never_overridden(tmp_path):
    with pytest.raises(SourceError, match="no column 'tid'"):
        mine_file(tmp_path, "tea,jam\ntea,jam,egg\negg\n", layout="long")


def test_title_is_not_read_as_a_basket(tmp_path):
    with pytest.raises(SourceError, match="set `skip` to 1"):
        mine_file(tmp_path, "Sales\nTransaction,Item\n" + LONG_ROWS)


def test_suggested_calls_are_executable(tmp_path):
    with pytest.raises(SourceError) as error:
        mine_file(tmp_path, AMBIGUOUS_CSV)
    calls = str(error.value).partition("Try: ")[2].split("  or:  ")
    counts = [get_itemset_counts(eval(call, {"mine": mine}).itemsets) for call in calls]
    assert counts == [{"a": 1, "b": 1, "ab": 1}, {"x": 1, "y": 1, "xy": 1}]
    message = format_error(error.value, ["rules", "a b.csv", "--db", "postgresql://u:secret@h"])
    assert (
        "apriori-sql rules 'a b.csv' --db URL --layout long --tid 'Invoice No' --item SKU"
        in message
    )


def test_repeated_flag_is_collected_or_rejected():
    flags = [argument for n in "123" for argument in ("--item", f"Item {n}")]
    process = run_cli("itemsets", INPUTS / "item_columns.csv", "--layout", "baskets", *flags)
    assert "4 baskets, 3 items" in process.stderr
    process = run_cli("itemsets", INPUTS / "na.csv", "--where", "qty > 1", "--where", "stock > 1")
    assert (process.returncode, process.stdout) == (2, "")
    assert "--where takes one value, but has 2. Join the conditions with AND." in process.stderr


@pytest.mark.parametrize("option", ["catalog", "taxonomy"])
def test_suggested_call_refers_to_a_frame_by_its_option_name(option):
    source = pd.DataFrame({"a": [1, 1, 2, 2], "b": list("xyxz"), "c": list("pqpr")})
    side_input = pd.DataFrame({"item": list("xyz"), "name": list("XYZ")})
    options = {option: side_input} | ({"label": "name"} if option == "catalog" else {})
    with pytest.raises(SourceError, match=f"Try: .*{option}={option}"):
        mine(source, min_count=1, **options)

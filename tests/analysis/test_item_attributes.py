"""Cases of `label`, `value`, `taxonomy` and `by` that the oracle suite does not cover."""

from decimal import Decimal

import pandas as pd
import pytest
from helpers import create_table_sql, fetch_records, get_itemset_counts
from surfaces import SurfaceError

from apriori_sql import AprioriWarning, LimitError, mine


def test_labels_keep_item_order_and_use_modal_value():
    rows = [(1, 2, "Zinc"), (2, 2, "zink"), (3, 2, "zink"), (1, 10, "Acid"), (1, 30, None)]
    result = mine(pd.DataFrame(rows, columns=["tid", "item", "name"]), label="name", min_count=1)
    [itemset] = fetch_records(result.itemsets.filter("length = 3"))
    assert itemset["itemset_labels"] == ["zink", "Acid", "30"]
    [rule] = fetch_records(result.rules.filter("antecedent = [2, 10]"))
    assert (rule["antecedent_labels"], rule["consequent_labels"]) == (["zink", "Acid"], ["30"])


@pytest.mark.parametrize(
    ("value", "total"), [("0.1", Decimal("0.6")), ("0.1::DOUBLE", 0.6), ("2", 12)]
)
def test_value_sum_is_exact_and_keeps_type(con, value, total):
    [row] = fetch_records(mine("sales", con=con, min_count=3, min_length=2, value=value).itemsets)
    assert (row["value"], type(row["value"])) == (total, type(total))


def test_unknown_item_in_option_warns_with_suggestion(con):
    message = r"`consequent_in`.*'bananna' \(did you mean 'banana'\?\)"
    con.execute("INSERT INTO sales VALUES (1, 'banana')")
    with pytest.warns(AprioriWarning, match=message) as warnings:
        assert len(mine("sales", con=con, min_count=2, consequent_in=["bananna"]).rules) == 0
    assert warnings[0].filename == __file__


def test_items_missing_from_taxonomy_are_kept(con):
    taxonomy = pd.DataFrame({"item": ["a", "b"], "family": ["a", None]})
    counts = get_itemset_counts(mine("sales", con=con, taxonomy=taxonomy, min_count=3).itemsets)
    assert counts == {"a": 4, "b": 3, "c": 3, "family=a": 4, "ab": 3, "bfamily=a": 3}


def test_title_line_above_taxonomy_header_raises(surface, tmp_path):
    path = tmp_path / "aisles.csv"
    path.write_text("Aisles in May,,\n,,\nitem,aisle,floor\na,tea,top\nb,jam,top\nc,jam,top\n")
    setup = create_table_sql([(1, "a")])
    with pytest.raises(SurfaceError, match="delete the lines above its header"):
        surface.call("itemsets", setup, "sales", taxonomy=str(path), min_count=1)


def test_limit_error_names_largest_group(con):
    con.execute("CREATE TABLE shop_sales AS SELECT *, 'big' AS shop FROM sales")
    con.execute("INSERT INTO shop_sales SELECT 1, range, 'tiny' FROM range(30)")
    with pytest.raises(LimitError, match=r"group shop = 'tiny'.* 1 of 1 baskets; `min_count`"):
        mine("shop_sales", con=con, by="shop", min_support=0.3)
    assert len(mine("shop_sales", con=con, by="shop", min_support=0.3, min_count=2).itemsets) == 7

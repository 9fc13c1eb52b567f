"""Results on public data sets, compared with the counts that other miners report."""

from typing import NamedTuple

import pytest

import apriori_sql

pytestmark = pytest.mark.filterwarnings("ignore:The items.*differ only in letter case")


class FimiCase(NamedTuple):
    basket_count: int
    min_count: int
    itemset_count: int
    closed_count: int
    maximal_count: int
    min_confidence: float
    rule_count: int
    single_consequent_rule_count: int


class FileCase(NamedTuple):
    input_options: dict
    basket_count: int
    min_count: int
    itemset_count: int
    min_confidence: float
    rule_count: int


FIMI_CASES = {
    "retail": FimiCase(88162, 89, 7589, 7572, 3452, 0.5, 6192, 5731),
    "T10I4D100K": FimiCase(100000, 100, 27532, 26806, 4054, 0.5, 333757, 72054),
    "chess": FimiCase(3196, 2397, 20993, 11525, 489, 0.9, 1088117, 118220),
    "mushroom": FimiCase(8124, 2031, 5545, 688, 105, 0.9, 66802, 17619),
    "connect": FimiCase(67557, 62153, 11567, 2212, 175, 0.98, 300731, 53362),
    "BMS-WebView-2": FimiCase(77512, 156, 3683, 3683, 1257, 0.5, 21890, 9751),
}
BASKETS = {"layout": "baskets"}
GROCERIES_DATASET = {"tid": ["Member_number", "Date"], "item": "itemDescription"}
BREAD_BASKET = {"tid": "Transaction", "item": "Item"}
ONLINE_RETAIL = {"tid": "InvoiceNo", "item": "StockCode"}
FILE_CASES = {
    "groceries.csv": FileCase(BASKETS, 9835, 10, 13492, 0.5, 5829),
    "store_data.csv": FileCase(BASKETS, 7501, 38, 725, 0.3, 261),
    "Market_Basket_Optimisation.csv": FileCase(BASKETS, 7501, 38, 725, 0.3, 261),
    "store_data_quoted_lists.csv": FileCase(BASKETS | {"item": "items"}, 7501, 38, 734, 0.3, 309),
    "Groceries_dataset.csv": FileCase(GROCERIES_DATASET, 14963, 15, 750, 0.1, 131),
    "BreadBasket_DMS.csv": FileCase(BREAD_BASKET, 9531, 20, 276, 0.3, 97),
    "basket_analysis_onehot.csv": FileCase({"layout": "onehot"}, 999, 100, 169, 0.5, 97),
    "titanic_table.csv": FileCase({"layout": "table"}, 2201, 12, 107, 0.8, 80),
    "online_retail.csv.gz": FileCase(ONLINE_RETAIL, 25900, 259, 1087, 0.5, 375),
}


@pytest.mark.parametrize("name", FIMI_CASES)
def test_fimi_counts(public_data, name):
    case, path = FIMI_CASES[name], public_data / "fimi" / f"{name}.dat.gz"
    options = {"min_count": case.min_count, **BASKETS}
    result = apriori_sql.mine(path, min_confidence=case.min_confidence, **options)
    assert result.summary.baskets == case.basket_count
    assert len(result.itemsets) == case.itemset_count
    assert len(result.rules) == case.rule_count
    assert len(result.rules.filter("len(consequent) = 1")) == case.single_consequent_rule_count
    assert len(apriori_sql.mine(path, kind="closed", **options).itemsets) == case.closed_count
    assert len(apriori_sql.mine(path, kind="maximal", **options).itemsets) == case.maximal_count


@pytest.mark.parametrize("name", FILE_CASES)
def test_counts_of_unmodified_files(public_data, name):
    case, path = FILE_CASES[name], public_data / "real" / name
    result = apriori_sql.mine(
        path, min_count=case.min_count, min_confidence=case.min_confidence, **case.input_options
    )
    assert result.summary.baskets == case.basket_count
    assert len(result.itemsets) == case.itemset_count
    assert len(result.rules) == case.rule_count


@pytest.mark.parametrize("name", FILE_CASES)
def test_correct_layout_is_inferred_or_suggested_first(public_data, name):
    case, path = FILE_CASES[name], public_data / "real" / name
    try:
        result = apriori_sql.mine(path, min_count=case.min_count)
    except apriori_sql.SourceError as error:
        result = apriori_sql.mine(path, min_count=case.min_count, **error.suggestions[0])
    assert result.summary.baskets == case.basket_count
    assert len(result.itemsets) == case.itemset_count


def test_groceries_dataset_has_no_significant_rule(public_data):
    path = public_data / "real" / "Groceries_dataset.csv"
    result = apriori_sql.mine(path, min_support=0.001, alpha=0.05, **GROCERIES_DATASET)
    assert "no positive association is stronger than chance" in str(result.summary)
    assert len(result.rules) == 0


def test_same_name_at_two_taxonomy_levels_is_two_items(public_data):
    result = apriori_sql.mine(
        public_data / "real" / "groceries.csv",
        taxonomy=public_data / "real" / "arules_groceries_taxonomy.csv",
        min_count=300,
        containing=["sausage", "level2=sausage"],
        **BASKETS,
    )
    counts = {tuple(items): count for items, _, count, _ in result.itemsets.fetchall()}
    assert counts["sausage",] == 924 < counts["level2=sausage",]
    assert not any({"sausage", "level2=sausage"} <= set(items) for items in counts)


def test_limit_error_names_the_group(public_data):
    path = public_data / "real" / "online_retail.csv.gz"
    with pytest.raises(apriori_sql.LimitError, match=r"group Country = '.*`min_count`"):
        apriori_sql.mine(path, by="Country", min_support=0.05, **ONLINE_RETAIL)


def test_chess_at_five_percent_exceeds_max_itemsets(public_data):
    with pytest.raises(apriori_sql.LimitError, match=r"By level \d there are .*`min_support`"):
        apriori_sql.mine(public_data / "fimi" / "chess.dat.gz", min_support=0.05, **BASKETS)

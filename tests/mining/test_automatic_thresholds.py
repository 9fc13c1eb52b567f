"""The default threshold and `top_itemsets` rank only itemsets that can be returned."""

import math
import random

import oracle
import pytest
from helpers import create_table_sql

import apriori_sql
from apriori_sql import LimitError, Tuning

TIED_BASKETS = [range(16)] * 40 + [(100, 101)] * 30


def create_baskets(con, baskets):
    rows = [(tid, item) for tid, basket in enumerate(baskets) for item in basket]
    con.execute(create_table_sql(rows, "baskets", tid="INTEGER", item="INTEGER"))
    return rows


@pytest.mark.parametrize("small_join_count", [0, 200_000])
def test_ties_that_leave_no_itemset_raise_error(con, small_join_count):
    create_baskets(con, TIED_BASKETS)
    with pytest.raises(LimitError, match=r"tied at a count of 40.*`max_length`"):
        apriori_sql.mine("baskets", con=con, tuning=Tuning(small_join_count=small_join_count))


def test_summary_reports_threshold_that_ties_raised(con):
    create_baskets(con, [*TIED_BASKETS, *[(200, 201)] * 50])
    result = apriori_sql.mine("baskets", con=con)
    assert len(result.rules) == 2
    assert "at least 41 baskets (raised above a count at which too many" in str(result.summary)
    assert "top 1,000" not in str(result.summary)


def test_ties_in_one_group_keep_results_of_other_groups(con):
    create_baskets(con, TIED_BASKETS)
    result = apriori_sql.mine("baskets", con=con, by="is_late=tid >= 40")
    assert result.rules.select("is_late, count").fetchall() == [(True, 30)] * 2
    assert result.summary.is_count_capped


@pytest.mark.parametrize(("max_length", "rule_count"), [(1, 0), (2, 242), (3, 242 + 560 * 6)])
def test_default_threshold_ranks_within_max_length(con, max_length, rule_count):
    create_baskets(con, TIED_BASKETS)
    tuning = Tuning(small_join_count=0)
    result = apriori_sql.mine("baskets", con=con, max_length=max_length, tuning=tuning)
    assert len(result.rules) == rule_count
    assert (result.summary.min_count, result.summary.is_count_capped) == (2, False)


@pytest.mark.slow
def test_huge_baskets_raise_threshold_only_for_itemsets_within_max_length(con):
    create_baskets(con, [range(2000), [*range(30), *range(2000, 4000)]])
    assert len(apriori_sql.mine("baskets", con=con, max_length=2).rules) == 2 * math.comb(30, 2)
    with pytest.raises(LimitError, match="tied at a count of 2"):
        apriori_sql.mine("baskets", con=con)


@pytest.mark.parametrize(
    "options",
    [
        {"max_length": 4},
        pytest.param({"min_length": 5}, marks=pytest.mark.slow),
        {"top_itemsets": 70, "min_length": 2, "max_length": 2},
    ],
)
def test_threshold_equals_oracle(con, options):
    rng = random.Random(1)
    baskets = [[n for n in range(14) if rng.random() < 0.9 - n / 18] for _ in range(120)]
    expected = oracle.Oracle(create_baskets(con, baskets), **options).itemsets()
    itemsets = apriori_sql.mine("baskets", con=con, **options).itemsets
    assert {tuple(row[0]) for row in itemsets.fetchall()} == set(expected)


def test_every_attribute_gives_rule_for_one_class(con):
    # Eleven columns almost always agree, so their combinations outnumber the rarer attributes.
    columns = ", ".join(f"range % 50 = {n} AS common_{n}" for n in range(11))
    con.execute(f"""CREATE TABLE census AS
        SELECT {columns}, 'j' || range % 20 AS job, 'high' AS income FROM range(200)""")
    options = {"layout": "table", "target": "income", "consequent_in": "income=high"}
    assert len(apriori_sql.mine("census", con=con, max_length=2, **options).rules) == 2 * 11 + 20


def test_closed_ignores_supersets_that_across_forbids(surface):
    rows = [(tid, item, "x") for tid in (1, 2) for item in "ab"]
    setup = create_table_sql(rows, "sales", tid="INTEGER", item="VARCHAR", shelf="VARCHAR")
    itemsets = surface.call("itemsets", setup, "sales", min_count=1, across="shelf", kind="closed")
    assert sorted(row["itemset"] for row in itemsets) == [["a"], ["b"]]

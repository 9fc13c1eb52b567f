"""Lower bounds reject an oversized result early, and never a result within the limit."""

import functools
import random
import re

import oracle
import pytest
from helpers import create_table_sql

import apriori_sql
from apriori_sql import LimitError, Tuning


@pytest.mark.parametrize("strategy", ["dense", "sparse"])
def test_first_partition_proves_that_limit_is_exceeded(con, strategy):
    # The items occur together twice and each alone three times, so levels 1 and 2 prove nothing.
    items, itemset_count = "abcdefghijklmnop", 2**16 - 1
    rows = [(tid, item) for item in items for tid in ("1", "2", item, item * 2, item * 3)]
    con.execute(create_table_sql(rows, "wide", tid="VARCHAR", item="VARCHAR"))
    tuning = Tuning(rows_per_partition=600, small_join_count=0)
    options = {"min_count": 2, "strategy": strategy, "tuning": tuning}
    mine = functools.partial(apriori_sql.mine, "wide", con=con, **options)
    assert len(mine(max_itemsets=itemset_count).itemsets) == itemset_count
    with pytest.raises(LimitError, match="By level 3") as error:
        mine(max_itemsets=1000)  # three levels have 696
    bound = re.search(r"at least ([\d,]+)", str(error.value))[1]
    assert int(bound.replace(",", "")) < itemset_count  # the bound of the whole level


@pytest.mark.parametrize("seed", range(4))
def test_bound_never_exceeds_true_count(con, seed):
    rng = random.Random(seed)
    supports = {item: rng.uniform(0.5, 1) for item in "abcdefghi"}
    rows = [(tid, item) for tid in range(30) for item in supports if rng.random() < supports[item]]
    con.execute(create_table_sql(rows, "wide"))
    options = {"min_count": 6, "max_length": 4 if seed % 2 else None}
    itemset_count = len(oracle.Oracle([(*row, 1) for row in rows], **options).itemsets())
    tuning = Tuning(rows_per_partition=150, small_join_count=0)
    mine = functools.partial(apriori_sql.mine, "wide", con=con, tuning=tuning, **options)
    assert len(mine(max_itemsets=itemset_count).itemsets) == itemset_count
    with pytest.raises(LimitError, match=f"at least {itemset_count} "):
        mine(max_itemsets=itemset_count - 1)


def test_bound_combines_rare_item_with_frequent_items_within_its_slack(con):
    # Six frequent items miss one basket each. Each of ten rare items has a slack of three.
    rows = [(tid, item) for item in range(6) for tid in range(100) if tid != item]
    rows += [(tid, item) for item in range(10, 20) for tid in range(23)]
    con.execute(create_table_sql(rows, "wide", tid="INTEGER", item="INTEGER"))
    with pytest.raises(LimitError, match=f"level 1 .* least {2**6 - 1 + 10 * 2**3} "):
        apriori_sql.mine(
            "wide", con=con, min_count=20, max_itemsets=99, tuning=Tuning(small_join_count=0)
        )

"""Customers, values and null models in `related` and `negative_pairs`."""

import math
import random
from collections import defaultdict
from itertools import combinations, permutations

import pytest
from helpers import create_sales_sql, create_table_sql, fetch_records, parse_baskets
from scipy import optimize, stats
from simulations import generate_unassociated_baskets
from surfaces import SurfaceError

from apriori_sql import LimitError, Tuning, keep, negative_pairs, related
from benchmarks import pairs as calibration

EXCLUSIVE_BASKETS = [{1, 3}, {2, 3}, {1, 4}, {2, 4}] * 100


def compute_related(baskets, customers, rank_by, min_customers):
    """Return each item's top 2, where the value of a row is its item plus 1."""
    tids = defaultdict(set)
    for tid, basket in enumerate(baskets):
        for item in basket:
            tids[item].add(tid)

    def sum_probabilities(rate, selected):
        return sum(1 - math.exp(-rate * len(baskets[tid])) for tid in selected)

    def solve_rate(count):
        all_tids = range(len(baskets))
        return optimize.brentq(lambda rate: sum_probabilities(rate, all_tids) - count, 0, 50)

    rates = {item: solve_rate(len(item_tids)) for item, item_tids in tids.items()}
    candidates = defaultdict(list)
    for item, other in permutations(tids, 2):
        shared = tids[item] & tids[other]
        count, expected = len(shared), sum_probabilities(rates[other], tids[item])
        customer_count = len({customers[tid] or -1 - tid for tid in shared})
        is_positive = count * len(baskets) > len(tids[item]) * len(tids[other])
        if is_positive and customer_count >= min_customers:
            score = {
                "confidence": count / len(tids[item]),
                "adjusted_lift": count / expected,
                "incremental_value": (count - expected) * (other + 1),
            }[rank_by]
            value = count * (item + other + 2)
            candidates[item].append((-score, -count, other, value, customer_count))
    return {
        (item, rank, other): pytest.approx((-score, value, customer_count), abs=1e-5)
        for item, rows in candidates.items()
        for rank, (score, _, other, value, customer_count) in enumerate(sorted(rows)[:2], 1)
    }


@pytest.mark.parametrize(
    ("rank_by", "min_customers"),
    [
        ("adjusted_lift", None),
        pytest.param("incremental_value", 4, marks=pytest.mark.slow),
        pytest.param("confidence", 5, marks=pytest.mark.slow),
    ],
)
def test_related_matches_direct_computation(surface, rank_by, min_customers):
    rng = random.Random(1)
    baskets = [basket for basket in generate_unassociated_baskets(1, 120) if len(basket) <= 16]
    customers = [rng.choice([None, 1, 1, 1, 1, 2, 2, 3, 4, 5]) for _ in baskets]
    options = {"customer": "customer_id", "value": "item + 1", "min_customers": min_customers}
    setup = create_sales_sql(baskets, customers)
    rows = surface.call("related", setup, "sales", k=2, rank_by=rank_by, **options)
    assert len(rows) > 20
    assert compute_related(baskets, customers, rank_by, min_customers or 2) == {
        (row["item"], row["rank"], row["related"]): (
            row[rank_by],
            float(row["value"]),
            row["customer_count"],
        )
        for row in rows
    }


def test_related_drops_pair_of_one_inferred_customer(con):
    baskets = [{1, 2}] * 100 + [{3, 4}, {5, 6}] * 250
    con.execute(create_sales_sql(baskets, [1] * 100 + list(range(2, 502))))
    tuning = Tuning(rows_per_partition=5)
    assert len(related("sales", con=con, tuning=tuning).filter("item <= 2")) == 0
    assert "customer_count" not in related("sales", con=con).columns
    assert "Inferred `customer` 'customer_id'" in " ".join(keep(related, "sales", con=con).notes)
    assert len(related("sales", con=con, customer=False)) == 6
    rows = related("sales", con=con, customer="customer_id", min_customers=1)
    assert rows.filter("item = 1").select("count, customer_count").fetchall() == [(100, 1)]


def test_adjusted_lift_under_independence_is_lift(con):
    con.execute(create_sales_sql(generate_unassociated_baskets(0, 100)))
    rows = fetch_records(
        related("sales", con=con, rank_by="adjusted_lift", null_model="independence")
    )
    assert rows
    assert [row["adjusted_lift"] for row in rows] == pytest.approx([row["lift"] for row in rows])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_customers": 2}, "requires customer"), ({"rank_by": "incremental_value"}, "value")],
)
def test_related_rejects_incomplete_options(surface, options, message):
    with pytest.raises(SurfaceError, match=message):
        surface.call("related", create_table_sql(parse_baskets("ab ab c")), "sales", **options)


def test_related_rejects_pairs_of_two_huge_baskets(con):
    with pytest.raises(LimitError, match=r"`max_pairs` \(8,000,000\)"):
        related("FROM range(2) a(tid), range(20000) b(item)", con=con)


def test_negative_pairs_under_independence_use_fisher_test(surface):
    setup = create_sales_sql([{1, 2}] * 10 + [{1}] * 90 + [{2}] * 70 + [{3}] * 5)
    [row] = surface.call(
        "negative_pairs", setup, "sales", null_model="independence", min_expected=20
    )
    p_value = stats.fisher_exact([[10, 90], [70, 5]], alternative="less").pvalue
    assert (row["count"], row["expected"]) == pytest.approx((10, 100 * 80 / 175))
    assert row["p_value"] == pytest.approx(p_value, rel=1e-6, abs=0)


def test_expected_count_is_exact_in_two_item_baskets(con):
    odds = [90, 60, 3, 2, 1]
    pairs = list(combinations(range(5), 2))
    rows = [(tid, item, odds[a] * odds[b]) for tid, (a, b) in enumerate(pairs) for item in (a, b)]
    con.execute(create_table_sql(rows, tid="INTEGER", item="INTEGER", times="BIGINT"))
    assert len(negative_pairs("sales", con=con, weight="times", alpha=1, min_expected=0)) == 0


def test_negative_pairs_require_several_customers(surface):
    customers = [tid // 4 for tid in range(400)]
    setup = create_sales_sql(EXCLUSIVE_BASKETS, customers)
    setup += "; CREATE TABLE few AS SELECT tid, item, customer_id % 3 AS customer_id FROM sales"
    assert len(surface.call("negative_pairs", setup, "sales", customer="customer_id")) == 2
    assert surface.call("negative_pairs", setup, "few", customer="customer_id") == []


def test_negative_pairs_notes_give_the_reason_for_no_finding(con):
    con.execute(create_sales_sql(EXCLUSIVE_BASKETS, [tid // 100 for tid in range(400)]))
    notes = " ".join(keep(negative_pairs, "sales", con=con).notes)
    assert "Inferred `customer`" in notes
    assert "basket sizes and item counts fixed, and each customer" in notes
    assert "needs at least 6 customers, and the data has 4" in notes
    notes = keep(negative_pairs, "sales", con=con, min_expected=80).notes
    assert "nothing was tested" in notes[-1]


@pytest.mark.parametrize("name", calibration.NULL_GENERATORS)
def test_negative_pairs_find_nothing_without_effect(name):
    assert calibration.find_pairs_by_seed(calibration.NULL_GENERATORS[name], range(3)) == []


def test_customer_test_keeps_only_planted_substitutes():
    generate = calibration.generate_substitutes
    assert calibration.find_pairs_by_seed(generate, [0]) == [(0, 100, 101)]
    assert len(calibration.find_pairs_by_seed(generate, [0], uses_customers=False)) > 1

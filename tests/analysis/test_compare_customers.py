"""`compare` with customers, values and pooled baselines, against direct computations."""

import math
import random
from collections import Counter, defaultdict

import pytest
from compare_helpers import CHANGED_BASKETS, create_sales_sql, format_pattern, run_compare
from helpers import create_table_sql, fetch_records, run_cli
from oracle import bound_normal_tail
from simulations import generate_customer_baskets
from surfaces import PythonSurface, SurfaceError

from apriori_sql import compare
from apriori_sql.sqlgen import step

pytestmark = pytest.mark.filterwarnings("ignore:In the smallest groups")


def create_customer_sales_sql(baskets):
    """`baskets` has tuples of shop, customer, weight and items. An item's price is its index."""
    rows = [
        (shop, tid, item, customer, weight, "abcdez".find(str(item)) - 1)
        for tid, (shop, customer, weight, items) in enumerate(baskets)
        for item in sorted(items)
    ]
    integers = dict.fromkeys(("customer_id", "copies", "price"), "INTEGER")
    return create_table_sql(rows, shop="INTEGER", tid="INTEGER", item="VARCHAR", **integers)


def generate_overlapping_shops(seed):
    """Return baskets of three shops that share some customers. Some baskets have no customer."""
    rng, baskets = random.Random(seed), []
    for customer in range(150):
        rates = {item: rng.choice([0.1, 0.5]) for item in "abcd"}
        shops = rng.sample([0, 1, 2], rng.choice([1, 1, 2]))
        for _ in range(rng.choice([2, 4, 25])):
            shop = rng.choice(shops)
            items = {item for item, rate in rates.items() if rng.random() < rate} | {"z"}
            if shop == 1 and "a" in items and rng.random() < 0.9:
                items.add("b")
            if shop == 2 and rng.random() < 0.5:
                items.add("e")
            baskets.append((shop, customer if customer % 10 else None, rng.choice([1, 2]), items))
    return baskets


class CustomerOracle:
    """The tests by customer of docs/compare.md, with a loop over the units."""

    def __init__(self, baskets, shop, baseline):
        self.units = defaultdict(list)  # unit: [(side, weight, items)]; side 0 is the group
        for tid, (basket_shop, customer, weight, items) in enumerate(baskets):
            if basket_shop == shop or baseline in (None, basket_shop):
                side = int(basket_shop != shop)
                if customer is None:
                    for copy in range(weight):
                        self.units[tid, copy].append((side, 1, items))
                else:
                    self.units[customer].append((side, weight, items))

    def count_by_unit(self, itemset, side):
        return [
            sum(weight for s, weight, items in baskets if s == side and itemset <= items)
            for baskets in self.units.values()
        ]

    def compute_contrast_z(self, itemset, trials):
        columns = [self.count_by_unit(items, s) for s in (0, 1) for items in (itemset, trials)]
        hits, size, baseline_hits, baseline_size = map(sum, columns)
        if not size or not baseline_size:
            return 0
        n, rows = size + baseline_size, list(zip(*columns, strict=True))
        p = (hits + baseline_hits) / n
        sandwich = sum(
            ((h - p * t) / size - (h0 - p * t0) / baseline_size) ** 2 for h, t, h0, t0 in rows
        )
        excess = sum((h + h0 - p * (t + t0)) ** 2 for h, t, h0, t0 in rows) - n * p * (1 - p)
        pair_count = max(sum((t + t0) ** 2 for _, t, _, t0 in rows) - n, 1)
        between = min(max(excess / pair_count, 0), p * (1 - p))
        imbalance = sum((t / size - t0 / baseline_size) ** 2 for _, t, _, t0 in rows)
        pooled = (p * (1 - p) - between) * (1 / size + 1 / baseline_size) + between * imbalance
        difference = hits / size - baseline_hits / baseline_size
        return difference / math.sqrt(max(sandwich, pooled, 1e-300))

    def compute_woolf_z(self, itemset, antecedent, item):
        log_ratio, variance, scores = 0, 0, Counter()
        for side, side_sign in ((0, 1), (1, -1)):
            hits, trials, wider_hits, wider_trials = (
                self.count_by_unit(items, side)
                for items in (itemset, antecedent, itemset - {item}, antecedent - {item})
            )
            rows = list(zip(hits, trials, wider_hits, wider_trials, strict=True))
            cells = zip(
                *((h, t - h, wh - h, wt - wh - t + h) for h, t, wh, wt in rows), strict=True
            )
            for cell, sign in zip(cells, (1, -1, -1, 1), strict=True):
                total = sum(cell) + 0.5
                log_ratio += side_sign * sign * math.log(total)
                variance += 1 / total
                for unit, count in enumerate(cell):
                    scores[unit] += side_sign * sign * count / total
        return log_ratio / math.sqrt(max(variance, sum(score**2 for score in scores.values())))


def get_sides(row):
    """Return the row's antecedent and the union of its items."""
    antecedent = set(row.get("antecedent", ()))
    return antecedent, antecedent | set(row.get("consequent") or row["itemset"])


def index_rows(rows):
    return {(row["shop"], format_pattern(row)): row for row in rows}


@pytest.mark.parametrize(
    ("part", "baseline", "productive"),
    [
        pytest.param("rules", None, True, marks=pytest.mark.spark_sample),
        pytest.param("itemsets", 0, True, marks=pytest.mark.slow),
        pytest.param("rules", 0, False, marks=pytest.mark.slow),
        pytest.param("itemsets", None, False, marks=pytest.mark.slow),
    ],
)
def test_customer_tests_and_values_match_direct_computation(surface, part, baseline, productive):
    baskets = generate_overlapping_shops(1)
    setup = create_customer_sales_sql(baskets)
    options = {"min_count": 20, "max_length": 3, "weight": "copies", "alpha": 0.5}
    options |= {} if baseline is None else {"baseline": baseline}
    by_basket = index_rows(run_compare(PythonSurface(), part, setup, customer=False, **options))
    oracles = {shop: CustomerOracle(baskets, shop, baseline) for shop in range(3)}

    significant = {}
    for key, row in by_basket.items():
        antecedent, itemset = get_sides(row)
        length, z = len(itemset), oracles[row["shop"]].compute_contrast_z(itemset, antecedent)
        divisor = 2 ** (length - 1) * (2**length - 2) if antecedent else 2**length
        correction = divisor * math.comb(6, length) * (3 if baseline is None else 2)
        if 2 * bound_normal_tail(abs(z)) <= 0.5 / correction:
            significant[key] = (antecedent, itemset, math.copysign(1, z))

    def is_productive(shop, antecedent, itemset, direction):
        oracle = oracles[shop]
        if antecedent:
            z_scores = [oracle.compute_woolf_z(itemset, antecedent, item) for item in antecedent]
        else:
            z_scores = [oracle.compute_contrast_z(itemset, itemset - {item}) for item in itemset]
        return all(bound_normal_tail(direction * z) <= 0.5 / len(significant) for z in z_scores)

    expected_keys = {
        key for key, test in significant.items() if not productive or is_productive(key[0], *test)
    }
    options |= {"customer": "customer_id", "value": "price", "productive": productive}
    rows = index_rows(run_compare(surface, part, setup, **options))
    assert rows.keys() == expected_keys
    assert 0 < len(rows) <= len(significant) < len(by_basket)
    for key, row in rows.items():
        _, itemset = get_sides(row)
        counts = oracles[row["shop"]].count_by_unit(itemset, 0)
        price = sum("abcdez".find(item) - 1 for item in itemset)
        assert row == by_basket[key] | {
            "p_value": pytest.approx(by_basket[key]["p_value"]),
            "value": price * row["count"],
            "baseline_value": price * row["baseline_count"],
            "customer_count": sum(map(bool, counts)),
        }


def generate_random_split(seed, share, planted_share=0):
    """Assign customers to shop 1 with probability `share`; its baskets may get the item 100."""
    rng = random.Random(-seed)
    shops = [int(rng.random() < share) for _ in range(200)]
    baskets = []
    for customer, items in generate_customer_baskets(seed, 200, 12, 15):
        if rng.random() < (planted_share if shops[customer] else 0.05):
            items.add(100)
        baskets.append((shops[customer], customer, 1, items))
    return create_customer_sales_sql(baskets)


@pytest.mark.parametrize(("seed", "share"), [(1, 0.5), (2, 0.15)])
def test_random_split_of_customers_shows_only_the_planted_item(seed, share):
    con = PythonSurface().connect(generate_random_split(seed, share, planted_share=0.5))
    options = {"con": con, "by": "shop", "baseline": 0, "min_count": 10, "max_length": 2}
    with compare("sales", **options) as result:
        itemsets = [row["itemset"] for row in fetch_records(result.itemsets)]
        assert "customer_count" not in result.itemsets.columns
    assert ["100"] in itemsets
    assert all("100" in itemset for itemset in itemsets)
    with compare("sales", customer=False, exclude="100", **options) as result:
        assert len(result.itemsets) > 0


def test_small_group_without_the_heavy_buyers_is_not_significant():
    """The sandwich variance alone is near 0 here, since no customer of shop 1 buys a."""
    baskets = [
        (int(customer < 40), customer, 20, {"z", "a"} if customer >= 380 else {"z"})
        for customer in range(400)
    ]
    setup, options = create_customer_sales_sql(baskets), {"weight": "copies", "min_count": 10}
    assert run_compare(PythonSurface(), "itemsets", setup, customer=False, **options)
    assert run_compare(PythonSurface(), "itemsets", setup, **options) == []


def test_same_customers_in_both_groups_are_their_own_controls():
    """Each customer's rate of a rises by 0.1, which is small against the spread between them."""
    baskets = [
        (shop, customer, 1, {"z", "a"} if index < 32 * (customer % 2) + 4 * shop else {"z"})
        for customer in range(30)
        for shop in (0, 1)
        for index in range(40)
    ]
    options = {"baseline": 0, "min_count": 10, "max_length": 1}
    rows = run_compare(PythonSurface(), "itemsets", create_customer_sales_sql(baskets), **options)
    assert list(index_rows(rows)) == [(1, "a")]
    unpaired = [(shop, customer + 100 * shop, *rest) for shop, customer, *rest in baskets]
    setup = create_customer_sales_sql(unpaired)
    assert run_compare(PythonSurface(), "itemsets", setup, **options) == []


ONE_REPEAT_CUSTOMER = [(1, 0, 1, "ab")] * 100 + [(n % 2, n, 1, "ac") for n in range(1, 501)]


def test_min_customers_filters_by_customer_count(surface):
    setup = create_customer_sales_sql(ONE_REPEAT_CUSTOMER)
    options = {"customer": "customer_id", "baseline": 0, "min_count": 10, "alpha": None}
    rows = run_compare(surface, "itemsets", setup, min_customers=2, **options)
    counts = {format_pattern(row): row["customer_count"] for row in rows}
    assert counts == {"a": 251, "c": 250, "ac": 250}


def test_min_customers_requires_customer(surface):
    with pytest.raises(SurfaceError, match="min_customers requires customer"):
        setup = create_sales_sql(CHANGED_BASKETS)
        run_compare(surface, "rules", setup, min_count=10, min_customers=2)


def summarize_comparison(setup, **options):
    with compare("sales", con=PythonSurface().connect(setup), by="shop", **options) as result:
        return result.summary


def test_summary_names_customers_as_the_cause_of_no_finding():
    summary = str(summarize_comparison(create_customer_sales_sql(ONE_REPEAT_CUSTOMER), baseline=0))
    assert "Inferred `customer` 'customer_id'" in summary
    assert "each customer in 'customer_id' is one independent unit." in summary
    assert "among 3 tested: too few customers support the 2 differences" in summary

    baskets = [(n % 2, n % 4, 1, "ab" if n % 2 else "a") for n in range(200)]
    summary = str(summarize_comparison(create_customer_sales_sql(baskets)))
    assert "a significant result needs at least 8 customers, and the data has 4." in summary


@pytest.mark.parametrize(
    ("baskets", "options", "cause"),
    [
        (CHANGED_BASKETS, {"min_count": 500}, "none reaches the thresholds"),
        ({1: "ab " * 50, 2: "cd " * 50}, {}, "has its antecedent in both a group and its baseline"),
        ({1: "ab ab", 2: "a b", 3: "a"}, {}, "no compared group has 10 baskets"),
    ],
)
def test_summary_says_why_nothing_was_tested(baskets, options, cause):
    summary = summarize_comparison(create_sales_sql(baskets), **options)
    assert summary.tested_rules == 0
    assert "No rule was tested: " in str(summary)
    assert cause in str(summary)
    assert "differs" not in str(summary)


def create_chain_sql(basket_count):
    return create_sales_sql(
        {0: "t " * basket_count} | dict.fromkeys(range(1, 201), "t " * 32 + "tj " * 8)
    )


@pytest.mark.spark_sample
def test_rule_frequent_only_in_pooled_baseline_is_tested(surface):
    """The confidence is 0.2 in the other shops, but 0.16 in all baskets."""
    rows = run_compare(surface, "rules", create_chain_sql(2000), min_count=10, min_confidence=0.18)
    assert [
        (*key, row["confidence"], row["baseline_confidence"])
        for key, row in index_rows(rows).items()
    ] == [(0, "t>j", 0, 0.2)]


@pytest.mark.parametrize("options", [{}, {"min_support": 0.1}])
def test_itemset_frequent_only_in_pooled_baseline_is_tested(options):
    rows = run_compare(PythonSurface(), "itemsets", create_chain_sql(2000), **options)
    assert index_rows(rows).keys() == {(0, "j"), (0, "jt")}


def test_pool_is_not_searched_if_each_group_has_its_share_of_the_threshold(trace):
    setup = create_sales_sql(CHANGED_BASKETS | {3: "ab " * 100})
    assert run_compare(PythonSurface(), "rules", setup, min_support=0.2)
    assert trace.count_executions(step.compare.regroup_baskets) == 0


def test_command_accepts_customer_and_value(tmp_path):
    con = PythonSurface().connect(create_customer_sales_sql(ONE_REPEAT_CUSTOMER))
    con.execute(f"COPY sales TO '{tmp_path}/sales.csv'")
    arguments = ("--by", "shop", "--customer", "customer_id", "--value", "price", "--flat")
    result = run_cli("compare", tmp_path / "sales.csv", *arguments, "--all", "--itemsets")
    header, *lines = result.stdout.splitlines()
    assert header.endswith(",p_value,value,baseline_value,customer_count")
    assert next(line for line in lines if line.startswith("1,a + b,")).endswith(",-100,0,1")

"""`related` and `negative_pairs`, checked against brute force and SciPy, and on random data."""

import csv
import io
import math
import random
import re
from collections import Counter, defaultdict
from itertools import combinations, permutations

import oracle
import pytest
from helpers import create_table_sql, fetch_records, list_temporary_objects, parse_baskets, run_cli
from random_cases import SHELVES, build_oracles, build_setup_sql, generate_basket_items
from scipy import optimize, stats
from surfaces import SurfaceError

from apriori_sql import LimitError, OptionError, Tuning, keep, mine, negative_pairs, related
from apriori_sql.sqlgen import step

SHELF_LABELS = {"catalog": "shelves", "label": "shelf"}
# a never occurs with b, and x never occurs with y.
EXCLUSIVE_BASKETS = "ax bx ay by " * 100
# For each counting method: a tuning that forces it, a step that it executes, and a regular
# expression for that step's statement.
COUNTING_METHODS = {
    "long baskets": (
        Tuning(
            rows_per_partition=2000,
            max_list_rows=8000,
            min_occurrences_for_long_baskets=0,
            min_long_basket_size=5,
            min_long_basket_share=0,
        ),
        step.counting.long_basket_items,
        "",
    ),
    "branches": (
        Tuning(pairs_per_branch=10, rows_per_partition=2000),
        step.counting.pair_occurrences,
        r"\.item % \d+",
    ),
    "merged baskets": (
        Tuning(min_rows_to_merge=0, max_merged_share=9),
        step.counting.merge_basket_lists,
        "",
    ),
    "projection": (
        Tuning(min_projection_rows=0, rows_per_partition=100),
        step.counting.project_groups,
        "",
    ),
}


def compute_log_likelihood(count, antecedent_count, consequent_count, basket_count):
    table = [
        [count, antecedent_count - count],
        [consequent_count - count, basket_count - antecedent_count - consequent_count + count],
    ]
    return stats.chi2_contingency(table, False, "log-likelihood").statistic


MEASURE_FUNCTIONS = {
    "log_likelihood": compute_log_likelihood,
    "confidence": lambda count, antecedent_count, *_: count / antecedent_count,
    "p_value": lambda *counts: float(oracle.compute_fisher_p_value(*counts)),
}


def get_label(item):
    return SHELVES.get(item) or item


def generate_substitute_items(seed):
    """Return baskets of varied sizes, in which a excludes b, and c usually excludes d and e."""
    rng, basket_items = random.Random(seed), []
    for tid in range(600):
        rate = rng.choice([0.1, 0.3, 0.7])
        items = {
            item for index, item in enumerate("abcdefghijklmn") if rng.random() < rate - index / 50
        }
        items -= {rng.choice("ab")} | (set("de") if "c" in items and tid % 9 else set())
        duplicate_item = min(items or "z")
        basket_items += [(tid, item, 1, "ns"[tid % 2]) for item in [*sorted(items), duplicate_item]]
    return basket_items


def compute_related_candidates(group_oracle, rank_by):
    """Map each item to a (sort key, related item, metrics) tuple per pair with lift above 1."""
    candidates, basket_count = defaultdict(list), len(group_oracle.baskets)
    for pair in (itemset for itemset in group_oracle.frequent if len(itemset) == 2):
        for item, other in permutations(pair):
            count, item_count, other_count = (
                group_oracle.counts[frozenset(itemset)] for itemset in (pair, [item], [other])
            )
            if count * basket_count > item_count * other_count:
                measure = MEASURE_FUNCTIONS[rank_by](count, item_count, other_count, basket_count)
                lift = count * basket_count / (item_count * other_count)
                sort_key = (measure if rank_by == "p_value" else -measure, -count)
                metrics = (count, count / item_count, lift, measure)
                candidates[item].append((sort_key, other, metrics))
    return candidates


def assert_related_matches_oracle(rows, basket_items, options):
    k, rank_by = options.get("k", 5), options.get("rank_by", "log_likelihood")
    expected = {
        (shop, item, rank, other): pytest.approx(metrics)
        for shop, group_oracle in build_oracles(basket_items, {"min_count": 2} | options).items()
        for item, candidates in compute_related_candidates(group_oracle, rank_by).items()
        for rank, (_, other, metrics) in enumerate(sorted(candidates)[:k], 1)
    }
    assert len(rows) == len(expected) > 0
    assert expected == {
        (row.get("shop"), row["item"], row["rank"], row["related"]): tuple(
            row[name] for name in ("count", "confidence", "lift", rank_by)
        )
        for row in rows
    }
    if "label" in options:
        for row in rows:
            assert row["item_label"] == get_label(row["item"])
            assert row["related_label"] == get_label(row["related"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 1, "rank_by": "confidence", "min_count": 1, "taxonomy": "families"},
        {
            "rank_by": "p_value",
            "min_count": 9,
            "within": "shelf",
            "catalog": "shelves",
            "exclude": ["b"],
        },
        {"k": 2, "by": "shop", "weight": "tid % 4", "across": "shelf", **SHELF_LABELS},
    ],
)
def test_related_matches_oracle(surface, options):
    basket_items = (
        generate_substitute_items(0) if "within" in options else generate_basket_items(300, seed=4)
    )
    rows = surface.call("related", build_setup_sql(basket_items), "sales", **options)
    assert_related_matches_oracle(rows, basket_items, options)


def test_related_matches_oracle_on_sparse_data(con):
    rng = random.Random(0)
    basket_items = [(index // 4, str(rng.randrange(900)), 1, "n") for index in range(2000)]
    con.execute(build_setup_sql(basket_items))
    options = {"min_count": 1, "k": 2, "rank_by": "confidence"}
    rows = fetch_records(related("sales", con=con, **options))
    assert_related_matches_oracle(rows, basket_items, options)


def test_related_ranks_associated_item_above_frequent_item(surface):
    setup = create_table_sql(parse_baskets("abm " * 20 + "cm " * 70 + "a " * 10))
    rows = surface.call("related", setup, "sales", k=1)
    assert {row["item"]: row["related"] for row in rows}["a"] == "b"
    expected_columns = ["item", "rank", "related", "count", "confidence", "lift", "log_likelihood"]
    assert list(rows[0]) == expected_columns


def test_related_breaks_ties_by_count_then_item():
    baskets = [[1, 10, 9, 20]] * 2 + [[1, 20]] * 2 + [[1], [7]]
    rows = related(baskets, rank_by="lift").filter("item = 1").order("rank")
    assert rows.select("related").fetchall() == [(20,), (9,), (10,)]


def test_related_measures_equal_those_of_mined_rules(con):
    con.execute(build_setup_sql(generate_basket_items(200, seed=4)))
    options = {"con": con, "min_count": 2, "max_length": 2, "min_confidence": 0}
    names = ("improvement", "conviction", "odds_ratio", "phi", "laplace", "adjusted_lift")
    rules = fetch_records(mine("sales", **options, measures=names).rules)
    for name in names:
        values = [rule[name] for rule in rules if rule["antecedent"] == ["a"] and rule["lift"] > 1]
        values.sort(key=lambda value: math.inf if value is None else value, reverse=True)
        rows = related("sales", con=con, rank_by=name, k=2).filter("item = 'a'").order("rank")
        assert len(values) > 2
        assert [row[name] for row in fetch_records(rows)] == pytest.approx(values[:2]), name


def solve_factors(margins):
    """Return the factors for which f * (sum of the other factors) is each item's margin."""
    largest = max(margins, key=margins.get)
    if margins[largest] == 0:
        return margins

    def compute_factors(share):
        total = math.sqrt(margins[largest] / (share * (1 - share)))
        return {
            item: (total - math.sqrt(max(0, total**2 - 4 * margin))) / 2
            for item, margin in margins.items()
        } | {largest: share * total}

    def compute_error(share):
        factors = compute_factors(share)
        return factors[largest] * (sum(factors.values()) - factors[largest]) - margins[largest]

    upper = 1 - 1e-9
    return compute_factors(
        optimize.brentq(compute_error, 1e-4, upper) if compute_error(upper) > 0 else upper
    )


def compute_expected_counts(baskets):
    """Return each pair's expected count and tested mean under the model of docs/pairs.md."""
    baskets_by_bin = defaultdict(list)
    for basket in baskets:
        size = len(basket)
        if size > 1:
            size_bin = size if size <= 8 else 9 + math.floor(math.log(size / 8.5, 1.25))
            baskets_by_bin[size_bin].append(basket)
    expected_counts, tested_means = Counter(), Counter()
    for size_bin, bin_baskets in baskets_by_bin.items():
        item_counts = Counter(item for basket in bin_baskets for item in basket)
        supports = {item: count / len(bin_baskets) for item, count in item_counts.items()}
        variances = {item: support * (1 - support) for item, support in supports.items()}
        factors = solve_factors(supports if size_bin == 2 else variances)
        concentration = sum(v * v for v in variances.values()) / (sum(variances.values()) ** 2 or 1)
        tolerance = min(2, 9 * concentration) * (0.1 if size_bin == 2 else 1)
        for item, other in combinations(sorted(supports), 2):
            product, term = supports[item] * supports[other], factors[item] * factors[other]
            probability = min(product, max(0, term if size_bin == 2 else product - term))
            allowance = min(min(tolerance, 0.7) * probability, tolerance * (product - probability))
            expected_counts[item, other] += len(bin_baskets) * probability
            tested_means[item, other] += len(bin_baskets) * (probability - allowance)
    return {pair: (count, tested_means[pair]) for pair, count in expected_counts.items()}


def group_baskets(basket_items, options):
    """Map each group to its baskets, after applying `by`, `weight` and `exclude`."""
    groups = defaultdict(lambda: defaultdict(set))
    for tid, item, _, shop in basket_items:
        for copy_index in range(tid % 4 if "weight" in options else 1):
            basket = groups[shop if "by" in options else None][tid, copy_index]
            basket |= {item} - set(options.get("exclude", ()))
    return {shop: list(baskets.values()) for shop, baskets in groups.items()}


def is_pair_allowed(pair, options):
    shelf, other_shelf = map(SHELVES.get, pair)
    is_same_shelf = shelf is not None and shelf == other_shelf
    return is_same_shelf if "within" in options else not ("across" in options and is_same_shelf)


def compute_negative_pairs(baskets, options):
    """Map each significant pair to its count, expected count, ratio and p-value."""
    alpha, min_expected = options.get("alpha", 0.05), options.get("min_expected", 10)
    item_counts = Counter(item for basket in baskets if len(basket) > 1 for item in basket)
    pair_counts = Counter(pair for basket in baskets for pair in combinations(sorted(basket), 2))
    possible_pair_count = math.comb(len(set().union(*baskets)), 2)
    metrics = {}
    for pair, (expected_count, tested_mean) in compute_expected_counts(baskets).items():
        count, trials = pair_counts[pair], min(item_counts[item] for item in pair)
        if count + 1e-6 < expected_count >= min_expected and is_pair_allowed(pair, options):
            p_value = stats.binom.cdf(count, trials, max(tested_mean, count) / trials)
            if alpha == 1 or p_value <= alpha / possible_pair_count:
                metrics[pair] = (count, expected_count, count / expected_count, p_value)
    return metrics


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "alpha": 1,
            "min_expected": 30.5,
            "exclude": ["c"],
            "across": "shelf",
            "catalog": "shelves",
        },
        pytest.param(
            {"by": "shop", "weight": "tid % 4", "within": "shelf", "alpha": 0.5, **SHELF_LABELS},
            marks=pytest.mark.spark_sample,
        ),
    ],
)
def test_negative_pairs_match_oracle(surface, options):
    basket_items = generate_substitute_items(len(options))
    rows = surface.call("negative_pairs", build_setup_sql(basket_items), "sales", **options)
    expected = {
        (shop, *pair): pytest.approx(metrics, rel=1e-5, abs=0)
        for shop, baskets in group_baskets(basket_items, options).items()
        for pair, metrics in compute_negative_pairs(baskets, options).items()
    }
    assert len(rows) == len(expected) > 0
    assert expected == {
        (row.get("shop"), row["item"], row["other"]): tuple(
            row[name] for name in ("count", "expected", "ratio", "p_value")
        )
        for row in rows
    }
    if "label" in options:
        for row in rows:
            assert row["item_label"] == row["other_label"] == get_label(row["item"])


def test_negative_pairs_include_pairs_with_count_zero(surface):
    setup = create_table_sql(parse_baskets(EXCLUSIVE_BASKETS))
    rows = surface.call("negative_pairs", setup, "sales")
    pairs = sorted((row["item"], row["other"], row["count"]) for row in rows)
    assert pairs == [("a", "b", 0), ("x", "y", 0)]
    assert [row["expected"] for row in rows] == pytest.approx([400 / 6, 400 / 6])


@pytest.mark.parametrize(
    ("rare_row_count", "method_names"),
    [(2400, ["long baskets", "branches", "merged baskets"]), (0, ["projection"])],
    ids=["sparse", "dense"],
)
def test_counting_methods_return_same_pairs(con, trace, rare_row_count, method_names):
    rare_items = [
        (1000 + index // 4, f"rare{index % 1200}", 1, "n") for index in range(rare_row_count)
    ]
    con.execute(build_setup_sql(generate_substitute_items(7) + rare_items))

    def fetch_results(tuning):
        trace.clear_records()
        results = (
            related("sales", con=con, tuning=tuning, k=2),
            negative_pairs("sales", con=con, tuning=tuning, alpha=None),
        )
        return [result.order("ALL").fetchall() for result in results]

    def is_method_used(name):
        _, method_step, pattern = COUNTING_METHODS[name]
        return any(re.search(pattern, sql) for sql in trace.get_statements(method_step))

    default_results = fetch_results(Tuning())
    assert all(default_results)
    assert not any(map(is_method_used, method_names))
    expected = [[pytest.approx(row) for row in rows] for rows in default_results]
    for name in method_names:
        tuning, *_ = COUNTING_METHODS[name]
        assert fetch_results(tuning) == expected, name
        assert is_method_used(name), name


def randomize_baskets(baskets, seed, round_count=12):
    """Swap items between random baskets, preserving every basket size and item count."""
    rng, baskets = random.Random(seed), [set(basket) for basket in baskets]
    for _ in range(round_count):
        rng.shuffle(baskets)
        for first, second in zip(baskets[::2], baskets[1::2], strict=False):
            swappable_items, shared_items = sorted(first ^ second), first & second
            rng.shuffle(swappable_items)
            split_index = len(first) - len(shared_items)
            first &= shared_items
            second &= shared_items
            first.update(swappable_items[:split_index])
            second.update(swappable_items[split_index:])
    return [sorted(basket) for basket in baskets]


@pytest.mark.parametrize(
    ("sizes", "universal_items"), [((1, 1, 1, 2, 3), []), ((1, 2, 5, 40), []), ((1, 2), [-1])]
)
def test_random_baskets_have_no_negative_pairs(sizes, universal_items):
    rng, weights = random.Random(0), [1 / (index + 1) for index in range(60)]
    baskets = [
        universal_items + rng.choices(range(60), weights, k=rng.choice(sizes)) for _ in range(2500)
    ]
    baskets = randomize_baskets(baskets, 1)
    assert len(negative_pairs(baskets)) == 0
    assert len(negative_pairs(baskets, alpha=1, min_expected=2)) > 0


@pytest.mark.parametrize("size", [2, 3])
def test_approximation_error_causes_no_false_positive_in_a_billion_baskets(con, size):
    # Conditional on the basket size, items are independent, and item n has odds of 1 to n.
    basket_items = [
        (tid, item, 10**9 // math.prod(basket))
        for tid, basket in enumerate(combinations(range(1, 13), size))
        for item in basket
    ]
    con.execute(create_table_sql(basket_items, tid="INTEGER", item="INTEGER", times="BIGINT"))
    assert len(negative_pairs("sales", con=con, weight="times")) == 0
    assert len(negative_pairs("sales", con=con, weight="times", where="tid > 0")) > 0


def test_negative_pairs_do_not_enumerate_pairs_of_rare_items(con):
    con.execute(create_table_sql(parse_baskets(EXCLUSIVE_BASKETS * 2)))
    con.execute("INSERT INTO sales SELECT 1000 + range // 2, range FROM range(60000)")
    # A third item moves these baskets out of the large bin of size 2, where the expected count of
    # a and b would be negligible.
    con.execute("INSERT INTO sales SELECT tid, 'bag' FROM sales WHERE tid < 1000")
    assert len(negative_pairs("sales", con=con, max_pairs=10)) == 2


@pytest.mark.parametrize("function", ["related", "negative_pairs"])
def test_exceeding_max_pairs_raises(surface, function):
    setup = create_table_sql(parse_baskets(EXCLUSIVE_BASKETS))
    with pytest.raises(SurfaceError, match=r"6 pairs.* max_pairs \(5\)"):
        surface.call(function, setup, "sales", max_pairs=5)


def test_huge_baskets_raise_before_counting_and_drop_temporary_tables(con):
    with pytest.raises(LimitError, match="`max_basket_size`"):
        related("FROM range(2) a(tid), range(30000) b(item)", con=con)
    assert list_temporary_objects(con) == []


def test_invalid_options_raise(con):
    with pytest.raises(OptionError, match="`rank_by` must be one of"):
        related("sales", con=con, rank_by="best")
    with pytest.raises(OptionError, match="named like a result column"):
        related("sales", con=con, by="rank=tid % 2")
    with pytest.raises(OptionError, match="`taxonomy` is not supported"):
        negative_pairs("sales", con=con, taxonomy="sales")


@pytest.mark.parametrize("function", [related, negative_pairs])
def test_source_without_pairs_returns_empty_result(con, function):
    assert "Found no pair" in keep(function, "sales", con=con, where="tid > 2").notes[-1]
    assert len(function("sales", con=con, where="tid < 0")) == 0


@pytest.mark.parametrize(
    ("arguments", "partner_column", "expected_pairs"),
    [
        (["related", "-k", "1"], "related", ["ax", "bx", "pq", "qp", "xa", "ya"]),
        (["negative-pairs"], "other", ["ab", "xy"]),
    ],
)
def test_pairwise_commands(arguments, partner_column, expected_pairs):
    basket_items = parse_baskets(EXCLUSIVE_BASKETS + "pq pq")
    source = "tid,item\n" + "".join(f"{tid},{item}\n" for tid, item in basket_items)
    rows = csv.DictReader(io.StringIO(run_cli(*arguments, "-", stdin=source).stdout))
    assert [row["item"] + row[partner_column] for row in rows] == expected_pairs

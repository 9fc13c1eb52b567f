"""Brute-force reference results, computed from the definitions. Shares no code with the miner."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property
from itertools import combinations

_RULE_THRESHOLDS = ("min_confidence", "min_lift", "min_improvement", "alpha", "productive")


def iterate_subsets(items, min_size=1):
    sorted_items = sorted(items)
    for size in range(min_size, len(sorted_items) + 1):
        yield from map(frozenset, combinations(sorted_items, size))


def iterate_proper_subsets(items, min_size=1):
    return (subset for subset in iterate_subsets(items, min_size) if len(subset) < len(items))


def compute_fisher_p_value(count, antecedent_count, consequent_count, basket_count):
    """Return the exact one-sided p-value: the hypergeometric upper tail at `count`."""
    tail = sum(
        math.comb(consequent_count, overlap)
        * math.comb(basket_count - consequent_count, antecedent_count - overlap)
        for overlap in range(count, min(antecedent_count, consequent_count) + 1)
    )
    return Fraction(tail, math.comb(basket_count, antecedent_count))


def solve_rate(size_histogram, count):
    """Bisect for the rate at which sum(1 - exp(-rate * size)) over the baskets equals `count`."""
    low, high = 0.0, 50.0
    for _ in range(70):
        rate = (low + high) / 2
        expected = sum(n * -math.expm1(-rate * size) for size, n in size_histogram.items())
        low, high = (rate, high) if expected < count else (low, rate)
    return high


def bound_binomial_tail(count, trial_count, mean):
    """Return the documented geometric bound on P(X >= count)."""
    if count <= mean + 1e-9:
        return 1
    p, failure_count = mean / trial_count, trial_count - count
    log_term = math.log(math.comb(trial_count, count)) + count * math.log(p)
    term = math.exp(log_term + failure_count * math.log1p(-p))
    return term / (1 - failure_count / (count + 1) * p / (1 - p))


def bound_normal_tail(z):
    return math.exp(-z * z / 2) / math.sqrt(math.pi / 2) / (z + math.sqrt(z * z + 8 / math.pi))


class Oracle:
    """The expected results for the rows of one group, each (tid, item) or (tid, item, value).

    The options are those of `mine`, except that four are mappings: `taxonomy` from an item to its
    ancestors, nearest first; `across` and `within` from an item to its category; and `weight` from
    a tid to its weight.

    `baskets` maps each tid to its items, and `n` is the number of baskets. `counts` has the count
    of every itemset that the options allow, and `frequent` has those that reach the threshold.
    """

    def __init__(self, basket_items, **options):
        if "min_value" in options or "top_value" in options:
            options = {"min_count": 10, "max_length": 4} | options
        self.options = defaultdict(lambda: None, options)
        self._excluded_items = options.get("exclude") or ()
        self._taxonomy = options.get("taxonomy") or {}
        if weights := options.get("weight"):
            basket_items = [
                ((tid, copy_index), *columns)
                for tid, *columns in basket_items
                for copy_index in range(weights.get(tid, 0))
            ]
        self.values = defaultdict(int)
        items_by_tid = defaultdict(set)
        for tid, item, *value in basket_items:
            if tid is not None:
                items_by_tid[tid].update({item} - {None})
                for name in self._expand_item(item):
                    self.values[tid, name] += (value[0] or 0) if value else 0
        self.baskets = {
            tid: frozenset(name for item in items for name in self._expand_item(item))
            for tid, items in items_by_tid.items()
            if len(items) <= (options.get("max_basket_size") or math.inf)
            and (not options.get("target") or any(map(self._is_target, items)))
        }
        self.sizes = {tid: len(items_by_tid[tid] - {*self._excluded_items}) for tid in self.baskets}
        self._probabilities = {}
        self.n = len(self.baskets)
        self.counts = self._count_itemsets()
        self.frequent = {
            itemset
            for itemset, count in self.counts.items()
            if itemset and self._is_frequent(count)
        }

    def itemsets(self):
        """Return {sorted items: (count, support)}."""
        return {
            tuple(sorted(itemset)): (self.counts[itemset], self.counts[itemset] / self.n)
            for itemset in self.frequent
            if self._is_reported(itemset) and self._is_valuable(itemset)
        }

    def rules(self):
        """Return {(antecedent, consequent): (count, antecedent_count, consequent_count)}."""
        return {
            (tuple(sorted(antecedent)), tuple(sorted(itemset - antecedent))): (
                self.counts[itemset],
                self.counts[antecedent],
                self.counts[itemset - antecedent],
            )
            for itemset in map(frozenset, self.itemsets())
            for antecedent in iterate_proper_subsets(itemset)
            if self._is_rule(antecedent, itemset - antecedent)
        }

    def value(self, itemset):
        """Return the total value of the items of `itemset` in the baskets that contain it."""
        tids = [tid for tid, basket in self.baskets.items() if itemset <= basket]
        return sum(self.values[tid, item] for tid in tids for item in itemset)

    def best_simpler(self, antecedent, consequent):
        """Return the maximum confidence over non-empty proper subsets of `antecedent`, or -1."""
        confidences = (
            self.counts[subset | consequent] / self.counts[subset]
            for subset in iterate_proper_subsets(antecedent)
        )
        return max(confidences, default=-1)

    def _expand_item(self, item):
        """Return `item` and its ancestors, after applying `exclude`."""
        if item in self._excluded_items:
            return []
        names = (item, *self._taxonomy.get(item, ()))
        return [name for name in names if name not in self._excluded_items]

    def _count_itemsets(self):
        ancestor_pairs = [
            frozenset(pair)
            for item, ancestors in self._taxonomy.items()
            for pair in combinations((item, *ancestors), 2)
        ]
        counts = Counter()
        for basket, multiplicity in Counter(self.baskets.values()).items():
            for itemset in iterate_subsets(basket, min_size=0):
                has_ancestor_pair = any(pair <= itemset for pair in ancestor_pairs)
                if not has_ancestor_pair and self._satisfies_categories(itemset):
                    counts[itemset] += multiplicity
        return counts

    def _is_target(self, item):
        return item.startswith(f"{self.options['target']}=")

    def _satisfies_categories(self, itemset):
        def has_same_category(categories, first, second):
            return first in categories and categories[first] == categories.get(second)

        across, within = self.options["across"], self.options["within"]
        return not (across or within) or all(
            not (across and has_same_category(across, *pair))
            and (not within or has_same_category(within, *pair))
            for pair in combinations(itemset, 2)
        )

    def _satisfies_containing(self, itemset):
        containing = self.options["containing"]
        return containing is None or not itemset.isdisjoint(containing)

    def _satisfies_side_constraints(self, antecedent, consequent):
        options = self.options
        if options["target"] and (
            len(consequent) > 1
            or any(map(self._is_target, antecedent))
            or not self._is_target(*consequent)
        ):
            return False
        sides = ((antecedent, options["antecedent_in"]), (consequent, options["consequent_in"]))
        return len(consequent) <= (options["max_consequent"] or math.inf) and all(
            allowed_items is None or side <= set(allowed_items) for side, allowed_items in sides
        )

    def _is_frequent(self, count):
        return count >= self._min_count and count / self.n >= (self.options["min_support"] or 0)

    @cached_property
    def _min_count(self):
        options = self.options
        top_k_count = 1
        if options["top_itemsets"]:
            top_k_count = self._find_kth_count(options["top_itemsets"], options["min_length"] or 1)
        elif not options["min_support"] and not options["min_count"]:
            min_length = 1 if options["max_length"] == 1 else max(2, options["min_length"] or 1)
            top_k_count = max(2, self._find_kth_count(1000, min_length))
        return max(top_k_count, options["min_count"] or 1)

    def _is_valuable(self, itemset):
        return self._min_value == -math.inf or self.value(itemset) >= self._min_value

    @cached_property
    def _min_value(self):
        thresholds, k = [self.options["min_value"]], self.options["top_value"]
        if k:
            values = [
                self.value(itemset)
                for itemset in self.frequent
                if len(itemset) >= (self.options["min_length"] or 1)
                and self._is_top_k_candidate(itemset)
            ]
            thresholds += sorted(values, reverse=True)[k - 1 : k]
        return max((value for value in thresholds if value is not None), default=-math.inf)

    def _find_kth_count(self, k, min_length):
        counts = [
            count
            for itemset, count in self.counts.items()
            if len(itemset) >= min_length and self._is_top_k_candidate(itemset)
        ]
        return sorted(counts, reverse=True)[k - 1] if len(counts) >= k else 1

    def _is_top_k_candidate(self, itemset):
        """Test whether `max_length` and the item constraints allow `itemset` to give a result."""
        if len(itemset) > (self.options["max_length"] or math.inf):
            return False
        if not self._satisfies_containing(itemset):
            return False
        if all(self.options[name] is None for name in ("antecedent_in", "consequent_in", "target")):
            return True
        return any(
            self._satisfies_side_constraints(antecedent, itemset - antecedent)
            for antecedent in iterate_proper_subsets(itemset)
        )

    def _is_reported(self, itemset):
        if (
            self.options["min_customers"]
            and self.count_customers(itemset) < self.options["min_customers"]
        ):
            return False
        options, counts = self.options, self.counts
        if not (options["min_length"] or 1) <= len(itemset) <= (options["max_length"] or math.inf):
            return False
        if not self._satisfies_containing(itemset):
            return False
        supersets = (other for other in self.frequent if itemset < other)
        if options["kind"] == "closed":
            return all(counts[superset] != counts[itemset] for superset in supersets)
        if options["kind"] == "maximal":
            return not any(supersets)
        if options["kind"] == "generators":
            subsets = iterate_proper_subsets(itemset, min_size=0)
            return all(counts[subset] > counts[itemset] for subset in subsets)
        return True

    def _is_rule(self, antecedent, consequent):
        options = self.options
        count = self.counts[antecedent | consequent]
        antecedent_count, consequent_count = self.counts[antecedent], self.counts[consequent]
        confidence = count / antecedent_count
        has_threshold = any(options[name] is not None for name in _RULE_THRESHOLDS)
        if confidence < ((options["min_confidence"] or 0) if has_threshold else 0.1):
            return False
        if count * self.n / (antecedent_count * consequent_count) < (options["min_lift"] or 0):
            return False
        if not self._satisfies_side_constraints(antecedent, consequent):
            return False
        if options["non_redundant"] and self.best_simpler(antecedent, consequent) >= confidence:
            return False
        if options["min_improvement"] is not None:
            baseline = max(self.best_simpler(antecedent, consequent), consequent_count / self.n)
            if confidence - baseline < options["min_improvement"]:
                return False
        if options["alpha"] or options["productive"]:
            return self._is_significant(antecedent, consequent)
        return True

    def count_customers(self, itemset):
        return len(
            {self._get_customer(tid) for tid, items in self.baskets.items() if itemset <= items}
        )

    def compute_expected_count(self, antecedent, consequent):
        probabilities = self._compute_probabilities(consequent)
        expected = sum(
            probabilities[tid] for tid, items in self.baskets.items() if antecedent <= items
        )
        return min(expected, self.counts[antecedent])

    def _get_customer(self, tid):
        source_tid = tid[0] if self.options["weight"] else tid
        customer = (self.options["customer"] or {}).get(source_tid)
        return ("basket", tid) if customer is None else ("customer", customer)

    @property
    def _uses_basket_sizes(self):
        default = "independence" if self.options["target"] else "basket_size"
        return (self.options["null_model"] or default) == "basket_size"

    def _compute_probabilities(self, consequent):
        """Return {tid: the probability that the basket contains `consequent` by chance}."""
        if consequent not in self._probabilities:
            sizes = self.sizes if self._uses_basket_sizes else dict.fromkeys(self.baskets, 1)
            histogram = Counter(sizes.values())
            rates = [solve_rate(histogram, self.counts[frozenset([item])]) for item in consequent]
            products = {s: math.prod(-math.expm1(-rate * s) for rate in rates) for s in histogram}
            scale = self.counts[consequent] / sum(n * products[s] for s, n in histogram.items())
            self._probabilities[consequent] = {t: scale * products[s] for t, s in sizes.items()}
        return self._probabilities[consequent]

    def _is_significant(self, antecedent, consequent):
        """Apply every test, with a Bonferroni correction per rule length."""
        options, counts, itemset = self.options, self.counts, antecedent | consequent
        length, item_count = len(itemset), len(set().union(*self.baskets.values()))
        possible_rule_count = math.comb(item_count, length) * (2**length - 2)
        level = Fraction(options["alpha"] or 0.05) / 2 ** (length - 1) / possible_rule_count
        # A test is (left, right, base), and is restricted to the baskets that contain the base.
        own_test = (antecedent, consequent, frozenset())
        conditional_tests = [
            (itemset - {y}, frozenset([y]), itemset - {x, y})
            for x in (antecedent if options["productive"] else ())
            for y in consequent
        ]
        return all(
            compute_fisher_p_value(
                counts[itemset], counts[left], counts[base | right], counts[base]
            )
            <= level
            for left, right, base in conditional_tests + [own_test] * bool(options["alpha"])
        ) and all(self._rejects_null_model(*test, level) for test in [own_test, *conditional_tests])

    def _rejects_null_model(self, left, right, base, level):
        probabilities, count = self._compute_probabilities(right), self.counts[left | right]
        base_expected = sum(probabilities[t] for t, items in self.baskets.items() if base <= items)
        scale = self.counts[base | right] / base_expected
        residuals = defaultdict(float)
        for tid, items in self.baskets.items():
            if left <= items:
                residuals[self._get_customer(tid)] += (right <= items) - scale * probabilities[tid]
        expected = count - sum(residuals.values())
        if (
            self._uses_basket_sizes
            and bound_binomial_tail(count, self.counts[left], expected) > level
        ):
            return False
        if not self.options["customer"]:
            return True
        z = sum(residuals.values()) / math.sqrt(sum(r * r for r in residuals.values()) or 1)
        return z > 0 and bound_normal_tail(z) <= level

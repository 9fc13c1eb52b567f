"""A brute-force reference for sequential patterns, which shares no code with the miner.

A pattern is a tuple of steps, and a step is a sorted tuple of items.
"""

import itertools
import math
from collections import Counter, defaultdict


def count_items(pattern):
    return sum(map(len, pattern))


def group_steps(events):
    """Return the sorted (time, items) steps of (time, item) events."""
    items_by_time = defaultdict(set)
    for time, item in events:
        items_by_time[time].add(item)
    return sorted(items_by_time.items())


def group_sequences(rows):
    """Map each tid of (tid, time, item) rows to its steps."""
    events_by_tid = defaultdict(list)
    for tid, time, item in rows:
        events_by_tid[tid].append((time, item))
    return {tid: group_steps(events) for tid, events in events_by_tid.items()}


def may_follow(start, end, time, *, min_gap=None, max_gap=None, max_span=None):
    """Test whether a step at `time` may extend an occurrence from `start` to `end`."""
    return (
        time > end
        and (min_gap is None or time - end >= min_gap)
        and (max_gap is None or time - end <= max_gap)
        and (max_span is None or time - start <= max_span)
    )


def enumerate_occurrences(steps, *, anchor="any", max_length=None, max_step_size=None, **gaps):
    """Map each pattern of one sequence to the (start, end) times of its occurrences."""
    patterns_by_range, earlier_steps = defaultdict(set), set()
    for time, items in steps:
        subsets = {
            step
            for size in range(1, min(max_step_size or len(items), max_length or len(items)) + 1)
            for step in itertools.combinations(sorted(items), size)
        }
        for (start, end), prefixes in list(patterns_by_range.items()):
            if may_follow(start, end, time, **gaps):
                extended = ((*prefix, step) for prefix in prefixes for step in subsets)
                patterns_by_range[start, time].update(
                    pattern
                    for pattern in extended
                    if max_length is None or count_items(pattern) <= max_length
                )
        first_steps = subsets - earlier_steps if anchor == "first" else subsets
        start = None if gaps.get("max_span") is None else time  # only `max_span` needs the start
        patterns_by_range[start, time].update((step,) for step in first_steps)
        earlier_steps |= subsets
    occurrences = defaultdict(set)
    for time_range, patterns in patterns_by_range.items():
        for pattern in patterns:
            occurrences[pattern].add(time_range)
    return occurrences


def count_patterns(rows, min_count, weights=None, **constraints):
    """Return the count of each frequent pattern in `rows`, which are (tid, time, item) tuples."""
    counts = Counter()
    for tid, steps in group_sequences(rows).items():
        weight = weights[tid] if weights else 1
        counts.update(dict.fromkeys(enumerate_occurrences(steps, **constraints), weight))
    return {pattern: count for pattern, count in counts.items() if count >= min_count}


def is_subsequence(pattern, container):
    remaining_steps = iter(container)
    return all(any(set(step) <= set(other) for other in remaining_steps) for step in pattern)


def select_patterns(
    counts,
    *,
    kind="frequent",
    max_length=None,
    containing=None,
    antecedent_in=None,
    consequent_in=None,
):
    """Filter `counts`, which must not be limited by `max_length` unless `kind` is frequent."""

    def is_selected(pattern):
        earlier_items, last_items = set().union(*pattern[:-1]), set(pattern[-1])
        return (
            count_items(pattern) <= (max_length or math.inf)
            and (not containing or (earlier_items | last_items) & set(containing))
            and (not (antecedent_in or consequent_in) or len(pattern) > 1)
            and earlier_items <= set(antecedent_in or earlier_items)
            and last_items <= set(consequent_in or last_items)
            and (
                kind == "frequent"
                or not any(
                    (kind == "maximal" or count == counts[pattern])
                    and other != pattern
                    and is_subsequence(pattern, other)
                    for other, count in counts.items()
                )
            )
        )

    return {pattern: count for pattern, count in counts.items() if is_selected(pattern)}


def compute_expected_counts(rows, rules, weights=None, *, anchor="any", **gaps):
    """Map each (antecedent, consequent) of `rules` to its expected count."""
    max_length = max(count_items(antecedent) for antecedent, _ in rules)
    sequences = [
        (
            steps,
            weights[tid] if weights else 1,
            enumerate_occurrences(steps, anchor=anchor, max_length=max_length, **gaps),
        )
        for tid, steps in group_sequences(rows).items()
    ]
    all_steps = [(items, weight) for steps, weight, _ in sequences for _, items in steps]

    def solve_rate(consequent):
        step_count = sum(weight for items, weight in all_steps if items >= set(consequent))
        low, high = 0, 50
        for _ in range(50):
            rate = (low + high) / 2
            expected = sum(
                -weight * math.expm1(-rate * math.comb(len(items), len(consequent)))
                for items, weight in all_steps
            )
            low, high = (rate, high) if expected < step_count else (low, rate)
        return rate

    rates = {consequent: solve_rate(consequent) for consequent in {rule[1] for rule in rules}}
    expected_counts = Counter()
    for (antecedent, consequent), (steps, weight, occurrences) in itertools.product(
        rules, sequences
    ):
        exposure = sum(
            math.comb(len(items), len(consequent))
            for time, items in steps
            if any(may_follow(*ends, time, **gaps) for ends in occurrences.get(antecedent, ()))
        )
        expected_counts[antecedent, consequent] -= weight * math.expm1(
            -rates[consequent] * exposure
        )
    return expected_counts


def generate_rules(counts, sequence_count, min_confidence):
    """Map each (antecedent, consequent) to its measures, by result column."""
    rules = {}
    for pattern, count in counts.items():
        if len(pattern) > 1 and count / counts[pattern[:-1]] >= min_confidence:
            antecedent_count, consequent_count = counts[pattern[:-1]], counts[pattern[-1:]]
            rules[pattern[:-1], pattern[-1]] = {
                "count": count,
                "antecedent_count": antecedent_count,
                "consequent_count": consequent_count,
                "support": count / sequence_count,
                "confidence": count / antecedent_count,
                "lift": count * sequence_count / (antecedent_count * consequent_count),
            }
    return rules

"""The text of `explain`, in textbook notation: Ck for candidates and Lk for frequent itemsets."""

from collections.abc import Iterator
from itertools import groupby

from apriori_sql.mining.explain import (
    Explanation,
    Itemset,
    ItemsetOutcome,
    LevelTrace,
    RuleOutcome,
    take_first_per_key,
)
from apriori_sql.output.display import format_value
from apriori_sql.output.summary import format_count

# The rows recorded per outcome if `limit` is not set. A run that exceeds this size is large.
DEFAULT_SAMPLE_SIZE = 60
_LARGE_RUN_SAMPLE_SIZE = 5


def format_explanation(explanation: Explanation, *, truncate_large_run: bool) -> Iterator[str]:
    """Yield the output lines: the input totals, one section per level, and the rules."""
    levels, rules = explanation.levels, explanation.rules
    if truncate_large_run:
        has_large_level = any(level.totals.total() > len(level.sample) for level in levels)
        if has_large_level:
            levels = [level.truncate_sample(_LARGE_RUN_SAMPLE_SIZE) for level in levels]
        if has_large_level or any(rule.total > DEFAULT_SAMPLE_SIZE for rule in rules):
            rules = take_first_per_key(rules, _LARGE_RUN_SAMPLE_SIZE, lambda rule: rule.is_accepted)
    totals = explanation.totals
    min_count = totals.lowest_min_count or 1
    yield (
        f"{format_count(totals.basket_count, 'basket')}, "
        f"{format_count(totals.item_count, 'item')}. "
        f"An itemset is frequent in at least {format_count(min_count, 'basket')}."
    )
    for level in levels:
        yield ""
        yield f"Level {level.length}"
        if level.length > 1:
            yield from _format_join_and_prune(level)
        yield from _format_counts(level, min_count)
    yield ""
    yield from _format_rules(explanation, rules)


def _format_join_and_prune(level: LevelTrace) -> Iterator[str]:
    joined_count, pruned_count = level.totals.total(), level.totals["pruned"]
    yield f"  Join L{level.length - 1} with itself: {format_count(joined_count, 'itemset')}"
    yield from (f"    {_format_itemset(row.itemset)}" for row in level.sample)
    yield from _format_omitted_count(joined_count - len(level.sample))

    pruned = [row for row in level.sample if row.outcome == "pruned"]
    yield f"  Prune: {pruned_count:,} with an infrequent subset"
    yield from (
        f"    {_format_itemset(row.itemset)}  {_format_prune_reason(row)}" for row in pruned
    )
    yield from _format_omitted_count(pruned_count - len(pruned))


def _format_counts(level: LevelTrace, min_count: int) -> Iterator[str]:
    candidates = [row for row in level.sample if row.outcome != "pruned"]
    candidate_count = level.totals.total() - level.totals["pruned"]
    yield f"  Count C{level.length}: {format_count(candidate_count, 'candidate')}"
    itemset_width = max((len(_format_itemset(row.itemset)) for row in candidates), default=0)
    count_width = max((len(str(row.count)) for row in candidates), default=0)
    for row in candidates:
        itemset = _format_itemset(row.itemset)
        outcome = "frequent" if row.outcome == "frequent" else f"rejected, below {min_count}"
        yield f"    {itemset:<{itemset_width}}  {row.count:>{count_width}}  {outcome}"
    yield from _format_omitted_count(candidate_count - len(candidates))
    yield f"  L{level.length}: {format_count(level.totals['frequent'], 'frequent itemset')}"


def _format_rules(explanation: Explanation, rules: list[RuleOutcome]) -> Iterator[str]:
    options = explanation.options
    # Each sampled rule carries the total number of rules with the same outcome.
    pass_count = next((rule.total for rule in rules if rule.is_accepted), 0)
    fail_count = next((rule.total for rule in rules if not rule.is_accepted), 0)
    thresholds = f"confidence {options.confidence:g}"
    if options.min_lift is not None:
        thresholds += f" and lift {options.min_lift:g}"
    yield f"Rules at {thresholds}: {pass_count:,} pass, {fail_count:,} fail"
    for itemset, itemset_rules in groupby(rules, key=lambda rule: rule.itemset):
        rules_by_text = {
            f"{_format_itemset(rule.antecedent)} => {_format_itemset(rule.consequent)}": rule
            for rule in itemset_rules
        }
        width = max(map(len, rules_by_text))
        yield f"  From {_format_itemset(itemset)}"
        for text, rule in rules_by_text.items():
            confidence = rule.count / rule.antecedent_count
            measures = f"{rule.count}/{rule.antecedent_count} = {confidence:.2f}"
            if options.min_lift is not None:
                measures += f"  lift {rule.lift:.2f}"
            yield f"    {text:<{width}}  {measures}  {'passes' if rule.is_accepted else 'fails'}"
    yield from _format_omitted_count(pass_count + fail_count - len(rules))


def _format_prune_reason(pruned: ItemsetOutcome) -> str:
    subsets = [_format_itemset(subset) for subset in pruned.infrequent_subsets or ()]
    return f"{' and '.join(subsets)} {'is' if len(subsets) == 1 else 'are'} not frequent"


def _format_omitted_count(omitted_count: int) -> Iterator[str]:
    if omitted_count:
        yield f"    ... and {omitted_count:,} more"


def _format_itemset(itemset: Itemset) -> str:
    return f"{{{format_value(itemset)}}}"

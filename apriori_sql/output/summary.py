"""The summary of a run: input statistics, dropped rows, applied thresholds and result sizes."""

import math
import statistics
from dataclasses import dataclass
from typing import Any, Self

from apriori_sql.mining.load import LoadedSource, Totals
from apriori_sql.mining.pipeline import MiningRun
from apriori_sql.options.mining import (
    DEFAULT_ALPHA,
    DEFAULT_TOP_ITEMSETS,
    SearchOptions,
    has_rule_threshold,
)
from apriori_sql.sources.scan import Scan

_NULL_MODEL_DESCRIPTIONS = {
    "basket_size": "items fall into baskets at random, with basket sizes and item counts fixed",
    "independence": "items occur independently of each other and of the basket's size",
}
_EMPTY_FILTER_NOTE = "No row of the source passes `where`, so no basket was read."


@dataclass(frozen=True)
class Summary:
    """The statistics and thresholds of a run. `str()` formats them as sentences."""

    rows: int  # the row count after `where`
    rows_without_tid: int  # dropped
    rows_without_item: int  # their baskets are still counted
    large_baskets: int  # dropped for exceeding `max_basket_size`
    groups: int | None  # None without `by`
    baskets: int
    items: int
    min_support: float | None
    min_count: int | None  # the lowest count threshold applied to any group
    highest_min_count: int | None  # the highest count threshold applied to any group
    top_itemsets: int | None
    is_count_default: bool
    min_confidence: float
    is_confidence_default: bool
    min_lift: float | None
    alpha: float | None
    itemsets: int | None  # None until the itemsets are materialized
    rules: int | None  # None until the rules are materialized
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()  # how the source was read
    where_left_no_row: bool = False
    min_improvement: float | None = None
    productive: bool = False
    min_customers: int | None = None
    null_model: str | None = None  # None unless a test or a measure uses it
    customer: str | None = None  # the column of customers, if the call used one
    is_customer_inferred: bool = False
    customers: int | None = None  # a basket without a customer counts as one
    tested_rules: int | None = None  # known only if no rule was significant
    is_count_capped: bool = False  # ties left the default threshold with fewer itemsets
    ranked_length: int = 2  # the default threshold ranks the itemsets of at least this length
    # The lowest and the highest value threshold applied to any group.
    min_value: float | None = None
    highest_min_value: float | None = None
    top_value: int | None = None
    value_defaults: tuple[str, ...] = ()  # the defaults that a search by value applied

    @classmethod
    def from_run(cls, run: MiningRun, itemset_count: int | None, rule_count: int | None) -> Self:
        options = run.options
        return cls(
            **build_common_fields(run.loaded, run.totals, options),
            alpha=options.alpha,
            min_improvement=options.min_improvement,
            productive=options.productive,
            min_customers=options.min_customers,
            **build_chance_fields(run.loaded, options.uses_null_model),
            tested_rules=run.row_counts.get("tested"),
            is_count_capped=run.is_count_capped,
            ranked_length=options.default_ranked_length,
            min_value=run.min_values[0],
            highest_min_value=run.min_values[1],
            top_value=options.top_value,
            value_defaults=_list_value_defaults(run),
            itemsets=itemset_count,
            rules=rule_count,
            warnings=tuple(run.warnings),
        )

    def __str__(self) -> str:
        return "\n".join(self.build_sentences())

    def build_sentences(self, *, include_rules: bool = True) -> list[str]:
        """Describe the run. Without `include_rules`, report the itemset count instead of rules."""
        if self.where_left_no_row:
            return self.describe_input()
        sentences = [*self.describe_input(), self._describe_min_count(), self._describe_value()]
        if include_rules:
            sentences += [
                self._describe_rule_thresholds(),
                self.describe_null_model(),
                self._describe_rule_count(),
            ]
        elif self.itemsets is not None:
            sentences.append(f"Found {format_count(self.itemsets, 'itemset')}.")
        return [sentence for sentence in sentences if sentence]

    def describe_input(self) -> list[str]:
        if self.where_left_no_row:
            return [*self.notes, _EMPTY_FILTER_NOTE]
        baskets = format_count(self.baskets, "basket")
        if self.groups is not None:
            baskets += f" in {format_count(self.groups, 'group')}"
        items = format_count(self.items, "item")
        sentences = [*self.notes, f"Read {format_count(self.rows, 'row')}: {baskets}, {items}."]
        if self.rows_without_tid:
            sentences.append(f"Dropped {format_count(self.rows_without_tid, 'row')} with no tid.")
        if self.rows_without_item:
            rows = format_count(self.rows_without_item, "row")
            sentences.append(f"{rows} had no item; such baskets still count.")
        if self.large_baskets:
            large_baskets = format_count(self.large_baskets, "basket")
            sentences.append(f"Dropped {large_baskets} larger than `max_basket_size`.")
        if self.customer and self.is_customer_inferred:
            sentences.append(describe_inferred_customer(self.customer))
        return sentences

    def describe_null_model(self) -> str:
        if self.null_model is None:
            return ""
        tests_significance = self.alpha is not None or self.productive
        return describe_null_model(self.null_model, self.customer if tests_significance else None)

    def _describe_min_count(self) -> str:
        if self.min_count is None:
            return ""
        threshold = format_count(self.min_count, "basket")
        if self.highest_min_count != self.min_count:
            threshold = f"{self.min_count:,} to {self.highest_min_count:,} baskets, by group"
        if self.top_itemsets:
            threshold += f" (to keep the top {self.top_itemsets:,})"
        elif self.is_count_capped:
            threshold += (
                " (raised above a count at which too many itemsets are tied; "
                "set a lower `max_length`, or `min_count`, to get more)"
            )
        elif self.is_count_default:
            length = {1: "one", 2: "two"}.get(self.ranked_length, self.ranked_length)
            threshold += (
                f" (chosen to keep the top {DEFAULT_TOP_ITEMSETS:,} with {length} or more items; "
                "set `min_support` to change it)"
            )
        elif self.min_support:
            threshold += f" (support {self.min_support:g})"
        if self.min_customers:
            threshold += f" of at least {format_count(self.min_customers, 'customer')}"
        return f"Itemsets are in at least {threshold}."

    def _describe_value(self) -> str:
        sentences = []
        if self.min_value is not None:
            threshold = f"{self.min_value:,.15g}"
            if self.highest_min_value != self.min_value:
                threshold += f" to {self.highest_min_value:,.15g}, by group"
            if self.top_value:
                threshold += f" (to keep the top {self.top_value:,} by value)"
            sentences.append(f"Itemsets have a value of at least {threshold}.")
        elif self.top_value:
            sentences.append(f"Fewer than {self.top_value:,} itemsets qualify, so all are kept.")
        if self.value_defaults:
            sentences.append(f"Mining by value defaults to {' and '.join(self.value_defaults)}.")
        return " ".join(sentences)

    def _describe_rule_thresholds(self) -> str:
        conditions = []
        if self.min_confidence:
            hint = " (the default; set `min_confidence`)" if self.is_confidence_default else ""
            conditions.append(f"confidence of at least {self.min_confidence:g}{hint}")
        if self.min_lift is not None:
            conditions.append(f"lift of at least {self.min_lift:g}")
        if self.min_improvement is not None:
            conditions.append(f"an improvement of at least {self.min_improvement:g}")
        if self.productive:
            conditions.append("no item that fails to contribute")
        if self.alpha:
            conditions.append(
                f"a positive association at level {self.alpha:g}, corrected for the search"
            )
        if not conditions:
            return ""
        sentence = f"Rules have {' and '.join(conditions)}."
        if (self.alpha or self.productive) and not self.min_confidence:
            sentence += " No minimum confidence applies; set `min_confidence` for one."
        return sentence

    def _describe_rule_count(self) -> str:
        if self.rules is None:
            return ""
        if self.rules:
            return f"Found {format_count(self.rules, 'rule')}."
        if self.tested_rules == 0:
            return (
                "Found no rule: none reaches the thresholds, so nothing was tested. A lower "
                "`min_support` or `min_confidence` may give rules to test."
            )
        if self.tested_rules:
            level = (self.alpha or DEFAULT_ALPHA) / 2 / max(self.items * (self.items - 1), 1)
            shortage = describe_customer_shortage(self.customers, level)
            cause = shortage or "no positive association is stronger than chance"
            return f"Found no rule among {self.tested_rules:,} tested: {cause}."
        thresholds = "a lower `min_support` or `min_confidence`"
        if self.top_value:
            thresholds = "a higher `top_value`, a lower `min_count` or `min_confidence`"
        elif self.min_value is not None:
            thresholds = "a lower `min_value`, `min_count` or `min_confidence`"
        return f"Found no rule; {thresholds}, or fewer limits on lengths and items, may find some."


def _list_value_defaults(run: MiningRun) -> tuple[str, ...]:
    return tuple(
        f"`{name}` {getattr(run.context.settings, name)}"
        for name in ("min_count", "max_length")
        if run.options.mines_by_value and getattr(run.options, name) is None
    )


def build_common_fields(
    loaded: LoadedSource, totals: Totals, options: SearchOptions
) -> dict[str, Any]:
    """Return the `Summary` fields that itemset runs and sequence runs compute identically."""
    scan = loaded.scan
    return {
        "rows": scan.row_count,
        "rows_without_tid": scan.rows_without_tid,
        "rows_without_item": scan.rows_without_item,
        "large_baskets": loaded.oversized_basket_count,
        "groups": totals.group_count if options.by else None,
        "baskets": totals.basket_count,
        "items": totals.item_count,
        "min_support": options.min_support,
        "min_count": totals.lowest_min_count,
        "highest_min_count": totals.highest_min_count,
        "top_itemsets": options.top_itemsets,
        "min_confidence": options.confidence,
        "is_confidence_default": not has_rule_threshold(vars(options)),
        "is_count_default": not options.has_threshold,
        "min_lift": options.min_lift,
        "notes": scan.notes,
        "where_left_no_row": scan.is_emptied_by_where,
    }


def build_chance_fields(loaded: LoadedSource, uses_null_model: bool) -> dict[str, Any]:
    """Return the `Summary` fields that say what chance means."""
    null_model = "basket_size" if loaded.context.settings.uses_basket_sizes else "independence"
    customers = loaded.customers
    return {
        "null_model": null_model if uses_null_model else None,
        "customer": customers.column if customers else None,
        "is_customer_inferred": bool(customers and customers.is_inferred),
        "customers": customers.count if customers else None,
    }


def describe_null_model(null_model: str, customer_column: str | None) -> str:
    sentence = f"Chance means that {_NULL_MODEL_DESCRIPTIONS[null_model]}"
    if customer_column:
        sentence += f", and each customer in {customer_column!r} is one independent unit"
    return f"{sentence}."


def describe_inferred_customer(column: str) -> str:
    return f"Inferred `customer` {column!r}; `customer=False` ignores that column."


def describe_customer_shortage(customer_count: int | None, level: float) -> str:
    """Return a clause if the customer statistic, at most the root of the count, cannot pass."""
    required_count = math.ceil(statistics.NormalDist().inv_cdf(min(level, 0.5)) ** 2)
    if customer_count is None or customer_count >= required_count:
        return ""
    return (
        f"a significant result needs at least {required_count:,} customers, and the data has "
        f"{customer_count:,}"
    )


def get_source_notes(scan: Scan) -> tuple[str, ...]:
    """Return the notes on how the source was read, for the functions that have no `Summary`."""
    return (*scan.notes, _EMPTY_FILTER_NOTE) if scan.is_emptied_by_where else scan.notes


def format_count(count: int, noun: str) -> str:
    """Return text such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

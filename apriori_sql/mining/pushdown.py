"""Reduce the search when every result must contain one of a set of required items.

`containing`, `antecedent_in`, `consequent_in` and `target` define such items. If few baskets
contain one, only those baskets are searched, and phases/lattice.py recounts the other itemsets.
Otherwise the required items are ordered last, and mining/filter_required_classes.sql removes each
prefix class that none of them extends.
"""

import dataclasses

from apriori_sql.mining.search import RunContext
from apriori_sql.phases.encode import Transactions, count_items
from apriori_sql.sqlgen import step


def push_down_required_items(
    context: RunContext, data: Transactions, *, for_rules: bool
) -> tuple[RunContext, Transactions]:
    """Return the context and the transactions to search."""
    settings = context.settings
    limits_sides = for_rules and settings.limits_sides
    if not (settings.has_containing or limits_sides):
        return context, data
    filtered = None if data.masked_items else _filter_baskets(context, data)
    filters_baskets = filtered is not None
    search_context = context.replace_settings(
        has_required=True,
        filters_baskets=filters_baskets,
        may_filter_baskets=filters_baskets,
        orders_required_last=not filters_baskets,
        may_order_required_last=not filters_baskets,
        # Whether an itemset is closed or maximal also depends on items that no rule may contain.
        rule_items_only=limits_sides and not settings.needs_supersets,
    )
    return search_context, filtered or data


def _filter_baskets(context: RunContext, data: Transactions) -> Transactions | None:
    """Return the baskets with a required item, or None if searching only those is not faster."""
    db = context.db
    basket_items = db.materialize(
        step.mining.filter_required_baskets(
            basket_items=data.basket_items, item_counts=data.item_counts
        )
    )
    decision = step.mining.should_filter_baskets(
        item_counts=data.item_counts,
        filtered_row_count=db.count_rows(basket_items),
        total_row_count=db.count_rows(data.basket_items),
        max_row_share=context.tuning.max_filtered_share,
        min_item_count=context.tuning.min_items_to_filter,
    )
    if not db.read_row(decision)["should_filter"]:
        return None
    item_counts = count_items(context, basket_items, data.labels)
    return dataclasses.replace(data, basket_items=basket_items, item_counts=item_counts)

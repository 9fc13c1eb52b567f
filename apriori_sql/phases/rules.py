"""Generate association rules from the lattice."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple, Protocol

from apriori_sql import measures
from apriori_sql.phases import lookup, significance
from apriori_sql.phases.context import Context
from apriori_sql.phases.lattice import (
    Lattice,
    SearchResult,
    link_subsets,
    recount_lattice,
    select_itemsets,
)
from apriori_sql.sqlgen import (
    Table,
    Value,
    any_of,
    columns_if,
    is_set,
    negate_condition,
    step,
)


class RuleLimit(Protocol):
    """Enforces `max_rules`; see mining/limits.py and macros/limits.py.

    A check returns its table, because a macro raises its error only when that table is read.
    """

    @property
    def row_limit(self) -> Value:
        """The LIMIT that stops the generation of rules just past `max_rules`."""

    def check_lower_bound(self, table: Table, selected: Table) -> Table:
        """Fail if the `selected` itemsets are certain to produce too many rules."""

    def check_count(self, splits: Table) -> Table:
        """Fail if there are too many splits."""


class RuleTables(NamedTuple):
    output: Table
    untested: Table  # the rules before `alpha`, `productive` and `min_customers`


def generate_rules(
    context: Context, result: SearchResult, create_limit: Callable[[Lattice], RuleLimit]
) -> RuleTables:
    """Split each itemset into confident rules, filter them, and add their public columns."""
    db, settings = context.db, context.settings
    # The lattice is unchanged unless constraint pushdown filtered the baskets.
    lattice = recount_lattice(context, result.lattice, result.data)
    limit = create_limit(lattice)

    selected, subsets = _select_itemsets(context, lattice, limit)
    confident = step.rules.split_itemsets(
        settings, selected=selected, subsets=subsets, row_limit=limit.row_limit
    )
    splits = limit.check_count(db.materialize(confident))
    rules: Table = step.rules.decode_rules(
        settings, splits=splits, lattice=lattice.itemsets, groups=lattice.groups, subsets=subsets
    )
    rules = _filter_by_measures(context, rules, splits, subsets)
    data, items, itemsets = result.data, lattice.items, lattice.itemsets
    # Under the default options, both calls return their input.
    tested = significance.filter_significant_rules(context, data, items, itemsets, rules, subsets)
    counted = significance.add_customer_counts(context, data, items, itemsets, tested, "itemset_id")
    result = dataclasses.replace(result, lattice=lattice)
    return RuleTables(_add_public_columns(context, result, counted, splits), untested=rules)


def _select_itemsets(context: Context, lattice: Lattice, limit: RuleLimit) -> tuple[Table, Table]:
    """Return the itemsets to split, and the links from every itemset to its subsets."""
    db, settings = context.db, context.settings
    requested = select_itemsets(context, lattice)
    # There are many links, so the limit is checked first, unless `kind` needs them for selection.
    checked = db.apply_if(
        negate_condition(settings.has_kind),
        lambda: limit.check_lower_bound(lattice.itemsets, requested),
        lattice.itemsets,
    )
    subsets = link_subsets(context, dataclasses.replace(lattice, itemsets=checked))

    def filter_kind() -> Table:
        selected = step.lattice.filter_kind(settings, selected=requested, subsets=subsets)
        return limit.check_lower_bound(selected, selected)

    return db.apply_if(settings.has_kind, filter_kind, requested), subsets


def _filter_by_measures(context: Context, rules: Table, splits: Table, subsets: Table) -> Table:
    """Apply `min_lift`, `min_improvement` and `non_redundant`."""
    db, settings = context.db, context.settings

    def apply_threshold(rules: Table, measure: measures.Measure, threshold: Value) -> Table:
        return db.apply_if(
            is_set(threshold),
            lambda: step.rules.filter_by_measure(
                rules=rules, measure=measure.render_formula(db.dialect), threshold=threshold
            ),
            rules,
        )

    above_lift = apply_threshold(rules, measures.LIFT, settings.min_lift)

    def compare_with_simpler() -> Table:
        simpler = db.materialize(step.rules.simpler_confidences(splits=splits, subsets=subsets))
        compared = step.rules.add_simpler_confidence(settings, rules=above_lift, simpler=simpler)
        return apply_threshold(compared, measures.IMPROVEMENT, settings.min_improvement)

    needs_simpler = any_of(settings.non_redundant, settings.has_improvement)
    return db.apply_if(needs_simpler, compare_with_simpler, above_lift)


def _add_public_columns(
    context: Context, result: SearchResult, rules: Table, splits: Table
) -> Table:
    """Add the measures, and the labels and values if their options are set."""
    db, settings, lattice = context.db, context.settings, result.lattice

    def add_labels() -> Table:
        label_lists = step.lattice.label_lists(lattice=lattice.itemsets, labels=result.data.labels)
        return step.rules.add_rule_labels(rules=rules, label_lists=label_lists)

    labelled = db.apply_if(settings.has_label, add_labels, rules)

    def look_up_values() -> Table:
        itemsets = db.materialize(step.rules.rule_itemsets(lattice=lattice.itemsets, splits=splits))
        item_values = lookup.sum_item_values(context, result.values, itemsets)
        totals = db.materialize(step.lattice.sum_range_values(settings, range_values=item_values))
        valued = step.rules.add_rule_values(rules=labelled, itemset_values=totals)
        return db.apply_if(
            settings.has_incremental_value,
            lambda: step.rules.add_consequent_value(
                rules=db.materialize(valued),
                items=result.values.item_covers.items,
                range_values=item_values,
            ),
            valued,
        )

    def add_values() -> Table:
        from_search = step.rules.add_rule_values(rules=labelled, itemset_values=lattice.valuable)
        return db.apply_if(settings.looks_up_values, look_up_values, from_search)

    return step.rules.output_rules(
        settings,
        rules=db.apply_if(settings.has_value, add_values, labelled),
        groups=lattice.groups,
        more_columns=columns_if(
            (settings.has_label, "rules.antecedent_labels, rules.consequent_labels"),
            (settings.has_value, "rules.value"),
            (settings.has_customer_count, "rules.customer_count"),
        ),
    )

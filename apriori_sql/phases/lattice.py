"""The lattice of frequent itemsets, and the public itemsets that are selected from it."""

import dataclasses
from dataclasses import dataclass

from apriori_sql.phases import lookup, significance
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions, encode_transactions
from apriori_sql.sqlgen import ABSENT, Condition, Table, columns_if, step


@dataclass(frozen=True)
class Lattice:
    """Every frequent itemset, as a sorted list of the source's items."""

    itemsets: Table
    items: Table
    groups: Table
    # A search of filtered baskets undercounts the itemsets without a required item. These are
    # `filters_baskets` and `may_filter_baskets` of that search's settings.
    is_undercounted: Condition
    may_be_undercounted: Condition
    valuable: Table = ABSENT  # after a search by value: the itemsets that reach min_value


@dataclass(frozen=True)
class SearchResult:
    """The tables from which itemsets and rules are generated."""

    lattice: Lattice
    data: Transactions
    values: lookup.ItemValues


def recount_lattice(context: Context, lattice: Lattice, data: Transactions) -> Lattice:
    """Return the lattice with every count taken from the whole `data`."""
    db = context.db

    def recount_itemsets() -> Table:
        encoded = encode_transactions(context, data, only_if=lattice.is_undercounted)
        undercounted = db.materialize(
            step.lattice.undercounted_itemsets(
                lattice=db.filter_rows(lattice.itemsets, lattice.is_undercounted),
                items=lattice.items,
            )
        )
        item_covers = lookup.build_item_covers(context, encoded)
        counts = lookup.count_itemsets(context, item_covers, undercounted)
        return db.materialize(
            step.lattice.replace_counts(lattice=lattice.itemsets, itemset_counts=counts)
        )

    itemsets = db.apply_if(lattice.may_be_undercounted, recount_itemsets, lattice.itemsets)
    return dataclasses.replace(
        lattice, itemsets=itemsets, is_undercounted=False, may_be_undercounted=False
    )


def link_subsets(context: Context, lattice: Lattice) -> Table:
    """Link each itemset to its subsets with one item fewer."""
    return context.db.materialize(
        step.lattice.link_subsets(context.settings, lattice=lattice.itemsets, items=lattice.items)
    )


def select_itemsets(context: Context, lattice: Lattice) -> Table:
    """Apply the length limits, `containing` and the value threshold."""
    settings = context.settings
    selected = step.lattice.select_itemsets(settings, lattice=lattice.itemsets, items=lattice.items)
    return context.db.apply_if(
        settings.mines_by_value,
        lambda: step.value.select_valuable(selected=selected, valuable=lattice.valuable),
        selected,
    )


def generate_itemsets(context: Context, result: SearchResult) -> Table:
    """Select the itemsets that the options ask for, with their public columns."""
    db, settings, lattice = context.db, context.settings, result.lattice
    requested = select_itemsets(context, lattice)

    def filter_kind() -> Table:
        subsets = link_subsets(context, recount_lattice(context, lattice, result.data))
        return step.lattice.filter_kind(settings, selected=requested, subsets=subsets)

    of_kind = db.apply_if(settings.has_kind, filter_kind, requested)
    selected = significance.add_customer_counts(
        context, result.data, lattice.items, lattice.itemsets, of_kind, "id"
    )

    def add_labels() -> Table:
        label_lists = step.lattice.label_lists(lattice=selected, labels=result.data.labels)
        return step.lattice.add_itemset_labels(selected=selected, label_lists=label_lists)

    labelled = db.apply_if(settings.has_label, add_labels, selected)

    def add_values() -> Table:
        values = db.apply_if(
            settings.looks_up_values,
            lambda: lookup.sum_itemset_values(context, result.values, selected),
            lattice.valuable,
        )
        return step.lattice.add_itemset_values(selected=labelled, itemset_values=values)

    return step.lattice.output_itemsets(
        settings,
        selected=db.apply_if(settings.has_value, add_values, labelled),
        groups=lattice.groups,
        more_columns=columns_if(
            (settings.has_label, "selected.itemset_labels"),
            (settings.has_value, "selected.value"),
            (settings.has_customer_count, "selected.customer_count"),
        ),
    )

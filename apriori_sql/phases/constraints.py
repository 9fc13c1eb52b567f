"""Anti-monotone constraints: an itemset that violates one is removed with all its supersets."""

from dataclasses import dataclass

from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.sqlgen import Condition, Table, step


@dataclass(frozen=True)
class Constraints:
    """The lookup tables of `taxonomy`, `across` and `within`, each ABSENT without its option."""

    items: Table
    ancestor_pairs: Table
    across_categories: Table
    within_categories: Table

    def filter_itemsets(self, context: Context, itemsets: Table) -> Table:
        """Return the itemsets of a level that satisfy every constraint."""
        db, settings = context.db, context.settings
        unrelated = db.apply_if(
            settings.has_taxonomy,
            lambda: step.mining.remove_ancestor_pairs(
                itemsets=itemsets, ancestor_pairs=self.ancestor_pairs
            ),
            itemsets,
        )
        across = db.apply_if(
            settings.has_across,
            lambda: step.mining.filter_by_category(
                itemsets=unrelated, categories=self.across_categories, is_same=False
            ),
            unrelated,
        )
        within = db.apply_if(
            settings.has_within,
            lambda: step.mining.filter_by_category(
                itemsets=across, categories=self.within_categories, is_same=True
            ),
            across,
        )
        return db.apply_if(
            settings.may_order_required_last,
            lambda: step.mining.filter_required_classes(
                settings, itemsets=within, items=self.items
            ),
            within,
        )


def build_constraints(context: Context, data: Transactions, items: Table) -> Constraints:
    db, settings = context.db, context.settings

    def build_categories(is_enabled: Condition, attribute: Table) -> Table:
        categories = step.mining.item_categories(items=items, attribute=attribute)
        return db.apply_if(is_enabled, lambda: db.materialize(categories))

    return Constraints(
        items,
        db.apply_if(
            settings.has_taxonomy,
            lambda: db.materialize(step.mining.ancestor_pairs(ancestry=data.ancestry, items=items)),
        ),
        build_categories(settings.has_across, data.across),
        build_categories(settings.has_within, data.within),
    )


def build_value_thresholds(context: Context, data: Transactions) -> Table:
    """Return each group's `min_value`, or ABSENT unless the search is by value."""
    db, settings = context.db, context.settings
    thresholds = step.value.initial_thresholds(settings, groups=data.groups)
    return db.apply_if(settings.mines_by_value, lambda: db.materialize(thresholds))

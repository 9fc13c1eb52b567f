"""The state that stays constant during a run, and during one search of that run."""

import math
from dataclasses import dataclass

from apriori_sql.engines.workspace import Workspace
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.input import InputOptions
from apriori_sql.phases.constraints import Constraints, build_constraints, build_value_thresholds
from apriori_sql.phases.context import Context, Settings
from apriori_sql.phases.encode import Transactions, number_items
from apriori_sql.phases.lookup import BLOCK_SIZE
from apriori_sql.sqlgen import Sql, Table, step


class RunSettings(Settings):
    """In Python no setting depends on a macro parameter. The search branches on these."""

    is_grouped: bool
    is_weighted: bool
    has_taxonomy: bool
    has_customer: bool
    has_customer_count: bool
    uses_basket_sizes: bool
    needs_null_model: bool
    has_containing: bool
    has_constraints: bool
    has_required: bool
    mines_by_value: bool
    filters_baskets: bool
    limits_consequents: bool
    limits_sides: bool
    needs_supersets: bool
    max_length: int | None
    max_search_length: int
    max_itemsets: int
    max_rules: int


@dataclass(frozen=True)
class RunContext(Context):
    """The context of a call from Python: each step runs at once, and sizes are read back."""

    db: Workspace
    settings: RunSettings
    tuning: Tuning
    # For error messages.
    options: InputOptions
    group_names: tuple[str, ...]

    def plan_block_ranges(
        self, itemset_items: Table, covers: Table, all_baskets: Table | None
    ) -> list[tuple[int, int]]:
        size = self.db.read_row(
            step.lattice.measure_lookup(itemset_items=itemset_items, covers=covers)
        )
        range_count = max(1, math.ceil(size["cover_rows"] / self.tuning.cover_rows_per_range))
        basket_count = self.db.count_rows(all_baskets) if all_baskets else 0
        block_count = max(size["block_count"], math.ceil(basket_count / BLOCK_SIZE))
        width = min(math.ceil(block_count / range_count), self.tuning.blocks_per_range)
        return [(first, first + width - 1) for first in range(0, block_count, width)]

    def get_basket_number(self, baskets: Table) -> Sql:
        fits_32_bits = self.db.count_rows(baskets) <= 2**30
        return Sql("CAST(baskets.basket AS INT)" if fits_32_bits else "baskets.basket")

    def release_tables(self, *tables: Table) -> None:
        self.db.drop_tables(*tables)


@dataclass(frozen=True)
class BasketValues:
    """The tables from which counting/values.py computes the values and bounds of every level."""

    items: Table
    thresholds: Table
    item_values: Table
    top_values: Table


@dataclass(frozen=True)
class Search(RunContext):
    """A run context with the transactions to search."""

    data: Transactions
    items: Table  # the items that may be frequent, numbered from rarest to most frequent
    constraints: Constraints
    keeps_basket_items: bool  # if False, level 1 drops `data.basket_items` after reading it
    # Lower bounds may count itemsets up to this length. 0 disables them.
    max_bound_length: int
    value_thresholds: Table  # each group's min_value; ABSENT unless the search is by value
    basket_values: BasketValues | None = None  # set to share them among several searches

    @property
    def keeps_candidate_counts(self) -> bool:
        return self.settings.mines_by_value or not self.tuning.uses_optimizations

    def retain_counts(self, counts: Table, frequent: Table) -> Table:
        if self.settings.mines_by_value:  # later itemsets reuse the ids of the other candidates
            counts = step.counting.filter_joinable(input_rows=counts, frequent=frequent)
        return self.db.materialize(counts)

    def filter_constraints(self, itemsets: Table) -> Table:
        return self.constraints.filter_itemsets(self, itemsets)


def build_search(
    context: RunContext,
    data: Transactions,
    items: Table | None = None,
    *,
    keeps_basket_items: bool = True,
    value_thresholds: Table | None = None,
) -> Search:
    settings, items = context.settings, items or number_items(context, data)
    # The lower bounds assume that any frequent items can be combined.
    has_lower_bounds = not (settings.has_constraints or settings.mines_by_value)
    return Search(
        db=context.db,
        settings=settings,
        tuning=context.tuning,
        options=context.options,
        group_names=context.group_names,
        data=data,
        items=items,
        constraints=build_constraints(context, data, items),
        keeps_basket_items=keeps_basket_items,
        max_bound_length=settings.max_search_length if has_lower_bounds else 0,
        value_thresholds=value_thresholds or build_value_thresholds(context, data),
    )

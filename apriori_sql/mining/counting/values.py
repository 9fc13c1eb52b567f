"""Count by utility lists, as HUI-Miner does: an itemset keeps its value in each of its baskets.

Value is not anti-monotone, but a bound on it is: in each basket, the itemset's value plus the
highest item values that still fit into `max_length`. A candidate whose bound is below `min_value`
is treated as infrequent. The macros call the functions that take a plain `Context`.
"""

import dataclasses
from dataclasses import dataclass
from typing import Literal, Self

from apriori_sql.mining import limits
from apriori_sql.mining.counting import Candidates, Counter, SupportCounts
from apriori_sql.mining.level import Level, Partition
from apriori_sql.mining.search import BasketValues, RunContext, Search
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions, number_baskets
from apriori_sql.phases.lookup import ItemCovers, ItemValues
from apriori_sql.sqlgen import Sql, Table, Value, add_values, step, union_all


@dataclass(frozen=True)
class ValueCounter(Counter):
    """`rows` lag one level behind until `prepare_level`, so a filtered itemset never gets rows."""

    baskets: BasketValues

    def prepare_level(self, context: RunContext, level: Level) -> Self:
        baskets = self.baskets
        if level.value_thresholds:
            baskets = dataclasses.replace(baskets, thresholds=level.value_thresholds)
        if level.length == 1:
            rows = build_item_lists(context, baskets, level.frequent)
        else:
            rows = self._extend_within_limits(context, level)
        return dataclasses.replace(self, rows=rows, baskets=baskets)

    def estimate_distinct_pairs(self, context: RunContext, items: Level) -> float:
        return min(items.join_count, _count_occurrences(context, self.rows))

    def count_pairs(self, context: RunContext, partition: Partition, last_id: int) -> Table:
        in_partition = partition.contains_parent("a.id")
        return count_joined(context, self.baskets, self.rows, last_id, in_partition=in_partition)

    def count_support(self, context: RunContext, candidates: Candidates) -> SupportCounts:
        in_partition = candidates.partition.contains_parent("a.id")
        return SupportCounts(
            count_joined(
                context, self.baskets, self.rows, candidates.last_id, candidates.table, in_partition
            )
        )

    def build_next_counter(
        self, context: RunContext, candidates: Candidates, counts: SupportCounts, frequent: Table
    ) -> Counter:
        return self

    def merge_partitions(self, others: list[Counter]) -> Counter:
        return self

    def _extend_within_limits(self, context: RunContext, level: Level) -> Table:
        db, input_row_count = context.db, context.db.count_rows(self.baskets.item_values)

        def check_work(measure: limits.ValueWork, amount: float) -> None:
            limits.check_value_work(context, level.length + 1, measure, amount, input_row_count)

        check_work("candidates", level.join_count)
        size = step.value.count_list_rows(counts=level.candidate_counts, frequent=level.frequent)
        check_work("rows of utility lists", db.read_row(size)["row_count"])
        lists = extend_lists(context, self.baskets, self.rows, level.frequent, level.length)
        check_work("occurrences of candidates", _count_occurrences(context, lists))
        return lists


def _count_occurrences(context: RunContext, lists: Table) -> float:
    size = context.db.read_row(step.value.count_joined_occurrences(utility_lists=lists))
    return float(size["occurrence_count"])


def find_valuable_itemsets(search: Search, levels: list[Level]) -> Table:
    counts = union_all(*(level.candidate_counts for level in levels if level.candidate_counts))
    valuable = step.value.valuable_itemsets(counts=counts, thresholds=search.value_thresholds)
    return step.lattice.sum_range_values(search.settings, range_values=valuable)


def add_basket_values(search: Search) -> Search:
    baskets = read_basket_values(search, search.data, search.items, search.value_thresholds)
    return dataclasses.replace(search, basket_values=baskets)


def view_item_values(search: Search) -> ItemValues:
    """Return the tables for looking up values, which cost nothing unless a report reads them."""
    assert search.basket_values
    item_values = search.basket_values.item_values
    bits = step.counting.item_cover_bits(basket_item_ids=item_values)
    return ItemValues(item_values, ItemCovers(search.items, step.counting.pack_covers(bits=bits)))


def read_value_range(search: Search) -> tuple[float | None, float | None]:
    """Return the lowest and the highest `min_value` of the groups that have one."""
    if not search.settings.mines_by_value:
        return None, None
    row = search.db.read_row(step.value.measure_thresholds(thresholds=search.value_thresholds))
    return row["lowest"], row["highest"]


def read_basket_values(
    context: Context, data: Transactions, items: Table, thresholds: Table
) -> BasketValues:
    db = context.db
    baskets = number_baskets(db, data.baskets)
    exact_values = step.encode.basket_item_values(
        context.settings, basket_items=data.basket_items, items=items, baskets=baskets
    )
    item_values = db.materialize(
        step.value.item_values(
            basket_item_values=exact_values,
            baskets=baskets,
            basket=context.get_basket_number(baskets),
        )
    )
    top_values = step.value.top_basket_values(context.settings, item_values=item_values)
    return BasketValues(items, thresholds, item_values, db.materialize(top_values))


def count_items(context: Context, baskets: BasketValues) -> Table:
    """Return the frequent items whose bound reaches `min_value`."""
    occurrences = step.value.item_occurrences(
        item_values=baskets.item_values,
        items=baskets.items,
        bounds=_compute_bounds(context, baskets, length=1),
    )
    return _sum_occurrences(context, baskets, occurrences, last_id=0)


def build_item_lists(context: Context, baskets: BasketValues, frequent: Table) -> Table:
    """Return the utility lists of the items of level 1."""
    bounds = _compute_bounds(context, baskets, length=2)
    return context.db.materialize(
        step.value.item_utility_lists(
            item_values=baskets.item_values, frequent=frequent, bounds=bounds
        )
    )


def extend_lists(
    context: Context, baskets: BasketValues, parent_lists: Table, frequent: Table, length: Value
) -> Table:
    """Return the utility lists of the `frequent` itemsets, which have `length` items."""
    return context.db.materialize(
        step.value.extend_utility_lists(
            utility_lists=parent_lists,
            frequent=frequent,
            item_values=baskets.item_values,
            bounds=_compute_bounds(context, baskets, add_values(length, 1)),
        )
    )


def count_joined(
    context: Context,
    baskets: BasketValues,
    lists: Table,
    last_id: Value,
    candidates: Table | None = None,  # None for the pairs, which all pass the prune
    in_partition: Literal[True] | Sql = True,
) -> Table:
    """Return the frequent candidates whose bound reaches `min_value`."""
    occurrences = step.value.joined_occurrences(utility_lists=lists, in_partition=in_partition)
    if candidates:
        occurrences = step.value.filter_candidate_occurrences(
            occurrences=occurrences, candidates=candidates
        )
    return _sum_occurrences(context, baskets, occurrences, last_id)


def _compute_bounds(context: Context, baskets: BasketValues, length: Value) -> Table:
    return step.value.basket_bounds(context.settings, top_values=baskets.top_values, length=length)


def _sum_occurrences(
    context: Context, baskets: BasketValues, occurrences: Table, last_id: Value
) -> Table:
    return context.db.materialize(
        step.value.sum_occurrences(
            context.settings,
            occurrences=occurrences,
            items=baskets.items,
            thresholds=baskets.thresholds,
            last_id=last_id,
        )
    )

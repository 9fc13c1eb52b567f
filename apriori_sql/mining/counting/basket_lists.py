"""Aggregate each basket into a list of item ids, measure the lists, and merge identical ones."""

import dataclasses
import math
from dataclasses import dataclass

from apriori_sql.mining.search import RunContext, Search
from apriori_sql.mining.tuning import Tuning
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import encode_transactions, number_baskets
from apriori_sql.sqlgen import Builder, Query, Sql, Table, step, union_all

_LIST_OVERHEAD_ROWS = 8  # the memory of one list besides its elements, in rows
_BYTES_PER_LIST_ROW = 160  # of the memory limit, while lists are aggregated


@dataclass(frozen=True)
class Density:
    """The row of counting/measure_density.sql."""

    is_sparse: bool
    is_repetitive: bool
    max_distinct_pairs: float
    pair_occurrences: float
    weighted_occurrences: float
    row_count: float
    max_basket_size: float
    basket_count: int
    lowest_min_count: int
    id_limit: int  # exceeds every item id


@dataclass(frozen=True)
class BasketLists:
    """Steps read `id_limit` and `has_weights`."""

    table: Table
    density: Density
    has_weights: bool

    @property
    def id_limit(self) -> Sql:
        """A pair is the number first_item * id_limit + second_item. 32 bits group faster."""
        id_limit = self.density.id_limit
        return Sql(str(id_limit) if id_limit < 2**15 else f"CAST({id_limit} AS BIGINT)")


def build_basket_lists(search: Search) -> BasketLists:
    db, data, settings = search.db, search.data, search.settings
    basket_count = db.count_rows(data.baskets)
    range_count = count_ranges(search, db.count_rows(data.basket_items), basket_count)
    ranges: list[Table]
    if range_count == 1 and not settings.is_grouped:
        item_ids = step.counting.tid_item_ids(
            settings, basket_items=data.basket_items, items=search.items
        )
        ranges = [item_ids]
    else:
        numbered = encode_transactions(search, data, search.items).basket_items
        ranges = [db.filter_rows(numbered, c) for c in plan_ranges(basket_count, range_count)]
    table = union_all(
        *(db.materialize(step.counting.basket_lists(basket_item_ids=rows)) for rows in ranges)
    )
    return BasketLists(table, measure_density(search, table), settings.is_weighted)


def merge_identical_baskets(search: Search, lists: BasketLists) -> BasketLists:
    merged = step.counting.merge_basket_lists(basket_lists=lists.table)
    return dataclasses.replace(replace_table(search, lists, merged), has_weights=True)


def replace_table(search: Search, lists: BasketLists, table: Table) -> BasketLists:
    table = search.db.materialize(table)
    return dataclasses.replace(lists, table=table, density=measure_density(search, table))


def measure_density(search: Search, basket_lists: Table) -> Density:
    query = build_density_query(
        search, search.tuning, basket_lists, search.items, search.data.groups
    )
    return Density(**search.db.read_row(query))


def build_density_query(
    context: Context, tuning: Tuning, basket_lists: Table, items: Table, groups: Table
) -> Query:
    return step.counting.measure_density(
        context.settings,
        basket_lists=basket_lists,
        items=items,
        groups=groups,
        min_rows_to_merge=tuning.min_rows_to_merge,
        max_merged_share=tuning.max_merged_share,
    )


def unnest_with_positions(db: Builder, basket_lists: Table) -> Table:
    """Return the rows of the lists, with the baskets numbered as the bits of a cover."""
    baskets = number_baskets(db, step.counting.lists_as_baskets(basket_lists=basket_lists))
    return step.counting.unnest_numbered_baskets(baskets=baskets)


def count_ranges(context: RunContext, row_count: float, basket_count: int) -> int:
    """Return the number of basket ranges within the memory limit. DuckDB cannot spill lists."""
    memory_limit = context.db.engine.memory_limit
    if memory_limit is None:
        return 1
    max_rows = context.tuning.max_list_rows or memory_limit / _BYTES_PER_LIST_ROW
    return max(1, math.ceil((row_count + _LIST_OVERHEAD_ROWS * basket_count) / max_rows))


def plan_ranges(basket_count: int, range_count: int) -> list[Sql]:
    """Return conditions on `input_rows.basket`. The first and the last range are unbounded."""
    bounds = sorted({basket_count * index // range_count for index in range(1, range_count)})
    starts = ["TRUE", *(f"input_rows.basket >= {bound}" for bound in bounds)]
    ends = [*(f"input_rows.basket < {bound}" for bound in bounds), "TRUE"]
    return [Sql(f"{start} AND {end}") for start, end in zip(starts, ends, strict=True)]

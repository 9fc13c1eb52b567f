"""The first levels of a macro's search, from the same steps as mining/counting/.

One statement cannot read a size back and then choose a method. It contains every method, and the
input of each is filtered by the condition that selects it, so that all but one run on no rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from apriori_sql.mining.counting import basket_lists, pairs, projection, values
from apriori_sql.mining.counting.long_baskets import LongBaskets
from apriori_sql.mining.search import BasketValues
from apriori_sql.mining.tuning import Tuning
from apriori_sql.phases.constraints import Constraints, build_constraints, build_value_thresholds
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.phases.lookup import pack_item_covers
from apriori_sql.sqlgen import (
    Condition,
    CtePipeline,
    Sql,
    Table,
    Value,
    all_of,
    is_greater,
    negate_condition,
    step,
    union_all,
)

_BRANCH_COUNT = 4  # UNION ALL branches among which the first items of pairs are divided


@dataclass(frozen=True)
class MacroSearch(Context):
    db: CtePipeline
    tuning: Tuning
    data: Transactions
    items: Table
    constraints: Constraints
    basket_values: BasketValues  # read only in a search by value

    @property
    def mask_layout(self) -> projection.MaskLayout:
        """The number of items is unknown when the macro is written, so masks have a fixed width."""
        return projection.MaskLayout(self.tuning.max_mask_words, uses_chunks=True)

    def choose_by_value(self, by_value: Table, by_count: Table) -> Table:
        """Return the table for the kind of search that the arguments select."""
        return self.db.apply_if(self.settings.mines_by_value, lambda: by_value, by_count)

    def filter_frequent_items(self, counts: Table) -> Table:
        frequent = step.mining.frequent_items(
            self.settings, items=self.items, counts=counts, groups=self.data.groups
        )
        return self.db.materialize(self.constraints.filter_itemsets(self, frequent))

    def filter_frequent(self, parents: Table, candidate_counts: Table) -> Table:
        frequent = step.mining.filter_frequent(
            self.settings, candidate_counts=candidate_counts, parents=parents
        )
        return self.db.materialize(self.constraints.filter_itemsets(self, frequent))


def build_search(context: Context, tuning: Tuning, data: Transactions, items: Table) -> MacroSearch:
    assert isinstance(context.db, CtePipeline)
    constraints = build_constraints(context, data, items)
    thresholds = build_value_thresholds(context, data)
    basket_values = values.read_basket_values(context, data, items, thresholds)
    return MacroSearch(
        context.db, context.settings, tuning, data, items, constraints, basket_values
    )


def start_projection(search: MacroSearch, is_selected: Condition) -> tuple[Table, Table]:
    """Return the frequent items and the projection on them."""
    db, layout = search.db, search.mask_layout
    basket_items = db.filter_rows(search.data.basket_items, is_selected)
    baskets = projection.build_basket_masks(search, basket_items, search.items, layout.word_count)
    rows = db.materialize(
        step.counting.project_groups(
            search.settings, baskets=baskets, groups=search.data.groups, words=layout.word_count
        )
    )
    candidates = step.counting.item_candidates(items=search.items)
    frequent = search.filter_frequent_items(projection.count_extensions(rows, candidates, layout))
    extensible = db.filter_rows(frequent, is_greater(search.settings.max_search_length, 1))
    return frequent, projection.project_extensions(db, rows, extensible, layout)


def start_covers(search: MacroSearch, basket_item_ids: Table) -> tuple[Table, Table]:
    """Return the frequent items and their covers."""
    covers = pack_item_covers(search, basket_item_ids)
    return search.filter_frequent_items(step.counting.count_covers(covers=covers)), covers


def measure_density(search: MacroSearch, basket_item_ids: Table) -> Mapping[str, Sql]:
    # The query does not read the column of lists, so DuckDB does not aggregate it.
    lists = step.counting.basket_lists(basket_item_ids=basket_item_ids)
    return search.db.read_row(
        basket_lists.build_density_query(
            search, search.tuning, lists, search.items, search.data.groups
        )
    )


def merge_identical_baskets(search: MacroSearch, basket_item_ids: Table, only_if: Sql) -> Table:
    db = search.db
    lists = step.counting.basket_lists(basket_item_ids=db.filter_rows(basket_item_ids, only_if))
    merged = step.counting.merge_basket_lists(basket_lists=lists)
    unmerged = db.filter_rows(basket_item_ids, negate_condition(only_if))
    return db.materialize(union_all(basket_lists.unnest_with_positions(db, merged), unmerged))


@dataclass(frozen=True)
class _ListParameters:
    has_weights: Condition
    id_limit: int = 2**32  # exceeds every item id


@dataclass(frozen=True)
class BasketLists:
    """The baskets of the sparse start."""

    lists: Table
    long_baskets: LongBaskets
    density: Mapping[str, Sql]


def start_pairs(
    search: MacroSearch, basket_item_ids: Table, density: Mapping[str, Sql], has_weights: Condition
) -> tuple[Table, BasketLists]:
    """Return the counts of the items, and the baskets from which their pairs are counted."""
    db, tuning = search.db, search.tuning
    has_long_baskets = all_of(
        is_greater(density["pair_occurrences"], tuning.min_occurrences_for_long_baskets),
        is_greater(density["max_basket_size"], tuning.min_long_basket_size),
    )
    all_lists = db.materialize(
        step.counting.number_basket_lists(
            basket_lists=step.counting.basket_lists(basket_item_ids=basket_item_ids),
            basket=search.get_basket_number(basket_item_ids),
        )
    )
    long_baskets = db.materialize(
        step.counting.long_baskets(
            tuning,
            basket_lists=db.filter_rows(all_lists, has_long_baskets),
            items=search.items,
            groups=search.data.groups,
            pair_occurrences=density["pair_occurrences"],
        )
    )
    parameters = _ListParameters(has_weights)
    long = LongBaskets.from_lists(db, parameters, all_lists, long_baskets)
    lists = db.materialize(
        step.counting.remove_long_baskets(basket_lists=all_lists, long_baskets=long_baskets)
    )
    list_items = step.counting.unnest_basket_lists(basket_lists=lists)
    counts = step.counting.count_items(parameters, list_items=list_items)
    return long.add_item_counts(counts), BasketLists(lists, long, density)


def count_pairs(search: MacroSearch, baskets: BasketLists, items: Table, last_id: Value) -> Table:
    """Return the counts of the frequent pairs of the frequent `items`."""
    parameters, branches = baskets.long_baskets.parameters, []
    for branch in range(_BRANCH_COUNT):
        first_items = search.db.filter_rows(
            step.counting.unnest_basket_lists(basket_lists=baskets.lists),
            Sql(f"input_rows.item % {_BRANCH_COUNT} = {branch}"),
        )
        occurrences = step.counting.pair_occurrences(parameters, first_items=first_items)
        branches.append(step.counting.count_pairs(parameters, occurrences=occurrences))
    min_count = baskets.density["lowest_min_count"]
    counts = baskets.long_baskets.add_pair_counts(search.db, union_all(*branches), items, min_count)
    return step.counting.pair_counts(
        parameters,
        pairs=counts,
        frequent=items,
        last_id=last_id,
        lowest_min_count=min_count,
    )


def build_pair_counters(
    search: MacroSearch, baskets: BasketLists, frequent_pairs: Table
) -> tuple[Table, Table]:
    """Return the projection on the frequent pairs and their covers. One of the two is empty."""
    db, layout, long_baskets = search.db, search.mask_layout, baskets.long_baskets
    parameters = long_baskets.parameters
    joinable = db.materialize(step.counting.joinable_pairs(parameters, frequent=frequent_pairs))
    choice = step.counting.choose_counter_after_pairs(
        search.tuning, joinable_pairs=joinable, counter=search.settings.counter, position_cost=0
    )
    uses_projection = db.read_row(choice)["uses_projection"]

    lists, selected = (db.filter_rows(t, uses_projection) for t in (baskets.lists, joinable))
    ranges = [
        step.counting.pair_occurrences(
            parameters, first_items=pairs.select_first_items(lists, selected)
        ),
        long_baskets.select_occurrences(selected),
    ]
    first_items = projection.project_first_items(
        db, [union_all(*ranges)], selected, layout.word_count
    )
    projected = projection.project_extensions(db, first_items, selected, layout)

    uses_covers = negate_condition(uses_projection)
    lists, selected = (db.filter_rows(t, uses_covers) for t in (baskets.lists, joinable))
    occurrences = step.counting.pair_occurrences(
        parameters, first_items=pairs.position_first_items(db, lists, selected)
    )
    covers = pairs.pack_pair_covers(db, occurrences, selected)
    return projected, union_all(covers, long_baskets.intersect_covers(selected))

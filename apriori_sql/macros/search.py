"""The macros' search: the loop of mining/apriori.py as the rounds of one recursive statement.

    WITH RECURSIVE rounds AS (
      <the first level and its counters>
      UNION ALL
      <read a level from `rounds`, check the limits, join, prune, count, write the next level>
    )

A recursion passes on a single table, so a tag tells which table of `_State` a row belongs to.
"""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from apriori_sql.macros import counting, limits
from apriori_sql.macros.counting import MacroSearch
from apriori_sql.mining.counting import projection, values
from apriori_sql.mining.tuning import Tuning
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions, count_items, encode_transactions, number_items
from apriori_sql.phases.lattice import Lattice
from apriori_sql.sqlgen import (
    Condition,
    MaterializedTable,
    Sql,
    Table,
    Union,
    Value,
    all_of,
    any_of,
    is_greater,
    join_with_commas,
    negate_condition,
    step,
    union_all,
)

_PAIRS_PER_ITEMSET = 20  # a counted pair takes far less memory than an itemset
# Every row of the state has every column. The other columns are integers, and share the names
# number_0, number_1 and so on, which halves the size of a row.
_UNSHARED_COLUMNS = frozenset(
    {"id", "parent", "prefix", "item", "bit", "block", "weight", "is_extension"}
    | {"item_value", "value", "bound", "item_bound", "own_bound", "partial_bound", "max_bound"}
)


class _State(NamedTuple):
    """The tables that one round passes to the next. At most one of the counters has rows."""

    total: Table  # the number of itemsets in the previous levels
    frequent: Table
    projected: Table
    covers: Table
    # A search by value has these two tables instead of the previous two.
    parent_lists: Table  # the utility lists of the level before `frequent`
    counts: Table  # of `frequent`, with the values


_COUNT_TABLES = ("total", "frequent", "projected", "covers")
_VALUE_TABLES = ("total", "frequent", "parent_lists", "counts")


def search_lattice(
    context: Context, tuning: Tuning, data: Transactions, *, for_rules: Condition
) -> Lattice:
    context, data = _push_down_required_items(context, tuning, data, for_rules)
    search = counting.build_search(context, tuning, data, number_items(context, data))
    db, settings = search.db, search.settings
    tree, valuable = _build_tree(search)
    nodes = db.materialize(
        step.lattice.tree_nodes(tree=tree, items=search.items, groups=data.groups)
    )
    itemsets = step.lattice.expand_extensions(
        settings, nodes=limits.check_expanded_count(search, nodes)
    )
    return Lattice(
        db.materialize(search.choose_by_value(step.value.nodes_as_lattice(nodes=nodes), itemsets)),
        search.items,
        data.groups,
        is_undercounted=settings.filters_baskets,
        may_be_undercounted=settings.may_filter_baskets,
        valuable=step.lattice.sum_range_values(settings, range_values=valuable),
    )


def _push_down_required_items(
    context: Context, tuning: Tuning, data: Transactions, for_rules: Condition
) -> tuple[Context, Transactions]:
    """The decisions of mining/pushdown.py, as SQL conditions."""
    db, settings = context.db, context.settings
    limits_sides = all_of(for_rules, settings.limits_sides)
    has_required = any_of(settings.has_containing, limits_sides)
    required_baskets = step.mining.filter_required_baskets(
        basket_items=data.basket_items, item_counts=data.item_counts
    )
    filtered = db.apply_if(
        has_required,
        lambda: db.materialize(required_baskets),
        db.filter_rows(data.basket_items, False),
    )
    decision = step.mining.should_filter_baskets(
        item_counts=data.item_counts,
        filtered_row_count=db.count_rows(filtered),
        total_row_count=db.count_rows(data.basket_items),
        max_row_share=tuning.max_filtered_share,
        min_item_count=tuning.min_items_to_filter,
    )
    filters_baskets = all_of(has_required, db.read_row(decision)["should_filter"])
    selected = union_all(
        db.filter_rows(filtered, filters_baskets),
        db.filter_rows(data.basket_items, negate_condition(filters_baskets)),
    )
    basket_items = db.apply_if(has_required, lambda: db.materialize(selected), data.basket_items)
    item_counts = db.apply_if(
        has_required, lambda: count_items(context, basket_items, data.labels), data.item_counts
    )
    search_context = context.replace_settings(
        has_required=has_required,
        filters_baskets=filters_baskets,
        may_filter_baskets=has_required,
        orders_required_last=all_of(has_required, negate_condition(filters_baskets)),
        may_order_required_last=has_required,
        rule_items_only=all_of(limits_sides, negate_condition(settings.needs_supersets)),
    )
    return search_context, dataclasses.replace(
        data, basket_items=basket_items, item_counts=item_counts
    )


def _build_tree(search: MacroSearch) -> tuple[Table, Table]:
    """Return the frequent itemsets of all levels, and those that reach `min_value`."""
    db, data = search.db, search.data
    choice = projection.choose_projection(search, search.tuning, search.items, data.groups)
    uses_projection = db.read_row(choice)["uses_projection"]
    projected_items, projected = counting.start_projection(search, uses_projection)

    encoded = encode_transactions(
        search, data, search.items, only_if=negate_condition(uses_projection)
    )
    density = counting.measure_density(search, encoded.basket_items)
    merged = counting.merge_identical_baskets(
        search, encoded.basket_items, density["is_repetitive"]
    )
    dense_items, covers = counting.start_covers(
        search, db.filter_rows(merged, negate_condition(density["is_sparse"]))
    )

    # The sparse start counts its pairs before the first round, and so does a search by value.
    item_counts, baskets = counting.start_pairs(
        search, db.filter_rows(merged, density["is_sparse"]), density, has_weights=True
    )
    item_values = values.count_items(search, search.basket_values)
    sparse_items = search.filter_frequent_items(search.choose_by_value(item_values, item_counts))
    size_table, size = _measure_level(search, sparse_items, earlier_count=0)
    item_lists = values.build_item_lists(search, search.basket_values, sparse_items)
    max_pairs = db.materialize(
        search.choose_by_value(
            step.value.count_joined_occurrences(utility_lists=item_lists),
            step.macros.pair_count(pair_count=density["max_distinct_pairs"]),
        )
    )
    sparse_items = db.materialize(
        limits.check_level(
            search,
            sparse_items,
            search.items,
            size,
            checks_bound=True,
            candidate_count=Sql(
                f"least({size['join_count']}, {db.read_scalar(max_pairs, 'occurrence_count')})"
            ),
            candidates_per_itemset=_PAIRS_PER_ITEMSET,
        )
    )
    has_pairs = Sql(f"({db.count_rows(sparse_items)} > 0 AND {size['has_next']})")
    baskets = dataclasses.replace(baskets, lists=db.filter_rows(baskets.lists, has_pairs))
    pair_counts = counting.count_pairs(search, baskets, sparse_items, size["last_id"])
    pair_values = values.count_joined(
        search, search.basket_values, db.filter_rows(item_lists, has_pairs), size["last_id"]
    )
    pairs = search.filter_frequent(sparse_items, search.choose_by_value(pair_values, pair_counts))
    # The first round checks the limits too, but only after the pairs' counters have been built.
    extensible = _check_level(
        search,
        db.filter_rows(pairs, is_greater(search.settings.max_search_length, 2)),
        _measure_level(search, pairs, size["total_count"])[1],
    )
    projected_pairs, pair_covers = counting.build_pair_counters(search, baskets, extensible)

    first_state = _State(
        total=step.macros.carry_total(size=size_table),
        frequent=search.choose_by_value(pairs, union_all(projected_items, pairs, dense_items)),
        projected=union_all(projected, projected_pairs),
        covers=union_all(covers, pair_covers),
        parent_lists=item_lists,
        counts=step.counting.filter_joinable(input_rows=pair_values, frequent=pairs),
    )
    rounds = _repeat_rounds(search, first_state)
    first_counts = step.counting.filter_joinable(input_rows=item_values, frequent=sparse_items)
    valuable = step.value.valuable_itemsets(
        counts=union_all(first_counts, rounds.counts), thresholds=search.basket_values.thresholds
    )
    return db.materialize(union_all(sparse_items, rounds.frequent)), valuable


def _repeat_rounds(search: MacroSearch, first_state: _State) -> _State:
    """Return the rows of the first state and of all later rounds."""
    columns = _get_state_columns(search)
    round_db, previous_rows = search.db.open_recursion()
    state = _untag_rows(previous_rows, columns)
    round_search = dataclasses.replace(search, db=round_db)
    next_state = _build_next_state(round_search, state)
    rounds = search.db.close_recursion(
        _tag_rows(search, first_state, columns),
        previous_rows,
        round_db.render_select(_tag_rows(round_search, next_state, columns)),
    )
    # A search by value reads the rounds twice, so it stores them without their utility lists.
    is_result = Sql(f"input_rows.tag <> {_State._fields.index('parent_lists')}")
    stored = search.db.materialize(search.db.filter_rows(rounds, is_result))
    return _untag_rows(search.choose_by_value(stored, rounds), columns)


def _build_next_state(search: MacroSearch, state: _State) -> _State:
    db, settings, layout = search.db, search.settings, search.mask_layout
    earlier_count = Sql(
        f"(SELECT coalesce(sum(t.total_count), 0) FROM {db.get_name(state.total)} AS t)"
    )
    size_table, size = _measure_level(search, state.frequent, earlier_count)
    checked = _check_level(search, state.frequent, size)
    parents = db.materialize(db.filter_rows(checked, size["has_next"]))

    # Join. It is a view, because its rows may be too many to materialize.
    joined = db.as_view(step.mining.join_itemsets(frequent=parents, in_partition=True))

    # Prune.
    infrequent_subsets = step.mining.infrequent_subsets(
        joined=joined, frequent=db.as_build_side(parents, "fingerprint")
    )
    candidates = db.materialize(
        step.mining.prune_candidates(
            joined=joined, infrequent_subsets=infrequent_subsets, last_id=size["last_id"]
        )
    )

    # Count, with the counter that has rows.
    def select_candidates(counter_rows: Table) -> Table:
        return db.filter_rows(candidates, is_greater(db.count_rows(counter_rows), 0))

    def intersect_covers(itemsets: Table) -> Table:
        return step.counting.intersect_covers(
            candidates=itemsets, covers=state.covers, has_weights=True
        )

    counts = union_all(
        projection.count_extensions(state.projected, select_candidates(state.projected), layout),
        step.counting.count_covers(covers=intersect_covers(select_candidates(state.covers))),
    )
    candidate_counts = step.counting.candidate_counts(
        settings, candidates=candidates, parents=parents, counts=counts
    )
    lists, value_counts = _count_by_value(search, state, parents, candidates, size)
    frequent = search.filter_frequent(
        parents, search.choose_by_value(value_counts, candidate_counts)
    )

    is_extensible = Sql(f"{settings.max_search_length} > {size['length']} + 1")
    extensible = db.filter_rows(frequent, is_extensible)
    joinable = step.counting.filter_joinable(input_rows=candidates, frequent=extensible)
    return _State(
        total=step.macros.carry_total(size=size_table),
        frequent=frequent,
        projected=projection.project_extensions(db, state.projected, extensible, layout),
        covers=db.materialize(intersect_covers(joinable)),
        parent_lists=lists,
        counts=step.counting.filter_joinable(input_rows=value_counts, frequent=frequent),
    )


def _count_by_value(
    search: MacroSearch, state: _State, parents: Table, candidates: Table, size: Mapping[str, Sql]
) -> tuple[Table, Table]:
    """Return the utility lists of the parents, and the counts of the candidates."""
    db, baskets = search.db, search.basket_values
    row_count = db.read_row(step.value.count_list_rows(counts=state.counts, frequent=parents))
    parents = limits.check_value_work(
        search, parents, "rows of utility lists", row_count["row_count"], baskets.item_values
    )
    lists = values.extend_lists(search, baskets, state.parent_lists, parents, size["length"])
    work = db.read_row(step.value.count_joined_occurrences(utility_lists=lists))
    candidates = limits.check_value_work(
        search,
        candidates,
        "occurrences of candidates",
        work["occurrence_count"],
        baskets.item_values,
    )
    return lists, values.count_joined(search, baskets, lists, size["last_id"], candidates)


def _measure_level(
    search: MacroSearch, frequent: Table, earlier_count: Value
) -> tuple[MaterializedTable, Mapping[str, Sql]]:
    """Return the row of macros/level_size.sql, as a table and as scalar subqueries."""
    query = step.macros.level_size(
        search.settings,
        size=step.mining.measure_level(frequent=frequent),
        earlier_count=earlier_count,
    )
    table = search.db.materialize(query)
    return table, {
        column: search.db.read_scalar(table, column) for column in query.step.get_column_names()
    }


def _check_level(search: MacroSearch, frequent: Table, size: Mapping[str, Sql]) -> Table:
    return limits.check_level(
        search,
        frequent,
        search.items,
        size,
        checks_bound=is_greater(size["join_count"], search.tuning.small_join_count),
        candidate_count=size["join_count"],
    )


def _get_state_columns(search: MacroSearch) -> list[dict[str, str]]:
    """Return, for each table of `_State`, the name of each of its columns in the tagged rows."""

    def assign_names(columns: Sequence[str]) -> dict[str, str]:
        shared_names = (f"number_{index}" for index in itertools.count())
        return {name: name if name in _UNSHARED_COLUMNS else next(shared_names) for name in columns}

    return [
        assign_names(step.macros.carry_total.get_column_names()),
        assign_names(step.mining.filter_frequent.get_column_names()),
        assign_names(step.counting.merge_remainders.get_column_names(search.tuning.max_mask_words)),
        assign_names(step.counting.pack_covers.get_column_names()),
        assign_names(step.value.extend_utility_lists.get_column_names()),
        assign_names(step.value.sum_occurrences.get_column_names()),
    ]


def _tag_rows(search: MacroSearch, state: _State, columns: list[dict[str, str]]) -> Table:
    tagged = {
        name: step.macros.tag_rows(
            input_rows=table,
            tag=tag,
            columns=join_with_commas(f"input_rows.{a} AS {b}" for a, b in columns[tag].items()),
        )
        for tag, (name, table) in enumerate(state._asdict().items())
    }
    by_value, by_count = (
        Union(tuple(tagged[name] for name in names), by_name=True)
        for names in (_VALUE_TABLES, _COUNT_TABLES)
    )
    return search.choose_by_value(by_value, by_count)


def _untag_rows(rows: Table, columns: list[dict[str, str]]) -> _State:
    tables = (
        step.macros.untag_rows(
            state=rows,
            tag=tag,
            columns=join_with_commas(f"state.{b} AS {a}" for a, b in names.items()),
        )
        for tag, names in enumerate(columns)
    )
    return _State(*tables)

"""Level 1: choose the cheapest counter for the data, and count the single items with it."""

import dataclasses

from apriori_sql.mining.counting import Counter, basket_lists, pairs, projection, values
from apriori_sql.mining.counting.covers import CoverCounter
from apriori_sql.mining.level import Level, LevelStatistics, measure_level
from apriori_sql.mining.search import Search
from apriori_sql.mining.tuning import count_mask_words
from apriori_sql.phases.lookup import pack_item_covers
from apriori_sql.sqlgen import ABSENT, Table, step


def build_first_level(search: Search) -> tuple[Level, Counter | pairs.PairCounter]:
    """Return the frequent items, and the baskets in the form from which level 2 is counted.

    Small inputs use `CoverCounter`, the simplest counter.
    """
    data = search.data

    # Only utility lists hold values.
    if search.settings.mines_by_value:
        return _start_utility_lists(search)

    # Many baskets of few distinct items, such as a categorical table: projection.
    choice = search.db.read_row(
        projection.choose_projection(search, search.tuning, search.items, data.groups)
    )
    if data.masked_items or choice["uses_projection"]:
        return _start_projection(search, choice["mask_bits"])

    lists = basket_lists.build_basket_lists(search)
    _release_basket_items(search)
    if lists.density.is_repetitive:
        lists = basket_lists.merge_identical_baskets(search, lists)

    # Many distinct items and few of them in any basket, as in retail data: lists of pairs.
    if lists.density.is_sparse:
        counter = pairs.build_pair_counter(search, lists)
        level = _filter_frequent_items(search, counter.count_items())
        # Perfect extensions are listed too, so the cost is the occurrences and not the join.
        is_costly = counter.lists.density.pair_occurrences > search.tuning.rows_per_partition
        return dataclasses.replace(level, needs_bound_check=level.has_next and is_costly), counter

    # Otherwise covers, which have the lowest fixed cost and so also count small inputs.
    covers = pack_item_covers(search, basket_lists.unnest_with_positions(search.db, lists.table))
    level = _filter_frequent_items(search, step.counting.count_covers(covers=covers))
    return level, CoverCounter(covers, lists.has_weights)


def _start_utility_lists(search: Search) -> tuple[Level, Counter]:
    baskets = search.basket_values or values.read_basket_values(
        search, search.data, search.items, search.value_thresholds
    )
    _release_basket_items(search)
    baskets = dataclasses.replace(baskets, thresholds=search.value_thresholds)
    level = _filter_frequent_items(search, values.count_items(search, baskets))
    return level, values.ValueCounter(ABSENT, baskets)


def _start_projection(search: Search, mask_bits: int) -> tuple[Level, Counter]:
    db, data, word_count = search.db, search.data, count_mask_words(mask_bits)
    baskets = data.baskets
    if not data.masked_items:
        baskets = projection.build_basket_masks(search, data.basket_items, search.items, word_count)
    rows: Table = db.materialize(
        step.counting.project_groups(
            search.settings, baskets=baskets, groups=data.groups, words=word_count
        )
    )
    _release_basket_items(search)

    layout = projection.choose_layout(search, rows, mask_bits)
    candidates = step.counting.item_candidates(items=search.items)
    level = _filter_frequent_items(search, projection.count_extensions(rows, candidates, layout))
    if level.has_next:
        rows = projection.project_extensions(db, rows, level.frequent, layout)
    return level, projection.ProjectionCounter(rows, word_count)


def _filter_frequent_items(search: Search, counts: Table) -> Level:
    db = search.db
    frequent = step.mining.frequent_items(
        search.settings, items=search.items, counts=counts, groups=search.data.groups
    )
    statistics = LevelStatistics(length=1, joined=db.count_rows(search.items))
    level = measure_level(
        search, db.materialize(search.filter_constraints(frequent)), 0, statistics
    )
    if not search.keeps_candidate_counts:
        return level
    return dataclasses.replace(level, candidate_counts=search.retain_counts(counts, level.frequent))


def _release_basket_items(search: Search) -> None:
    if not search.keeps_basket_items:
        search.release_tables(search.data.basket_items, search.data.baskets)

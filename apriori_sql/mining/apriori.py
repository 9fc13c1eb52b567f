"""Apriori's level-wise loop: join, prune, count, until no itemset can be extended."""

import functools
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from apriori_sql.mining import limits
from apriori_sql.mining.counting import Candidates, Counter, pairs
from apriori_sql.mining.counting.first_level import build_first_level
from apriori_sql.mining.counting.values import ValueCounter
from apriori_sql.mining.level import Level, LevelBuilder, Partition, plan_partitions
from apriori_sql.mining.search import Search
from apriori_sql.sqlgen import Table, step

# A threshold search passes a filter that removes the itemsets below its rising threshold.
type LevelFilter = Callable[[Level], Level]


def iterate_levels(
    search: Search, filter_level: LevelFilter = lambda level: level
) -> Iterator[Level]:
    """Yield the frequent itemsets of length 1, 2, 3 and so on."""
    level, counter = yield from _iterate_first_levels(search, filter_level)
    while counter and level.has_next:
        counter = counter.prepare_level(search, level)
        level, counter = _build_next_level(search, level, counter)
        level = _check_level(search, filter_level(level))
        yield level


def _build_next_level(search: Search, level: Level, counter: Counter) -> tuple[Level, Counter]:
    """Return the frequent (k+1)-itemsets, and the counter for their extensions."""
    builder = LevelBuilder(search, level)
    next_counters: list[Counter] = []
    pruned_count = level.join_count
    # Most levels are one partition. A level with too many intermediate rows has several.
    for partition in plan_partitions(search, counter.estimate_peak_rows(search, level)):
        result = extend_partition(search, level, counter, partition, builder.last_id)
        builder.add_partition(partition, result.frequent, result.candidate_counts)
        next_counters.append(result.counter)
        pruned_count -= result.candidate_count
        del result  # drops its candidates before the next partition's are materialized
    return builder.build_level(pruned_count), next_counters[0].merge_partitions(next_counters[1:])


class PartitionResult(NamedTuple):
    """The result of joining, pruning and counting one partition."""

    frequent: Table
    counter: Counter
    candidate_counts: Table
    candidate_count: int


def extend_partition(
    search: Search, level: Level, counter: Counter, partition: Partition, last_id: int
) -> PartitionResult:
    db = search.db

    # Join: two frequent k-itemsets that differ only in their last item give a (k+1)-itemset.
    joined = step.mining.join_itemsets(
        frequent=level.frequent, in_partition=partition.contains_parent("a.id")
    )

    # Prune: keep a joined itemset only if NOT EXISTS an infrequent k-subset of it.
    infrequent_subsets = step.mining.infrequent_subsets(
        joined=joined, frequent=db.as_build_side(level.frequent, "fingerprint")
    )
    pruned = step.mining.prune_candidates(
        joined=joined, infrequent_subsets=infrequent_subsets, last_id=last_id
    )
    candidates = Candidates(db.materialize(pruned), level, partition, last_id)

    # Count: the candidates in at least min_count baskets are the next level.
    counts = counter.count_support(search, candidates)
    frequent = filter_frequent(search, level, counts.table)

    if level.length + 1 < search.settings.max_search_length:
        counter = counter.build_next_counter(search, candidates, counts, frequent)
    return PartitionResult(frequent, counter, counts.table, db.count_rows(candidates.table))


def filter_frequent(search: Search, parents: Level, candidate_counts: Table) -> Table:
    frequent = step.mining.filter_frequent(
        search.settings, candidate_counts=candidate_counts, parents=parents.frequent
    )
    return search.db.materialize(search.filter_constraints(frequent))


def _iterate_first_levels(
    search: Search, filter_level: LevelFilter
) -> Generator[Level, None, tuple[Level, Counter | None]]:
    """Yield level 1, and for sparse data level 2. Return the last of them with its counter."""
    level, first_counter = build_first_level(search)
    level = _check_level(search, filter_level(level))
    yield level
    if not level.has_next:
        return level, None

    # Every pair of frequent items survives the prune, so sparse data counts only those that occur.
    match first_counter:
        case pairs.PairCounter():
            pair_counter = first_counter.filter_by_buckets(search)
            count_pairs = functools.partial(pair_counter.count_pairs, search, level)
            level = _count_pair_level(search, level, pair_counter.max_distinct_pairs, count_pairs)
            level = _check_level(search, filter_level(level))
            yield level
            return level, pair_counter.build_next_counter(search, level) if level.has_next else None
        case ValueCounter() as counter:
            counter = counter.prepare_level(search, level)
            pair_count = counter.estimate_distinct_pairs(search, level)
            count_pairs = functools.partial(counter.count_pairs, search)
            level = _count_pair_level(search, level, pair_count, count_pairs)
            level = _check_level(search, filter_level(level))
            yield level
            return level, counter
        case _:  # covers or projection, which count level 2 as they count any other level
            return level, first_counter


def _count_pair_level(
    search: Search, items: Level, pair_count: float, count_pairs: Callable[[Partition, int], Table]
) -> Level:
    builder = LevelBuilder(search, items)
    for partition in plan_partitions(search, pair_count):
        counts = count_pairs(partition, builder.last_id)
        builder.add_partition(partition, filter_frequent(search, items, counts), counts)
    return builder.build_level(pruned_count=0)


def _check_level(search: Search, level: Level) -> Level:
    """Raise LimitError if the level proves that the result exceeds `max_itemsets`."""
    if level.needs_bound_check:
        limits.check_lower_bound(search, level.frequent, level.length, level.earlier_count)
    return level

"""A level of the search: its itemsets, its partitions and its statistics."""

import dataclasses
import logging
import math
import time
from dataclasses import dataclass
from typing import Literal

from apriori_sql.mining import limits
from apriori_sql.mining.search import RunContext, Search
from apriori_sql.sqlgen import Sql, Table, step, union_all

_log = logging.getLogger("apriori_sql.progress")


@dataclass(frozen=True)
class Partition:
    """One of `count` parts of the next level. It holds all extensions of its parent itemsets."""

    index: int
    count: int

    def contains_parent(self, id_column: str) -> Literal[True] | Sql:
        """Return the WHERE condition that selects this partition's parents."""
        return True if self.count == 1 else Sql(f"{id_column} % {self.count} = {self.index}")

    def split_into(self, count: int) -> list[Partition]:
        return [Partition(self.index + self.count * n, self.count * count) for n in range(count)]


SINGLE_PARTITION = Partition(0, 1)


def plan_partitions(context: RunContext, peak_row_count: float) -> list[Partition]:
    """Return enough partitions to keep the intermediate rows of each within the tuning."""
    max_rows = context.tuning.rows_per_partition * context.db.engine.capacity_factor
    return SINGLE_PARTITION.split_into(max(1, math.ceil(peak_row_count / max_rows)))


@dataclass
class LevelStatistics:
    """A row of `Result.levels`."""

    length: int
    joined: int = 0
    pruned: int = 0
    frequent: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one length."""

    frequent: Table
    length: int
    itemset_count: int
    earlier_count: int  # the itemsets of all previous levels
    join_count: int  # the itemsets that joining this level produces
    last_id: int
    max_bit: int  # the items that can follow an itemset of this level have lower bits
    has_next: bool
    # Whether the next level costs enough to justify computing a lower bound on the result first.
    needs_bound_check: bool
    statistics: LevelStatistics
    # The count of every candidate. Only kept for `explain` and in a search by value.
    candidate_counts: Table | None = None
    value_thresholds: Table | None = None  # set if a level filter has raised them


def measure_level(
    search: Search, frequent: Table, earlier_count: int, statistics: LevelStatistics
) -> Level:
    size = search.db.read_row(step.mining.measure_level(frequent=frequent))
    length, join_count = statistics.length, size["join_count"]
    has_next = join_count > 0 and length < search.settings.max_search_length
    return Level(
        frequent=frequent,
        length=length,
        itemset_count=size["itemset_count"],
        earlier_count=earlier_count,
        join_count=join_count,
        last_id=size["last_id"],
        max_bit=size["max_bit"],
        has_next=has_next,
        needs_bound_check=has_next and join_count > search.tuning.small_join_count,
        statistics=statistics,
    )


class LevelBuilder:
    """Collects the partitions of the level after `previous`, and enforces `max_itemsets`."""

    def __init__(self, search: Search, previous: Level) -> None:
        _log.info("Level %d: %s candidates", previous.length + 1, f"{previous.join_count:,}")
        self.last_id = previous.last_id  # the next partition's candidates get higher ids
        self._search = search
        self._earlier_count = previous.earlier_count + previous.itemset_count
        self._statistics = LevelStatistics(previous.length + 1, joined=previous.join_count)
        self._partitions: list[Table] = []
        self._candidate_counts: list[Table] = []
        self._lower_bound = 0.0  # the itemsets that the partitions so far are certain to lead to
        self._start_time = time.perf_counter()

    def add_partition(self, partition: Partition, frequent: Table, candidate_counts: Table) -> None:
        search, db, statistics = self._search, self._search.db, self._statistics
        known_count = self._earlier_count + statistics.frequent
        limits.check_itemset_count(search, frequent, statistics.length, known_count)
        statistics.frequent += db.count_rows(frequent)
        self._partitions.append(frequent)
        if search.keeps_candidate_counts:
            self._candidate_counts.append(search.retain_counts(candidate_counts, frequent))
        if partition.count > 1:
            size = db.read_row(step.mining.measure_level(frequent=frequent))
            self.last_id = max(self.last_id, size["last_id"])
            self._check_partial_bound(partition, frequent)

    def build_level(self, pruned_count: int) -> Level:
        self._statistics.pruned = pruned_count
        self._statistics.seconds = time.perf_counter() - self._start_time
        frequent = union_all(*self._partitions)
        level = measure_level(self._search, frequent, self._earlier_count, self._statistics)
        return dataclasses.replace(
            level,
            needs_bound_check=level.needs_bound_check and not self._lower_bound,
            candidate_counts=union_all(*self._candidate_counts) if self._candidate_counts else None,
        )

    def _check_partial_bound(self, partition: Partition, frequent: Table) -> None:
        """A partition holds whole prefix classes, so the first few can already exceed the limit."""
        extrapolated = self._lower_bound * partition.count / max(partition.index, 1)
        may_exceed = self._earlier_count + extrapolated >= self._search.settings.max_itemsets
        if partition.index == 0 or may_exceed:
            known_count = self._earlier_count + self._lower_bound
            self._lower_bound += limits.check_lower_bound(
                self._search, frequent, self._statistics.length, known_count
            )

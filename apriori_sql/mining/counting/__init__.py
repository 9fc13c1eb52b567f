"""Support counting. Each `Counter` stores the baskets of a level's itemsets in its own form."""

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

from apriori_sql.mining.level import Level, Partition
from apriori_sql.mining.search import RunContext
from apriori_sql.sqlgen import Table, step, union_all


@dataclass(frozen=True)
class Candidates:
    table: Table
    parents: Level
    partition: Partition
    last_id: int  # the candidates have higher ids

    def add_counts(self, context: RunContext, counts: Table) -> Table:
        return step.counting.candidate_counts(
            context.settings, candidates=self.table, parents=self.parents.frequent, counts=counts
        )


@dataclass(frozen=True)
class SupportCounts:
    table: Table  # the candidates with their counts
    # The counter's rows for the candidates, if counting them materialized those rows.
    candidate_rows: Table | None = None


@dataclass(frozen=True)
class Counter(ABC):
    """The baskets of each itemset of one level. Every row belongs to the itemset `id`."""

    rows: Table

    def prepare_level(self, context: RunContext, level: Level) -> Self:
        """Return the counter for the extensions of `level`, which is complete and filtered."""
        return self

    @abstractmethod
    def count_support(self, context: RunContext, candidates: Candidates) -> SupportCounts: ...

    @abstractmethod
    def build_next_counter(
        self, context: RunContext, candidates: Candidates, counts: SupportCounts, frequent: Table
    ) -> Counter:
        """Return the counter for the candidates that are `frequent`."""

    def estimate_peak_rows(self, context: RunContext, level: Level) -> float:
        """Estimate the intermediate rows of the next level: by default, those of the prune."""
        return level.join_count * (level.length + 1)

    def merge_partitions(self, others: list[Counter]) -> Counter:
        """Return one counter for this partition of a level and the `others`."""
        rows = union_all(self.rows, *(counter.rows for counter in others))
        return dataclasses.replace(self, rows=rows)

    def _is_wide_level(self, context: RunContext, level: Level, max_small_rows: int) -> bool:
        """Whether the next level is large and has so many candidates per itemset that most fail."""
        rows_per_itemset = context.db.count_rows(self.rows) / max(level.itemset_count, 1)
        is_small = (
            level.join_count <= context.tuning.small_join_count
            and (level.join_count + level.itemset_count) * rows_per_itemset <= max_small_rows
        )
        min_join_count = context.tuning.wide_level_ratio * level.itemset_count
        return level.join_count >= min_join_count and not is_small

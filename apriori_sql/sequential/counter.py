"""Support counting in Python, which chooses partitions and join orders from measured sizes."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass

from apriori_sql.engines.workspace import Workspace
from apriori_sql.mining.level import Partition
from apriori_sql.mining.load import read_totals
from apriori_sql.mining.search import RunContext
from apriori_sql.phases.encode import Transactions
from apriori_sql.sequential import occurrences
from apriori_sql.sequential.occurrences import SearchPlan, SearchScope, SequencePartition
from apriori_sql.sequential.options import SequenceOptions
from apriori_sql.sequential.times import GapConstraints
from apriori_sql.sqlgen import ABSENT, Table, step, union_all

# The maximum ratio of the rows of lookahead_index.sql to the rows of the plain index.
_MAX_LOOKAHEAD_GROWTH = 8
# probe_by_items.sql is faster once the fan-out (patterns per occurrence of their parent) exceeds
# these multiples of the mean block size. The parents' fan-out is estimated from the candidates'.
_CANDIDATE_FAN_OUT_RATIO = 1.5
_PAIR_FAN_OUT_RATIO = 3
_PARENT_FAN_OUT_RATIO = 6


@dataclass(frozen=True)
class SearchInput:
    """The loaded sequences. `data.groups` has the thresholds that the search starts with."""

    context: RunContext
    options: SequenceOptions
    gaps: GapConstraints
    data: Transactions
    items: Table
    scope: SearchScope
    events: Table
    event_count: int  # an upper bound
    sequence_count: int
    ranks_rules: bool  # whether the chosen threshold ranks only the patterns of several steps


@dataclass(frozen=True)
class JoinSize:
    """A row of pattern_join_size.sql. Level 2 has only a `join_count`."""

    join_count: int
    occurrence_count: float = 0
    lookup_count: float = 0


@dataclass(frozen=True)
class _BlockStatistics:
    """The sum of block_statistics.sql over all partitions."""

    row_count: int
    block_pair_count: int
    long_pair_count: int
    has_multi_item_steps: int
    lookahead_row_count: int
    long_sequence_weight: int


class SupportCounter:
    """Holds the occurrences of the current level's parents; at level 2, those of the items.

    The constructor partitions the sequences and counts level 1.
    """

    def __init__(self, search_input: SearchInput, *, keeps_infrequent: bool) -> None:
        context, data, items = search_input.context, search_input.data, search_input.items
        db = self._db = context.db
        self._events = search_input.events
        max_rows = context.tuning.rows_per_range * db.engine.capacity_factor
        partition_count = max(1, math.ceil(2 * search_input.event_count / max_rows))
        if partition_count > 1:
            self._events = db.materialize(self._events)
        self.sequences_per_partition = search_input.sequence_count // partition_count + 1

        step_tables = [self._select_steps(index, index + 1) for index in range(partition_count)]
        block_tables: list[Table] = [
            db.materialize(
                step.sequential.block_masks(
                    steps=steps, sequence_id_limit=self.sequences_per_partition
                )
            )
            for steps in step_tables
        ]
        self.frequent_items = occurrences.find_frequent_items(db, block_tables, items, data.groups)

        statistics = _read_block_statistics(db, block_tables)
        plan = _choose_plan(search_input, statistics, self.sequences_per_partition)
        self.plan = dataclasses.replace(plan, keeps_infrequent=keeps_infrequent)
        # `pop` releases each table of blocks as soon as its partition is built.
        self._partitions = [
            SequencePartition.from_blocks(
                db,
                self.plan,
                db.materialize(steps) if plan.needs_windows else ABSENT,
                block_tables.pop(0),
                self.frequent_items,
            )
            for steps in step_tables
        ]
        self.pair_count = statistics.block_pair_count + statistics.long_pair_count
        self._pairs_per_row = self.pair_count / max(statistics.row_count, 1)
        self._mean_block_size = statistics.block_pair_count / max(statistics.row_count, 1)
        self._deferred_weight = _choose_deferred_weight(search_input, self.plan, statistics)
        # For each partition, the occurrences that `count_candidates` has built for the next level.
        self._next_occurrences: list[list[Table]] = [[] for _ in self._partitions]
        self._parents_probe_by_items: bool | None = None
        self._fan_out = 0.0

    @property
    def steps(self) -> Table:
        """The steps of all sequences."""
        return self._select_steps(0, len(self._partitions))

    def estimate_lookups(self, size: JoinSize) -> float:
        """Return the index lookups that counting a join takes, in the cheaper join order."""
        return min(size.lookup_count, size.occurrence_count * self._pairs_per_row)

    def count_pairs(self, groups: Table, parent_partition: Partition) -> Table:
        self._hint_row_count(self._partitions, self.pair_count)
        return occurrences.count_pairs(
            self._db, self._partitions, groups, parent_partition, self._deferred_weight
        )

    def count_candidates(
        self,
        groups: Table,
        frequent: Table,
        candidates: Table,
        size: JoinSize,
        partition_count: int,
    ) -> Table:
        """Count `candidates`, one of `partition_count` partitions of the join of `frequent`."""
        db = self._db
        if self._parents_probe_by_items is None:
            query = step.sequential.pair_fan_out(pairs=frequent, items=self.frequent_items)
            pair_fan_out = db.read_row(query)["fan_out"] or 0
            self._parents_probe_by_items = (
                pair_fan_out > _PAIR_FAN_OUT_RATIO * self._mean_block_size
            )
        parents = db.materialize(
            step.sequential.parent_patterns(frequent=frequent, candidates=candidates)
        )
        partitions = [
            partition.extend_occurrences(db, parents, probes_by_items=self._parents_probe_by_items)
            for partition in self._partitions
        ]
        for tables, partition in zip(self._next_occurrences, partitions, strict=True):
            tables.append(partition.occurrences)

        self._hint_row_count(partitions, int(size.lookup_count / partition_count))
        unpruned_fraction = db.count_rows(candidates) * partition_count / size.join_count
        self._fan_out = size.lookup_count / size.occurrence_count * unpruned_fraction
        probes_by_items = self._fan_out > _CANDIDATE_FAN_OUT_RATIO * self._mean_block_size
        return occurrences.count_candidates(
            db, partitions, groups, candidates, probes_by_items=probes_by_items
        )

    def advance_level(self) -> None:
        """Switch to the occurrences that `count_candidates` built during this level, if any."""
        if not self._next_occurrences[0]:
            return
        self._parents_probe_by_items = self._fan_out > _PARENT_FAN_OUT_RATIO * self._mean_block_size
        for index, tables in enumerate(self._next_occurrences):
            # A union has no statistics from which the engine could plan the next join.
            merged = self._db.materialize(union_all(*tables))
            self._partitions[index] = self._partitions[index].replace_occurrences(merged)
            tables.clear()

    def _select_steps(self, start: int, stop: int) -> Table:
        """Return the steps of the partitions in range(start, stop)."""
        return step.sequential.sequence_steps(
            events=self._events,
            first_id=start * self.sequences_per_partition,
            last_id=stop * self.sequences_per_partition - 1,
        )

    def _hint_row_count(self, partitions: list[SequencePartition], row_count: int) -> None:
        """Spark would give a small table one core, even if its join produces `row_count` rows."""
        for partition in partitions:
            self._db.hint_rows(partition.occurrences, row_count // len(partitions))


def _read_block_statistics(db: Workspace, block_tables: list[Table]) -> _BlockStatistics:
    totals: Counter[str] = Counter()
    for blocks in block_tables:
        totals.update(db.read_row(step.sequential.block_statistics(blocks=blocks)))
    return _BlockStatistics(**totals)


def _choose_plan(
    search_input: SearchInput, statistics: _BlockStatistics, sequences_per_partition: int
) -> SearchPlan:
    context, options = search_input.context, search_input.options
    has_multi_item_steps = options.max_step_size != 1 and bool(statistics.has_multi_item_steps)
    needs_only_earliest_end = not has_multi_item_steps and search_input.gaps.is_active is False
    has_long_sequences = statistics.lookahead_row_count > 0
    uses_lookahead = (
        has_long_sequences
        and needs_only_earliest_end
        and statistics.lookahead_row_count <= _MAX_LOOKAHEAD_GROWTH * statistics.row_count
    )
    return SearchPlan(
        gaps=search_input.gaps,
        item_id_limit=context.db.count_rows(search_input.items) + 1,
        sequence_id_limit=sequences_per_partition,
        is_weighted=context.settings.is_weighted,
        items=search_input.items,
        limits_antecedents=search_input.scope.limits_antecedents,
        max_step_size=options.max_step_size,
        has_multi_item_steps=has_multi_item_steps,
        has_long_sequences=has_long_sequences and not uses_lookahead,
        uses_lookahead=uses_lookahead,
    )


def _choose_deferred_weight(
    search_input: SearchInput, plan: SearchPlan, statistics: _BlockStatistics
) -> int:
    """Defer the long sequences in pair counting if they weigh at most half of `min_count`."""
    if not plan.has_long_sequences or plan.keeps_infrequent:
        return 0
    totals = read_totals(search_input.context.db, search_input.data)
    weight = statistics.long_sequence_weight
    return weight if 2 * weight <= (totals.lowest_min_count or 0) else 0

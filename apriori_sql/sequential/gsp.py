"""The GSP search: at each level, join, prune and count. Also the search for `top_itemsets`.

The macros share `Level`, `generate_candidates` and `filter_frequent`, and have their own loop.
"""

import dataclasses
import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from apriori_sql.errors import LimitError
from apriori_sql.mining.level import SINGLE_PARTITION, LevelStatistics, Partition
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS, DEFAULT_TOP_ITEMSETS
from apriori_sql.phases.context import UNLIMITED_LENGTH, Context
from apriori_sql.sequential import lookup, output
from apriori_sql.sequential.counter import JoinSize, SearchInput, SupportCounter
from apriori_sql.sequential.lookup import PatternTree, Sequences
from apriori_sql.sequential.occurrences import SearchPlan
from apriori_sql.sequential.options import SequenceOptions
from apriori_sql.sqlgen import ABSENT, Builder, Step, Table, Value, step, union_all

_log = logging.getLogger("apriori_sql.progress")

# The memory of a candidate with its subsequences, in units of plain rows.
_ROWS_PER_CANDIDATE = 16
# The lower bounds are computed once a level has more candidates than either of these, and takes
# enough index lookups per event to repay reading the events again.
_LOWER_BOUND_CANDIDATES = 5_000_000
_LOWER_BOUND_CANDIDATES_PER_SEQUENCE = 1000
_LOOKUPS_PER_EVENT_BY_BOUND = {
    step.sequential.pattern_lower_bound: 100,
    step.sequential.segment_lower_bound: 100,
    step.sequential.subsequence_lower_bound: 2000,
}
# Above this number of patterns, a top-k search raises its thresholds after each partition.
_MAX_PATTERNS_WITHOUT_UPDATE = 100_000

# Each level takes several statements, so a search without `max_length` fails beyond this length.
_MAX_IMPLICIT_LENGTH = 100
# A level is rejected if it exceeds both of these multiples of `max_itemsets`.
_MAX_CANDIDATES_PER_PATTERN = 2
_MAX_LOOKUPS_PER_PATTERN = 80

_TOP_K_INITIAL_ITEMS = 200
_TOP_K_ITEM_GROWTH = 8
# Ties, and patterns that the filters exclude, can far outnumber k. The default threshold is raised
# until the search has at most this many patterns.
_MAX_DEFAULT_PATTERNS = 100_000
# Under an item filter the threshold is low, so the excluded patterns would dominate the run time.
_MAX_FILTERED_PATTERNS = 6_000


@dataclass(frozen=True)
class Level:
    """The frequent patterns of one length, with the columns of frequent_patterns.sql."""

    plan: SearchPlan
    groups: Table
    frequent: Table
    counted: Table = ABSENT  # the candidates with their counts, if `plan.keeps_infrequent`


def generate_candidates(
    db: Builder, level: Level, partition: Partition = SINGLE_PARTITION
) -> Table:
    """Join the level with itself, then prune the patterns that have an infrequent subsequence."""
    joined = join_patterns(level, partition)
    subsequences = find_subsequences(level, joined)
    return db.materialize(step.sequential.prune_patterns(joined=joined, subsequences=subsequences))


def join_patterns(level: Level, partition: Partition = SINGLE_PARTITION) -> Table:
    return step.sequential.join_patterns(
        level.plan, frequent=level.frequent, in_partition=partition.contains_parent("p.id")
    )


def find_subsequences(level: Level, joined: Table) -> Table:
    return step.sequential.subsequences(level.plan, joined=joined, frequent=level.frequent)


def filter_frequent(db: Builder, level: Level, counted: Table, last_id: Value) -> Table:
    """Return the frequent candidates as patterns of the next level, with ids after `last_id`."""
    return db.materialize(
        step.sequential.frequent_patterns(
            counted=counted,
            subsequences=find_subsequences(level, counted),
            frequent=level.frequent,
            groups=level.groups,
            last_id=last_id,
        )
    )


class PatternSearch:
    """One level-wise search. It is complete when `iterate_levels` is exhausted."""

    def __init__(self, search_input: SearchInput, *, keeps_infrequent: bool = False) -> None:
        self._input = search_input
        self._db = search_input.context.db
        self._options = search_input.options
        self._counter = SupportCounter(search_input, keeps_infrequent=keeps_infrequent)
        frequent_items = self._counter.frequent_items
        self._pattern_tables = [frequent_items]
        self._last_id = self._counter.plan.item_id_limit
        self._checked_bounds: set[Step] = set()
        self.level = Level(self._counter.plan, search_input.data.groups, frequent_items)
        self.level_records = [LevelStatistics(1, frequent=self._db.count_rows(frequent_items))]

    @property
    def patterns(self) -> Table:
        """The patterns of all levels, including those below a threshold that was raised later."""
        return union_all(*self._pattern_tables)

    @property
    def patterns_above_threshold(self) -> Table:
        return step.sequential.patterns_above_threshold(
            patterns=self.patterns, groups=self.level.groups
        )

    def iterate_levels(self) -> Iterator[Level]:
        """Yield each completed level. The consumer may call `raise_thresholds` before resuming.

        A large top-k search also yields the same level again after each partition of the next, so
        that its thresholds rise before `max_itemsets` is checked.
        """
        db, max_length = self._db, self._input.scope.max_length
        yield self.level
        while self.level_records[-1].frequent and len(self.level_records) != max_length:
            start_time = time.perf_counter()
            length = len(self.level_records) + 1
            size, partitions = self._plan_level(length)
            if not partitions:
                return
            record = LevelStatistics(length, joined=size.join_count)
            if length > 2:
                record.pruned = size.join_count
            self.level_records.append(record)

            frequent_tables, counted_tables = [], []
            for partition in partitions:
                level = self.level
                if length == 2:
                    counted = self._counter.count_pairs(level.groups, partition)
                else:
                    candidates = generate_candidates(db, level, partition)
                    record.pruned -= db.count_rows(candidates)
                    counted = self._counter.count_candidates(
                        level.groups, level.frequent, candidates, size, len(partitions)
                    )
                frequent_tables.append(self._add_frequent_patterns(counted))
                if level.plan.keeps_infrequent:
                    counted_tables.append(counted)
                if self._needs_threshold_update():
                    yield self.level
                self._check_pattern_count()

            self._counter.advance_level()
            self.level = dataclasses.replace(
                self.level,
                frequent=union_all(*frequent_tables),
                counted=union_all(*counted_tables) if counted_tables else ABSENT,
            )
            record.frequent = db.count_rows(self.level.frequent)
            record.seconds = time.perf_counter() - start_time
            yield self.level
            if length > _MAX_IMPLICIT_LENGTH and max_length == UNLIMITED_LENGTH:
                self._check_length()

    def raise_thresholds(self, groups: Table) -> None:
        """Continue the search with the higher `min_count` values in `groups`."""
        frequent = self._db.materialize(
            step.sequential.patterns_above_threshold(patterns=self.level.frequent, groups=groups)
        )
        self.level = dataclasses.replace(self.level, groups=groups, frequent=frequent)

    def _plan_level(self, length: int) -> tuple[JoinSize, list[Partition]]:
        """Measure the next join, and split it into partitions that fit in memory."""
        db, level = self._db, self.level
        if length == 2:
            query = step.sequential.pair_join_size(level.plan, frequent=level.frequent)
            size = JoinSize(**db.read_row(query))
            # Only the pairs that occur are enumerated, each in at most two forms.
            candidate_count = min(size.join_count, 2 * self._counter.pair_count)
            row_count = 2 * candidate_count
            lookup_count: float = self._counter.pair_count
        else:
            query = step.sequential.pattern_join_size(frequent=level.frequent)
            size = JoinSize(**db.read_row(query))
            candidate_count = size.join_count
            row_count = _ROWS_PER_CANDIDATE * candidate_count
            lookup_count = size.lookup_count
        _log.info("Level %d: %s candidates", length, f"{size.join_count:,}")
        self._check_lower_bounds(candidate_count, lookup_count)
        self._check_level_size(length, size)
        max_rows = self._input.context.tuning.rows_per_partition * db.engine.capacity_factor
        partition_count = math.ceil(row_count / max_rows)
        return size, [Partition(index, partition_count) for index in range(partition_count)]

    def _add_frequent_patterns(self, counted: Table) -> Table:
        frequent = filter_frequent(self._db, self.level, counted, self._last_id)
        self._last_id += self._db.count_rows(frequent)
        self._pattern_tables.append(frequent)
        return frequent

    def _needs_threshold_update(self) -> bool:
        max_count = min(self._options.max_itemsets, _MAX_PATTERNS_WITHOUT_UPDATE)
        return self._options.chooses_threshold and self._db.count_rows(self.patterns) > max_count

    def _check_lower_bounds(self, candidate_count: int, lookup_count: float) -> None:
        """Check each bound once, at the first level that is large enough to repay its cost."""
        max_candidates = min(
            _LOWER_BOUND_CANDIDATES,
            _LOWER_BOUND_CANDIDATES_PER_SEQUENCE * self._counter.sequences_per_partition,
        )
        # The bounds assume a fixed threshold.
        if self._options.chooses_threshold or candidate_count <= max_candidates:
            return
        for bound_step, lookups_per_event in _LOOKUPS_PER_EVENT_BY_BOUND.items():
            is_repaid = lookup_count > lookups_per_event * self._input.event_count
            if is_repaid and bound_step not in self._checked_bounds:
                self._checked_bounds.add(bound_step)
                lower_bound = bound_step(
                    self._input.scope,
                    steps=self._counter.steps,
                    items=self._input.items,
                    groups=self.level.groups,
                )
                self._check_limit(self._db.read_row(lower_bound)["pattern_count"], "There are")

    def _check_level_size(self, length: int, size: JoinSize) -> None:
        limit = self._options.max_itemsets
        max_candidates = _MAX_CANDIDATES_PER_PATTERN * max(limit, DEFAULT_MAX_ITEMSETS)
        max_lookups = _MAX_LOOKUPS_PER_PATTERN * max(limit, DEFAULT_MAX_ITEMSETS)
        if size.join_count > max_candidates and self._counter.estimate_lookups(size) > max_lookups:
            raise LimitError(
                f"Level {length} has {size.join_count:,} candidates, too many for `max_itemsets` "
                f"({limit:,}). {self._format_advice()}"
            )

    def _check_length(self) -> None:
        if self._db.count_rows(self.level.frequent):
            options = self._options
            advice = "Remove `kind`" if options.max_length else "Set `max_length`"
            raise LimitError(
                f"A frequent pattern has more than {_MAX_IMPLICIT_LENGTH} items, as when sequences "
                f"repeat an event many times. {advice}, or set a higher `min_count`."
            )

    def _check_pattern_count(self) -> None:
        # The first count is cached, and is an upper bound of the second, which runs a query.
        if self._db.count_rows(self.patterns) > self._options.max_itemsets:
            pattern_count = self._db.count_rows(self.patterns_above_threshold)
            self._check_limit(pattern_count, f"By level {len(self.level_records)} there are")

    def _check_limit(self, pattern_count: int, message_prefix: str) -> None:
        options = self._options
        if pattern_count <= options.max_itemsets:
            return
        raise LimitError(
            f"{message_prefix} at least {pattern_count:,} patterns, which exceeds `max_itemsets` "
            f"({options.max_itemsets:,}). {self._format_advice()}"
        )

    def _format_advice(self) -> str:
        options = self._options
        names = [f"`{name}`" for name in ("min_support", "min_count") if getattr(options, name)]
        advice = f"Raise {' or '.join(names)}" if names else "Set a higher `min_count`"
        group_advice = " `min_count` sets a minimum for small groups." if options.by else ""
        ignores_length = options.max_length and self._input.scope.max_length == UNLIMITED_LENGTH
        length_advice = (
            "remove `kind`, or set a lower" if ignores_length else "set a lower `max_length` or"
        )
        return f"{advice}, or {length_advice} `max_gap`.{group_advice}"


@dataclass(frozen=True)
class TopKOutcome:
    """The row of count_requested_patterns.sql."""

    pattern_count: int
    short_group_count: int
    capped_group_count: int


def search_top_k(search_input: SearchInput, sequences: Sequences) -> PatternSearch:
    """Search with each group's threshold set to the count of its k-th most frequent pattern.

    An iteration includes only the most frequent items, and raises its thresholds as soon as it has
    k patterns. If a group ends with fewer, the next iteration includes more items.
    """
    db, options = search_input.context.db, search_input.options
    max_item_count, items = _TOP_K_INITIAL_ITEMS, search_input.items
    if search_input.scope.filters_events:
        items = step.sequential.count_item_events(events=search_input.events, items=items)
    overflow_rank = 0
    if not options.has_threshold:
        is_filtered = search_input.scope.filters_events
        max_patterns = _MAX_FILTERED_PATTERNS if is_filtered else _MAX_DEFAULT_PATTERNS
        max_patterns = min(max_patterns, options.max_itemsets // 10)
        overflow_rank = max_patterns // max(1, db.count_rows(search_input.data.groups)) + 1
    while True:
        groups = db.materialize(
            step.sequential.initial_pattern_thresholds(
                items=items,
                groups=search_input.data.groups,
                min_threshold=1 if options.has_threshold else 2,
                max_item_count=max_item_count,
            )
        )
        data = dataclasses.replace(search_input.data, groups=groups)
        search = PatternSearch(dataclasses.replace(search_input, data=data))
        for level in search.iterate_levels():
            if db.count_rows(search.patterns) >= min(
                _get_top_k(options), overflow_rank or math.inf
            ):
                patterns = search.patterns_above_threshold
                anchored = apply_anchor(search_input.context, sequences, patterns)
                raised_groups = step.sequential.raise_pattern_thresholds(
                    requested=_filter_ranked_patterns(search_input, anchored),
                    patterns=patterns,
                    groups=level.groups,
                    top_k=_get_top_k(options),
                    overflow_rank=overflow_rank,
                    max_length=options.max_length,
                )
                search.raise_thresholds(db.materialize(raised_groups))
        if not db.count_rows(step.sequential.incomplete_pattern_groups(groups=search.level.groups)):
            return search
        max_item_count *= _TOP_K_ITEM_GROWTH


def apply_anchor(context: Context, sequences: Sequences, patterns: Table) -> Table:
    """Recount `patterns` under `anchor`, which the search ignores. That never raises a count."""
    if not sequences.gaps.is_anchored:
        return patterns
    patterns = context.db.materialize(patterns)
    tree = PatternTree.from_patterns(context.db, patterns, patterns)
    ends = lookup.locate_patterns(context, sequences, tree).ends
    return output.recount_patterns(context, sequences, patterns, ends)


def check_top_k(search_input: SearchInput, groups: Table, patterns: Table) -> TopKOutcome:
    """Count what the chosen thresholds in `groups` kept. Raise if ties left nothing."""
    query = step.sequential.count_requested_patterns(
        requested=_filter_ranked_patterns(search_input, patterns),
        groups=groups,
        top_k=_get_top_k(search_input.options),
    )
    outcome = TopKOutcome(**search_input.context.db.read_row(query))
    if outcome.capped_group_count and not outcome.pattern_count:
        if search_input.ranks_rules:  # the patterns of one step are still a result
            check_top_k(dataclasses.replace(search_input, ranks_rules=False), groups, patterns)
            return outcome
        raise LimitError(
            "No threshold can be chosen, because too many patterns are tied at the highest counts. "
            "Set a lower `max_length` or `max_gap`, or set `min_count`."
        )
    return outcome


def _get_top_k(options: SequenceOptions) -> int:
    return options.top_itemsets or DEFAULT_TOP_ITEMSETS


def _filter_ranked_patterns(search_input: SearchInput, patterns: Table) -> Table:
    """Return the patterns that a chosen threshold ranks. The default ignores single items."""
    settings, options = search_input.context.settings, search_input.options
    if not options.has_threshold:
        settings = dataclasses.replace(settings, min_length=max(options.min_length, 2))
    return output.filter_patterns(
        settings, patterns, search_input.items, for_rules=search_input.ranks_rules
    )

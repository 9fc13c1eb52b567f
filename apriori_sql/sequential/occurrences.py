"""Count candidates from the occurrences of their parents. Shared by Python and the macros.

A sequence is split into blocks of 63 steps; a "long" sequence has several blocks. An occurrence is
a pattern, a block and two bit masks: the steps at which the pattern can end, and the steps that may
follow. One AND with an item's mask then extends the occurrence, under any gap constraints.
"""

import dataclasses
from dataclasses import dataclass
from typing import Self

from apriori_sql.mining.level import SINGLE_PARTITION, Partition
from apriori_sql.phases.context import UNLIMITED_LENGTH, Settings
from apriori_sql.sequential.times import GapConstraints
from apriori_sql.sqlgen import (
    ABSENT,
    Builder,
    Condition,
    Sql,
    Table,
    Value,
    all_of,
    any_of,
    if_else,
    negate_condition,
    step,
    union_all,
)


@dataclass(frozen=True, kw_only=True)
class SearchPlan:
    """The step parameters that are constant during a search. The defaults are valid for any data.

    In a macro, the fields of type `Value` and `Condition` are SQL expressions.
    """

    gaps: GapConstraints
    item_id_limit: int  # greater than every item id
    sequence_id_limit: Value  # greater than every sequence id within a partition
    is_weighted: Condition
    items: Table
    limits_antecedents: Condition  # whether only some `items` may precede another step
    max_step_size: Value
    has_multi_item_steps: bool = True
    has_long_sequences: bool = True  # whether a pattern may match several blocks of one sequence
    uses_lookahead: bool = False  # see lookahead_index.sql
    keeps_infrequent: bool = False  # whether counting also returns infrequent candidates

    @property
    def max_gap(self) -> Value:
        return self.gaps.max_gap

    @property
    def needs_windows(self) -> bool:
        return self.has_long_sequences or self.gaps.is_active is not False


@dataclass(frozen=True)
class SequencePartition:
    """A subset of the sequences, with the occurrences of one level's patterns in them."""

    plan: SearchPlan
    item_index: Table
    windows: Table
    occurrences: Table

    @classmethod
    def from_blocks(
        cls, db: Builder, plan: SearchPlan, steps: Table, blocks: Table, frequent_items: Table
    ) -> Self:
        """Build a partition with the occurrences of `frequent_items`."""
        item_index = db.materialize(
            step.sequential.block_item_index(plan, blocks=blocks, frequent=frequent_items)
        )
        if plan.uses_lookahead:
            item_index = db.materialize(
                step.sequential.lookahead_index(plan, item_index=item_index)
            )
        windows = _build_windows(db, plan, steps) if plan.needs_windows else ABSENT
        partition = cls(plan, item_index, windows, occurrences=ABSENT)
        return partition._store_occurrences(db, step.sequential.item_matches(item_index=item_index))

    def replace_occurrences(self, occurrences: Table) -> Self:
        return dataclasses.replace(self, occurrences=occurrences)

    def extend_occurrences(
        self, db: Builder, patterns: Table, *, probes_by_items: bool = False
    ) -> Self:
        """Replace the occurrences of the parents of `patterns` with those of `patterns`."""
        matches = self._find_matches(patterns, probes_by_items, keeps_misses=False)
        return self._store_occurrences(db, matches)

    def filter_long_sequences(self, db: Builder) -> Self:
        occurrences = step.sequential.long_sequence_occurrences(
            occurrences=self.occurrences, item_index=self.item_index
        )
        return self.replace_occurrences(db.materialize(occurrences))

    def count_pairs(
        self, db: Builder, parent_partition: Partition, *, includes_long_sequences: bool
    ) -> Table:
        """Under `antecedent_in`, omitting pairs here makes the prune omit their extensions."""
        antecedents = db.apply_if(
            self.plan.limits_antecedents,
            lambda: step.sequential.antecedent_occurrences(
                occurrences=self.occurrences, items=self.plan.items
            ),
            self.occurrences,
        )
        matches = (
            step.sequential.pair_matches(
                self.plan,
                occurrences=antecedents if starts_step else self.occurrences,
                item_index=self.item_index,
                starts_step=starts_step,
                includes_long_sequences=includes_long_sequences,
                in_partition=parent_partition.contains_parent("occurrences.id"),
            )
            for starts_step in ((True, False) if self.plan.has_multi_item_steps else (True,))
        )
        has_long_sequences = self.plan.has_long_sequences and includes_long_sequences
        return _count_sequences(union_all(*matches), has_long_sequences=has_long_sequences)

    def count_candidates(self, candidates: Table, *, probes_by_items: bool = False) -> Table:
        has_long_sequences = self.plan.has_long_sequences
        matches = self._find_matches(
            candidates, probes_by_items, keeps_misses=not has_long_sequences
        )
        return _count_sequences(matches, has_long_sequences=has_long_sequences)

    def _find_matches(self, patterns: Table, probes_by_items: bool, *, keeps_misses: bool) -> Table:
        probe_step = (
            step.sequential.probe_by_items
            if probes_by_items
            else step.sequential.probe_by_candidates
        )
        probes = probe_step(
            self.plan, occurrences=self.occurrences, candidates=patterns, item_index=self.item_index
        )
        return step.sequential.pattern_matches(self.plan, probes=probes, keeps_misses=keeps_misses)

    def _store_occurrences(self, db: Builder, matches: Table) -> Self:
        """Add the successor masks to `matches`, and materialize the resulting occurrences."""
        occurrences: Table
        if self.plan.needs_windows:
            matches = db.materialize(matches)
            is_long = Sql("matches.long_sequence_id IS NOT NULL")
            needs_window = any_of(self.plan.gaps.is_active, is_long)
            occurrences = step.sequential.windowed_occurrences(
                self.plan,
                matches=matches,
                windows=self.windows,
                condition=needs_window,
                max_gap=self.plan.gaps.for_span_windows().max_gap,
            )
            if needs_window is not True:
                single_block = step.sequential.single_block_occurrences(
                    matches=matches, condition=Sql(f"NOT {needs_window}")
                )
                occurrences = union_all(occurrences, single_block)
        else:
            occurrences = step.sequential.single_block_occurrences(matches=matches, condition=True)
        return self.replace_occurrences(db.materialize(occurrences))


@dataclass(frozen=True)
class SearchScope:
    """The events and patterns that a search must cover to find the requested results."""

    limits_sides: Condition
    limits_antecedents: Condition
    filters_events: Condition  # if so, only the counts of the requested patterns are complete
    max_length: Value
    is_unconstrained: Condition  # whether every frequent subsequence is searched

    @classmethod
    def from_settings(cls, settings: Settings, gaps: GapConstraints) -> Self:
        # A pattern that makes another one not closed need not satisfy the filters on sides, nor
        # `max_length`. If counts are anti-monotone, there is such a pattern with one more item.
        is_frequent = negate_condition(settings.has_kind)
        limits_sides = all_of(settings.limits_sides, is_frequent)
        limits_antecedents = all_of(settings.limits_antecedents, is_frequent)
        has_length_bound = any_of(is_frequent, gaps.is_anti_monotone)
        return cls(
            limits_sides=limits_sides,
            limits_antecedents=limits_antecedents,
            filters_events=any_of(settings.has_containing, limits_sides),
            max_length=if_else(has_length_bound, settings.max_search_length, UNLIMITED_LENGTH),
            is_unconstrained=negate_condition(any_of(gaps.is_active, limits_antecedents)),
        )


def prepare_events(
    db: Builder, scope: SearchScope, gaps: GapConstraints, events: Table, items: Table
) -> Table:
    """Apply the item filters and `max_span` to the events that the search reads."""
    required = db.apply_if(
        scope.filters_events,
        lambda: db.materialize(
            step.sequential.filter_required_events(scope, events=events, items=items)
        ),
        events,
    )

    reachable = db.apply_if(
        scope.limits_antecedents,
        lambda: db.materialize(
            step.sequential.filter_reachable_events(
                gaps, events=required, items=items, max_gap=gaps.for_span_windows().max_gap
            )
        ),
        required,
    )

    def build_span_windows() -> Table:
        steps = db.materialize(number_steps(reachable))
        spans = db.materialize(gaps.bound_spans(steps))
        return db.materialize(step.sequential.span_window_events(gaps, steps=steps, spans=spans))

    return db.apply_if(gaps.has_span, build_span_windows, reachable)


def number_steps(events: Table) -> Table:
    """Return the steps of all sequences, as one partition."""
    return step.sequential.sequence_steps(events=events, first_id=0, last_id=2**62)


def find_frequent_items(
    db: Builder, block_tables: list[Table], items: Table, groups: Table
) -> Table:
    """Return level 1. `block_tables` has the block masks of each partition."""
    counts = [_count_sequences(blocks, has_long_sequences=True) for blocks in block_tables]
    return db.materialize(
        step.sequential.frequent_item_patterns(
            counts=_sum_counts(db, counts), items=items, groups=groups
        )
    )


def count_pairs(
    db: Builder,
    partitions: list[SequencePartition],
    groups: Table,
    parent_partition: Partition = SINGLE_PARTITION,
    deferred_weight: int = 0,
) -> Table:
    """Count level 2. Pruning removes no pair, so only the pairs that occur are enumerated.

    A few long sequences can contain most pairs. If `deferred_weight`, their total weight, is not 0,
    they are counted in a second pass, and only for the pairs that they could still make frequent.
    """
    plan = partitions[0].plan
    counts = [
        partition.count_pairs(db, parent_partition, includes_long_sequences=not deferred_weight)
        for partition in partitions
    ]
    pairs = db.materialize(
        step.sequential.counted_pair_patterns(
            plan, counts=_sum_counts(db, counts), groups=groups, deferred_weight=deferred_weight
        )
    )
    if not deferred_weight:
        return pairs
    counts = [
        _count_sequences(pairs, has_long_sequences=False),
        *(partition.filter_long_sequences(db).count_candidates(pairs) for partition in partitions),
    ]
    return _attach_counts(db, plan, pairs, counts, groups)


def count_candidates(
    db: Builder,
    partitions: list[SequencePartition],
    groups: Table,
    candidates: Table,
    *,
    probes_by_items: bool = False,
) -> Table:
    """Count a level after the second. `partitions` have the occurrences of the parents."""
    counts = [
        partition.count_candidates(candidates, probes_by_items=probes_by_items)
        for partition in partitions
    ]
    return _attach_counts(db, partitions[0].plan, candidates, counts, groups)


def _build_windows(db: Builder, plan: SearchPlan, steps: Table) -> Table:
    """Without gap constraints, only the long sequences need windows."""
    steps = db.materialize(steps)
    is_long = Sql(
        f"steps.sequence_id IN (SELECT s.sequence_id FROM {steps.name} AS s WHERE s.step = 63)"
    )
    bounds = plan.gaps.for_span_windows().bound_gaps(steps, any_of(plan.gaps.is_active, is_long))
    return db.materialize(step.sequential.gap_windows(plan, steps=steps, bounds=bounds))


def _count_sequences(matches: Table, *, has_long_sequences: bool) -> Table:
    if has_long_sequences:
        matches = step.sequential.distinct_sequence_matches(matches=matches)
    return step.counting.sum_counts(counts=matches)


def _sum_counts(db: Builder, counts: list[Table]) -> Table:
    """Each table is materialized first, so that one partition is in memory at a time."""
    if len(counts) == 1:
        return counts[0]
    return step.counting.sum_counts(counts=union_all(*map(db.materialize, counts)))


def _attach_counts(
    db: Builder, plan: SearchPlan, candidates: Table, counts: list[Table], groups: Table
) -> Table:
    return db.materialize(
        step.sequential.counted_patterns(
            plan, counts=_sum_counts(db, counts), candidates=candidates, groups=groups
        )
    )

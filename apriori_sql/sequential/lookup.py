"""Locate known patterns in sequences. Shared by Python and the macros.

The search only counts patterns, and may read only some events. A lookup reads all events, and
returns the steps at which each pattern ends. It serves `anchor`, `kind`, `matches`, the expected
counts, and the counts that a restricted search leaves incomplete.
"""

from dataclasses import dataclass
from typing import Self

from apriori_sql.phases import encode
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.sequential.occurrences import number_steps
from apriori_sql.sequential.times import GapConstraints
from apriori_sql.sqlgen import Builder, Condition, Table, step


@dataclass(frozen=True)
class Sequences:
    """The loaded sequences, with the ids of their items and the numbers of their `baskets`."""

    data: Transactions
    items: Table
    baskets: Table
    gaps: GapConstraints

    @classmethod
    def from_transactions(cls, context: Context, data: Transactions, gaps: GapConstraints) -> Self:
        items = encode.number_items(context, data)
        return cls(data, items, encode.number_baskets(context.db, data.baskets), gaps)

    def select_events(self, context: Context, items: Table) -> Table:
        return step.sequential.sequence_events(
            context.settings, basket_items=self.data.basket_items, items=items, baskets=self.baskets
        )


@dataclass(frozen=True)
class PatternTree:
    """Patterns as a prefix tree, in which each edge is a whole step."""

    prefixes: Table
    step_items: Table

    @classmethod
    def from_patterns(cls, db: Builder, patterns: Table, targets: Table) -> Self:
        """Return the tree of `targets`, whose antecedents and consequents are in `patterns`."""
        prefixes = db.materialize(
            step.sequential.pattern_prefixes(patterns=patterns, targets=targets)
        )
        step_items = step.sequential.last_step_items(patterns=patterns, prefixes=prefixes)
        return cls(prefixes, db.materialize(step_items))


@dataclass(frozen=True)
class Locations:
    """The rows of sequence_steps.sql, step_occurrences.sql and pattern_ends.sql."""

    steps: Table
    step_occurrences: Table
    ends: Table


def locate_patterns(
    context: Context, sequences: Sequences, tree: PatternTree, *, reads_all_items: Condition = False
) -> Locations:
    """Find the patterns of `tree`. `add_expected_counts` requires `reads_all_items`."""
    db, items = context.db, sequences.items
    read_items = db.apply_if(
        reads_all_items,
        lambda: db.materialize(
            step.sequential.all_item_ids(item_counts=sequences.data.item_counts, items=items)
        ),
        step.sequential.filter_step_items(items=items, step_items=tree.step_items),
    )
    events = step.sequential.distinct_events(events=sequences.select_events(context, read_items))
    return _locate_in_steps(db, db.materialize(number_steps(events)), tree, sequences.gaps)


def find_containers(db: Builder, patterns: Table, targets: Table) -> Table:
    """Return a row per pair of `targets` of which one is a subsequence of the other."""
    steps = db.materialize(step.sequential.patterns_as_steps(patterns=targets))
    tree = PatternTree.from_patterns(db, patterns, targets)
    return _locate_in_steps(db, steps, tree, GapConstraints()).ends


def add_expected_counts(
    db: Builder, sequences: Sequences, locations: Locations, patterns: Table, rules: Table
) -> Table:
    """Add `expected_count` and `adjusted_lift`. `locations` has both sides of every rule."""
    consequents = db.materialize(
        step.sequential.count_consequent_steps(
            patterns=patterns, rules=rules, step_occurrences=locations.step_occurrences
        )
    )
    exposures = db.materialize(
        step.sequential.step_exposures(
            steps=locations.steps,
            consequents=consequents,
            baskets=sequences.baskets,
            groups=sequences.data.groups,
        )
    )
    bands = db.materialize(step.sequential.step_exposure_histogram(exposures=exposures))
    rates = db.materialize(
        step.significance.item_rates(items=consequents, band_counts=consequents, bands=bands)
    )
    return db.materialize(
        step.sequential.add_expected_counts(
            rules=rules,
            ends=locations.ends,
            consequents=consequents,
            rates=rates,
            exposures=exposures,
        )
    )


def _locate_in_steps(
    db: Builder, steps: Table, tree: PatternTree, gaps: GapConstraints
) -> Locations:
    unconstrained = step.sequential.unconstrained_step_bounds(steps=steps)
    step_occurrences = db.materialize(
        step.sequential.step_occurrences(
            step_items=tree.step_items,
            steps=steps,
            bounds=db.apply_if(gaps.has_gap, lambda: gaps.bound_gaps(steps), unconstrained),
            spans=db.apply_if(gaps.has_span, lambda: gaps.bound_spans(steps), unconstrained),
        )
    )
    ends = step.sequential.pattern_ends(
        gaps, prefixes=tree.prefixes, step_occurrences=step_occurrences
    )
    return Locations(steps, step_occurrences, db.materialize(ends))

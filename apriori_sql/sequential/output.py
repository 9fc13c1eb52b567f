"""Build the result tables from the frequent patterns. Shared by Python and the macros."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from apriori_sql.phases.context import Context, Settings
from apriori_sql.sequential import lookup
from apriori_sql.sequential.lookup import Locations, PatternTree, Sequences
from apriori_sql.sqlgen import (
    Condition,
    Sql,
    Table,
    Value,
    any_of,
    columns_if,
    is_greater,
    join_with_commas,
    negate_condition,
    step,
)

_RULE_LIMIT_MESSAGE = (
    "There are {:,} rules, which exceeds `max_rules` ({:,}). Raise `min_confidence` or "
    "`min_support`, or set a lower `max_length`."
)
_MATCH_LIMIT_MESSAGE = (
    "The patterns have {:,} matches, which exceeds `max_matches` ({:,}). Pass fewer patterns, or "
    "increase `max_matches`."
)
_INVALID_PATTERN_MESSAGE = (
    "Each sequence, and each antecedent of a sequence rule, must be a list of steps, which are "
    "lists of items. Save the patterns without `flat`."
)
_DUPLICATE_PATTERN_MESSAGE = (
    "The patterns contain duplicates. If they were mined in groups, pass the same `by`, or filter "
    "them to one group."
)
# The number of nested lists in each result column that contains items.
LIST_DEPTHS = {"sequence": 2, "antecedent": 2, "consequent": 1}


@dataclass(frozen=True)
class SearchResult:
    """The frequent patterns as ids, and the tables that decode them."""

    patterns: Table
    sequences: Sequences
    is_partial: Condition  # whether only the counts of the requested patterns are complete
    supports_nested_lists: bool = True  # if False, as on PostgreSQL, a list of steps is JSON


def filter_patterns(settings: Settings, patterns: Table, items: Table, *, for_rules: bool) -> Table:
    """Apply the lengths and the item filters. A filter on sides selects only patterns of rules."""
    return step.sequential.filter_patterns(
        settings,
        patterns=patterns,
        items=items,
        for_rules=any_of(for_rules, settings.limits_sides),
        has_item_filter=any_of(settings.has_containing, settings.limits_sides),
    )


def recount_patterns(context: Context, sequences: Sequences, patterns: Table, ends: Table) -> Table:
    """Return the patterns that are frequent by their counts in `ends`."""
    recounted = step.sequential.recount_patterns(patterns=patterns, ends=ends)
    return context.db.materialize(
        step.sequential.patterns_above_threshold(patterns=recounted, groups=sequences.data.groups)
    )


def select_kind(context: Context, result: SearchResult) -> Table:
    """Return the patterns of the requested `kind`."""
    db, settings, patterns = context.db, context.settings, result.patterns

    def remove_contained(candidates: Table, containers: Table) -> Table:
        return db.materialize(
            step.sequential.filter_pattern_kind(
                settings, patterns=candidates, containers=containers
            )
        )

    def build_selection() -> Table:
        remaining = remove_contained(
            patterns, step.sequential.direct_subpatterns(patterns=patterns)
        )
        # Otherwise all patterns between a pattern and its frequent supersequence may be infrequent.
        return db.apply_if(
            negate_condition(result.sequences.gaps.is_anti_monotone),
            lambda: remove_contained(remaining, lookup.find_containers(db, patterns, remaining)),
            remaining,
        )

    return db.apply_if(settings.has_kind, build_selection, patterns)


def build_pattern_table(context: Context, result: SearchResult, selected: Table) -> Table:
    """`selected` is the result of `select_kind`."""
    settings = context.settings
    patterns = filter_patterns(settings, selected, result.sequences.items, for_rules=False)
    decoded, labeled = _decode_items_and_labels(context, result, patterns)
    return step.sequential.pattern_output(
        settings,
        patterns=patterns,
        groups=result.sequences.data.groups,
        decoded=decoded,
        labeled=labeled,
        label_columns=columns_if((settings.has_label, "labeled.steps AS sequence_labels")),
    )


def generate_rules(
    context: Context,
    result: SearchResult,
    selected: Table,
    has_expected_count: Condition,
    locations: Locations | None = None,
) -> Table:
    """Return the rules, with pattern ids as their antecedents and consequents.

    Pass `locations` if the sides of the rules have been located already.
    """
    db, settings, sequences = context.db, context.settings, result.sequences
    requested = filter_patterns(settings, selected, sequences.items, for_rules=True)

    @functools.cache
    def locate_sides() -> Locations:
        if locations:
            return locations
        sides = step.sequential.rule_side_patterns(patterns=result.patterns, rules=requested)
        tree = PatternTree.from_patterns(db, result.patterns, sides)
        return lookup.locate_patterns(context, sequences, tree, reads_all_items=has_expected_count)

    side_counts = db.apply_if(
        result.is_partial,
        lambda: recount_patterns(context, sequences, result.patterns, locate_sides().ends),
        result.patterns,
    )
    rules: Table = db.materialize(
        step.sequential.sequence_rules(
            settings, requested=requested, patterns=side_counts, groups=sequences.data.groups
        )
    )
    rules = db.materialize(
        db.check_limit(rules, db.count_rows(rules), settings.max_rules, _RULE_LIMIT_MESSAGE)
    )
    return db.apply_if(
        has_expected_count,
        lambda: lookup.add_expected_counts(db, sequences, locate_sides(), result.patterns, rules),
        rules,
    )


def build_rule_table(
    context: Context, result: SearchResult, rules: Table, measure_columns: Value
) -> Table:
    """Decode the result of `generate_rules`. `measure_columns` are further columns of `rules`."""
    sides = step.sequential.rule_side_patterns(patterns=result.patterns, rules=rules)
    decoded, labeled = _decode_items_and_labels(context, result, sides)
    label_columns = _select_item_columns(context, result, ("antecedent", "consequent"), "_labels")
    return step.sequential.sequence_rule_output(
        context.settings,
        rules=rules,
        groups=result.sequences.data.groups,
        measure_columns=measure_columns,
        decoded=decoded,
        labeled=labeled,
        consequent=_select_first_step(context, result, "c"),
        label_columns=columns_if((context.settings.has_label, label_columns)),
    )


def find_matches(
    context: Context,
    sequences: Sequences,
    saved: Table,
    *,
    in_group: Condition,
    item_text: Sql,
    max_matches: Value,
    tid_columns: Value,
    column_names: Sequence[str],
    supports_nested_lists: bool = True,
) -> Table:
    """Return a row per pattern of saved_pattern_items.sql and sequence that contains it.

    `in_group` joins `saved` to `groups`, and `item_text` is `saved.item` as the data spells it.
    `column_names` are keys of `LIST_DEPTHS`.
    """
    db, groups = context.db, sequences.data.groups
    checks = db.read_row(step.sequential.validate_saved_patterns(saved=saved))
    saved = db.raise_if(is_greater(checks["invalid_count"], 0), saved, _INVALID_PATTERN_MESSAGE)
    saved = db.raise_if(is_greater(checks["duplicate_count"], 0), saved, _DUPLICATE_PATTERN_MESSAGE)
    patterns = db.materialize(
        step.sequential.encode_saved_patterns(
            saved=saved,
            groups=groups,
            items=sequences.items,
            in_group=in_group,
            item_text=item_text,
        )
    )
    targets = db.filter_rows(patterns, Sql("input_rows.is_saved"))
    tree = PatternTree.from_patterns(db, patterns, targets)
    ends = lookup.locate_patterns(context, sequences, tree).ends
    matches = db.materialize(step.sequential.matched_sequences(ends=ends, targets=targets))

    result = SearchResult(patterns, sequences, False, supports_nested_lists)
    decoded, labeled = _decode_items_and_labels(context, result, patterns)
    return step.sequential.sequence_matches_output(
        context.settings,
        matches=db.check_limit(matches, db.count_rows(matches), max_matches, _MATCH_LIMIT_MESSAGE),
        patterns=patterns,
        baskets=sequences.baskets,
        groups=groups,
        decoded=decoded,
        labeled=labeled,
        tid_columns=tid_columns,
        first_column=Sql("p.steps" if column_names[0] == "sequence" else "a.steps"),
        first_name=Sql(column_names[0]),
        other_columns=columns_if(
            (len(column_names) > 1, _select_item_columns(context, result, column_names[1:])),
            (
                context.settings.has_label,
                _select_item_columns(context, result, column_names, "_labels"),
            ),
        ),
    )


def decode_patterns(
    context: Context, result: SearchResult, patterns: Table, column: Literal["item", "label"]
) -> Table:
    """Return each pattern as a list of steps, which are lists of items or of labels."""
    dialect = context.db.dialect
    item_names = result.sequences.items
    if column == "label":
        item_names = step.sequential.pattern_item_labels(
            items=item_names, labels=result.sequences.data.labels
        )
    if result.supports_nested_lists:
        step_list = dialect.render_fragment("list_in_order(steps.items, steps.step_number)")
    else:
        step_list = Sql("jsonb_agg(steps.items ORDER BY steps.step_number)")
    item_list = dialect.render_fragment(f"list_in_order(item_names.{column}, item_names.item)")
    return context.db.materialize(
        step.sequential.decode_patterns(
            patterns=patterns, item_names=item_names, item_list=item_list, step_list=step_list
        )
    )


def _select_item_columns(
    context: Context, result: SearchResult, names: Sequence[str], suffix: str = ""
) -> Sql:
    """Select the result columns `names` from the aliases `p`, `a` and `c`, each plus `suffix`."""
    expressions = {
        "sequence": f"p{suffix}.steps",
        "antecedent": f"a{suffix}.steps",
        "consequent": _select_first_step(context, result, f"c{suffix}"),
    }
    return join_with_commas(f"{expressions[name]} AS {name}{suffix}" for name in names)


def _select_first_step(context: Context, result: SearchResult, alias: str) -> Sql:
    if result.supports_nested_lists:
        return context.db.dialect.render_fragment(f"{alias}.steps[1]")
    return Sql(f"{alias}.steps -> 0")


def _decode_items_and_labels(
    context: Context, result: SearchResult, patterns: Table
) -> tuple[Table, Table]:
    """Without `label`, the second table is the same as the first."""
    decoded = decode_patterns(context, result, patterns, "item")
    labeled = context.db.apply_if(
        context.settings.has_label,
        lambda: decode_patterns(context, result, patterns, "label"),
        decoded,
    )
    return decoded, labeled

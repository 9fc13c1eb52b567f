"""Bind saved rules to the groups of a source, and evaluate them there with `score` or `matches`."""

import dataclasses
from dataclasses import dataclass

from apriori_sql.errors import OptionError
from apriori_sql.mining.load import LoadedSource
from apriori_sql.options.input import NULL_MODEL_DESCRIPTION, InputOptions
from apriori_sql.options.value_types import (
    MEASURE_LIST,
    NULL_MODEL,
    build_integer_type,
    declare_option,
)
from apriori_sql.phases import encode, lookup, significance
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import EncodedTransactions, Transactions
from apriori_sql.sources.saved_rules import SavedRules, read_rules
from apriori_sql.sqlgen import ABSENT, Condition, Sql, Table, Value, columns_if, step

UNSUPPORTED_SCORE_MEASURES = {
    "improvement": (
        "`measures` must not contain improvement in score, because that measure requires a search."
    ),
    "incremental_value": "`measures` cannot have incremental_value: score has no `value`.",
}
_MAX_MATCHES_MESSAGE = (
    "The patterns have {:,} matches, which exceeds `max_matches` ({:,}). Pass fewer patterns, or "
    "increase `max_matches`."
)
_SIDE_LABEL_COLUMNS = "rules.antecedent_labels, rules.consequent_labels"


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(InputOptions):
    """The options of `score`."""

    measures: tuple[str, ...] = declare_option(
        MEASURE_LIST, "Additional measures for each rule.", ()
    )
    null_model: str | None = declare_option(NULL_MODEL, NULL_MODEL_DESCRIPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in UNSUPPORTED_SCORE_MEASURES.keys() & self.measures:
            raise OptionError(UNSUPPORTED_SCORE_MEASURES[name])


@dataclass(frozen=True, kw_only=True)
class MatchesOptions(InputOptions):
    """The options of `matches`."""

    max_matches: int = declare_option(
        build_integer_type(1), "Fail if the result has more than this number of rows.", 20_000_000
    )


@dataclass(frozen=True)
class BoundRules:
    """Saved rules, and the encoded source that they are applied to."""

    rules: Table  # A row per rule and group that it applies to.
    groups: Table
    transactions: Transactions
    encoded: EncodedTransactions
    # Selects the `by` columns of a rule, whose group may be missing from the source.
    group_columns: Value
    # Both tables are ABSENT unless `label` is set.
    item_labels: Table
    side_labels: Table


def read_saved_rules(
    loaded: LoadedSource,
    rules: object,
    *,
    rank_by: str | None = None,
    takes_itemsets: bool = False,
) -> SavedRules:
    """Read `rules`, and cast their items to the item type of the loaded source."""
    db, item_counts = loaded.context.db, loaded.data.item_counts
    item_type = db.get_column_types(item_counts)["item"]
    return read_rules(
        db,
        rules,
        loaded.origin,
        item_counts=item_counts,
        by=loaded.scan.group_columns,
        # A rule may contain an item that is not a member of the enum.
        item_type="VARCHAR" if item_type.startswith("ENUM") else item_type,
        ignore_case=loaded.scan.options.ignore_case,
        rank_by=rank_by,
        needs_labels=bool(loaded.context.settings.has_label),
        takes_itemsets=takes_itemsets,
    )


def bind_saved_rules(loaded: LoadedSource, saved_rules: SavedRules) -> BoundRules:
    """Bind grouped rules to their own group, and ungrouped rules to every group."""
    context = loaded.context
    join_condition: Condition = True
    group_columns: Value = context.settings.group_columns
    if saved_rules.is_grouped:
        join_condition = Sql("groups.group_key = input_rules.group_key")
        group_columns = context.db.engine.render_key_columns(
            "rules.group_key", loaded.scan.group_columns.items()
        )
    return bind_rules_to_groups(
        context, loaded.data, saved_rules.table, join_condition, group_columns
    )


def bind_rules_to_groups(
    context: Context,
    transactions: Transactions,
    input_rules: Table,
    join_condition: Condition,
    group_columns: Value,
) -> BoundRules:
    """Encode the source, and join `input_rules` to `groups` on `join_condition`."""
    db, has_label = context.db, context.settings.has_label
    encoded = encode.encode_transactions(context, transactions)
    if context.settings.has_expected_count is False:
        context.release_tables(transactions.basket_items)
    rules = db.materialize(
        step.analysis.bind_rules_to_groups(
            input_rules=input_rules, groups=transactions.groups, join_condition=join_condition
        )
    )

    def build_item_labels() -> Table:
        return db.materialize(
            step.analysis.merge_item_labels(input_rules=input_rules, labels=transactions.labels)
        )

    item_labels = db.apply_if(has_label, build_item_labels)

    def build_side_labels() -> Table:
        sides = db.materialize(step.analysis.distinct_rule_sides(rules=rules))
        label_lists = step.lattice.label_lists(lattice=sides, labels=item_labels)
        return db.materialize(step.analysis.rule_side_labels(sides=sides, label_lists=label_lists))

    side_labels = db.apply_if(has_label, build_side_labels)
    return BoundRules(
        rules, transactions.groups, transactions, encoded, group_columns, item_labels, side_labels
    )


def score_rules(context: Context, bound_rules: BoundRules) -> Table:
    """Recount the rules on the source, and compute their measures."""
    db, settings = context.db, context.settings
    itemsets = db.materialize(step.analysis.itemsets_to_recount(rules=bound_rules.rules))
    itemset_counts = lookup.count_itemsets(
        context, lookup.build_item_covers(context, bound_rules.encoded), itemsets
    )
    counted = step.analysis.counted_itemsets(itemsets=itemsets, itemset_counts=itemset_counts)
    recounted_rules = step.analysis.recounted_rules(rules=bound_rules.rules, itemsets=counted)
    # `score` has no threshold, so this only adds the columns that the measures need.
    measured = significance.filter_significant_rules(
        context,
        bound_rules.transactions,
        bound_rules.encoded.items,
        counted,
        recounted_rules,
        ABSENT,
    )
    return step.rules.output_rules(
        settings,
        rules=_add_side_labels(context, bound_rules, measured),
        groups=bound_rules.groups,
        group_columns=bound_rules.group_columns,
        more_columns=columns_if((settings.has_label, _SIDE_LABEL_COLUMNS)),
    )


def find_matches(
    context: Context,
    bound_rules: BoundRules,
    max_matches: Value,
    tid_columns: Value,
    *,
    are_itemsets: bool,
) -> Table:
    """Return a row per pattern and basket that contains all items of the pattern."""
    db, encoded = context.db, bound_rules.encoded
    patterns = db.materialize(step.analysis.match_patterns(rules=bound_rules.rules))
    unweighted_items = step.analysis.unweighted_basket_items(basket_item_ids=encoded.basket_items)
    item_covers = lookup.build_item_covers(
        context, dataclasses.replace(encoded, basket_items=unweighted_items)
    )

    pattern_counts = lookup.count_itemsets(context, item_covers, patterns)
    totals = db.read_row(step.analysis.match_count(pattern_counts=pattern_counts))
    checked_patterns = db.check_limit(
        patterns, totals["match_count"], max_matches, _MAX_MATCHES_MESSAGE
    )
    matches = lookup.map_block_ranges(
        context,
        item_covers,
        checked_patterns,
        lambda partition: step.lattice.unpack_covers(covers=partition.covers),
    )

    if are_itemsets:
        output_step = step.analysis.itemset_matches_output
        label_columns = "rules.antecedent_labels AS itemset_labels"
    else:
        output_step = step.analysis.rule_matches_output
        label_columns = _SIDE_LABEL_COLUMNS
    return output_step(
        context.settings,
        matches=matches,
        rules=_add_side_labels(context, bound_rules, patterns),
        baskets=encoded.baskets,
        groups=bound_rules.groups,
        tid_columns=tid_columns,
        label_columns=columns_if((context.settings.has_label, label_columns)),
    )


def _add_side_labels(context: Context, bound_rules: BoundRules, rules: Table) -> Table:
    """Add label columns if `label` is set. Each side in `rules` must be one of `bound_rules`."""
    return context.db.apply_if(
        context.settings.has_label,
        lambda: step.analysis.rules_with_side_labels(
            rules=rules, side_labels=bound_rules.side_labels
        ),
        rules,
    )

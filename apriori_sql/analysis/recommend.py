"""`recommend` ranks the items that rules add to a basket; `evaluate` tests it on hidden items."""

import dataclasses
from dataclasses import dataclass

from apriori_sql import measures
from apriori_sql.analysis import ranking
from apriori_sql.analysis.saved_rules import BoundRules
from apriori_sql.errors import OptionError
from apriori_sql.options.input import InputOptions
from apriori_sql.options.value_types import (
    FLAG,
    NON_NEGATIVE_NUMBER,
    build_integer_type,
    declare_option,
)
from apriori_sql.output.answer import Answer
from apriori_sql.phases import lookup
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import EncodedTransactions
from apriori_sql.phases.lookup import BLOCK_SIZE
from apriori_sql.sqlgen import (
    Sql,
    Table,
    Value,
    all_of,
    any_of,
    columns_if,
    is_equal,
    is_greater,
    negate_condition,
    step,
)

# These measures cannot be computed from a rule's counts, so they must be saved with the rules.
_SAVED_MEASURES = (measures.IMPROVEMENT.name, *measures.NULL_MODEL_MEASURE_NAMES)


UNSUPPORTED_WEIGHT_MESSAGE = (
    "`weight` is not supported by evaluate, which tests each basket once. Remove the option, or "
    "repeat the baskets with distinct tids."
)


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(InputOptions):
    """The options of `recommend`."""

    k: int = declare_option(
        build_integer_type(1), "The maximum number of recommendations per basket.", 5
    )
    fill: bool = declare_option(FLAG, "Fill up to k with the rules' most popular items.", False)
    min_lift: float | None = declare_option(
        NON_NEGATIVE_NUMBER,
        "The minimum lift of a recommending rule. By default, lift must exceed 1.",
    )
    rank_by: str = declare_option(
        ranking.RANK_BY_TYPE, "The measure that ranks the recommendations.", "confidence"
    )


@dataclass(frozen=True)
class RecommendationCandidates:
    antecedents: Table  # A row per distinct antecedent.
    ranked_consequents: Table  # A row per antecedent and item that it recommends.
    recommendable_items: Table  # A row per item that is not excluded, ranked by popularity.


def build_recommendation_candidates(
    context: Context, bound_rules: BoundRules, rank_by: str
) -> RecommendationCandidates:
    db = context.db
    rules = db.materialize(step.analysis.reconstruct_rule_counts(rules=bound_rules.rules))
    eligible_rules = db.materialize(step.analysis.eligible_rules(context.settings, rules=rules))
    scored_rules = ranking.add_rank_scores(
        db,
        _check_rank_by_inputs(context, eligible_rules, rank_by),
        rank_by,
        formula_overrides=dict.fromkeys(
            (*ranking.BASE_MEASURES, *_SAVED_MEASURES), "t.saved_measure"
        ),
        known_measure="CASE WHEN NOT t.has_counts THEN t.saved_measure END",
    )
    recommendable_items = _build_recommendable_items(context, bound_rules, rules)
    antecedents = db.materialize(step.analysis.distinct_antecedents(rules=eligible_rules))
    ranked_consequents = db.materialize(
        step.analysis.ranked_consequents(
            rules=scored_rules, antecedents=antecedents, recommendable_items=recommendable_items
        )
    )
    return RecommendationCandidates(antecedents, ranked_consequents, recommendable_items)


def select_recommendations(
    context: Context, encoded: EncodedTransactions, candidates: RecommendationCandidates
) -> Table:
    """Return the ids of the top `k` items for each basket of `encoded`."""
    db = context.db

    def select_antecedents(condition: str) -> Table:
        return db.filter_rows(candidates.antecedents, Sql(f"input_rows.length {condition}"))

    # An antecedent of one item needs no cover, and a `related` table has no other.
    single_items = db.materialize(
        step.lattice.itemset_items(itemsets=select_antecedents("= 1"), items=encoded.items)
    )

    def select_in_partition(partition: lookup.BlockRange) -> Table:
        return step.analysis.top_recommendations(
            context.settings,
            first_basket=partition.first_block * BLOCK_SIZE,
            last_basket=(partition.last_block + 1) * BLOCK_SIZE - 1,
            matches=step.lattice.unpack_covers(covers=partition.covers),
            single_items=single_items,
            basket_item_ids=encoded.basket_items,
            baskets=encoded.baskets,
            ranked_consequents=candidates.ranked_consequents,
            popular_items=candidates.recommendable_items,
        )

    longer = select_antecedents("> 1")
    requested_rows = step.analysis.filter_requested_items(
        basket_item_ids=encoded.basket_items,
        itemset_items=step.lattice.itemset_items(itemsets=longer, items=encoded.items),
    )
    item_covers = lookup.ItemCovers(encoded.items, lookup.pack_item_covers(context, requested_rows))
    return lookup.map_block_ranges(
        context, item_covers, longer, select_in_partition, all_baskets=encoded.baskets
    )


def build_recommend_output(
    context: Context,
    bound_rules: BoundRules,
    candidates: RecommendationCandidates,
    recommendations: Table,
    rank_by: str,
    tid_columns: Value,
) -> Table:
    has_label = context.settings.has_label
    consequents = context.db.apply_if(
        has_label,
        lambda: step.analysis.consequents_with_labels(
            consequents=candidates.ranked_consequents, side_labels=bound_rules.side_labels
        ),
        candidates.ranked_consequents,
    )
    return step.analysis.recommend_output(
        context.settings,
        recommendations=recommendations,
        baskets=bound_rules.encoded.baskets,
        groups=bound_rules.groups,
        consequents=consequents,
        items=candidates.recommendable_items,
        tid_columns=tid_columns,
        measure_column=ranking.build_measure_column(rank_by, "consequents"),
        item_label=columns_if((has_label, "items.label AS item_label")),
        antecedent_labels=columns_if((has_label, "consequents.antecedent_labels")),
    )


def _build_recommendable_items(context: Context, bound_rules: BoundRules, rules: Table) -> Table:
    """Apply `exclude` to the rules' items as it applies to the source's: by item or by label."""
    db = context.db
    rule_items = step.analysis.rule_item_popularity(rules=rules)
    labelled_items = db.apply_if(
        context.settings.has_label,
        lambda: step.encode.add_item_labels(item_counts=rule_items, labels=bound_rules.item_labels),
        rule_items,
    )
    return db.materialize(
        step.analysis.recommendable_items(
            rule_items=step.encode.add_item_roles(context.settings, item_counts=labelled_items),
            groups=bound_rules.groups,
            items=bound_rules.encoded.items,
        )
    )


def _check_rank_by_inputs(context: Context, rules: Table, rank_by: str) -> Table:
    """Return `rules`, or raise if they were saved without a column that `rank_by` requires."""
    if not isinstance(rank_by, Sql) and rank_by in ranking.BASE_MEASURES:
        return rules
    db = context.db
    rule_counts = db.read_row(step.analysis.count_incomplete_rules(rules=rules))
    lacks_counts, lacks_support, lacks_measure = (
        is_greater(rule_counts[f"without_{name}"], 0) for name in ("counts", "support", "measure")
    )
    # A saved p-value may have underflowed to 0, so it does not replace the counts.
    needs_formula = any_of(lacks_measure, is_equal(rank_by, measures.P_VALUE.name))
    requires_counts = ranking.is_one_of(rank_by, measures.COUNT_DEPENDENT_MEASURE_NAMES)
    requires_support = negate_condition(ranking.is_one_of(rank_by, ranking.BASE_MEASURES))
    for is_missing, required_columns in (
        (ranking.is_one_of(rank_by, _SAVED_MEASURES), "value of that measure"),
        (all_of(requires_counts, lacks_counts), "count and support"),
        (all_of(requires_support, lacks_support), "support"),
    ):
        message = (
            f"`rank_by` ({{}}) requires each rule's {required_columns}. Save the rules with that "
            "measure, or rank by confidence or lift."
        )
        rules = db.raise_if(all_of(needs_formula, is_missing), rules, message, rank_by)
    return rules


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(RecommendOptions):
    """The options of `evaluate`."""

    seed: int = declare_option(
        build_integer_type(0), "The seed that selects each basket's hidden item.", 0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weight:
            raise OptionError(UNSUPPORTED_WEIGHT_MESSAGE)


@dataclass(frozen=True)
class HoldoutSplit:
    held_out_items: Table  # A row per basket with at least two items.
    visible: EncodedTransactions  # The source without the held-out items.


def hold_out_items(context: Context, encoded: EncodedTransactions, seed: Value) -> HoldoutSplit:
    db = context.db
    held_out_items = db.materialize(
        step.analysis.held_out_items(
            basket_item_ids=encoded.basket_items,
            baskets=encoded.baskets,
            items=encoded.items,
            seed=seed,
        )
    )
    visible_items = db.materialize(
        step.analysis.visible_basket_items(
            basket_item_ids=encoded.basket_items, held_out_items=held_out_items
        )
    )
    return HoldoutSplit(held_out_items, dataclasses.replace(encoded, basket_items=visible_items))


def evaluate_recommendations(
    context: Context,
    split: HoldoutSplit,
    groups: Table,
    candidates: RecommendationCandidates,
    recommendations: Table,
) -> Table:
    """Return the hit rates per group. `recommendations` must be selected for `split.visible`."""
    db, visible = context.db, split.visible
    # The baseline ranks all items of the source, including those that are in no rule.
    popular_items = db.materialize(
        step.analysis.source_item_popularity(
            items=visible.items, basket_item_ids=visible.basket_items
        )
    )
    popularity_hits = step.analysis.popularity_hits(
        context.settings,
        held_out_items=split.held_out_items,
        basket_item_ids=visible.basket_items,
        popular_items=popular_items,
    )
    hit_counts = step.analysis.hit_counts(
        held_out_items=split.held_out_items,
        baskets=visible.baskets,
        by_rules=recommendations,
        by_popularity=db.materialize(popularity_hits),
    )
    return step.analysis.evaluate_output(context.settings, hit_counts=hit_counts, groups=groups)


def summarize_evaluation(evaluation: Answer) -> str:
    """Return a note that states whether the rules outperform the popularity baseline."""
    [row] = evaluation.db.fetch_rows(step.analysis.evaluation_summary(evaluation=evaluation.table))
    group_count, win_count, loss_count, hit_rate, popularity_hit_rate, lower, upper = row
    if not group_count:
        return "No basket has at least two items, so no item could be hidden."
    if group_count > 1:
        return (
            f"Of {group_count:,} groups, the rules win in {win_count:,} and popularity in "
            f"{loss_count:,}, each at 95% confidence; the difference is not significant in "
            f"{group_count - win_count - loss_count:,}."
        )
    if win_count:
        outcome = "The rules win"
    elif loss_count:
        outcome = "Popularity wins"
    else:
        outcome = "Neither clearly wins"
    return (
        f"{outcome}: the rules found {hit_rate:.1%} of the hidden items, and popularity "
        f"{popularity_hit_rate:.1%}. The difference is {lower * 100:+.1f} to {upper * 100:+.1f} "
        "points, at 95% confidence."
    )

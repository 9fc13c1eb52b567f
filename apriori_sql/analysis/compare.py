"""Test which patterns of a grouped search differ between groups.

Python, the macros and the report call these phases in order: `build_group_baselines`,
`count_patterns`, `find_differences`, `decode_differences` and `build_compare_output`. Before that,
`find_pooled_groups` and `regroup_transactions` prepare the search of groups that are too small for
their own search to find every pattern that is frequent in a baseline.

A pattern is a rule or an itemset. An itemset is represented as a rule with an empty antecedent, so
that the same steps handle both.
"""

import dataclasses
from dataclasses import dataclass

from apriori_sql import measures
from apriori_sql.options.mining import DEFAULT_ALPHA
from apriori_sql.phases import encode, lookup
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.phases.lookup import pack_item_covers
from apriori_sql.sqlgen import (
    Condition,
    Sql,
    Table,
    Value,
    add_values,
    columns_if,
    if_else,
    is_greater,
    is_set,
    join_with_commas,
    negate_condition,
    step,
)

# The number of baskets that must support a significant difference. A smaller number could be one
# customer's repeat orders.
MIN_EVIDENCE_COUNT = 10
SINGLE_GROUP_MESSAGE = "`by` puts all baskets in one group, but compare requires at least two."
_TOO_MANY_ROWS_MESSAGE = (
    "The comparison has at least {{:,}} {0}, which exceeds `max_{0}` ({{:,}}). Raise `min_support` "
    "or `min_count`, or set a lower `max_length`."
)
_PATTERN_ID_COLUMNS = ("itemset_id", "antecedent_id")
_SUBPATTERN_ID_COLUMNS = (*_PATTERN_ID_COLUMNS, "subpattern_id", "subpattern_antecedent_id")
_MAX_ROW_LIMIT = 2**31 - 2  # Spark's LIMIT is a 32-bit integer.


@dataclass(frozen=True, kw_only=True)
class CompareSettings:
    """How groups are compared. Steps read these attributes as parameters."""

    compares_rules: Condition  # Otherwise itemsets are compared.
    has_baseline: Condition
    alpha: Value  # Unset to keep insignificant differences too.
    productive: Condition = False
    has_automatic_threshold: Condition = False  # The search chose each group's `min_count`.
    min_evidence_count: int = MIN_EVIDENCE_COUNT

    @property
    def significance_level(self) -> Value:
        return if_else(is_set(self.alpha), self.alpha, DEFAULT_ALPHA)

    @property
    def required_evidence_count(self) -> Value:
        """The evidence count that an output row requires: 0 if `alpha` is unset."""
        return if_else(is_set(self.alpha), MIN_EVIDENCE_COUNT, 0)

    @property
    def own_count_factor(self) -> Value:
        """1 if a total includes the group's own count, which steps then subtract; otherwise 0."""
        return if_else(self.has_baseline, 0, 1)


@dataclass(frozen=True)
class GroupCovers:
    """The covers of the patterns' items. Each block of a cover belongs to a single group."""

    item_covers: lookup.ItemCovers  # All groups share an item's id.
    group_items: Table  # A row per item and group.
    baskets: Table
    block_groups: Table
    group_baselines: Table


@dataclass(frozen=True)
class PatternCounts:
    """The tables that `count_patterns` materializes."""

    patterns: Table  # A row per distinct pattern.
    subpatterns: Table  # A row per pattern and removed item; empty unless `productive` is set.
    pattern_totals: Table  # A row per pattern, with the ids and totals of its itemsets.
    itemset_totals: Table  # A row per itemset, with its count in the baseline or in all baskets.
    group_counts: Table  # A row per itemset and group.
    covers: GroupCovers


@dataclass(frozen=True)
class DifferenceTests:
    """The rows of a comparison at each stage, with a row per pattern and group."""

    proportions: Table  # Every tested row; not materialized.
    by_basket: Table  # After Fisher's test.
    by_customer: Table  # After the test by customer too.
    differences: Table  # After `productive` too.


@dataclass(frozen=True)
class _UnitCounts:
    """The counts of some itemsets per independent unit, which is a customer."""

    unit_counts: Table
    customer_counts: Table


def build_pattern_context[C: Context](context: C) -> C:
    """Return a context whose patterns have their group's id, and no optional columns."""
    return context.replace_settings(
        group_columns=Sql("groups.id AS group_id"),
        measure_columns=Sql(""),
        has_label=False,
        has_value=False,
        has_customer=False,
        has_customer_count=False,
        min_customers=None,
    )


def build_pool_context[C: Context](context: C) -> C:
    """Return a context for the pool's rules. A rule's confidence and lift apply per baseline."""
    return context.replace_settings(min_confidence=0.0, min_lift=None)


def get_min_threshold(alpha: Value, min_count: Value) -> Value:
    """Return the lower bound for a group's `min_count`.

    Unless the user sets `min_count`, the search skips counts that cannot be significant.
    """
    return if_else(is_set(min_count), 1, if_else(is_set(alpha), MIN_EVIDENCE_COUNT, 1))


def find_pooled_groups(context: Context, groups: Table, compare_settings: CompareSettings) -> Table:
    """Return the groups that must also be searched together, for `regroup_transactions`."""
    settings = context.settings
    min_threshold = if_else(
        is_set(settings.min_count),
        settings.min_count,
        get_min_threshold(compare_settings.alpha, None),
    )
    # The default threshold is at least 2.
    max_raised_count = if_else(
        compare_settings.has_automatic_threshold,
        if_else(is_greater(min_threshold, 2), min_threshold, 2),
        min_threshold,
    )
    return context.db.materialize(
        step.compare.pooled_groups(
            compare_settings,
            groups=groups,
            min_support=settings.min_support,
            min_threshold=min_threshold,
            max_raised_count=max_raised_count,
        )
    )


def regroup_transactions(
    context: Context, transactions: Transactions, memberships: Table
) -> Transactions:
    """Copy each group's baskets into the searched groups of which it is a member."""
    db = context.db
    baskets = db.materialize(
        step.compare.regroup_baskets(baskets=transactions.baskets, memberships=memberships)
    )
    basket_items = db.materialize(
        step.compare.regroup_basket_items(basket_items=transactions.basket_items, baskets=baskets)
    )
    return dataclasses.replace(
        transactions,
        basket_items=basket_items,
        baskets=baskets,
        groups=db.materialize(step.compare.merge_groups(memberships=memberships)),
        item_counts=encode.count_items(context, basket_items, transactions.labels),
    )


def build_group_baselines(
    context: Context, groups: Table, baseline: Table, compare_settings: CompareSettings
) -> Table:
    """Return a row per group, with the size and threshold of the baskets it is compared with.

    `baseline` contains the id of the baseline group, or is empty.
    """
    settings = context.settings
    return context.db.materialize(
        step.compare.group_baselines(
            compare_settings,
            groups=groups,
            baseline=baseline,
            min_count=settings.min_count,
            min_support=settings.min_support,
            min_threshold=get_min_threshold(compare_settings.alpha, settings.min_count),
        )
    )


def count_patterns(
    context: Context,
    transactions: Transactions,
    group_baselines: Table,
    mined_patterns: Table,
    compare_settings: CompareSettings,
    *,
    every_group: bool = False,
) -> PatternCounts:
    """Count each pattern in all groups, including those in which the search did not find it.

    `mined_patterns` has the columns group_id, antecedent and consequent. Groups that are too small
    to compare are counted together, unless `every_group` is set.
    """
    db, settings = context.db, context.settings
    patterns = db.materialize(step.compare.distinct_patterns(mined_patterns=mined_patterns))
    subpatterns = db.materialize(step.compare.subpatterns(compare_settings, patterns=patterns))
    itemsets = db.materialize(
        step.compare.pattern_itemsets(settings, patterns=patterns, subpatterns=subpatterns)
    )
    covers = _build_group_covers(
        context, transactions, group_baselines, itemsets, every_group=every_group
    )
    group_counts = _count_itemsets_by_group(context, covers, itemsets)
    itemset_totals = db.materialize(
        step.compare.itemset_totals(
            compare_settings,
            itemsets=itemsets,
            group_counts=group_counts,
            group_baselines=group_baselines,
        )
    )
    pattern_totals = db.materialize(
        step.compare.pattern_totals(settings, patterns=patterns, itemset_totals=itemset_totals)
    )
    return PatternCounts(
        patterns, subpatterns, pattern_totals, itemset_totals, group_counts, covers
    )


def find_differences(
    context: Context,
    transactions: Transactions,
    group_baselines: Table,
    counts: PatternCounts,
    compare_settings: CompareSettings,
) -> Table:
    """Return a row per pattern and group, with `customer_count` if customers are known."""
    return run_difference_tests(
        context, transactions, group_baselines, counts, compare_settings
    ).differences


def run_difference_tests(
    context: Context,
    transactions: Transactions,
    group_baselines: Table,
    counts: PatternCounts,
    compare_settings: CompareSettings,
) -> DifferenceTests:
    """Apply Fisher's exact test, then the test by customer, then `productive`."""
    db, settings = context.db, context.settings
    compares_rules = compare_settings.compares_rules
    candidates = step.compare.difference_candidates(
        compare_settings,
        pattern_totals=counts.pattern_totals,
        group_counts=counts.group_counts,
        group_baselines=group_baselines,
    )
    proportions = step.compare.candidate_proportions(
        settings,
        candidates=candidates,
        group_counts=counts.group_counts,
        group_baselines=group_baselines,
        own_count_factor=compare_settings.own_count_factor,
        compares_rules=compares_rules,
    )
    corrected_alphas = db.materialize(
        step.compare.corrected_alphas(
            compare_settings,
            itemsets=counts.itemset_totals,
            item_counts=transactions.item_counts,
            group_baselines=group_baselines,
        )
    )
    limit = if_else(compares_rules, settings.max_rules, settings.max_itemsets)
    screened = step.compare.screen_contrasts(
        compare_settings,
        rules=step.compare.contrasts(proportions=proportions),
        corrected_alphas=corrected_alphas,
        mutual_information=measures.MEASURES_BY_NAME["mutual_information"].render_formula(
            db.dialect
        ),
        row_limit=None if is_greater(limit, _MAX_ROW_LIMIT) is True else add_values(limit, 1),
    )
    checked = _check_row_limit(context, db.materialize(screened), compares_rules)
    by_basket = db.materialize(
        step.compare.significant_differences(
            compare_settings, fisher_tests=step.significance.fisher_test(rules=checked)
        )
    )
    units = db.apply_if(
        settings.has_customer,
        lambda: db.materialize(
            step.compare.basket_units(
                baskets=counts.covers.baskets, customers=transactions.customers
            )
        ),
    )
    by_customer = db.apply_if(
        settings.has_customer,
        lambda: _test_by_customer(context, by_basket, counts, units, compare_settings),
        by_basket,
    )
    differences = db.apply_if(
        compare_settings.productive,
        lambda: _filter_productive(context, by_customer, counts, units, compare_settings),
        by_customer,
    )
    return DifferenceTests(proportions, by_basket, by_customer, differences)


def decode_differences(
    context: Context,
    transactions: Transactions,
    counts: PatternCounts,
    differences: Table,
    compare_settings: CompareSettings,
) -> Table:
    """Apply `min_customers`, and add each pattern's items, labels and values."""
    db, settings = context.db, context.settings
    selected = db.apply_if(
        is_set(settings.min_customers),
        lambda: db.filter_rows(
            differences, Sql(f"input_rows.customer_count >= {settings.min_customers}")
        ),
        differences,
    )
    decoded = step.compare.decode_differences(
        differences=db.apply_if(
            settings.has_value,
            lambda: _add_values(context, transactions, counts, selected, compare_settings),
            selected,
        ),
        patterns=counts.patterns,
        more_columns=columns_if(
            (settings.has_value, "differences.value, differences.baseline_value"),
            (settings.has_customer, "differences.customer_count"),
        ),
    )

    def add_labels() -> Table:
        rules = db.materialize(decoded)
        label_lists = step.lattice.label_lists(
            lattice=step.compare.difference_sides(rules=rules), labels=transactions.labels
        )
        return step.compare.differences_with_labels(rules=rules, label_lists=label_lists)

    return db.materialize(db.apply_if(context.settings.has_label, add_labels, decoded))


def build_compare_output(
    context: Context, decoded: Table, groups: Table, *, compares_rules: bool
) -> Table:
    if compares_rules:
        output_step = step.compare.rule_differences_output
        label_columns = "rules.antecedent_labels, rules.consequent_labels"
    else:
        output_step = step.compare.itemset_differences_output
        label_columns = "rules.consequent_labels AS itemset_labels"
    return output_step(
        context.settings,
        rules=decoded,
        groups=groups,
        p_value=measures.P_VALUE.render_formula(context.db.dialect),
        more_columns=columns_if(
            (context.settings.has_label, label_columns),
            (context.settings.has_value, "rules.value, rules.baseline_value"),
            (context.settings.has_customer_count, "rules.customer_count"),
        ),
    )


def _build_group_covers(
    context: Context,
    transactions: Transactions,
    group_baselines: Table,
    itemsets: Table,
    *,
    every_group: bool,
) -> GroupCovers:
    db, item_counts = context.db, transactions.item_counts
    items = db.materialize(step.compare.global_item_ids(itemsets=itemsets, item_counts=item_counts))
    baskets = db.materialize(
        step.compare.separate_group_baskets(
            baskets=transactions.baskets,
            group_baselines=group_baselines,
            every_group=every_group,
        )
    )
    group_items = db.materialize(step.compare.group_item_ids(items=items, item_counts=item_counts))
    basket_item_ids = step.encode.basket_item_ids(
        context.settings,
        basket_items=transactions.basket_items,
        items=group_items,
        baskets=baskets,
        basket=Sql("baskets.basket"),
    )
    item_covers = lookup.ItemCovers(items, pack_item_covers(context, basket_item_ids))
    block_groups = db.materialize(step.compare.block_groups(baskets=baskets))
    return GroupCovers(item_covers, group_items, baskets, block_groups, group_baselines)


def _count_itemsets_by_group(context: Context, covers: GroupCovers, itemsets: Table) -> Table:
    """Count all groups in one pass."""
    partition_counts = lookup.map_block_ranges(
        context,
        covers.item_covers,
        itemsets,
        lambda partition: step.counting.count_covers(
            covers=step.compare.group_covers(
                covers=partition.covers, block_groups=covers.block_groups
            )
        ),
    )
    return context.db.materialize(
        step.compare.group_counts(
            partition_counts=partition_counts,
            itemsets=itemsets,
            group_baselines=covers.group_baselines,
        )
    )


def _select_itemsets(
    context: Context, counts: PatternCounts, differences: Table, id_columns: tuple[str, ...]
) -> Table:
    return context.db.materialize(
        step.compare.difference_itemsets(
            itemset_totals=counts.itemset_totals,
            differences=differences,
            id_columns=join_with_commas(f"differences.{column}" for column in id_columns),
        )
    )


def _add_values(
    context: Context,
    transactions: Transactions,
    counts: PatternCounts,
    differences: Table,
    compare_settings: CompareSettings,
) -> Table:
    db, covers = context.db, counts.covers
    differences = db.materialize(differences)
    basket_item_values = db.materialize(
        step.encode.basket_item_values(
            context.settings,
            basket_items=transactions.basket_items,
            items=covers.group_items,
            baskets=covers.baskets,
        )
    )
    group_values = lookup.map_block_ranges(
        context,
        covers.item_covers,
        _select_itemsets(context, counts, differences, ("itemset_id",)),
        lambda block_range: step.compare.group_range_values(
            block_range,
            matches=step.lattice.unpack_covers(covers=block_range.covers),
            block_groups=covers.block_groups,
            itemset_items=block_range.itemset_items,
            basket_item_values=basket_item_values,
        ),
    )
    return step.compare.add_values(
        compare_settings,
        differences=differences,
        group_values=group_values,
        group_baselines=covers.group_baselines,
        total_value=context.settings.total_value,
    )


def _count_by_unit(
    context: Context,
    counts: PatternCounts,
    units: Table,
    itemsets: Table,
    compare_settings: CompareSettings,
) -> _UnitCounts:
    db = context.db
    matches = lookup.map_block_ranges(
        context,
        counts.covers.item_covers,
        itemsets,
        lambda block_range: step.lattice.unpack_covers(covers=block_range.covers),
    )
    unit_counts = db.materialize(
        step.compare.unit_counts(
            compare_settings,
            matches=matches,
            itemsets=itemsets,
            units=units,
            group_baselines=counts.covers.group_baselines,
        )
    )
    return _UnitCounts(
        unit_counts, db.materialize(step.compare.customer_counts(unit_counts=unit_counts))
    )


def _sum_unit_squares(
    context: Context, terms: Table, by_unit: _UnitCounts, compare_settings: CompareSettings
) -> Table:
    return context.db.materialize(
        step.compare.sum_unit_squares(
            compare_settings,
            terms=context.db.materialize(terms),
            unit_counts=by_unit.unit_counts,
            customer_counts=by_unit.customer_counts,
        )
    )


def _test_by_customer(
    context: Context,
    differences: Table,
    counts: PatternCounts,
    units: Table,
    compare_settings: CompareSettings,
) -> Table:
    """Test the significant differences with customers as units, and add `customer_count`."""
    db = context.db
    itemsets = _select_itemsets(context, counts, differences, _PATTERN_ID_COLUMNS)
    by_unit = _count_by_unit(context, counts, units, itemsets, compare_settings)
    contrasts = step.compare.unit_contrasts(
        differences=db.filter_rows(differences, Sql("input_rows.is_significant")),
        trials_id=Sql("differences.antecedent_id"),
        trials=Sql("differences.trials"),
        baseline_trials=Sql("differences.baseline_trials"),
    )
    terms = step.compare.contrast_terms(contrasts=contrasts)
    statistics = step.compare.contrast_statistics(
        contrasts=contrasts, squares=_sum_unit_squares(context, terms, by_unit, compare_settings)
    )
    tested = step.compare.apply_customer_tests(
        compare_settings,
        differences=differences,
        customer_tests=step.significance.normal_test(tests=statistics),
    )
    return db.materialize(
        step.compare.add_customer_count(differences=tested, customer_counts=by_unit.customer_counts)
    )


def _check_row_limit(context: Context, contrasts: Table, compares_rules: Condition) -> Table:
    """Enforce `max_rules` or `max_itemsets` again, since a pattern can yield a row per group."""
    db = context.db

    def check_limit(part: str) -> Table:
        limit = getattr(context.settings, f"max_{part}")
        message = _TOO_MANY_ROWS_MESSAGE.format(part)
        return db.check_limit(contrasts, db.count_rows(contrasts), limit, message)

    rules = db.apply_if(compares_rules, lambda: check_limit("rules"), contrasts)
    return db.apply_if(negate_condition(compares_rules), lambda: check_limit("itemsets"), rules)


def _filter_productive(
    context: Context,
    differences: Table,
    counts: PatternCounts,
    units: Table,
    compare_settings: CompareSettings,
) -> Table:
    """Keep the differences that no subpattern with one item fewer explains."""
    db = context.db
    subpattern_counts = db.materialize(
        step.compare.subpattern_counts(
            compare_settings,
            differences=differences,
            subpatterns=counts.subpatterns,
            itemset_totals=counts.itemset_totals,
            group_counts=counts.group_counts,
        )
    )
    conditional_contrasts = step.compare.contrasts(
        proportions=step.compare.conditional_proportions(subpattern_counts=subpattern_counts)
    )
    subpattern_tests = db.apply_if(
        compare_settings.compares_rules,
        lambda: step.compare.rule_subpattern_tests(
            statistics=step.compare.woolf_statistics(subpattern_counts=subpattern_counts)
        ),
        step.compare.itemset_subpattern_tests(
            fisher_tests=step.significance.fisher_test(rules=conditional_contrasts)
        ),
    )
    difference_count = db.count_rows(differences)
    by_basket = step.compare.productive_differences(
        compare_settings,
        differences=differences,
        subpattern_tests=subpattern_tests,
        difference_count=difference_count,
    )

    def filter_by_customer() -> Table:
        passed = db.materialize(by_basket)
        remaining = step.compare.filter_subpattern_counts(
            subpattern_counts=subpattern_counts, differences=passed
        )
        return step.compare.productive_differences(
            compare_settings,
            differences=passed,
            subpattern_tests=_test_subpatterns_by_customer(
                context, db.materialize(remaining), counts, units, compare_settings
            ),
            difference_count=difference_count,
        )

    return db.apply_if(context.settings.has_customer, filter_by_customer, by_basket)


def _test_subpatterns_by_customer(
    context: Context,
    subpattern_counts: Table,
    counts: PatternCounts,
    units: Table,
    compare_settings: CompareSettings,
) -> Table:
    """Repeat the tests of `productive` with customers as units."""
    db, compares_rules = context.db, compare_settings.compares_rules
    itemsets = _select_itemsets(context, counts, subpattern_counts, _SUBPATTERN_ID_COLUMNS)
    by_unit = _count_by_unit(context, counts, units, itemsets, compare_settings)
    woolf_statistics = db.as_view(
        step.compare.woolf_statistics(subpattern_counts=subpattern_counts)
    )
    contrasts = step.compare.unit_contrasts(
        differences=subpattern_counts,
        trials_id=Sql("differences.subpattern_id"),
        trials=Sql("differences.subpattern_hits"),
        baseline_trials=Sql("differences.subpattern_baseline_hits"),
    )
    terms = db.apply_if(
        compares_rules,
        lambda: step.compare.woolf_terms(statistics=woolf_statistics),
        step.compare.contrast_terms(contrasts=contrasts),
    )
    squares = _sum_unit_squares(context, terms, by_unit, compare_settings)
    statistics = db.apply_if(
        compares_rules,
        lambda: step.compare.clustered_woolf_statistics(
            statistics=woolf_statistics, squares=squares
        ),
        step.compare.contrast_statistics(contrasts=contrasts, squares=squares),
    )
    return step.significance.normal_test(tests=statistics)

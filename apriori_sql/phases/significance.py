"""The null model behind every statement about chance, and the tests against it.

Under the basket-size null model, items are placed in baskets at random, with each basket's size
and each item's count fixed. With customers, a test also takes the customer as the independent
unit. docs/measures.md has the formulas.
"""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass

from apriori_sql.phases import lookup
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions, encode_transactions
from apriori_sql.sqlgen import Sql, Table, all_of, any_of, is_set, negate_condition, step, union_all


@dataclass(frozen=True)
class NullModel:
    """The baskets by size band and by customer. The covers keep the bands in separate rows."""

    item_covers: lookup.ItemCovers
    bands: Table  # a row per group and size band
    item_band_counts: Table  # a row per item and size band
    rates: Table  # a row per item; not materialized
    units: Table  # a row per basket; ABSENT without customers


def build_null_model(context: Context, data: Transactions, items: Table) -> NullModel:
    """`items` has the columns id, group_id, group_key and item."""
    db, settings = context.db, context.settings
    source_items = db.apply_if(
        settings.has_taxonomy,
        lambda: step.significance.remove_ancestors(
            item_counts=data.item_counts, ancestry=data.ancestry
        ),
        data.item_counts,
    )
    sizes = db.apply_if(
        settings.uses_basket_sizes,
        lambda: step.significance.distinct_sizes(
            basket_items=data.basket_items, item_counts=source_items
        ),
        step.significance.uniform_sizes(baskets=data.baskets),
    )
    baskets = db.materialize(step.significance.classify_baskets(baskets=data.baskets, sizes=sizes))
    encoded = encode_transactions(context, dataclasses.replace(data, baskets=baskets), items)
    item_covers = lookup.build_item_covers(context, encoded)
    bands = db.materialize(step.significance.size_bands(baskets=baskets, groups=data.groups))
    band_counts = db.materialize(_count_by_band(item_covers.covers))
    units = db.apply_if(
        settings.has_customer,
        lambda: db.materialize(
            step.significance.basket_units(baskets=encoded.baskets, customers=data.customers)
        ),
    )
    rates = step.significance.item_rates(items=items, band_counts=band_counts, bands=bands)
    return NullModel(item_covers, bands, band_counts, rates, units)


def filter_significant_rules(
    context: Context,
    data: Transactions,
    items: Table,
    itemsets: Table,
    rules: Table,
    subsets: Table,
    shared_model: NullModel | None = None,  # for a caller that runs several tests
) -> Table:
    """Apply `productive` and `alpha`, and add `log_p` and `expected_count` if measures need them.

    `itemsets` contains the sides and the union of each rule, with ids and counts.
    """
    db, settings = context.db, context.settings
    group_items = step.significance.count_group_items(
        groups=data.groups, item_counts=data.item_counts
    )
    filter_tests = functools.partial(
        step.significance.filter_significant,
        group_items=group_items,
        alpha=settings.significance_level,
    )

    # Fisher's exact test needs only the counts, so it runs first.
    def filter_productive() -> Table:
        candidates = db.materialize(rules)
        tests = step.significance.conditional_tests(rules=candidates, subsets=subsets)
        passed = filter_tests(rules=step.significance.fisher_test(rules=tests))
        return step.significance.filter_passed_rules(
            rules=candidates, passed=passed, own_test_count=0, productive=True
        )

    productive = db.apply_if(settings.productive, filter_productive, rules)
    with_p_value = db.apply_if(
        settings.has_p_value, lambda: step.significance.fisher_test(rules=productive), productive
    )
    significant = db.apply_if(
        is_set(settings.alpha), lambda: filter_tests(rules=with_p_value), with_p_value
    )

    def apply_null_model() -> Table:
        model = shared_model or build_null_model(context, data, items)
        return _test_null_model(context, model, itemsets, significant, subsets, filter_tests)

    under_independence = db.apply_if(
        settings.has_expected_count,
        lambda: step.significance.add_independent_count(rules=significant),
        significant,
    )
    return db.apply_if(settings.needs_null_model, apply_null_model, under_independence)


def add_customer_counts(
    context: Context, data: Transactions, items: Table, itemsets: Table, rows: Table, id_column: str
) -> Table:
    """Add `customer_count` and apply `min_customers`. `id_column` is an id of `itemsets`."""
    db, settings = context.db, context.settings

    def add_counts() -> Table:
        materialized = db.materialize(rows)
        selected = _select_itemsets(itemsets, materialized, id_column, id_column)
        # The count does not depend on basket sizes, so they are not computed.
        model = build_null_model(context.replace_settings(uses_basket_sizes=False), data, items)
        return step.significance.add_customer_count(
            settings,
            input_rows=materialized,
            customer_counts=count_customers(context, model, selected),
            itemset_id=Sql(f"input_rows.{id_column}"),
        )

    is_needed = any_of(settings.has_customer_count, is_set(settings.min_customers))
    return db.apply_if(is_needed, add_counts, rows)


def count_customers(context: Context, model: NullModel, itemsets: Table) -> Table:
    """Return `id` and `customer_count` for each of the `itemsets` that occurs."""
    return step.significance.customer_counts(matches=match_units(context, model, itemsets))


def match_units(context: Context, model: NullModel, itemsets: Table) -> Table:
    """Return a row per itemset and basket that contains it, with the basket's unit."""
    return lookup.map_block_ranges(
        context,
        model.item_covers,
        itemsets,
        lambda block_range: step.significance.match_units(
            matches=step.lattice.unpack_covers(covers=block_range.covers), units=model.units
        ),
    )


def _count_by_band(covers: Table) -> Table:
    counts = step.counting.count_covers(covers=step.significance.band_covers(covers=covers))
    return step.significance.band_counts(counts=counts)


def _select_itemsets(itemsets: Table, tests: Table, first_id: str, second_id: str) -> Table:
    return step.significance.select_itemsets(
        itemsets=itemsets,
        tests=tests,
        first_id=Sql(f"tests.{first_id}"),
        second_id=Sql(f"tests.{second_id}"),
    )


def _test_null_model(
    context: Context,
    model: NullModel,
    itemsets: Table,
    rules: Table,
    subsets: Table,
    filter_tests: Callable[..., Table],
) -> Table:
    """Return the rules that pass the binomial and the customer test, with `expected_count`."""
    db, settings = context.db, context.settings
    rules = db.materialize(rules)
    own_tests = step.significance.rule_tests(rules=rules)
    all_tests = db.apply_if(
        settings.productive,
        lambda: union_all(
            own_tests, step.significance.conditional_tests(rules=rules, subsets=subsets)
        ),
        own_tests,
    )
    tests = db.materialize(all_tests)
    probabilities = db.materialize(
        step.significance.consequent_probabilities(
            consequents=_select_itemsets(itemsets, tests, "consequent_id", "consequent_id"),
            items=model.item_covers.items,
            rates=model.rates,
            bands=model.bands,
        )
    )

    def filter_binomial(tests: Table) -> Table:
        tested = step.significance.binomial_test(tests=tests)
        return db.apply_if(settings.uses_basket_sizes, lambda: filter_tests(rules=tested), tested)

    # A test that passes at the highest possible expected count needs no lookup of its baskets.
    worst_cases = step.significance.worst_case_expectations(
        tests=db.filter_rows(tests, negate_condition(settings.has_expected_count)),
        probabilities=probabilities,
    )
    certain = db.materialize(filter_binomial(worst_cases))
    uncertain = db.materialize(step.significance.remaining_tests(tests=tests, passed=certain))
    expectations = _add_expectations(context, model, itemsets, uncertain, probabilities)

    passed = union_all(certain, filter_binomial(expectations))
    passed_by_customers = db.apply_if(
        all_of(settings.has_customer, settings.tests_significance),
        lambda: filter_tests(
            rules=_test_customers(context, model, itemsets, passed, probabilities)
        ),
        passed,
    )
    measured = db.apply_if(
        settings.has_expected_count,
        lambda: step.significance.add_expected_count(rules=rules, tests=expectations),
        rules,
    )
    return db.apply_if(
        settings.tests_significance,
        lambda: step.significance.filter_passed_rules(
            settings, rules=measured, passed=passed_by_customers, own_test_count=1
        ),
        measured,
    )


def _add_expectations(
    context: Context, model: NullModel, itemsets: Table, tests: Table, probabilities: Table
) -> Table:
    db = context.db
    band_counts = lookup.map_block_ranges(
        context,
        model.item_covers,
        _select_itemsets(itemsets, tests, "antecedent_id", "base_id"),
        lambda block_range: _count_by_band(block_range.covers),
    )
    expected = db.materialize(
        step.significance.expected_counts(
            tests=tests, band_counts=band_counts, probabilities=probabilities
        )
    )
    return db.materialize(step.significance.scale_expectations(tests=tests, expected=expected))


def _test_customers(
    context: Context, model: NullModel, itemsets: Table, tests: Table, probabilities: Table
) -> Table:
    """Return the tests with the `log_p` of their cluster-robust statistic."""
    db = context.db
    tests = db.materialize(tests)
    distinct_tests = db.materialize(step.significance.distinct_tests(tests=tests))
    matches = match_units(
        context, model, _select_itemsets(itemsets, distinct_tests, "itemset_id", "antecedent_id")
    )
    statistics = db.materialize(
        step.significance.customer_statistics(
            tests=distinct_tests, matches=matches, probabilities=probabilities
        )
    )
    return step.significance.normal_test(
        tests=step.significance.add_customer_statistic(
            tests=tests, distinct_tests=distinct_tests, statistics=statistics
        )
    )

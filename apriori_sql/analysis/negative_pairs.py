"""`negative_pairs`: the pairs of items that share fewer baskets than expected by chance.

Most pairs have too low an expected count to be significant. The product of two per-item norms is
an upper bound on the expected count, so the candidates are listed without enumerating all pairs.
"""

from dataclasses import dataclass
from typing import NamedTuple

from apriori_sql.analysis import related
from apriori_sql.analysis.related import PairCounts, PairOptions
from apriori_sql.errors import OptionError
from apriori_sql.measures import P_VALUE
from apriori_sql.mining.load import LoadedSource, read_totals
from apriori_sql.options.value_types import NON_NEGATIVE_NUMBER, build_fraction_type, declare_option
from apriori_sql.output import summary
from apriori_sql.phases import encode
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import EncodedTransactions, Transactions
from apriori_sql.sqlgen import Table, Value, all_of, columns_if, is_greater, step, union_all

UNSUPPORTED_TAXONOMY_MESSAGE = (
    "`taxonomy` is not supported by negative_pairs, because ancestor items inflate the basket "
    "sizes. For pairs of categories, set `item` to the category column."
)
_MAX_PAIRS_MESSAGE = (
    "There are {:,} pairs to test, which exceeds `max_pairs` ({:,}). Increase `min_expected`, set "
    "`within`, or increase `max_pairs`."
)
_NOTHING_TESTED_NOTE = (
    "Found no pair: none has an expected count of at least `min_expected` ({:g}), so nothing was "
    "tested."
)


@dataclass(frozen=True, kw_only=True)
class NegativePairsOptions(PairOptions):
    """The options of `negative_pairs`."""

    min_expected: float = declare_option(
        NON_NEGATIVE_NUMBER,
        "The minimum number of baskets expected to contain a pair by chance.",
        10,
    )
    alpha: float = declare_option(
        build_fraction_type(allow_zero=False),
        "Keep pairs that are significant at this level, corrected for all pairs; 1 disables the "
        "test.",
        0.05,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_group_names("item", "item_label", "other", "other_label", "expected", "ratio")
        if self.taxonomy is not None:
            raise OptionError(UNSUPPORTED_TAXONOMY_MESSAGE)


@dataclass(frozen=True)
class ItemProfiles:
    encoded: EncodedTransactions
    basket_bins: Table  # A row per basket that can contain a pair, with its bin of sizes.
    profiles: Table  # The distribution of each item over basket sizes.
    items: Table  # The items that are in some candidate pair.
    min_expected: Value
    alpha: Value


class NegativePairTables(NamedTuple):
    output: Table
    candidates: Table  # with an upper bound on the expected count
    significant_by_baskets: Table  # before the test by customers


def run_negative_pairs(
    loaded: LoadedSource, options: NegativePairsOptions
) -> tuple[Table, list[str]]:
    """Return the rows of `negative_pairs` and its notes."""
    context, data = loaded.context, loaded.data
    max_pairs = related.resolve_max_pairs(context, data, options.max_pairs)
    profiles = build_item_profiles(context, data, options.min_expected, options.alpha, max_pairs)
    counts = related.count_item_pairs(context, data, profiles.items, max_pairs)
    tables = find_negative_pairs(counts, profiles, data)
    rows = context.db.materialize(tables.output)

    customers = loaded.customers if options.alpha < 1 else None
    notes = related.describe_inferred_customer(loaded) if customers else []
    null_model = "basket_size" if context.settings.uses_basket_sizes else "independence"
    notes.append(summary.describe_null_model(null_model, customers.column if customers else None))
    if not context.db.count_rows(rows):
        notes.append(_describe_empty_result(loaded, options, profiles, tables))
    return rows, notes


def build_item_profiles(
    context: Context,
    transactions: Transactions,
    min_expected: Value,
    alpha: Value,
    max_pairs: Value,
) -> ItemProfiles:
    db, settings = context.db, context.settings
    encoded = encode.encode_transactions(context, transactions)
    contents = db.materialize(step.analysis.basket_contents(basket_item_ids=encoded.basket_items))
    basket_bins = db.materialize(
        step.analysis.basket_bins(settings, contents=contents, items=encoded.items)
    )
    supports = db.materialize(
        step.analysis.item_supports(
            settings, contents=contents, basket_bins=basket_bins, groups=transactions.groups
        )
    )
    norms = step.analysis.item_norms(profiles=supports, items=encoded.items)
    categorized_norms = db.apply_if(
        settings.has_within,
        lambda: step.analysis.item_norms_by_category(norms=norms, categories=transactions.within),
        norms,
    )
    items = db.materialize(
        step.analysis.partner_ranges(
            norms=db.materialize(categorized_norms), min_expected=min_expected
        )
    )
    pair_count = db.read_row(step.analysis.negative_candidate_count(items=items))["pair_count"]
    checked_items = db.materialize(db.check_limit(items, pair_count, max_pairs, _MAX_PAIRS_MESSAGE))
    profiles = db.materialize(
        step.analysis.item_profiles(
            supports=supports,
            fits=db.materialize(step.analysis.fit_size_bins(supports=supports, items=items)),
            items=items,
        )
    )
    return ItemProfiles(encoded, basket_bins, profiles, checked_items, min_expected, alpha)


def find_negative_pairs(
    pair_counts: PairCounts, item_profiles: ItemProfiles, transactions: Transactions
) -> NegativePairTables:
    """Test the candidates. `pair_counts` must have every pair of the profiled items."""
    context, items = pair_counts.context, item_profiles.items
    db, settings = context.db, context.settings

    def screen_pairs(pairs: Table) -> Table:
        return db.materialize(
            step.analysis.screen_negative_pairs(
                settings, pairs=pairs, min_expected=item_profiles.min_expected
            )
        )

    observed_counts = union_all(
        *(
            db.materialize(step.analysis.observed_candidate_pairs(pairs=pairs, items=items))
            for pairs in pair_counts.partitions
        )
    )
    bounded_pairs = step.analysis.expected_count_bounds(
        candidates=pair_counts.constraints.filter_itemsets(
            context, step.analysis.negative_candidates(items=items)
        ),
        observed_counts=observed_counts,
        items=items,
        distinct_item_counts=step.significance.count_group_items(
            groups=transactions.groups, item_counts=transactions.item_counts
        ),
        alpha=item_profiles.alpha,
    )
    # A pair that is insignificant at the upper bound does not need its exact expected count.
    deficits = screen_pairs(_add_expected_counts(screen_pairs(bounded_pairs), item_profiles))
    tests = db.apply_if(
        settings.uses_basket_sizes,
        lambda: step.analysis.binomial_test(pairs=deficits),
        step.significance.fisher_test(
            rules=step.analysis.negated_pair_rules(
                pairs=deficits, items=items, groups=transactions.groups
            )
        ),
    )
    significant = db.materialize(step.analysis.filter_significant_pairs(pairs=tests))
    output = step.analysis.negative_pairs_output(
        settings,
        pairs=db.apply_if(
            all_of(settings.has_customer, is_greater(1, item_profiles.alpha)),
            lambda: _test_customers(context, transactions, item_profiles, significant),
            significant,
        ),
        names=pair_counts.names,
        groups=transactions.groups,
        p_value=P_VALUE.render_formula(db.dialect),
        item_label=columns_if((settings.has_label, "a.label AS item_label")),
        other_label=columns_if((settings.has_label, "b.label AS other_label")),
    )
    return NegativePairTables(output, bounded_pairs, significant)


def _add_expected_counts(pairs: Table, item_profiles: ItemProfiles) -> Table:
    probabilities = step.analysis.pair_probabilities(pairs=pairs, profiles=item_profiles.profiles)
    return step.analysis.expected_counts(pairs=pairs, probabilities=probabilities)


def _test_customers(
    context: Context, transactions: Transactions, item_profiles: ItemProfiles, pairs: Table
) -> Table:
    """Return the pairs that are also significant with the customer as the independent unit.

    The cluster-robust statistic rejects a deficit that a few customers cause. It cannot estimate
    the variance of an event that never occurred, such as a customer who favours both items. So the
    binomial test is also repeated on the effective number of baskets.
    """
    db, encoded, items = context.db, item_profiles.encoded, item_profiles.items
    units = related.build_units(context, transactions, encoded)
    unit_items = db.materialize(
        step.analysis.unit_items(basket_item_ids=encoded.basket_items, units=units)
    )
    clustering = step.analysis.item_clustering(
        unit_counts=step.analysis.item_unit_counts(unit_items=unit_items),
        units=units,
        baskets=encoded.baskets,
        items=items,
    )
    effective_tests = step.significance.binomial_test(
        tests=step.analysis.effective_trials(pairs=pairs, clustering=db.materialize(clustering))
    )
    passed = db.materialize(step.analysis.filter_significant_pairs(pairs=effective_tests))
    statistics = step.analysis.pair_customer_statistics(
        probabilities=step.analysis.pair_probabilities(
            pairs=passed, profiles=item_profiles.profiles
        ),
        items=items,
        unit_items=unit_items,
        basket_bins=item_profiles.basket_bins,
    )
    return step.analysis.filter_tested_pairs(
        pairs=pairs, tests=step.significance.normal_test(tests=statistics)
    )


def _describe_empty_result(
    loaded: LoadedSource,
    options: NegativePairsOptions,
    item_profiles: ItemProfiles,
    tables: NegativePairTables,
) -> str:
    db = loaded.context.db
    if pair_count := db.count_rows(tables.significant_by_baskets):
        item_count = read_totals(db, loaded.data).item_count
        shortage = summary.describe_customer_shortage(
            loaded.customers.count if loaded.customers else None,
            options.alpha / (item_count * (item_count - 1) / 2),
        )
        return (
            f"Found no pair: {summary.format_count(pair_count, 'pair')} would be significant if "
            f"baskets were independent, but {shortage or 'too few customers show the effect'}."
        )
    largest = db.materialize(step.analysis.largest_candidates(pairs=tables.candidates))
    row = db.read_row(
        step.analysis.max_expected_count(pairs=_add_expected_counts(largest, item_profiles))
    )
    if not row["expected"] or row["expected"] < options.min_expected:
        return _NOTHING_TESTED_NOTE.format(options.min_expected)
    finding = "a significant negative association" if options.alpha < 1 else "a `ratio` below 1"
    return f"Found no pair with {finding} and an expected count of at least `min_expected`."

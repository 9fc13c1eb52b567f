"""`related`: the top `k` associated items for every item, from the miner's own level 2."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apriori_sql import measures
from apriori_sql.analysis import ranking
from apriori_sql.errors import OptionError
from apriori_sql.mining import apriori
from apriori_sql.mining.counting import Counter, pairs
from apriori_sql.mining.counting.first_level import build_first_level
from apriori_sql.mining.level import Level, plan_partitions
from apriori_sql.mining.load import LoadedSource
from apriori_sql.mining.search import RunContext, Search, build_search
from apriori_sql.options.input import AssociationOptions
from apriori_sql.options.mining import INCREMENTAL_VALUE_REQUIREMENT
from apriori_sql.options.value_types import SQL_EXPRESSION, build_integer_type, declare_option
from apriori_sql.output import summary
from apriori_sql.phases import encode, significance
from apriori_sql.phases.constraints import Constraints
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import EncodedTransactions, Transactions
from apriori_sql.sqlgen import (
    ABSENT,
    Condition,
    Sql,
    Table,
    Value,
    add_values,
    all_of,
    any_of,
    columns_if,
    if_else,
    is_equal,
    is_greater,
    is_set,
    step,
    union_all,
)

TOO_MANY_PAIRS = (
    "The baskets may contain {:,} pairs of items, which exceeds `max_pairs` ({:,}). Exclude large "
    "baskets with `max_basket_size`, or raise `max_pairs`."
)
# The settings of a search that ends at level 2 and skips no pair.
PAIR_SETTINGS = {"max_search_length": 2, "enumerates_all_itemsets": True}
_DEFAULT_MIN_CUSTOMERS = 2
_SIZE_RANGE_COUNT = 8  # the ranges of basket sizes from which expected counts are estimated


@dataclass(frozen=True)
class PairCounts:
    context: Context
    constraints: Constraints
    frequent_items: Table
    names: Table
    # The frequent pairs. In Python a partition is counted when it is iterated, and only once.
    partitions: Iterable[Table]


def resolve_max_pairs(context: Context, data: Transactions, max_pairs: Value) -> Value:
    default = context.db.read_row(step.analysis.default_pair_limit(baskets=data.baskets))
    limit: Value = if_else(is_set(max_pairs), max_pairs, default["max_pairs"])
    return limit


def count_item_pairs(
    context: RunContext, data: Transactions, items: Table, max_pairs: Value
) -> PairCounts:
    db = context.db
    search = build_search(
        context.replace_settings(**PAIR_SETTINGS), data, items, keeps_basket_items=False
    )
    level, baskets = build_first_level(search)
    pair_count = level.join_count if isinstance(baskets, Counter) else baskets.max_distinct_pairs
    db.check_limit(level.frequent, pair_count, max_pairs, TOO_MANY_PAIRS)
    names = db.materialize(step.analysis.item_names(items=items, item_counts=data.item_counts))

    def select_counts(frequent: Table) -> Table:
        return db.materialize(step.analysis.observed_pairs(frequent=frequent))

    partitions = map(select_counts, _iterate_partitions(search, level, baskets))
    return PairCounts(search, search.constraints, level.frequent, names, partitions)


def _iterate_partitions(
    search: Search, items: Level, baskets: Counter | pairs.PairCounter
) -> Iterator[Table]:
    if isinstance(baskets, Counter):
        for partition in plan_partitions(search, baskets.estimate_peak_rows(search, items)):
            yield apriori.extend_partition(
                search, items, baskets, partition, items.last_id
            ).frequent
    else:
        baskets = baskets.filter_by_buckets(search)
        for partition in plan_partitions(search, baskets.max_distinct_pairs):
            counts = baskets.count_pairs(search, items, partition, items.last_id)
            # Without materializing it, the engine skips the columns that only level 3 reads.
            yield search.filter_constraints(
                step.mining.filter_frequent(
                    search.settings, candidate_counts=counts, parents=items.frequent
                )
            )


def build_units(context: Context, data: Transactions, encoded: EncodedTransactions) -> Table:
    """Return a row per basket, with its independent unit."""
    baskets = step.analysis.unbanded_baskets(baskets=encoded.baskets)
    return context.db.materialize(
        step.significance.basket_units(baskets=baskets, customers=data.customers)
    )


def describe_inferred_customer(loaded: LoadedSource) -> list[str]:
    customers = loaded.customers
    if customers and customers.is_inferred:
        return [summary.describe_inferred_customer(customers.column)]
    return []


@dataclass(frozen=True, kw_only=True)
class PairOptions(AssociationOptions):
    """The options that `related` and `negative_pairs` share."""

    max_pairs: int | None = declare_option(
        build_integer_type(1),
        "Fail if more than this number of pairs may be counted. Default: 400,000,000, or fewer if "
        "the baskets are very large.",
    )

    @property
    def infers_customer(self) -> bool:
        return self.customer is None


@dataclass(frozen=True, kw_only=True)
class RelatedOptions(PairOptions):
    """The options of `related`."""

    k: int = declare_option(
        build_integer_type(1), "The maximum number of related items per item.", 5
    )
    rank_by: str = declare_option(
        ranking.RANK_BY_TYPE, "The measure that ranks the related items.", "log_likelihood"
    )
    min_count: int = declare_option(
        build_integer_type(1), "The minimum number of baskets that contain a pair.", 2
    )
    min_customers: int | None = declare_option(
        build_integer_type(1),
        "The minimum number of distinct customers behind a pair. Default: 2 if they are known.",
    )
    value: str | None = declare_option(
        SQL_EXPRESSION, "A numeric SQL expression per source row, summed for each pair."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_group_names("item", "item_label", "rank", "related", "related_label")
        if self.rank_by == measures.INCREMENTAL_VALUE.name and self.value is None:
            raise OptionError(INCREMENTAL_VALUE_REQUIREMENT)


@dataclass(frozen=True)
class RelatedLookups:
    """The tables that `related` reads besides the pair counts. Each is ABSENT unless needed."""

    unit_items: Table  # a row per basket and item, with the basket's customer
    customer_bounds: Table  # a row per item
    item_values: Table  # a row per basket and item
    # The null model.
    bands: Table
    band_counts: Table
    rates: Table
    size_vectors: Table


def run_related(loaded: LoadedSource, options: RelatedOptions) -> tuple[Table, list[str]]:
    """Return the rows of `related` and its notes."""
    context, data = loaded.context, loaded.data
    items = encode.number_items(context, data)
    max_pairs = resolve_max_pairs(context, data, options.max_pairs)
    # Counting drops the source's rows, so the lookups are built first.
    lookups = build_lookups(context, data, items, options.rank_by)
    counts = count_item_pairs(context, data, items, max_pairs)
    rows = context.db.materialize(find_related_items(counts, lookups, data.groups, options.rank_by))
    return rows, _build_notes(loaded, options, context.db.count_rows(rows))


def build_lookups(
    context: Context, data: Transactions, items: Table, rank_by: str
) -> RelatedLookups:
    db, settings = context.db, context.settings
    unit_items = customer_bounds = item_values = ABSENT
    bands: Table = ABSENT
    band_counts: Table = ABSENT
    rates = size_vectors = ABSENT
    # A macro defines every table, and evaluates only those that its arguments need.
    needs_customers = any_of(_filters_by_customers(context), settings.has_customer_count)
    if any_of(needs_customers, settings.has_value) is not False:
        encoded = encode.encode_transactions(context, data, items)
        if needs_customers is not False:
            unit_items = db.materialize(
                step.analysis.unit_items(
                    basket_item_ids=encoded.basket_items, units=build_units(context, data, encoded)
                )
            )
            customer_bounds = db.materialize(
                step.analysis.item_customer_bounds(
                    unit_counts=step.analysis.item_unit_counts(unit_items=unit_items),
                    min_customers=_get_min_customers(context),
                )
            )
        if settings.has_value is not False:
            item_values = db.materialize(
                step.encode.basket_item_values(
                    settings, basket_items=data.basket_items, items=items, baskets=encoded.baskets
                )
            )
    if _uses_null_model(rank_by) is not False:
        model = significance.build_null_model(
            context.replace_settings(has_customer=False), data, items
        )
        bands, band_counts, rates = model.bands, model.item_band_counts, db.materialize(model.rates)
        size_vectors = db.materialize(
            step.analysis.item_size_vectors(
                rates=rates, band_counts=band_counts, bands=bands, words=_SIZE_RANGE_COUNT
            )
        )
    return RelatedLookups(
        unit_items, customer_bounds, item_values, bands, band_counts, rates, size_vectors
    )


def find_related_items(
    pair_counts: PairCounts, lookups: RelatedLookups, groups: Table, rank_by: str
) -> Table:
    context = pair_counts.context
    db, settings = context.db, context.settings
    item_totals = db.materialize(
        step.analysis.related_item_totals(
            frequent=pair_counts.frequent_items, names=pair_counts.names
        )
    )
    # A ranking by estimated expected counts keeps twice the rules, which are then ranked exactly.
    uses_null_model = _uses_null_model(rank_by)
    candidate_count = if_else(uses_null_model, add_values(settings.k, settings.k), settings.k)

    def select_partition_top_k(pairs: Table) -> Table:
        rules = _score_rules(context, lookups, pairs, item_totals, rank_by)
        return db.materialize(
            db.apply_if(
                _filters_by_customers(context),
                lambda: _select_top_with_customers(context, lookups, rules, candidate_count),
                step.analysis.top_related_items(rules=rules, k=candidate_count),
            )
        )

    # An item's overall top k is a subset of the union of its top k in each partition.
    candidates = db.materialize(
        step.analysis.top_related_items(
            rules=union_all(*map(select_partition_top_k, pair_counts.partitions)), k=candidate_count
        )
    )

    def sum_values() -> Table:
        matches = step.analysis.match_pairs(
            rules=candidates,
            basket_items=lookups.item_values,
            other_columns=Sql("b_rows.value AS other_value"),
        )
        return db.materialize(step.analysis.pair_values(settings, matches=matches))

    pair_values = db.apply_if(settings.has_value, sum_values)

    def add_pair_values(rules: Table) -> Table:
        return db.apply_if(
            settings.has_value,
            lambda: step.analysis.add_pair_values(rules=rules, pair_values=pair_values),
            rules,
        )

    def rank_exactly() -> Table:
        rules = step.analysis.rescore_related_items(
            top_rules=add_pair_values(candidates),
            rates=lookups.rates,
            band_counts=lookups.band_counts,
            bands=lookups.bands,
            measure=ranking.build_null_model_formula(db, rank_by),
        )
        return db.materialize(step.analysis.top_related_items(settings, rules=rules))

    top_rules = db.apply_if(uses_null_model, rank_exactly, candidates)
    with_customer_counts = db.apply_if(
        settings.has_customer_count,
        lambda: _filter_by_customers(context, lookups, top_rules, "counts.customer_count"),
        top_rules,
    )
    return step.analysis.related_output(
        settings,
        rules=add_pair_values(with_customer_counts),
        names=pair_counts.names,
        groups=groups,
        item_label=columns_if((settings.has_label, "a.label AS item_label")),
        related_label=columns_if((settings.has_label, "b.label AS related_label")),
        measure_column=ranking.build_measure_column(rank_by, "rules"),
        more_columns=columns_if(
            (settings.has_value, "rules.value"),
            (settings.has_customer_count, "rules.customer_count"),
        ),
    )


def _score_rules(
    context: Context, lookups: RelatedLookups, pairs: Table, item_totals: Table, rank_by: str
) -> Table:
    """Return both rules of each pair with a lift above 1, with their `rank_score`."""
    db = context.db
    directed = step.analysis.directed_pair_rules(
        pairs=pairs, item_totals=item_totals, lift=measures.LIFT.render_formula(db.dialect)
    )
    flagged = db.apply_if(
        _filters_by_customers(context),
        lambda: step.analysis.flag_customer_bounds(
            rules=directed,
            bounds=lookups.customer_bounds,
            min_customers=_get_min_customers(context),
        ),
        directed,
    )
    estimated = db.apply_if(
        _uses_null_model(rank_by),
        lambda: step.analysis.estimate_expected_counts(
            rules=flagged, vectors=lookups.size_vectors, words=_SIZE_RANGE_COUNT
        ),
        flagged,
    )

    def add_all_values() -> Table:
        matches = step.analysis.match_all_pairs(pairs=pairs, basket_items=lookups.item_values)
        values = db.materialize(step.analysis.pair_values(context.settings, matches=matches))
        return step.analysis.add_pair_values(rules=estimated, pair_values=values)

    rules = db.apply_if(
        is_equal(rank_by, measures.INCREMENTAL_VALUE.name), add_all_values, estimated
    )
    # A pair's only simpler rule has an empty antecedent, so its improvement is its added value.
    formula_overrides = {
        "improvement": measures.MEASURES_BY_NAME["added_value"].render_compact_formula(db.dialect)
    }
    return db.as_view(ranking.add_rank_scores(db, rules, rank_by, formula_overrides))


def _select_top_with_customers(
    context: Context, lookups: RelatedLookups, rules: Table, k: Value
) -> Table:
    """Return a superset of each item's top `k` among the rules that reach `min_customers`.

    Customers are counted only for the rules that could displace one whose count alone suffices.
    """
    db = context.db
    certain = db.materialize(
        step.analysis.top_related_items(
            rules=db.filter_rows(rules, Sql("input_rows.is_certain")), k=k
        )
    )
    uncertain = db.materialize(
        step.analysis.uncertain_related_items(rules=rules, top_rules=certain, k=k)
    )
    return union_all(certain, _filter_by_customers(context, lookups, uncertain))


def _filter_by_customers(
    context: Context, lookups: RelatedLookups, rules: Table, count_column: str = ""
) -> Table:
    matches = step.analysis.match_pairs(
        rules=rules, basket_items=lookups.unit_items, other_columns=Sql("")
    )
    return step.analysis.add_pair_customer_count(
        rules=rules,
        counts=step.analysis.pair_customer_counts(matches=matches),
        min_customers=_get_min_customers(context),
        count_column=Sql(count_column),
    )


def _get_min_customers(context: Context) -> Value:
    min_customers = context.settings.min_customers
    return if_else(is_set(min_customers), min_customers, _DEFAULT_MIN_CUSTOMERS)


def _filters_by_customers(context: Context) -> Condition:
    return all_of(context.settings.has_customer, is_greater(_get_min_customers(context), 1))


def _uses_null_model(rank_by: str) -> Condition:
    return ranking.is_one_of(rank_by, measures.NULL_MODEL_MEASURE_NAMES)


def _build_notes(loaded: LoadedSource, options: RelatedOptions, row_count: int) -> list[str]:
    notes = describe_inferred_customer(loaded)
    uses_sizes = _uses_null_model(options.rank_by) and loaded.context.settings.uses_basket_sizes
    notes.append(summary.describe_null_model("basket_size" if uses_sizes else "independence", None))
    if options.null_model == "basket_size" and not uses_sizes:
        notes.append(
            f"`null_model` does not affect {options.rank_by}; set `rank_by` to adjusted_lift."
        )
    threshold = "at least `min_count` baskets"
    if _filters_by_customers(loaded.context):
        min_customers = _get_min_customers(loaded.context)
        threshold += f" of at least {min_customers:,} customers (`min_customers`)"
        if row_count:
            notes.append(f"Each pair is in {threshold}.")
    if not row_count:
        notes.append(f"Found no pair with a lift above 1 in {threshold}.")
    return notes

"""`apriori_related` and `apriori_negative_pairs`, which share one body that counts the pairs."""

import dataclasses

from apriori_sql.analysis import negative_pairs, related
from apriori_sql.analysis.related import PAIR_SETTINGS, TOO_MANY_PAIRS, PairCounts
from apriori_sql.macros import counting
from apriori_sql.macros.load import load_transactions
from apriori_sql.macros.macro import INPUT_PARAMETERS, Call, Macro, PartOf, choose_part
from apriori_sql.macros.mining import CUSTOMER_CHECK
from apriori_sql.options.mining import INCREMENTAL_VALUE_REQUIREMENT
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions, encode_transactions
from apriori_sql.sqlgen import Sql, Table, Value, step

_SHARED_PARAMETERS = (
    *(*INPUT_PARAMETERS, "catalog", "label", "across", "within", "max_pairs"),
    *("customer", "null_model"),
)
_RELATED_PARAMETERS = ("k", "rank_by", "min_count", "min_customers", "value")
_NEGATIVE_PARAMETERS = ("min_expected", "alpha")
_CHECKS = [
    (
        "part = 'negative_pairs' AND taxonomy IS NOT NULL",
        negative_pairs.UNSUPPORTED_TAXONOMY_MESSAGE.replace("`", ""),
    ),
    (
        "rank_by = 'incremental_value' AND value IS NULL",
        INCREMENTAL_VALUE_REQUIREMENT.replace("`", ""),
    ),
    CUSTOMER_CHECK,
]


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Options(related.RelatedOptions, negative_pairs.NegativePairsOptions):
    """The options of both macros."""


def _build_body(call: Call) -> Table:
    # Negative pairs are counted down to a single basket.
    parameters = call.parameters.enable_if(Sql("part = 'related'"), "min_count")
    context, data = load_transactions(call.db, parameters, call.sources)
    max_pairs = related.resolve_max_pairs(context, data, parameters["max_pairs"])
    alpha = Sql(f"(CASE WHEN alpha IS NULL THEN 1 ELSE {parameters['alpha']} END)")
    profiles = negative_pairs.build_item_profiles(
        context, data, parameters["min_expected"], alpha, max_pairs
    )
    all_items, rank_by = profiles.encoded.items, parameters["rank_by"]
    items = choose_part(call.db, {"related": all_items, "negative_pairs": profiles.items})
    counts = _count_item_pairs(call, context, data, items, max_pairs)
    lookups = related.build_lookups(context, data, all_items, rank_by)
    outputs = {
        "related": related.find_related_items(counts, lookups, data.groups, rank_by),
        "negative_pairs": negative_pairs.find_negative_pairs(counts, profiles, data).output,
    }
    return choose_part(call.db, outputs)


def _count_item_pairs(
    call: Call, context: Context, data: Transactions, items: Table, max_pairs: Value
) -> PairCounts:
    """Use the sparse start only, which suits any data well enough for a single level."""
    db = call.db
    search = counting.build_search(
        context.replace_settings(**PAIR_SETTINGS), call.tuning, data, items
    )
    basket_item_ids = encode_transactions(search, data, items).basket_items
    density = counting.measure_density(search, basket_item_ids)
    item_counts, baskets = counting.start_pairs(
        search, basket_item_ids, density, search.settings.is_weighted
    )
    frequent_items = search.filter_frequent_items(item_counts)
    lists = db.check_limit(baskets.lists, density["max_distinct_pairs"], max_pairs, TOO_MANY_PAIRS)
    last_id = db.read_row(step.mining.measure_level(frequent=frequent_items))["last_id"]
    pair_counts = counting.count_pairs(
        search, dataclasses.replace(baskets, lists=lists), frequent_items, last_id
    )
    pairs = search.filter_frequent(frequent_items, pair_counts)
    return PairCounts(
        search,
        search.constraints,
        frequent_items,
        names=db.materialize(step.analysis.item_names(items=items, item_counts=data.item_counts)),
        partitions=[db.materialize(step.analysis.observed_pairs(frequent=pairs))],
    )


_PAIRS = Macro(
    "apriori_pairs",
    _Options,
    (*_SHARED_PARAMETERS, *_RELATED_PARAMETERS, *_NEGATIVE_PARAMETERS),
    _build_body,
    ("source", "part"),
    _CHECKS,
)
MACROS = (
    _PAIRS,
    PartOf("apriori_related", _PAIRS, "related", (*_SHARED_PARAMETERS, *_RELATED_PARAMETERS)),
    PartOf(
        "apriori_negative_pairs",
        _PAIRS,
        "negative_pairs",
        (*_SHARED_PARAMETERS, *_NEGATIVE_PARAMETERS),
    ),
)

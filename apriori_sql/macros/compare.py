"""`apriori_compare` and `apriori_compare_itemsets`: a grouped search, then the tests."""

import dataclasses
import functools
from collections.abc import Sequence

from apriori_sql.analysis import compare
from apriori_sql.analysis.compare_run import CompareOptions
from apriori_sql.macros.limits import RuleLimit
from apriori_sql.macros.load import load_transactions
from apriori_sql.macros.macro import SEARCH_CHECKS, Call, Macro, PartOf, choose_part
from apriori_sql.macros.mining import (
    CUSTOMER_CHECK,
    IS_RULES_PART,
    RULE_PARAMETERS,
    SEARCH_PARAMETERS,
)
from apriori_sql.macros.parameters import cast_to_text_list
from apriori_sql.macros.search import search_lattice
from apriori_sql.options.mining import UNSUPPORTED_COMPARE_OPTIONS
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.phases.lattice import SearchResult, generate_itemsets, recount_lattice
from apriori_sql.phases.lookup import ItemValues
from apriori_sql.phases.rules import generate_rules
from apriori_sql.sqlgen import Sql, Table, is_set, step, union_all

# These filter the differences, not the patterns of the search.
_TEST_PARAMETERS = ("alpha", "productive")
_CHECKS = (
    *SEARCH_CHECKS,
    CUSTOMER_CHECK,
    ('"by" IS NULL', """Name the groups to compare, as in "by" := 'store'."""),
    (
        f"""len({cast_to_text_list("baseline")}) <> len({cast_to_text_list('"by"')})""",
        "baseline must have a value for each column of by.",
    ),
)


def _build_body(call: Call) -> Table:
    db, parameters = call.db, call.parameters
    search_values = {k: v for k, v in parameters.values.items() if k not in _TEST_PARAMETERS}
    context, data = load_transactions(
        db, dataclasses.replace(parameters, values=search_values), call.sources
    )
    settings = compare.CompareSettings(
        compares_rules=IS_RULES_PART,
        has_baseline=is_set(parameters["baseline"]),
        # NULL disables the test, instead of selecting the default.
        alpha=Sql(f"(CASE WHEN alpha IS NOT NULL THEN {parameters['alpha']} END)"),
        productive=parameters["productive"],
    )
    min_threshold = compare.get_min_threshold(settings.alpha, context.settings.min_count)
    groups = step.compare.clamp_group_thresholds(groups=data.groups, min_threshold=min_threshold)
    data = dataclasses.replace(data, groups=db.materialize(groups))

    baselines = _build_baselines(call, context, data, settings)
    patterns = _mine_patterns(call, context, data, settings)
    counts = compare.count_patterns(context, data, baselines, choose_part(db, patterns), settings)
    differences = compare.find_differences(context, data, baselines, counts, settings)
    decoded = compare.decode_differences(context, data, counts, differences, settings)
    outputs = {
        part: compare.build_compare_output(
            context, decoded, baselines, compares_rules=part == "rules"
        )
        for part in patterns
    }
    return choose_part(db, outputs)


def _mine_patterns(
    call: Call, context: Context, data: Transactions, settings: compare.CompareSettings
) -> dict[str, Table]:
    """Search the groups and the pool in one recursion, so that the macro contains only one."""
    db = call.db
    memberships = union_all(
        step.compare.own_memberships(groups=data.groups),
        compare.find_pooled_groups(context, data.groups, settings),
    )
    searched = compare.regroup_transactions(context, data, db.materialize(memberships))
    lattice = search_lattice(context, call.tuning, searched, for_rules=IS_RULES_PART)
    context = compare.build_pattern_context(context)
    recounted = recount_lattice(context, lattice, searched)
    is_pool = f"input_rows.group_id < (SELECT min(t.id) FROM {db.get_name(data.groups)} AS t)"

    def build_rules(rule_context: Context, condition: str) -> Table:
        itemsets = db.as_view(db.filter_rows(recounted.itemsets, Sql(condition)))
        selected = dataclasses.replace(recounted, itemsets=itemsets)
        result = SearchResult(selected, searched, ItemValues())
        create_limit = functools.partial(RuleLimit, rule_context)
        return generate_rules(rule_context, result, create_limit).output

    itemsets = generate_itemsets(context, SearchResult(lattice, searched, ItemValues()))
    own_rules = db.as_view(build_rules(context, f"NOT {is_pool}"))
    pool_rules = build_rules(compare.build_pool_context(context), is_pool)
    return {
        "itemsets": step.compare.itemsets_as_rules(itemsets=itemsets),
        "rules": db.apply_if(
            settings.has_baseline, lambda: own_rules, union_all(own_rules, pool_rules)
        ),
    }


def _build_baselines(
    call: Call, context: Context, data: Transactions, settings: compare.CompareSettings
) -> Table:
    """Find the group that `baseline` names, and fail if there is none or only one group."""
    db = call.db
    key_values = "json_extract_string(to_json(groups.group_key), '$.*')"
    group_name = Sql(f"array_to_string([coalesce(v, 'NULL') FOR v IN {key_values}], ', ')")
    names = db.materialize(step.compare.group_names(groups=data.groups, group_name=group_name))
    baseline_name = Sql(f"array_to_string({call.parameters['baseline']}, ', ')")
    baseline = db.materialize(step.compare.baseline_group(names=names, baseline_name=baseline_name))
    largest_names = (
        f"(SELECT to_json(list(t.name ORDER BY t.basket_count DESC)[:8]) FROM {names.name} AS t)"
    )
    groups = db.raise_if(
        Sql(f"{settings.has_baseline} AND {db.count_rows(baseline)} = 0"),
        data.groups,
        "No group is {}; choose baseline from {}.",
        Sql(f"to_json({baseline_name})"),
        Sql(largest_names),
    )
    groups = db.raise_if(Sql(f"{db.count_rows(names)} = 1"), groups, compare.SINGLE_GROUP_MESSAGE)
    return compare.build_group_baselines(context, groups, baseline, settings)


def _select_supported(names: Sequence[str]) -> tuple[str, ...]:
    return (*(name for name in names if name not in UNSUPPORTED_COMPARE_OPTIONS), "baseline")


_COMPARE = Macro(
    "apriori_compare_groups",
    CompareOptions,
    _select_supported((*SEARCH_PARAMETERS, *RULE_PARAMETERS)),
    _build_body,
    ("source", "part"),
    _CHECKS,
)
MACROS = (
    _COMPARE,
    PartOf("apriori_compare", _COMPARE, "rules", _COMPARE.parameters),
    PartOf(
        "apriori_compare_itemsets",
        _COMPARE,
        "itemsets",
        _select_supported((*SEARCH_PARAMETERS, *_TEST_PARAMETERS)),
    ),
)

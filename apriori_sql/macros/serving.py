"""The macros that apply saved rules: score, recommend, evaluate and matches.

Each is a part of `apriori_serve`, so that the script reads the rules and the source only once.
"""

import dataclasses

from apriori_sql.analysis import recommend, saved_rules
from apriori_sql.analysis.recommend import UNSUPPORTED_WEIGHT_MESSAGE, EvaluateOptions
from apriori_sql.analysis.saved_rules import (
    UNSUPPORTED_SCORE_MEASURES,
    BoundRules,
    MatchesOptions,
    ScoreOptions,
)
from apriori_sql.macros.load import build_group_columns, load_transactions
from apriori_sql.macros.macro import INPUT_PARAMETERS, Call, Macro, PartOf, choose_part
from apriori_sql.macros.parameters import cast_to_text_list
from apriori_sql.macros.sequences import MatchesDispatcher
from apriori_sql.macros.source_sql import (
    build_quoted_identifier,
    extract_group_name,
    is_csv_path,
    render_table_select,
)
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.sources.saved_rules import (
    INVALID_METRIC_MESSAGE,
    INVALID_VALUE_COLUMN,
    METRICS,
    RELATED_COLUMNS,
    REQUIRED_METRICS,
    SAVED_MEASURE,
    SIDES,
    nullify_nan,
    parse_metrics,
    unescape_formula,
)
from apriori_sql.sqlgen import CtePipeline, Dialect, Sql, Table, all_of, is_set, step

_SHARED_PARAMETERS = (*INPUT_PARAMETERS, "catalog", "label")
_RECOMMEND_PARAMETERS = ("k", "fill", "min_lift", "rank_by")
_ARGUMENT_CHECKS = [
    *(
        (f"list_contains({cast_to_text_list('measures')}, '{name}')", message.replace("`", ""))
        for name, message in UNSUPPORTED_SCORE_MEASURES.items()
    ),
    ("part = 'evaluate' AND weight IS NOT NULL", UNSUPPORTED_WEIGHT_MESSAGE.replace("`", "")),
]
_IS_RECOMMENDING = Sql("part IN ('recommend', 'evaluate')")
_ACCEPTS_ITEMSETS = Sql("part = 'matches'")
_TID_COLUMN = Sql("baskets.tid")

_SAVED_RULES_CTE = '"apriori: the saved rules"'
_KEYED_RULES_CTE = '"apriori: the saved rules with their groups"'
_SAVED_COLUMN_NAMES = f"(SELECT list(lower(t.column_name)) FROM (DESCRIBE {_SAVED_RULES_CTE}) AS t)"
_ITEM_LIST_COLUMNS = (*SIDES, "itemset")
_OPTIONAL_COLUMNS = (
    *_ITEM_LIST_COLUMNS,
    *(f"{name}_labels" for name in _ITEM_LIST_COLUMNS),
    *RELATED_COLUMNS.values(),
    *METRICS,
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class _ServingOptions(ScoreOptions, EvaluateOptions, MatchesOptions):
    """The union of the options of all parts."""


def _build_serving_body(call: Call) -> Table:
    arguments = call.parameters
    context, bound_rules = _load_and_bind_rules(call)
    encoded, rank_by = bound_rules.encoded, arguments["rank_by"]

    candidates = recommend.build_recommendation_candidates(context, bound_rules, rank_by)
    split = recommend.hold_out_items(context, encoded, arguments["seed"])
    basket_items = choose_part(
        call.db, {"evaluate": split.visible.basket_items, "recommend": encoded.basket_items}
    )
    recommendations = recommend.select_recommendations(
        context, dataclasses.replace(encoded, basket_items=basket_items), candidates
    )
    parts = {
        "score": saved_rules.score_rules(context, bound_rules),
        "recommend": recommend.build_recommend_output(
            context, bound_rules, candidates, recommendations, rank_by, _TID_COLUMN
        ),
        "evaluate": recommend.evaluate_recommendations(
            context, split, bound_rules.groups, candidates, recommendations
        ),
        "matches": _build_matches_part(call, context, bound_rules),
    }
    return choose_part(call.db, parts)


def _load_and_bind_rules(call: Call) -> tuple[Context, BoundRules]:
    """Read the rules and the source: the macro counterpart of `saved_rules.read_saved_rules`."""
    db, arguments = call.db, call.parameters
    group_names = f"[{extract_group_name('c')} FOR c IN {arguments['by']}]"
    db.define_cte(render_table_select("saved_rules"), _SAVED_RULES_CTE)
    keyed_rules = _define_keyed_rules(db, group_names, arguments["rank_by"])

    context, transactions = load_transactions(db, arguments, call.sources)
    typed_rules = _cast_rules(call, keyed_rules, transactions)
    valid_rules = _validate_rules(db, typed_rules, transactions)

    # Rules without the `by` columns apply to every group.
    lowercase_names = f"[lower(c) FOR c IN {group_names}]"
    is_grouped = f"coalesce(list_has_all({_SAVED_COLUMN_NAMES}, {lowercase_names}), FALSE)"
    join_condition = Sql(
        f"CASE WHEN {is_grouped} THEN groups.group_key END"
        f" IS NOT DISTINCT FROM CASE WHEN {is_grouped} THEN input_rules.group_key END"
    )
    return context, saved_rules.bind_rules_to_groups(
        context,
        transactions,
        db.materialize(valid_rules),
        join_condition,
        build_group_columns("coalesce(groups.group_key, rules.group_key)"),
    )


def _define_keyed_rules(db: CtePipeline, group_names: str, rank_by: str) -> Table:
    """Add the group key, the `rank_by` column, and a NULL default for every optional column.

    A saved column precedes its default, so its name resolves to the saved column.
    """
    column = build_quoted_identifier("c")
    optional_names = f"list_concat({group_names}, [{rank_by}], {list(_OPTIONAL_COLUMNS)})"
    defaults = f"array_to_string([', NULL AS ' || {column} FOR c IN {optional_names}], '')"
    key_fields = f"[{column} || ' := source.' || {column} FOR c IN {group_names}]"
    group_key = f"coalesce('struct_pack(' || array_to_string({key_fields}, ', ') || ')', '0')"
    return db.define_cte(
        f"SELECT * FROM query('SELECT source.*, ' || {group_key} || ' AS apriori_group, source.'"
        f" || {build_quoted_identifier(rank_by)} || ' AS {SAVED_MEASURE}"
        f" FROM (SELECT *' || {defaults} || ' FROM {_SAVED_RULES_CTE}) AS source')",
        _KEYED_RULES_CTE,
    )


def _cast_rules(call: Call, keyed_rules: Table, transactions: Transactions) -> Table:
    """Cast the rules' items and group keys to the source's types, and their metrics to numbers."""
    db, ignore_case = call.db, call.parameters["ignore_case"]
    sample_itemset = f"[(SELECT min(t.item) FROM {db.get_name(transactions.item_counts)} AS t)]"
    sample_group_key = f"(SELECT min(t.group_key) FROM {db.get_name(transactions.groups)} AS t)"

    columns = {"group_key": Sql(f"cast_to_type(source.apriori_group, {sample_group_key})")}
    for side in SIDES:
        items = f"[CASE WHEN {ignore_case} THEN lower(x) ELSE x END FOR x IN {_cast_list(side)}]"
        columns[side] = Sql(f"cast_to_type({items}, {sample_itemset})")
        columns[f"{side}_labels"] = _cast_list(side, suffix="_labels", cast="TRY_CAST")
    columns |= _cast_metrics(db.dialect)
    return db.materialize(
        step.sources.scan_saved_rules(source=keyed_rules, is_not_blank=True, **columns)
    )


def _cast_list(side: str, *, suffix: str = "", cast: str = "CAST") -> Sql:
    """Read a list or JSON text as VARCHAR[]. For `matches`, an itemset can supply both sides.

    In a `related` table, the list has the one item or label of that side.
    """
    side_json = f"{cast}(source.{side}{suffix} AS JSON)"
    itemset_json = f"CASE WHEN {_ACCEPTS_ITEMSETS} THEN {cast}(source.itemset{suffix} AS JSON) END"
    cell = Sql(f"CAST(source.{RELATED_COLUMNS[side + suffix]} AS VARCHAR)")
    text = f"CASE WHEN {is_csv_path('saved_rules')} THEN {unescape_formula(cell)} ELSE {cell} END"
    return Sql(
        f"coalesce({cast}(coalesce({side_json}, {itemset_json}) AS VARCHAR[]),"
        f" CASE WHEN source.related IS NOT NULL AND {cell} IS NOT NULL THEN [{text}] END)"
    )


def _cast_metrics(dialect: Dialect) -> dict[str, Sql]:
    """Read the counts and measures, each of which may be saved as a number or as text."""
    metric_names = (*METRICS, SAVED_MEASURE)
    is_text = {name: f"typeof(source.{name}) = 'VARCHAR'" for name in metric_names}
    parsed = parse_metrics(
        {
            name: Sql(f"CASE WHEN {is_text[name]} THEN CAST(source.{name} AS VARCHAR) END")
            for name in metric_names
        }
    )
    columns = {}
    for name in metric_names:
        as_double = f"TRY_CAST(source.{name} AS DOUBLE)"
        number = Sql(f"CASE WHEN {is_text[name]} THEN {parsed[name]} ELSE {as_double} END")
        columns[name] = nullify_nan(dialect, number)
    return columns | {"invalid_value": parsed[INVALID_VALUE_COLUMN]}


def _validate_rules(db: CtePipeline, rules: Table, transactions: Transactions) -> Table:
    checks = db.read_row(
        step.sources.validate_saved_rules(rules=rules, item_counts=transactions.item_counts)
    )
    messages_by_condition = {
        f"{checks['invalid_count']} > 0": "Each side of a rule must be a list of items.",
        f"{checks['duplicate_count']} > 0": (
            "`saved_rules` contains duplicate rules. If the rules were mined in groups, pass the "
            "same `by`, or filter the rules to one group."
        ),
        f"{_IS_RECOMMENDING} AND NOT "
        f"list_has_all({_SAVED_COLUMN_NAMES}, {list(REQUIRED_METRICS)})": (
            "`saved_rules` must have the columns confidence and lift."
        ),
    }
    for condition, message in messages_by_condition.items():
        rules = db.raise_if(Sql(condition), rules, message)
    invalid_value = checks["invalid_value"]
    has_invalid_value = all_of(_IS_RECOMMENDING, is_set(invalid_value))
    return db.raise_if(has_invalid_value, rules, INVALID_METRIC_MESSAGE, invalid_value)


def _build_matches_part(call: Call, context: Context, bound_rules: BoundRules) -> Table:
    """Return the matches with the pattern columns of the input: an itemset, or a rule's sides.

    An itemset is matched as both sides of a rule. The output columns must be known at bind time,
    when only a COLUMNS expression can detect which of them were saved.
    """
    db = call.db
    rule_matches = db.get_name(
        saved_rules.find_matches(
            context, bound_rules, call.parameters["max_matches"], _TID_COLUMN, are_itemsets=False
        )
    )
    # `related` yields both sides. The column `apriori` ensures that the pattern has a match.
    related_sides = ", ".join(
        rf"""COLUMNS('(?i)^(?:related|(apriori))$') AS "\1{side}" """ for side in SIDES
    )
    saved_columns = (
        r"""SELECT COLUMNS('(?i)^(itemset|antecedent|consequent)$') AS "apriori: \1" """
        f"FROM (SELECT *, {related_sides}FROM (SELECT *, 0 AS apriori FROM {_SAVED_RULES_CTE})) "
        "LIMIT 0"
    )

    def rename_pattern_columns(cte_name: str, *suffixes: str) -> Table:
        side_columns = ", ".join(f"antecedent{suffix}, consequent{suffix}" for suffix in suffixes)
        pattern_columns = ", ".join(
            "CASE lower(alias(COLUMNS('^apriori: (.*)'))) WHEN 'apriori: consequent'"
            rf' THEN matches.consequent{suffix} ELSE matches.antecedent{suffix} END AS "\1{suffix}"'
            for suffix in suffixes
        )
        select = (
            f"SELECT matches.* EXCLUDE ({side_columns}), {pattern_columns}\n"
            f"FROM {rule_matches} AS matches LEFT JOIN ({saved_columns}) AS saved ON FALSE"
        )
        return db.define_cte(select, f'"apriori: {cte_name}"', is_materialized=False)

    return db.apply_if(
        context.settings.has_label,
        lambda: rename_pattern_columns("labelled matches", "", "_labels"),
        rename_pattern_columns("matches", ""),
    )


_SERVE_MACRO = Macro(
    "apriori_serve",
    _ServingOptions,
    (*_SHARED_PARAMETERS, "measures", "null_model", *_RECOMMEND_PARAMETERS, "seed", "max_matches"),
    _build_serving_body,
    ("saved_rules", "source", "part"),
    _ARGUMENT_CHECKS,
)
MACROS = (
    _SERVE_MACRO,
    PartOf("apriori_score", _SERVE_MACRO, "score", (*_SHARED_PARAMETERS, "measures", "null_model")),
    PartOf(
        "apriori_recommend",
        _SERVE_MACRO,
        "recommend",
        (*_SHARED_PARAMETERS, *_RECOMMEND_PARAMETERS),
    ),
    PartOf(
        "apriori_evaluate",
        _SERVE_MACRO,
        "evaluate",
        (*_SHARED_PARAMETERS, *_RECOMMEND_PARAMETERS, "seed"),
    ),
    MatchesDispatcher(
        "apriori_matches", _SERVE_MACRO, "matches", (*_SHARED_PARAMETERS, "max_matches")
    ),
)

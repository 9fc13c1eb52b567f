"""The sequence macros: the levels of sequential/gsp.py as the iterations of a recursive CTE."""

import dataclasses

from apriori_sql.analysis.saved_rules import MatchesOptions
from apriori_sql.macros import source_sql
from apriori_sql.macros.load import load_transactions
from apriori_sql.macros.macro import (
    INPUT_PARAMETERS,
    SEARCH_CHECKS,
    Call,
    Macro,
    PartOf,
    choose_part,
)
from apriori_sql.macros.parameters import Parameters, format_literal
from apriori_sql.mining.tuning import Tuning
from apriori_sql.phases.context import Context
from apriori_sql.sequential import gsp, lookup, occurrences, output
from apriori_sql.sequential.gsp import Level
from apriori_sql.sequential.lookup import PatternTree, Sequences
from apriori_sql.sequential.occurrences import SearchPlan, SearchScope, SequencePartition
from apriori_sql.sequential.options import (
    GAP_DESCRIPTION,
    GAP_OPTIONS,
    GAP_PATTERN,
    RULE_OPTIONS,
    SECONDS_PER_UNIT,
    TIME_OPTIONS,
    SequenceOptions,
    TimeOptions,
)
from apriori_sql.sequential.times import GAP_TYPE, TIME_AS_DECIMAL, GapConstraints
from apriori_sql.sources.saved_rules import SIDES, parse_steps
from apriori_sql.sqlgen import (
    Argument,
    CtePipeline,
    DeferredColumns,
    Sql,
    Table,
    Union,
    Value,
    step,
    union_all,
)

_SOURCE_OPTIONS = (*(name for name in INPUT_PARAMETERS if name != "taxonomy"), *TIME_OPTIONS)
_SEARCH_OPTIONS = (
    *_SOURCE_OPTIONS,
    *("min_support", "min_count", "min_length", "max_length", "kind"),
    *("max_step_size", "containing", "catalog", "label", "max_itemsets"),
)
_NUMERIC_TYPE_PATTERN = format_literal("^(U?[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*[)])$")
_LIMIT_ADVICE = "Raise min_support or min_count, or set a lower max_length or max_gap."
_PATTERN_LIMIT_MESSAGE = (
    "There are at least {:,} patterns, which exceeds max_itemsets ({:,}). " + _LIMIT_ADVICE
)
# One statement cannot partition a level, so it rejects a level that may not fit in memory.
_MAX_JOIN_COUNT = 2_000_000


def _extract_gap_amount(name: str) -> str:
    return _extract_gap_group(name, 1)


def _extract_gap_unit(name: str) -> str:
    return _extract_gap_group(name, 2)


def _extract_gap_group(name: str, group: int) -> str:
    pattern = format_literal(f"^{GAP_PATTERN}$")
    return f"regexp_extract(lower(CAST({name} AS VARCHAR)), {pattern}, {group})"


def _convert_gap(name: str, time_type: str) -> str:
    """Return SQL for a gap argument in the units of `_build_step_time`."""
    unit_cases = " ".join(
        f"WHEN '{unit}' THEN {seconds}" for unit, seconds in SECONDS_PER_UNIT.items()
    )
    default_unit = f"CASE WHEN {time_type} = 'DATE' THEN {SECONDS_PER_UNIT['day']} ELSE 1 END"
    return (
        f"(CAST({_extract_gap_amount(name)} AS {GAP_TYPE})"
        f" * CASE {_extract_gap_unit(name)} {unit_cases} ELSE {default_unit} END)"
    )


def _build_step_time() -> Sql:
    """Return SQL for `steps.time` as a number. Dates and timestamps become epoch seconds."""

    def convert_to_seconds(timestamp_type: str) -> str:
        # The cast goes through text, because every branch must bind for every type of `time`.
        timestamp = f"CAST(CAST(steps.time AS VARCHAR) AS {timestamp_type})"
        return f"CAST(epoch_us({timestamp}) AS DECIMAL(20, 0)) * 0.000001"

    return Sql(
        "CASE WHEN min_gap IS NULL AND max_gap IS NULL AND max_span IS NULL THEN steps.step"
        f" WHEN regexp_matches(typeof(steps.time), {_NUMERIC_TYPE_PATTERN}) THEN {TIME_AS_DECIMAL}"
        f" WHEN typeof(steps.time) LIKE '%ZONE' THEN {convert_to_seconds('TIMESTAMPTZ')}"
        f" ELSE {convert_to_seconds('TIMESTAMP')} END"
    )


def _normalize_times(call: Call) -> tuple[Table, GapConstraints]:
    """The macro's equivalent of `TimeNormalizer` in sequential/times.py."""
    db, basket_items = call.db, call.sources.basket_items
    time_type = f"typeof((SELECT t.time FROM {db.get_name(basket_items)} AS t LIMIT 0))"
    is_numeric = f"regexp_matches({time_type}, {_NUMERIC_TYPE_PATTERN})"
    amounts = ", ".join(
        f"CASE WHEN {name} IS NOT NULL THEN {_convert_gap(name, time_type)} END AS {name}_amount"
        for name in GAP_OPTIONS
    )
    gap_row = db.define_cte(f"SELECT {amounts}", "apriori_gaps", is_materialized=False)
    min_gap, max_gap, max_span = (
        Argument.from_parameter(
            name,
            f"CASE WHEN {name} IS NOT NULL THEN {db.read_scalar(gap_row, f'{name}_amount')} END",
        )
        for name in GAP_OPTIONS
    )
    gap_units = f"[{', '.join(map(_extract_gap_unit, GAP_OPTIONS))}]"
    error_messages = {
        f"NOT {is_numeric} AND {time_type} <> 'DATE' AND {time_type} NOT LIKE 'TIMESTAMP%'": (
            "time must be a number, date or timestamp. Convert it with strptime, or as in "
            "time := 'CAST(day AS TIMESTAMP)'."
        ),
        f"{is_numeric} AND list_max({gap_units}) <> ''": (
            "time is numeric, so min_gap, max_gap and max_span must be numbers in the same units."
        ),
        f"{time_type} LIKE 'TIMESTAMP%' AND list_contains({gap_units}, '')": (
            "time is a timestamp, so min_gap, max_gap and max_span require a unit, as in '30 days'."
        ),
        f"{min_gap} > {max_gap}": "min_gap must not exceed max_gap.",
        f"{min_gap} > {max_span}": "min_gap must not exceed max_span.",
    }
    error_cases = " ".join(
        f"WHEN {condition} THEN error({format_literal(message)})"
        for condition, message in error_messages.items()
    )
    timed_items = step.sequential.timed_basket_items(
        basket_items=basket_items,
        extra_columns=Sql("basket_items.* EXCLUDE (group_key, tid, item, time)"),
        time=Sql("basket_items.time"),
        has_time=Sql(
            f"CASE {error_cases} WHEN {time_type} IN ('FLOAT', 'DOUBLE')"
            " THEN CAST(basket_items.time AS VARCHAR) NOT LIKE '%nan'"
            " ELSE basket_items.time IS NOT NULL END"
        ),
    )
    gaps = GapConstraints(_build_step_time(), min_gap, max_gap, max_span, call.parameters["anchor"])
    return timed_items, gaps


def _load_sequences(call: Call) -> tuple[Context, Sequences]:
    db = call.db
    timed_items, gaps = _normalize_times(call)
    basket_items = db.define_cte(
        f"FROM {db.get_name(timed_items)}", "apriori_timed", is_materialized=False
    )
    sources = dataclasses.replace(call.sources, basket_items=basket_items)
    context, data = load_transactions(db, call.parameters, sources)
    return context, Sequences.from_transactions(context, data, gaps)


def _search_patterns(
    db: CtePipeline,
    parameters: Parameters,
    first_level: Level,
    partition: SequencePartition,
    last_item_id: Sql,
    max_length: Value,
) -> Table:
    """Return the frequent patterns of all levels. Level 2 is the anchor of the recursion.

    The recursive state is the union of one level's patterns and the occurrences of their parents.
    """
    max_patterns, groups = parameters["max_itemsets"], first_level.groups
    item_occurrences = db.filter_rows(partition.occurrences, Sql(f"{max_length} > 1"))
    counted = occurrences.count_pairs(db, [partition.replace_occurrences(item_occurrences)], groups)
    pairs = gsp.filter_frequent(db, first_level, counted, last_item_id)

    loop, state = db.open_recursion()
    frequent = loop.materialize(step.sequential.recursion_patterns(state=state))
    last_id = Sql(f"(SELECT max(t.id) FROM {frequent.name} AS t)")
    pattern_count = Sql(f"({last_id} - {last_item_id} + {db.count_rows(first_level.frequent)})")
    extensible = loop.materialize(
        loop.filter_rows(frequent, Sql(f"input_rows.length < {max_length}"))
    )
    join_count = loop.read_row(step.sequential.pattern_join_size(frequent=extensible))["join_count"]
    checked = loop.raise_if(
        Sql(f"{join_count} > greatest({_MAX_JOIN_COUNT}, {max_patterns} / 2.5)"),
        loop.check_limit(extensible, pattern_count, max_patterns, _PATTERN_LIMIT_MESSAGE),
        f"A level has {{:,}} candidates, too many for one statement. {_LIMIT_ADVICE}",
        join_count,
    )
    level = dataclasses.replace(first_level, frequent=loop.materialize(checked))
    candidates = gsp.generate_candidates(loop, level)
    parents = step.sequential.parent_patterns(frequent=level.frequent, candidates=candidates)
    previous = partition.replace_occurrences(step.sequential.recursion_occurrences(state=state))
    extended = previous.extend_occurrences(loop, parents)
    counted = occurrences.count_candidates(loop, [extended], groups, candidates)
    next_frequent = gsp.filter_frequent(loop, level, counted, last_id)
    recursive_term = loop.render_select(Union((next_frequent, extended.occurrences), by_name=True))

    anchor = Union((pairs, partition.occurrences), by_name=True)
    all_states = db.close_recursion(anchor, state, recursive_term)
    patterns = db.materialize(
        union_all(first_level.frequent, step.sequential.recursion_patterns(state=all_states))
    )
    return db.materialize(
        db.check_limit(patterns, db.count_rows(patterns), max_patterns, _PATTERN_LIMIT_MESSAGE)
    )


def _build_macro_body(call: Call) -> Table:
    db, parameters = call.db, call.parameters
    context, sequences = _load_sequences(call)
    data, items, gaps = sequences.data, sequences.items, sequences.gaps
    scope = SearchScope.from_settings(context.settings, gaps)
    plan = SearchPlan(
        gaps=gaps,
        item_id_limit=2**30,  # a subquery here would turn the index lookups into nested loops
        sequence_id_limit=db.count_rows(sequences.baskets),
        items=items,
        limits_antecedents=scope.limits_antecedents,
        is_weighted=context.settings.is_weighted,
        max_step_size=parameters["max_step_size"],
    )
    events = occurrences.prepare_events(
        db, scope, gaps, db.as_view(sequences.select_events(context, items)), items
    )
    steps = db.materialize(occurrences.number_steps(events))
    lower_bound = step.sequential.pattern_lower_bound(
        scope, steps=steps, items=items, groups=data.groups
    )
    checked_steps = db.check_limit(
        steps,
        db.read_row(lower_bound)["pattern_count"],
        parameters["max_itemsets"],
        _PATTERN_LIMIT_MESSAGE,
    )
    blocks = db.materialize(step.sequential.block_masks(plan, steps=checked_steps))
    frequent_items = occurrences.find_frequent_items(db, [blocks], items, data.groups)
    first_level = Level(plan, data.groups, frequent_items)
    partition = SequencePartition.from_blocks(db, plan, steps, blocks, frequent_items)
    patterns = _search_patterns(
        db, parameters, first_level, partition, db.count_rows(items), scope.max_length
    )
    return _build_parts(
        call, context, output.SearchResult(patterns, sequences, scope.filters_events)
    )


def _build_parts(call: Call, context: Context, searched: output.SearchResult) -> Table:
    """One lookup serves `anchor` and the sides of the rules, which keeps the macro short."""
    db, patterns, sequences = call.db, searched.patterns, searched.sequences
    measures, is_anchored = call.parameters["measures"], sequences.gaps.is_anchored
    has_measures = Sql(f"coalesce(len({measures}) > 0, FALSE)")
    requested = output.filter_patterns(context.settings, patterns, sequences.items, for_rules=True)
    sides = step.sequential.rule_side_patterns(patterns=patterns, rules=requested)
    tree = PatternTree.from_patterns(
        db, patterns, db.apply_if(is_anchored, lambda: patterns, sides)
    )
    locations = lookup.locate_patterns(context, sequences, tree, reads_all_items=has_measures)
    anchored = db.apply_if(
        is_anchored,
        lambda: output.recount_patterns(context, sequences, patterns, locations.ends),
        patterns,
    )
    result = dataclasses.replace(searched, patterns=anchored)

    selected = output.select_kind(context, result)
    rules = output.generate_rules(context, result, selected, has_measures, locations)
    measure_columns = DeferredColumns(
        f"array_to_string(['rules.' || name FOR name, i IN {measures}"
        f" IF list_position({measures}, name) = i], ', ')"
    )
    parts = {
        "sequences": output.build_pattern_table(context, result, selected),
        "rules": output.build_rule_table(context, result, rules, measure_columns),
    }
    return choose_part(db, parts)


def _build_matches_body(call: Call) -> Table:
    """The counterpart of `read_sequence_patterns` and `match_sequences` in Python."""
    db, parameters = call.db, call.parameters
    saved = db.define_cte(source_sql.render_table_select("patterns"), '"apriori: the patterns"')
    # A saved column precedes its NULL default, so its name resolves to the saved column.
    group_names = f"[{source_sql.extract_group_name('c')} FOR c IN {parameters['by']}]"
    column = source_sql.build_quoted_identifier("c")
    defaults = f"array_to_string([', NULL AS ' || {column} FOR c IN {group_names}], '')"
    missing_lists = "".join(f", CAST(NULL AS BOOLEAN) AS {name}" for name in output.LIST_DEPTHS)
    key_fields = f"[{column} || ' := source.' || {column} FOR c IN {group_names}]"
    group_key = f"coalesce('struct_pack(' || array_to_string({key_fields}, ', ') || ')', '0')"
    keyed = db.define_cte(
        f"SELECT * FROM query('SELECT source.*, ' || {group_key} || ' AS apriori_group"
        f" FROM (SELECT *' || concat({defaults})"
        f" || '{missing_lists} FROM {saved.name}) AS source')",
        '"apriori: the patterns with their groups"',
    )
    context, sequences = _load_sequences(call)

    saved_names = f"(SELECT list(lower(t.column_name)) FROM (DESCRIBE {saved.name}) AS t)"
    is_grouped = f"list_has_all({saved_names}, [lower(c) FOR c IN {group_names}])"
    sample_key = f"(SELECT min(t.group_key) FROM {db.get_name(sequences.data.groups)} AS t)"
    rule_steps = parse_steps("source.antecedent", "source.consequent")
    saved_items = step.sequential.saved_pattern_items(
        source=keyed,
        key_columns=Sql(f"cast_to_type(source.apriori_group, {sample_key}) AS group_key"),
        steps=Sql(f"coalesce({rule_steps}, {parse_steps('source.sequence')})"),
    )
    matches = output.find_matches(
        context,
        sequences,
        db.materialize(saved_items),
        in_group=Sql(
            f"CASE WHEN {is_grouped} THEN groups.group_key END"
            f" IS NOT DISTINCT FROM CASE WHEN {is_grouped} THEN saved.group_key END"
        ),
        item_text=Sql(
            f"CASE WHEN {parameters['ignore_case']} THEN lower(saved.item) ELSE saved.item END"
        ),
        max_matches=parameters["max_matches"],
        tid_columns=Sql("baskets.tid"),
        column_names=list(output.LIST_DEPTHS),
    )

    def select_saved_columns(*suffixes: str) -> Table:
        """Keep `sequence` or the sides of a rule. DuckDB evaluates `typeof` at bind time."""

        def pack_columns(*names: str) -> str:
            return ", ".join(f"matches.{name}{suffix}" for suffix in suffixes for name in names)

        saved_type = f"typeof((SELECT t.consequent FROM {keyed.name} AS t LIMIT 0))"
        choices = (
            f"{{patterns: struct_pack({pack_columns('sequence')}),"
            f" rules: struct_pack({pack_columns(*SIDES)})}}"
        )
        choice = f"CASE WHEN {saved_type} = 'BOOLEAN' THEN 'patterns' ELSE 'rules' END"
        return db.define_cte(
            f"SELECT matches.* EXCLUDE ({pack_columns(*output.LIST_DEPTHS)}),\n"
            f"  unnest(struct_extract({choices}, {choice}))\nFROM {match_name} AS matches",
            f"apriori_matches{suffixes[-1]}",
            is_materialized=False,
        )

    match_name = db.get_name(matches)
    return db.apply_if(
        context.settings.has_label,
        lambda: select_saved_columns("", "_labels"),
        select_saved_columns(""),
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class _MatchesOptions(TimeOptions, MatchesOptions):
    """The options of `matches` for sequences."""


_GAP_CHECKS = tuple(
    (f"{_extract_gap_amount(name)} = ''", f"{name} must be {GAP_DESCRIPTION}.")
    for name in GAP_OPTIONS
)
_MINE_SEQUENCES = Macro(
    "apriori_mine_sequences",
    SequenceOptions,
    (*_SEARCH_OPTIONS, *RULE_OPTIONS),
    _build_macro_body,
    ("source", "part"),
    (*SEARCH_CHECKS, *_GAP_CHECKS),
)
_SEQUENCE_MATCHES = Macro(
    "apriori_sequence_matches",
    _MatchesOptions,
    (*_SOURCE_OPTIONS, "catalog", "label", "max_matches"),
    _build_matches_body,
    ("patterns", "source"),
    _GAP_CHECKS,
)


class MatchesDispatcher(PartOf):
    """`apriori_matches`, which calls `apriori_sequence_matches` if a time option is passed.

    DuckDB does not expand a macro in an unreferenced CTE, so neither call slows the other down.
    """

    def render_definition(self, create_clause: str, tuning: Tuning) -> str:
        names = (*self.parameters, *TIME_OPTIONS)
        declarations = Parameters.from_options(_MatchesOptions, names).render_declarations()
        basket_arguments, sequence_arguments = (
            Parameters.from_options(_MatchesOptions, forwarded).render_forwarded_arguments()
            for forwarded in (self.parameters, _SEQUENCE_MATCHES.parameters)
        )
        declarations = declarations.replace(""""time" := 'time'""", '"time" := NULL')
        sequence_arguments = sequence_arguments.replace(
            ':= "time"', """:= coalesce("time", 'time')"""
        )
        has_no_time = " AND ".join(f'"{name}" IS NULL' for name in ("time", *GAP_OPTIONS))
        return f"""\
{create_clause} {self.name}(
  saved_rules, source,
  {declarations}
) AS TABLE
WITH apriori_basket_rows AS NOT MATERIALIZED (
  FROM {self.whole.name}(saved_rules, source, {format_literal(self.part)},
  {basket_arguments})
),
apriori_sequence_rows AS NOT MATERIALIZED (
  FROM {_SEQUENCE_MATCHES.name}(saved_rules, source,
  {sequence_arguments})
)
FROM query_table(CASE
  WHEN {has_no_time} AND anchor = 'any' THEN 'apriori_basket_rows'
  WHEN taxonomy IS NOT NULL THEN error('taxonomy is not supported for sequences.')
  ELSE 'apriori_sequence_rows' END);
"""


MACROS = (
    _MINE_SEQUENCES,
    PartOf("apriori_sequences", _MINE_SEQUENCES, "sequences", _SEARCH_OPTIONS),
    PartOf("apriori_sequence_rules", _MINE_SEQUENCES, "rules", _MINE_SEQUENCES.parameters),
    _SEQUENCE_MATCHES,
)

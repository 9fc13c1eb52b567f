"""Read rules or itemsets that were saved by this library, mlxtend or arules.

A row of a saved `related` table is a rule with one item on each side.
"""

import contextlib
import dataclasses
import functools
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import EngineError, SourceError, emit_warning
from apriori_sql.measures import RESULT_COLUMNS
from apriori_sql.sources.cells import MISSING_VALUE_PATTERN, is_index_column, parse_list_literal
from apriori_sql.sources.resolve import attach_object, is_client_side
from apriori_sql.sources.side_inputs import open_side_input
from apriori_sql.sources.source import Origin, Source, match_names
from apriori_sql.sqlgen import (
    Condition,
    Dialect,
    MaterializedTable,
    Sql,
    Table,
    Value,
    join_with_commas,
    step,
)

SIDES = ("antecedent", "consequent")
# Recommendations require the first group, and use the other metrics if the rules have them.
REQUIRED_METRICS = ("confidence", "lift")
METRICS = (*REQUIRED_METRICS, "support", "count", "antecedent_count", "consequent_count")
# The metric that is read from the column that `rank_by` names.
SAVED_MEASURE = "saved_measure"
# The columns of a `related` table, by the list column of a rule that they correspond to.
RELATED_COLUMNS = {
    "antecedent": "item",
    "consequent": "related",
    "antecedent_labels": "item_label",
    "consequent_labels": "related_label",
}
# A column with a row's first non-numeric metric value and the name of that metric.
INVALID_VALUE_COLUMN = "apriori_invalid_value"
INVALID_METRIC_MESSAGE = (
    "The rules contain {}, which is not a number; save them without units or thousands separators."
)
_LIST_COLUMNS = (*SIDES, "itemset", *(f"{name}_labels" for name in (*SIDES, "itemset")))
_COLUMN_ALIASES = {  # in mlxtend and arules
    "antecedent": ("antecedents", "lhs"),
    "consequent": ("consequents", "rhs"),
    "itemset": ("itemsets", "items"),
}


@dataclass(frozen=True)
class SavedRules:
    table: MaterializedTable
    is_grouped: bool
    are_itemsets: bool  # if so, each itemset is both the antecedent and the consequent of its row


def read_rules(
    db: Workspace,
    rules: object,
    origin: Origin,
    *,
    item_counts: Table,
    by: Mapping[str, str],
    item_type: str,
    ignore_case: bool,
    rank_by: str | None,
    needs_labels: bool,
    takes_itemsets: bool,
) -> SavedRules:
    """Materialize and validate `rules`. `by` maps the data's group columns to their types.

    Without `rank_by`, no metric is read.
    """
    needs_strength = rank_by is not None
    metric_columns = {name: name for name in METRICS} | {SAVED_MEASURE: rank_by or "confidence"}
    standardize = functools.partial(_select_standard_columns, metric_names=metric_columns.values())
    with open_side_input(db, rules, origin, standardize) as opened_source:
        source = _standardize_source(db, opened_source, takes_itemsets, standardize)
        source = _convert_related_table(db, source)
        columns = _RuleColumns(db.dialect, source)
        are_itemsets = takes_itemsets and "itemset" in columns and "antecedent" not in columns
        saved_sides = ("itemset", "itemset") if are_itemsets else SIDES

        arguments: dict[str, Value] = {}
        for side, saved_side in zip(SIDES, saved_sides, strict=True):
            labels = f"{saved_side}_labels"
            arguments[side] = columns.read_items(saved_side, item_type, ignore_case)
            arguments[f"{side}_labels"] = columns.read_if(
                needs_labels and labels in columns, labels, "VARCHAR[]"
            )
        for metric, name in metric_columns.items():
            is_needed = needs_strength and (name in REQUIRED_METRICS or name in columns)
            arguments[metric] = nullify_nan(db.dialect, columns.read_if(is_needed, name, "DOUBLE"))
        arguments["invalid_value"] = columns.read_if(
            needs_strength and INVALID_VALUE_COLUMN in columns, INVALID_VALUE_COLUMN, "VARCHAR"
        )
        # A spreadsheet saves a blank row as a line of delimiters.
        arguments["is_not_blank"] = Sql(
            " OR ".join(f"{db.dialect.quote_identifier(n)} IS NOT NULL" for n in source.columns)
        )

        saved_groups = _find_group_columns(source, saved_sides)
        is_grouped = bool(by) and all(name in columns for name in by)
        if is_grouped:
            keys = {name: columns.read_as(name, sql_type) for name, sql_type in by.items()}
        else:
            keys = {name: columns.read_raw(name) for name in saved_groups}
        try:
            group_key = db.engine.render_key(keys) if keys else 0
            table = db.materialize(
                step.sources.scan_saved_rules(source=source.table, group_key=group_key, **arguments)
            )
        except EngineError as error:
            if db.dialect.try_cast != "CAST":  # without TRY_CAST, an invalid side raises here
                raise
            raise SourceError(f"{_describe_invalid_side(item_type)} {error}") from error

    [(invalid_count, invalid_value, _, group_count, shared_item_count)] = db.fetch_rows(
        step.sources.validate_saved_rules(rules=table, item_counts=item_counts)
    )
    if invalid_count:
        raise SourceError(_describe_invalid_side(item_type))
    if invalid_value:
        raise SourceError(INVALID_METRIC_MESSAGE.format(invalid_value))
    if group_count > 1 and not is_grouped:
        raise SourceError(
            f"The rules were mined by {', '.join(saved_groups)}; pass the same `by`, or remove "
            "these columns if they are not groups."
        )
    if not shared_item_count and db.count_rows(table) and db.count_rows(item_counts):
        emit_warning("No item of the rules is in the data; check `item`.")
    return SavedRules(table, is_grouped, are_itemsets)


@dataclass(frozen=True)
class SavedSequences:
    table: MaterializedTable  # the rows of sequential/saved_pattern_items.sql
    column_names: tuple[str, ...]  # `sequence`, or `SIDES`
    in_group: Condition  # joins the aliases `saved` and `groups`


def has_sequence_patterns(db: Workspace, patterns: object) -> bool:
    """Test for sequential patterns or rules. False for a stream, which can be read only once."""
    is_path = isinstance(patterns, str | os.PathLike) and os.path.lexists(patterns)
    is_pipe = is_path and Path(str(patterns)).is_fifo()
    if is_pipe or isinstance(patterns, Iterator) or (isinstance(patterns, str) and patterns == "-"):
        return False
    reader = Workspace(db.engine.local) if is_client_side(db.engine, patterns) else db
    with reader.open_scope(), open_side_input(reader, patterns, Origin()) as source:
        antecedent = next(iter(match_names("antecedent", source.columns)), None)
        if antecedent is None:
            return bool(match_names("sequence", source.columns))
        if source.columns[antecedent].endswith("]"):
            return source.columns[antecedent].endswith("[][]")
        column, text_type = reader.dialect.quote_identifier(antecedent), reader.dialect.text
        rows = reader.engine.fetch_rows(
            f"SELECT CAST({column} AS {text_type}) FROM {source.from_clause} AS source LIMIT 1"
        )
        return any(re.match(r"\s*\[\s*\[", text or "") for (text,) in rows)


def read_sequence_patterns(
    db: Workspace, patterns: object, origin: Origin, by: Mapping[str, str]
) -> SavedSequences:
    """Unnest the patterns with the local DuckDB, because not every engine has nested lists."""
    with contextlib.ExitStack() as cleanup:
        local_db = db
        if db.engine.is_remote:
            local_db = Workspace(db.engine.local)
            cleanup.callback(local_db.close)
            if not is_client_side(db.engine, patterns):
                with open_side_input(db, patterns, origin) as source:
                    copy = db.materialize(source.table)
                patterns = db.create_relation(copy)
        with open_side_input(local_db, patterns, origin) as source:
            advice = "pass sequential patterns or rules as `sequences` saves them."
            columns = _RuleColumns(
                DIALECT, dataclasses.replace(source, explain_missing_column=lambda _: advice)
            )
            names = SIDES if "antecedent" in columns else ("sequence",)
            group_names = list(by) if all(name in columns for name in by) else []
            keys = (
                f"{columns.read_raw(name)} AS key_{index}" for index, name in enumerate(group_names)
            )
            table = local_db.materialize(
                step.sequential.saved_pattern_items(
                    source=source.table,
                    key_columns=join_with_commas(keys),
                    steps=parse_steps(*map(columns.read_raw, names)),
                )
            )
        if db.engine.is_remote:
            uploaded_name = attach_object(db, local_db.create_relation(table), cleanup)
            table = db.materialize(MaterializedTable(uploaded_name))
    dialect = db.dialect
    typed_keys = {
        name: Sql(f"{dialect.try_cast}(saved.key_{index} AS {dialect.translate_type(by[name])})")
        for index, name in enumerate(group_names)
    }
    in_group = Sql(f"groups.group_key = {db.engine.render_key(typed_keys)}") if typed_keys else True
    return SavedSequences(table, names, in_group)


def parse_steps(steps: str, last_step: str | None = None) -> Sql:
    """Read a list of steps, or its text, as VARCHAR[][], and append `last_step`; or else NULL."""

    def parse_list(cell: str, list_type: str) -> str:
        from_json = f"TRY_CAST(TRY_CAST({cell} AS JSON) AS {list_type})"
        from_text = f"TRY_CAST(CAST({cell} AS VARCHAR) AS {list_type})"
        return f"coalesce(CASE WHEN typeof({cell}) NOT LIKE '%]' THEN {from_json} END, {from_text})"

    parsed = parse_list(steps, "VARCHAR[][]")
    if last_step is None:
        return Sql(parsed)
    appended = f"list_append({parsed}, {parse_list(last_step, 'VARCHAR[]')})"
    return Sql(f"CASE WHEN len({parsed}) > 0 THEN {appended} END")


def nullify_nan(dialect: Dialect, metric: Sql) -> Sql:
    """NaN, a data frame's missing value, would sort above every number."""
    return dialect.render_fragment("nullif($metric, CAST('NaN' AS DOUBLE))", metric=metric)


def unescape_formula(cell: Sql) -> Sql:
    """Remove the quote that prevents formula injection in spreadsheets from a CSV cell."""
    return DIALECT.render_fragment(
        r"regexp_replace($cell, $escaped, '\1')", cell=cell, escaped=r"^'([-+=@\t\r'])"
    )


def parse_metrics(cells: Mapping[str, Sql]) -> dict[str, Sql]:
    """Parse text metrics, including 0,75 and 75%, and add the column `INVALID_VALUE_COLUMN`."""
    # Confidence and support are at most 1, so a comma in either is a decimal mark.
    fractions = join_with_commas(cells.get(name, "NULL") for name in ("confidence", "support"))
    has_decimal_comma = f"bool_or(contains(concat({fractions}), ',')) OVER ()"
    percent_sign = DIALECT.format_literal(r"\p{Zs}*%")
    missing_value = DIALECT.format_literal(MISSING_VALUE_PATTERN)
    numbers, invalid_values = {}, []
    for name, cell in cells.items():
        text = f"CASE WHEN {has_decimal_comma} THEN translate({cell}, ',.', '.,') ELSE {cell} END"
        numbers[name] = Sql(f"TRY_CAST(regexp_replace({text}, {percent_sign}, 'e-2') AS DOUBLE)")
        invalid_values.append(
            f"CASE WHEN {numbers[name]} IS NULL AND trim({cell}) <> ''"
            f" AND NOT regexp_full_match(trim({cell}), {missing_value})"
            f" THEN to_json(left({cell}, 80)) || ' in the column {name}' END"
        )
    return numbers | {INVALID_VALUE_COLUMN: Sql(f"coalesce({join_with_commas(invalid_values)})")}


@dataclass(frozen=True)
class _RuleColumns:
    """Builds SQL for the columns of saved rules, matching their names as options do."""

    dialect: Dialect
    source: Source

    def __contains__(self, name: str) -> bool:
        return bool(match_names(name, self.source.columns))

    def read_raw(self, name: str) -> Sql:
        return self.dialect.quote_identifier(self.source.resolve_column(name, name))

    def read_as(self, name: str, sql_type: str) -> Sql:
        target_type = self.dialect.translate_type(sql_type)
        return Sql(f"{self.dialect.try_cast}({self.read_raw(name)} AS {target_type})")

    def read_if(self, condition: bool, name: str, sql_type: str) -> Sql:
        if condition:
            return self.read_as(name, sql_type)
        return self.dialect.render_fragment(f"NULL::{sql_type}")

    def read_items(self, name: str, item_type: str, ignore_case: bool) -> Sql:
        items = self.read_as(name, f"{item_type}[]")
        if "INT" in item_type:  # require a lossless cast, which excludes 1.4 and 007
            saved_type = self.source.columns[self.source.resolve_column(name, name)]
            list_type = saved_type if saved_type.endswith("]") else "VARCHAR[]"
            round_trip = f"CAST({items} AS {self.dialect.translate_type(list_type)})"
            return Sql(f"CASE WHEN {round_trip} = {self.read_raw(name)} THEN {items} END")
        if ignore_case and item_type == "VARCHAR":
            return self.dialect.render_fragment("lower_each($items)", items=items)
        return items


def _find_group_columns(source: Source, sides: tuple[str, ...]) -> list[str]:
    """The group columns of a saved result precede its item lists."""
    leading_names = itertools.takewhile(lambda name: not match_names(name, sides), source.columns)
    return [
        name
        for name in leading_names
        if not is_index_column(name) and name.strip().lower() not in RESULT_COLUMNS
    ]


def _describe_invalid_side(item_type: str) -> str:
    return (
        "Each side of a rule must be a list, or a JSON array, of items of the data's "
        f"type, {item_type}; save rules as a table or Parquet, or with `output`."
    )


def _standardize_source(
    db: Workspace,
    source: Source,
    takes_itemsets: bool,
    standardize: Callable[[Source], Mapping[str, Sql]],
) -> Source:
    expected = "itemsets or rules" if takes_itemsets else "rules"
    advice = f"pass {expected} as apriori_sql, mlxtend or arules saves them."
    source = dataclasses.replace(source, explain_missing_column=lambda _: advice)
    if not source.columns:  # an empty JSON array
        columns = dict.fromkeys((*SIDES, *REQUIRED_METRICS), "VARCHAR")
        nulls = join_with_commas(f"CAST(NULL AS VARCHAR) AS {name}" for name in columns)
        empty_table = f"(SELECT {nulls} WHERE FALSE)"
        source = dataclasses.replace(source, columns=columns, from_clause=empty_table)
    if db.dialect is not DIALECT:  # an uploaded input is already standardized
        return source
    return _select_columns(db, source, standardize(source))


def _convert_related_table(db: Workspace, source: Source) -> Source:
    """Convert the items and labels of a `related` table to lists. Return other rules unchanged."""
    saved = _RuleColumns(db.dialect, source)
    if "antecedent" in saved or "item" not in saved or "related" not in saved:
        return source
    list_names = {
        source.resolve_column(name, name): list_name
        for list_name, name in RELATED_COLUMNS.items()
        if name in saved
    }
    columns = {}
    for name in source.columns:
        cell = db.dialect.quote_identifier(name)
        if name in list_names:
            cell = db.dialect.render_fragment(
                "CASE WHEN $cell IS NOT NULL THEN [$cell] END", cell=cell
            )
        columns[list_names.get(name, name)] = cell
    return _select_columns(db, source, columns)


def _select_columns(db: Workspace, source: Source, columns: Mapping[str, Sql]) -> Source:
    select_list = join_with_commas(
        f"{sql} AS {db.dialect.quote_identifier(name)}" for name, sql in columns.items()
    )
    select = f"SELECT {select_list} FROM {source.from_clause} AS source"
    return dataclasses.replace(
        source, columns=db.engine.get_column_types(select), from_clause=f"({select})"
    )


def _select_standard_columns(source: Source, metric_names: Collection[str]) -> dict[str, Sql]:
    """Rename the columns of other tools, and parse lists and metrics that were saved as text."""
    standard_names = {name: name for name in source.columns}
    for standard_name, aliases in _COLUMN_ALIASES.items():
        matches = [
            name
            for alias in (standard_name, *aliases)
            for name in match_names(alias, source.columns)
        ]
        # In a table of rules, a column such as `items` is not an itemset.
        if matches and (standard_name in SIDES or "antecedent" not in standard_names.values()):
            standard_names[matches[0]] = standard_name
    has_sides = "antecedent" in standard_names.values()

    columns = {}
    for name, standard_name in standard_names.items():
        cell = DIALECT.quote_identifier(name)
        if source.columns[name] not in ("VARCHAR", "JSON"):
            columns[standard_name] = cell
        elif standard_name in _LIST_COLUMNS:
            columns[standard_name] = parse_list_literal(cell)
        elif match_names(name, ["rules"]) and not has_sides:  # arules writes {a,b} => {c}
            for side, pattern in zip(SIDES, (r"^(\{.*\}) +=>", r"=> +(\{.*\})$"), strict=True):
                columns[side] = parse_list_literal(Sql(f"regexp_extract({cell}, '{pattern}', 1)"))
        elif source.is_text:
            columns[standard_name] = unescape_formula(cell)
        else:
            columns[standard_name] = cell

    text_columns = [name for name, sql_type in source.columns.items() if sql_type == "VARCHAR"]
    text_metrics = {
        metric: name for metric in metric_names for name in match_names(metric, text_columns)
    }
    if text_metrics:
        numbers = parse_metrics({metric: columns[name] for metric, name in text_metrics.items()})
        columns |= {text_metrics.get(metric, metric): sql for metric, sql in numbers.items()}
    return columns

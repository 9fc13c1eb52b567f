"""Resolve `tid`, `by`, `where`, `value` and the other SQL options against a source's columns."""

import contextlib
import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from apriori_sql.engines.duckdb_try import wrap_in_try
from apriori_sql.errors import EngineError, OptionError, SourceError
from apriori_sql.options.input import LABEL_EXPRESSION_PATTERN, InputOptions
from apriori_sql.options.value_types import LiteralColumnName, parse_group_entry
from apriori_sql.sources.cells import CellSql, is_numeric
from apriori_sql.sources.source import Source, find_referenced_columns, match_names
from apriori_sql.sqlgen import Dialect, Sql, Table, Value

_MAX_COLUMNS_IN_HINT = 30
_CUSTOMER_NAME = re.compile(
    r"(?i)(customer|cust|client|shopper|household|hshd|member|user)"
    r"[ _.-]?(id|uuid|key|no|nr|num|number|code)?"
)


@dataclass(frozen=True)
class Expression:
    option: str
    name: str  # of the resulting group, or column of `basket_items`
    sql: str


@dataclass(frozen=True)
class ColumnRoles:
    """The columns and expressions that the options refer to."""

    options: InputOptions  # with the entries of `by` that are column names marked as such
    has_lists: bool  # whether a source row can contain several items
    tid_columns: tuple[str, ...]
    groups: dict[str, bool]  # name: whether the group is an expression, rather than a column
    expressions: list[Expression]
    reserved_columns: set[str]  # those with a role above, which therefore contain no items
    customer_column: str | None
    can_infer_customer: bool

    @property
    def group_columns(self) -> list[str]:
        return [name for name, is_expression in self.groups.items() if not is_expression]


@dataclass(frozen=True)
class RowProjection:
    """Everything that the scan selects from a source row, apart from its items."""

    table: Table
    group_key: Value
    tid: Sql
    extra_columns: Mapping[str, Sql]
    condition: Sql
    group_types: dict[str, str] = field(default_factory=dict)
    expression_types: dict[str, str] = field(default_factory=dict)
    value_type: str | None = None


def assign_roles(
    dialect: Dialect, source: Source, options: InputOptions, infers_customer: bool
) -> ColumnRoles:
    # An entry of `by` that matches a column is not an expression, even if it contains `=`.
    by = (
        LiteralColumnName(entry) if match_names(entry, source.columns) else entry
        for entry in options.by
    )
    options = dataclasses.replace(options, by=tuple(by))
    has_lists = options.layout != "long" or source.basket_column is not None
    tid_names = options.tid or (() if has_lists else ("tid",))
    tid_columns = tuple(dict.fromkeys(source.resolve_column(name, "tid") for name in tid_names))
    groups: dict[str, bool] = {}
    expressions, reserved_columns = [], set(tid_columns)

    def add_expression(option: str, name: str, sql: str) -> None:
        columns = [] if option in ("where", "value") else match_names(sql, source.columns)
        if len(columns) == 1:
            reserved_columns.update(columns)
            sql = dialect.quote_identifier(*columns)
        expressions.append(Expression(option, name, sql))

    for name, sql in map(parse_group_entry, options.by):
        name = name if sql else source.resolve_column(name, "by")
        duplicates = [other for other in groups if other.lower() == name.lower()]
        if duplicates and (sql or any(groups[other] for other in duplicates)):
            raise OptionError(f"Two groups of `by` have the same name, {name!r}; rename one.")
        groups[name] = bool(sql)
        if sql:
            add_expression("by", name, sql)
        else:
            reserved_columns.add(name)
    for option, sql in options.expressions.items():
        add_expression(option, option, sql)
    if options.label and is_label_expression(options.label, source.columns):
        add_expression("label", "label", options.label)
    customer_column = candidate = None
    if options.customer_column:
        customer_column = source.resolve_column(options.customer_column, "customer")
        reserved_columns.add(customer_column)
    elif getattr(options, "customer", False) is None:
        candidate = _infer_customer_column(source, options, tid_columns, groups)
        customer_column = candidate if infers_customer else None
    return ColumnRoles(
        options,
        has_lists,
        tid_columns,
        groups,
        expressions,
        reserved_columns,
        customer_column,
        candidate is not None,
    )


def is_label_expression(label: str, columns: Iterable[str]) -> bool:
    return bool(re.search(LABEL_EXPRESSION_PATTERN, label)) and not match_names(label, columns)


def _infer_customer_column(
    source: Source, options: InputOptions, tid_columns: tuple[str, ...], groups: Collection[str]
) -> str | None:
    """Return the only column that is named like a customer id, unless it has another role."""
    names = [name for name in source.columns if _CUSTOMER_NAME.fullmatch(name.strip())]
    if len(names) != 1:
        return None
    [name] = names
    item_columns = [*options.columns, options.item or "item"]
    has_named_items = options.layout == "long" or options.item or options.columns
    is_item = any(match_names(column, [name]) for column in item_columns) or not (
        has_named_items or name in tid_columns
    )
    return None if is_item or name in groups or tid_columns == (name,) else name


def build_projection(cells: CellSql, roles: ColumnRoles, in_transaction: bool) -> RowProjection:
    source, binder = cells.source, _ExpressionBinder(cells, in_transaction)
    extra_columns = {}
    for option, column in cells.options.attributes.items():
        if roles.has_lists:
            raise SourceError(
                f"`{option}` needs a row per item; pass a `catalog` with the column {column!r}."
            )
        if sql := next((entry.sql for entry in roles.expressions if entry.option == option), None):
            value, _ = binder.bind_expression(option, sql)
        else:
            value = cells.read_value(source.resolve_column(column, option))
        extra_columns[f"{option}_value"] = cells.cast_to_text(value)
    if column_name := roles.customer_column:
        customer = cells.read_key(column_name)
        is_number = is_numeric(source.columns[column_name])
        extra_columns["customer"] = customer if is_number else cells.cast_to_text(customer)

    condition, value_type = Sql("TRUE"), None
    expression_types, group_expressions = {}, {}
    for expression in roles.expressions:
        name, sql = expression.name, expression.sql
        match expression.option:
            case "where":
                condition = binder.bind_condition(sql)
            case "value":
                value_columns, value_type = binder.bind_value(sql)
                extra_columns |= value_columns
            case "by":
                group_expressions[name] = sql
            case option if option != "label":
                extra_columns[name], expression_types[name] = binder.bind_expression(option, sql)

    group_values, group_types = {}, {}
    for name in roles.groups:
        group_values[name], group_types[name] = (
            binder.bind_expression("by", group_expressions[name])
            if name in group_expressions
            else (cells.read_value(name), source.columns[name])
        )
    return RowProjection(
        table=source.table,
        group_key=cells.engine.render_key(group_values) if group_values else 0,
        tid=cells.read_tid(roles.tid_columns),
        extra_columns=extra_columns,
        condition=condition,
        group_types=group_types,
        expression_types=expression_types,
        value_type=value_type,
    )


class _ExpressionBinder:
    """Validates the user's SQL and determines its type.

    A runtime error would abort the caller's transaction. So in a transaction, each expression is
    wrapped in TRY, and a row check reports the failure.
    """

    def __init__(self, cells: CellSql, in_transaction: bool) -> None:
        self._cells = cells
        self._source = cells.source
        self._in_transaction = in_transaction

    def bind_condition(self, sql: str) -> Sql:
        if not sql or self._source.is_empty:
            return Sql("TRUE")
        is_selected, _ = self.bind_expression("where", f"CASE WHEN (\n{sql}\n) THEN 1 ELSE 0 END")
        # Unwrapped, the condition can be pushed down into the scan of the source.
        return Sql(f"coalesce({is_selected}, 1) = 1" if self._in_transaction else f"(\n{sql}\n)")

    def bind_value(self, sql: str) -> tuple[dict[str, Sql], str]:
        """Return the columns for `value`, and the type of its sum.

        `value` has an exact type, whose sum ignores row order. If the cast to that type rounds,
        `unrounded_value` is the original.
        """
        sql_type = "BIGINT" if self._source.is_empty else self._get_type("value", f"(\n{sql}\n)")
        if not is_numeric(sql_type):
            raise SourceError(
                f"`value` must be a number, but its type is {sql_type}.{self._format_hint(sql)}"
            )
        if sql_type.startswith("DECIMAL"):
            exact_type = sum_type = re.sub(r"\(\d+", "(38", sql_type)
        elif "INT" in sql_type:
            exact_type = sum_type = "BIGINT"
        else:
            exact_type, sum_type = "DECIMAL(38, 10)", "DOUBLE"
        translate_type = self._cells.dialect.translate_type
        column_types = {"value": exact_type}
        if sum_type == "DOUBLE" or re.match(r"DECIMAL\(\d{3}", sql_type):  # an unbounded NUMERIC
            column_types["unrounded_value"] = "DOUBLE"
        columns = {
            name: self.bind_expression("value", f"CAST((\n{sql}\n) AS {translate_type(target)})")[0]
            for name, target in column_types.items()
        }
        return columns, translate_type(sum_type)

    def bind_expression(self, option: str, sql: str) -> tuple[Sql, str]:
        """Return the validated SQL and its type."""
        if self._source.is_empty:
            return Sql("CAST(NULL AS BIGINT)"), "BIGINT"
        expression = Sql(f"(\n{sql}\n)")
        sql_type = self._get_type(option, expression)
        if not self._in_transaction:
            return expression, sql_type
        guarded_list = self._guard_expression(option, expression)
        message = self._cells.dialect.format_literal(
            f"`{option}` fails on a row of the source, for example by casting non-numeric text; "
            "run it outside the transaction to see DuckDB's error."
        )
        self._cells.row_checks.append(Sql(f"CASE WHEN {guarded_list} IS NULL THEN {message} END"))
        return Sql(f"({guarded_list})[1]"), sql_type

    def _guard_expression(self, option: str, expression: Sql) -> str:
        """Return SQL for the list `[expression]`, which is NULL only if the expression fails."""
        with contextlib.suppress(SourceError):
            guarded_list = f"TRY([{expression}])"
            self._get_type(option, guarded_list)
            return guarded_list
        # TRY accepts neither a subquery nor random(), so guard the other subexpressions.
        with contextlib.suppress(SourceError):
            if guarded_parts := wrap_in_try(f"[{expression}]"):
                self._get_type(option, guarded_parts)
                return guarded_parts
        raise SourceError(
            f"`{option}` could fail on a row and abort the open transaction; store the rows of "
            "its subquery in a table first, or commit."
        )

    def _get_type(self, option: str, sql: str) -> str:
        # Repeating the expression in WHERE rejects aggregates and window functions.
        select = f"SELECT {sql} FROM {self._source.from_clause} AS source WHERE {sql} IS NULL"
        try:
            return next(iter(self._cells.engine.get_column_types(select).values()))
        except EngineError as error:
            hint = self._format_hint(sql)
            raise SourceError(f"`{option}` is not valid here: {error}{hint}") from error

    def _format_hint(self, sql: str) -> str:
        types = self._source.columns | self._source.inferred_types
        names = (find_referenced_columns(types, [sql]) or list(types))[:_MAX_COLUMNS_IN_HINT]
        return f" Columns: {', '.join(f'{name!r} {types[name]}' for name in names)}."

"""Expose the columns of a text file to SQL options as normalized, typed values.

A column keeps its name for the typed value. A reference that needs another form, as LIKE needs the
text, is rewritten to an added column. A basket-level column, which has a value only on the first
row of each basket, is copied to the basket's other rows.
"""

import dataclasses
import re

import sqlglot
from sqlglot import exp

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import EngineError, SourceError
from apriori_sql.options.value_types import EVERY_NUMERIC_COLUMN
from apriori_sql.sources.cells import CellSql, is_numeric
from apriori_sql.sources.expressions import ColumnRoles, Expression
from apriori_sql.sources.source import Source, find_referenced_columns, match_names
from apriori_sql.sources.type_inference import InferredType, infer_column_types
from apriori_sql.sqlgen import Dialect, Sql, join_with_commas, step

_SAMPLE_ROWS = 2000
_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In, exp.Is)
_ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_TEXT_OPERATORS = (
    exp.Like,
    exp.ILike,
    exp.SimilarTo,
    exp.Glob,
    exp.DPipe,
    exp.Concat,
    exp.ConcatWs,
)
_ISO_DATE_PATTERN = r"\d{4}-\d\d?-\d.*"


def apply_inferred_types(
    db: Workspace, cells: CellSql, roles: ColumnRoles, dialect: Dialect = DIALECT
) -> tuple[Source, ColumnRoles]:
    """Return a typed view of the source, and `roles` with its expressions rewritten to match.

    `dialect` is that of the expressions, which differs for a local catalog of a remote source.
    """
    source, options, expressions = cells.source, cells.options, roles.expressions
    tid, bins = cells.read_tid(roles.tid_columns), options.bins or {}
    binned = [source.resolve_column(name, "bins") for name in bins if name != EVERY_NUMERIC_COLUMN]
    binned += source.columns if EVERY_NUMERIC_COLUMN in bins else ()
    referenced = find_referenced_columns(source.columns, [entry.sql for entry in expressions])
    item_columns = match_names(options.item or "item", source.columns)  # always text

    basket_columns = []
    if roles.tid_columns:
        basket_sql = [entry.sql for entry in expressions if entry.option not in ("value", "label")]
        candidates = {*find_referenced_columns(referenced, basket_sql), *roles.group_columns}
        candidates &= source.columns.keys()
        candidates -= {*roles.tid_columns, *item_columns}
        basket_columns = _find_basket_level_columns(db, cells, tid, sorted(candidates))
    names = list(dict.fromkeys(referenced + binned + basket_columns))
    if not names:
        return source, roles

    text_columns = [n for n in names if source.columns[n] == "VARCHAR" and n not in item_columns]
    types = {}
    if text_columns:
        types = infer_column_types(db, source.table, text_columns, options.decimal)
    for name in types.keys() & binned:
        if types[name].may_have_decimal_comma:
            raise SourceError(types[name].error)

    view = _TypedView(cells, names, types, basket_columns, tid)
    expressions = [
        dataclasses.replace(entry, sql=view.rewrite_sql(entry, dialect)) for entry in expressions
    ]
    text_aliases = {name: view.add_column(name, as_text=True) for name in names}
    notes = (
        f"The column {name!r} has a value only on each basket's first row; that value was applied "
        "to all rows of the basket."
        for name in basket_columns
    )
    typed_source = dataclasses.replace(
        source,
        from_clause=view.build_subquery(),
        text_aliases=text_aliases,
        inferred_types={
            name: inferred.parser.type for name, inferred in types.items() if not inferred.error
        },
        notes=(*source.notes, *notes),
    )
    return typed_source, dataclasses.replace(roles, expressions=expressions)


def _find_basket_level_columns(
    db: Workspace, cells: CellSql, tid: Sql, names: list[str]
) -> list[str]:
    rows = []
    for max_rows in (_SAMPLE_ROWS, None):  # the sample eliminates most columns
        if not names:
            return []
        query = step.sources.find_basket_level_columns(
            source=cells.source.table,
            tid=tid,
            names=join_with_commas(map(DIALECT.format_literal, names)),
            has_values=join_with_commas(f"{cells.read_value(name)} IS NOT NULL" for name in names),
            max_rows=max_rows,
        )
        rows = db.fetch_rows(query)
        names = [name for name, _ in rows]
    return sorted(name for name, has_gaps in rows if has_gaps)


class _TypedView:
    def __init__(
        self,
        cells: CellSql,
        names: list[str],
        types: dict[str, InferredType],
        basket_columns: list[str],
        tid: Sql,
    ) -> None:
        self._cells = cells
        self._names = {name.lower(): name for name in names}
        self._types = types
        self._basket_columns = basket_columns
        self._tid = tid
        self._added_columns: dict[str, str] = {}  # alias: SQL

    def rewrite_sql(self, expression: Expression, dialect: Dialect) -> str:
        """Redirect the column references that need the text, or the value on their own row."""
        sql = expression.sql
        try:
            tree = sqlglot.parse_one(sql, read=dialect.name)
        except sqlglot.errors.SqlglotError:  # DuckDB either accepts it or reports the syntax error
            for column in find_referenced_columns(self._types, [sql]):
                if error := self._types[column].error:
                    raise SourceError(error) from None
            return sql
        edits = []
        for node in tree.find_all(exp.Column):
            name = self._names.get(node.name.lower())
            if not name or node.find_ancestor(exp.Select) or "start" not in node.this.meta:
                continue
            as_text = name in self._types and _needs_text(
                self._cells.engine, node, self._types[name], is_group=expression.option == "by"
            )
            # In `value`, a basket-level column is not copied, so that it is summed once.
            per_row = expression.option == "value" and name in self._basket_columns
            if as_text or per_row:
                alias = dialect.quote_identifier(self.add_column(name, as_text, per_row))
                edits.append((node.this.meta["start"], node.this.meta["end"] + 1, alias))
        for start, end, alias in sorted(edits, reverse=True):
            sql = sql[:start] + alias + sql[end:]
        return sql

    def add_column(self, name: str, as_text: bool, per_row: bool = False) -> str:
        """Add another form of the column `name` to the view, and return its alias."""
        alias = f"{'text' if as_text else 'value'} of {name}{' per row' if per_row else ''}"
        self._added_columns[alias] = self._read_column(name, as_text, per_row)
        return alias

    def build_subquery(self) -> str:
        names = self._names.values()
        normalized = _format_select_list({name: self._cells.read_value(name) for name in names})
        typed = _format_select_list({name: self._read_column(name) for name in names})
        added = _format_select_list(self._added_columns)
        inner_select = f"SELECT * REPLACE ({normalized}) FROM {self._cells.source.from_clause}"
        return f"(SELECT * REPLACE ({typed}), {added} FROM ({inner_select}))"

    def _read_column(self, name: str, as_text: bool = False, per_row: bool = False) -> str:
        cell, inferred = DIALECT.quote_identifier(name), self._types.get(name)
        if inferred and not inferred.error and not as_text:
            cell = inferred.parser.parse_cell(cell)
        if name in self._basket_columns and not per_row:
            return f"any_value({cell}) OVER (PARTITION BY {self._tid})"
        return cell


def _format_select_list(columns: dict[str, str]) -> Sql:
    return join_with_commas(
        f"{sql} AS {DIALECT.quote_identifier(name)}" for name, sql in columns.items()
    )


def _needs_text(
    engine: Engine, column: exp.Column, inferred: InferredType, *, is_group: bool
) -> bool:
    """Return whether the reference needs the text. Raise if it needs a value that is uncertain."""
    parent = column.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    is_text_function = isinstance(parent, exp.Trim | exp.Lower | exp.Upper)
    if parent and is_text_function and isinstance(parent.parent, _ORDERINGS):
        raise SourceError(
            f"{parent.sql('duckdb')} would be compared as text, but {column.name!r} is not text; "
            "compare the column itself, which is already trimmed."
        )
    if parent is None:
        if is_group and inferred.error:
            return True
    elif _expects_text(engine, parent, column, inferred):
        return True
    if inferred.error:
        raise SourceError(inferred.error)
    operands = parent.iter_expressions() if isinstance(parent, exp.Predicate) else ()
    if is_numeric(inferred.parser.type) and any(
        operand.is_string and re.fullmatch(_ISO_DATE_PATTERN, operand.name) for operand in operands
    ):
        name = column.sql("duckdb")
        raise SourceError(
            f"The column {column.name!r} contains numbers, not dates; for spreadsheet serial dates "
            f"use DATE '1899-12-30' + CAST(floor({name}) AS INT), and for 20261001 use "
            f"strptime({name}, '%Y%m%d')."
        )
    return False


def _expects_text(
    engine: Engine, parent: exp.Expr, column: exp.Column, inferred: InferredType
) -> bool:
    """Return whether `parent`, the operator or function applied to `column`, works on text."""
    parser, is_number = inferred.parser, is_numeric(inferred.parser.type)
    strings = [operand.name for operand in parent.iter_expressions() if operand.is_string]
    if isinstance(parent, exp.Cast):
        return bool(inferred.error) or parent.to.is_type(*exp.DataType.TEXT_TYPES)
    if isinstance(parent, _EQUALITIES):
        if inferred.error and (is_number or isinstance(parent, exp.Is)):
            return all(literal.is_string for literal in parent.find_all(exp.Literal))
        # A string that is not a value of the type, as in `tid <> 'Total'`, is matched as text.
        pattern = parser.pattern if is_number else r"\d\d?:[\d:.]+|true|false"
        return not all(re.fullmatch(f"(?i){pattern}|{_ISO_DATE_PATTERN}", text) for text in strings)
    if isinstance(parent, exp.Nullif | exp.Coalesce) and any(
        not re.match(r"[-\d]*\d", text) for text in strings
    ):
        return not isinstance(parent.parent, _ORDERINGS)  # the result must not be ordered as text
    return isinstance(parent, _TEXT_OPERATORS) or (
        isinstance(parent, exp.Func | exp.Bracket)
        and not _accepts_type(engine, parent, column, parser.type)
        and _accepts_type(engine, parent, column, "VARCHAR")
    )


def _accepts_type(engine: Engine, call: exp.Expr, column: exp.Column, sql_type: str) -> bool:
    """Return whether `call` binds if `column` has `sql_type`. Other columns are untyped NULLs."""

    def replace_column(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Column):
            return node
        return exp.Var(this=f"CAST(NULL AS {sql_type})" if node == column else "NULL")

    try:
        engine.get_column_types(f"SELECT {call.transform(replace_column).sql('duckdb')}")
    except EngineError:
        return False
    return True

"""Render identifiers, literals, steps and whole statements in an engine's SQL dialect."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from apriori_sql.sqlgen.steps import MaterializedTable, Query, Table, find_input_tables, parse_sql
from apriori_sql.sqlgen.values import DeferredColumns, Sql, TextList, Value, join_with_commas

# The project's own SQL functions, which steps call. `Dialect.function_templates` overrides these.
_DEFAULT_FUNCTION_TEMPLATES = {
    "number_in_order": "(ROW_NUMBER() OVER (ORDER BY {0} ASC, {1} ASC, {2} ASC) - 1)",
    "lower_each": "LIST_TRANSFORM({0}, lambda word: LOWER(word))",
    "row_id": "ROW_NUMBER() OVER ()",
    "list_in_order": "ARRAY_AGG({0} ORDER BY {1} ASC)",
    # A set is a list in an engine-defined order. Each engine removes duplicates in either
    # `set_agg` or `set_of`.
    "set_agg": "ARRAY_AGG({0})",
    "set_of": "{0}",
    "set_above": "{0}",  # any subset of {0} that contains all elements greater than {1}
    "list_after": "({0})[{1} + 1:]",
    "sort_keys": "{0} ASC, {1} ASC, {2}",  # the only key of an ORDER BY
    "keep_scale": "{0}",  # DECIMAL arithmetic that must not be rounded
}
# Delimits the placeholders of a compiled template. This private-use character occurs in no step.
_PLACEHOLDER_DELIMITER = "\ue000"
# The prefix and suffix of a parameter's value, by its role. Both are omitted for an empty value.
_AFFIXES_BY_ROLE = {
    "value": ("", ""),
    "leading_columns": ("", ", "),
    "trailing_columns": (", ", ""),
    "limit": (" LIMIT ", ""),
}


@dataclass(frozen=True, eq=False)
class Dialect:
    """The sqlglot dialect called `name`, with corrections to sqlglot's translation.

    `function_templates` maps a function name, or the name of a sqlglot expression class, to SQL
    with the arguments as {0}, {1} and so on. `transform_node` is called on every node of a step,
    and modifies in place those for which a template is not sufficient.
    """

    name: str
    function_templates: Mapping[str, str]
    transform_node: Callable[[exp.Expr], None] = lambda _: None

    @functools.cached_property
    def double(self) -> str:
        """The engine's name for the type DOUBLE."""
        return self.translate_type("DOUBLE")

    @functools.cached_property
    def text(self) -> str:
        """The engine's name for the type VARCHAR."""
        return self.translate_type("VARCHAR")

    @functools.cached_property
    def try_cast(self) -> str:
        """The keyword TRY_CAST, or CAST if the engine has no cast that returns NULL on failure."""
        cast = sqlglot.parse_one("TRY_CAST(x AS INT)", read="duckdb")
        return cast.sql(self.name, unsupported_level=sqlglot.ErrorLevel.IGNORE).partition("(")[0]

    def translate_type(self, duckdb_type: str) -> str:
        if self.name == "duckdb":
            return duckdb_type
        return exp.DataType.build(duckdb_type, dialect="duckdb").sql(self.name)

    def quote_identifier(self, *parts: str) -> Sql:
        """Quote each part of a qualified name, and join the parts with dots."""
        return Sql(".".join(exp.to_identifier(part, quoted=True).sql(self.name) for part in parts))

    def format_literal(self, value: Value) -> Sql:
        """Return `value` as SQL. `Sql` is returned unchanged, and a sequence becomes an IN list."""
        assert not isinstance(value, DeferredColumns)
        if isinstance(value, Sql):
            return value
        if value is None or isinstance(value, int):
            return Sql("NULL" if value is None else str(value).upper())
        if isinstance(value, float):
            # Without the cast, 0.07 would be parsed as a DECIMAL.
            return Sql(f"CAST('{value!r}' AS {self.double})")
        if isinstance(value, str):
            # A NUL character would terminate the statement.
            parts = [exp.Literal.string(part).sql(self.name) for part in value.split("\0")]
            return Sql(parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})")
        if isinstance(value, TextList):
            return self.format_text_list(value.values)
        return Sql(f"({join_with_commas(map(self.format_literal, value))})")

    def format_text_list(self, values: Iterable[str] | None) -> Sql:
        """Return a `VARCHAR[]` literal, which is NULL if `values` is None."""
        if values is None:
            return self.render_fragment("CAST(NULL AS VARCHAR[])")
        elements = join_with_commas(map(self.format_literal, values))
        return self.render_fragment("CAST([$elements] AS VARCHAR[])", elements=elements)

    def render_fragment(self, expression: str, /, **values: Value) -> Sql:
        """Translate a DuckDB expression, and substitute `values` for its `$parameters`."""
        return Sql(f"({self.render_step(expression, {}, values)})")

    def render_step(
        self,
        sql: str,
        tables: Mapping[str, str],
        values: Mapping[str, Value],
        *,
        pretty: bool = False,
    ) -> str:
        """Translate DuckDB SQL, and substitute its input `tables` and parameter `values`."""
        template = _compile_template(sql, values.get("words", 1), self, pretty)
        segments: list[str | DeferredColumns] = []
        for index, segment in enumerate(template):
            if index % 2 == 0:
                segments.append(segment)
                continue
            role, _, name = segment.partition(" ")
            if role == "table":
                segments.append(tables[name])
            else:
                segments.append(self._render_parameter(values[name], role))
        static_segments = [segment for segment in segments if isinstance(segment, str)]
        if len(static_segments) == len(segments):
            return "".join(static_segments)
        # Deferred columns are known only when a macro is bound, so DuckDB concatenates the SQL.
        operands = (
            self.format_literal(str(segment)) if isinstance(segment, str) else segment.text
            for segment in segments
        )
        return f"SELECT * FROM query({' || '.join(operands)})"

    def _render_parameter(self, value: Value, role: str) -> str | DeferredColumns:
        prefix, suffix = _AFFIXES_BY_ROLE[role]
        if isinstance(value, DeferredColumns):
            return DeferredColumns(
                f"coalesce('{prefix}' || nullif({value.text}, '') || '{suffix}', '')"
            )
        sql = "" if role == "limit" and value is None else self.format_literal(value)
        return f"{prefix}{sql}{suffix}" if sql else ""


@functools.cache
def _compile_template(sql: str, word_count: int, dialect: Dialect, pretty: bool) -> list[str]:
    """Translate `sql` to a list with SQL at even indexes and "role name" placeholders at odd ones.

    The result is cached, because translating a step takes longer than executing a small level.
    """
    tree = parse_sql(sql, word_count).copy()
    for table in find_input_tables(tree):
        table.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias_or_name)))
        table.set("this", exp.Var(this=_format_placeholder("table", table.name)))
    # Emit ASC explicitly, because a session setting can change the default sort order.
    for sort_key in tree.find_all(exp.Ordered):
        sort_key.set("desc", bool(sort_key.args.get("desc")))
    root_parent = exp.Paren(this=tree)  # `replace` needs a parent, even for the root
    # Children precede their parents, so that a template receives translated arguments.
    for node in reversed(list(tree.walk())):
        dialect.transform_node(node)
        if (replacement := _render_replacement(node, dialect)) is not None:
            node.replace(exp.Var(this=replacement))
        elif isinstance(node, exp.Select | exp.Group):
            _merge_column_parameters(node, dialect, pretty)
    translated_sql = root_parent.this.sql(dialect.name, pretty=pretty, comments=False, copy=False)
    return str(translated_sql).split(_PLACEHOLDER_DELIMITER)


def _format_placeholder(role: str, name: str) -> str:
    return f"{_PLACEHOLDER_DELIMITER}{role} {name}{_PLACEHOLDER_DELIMITER}"


def _render_replacement(node: exp.Expr, dialect: Dialect) -> str | None:
    """Return the SQL for a parameter or a templated function, and None for any other node."""
    if isinstance(node, exp.Limit) and isinstance(node.expression, exp.Placeholder):
        return _format_placeholder("limit", node.expression.name)
    if isinstance(node, exp.Placeholder):
        is_rendered_by_parent = isinstance(node.parent, exp.Select | exp.Group | exp.Limit)
        return None if is_rendered_by_parent else _format_placeholder("value", node.name)
    is_anonymous = isinstance(node, exp.Anonymous)
    name = node.name.lower() if is_anonymous else type(node).__name__
    template = dialect.function_templates.get(name) or _DEFAULT_FUNCTION_TEMPLATES.get(name)
    if template is None:
        return None
    arguments = node.expressions if is_anonymous else node.iter_expressions()
    return template.format(*(argument.sql(dialect.name, comments=False) for argument in arguments))


def _merge_column_parameters(clause: exp.Expr, dialect: Dialect, pretty: bool) -> None:
    """Merge each parameter in a column list into an adjacent column.

    The parameter then supplies the separating comma itself, so an empty value leaves valid SQL.
    """

    def render_column(column: exp.Expr) -> str:
        return column.sql(dialect.name, pretty=pretty, comments=False)

    columns: list[exp.Expr] = []
    pending_names: list[str] = []
    for column in clause.expressions:
        if isinstance(column, exp.Placeholder):
            pending_names.append(column.name)
        elif pending_names:
            prefix = "".join(_format_placeholder("leading_columns", name) for name in pending_names)
            columns.append(exp.Var(this=prefix + render_column(column)))
            pending_names = []
        else:
            columns.append(column)
    if pending_names:
        if columns:
            last_column = render_column(columns.pop())
        else:
            last_column = _format_placeholder("value", pending_names.pop(0))
        suffix = "".join(_format_placeholder("trailing_columns", name) for name in pending_names)
        columns.append(exp.Var(this=last_column + suffix))
    clause.set("expressions", columns)


def render_statement(
    table: Table, dialect: Dialect, *, pretty: bool = False, use_subqueries: bool = False
) -> Sql:
    """Return the SELECT for `table`, with a CTE for each `Query` that it depends on.

    With `use_subqueries`, a query that is referenced once becomes a subquery instead, which
    reduces the planning time of a long statement.
    """
    subqueries = _find_single_use_tables(table) if use_subqueries else set()
    renderer = _StatementRenderer(dialect, pretty, subqueries)
    final_select = renderer.render_table(table)
    if not renderer.ctes:
        return Sql(final_select)
    # The final step is a CTE too, because it may start with its own WITH clause.
    ctes = [*renderer.ctes, ("apriori_step_last AS", final_select)]
    return prepend_ctes(ctes, "SELECT * FROM apriori_step_last")


def prepend_ctes(ctes: Iterable[tuple[str, str]], final_select: str) -> Sql:
    """Add a WITH clause. Each CTE is a pair of a header, such as `name AS`, and a body."""
    definitions = ",\n".join(f"{header} (\n{body}\n)" for header, body in ctes)
    return Sql(f"WITH {definitions}\n{final_select}")


def _find_single_use_tables(table: Table) -> set[Table]:
    reference_counts: Counter[Table] = Counter()
    _count_references(table, reference_counts, is_dynamic_sql=False)
    return {input_table for input_table, count in reference_counts.items() if count == 1}


# A recursive closure would form a reference cycle, and delay dropping the tables until garbage
# collection. This function is therefore at module level.
def _count_references(table: Table, reference_counts: Counter[Table], is_dynamic_sql: bool) -> None:
    # A step with deferred columns is rendered as a string, in which macro parameters are not
    # substituted. Its inputs count twice, so that they become CTEs outside that string.
    if isinstance(table, Query):
        is_dynamic_sql = any(isinstance(value, DeferredColumns) for value in table.values.values())
    for input_table in table.inputs:
        if input_table not in reference_counts or not isinstance(input_table, Query):
            _count_references(input_table, reference_counts, is_dynamic_sql)
        reference_counts[input_table] += 2 if is_dynamic_sql else 1


class _StatementRenderer:
    """Renders tables, and collects the CTEs that they reference in dependency order."""

    def __init__(self, dialect: Dialect, pretty: bool, subqueries: set[Table]) -> None:
        self.ctes: list[tuple[str, str]] = []
        self._dialect = dialect
        self._pretty = pretty
        self._subqueries = subqueries
        self._cte_names: dict[Query, str] = {}

    def render_table(self, table: Table) -> str:
        if isinstance(table, MaterializedTable):
            return f"SELECT * FROM {table.name} AS stored"
        if isinstance(table, Query):
            references = {
                name: self._render_reference(input_table)
                for name, input_table in table.tables.items()
            }
            body = self._dialect.render_step(
                table.step.text, references, table.values, pretty=self._pretty
            )
            return table.step.comment + body if self._pretty else body
        operator = " UNION ALL BY NAME " if table.by_name else " UNION ALL "
        return operator.join(
            f"SELECT * FROM {self._render_reference(operand)} AS part" for operand in table.inputs
        )

    def _render_reference(self, table: Table) -> str:
        """Return SQL that can follow FROM: a table name, a subquery or a CTE name."""
        if isinstance(table, MaterializedTable):
            return table.name
        if not isinstance(table, Query) or table in self._subqueries:
            return f"(\n{self.render_table(table)}\n)"
        if table not in self._cte_names:
            body = self.render_table(table)
            self._cte_names[table] = f"apriori_step_{len(self._cte_names) + 1}_{table.step.name}"
            self.ctes.append((f"{self._cte_names[table]} AS", body))
        return self._cte_names[table]

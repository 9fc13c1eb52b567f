"""Emulates DuckDB's TRY for expressions that TRY rejects: those with a subquery or random().

DuckDB has no savepoints, so a failure on one row would abort the caller's whole transaction.
Each unsupported subexpression is evaluated separately and passed to a lambda that contains the TRY.
"""

import sqlglot
from sqlglot import exp

from apriori_sql.sqlgen import Sql, join_with_commas

# Nodes that cannot fail, and so are allowed where TRY is not: in joins, GROUP BY and aggregates.
_INFALLIBLE_NODES = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Star, exp.TableAlias, exp.From, exp.Join),
    *(exp.Table, exp.And, exp.Group, exp.Order, exp.Ordered, exp.Limit, exp.Distinct),
)


class _UnguardableError(Exception):
    """Raised for a subexpression whose failure cannot be caught."""


def wrap_in_try(expression: str) -> Sql | None:
    """Return `expression` rewritten to yield NULL instead of failing, or None if impossible."""
    try:
        value, has_failed = _guard_expression(sqlglot.parse_one(expression, read="duckdb"))
    except sqlglot.errors.SqlglotError, _UnguardableError:
        return None
    return Sql(f"CASE WHEN NOT {has_failed} THEN {value} END")


def _guard_expression(node: exp.Expr) -> tuple[str, str]:
    """Return SQL for the value of `node` and for whether it fails. Neither raises an error."""
    if isinstance(node, exp.Column | exp.Literal | exp.Star):
        return _render_sql(node), "FALSE"
    root = exp.Paren(this=node.copy())
    fields, failure_conditions = [], []
    unsupported_nodes = list(
        filter(_is_unsupported_in_try, root.walk(prune=_is_unsupported_in_try))
    )
    for index, unsupported_node in enumerate(unsupported_nodes):
        value, has_failed = _guard_unsupported_node(unsupported_node.copy())
        fields.append(f"part{index} := {value}")
        failure_conditions.append(has_failed)
        unsupported_node.replace(exp.column(f"part{index}", "apriori_parts"))

    def render_try(body: str) -> str:
        if not fields:
            return f"TRY({body})"
        struct = f"struct_pack({join_with_commas(fields)})"
        return f"list_transform([{struct}], lambda apriori_parts: TRY({body}))[1]"

    # Wrapping the value in a list distinguishes a NULL result from a failure.
    failure_conditions.append(render_try(f"[{_render_sql(root)}]") + " IS NULL")
    return render_try(_render_sql(root)), f"({' OR '.join(failure_conditions)})"


def _is_unsupported_in_try(node: exp.Expr) -> bool:
    is_in_subquery = isinstance(node, exp.In) and bool(node.args.get("query"))
    return is_in_subquery or isinstance(node, exp.Query | exp.Exists | exp.AggFunc | exp.Rand)


def _guard_unsupported_node(node: exp.Expr) -> tuple[str, str]:
    if isinstance(node, exp.In):
        operand, has_operand_failed = _guard_expression(node.this)
        select, has_failed = _guard_select(node.args["query"].unnest())
        return f"{operand} IN ({select})", f"{has_operand_failed} OR {has_failed}"
    if isinstance(node, exp.Exists):
        select, has_failed = _guard_select(node.this)
        return f"EXISTS ({select})", has_failed
    if isinstance(node, exp.Query):
        select, has_failed = _guard_select(node.unnest())
        has_multiple_rows = f"(SELECT count(*) FROM ({select})) > 1"
        return f"(FROM ({select}) LIMIT 1)", f"{has_failed} OR {has_multiple_rows}"
    for argument in node.iter_expressions():
        _ensure_infallible(argument)
    return _render_sql(node), "FALSE"


def _guard_select(select: exp.Expr) -> tuple[str, str]:
    if not isinstance(select, exp.Select):
        raise _UnguardableError
    for clause in select.iter_expressions():
        if clause.arg_key not in ("expressions", "where"):
            _ensure_infallible(clause)
    failure_conditions = []
    if where := select.args.get("where"):
        terms = list(where.this.flatten()) if isinstance(where.this, exp.And) else [where.this]
        # Join conditions stay outside the TRY, which would prevent a hash join.
        joins = [_render_strict_equality(term) for term in terms if _is_column_equality(term)]
        filters = [term for term in terms if not _is_column_equality(term)]
        condition, has_failed = (
            _guard_expression(exp.and_(*filters)) if filters else ("TRUE", "FALSE")
        )
        tables = filter(None, [select.args.get("from_"), *(select.args.get("joins") or ())])
        input_rows = f"SELECT 1 {' '.join(map(_render_sql, tables))}"
        failure_conditions.append(
            f"EXISTS ({input_rows} WHERE {' AND '.join([*joins, has_failed])})"
        )
        where.set("this", exp.Var(this=" AND ".join([*joins, condition])))
    column_failures = []
    for column in select.selects:
        value, has_failed = _guard_expression(column.unalias())
        column.unalias().replace(exp.Var(this=value))
        column_failures.append(has_failed)
    flagged = select.select(exp.Var(this=f"{' OR '.join(column_failures)} AS apriori_has_failed"))
    failure_conditions.append(f"EXISTS (FROM ({_render_sql(flagged)}) WHERE apriori_has_failed)")
    return _render_sql(select), " OR ".join(failure_conditions)


def _ensure_infallible(root: exp.Expr) -> None:
    """Make the column equalities under `root` strict, and raise if any other node can fail."""
    for node in list(root.walk(prune=lambda node: isinstance(node, exp.Table | exp.EQ))):
        if _is_column_equality(node):
            node.replace(exp.Var(this=_render_strict_equality(node)))
        elif not isinstance(node, _INFALLIBLE_NODES):
            raise _UnguardableError


def _is_column_equality(node: exp.Expr) -> bool:
    return isinstance(node, exp.EQ) and all(
        isinstance(operand, exp.Column) for operand in node.iter_expressions()
    )


def _render_strict_equality(equality: exp.Expr) -> str:
    """`=` casts text to a number per row. Adding `>=` turns that mismatch into a bind error."""
    left, right = _render_sql(equality.this), _render_sql(equality.expression)
    return f"{left} = {right} AND {left} >= {right}"


def _render_sql(node: exp.Expr) -> str:
    return node.sql("duckdb", comments=False)

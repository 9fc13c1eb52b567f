"""Run a recursive step with one statement per iteration, on engines without recursive CTEs."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

from sqlglot import exp

from apriori_sql.sqlgen.builder import Builder
from apriori_sql.sqlgen.steps import (
    MaterializedTable,
    Query,
    Step,
    Table,
    Union,
    parse_signature,
    parse_sql,
    step,
    union_all,
)
from apriori_sql.sqlgen.values import is_greater


@dataclass(frozen=True)
class _Cte:
    name: str
    anchor: Step  # the whole body, if the CTE is not recursive
    recursive_term: Step | None = None
    is_distinct: bool = False  # UNION, as opposed to UNION ALL


def unroll_recursion(
    db: Builder, table: Table, rewritten: dict[Table, Table] | None = None
) -> Table:
    """Return a table with the rows of `table` that depends on no recursive step.

    Recursive steps are executed now, and their iterations are materialized. `rewritten` caches the
    results, so that a shared input is executed once.
    """
    rewritten = {} if rewritten is None else rewritten
    if isinstance(table, MaterializedTable) or table in rewritten:
        return rewritten.get(table, table)
    if isinstance(table, Union):
        operands = tuple(unroll_recursion(db, operand, rewritten) for operand in table.inputs)
        rewritten[table] = Union(operands)
        return rewritten[table]
    input_tables = {
        name: unroll_recursion(db, input_table, rewritten)
        for name, input_table in table.tables.items()
    }
    query = Query(table.step, input_tables, table.values)
    rewritten[table] = _run_iterations(db, query) if "WITH RECURSIVE" in table.step.text else query
    return rewritten[table]


def _run_iterations(db: Builder, query: Query) -> Query:
    """Materialize the CTEs of `query`, and return its final SELECT bound to them."""
    ctes, final_select, limit_parameter = _split_step(query.step)
    tables: dict[str, Table] = {
        name: db.materialize(table) if isinstance(table, Query) else table
        for name, table in query.tables.items()
    }
    row_limit = query.values.get(limit_parameter)

    def bind_substep(substep: Step, scope: Mapping[str, Table]) -> Query:
        table_names = parse_signature(substep.text).table_names
        return Query(substep, {name: scope[name] for name in table_names}, query.values)

    for cte in ctes:
        iterations = [db.materialize(bind_substep(cte.anchor, tables))]
        while cte.recursive_term and db.count_rows(iterations[-1]):
            # The step's LIMIT would discard the rows of any further iteration.
            if row_limit is not None and not is_greater(
                row_limit, db.count_rows(Union(tuple(iterations[1:])))
            ):
                break
            new_rows = bind_substep(cte.recursive_term, tables | {cte.name: iterations[-1]})
            if cte.is_distinct:
                new_rows = step.sqlgen.exclude_seen_rows(
                    latest_rows=new_rows, seen_rows=union_all(*iterations)
                )
            iterations.append(db.materialize(new_rows))
        tables[cte.name] = union_all(*iterations)
    return bind_substep(final_select, tables)


@functools.cache
def _split_step(recursive_step: Step) -> tuple[list[_Cte], Step, str]:
    """Return a step's CTEs, its final SELECT, and the name of its LIMIT parameter or ""."""
    tree = parse_sql(recursive_step.text, 1).copy()
    assert isinstance(tree, exp.Select)

    def build_substep(name: str, select: exp.Expr) -> Step:
        return Step(f"{recursive_step.file}/{name}", inline_sql=select.sql("duckdb"))

    ctes = []
    for cte in tree.ctes:
        name, body = cte.alias, cte.this
        if any(table.name == name for table in body.find_all(exp.Table)):
            anchor = build_substep(name, body.this)
            recursive_term = build_substep(name, body.expression)
            ctes.append(_Cte(name, anchor, recursive_term, bool(body.args.get("distinct"))))
        else:
            ctes.append(_Cte(name, build_substep(name, body)))
    tree.set("with_", None)
    limit = tree.args.get("limit")
    return ctes, build_substep(recursive_step.name, tree), limit.expression.name if limit else ""

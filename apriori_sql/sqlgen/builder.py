"""The interface through which a phase runs its steps, and its implementation for the macros."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from apriori_sql.errors import AprioriError, LimitError, SourceError
from apriori_sql.sqlgen.dialect import Dialect, prepend_ctes, render_statement
from apriori_sql.sqlgen.steps import MaterializedTable, Query, Table, step
from apriori_sql.sqlgen.values import (
    Condition,
    Sql,
    Value,
    is_greater,
    join_with_commas,
)

# The result of `apply_if` for a table that the options disable. No executed step may read it.
ABSENT = MaterializedTable("apriori_absent")

type _Branches = list[tuple[Sql, MaterializedTable]]  # the first true condition selects its table


class Builder(ABC):
    """Runs bound steps. There are two implementations.

    `Workspace`, in engines/, executes a statement for each materialized table. Its row counts and
    conditions are Python values. `CtePipeline` appends a CTE to the single statement of a macro.
    Its row counts and conditions are `Sql`.
    """

    dialect: Dialect
    # True if `number_in_order` leaves gaps, because no single worker sees all rows.
    numbers_with_gaps = False

    @abstractmethod
    def materialize(self, table: Table) -> MaterializedTable:
        """Compute `table` once, so that several steps can read it."""

    @abstractmethod
    def read_row(self, query: Query) -> Mapping[str, Any]:
        """Return the only row of `query`, keyed by column name."""

    @abstractmethod
    def count_rows(self, table: Table) -> Value: ...

    @abstractmethod
    def raise_if(
        self,
        condition: Condition,
        table: Table,
        message: str,
        *values: Value,
        error: type[AprioriError] = SourceError,
    ) -> Table:
        """Raise `error` with `message.format(*values)` if `condition` is true; else return `table`.

        A `Workspace` raises immediately. A macro raises a DuckDB error when it reads the returned
        table, so later steps must read the returned table instead of `table`.
        """

    def check_limit(self, table: Table, count: Value, limit: Value, message: str) -> Table:
        """Like `raise_if`, with a `LimitError` if `count > limit`.

        `message` has two `{:,}` fields, for `count` and `limit`.
        """
        integer_count = (
            int(count)
            if isinstance(count, int | float)
            else Sql(f"CAST(least({count}, 1e13) AS BIGINT)")
        )
        return self.raise_if(
            is_greater(count, limit), table, message, integer_count, limit, error=LimitError
        )

    def as_view(self, table: Table) -> Table:
        """Mark `table` as too large to materialize: every step that reads it recomputes it.

        A `Workspace` returns `table` unchanged. A macro defines one NOT MATERIALIZED CTE, so that
        the SQL is not repeated for each reader.
        """
        return table

    def as_build_side(self, table: Table, *columns: str) -> Table:
        """Hint that `table` is the build side of a hash join. Only `columns` are sure to remain."""
        if self.dialect.name != "duckdb":
            return table
        return step.sqlgen.hash_build_hint(input_rows=table, columns=join_with_commas(columns))

    def apply_if(
        self, condition: Condition, then: Callable[[], Table], otherwise: Table = ABSENT
    ) -> Table:
        """Apply an optional step: return `then()` if `condition` is true, else `otherwise`.

        The two tables may have different columns. `condition` may depend on the options but not on
        the data, because a macro evaluates it when the statement is bound. A macro's definition
        contains both branches, so `then` is always called for a `Sql` condition.

        If `otherwise` is omitted, read the result only under the same condition.
        """
        assert not isinstance(condition, Sql)
        return then() if condition else otherwise

    def filter_rows(self, table: Table, condition: Condition) -> Table:
        """Return the rows of `table` that satisfy `condition`, as a WHERE clause does.

        `condition` may depend on the data, and refers to the columns of `table` through the alias
        `input_rows`, as in `Sql("input_rows.lift > 1")`. `False` selects no rows.
        """
        if condition is True:
            return table
        return step.sqlgen.filter_rows(input_rows=table, condition=condition)


class CtePipeline(Builder):
    """Collects steps as the CTEs of one DuckDB statement, which `render_select` returns.

    DuckDB neither binds nor executes an unreferenced CTE, so a disabled step is never evaluated.
    """

    def __init__(
        self, dialect: Dialect, *, pretty: bool = True, cte_numbers: Iterator[int] | None = None
    ) -> None:
        self.dialect = dialect
        self._pretty = pretty
        self._cte_numbers = cte_numbers or itertools.count(1)
        self._ctes: list[tuple[str, str]] = []
        self._view_names: set[str] = set()
        self._branches_by_choice: dict[Table, _Branches] = {}

    def materialize(self, table: Table) -> MaterializedTable:
        if branches := self._branches_by_choice.get(table):
            # Materialize per branch, because some branches may be materialized already.
            return self._define_choice(
                [(condition, self.materialize(branch)) for condition, branch in branches]
            )
        # A view is recomputed for each reader, and could assign different row numbers each time.
        if isinstance(table, MaterializedTable) and table.name not in self._view_names:
            return table
        suffix = table.step.name if isinstance(table, Query) else "union"
        return self.define_cte(self._render_body(table), self._generate_name(suffix))

    def read_row(self, query: Query) -> dict[str, Sql]:
        table = self.materialize(query)
        return {column: self.read_scalar(table, column) for column in query.step.get_column_names()}

    def read_scalar(self, table: MaterializedTable, column: str) -> Sql:
        """Return a scalar subquery for `column` of a table with at most one row."""
        return Sql(f"(SELECT t.{column} FROM {table.name} AS t)")

    def count_rows(self, table: Table) -> Sql:
        return Sql(f"(SELECT count(*) FROM {self.get_name(table)})")

    def as_view(self, table: Table) -> Table:
        return self._define_view(table)

    def apply_if(
        self, condition: Condition, then: Callable[[], Table], otherwise: Table = ABSENT
    ) -> Table:
        if not isinstance(condition, Sql):
            return super().apply_if(condition, then, otherwise)
        if otherwise is ABSENT:
            return then()
        # Flatten nested choices: one CASE with several branches plans faster than a chain.
        other_branches = self._branches_by_choice.get(otherwise) or [
            (Sql("TRUE"), self._define_view(otherwise))
        ]
        return self._define_choice([(condition, self._define_view(then())), *other_branches])

    def raise_if(
        self,
        condition: Condition,
        table: Table,
        message: str,
        *values: Value,
        error: type[AprioriError] = SourceError,
    ) -> Table:
        format_arguments = join_with_commas(
            map(self.dialect.format_literal, (message.replace("`", ""), *values))
        )
        assertion = f"CASE WHEN {condition} THEN error(format({format_arguments})) ELSE TRUE END"
        return self.filter_rows(table, Sql(assertion))

    def open_recursion(self) -> tuple[CtePipeline, MaterializedTable]:
        """Start a recursive CTE, which `close_recursion` completes.

        Return a pipeline for the recursive term, and the working table, which contains the rows of
        the previous iteration.
        """
        pipeline = CtePipeline(self.dialect, pretty=self._pretty, cte_numbers=self._cte_numbers)
        return pipeline, MaterializedTable(self._generate_name("iterations"))

    def close_recursion(
        self, anchor: Table, working_table: MaterializedTable, recursive_term: Sql
    ) -> Table:
        """Return the rows of `anchor` and of every iteration of `recursive_term`."""
        body = f"({self._render_body(anchor)})\nUNION ALL\n({recursive_term})"
        name = working_table.name
        select = f"WITH RECURSIVE {name} AS (\n{body}\n)\nSELECT * FROM {name}"
        return self.define_cte(select, self._generate_name("recursion"), is_materialized=False)

    def define_cte(
        self, select: str, name: str, *, is_materialized: bool = True
    ) -> MaterializedTable:
        """Append a CTE. One that numbers rows must be materialized; a filter is faster inlined."""
        hint = "MATERIALIZED" if is_materialized else "NOT MATERIALIZED"
        self._ctes.append((f"{name} AS {hint}", select))
        if not is_materialized:
            self._view_names.add(name)
        return MaterializedTable(name)

    def get_name(self, table: Table) -> str:
        """Return a name for `table`. If it has none, define a NOT MATERIALIZED CTE."""
        return self._define_view(table).name

    def render_select(self, table: Table) -> Sql:
        """Return the complete statement: all CTEs, followed by a SELECT from `table`."""
        final_select = f"SELECT * FROM {self.get_name(table)}"
        return prepend_ctes(self._ctes, final_select)

    def _define_view(self, table: Table) -> MaterializedTable:
        if isinstance(table, MaterializedTable):
            return table
        return self.define_cte(
            self._render_body(table), self._generate_name("view"), is_materialized=False
        )

    def _define_choice(self, branches: _Branches) -> MaterializedTable:
        # Macro arguments are constants, so DuckDB evaluates the CASE when it binds the statement.
        cases = " ".join(f"WHEN {condition} THEN '{table.name}'" for condition, table in branches)
        choice = self.define_cte(
            f"FROM query_table(CASE {cases} END)",
            self._generate_name("choice"),
            is_materialized=False,
        )
        self._branches_by_choice[choice] = branches
        return choice

    def _render_body(self, table: Table) -> str:
        return render_statement(table, self.dialect, pretty=self._pretty, use_subqueries=True)

    def _generate_name(self, suffix: str) -> str:
        return f"apriori_{next(self._cte_numbers)}_{suffix}"

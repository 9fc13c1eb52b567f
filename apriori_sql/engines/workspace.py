"""Executes steps on an engine, and manages the temporary tables that hold their rows."""

import contextlib
import itertools
import logging
import re
import uuid
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from apriori_sql.engines.base import Engine, MissingTableError, Row
from apriori_sql.errors import AprioriError, EngineError, SourceError
from apriori_sql.sqlgen import (
    Builder,
    Condition,
    MaterializedTable,
    Query,
    Sql,
    Step,
    Table,
    Union,
    Value,
)
from apriori_sql.sqlgen.dialect import render_statement
from apriori_sql.sqlgen.steps import list_steps
from apriori_sql.sqlgen.unroll import unroll_recursion

_logger = logging.getLogger("apriori_sql.sql")


def is_work_table(name: str) -> bool:
    """Return whether `Workspace.generate_name` could have generated `name`."""
    return bool(re.match(r"apriori_[0-9a-f]{8}_\d+_", name))


class Workspace(Builder):
    """Materializes steps as temporary tables, and drops each table once it has no handle.

    Unreferenced tables are dropped before the next table is created and when `open_scope` exits,
    never from the garbage collector.
    """

    def __init__(self, engine: Engine, script: list[str] | None = None) -> None:
        """Every CREATE and DROP statement is appended to `script`, if one is passed."""
        self.engine = engine
        self.dialect = engine.dialect
        self.numbers_with_gaps = engine.numbers_with_gaps
        self._script = script
        self._name_prefix = f"apriori_{uuid.uuid4().hex[:8]}"
        self._name_counter = itertools.count(1)
        self._handles: dict[str, weakref.ref[MaterializedTable]] = {}
        self._row_counts: dict[str, int] = {}

    @property
    def is_scripted(self) -> bool:
        return self._script is not None

    def generate_name(self, suffix: str) -> str:
        """Return a table name that collides with no user table and no other workspace."""
        return f"{self._name_prefix}_{next(self._name_counter)}_{suffix}"

    def reserve_table(self, suffix: str) -> MaterializedTable:
        """Return a tracked handle for a temporary table that the caller is about to create."""
        table = MaterializedTable(self.generate_name(suffix))
        self._handles[table.name] = weakref.ref(table)
        return table

    def materialize(self, table: Table) -> MaterializedTable:
        if isinstance(table, MaterializedTable) and table.name in self._handles:
            return table
        # This variable keeps the input tables alive until the statement has run.
        executable = self._unroll_recursion(table)
        suffix = table.step.name if isinstance(table, Query) else "rows"
        select = self.render_select(executable)
        return self.materialize_select(select, suffix, list_steps(executable))

    def materialize_select(
        self, select: str, suffix: str, steps: Sequence[Step] = ()
    ) -> MaterializedTable:
        self._drop_unreferenced_tables()
        table = self.reserve_table(suffix)
        self._record_statement(self.engine.render_create_table(table.name, select), steps)
        row_count = self.engine.create_table(table.name, select)
        if row_count is not None:
            self._row_counts[table.name] = row_count
        return table

    def render_select(self, table: Table) -> Sql:
        return render_statement(table, self.dialect, pretty=self.is_scripted)

    def fetch_rows(self, table: Table) -> list[Row]:
        executable = self._unroll_recursion(table)
        select = self.render_select(executable)
        _logger.debug("%s", select, extra={"steps": list_steps(executable)})
        return self.engine.fetch_rows(select)

    def read_row(self, query: Query) -> dict[str, Any]:
        [row] = self.fetch_rows(query)
        return dict(zip(query.step.get_column_names(), row, strict=True))

    def count_rows(self, table: Table) -> int:
        if isinstance(table, Union):
            return sum(map(self.count_rows, table.inputs))
        if isinstance(table, MaterializedTable) and table.name in self._row_counts:
            return self._row_counts[table.name]
        select = f"SELECT count(*) FROM ({self.render_select(table)}) AS counted"
        [(row_count,)] = self.engine.fetch_rows(select)
        return int(row_count)

    def raise_if(
        self,
        flag: Condition,
        table: Table,
        message: str,
        *values: Value,
        error: type[AprioriError] = SourceError,
    ) -> Table:
        if flag:
            raise error(message.format(*values))
        return table

    def get_column_types(self, table: Table) -> dict[str, str]:
        return self.engine.get_column_types(self.render_select(table))

    def hint_rows(self, table: Table, row_count: int) -> None:
        """Tell the engine that the lists in a materialized table unnest into `row_count` rows."""
        assert isinstance(table, MaterializedTable)
        self.engine.hint_rows(table.name, row_count)

    def is_readable(self, table: Table) -> bool:
        """Return False if `table` no longer exists, as after a rollback."""
        try:
            self.get_column_types(table)
        except MissingTableError:
            return False
        return True

    def copy_to_local(self, table: MaterializedTable) -> MaterializedTable:
        """Return a handle for `table` in `engine.local`. A remote table is downloaded now."""
        return MaterializedTable(self.engine.copy_to_local(table.name))

    def create_relation(self, table: MaterializedTable) -> Any:
        """Return a lazy DuckDB relation, which is valid until `table` is dropped."""
        return self.engine.local.create_relation(f"SELECT * FROM {self.copy_to_local(table).name}")

    def detach_relation(self, table: MaterializedTable) -> Any:
        """Close the workspace, and return `table` as a relation that owns its rows."""
        relation = self.create_relation(table).materialize()
        self.close()
        return relation

    def drop_tables(self, *tables: Table) -> None:
        """Drop tables that still have handles but will not be read again."""
        for table in tables:
            if isinstance(table, MaterializedTable) and table.name in self._handles:
                self._drop_table(table.name)

    def drop_all_except(self, table: MaterializedTable) -> None:
        for name in [name for name in self._handles if name != table.name]:
            self._drop_table(name)

    @contextlib.contextmanager
    def open_scope(self) -> Iterator[None]:
        """On exit, drop unreferenced tables. On an error, drop every table created in the scope."""
        existing_names = set(self._handles)
        try:
            yield
        except BaseException:
            # DROP fails in an aborted transaction, but its rollback drops the tables.
            with contextlib.suppress(EngineError):
                for name in [name for name in self._handles if name not in existing_names]:
                    self._drop_table(name)
            raise
        self._drop_unreferenced_tables()

    def close(self) -> None:
        """Drop all tables. A rollback can restore them, so each call drops them again."""
        with contextlib.suppress(EngineError):  # a closed connection or an aborted transaction
            for name in self._handles:
                self.engine.drop_table(name)

    def _unroll_recursion(self, table: Table) -> Table:
        return table if self.engine.supports_recursive_cte else unroll_recursion(self, table)

    def _drop_unreferenced_tables(self) -> None:
        for name in [name for name, handle in self._handles.items() if handle() is None]:
            self._drop_table(name)

    def _drop_table(self, name: str) -> None:
        self._record_statement(self.engine.render_drop_table(name))
        self.engine.drop_table(name)
        del self._handles[name]

    def _record_statement(self, sql: str, steps: Sequence[Step] = ()) -> None:
        _logger.debug("%s", sql, extra={"steps": steps})
        if self._script is not None:
            self._script.append(sql)

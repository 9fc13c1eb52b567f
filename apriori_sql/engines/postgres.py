"""The PostgreSQL engine, on psycopg 3. It needs SELECT and TEMP privileges, and no extension."""

import contextlib
import itertools
import re
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psycopg

from apriori_sql.engines.base import Row, SaveTarget, TableName, build_shadowing_error
from apriori_sql.engines.duckdb import is_relation
from apriori_sql.engines.postgres_connection import (
    ColumnDefinition,
    Cursor,
    SessionManager,
    execute_unprepared,
    fetch_column_definitions,
    format_error,
)
from apriori_sql.engines.postgres_types import (
    CITEXT,
    DIALECT,
    UNBOUNDED_NUMERIC,
    choose_local_type,
    resolve_column_type,
)
from apriori_sql.engines.remote import RemoteEngine
from apriori_sql.errors import EngineError, SaveError, SourceError
from apriori_sql.sqlgen import Sql, join_with_commas, split_name

# The cast to `name` truncates a long identifier, as CREATE TABLE does.
_TARGET_QUERY = """
SELECT nspname, target, (
  SELECT CASE WHEN relkind IN ('v', 'm') THEN 'VIEW' ELSE 'TABLE' END
  FROM pg_class WHERE relnamespace = pg_namespace.oid AND relname = target
), EXISTS (SELECT FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relname = target)
FROM pg_namespace, CAST({table} AS name) AS target
WHERE nspname = coalesce({schema}, current_schema())
  AND current_database() = coalesce({database}, current_database())
"""
# information_schema omits materialized views, and the tables that the role may not read.
_TABLES_QUERY = """
SELECT current_database(), nspname, relname
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname NOT IN ('pg_catalog', 'information_schema')
  AND NOT pg_is_other_temp_schema(relnamespace)
"""
_REFERENCING_TABLES_QUERY = """
SELECT CAST(CAST(conrelid AS regclass) AS TEXT) FROM pg_constraint
WHERE contype = 'f' AND confrelid = CAST({table} AS regclass)
"""


class Postgres(RemoteEngine):
    name = "PostgreSQL"
    dialect = DIALECT
    supports_nested_lists = False

    def __init__(self, con: Any, *, single_session: bool = False) -> None:
        super().__init__()
        self.con = con
        self._sessions = SessionManager(con, single_session=single_session)
        self._json_types: dict[str, dict[str, str]] = {}  # by table, then by column

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Open a connection for one command, which runs inside a single `open_session()`."""
        try:
            psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:  # psycopg's message would include the password
            raise EngineError(
                "`db` is not a valid PostgreSQL URL; percent-encode its password."
            ) from None
        if re.match(r"[^?]*[@/][^?]*@", url.partition("://")[2]):
            raise EngineError("The password in `db` contains @ or /; percent-encode it.")
        try:
            return cls(psycopg.connect(url, autocommit=True), single_session=True)
        except psycopg.Error as error:
            raise EngineError(format_error(error)) from None

    def close(self) -> None:
        self.con.close()

    def open_session(self) -> contextlib.AbstractContextManager[object]:
        return self._sessions.open_session()

    def execute(self, statement: str) -> int | None:
        with self._sessions.open_cursor(statement) as cursor:
            return execute_unprepared(cursor, statement).rowcount

    def fetch_rows(self, select: str) -> list[Row]:
        with self._sessions.open_cursor(select, tuned=True) as cursor:
            return execute_unprepared(cursor, select).fetchall()

    def get_column_types(self, select: str) -> dict[str, str]:
        with self._sessions.open_cursor(select, needs_rows=False) as cursor:
            try:
                with cursor.connection.transaction():
                    columns = _describe_columns(cursor, select)
            except psycopg.errors.InsufficientPrivilege:
                # The role may have column privileges. The server checks them when rows are read.
                with _create_probe_table(cursor, select) as probe_table:
                    columns = _describe_columns(cursor, f"TABLE {probe_table}")
        return {column.name: resolve_column_type(column, self.fetch_rows) for column in columns}

    def create_table(self, name: str, select: str) -> int:
        with self._sessions.open_cursor(select, tuned=True) as cursor:
            row_count = execute_unprepared(cursor, self.render_create_table(name, select)).rowcount
            execute_unprepared(cursor, f"ANALYZE {name}")
            self._sessions.track_table(name)
        return row_count

    def drop_table(self, name: str) -> None:
        self.drop_local_copy(name)
        self._sessions.drop_table(name)

    def declare_json_type(self, table: str, column: str, sql_type: str) -> None:
        # Text keeps numbers of any precision exact.
        local_type = sql_type.replace(UNBOUNDED_NUMERIC, "VARCHAR")
        self._json_types.setdefault(table, {})[column] = local_type

    def download_table(self, table: str) -> None:
        format_literal = self.local.dialect.format_literal
        json_types = self._json_types.get(table, {})
        fields = []
        for name, sql_type in self.get_column_types(f"SELECT * FROM {table}").items():
            declared_type = json_types.get(name, sql_type)
            local_type = choose_local_type(table, name, declared_type, self.fetch_rows)
            fields.append(f"{format_literal(name)}: '{local_type}'")
        select = f"SELECT row_to_json(apriori_row)::text FROM {table} AS apriori_row"
        with tempfile.TemporaryDirectory(prefix="apriori_sql_") as directory:
            path = Path(directory, "rows")
            with (
                self._sessions.open_cursor(select, tuned=True) as cursor,
                cursor.copy(f"COPY ({select}) TO STDOUT".encode()) as copy,
                path.open("w", encoding="utf-8") as file,
            ):
                file.writelines(f"{line}\n" for (line,) in copy.rows())
            options = f"format = 'nd', columns = {{{join_with_commas(fields)}}}"
            self.local.create_table(
                table, f"SELECT * FROM read_json({format_literal(str(path))}, {options})"
            )

    def can_register(self, data: object) -> bool:
        return False

    def register_table(self, name: str, data: Any) -> Callable[[], None]:
        """Upload the DuckDB relation `data`."""
        assert is_relation(data)
        columns = join_with_commas(
            f"{DIALECT.quote_identifier(column)} {DIALECT.translate_type(str(sql_type))}"
            for column, sql_type in zip(data.columns, data.types, strict=True)
        )
        with self._sessions.open_cursor() as cursor:
            execute_unprepared(cursor, f"CREATE TEMP TABLE {name} ({columns})")
            with cursor.copy(f"COPY {name} FROM STDIN".encode()) as copy:
                for row in data.fetchall():
                    copy.write_row(row)
            self._sessions.track_table(name)
        return lambda: self.drop_table(name)

    def list_tables(self) -> list[Row]:
        return self.fetch_rows(_TABLES_QUERY)

    def normalize_identifier(self, name: str) -> str:
        return name.lower()

    def resolve_target(self, name: str) -> tuple[TableName, str | None]:
        parts = split_name(name, self.normalize_identifier)
        database, schema, table = map(DIALECT.format_literal, (None, None, *parts)[-3:])
        rows = self.fetch_rows(_TARGET_QUERY.format(database=database, schema=schema, table=table))
        if not rows or len(parts) > 3:
            raise SaveError(f"The schema of {name!r} does not exist; create it first.")
        [(schema_name, table_name, table_type, is_shadowed)] = rows
        if is_shadowed and len(parts) == 1:
            raise build_shadowing_error(name)
        return (schema_name, table_name), table_type

    def write_tables(self, targets: Sequence[SaveTarget]) -> None:
        all_selects = " ".join(target.select for target in targets)
        with self._sessions.open_save_cursor(all_selects) as cursor:
            for name, select, exists in targets:
                table = DIALECT.quote_identifier(*name)
                if exists:
                    _overwrite_table(cursor, table, select)
                else:
                    execute_unprepared(cursor, f"CREATE TABLE {table} AS {select}")

    def render_sortable_item(self, value: Sql, sql_type: str) -> Sql:
        if sql_type == CITEXT and not value.upper().startswith("(LOWER("):
            raise SourceError(
                "The items have type citext, which is case-insensitive; set `ignore_case`."
            )
        if sql_type in ("VARCHAR", CITEXT):
            return Sql(f'(CAST({value} AS TEXT) COLLATE "C")')
        # The cast converts a domain to its base type.
        return Sql(f"CAST({value} AS {DIALECT.translate_type(sql_type)})")

    def render_key(self, columns: Mapping[str, Sql]) -> Sql:
        fields = (f"{DIALECT.format_literal(name)}, {sql}" for name, sql in columns.items())
        return Sql(f"jsonb_build_object({join_with_commas(fields)})")

    def render_key_field(self, key: str, name: str, sql_type: str) -> Sql:
        if sql_type == CITEXT:
            raise SourceError(
                f"The column {name!r} has type citext, but would be compared case-sensitively; "
                "pass a SELECT that applies lower() to it."
            )
        field = f"{key} ->> {DIALECT.format_literal(name)}"
        return Sql(f"CAST({field} AS {DIALECT.translate_type(sql_type)})")


def _describe_columns(cursor: Cursor, select: str) -> list[psycopg.Column]:
    # Requesting binary results makes the server reject multiple statements.
    execute_unprepared(cursor, f"SELECT * FROM ({select}) AS probe LIMIT 0", binary=True)
    return cursor.description or []


@contextlib.contextmanager
def _create_probe_table(cursor: Cursor, select: str) -> Iterator[str]:
    """Yield the name of an empty table with the columns of `select`, which is not executed."""
    table = f"apriori_{uuid.uuid4().hex}"
    with cursor.connection.transaction(force_rollback=True):
        statement = f"CREATE TEMP TABLE {table} AS SELECT * FROM ({select}) AS probe WITH NO DATA"
        execute_unprepared(cursor, statement, binary=True)
        yield table


def _overwrite_table(cursor: Cursor, table: str, select: str) -> None:
    """Replace the rows and columns of `table` in place, keeping its grants and dependent views."""
    with _create_probe_table(cursor, select) as probe_table:
        new_columns = fetch_column_definitions(cursor, probe_table)
    # The lock admits readers. Without it, two concurrent saves would both keep their rows.
    execute_unprepared(cursor, f"LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE")
    query = _REFERENCING_TABLES_QUERY.format(table=DIALECT.format_literal(str(table)))
    for (referencing_table,) in execute_unprepared(cursor, query).fetchall():  # it could cascade
        raise SaveError(
            f"A foreign key of {referencing_table!r} references {table}, so its rows are not "
            "replaced; drop the foreign key, or choose another name."
        )
    if changes := _plan_column_changes(fetch_column_definitions(cursor, table), new_columns):
        execute_unprepared(cursor, f"ALTER TABLE {table} {join_with_commas(changes)}")
    # After TRUNCATE, a transaction with an earlier snapshot would see an empty table.
    execute_unprepared(cursor, f"DELETE FROM {table}")
    names = join_with_commas(column.name for column in new_columns)
    execute_unprepared(cursor, f"INSERT INTO {table} ({names}) {select}")


def _plan_column_changes(
    old_columns: list[ColumnDefinition], new_columns: list[ColumnDefinition]
) -> list[str]:
    """Return the ALTER TABLE actions that give `new_columns`, keeping as many columns as possible.

    PostgreSQL can only append a column, so the columns after an inserted one are added again.
    """
    old_types = {column.name: column.type for column in old_columns}
    if old_types == {column.name: column.type for column in new_columns}:
        return []
    remaining_columns = iter(old_types.items())  # `in` consumes the iterator, enforcing the order
    kept_columns = itertools.takewhile(
        lambda column: (column.name, column.type) in remaining_columns, new_columns
    )
    kept_names = [column.name for column in kept_columns]
    return [
        *(f"DROP COLUMN {name}" for name in old_types if name not in kept_names),
        *(f"ADD COLUMN {' '.join(column)}" for column in new_columns[len(kept_names) :]),
    ]

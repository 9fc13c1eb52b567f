"""Connections, transactions and the lifetime of work tables on PostgreSQL.

Work tables normally stay on the connection between API calls. In two cases they cannot:

- Behind a connection pool, the next transaction may get a different connection.
- A transaction holds a lock on every table that it created, even a dropped table, and the server's
  lock table has only a few thousand entries.

The session of an API call is then *transient*: it runs in one transaction or savepoint, whose
rollback releases the locks. Live work tables are first copied to the client, and are restored when
a later statement references them.
"""

import contextlib
import re
import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from apriori_sql.engines.base import MissingTableError, Row
from apriori_sql.engines.postgres_types import DIALECT
from apriori_sql.engines.remote import get_connection_lock
from apriori_sql.errors import EngineError, OptionError
from apriori_sql.sqlgen import join_with_commas

type Cursor = psycopg.Cursor[Row]

MIN_VERSION = 14  # the first version with bit_count and bit_xor
_MAX_LOCK_COUNT = 1000  # reached after about three runs in one transaction
_COPY_BLOCK_BYTES = 2**20

# Applied only to this package's statements. Work tables have no indexes, so a nested loop is never
# the best plan, and JIT compilation takes longer than execution.
_TUNING_SETTINGS = {
    "enable_nestloop": "'off'",
    "jit": "'off'",
    "default_statistics_target": "'10'",
    "extra_float_digits": "'1'",
    "standard_conforming_strings": "'on'",
    "work_mem": "greatest(pg_size_bytes(current_setting('work_mem')) / 1024, 131072)::text",
}
_LOCK_COUNT_SUBQUERY = "(SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid())"
_COLUMNS_QUERY = """
SELECT quote_ident(attname), format_type(atttypid, atttypmod),
  coalesce('COLLATE ' || CAST(CAST(nullif(attcollation, 0) AS regcollation) AS TEXT), '')
FROM pg_attribute
WHERE attrelid = CAST({table} AS regclass) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
"""


class ColumnDefinition(NamedTuple):
    name: str
    type: str
    collation: str


@dataclass
class _Session:
    """The state of one API call."""

    con: psycopg.Connection[Any] | None = None  # acquired by the first statement
    connection_stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    transaction: psycopg.Transaction | None = None  # set in a transient session
    transaction_stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    # Maps each work table that this session created or restored to whether its rows are loaded.
    tables: dict[str, bool] = field(default_factory=dict)
    disconnect_error: EngineError | None = None  # the error with which the server disconnected

    @contextlib.contextmanager
    def preserve_disconnect_error(self) -> Iterator[None]:
        """Repeat the server's reason for disconnecting, instead of "the connection is lost"."""
        try:
            yield
        except EngineError as error:
            if self.disconnect_error:
                raise self.disconnect_error from self.disconnect_error.__cause__
            if self.con and self.con.closed:
                self.disconnect_error = error
            raise


class SessionManager:
    """Provides cursors on which the work tables of earlier sessions are available."""

    def __init__(self, con: Any, *, single_session: bool) -> None:
        """With `single_session`, no later session follows, so work tables are never backed up."""
        self._provider = _ConnectionProvider(con)
        self._single_session = single_session
        self._is_transient = True if self._provider.is_pool else None  # None until detected
        self._backups: dict[str, _TableBackup] = {}
        self._session: _Session | None = None

    @contextlib.contextmanager
    def open_session(self) -> Iterator[_Session]:
        with self._provider.lock:
            if self._session:
                yield self._session
                return
            session = self._session = _Session()
            try:
                yield session
            finally:
                self._session = None
                with (
                    session.preserve_disconnect_error(),
                    _translate_errors(),
                    session.connection_stack,
                ):
                    self._end_transaction(session, back_up_tables=not self._single_session)

    @contextlib.contextmanager
    def open_cursor(
        self, sql: str = "", *, needs_rows: bool = True, tuned: bool = False
    ) -> Iterator[Cursor]:
        """Yield a cursor whose statements are atomic, after restoring the tables named in `sql`.

        needs_rows: If false, restore only the tables' columns.
        tuned: Apply `_TUNING_SETTINGS`.
        """
        with self.open_session() as session, session.preserve_disconnect_error():
            con = self._prepare_connection(session)
            for table in self._backups.keys() & re.findall(r"\w+", sql) if self._backups else ():
                if table not in session.tables:
                    with _open_atomic_cursor(con) as cursor:
                        self._backups[table].create_table(cursor)
                    session.tables[table] = False
                if needs_rows and not session.tables[table]:
                    with _open_atomic_cursor(con, tuned=True) as cursor:
                        self._backups[table].load_rows(cursor)
                    session.tables[table] = True
            with _open_atomic_cursor(con, tuned=tuned) as cursor:
                yield cursor

    @contextlib.contextmanager
    def open_save_cursor(self, sql: str) -> Iterator[Cursor]:
        """Like `open_cursor`, but a transient session does not roll its statements back."""
        with self.open_session() as session:
            if not self._single_session:
                self._end_transaction(session, back_up_tables=True)  # releases its locks
            with self.open_cursor(sql) as cursor:
                yield cursor
            if session.transaction:
                session.transaction.force_rollback = False

    def track_table(self, table: str) -> None:
        with self.open_session() as session:
            session.tables[table] = True

    def drop_table(self, table: str) -> None:
        with self.open_session() as session, session.preserve_disconnect_error():
            self._backups.pop(table, None)
            if session.tables.pop(table, None) is not None or not self._is_transient:
                # Do not begin the caller's transaction: its rollback would undo the DROP.
                with _open_atomic_cursor(self._acquire_connection(session)) as cursor:
                    execute_unprepared(cursor, f"DROP TABLE IF EXISTS {table}")

    def _acquire_connection(self, session: _Session) -> psycopg.Connection[Any]:
        session.con = session.con or self._provider.acquire_connection(session.connection_stack)
        return session.con

    def _prepare_connection(self, session: _Session) -> psycopg.Connection[Any]:
        with _translate_errors():
            con = self._acquire_connection(session)
            self._provider.begin_caller_transaction(con)
            if self._is_transient is None:
                self._is_transient = _needs_transient_sessions(con)
            if self._is_transient and not session.transaction:
                transaction = con.transaction(force_rollback=True)
                session.transaction = session.transaction_stack.enter_context(transaction)
        return con

    def _end_transaction(self, session: _Session, *, back_up_tables: bool) -> None:
        """End the transaction of a transient session, leaving no work table on the server."""
        if not (session.con and session.transaction):
            return
        transaction, session.transaction = session.transaction, None
        tables, session.tables = session.tables, {}
        with (
            _translate_errors(),
            session.transaction_stack,
            _open_atomic_cursor(session.con) as cursor,
        ):
            if back_up_tables:
                for table in tables.keys() - self._backups.keys():
                    self._backups[table] = _TableBackup(cursor, table)
            if tables and not transaction.force_rollback:
                execute_unprepared(cursor, f"DROP TABLE {', '.join(tables)}")


class _ConnectionProvider:
    """Provides the psycopg connection of `con`, which may be a SQLAlchemy engine or connection."""

    def __init__(self, con: Any) -> None:
        self._con = con
        self._is_sqlalchemy = not isinstance(con, psycopg.Connection)
        if self._is_sqlalchemy and con.dialect.driver != "psycopg":
            raise OptionError(
                f"`con` uses the SQLAlchemy driver {con.dialect.name}+{con.dialect.driver}; "
                "create it from a URL that starts with postgresql+psycopg://."
            )
        self.is_pool = self._is_sqlalchemy and not hasattr(con, "in_transaction")
        # The savepoints of two threads on one connection must not interleave.
        self.lock = threading.RLock() if self.is_pool else get_connection_lock(con)

    def acquire_connection(self, stack: contextlib.ExitStack) -> psycopg.Connection[Any]:
        """A pooled connection is committed and returned to its pool when `stack` closes."""
        con = self._con
        if self._is_sqlalchemy:
            with _translate_errors():
                con = stack.enter_context(con.begin()) if self.is_pool else con
                con = con.connection.driver_connection
        _check_connection(con)
        return con  # type: ignore[no-any-return]

    def begin_caller_transaction(self, con: psycopg.Connection[Any]) -> None:
        """Without autocommit, begin the transaction that the caller will commit or roll back."""
        if con.autocommit:
            return
        if self._is_sqlalchemy and not self.is_pool and not self._con.in_transaction():
            self._con.begin()  # otherwise SQLAlchemy's commit() would do nothing
        if con.info.transaction_status == TransactionStatus.IDLE:
            con.execute("SELECT", prepare=False)


class _TableBackup:
    """A client-side copy of a work table."""

    def __init__(self, cursor: Cursor, table: str) -> None:
        self._table = table
        self._columns = join_with_commas(map(" ".join, fetch_column_definitions(cursor, table)))
        self._file = tempfile.SpooledTemporaryFile(_COPY_BLOCK_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with cursor.copy(f"COPY {table} TO STDOUT (FORMAT binary)".encode()) as copy:
            for block in copy:
                self._file.write(block)

    def create_table(self, cursor: Cursor) -> None:
        execute_unprepared(cursor, f"CREATE TEMP TABLE {self._table} ({self._columns})")

    def load_rows(self, cursor: Cursor) -> None:
        self._file.seek(0)
        with cursor.copy(f"COPY {self._table} FROM STDIN (FORMAT binary)".encode()) as copy:
            while block := self._file.read(_COPY_BLOCK_BYTES):
                copy.write(block)
        execute_unprepared(cursor, f"ANALYZE {self._table}")


def execute_unprepared(cursor: Cursor, statement: str, binary: bool = False) -> Cursor:
    # A prepared statement would remain on a pooled connection.
    return cursor.execute(statement.encode(), prepare=False, binary=binary)


def fetch_column_definitions(cursor: Cursor, table: str) -> list[ColumnDefinition]:
    query = _COLUMNS_QUERY.format(table=DIALECT.format_literal(str(table)))
    return [ColumnDefinition(*row) for row in execute_unprepared(cursor, query)]


def format_error(error: psycopg.Error) -> str:
    """Return the error's message, detail and hint as one line."""
    message, hint = error.diag.message_primary or str(error), error.diag.message_hint
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):  # its hint suggests CASCADE
        hint = "Drop that object first, or choose another name"
    elif isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        hint = (
            "Mining needs temporary tables, which a read replica or a read-only transaction cannot "
            "create; use a read-write transaction on the primary, or attach this database in DuckDB"
        )
    elif "statement pooling mode" in message:
        hint = (
            "Mining needs a transaction; set PgBouncer's pool_mode to transaction or session, or "
            "connect to the server directly"
        )
    parts = (" ".join(part.split()) for part in (message, error.diag.message_detail, hint) if part)
    return " ".join(part if part.endswith((".", "?")) else part + "." for part in parts)


def _check_connection(con: psycopg.Connection[Any]) -> None:
    if con.closed:
        raise EngineError("The connection is closed.")
    if (version := con.info.server_version // 10000) < MIN_VERSION:
        raise OptionError(f"PostgreSQL {MIN_VERSION} or later is required, not {version}.")
    if con.pgconn.pipeline_status:
        raise OptionError("`con` is in pipeline mode, which does not support COPY; exit it first.")
    if con.info.transaction_status == TransactionStatus.INERROR:
        raise EngineError("The connection's transaction has failed; roll it back first.")


def _needs_transient_sessions(con: psycopg.Connection[Any]) -> bool:
    is_idle = con.info.transaction_status == TransactionStatus.IDLE
    query = f"SELECT pg_backend_pid(), {0 if is_idle else _LOCK_COUNT_SUBQUERY}"
    with _open_atomic_cursor(con) as cursor:
        [(backend_pid, lock_count)] = execute_unprepared(cursor, query)
    # A pooler reports a fake process id to its clients.
    return bool(backend_pid != con.info.backend_pid or lock_count > _MAX_LOCK_COUNT)


@contextlib.contextmanager
def _open_atomic_cursor(con: psycopg.Connection[Any], *, tuned: bool = False) -> Iterator[Cursor]:
    """Yield a cursor in a new savepoint or transaction, so that a failure aborts nothing else.

    On Ctrl-C, psycopg cancels the running statement on the server.
    """
    with (
        _translate_errors(),
        con.transaction(),
        psycopg.Cursor(con, row_factory=tuple_row) as cursor,
    ):
        original_settings = {}
        if (encoding := con.info.parameter_status("client_encoding")) != "UTF8":
            original_settings["client_encoding"] = encoding
            _apply_settings(cursor, {"client_encoding": "'UTF8'"})
        if tuned:
            columns = join_with_commas(f"current_setting('{name}')" for name in _TUNING_SETTINGS)
            [values] = execute_unprepared(cursor, f"SELECT {columns}").fetchall()
            original_settings |= zip(_TUNING_SETTINGS, values, strict=True)
            _apply_settings(cursor, _TUNING_SETTINGS)
        yield cursor
        if original_settings:
            literals = map(DIALECT.format_literal, original_settings.values())
            _apply_settings(cursor, dict(zip(original_settings, literals, strict=True)))


def _apply_settings(cursor: Cursor, settings: dict[str, str]) -> None:
    """Set each setting to its SQL expression, until the transaction ends."""
    calls = (f"set_config('{name}', {value}, TRUE)" for name, value in settings.items())
    execute_unprepared(cursor, f"SELECT {join_with_commas(calls)}")


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.UndefinedTable as error:
        raise MissingTableError(format_error(error)) from error
    except psycopg.Error as error:
        raise EngineError(format_error(error)) from error
    except Exception as error:
        if not type(error).__module__.startswith("sqlalchemy"):
            raise
        raise EngineError(str(error).partition("\n")[0].rstrip(".") + ".") from error

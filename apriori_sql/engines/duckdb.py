"""The DuckDB engine and its SQL dialect."""

import contextlib
import functools
import re
import sys
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Self

import duckdb

from apriori_sql.engines import duckdb_catalog
from apriori_sql.engines.base import (
    Engine,
    MissingTableError,
    Row,
    SaveTarget,
    TableName,
    build_changed_columns_error,
)
from apriori_sql.errors import EngineError, OptionError, SaveError, SourceError
from apriori_sql.sqlgen import Dialect, join_with_commas

_ROLLBACK_HINT = "DuckDB has aborted the open transaction, which must be rolled back."
# In a type name, matches a 128-bit integer type. Group 1 skips ENUM values and field names.
_HUGEINT_TYPE = re.compile(r"""('[^']*'|"[^"]*")|\bU?HUGEINT\b(?! )""")
# In a DuckLake connection string, matches the password of the catalog database.
_PASSWORD = re.compile(
    r"(?i)(?:passw(?:or)?d|token)\s*=\s*('(?:\\.|[^'])+'|[^\s&]+)|://[^:]*:(.+)@"
)

_MAX_PERFECT_HASH_SLOTS = 8_000_000
# A slot takes up to 17 bytes, in a table that is rounded up to a power of two.
_MEMORY_LIMIT_BYTES_PER_SLOT = 100

# One lock per connection id, because DuckDB rejects concurrent calls on a connection.
_connection_locks: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_registry_lock = threading.Lock()

DIALECT = Dialect(
    "duckdb",
    {
        "ArraySort": "LIST_SORT({0}, 'ASC')",  # a session can reverse the default order
        "ArrayRemove": "LIST_FILTER({0}, lambda other: other <> {1})",
        "empty_list": "[]",
        # Deduplicating a short list by linear search is three times as fast as hashing.
        "set_of": (
            "CASE WHEN LEN({0}) > 100 THEN LIST_DISTINCT({0}) ELSE LIST_FILTER({0},"
            " lambda element, element_index: LIST_POSITION({0}, element) = element_index) END"
        ),
        # The first rows of each partition are selected by a heap only if there is a single key.
        "sort_keys": "ROW({0}, {1}, {2})",
        "item_hash": "CAST(HASH({0}) >> 1 AS BIGINT)",
        # Of the strings that a collation treats as equal, choose the lowest in byte order.
        "canonical_value": (
            "COALESCE(ARG_MIN(CASE WHEN TYPEOF({0}) = 'VARCHAR' THEN {0} END,"
            " CASE WHEN TYPEOF({0}) = 'VARCHAR' THEN ENCODE(CAST({0} AS VARCHAR)) END), {0})"
        ),
    },
)


class DuckDB(Engine):
    name = "DuckDB"
    dialect = DIALECT

    def __init__(self, con: Any) -> None:
        self.con = con
        with _registry_lock:
            self._lock = _connection_locks.setdefault(id(con), threading.RLock())
        self._executor = _InterruptibleExecutor(getattr(con, "interrupt", None))
        self._owns_transaction = False
        self._is_private = False  # an in-memory database that the user cannot access

    @classmethod
    def connect(
        cls, database: str | None = None, *, read_only: bool = False, **settings: Any
    ) -> Self:
        """Open a new connection that spills to the system's temporary directory.

        By default DuckDB would spill next to the user's files. It deletes the spill files itself.
        """
        spill_directory = Path(tempfile.gettempdir(), f"apriori_sql_{uuid.uuid4().hex}")
        config = {"temp_directory": str(spill_directory)}
        config |= {name: str(value) for name, value in settings.items() if value is not None}
        try:
            con = duckdb.connect(database or ":memory:", read_only=read_only, config=dict(config))
        except duckdb.Error as error:
            message = str(error)
            for match in _PASSWORD.finditer(database or ""):
                message = message.replace((match[1] or match[2]).strip("'"), "***")
            raise EngineError(_format_error(type(error)(message))) from None
        con.execute("SET enable_progress_bar = false").fetchall()
        engine = cls(con)
        engine._is_private = database is None
        return engine

    @classmethod
    def from_relation(cls, relation: Any) -> Self:
        """Use the connection that owns `relation`, which has no public accessor."""
        return cls(relation._con)

    def close(self) -> None:
        self.con.close()

    @contextlib.contextmanager
    def open_snapshot(self) -> Iterator[None]:
        with self._lock:
            in_transaction = self.has_abortable_transaction()
            with contextlib.nullcontext() if in_transaction else self._open_transaction():
                yield

    def has_abortable_transaction(self) -> bool:
        # In autocommit mode, every statement gets a new transaction id.
        with self._lock:
            self._check_not_connected()
            first_id, second_id = (self.fetch_rows("SELECT txid_current()") for _ in range(2))
        return first_id == second_id

    @functools.cached_property
    def thread_count(self) -> int:
        [(threads,)] = self.fetch_rows("SELECT current_setting('threads')")
        return int(threads)

    @functools.cached_property
    def memory_limit(self) -> int:
        [(limit,)] = self.fetch_rows(
            "SELECT TRY(parse_formatted_bytes(current_setting('memory_limit')))"
        )
        return int(limit or sys.maxsize)

    @property
    def max_perfect_hash_slots(self) -> int:
        # Each thread has its own table, which the memory limit does not account for.
        slot_count = self.memory_limit // self.thread_count // _MEMORY_LIMIT_BYTES_PER_SLOT
        return min(slot_count, _MAX_PERFECT_HASH_SLOTS)

    @contextlib.contextmanager
    def allow_perfect_hash(self, slot_count: int) -> Iterator[None]:
        with self._lock:
            [(threshold, is_locked)] = self.fetch_rows(
                "SELECT current_setting('perfect_ht_threshold'),"
                " current_setting('lock_configuration')"
            )
            # The setting could not be restored in a transaction that an error has aborted.
            if is_locked or self.has_abortable_transaction():
                yield
                return
            try:
                self.execute(f"SET SESSION perfect_ht_threshold = {(slot_count + 2).bit_length()}")
                yield
            finally:
                self.execute(f"SET SESSION perfect_ht_threshold = {threshold}")

    def execute(self, statement: str) -> int | None:
        rows = self.fetch_rows(statement)
        return int(rows[0][0]) if rows else None

    def fetch_rows(self, select: str) -> list[Row]:
        return self._call_driver(lambda: list(self.con.execute(select).fetchall()))

    def get_column_types(self, select: str) -> dict[str, str]:
        # Without the LIMIT, DuckDB would execute a query that calls nextval().
        relation = self.create_relation(f"SELECT * FROM ({select}) LIMIT 0")
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def register_table(self, name: str, data: object) -> Callable[[], None]:
        self._call_driver(lambda: self.con.register(name, data))
        return lambda: self._call_driver(lambda: self.con.unregister(name))

    def create_relation(self, select: str) -> Any:
        # `con.sql` only binds a SELECT, but executes any other statement.
        if not self._is_single_select(select):
            self._check_not_connected()
            raise EngineError("Only a single SELECT can be read.")
        return self._call_driver(lambda: self.con.sql(select))

    def is_base_table(self, table: str) -> bool:
        # Only base tables have the rowid pseudocolumn. A catalog query would be much slower.
        try:
            self.get_column_types(f"SELECT rowid FROM {table}")
        except EngineError:
            return False
        if "rowid" in map(str.lower, self.get_column_types(f"SELECT * FROM {table}")):
            return False
        # In an attached PostgreSQL a view has a rowid too, so require DuckDB's own table scan.
        plans = self.fetch_rows(f"EXPLAIN (FORMAT json) SELECT * FROM {table}")
        return any('"name": "SEQ_SCAN"' in plan for _, plan in plans)

    def list_view_definitions(self) -> list[Row]:
        return self.fetch_rows(
            "SELECT view_name, coalesce(sql, '') FROM duckdb_views() WHERE NOT internal"
        )

    def resolve_target(self, name: str) -> tuple[TableName, str | None]:
        return duckdb_catalog.resolve_target(self, name)

    def write_tables(self, targets: Sequence[SaveTarget]) -> None:
        if self._is_private:
            raise SaveError(
                "This result is in a private database that cannot be reopened; mine with `con`, "
                "or write a file, as with result.part('rules').write(path)."
            )
        databases = sorted({target.name[0] for target in targets})
        if len(databases) > 1:
            raise SaveError(
                f"DuckDB cannot write to the databases {' and '.join(map(repr, databases))} in "
                "one transaction; save each table separately."
            )
        is_native = duckdb_catalog.is_native_database(self, databases[0])
        statements = [sql for target in targets for sql in self._plan_write(target, is_native)]
        with self.open_snapshot():
            for statement in statements:
                self.execute(statement)

    def _plan_write(self, target: SaveTarget, is_native: bool) -> list[str]:
        """Return the statements that write `target`, in place if its columns are unchanged."""
        table, select = DIALECT.quote_identifier(*target.name), target.select
        if not is_native:
            columns = render_exact_columns(self.get_column_types(select).items())
            select = f"SELECT {columns} FROM ({select})"
        if not target.exists:
            return [f"CREATE TABLE {table} AS {select}"]
        old_types = self.get_column_types(f"SELECT * FROM {table}")
        new_types = self.get_column_types(select)
        if not is_native:
            self._check_columns_fit(target.name, select, old_types, new_types)
        elif old_types != new_types:
            return [f"CREATE OR REPLACE TABLE {table} AS {select}"]
        return [f"DELETE FROM {table}", f"INSERT INTO {table} BY NAME {select}"]

    def _check_columns_fit(
        self, table: TableName, select: str, old_types: dict[str, str], new_types: dict[str, str]
    ) -> None:
        """Raise unless an attached table has the columns of `select`, and can store its values.

        Types are compared by value, because an attached database substitutes its own types.
        """
        old_types = {name.lower(): sql_type for name, sql_type in old_types.items()}
        consequence = "which would lose its grants and properties"
        if different_names := sorted(old_types.keys() ^ set(map(str.lower, new_types))):
            names = ", ".join(map(repr, different_names))
            raise build_changed_columns_error(table, f"{consequence}: they differ in {names}")
        for name, new_type in new_types.items():
            column, old_type = DIALECT.quote_identifier(name), old_types[name.lower()]
            round_trip = f"TRY_CAST(TRY_CAST({column} AS {old_type}) AS {new_type})"
            if old_type != new_type and self.fetch_rows(
                f"SELECT 1 FROM ({select}) WHERE {round_trip} IS DISTINCT FROM {column} LIMIT 1"
            ):
                raise build_changed_columns_error(
                    table, f"{consequence}: {name!r} is {old_type} instead of {new_type}"
                )

    def _is_single_select(self, sql: str) -> bool:
        def parse_statements() -> bool:
            statements = self.con.extract_statements(sql)
            try:
                return [statement.type.name for statement in statements] == ["SELECT"]
            except ValueError:  # the Python client has no name for some statement types
                return False

        return self._call_driver(parse_statements)

    def _check_not_connected(self) -> None:
        # After CONNECT, every statement is parsed as text to forward.
        if not self._is_single_select("SELECT 1"):
            raise OptionError(
                "`con` forwards its statements to another database after CONNECT; run DISCONNECT, "
                "and name the source as a table of an attached database."
            )

    @contextlib.contextmanager
    def _open_transaction(self) -> Iterator[None]:
        self._owns_transaction = True
        try:
            self.execute("BEGIN")
            yield
            self.execute("COMMIT")
        except BaseException:
            with contextlib.suppress(EngineError):
                self.execute("ROLLBACK")
            raise
        finally:
            self._owns_transaction = False

    def _call_driver[T](self, function: Callable[[], T]) -> T:
        """Call `function` under the connection's lock, and translate DuckDB's errors."""
        with self._lock:
            try:
                return self._executor.execute(function)
            except duckdb.Error as error:
                hint = f" {_ROLLBACK_HINT}" if self._is_caller_transaction_aborted() else ""
                is_missing = isinstance(error, duckdb.CatalogException)
                error_class = MissingTableError if is_missing else EngineError
                raise error_class(_format_error(error) + hint) from error
            except KeyboardInterrupt as interrupt:
                if self._is_caller_transaction_aborted():
                    interrupt.add_note(_ROLLBACK_HINT)
                raise

    def _is_caller_transaction_aborted(self) -> bool:
        if self._owns_transaction:
            return False
        try:
            self.con.execute("SELECT 1").fetchall()
        except duckdb.Error as error:
            return "transaction is aborted" in str(error)
        return False


class _InterruptibleExecutor:
    """Calls functions in a worker thread, so that Ctrl-C can cancel the running statement.

    On the main thread, DuckDB can miss SIGINT during a long join.
    """

    def __init__(self, cancel_statement: Callable[[], object] | None) -> None:
        self._cancel_statement = cancel_statement
        self._worker = ThreadPoolExecutor(1, "apriori_sql")

    def execute[T](self, function: Callable[[], T]) -> T:
        is_main_thread = threading.current_thread() is threading.main_thread()
        if self._cancel_statement is None or not is_main_thread:
            return function()
        # The future that `submit` returns would be lost if a signal arrived during that call.
        future: Future[T] = Future()
        try:
            self._worker.submit(_resolve_future, future, function)
            # If the signal is delivered to another thread, only a timeout wakes this thread.
            while not wait([future], timeout=0.1).done:
                pass
        finally:
            while not future.done() and not future.cancel():
                self._cancel_statement()
                wait([future], timeout=0.02)
        return future.result()


def _resolve_future[T](future: Future[T], function: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


def is_relation(source: object) -> bool:
    return isinstance(source, duckdb.DuckDBPyRelation)


def render_exact_columns(column_types: Iterable[tuple[str, str]]) -> str:
    """Return a SELECT list that casts 128-bit integers, at any depth, to DECIMAL(38,0).

    Parquet and attached databases would round them to DOUBLE. A 39-digit value fails the cast.
    """
    exact_types = {}
    for name, sql_type in column_types:
        exact_type = _HUGEINT_TYPE.sub(lambda match: match[1] or "DECIMAL(38,0)", sql_type)
        if exact_type != sql_type:
            exact_types[name] = exact_type
    return render_casts(exact_types)


def render_casts(column_types: Mapping[str, str]) -> str:
    """Return a SELECT list of all columns, in which those in `column_types` are cast."""
    casts = join_with_commas(
        f"CAST({DIALECT.quote_identifier(name)} AS {sql_type}) AS {DIALECT.quote_identifier(name)}"
        for name, sql_type in column_types.items()
    )
    return f"* REPLACE ({casts})" if casts else "*"


def write_parquet(relation: Any, path: Path) -> None:
    try:
        column_types = zip(relation.columns, map(str, relation.types), strict=True)
        relation.project(render_exact_columns(column_types)).write_parquet(str(path))
    except duckdb.Error as error:
        raise SourceError(f"The relation cannot be read: {_format_error(error)}") from error


def _format_error(error: Exception) -> str:
    """Return DuckDB's message as one line, without the quoted statement and suggestion lists."""
    message = re.split(r"\n\s*\n|\nLINE \d|\nPossible|\n\s*Candidate functions", str(error))[0]
    message = " ".join(message.split()).rstrip(".!")
    if isinstance(error, duckdb.OutOfMemoryException):
        message += ". Give DuckDB more memory or fewer threads, or raise `min_support`"
    return message if message.endswith("?") else message + "."

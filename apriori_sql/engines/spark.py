"""The Apache Spark engine and its SQL dialect, for classic and Spark Connect sessions."""

import contextlib
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import pyspark
import sqlglot
from pyspark.sql import DataFrame, SparkSession
from sqlglot import exp

from apriori_sql.engines.base import (
    MissingTableError,
    Row,
    SaveTarget,
    TableName,
    build_changed_columns_error,
    build_shadowing_error,
)
from apriori_sql.engines.duckdb import is_relation
from apriori_sql.engines.remote import RemoteEngine, build_common_templates
from apriori_sql.engines.spark_tables import KEEP_SCALE_MARKER, WorkTables
from apriori_sql.errors import EngineError, OptionError, SaveError
from apriori_sql.sqlgen import Dialect, Sql, Value, join_with_commas, split_name

MIN_VERSION = 4  # the first version with toArrow, and with checkpoints through Connect
_CONNECT_TIMEOUT_SECONDS = 10
# The rows of DESCRIBE EXTENDED that describe what recreating a table would lose.
_TABLE_FEATURES = {
    "# Partition Information": "partitioning",
    "# Partitioning": "partitioning",
    "# Clustering Information": "clustering",
    "Num Buckets": "bucketing",
    "Comment": "comment",
    "Table Properties": "properties",
    "Storage Properties": "options",
}


class _SparkDialect(Dialect):
    def format_literal(self, value: Value) -> Sql:
        literal = super().format_literal(value)
        is_string = isinstance(value, str) and not isinstance(value, Sql)
        # Spark substitutes variables for ${name} even inside string literals.
        return Sql(literal.replace("${", r"$\{")) if is_string else literal


def _rewrite_node(node: exp.Expr) -> None:
    if isinstance(node, exp.Window) and isinstance(node.this, exp.RowNumber):
        _add_default_order(node)
    elif isinstance(node, exp.Select):
        _zip_unnested_lists(node)


def _add_default_order(window: exp.Window) -> None:
    """Spark requires an ORDER BY for row_number(). A named window must define its own."""
    is_named = bool(window.args.get("alias"))
    if not is_named and not window.args.get("order"):
        window.set("order", exp.Order(expressions=[exp.Ordered(this=exp.Null(), nulls_first=True)]))


def _zip_unnested_lists(select: exp.Select) -> None:
    """DuckDB zips the lists that one SELECT unnests; Spark would return their cross product."""
    columns = [column for column in select.selects if isinstance(column.unalias(), exp.Explode)]
    if len(columns) < 2:
        return
    lists = join_with_commas(
        f"coalesce({column.this.this.sql('spark')}, array())" for column in columns
    )
    aliases = join_with_commas(column.alias for column in columns)
    columns[0].replace(exp.Var(this=f"inline(arrays_zip({lists})) AS ({aliases})"))
    for column in columns[1:]:
        column.pop()


DIALECT = _SparkDialect(
    "spark",
    build_common_templates("DOUBLE")
    | {
        "Bracket": "try_element_at({0}, CAST({1} AS INT))",
        "GenerateSeries": "CASE WHEN {1} >= {0} THEN sequence({0}, {1}) ELSE array() END",
        "ArrayOverlaps": "arrays_overlap({0}, {1})",
        "ArrayRemove": "array_remove({0}, {1})",
        "list_in_order": "array_sort(collect_list(struct({1} AS sort_key, {0} AS value))).value",
        "set_agg": "collect_set({0})",
        "list_after": "slice({0}, {1} + 1, size({0}))",
        "number_in_order": "monotonically_increasing_id()",
        "lower_each": "transform({0}, word -> lower(word))",
        "row_id": "monotonically_increasing_id()",
        "empty_list": "array()",
        "item_hash": "xxhash64({0})",
        "keep_scale": f"{KEEP_SCALE_MARKER} {{0}}",
    },
    _rewrite_node,
)


class Spark(RemoteEngine):
    name = "Spark"
    dialect = DIALECT
    numbers_with_gaps = True

    def __init__(self, spark: Any) -> None:
        super().__init__()
        self._spark = spark
        self._owns_session = False
        with _translate_errors():
            for component, version in (("PySpark", pyspark.__version__), ("Spark", spark.version)):
                if int(version.partition(".")[0]) < MIN_VERSION:
                    raise OptionError(
                        f"{component} {MIN_VERSION}.0 or later is required, not {version}."
                    )
            self._tables = WorkTables(spark)
        self.capacity_factor = max(1, self._tables.core_count // 2)

    @classmethod
    def from_master(cls, master: str) -> Self:
        """Start a classic session. An empty `master` selects the configured master.

        A process has at most one Spark context, so a running one is used without reconfiguration.
        """
        if SparkSession.getActiveSession() or pyspark.SparkContext._active_spark_context:
            with _translate_errors():
                return cls(SparkSession.builder.getOrCreate())
        builder = (
            SparkSession.builder.appName("apriori-sql")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.log.level", "OFF")
        )
        with _translate_errors():
            session = (builder.master(master) if master else builder).getOrCreate()
            return cls._from_owned_session(session)

    @classmethod
    def from_connect_url(cls, url: str) -> Self:
        """Connect to a Spark Connect server. `url` may contain a token, so errors omit it."""
        try:
            import grpc  # type: ignore[import-untyped]
            from pyspark.sql.connect.client import DefaultChannelBuilder
            from pyspark.sql.connect.session import SparkSession as ConnectSession
        except ImportError as error:
            raise EngineError(
                "Spark Connect needs the spark extra: pip install 'pyspark[connect]'"
            ) from error
        try:
            channel_builder = DefaultChannelBuilder(url)
            # Probe the server first, because a session would retry for ten minutes.
            with channel_builder.toChannel() as channel:
                grpc.channel_ready_future(channel).result(_CONNECT_TIMEOUT_SECONDS)
        except ValueError:
            raise OptionError(
                "`db` must have the form sc://host:port/;name=value;name=value."
            ) from None
        except grpc.FutureTimeoutError:
            raise EngineError(
                f"No Spark Connect server responded at {channel_builder.endpoint}; check `db`."
            ) from None
        with _translate_errors():
            # The builder in pyspark.sql would switch the caller's whole process to Connect.
            return cls._from_owned_session(ConnectSession.builder.remote(url).create())

    @classmethod
    def _from_owned_session(cls, spark: Any) -> Self:
        engine = cls(spark)
        engine._owns_session = True
        # Imported after the version check, because older versions lack this module.
        from pyspark.logger import PySparkLogger

        # This logger would print every failed statement with a stack trace.
        PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
        return engine

    def close(self) -> None:
        if self._owns_session:
            self._spark.stop()

    @contextlib.contextmanager
    def open_session(self) -> Iterator[None]:
        with _translate_errors(), self._tables.settings.restore_on_exit():
            yield

    def execute(self, statement: str) -> None:
        self.fetch_rows(statement)

    def fetch_rows(self, select: str) -> list[Row]:
        with _translate_errors(), self._tables.prepare_statement(select):
            return [tuple(row) for row in self._spark.sql(select).collect()]

    def get_column_types(self, select: str) -> dict[str, str]:
        with _translate_errors():
            fields = self._spark.sql(f"SELECT * FROM ({select}) AS probe").schema.fields
        return {field.name: _convert_type(field.dataType.simpleString()) for field in fields}

    def create_table(self, name: str, select: str) -> int:
        with _translate_errors():
            return self._tables.create_table(name, select)

    def drop_table(self, name: str) -> None:
        self.drop_local_copy(name)
        with _translate_errors():
            self._tables.drop_table(name)

    def hint_rows(self, table: str, row_count: int) -> None:
        self._tables.hint_rows(table, row_count)

    def get_dataframe(self, table: str) -> Any:
        return self._tables.get_dataframe(table)

    def download_table(self, table: str) -> None:
        with _translate_errors(), self._tables.prepare_statement(table):
            arrow_table = self._spark.table(table).toArrow()
        unregister = self.local.register_table(f"{table}_rows", arrow_table)
        self.local.create_table(table, f"SELECT * FROM {table}_rows")
        unregister()

    def can_register(self, data: object) -> bool:
        return isinstance(data, DataFrame)

    def register_table(self, name: str, data: Any) -> Callable[[], None]:
        with _translate_errors():
            frame = (
                self._spark.createDataFrame(data.to_arrow_table()) if is_relation(data) else data
            )
            # Without the filter, dropping the view would also evict the caller's cached frame.
            frame.where("TRUE").createOrReplaceTempView(name)
        return lambda: self.drop_table(name)

    def list_tables(self) -> list[Row]:
        return [("", schema or "main", name) for schema, name, _ in self.fetch_rows("SHOW TABLES")]

    def normalize_identifier(self, name: str) -> str:
        is_quoted = re.fullmatch("`.+`", name)
        return name[1:-1].replace("``", "`") if is_quoted else name

    def resolve_target(self, name: str) -> tuple[TableName, str | None]:
        catalog, parts = self._spark.catalog, split_name(name, self.normalize_identifier)
        with _translate_errors():
            defaults = (catalog.currentCatalog(), catalog.currentDatabase())
            target = defaults[: max(0, 3 - len(parts))] + parts
            if not catalog.databaseExists(DIALECT.quote_identifier(*target[:-1])):
                raise SaveError(f"The schema of {name!r} does not exist; create it first.")
            quoted_name = DIALECT.quote_identifier(*parts)
            table = catalog.getTable(quoted_name) if catalog.tableExists(quoted_name) else None
        if table and table.isTemporary:
            raise build_shadowing_error(name)
        return target, table.tableType if table else None

    def write_tables(self, targets: Sequence[SaveTarget]) -> None:
        """Spark has no transactions, so on an error each write is undone explicitly."""
        overwrite_functions = {
            target: self._choose_overwrite_function(target) for target in targets if target.exists
        }
        with _translate_errors(), contextlib.ExitStack() as cleanup, contextlib.ExitStack() as undo:
            for target in sorted(targets, key=lambda target: target.exists):
                table = DIALECT.quote_identifier(*target.name)
                if not target.exists:
                    self.execute(f"CREATE TABLE {table} AS {target.select}")
                    undo.enter_context(_undo_on_error(table, self.execute, f"DROP TABLE {table}"))
                    continue
                backup_table = f"apriori_{uuid.uuid4().hex}"
                cleanup.callback(self.drop_table, backup_table)
                self.create_table(backup_table, f"SELECT * FROM {table}")
                overwrite = overwrite_functions[target]
                undo.enter_context(_undo_on_error(table, overwrite, f"TABLE {backup_table}"))
                overwrite(target.select)

    def _choose_overwrite_function(self, target: SaveTarget) -> Callable[[str], None]:
        """Return a function that writes a query to `target`, keeping its format and location."""
        table = DIALECT.quote_identifier(*target.name)
        old_types = self.get_column_types(f"SELECT * FROM {table}")
        if old_types == self.get_column_types(target.select):
            return lambda query: self.execute(f"INSERT OVERWRITE {table} BY NAME {query}")
        rows = self.fetch_rows(f"DESCRIBE EXTENDED {table}")
        metadata = {key: value for key, value, _ in rows[len(old_types) :]}
        features = {
            feature for key, feature in _TABLE_FEATURES.items() if metadata.get(key, "[]") != "[]"
        }
        if any(comment for *_, comment in rows[: len(old_types)]):
            features.add("column comments")
        if features:
            raise build_changed_columns_error(
                target.name, f"which would lose its {', '.join(sorted(features))}"
            )
        options = {"path": metadata["Location"]} if metadata.get("Type") == "EXTERNAL" else {}

        def recreate_table(query: str) -> None:
            with _translate_errors(), self._tables.prepare_statement(query):
                writer = self._spark.sql(query).write
                writer.saveAsTable(table, metadata.get("Provider"), "overwrite", **options)

        return recreate_table

    def render_key(self, columns: Mapping[str, Sql]) -> Sql:
        fields = (f"{DIALECT.format_literal(name)}, {sql}" for name, sql in columns.items())
        return Sql(f"named_struct({join_with_commas(fields)})")

    def render_key_field(self, key: str, name: str, sql_type: str) -> Sql:
        return Sql(f"{key}.{DIALECT.quote_identifier(name)}")


@contextlib.contextmanager
def _undo_on_error(table: str, execute: Callable[[str], None], undo_sql: str) -> Iterator[None]:
    """Execute `undo_sql` if the block fails. If that fails too, report both errors."""
    try:
        yield
    except BaseException as error:
        try:
            execute(undo_sql)
        except EngineError as undo_error:
            raise SaveError(
                f"The save failed: {error} Restoring {table} failed too, so check its rows: "
                f"{undo_error}"
            ) from error
        raise


def _convert_type(spark_type: str) -> str:
    """Return DuckDB's name for `spark_type`."""
    try:
        duckdb_type = exp.DataType.build(spark_type, dialect="spark").sql("duckdb")
    except sqlglot.ParseError:
        return spark_type
    return re.sub(r"^TEXT(\(\d+\))?", "VARCHAR", duckdb_type).replace("REAL", "FLOAT")


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Match by module name, because an installation may have only one of py4j and grpc.
        if not type(error).__module__.startswith(("pyspark", "py4j", "grpc")):
            raise
        cause = str(getattr(error, "java_exception", error)).strip()
        message = re.split(r"\n| SQLSTATE", cause)[0].replace("`", "'").rstrip(". ;") + "."
        if re.search("OutOfMemoryError|SparkContext was shut down", cause):
            message += (
                " If Spark ran out of memory, give it more memory, raise `min_support` or set"
                " `max_basket_size`."
            )
        is_missing = "TABLE_OR_VIEW_NOT_FOUND" in message
        raise (MissingTableError if is_missing else EngineError)(message) from error

"""Work tables on Spark, as checkpoints behind temporary views, and per-statement settings."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from apriori_sql.engines.remote import get_connection_lock

# A checkpoint has no statistics, so tables up to this size get a broadcast hint.
_MAX_BROADCAST_ROWS = 100_000
# A statement that reads fewer rows runs in one partition, because task overhead would dominate.
SINGLE_PARTITION_THRESHOLD = 30_000

_SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions"
_COMMON_SETTINGS = {
    "spark.sql.join.preferSortMergeJoin": "false",
    # When enabled, a checkpoint can fail on a constraint for a column that it lacks.
    "spark.sql.constraintPropagation.enabled": "false",
    # In dynamic mode, a replaced table would keep the partitions that the new rows lack.
    "spark.sql.sources.partitionOverwriteMode": "static",
}
# With these settings, a join needs no shuffle and no broadcast.
_SINGLE_PARTITION_SETTINGS = {
    _SHUFFLE_PARTITIONS: "1",
    "spark.sql.maxSinglePartitionBytes": str(2**63 - 1),
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.adaptive.enabled": "false",
    # Code generation takes longer than execution, and evicts the code of large statements.
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}
# By default, arithmetic on 38 digits is rounded to as few as 6 decimal places. The setting applies
# only to statements with the marker, because it could make a user's expression overflow.
KEEP_SCALE_MARKER = "/* keep scale */"
_KEEP_SCALE_SETTINGS = {"spark.sql.decimalOperations.allowPrecisionLoss": "false"}


@dataclass
class _WorkTable:
    frame: Any
    release_storage: Callable[[], object]
    row_count: int  # raised by `hint_rows` if the table's lists unnest into more rows
    is_single_partition_view: bool | None = None  # None if the view must be recreated

    def update_view(self, name: str, *, single_partition: bool) -> None:
        if single_partition == self.is_single_partition_view:
            return
        frame = self.frame
        if single_partition:
            # The limit gives Spark a size estimate, and the hint avoids a join's two sorts.
            frame = frame.coalesce(1).limit(self.row_count + 1).hint("shuffle_hash")
        elif self.row_count <= _MAX_BROADCAST_ROWS:
            frame = frame.hint("broadcast")
        frame.createOrReplaceTempView(name)
        self.is_single_partition_view = single_partition


class WorkTables:
    def __init__(self, spark: Any) -> None:
        self._spark = spark
        self._is_classic = not type(spark).__module__.startswith("pyspark.sql.connect")
        self._tables: dict[str, _WorkTable] = {}
        if self._is_classic:
            self.core_count: int = spark.sparkContext.defaultParallelism
        else:  # Connect has no SparkContext, but range() has one partition per core
            partition_ids = spark.sql("SELECT DISTINCT spark_partition_id() FROM range(9999)")
            self.core_count = partition_ids.count()
        self.settings = _SessionSettings(spark, self.core_count)

    @contextlib.contextmanager
    def prepare_statement(self, sql: str) -> Iterator[bool]:
        """Configure views and settings for `sql`. Yield whether it runs in a single partition."""
        inputs = {
            name: self._tables[name] for name in self._tables.keys() & re.findall(r"\w+", sql)
        }
        input_row_count = sum(table.row_count for table in inputs.values())
        is_small = bool(inputs) and input_row_count < SINGLE_PARTITION_THRESHOLD
        with self.settings.restore_on_exit():
            for name, table in inputs.items():
                table.update_view(name, single_partition=is_small)
            self.settings.apply_overrides(
                single_partition=is_small, keeps_scale=KEEP_SCALE_MARKER in sql
            )
            yield is_small

    def create_table(self, name: str, select: str) -> int:
        with self.prepare_statement(select) as is_small:
            # Unlike a cache, a checkpoint truncates the lineage, which would double per level.
            frame = self._spark.sql(select).localCheckpoint(eager=False)
            if frame.sparkSession is not self._spark:  # Connect binds it to the active session
                frame = self._spark.sql("SELECT * FROM {frame}", frame=frame)
            # A checkpoint keeps Spark's size estimate, which misleads broadcast decisions and
            # whose digit count doubles per level. Both functions below replace that estimate.
            if self._is_classic:
                table = self._materialize_classic(frame)
            else:
                table = _materialize_connect(frame, is_small)
        self._tables[name] = table
        table.update_view(name, single_partition=table.row_count < SINGLE_PARTITION_THRESHOLD)
        return table.row_count

    def hint_rows(self, name: str, row_count: int) -> None:
        table = self._tables[name]
        # Spark coalesces a table this small into one partition.
        if table.row_count <= _MAX_BROADCAST_ROWS < row_count:
            table.frame = table.frame.repartition(self.core_count)
        table.row_count = max(table.row_count, row_count)
        table.is_single_partition_view = None

    def get_dataframe(self, name: str) -> Any:
        return self._tables[name].frame

    def drop_table(self, name: str) -> None:
        self._spark.catalog.dropTempView(name)
        if name in self._tables:
            self._tables.pop(name).release_storage()

    def _materialize_classic(self, frame: Any) -> _WorkTable:
        """Rewrap the checkpoint's RDD in the JVM, which costs no task and allows unpersisting."""
        rdd = frame._jdf.queryExecution().analyzed().rdd()
        try:
            row_count = int(rdd.count())
        except BaseException:
            rdd.unpersist(False)
            raise
        java_session = self._spark._jsparkSession
        java_frame = java_session.internalCreateDataFrame(rdd, frame._jdf.schema(), False)
        return _WorkTable(
            DataFrame(java_frame, self._spark), lambda: rdd.unpersist(False), row_count
        )


def _materialize_connect(frame: Any, is_small: bool) -> _WorkTable:
    """Cache the checkpoint, which is the only way to get its true size through the public API.

    A small table needs no cache, because the limit in its view bounds the estimate. The server
    frees a checkpoint once it is unreferenced.
    """
    if is_small and (row_count := frame.count()) < SINGLE_PARTITION_THRESHOLD:
        return _WorkTable(frame, lambda: None, row_count)
    try:
        return _WorkTable(frame, frame.unpersist, frame.persist().count())
    except BaseException:
        frame.unpersist()
        raise


class _SessionSettings:
    """Overrides session settings, skipping unchanged values: each costs a Connect round trip."""

    def __init__(self, spark: Any, core_count: int) -> None:
        self._conf = spark.conf
        self._core_count = core_count
        # Threads that override and restore the settings must not interleave.
        self._lock = get_connection_lock(spark)
        self._nesting_depth = 0
        self._original_values: dict[str, str | None] = {}
        self._current_values: dict[str, str | None] = {}

    @contextlib.contextmanager
    def restore_on_exit(self) -> Iterator[None]:
        """Restore the caller's settings when the outermost of these contexts exits."""
        with self._lock:
            self._nesting_depth += 1
            try:
                yield
            finally:
                self._nesting_depth -= 1
                if not self._nesting_depth:
                    original_values, self._original_values = self._original_values, {}
                    self._set_values(original_values)

    def apply_overrides(self, *, single_partition: bool, keeps_scale: bool) -> None:
        if not self._original_values:
            keys = _COMMON_SETTINGS | _SINGLE_PARTITION_SETTINGS | _KEEP_SCALE_SETTINGS
            self._original_values = {key: self._conf.get(key, None) for key in keys}
            self._current_values = dict(self._original_values)
        # The default of 200 partitions costs more than most steps. An explicit value is kept.
        partition_count = self._original_values[_SHUFFLE_PARTITIONS] or str(self._core_count)
        overrides = (
            _SINGLE_PARTITION_SETTINGS
            if single_partition
            else {_SHUFFLE_PARTITIONS: partition_count}
        )
        if keeps_scale:
            overrides = overrides | _KEEP_SCALE_SETTINGS
        self._set_values(self._original_values | _COMMON_SETTINGS | overrides)

    def _set_values(self, values: dict[str, str | None]) -> None:
        for key, value in values.items():
            if value == self._current_values[key]:
                continue
            self._current_values[key] = value
            if value is None:
                self._conf.unset(key)
            else:
                self._conf.set(key, value)

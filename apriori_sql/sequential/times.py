"""Give each basket item a sortable time, and convert the gap options to its units."""

import dataclasses
import re
from dataclasses import dataclass
from decimal import Decimal

from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import OptionError, SourceError
from apriori_sql.sequential.options import GAP_OPTIONS, SECONDS_PER_UNIT, Gap, TimeOptions
from apriori_sql.sources.cells import is_numeric, normalize_text
from apriori_sql.sources.scan import Scan
from apriori_sql.sources.type_inference import infer_column_types
from apriori_sql.sqlgen import (
    Argument,
    Condition,
    Sql,
    Table,
    Value,
    all_of,
    any_of,
    is_equal,
    is_set,
    join_with_commas,
    negate_condition,
    step,
)

# Gaps are compared as decimals, so that 0.1 + 0.2 equals 0.3. A float is converted through text.
GAP_TYPE = "DECIMAL(38, 12)"
TIME_AS_DECIMAL = f"CAST(CAST(steps.time AS VARCHAR) AS {GAP_TYPE})"
_FLOAT_TYPES = ("FLOAT", "DOUBLE")
_EPOCH_SECONDS = {
    "duckdb": "CAST(epoch_us(steps.time) AS DECIMAL(20, 0)) * 0.000001",
    "postgres": "CAST(extract(epoch FROM steps.time) AS NUMERIC)",
    "spark": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', steps.time) * 1e-6BD",
}
_SPARK_TIMESTAMPTZ_EPOCH_SECONDS = "unix_micros(steps.time) * 1e-6BD"
_TIMESTAMP_NS_EPOCH_SECONDS = "CAST(epoch_ns(steps.time) AS DECIMAL(20, 0)) * 0.000000001"
_TIME_COLUMN = Sql("basket_items.time")


def is_gap_set(gap: Value) -> Condition:
    """Only a macro's argument needs a test in SQL. Python's gaps are None or SQL literals."""
    return is_set(gap) if isinstance(gap, Argument) else gap is not None


@dataclass(frozen=True)
class GapConstraints:
    """The constraints on an occurrence: a step's time as a number, and the gaps in its units."""

    step_time: Sql = Sql("steps.step")
    min_gap: Value = None
    max_gap: Value = None
    max_span: Value = None
    anchor: Value = "any"

    @property
    def has_span(self) -> Condition:
        return is_gap_set(self.max_span)

    @property
    def has_gap(self) -> Condition:
        return any_of(is_gap_set(self.min_gap), is_gap_set(self.max_gap))

    @property
    def has_upper_bound(self) -> Condition:
        return any_of(is_gap_set(self.max_gap), self.has_span)

    @property
    def is_active(self) -> Condition:
        return any_of(self.has_gap, self.has_span)

    @property
    def is_anchored(self) -> Condition:
        """Without an upper bound, whatever follows any occurrence also follows the first."""
        return all_of(is_equal(self.anchor, "first"), self.has_upper_bound)

    @property
    def is_anti_monotone(self) -> Condition:
        """Whether every subsequence of a pattern has at least the pattern's count."""
        return negate_condition(any_of(is_gap_set(self.max_gap), self.is_anchored))

    def bound_gaps(self, steps: Table, condition: Condition = True) -> Table:
        return step.sequential.step_bounds(self, steps=steps, condition=condition)

    def bound_spans(self, steps: Table) -> Table:
        return GapConstraints(self.step_time, max_gap=self.max_span).bound_gaps(steps)

    def for_span_windows(self) -> GapConstraints:
        """Return the constraints for the events of span_window_events.sql."""
        if self.max_span is None:
            return self
        max_gap = Sql(f"least({self.max_gap or 'NULL'}, {self.max_span})")
        # A macro's `step_time` accepts every type of time.
        step_time = Sql("steps.time") if self.has_span is True else self.step_time
        return dataclasses.replace(self, step_time=step_time, max_gap=max_gap)


class TimeNormalizer:
    """`load` calls `normalize_times` after the scan, which also sets the public attributes."""

    def __init__(self, db: Workspace, options: TimeOptions) -> None:
        self._db = db
        self._options = options
        self.gaps = GapConstraints()
        self.rows_without_time = 0

    def normalize_times(self, basket_items: Table, scan: Scan) -> Table:
        """Return the basket items that have a time, with `time` as a sortable type."""
        db = self._db
        columns = db.get_column_types(basket_items)
        extra_columns = join_with_commas(
            f"basket_items.{name}"
            for name in columns
            if name not in ("group_key", "tid", "item", "time")
        )
        if "time" not in scan.expression_types:
            self.gaps = self._build_gap_constraints("BIGINT", Sql("steps.time"))
            return self._normalize_lists(basket_items, extra_columns)

        time, time_type = self._parse_time_column(basket_items, scan)
        self.gaps = self._build_gap_constraints(time_type, self._build_step_time(time_type))
        has_time = Sql(f"({time} IS NOT NULL)")
        if time_type in _FLOAT_TYPES:
            time_text = f"CAST({time} AS {db.dialect.text})"
            has_time = Sql(f"({has_time} AND {time_text} NOT IN ('nan', '-nan', 'NaN'))")
        missing_time_count = step.sequential.missing_time_count(
            basket_items=basket_items,
            has_time=has_time,
            starts_row=Sql("basket_items.starts_row") if "starts_row" in columns else True,
        )
        self.rows_without_time = db.read_row(missing_time_count)["row_count"]
        if not self.rows_without_time and time == _TIME_COLUMN:
            return basket_items
        return step.sequential.timed_basket_items(
            basket_items=basket_items, extra_columns=extra_columns, time=time, has_time=has_time
        )

    def _normalize_lists(self, basket_items: Table, extra_columns: Sql) -> Table:
        """Each list is a sequence, and the scan has set `time` to the position in the list."""
        counts = self._db.read_row(step.sequential.spmf_marker_counts(basket_items=basket_items))
        list_count, end_marker_count = counts["list_count"], counts["end_marker_count"]
        if list_count > counts["sequence_count"]:
            raise SourceError("Several lists have the same `tid`; set `time` to order them.")
        if not end_marker_count:
            return basket_items
        if counts["timestamp_count"]:
            raise SourceError(
                "SPMF timestamps, such as <1>, are supported only in a file whose steps all have "
                "one. Convert the source to one row per item, and set `time`."
            )
        if end_marker_count != list_count:
            raise SourceError(
                f"The source has {list_count:,} lists but {end_marker_count:,} SPMF end markers "
                "(-2). End each sequence with one marker, or use one row per item if -2 is an item."
            )
        return step.sequential.parse_spmf_markers(
            basket_items=basket_items, extra_columns=extra_columns
        )

    def _parse_time_column(self, basket_items: Table, scan: Scan) -> tuple[Sql, str]:
        """Return the SQL expression of the time, and its type. Text is never sorted as text."""
        time, time_type = _TIME_COLUMN, scan.expression_types["time"]
        if time_type.startswith(("VARCHAR", "ENUM")) and not self._db.engine.is_remote:
            time, time_type = self._parse_text_times(basket_items, scan) or (time, time_type)
        if not (is_numeric(time_type) or re.fullmatch(r"DATE|TIME[\w ]*", time_type)):
            raise SourceError(
                f"`time` must be a number, date or timestamp, not {time_type}. Convert it, as in "
                f"CAST({scan.options.expressions['time']} AS TIMESTAMP)."
            )
        return time, time_type

    def _parse_text_times(self, basket_items: Table, scan: Scan) -> tuple[Sql, str] | None:
        """Infer the type by the same rules as for a text column in `where`, or return None."""
        db, time_text = self._db, Sql(f"CAST({_TIME_COLUMN} AS TEXT)")
        text_rows = step.sequential.timed_basket_items(
            basket_items=basket_items, extra_columns=Sql(""), time=time_text, has_time=True
        )
        inferred = infer_column_types(db, text_rows, ["time"], self._options.decimal).get("time")
        if not inferred:
            return None if scan.row_count else (Sql("CAST(NULL AS BIGINT)"), "BIGINT")
        if inferred.error:
            # The message names the internal column, which the user does not know.
            name = scan.options.expressions["time"]
            is_expression = re.search(r'["(|]', name)
            sql = f"({name})" if is_expression else db.dialect.quote_identifier(name)
            raise SourceError(inferred.error.replace('"time"', sql).replace("'time'", repr(name)))
        return inferred.parser.parse_cell(
            normalize_text(db.dialect, time_text)
        ), inferred.parser.type

    def _build_step_time(self, time_type: str) -> Sql:
        """Return SQL for `steps.time` as a number. Dates and timestamps become epoch seconds."""
        dialect = self._db.dialect
        if time_type in _FLOAT_TYPES:
            return dialect.render_fragment(TIME_AS_DECIMAL)
        if is_numeric(time_type):
            return dialect.render_fragment(f"CAST(steps.time AS {GAP_TYPE})")
        if dialect.name == "spark" and time_type not in ("DATE", "TIMESTAMP"):
            return Sql(_SPARK_TIMESTAMPTZ_EPOCH_SECONDS)
        if time_type == "TIMESTAMP_NS":
            return Sql(_TIMESTAMP_NS_EPOCH_SECONDS)
        return Sql(_EPOCH_SECONDS[dialect.name])

    def _build_gap_constraints(self, time_type: str, step_time: Sql) -> GapConstraints:
        options = self._options
        gaps = {name: _convert_gap(name, getattr(options, name), time_type) for name in GAP_OPTIONS}
        amounts = {name: gap for name, gap in gaps.items() if gap is not None}
        if not amounts:
            return GapConstraints()
        for name, amount in amounts.items():
            if amounts.get("min_gap", 0) > amount:
                raise OptionError(
                    f"`min_gap` ({options.min_gap!r}) must not exceed `{name}` "
                    f"({getattr(options, name)!r})."
                )
        gap_type = self._db.dialect.translate_type(GAP_TYPE)
        return GapConstraints(
            Sql(f"CAST({step_time} AS {gap_type})"),
            anchor=options.anchor,
            **{name: Sql(f"CAST('{gap:f}' AS {gap_type})") for name, gap in amounts.items()},
        )


def _convert_gap(name: str, gap: Gap | None, time_type: str) -> Decimal | None:
    """Return the gap in seconds, unless `time` is numeric. For dates, the default unit is days."""
    if gap is None:
        return None
    if is_numeric(time_type) and gap.is_duration:
        raise OptionError(
            f"`time` is numeric, so `{name}` must be a number in the same units, not {gap!r}."
        )
    if is_numeric(time_type) or gap.is_duration:
        return gap.amount
    if time_type != "DATE":
        raise OptionError(
            f"`time` is a timestamp, so `{name}` requires a unit, as in '{gap.amount} days'."
        )
    return gap.amount * SECONDS_PER_UNIT["day"]

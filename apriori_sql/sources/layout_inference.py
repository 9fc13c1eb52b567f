"""If the `tid`, `item` or `time` column is missing, infer it when unambiguous, or suggest calls."""

import dataclasses
import datetime
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from apriori_sql.errors import OptionError, SourceError
from apriori_sql.options.input import (
    InputOptions,
    format_keyword_arguments,
    format_option_value,
    format_source_argument,
    get_non_default_options,
)
from apriori_sql.options.mining import Options, SearchOptions
from apriori_sql.options.value_types import DefaultString
from apriori_sql.sources import headers
from apriori_sql.sources.cells import BOOLEAN_VALUES, is_index_column, is_numeric
from apriori_sql.sources.headers import HeaderType, filter_names
from apriori_sql.sources.source import Source, match_names
from apriori_sql.sqlgen import Sql

type Overrides = dict[str, Any]  # options to add to the user's
type _Samples = dict[str, list[str]]  # column name: its non-empty sample cells

_MAX_SUGGESTIONS = 3
_MAX_CATEGORIES = 20  # distinct values in a categorical column
_MIN_TABLE_ROWS = 30  # needed to infer the table layout
_SAMPLE_ROWS = 1000
_DATE_FORMAT_ROWS = 1_000_000  # the first rows of a log often have a single, ambiguous date
_TIME_OF_DAY = re.compile(r"(?i)\d\d?(:\d\d.*| ?[ap]m)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?i)(\d{{4}}[-./]\d\d?[-./]\d\d?|\d\d?[-./ ]?(\d\d?[-./]|{_MONTH}[-./, ]*)(\d\d){{1,2}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ t,].*)?"
)
_SECONDARY_TIME_NAME = r".*(birth|dob|signup|regist|join|ship|deliver|update).*|(end|complete).*"


class AmbiguousLayoutError(SourceError):
    """`suggestions` has the options to add for each candidate layout, the most likely first."""

    def __init__(self, cause: str, suggestions: list[Overrides], calls: list[str]) -> None:
        super().__init__(cause, suggestions, calls)
        self.cause, self.suggestions, self._calls = cause, suggestions, calls

    def __str__(self) -> str:
        return self.format_message(self._calls)

    def format_message(self, calls: list[str]) -> str:
        return f"{self.cause} Try: {'  or:  '.join(calls)}"


class _Candidate(NamedTuple):
    overrides: Overrides
    is_certain: bool


def infer_layout(
    source: Source, data: object, options: InputOptions
) -> tuple[Source, InputOptions]:
    """Return the source and the options to read it with. `data` appears in suggested calls."""
    source, options = _infer_tid_and_item(source, data, options)
    if not options.reads_order or source.basket_column:
        return source, options
    if options.layout == "long" and _is_compatible(options, {"layout": "baskets"}):
        for item in _find_list_columns(
            source, options, match_names(options.item or "item", source.columns)
        ):
            overrides: Overrides = {
                "layout": "baskets",
                "item": item,
                "tid": options.tid or ("tid",),
            }
            if "time" not in options.expressions and not _has_step_lists(source, item):
                overrides |= {"time": "time"} if match_names("time", source.columns) else {}
            source, options = _apply_overrides(source, options, overrides)
    return _infer_time(source, data, options)


def _infer_tid_and_item(
    source: Source, data: object, options: InputOptions
) -> tuple[Source, InputOptions]:
    if source.is_long and options.layout == "baskets":
        options = dataclasses.replace(options, layout="long")
    if options.layout == "baskets" and not options.item:
        if source.is_arff:
            return source, dataclasses.replace(options, layout="table")
        has_items = options.columns or match_names("item", source.columns)
        if not has_items and (series := headers.find_numbered_columns(source.columns)):
            return source, dataclasses.replace(options, columns=tuple(series))
        if not (has_items or source.basket_column):
            list_columns = _find_list_columns(source, options, source.columns)
            if len(list_columns) == 1:
                return _apply_overrides(source, options, {"item": list_columns[0]})
    missing_options = [
        name
        for name, value in {"tid": options.tid, "item": options.item}.items()
        if not (value or match_names(name, source.columns))
    ]
    if source.basket_column or options.layout != "long" or not missing_options:
        return source, options
    if source.is_arff and _is_compatible(options, {"layout": "table"}):
        return source, dataclasses.replace(options, layout="table")

    # Report a wrong explicit column name before the missing default one.
    for name in options.tid:
        source.resolve_column(name, "tid")
    if options.item:
        source.resolve_column(options.item, "item")
    if source.title_error:
        raise SourceError(source.title_error)
    all_candidates = _iterate_candidates(source, options)
    if options.reads_order and "time" not in options.expressions:
        all_candidates = _add_times(source, options, all_candidates)
    compatible_candidates = (
        candidate for candidate in all_candidates if _is_compatible(options, candidate.overrides)
    )
    candidates = list(itertools.islice(compatible_candidates, _MAX_SUGGESTIONS))
    if candidates and candidates[0].is_certain:
        return _apply_overrides(source, options, candidates[0].overrides)
    cause = source.describe_missing_column(missing_options[0], missing_options[0])
    suggestions = [{"layout": "long"} | candidate.overrides for candidate in candidates]
    raise _build_error(cause, suggestions, data, options)


def _build_error(
    cause: str, suggestions: list[Overrides], data: object, options: InputOptions
) -> SourceError:
    calls = [_format_call(data, options, suggestion) for suggestion in suggestions]
    return AmbiguousLayoutError(cause, suggestions, calls) if suggestions else SourceError(cause)


def infer_time_column(source: Source, options: InputOptions) -> InputOptions:
    """For sequences, default `time` to the column of that name, unless lists give the order."""
    has_lists = options.layout == "baskets" or source.basket_column
    if not options.reads_order or "time" in options.expressions or has_lists:
        return options
    overrides: Overrides = {"time": source.resolve_column("time", "time")}
    return dataclasses.replace(options, **overrides)


def _is_compatible(options: InputOptions, overrides: Overrides) -> bool:
    if "layout" in overrides and not isinstance(options.layout, DefaultString):
        return False
    try:
        dataclasses.replace(options, **overrides)
    except OptionError:
        return False
    return True


def _apply_overrides(
    source: Source, options: InputOptions, overrides: Overrides
) -> tuple[Source, InputOptions]:
    options = dataclasses.replace(options, **overrides)
    if overrides == {"layout": "baskets"} and source.reopen_as_basket_lines:
        source = source.reopen_as_basket_lines(options)
    description = ", ".join(
        f"`{name}` {format_option_value(value)}" for name, value in overrides.items()
    )
    notes = (f"Inferred {description} from the source.", *source.notes)
    return dataclasses.replace(source, notes=notes), options


def _format_call(data: object, options: InputOptions, overrides: Overrides) -> str:
    keywords = ", ".join(format_keyword_arguments(overrides | get_non_default_options(options)))
    source = re.sub(r"^.{200,}$", "source", format_source_argument(data, "source"))
    if options.reads_order and isinstance(options, SearchOptions):
        return f"sequences({source}, {keywords})"
    return f"mine({source}, {keywords})" if type(options) is Options else f"({keywords})"


def _iterate_candidates(source: Source, options: InputOptions) -> Iterator[_Candidate]:
    """Yield layouts based on the column names and sample rows, the most likely first."""
    types, rows = source.columns, source.sample_rows
    samples = {
        name: [row[index] for row in rows if index < len(row) and row[index]]
        for index, name in enumerate(types)
        if not is_index_column(name) and name not in options.by
    }
    known_tid = tuple(source.resolve_column(name, "tid") for name in options.tid)
    known_tid = known_tid or tuple(match_names("tid", types))
    tids: list[tuple[str, ...]] = (
        [known_tid] if known_tid else [(name,) for name in filter_names(headers.TID_NAME, samples)]
    )
    items = match_names(options.item or "item", types) or filter_names(headers.ITEM_NAME, samples)

    # One basket per line.
    can_be_lines = source.reopen_as_basket_lines and not (options.tid or options.item)
    if can_be_lines and (candidate := _detect_basket_lines(source, bool(tids and items))):
        yield candidate
        return

    # For sequences, a column of lists of steps, or a log of events.
    named_tids = tids
    if options.reads_order:
        if not known_tid:
            patterns = headers.SEQUENCE_NAMES
            names = (name for pattern in patterns for name in filter_names(pattern, samples))
            tids = [(name,) for name in dict.fromkeys(names) if not types[name].endswith("]")]
        if list_items := _find_list_columns(source, options, items or samples):
            for name in list_items:
                overrides: Overrides = {"tid": tids[0]} if tids and not options.tid else {}
                is_certain = len(list_items) == 1
                yield _Candidate({"layout": "baskets", **overrides, "item": name}, is_certain)
            return

    # Boolean columns.
    non_tid = {name: cells for name, cells in samples.items() if not tids or name not in tids[0]}
    tid_override = {"tid": tids[0]} if tids and not options.tid else {}
    if len(non_tid) > 1 and _are_boolean_columns(source, non_tid):
        yield _Candidate({"layout": "onehot", **tid_override}, is_certain=True)

    # One item per column, as in Item 1, Item 2.
    if series := tuple(headers.find_numbered_columns(non_tid)):
        evidence = (set(series) <= set(items), headers.has_word_in_several_columns(rows))
        if any(evidence):
            yield _Candidate(
                {"layout": "baskets", **tid_override, "columns": series}, all(evidence)
            )
            items = []

    # A column of lists or of comma-separated items.
    has_repeated_tids = bool(tids) and _has_duplicate_keys(samples, tids[0])
    for name in items or (list(non_tid) if len(non_tid) == 1 else []):
        has_commas = 2 * sum("," in cell for cell in samples.get(name, ())) > len(rows)
        if types[name].endswith("]") or (has_commas and not has_repeated_tids):
            yield _Candidate({"layout": "baskets", **tid_override, "item": name}, len(items) == 1)
        elif has_commas and options.reads_order:  # each row may be a step
            yield _Candidate({"layout": "baskets", **tid_override, "item": name}, is_certain=False)

    # The long layout.
    is_certain = len(named_tids) == len(items) == 1 and tids[:1] == named_tids
    is_certain &= has_repeated_tids or not rows
    if options.reads_order:
        items = items or _infer_event_columns(source, samples, tids)
    if not (known_tid or (options.reads_order and tids)):
        tids = _infer_tids(samples, tids, items, len(rows))
    for tid in tids:
        for item in items or _infer_item_columns(samples, tid):
            overrides = {} if options.tid else {"tid": tid}
            yield _Candidate(overrides | ({} if options.item else {"item": item}), is_certain)

    # Quantities, or categorical columns.
    if len(non_tid) > 1 and not items:
        if _are_quantity_columns(source, non_tid):
            yield _Candidate({"layout": "onehot", **tid_override}, is_certain=False)
        are_categorical = all(len(set(cells)) <= _MAX_CATEGORIES for cells in non_tid.values())
        is_large = len(rows) >= _MIN_TABLE_ROWS and len(non_tid) > 2
        is_certain = are_categorical and is_large and not (named_tids or series)
        yield _Candidate({"layout": "table", **tid_override}, is_certain)


def _detect_basket_lines(source: Source, has_long_header: bool) -> _Candidate | None:
    first_row, rows = list(source.columns), source.sample_rows
    overrides = {"layout": "baskets"}
    is_ragged = any(len(row) != len(first_row) for row in rows)
    if source.has_basket_lines or (
        is_ragged and headers.detect_header([first_row, *rows]).type is HeaderType.ITEMS
    ):
        return _Candidate(overrides, is_certain=True)
    if len(first_row) == 1 and not is_ragged:  # all items in one field, with or without a header
        first_words, *words = (
            cell.replace(",", " ").split() for row in (first_row, *rows) for cell in row
        )
        return _Candidate(overrides, True) if headers.recurs_in_rows(first_words, words) else None
    if has_long_header or not (is_ragged or headers.recurs_in_rows(first_row, rows)):
        return None
    width_counts = Counter(sum(map(bool, row)) for row in rows)
    has_varied_widths = 4 * max(width_counts.values()) <= 3 * len(rows)
    if headers.has_word_in_several_columns(rows) or (is_ragged and has_varied_widths):
        return _Candidate(overrides, is_certain=has_varied_widths)
    return None


def _infer_tids(
    samples: _Samples, named_tids: list[tuple[str, ...]], items: list[str], row_count: int
) -> list[tuple[str, ...]]:
    """Return the candidate tids by column name or, if no name matches, by sample values."""
    tids = list(named_tids)
    # Without an order number, a basket is often one customer's purchases on one day.
    for customer in filter_names(headers.CUSTOMER_NAME, samples)[:1]:
        tids += [(customer, date) for date in filter_names(headers.DATE_NAME, samples)[:1]]
        tids.append((customer,))
    return tids or [
        (name,)
        for name, cells in samples.items()
        if len(cells) == row_count
        and name not in items
        and _has_duplicate_keys(samples, (name,))
        and (items or _resembles_tids(cells))
    ]


def _infer_item_columns(samples: _Samples, tid: tuple[str, ...]) -> list[str]:
    """Return the columns outside `tid`, with the non-numeric ones first."""
    if not _has_duplicate_keys(samples, tid):
        return []
    names = (name for name in samples if name not in tid)
    return sorted(names, key=lambda name: headers.are_numbers(samples[name]))


def _resembles_tids(cells: list[str]) -> bool:
    """Equal tids are adjacent, and tids are either numeric or too many to be categories."""
    run_count = len(list(itertools.groupby(cells)))
    are_numeric_ids = run_count > 2 and headers.are_numbers(cells)
    return run_count == len(set(cells)) and (run_count > _MAX_CATEGORIES or are_numeric_ids)


def _are_boolean_columns(source: Source, samples: _Samples) -> bool:
    if not source.sample_rows:
        return all(source.columns[name] == "BOOLEAN" for name in samples)
    return {cell.lower() for cells in samples.values() for cell in cells} <= BOOLEAN_VALUES


def _are_quantity_columns(source: Source, samples: _Samples) -> bool:
    """Return whether every column is numeric and, in a sample, is sometimes empty or 0."""
    row_count = len(source.sample_rows)
    return all(
        (is_numeric(source.columns[name]) or headers.are_numbers(cells))
        and (not row_count or len(cells) < row_count or "0" in cells)
        for name, cells in samples.items()
    )


def _has_duplicate_keys(samples: _Samples, columns: tuple[str, ...]) -> bool:
    key_counts = Counter(zip(*(samples.get(name, ()) for name in columns), strict=False))
    return len(key_counts) < key_counts.total()


# Sequences.


def _find_list_columns(source: Source, options: InputOptions, names: Iterable[str]) -> list[str]:
    """Return the columns of a list type and, unless there is a time, those of steps as text."""
    has_time = "time" in options.expressions or match_names("time", source.columns)
    return [
        name
        for name in names
        if source.columns[name].endswith("]")
        or (options.reads_order and not has_time and _has_step_lists(source, name))
    ]


def _has_step_lists(source: Source, column: str) -> bool:
    if not _is_text_column(source, column):
        return source.columns[column].endswith(("[][]", "JSON[]"))
    return any(re.match(headers.STEP_LIST_PATTERN, cell) for cell in _sample_values(source, column))


def _infer_event_columns(
    source: Source, samples: _Samples, tids: list[tuple[str, ...]]
) -> list[str]:
    """Return the candidate item columns of a log, with the non-numeric ones first."""
    names = [
        name
        for name in samples
        if name not in itertools.chain(*tids)
        and not (_has_dates(source, name) or _has_times_of_day(source, name))
    ]
    return filter_names(headers.EVENT_NAME, names) or sorted(
        names, key=lambda name: _has_numbers(source, name)
    )


def _add_times(
    source: Source, options: InputOptions, candidates: Iterator[_Candidate]
) -> Iterator[_Candidate]:
    """Complete the candidates that need `time`. A list without a tid is a whole sequence."""
    for overrides, is_certain in candidates:
        tid = overrides.get("tid") or options.tid
        item = overrides.get("item") or options.item or "item"
        if overrides.get("layout") == "baskets":
            is_complete = not (tid and _repeats_tid(source, tid)) or (
                item in source.columns and _has_step_lists(source, item)
            )
        else:
            has_default_time = bool(match_names("time", source.columns))
            is_complete = is_certain and has_default_time and "layout" not in overrides
        if is_complete:
            yield _Candidate(overrides, is_certain)
        else:
            times = _suggest_times(source, [*tid, item, *options.by])[:2]
            yield from (_Candidate(overrides | {"time": time}, False) for time in times)
            if not times:
                yield _Candidate(overrides, is_certain)


def _repeats_tid(source: Source, tid: tuple[str, ...]) -> bool:
    """Without a sample, a column of times indicates that each row is a step."""
    if not source.sample_rows:
        return bool(filter_names(headers.TIME_NAME, source.columns))
    names = tuple(source.resolve_column(name, "tid") for name in tid)
    return _has_duplicate_keys({name: _get_sample_cells(source, name) for name in names}, names)


def _infer_time(source: Source, data: object, options: InputOptions) -> tuple[Source, InputOptions]:
    """Suggest a missing `time`, and add the date to a `time` that is only a time of day."""
    requested_time = options.expressions.get("time")
    if options.layout == "baskets" and not requested_time:
        return source, options
    reserved_names = [*options.text_columns, *options.by]
    time_columns = match_names((requested_time or "time").strip('"'), source.columns)
    names = _list_other_columns(source, [*time_columns, *reserved_names])
    if not (time_columns or requested_time):
        cause = source.describe_missing_column("time", "time")
        times = _suggest_times(source, reserved_names)
    elif len(time_columns) == 1 and names and _has_times_of_day(source, time := time_columns[0]):
        dates = [name for name in names if _has_dates(source, name)]
        if date := _find_paired_date(time, dates):
            _check_date_format(source, date, time)
            overrides: Overrides = {"time": _format_timestamp(source, date, time)}
            notes = (*source.notes, f"Combined the date in {date!r} with the time in {time!r}.")
            return dataclasses.replace(source, notes=notes), dataclasses.replace(
                options, **overrides
            )
        date_names = dates or filter_names(headers.DATE_NAME, names)
        if requested_time or not date_names:
            return source, options
        cause = (
            f"The column {time!r} contains only times of day, which would ignore "
            f"{date_names[0]!r}; set `time` to an expression of both, or to one of them."
        )
        times = _suggest_times(source, reserved_names) if dates else []
    else:
        return source, options
    raise _build_error(cause, [{"time": time} for time in times[:_MAX_SUGGESTIONS]], data, options)


def _check_date_format(source: Source, date: str, time: str) -> None:
    """Raise if the dates need a format, with expressions that also include the time of day."""
    samples = _sample_values(source, date) if _is_text_column(source, date) else []
    if any(map(headers.list_date_formats, samples)) and (
        parsers := _suggest_date_parsers(source, date)
    ):
        expressions = (_format_timestamp(source, date, time, parser) for parser in parsers)
        raise SourceError(
            f"The dates in the column {date!r}, such as {samples[0]!r}, need a format; set `time` "
            f"to {' or '.join(expressions)}."
        )


def _suggest_times(source: Source, reserved_names: list[str]) -> list[str]:
    """Return values for `time`, the most likely first: dates, ordinals, times of day and tids."""
    names = _list_other_columns(source, reserved_names)
    names.sort(
        key=lambda name: (bool(filter_names(_SECONDARY_TIME_NAME, [name])), name.lower() != "time")
    )
    dates = [name for name in names if _has_dates(source, name)]
    times_of_day = [name for name in names if _has_times_of_day(source, name)]
    time_by_date = {
        _find_paired_date(time, dates) or dates[0]: time for time in times_of_day[::-1] if dates
    }
    suggestions = [
        _format_timestamp(source, date, time_by_date[date], parsed_date)
        if date in time_by_date
        else parsed_date or date
        for date in dates
        for parsed_date in _suggest_date_parsers(source, date) or [""]
    ]
    for pattern in (headers.TIME_NAME, headers.TID_NAME):
        suggestions += [name for name in filter_names(pattern, names) if _has_numbers(source, name)]
        suggestions += [] if dates else times_of_day
    return list(dict.fromkeys(suggestions))


def _suggest_date_parsers(source: Source, column: str) -> list[str]:
    """Return the expressions that fit a text column's dates, if its type cannot be inferred."""
    if not _is_text_column(source, column):
        return []
    name = source.dialect.quote_identifier(column)
    if source.dialect.name != "duckdb":
        return [f"CAST({name} AS TIMESTAMP)"]
    values = list(filter(_DATE.fullmatch, source.fetch_values(column, _DATE_FORMAT_ROWS)))
    if (
        len({match[1] for value in values if (match := re.search(r":.*([-+][\d:]+|Z)$", value))})
        > 1
    ):
        return [f"CAST({name} AS TIMESTAMPTZ)"]
    formats = [
        date_format
        for date_format in headers.list_date_formats(min(values, default=""))
        if all(_matches_format(value, date_format) for value in values)
    ]
    if len(formats) == 1 and "%Y" in formats[0]:
        return []
    return [f"strptime({name}, '{date_format}')" for date_format in formats]


def _matches_format(value: str, date_format: str) -> bool:
    try:
        datetime.datetime.strptime(value, date_format)
    except ValueError:
        return False
    return True


def _find_paired_date(time: str, dates: list[str]) -> str | None:
    """Return the column named like `time`, as "Order Date" is named like "order_time"."""
    prefix = re.sub(r"time(ofday)?|[\W_]", "", time.lower())
    return next(iter(filter_names(rf"(date|day){prefix}|{prefix}(date|day)", dates)), None)


def _format_timestamp(source: Source, date: str, time: str, parsed_date: str = "") -> str:
    """Return SQL for the sum of a date column and a time-of-day column."""
    date_sql, time_sql = map(source.dialect.quote_identifier, (date, time))
    has_time = source.columns[date].startswith("TIMESTAMP") or (
        _is_text_column(source, date) and any(":" in cell for cell in _sample_values(source, date))
    )
    if parsed_date or has_time:
        date_type, date_sql = "DATE", Sql(f"CAST({parsed_date or date_sql} AS DATE)")
    else:
        date_type = source.columns[date]
    if source.is_text:  # the columns of a text file get their inferred types in an expression
        return f"{date_sql} + {time_sql}"
    if date_type != "DATE" or _is_text_column(source, time):
        return f"{date_sql} || ' ' || {time_sql}"
    is_nanoseconds = source.columns[time] == "TIME_NS"
    return f"{date_sql} + {f'CAST({time_sql} AS TIME)' if is_nanoseconds else time_sql}"


def _list_other_columns(source: Source, reserved_names: list[str]) -> list[str]:
    reserved = {column for name in reserved_names for column in match_names(name, source.columns)}
    return [name for name in source.columns if not (name in reserved or is_index_column(name))]


def _is_text_column(source: Source, column: str) -> bool:
    return source.columns[column] == "VARCHAR" or source.columns[column].startswith("ENUM")


def _has_dates(source: Source, column: str) -> bool:
    is_temporal = re.fullmatch(r"DATE|TIMESTAMP[\w ]*", source.columns[column])
    return bool(is_temporal) or _matches_values(source, column, _DATE, headers.DATE_NAME)


def _has_times_of_day(source: Source, column: str) -> bool:
    is_time = re.fullmatch(r"TIME(_NS| WITH.*)?|INTERVAL", source.columns[column])
    return bool(is_time) or _matches_values(source, column, _TIME_OF_DAY, "time")


def _has_numbers(source: Source, column: str) -> bool:
    is_number = is_numeric(source.columns[column])
    return is_number or _matches_values(source, column, re.compile(r"-?\d+(\.\d+)?"), "(?!)")


def _matches_values(
    source: Source, column: str, pattern: re.Pattern[str], name_pattern: str
) -> bool:
    """Return whether most values of a text column match. A stream is judged by the column name."""
    if not _is_text_column(source, column):
        return False
    values = set(_sample_values(source, column))
    if not values:
        return not source.is_text and bool(filter_names(name_pattern, [column]))
    return 2 * sum(bool(pattern.fullmatch(value)) for value in values) >= len(values)


def _sample_values(source: Source, column: str) -> list[str]:
    if source.sample_rows or source.is_empty:
        return _get_sample_cells(source, column)
    return source.fetch_values(column, _SAMPLE_ROWS)


def _get_sample_cells(source: Source, column: str) -> list[str]:
    index = list(source.columns).index(column)
    return [row[index] for row in source.sample_rows if index < len(row) and row[index]]

"""Infer whether a text column contains numbers, dates or times, from all of its cells.

DuckDB's sniffer would silently resolve ambiguous values, such as 01/02/03 or 1,234.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.engines.workspace import Workspace
from apriori_sql.sources.cells import MISSING_VALUE_PATTERN, normalize_text
from apriori_sql.sources.headers import list_date_formats
from apriori_sql.sqlgen import Sql, Table, join_with_commas, step

# The `try_strptime` formats of dates, as one list per interpretation.
_DATE_FORMATS = (
    ["%Y-%m-%d"],
    ["%d-%m-%Y"],
    ["%m-%d-%Y"],
    ["%d %b, %Y", "%d %B, %Y", "%b %d, %Y", "%B %d, %Y"],
)
_TWELVE_HOUR_FORMATS = ["%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%f%p"]
# What each token of a date format matches. strptime alone would read the year of 25-12-26 as 26.
_FORMAT_TOKENS = {
    "%Y": r"\d{4}",
    "%m": r"\d\d?",
    "%d": r"\d\d?",
    "%b": "[a-z]+",
    "%B": "[a-z]+",
    "-": "[-./]",
    " ": "[-./ ]+",
    ", ": "[-./, ]+",
}
_TIME_PATTERN = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_ZONE_PATTERN = r"z|utc|[-+]\d\d(?::?\d\d)?"
_TIME_SUFFIX_PATTERN = rf"(?:t|,? +)({_TIME_PATTERN})(?: ?(?:{_ZONE_PATTERN}))?"

# Values that a reader would call numbers or dates, although no parser may accept them.
_NUMBER_LIKE_PATTERN = (
    r"(?:[A-Z]{3} |[^\pL\d]*)\d[\d\s\p{Zs}.,'’]*(?:[eE][-+]?\d+| \pL{1,3}|[^\pL\d]*)"  # noqa: RUF001
)
_DATE_LIKE_PATTERN = (
    r"(?:\pL+,? )?\d{1,4}[-./] ?(?:\d\d?|\pL{3,9})[-./] ?\d{1,4}(?:[ T,].*)?|\d\d?[-/]\d{4}"
    r"|(?:\pL+,? )?(?:\d\d?\pL*\.? ?\pL{3,9}|\pL{3,9}\.? \d\d?\pL*)\.?,? ?(?:\d\d){1,2}(?:[ ,].*)?"
    r"|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*[- ]\d{4}|\d\d?:\d\d.*"
)


@dataclass(frozen=True)
class TypeParser:
    """Parses a cell that fully matches `pattern`, by substituting it for `{cell}` in `template`."""

    type: str
    pattern: str
    template: str = "{cell}"

    def parse_cell(self, cell: str) -> Sql:
        return Sql(
            f"CASE WHEN regexp_full_match({cell}, '(?i){self.pattern}') "
            f"THEN TRY_CAST({self.template.replace('{cell}', cell)} AS {self.type}) END"
        )


@dataclass(frozen=True)
class InferredType:
    """If `error` is set, `parser` is only the best guess, and using the value must raise."""

    parser: TypeParser
    error: str | None = None
    may_have_decimal_comma: bool = False


def _parse_time(text: str) -> str:
    """A plain cast would ignore PM."""
    return (
        f"CASE WHEN {text} ILIKE '%m' "
        f"THEN CAST(try_strptime(replace({text}, ' ', ''), {_TWELVE_HOUR_FORMATS}) AS TIME) "
        f"ELSE TRY_CAST({text} AS TIME) END"
    )


def _build_date_parsers(formats: list[str]) -> tuple[TypeParser, TypeParser]:
    """Return the parsers of a date in one of `formats`, without and with a time."""
    patterns = (re.sub("%.|, |.", lambda token: _FORMAT_TOKENS[token[0]], text) for text in formats)
    pattern = f"(?:{'|'.join(dict.fromkeys(patterns))})"
    # Punctuation varies, so it is replaced with a space in both the cell and the formats.
    text = f"regexp_replace(regexp_extract({{cell}}, '(?i)^{pattern}'), '[-./, ]+', ' ', 'g')"
    date = f"try_strptime({text}, {[re.sub('-|, ', ' ', text) for text in formats]})"
    time = (
        f"coalesce(nullif(regexp_extract({{cell}}, '(?i){_TIME_SUFFIX_PATTERN}', 1), ''), '0:00')"
    )
    timestamp = f"CAST({date} AS DATE) + {_parse_time(time)}"
    return (
        TypeParser("DATE", pattern, date),
        TypeParser("TIMESTAMP", f"{pattern}(?:{_TIME_SUFFIX_PATTERN})?", timestamp),
    )


_TEMPORAL_PARSERS = (
    # ISO 8601 comes first, because a plain cast is several times as fast as strptime.
    TypeParser("DATE", r"\d{4}-\d\d-\d\d"),
    TypeParser("TIMESTAMP", r"\d{4}-\d\d-\d\d[ t]\d\d:\d\d:\d\d"),
    *(parser for formats in _DATE_FORMATS for parser in _build_date_parsers(formats)),
    TypeParser("TIME", _TIME_PATTERN, _parse_time("{cell}")),
)


def _build_number_parsers(decimal_mark: str) -> tuple[TypeParser, ...]:
    def build_integer_pattern(max_digits: int) -> str:
        return rf"[-+]?(?:0|[1-9]\d{{0,{max_digits - 1}}})"  # 007 is a code, not a number

    # A double has only 15 significant digits, so a longer id is never read as one.
    mark = re.escape(decimal_mark)
    double = rf"(?:{build_integer_pattern(15)}(?:{mark}\d*)?|[-+]?{mark}\d+)(?:e[-+]?\d+)?"
    return (
        TypeParser("BIGINT", build_integer_pattern(19)),
        TypeParser("HUGEINT", build_integer_pattern(38)),
        TypeParser("DOUBLE", double, "replace({cell}, ',', '.')"),
    )


def infer_column_types(
    db: Workspace, source: Table, names: Collection[str], decimal_mark: str
) -> dict[str, InferredType]:
    """Return the types of the columns `names`, omitting those that are plain text."""
    number_parsers = _build_number_parsers(decimal_mark)
    parsers = (*number_parsers, TypeParser("BOOLEAN", "true|false"), *_TEMPORAL_PARSERS)
    types = {}
    for (
        name,
        value_count,
        parsed_count_list,
        invalid_value_list,
        resembles_numbers,
        resembles_dates,
        is_fixed_width_code,
        has_mixed_zones,
        example,
    ) in db.fetch_rows(_profile_columns(source, names, parsers)):
        parsed_counts = dict(zip(parsers, parsed_count_list, strict=True))
        invalid_values = dict(zip(parsers, invalid_value_list, strict=True))
        has_dates = any(parsed_counts[p] for p in _TEMPORAL_PARSERS if p.type != "TIME")
        if matches := [parser for parser in parsers if parsed_counts[parser] == value_count]:
            parser, *other_parsers = matches
            error = None
            if any(other.pattern == parser.pattern for other in other_parsers):
                error = _describe_ambiguous_date(db, source, name, example)
            elif has_mixed_zones:
                error = _describe_mixed_zones(name, example)
            types[name] = InferredType(parser, error)
        elif resembles_dates or has_dates:
            parser = max(_TEMPORAL_PARSERS, key=parsed_counts.__getitem__)
            value = invalid_values[parser]
            if parsed_counts[parser]:
                error = _describe_invalid_date(name, value)
            else:
                error = _describe_ambiguous_date(db, source, name, value)
            types[name] = InferredType(parser, error)
        elif resembles_numbers and not is_fixed_width_code:  # such codes sort correctly as text
            parser = number_parsers[-1]
            types[name] = _build_invalid_number_type(name, parser, invalid_values[parser])
    return types


def _profile_columns(
    source: Table, names: Collection[str], parsers: Collection[TypeParser]
) -> Table:
    cell, text = "cells.cell", normalize_text(DIALECT, Sql("cell_counts.cell"))

    def match_cell(pattern: str) -> Sql:
        return Sql(f"regexp_full_match({cell}, {DIALECT.format_literal(pattern)})")

    return step.sources.profile_text_columns(
        source=source,
        names=join_with_commas(map(DIALECT.format_literal, names)),
        cells=join_with_commas(map(DIALECT.quote_identifier, names)),
        normalized_cell=Sql(
            f"CASE WHEN NOT regexp_full_match({text}, '{MISSING_VALUE_PATTERN}') THEN {text} END"
        ),
        parsed_counts=join_with_commas(f"count({parser.parse_cell(cell)})" for parser in parsers),
        invalid_values=join_with_commas(
            f"min({cell}) FILTER ({parser.parse_cell(cell)} IS NULL)" for parser in parsers
        ),
        resembles_number=match_cell(_NUMBER_LIKE_PATTERN),
        resembles_date=match_cell(_DATE_LIKE_PATTERN),
        zone_pattern=rf"(?i):\d\d(?:\.\d+)? ?({_ZONE_PATTERN})$",
    )


def _describe_mixed_zones(name: str, example: str) -> str:
    column = DIALECT.quote_identifier(name)
    return (
        f"The column {name!r} contains times in several zones, such as {example!r}; for the local "
        f"time use CAST(left({column}, 19) AS TIMESTAMP), and for the instant use "
        f"CAST({column} AS TIMESTAMPTZ)."
    )


def _describe_invalid_date(name: str, value: str) -> str:
    column = DIALECT.quote_identifier(name)
    return (
        f"The column {name!r} contains {value!r}, and no date or time format matches all of its "
        f"values; correct the value, or specify the format, as in try_strptime({column}, "
        "FORMAT), which returns NULL for other values."
    )


def _describe_ambiguous_date(db: Workspace, source: Table, name: str, value: str) -> str:
    """Suggest only the formats that match every cell."""
    column, calls = DIALECT.quote_identifier(name), []
    if formats := list_date_formats(value):
        query = step.sources.count_format_mismatches(
            source=source,
            cell=normalize_text(DIALECT, column),
            formats=Sql(str(formats)),
            parsed_values=join_with_commas(f"try_strptime(cells.cell, '{f}')" for f in formats),
            missing_value_pattern=MISSING_VALUE_PATTERN,
        )
        calls = [
            f"{'try_' * bool(mismatch_count)}strptime({column}, '{date_format}')"
            for date_format, mismatch_count, invalid_count in db.fetch_rows(query)
            if not invalid_count
        ]
    if not calls:
        return _describe_invalid_date(name, value)
    problem = "can be read in more than one way" if len(calls) > 1 else "have two-digit years"
    return (
        f"The dates in the column {name!r}, such as {value!r}, {problem}; specify the format, as "
        f"in {' or '.join(calls)}."
    )


def _build_invalid_number_type(name: str, parser: TypeParser, value: str) -> InferredType:
    column = DIALECT.quote_identifier(name)
    if re.fullmatch(r"[-+]?[\d. ,]*\d,\d+(\.\d+)?", value):
        error = (
            f"The column {name!r} contains {value!r}; for a decimal comma, set `decimal` to a "
            f"comma, and for a thousands separator, use CAST(replace({column}, ',', '') AS DOUBLE)."
        )
        return InferredType(parser, error, may_have_decimal_comma=True)
    error = (
        f"The column {name!r} is text because it contains {value!r}; correct the value, or use "
        f"TRY_CAST({column} AS DOUBLE), which returns NULL for it, or CAST({column} AS VARCHAR)."
    )
    return InferredType(parser, error)

"""The description of an opened source, and column name matching."""

import contextlib
import glob
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.engines.duckdb_catalog import collect_references, normalize_references
from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sqlgen import Dialect, MaterializedTable

_MAX_COLUMNS = 10_000
_MAX_NAMES_IN_MESSAGE = 30


class FileOptionError(SourceError):
    """A file needs `delimiter`, `encoding`, `skip` or `sheet`, as `advice` explains.

    Side inputs have no such options, so their readers combine `cause` with other advice.
    """

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}; {self.advice}"


@dataclass(frozen=True)
class BasketLineFormat:
    """How to split the lines of a file with one basket per line."""

    delimiter: str
    ignored_positions: tuple[int, ...] = ()  # fields that are not items, such as a row number
    has_list_literals: bool = False  # of items or of steps, in Python or JSON syntax


@dataclass(frozen=True)
class Source:
    """A source that SQL can read. A table or query needs only the first three fields."""

    name: str  # for messages
    from_clause: str  # the SQL that follows FROM
    columns: dict[str, str]  # name: type
    is_base_table: bool = False  # returns the same rows on every read
    nan_is_null: bool = False
    basket_column: str | None = None  # set if each row is a basket, with its items in this column
    notes: tuple[str, ...] = ()  # sentences for the summary
    # Returns advice on a missing column, if there is a more likely cause than a wrong name.
    explain_missing_column: Callable[[str], str | None] = lambda _: None
    check_after_scan: Callable[[], None] = lambda: None
    dialect: Dialect = DIALECT
    # Returns a column's distinct values, as text, among a number of rows. A stream returns none.
    fetch_values: Callable[[str, int], list[str]] = lambda _column, _max_rows: []

    # Text files.
    is_text: bool = False
    is_empty: bool = False  # known to have no rows, so no types can be inferred
    is_arff: bool = False
    is_long: bool = False  # converted from a format whose lines are not rows, whatever `layout` is
    has_basket_lines: bool = False  # space-separated integers, SPMF sequences or list literals
    sample_rows: list[list[str]] = field(default_factory=list)
    title_error: str | None = None  # the message to raise if a title precedes the header
    column_errors: dict[str, str] = field(default_factory=dict)  # raised if the column is used
    flag_columns: tuple[str, ...] = ()  # in the table layout, their name alone is the item
    line_format: BasketLineFormat | None = None
    reopen_as_basket_lines: Callable[[InputOptions], Source] | None = None
    # For the columns that expressions use: the column that preserves the text, and the type.
    text_aliases: dict[str, str] = field(default_factory=dict)
    inferred_types: dict[str, str] = field(default_factory=dict)

    @property
    def table(self) -> MaterializedTable:
        return MaterializedTable(self.from_clause)

    def resolve_column(self, name: str, option: str) -> str:
        """Return the one column that matches `name`, which is the value of `option`."""
        matches = [name] if name in self.columns else match_names(name, self.columns)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise SourceError(f"`{option}` {name!r} is ambiguous: {_format_names(matches)}.")
        raise SourceError(self.describe_missing_column(name, option))

    def describe_missing_column(self, name: str, option: str) -> str:
        advice = self.explain_missing_column(name)
        advice = advice or f"set `{option}` to one of {_format_names(list(self.columns))}."
        return f"{self.name} has no column {name!r}; {advice}"


@dataclass
class Origin:
    """The inputs of a result, recorded so that saving the result never overwrites them."""

    reads_tables: bool = False  # if so, the result depends on its connection
    files: set[tuple[int, int]] = field(default_factory=set)  # (device, inode)
    # False for in-memory data and temporary copies, which a SQL script cannot refer to.
    is_persistent: bool = True
    # A result without baskets replaces nothing: an empty source is probably an upstream failure.
    has_baskets: bool = True

    def add_file(self, file: Path | str | int) -> None:
        with contextlib.suppress(OSError, ValueError):
            self.files.add(_get_file_id(file))

    def includes_file(self, path: Path) -> bool:
        return path.exists() and _get_file_id(path) in self.files

    def add_query(self, engine: Engine, select: str, relation_sql: str = "") -> None:
        """Record the tables and files that a query references, directly or through views."""
        if engine.is_remote:
            self.reads_tables = True
            return
        tokens = collect_references(
            [select, relation_sql], engine.list_view_definitions(), engine.dialect.name
        )
        table_names = {name.lower() for *_, name in engine.list_tables()}
        self.reads_tables |= bool(normalize_references(tokens) & table_names)
        for token in tokens:
            if "." in token and "\0" not in token:
                for path in (token, *glob.glob(os.path.expanduser(token))):  # noqa: PTH111, PTH207
                    self.add_file(path)


def check_column_count(source_name: str, column_count: int) -> None:
    if column_count > _MAX_COLUMNS:
        raise SourceError(
            f"{source_name} has {column_count:,} columns, and the maximum is {_MAX_COLUMNS:,}; "
            "save it with one row per (tid, item)."
        )


def match_names(name: str, candidates: Iterable[str]) -> list[str]:
    """Return the exact matches of `name`, or else those that differ only in case and spacing."""
    candidates = list(candidates)
    exact_matches = [candidate for candidate in candidates if candidate == name]
    return exact_matches or [
        candidate for candidate in candidates if _normalize_name(candidate) == _normalize_name(name)
    ]


def find_referenced_columns(columns: Iterable[str], expressions: Iterable[str]) -> list[str]:
    """Return the columns whose names occur as whole words in the expressions.

    This searches text, not tokens: an option may be an unquoted column name that is not valid SQL.
    """
    text = "\n".join(expressions).lower().replace('""', '"')
    return [
        name
        for name in columns
        if name.lower() in text and re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", text)
    ]


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def _format_names(names: list[str]) -> str:
    omitted_count = len(names) - _MAX_NAMES_IN_MESSAGE
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(map(repr, names[:_MAX_NAMES_IN_MESSAGE])) + suffix


def _get_file_id(file: Path | str | int) -> tuple[int, int]:
    status = os.stat(file)  # noqa: PTH116 - `file` may be a descriptor
    return status.st_dev, status.st_ino

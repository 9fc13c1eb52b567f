"""Heuristics on a file's first rows: column names, headers, titles and metadata rows."""

import enum
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apriori_sql.sources.cells import BOOLEAN_VALUES, LIST_LITERAL_PATTERN, is_index_column

type Rows = Sequence[Sequence[str]]

# Patterns for column names, in lower case and without punctuation.
_ID_SUFFIX = r"(id|no|nr|num|number|key|code)?"
TID_NAME = (
    r"(tid|(trans|transaction|txn|order|invoice|basket|cart|receipt|bill|ticket|session)"
    rf"{_ID_SUFFIX})"
)
ITEM_NAME = (
    rf"(?!{TID_NAME}$)((line)?(item|product|article|sku|stock(?=code))s?"
    rf"({_ID_SUFFIX}|name|description|title|list)|description|baskets?)\d*"
)
CUSTOMER_NAME = rf"(customer|member|user|client){_ID_SUFFIX}"
DATE_NAME = r".*date|day"
# For sequences: what a sequence belongs to, most likely first; its events; and their order.
SEQUENCE_NAMES = (
    rf"(case|trace|session|visit|journey)({_ID_SUFFIX}|conceptname)|s(eq(uence)?)?id",
    rf"{CUSTOMER_NAME}|(cust|visitor|shopper|household|account|patient|student|person){_ID_SUFFIX}",
    TID_NAME,
)
EVENT_NAME = r"(activity|event|action|page|screen|task)(name|type|path|url)?|url|conceptname"
TIME_NAME = (
    r".*(time|timestamp|date)|ts|t|day|week|month|year|e(vent)?id|position|rank|index"
    r"|(order|visit|event)(no|nr|num|number|index)|(step|seq|sequence)(no|nr|num|number|index)?"
)

# A list of steps, such as [["a", "b"], ["c"]] or <{1, 2}{3}>. Python and DuckDB use these patterns.
_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_SINGLE_ITEM = rf"(?:{_STRING}|-?\d+\b)"
_ITEM_LIST = (
    rf"""(?:\[(?:{_STRING}|[^\[\]'"])*\]|\((?:{_STRING}|[-\d.,\s])*\)"""
    r"|\{[^{}]*\}|frozenset\(\{[^{}]*\}\))"
)
STEP_PATTERN = rf"{_ITEM_LIST}|{_SINGLE_ITEM}"
STEP_LIST_PATTERN = (
    rf"^[\[({{<]\s*(?:{_SINGLE_ITEM}[\s,]*)*{_ITEM_LIST}[\s,]*"
    rf"(?:(?:{STEP_PATTERN})[\s,]*)*[\])}}>]$"
)
# Also matches nested notations that cannot be parsed, such as <a(bc)> or three levels of lists.
NESTED_LIST_PATTERN = (
    rf"(?s)^\[\s*(?:\[.*\]|array\(.*\))\s*\]$|^<[^<>]*[({{][^<>]*>$|{STEP_LIST_PATTERN}"
)

_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_MAX_TITLE_ROWS = 20
_MIN_ROWS_FOR_ARBITRARY_IDS = 20
_ROW_ID = re.compile(
    rf"(?i)({TID_NAME}|{'|'.join(SEQUENCE_NAMES[:2])}|[tscu]|id|tx|seq|sequence|row)[-_ #]?\d+"
)
_ORANGE_TYPES = {"discrete", "continuous", "string", "time", "d", "c", "s", "t", ""}
_ORANGE_ROLES = {"class", "meta", "ignore", "weight", "c", "m", "i", "w", ""}


class HeaderType(enum.Enum):
    """What the first row is, in a file that is read as one basket per line."""

    NONE = enum.auto()  # a basket
    ITEMS = enum.auto()  # a header over the items, such as `TID,Items` or `Item 1,Item 2`
    LONG_LAYOUT = enum.auto()  # a header with a tid and an item column
    INDEXED = enum.auto()  # an unrecognized header over numbered rows
    TITLE = enum.auto()
    UNCERTAIN = enum.auto()  # either a table's header or a basket


@dataclass(frozen=True)
class Header:
    type: HeaderType
    ignored_positions: tuple[int, ...] = ()  # for ITEMS, the fields that are not items


def detect_header(
    rows: Rows, *, precedes_only_blank_line: bool = False, can_name_items: bool = True
) -> Header:
    """Classify `rows[0]`, assuming that each later row is a basket."""
    if can_name_items and (positions := _match_item_header(rows)) is not None:
        return Header(HeaderType.ITEMS, positions)
    first_row, body = rows[0], [row for row in rows[1:] if any(row)]
    value_counts = Counter(cell for row in body for cell in row)
    is_distinct = not any(cell in value_counts or cell.isdigit() for cell in first_row)
    has_long_names = filter_names(ITEM_NAME, first_row) and filter_names(TID_NAME, first_row)
    if is_distinct and body and has_long_names:
        return Header(HeaderType.LONG_LAYOUT)
    if has_row_numbers(body) and not "".join(first_row[:1]).isdecimal():
        return Header(HeaderType.INDEXED)
    if _has_prefixed_ids(rows):
        return Header(HeaderType.NONE)
    if is_distinct and _has_prefixed_ids(body):
        return Header(HeaderType.INDEXED)
    has_one_cell = sum(map(bool, first_row)) == 1
    if is_distinct and precedes_only_blank_line and len(body) > 1 and has_one_cell:
        return Header(HeaderType.TITLE)
    is_rectangular = all(len(row) == len(first_row) and row[0] and row[-1] for row in body)
    is_table = len(body) > 2 and len(first_row) > 1 and is_rectangular
    if is_distinct and is_table and len(value_counts) < value_counts.total():
        return Header(HeaderType.UNCERTAIN)
    return Header(HeaderType.NONE)


def count_title_rows(rows: Rows) -> int:
    """Return the number of rows above a table's header, or 0 if `rows` is not such a table.

    The header is the first row that has a cell in most of the columns in use.
    """
    positions_by_row = [{index for index, cell in enumerate(row) if cell} for row in rows]
    used_positions = set().union(*positions_by_row[1:]) - {0}
    header_indexes = (
        index
        for index, positions in enumerate(positions_by_row[:_MAX_TITLE_ROWS])
        if 2 * len(positions & used_positions) > len(used_positions)
    )
    title_count = next(header_indexes, 0)
    if not title_count:
        return 0
    header, *body = rows[title_count:]
    is_rectangular = len({len(row) for row in (header, *body) if any(row)}) == 1
    names = [cell for cell in header if cell]
    return title_count if body and is_rectangular and not recurs_in_rows(names, body) else 0


def starts_with_orange_metadata(rows: Rows) -> bool:
    """Orange writes a row of types and a row of roles under the header."""
    types, roles, *body = rows
    has_keywords = any(types) and set(types) <= _ORANGE_TYPES and set(roles) <= _ORANGE_ROLES
    return has_keywords and not recurs_in_rows(types, body)


def starts_with_units(rows: Rows) -> bool:
    """Return whether each non-empty cell of `rows[0]` is bracketed, or is a word above numbers."""
    first_row, *body = rows

    def is_unit(index: int, cell: str) -> bool:
        values = [row[index] for row in body if index < len(row) and row[index]]
        if re.fullmatch(r"\([^,]*\)|\[[^,]*\]", cell):
            return not any(value.startswith(cell[0]) for value in values)
        is_word = not re.search(r"\d", cell) and cell.lower() not in BOOLEAN_VALUES
        return is_word and are_numbers(values)

    cells = [(index, cell) for index, cell in enumerate(first_row) if cell not in ("", "-")]
    return bool(cells) and all(is_unit(index, cell) for index, cell in cells)


def filter_names(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))]


def find_numbered_columns(names: Iterable[str]) -> list[str]:
    """Return the longest series of names such as Item 1, Item 2, Item 3."""
    series_by_prefix = defaultdict(list)
    for name in names:
        if match := re.fullmatch(r"(\D*)(\d+)", name):
            series_by_prefix[match[1]].append((int(match[2]), name))
    consecutive_series = [
        series
        for series in series_by_prefix.values()
        if _is_index_sequence([number for number, _ in series])
    ]
    return [name for _, name in max(consecutive_series, key=len, default=[])]


def has_row_numbers(rows: Rows) -> bool:
    """Return whether the first field numbers the rows, and the other fields are not all numbers."""
    first_cells = [row[0] for row in rows if row]
    other_cells = [cell for row in rows for cell in row[1:] if cell]
    return (
        len(first_cells) > 2
        and all(map(str.isdecimal, first_cells))
        and _is_index_sequence([int(cell) for cell in first_cells])
        and not all(map(str.isdecimal, other_cells))
    )


def has_row_ids(rows: Rows) -> bool:
    """Return whether the first field names the rows, as `T100`, `visit7` or a UUID does."""
    other_cells = [cell for row in rows for cell in row[1:] if cell]
    unique_first_cells = {row[0] for row in rows if row and row[0]} - set(other_cells)
    return _has_prefixed_ids(rows) or (
        len(unique_first_cells) == len(rows) >= _MIN_ROWS_FOR_ARBITRARY_IDS
        and 0 < 4 * len(set(other_cells)) <= len(other_cells)
        and not are_numbers([*unique_first_cells, *other_cells])
    )


def _has_prefixed_ids(rows: Rows) -> bool:
    """The first cells must be distinct, with one prefix that no other cell has."""
    first_cells = [row[0] for row in rows if row]
    if not (
        1 < len(first_cells) == len(set(first_cells)) and all(map(_ROW_ID.fullmatch, first_cells))
    ):
        return False
    prefixes = {cell.rstrip(string.digits) for cell in first_cells}
    other_prefixes = {cell.rstrip(string.digits) for row in rows for cell in row[1:] if cell}
    return len(prefixes) == 1 and bool(other_prefixes) and prefixes.isdisjoint(other_prefixes)


def is_list_literal(text: str) -> bool:
    return bool(re.match(LIST_LITERAL_PATTERN, text) or re.match(NESTED_LIST_PATTERN, text))


def list_date_formats(text: str) -> list[str]:
    """Return the strptime formats of a numeric date, such as 1/2/26 9:30, in each field order."""
    match = re.fullmatch(
        r"\d\d?([-./])\d\d?\1(\d\d|\d{4})( \d+:\d+)?(:\d+)?(\.\d+)?( ?[AaPp][Mm])?", text
    )
    if not match:
        return []
    separator, year, minutes, seconds, fraction, meridiem = match.groups()
    time = f" %{'I' if meridiem else 'H'}:%M" if minutes else ""
    time += (
        ":%S" * bool(seconds) + ".%f" * bool(fraction) + (f"{meridiem[:-2]}%p" if meridiem else "")
    )
    orders = ("dmy", "mdy", "ymd") if len(year) == 2 else ("dmY", "mdY")
    return [separator.join(f"%{field}" for field in order) + time for order in orders]


def recurs_in_rows(cells: Sequence[str], rows: Rows) -> bool:
    """Return whether any of `cells` occurs in `rows`, as data does and a column name does not."""
    values = {cell for row in rows for cell in row if cell.lower() not in BOOLEAN_VALUES}
    return not values.isdisjoint(cells)


def has_word_in_several_columns(rows: Rows) -> bool:
    """Items of baskets occur at varying positions; the values of a table's columns do not."""
    occurrences = {
        (cell, index)
        for row in rows
        for index, cell in enumerate(row)
        if cell.lower() not in BOOLEAN_VALUES
    }
    words = [cell for cell, _ in occurrences if not _NUMBER.fullmatch(cell)]
    return len(set(words)) < len(words)


def are_numbers(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_NUMBER.fullmatch, cells))


def _is_index_sequence(numbers: list[int]) -> bool:
    """Return whether `numbers` counts up from 0 or 1."""
    return len(numbers) > 1 and numbers[0] < 2 and numbers == [*range(numbers[0], numbers[-1] + 1)]


def _match_item_header(rows: Rows) -> tuple[int, ...] | None:
    """If `rows[0]` is a header over items, return the positions of the non-item fields."""

    def mask_digits(cell: str) -> str:
        return re.sub(r"\d+", "0", cell).lower()

    header, *body = rows
    names = [cell for cell in header if cell and not is_index_column(cell)]
    value_patterns = {mask_digits(cell) for row in body for cell in row[1:] or row}
    if not names or not body or not value_patterns.isdisjoint(map(mask_digits, names)):
        return None
    is_onehot = {cell.lower() for row in body for cell in row[1:]} <= BOOLEAN_VALUES
    if is_onehot and len(header) > 1:
        return None
    if series := find_numbered_columns(names):
        positions = tuple(index for index, cell in enumerate(header) if cell and cell not in series)
        return positions if header[0] else (*positions, 0)
    # One name over all the items, optionally preceded by id columns.
    *id_names, last_name = names
    is_ragged = any(len(row) > len(header) for row in body) or not header[-1] or len(header) == 1
    names_items = filter_names(ITEM_NAME, [last_name]) or (
        not id_names and filter_names("transactions?", [last_name])
    )
    if names_items and is_ragged and id_names == filter_names(rf"{TID_NAME}|id", id_names):
        return tuple(range(header.index(last_name)))
    return None

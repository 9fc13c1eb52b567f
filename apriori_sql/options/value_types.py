"""The value types of options, each with its validation."""

import dataclasses
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from apriori_sql.errors import OptionError
from apriori_sql.measures import MEASURES_BY_NAME

Bins = int | tuple[float, ...]  # a bin count, or the bin edges
EVERY_NUMERIC_COLUMN = ""  # the key in `bins` for a value that names no column
# Appended to the validation errors of two options that are often confused.
ERROR_HINTS = {
    "min_support": " For a number of baskets, use `min_count`.",
    "min_count": " For a fraction of the baskets, use `min_support`.",
}

_SQL_NUMBER = "TRY_CAST({value} AS DOUBLE)"


class DefaultString(str):
    """A default value, which `isinstance` distinguishes from an equal value set by the user."""

    __slots__ = ()


class LiteralColumnName(str):
    """An entry of `by` that is a column name, and is never parsed as `name=expression`."""

    __slots__ = ()


def parse_group_entry(entry: str) -> tuple[str, str | None]:
    """Split an entry of `by` into its name and its expression, which is None for a column."""
    match = re.fullmatch(r"\s*(\w[\w ]*?)\s*=\s*([^=\s].*)", entry, re.DOTALL)
    if match and not isinstance(entry, LiteralColumnName):
        return match[1], match[2]
    return str(entry), None


@dataclasses.dataclass(frozen=True)
class ValueType:
    """How an option's value is validated in Python, on the command line and in the macros."""

    # Takes the option's name and value. Returns the normalized value, or raises `OptionError`.
    validate: Callable[[str, Any], Any]
    type: type = str  # the scalar type of the command-line flag and of the macro parameter
    metavar: str | None = None
    is_list: bool = False
    # For the macros: a description of the valid values, and SQL that is true for a valid `{value}`.
    expected: str = ""
    sql_predicate: str = ""


def declare_option(value_type: ValueType, description: str, default: Any = None) -> Any:
    """Return the dataclass field for an option. `--help` and `help()` show `description`."""
    metadata = {"value_type": value_type, "description": description}
    return dataclasses.field(default=default, metadata=metadata)


def build_text_type(metavar: str) -> ValueType:
    return ValueType(_validate_text, metavar=metavar)


def build_choice_type(*choices: str) -> ValueType:
    expected = f"one of {', '.join(map(repr, choices))}"

    def validate_choice(name: str, value: Any) -> str:
        if value not in choices:
            raise _build_error(name, expected, value)
        return str(value)

    predicate = f"{{value}} IN {choices}"
    return ValueType(
        validate_choice, str, "|".join(choices), expected=expected, sql_predicate=predicate
    )


def build_list_type(element_type: ValueType) -> ValueType:
    """Return a type that accepts one value or an iterable, and removes duplicates."""

    def validate_list(name: str, value: Any) -> tuple[Any, ...]:
        elements = (element_type.validate(name, element) for element in _ensure_list(value))
        return tuple(dict.fromkeys(elements))

    return dataclasses.replace(element_type, validate=validate_list, is_list=True)


def build_integer_type(minimum: int) -> ValueType:
    expected = f"an integer of at least {minimum}"

    def validate_integer(name: str, value: Any) -> int:
        if not (_is_number(value) and value % 1 == 0 and value >= minimum):
            raise _build_error(name, expected, value, ERROR_HINTS.get(name, ""))
        if value >= 2**53:
            raise _build_error(name, "less than 2^53", value)
        return int(value)

    predicate = f"{_SQL_NUMBER} >= {minimum} AND {_SQL_NUMBER} % 1 = 0"
    return ValueType(validate_integer, int, "N", expected=expected, sql_predicate=predicate)


def build_fraction_type(*, allow_zero: bool) -> ValueType:
    expected = f"a fraction {'from 0 to 1' if allow_zero else 'greater than 0 and at most 1'}"

    def validate_fraction(name: str, value: Any) -> float:
        if not _is_number(value):
            raise _build_error(name, "a number", value)
        number = float(min(value, 1e300))  # a larger int could overflow
        if 0 < number <= 1 or (allow_zero and number == 0):
            return number
        percent_hint = f" For {number:g}% write {number / 100:g}." if 1 < number <= 100 else ""
        displayed_value = int(number) if number.is_integer() else number
        hint = percent_hint + ERROR_HINTS.get(name, "")
        raise _build_error(name, expected, displayed_value, hint)

    predicate = f"{_SQL_NUMBER} {'>=' if allow_zero else '>'} 0 AND {_SQL_NUMBER} <= 1"
    return ValueType(
        validate_fraction, float, "FRACTION", expected=expected, sql_predicate=predicate
    )


def _build_error(name: str, expected: str, value: object, hint: str = "") -> OptionError:
    return OptionError(f"`{name}` must be {expected}, not {value!r}.{hint}")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def _ensure_list(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def _validate_text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise _build_error(name, "a non-empty string", value)
    return str(value)


def _validate_non_negative_number(name: str, value: Any) -> float:
    if not (_is_number(value) and math.isfinite(value) and value >= 0):
        raise _build_error(name, NON_NEGATIVE_NUMBER.expected, value)
    return float(value)


def _validate_finite_number(name: str, value: Any) -> float:
    if not (_is_number(value) and value == value and abs(value) < 1e300):
        raise _build_error(name, FINITE_NUMBER.expected, value)
    return float(value)


def _validate_flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise _build_error(name, "True or False", value)
    return bool(value)


def _validate_item(name: str, value: Any) -> str:
    """Return the item as SQL would cast it to text."""
    if value is None:
        raise _build_error(name, "a list of items", value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _validate_character(name: str, value: Any) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(_validate_text(name, value), value)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise _build_error(name, "one ASCII character, 'tab' or 'space'", value)
    return str(character)


def _validate_encoding(name: str, value: Any) -> str:
    try:
        "".encode(_validate_text(name, value))
    except LookupError:
        expected = "the name of an encoding, such as cp1252 or utf-16"
        raise _build_error(name, expected, value) from None
    return str(value)


def _validate_bins(name: str, value: Any) -> dict[str, Bins]:
    """Accept a bin count, edges, a mapping by column, or strings: `4`, `age=4`, `age=18,65`."""
    if not isinstance(value, Mapping | str) and isinstance(value, Iterable):
        value = list(value)
        if value and all(map(_is_number, value)):
            value = {EVERY_NUMERIC_COLUMN: value}
    if not isinstance(value, Mapping):
        entries = [str(entry).rpartition("=") for entry in _ensure_list(value)]
        specs_by_column = {column: spec for column, _, spec in entries}
        if len(specs_by_column) != len(entries):
            expected = "set once per column, with comma-separated edges as in age=18,65"
            raise _build_error(name, expected, value)
        value = specs_by_column
    return {str(column): _validate_bin_spec(name, spec) for column, spec in value.items()}


def _validate_bin_spec(name: str, spec: Any) -> Bins:
    expected = "a number of bins from 2 to 1000, or a list of edges"
    if isinstance(spec, numbers.Integral) or (isinstance(spec, str) and spec.isdecimal()):
        if not 2 <= int(spec) <= 1000:
            raise _build_error(name, expected, spec)
        return int(spec)
    raw_edges = spec.split(",") if isinstance(spec, str) else spec
    try:
        edges = [float(edge) for edge in raw_edges if edge != ""]
    except TypeError, ValueError:
        edges = []
    if not edges or not all(map(math.isfinite, edges)):
        raise _build_error(name, expected, spec)
    return tuple(sorted(set(edges)))


POSITIVE_INTEGER = build_integer_type(1)
FRACTION = build_fraction_type(allow_zero=True)
POSITIVE_FRACTION = build_fraction_type(allow_zero=False)
NON_NEGATIVE_NUMBER = ValueType(
    _validate_non_negative_number,
    float,
    "NUMBER",
    expected="a non-negative number",
    sql_predicate=f"{_SQL_NUMBER} >= 0 AND isfinite({_SQL_NUMBER})",
)
FINITE_NUMBER = ValueType(
    _validate_finite_number,
    float,
    "NUMBER",
    expected="a finite number",
    sql_predicate=f"abs({_SQL_NUMBER}) < 1e300",
)
FLAG = ValueType(_validate_flag, bool)
NAME = build_text_type("NAME")
SQL_EXPRESSION = build_text_type("SQL")
COLUMN = build_text_type("COLUMN")
COLUMN_LIST = build_list_type(COLUMN)
ITEM_LIST = build_list_type(ValueType(_validate_item, metavar="ITEM"))
MEASURE_LIST = build_list_type(
    dataclasses.replace(build_choice_type(*MEASURES_BY_NAME), metavar="NAME")
)
CHARACTER = ValueType(_validate_character, metavar="CHARACTER")
ENCODING = ValueType(_validate_encoding, metavar="NAME")
BINS = ValueType(_validate_bins, metavar="[COLUMN=]N|EDGES", is_list=True)
SOURCE = ValueType(lambda _, value: value, metavar="SOURCE")  # validated when it is opened
CUSTOMER = ValueType(
    lambda name, value: False if value is False else _validate_text(name, value), metavar="COLUMN"
)
NULL_MODEL = build_choice_type("basket_size", "independence")

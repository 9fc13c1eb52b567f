"""The values that can be bound to a step's `$parameter`, and operators on them.

In a Python call, an option is a Python value. In a macro, it is a `Sql` expression over a macro
parameter. The operators here accept both: they evaluate Python values immediately, and otherwise
return SQL. A phase that Python and the macros share is therefore written once.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

_IDENTIFIER_PATTERN = r'"(?:[^"]|"")+"|[^."]+'


class Sql(str):
    """SQL text, which is inserted verbatim. Any other `str` is rendered as a string literal."""

    __slots__ = ()


class Argument(Sql):
    """An expression over the macro parameter `parameter`, NULL exactly when that is NULL."""

    parameter: str

    @classmethod
    def from_parameter(cls, parameter: str, expression: str) -> Argument:
        argument = cls(expression)
        argument.parameter = parameter
        return argument


@dataclass(frozen=True)
class TextList:
    """A `VARCHAR[]` value. If `values` is None, it is a NULL of that type."""

    values: Sequence[str] | None = None


@dataclass(frozen=True)
class DeferredColumns:
    """A column list that depends on a macro's arguments.

    `text` is a SQL expression that evaluates to the SQL text of the list.
    """

    text: str


type Value = Sql | str | int | float | bool | TextList | DeferredColumns | Sequence[Value] | None
# A `Sql` condition is a non-empty string, so `if condition:` is always true for it.
type Condition = bool | Sql


def is_set(value: Value) -> Condition:
    """Test that `value` is not None, or in SQL not NULL."""
    if isinstance(value, Sql):
        # DuckDB copies a macro's body on every call, so prefer the shorter expression.
        return Sql(f"({value.parameter if isinstance(value, Argument) else value} IS NOT NULL)")
    return (value.values if isinstance(value, TextList) else value) is not None


def is_equal(value: Value, constant: str) -> Condition:
    """Test `value == constant`. `constant` is not escaped, so it must not be user input."""
    return Sql(f"({value} = '{constant}')") if isinstance(value, Sql) else value == constant


def is_greater(value: Value, bound: Value) -> Condition:
    if isinstance(value, int | float) and isinstance(bound, int | float):
        return value > bound
    return Sql(f"({value} > {bound})")


def add_values(left: Value, right: Value) -> Value:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    return Sql(f"({left} + {right})")


def if_else[T, U](condition: Condition, then: T, otherwise: U) -> T | U | Sql:
    """Select one of two numbers, booleans or SQL expressions. Strings are not quoted."""
    if isinstance(condition, Sql):
        return Sql(f"(CASE WHEN {condition} THEN {then} ELSE {otherwise} END)")
    return then if condition else otherwise


def negate_condition(condition: Condition) -> Condition:
    return Sql(f"(NOT {condition})") if isinstance(condition, Sql) else not condition


def all_of(*conditions: Condition) -> Condition:
    if not all(conditions):
        return False
    sql_conditions = [condition for condition in conditions if isinstance(condition, Sql)]
    return Sql(f"({' AND '.join(sql_conditions)})") if sql_conditions else True


def any_of(*conditions: Condition) -> Condition:
    if True in conditions:
        return True
    sql_conditions = [condition for condition in conditions if isinstance(condition, Sql)]
    return Sql(f"({' OR '.join(sql_conditions)})") if sql_conditions else False


def join_with_commas(fragments: Iterable[str]) -> Sql:
    return Sql(", ".join(fragments))


def columns_if(*cases: tuple[Condition, str]) -> Sql | DeferredColumns:
    """Build a column list from the `(condition, columns)` pairs whose condition is true.

    `columns` is not escaped, so it must not contain a single quote.
    """
    if not any(isinstance(condition, Sql) for condition, _ in cases):
        return join_with_commas(columns for condition, columns in cases if condition)
    expressions = join_with_commas(
        f"CASE WHEN {condition} THEN '{columns}' END" for condition, columns in cases
    )
    return DeferredColumns(f"concat_ws(', ', {expressions})")


def split_name(name: str, fold: Callable[[str], str] = str) -> tuple[str, ...]:
    """Split a qualified table name into its identifiers.

    An identifier needs double quotes only if it contains a dot or a double quote. `fold` converts
    the letter case of unquoted identifiers. A `name` that does not parse is one identifier.
    """
    if not re.fullmatch(rf"(?:{_IDENTIFIER_PATTERN})(?:\.(?:{_IDENTIFIER_PATTERN}))*", name):
        return (name,)
    return tuple(
        identifier[1:-1].replace('""', '"') if identifier[0] == '"' else fold(identifier)
        for identifier in re.findall(_IDENTIFIER_PATTERN, name)
    )

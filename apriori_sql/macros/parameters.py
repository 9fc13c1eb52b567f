"""The named parameters of a macro: their declarations, validation and values, all as SQL."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.options.input import InputOptions
from apriori_sql.options.value_types import ERROR_HINTS
from apriori_sql.sqlgen import Argument, Condition, Sql

format_literal = DIALECT.format_literal

_SQL_TYPES = {int: "BIGINT", bool: "BOOLEAN", str: "VARCHAR"}
# A macro cannot infer column names, so these parameters have defaults that the options lack.
_DEFAULT_COLUMNS = {"tid": "tid", "item": "item", "time": "time"}
_SQL_KEYWORDS = ("by", "within", "time")


@dataclasses.dataclass(frozen=True)
class Parameters:
    """Maps each option name to SQL for the argument, cast to its type, with its default applied."""

    _fields: Mapping[str, dataclasses.Field[Any]]
    values: Mapping[str, Sql]

    @classmethod
    def from_options(cls, options_class: type[InputOptions], names: Sequence[str]) -> Self:
        all_fields = {field.name: field for field in dataclasses.fields(options_class)}
        fields = {name: all_fields[name] for name in names}
        return cls(fields, {name: _render_value(field) for name, field in fields.items()})

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def __getitem__(self, name: str) -> Sql:
        """Return the value of `name`, or NULL if the macro has no such parameter."""
        return self.values.get(name, Sql("NULL"))

    def enable_if(self, condition: Condition, *names: str) -> Self:
        """Return a copy in which `names` are NULL, or FALSE for flags, unless `condition` holds."""
        values = dict(self.values)
        for name in names:
            disabled = "FALSE" if self._fields[name].default is False else "NULL"
            values[name] = Sql(f"CASE WHEN {condition} THEN {self[name]} ELSE {disabled} END")
        return dataclasses.replace(self, values=values)

    def render_declarations(self) -> str:
        """Return the `name := default` list for CREATE MACRO."""
        defaults: dict[str, Any] = {
            name: _DEFAULT_COLUMNS.get(name, None if field.default == () else field.default)
            for name, field in self._fields.items()
        }
        return ",\n  ".join(
            f"{_quote_keyword(name)} := {format_literal(value)}" for name, value in defaults.items()
        )

    def render_forwarded_arguments(self) -> str:
        """Return the `name := name` list that passes every parameter to another macro."""
        return ",\n  ".join(f"{name} := {name}" for name in map(_quote_keyword, self._fields))

    def build_checks(self) -> list[tuple[str, str]]:
        """Return pairs of SQL: a condition that is true for an invalid value, and its message."""
        checks = []
        for name, field in self._fields.items():
            value_type = field.metadata["value_type"]
            if not value_type.sql_predicate:
                continue
            if value_type.is_list:
                is_valid_element = value_type.sql_predicate.format(value="x")
                is_valid = f"list_bool_and([{is_valid_element} FOR x IN {self[name]}])"
            else:
                is_valid = value_type.sql_predicate.format(value=name)
            # `is_valid` is NULL for an empty list, which is valid, and for a failed cast.
            is_invalid = f"{name} IS NOT NULL AND NOT coalesce({is_valid}, {value_type.is_list})"
            prefix = format_literal(f"{name} must be {value_type.expected}, not ")
            suffix = format_literal("." + ERROR_HINTS.get(name, "").replace("`", ""))
            checks.append((is_invalid, f"{prefix} || CAST({name} AS VARCHAR) || {suffix}"))
        return checks


def cast_to_text_list(parameter: str) -> Sql:
    """Return SQL that converts a list or a single value to `VARCHAR[]`."""
    return Sql(
        f"(CASE WHEN {parameter} IS NULL OR typeof({parameter}) LIKE '%]'"
        f" THEN TRY_CAST(CAST({parameter} AS VARCHAR) AS VARCHAR[])"
        f" ELSE [CAST({parameter} AS VARCHAR)] END)"
    )


def _render_value(field: Any) -> Sql:
    value_type, parameter = field.metadata["value_type"], _quote_keyword(field.name)
    if value_type.is_list:
        return Argument.from_parameter(parameter, cast_to_text_list(parameter))
    if value_type.type is float:
        # Cast through VARCHAR, because a direct cast of a long DECIMAL is not correctly rounded.
        value = f"CAST(CAST({parameter} AS VARCHAR) AS DOUBLE)"
    else:
        value = f"CAST({parameter} AS {_SQL_TYPES[value_type.type]})"
    if field.default is None:
        return Argument.from_parameter(parameter, value)
    return Sql(f"coalesce({value}, {format_literal(field.default)})")


def _quote_keyword(name: str) -> str:
    return DIALECT.quote_identifier(name) if name in _SQL_KEYWORDS else name

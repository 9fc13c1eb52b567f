"""The declaration of a table macro, and its CREATE MACRO statement."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.macros.load import Sources, read_sources
from apriori_sql.macros.parameters import Parameters, format_literal
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.input import InputOptions
from apriori_sql.sqlgen import CtePipeline, Sql, Table, is_equal

# The input options that every macro accepts.
INPUT_PARAMETERS = (
    *("tid", "item", "by", "exclude"),
    *("max_basket_size", "ignore_case", "taxonomy", "weight", "catalog_key"),
)
# The `Macro.checks` of every macro that runs a search.
SEARCH_CHECKS = (
    (
        "min_support IS NULL AND min_count IS NULL",
        "A threshold is required, such as min_support := 0.01 or min_count := 20.",
    ),
    ("min_length > max_length", "min_length must not exceed max_length."),
)


@dataclass(frozen=True)
class Call:
    """The argument of `Macro.body`: the state from which a macro's SELECT is built."""

    db: CtePipeline
    parameters: Parameters
    sources: Sources
    tuning: Tuning


@dataclass(frozen=True)
class Macro:
    """A table macro with its own body."""

    name: str
    options: type[InputOptions]  # declares the types and defaults of `parameters`
    parameters: tuple[str, ...]  # the options that are exposed as named parameters
    body: Callable[[Call], Table]
    arguments: tuple[str, ...] = ("source",)  # the positional parameters
    checks: Sequence[tuple[str, str]] = ()  # (SQL that is true for an invalid call, error message)

    def render_definition(self, create_clause: str, tuning: Tuning) -> str:
        db = CtePipeline(DIALECT)
        parameters = Parameters.from_options(self.options, self.parameters)
        sources = read_sources(db, parameters, self.checks)
        select = db.render_select(self.body(Call(db, parameters, sources, tuning)))
        return _render_create_macro(create_clause, self.name, self.arguments, parameters, select)


@dataclass(frozen=True)
class PartOf:
    """A macro that calls `whole` with a constant for its last positional parameter, `part`.

    Several macros can share one body this way, which the script then contains only once.
    """

    name: str
    whole: Macro
    part: str
    parameters: tuple[str, ...]

    def render_definition(self, create_clause: str, tuning: Tuning) -> str:
        parameters = Parameters.from_options(self.whole.options, self.parameters)
        positional_names = self.whole.arguments[:-1]
        arguments = ",\n  ".join(
            [*positional_names, format_literal(self.part), parameters.render_forwarded_arguments()]
        )
        select = f"FROM {self.whole.name}(\n  {arguments}\n)"
        return _render_create_macro(create_clause, self.name, positional_names, parameters, select)

    def to_standalone_macro(self) -> Macro:
        """Return a copy of `whole` with this macro's name, and with `part` as a default.

        Permanent macros need this form: a macro in an attached database cannot resolve another.
        """
        *positional_names, part_parameter = self.whole.arguments
        arguments = (*positional_names, f"{part_parameter} := {format_literal(self.part)}")
        return dataclasses.replace(self.whole, name=self.name, arguments=arguments)


def choose_part(db: CtePipeline, parts: Mapping[str, Table]) -> Table:
    """Return the table whose key equals the macro argument `part`, or else the last table."""
    (name, table), *other_parts = parts.items()
    if not other_parts:
        return table
    otherwise = choose_part(db, dict(other_parts))
    return db.apply_if(is_equal(Sql("part"), name), lambda: table, otherwise)


def _render_create_macro(
    create_clause: str,
    name: str,
    positional_names: Sequence[str],
    parameters: Parameters,
    select: str,
) -> str:
    declarations = ",\n  ".join([*positional_names, parameters.render_declarations()])
    return f"{create_clause} {name}(\n  {declarations}\n) AS TABLE\n{select};\n"

"""Click options. The flags for library options are generated from the option dataclasses."""

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from apriori_sql.options.input import InputOptions

_FILE_PATH = click.Path(dir_okay=False, path_type=Path)


def build_flag(*names: str, **settings: Any) -> click.Option:
    """Build a single-value flag that rejects conflicting values. Click would use the last one."""

    def get_single_value(_: click.Context, flag: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            hint = " Join the conditions with AND." if flag.name == "where" else ""
            raise click.UsageError(f"{flag.opts[-1]} takes one value, but has {len(values)}.{hint}")
        return values[0] if values else None

    return click.Option(names, multiple=True, callback=get_single_value, **settings)


def build_boolean_flag(name: str, help_text: str) -> click.Option:
    return click.Option([name], is_flag=True, help=help_text)


def build_explain_limit_flag(default: str) -> click.Option:
    help_text = f"The maximum number of lines per outcome. [default: {default}]"
    return build_flag("--limit", type=click.IntRange(1), metavar="N", help=help_text)


def build_report_path_flag(default: Path) -> click.Option:
    help_text = f"The file to write. [default: {default}]"
    return build_flag("-o", "--output", type=_FILE_PATH, help=help_text)


def build_option_flags(
    options_class: type[InputOptions], excluded_options: Collection[str]
) -> list[click.Option]:
    fields = dataclasses.fields(options_class)
    flags = [_build_option_flag(field) for field in fields if field.name not in excluded_options]
    if any(flag.name == "customer" for flag in flags):
        flags.append(build_boolean_flag("--no-customer", "Do not infer a customer column."))
    return flags


def _build_option_flag(field: dataclasses.Field[Any]) -> click.Option:
    option_type, help_text = field.metadata["value_type"], field.metadata["description"]
    long_name = f"--{field.name.replace('_', '-')}"
    if option_type.type is bool:
        return build_boolean_flag(long_name, help_text)
    names = [long_name, f"-{field.name}"] if len(field.name) == 1 else [long_name]
    is_repeatable = option_type.is_list or field.name == "item"
    if is_repeatable:
        help_text += " Repeatable."
    if field.default:
        help_text += f" [default: {field.default}]"
    settings = {"type": option_type.type, "metavar": option_type.metavar, "help": help_text}
    if is_repeatable:
        return click.Option(names, multiple=True, **settings)
    return build_flag(*names, **settings)


CONNECTION_FLAGS = (
    build_flag(
        "--db",
        metavar="FILE|URL",
        help="A DuckDB file, ducklake:..., postgresql://..., sc://... or spark:MASTER.",
    ),
    build_flag(
        "--memory-limit", metavar="SIZE", help="Spill to disk above this size, such as 2GB."
    ),
    build_flag(
        "--threads", type=click.IntRange(1), metavar="N", help="The maximum number of threads."
    ),
)

# The fields of `OutputOptions`.
OUTPUT_FLAGS = (
    build_flag(
        "--format",
        type=click.Choice(("table", "csv", "json")),
        help="[default: table on a terminal, else csv]",
    ),
    build_flag("-o", "--output", type=_FILE_PATH, help="Write a .csv, .json or .parquet file."),
    build_flag("--into", metavar="TABLE", help="Write a table in the database."),
    build_boolean_flag("--replace", "Allow --into to overwrite a table."),
    click.Option(
        ["--sort"],
        multiple=True,
        metavar="COLUMN[:asc|:desc]",
        help="Sort by this column, best value first. Repeatable.",
    ),
    build_flag("--limit", type=click.IntRange(0), metavar="N", help="Output at most N rows."),
    build_boolean_flag("--flat", "Output each list as text, such as tea + jam."),
)

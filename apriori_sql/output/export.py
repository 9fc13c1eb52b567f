"""Export of result rows to files and pandas, and conversion of their list columns to text."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import render_casts, render_exact_columns
from apriori_sql.errors import AprioriError, EngineError, OptionError, SaveError
from apriori_sql.sources.source import Origin
from apriori_sql.sqlgen import Dialect, Sql, join_with_commas

type Sides = Literal["text", "tuple", "frozenset"]

_CONTAINER_TYPES: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "frozenset": frozenset}
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER true",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet",
}
# The characters that start a spreadsheet formula, and the quote that escapes them.
_FORMULA_PREFIXES = "-+=@\t\r'"
# Matches the integer types, and their lists, that DuckDB rounds to float64 for pandas.
_WIDE_INTEGER_TYPE = re.compile(r"(U?HUGEINT|DECIMAL\((1[6-9]|[23]\d),0\))(\[\])*")

# PostgreSQL has no nested lists and stores sequences as JSON. These templates convert that to text.
_JSON_ITEMS_TO_TEXT = (
    "(SELECT string_agg(items.item, ' + ' ORDER BY items.item_index)"
    " FROM jsonb_array_elements_text({}) WITH ORDINALITY AS items(item, item_index))"
)
_JSON_STEPS_TO_TEXT = (
    f"(SELECT string_agg({_JSON_ITEMS_TO_TEXT.format('steps.step')}, ' → '"
    " ORDER BY steps.step_index)"
    " FROM jsonb_array_elements({}) WITH ORDINALITY AS steps(step, step_index))"
)


# Files


def infer_file_format(path: Path) -> str:
    """Return the format for the extension of `path`, and check that its directory exists."""
    file_format = path.suffix.lower().removeprefix(".")
    if file_format not in _COPY_OPTIONS:
        raise OptionError(f"`output` ({str(path)!r}) must end in .csv, .json or .parquet.")
    if not path.parent.is_dir():
        raise SaveError(f"The directory {str(path.parent)!r} does not exist; create it first.")
    return file_format


@contextlib.contextmanager
def replace_atomically(path: Path, origin: Origin) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` if the block succeeds.

    If `path` is a symbolic link, the link's target is replaced.
    """
    if origin.includes_file(path):
        raise SaveError(f"{str(path)!r} is a source of this result; write to a different path.")
    if path.exists() and not origin.has_baskets:
        raise SaveError(
            f"No basket was read, so {str(path)!r} was not overwritten; check the source."
        )
    try:
        target = Path(os.path.realpath(path, strict=os.path.ALLOW_MISSING))
        if path.exists() and not target.is_file():
            raise SaveError(f"{str(path)!r} cannot be written: it is not a regular file.")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".apriori_sql_") as directory:
            temporary_path = Path(directory, "output")
            yield temporary_path
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        raise SaveError(f"{str(path)!r} cannot be written: {error.strerror}.") from error
    except EngineError as error:
        raise SaveError(f"{str(path)!r} cannot be written: {error}") from error


def copy_to_file(engine: Engine, select: str, file_format: str, path: Path) -> None:
    """Write the rows of `select` to `path`. `engine` must be DuckDB."""
    dialect, column_types = engine.dialect, engine.get_column_types(select)
    if file_format == "parquet":
        expressions = render_exact_columns(column_types.items())
    else:
        encode_column = _encode_csv_column if file_format == "csv" else _encode_json_column
        expressions = join_with_commas(
            encode_column(dialect, name, column_type) for name, column_type in column_types.items()
        )
    select = f"SELECT {expressions} FROM ({select})"
    engine.execute(
        f"COPY ({select}) TO {dialect.format_literal(str(path))} ({_COPY_OPTIONS[file_format]})"
    )


def _encode_csv_column(dialect: Dialect, name: str, column_type: str) -> str:
    """Encode lists as JSON, and prefix a quote to text that a spreadsheet would evaluate."""
    column = dialect.quote_identifier(name)
    header = dialect.quote_identifier("'" + name if name[0] in _FORMULA_PREFIXES else name)
    if column_type.endswith("]"):
        return f"to_json({column}) AS {header}"
    if column_type.startswith(("VARCHAR", "ENUM", "BLOB")):
        pattern = dialect.format_literal(f"^([{_FORMULA_PREFIXES}])")
        return rf"regexp_replace(CAST({column} AS VARCHAR), {pattern}, '''\1') AS {header}"
    return f"{column} AS {header}"


def _encode_json_column(dialect: Dialect, name: str, column_type: str) -> str:
    """Encode non-finite doubles as strings, because JSON numbers cannot represent them."""
    column = dialect.quote_identifier(name)
    if column_type != "DOUBLE":
        return column
    as_string = f"to_json(CAST(to_json({column}) AS VARCHAR))"
    return f"CASE WHEN isfinite({column}) THEN to_json({column}) ELSE {as_string} END AS {column}"


# Lists as text


def flatten_lists(engine: Engine, select: str) -> str:
    """Wrap `select` to convert each list column to text, such as `tea + jam → cake`.

    If a list column has a label column, the text uses the labels and the label column is removed.
    """
    column_types, dialect = engine.get_column_types(select), engine.dialect
    json_templates = {} if engine.supports_nested_lists else _get_json_templates(column_types)
    label_columns = {
        name: label_column
        for name, label_column in find_label_columns(column_types).items()
        if name in json_templates or _get_list_depth(column_types[name])
    }

    def convert_column(name: str) -> str:
        input_name = label_columns.get(name, name)
        column = dialect.quote_identifier(input_name)
        if name in json_templates:
            return json_templates[name].format(column)
        return _convert_list_to_text(dialect, column, _get_list_depth(column_types[input_name]))

    expressions = join_with_commas(
        f"{convert_column(name)} AS {dialect.quote_identifier(name)}"
        for name in column_types
        if name not in label_columns.values()
    )
    return f"SELECT {expressions} FROM ({select}) AS unflattened"


def find_label_columns(column_types: Mapping[str, str]) -> dict[str, str]:
    """Map the name of each item column that has labels to the name of its label column."""
    return {
        name: name + suffix
        for name in column_types
        for suffix in ("_labels", "_label")
        if name + suffix in column_types
    }


def _get_json_templates(column_types: Mapping[str, str]) -> dict[str, str]:
    """Map each JSON column of a sequence result to the template that converts it to text."""
    if {"sequence", "steps"} <= column_types.keys():
        return {"sequence": _JSON_STEPS_TO_TEXT}
    has_rules = {"antecedent", "consequent"} <= column_types.keys()
    if has_rules and not _get_list_depth(column_types["antecedent"]):
        return {"antecedent": _JSON_STEPS_TO_TEXT, "consequent": _JSON_ITEMS_TO_TEXT}
    return {}


def _get_list_depth(column_type: str) -> int:
    """Return 0 for a scalar type, 1 for a list, and 2 for a list of lists."""
    return 1 + _get_list_depth(column_type.removesuffix("[]")) if column_type.endswith("[]") else 0


def _convert_list_to_text(dialect: Dialect, column: Sql, list_depth: int) -> Sql:
    if list_depth == 0:
        return column
    items_template = "array_to_string(CAST({} AS VARCHAR[]), ' + ')"
    if list_depth == 1:
        return dialect.render_fragment(items_template.format("$list"), list=column)
    step_texts = f"list_transform($list, lambda step: {items_template.format('step')})"
    return dialect.render_fragment(f"array_to_string({step_texts}, ' → ')", list=column)


# pandas


def check_sides(sides: str) -> None:
    if sides not in ("text", *_CONTAINER_TYPES):
        raise OptionError(f"`sides` must be 'text', 'tuple' or 'frozenset', not {sides!r}.")


def fetch_dataframe(engine: Engine, select: str, sides: Sides) -> Any:
    """Return the rows of a DuckDB `select` as a pandas DataFrame of hashable values."""
    try:
        import pandas as pd  # type: ignore[import-untyped, import-not-found, unused-ignore]
    except ImportError as error:
        raise AprioriError("to_pandas requires pandas: pip install pandas") from error
    if sides == "text":
        select = flatten_lists(engine, select)

    def convert_value(value: Any, list_depth: int, is_integer: bool) -> Any:
        if value is None or value is pd.NA or isinstance(value, float):  # NaN is missing text
            return None
        if not list_depth:
            return int(value)
        elements = value.tolist() if hasattr(value, "tolist") else value
        if list_depth > 1 or is_integer:
            elements = (convert_value(element, list_depth - 1, is_integer) for element in elements)
        # The steps of a sequence are ordered, so they are always a tuple.
        return tuple(elements) if list_depth > 1 else _CONTAINER_TYPES[sides](elements)

    column_types = engine.get_column_types(select)
    # Wide integers are transferred as text.
    transfer_types = {
        name: "VARCHAR" + "[]" * _get_list_depth(column_type)
        for name, column_type in column_types.items()
        if _WIDE_INTEGER_TYPE.fullmatch(column_type)
    }
    frame = engine.create_relation(f"SELECT {render_casts(transfer_types)} FROM ({select})").df()
    for name, column_type in column_types.items():
        list_depth, is_integer = _get_list_depth(column_type), name in transfer_types
        if list_depth or is_integer:
            values = [convert_value(value, list_depth, is_integer) for value in frame[name]]
            frame[name] = pd.Series(values, dtype=object).infer_objects()
    return frame

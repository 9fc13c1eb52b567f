"""Formatting of result values for terminals, notebooks and reports."""

import html
import json
import math
import re
from collections.abc import Iterable, Mapping

from apriori_sql.engines.base import Engine, Row
from apriori_sql.sqlgen import Dialect, join_with_commas

# Control characters, line separators and bidirectional formatting characters.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_ITEMSET_SEPARATOR = re.compile(",")
_SEQUENCE_SEPARATOR = re.compile(r"→|(^|\s)\+(\s|$)")
_MIN_P_VALUE = 1e-300


class _PValue(float):
    """A p-value. A value of 0 is an underflow, so it is displayed as an upper bound."""


class _SequenceStep(list[str]):
    """The simultaneous items of one step of a sequence."""


def escape_control_characters(text: str) -> str:
    return _CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def fetch_display_rows(engine: Engine, select: str, column_types: Mapping[str, str]) -> list[Row]:
    """Fetch the columns in `column_types` from a DuckDB `select`, as input for `format_value`."""
    expressions = join_with_commas(
        _cast_for_display(engine.dialect, name, column_type)
        for name, column_type in column_types.items()
    )
    wrapper_classes = [_get_wrapper_class(name, column_types) for name in column_types]
    return [
        tuple(
            wrapper_class(value) if wrapper_class and value is not None else value
            for wrapper_class, value in zip(wrapper_classes, row, strict=True)
        )
        for row in engine.fetch_rows(f"SELECT {expressions} FROM ({select})")
    ]


def _cast_for_display(dialect: Dialect, name: str, column_type: str) -> str:
    """Cast every type except DOUBLE to text, preserving up to two levels of list nesting."""
    column = dialect.quote_identifier(name)
    if column_type == "DOUBLE":
        return column
    list_depth = 2 if column_type.endswith("[][]") else int(column_type.endswith("[]"))
    return f"CAST({column} AS VARCHAR{'[]' * list_depth})"


def _get_wrapper_class(name: str, column_types: Mapping[str, str]) -> type | None:
    """Return the class that selects a column's format when its SQL type is not sufficient."""
    if name == "p_value" and column_types[name] == "DOUBLE":
        return _PValue
    is_sequence_rule = column_types.get("antecedent") == column_types.get("consequent", "") + "[]"
    if is_sequence_rule and name in ("consequent", "consequent_labels"):
        return _SequenceStep
    return None


def format_value(value: object) -> str:
    """Format a number, a string, an itemset (a list) or a sequence (a list of lists)."""
    if value is None:
        return ""
    if isinstance(value, _SequenceStep):
        return _format_sequence([value])
    if isinstance(value, list):
        if value and all(isinstance(element, list) for element in value):
            return _format_sequence(value)
        return ", ".join(_format_item(item, _ITEMSET_SEPARATOR) for item in value)
    if isinstance(value, _PValue) and value < _MIN_P_VALUE:
        return f"<{_MIN_P_VALUE}"
    if isinstance(value, float) and math.isfinite(value):
        return _format_float(value)
    return escape_control_characters(str(value))


def _format_float(value: float) -> str:
    if abs(value) >= 1000:
        return f"{value:,.2f}"
    if 0 < abs(value) < 0.001:
        return f"{value:.3g}"
    return f"{value:.4f}" if abs(value) < 0.1 else f"{value:.3f}"


def _format_sequence(steps: list[list[str]]) -> str:
    return " → ".join(
        " + ".join(_format_item(item, _SEQUENCE_SEPARATOR) for item in step) for step in steps
    )


def _format_item(item: object, separator: re.Pattern[str]) -> str:
    """Quote an item that is blank, or that contains `separator` or a double quote."""
    text = str(item)
    if separator.search(text) or '"' in text or not text.strip():
        text = json.dumps(text, ensure_ascii=False)
    return escape_control_characters(text)


def format_html_table(column_names: Iterable[str], rows: list[Row], notes: Iterable[str]) -> str:
    """Return the HTML that a notebook displays: a paragraph of `notes` and a table of `rows`."""
    header = "".join(f"<th>{html.escape(name)}</th>" for name in column_names)
    body = "".join(
        "<tr>" + "".join(f"<td>{html.escape(format_value(value))}</td>" for value in row) + "</tr>"
        for row in rows
    )
    paragraph = html.escape(" ".join(notes).replace("`", ""))
    # The CSS classes prevent MathJax from interpreting dollar signs in items.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{paragraph}</p>'
        f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>"
    )

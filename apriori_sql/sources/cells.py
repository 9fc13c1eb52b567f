"""SQL fragments that read, normalize, split and validate the cells of a source."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, field

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.options.value_types import Bins
from apriori_sql.sources.source import Source
from apriori_sql.sqlgen import Dialect, Sql, Value, join_with_commas

TRUE_VALUES = ("1", "1.0", "1.00", "1,0", "true", "t", "yes", "y", "x")
FALSE_VALUES = (
    "0",
    "0.0",
    "0.00",
    "0,0",
    "false",
    "f",
    "no",
    "n",
    "?",
    "-",
    "na",
    "n/a",
    "nan",
    "",
)
BOOLEAN_VALUES = frozenset((*TRUE_VALUES, *FALSE_VALUES))

MISSING_VALUE_PATTERN = r"(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n"  # noqa: RUF001
_PADDED_MISSING_VALUE_PATTERN = rf"[\s\p{{Zs}}]*(?:{MISSING_VALUE_PATTERN})[\s\p{{Zs}}]*"

# Full-width letters and digits, the typographic apostrophe and dashes, and their ASCII forms.
_ALPHANUMERICS = string.ascii_letters + string.digits
VARIANT_CHARACTERS = "".join(chr(ord(c) + 0xFEE0) for c in _ALPHANUMERICS) + "\u2019\u2013\u2014"
ASCII_CHARACTERS = _ALPHANUMERICS + "'--"

LIST_LITERAL_PATTERN = (
    r"""(?s)^(?:frozenset\()?[\[({](?:['"].*['"]|[\d, ]*|np\..*\)),?[\])}]\)?$"""
    r"|^(?:frozen)?set\(\)$|^\{[^{}]*\}$|^\[[^\[\]]*\]$"
)
_STRING_LITERAL_PATTERN = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


@dataclass
class CellSql:
    """Builds SQL for the cells of one source, and collects the checks to run on each row."""

    engine: Engine
    source: Source
    options: InputOptions
    # Each expression is an error message for an invalid row, and NULL for a valid one.
    row_checks: list[Sql] = field(default_factory=list)

    @property
    def dialect(self) -> Dialect:
        return self.engine.dialect

    def render_fragment(self, template: str, /, **values: Value) -> Sql:
        return self.dialect.render_fragment(template, **values)

    def read_raw(self, column: str) -> Sql:
        if column in self.source.column_errors:
            raise SourceError(self.source.column_errors[column])
        cell = self.dialect.quote_identifier(self.source.text_aliases.get(column, column))
        if self.source.nan_is_null and self.source.columns[column] in ("FLOAT", "DOUBLE"):
            return Sql(f"nullif({cell}, 'NaN')")
        return cell

    def read_value(self, column: str) -> Sql:
        """Like `read_raw`, but text from a file is normalized."""
        cell = self.read_raw(column)
        is_text = self.source.is_text and self.source.columns[column] == "VARCHAR"
        return normalize_text(self.dialect, cell) if is_text else cell

    def read_key(self, column: str) -> Sql:
        """Read a tid or customer. NaN, and a missing-value marker in a text file, are NULL."""
        value, sql_type = self.read_value(column), self.source.columns[column]
        if sql_type in ("FLOAT", "DOUBLE"):
            return Sql(f"nullif({value}, CAST('NaN' AS {self.dialect.translate_type(sql_type)}))")
        if self.source.is_text and sql_type == "VARCHAR":
            return nullify_missing_key(self.read_raw(column), value)
        return value

    def read_tid(self, columns: Sequence[str]) -> Sql:
        """Without columns, each row is a basket. A composite tid is NULL if any part is NULL."""
        if not columns:
            return self.render_fragment("row_id()")
        parts = {name: self.read_key(name) for name in columns}
        if len(parts) == 1:
            return parts[columns[0]]
        is_complete = " AND ".join(f"{cell} IS NOT NULL" for cell in parts.values())
        return Sql(f"CASE WHEN {is_complete} THEN {self.engine.render_key(parts)} END")

    def cast_to_text(self, value: Sql) -> Sql:
        """Cast to text that compares and sorts identically on every engine."""
        return self.engine.render_sortable_item(
            Sql(f"CAST({value} AS {self.dialect.text})"), "VARCHAR"
        )

    def fold_case(self, item: Sql, item_type: str = "VARCHAR") -> Sql:
        if self.options.ignore_case and item_type.startswith(("VARCHAR", "ENUM")):
            return self.render_fragment("lower(CAST($item AS VARCHAR))", item=item)
        return item

    def add_row_check(self, is_invalid: Sql, prefix: str, value: Sql, suffix: str) -> None:
        """Fail the scan on a row where `is_invalid`, with a message that quotes `value`."""
        self.row_checks.append(
            self.render_fragment(
                "CASE WHEN $is_invalid THEN $prefix || to_json(left($value, 80)) || $suffix END",
                is_invalid=is_invalid,
                prefix=prefix,
                value=Sql(f"CAST({value} AS VARCHAR)"),
                suffix=suffix,
            )
        )


def is_numeric(sql_type: str) -> bool:
    pattern = r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*\)"
    return bool(re.fullmatch(pattern, sql_type))


def is_index_column(name: str) -> bool:
    """Return whether `name` is what pandas or DuckDB calls an unnamed first column."""
    return bool(re.fullmatch(r"column0+|Unnamed: 0|__index_level_0__", name))


def normalize_text(dialect: Dialect, text: Sql) -> Sql:
    """Trim `text`, convert it to NFC with a binary collation, and map empty text to NULL."""
    # trim() with a character list is slow, and its default list lacks only the tab.
    return dialect.render_fragment(
        """nullif(nfc_normalize(CASE
          WHEN contains($text, chr(9)) THEN regexp_replace($text, $outer_whitespace, '', 'g')
          ELSE trim($text)
        END), '') COLLATE "binary" """,
        text=text,
        outer_whitespace=r"^[\s\p{Zs}]+|[\s\p{Zs}]+$",
    )


def nullify_missing_key(cell: Sql, key: Sql) -> Sql:
    """Return `key`, or NULL if its `cell` is a missing-value marker and not a name such as Nat."""
    return DIALECT.render_fragment(
        """CASE WHEN NOT regexp_full_match($cell, $marker) THEN $key
          WHEN trim($cell) IN ('Na', 'Nan', 'Nat') THEN trim($cell) END""",
        cell=cell,
        key=key,
        marker=_PADDED_MISSING_VALUE_PATTERN,
    )


def parse_list_literal(text: Sql) -> Sql:
    """Parse a list in JSON, DuckDB, Python, NumPy or arules syntax to VARCHAR[], or else NULL."""
    body = DIALECT.render_fragment(
        r"""regexp_replace(
          regexp_replace(regexp_extract($text, $brackets, 1), ',\s*$', ''), $scalar, '\1', 'g')""",
        text=text,
        brackets=r"(?s)^\s*(?:(?:frozen)?set\(\{?|[\[({])(.*?)(?:\}\)|[\])}])\s*$",
        scalar=rf"\bnp\.\w+\(({_STRING_LITERAL_PATTERN}|[-\d.]+)\)",
    )
    # NumPy writes no commas. DuckDB would read Python's `\xa0` as `xa0`.
    return DIALECT.render_fragment(
        """coalesce(TRY_CAST(TRY_CAST($text AS JSON) AS VARCHAR[]), CASE
          WHEN NOT regexp_matches($text, $opening) THEN NULL
          WHEN regexp_matches(replace($body, $backslashes, ''), $escape) THEN NULL
          WHEN regexp_full_match($body, $no_commas) THEN TRY_CAST(
            '[' || array_to_string(regexp_extract_all($body, $token), ',') || ']' AS VARCHAR[])
          ELSE TRY_CAST('[' || $body || ']' AS VARCHAR[]) END)""",
        text=text,
        body=body,
        opening=r"^\s*(?:(?:frozen)?set)?[\[({]",
        backslashes="\\\\",
        escape=r"\\[xuUtnr]",
        no_commas=rf"(?:\s*{_STRING_LITERAL_PATTERN})+\s*|[-\d.\s]*\d\.?\s*",
        token=rf"{_STRING_LITERAL_PATTERN}|[-\d.]+",
    )


def split_text(cells: CellSql, text: Sql, separator: str) -> Sql:
    """Split `text` at each `separator` that is outside double quotes."""
    escaped = rf"\x{{{ord(separator):x}}}"
    padding = "" if separator == " " else " *"
    quoted_field = rf'{padding}"(?:[^"]|"")*"{padding}'
    prefixed_text = Sql(f"{cells.dialect.format_literal(separator)} || {text}")
    cells.add_row_check(
        cells.render_fragment(
            """contains($text, '"') AND NOT regexp_full_match($prefixed_text, $valid_fields)""",
            text=text,
            prefixed_text=prefixed_text,
            valid_fields=rf'(?:{escaped}(?:{quoted_field}|[^"{escaped}][^{escaped}]*|))*',
        ),
        "Unterminated quote in the basket ",
        text,
        "; close or remove the quote.",
    )
    unquoted_text = text
    if separator == " ":
        unquoted_text = cells.render_fragment("replace($text, chr(9), ' ')", text=text)
    return cells.render_fragment(
        """CASE WHEN contains($text, '"') THEN list_transform(
          regexp_extract_all($prefixed_text, $field, 1),
          lambda part: CASE WHEN regexp_full_match(part, $quoted_field)
            THEN replace(regexp_extract(part, '(?s)"(.*)"', 1), '""', '"') ELSE part END
        ) ELSE string_split($unquoted_text, $separator) END""",
        text=text,
        unquoted_text=unquoted_text,
        prefixed_text=prefixed_text,
        field=rf"{escaped}({quoted_field}|[^{escaped}]*)",
        quoted_field=quoted_field,
        separator=separator,
    )


def format_bin(cells: CellSql, column: str, bins: Bins) -> Sql:
    """Return the interval that contains the column's value, such as `(18, 65]`."""
    cell = cells.dialect.quote_identifier(column)
    number = cells.render_fragment(
        "nullif(TRY_CAST($cell AS DOUBLE), CAST('NaN' AS DOUBLE))", cell=cell
    )
    cells.add_row_check(
        cells.render_fragment("$cell IS NOT NULL AND TRY_CAST($cell AS DOUBLE) IS NULL", cell=cell),
        f"`bins` needs numbers, but the column {column!r} contains ",
        cell,
        ".",
    )
    if isinstance(bins, int):
        quantiles = join_with_commas(str(index / bins) for index in range(1, bins))
        # An edge at the maximum would separate nothing, so the minimum replaces it.
        edges = Sql(
            f"list_transform(quantile_disc({number}, [{quantiles}]) OVER (), lambda top: "
            f"CASE WHEN top < max({number}) OVER () THEN top ELSE min({number}) OVER () END)"
        )
    else:
        edges = Sql(f"[{join_with_commas(map(cells.dialect.format_literal, bins))}]")
    lower_edge, upper_edge = (
        cells.render_fragment(
            "regexp_replace(CAST($edge AS VARCHAR), $zero_fraction, '')",
            edge=Sql(f"{aggregate}(list_filter({edges}, lambda edge: edge {operator} {number}))"),
            zero_fraction=r"\.0$",
        )
        for aggregate, operator in (("list_max", "<"), ("list_min", ">="))
    )
    return cells.render_fragment(
        """CASE WHEN $number IS NOT NULL THEN
          '(' || coalesce($lower_edge, '-inf') || ', ' || coalesce($upper_edge || ']', 'inf)')
        END""",
        number=number,
        lower_edge=lower_edge,
        upper_edge=upper_edge,
    )

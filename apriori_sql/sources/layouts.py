"""One function per layout, which returns the SELECT of (tid, item) rows."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.options.value_types import EVERY_NUMERIC_COLUMN, Bins
from apriori_sql.sources.cells import (
    FALSE_VALUES,
    LIST_LITERAL_PATTERN,
    TRUE_VALUES,
    CellSql,
    format_bin,
    is_index_column,
    is_numeric,
    normalize_text,
    parse_list_literal,
    split_text,
)
from apriori_sql.sources.expressions import ColumnRoles, RowProjection
from apriori_sql.sources.headers import NESTED_LIST_PATTERN, STEP_LIST_PATTERN, STEP_PATTERN
from apriori_sql.sources.source import Source
from apriori_sql.sqlgen import (
    MaterializedTable,
    Query,
    Sql,
    Table,
    Value,
    join_with_commas,
    step,
    union_all,
)

# A list element, as the unnesting steps expose it. In a wide layout it is a (column, cell) pair.
_MEMBER = Sql("spread.member")
_MEMBER_COLUMN, _MEMBER_CELL = Sql(f"{_MEMBER}[1]"), Sql(f"{_MEMBER}[2]")
_CELL = Sql("apriori_cell")  # the placeholder in `WideColumns.is_present`
_LIST_TYPE = re.compile(r"(.*)\[\d*\]")
_STEP_LIST_ADVICE = "mine them with sequences, without `time`."
_TOTAL_LABEL_PATTERN = r"(?i)\s*(grand |sub-?)?totals?:?\s*"


@dataclass(frozen=True)
class WideColumns:
    """The item columns of the onehot or table layout. Each yields at most one item per row."""

    values: Mapping[str, str]  # column name: SQL for its cell
    is_present: str  # a condition on `_CELL`: whether the cell yields an item
    item: Sql  # in terms of `_MEMBER`
    member_columns: Mapping[str, Sql] = field(default_factory=dict)  # in terms of `_MEMBER`

    def can_materialize(self, source: Source) -> bool:
        """An expression per column is slow to plan, especially with text normalization."""
        return len(self.values) <= (64 if source.is_text else 200)


@dataclass(frozen=True)
class LayoutQuery:
    query: Query  # the rows of `basket_items`
    item_type: str
    wide_columns: WideColumns | None = None


@dataclass(frozen=True)
class Records:
    """A wide source, materialized without unpivoting."""

    rows: MaterializedTable
    columns: Mapping[str, Sql]  # source column name: column of `rows`
    cells: MaterializedTable  # the distinct cells, with their items

    def select_first_cells(self) -> Table:
        cells = join_with_commas(self.columns.values())
        return step.sources.select_first_cells(records=self.rows, cells=cells)


def select_basket_items(
    cells: CellSql, projection: RowProjection, roles: ColumnRoles
) -> LayoutQuery:
    if cells.options.layout == "baskets" or cells.source.basket_column:
        return _select_baskets_layout(cells, projection)
    if cells.options.layout == "long":
        return _select_long_layout(cells, projection)
    columns = _resolve_item_columns(cells, roles.reserved_columns)
    if cells.source.is_text:
        _add_total_row_check(cells)
    if cells.options.layout == "onehot":
        return _select_onehot_layout(cells, projection, columns)
    return _select_table_layout(cells, projection, columns)


def _select_long_layout(cells: CellSql, projection: RowProjection) -> LayoutQuery:
    """Each row has one item."""
    column = cells.source.resolve_column(cells.options.item or "item", "item")
    item_type = cells.source.columns[column]
    if item_type.endswith("]") and not cells.engine.supports_nested_lists:
        raise SourceError(
            f"The column {column!r} holds lists; if each is a basket, set `layout` to "
            f"baskets. On {cells.engine.name} a list cannot be an item."
        )
    item = _normalize_item(cells, cells.read_value(column), item_type)
    query = step.sources.scan_long_rows(item=item, **_build_row_arguments(cells, projection))
    return LayoutQuery(query, item_type)


def _select_baskets_layout(cells: CellSql, projection: RowProjection) -> LayoutQuery:
    """Each row has a list of items, delimited text, or one item in each of several columns."""
    read_items = _read_item_columns if cells.options.columns else _read_basket_column
    items, item_type = read_items(cells)
    items = cells.render_fragment(
        "list_filter($items, lambda element: element IS NOT NULL)", items=items
    )
    step_type = _LIST_TYPE.fullmatch(item_type)
    has_steps = bool(step_type) and _reads_positions(cells)
    if step_type and has_steps:
        item_type = step_type[1]
    elif step_type and (cells.options.reads_order or cells.source.is_text):
        raise SourceError(f"{cells.source.name} contains lists of steps; {_STEP_LIST_ADVICE}")
    item = _normalize_item(cells, _MEMBER, item_type)
    return LayoutQuery(_unnest_items(cells, projection, items, item, {}, has_steps), item_type)


def _select_onehot_layout(
    cells: CellSql, projection: RowProjection, columns: list[str]
) -> LayoutQuery:
    """Each column name is an item, present in the rows where its cell is true."""
    dialect, types = cells.dialect, {cells.source.columns[name] for name in columns}
    if all(sql_type == "BOOLEAN" or is_numeric(sql_type) for sql_type in types):
        cell_type = "BOOLEAN" if types == {"BOOLEAN"} else "DOUBLE"
        is_present = _CELL if cell_type == "BOOLEAN" else f"{_CELL} <> 0 AND NOT isnan({_CELL})"
        number = f"CAST(nullif(CAST({_MEMBER_CELL} AS DOUBLE), 1) AS VARCHAR)"
        non_boolean_value = rf"regexp_replace({number}, '\.0$', '')"
    else:
        cell_type = "VARCHAR"
        is_present = (
            f"TRY_CAST({_CELL} AS DOUBLE) IS DISTINCT FROM 0 AND "
            f"lower({normalize_text(dialect, _CELL)}) NOT IN {dialect.format_literal(FALSE_VALUES)}"
        )
        text, true_values = (
            normalize_text(dialect, _MEMBER_CELL),
            dialect.format_literal(TRUE_VALUES),
        )
        is_true = f"TRY_CAST({text} AS DOUBLE) = 1 OR lower({text}) IN {true_values}"
        non_boolean_value = f"CASE WHEN {is_true} THEN NULL ELSE {text} END"
    item = normalize_text(dialect, _MEMBER_COLUMN) if cells.source.is_text else _MEMBER_COLUMN
    wide_columns = WideColumns(
        {name: f"CAST({cells.read_raw(name)} AS {cell_type})" for name in columns},
        is_present,
        _normalize_item(cells, item, "VARCHAR"),
        {"onehot_column": _MEMBER_COLUMN, "non_boolean_value": Sql(non_boolean_value)},
    )
    return LayoutQuery(_unpivot_columns(cells, projection, wide_columns), "VARCHAR", wide_columns)


def _select_table_layout(
    cells: CellSql, projection: RowProjection, columns: list[str]
) -> LayoutQuery:
    """Each non-empty cell yields the item `column=value`."""
    source, dialect, bins = cells.source, cells.dialect, _resolve_bins(cells, columns)
    values = {
        name: format_bin(cells, name, bins[name]) if name in bins else _read_text(cells, name)
        for name in columns
    }
    column, value, cell = _MEMBER_COLUMN, _MEMBER_CELL, _CELL
    if source.is_text:
        column, value, cell = (normalize_text(dialect, text) for text in (column, value, cell))
    item = f"{column} || '=' || {value}"
    if source.flag_columns:
        flag_columns = dialect.format_literal(source.flag_columns)
        item = f"CASE WHEN {_MEMBER_COLUMN} IN {flag_columns} THEN {column} ELSE {item} END"
    wide_columns = WideColumns(
        values, f"{cell} IS NOT NULL", _normalize_item(cells, Sql(item), "VARCHAR")
    )
    return LayoutQuery(_unpivot_columns(cells, projection, wide_columns), "VARCHAR", wide_columns)


# Shared by all layouts.


def _normalize_item(cells: CellSql, item: Sql, item_type: str) -> Sql:
    return cells.engine.render_sortable_item(cells.fold_case(item, item_type), item_type)


def _reads_positions(cells: CellSql) -> bool:
    """Return whether the time of an item is its position in the row's list."""
    return cells.options.reads_order and "time" not in cells.options.expressions


def _collect_extra_columns(cells: CellSql, projection: RowProjection) -> dict[str, Sql]:
    columns = dict(projection.extra_columns)
    if cells.row_checks:
        columns.setdefault("row_error", Sql(f"coalesce({join_with_commas(cells.row_checks)})"))
    return columns


def _build_row_arguments(cells: CellSql, projection: RowProjection) -> dict[str, Table | Value]:
    """Return the arguments common to the scan steps. Call this after adding all row checks."""
    return {
        "source": projection.table,
        "group_key": projection.group_key,
        "tid": projection.tid,
        "more_columns": join_with_commas(
            f"{sql} AS {cells.dialect.quote_identifier(name)}"
            for name, sql in _collect_extra_columns(cells, projection).items()
        ),
        "condition": projection.condition,
    }


def _unnest_items(
    cells: CellSql,
    projection: RowProjection,
    items: Sql,
    item: Sql,
    member_columns: Mapping[str, Sql],
    has_steps: bool = False,
) -> Query:
    """Select one row per element of the list `items` or, with `has_steps`, of its inner lists."""
    extra_columns = _collect_extra_columns(cells, projection)
    if has_steps:
        scan_step = step.sources.scan_step_lists
    elif _reads_positions(cells):
        scan_step = step.sequential.ordered_list_items
    else:
        scan_step = step.sources.scan_list_rows
    return scan_step(
        items=items,
        item=item,
        member_columns=_format_select_list(member_columns),
        more_names=join_with_commas(map(cells.dialect.quote_identifier, extra_columns)),
        **_build_row_arguments(cells, projection),
    )


def _format_select_list(columns: Mapping[str, Sql]) -> Sql:
    return join_with_commas(f"{sql} AS {name}" for name, sql in columns.items())


# The baskets layout. Both readers return SQL for a row's list, and its element type.


def _read_item_columns(cells: CellSql) -> tuple[Sql, str]:
    columns = [cells.source.resolve_column(name, "columns") for name in cells.options.columns]
    types = {cells.source.columns[name] for name in columns}
    if len(types) == 1:
        [item_type] = types
    else:  # pandas converts an integer column to float when it pads it
        item_type = "DOUBLE" if all(map(is_numeric, types)) else "VARCHAR"
    casts = join_with_commas(f"CAST({cells.read_raw(name)} AS {item_type})" for name in columns)
    items = Sql(f"[{casts}]")
    return (_normalize_list(cells, items) if item_type == "VARCHAR" else items), item_type


def _read_basket_column(cells: CellSql) -> tuple[Sql, str]:
    source, options = cells.source, cells.options
    if source.basket_column and options.layout in ("onehot", "table"):
        raise SourceError(f"A list of baskets cannot have the `layout` {options.layout}.")
    if source.basket_column and not options.item:
        column = source.basket_column
    else:
        column = source.resolve_column(options.item or "item", "item")
    cell, column_type = cells.read_raw(column), source.columns[column]
    if column_type == "JSON[]" and source.is_text:
        cell, column_type = Sql(f"CAST(to_json({cell}) AS VARCHAR)"), "VARCHAR"
    if list_type := _LIST_TYPE.fullmatch(column_type):
        if cells.dialect.name == "postgres" and options.reads_order:  # unnest flattens all levels
            message = cells.dialect.format_literal(
                f"The column {column!r} contains a multidimensional array; on PostgreSQL, pass "
                "one row per step, with `tid` and `time`."
            )
            cells.row_checks.append(Sql(f"CASE WHEN array_ndims({cell}) > 1 THEN {message} END"))
        if source.is_text and column_type in ("VARCHAR[]", "VARCHAR[][]"):
            cell = _normalize_list(cells, cell, has_steps=column_type == "VARCHAR[][]")
        return cell, list_type[1]
    if column_type != "VARCHAR":
        raise SourceError(
            f"The column {column!r} has type {column_type}, not a list or delimited text; "
            "for one item per row, set `layout` to long."
        )
    if cells.dialect.name != "duckdb":
        raise SourceError(
            f"Only DuckDB splits delimited text; convert {column!r} to a list in a query."
        )
    line_format = source.line_format
    if line_format.has_list_literals if line_format else not options.separator:
        return _parse_basket(cells, column, cell)
    return _normalize_list(cells, _split_basket(cells, cell)), "VARCHAR"


def _split_basket(cells: CellSql, cell: Sql) -> Sql:
    line_format, separator = cells.source.line_format, cells.options.separator
    items = split_text(cells, cell, line_format.delimiter if line_format else separator or ",")
    if line_format and line_format.ignored_positions:
        ignored = cells.dialect.format_literal([i + 1 for i in line_format.ignored_positions])
        items = Sql(f"list_filter({items}, lambda part, part_index: part_index NOT IN {ignored})")
    return items


def _parse_basket(cells: CellSql, column: str, cell: Sql) -> tuple[Sql, str]:
    """Read text that is a list of steps, a list of items, or comma-separated items."""

    def match_cell(pattern: str) -> Sql:
        return cells.render_fragment("regexp_matches($cell, $pattern)", cell=cell, pattern=pattern)

    is_nested, has_steps = match_cell(NESTED_LIST_PATTERN), match_cell(STEP_LIST_PATTERN)
    if cells.source.line_format:
        fields = Sql(f"string_split({cell}, ',')")
    else:
        split_cells = dataclasses.replace(cells, row_checks=[])
        fields = _split_basket(split_cells, cell)
        split_cells.add_row_check(
            Sql(f"{match_cell('[;|]')} AND NOT contains({cell}, ',')"),
            f"The column {column!r} contains ",
            cell,
            "; set `separator` to the character between its items.",
        )
        is_literal = match_cell(f"{LIST_LITERAL_PATTERN}|{NESTED_LIST_PATTERN}")
        errors = join_with_commas(split_cells.row_checks)
        cells.row_checks.append(Sql(f"CASE WHEN NOT {is_literal} THEN coalesce({errors}) END"))
    items = _prefer_list_literal(cells, cell, fields)
    prefix = f"{cells.source.name} contains the nested list "
    if not _reads_positions(cells):
        cells.add_row_check(is_nested, prefix, cell, f"; if those are steps, {_STEP_LIST_ADVICE}")
        return _normalize_list(cells, items), "VARCHAR"
    cells.add_row_check(
        Sql(f"{is_nested} AND NOT {has_steps}"),
        prefix,
        cell,
        '; write the steps as [["a", "b"], ["c"]] or <{a, b}{c}>.',
    )
    # A step without brackets is a single item.
    steps = cells.render_fragment(
        """CASE WHEN $has_steps THEN list_transform(
          list_transform(regexp_extract_all($cell[2:-2], $step_pattern), lambda element:
            CASE WHEN element[-1] IN (']', ')', '}') THEN element ELSE '[' || element || ']' END),
          lambda step_text: coalesce($parsed_step, string_split(step_text[2:-2], ',')))
        ELSE list_transform(
          list_filter($items, lambda element: trim(element) <> ''), lambda element: [element])
        END""",
        has_steps=has_steps,
        cell=Sql(f"({cell})"),
        step_pattern=STEP_PATTERN,
        parsed_step=parse_list_literal(Sql("step_text")),
        items=items,
    )
    return _normalize_list(cells, steps, has_steps=True), "VARCHAR[]"


def _prefer_list_literal(cells: CellSql, cell: Sql, fallback: Sql) -> Sql:
    return cells.render_fragment(
        "coalesce(CASE WHEN regexp_matches($cell, $pattern) THEN $parsed_list END, $fallback)",
        cell=cell,
        pattern=LIST_LITERAL_PATTERN,
        parsed_list=parse_list_literal(cell),
        fallback=fallback,
    )


def _normalize_list(cells: CellSql, items: Sql, *, has_steps: bool = False) -> Sql:
    if has_steps:
        return Sql(f"list_transform({items}, lambda words: {_normalize_list(cells, Sql('words'))})")
    return Sql(
        f"list_transform({items}, lambda word: {normalize_text(cells.dialect, Sql('word'))})"
    )


# The wide layouts: onehot and table.


def _resolve_item_columns(cells: CellSql, reserved_columns: Collection[str]) -> list[str]:
    source = cells.source
    columns = [source.resolve_column(name, "columns") for name in cells.options.columns] or [
        name for name in source.columns if not (name in reserved_columns or is_index_column(name))
    ]
    if not columns:
        raise SourceError(f"{source.name} has no remaining column for items.")
    return columns


def _resolve_bins(cells: CellSql, columns: list[str]) -> dict[str, Bins]:
    source, requested = cells.source, dict(cells.options.bins or {})
    types = source.columns | source.inferred_types
    bins: dict[str, Bins] = {}
    if default_bins := requested.pop(EVERY_NUMERIC_COLUMN, None):
        bins = {name: default_bins for name in columns if is_numeric(types[name])}
    return bins | {source.resolve_column(name, "bins"): spec for name, spec in requested.items()}


def _read_text(cells: CellSql, column: str) -> str:
    return f"CAST({cells.read_raw(column)} AS VARCHAR)"


def _add_total_row_check(cells: CellSql) -> None:
    """Reject a row that starts with "Total" and otherwise contains no letters."""
    texts = [_read_text(cells, name) for name in cells.source.columns]
    if len(texts) < 2:
        return
    label = Sql(f"coalesce({join_with_commas(texts[:3])})")
    cells.add_row_check(
        cells.render_fragment(
            """CASE WHEN regexp_full_match($label, $label_pattern) THEN regexp_full_match(
              array_to_string([$row], ''), $row_pattern) END""",
            label=label,
            label_pattern=_TOTAL_LABEL_PATTERN,
            row=join_with_commas(texts),
            row_pattern=rf"{_TOTAL_LABEL_PATTERN}\PL*",
        ),
        f"{cells.source.name} has a row ",
        label,
        ", which looks like a total, not a record; delete the row, or exclude it with `where`.",
    )


def _unpivot_columns(cells: CellSql, projection: RowProjection, wide: WideColumns) -> Query:
    """Process a row's cells as one list: an expression per column takes quadratic time to plan."""
    names = join_with_commas(map(cells.dialect.format_literal, wide.values))
    values = join_with_commas(wide.values.values())
    mask = f"list_transform([{values}], lambda {_CELL}: coalesce({wide.is_present}, FALSE))"
    pairs = Sql(f"list_zip(list_where([{names}], {mask}), list_where([{values}], {mask}))")
    return _unnest_items(cells, projection, pairs, wide.item, wide.member_columns)


def select_records(cells: CellSql, projection: RowProjection, wide: WideColumns) -> Query:
    """Select one row per source row, with the item columns named cell0, cell1 and so on."""
    columns = join_with_commas(
        f"CASE WHEN {wide.is_present.replace(_CELL, f'({value})')} THEN {value} END AS cell{index}"
        for index, value in enumerate(wide.values.values())
    )
    return step.sources.scan_records(cells=columns, **_build_row_arguments(cells, projection))


def unpivot_records(
    db: Workspace,
    cells: CellSql,
    projection: RowProjection,
    wide: WideColumns,
    rows: MaterializedTable,
) -> tuple[Query, Records]:
    """Return `basket_items` as a query over `rows`, the result of `select_records`."""
    aliases = {name: f"cell{index}" for index, name in enumerate(wide.values)}
    extra_columns = {
        name: cells.dialect.quote_identifier(name)
        for name in _collect_extra_columns(cells, projection)
    }
    basket_items = _unpivot_columns(
        cells,
        RowProjection(rows, Sql("source.group_key"), Sql("source.tid"), extra_columns, Sql("TRUE")),
        WideColumns(aliases, f"{_CELL} IS NOT NULL", wide.item, wide.member_columns),
    )
    columns = {name: Sql(f"records.{alias}") for name, alias in aliases.items()}
    cell_counts = (
        step.sources.count_column_cells(records=rows, name=name, cell=cell)
        for name, cell in columns.items()
    )
    cell_items = step.sources.map_cells_to_items(
        cells=union_all(*cell_counts),
        item=wide.item,
        member_columns=_format_select_list(wide.member_columns),
    )
    return basket_items, Records(rows, columns, db.materialize(cell_items))


def check_onehot_values(
    db: Workspace, options: InputOptions, basket_items: Table, row_weight: Value, row_count: int
) -> tuple[str, ...]:
    """Raise on a non-boolean cell unless it is certainly a quantity. Return summary notes.

    Without `columns`, a numeric column may be an id or a total if it is the only one, or if it is
    non-zero in every row.
    """
    number = "TRY_CAST(replace(basket_items.non_boolean_value, ',', '.') AS DOUBLE)"
    columns = db.fetch_rows(
        step.sources.find_non_boolean_columns(
            basket_items=basket_items,
            row_weight=row_weight,
            is_quantity=Sql(f"coalesce({number} > 0 AND isfinite({number}), FALSE)"),
        )
    )
    for column, example, has_only_quantities, present_count in columns:
        is_item_column = options.columns or (len(columns) > 1 and present_count < row_count)
        if not (has_only_quantities and is_item_column):
            advice = " If it is a quantity, list every item column in `columns`."
            raise SourceError(
                f'The column {column!r} contains "{example[:80]}", which is not a boolean; pass '
                "the column as `tid`, omit it from `columns`, or choose another `layout`."
                + (advice if has_only_quantities else "")
            )
    if not columns:
        return ()
    return (f"Treated positive quantities, as in the column {columns[0][0]!r}, as true.",)

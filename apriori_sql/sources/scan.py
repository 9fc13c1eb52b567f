"""Scan a source into `basket_items`: one row per basket and item."""

import contextlib
import dataclasses
import re
from dataclasses import dataclass

from apriori_sql.engines.base import Engine, Row
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import EngineError, OptionError, SourceError, emit_warning
from apriori_sql.options.input import InputOptions
from apriori_sql.sources import layouts, side_inputs
from apriori_sql.sources.cells import (
    ASCII_CHARACTERS,
    MISSING_VALUE_PATTERN,
    VARIANT_CHARACTERS,
    CellSql,
)
from apriori_sql.sources.expressions import ColumnRoles, assign_roles, build_projection
from apriori_sql.sources.layout_inference import infer_layout, infer_time_column
from apriori_sql.sources.layouts import LayoutQuery, Records
from apriori_sql.sources.resolve import is_client_side, open_source
from apriori_sql.sources.source import Origin, Source, check_column_count, match_names
from apriori_sql.sources.typed_text import apply_inferred_types
from apriori_sql.sqlgen import MaterializedTable, Sql, Table, step


@dataclass(frozen=True)
class ScannedCatalog:
    entries: Table  # a row per key: `item`, and a value for each of `lookup_options`
    lookup_options: tuple[str, ...]
    is_keyed_by_item: bool
    join_keys: Table | None  # the distinct keys of the source, if its rows were joined


@dataclass(frozen=True)
class Scan:
    """The row counts and column types of a scanned source."""

    options: InputOptions  # including the inferred ones
    row_count: int
    rows_without_tid: int
    rows_without_item: int
    is_text: bool
    tid_columns: dict[str, str]  # name: type
    group_columns: dict[str, str]  # name: type
    customer_column: str | None  # passed or inferred
    can_infer_customer: bool
    item_type: str
    value_type: str | None  # the type of a sum of `value`
    is_value_rounded: bool  # if so, `basket_items` has the column `unrounded_value`
    expression_types: dict[str, str]  # of the other computed columns of `basket_items`
    notes: tuple[str, ...]  # sentences for the summary
    records: Records | None  # set if `basket_items` is a query over these records
    catalog: ScannedCatalog | None  # None if no option uses a column of `catalog`

    @property
    def is_emptied_by_where(self) -> bool:
        return bool(self.options.where) and not self.row_count


def scan_source(
    db: Workspace,
    data: object,
    options: InputOptions,
    origin: Origin,
    lazy_scope: contextlib.ExitStack | None = None,
    *,
    infers_customer: bool = False,
) -> tuple[Table, Scan]:
    """Return `basket_items` and the statistics of `data`, the user's `source` argument.

    With `lazy_scope`, `basket_items` may be an unmaterialized query, valid until the scope closes.
    """
    engine = db.engine
    _check_engine_support(engine, data, options)
    in_transaction = engine.has_abortable_transaction()
    with (
        open_source(db, data, options, origin) as opened_source,
        side_inputs.open_catalog(db, options, origin) as catalog,
    ):
        check_column_count(opened_source.name, len(opened_source.columns))
        source, options = _infer_layout(opened_source, data, options, catalog)
        options = infer_time_column(source, options)
        _check_engine_support(engine, data, options)

        plan = side_inputs.plan_catalog(catalog, source, options) if catalog else None
        columns = source.columns
        if plan:
            options, columns = plan.row_options, columns | plan.joined_columns
            for name in options.tid:
                source.resolve_column(name, "tid")
        roles = assign_roles(
            engine.dialect, dataclasses.replace(source, columns=columns), options, infers_customer
        )
        if source.is_text and not source.is_empty:
            source, roles = apply_inferred_types(db, CellSql(engine, source, options), roles)
        if join := side_inputs.join_catalog(plan, source, roles) if plan else None:
            source, roles = join.source, join.roles
        cells = CellSql(engine, source, roles.options)
        projection = build_projection(cells, roles, in_transaction)
        layout = layouts.select_basket_items(cells, projection, roles)

        basket_items: Table = layout.query
        records = None
        if lazy_scope and layout.wide_columns and layout.wide_columns.can_materialize(source):
            query = layouts.select_records(cells, projection, layout.wide_columns)
            rows = _materialize_and_check(db, query, cells, roles)
            basket_items, records = layouts.unpivot_records(
                db, cells, projection, layout.wide_columns, rows
            )
        elif lazy_scope and source.is_base_table and not (roles.expressions or roles.has_lists):
            # The snapshot lets `build_transactions` read the table again, and copy it if needed.
            lazy_scope.enter_context(engine.open_snapshot())
        else:
            basket_items = _materialize_and_check(db, layout.query, cells, roles)

        basket_items, row_counts, notes = _audit_rows(
            db, cells, roles, layout, basket_items, records
        )
        row_count, rows_without_tid, rows_without_item = row_counts
        scanned_catalog = _scan_catalog(db, plan, join, in_transaction) if plan and join else None
        for expression in roles.expressions:  # a subquery may read other tables or files
            if not source.is_empty and re.search(r"(?i)\b(select|from)\b", expression.sql):
                select = f"SELECT (\n{expression.sql}\n) FROM {source.from_clause} AS source"
                origin.add_query(engine, select)
    return basket_items, Scan(
        options=roles.options,
        row_count=row_count,
        rows_without_tid=rows_without_tid,
        rows_without_item=rows_without_item,
        is_text=source.is_text,
        tid_columns={name: source.columns[name] for name in roles.tid_columns},
        group_columns=projection.group_types,
        customer_column=roles.customer_column,
        can_infer_customer=roles.can_infer_customer,
        item_type=layout.item_type,
        value_type=projection.value_type,
        is_value_rounded="unrounded_value" in projection.extra_columns,
        expression_types=projection.expression_types,
        notes=(*source.notes, *notes),
        records=records,
        catalog=scanned_catalog,
    )


def _infer_layout(
    source: Source, data: object, options: InputOptions, catalog: side_inputs.SideInput | None
) -> tuple[Source, InputOptions]:
    """Call `infer_layout`, which must see the item column even if only the catalog has it."""
    if not (catalog and options.item) or match_names(options.item, source.columns):
        return infer_layout(source, data, options)
    types = catalog.source.columns
    columns = source.columns | {name: types[name] for name in match_names(options.item, types)}
    inferred, options = infer_layout(dataclasses.replace(source, columns=columns), data, options)
    return dataclasses.replace(inferred, columns=source.columns), options


def _scan_catalog(
    db: Workspace,
    plan: side_inputs.CatalogPlan,
    join: side_inputs.CatalogJoin,
    in_transaction: bool,
) -> ScannedCatalog:
    """Scan the catalog as a source in the long layout, whose items are its keys."""
    roles = join.catalog_roles
    cells = CellSql(db.engine, join.catalog, roles.options)
    layout = layouts.select_basket_items(
        cells, build_projection(cells, roles, in_transaction), roles
    )
    return ScannedCatalog(
        _materialize_and_check(db, layout.query, cells, roles),
        tuple(plan.lookup_options),
        plan.is_keyed_by_item,
        db.materialize(join.join_keys) if join.join_keys else None,
    )


def _check_engine_support(engine: Engine, data: object, options: InputOptions) -> None:
    if not engine.is_remote:
        return
    if options.layout in ("onehot", "table"):
        raise OptionError(
            f"`layout` {options.layout} needs DuckDB; {engine.name} supports long and baskets."
        )
    if options.columns:
        raise OptionError(
            f"`columns` needs DuckDB; on {engine.name}, combine the columns into a list in a query."
        )
    if is_client_side(engine, data):
        raise SourceError(
            f"{engine.name} mines its own tables and queries; for a file or frame, leave out `con`."
        )


def _materialize_and_check(
    db: Workspace, query: Table, cells: CellSql, roles: ColumnRoles
) -> MaterializedTable:
    """Run the scan, and raise if the reader rejected a line or a row failed a row check."""
    try:
        table = db.materialize(query)
    except EngineError as error:
        option_names = dict.fromkeys(f"`{expression.option}`" for expression in roles.expressions)
        advice = f" Check the data, and {' or '.join(option_names)}." if option_names else ""
        raise SourceError(f"{cells.source.name} could not be read: {error}{advice}") from error
    cells.source.check_after_scan()
    if cells.row_checks:
        for (message,) in db.fetch_rows(step.sources.find_row_error(basket_items=table)):
            raise SourceError(message)
    return table


def _audit_rows(
    db: Workspace,
    cells: CellSql,
    roles: ColumnRoles,
    layout: LayoutQuery,
    basket_items: Table,
    records: Records | None,
) -> tuple[Table, Row, tuple[str, ...]]:
    """Check for signs of a misread source.

    Return `basket_items` without missing-value markers, its row counts, and any notes.
    """
    source = cells.source
    row_table = records.select_first_cells() if records else basket_items
    item_table = records.cells if records else basket_items
    notes: tuple[str, ...] = ()
    if source.is_text and layout.item_type == "VARCHAR":
        names = db.materialize(step.sources.distinct_items(basket_items=item_table))
        warn_about_similar_values(db, names, "item", "items")
        query = step.sources.find_item_marker(names=names, marker_pattern=MISSING_VALUE_PATTERN)
        if not layout.wide_columns and (marker := db.read_row(query)["marker"]):
            notes = (f"The items are numbers, so {marker!r} was read as a missing item.",)
            basket_items = db.materialize(
                step.sources.clear_item_markers(
                    basket_items=basket_items, is_enabled=True, marker_pattern=MISSING_VALUE_PATTERN
                )
            )
            row_table = row_table if roles.has_lists else basket_items
    starts_row = Sql("basket_items.starts_row") if roles.has_lists and not records else True
    [row_counts] = db.fetch_rows(
        step.sources.count_source_rows(basket_items=row_table, starts_row=starts_row)
    )
    row_count, _, rows_without_item = row_counts
    if cells.options.layout == "onehot":
        row_weight = Sql("basket_items.records") if records else 1
        notes = layouts.check_onehot_values(db, cells.options, item_table, row_weight, row_count)
    if source.is_text and rows_without_item:
        _check_total_row(db, row_table, source.name)
    return basket_items, row_counts, notes


def _check_total_row(db: Workspace, basket_items: Table, source_name: str) -> None:
    for (tid,) in db.fetch_rows(step.sources.find_total_row(basket_items=basket_items)):
        raise SourceError(
            f"{source_name} has a row {tid!r} with no item, which looks like a total and would "
            "count as a basket; delete the row, or exclude it with `where`."
        )


def warn_about_similar_values(db: Workspace, table: Table, column: str, noun: str) -> None:
    """DuckDB only."""
    query = step.sources.find_similar_values(
        input_rows=table,
        text=Sql(f"input_rows.{column}"),
        variant_characters=VARIANT_CHARACTERS,
        ascii_characters=ASCII_CHARACTERS,
    )
    for first, second in db.fetch_rows(query):
        emit_warning(
            f"The {noun} {first!r} and {second!r} look alike but are counted separately; if they "
            "mean the same, make them identical."
        )

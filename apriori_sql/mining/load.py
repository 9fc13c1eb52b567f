"""Read a source into transactions, and derive the steps' settings from the options."""

import contextlib
import dataclasses
import logging
import re
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from apriori_sql import measures
from apriori_sql.engines.base import Engine
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import AprioriError, OptionError, SourceError, collect_warnings
from apriori_sql.mining.counting.projection import encode_masks
from apriori_sql.mining.data_checks import describe_unmatched_keys, warn_about_data
from apriori_sql.mining.search import RunContext, RunSettings
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.input import (
    ATTRIBUTE_OPTIONS,
    ITEM_OPTIONS,
    AssociationOptions,
    InputOptions,
)
from apriori_sql.phases.encode import (
    BasketTables,
    SourceTables,
    Transactions,
    build_transactions,
    validate_transactions,
)
from apriori_sql.sources import side_inputs
from apriori_sql.sources.cells import is_numeric
from apriori_sql.sources.scan import Scan, scan_source
from apriori_sql.sources.source import Origin
from apriori_sql.sqlgen import ABSENT, Sql, Table, TextList, join_with_commas, step

_log = logging.getLogger("apriori_sql.progress")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
WEIGHT_REQUIREMENT = "`weight` must give each basket one whole number, from 0 to a trillion"
CUSTOMER_REQUIREMENT = "`customer` must be constant within a basket"
MIN_CUSTOMERS_REQUIREMENT = "`min_customers` requires `customer`, the column of customer ids."
# A column with fewer values is a flag, such as `member`, and not an id.
_MIN_INFERRED_CUSTOMERS = 3


@dataclass(frozen=True)
class Customers:
    column: str
    is_inferred: bool
    count: int  # a basket without a customer counts as one


@dataclass(frozen=True)
class LoadedSource:
    """A source as transactions, with the facts that were collected while reading it."""

    source: object
    context: RunContext
    data: Transactions
    scan: Scan
    origin: Origin
    customers: Customers | None
    oversized_basket_count: int
    warnings: tuple[str, ...]
    start_time: float

    @property
    def tid_columns(self) -> Sql:
        """The columns of baskets.tid. A single column is named tid; several keep their names."""
        tids, groups = self.scan.tid_columns, self.scan.group_columns
        if len(tids) < 2:
            return Sql("baskets.tid")
        columns = [(name, sql_type) for name, sql_type in tids.items() if name not in groups]
        return self.context.db.engine.render_key_columns("baskets.tid", columns)


@dataclass(frozen=True)
class Totals:
    """The row of encode/totals.sql."""

    group_count: int
    basket_count: int
    item_count: int
    lowest_min_count: int | None
    highest_min_count: int | None


def read_totals(db: Workspace, data: Transactions) -> Totals:
    query = step.encode.totals(groups=data.groups, item_counts=data.item_counts)
    return Totals(**db.read_row(query))


def load_source(
    db: Workspace,
    source: object,
    options: InputOptions,
    tuning: Tuning,
    add_times: Callable[[Table, Scan], Table] | None = None,  # for sequences
    *,
    allows_masks: bool = False,
    infers_customer: bool = False,
) -> LoadedSource:
    """Scan `source`, build the settings, then build and validate the transactions.

    With `allows_masks`, a large source may be encoded as masks instead of rows.
    `infers_customer` looks for a customer column even if the options need none.
    """
    _log.info("Reading the source")
    start_time, origin = time.perf_counter(), Origin()
    has_taxonomy = options.taxonomy is not None
    allows_masks &= not (has_taxonomy or options.by or "value" in options.expressions)

    with collect_warnings() as messages, contextlib.ExitStack() as lazy_scope:
        source_rows, source_scan = scan_source(
            db,
            source,
            options,
            origin,
            lazy_scope if allows_masks else None,
            infers_customer=infers_customer or options.infers_customer,
        )
        basket_items = add_times(source_rows, source_scan) if add_times else source_rows
        if options.weight:
            _check_weights(db, basket_items, source_scan)
        taxonomy = side_inputs.read_taxonomy(db, options, origin) if has_taxonomy else ABSENT

        # Masks and ranks are faster only on large inputs. A row of another layout holds many items.
        may_be_large = (
            options.layout != "long" or source_scan.row_count >= tuning.min_projection_rows
        )
        settings = _build_settings(db, options, source_scan, tuning)
        if may_be_large and _has_binary_text_items(db, basket_items, source_scan):
            settings = dataclasses.replace(settings, is_binary_text=True)
        context = RunContext(db, settings, tuning, options, tuple(source_scan.group_columns))

        records, catalog = source_scan.records, source_scan.catalog
        tables = SourceTables(
            basket_items,
            taxonomy,
            catalog.entries if catalog else None,
            cells=records.cells if records else None,
            has_catalog=catalog is not None,
            join_keys=catalog.join_keys if catalog else None,
            unrounded_value=(
                Sql("basket_items.unrounded_value") if source_scan.is_value_rounded else None
            ),
        )

        def build_masks(rows: Table, item_counts: Table) -> BasketTables | None:
            # The records describe the source's rows only if no basket was filtered out.
            return encode_masks(
                context, rows, item_counts, records if rows is source_rows else None
            )

        needs_rows = settings.needs_null_model or settings.has_customer
        uses_masks = may_be_large and allows_masks and not needs_rows
        data = build_transactions(context, tables, build_masks if uses_masks else None)
        data, matches = validate_transactions(
            context, tables, data, requires_matches=isinstance(options, AssociationOptions)
        )
        notes = (*source_scan.notes, *describe_unmatched_keys(matches, source_scan))
        warn_about_data(context, data, source_scan)
        customers = _validate_customers(context, data, source_scan.customer_column)

    return LoadedSource(
        source=source,
        context=context.replace_settings(has_customer=customers is not None),
        data=data,
        # Without `records` and `catalog`, their tables are released.
        scan=dataclasses.replace(source_scan, notes=notes, records=None, catalog=None),
        origin=dataclasses.replace(origin, has_baskets=db.count_rows(data.baskets) > 0),
        customers=customers,
        oversized_basket_count=(
            db.count_rows(data.oversized_baskets) if options.max_basket_size else 0
        ),
        warnings=tuple(messages),
        start_time=start_time,
    )


def reload_source(loaded: LoadedSource) -> LoadedSource | None:
    """Read the source again, with all its rows and an inferred customer column.

    Return None if the source is a stream, cannot be read, or no longer has the same items.
    """
    context, source = loaded.context, loaded.source
    is_stream = isinstance(source, Iterator) or (isinstance(source, str) and source == "-")
    if is_stream:
        return None
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(AprioriError):
        reloaded = load_source(
            context.db, source, context.options, context.tuning, infers_customer=True
        )
        changes = step.encode.changed_item_counts(
            first_counts=loaded.data.item_counts, second_counts=reloaded.data.item_counts
        )
        if reloaded.scan.row_count == loaded.scan.row_count and not context.db.count_rows(changes):
            return reloaded
    return None


def _build_settings(
    db: Workspace,
    options: InputOptions,
    source_scan: Scan,
    tuning: Tuning,
) -> RunSettings:
    engine, dialect = db.engine, db.dialect
    item_lists = {
        name: _normalize_item_names(engine, getattr(options, name, None), source_scan)
        for name in ITEM_OPTIONS
    }
    lookup_options = source_scan.catalog.lookup_options if source_scan.catalog else ()
    attribute_columns = {
        name: (
            Sql(f"basket_items.{name}_value") if name in source_scan.options.attributes else None,
            Sql(f"catalog.{name}_value") if name in lookup_options else None,
        )
        for name in ATTRIBUTE_OPTIONS
    }
    carried = [
        f"basket_items.{name}" for name in ("weight", "value") if name in options.expressions
    ]
    null_model = getattr(options, "null_model", None)
    has_equal_sizes = source_scan.options.layout == "table" or getattr(options, "target", None)
    weight = "CAST(basket_items.weight AS BIGINT)" if options.weight else "CAST(1 AS TINYINT)"
    item_as_text = dialect.render_fragment("CAST(basket_items.item AS VARCHAR)")
    return RunSettings.from_options(
        vars(options),
        **item_lists,
        attribute_columns=attribute_columns,
        uses_optimizations=tuning.uses_optimizations,
        all_have_target=_has_target_in_every_record(
            db, getattr(options, "target", None), source_scan
        ),
        is_grouped=bool(source_scan.group_columns),
        group_columns=engine.render_key_columns(
            "groups.group_key", source_scan.group_columns.items()
        ),
        row_weight=dialect.render_fragment(weight),
        row_value=Sql("basket_items.value"),
        total_value=Sql(f"CAST(coalesce(sum(range_values.value), 0) AS {source_scan.value_type})"),
        item_as_text=engine.render_sortable_item(item_as_text, "VARCHAR"),
        carried_columns=join_with_commas(carried),
        measure_columns=join_with_commas(
            measures.render_measure_columns(dialect, options.measure_names)
        ),
        uses_basket_sizes=null_model == "basket_size" if null_model else not has_equal_sizes,
        has_expected_count=bool({*options.measure_names} & {*measures.NULL_MODEL_MEASURE_NAMES}),
        has_incremental_value=measures.INCREMENTAL_VALUE.name in options.measure_names,
        has_customer=source_scan.customer_column is not None,
        has_customer_count=options.customer_column is not None,
        has_p_value=measures.P_VALUE.name in options.measure_names,
        has_improvement=measures.IMPROVEMENT.name in options.measure_names,
    )


def _validate_customers(
    context: RunContext, data: Transactions, column: str | None
) -> Customers | None:
    """Return None if there is no customer column, or if the inferred one is not a customer id."""
    db, customers = context.db, None
    if column is not None:
        row = db.read_row(step.encode.measure_customers(customers=data.customers))
        is_inferred, tid = context.options.customer_column is None, row["conflicting_tid"]
        if tid is not None and not is_inferred:
            raise SourceError(f"{CUSTOMER_REQUIREMENT}, but basket {tid!r} has several {column!r}.")
        if not is_inferred or (tid is None and row["customer_count"] >= _MIN_INFERRED_CUSTOMERS):
            anonymous_count = db.count_rows(data.baskets) - row["basket_count"]
            customers = Customers(column, is_inferred, row["customer_count"] + anonymous_count)
    if customers is None and context.settings.min_customers is not None:
        raise OptionError(MIN_CUSTOMERS_REQUIREMENT)
    return customers


def _has_binary_text_items(db: Workspace, basket_items: Table, source_scan: Scan) -> bool:
    if source_scan.item_type != "VARCHAR" or db.engine.is_remote:
        return False
    query = step.encode.has_binary_collation(basket_items=basket_items)
    return bool(db.read_row(query)["is_binary"])


def _has_target_in_every_record(db: Workspace, target: str | None, source_scan: Scan) -> bool:
    if not (target and source_scan.records):
        return False
    cells = source_scan.records.cells
    return bool(db.fetch_rows(step.encode.complete_target_columns(cells=cells, target=target)))


def _normalize_item_names(
    engine: Engine, names: tuple[str, ...] | None, source_scan: Scan
) -> TextList:
    """Apply to the items of an option the normalization that the scan applied to the data."""
    dialect, item_type = engine.dialect, source_scan.item_type

    def normalize_name(name: str) -> str | Sql:
        if source_scan.is_text:
            name = unicodedata.normalize("NFC", name.strip())
        if re.match("FLOAT|DOUBLE|DECIMAL", item_type) and _NUMBER.fullmatch(name):
            number = f"CAST({name} AS {dialect.translate_type(item_type)})"  # turns 1 into 1.0
            return Sql(f"CAST({number} AS {dialect.text})")
        if source_scan.options.ignore_case:
            # Python and the engines lowercase some letters differently.
            return Sql(f"lower({dialect.format_literal(name)})")
        return name

    return TextList(None if names is None else [*map(normalize_name, names)])


def _check_weights(db: Workspace, basket_items: Table, source_scan: Scan) -> None:
    weight_type = source_scan.expression_types["weight"]
    if not is_numeric(weight_type):
        raise SourceError(f"{WEIGHT_REQUIREMENT}, but its type is {weight_type}.")
    for tid, low, high in db.fetch_rows(step.encode.invalid_weight(basket_items=basket_items)):
        weights = "a row with none" if low is None else low if low == high else f"{low} and {high}"
        raise SourceError(f"{WEIGHT_REQUIREMENT}, but basket {tid!r} has {weights}.")

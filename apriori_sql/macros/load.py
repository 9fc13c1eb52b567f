"""Read a macro's arguments into transactions. mining/load.py does the same for Python."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from apriori_sql import measures
from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.macros import source_sql
from apriori_sql.macros.parameters import Parameters, format_literal
from apriori_sql.macros.source_sql import is_csv_path
from apriori_sql.mining.load import CUSTOMER_REQUIREMENT, WEIGHT_REQUIREMENT
from apriori_sql.options.input import ATTRIBUTE_OPTIONS, ITEM_OPTIONS
from apriori_sql.phases.context import Context, Settings
from apriori_sql.phases.encode import (
    SourceTables,
    Transactions,
    build_transactions,
    validate_transactions,
)
from apriori_sql.sources.cells import MISSING_VALUE_PATTERN, normalize_text
from apriori_sql.sources.side_inputs import TAXONOMY_REQUIREMENT
from apriori_sql.sqlgen import (
    Argument,
    Condition,
    CtePipeline,
    DeferredColumns,
    MaterializedTable,
    Sql,
    Table,
    is_greater,
    is_set,
    join_with_commas,
    step,
)

_TOTAL_ROW_MESSAGE = (
    "The source has a row {} with no item, which looks like a total and would count as a basket; "
    "delete it, or exclude it in a view."
)
_UNNAMED_COLUMN_MESSAGE = format_literal(
    "A column of taxonomy has no name; name it, or delete the lines above its header."
)


@dataclass(frozen=True)
class Sources:
    """The CTEs that read the caller's tables.

    They come first and have names that no table has, so no later CTE can shadow a source.
    """

    basket_items: MaterializedTable
    catalog: MaterializedTable
    taxonomy: MaterializedTable


def read_sources(
    db: CtePipeline, parameters: Parameters, checks: Sequence[tuple[str, str]]
) -> Sources:
    for name, select, is_materialized in source_sql.render_join_ctes(parameters):
        db.define_cte(select, name, is_materialized=is_materialized)
    basket_items = db.define_cte(
        source_sql.render_basket_items_select(parameters, checks), '"apriori: the source"'
    )
    catalog = db.define_cte(source_sql.render_catalog_select(), '"apriori: the catalog"')
    # Without a `taxonomy` parameter this CTE is never read.
    taxonomy = source_sql.render_table_select("taxonomy" if "taxonomy" in parameters else "source")
    return Sources(basket_items, catalog, db.define_cte(taxonomy, '"apriori: the taxonomy"'))


def load_transactions(
    db: CtePipeline, parameters: Parameters, sources: Sources
) -> tuple[Context, Transactions]:
    context = Context(db, _build_settings(parameters, sources))
    basket_items = _validate_rows(db, context.settings, sources.basket_items)
    taxonomy = db.apply_if(
        context.settings.has_taxonomy, lambda: _read_taxonomy(db, parameters, sources.taxonomy)
    )
    tables = SourceTables(
        basket_items,
        taxonomy,
        sources.catalog,
        has_catalog=is_set(parameters["catalog"]),
        join_keys=basket_items,
        unrounded_value=Sql("CAST(basket_items.value AS DOUBLE)"),
    )
    data, _ = validate_transactions(
        context,
        tables,
        build_transactions(context, tables),
        requires_matches="across" in parameters,
    )
    if "customer" in parameters:
        row = db.read_row(step.encode.measure_customers(customers=data.customers))
        tid, message = row["conflicting_tid"], CUSTOMER_REQUIREMENT + ", but basket {} has several."
        customers = db.raise_if(is_set(tid), data.customers, message, Sql(f"to_json({tid})"))
        data = dataclasses.replace(data, customers=customers)
    return context, data


def build_group_columns(group_key: str) -> DeferredColumns:
    return DeferredColumns(f"""CASE WHEN "by" IS NOT NULL THEN 'unnest({group_key})' END""")


def _build_settings(parameters: Parameters, sources: Sources) -> Settings:
    item_lists = {
        name: _normalize_item_names(parameters, name) for name in ITEM_OPTIONS if name in parameters
    }
    measure_names = _list_optional_measures(parameters)
    formulas = join_with_commas(
        f"'{measure.name}': "
        + format_literal(f"{measure.render_formula(DIALECT)} AS {measure.name}")
        for measure in measures.OPTIONAL_MEASURES
    )
    standard = format_literal(str(join_with_commas(measures.render_measure_columns(DIALECT))))
    optional = f"[MAP {{{formulas}}}[name] FOR name IN {measure_names}]"
    value_sum = f"(SELECT sum(t.value) FROM {sources.basket_items.name} AS t)"
    has_customer = "customer" in parameters and is_set(parameters["customer"])

    def has_measure(*names: str) -> Condition:
        if "measures" not in parameters:
            return False
        return Sql(f"coalesce(list_has_any({parameters['measures']}, {list(names)}), FALSE)")

    return Settings.from_options(
        parameters.values,
        **item_lists,
        attribute_columns={
            name: (
                Sql(f"basket_items.{name}_value"),
                # The rows have the catalog's columns. Rules may also hold items that no row has.
                Sql("catalog.label_value") if name == "label" else None,
            )
            for name in ATTRIBUTE_OPTIONS
        },
        is_grouped=is_set(parameters["by"]),
        group_columns=build_group_columns("groups.group_key"),
        row_weight=Sql("CAST(basket_items.weight AS BIGINT)"),
        row_value=Sql("CAST(basket_items.value AS DECIMAL(38, 10))"),
        total_value=Sql(f"cast_to_type(sum(range_values.value), {value_sum})"),
        carried_columns=Sql("basket_items.weight, basket_items.value"),
        item_aliases=_find_numeric_aliases(list(item_lists.values())),
        measure_columns=DeferredColumns(
            f"array_to_string(list_prepend({standard}, {optional}), ', ')"
        ),
        uses_basket_sizes=Sql(
            f"coalesce({parameters['null_model']} = 'basket_size', {parameters['target']} IS NULL)"
        ),
        has_expected_count=has_measure(*measures.NULL_MODEL_MEASURE_NAMES),
        has_incremental_value=has_measure(measures.INCREMENTAL_VALUE.name),
        has_customer=has_customer,
        has_customer_count=has_customer,
        has_p_value=Sql(f"list_contains({measure_names}, '{measures.P_VALUE.name}')"),
        has_improvement=Sql(f"list_contains({measure_names}, '{measures.IMPROVEMENT.name}')"),
    )


def _list_optional_measures(parameters: Parameters) -> str:
    """Return SQL for the names of the requested non-standard measures, in order and distinct."""
    implied = join_with_commas(
        f"CASE WHEN {parameters[option]} IS NOT NULL THEN '{name}' END"
        for option, name in measures.IMPLIED_BY_OPTION.items()
    )
    names = f"coalesce(CAST({parameters['measures']} AS VARCHAR[]), []) || [{implied}]"
    standard = format_literal([measure.name for measure in measures.STANDARD_MEASURES])
    return (
        f"list_filter({names}, lambda name, i:"
        f" name NOT IN {standard} AND list_position({names}, name) = i)"
    )


def _normalize_item_names(parameters: Parameters, option: str) -> Sql:
    """Apply to the items of an option the normalization that is applied to the source."""
    trimmed = f"CASE WHEN {is_csv_path('source')} THEN nfc_normalize(trim(name)) ELSE name END"
    folded = f"CASE WHEN {parameters['ignore_case']} THEN lower({trimmed}) ELSE {trimmed} END"
    return Argument.from_parameter(option, f"[{folded} FOR name IN {parameters[option]}]")


def _find_numeric_aliases(item_lists: list[Sql]) -> Sql:
    """Return SQL for the names that equal a row's item as numbers, so that 1 names the item 1.0."""
    item = "item_counts.item"
    return Sql(
        f"[name FOR name IN list_concat({join_with_commas(item_lists)}, [''])"
        f" IF regexp_matches(typeof({item}), '^(FLOAT|DOUBLE|DECIMAL)')"
        f" AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST({item} AS VARCHAR) AS DOUBLE)]"
    )


def _validate_rows(db: CtePipeline, settings: Settings, basket_items: Table) -> Table:
    def raise_if_any(rows: Table, invalid_baskets: Table, message: str) -> Table:
        invalid = db.materialize(invalid_baskets)
        tid = Sql(f"to_json({db.read_scalar(invalid, 'tid')})")
        return db.raise_if(is_greater(db.count_rows(invalid), 0), rows, message, tid)

    def clean_csv_rows() -> Table:
        names = step.sources.distinct_items(basket_items=basket_items)
        query = step.sources.find_item_marker(names=names, marker_pattern=MISSING_VALUE_PATTERN)
        rows = step.sources.clear_item_markers(
            basket_items=basket_items,
            is_enabled=is_set(db.read_row(query)["marker"]),
            marker_pattern=MISSING_VALUE_PATTERN,
        )
        view = db.as_view(rows)
        return raise_if_any(
            view, step.sources.find_total_row(basket_items=view), _TOTAL_ROW_MESSAGE
        )

    without_totals = db.apply_if(is_csv_path("source"), clean_csv_rows, basket_items)
    invalid_weights = step.encode.invalid_weight(basket_items=without_totals)
    message = WEIGHT_REQUIREMENT + ", but basket {} has another."
    return db.apply_if(
        settings.is_weighted,
        lambda: raise_if_any(without_totals, invalid_weights, message),
        without_totals,
    )


def _read_taxonomy(db: CtePipeline, parameters: Parameters, taxonomy: MaterializedTable) -> Table:
    rows = (
        "(SELECT list_value(UNPACK(alias(COLUMNS(*)))) AS names,"
        f" list_value(UNPACK(CAST(COLUMNS(*) AS VARCHAR))) AS cells FROM {taxonomy.name})"
    )
    is_csv = is_csv_path("taxonomy")
    cell = f"CASE WHEN {is_csv} THEN {normalize_text(DIALECT, Sql('text'))} ELSE text END"
    # DuckDB generates such a name for an empty header cell, as there is beside a title.
    is_unnamed = f"{is_csv} AND source.names[i] SIMILAR TO 'column[0-9]+'"
    name = (
        f"CASE WHEN i = 1 THEN '' WHEN {is_unnamed} AND text <> ''"
        f" THEN error({_UNNAMED_COLUMN_MESSAGE}) ELSE source.names[i] || '=' END || {cell}"
    )
    folded = f"CASE WHEN {parameters['ignore_case']} THEN lower({name}) ELSE {name} END"
    requirement = format_literal(TAXONOMY_REQUIREMENT.replace("`", ""))
    lineage = Sql(
        f"CASE WHEN len(source.cells) < 2 THEN error({requirement})"
        f" ELSE list_transform(source.cells, lambda text, i: {folded}) END"
    )
    return db.materialize(
        step.encode.taxonomy_lineages(source=MaterializedTable(rows), lineage=lineage)
    )

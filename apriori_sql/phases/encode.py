"""Turn the rows of a source into validated transactions, and number their items and baskets."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from apriori_sql.options.input import ITEM_OPTIONS
from apriori_sql.phases.context import Context
from apriori_sql.sources.cells import ASCII_CHARACTERS, VARIANT_CHARACTERS
from apriori_sql.sqlgen import (
    ABSENT,
    Builder,
    Condition,
    Sql,
    Table,
    Value,
    all_of,
    any_of,
    if_else,
    is_greater,
    is_set,
    negate_condition,
    step,
    union_all,
)

# The characters are listed, because the engines' regular expressions share no Unicode classes.
_UNICODE_SPACES = "".join(map(chr, range(0x2000, 0x2010))) + "\xa0\xad\u202f\u2060\u3000\ufeff"
_SPACE_PATTERN = rf"[\s{_UNICODE_SPACES}]"
_MISSING_TARGET = (
    "No item has the form '{}=...'; set `target` to a column of the table layout, or name single "
    "items with `consequent_in`."
)
_MISSPELLED_ITEM = "`{}` names {}, but the data has {}; use the spelling of the data."
_MISSPELLED_KEY = (
    "The source has {{}}, but `{}` has {{}}; make the keys identical, or list both. If only letter "
    "case differs, set `ignore_case`."
)
_IMPRECISE_VALUE = (
    "`value` is summed to ten decimal places, too few for values of at most {:g}; multiply it by a "
    "power of ten."
)


@dataclass(frozen=True)
class SourceTables:
    """The tables that were read. sql/README.md lists the columns of all work tables."""

    basket_items: Table
    taxonomy: Table = ABSENT  # the rows of encode/taxonomy_lineages.sql
    catalog: Table | None = None
    # For a wide layout: its distinct cells, from which items are counted without unpivoting.
    cells: Table | None = None
    has_catalog: Condition = False
    # Rows with the source's values of the catalog's key, as `join_key`. By default, the items.
    join_keys: Table | None = None
    unrounded_value: Sql | None = None  # set if `value` may have been rounded


@dataclass(frozen=True)
class Transactions:
    """The baskets to mine, with the source's own tids and items."""

    basket_items: Table  # ABSENT if `masked_items` is set
    baskets: Table
    groups: Table
    item_counts: Table
    # Each of these is ABSENT unless its option is set.
    oversized_baskets: Table
    ancestry: Table
    labels: Table
    across: Table
    within: Table
    customers: Table
    # The items that have a bit in the mask of each row of `baskets`; see `encode_masks`.
    masked_items: Table | None = None


@dataclass(frozen=True)
class BasketTables:
    baskets: Table
    groups: Table
    masked_items: Table | None = None


@dataclass(frozen=True)
class EncodedTransactions:
    """Transactions as integers. Only items that may be frequent have an id."""

    items: Table
    baskets: Table
    basket_items: Table


# Takes the basket items and the item counts. Returns None if the baskets do not suit masks.
type MaskEncoder = Callable[[Table, Table], BasketTables | None]


def build_transactions(
    context: Context, source: SourceTables, encode_masks: MaskEncoder | None = None
) -> Transactions:
    """Filter the baskets, then count the items, the baskets and the groups."""
    db, settings = context.db, context.settings
    basket_items, oversized_baskets = _filter_baskets(context, source.basket_items)

    # Masks can replace the rows, so a source that needs no filter is not copied before they exist.
    defers_copy = encode_masks is not None and basket_items is source.basket_items
    if not defers_copy:
        basket_items = db.materialize(basket_items)

    labels = _read_attribute(context, "label", basket_items, source.catalog)
    ancestry = db.apply_if(
        settings.has_taxonomy,
        lambda: db.materialize(step.encode.ancestry(taxonomy=source.taxonomy)),
    )
    with_ancestors = db.apply_if(
        settings.has_taxonomy,
        lambda: db.materialize(
            step.encode.add_ancestors(settings, basket_items=basket_items, ancestry=ancestry)
        ),
        basket_items,
    )
    if defers_copy and source.cells:
        by_cell = context.replace_settings(is_weighted=True, row_weight=Sql("basket_items.records"))
        item_counts = count_items(by_cell, source.cells, labels)
    else:
        item_counts = count_items(context, with_ancestors, labels)

    tables = encode_masks(basket_items, item_counts) if encode_masks else None
    masked_items = tables.masked_items if tables else None
    if defers_copy and not masked_items:
        basket_items = with_ancestors = db.materialize(basket_items)
    tables = tables or count_groups(
        context, step.encode.baskets(settings, basket_items=basket_items)
    )
    return Transactions(
        basket_items=ABSENT if masked_items else with_ancestors,
        baskets=tables.baskets,
        groups=tables.groups,
        item_counts=item_counts,
        oversized_baskets=oversized_baskets,
        ancestry=ancestry,
        labels=labels,
        across=_read_attribute(context, "across", basket_items, source.catalog),
        within=_read_attribute(context, "within", basket_items, source.catalog),
        customers=db.apply_if(
            settings.has_customer,
            lambda: db.materialize(
                step.encode.basket_customers(settings, basket_items=basket_items)
            ),
        ),
        masked_items=masked_items,
    )


def validate_transactions(
    context: Context, source: SourceTables, data: Transactions, *, requires_matches: bool
) -> tuple[Transactions, dict[str, Mapping[str, Any]]]:
    """Raise on options that do not fit the data, and would give an empty or unfiltered result.

    With `requires_matches`, a catalog or taxonomy must match some key; a cart need not.
    Also return the row of encode/match_names.sql for each of those two options that is set.
    """
    db, settings = context.db, context.settings
    matches: dict[str, Mapping[str, Any]] = {}
    items = db.apply_if(settings.has_taxonomy, lambda: source.basket_items, data.item_counts)

    def check_keys(option: str, groups: Table) -> Table:
        keyed, key, known, must_match = items, "item", source.taxonomy, all_of(requires_matches)
        if option == "catalog":
            known = source.catalog or ABSENT
            keyed, key = (source.join_keys, "join_key") if source.join_keys else (keyed, key)
            has_categories = any_of(settings.has_across, settings.has_within)  # checked below
            must_match = all_of(must_match, negate_condition(has_categories))
        row = matches[option] = _match_names(
            db,
            step.encode.key_names(keyed=keyed, subject=option, key_column=Sql(f"keyed.{key}")),
            step.encode.key_names(keyed=known, subject=option, key_column=Sql("keyed.item")),
            allows_variants=False,
        )
        name, known_name = _quote_value(row["name"]), _quote_value(row["known_name"])
        is_near_miss = is_set(row["known_name"])
        groups = db.raise_if(is_near_miss, groups, _MISSPELLED_KEY.format(option), name, known_name)
        is_disjoint = all_of(
            must_match,
            is_set(row["name"]),
            negate_condition(is_near_miss),
            negate_condition(is_greater(row["name_count"], row["unmatched_count"])),
        )
        advice = "set `catalog_key`" if option == "catalog" else "put the items in its first column"
        message = f"No key of the source, such as {{}}, is in `{option}`; {advice}."
        return db.raise_if(is_disjoint, groups, message, name)

    def check_item_options(groups: Table) -> Table:
        names = (
            step.encode.option_names(subject=option, item_names=item_list)
            for option, item_list in item_lists.items()
        )
        known = step.encode.accepted_item_names(settings, item_counts=data.item_counts)
        row = _match_names(db, union_all(*names), known, allows_variants=True)
        values = row["subject"], _quote_value(row["name"]), _quote_value(row["known_name"])
        return db.raise_if(is_set(row["known_name"]), groups, _MISSPELLED_ITEM, *values)

    def check_categories(option: str, groups: Table) -> Table:
        example = step.encode.item_with_attribute(
            attribute=getattr(data, option), item_counts=data.item_counts
        )
        is_missing = all_of(
            is_greater(db.count_rows(data.groups), 0), is_greater(1, db.count_rows(example))
        )
        message = f"No item has a value for `{option}`; check it, and `catalog`."
        return db.raise_if(is_missing, groups, message)

    def check_value(groups: Table) -> Table:
        row = db.read_row(
            step.encode.check_value_rounding(
                settings, basket_items=source.basket_items, unrounded_value=source.unrounded_value
            )
        )
        return db.raise_if(row["is_imprecise"], groups, _IMPRECISE_VALUE, row["max_value"])

    def run_check(check: Callable[[Table], Table], groups: Table) -> Table:
        return db.materialize(check(groups))

    item_lists = {
        option: getattr(settings, option)
        for option in ITEM_OPTIONS
        if is_set(getattr(settings, option)) is not False
    }
    checks: list[tuple[Condition, Callable[[Table], Table]]] = [
        (source.has_catalog, functools.partial(check_keys, "catalog")),
        (settings.has_taxonomy, functools.partial(check_keys, "taxonomy")),
        (any_of(*map(is_set, item_lists.values())), check_item_options),
        (settings.has_across, functools.partial(check_categories, "across")),
        (settings.has_within, functools.partial(check_categories, "within")),
        (all_of(settings.has_value, source.unrounded_value is not None), check_value),
    ]
    # A macro raises when it reads `groups`. Materializing each check keeps them in order.
    groups = data.groups
    for is_enabled, check in checks:
        groups = db.apply_if(is_enabled, functools.partial(run_check, check, groups), groups)
    return dataclasses.replace(data, groups=groups), matches


def _format_unicode_text(db: Builder, text: str) -> str:
    """A PostgreSQL database that is not in UTF-8 gets only the ASCII characters of `text`."""
    if db.dialect.name != "postgres":
        return text
    utf8_hex, ascii_hex = text.encode().hex(), text.encode("ascii", "ignore").hex()
    encoded = f"CASE getdatabaseencoding() WHEN 'UTF8' THEN '{utf8_hex}' ELSE '{ascii_hex}' END"
    return Sql(f"(SELECT convert_from(decode({encoded}, 'hex'), 'UTF8'))")


def _match_names(
    db: Builder, names: Table, known: Table, *, allows_variants: bool
) -> Mapping[str, Any]:
    compose = "nfc_normalize" if db.dialect.name == "duckdb" else ""
    query = step.encode.match_names(
        names=names,
        known=known,
        allows_variants=allows_variants,
        composed_name=Sql(f"{compose}(spellings.name)"),
        variant_characters=_format_unicode_text(db, VARIANT_CHARACTERS),
        ascii_characters=ASCII_CHARACTERS,
        spaces=_format_unicode_text(db, _SPACE_PATTERN),
    )
    return db.read_row(query)


def _quote_value(value: Value) -> Value:
    return Sql(f"to_json({value})") if isinstance(value, Sql) else repr(value)


def count_groups(context: Context, baskets: Table) -> BasketTables:
    """Materialize the baskets, and compute each group's size and min_count."""
    baskets = context.db.materialize(baskets)
    groups = context.db.materialize(step.encode.groups(context.settings, baskets=baskets))
    return BasketTables(baskets, groups)


def count_items(context: Context, basket_items: Table, labels: Table) -> Table:
    db, settings = context.db, context.settings
    counts = step.encode.item_counts(settings, basket_items=basket_items)
    labelled = db.apply_if(
        settings.has_label,
        lambda: step.encode.add_item_labels(item_counts=counts, labels=labels),
        counts,
    )
    return db.materialize(step.encode.add_item_roles(settings, item_counts=labelled))


def number_items(context: Context, data: Transactions) -> Table:
    """Assign an id to each item that may reach its group's min_count."""
    settings = context.settings
    if data.masked_items:
        items = step.encode.filter_masked_items(
            settings, items=data.masked_items, groups=data.groups
        )
    else:
        items = step.encode.items(settings, item_counts=data.item_counts, groups=data.groups)
    return context.db.materialize(items)


def number_baskets(db: Builder, baskets: Table) -> Table:
    numbered = db.materialize(step.encode.number_baskets(baskets=baskets))
    if db.numbers_with_gaps:
        return db.materialize(step.encode.close_number_gaps(baskets=numbered))
    return numbered


def encode_transactions(
    context: Context, data: Transactions, items: Table | None = None, *, only_if: Condition = True
) -> EncodedTransactions:
    """Replace each tid and item by an integer. The tables are empty unless `only_if` holds."""
    db, items = context.db, items or number_items(context, data)
    baskets = number_baskets(db, db.filter_rows(data.baskets, only_if))
    basket_item_ids = step.encode.basket_item_ids(
        context.settings,
        basket_items=db.filter_rows(data.basket_items, only_if),
        items=items,
        baskets=baskets,
        basket=context.get_basket_number(baskets),
    )
    return EncodedTransactions(items, baskets, db.materialize(basket_item_ids))


def _filter_baskets(context: Context, basket_items: Table) -> tuple[Table, Table]:
    """Apply `weight`, `max_basket_size` and `target`. Also return the oversized baskets."""
    db, settings = context.db, context.settings
    weighted = db.apply_if(
        settings.is_weighted,
        lambda: step.encode.filter_positive_weight(basket_items=basket_items),
        basket_items,
    )
    has_size_limit = is_set(settings.max_basket_size)
    oversized = db.apply_if(
        has_size_limit,
        lambda: db.materialize(step.encode.oversized_baskets(settings, basket_items=weighted)),
    )
    within_size = db.apply_if(
        has_size_limit,
        lambda: step.encode.remove_oversized_baskets(basket_items=weighted, oversized=oversized),
        weighted,
    )

    def filter_by_target() -> Table:
        row = db.read_row(step.encode.check_target(settings, basket_items=basket_items))
        rows = db.raise_if(row["is_missing"], within_size, _MISSING_TARGET, settings.target)
        return step.encode.filter_target_baskets(settings, basket_items=rows)

    return db.apply_if(settings.filters_by_target, filter_by_target, within_size), oversized


def _read_attribute(
    context: Context, option: str, basket_items: Table, catalog: Table | None
) -> Table:
    """Return each item's value for the option `label`, `across` or `within`."""
    db, settings = context.db, context.settings

    def fold_case(column: Value) -> Value:
        if column is None or option == "label":
            return column
        text = db.dialect.render_fragment("CAST($column AS VARCHAR)", column=column)
        return if_else(settings.ignore_case, Sql(f"lower({text})"), text)

    source_column, catalog_column = map(fold_case, settings.attribute_columns[option])
    return db.apply_if(
        getattr(settings, f"has_{option}"),
        lambda: db.materialize(
            step.encode.item_attribute(
                settings,
                basket_items=basket_items,
                catalog=catalog or step.encode.empty_catalog(basket_items=basket_items),
                source_column=source_column,
                catalog_column=catalog_column,
            )
        ),
    )

"""Warn about options and data that may be unintended. phases/encode.py raises the errors."""

import difflib
from collections.abc import Mapping
from typing import Any

from apriori_sql.errors import emit_warning
from apriori_sql.mining.search import RunContext
from apriori_sql.options.input import ITEM_OPTIONS, InputOptions
from apriori_sql.phases.encode import Transactions
from apriori_sql.sources.scan import Scan, warn_about_similar_values
from apriori_sql.sqlgen import Sql, Table, step

_MAX_NUMBERS_PER_COLUMN = 50
_MIN_BASKETS_FOR_SIZE_WARNING = 20
_MAX_REPORTED_ITEMS = 10


def warn_about_data(context: RunContext, data: Transactions, source_scan: Scan) -> None:
    db, settings = context.db, context.settings
    if not db.count_rows(data.baskets):
        return
    for option in ITEM_OPTIONS:
        if getattr(context.options, option, None) is not None:
            _warn_of_unknown_items(context, data, option)
    for option, attribute in (("across", data.across), ("within", data.within)):
        if getattr(settings, f"has_{option}"):
            _warn_of_case_variants(context, attribute, "value", f"`{option}` values")
            if not db.engine.is_remote:
                warn_about_similar_values(db, attribute, "value", f"`{option}` values")
    if settings.has_taxonomy and not db.engine.is_remote:
        warn_about_similar_values(db, data.ancestry, "ancestor", "ancestors")
    if (source_scan.is_text and source_scan.item_type == "VARCHAR") or settings.has_taxonomy:
        _warn_of_case_variants(context, data.item_counts, "item", "items")
    if source_scan.is_text and source_scan.item_type == "VARCHAR":
        _warn_of_multiline_item(context, data)
    _warn_of_wrong_layout(context, data, source_scan.options)


def describe_unmatched_keys(
    matches: Mapping[str, Mapping[str, Any]], source_scan: Scan
) -> list[str]:
    """Return sentences for the summary, from the second result of `validate_transactions`."""
    catalog, sentences = source_scan.catalog, []
    if source_scan.options.catalog is not None and not catalog:
        sentences.append("No option uses a column that only `catalog` has.")
    for option, row in matches.items():
        noun = (
            "keys" if option == "catalog" and catalog and not catalog.is_keyed_by_item else "items"
        )
        if row["unmatched_count"]:
            sentences.append(
                f"`{option}` has no row for {row['unmatched_count']:,} of the "
                f"{row['name_count']:,} {noun} of the source, such as {row['name']!r}."
            )
    return sentences


def _warn_of_unknown_items(context: RunContext, data: Transactions, option: str) -> None:
    db, settings = context.db, context.settings
    known = step.encode.accepted_item_names(settings, item_counts=data.item_counts)
    query = step.encode.unknown_items(known=known, item_names=getattr(settings, option))
    unknown_names = [name for (name,) in db.fetch_rows(query)]
    if not unknown_names:
        return
    frequent_names = db.fetch_rows(step.encode.frequent_item_names(item_counts=data.item_counts))
    by_lowercase = {name.lower(): name for (name,) in reversed(frequent_names)}
    descriptions = []
    for name in unknown_names[:_MAX_REPORTED_ITEMS]:
        similar = difflib.get_close_matches(name.lower(), by_lowercase, n=1, cutoff=0.8)
        suggestion = f" (did you mean {by_lowercase[similar[0]]!r}?)" if similar else ""
        descriptions.append(f"{name!r}{suggestion}")
    omitted_count = len(unknown_names) - len(descriptions)
    omitted = f" and {omitted_count:,} more" if omitted_count else ""
    emit_warning(
        f"`{option}` names items that are not in the data: {', '.join(descriptions)}{omitted}."
    )


def _warn_of_case_variants(context: RunContext, table: Table, column: str, noun: str) -> None:
    if context.options.ignore_case:
        return
    query = step.sources.find_case_variants(input_rows=table, text=Sql(f"input_rows.{column}"))
    for first, second, count in context.db.fetch_rows(query):
        others = f", and {count - 1:,} more like them," if count > 1 else ""
        emit_warning(
            f"The {noun} {first!r} and {second!r}{others} differ only in letter case and were "
            "counted separately; `ignore_case` merges them."
        )


def _warn_of_multiline_item(context: RunContext, data: Transactions) -> None:
    db, item_counts = context.db, data.item_counts
    for (item,) in db.fetch_rows(step.sources.find_multiline_item(item_counts=item_counts)):
        emit_warning(
            f"The item {item[:80]!r} spans lines; if an unmatched quote joined rows, fix the file."
        )


def _warn_of_wrong_layout(context: RunContext, data: Transactions, options: InputOptions) -> None:
    db = context.db
    if options.layout == "table":
        numeric_columns = step.sources.find_continuous_columns(
            item_counts=data.item_counts, max_values=_MAX_NUMBERS_PER_COLUMN
        )
        for column, value_count in db.fetch_rows(numeric_columns):
            if column.lower() not in map(str.lower, options.bins or ()):
                emit_warning(
                    f"The column {column!r} gave {value_count:,} items, one for each number in it; "
                    "discretize it with `bins`, or omit it from `columns`."
                )
    if (
        options.layout in ("long", "baskets")
        and db.count_rows(data.baskets) >= _MIN_BASKETS_FOR_SIZE_WARNING
        and not db.fetch_rows(step.encode.multi_item_basket(baskets=data.baskets))
    ):
        emit_warning(
            "Every basket has a single item, so there can be no rule; check `tid`, and if a cell "
            "contains several items, `layout` (baskets) and `separator`."
        )

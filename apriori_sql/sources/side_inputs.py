"""Read the inputs other than the source, such as `catalog` and `taxonomy`."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import SourceError, emit_warning
from apriori_sql.options.input import AssociationOptions, InputOptions
from apriori_sql.options.value_types import parse_group_entry
from apriori_sql.sources.cells import CellSql, is_index_column
from apriori_sql.sources.expressions import ColumnRoles, assign_roles, is_label_expression
from apriori_sql.sources.resolve import attach_object, is_client_side, open_source
from apriori_sql.sources.source import (
    FileOptionError,
    Origin,
    Source,
    find_referenced_columns,
    match_names,
)
from apriori_sql.sources.typed_text import apply_inferred_types
from apriori_sql.sqlgen import MaterializedTable, Sql, Table, join_with_commas, step

TAXONOMY_REQUIREMENT = "`taxonomy` needs an item column and at least one ancestor column."
CONFLICTING_VALUE_MESSAGE = (
    "`catalog` has different values of {} for the key {}, so `value` is ambiguous; keep one row "
    "per key."
)
_KEY = "apriori_key"  # the catalog's key as text, in the copy of the catalog

type ColumnSelector = Callable[[Source], dict[str, Sql]]  # returns each column's name and SQL


@dataclass(frozen=True)
class SideInput:
    """An open input, to which the file options of the source do not apply."""

    db: Workspace
    reader: Workspace  # `db`, or the local DuckDB for a client-side input to a remote engine
    source: Source
    option: str | None
    cleanup: contextlib.ExitStack

    def copy_columns(self, columns: dict[str, Sql], rows: Table | None = None) -> MaterializedTable:
        """Copy `columns` of the input, or of `rows`, a view of it, to a table that `db` reads."""
        copy = _select_columns(self.reader, rows or self.source.table, columns)
        with _translate_file_errors(self.option):
            self.source.check_after_scan()
        if self.reader is self.db:
            return copy
        relation = self.reader.create_relation(copy)
        return MaterializedTable(attach_object(self.db, relation, self.cleanup))


@dataclass(frozen=True)
class CatalogPlan:
    """How a call uses its catalog.

    An attribute of an item is looked up once per item, which leaves the source's rows alone. Any
    other use of a catalog column joins each row to the catalog.
    """

    catalog: SideInput
    catalog_key: str
    source_key: str | None  # None if the key is an item of a list or of a wide layout
    is_keyed_by_item: bool
    joined_columns: dict[str, str]  # name: type
    lookup_options: dict[str, str]  # those of `label`, `across` and `within` that are looked up
    row_options: InputOptions  # without the attributes that are only looked up


@dataclass(frozen=True)
class CatalogJoin:
    """A source with its catalog columns, and the catalog as a source with a row per key."""

    source: Source
    roles: ColumnRoles
    catalog: Source
    catalog_roles: ColumnRoles
    join_keys: Table | None  # None if the rows are not joined
    tables: tuple[Table, ...]  # the handles of the tables that the two sources name


@contextlib.contextmanager
def open_catalog(
    db: Workspace, options: InputOptions, origin: Origin
) -> Iterator[SideInput | None]:
    if options.catalog is None:
        yield None
        return
    with _open_input(db, options.catalog, origin, "catalog", options.catalog_encoding) as catalog:
        yield catalog


def plan_catalog(catalog: SideInput, source: Source, options: InputOptions) -> CatalogPlan | None:
    """Return None if no option uses a column that only the catalog has."""
    columns = catalog.source.columns
    source_names = set(map(str.lower, source.columns))
    own_columns = [name for name in columns if name.lower() not in source_names]
    has_lists = options.layout != "long" or source.basket_column is not None

    def find_own_columns(row_options: InputOptions) -> list[str]:
        used = _find_used_columns(row_options, [*source.columns, *own_columns], source.columns)
        return [name for name in own_columns if name in used]

    for option, name in options.attributes.items():
        known = columns | source.columns
        if not (
            match_names(name, known) or (option == "label" and is_label_expression(name, known))
        ):
            raise SourceError(
                f"Neither the source nor `catalog` has a column {name!r}; set `label`, `across` or "
                f"`within` to one of {', '.join(map(repr, known))}."
            )
    if not find_own_columns(options):
        return None
    item_column = None if has_lists else _find_column(options.item or "item", source.columns)
    source_key, catalog_key = _resolve_keys(catalog.source, source, options, item_column, has_lists)

    lookup_options = {}
    unset_options: dict[str, Any] = {}
    for option, text in options.attributes.items() if source_key == item_column else ():
        is_expression = is_label_expression(text, [*source.columns, *columns])
        if is_expression:
            inputs = _find_expression_columns(source.columns, [text])
            if any(name != source_key or name.lower() != catalog_key.lower() for name in inputs):
                continue
        elif match_names(text, source.columns):
            continue
        lookup_options[option] = text
        if has_lists or not is_expression:  # an expression also has a value for an unmatched row
            unset_options[option] = None
    row_options = dataclasses.replace(options, **unset_options)

    joined_names = find_own_columns(row_options)
    if has_lists and joined_names and not re.search(r"(?i)\bfrom\b", options.where or ""):
        raise SourceError(
            f"The column {joined_names[0]!r} of `catalog` needs a row per item, so `layout` must "
            "be long; in other layouts only `label`, `across` and `within` can use the catalog."
        )
    if joined_names and catalog.source.is_empty:
        raise SourceError(f"The `catalog` {catalog.source.name} has no rows.")
    return CatalogPlan(
        catalog,
        catalog_key,
        source_key,
        is_keyed_by_item=source_key == item_column,
        joined_columns={} if has_lists else {name: columns[name] for name in joined_names},
        lookup_options=lookup_options,
        row_options=row_options,
    )


def join_catalog(plan: CatalogPlan, source: Source, roles: ColumnRoles) -> CatalogJoin:
    """Read the catalog once, and left-join the columns of `plan` to the source."""
    db, options = plan.catalog.db, roles.options
    copy, catalog, catalog_roles, roles = _copy_catalog(plan, roles)
    unique_rows = _merge_repeated_keys(db, copy, plan.joined_columns, options.expressions)
    catalog = dataclasses.replace(catalog, from_clause=unique_rows.name)
    if not (plan.joined_columns and plan.source_key):
        return CatalogJoin(source, roles, catalog, catalog_roles, None, (unique_rows,))

    rows = source.table
    if not (source.is_base_table or source.is_text or db.engine.is_remote):
        # The keys are read in a second scan, which a stream does not allow.
        names = {*_find_used_columns(options, source.columns), *roles.tid_columns}
        names |= {plan.source_key, roles.customer_column or plan.source_key}
        rows = _select_columns(db, rows, {n: db.dialect.quote_identifier(n) for n in sorted(names)})
    key = _read_join_key(CellSql(db.engine, source, options), plan.source_key)
    if not db.engine.is_remote:  # under the source's collation, a row could match two keys
        key = Sql(f"decode(encode({key}))")
    aliases = {n: alias for n, alias in catalog.text_aliases.items() if n in plan.joined_columns}
    joined = step.sources.join_catalog(
        source=rows,
        catalog=unique_rows,
        key=key,
        columns=join_with_commas(
            map(db.dialect.quote_identifier, [*plan.joined_columns, *aliases.values()])
        ),
    )
    joined_source = dataclasses.replace(
        source,
        from_clause=f"(\n{db.render_select(joined)}\n)",
        columns=source.columns | {name: catalog.columns[name] for name in plan.joined_columns},
        is_base_table=False,
        text_aliases=source.text_aliases | aliases,
        inferred_types=source.inferred_types | catalog.inferred_types,
    )
    # `where` may drop the rows that have no match, so the keys come from all rows.
    join_keys = step.sources.distinct_keys(source=rows, key=key)
    return CatalogJoin(joined_source, roles, catalog, catalog_roles, join_keys, (unique_rows, rows))


def _resolve_keys(
    catalog: Source, source: Source, options: InputOptions, item_column: str | None, has_lists: bool
) -> tuple[str | None, str]:
    """Return the source's and the catalog's key column."""
    columns = list(catalog.columns)
    named_columns = (name for name in columns if not (has_lists or is_index_column(name)))
    shared = [name for name in named_columns if match_names(name, source.columns)]
    item_key = _find_column(options.item or "item", columns)
    if key := options.catalog_key:
        source_name, _, name = ("", "", key) if match_names(key, columns) else key.rpartition("=")
        catalog_key = catalog.resolve_column(name.strip(), "catalog_key")
        if has_lists:
            return None, catalog_key
        if not source_name and item_column and not match_names(name, source.columns):
            return item_column, catalog_key
        return source.resolve_column(source_name.strip() or name, "catalog_key"), catalog_key
    if item_key and (item_column or has_lists):
        return item_column, item_key
    if len(shared) == 1:
        return source.resolve_column(shared[0], "catalog_key"), shared[0]
    if item_column or has_lists:
        return item_column, columns[0]
    raise SourceError(
        f"The source and `catalog` share {', '.join(map(repr, shared)) or 'no column'}; set "
        "`catalog_key` to the column that joins them, or to source_column=catalog_column."
    )


def _copy_catalog(
    plan: CatalogPlan, roles: ColumnRoles
) -> tuple[MaterializedTable, Source, ColumnRoles, ColumnRoles]:
    """Copy the key and the used columns, typed as the expressions need them.

    Return the copy as a table and as a source, its roles, and `roles` rewritten to match.
    """
    db, reader, source = plan.catalog.db, plan.catalog.reader, plan.catalog.source
    arguments: dict[str, Any] = plan.lookup_options
    lookup_options = AssociationOptions(tid=(_KEY,), item=_KEY, customer=False, **arguments)
    keyed = dataclasses.replace(source, columns=source.columns | {_KEY: "VARCHAR"})
    catalog_roles = assign_roles(db.dialect, keyed, lookup_options, infers_customer=False)
    used = {*plan.joined_columns, *_find_used_columns(lookup_options, source.columns)}
    columns = {name: sql_type for name, sql_type in source.columns.items() if name in used}

    options = roles.options
    options = InputOptions(
        item=options.item, decimal=options.decimal, ignore_case=options.ignore_case
    )
    if source.is_text and not source.is_empty:
        typed_columns = {name: columns[name] for name in columns if name != plan.catalog_key}
        expressions = [*roles.expressions, *catalog_roles.expressions]
        typed_source, typed_roles = apply_inferred_types(
            reader,
            CellSql(reader.engine, dataclasses.replace(source, columns=typed_columns), options),
            dataclasses.replace(catalog_roles, tid_columns=(), expressions=expressions),
            db.dialect,
        )
        source = dataclasses.replace(typed_source, columns=source.columns)
        expressions, row_count = typed_roles.expressions, len(roles.expressions)
        roles = dataclasses.replace(roles, expressions=expressions[:row_count])
        catalog_roles = dataclasses.replace(catalog_roles, expressions=expressions[row_count:])

    cells = CellSql(reader.engine, source, options)
    view_columns = [*source.text_aliases, *source.text_aliases.values()]
    copy = plan.catalog.copy_columns(
        {_KEY: _read_join_key(cells, plan.catalog_key)}
        | {name: cells.read_value(name) for name in columns}
        | {name: reader.dialect.quote_identifier(name) for name in view_columns},
        source.table,
    )
    types = db.get_column_types(copy) | dict.fromkeys(source.text_aliases, "VARCHAR")
    catalog = Source(
        "The catalog",
        copy.name,
        {name: types[name] for name in (_KEY, *columns)},
        text_aliases=source.text_aliases,
        inferred_types=source.inferred_types,
    )
    return copy, catalog, catalog_roles, roles


def _merge_repeated_keys(
    db: Workspace,
    catalog: MaterializedTable,
    joined_columns: Collection[str],
    expressions: Mapping[str, str],
) -> MaterializedTable:
    types = {db.dialect.quote_identifier(n): t for n, t in db.get_column_types(catalog).items()}
    query = step.sources.find_repeated_key(catalog=catalog, columns=join_with_commas(types))
    for key, has_conflict in db.fetch_rows(query):
        if has_conflict and joined_columns:
            for name in _find_expression_columns(joined_columns, [expressions.get("value", "")]):
                _check_unique_value(db, catalog, name)
            emit_warning(
                f"`catalog` has different rows for the key {key!r}; the most frequent value of "
                "each column was used, or of those the lowest."
            )
        frequencies, modes = [], []
        for index, (name, sql_type) in enumerate(list(types.items())[1:]):
            value = (
                db.engine.render_sortable_item(name, sql_type) if sql_type == "VARCHAR" else name
            )
            frequencies.append(
                f"count({name}) OVER (PARTITION BY {_KEY}, {name}) AS apriori_count_{index}"
            )
            modes.append(
                f"first_value({name}) OVER (PARTITION BY {_KEY} "
                f"ORDER BY apriori_count_{index} DESC, {value} ASC) AS {name}"
            )
        return db.materialize(
            step.sources.merge_repeated_keys(
                catalog=catalog,
                frequencies=join_with_commas(frequencies),
                modes=join_with_commas(modes),
            )
        )
    return catalog


def _check_unique_value(db: Workspace, catalog: MaterializedTable, name: str) -> None:
    columns = join_with_commas([_KEY, db.dialect.quote_identifier(name)])
    query = step.sources.find_repeated_key(catalog=catalog, columns=columns)
    for key, has_conflict in db.fetch_rows(query):
        if has_conflict:
            raise SourceError(CONFLICTING_VALUE_MESSAGE.format(repr(name), repr(key)))


def _read_join_key(cells: CellSql, column: str) -> Sql:
    return cells.cast_to_text(cells.fold_case(cells.cast_to_text(cells.read_value(column))))


def _find_column(name: str, columns: Collection[str]) -> str | None:
    return next(iter(match_names(name, columns)), None)


def _find_used_columns(
    options: InputOptions, columns: Collection[str], preferred: Collection[str] = ()
) -> set[str]:
    """Return the columns that the options name. A name resolves in `preferred` first."""
    groups = [(e, None) if match_names(e, columns) else parse_group_entry(e) for e in options.by]
    expressions = [*options.expressions.values(), *(sql for _, sql in groups if sql)]
    if options.label and is_label_expression(options.label, columns):
        expressions.append(options.label)
    names = [
        *(options.item or "item", options.customer_column or ""),
        *(name for name, sql in groups if not sql),
        *options.attributes.values(),
        *expressions,
    ]
    named = (match_names(name, preferred) or match_names(name, columns) for name in names if name)
    return set(_find_expression_columns(columns, expressions)).union(*named)


def _find_expression_columns(columns: Collection[str], expressions: list[str]) -> list[str]:
    without_strings = (re.sub(r"""("[^"]*")|'[^']*'""", r"\1", sql) for sql in expressions)
    return find_referenced_columns(columns, [*without_strings])


def read_taxonomy(db: Workspace, options: InputOptions, origin: Origin) -> MaterializedTable:
    """Return the rows of encode/taxonomy_lineages.sql. An ancestor has the form `column=value`."""
    with open_side_input(
        db, options.taxonomy, origin, None, "taxonomy", options.taxonomy_encoding
    ) as source:
        if len(source.columns) < 2:
            raise SourceError(TAXONOMY_REQUIREMENT)
        cells = CellSql(db.engine, source, InputOptions(ignore_case=options.ignore_case))
        item_column, *ancestor_columns = source.columns
        item = Sql(f"CAST({cells.read_value(item_column)} AS {db.dialect.text})")
        ancestors = (
            cells.render_fragment(
                "$prefix || CAST($value AS VARCHAR)",
                prefix=f"{name}=",
                value=cells.read_value(name),
            )
            for name in ancestor_columns
        )
        names = join_with_commas(map(cells.fold_case, [item, *ancestors]))
        lineage = cells.render_fragment("[$names]", names=names)
        return db.materialize(step.encode.taxonomy_lineages(source=source.table, lineage=lineage))


@contextlib.contextmanager
def open_side_input(
    db: Workspace,
    data: object,
    origin: Origin,
    select_columns: ColumnSelector | None = None,
    option: str | None = None,
    encoding: str | None = None,
) -> Iterator[Source]:
    """Open an input that `db` can read. `option` is named in the advice on `encoding`.

    A client-side input to a remote engine is uploaded, with the columns of `select_columns`.
    """
    with _open_input(db, data, origin, option, encoding) as side_input:
        source = side_input.source
        if side_input.reader is db:
            yield source
            with _translate_file_errors(option):
                source.check_after_scan()
            return
        cells = CellSql(side_input.reader.engine, source, InputOptions())
        copy = side_input.copy_columns(
            select_columns(source)
            if select_columns
            else {name: cells.read_value(name) for name in source.columns}
        )
        yield Source(source.name, copy.name, db.get_column_types(copy))


@contextlib.contextmanager
def _open_input(
    db: Workspace, data: object, origin: Origin, option: str | None, encoding: str | None
) -> Iterator[SideInput]:
    with contextlib.ExitStack() as cleanup:
        reader = db
        if db.engine.is_remote and is_client_side(db.engine, data):
            reader = Workspace(db.engine.local)
            cleanup.callback(reader.close)
        with _translate_file_errors(option):
            options = InputOptions(encoding=encoding)
            source = cleanup.enter_context(open_source(reader, data, options, origin))
        if source.title_error:
            raise SourceError(
                f"{source.name} seems to start with a title; delete the lines above its header."
            )
        yield SideInput(db, reader, source, option, cleanup)


@contextlib.contextmanager
def _translate_file_errors(option: str | None) -> Iterator[None]:
    try:
        yield
    except FileOptionError as error:
        advice = "pass a SELECT that reads it"
        if option and "`encoding`" in error.advice:
            advice = f"set `{option}_encoding` to its encoding"
        raise SourceError(f"{error.cause}; save it as UTF-8 CSV, or {advice}.") from error


def _select_columns(db: Workspace, rows: Table, columns: dict[str, Sql]) -> MaterializedTable:
    select_list = join_with_commas(
        f"{sql} AS {db.dialect.quote_identifier(name)}" for name, sql in columns.items()
    )
    return db.materialize(step.sources.select_columns(source=rows, columns=select_list))

"""Resolve the `source` argument (a table, query, path, data frame or list) to a `Source`."""

import contextlib
import dataclasses
import difflib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from apriori_sql.engines.base import Engine, MissingTableError
from apriori_sql.engines.duckdb import DIALECT, is_relation
from apriori_sql.engines.workspace import Workspace, is_work_table
from apriori_sql.errors import EngineError, SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sources.converters import (
    convert_pandas_frame,
    get_item_type,
    is_list_class,
    is_missing,
)
from apriori_sql.sources.files import FileOpener, looks_like_path
from apriori_sql.sources.source import Origin, Source, find_referenced_columns
from apriori_sql.sqlgen import Dialect, join_with_commas, split_name, step

_QUERY_START = re.compile(r"(?i)\s*(\(|--|/\*|(select|with|from|values|pivot|unpivot)[\s(*])")
_FILE_OPTIONS = ("delimiter", "encoding", "skip", "sheet")


@contextlib.contextmanager
def open_source(
    db: Workspace, data: Any, options: InputOptions, origin: Origin
) -> Iterator[Source]:
    """Yield a source that is readable until the block ends, and record its inputs in `origin`."""
    with contextlib.ExitStack() as cleanup:
        engine, file_opener = db.engine, FileOpener(db, options, origin, cleanup)
        if _is_file(engine, data):
            yield _add_sampler(db, file_opener.open_pattern(os.fspath(data)))
            return
        for option in _FILE_OPTIONS:
            if getattr(options, option):
                raise SourceError(
                    f"`{option}` applies only to files, and the source is not a file."
                )
        if not isinstance(data, str):
            origin.is_persistent = False
            source = _open_object(db, data, options, file_opener, cleanup)
        elif _QUERY_START.match(data):
            source = _open_query(engine, data)
        else:
            source = _open_table(engine, data)
        if isinstance(data, str) or is_relation(data) or engine.is_remote:
            relation_sql = data.sql_query() if is_relation(data) else ""
            origin.add_query(engine, f"SELECT * FROM {source.from_clause} AS source", relation_sql)
        is_stream = isinstance(data, Iterator) or hasattr(data, "read_next_batch")
        yield source if is_stream else _add_sampler(db, source)


def is_client_side(engine: Engine, data: object) -> bool:
    """Return whether `data` is a file, or an object that the engine does not accept."""
    return _is_file(engine, data) or not (isinstance(data, str) or engine.can_register(data))


def attach_object(db: Workspace, data: object, cleanup: contextlib.ExitStack) -> str:
    """Register `data` with the engine until `cleanup` closes, and return its table name."""
    name = db.generate_name("source")
    detach = db.engine.register_table(name, data)

    @cleanup.callback
    def detach_object() -> None:
        with contextlib.suppress(EngineError):  # in an aborted transaction, the rollback detaches
            detach()

    return name


def _add_sampler(db: Workspace, source: Source) -> Source:
    def fetch_values(column: str, max_rows: int) -> list[str]:
        cell = db.dialect.quote_identifier(column)
        query = step.sources.sample_column_values(source=source.table, cell=cell, max_rows=max_rows)
        return [text for (value,) in db.fetch_rows(query) if (text := value.strip())]

    return dataclasses.replace(source, dialect=db.dialect, fetch_values=fetch_values)


def _is_file(engine: Engine, data: object) -> bool:
    if not isinstance(data, str):
        return isinstance(data, os.PathLike)
    exists = os.path.lexists(data)
    if data == "-" or (exists and looks_like_path(data)):
        return True
    if not exists and (_QUERY_START.match(data) or not looks_like_path(data)):
        return False
    # The name is ambiguous, and a table takes precedence.
    *qualifiers, name = split_name(data.lower())
    return not any(
        table.lower() == name
        and (not qualifiers or qualifiers[-1] in (database.lower(), schema.lower()))
        for database, schema, table in engine.list_tables()
    )


def _open_table(engine: Engine, name: str) -> Source:
    first_error = None
    for parts in dict.fromkeys(
        [split_name(name, engine.normalize_identifier), split_name(name), (name,)]
    ):
        table = engine.dialect.quote_identifier(*parts)
        try:
            columns = engine.get_column_types(f"SELECT * FROM {table}")
            is_base_table = engine.is_base_table(table)
            return Source(f"The table {name!r}", table, columns, is_base_table=is_base_table)
        except EngineError as error:
            if not first_error or (type(first_error), type(error)) == (
                MissingTableError,
                EngineError,
            ):
                first_error = error
    table_names = dict.fromkeys(
        table if schema in ("main", "public", "default") else f"{schema}.{table}"
        for _, schema, table in engine.list_tables()
        if not is_work_table(table)
    )
    if not isinstance(first_error, MissingTableError) or name.lower() in map(
        str.lower, table_names
    ):
        raise SourceError(f"The table {name!r} cannot be read: {first_error}") from first_error
    if not table_names:
        raise SourceError(f"There is no file {name!r}, and no table: pass its database as `con`.")
    closest = ", ".join(map(repr, difflib.get_close_matches(name, table_names, n=10, cutoff=0)))
    raise SourceError(
        f"There is no table or file {name!r}; the closest tables are {closest}. {first_error}"
    )


def _open_query(engine: Engine, select: str) -> Source:
    subquery = "(\n" + re.sub(r";[;\s]*(--.*\s*)?$", "", select) + "\n)"
    try:
        columns = engine.get_column_types(f"SELECT * FROM {subquery} AS source")
    except EngineError as error:
        raise SourceError(f"The query cannot be read: {error}") from error
    return Source("The query", subquery, columns)


def _open_object(
    db: Workspace,
    data: Any,
    options: InputOptions,
    file_opener: FileOpener,
    cleanup: contextlib.ExitStack,
) -> Source:
    if isinstance(data, list | tuple | Iterator) and not hasattr(data, "__arrow_c_stream__"):
        return _open_basket_list(db.dialect, data, options)
    if type(data).__module__ == "numpy":  # DuckDB would read each array row as a column
        raise SourceError("An array has no column names; wrap it in a data frame.")
    is_pandas = any(
        base.__name__ == "DataFrame" and base.__module__.partition(".")[0] == "pandas"
        for base in type(data).__mro__
    )
    if is_pandas or type(data).__name__ == "DataFrame":
        _check_duplicate_columns(data)
    enum_casts = []
    if is_pandas:
        expressions = [*options.expressions.values(), *options.by]

        def is_computed(column: str) -> bool:
            return bool(options.bins or find_referenced_columns([column], expressions))

        try:
            data = convert_pandas_frame(data, is_computed)
        except UnicodeError as error:
            raise SourceError(f"The data frame contains invalid text: {error}.") from error
        enum_casts = list(_iterate_enum_casts(data))
    try:
        name = attach_object(db, data, cleanup)
        if enum_casts:
            name = f"(SELECT * REPLACE ({join_with_commas(enum_casts)}) FROM {name})"
        columns = db.engine.get_column_types(f"SELECT * FROM {name}")
    except EngineError as error:
        if is_relation(data):
            return file_opener.open_relation_copy(data)
        raise SourceError(
            f"This {type(data).__name__} cannot be read; pass a table name, a SELECT, a path, "
            f"a relation, a data frame or a list of baskets. {error}"
        ) from error
    is_frame = not (is_relation(data) or db.engine.is_remote)
    return Source("The source", name, columns, nan_is_null=is_frame)


def _open_basket_list(dialect: Dialect, data: Iterable[Any], options: InputOptions) -> Source:
    """For sequences, an element of a basket may itself be a list: the items of one step."""

    def list_items(values: Iterable[Any]) -> list[Any]:
        return [value for value in values if not is_missing(value)]

    baskets = []
    for basket in data:
        if not is_list_class(type(basket)):
            raise SourceError(f"Each basket must be a list or set of items, not {basket!r}.")
        if options.reads_order and isinstance(basket, set | frozenset) and len(basket) > 1:
            raise SourceError(f"A sequence must be a list, because the set {basket} has no order.")
        baskets.append(list_items(basket))
    item_lists, list_type = baskets, "[]"
    item_classes = {type(item) for basket in baskets for item in basket}
    if step_classes := set(filter(is_list_class, item_classes)):
        if not options.reads_order:
            raise SourceError("The baskets contain lists; if those are steps, mine with sequences.")
        baskets = [
            [list_items(value) if type(value) in step_classes else [value] for value in basket]
            for basket in baskets
        ]
        item_lists, list_type = [items for steps in baskets for items in steps], "[][]"
        item_classes = {type(item) for items in item_lists for item in items}
    item_types = set(map(get_item_type, item_classes))
    if len(item_types) > 1 or None in item_types:
        class_names = sorted(item_class.__name__ for item_class in item_classes)
        raise SourceError(
            "The items in a list of baskets must be all strings, all numbers of one type or all "
            f"dates; got {', '.join(class_names)}."
        )
    item_type = item_types.pop() if item_types else "VARCHAR"
    if item_type == "BIGINT" and any(abs(item) >= 2**63 for items in item_lists for item in items):
        raise SourceError("An item is too large for a 64-bit integer; pass the items as strings.")
    literal = dialect.format_literal(json.dumps(baskets, default=str))
    return Source(
        "A list of baskets",
        f"""(SELECT unnest(from_json_strict({literal}, '["{item_type}{list_type}"]')) AS items)""",
        {"items": f"{item_type}{list_type}"},
        basket_column="items",
        explain_missing_column=lambda _: "for rows of (tid, item), pass a data frame.",
    )


def _check_duplicate_columns(frame: Any) -> None:
    for name, count in Counter(str(column).lower() for column in frame.columns).items():
        if count > 1:
            raise SourceError(f"Two columns are named {name!r}, ignoring case; rename one.")


def _iterate_enum_casts(table: Any) -> Iterator[str]:
    """DuckDB reads an Arrow dictionary as text, which loses the order of its categories."""
    for field, column in zip(table.schema, table.columns, strict=True):
        if getattr(field.type, "ordered", False) and column.num_chunks:
            categories = dict.fromkeys(column.chunk(0).dictionary.to_pylist())
            name = DIALECT.quote_identifier(field.name)
            enum = f"ENUM({join_with_commas(map(DIALECT.format_literal, categories))})"
            yield f"CAST({name} AS {enum}) AS {name}"

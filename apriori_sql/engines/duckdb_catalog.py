"""Name resolution in DuckDB: the target of a save, and the names that a query references."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlglot
from sqlglot import TokenType

from apriori_sql.engines.base import Engine, TableName, build_shadowing_error
from apriori_sql.errors import SaveError
from apriori_sql.sqlgen import split_name

_SCHEMAS_QUERY = """
SELECT schemas.oid, parent_schema_oid, database_name, schema_name, readonly,
  CASE WHEN database_name = current_database() THEN current_schema() END
FROM duckdb_schemas() AS schemas JOIN duckdb_databases() USING (database_name)
WHERE database_name <> 'system'
"""
# information_schema has only the innermost name of a nested schema, which is not unique.
_TABLES_QUERY = """
SELECT schema_oid, table_name, 'TABLE' FROM duckdb_tables()
UNION ALL
SELECT schema_oid, view_name, 'VIEW' FROM duckdb_views()
"""


class _Schema(NamedTuple):
    oid: int
    name: TableName  # the database, any parent schemas, and the schema
    qualifiers: list[TableName]  # the prefixes of a table name that refer to this schema
    is_read_only: bool


def resolve_target(engine: Engine, name: str) -> tuple[TableName, str | None]:
    """Implement `Engine.resolve_target` for DuckDB."""
    if re.search(r"(?i)\.(csv|json|parquet)$", name):
        raise SaveError(
            f"{name!r} is a file name, not a table name; to write a file, call "
            "result.part('rules').write(path)."
        )
    *qualifier, table = split_name(name)
    schemas = _list_schemas(engine)
    schema = _find_schema([schema for schema in schemas if schema.name[0] != "temp"], qualifier)
    # Both sides are lowercased in Python, because DuckDB's lower() differs for some letters.
    table_types = {
        schema_oid: table_type
        for schema_oid, table_name, table_type in engine.fetch_rows(_TABLES_QUERY)
        if table_name.lower() == table.lower()
    }
    if not qualifier and any(
        other.name == ("temp", "main") and other.oid in table_types for other in schemas
    ):
        raise build_shadowing_error(name)
    return (*schema.name, table), table_types.get(schema.oid)


def is_native_database(engine: Engine, database: str) -> bool:
    """Return False for a database that an extension attached, such as PostgreSQL or Iceberg."""
    query = "SELECT database_name FROM duckdb_databases() WHERE type = 'duckdb'"
    return (database,) in engine.fetch_rows(query)


def _list_schemas(engine: Engine) -> list[_Schema]:
    rows = engine.fetch_rows(_SCHEMAS_QUERY)
    parents = {oid: (parent_oid, name) for oid, parent_oid, _, name, *_ in rows}

    def build_path(oid: int | None) -> TableName:
        return () if oid is None else (*build_path(parents[oid][0]), parents[oid][1])

    names = {oid: (database, *build_path(oid)) for oid, _, database, *_ in rows}
    schemas = []
    for oid, _, database, _, is_read_only, current_schema in rows:
        path = names[oid][1:]
        qualifiers = [names[oid], path] if current_schema else [names[oid]]
        # The default schema of an attached PostgreSQL is `public`.
        default_schema = "main" if (database, "main") in names.values() else "public"
        if ".".join(path) == (current_schema or default_schema):
            qualifiers += [(database,), ()] if current_schema else [(database,)]
        schemas.append(_Schema(oid, names[oid], qualifiers, is_read_only))
    return schemas


def _find_schema(schemas: list[_Schema], qualifier: list[str]) -> _Schema:
    for schema in schemas:
        if _lowercase_parts(qualifier) in map(_lowercase_parts, schema.qualifiers):
            if schema.is_read_only:
                raise SaveError(
                    f"The database {schema.name[0]!r} is read-only; open it for writing."
                )
            return schema
    schema_names = ", ".join(sorted(".".join(schema.name) for schema in schemas))
    raise SaveError(
        f"The schema {'.'.join(qualifier)!r} does not exist; the schemas are {schema_names}."
    )


def _lowercase_parts(parts: Iterable[str]) -> TableName:
    return tuple(part.lower() for part in parts)


def collect_references(
    queries: Iterable[str], views: Iterable[tuple[str, str]], dialect_name: str
) -> set[str]:
    """Return the identifiers and strings in `queries`, and in the views they transitively use.

    `views` holds (name, definition) pairs.
    """
    references: set[str] = set()
    pending_queries, unvisited_views = list(queries), set(views)
    while pending_queries:
        references.update(_iterate_names(pending_queries.pop(), dialect_name))
        names = normalize_references(references)
        used_views = {(name, sql) for name, sql in unvisited_views if name.lower() in names}
        unvisited_views -= used_views
        pending_queries += [sql for _, sql in used_views]
    return references


def normalize_references(references: Iterable[str]) -> set[str]:
    """Return each reference and its dot-separated parts, in lowercase."""
    return {
        name
        for reference in map(str.lower, references)
        for name in (reference, *reference.split("."))
    }


def _iterate_names(query: str, dialect_name: str) -> Iterator[str]:
    """Yield each token, and each dotted name, because DuckDB reads `FROM sales.csv` as a path."""
    name, previous_type = "", None
    for token in sqlglot.tokenize(query, read=dialect_name):
        name = (
            name + token.text if TokenType.DOT in (token.token_type, previous_type) else token.text
        )
        previous_type = token.token_type
        yield from (token.text, name) if previous_type != TokenType.DOT else ()

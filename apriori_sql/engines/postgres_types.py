"""PostgreSQL's SQL dialect, and the mapping of its types to DuckDB's type names."""

from collections.abc import Callable

import psycopg
from sqlglot import exp

from apriori_sql.engines.base import Row
from apriori_sql.engines.remote import build_common_templates
from apriori_sql.errors import EngineError
from apriori_sql.sqlgen import Dialect

# Sentinels for two types that DuckDB lacks. Their prefixes classify them as decimal and text.
UNBOUNDED_NUMERIC = "DECIMAL(1000,10)"
CITEXT = "VARCHAR_NOCASE"

# Any other type is read as VARCHAR.
_DUCKDB_TYPES = {
    "bool": "BOOLEAN",
    "int2": "SMALLINT",
    "int4": "INTEGER",
    "int8": "BIGINT",
    "float4": "FLOAT",
    "float8": "DOUBLE",
    "numeric": UNBOUNDED_NUMERIC,
    "date": "DATE",
    "time": "TIME",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
    "uuid": "UUID",
    "citext": CITEXT,
}
_MAX_DECIMAL_PRECISION = 38  # DuckDB's limit
_TYPE_QUERY = "SELECT typname, typbasetype, typcategory = 'A', typelem FROM pg_type WHERE oid = {}"
_DIGIT_COUNT_QUERY = """
SELECT coalesce(max(length(CAST(trunc(abs(number)) AS TEXT))), 1), coalesce(max(scale(number)), 0)
FROM (SELECT {numbers} AS number FROM {table}) AS numbers
"""

type FetchRows = Callable[[str], list[Row]]


class _PostgresDialect(Dialect):
    def translate_type(self, duckdb_type: str) -> str:
        if duckdb_type.startswith(UNBOUNDED_NUMERIC):
            return duckdb_type.replace(UNBOUNDED_NUMERIC, "NUMERIC")
        return super().translate_type(duckdb_type.replace(CITEXT, "VARCHAR"))


def _rewrite_node(node: exp.Expr) -> None:
    if isinstance(node, exp.Explode) and isinstance(node.this, exp.GenerateSeries):
        node.replace(node.this)  # generate_series returns rows, not an array


DIALECT = _PostgresDialect(
    "postgres",
    build_common_templates("DOUBLE PRECISION")
    | {
        "bit_count": "bit_count(CAST({0} AS BIT(64)))",
        "ArraySize": "cardinality({0})",
        "ArrayContains": "({1} = ANY({0}))",
        "lower_each": "ARRAY(SELECT lower(word) FROM unnest({0}) AS word)",
        "IntDiv": "({0} / {1})",
        "ArraySort": "ARRAY(SELECT member FROM unnest({0}) AS member ORDER BY member)",
        "ArrayRemove": "array_remove({0}, {1})",
        "set_agg": "array_agg(DISTINCT {0} ORDER BY {0})",
        "set_above": "({0})[width_bucket({1}, {0}) + 1:]",
        "empty_list": "'{{}}'",
        "item_hash": "hashint4extended({0}, 0)",
    },
    _rewrite_node,
)


def resolve_column_type(column: psycopg.Column, fetch_rows: FetchRows) -> str:
    """Return DuckDB's name for the type of `column`, or a sentinel."""
    sql_type = _resolve_type_oid(column.type_code, fetch_rows)
    precision, scale = column.precision or 0, column.scale or 0
    if 0 <= scale <= precision and 0 < precision <= _MAX_DECIMAL_PRECISION:
        return sql_type.replace(UNBOUNDED_NUMERIC, f"DECIMAL({precision},{scale})")
    return sql_type


def _resolve_type_oid(oid: int, fetch_rows: FetchRows) -> str:
    if builtin_type := psycopg.postgres.types.get(oid):
        suffix = "[]" if oid == builtin_type.array_oid else ""
        return _DUCKDB_TYPES.get(builtin_type.name, "VARCHAR") + suffix
    [(name, domain_base_oid, is_array, element_oid)] = fetch_rows(_TYPE_QUERY.format(oid))
    if domain_base_oid:
        return _resolve_type_oid(domain_base_oid, fetch_rows)
    if is_array:
        return _resolve_type_oid(element_oid, fetch_rows) + "[]"
    return _DUCKDB_TYPES.get(name, "VARCHAR")


def choose_local_type(table: str, column: str, sql_type: str, fetch_rows: FetchRows) -> str:
    """Replace a sentinel in `sql_type` with a DuckDB type that holds the values of `column`."""
    if not sql_type.startswith(UNBOUNDED_NUMERIC):
        return sql_type.replace(CITEXT, "VARCHAR")
    quoted_column = DIALECT.quote_identifier(column)
    numbers = f"unnest({quoted_column})" if sql_type.endswith("]") else quoted_column
    [(integer_digits, scale)] = fetch_rows(_DIGIT_COUNT_QUERY.format(numbers=numbers, table=table))
    if integer_digits + scale > _MAX_DECIMAL_PRECISION:
        raise EngineError(
            f"The numbers in {column!r} need over {_MAX_DECIMAL_PRECISION} digits, more than a "
            "relation can hold; cast them to text in a query, or save the result as a table."
        )
    return sql_type.replace(UNBOUNDED_NUMERIC, f"DECIMAL({_MAX_DECIMAL_PRECISION},{scale})")

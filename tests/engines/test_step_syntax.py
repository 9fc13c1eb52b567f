"""PostgreSQL and Spark accept every step file, including those that only large inputs reach."""

import collections
import re

import pytest
from helpers import ROOT

from apriori_sql.sqlgen import Sql

pytestmark = pytest.mark.engines

SQL_DIRECTORY = ROOT / "sql"
DUCKDB_ONLY_COMMENT = "-- DuckDB only."
# In rendered SQL, `name(` is a function call, a keyword, a type, or an alias with a column list.
FUNCTION_CALL = re.compile(r"(?<!AS )\b(\w+)\((?![\w, ]*\) AS \()")
POSTGRES_NAMES_QUERY = """
SELECT proname FROM pg_proc
UNION SELECT typname FROM pg_type
UNION SELECT word FROM pg_get_keywords()
"""


def render_portable_steps(dialect):
    """Return {path: SQL} for each step that is not specific to DuckDB."""
    statements = {}
    for path in sorted(SQL_DIRECTORY.glob("*/*.sql")):
        text = path.read_text(encoding="utf-8")
        if path.parent.name == "macros" or DUCKDB_ONLY_COMMENT in text.splitlines():
            continue
        if "WITH RECURSIVE" in text:
            # Remote engines run each CTE of a recursive step as its own statement, without hints.
            text = re.sub(r"\bAS (NOT )?MATERIALIZED\b", "AS", text)
        tables = collections.defaultdict(lambda: "missing_table")
        # NULL fits any type, so a parameter cannot cause an "undefined function" error.
        values = collections.defaultdict(lambda: Sql("(NULL)"))
        values["first_name"] = Sql("first_name")  # the only parameter that is a column alias
        name = path.relative_to(SQL_DIRECTORY).as_posix()
        statements[name] = dialect.render_step(text, tables, values)
    assert statements
    return statements


def format_errors(errors):
    return "\n".join(f"{name}: {message}" for name, message in errors.items())


@pytest.mark.postgres
def test_postgres_accepts_every_step(postgres):
    import psycopg

    from apriori_sql.engines.postgres_types import DIALECT

    known_names = {name for (name,) in postgres.execute(POSTGRES_NAMES_QUERY)}
    errors = {}
    for name, sql in render_portable_steps(DIALECT).items():
        try:
            postgres.execute(f"EXPLAIN {sql}")
        except (psycopg.errors.SyntaxError, psycopg.errors.UndefinedFunction) as error:
            errors[name] = error.diag.message_primary
        except psycopg.ProgrammingError:
            # The server reports a missing table before it resolves functions, so look them up.
            function_names = FUNCTION_CALL.findall(re.sub(r"'[^']*'", "''", sql))
            if undefined_names := set(map(str.lower, function_names)) - known_names:
                errors[name] = f"undefined functions: {sorted(undefined_names)}"
    assert not errors, format_errors(errors)


@pytest.mark.spark
def test_spark_parses_every_step(spark):
    from pyspark.errors import ParseException

    from apriori_sql.engines.spark import DIALECT

    parser = spark._jsparkSession.sessionState().sqlParser()
    errors = {}
    for name, sql in render_portable_steps(DIALECT).items():
        try:
            parser.parsePlan(sql)
        except ParseException as error:
            errors[name] = str(error).strip().splitlines()[0]
    assert not errors, format_errors(errors)

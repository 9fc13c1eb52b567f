"""One interface over the Python API on each engine and over the macros, for the shared tests.

`call(function, setup, *sources, **options)` runs the DuckDB script `setup`, calls `function` on
the resulting tables, and returns the rows as dictionaries. `has(option)` returns whether the
surface supports an option.
"""

import functools
import warnings

import duckdb
from helpers import MACROS, fetch_records

import apriori_sql
from apriori_sql.macros import MACROS as DECLARED_MACROS


class SurfaceError(Exception):
    """An error from any surface. Option names in the message have no backticks."""


class PythonSurface:
    tuning = apriori_sql.Tuning()

    def has(self, option):
        return True

    def connect(self, setup):
        con = duckdb.connect()
        con.execute(setup)
        return con

    def call(self, function, setup, *sources, **options):
        con = self.connect(setup)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", apriori_sql.AprioriWarning)
                if function in ("itemsets", "rules"):
                    with apriori_sql.mine(
                        *sources, con=con, tuning=self.tuning, **options
                    ) as result:
                        return fetch_records(getattr(result, function))
                return fetch_records(getattr(apriori_sql, function)(*sources, con=con, **options))
        except apriori_sql.AprioriError as error:
            raise SurfaceError(str(error).replace("`", "")) from error


class TunedSurface(PythonSurface):
    def __init__(self, **tuning_fields):
        self.tuning = apriori_sql.Tuning(**tuning_fields)


class PostgresSurface(PythonSurface):
    def __init__(self, con):
        self.con = con

    def connect(self, setup):
        for name, relation in _create_tables(setup):
            columns = ", ".join(
                f'"{column}" {str(sql_type).replace("DOUBLE", "FLOAT8")}'
                for column, sql_type in zip(relation.columns, relation.types, strict=True)
            )
            self.con.execute(
                f"DROP TABLE IF EXISTS {name} CASCADE; CREATE TABLE {name} ({columns})"
            )
            with self.con.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in relation.fetchall():
                    copy.write_row(row)
        return self.con


class SparkSurface(PythonSurface):
    def __init__(self, session):
        self.session = session

    def connect(self, setup):
        for name, relation in _create_tables(setup):
            frame = self.session.createDataFrame(relation.to_arrow_table())
            frame.repartition(3).createOrReplaceTempView(name)
        return self.session


class MacroSurface:
    """Calls the macros through DuckDB's Python client, which avoids starting the DuckDB CLI."""

    def __init__(self, script=MACROS):
        self.script = script

    def has(self, option):
        return any(option in macro.parameters for macro in DECLARED_MACROS)

    def call(self, function, setup, *sources, **options):
        arguments = [
            *map(_format_literal, sources),
            *(f'"{name}" := {_format_literal(value)}' for name, value in options.items()),
        ]
        con = _connect_with_macros(self.script)
        con.begin()
        try:
            con.execute(setup)
            macro_call = f"apriori_{function}({', '.join(arguments)})"
            con.execute(f"CREATE TEMP TABLE apriori_result AS FROM {macro_call}")
            return fetch_records(con.table("apriori_result"))
        except duckdb.Error as error:
            raise SurfaceError(str(error)) from error
        finally:
            con.rollback()


def _create_tables(setup):
    """Run `setup` in a new DuckDB, and return (name, relation) for each of its tables."""
    con = duckdb.connect()
    con.execute(setup)
    return [(name, con.table(name)) for (name,) in con.execute("SHOW TABLES").fetchall()]


@functools.cache
def _connect_with_macros(script):
    con = duckdb.connect()
    con.execute(script.read_text(encoding="utf-8"))
    return con


def _format_literal(value):
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_literal, value))}]"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else repr(value)

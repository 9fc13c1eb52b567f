"""Paths, test data builders and command runners that many test modules share."""

import contextlib
import json
import subprocess
import sys
import warnings
from pathlib import Path

import click
from click.testing import CliRunner

from apriori_sql.cli import run_command

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
NINE_BASKETS = FIXTURES / "nine_baskets.csv"
MACROS = ROOT / "sql" / "apriori.sql"
BIN = Path(sys.executable).parent
FIVE_BASKETS = "abc abc ab a c"


def parse_baskets(baskets):
    """Return the (tid, item) rows of a string such as "ab ab c", with one character per item."""
    return [(tid, item) for tid, basket in enumerate(baskets.split()) for item in basket]


def create_table_sql(rows, name="sales", **types):
    """Return SQL that creates a table of `rows`. `types` defaults to tid INTEGER, item VARCHAR."""
    types = types or {"tid": "INTEGER", "item": "VARCHAR"}
    records = json.dumps([dict(zip(types, row, strict=True)) for row in rows]).replace("'", "''")
    return (
        f"CREATE OR REPLACE TABLE {name} AS SELECT unnest(record) FROM "
        f"(SELECT unnest(from_json_strict('{records}', '{json.dumps([types])}')) AS record);"
    )


def create_sales_sql(baskets, customers=None, column="customer_id"):
    customers = customers or [None] * len(baskets)
    rows = [(tid, item, customers[tid]) for tid, basket in enumerate(baskets) for item in basket]
    return create_table_sql(rows, tid="INTEGER", item="INTEGER", **{column: "INTEGER"})


def fetch_records(relation):
    return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def join_items(items):
    return "".join(map(str, items))


def get_itemset_counts(rows):
    """Return a dictionary such as {"ab": 3} from an itemset relation or its records."""
    rows = rows if isinstance(rows, list) else fetch_records(rows)
    counts = {join_items(row["itemset"]): row["count"] for row in rows}
    assert len(counts) == len(rows)
    return counts


def get_rule_confidences(rows):
    """Return a dictionary such as {"a>b": 0.75} from a rule relation or its records."""
    rows = rows if isinstance(rows, list) else fetch_records(rows)
    confidences = {
        f"{join_items(row['antecedent'])}>{join_items(row['consequent'])}": row["confidence"]
        for row in rows
    }
    assert len(confidences) == len(rows)
    return confidences


def list_temporary_objects(con):
    return con.execute(
        "SELECT table_name FROM duckdb_tables() WHERE temporary "
        "UNION ALL SELECT view_name FROM duckdb_views() WHERE temporary AND NOT internal"
    ).fetchall()


def run_process(*command, stdin=None, **process_options):
    command = [str(argument) for argument in command]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", **process_options
    )


def run_cli(*arguments, stdin=None, cwd="."):
    """Run the command line in this process, and return a `CompletedProcess`."""
    arguments = [str(argument) for argument in arguments]
    command = click.Command("apriori-sql", callback=lambda: run_command(arguments))
    with contextlib.chdir(cwd), warnings.catch_warnings():
        warnings.simplefilter("default")
        result = CliRunner().invoke(command, input=stdin, catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)


def run_cli_process(*arguments, **process_options):
    """Run the command line in a subprocess, for tests of signals, file locks and encodings."""
    return run_process(sys.executable, "-m", "apriori_sql", *arguments, **process_options)


def run_duckdb_cli(script, *arguments, **process_options):
    """Run `script` in the DuckDB CLI, with CSV output."""
    return run_process(BIN / "duckdb", "-bail", "-csv", *arguments, stdin=script, **process_options)

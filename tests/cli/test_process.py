"""Behavior that needs a subprocess: terminals, signals, file locks, encodings and imports."""

import contextlib
import csv
import os
import pty
import re
import signal
import subprocess
import sys
import time

import duckdb
import pytest
from helpers import NINE_BASKETS, run_cli_process, run_process

CLI_COMMAND = (sys.executable, "-m", "apriori_sql")
SHOW_CURSOR = "\x1b[?25h"


def run_in_terminal(*arguments, interrupt_after=None):
    """Return the exit code and the output of a command that runs in a pseudo-terminal.

    SIGINT is sent as soon as the output contains `interrupt_after`.
    """
    controller, terminal = pty.openpty()
    command = [*CLI_COMMAND, *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "200", "TERM": "xterm"}
    process = subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment)
    os.close(terminal)
    output = b""
    with contextlib.suppress(OSError):  # Linux raises EIO when the process closes the terminal
        while chunk := os.read(controller, 65536):
            output += chunk
            if interrupt_after and interrupt_after.encode() in output:
                process.send_signal(signal.SIGINT)
                interrupt_after = None
    os.close(controller)
    return process.wait(), output.decode()


def test_glob_is_not_expanded_on_windows(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(f"tid,item\n{name},tea\n")
    simulate_windows = (
        "import click.core, os, types; "
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); "
        "import apriori_sql.__main__"
    )
    result = run_process(sys.executable, "-c", simulate_windows, "itemsets", "*.csv", cwd=tmp_path)
    assert next(csv.DictReader(result.stdout.splitlines()))["count"] == "2"


@pytest.mark.parametrize("command", ["itemsets --format table", "explain", "sql"])
def test_redirected_output_is_utf8_under_any_code_page(command):
    source = "SELECT 1 AS tid, 'Łódź' AS item"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = run_cli_process(*command.split(), source, "--min-count", "1", env=environment)
    assert "Łódź" in result.stdout


def test_source_file_redirected_to_stdin_is_not_overwritten(tmp_path):
    source = tmp_path / "sales.csv"
    source.write_text(NINE_BASKETS.read_text())
    with source.open() as file:
        command = [*CLI_COMMAND, "rules", "-", "-o", source]
        assert subprocess.run(command, stdin=file, capture_output=True).returncode == 1
    assert source.read_text() == NINE_BASKETS.read_text()


def test_database_is_opened_read_only(tmp_path):
    database = tmp_path / "shop.duckdb"
    with duckdb.connect(database) as con:
        con.execute(f"CREATE TABLE sales AS FROM '{NINE_BASKETS}'")
    thresholds = ("--min-count", "2", "--min-confidence", "0.7")
    with duckdb.connect(database, read_only=True):  # its file lock blocks any writer
        result = run_cli_process("rules", "SELECT * FROM sales", "--db", database, *thresholds)
    assert len(list(csv.DictReader(result.stdout.splitlines()))) == 6


def test_rich_is_not_imported_without_a_terminal():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = run_cli_process("rules", NINE_BASKETS, "--min-count", "2", env=environment)
    assert result.returncode == 0
    imported_modules = re.findall(r"^import time:.*\| +(\S+)$", result.stderr, re.MULTILINE)
    assert "click" in imported_modules
    assert "rich" not in imported_modules


@pytest.mark.parametrize("output_format", ["table", "csv"])
def test_terminal_does_not_interpret_escape_sequences_or_markup_in_items(tmp_path, output_format):
    source = tmp_path / "sales.csv"
    items = ['a,"b"', "{x}", "[red]y[/red]", "=1+1", "\x1b[2Jz", "it's"]
    with source.open("w", newline="") as file:
        csv.writer(file).writerows([("tid", "item"), *((1, item) for item in items)])
    flags = ("--min-count", "1", "--max-length", "1", "--by", "item", "--format", output_format)
    _, output = run_in_terminal("itemsets", source, *flags)
    assert "\x1b[2J" not in output
    assert r"\x1b[2Jz" in output
    assert "[red]y[/red]" in output


def test_terminal_displays_first_rows_and_remaining_row_count():
    exit_code, output = run_in_terminal("rules", NINE_BASKETS, "--min-count", "2")
    assert exit_code == 0
    assert re.search(r"I5 +I1, I2 +2 ", output)
    assert "4 more rows" in output


def test_long_run_displays_progress_and_exits_on_sigint():
    slow_query = (
        "SELECT 1 AS tid, sum(a.range % 7 * b.range) AS item FROM range(999999) a, range(999999) b"
    )
    exit_code, output = run_in_terminal("rules", slow_query, interrupt_after="Reading the source")
    assert exit_code == 130
    assert "Traceback" not in output
    assert re.search(r"Reading the source \(\d+ s\)", output)
    assert SHOW_CURSOR in output


def test_sigkill_during_write_preserves_the_existing_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    source = "SELECT 1 AS tid, range AS item FROM range(12)"
    command = [*CLI_COMMAND, "rules", source, "--min-count", "1", "-o", path]
    with subprocess.Popen(command) as process:
        # Wait for the temporary file, which is in a hidden directory next to `path`.
        while process.poll() is None and not any(tmp_path.glob(".*/*")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert path.read_text() == "old"

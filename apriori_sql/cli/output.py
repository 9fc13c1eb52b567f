"""Write rows to standard output, a file or a table, and messages to standard error."""

import contextlib
import dataclasses
import io
import logging
import os
import re
import shutil
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from apriori_sql import Answer, OptionError
from apriori_sql.engines.base import Row
from apriori_sql.errors import AprioriWarning
from apriori_sql.output.display import escape_control_characters, format_value
from apriori_sql.output.export import find_label_columns, infer_file_format
from apriori_sql.sources.cells import is_numeric

# Quoted values are matched too, so that backticks inside them are not converted.
_QUOTED_VALUE_OR_OPTION = re.compile(r"""(?<!\w)'(?:[^'\\]|\\.)*'|`(?P<option>[a-z_]+)`""")
_PROGRESS_DELAY_SECONDS = 1.0


_DEFAULT_TABLE_ROWS = 20
# These columns are hidden, in this order, until the table fits the terminal.
_OPTIONAL_COLUMNS = (
    "consequent_count",
    "baseline_antecedent_count",
    "antecedent_count",
    "length",
    "support",
    "baseline_count",
    "difference",
)
# A table omits these columns unless `sort` or `measures` names them.
_ON_REQUEST_COLUMNS = ("leverage", "conviction")
_WRAPPED_COLUMN_WIDTH = 28
_COLUMN_PADDING = 2
_REDIRECTED_WIDTH = 10_000


def configure_encoding() -> None:
    """Encode redirected output as UTF-8. On Windows the default is a legacy code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def print_message(message: str) -> None:
    """Print a library message, converting option names such as `min_count` to --min-count."""
    message = message.replace("`customer=False`", "--no-customer")
    text = escape_control_characters(_QUOTED_VALUE_OR_OPTION.sub(_convert_option_to_flag, message))
    # The progress display replaces sys.stderr with a proxy, which click.echo would bypass.
    print(text, file=sys.stderr, flush=True)


def _convert_option_to_flag(match: re.Match[str]) -> str:
    option = match["option"]
    if option is None:
        return match[0]
    return "--db" if option == "con" else f"--{option.replace('_', '-')}"


@contextlib.contextmanager
def print_warnings() -> Iterator[None]:
    """Print each warning inside the block as one line, without a source location."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", AprioriWarning)
        warnings.showwarning = lambda message, *_, **__: print_message(f"Warning: {message}")
        yield


@contextlib.contextmanager
def show_progress() -> Iterator[None]:
    """On a terminal, display the current stage and elapsed time once the block exceeds a delay."""
    if not sys.stderr.isatty():
        yield
        return
    # Imported on use, because rich would slow down the start of every command.
    from rich.console import Console

    handler = _ProgressHandler()
    status = Console(stderr=True, markup=False, highlight=False).status(handler)
    start_timer = threading.Timer(_PROGRESS_DELAY_SECONDS, status.start)
    logger = logging.getLogger("apriori_sql.progress")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    start_timer.start()
    try:
        yield
    finally:
        start_timer.cancel()
        start_timer.join()  # `status.start` may be running, and must finish before `status.stop`
        status.stop()
        logger.removeHandler(handler)


class _ProgressHandler(logging.Handler):
    """Stores the latest progress message. Rich calls `__rich__` on every refresh."""

    def __init__(self) -> None:
        super().__init__()
        self._stage = ""
        self._start_time = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        self._stage = record.getMessage()

    def __rich__(self) -> str:
        return f"{self._stage} ({time.monotonic() - self._start_time:.0f} s)"


@dataclass(frozen=True)
class OutputOptions:
    """The values of `OUTPUT_FLAGS`, and of `measures` if the command has that flag."""

    format: str | None
    output: Path | None
    into: str | None
    replace: bool
    sort: tuple[str, ...]
    limit: int | None
    flat: bool
    measures: tuple[str, ...]

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Read and validate the flags. Call this before mining, so that errors are immediate."""
        arguments = {**arguments, "measures": arguments.get("measures") or ()}
        options = cls(**{field.name: arguments[field.name] for field in dataclasses.fields(cls)})
        if options.into and arguments["db"] is None:
            raise OptionError(f"`into` ({options.into!r}) requires `db`.")
        if options.into and (options.output or options.format):
            raise OptionError(
                f"`into` ({options.into!r}) cannot be combined with `output` or `format`."
            )
        if options.replace and not options.into:
            raise OptionError("`replace` requires `into`.")
        if options.output:
            file_format = infer_file_format(options.output)
            if options.format not in (None, file_format):
                raise OptionError(
                    f"`format` ({options.format!r}) conflicts with the extension of `output` "
                    f"({str(options.output)!r}); remove `format`."
                )
        return options


def write_answer(answer: Answer, options: OutputOptions) -> None:
    """Write the rows of `answer`, and print its notes to standard error."""
    answer = answer.arranged(options.sort, options.limit)
    stdout_format = options.format or ("table" if sys.stdout.isatty() else "csv")
    if options.into:
        answer.save(options.into, replace=options.replace, flat=options.flat)
        print_message(f"Wrote the table {options.into!r}.")
    elif options.output:
        answer.write(options.output, flat=options.flat)
        print_message(f"Wrote {str(options.output)!r}.")
    elif stdout_format == "table":
        answer = answer.for_display()
        max_rows = _DEFAULT_TABLE_ROWS if options.limit is None else options.limit
        column_types, rows = answer.fetch_preview(max_rows, flat=options.flat)
        requested = {key.lower().partition(":")[0] for key in (*options.sort, *options.measures)}
        omitted_columns = set(_ON_REQUEST_COLUMNS) - requested
        _print_table(column_types, rows, omitted_columns, total_row_count=len(answer))
    else:
        _print_file_format(answer, stdout_format, flat=options.flat)
    for note in answer.notes:
        print_message(note)


def _print_file_format(answer: Answer, file_format: str, *, flat: bool) -> None:
    """Print CSV or JSON by writing a temporary file and copying it to standard output."""
    with tempfile.TemporaryDirectory(prefix="apriori_sql_") as directory:
        temporary_path = Path(directory, f"rows.{file_format}")
        answer.write(temporary_path, flat=flat)
        if sys.stdout.isatty():
            with temporary_path.open(encoding="utf-8", newline="\n") as text_file:
                # DuckDB indents JSON with tabs, which would otherwise be escaped.
                lines = (line.rstrip("\n").lstrip("\t") for line in text_file)
                sys.stdout.writelines(
                    escape_control_characters(line) + os.linesep for line in lines
                )
        else:
            with temporary_path.open("rb") as binary_file:
                shutil.copyfileobj(binary_file, sys.stdout.buffer)
        sys.stdout.flush()


def _print_table(
    column_types: Mapping[str, str],
    rows: Sequence[Row],
    omitted_columns: Collection[str],
    total_row_count: int,
) -> None:
    # Imported on use, because rich would slow down the start of every command.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else _REDIRECTED_WIDTH, highlight=False)
    cells_by_column = {
        name: [format_value(row[index]) for row in rows]
        for index, name in enumerate(column_types)
        if name not in omitted_columns
    }
    hidden_columns = _choose_hidden_columns(column_types, cells_by_column, console.width)
    visible_columns = [name for name in cells_by_column if name not in hidden_columns]

    # Text objects prevent rich from interpreting markup in column names and items.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in visible_columns:
        is_number = is_numeric(column_types[name])
        table.add_column(
            Text(escape_control_characters(name)),
            justify="right" if is_number else "left",
            no_wrap=is_number,
            overflow="fold",
        )
    for cells in zip(*(cells_by_column[name] for name in visible_columns), strict=True):
        table.add_row(*map(Text, cells))
    console.print(table)

    footnotes = []
    if total_row_count > len(rows):
        footnotes.append(f"{total_row_count - len(rows):,} more rows: see --limit.")
    if hidden_columns:
        footnotes.append(f"Too narrow for {', '.join(hidden_columns)}: see --format csv.")
    if footnotes:
        console.print(Text(" ".join(footnotes), style="dim"))


def _choose_hidden_columns(
    column_types: Mapping[str, str], cells_by_column: Mapping[str, list[str]], max_width: int
) -> list[str]:
    """Return the columns to hide so that the table fits `max_width`, assuming long cells wrap."""
    widths = {
        name: min(max(map(len, [name, *cells])), _WRAPPED_COLUMN_WIDTH) + _COLUMN_PADDING
        for name, cells in cells_by_column.items()
    }
    # Item columns are hidden first if their labels are displayed.
    candidates = [*find_label_columns(column_types), *_OPTIONAL_COLUMNS]
    if "baseline_support" in column_types:
        candidates.remove("support")  # it is the compared measure
    hidden_columns = []
    for name in candidates:
        if name in widths and sum(widths.values()) > max_width:
            hidden_columns.append(name)
            del widths[name]
    return hidden_columns

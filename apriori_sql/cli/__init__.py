"""The command line's entry point, and the one place where failures become exit codes."""

import gc
import re
import shlex
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import click

from apriori_sql.cli.commands import command_group
from apriori_sql.cli.output import configure_encoding, print_message, print_warnings
from apriori_sql.errors import AprioriError, OptionError
from apriori_sql.sources.layout_inference import AmbiguousLayoutError

_EXIT_FAILURE = 1
_EXIT_USAGE = 2
_EXIT_INTERRUPTED = 128 + signal.SIGINT
_EXIT_TERMINATED = 128 + signal.SIGTERM


def main() -> NoReturn:
    # Imported objects live until exit, and scanning them for garbage slows down a small run.
    gc.freeze()
    gc.set_threshold(100_000)
    # SystemExit unwinds the stack, so temporary files are removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_EXIT_TERMINATED))
    configure_encoding()
    run_command(sys.argv[1:])


def run_command(arguments: list[str]) -> NoReturn:
    """Run one command and exit with its exit code."""
    try:
        with print_warnings():
            # On Windows, Click by default expands a glob, or a * in a query, to file names.
            exit_code = command_group.main(
                arguments, prog_name="apriori-sql", standalone_mode=False, windows_expand_args=False
            )
            sys.exit(exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(_EXIT_USAGE)
    except click.UsageError as error:
        _exit_with_error(f"{error.format_message()} See --help.", _EXIT_USAGE)
    except AprioriError as error:
        exit_code = _EXIT_USAGE if isinstance(error, OptionError) else _EXIT_FAILURE
        _exit_with_error(format_error(error, arguments), exit_code)
    except OSError as error:
        _exit_with_error(f"{error.strerror}.", _EXIT_FAILURE)
    except click.Abort, KeyboardInterrupt:
        print_message("Interrupted.")
        sys.exit(_EXIT_INTERRUPTED)


def format_error(error: Exception, arguments: Sequence[str]) -> str:
    """Return the message of `error`, with any suggested options as complete command lines."""
    if not isinstance(error, AmbiguousLayoutError):
        return str(error)
    # A database URL may contain a password.
    redacted_arguments = [
        re.sub(r"^(--db=)?([\w+]+://|ducklake:).*", r"\1URL", text) for text in arguments
    ]
    command_lines = [
        shlex.join(["apriori-sql", *redacted_arguments, *_convert_to_flags(options)])
        for options in error.suggestions
    ]
    return error.format_message(command_lines)


def _convert_to_flags(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        for element in value if isinstance(value, tuple) else [value]:
            flags += [f"--{name}", element]
    return flags


def _exit_with_error(message: str, exit_code: int) -> NoReturn:
    print_message(f"Error: {message}")
    sys.exit(exit_code)

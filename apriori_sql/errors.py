"""The library's exceptions and warnings.

A message is one line that states the cause and the fix. Option names are in backticks, which the
command line converts to flags. Values from the user are in single quotes.
"""

import contextlib
import contextvars
import itertools
import sys
import traceback
import warnings
from collections.abc import Iterator

_collected_warnings: contextvars.ContextVar[list[str]] = contextvars.ContextVar("warnings")


class AprioriError(Exception):
    """The base class of the library's exceptions."""


class OptionError(AprioriError, ValueError):
    """An option is unknown, out of range, or in conflict with another option."""


class SourceError(AprioriError):
    """The source cannot be read with the specified options."""


class LimitError(AprioriError):
    """The result would exceed a limit, such as `max_itemsets` or `max_rules`."""


class SaveError(AprioriError):
    """A result could not be written. No table or file was modified."""


class EngineError(AprioriError):
    """The database failed to execute a statement."""


class AprioriWarning(UserWarning):
    """The result is exact, but the input or the options may be unintended."""


@contextlib.contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the message of every `emit_warning` call inside the block."""
    token = _collected_warnings.set([])
    try:
        yield _collected_warnings.get()
    finally:
        _collected_warnings.reset(token)


def emit_warning(message: str) -> None:
    """Emit an `AprioriWarning`, attributed to the first stack frame outside the library."""
    _collected_warnings.get([]).append(message)
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    library_frames = itertools.takewhile(
        lambda frame: frame.f_globals.get("__name__", "").startswith(("apriori_sql", "contextlib")),
        frames,
    )
    warnings.warn(message, AprioriWarning, stacklevel=len(list(library_frames)) + 1)

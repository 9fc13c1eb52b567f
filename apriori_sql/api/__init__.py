"""The public functions, and the two helpers that all of them use.

Every function validates its options, opens a workspace on the connection, and delegates to
mining/, analysis/ or sequential/. search.py has `mine` and the other searches. analysis.py has the
functions that return one relation, such as `score` and `recommend`.
"""

import contextlib
import dataclasses
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from apriori_sql.engines import resolve_engine
from apriori_sql.engines.workspace import Workspace
from apriori_sql.options.input import InputOptions


def declare_options[F: Callable[..., Any]](options_class: type[InputOptions]) -> Callable[[F], F]:
    """Expand `**options` in the signature and docstring, for help() and notebook completion.

    The command line derives its flags from the `options` attribute that this decorator sets.
    """

    def decorate_function(function: F) -> F:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        fields = dataclasses.fields(options_class)
        parameters += [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for field in fields
        ]
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        function.options = options_class  # type: ignore[attr-defined]
        descriptions = "".join(
            f"\n{field.name}: {field.metadata['description']}" for field in fields
        )
        function.__doc__ = f"{inspect.getdoc(function)}\n{descriptions}"
        return function

    return decorate_function


@contextlib.contextmanager
def open_workspace(
    con: Any, options: InputOptions, *sources: Any, script: list[str] | None = None
) -> Iterator[Workspace]:
    """Yield the workspace of one call. Its tables are dropped if the block raises."""
    engine = resolve_engine(con, *sources, options.taxonomy, options.catalog)
    db = Workspace(engine, script)
    with engine.open_session(), db.open_scope():
        yield db

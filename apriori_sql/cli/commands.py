"""The commands. Each one passes its flags to a public function and writes the result.

`arguments` is always the dictionary of parsed command-line arguments and flags, by name.
"""

__lazy_modules__ = ["apriori_sql.report.pages"]

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

import apriori_sql
from apriori_sql import OptionError
from apriori_sql.cli.flags import (
    CONNECTION_FLAGS,
    OUTPUT_FLAGS,
    build_boolean_flag,
    build_explain_limit_flag,
    build_option_flags,
    build_report_path_flag,
)
from apriori_sql.cli.output import OutputOptions, print_message, show_progress, write_answer
from apriori_sql.measures import MEASURES_BY_NAME
from apriori_sql.options.input import TAXONOMY_OPTIONS, InputOptions
from apriori_sql.options.mining import OPTIONS_UNSUPPORTED_BY_EXPLAIN, UNSUPPORTED_COMPARE_OPTIONS
from apriori_sql.output.display import escape_control_characters
from apriori_sql.report.pages import check_report_requirements
from apriori_sql.sequential.options import RULE_OPTIONS as SEQUENCE_RULE_OPTIONS

type Arguments = Mapping[str, Any]
type ApiFunction = Callable[..., Any]

_RULE_OPTIONS = (
    "min_confidence",
    "min_lift",
    "alpha",
    "max_consequent",
    "antecedent_in",
    "consequent_in",
    "min_improvement",
    "productive",
    "non_redundant",
    "measures",
    "max_rules",
    "null_model",
)
_NON_REPORT_FLAGS = ("itemsets", "format", "into", "replace", "sort", "limit", "flat")
_DEFAULT_REPORT_PATH = Path("rules.html")
_DEFAULT_SEQUENCE_REPORT_PATH = Path("sequences.html")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="apriori-sql")
def command_group() -> None:
    """Mine frequent itemsets and association rules with SQL.

    SOURCE is a file, a glob, - for standard input, or with --db a table or a SELECT.

    \b
    apriori-sql rules orders.csv --tid order_id --item product --min-support 0.01
    """


def _register_command(
    name: str,
    function: ApiFunction,
    *extra_flags: click.Option,
    positional_names: Sequence[str] = ("source",),
    excluded_options: Collection[str] = (),
) -> Callable[[Callable[..., None]], click.Command]:
    """Return a decorator that registers a command with one flag per option of `function`."""
    parameters = [
        *(click.Argument([positional_name]) for positional_name in positional_names),
        *CONNECTION_FLAGS,
        *build_option_flags(_get_options_class(function), excluded_options),
        *extra_flags,
    ]
    return command_group.command(name, params=parameters)


def _get_options_class(function: Any) -> type[InputOptions]:
    options_class: type[InputOptions] = function.options
    return options_class


# Itemsets and rules


@_register_command("rules", apriori_sql.mine, *OUTPUT_FLAGS)
def mine_rules(**arguments: Any) -> None:
    """Find association rules."""
    _write_part(apriori_sql.mine, "rules", arguments)


@_register_command("itemsets", apriori_sql.mine, *OUTPUT_FLAGS, excluded_options=_RULE_OPTIONS)
def mine_itemsets(**arguments: Any) -> None:
    """Find frequent itemsets."""
    _write_part(apriori_sql.mine, "itemsets", arguments)


@_register_command(
    "explain",
    apriori_sql.explain,
    build_explain_limit_flag("all for a small run, else 5"),
    excluded_options=OPTIONS_UNSUPPORTED_BY_EXPLAIN,
)
def print_explanation(limit: int | None, **arguments: Any) -> None:
    """Print every join, prune, count and rule of a run."""
    click.echo(_generate_text(apriori_sql.explain, arguments, limit=limit))


@_register_command(
    "sql",
    apriori_sql.sql,
    build_boolean_flag("--itemsets", "End the script with the itemsets instead of the rules."),
)
def print_script(itemsets: bool, **arguments: Any) -> None:
    """Print the statements of a run as a DuckDB script."""
    part = "itemsets" if itemsets else "rules"
    script = _generate_text(apriori_sql.sql, arguments, part=part).rstrip()
    if sys.stdout.isatty():
        script = "\n".join(map(escape_control_characters, script.split("\n")))
    click.echo(script, color=True)  # otherwise Click strips escape sequences from string literals


@_register_command("report", apriori_sql.mine, build_report_path_flag(_DEFAULT_REPORT_PATH))
def write_rule_report(output: Path | None, **arguments: Any) -> None:
    """Write the rules as a self-contained HTML file."""
    # This measure makes the search keep the rows and customers that the report's tests need.
    arguments["measures"] = (*arguments["measures"], "adjusted_lift")
    _write_report(apriori_sql.mine, output or _DEFAULT_REPORT_PATH, arguments)


@_register_command(
    "compare",
    apriori_sql.compare,
    build_boolean_flag("--itemsets", "Compare itemsets instead of rules."),
    build_boolean_flag("--all", "Keep every row, whether or not it is significant."),
    *OUTPUT_FLAGS,
    excluded_options=UNSUPPORTED_COMPARE_OPTIONS,
)
def compare_groups(**arguments: Any) -> None:
    """Find the rules that differ between the groups of --by.

    With -o NAME.html, write a report of both the itemsets and the rules.
    """
    if arguments["all"] and arguments["alpha"] is not None:
        raise OptionError(f"`all` cannot be combined with `alpha` ({arguments['alpha']}).")
    overrides = {"alpha": None} if arguments["all"] else {}
    if path := _get_report_path(arguments):
        _write_report(apriori_sql.compare, path, arguments, **overrides)
    else:
        part = "itemsets" if arguments["itemsets"] else "rules"
        _write_part(apriori_sql.compare, part, arguments, **overrides)


@command_group.command("macros")
@click.option("--permanent", is_flag=True, help="Create persistent instead of temporary macros.")
def print_macros(permanent: bool) -> None:
    """Print the SQL macros, for DuckDB without Python."""
    from apriori_sql.macros import (
        render_script,  # imported on use: no other command needs the package
    )

    click.echo(render_script(permanent=permanent), nl=False)


# Sequential patterns


@_register_command(
    "sequences",
    apriori_sql.sequences,
    *OUTPUT_FLAGS,
    excluded_options=(*TAXONOMY_OPTIONS, *SEQUENCE_RULE_OPTIONS),
)
def mine_sequences(**arguments: Any) -> None:
    """Find frequent sequential patterns."""
    _write_part(apriori_sql.sequences, "sequences", arguments)


@_register_command(
    "sequence-rules", apriori_sql.sequences, *OUTPUT_FLAGS, excluded_options=TAXONOMY_OPTIONS
)
def mine_sequence_rules(**arguments: Any) -> None:
    """Find rules that predict the next step of a sequence."""
    _write_part(apriori_sql.sequences, "rules", arguments)


@_register_command(
    "explain-sequences",
    apriori_sql.explain_sequences,
    build_explain_limit_flag("30"),
    excluded_options=(*TAXONOMY_OPTIONS, "by", "top_itemsets"),
)
def print_sequence_explanation(limit: int | None, **arguments: Any) -> None:
    """Print every step of a small sequence search."""
    click.echo(_generate_text(apriori_sql.explain_sequences, arguments, limit=limit))


@_register_command(
    "sequence-report",
    apriori_sql.sequences,
    build_report_path_flag(_DEFAULT_SEQUENCE_REPORT_PATH),
    excluded_options=TAXONOMY_OPTIONS,
)
def write_sequence_report(output: Path | None, **arguments: Any) -> None:
    """Write the sequences as a self-contained HTML file."""
    _write_report(apriori_sql.sequences, output or _DEFAULT_SEQUENCE_REPORT_PATH, arguments)


# Item pairs


@_register_command("related", apriori_sql.related, *OUTPUT_FLAGS)
def find_related_items(**arguments: Any) -> None:
    """Find the items frequently bought with each item.

    With -o NAME.html, write a report that looks up each item.
    """
    if path := _get_report_path(arguments):
        check_report_requirements(path)
        with _open_connection(apriori_sql.related, arguments) as keywords:
            with show_progress():
                answer = apriori_sql.keep(apriori_sql.related, arguments["source"], **keywords)
                answer.write(path)
            for sentence in (f"Wrote {str(path)!r}.", *answer.notes):
                print_message(sentence)
    else:
        _write_relation(apriori_sql.related, arguments)


@_register_command("negative-pairs", apriori_sql.negative_pairs, *OUTPUT_FLAGS)
def find_negative_pairs(**arguments: Any) -> None:
    """Find item pairs that occur less often than expected."""
    _write_relation(apriori_sql.negative_pairs, arguments)


# Saved rules


@_register_command("score", apriori_sql.score, *OUTPUT_FLAGS, positional_names=("rules", "source"))
def score_rules(rules: str, **arguments: Any) -> None:
    """Recount saved rules on other data.

    RULES is a file or table of saved rules.
    """
    _write_relation(apriori_sql.score, arguments, rules)


@_register_command(
    "recommend", apriori_sql.recommend, *OUTPUT_FLAGS, positional_names=("rules", "source")
)
def recommend_items(rules: str, **arguments: Any) -> None:
    """Recommend missing items for each basket.

    RULES is a file or table of saved rules.
    """
    _write_relation(apriori_sql.recommend, arguments, rules)


@_register_command(
    "evaluate", apriori_sql.evaluate, *OUTPUT_FLAGS, positional_names=("rules", "source")
)
def evaluate_rules(rules: str, **arguments: Any) -> None:
    """Compare the hit rates of saved rules and of popularity.

    RULES is a file or table of saved rules.
    """
    _write_relation(apriori_sql.evaluate, arguments, rules)


@_register_command(
    "matches", apriori_sql.matches, *OUTPUT_FLAGS, positional_names=("patterns", "source")
)
def find_matches(patterns: str, **arguments: Any) -> None:
    """List the baskets that contain each pattern.

    PATTERNS is a file or table of saved itemsets, sequential patterns or rules.
    """
    _write_relation(apriori_sql.matches, arguments, patterns)


@contextlib.contextmanager
def _open_connection(function: ApiFunction, arguments: Arguments) -> Iterator[dict[str, Any]]:
    """Yield the keyword arguments for `function`. Their `con` is open until the block ends."""
    options_class = _get_options_class(function)
    options = {
        field.name: arguments[field.name]
        for field in dataclasses.fields(options_class)
        if arguments.get(field.name) not in ((), None)
    }
    if arguments.get("no_customer"):
        if "customer" in options:
            raise OptionError(f"`customer` ({options['customer']!r}) conflicts with --no-customer.")
        options["customer"] = False
    if arguments.get("sort") and "measures" in arguments:
        # Sorting by an optional measure adds its column.
        sort_columns = (key.lower().partition(":")[0] for key in arguments["sort"])
        implied = (name for name in sort_columns if name in MEASURES_BY_NAME)
        options["measures"] = (*options.get("measures", ()), *implied)
    options_class.parse(options)  # reports invalid options before connecting, which may be slow
    with (
        apriori_sql.connect(
            arguments["db"],
            writes=bool(arguments.get("into")),
            memory_limit=arguments["memory_limit"],
            threads=arguments["threads"],
        ) as con,
        con.open_session(),
    ):
        yield options | {"con": con}


def _generate_text(function: Callable[..., str], arguments: Arguments, **overrides: Any) -> str:
    with _open_connection(function, arguments) as keywords, show_progress():
        return function(arguments["source"], **keywords, **overrides)


def _write_part(search: ApiFunction, part: str, arguments: Arguments, **overrides: Any) -> None:
    """Run `search`, and write one part of its result as the output flags specify."""
    output_options = OutputOptions.from_arguments(arguments)
    with _open_connection(search, arguments) as keywords:
        with show_progress():
            answer = search(arguments["source"], **keywords, **overrides).part(part)
        write_answer(answer, output_options)


def _write_relation(function: ApiFunction, arguments: Arguments, *saved_inputs: str) -> None:
    """Call a function that returns a relation, and write the rows as the output flags specify."""
    output_options = OutputOptions.from_arguments(arguments)
    with _open_connection(function, arguments) as keywords:
        with show_progress():
            answer = apriori_sql.keep(function, *saved_inputs, arguments["source"], **keywords)
        write_answer(answer, output_options)


def _get_report_path(arguments: Arguments) -> Path | None:
    """Return `output` if it is an HTML file, and refuse the flags that do not apply to one."""
    path: Path | None = arguments["output"]
    if not path or path.suffix.lower() not in (".html", ".htm"):
        return None
    for name in _NON_REPORT_FLAGS:
        if arguments.get(name):
            raise OptionError(f"`{name}` does not apply to the HTML report {str(path)!r}.")
    return path


def _write_report(search: ApiFunction, path: Path, arguments: Arguments, **overrides: Any) -> None:
    check_report_requirements(path)
    with _open_connection(search, arguments) as keywords:
        with show_progress():
            result = search(arguments["source"], **keywords, **overrides)
            result.report(path)
        for sentence in (f"Wrote {str(path)!r}.", *result.summary.build_sentences()):
            print_message(sentence)

"""The public searches, which return the classes in results.py, and their text-only variants."""

__lazy_modules__ = [
    "apriori_sql.mining.explain",
    "apriori_sql.sequential.explain",
    "apriori_sql.sequential.pipeline",
]

from typing import Any, Literal, Unpack

import apriori_sql.mining.explain as mining_explain
import apriori_sql.sequential.explain as sequence_explain
import apriori_sql.sequential.pipeline as sequence_pipeline
from apriori_sql.analysis import compare_run
from apriori_sql.analysis.compare_run import CompareOptions
from apriori_sql.api import declare_options, open_workspace
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import OptionError, SourceError
from apriori_sql.mining import pipeline
from apriori_sql.mining.tuning import DEFAULT_TUNING, Tuning
from apriori_sql.options.keywords import (
    CompareKeywords,
    MineKeywords,
    SequenceKeywords,
)
from apriori_sql.options.mining import Options
from apriori_sql.options.value_types import build_integer_type
from apriori_sql.output.explanation import DEFAULT_SAMPLE_SIZE, format_explanation
from apriori_sql.results import Comparison, Result, SequenceResult
from apriori_sql.sequential.options import SequenceOptions

_SCRIPT_HEADER = """\
-- The statements of one run of apriori-sql. The number of levels depends on the data,
-- so replay this script on the same data: duckdb [DATABASE] < script.sql

"""


# Itemsets and rules


@declare_options(Options)
def mine(
    source: Any,
    *,
    con: Any = None,
    tuning: Tuning = DEFAULT_TUNING,
    **options: Unpack[MineKeywords],
) -> Result:
    """Find the frequent itemsets and association rules in `source`.

    The itemset search runs during this call. The rules are generated on first access to
    `Result.rules`.

    source: A table name, a SELECT, a path or glob, a DuckDB relation, a pandas, Polars or
        Arrow table, or a list of baskets.
    con: The connection to use. Default: the connection of the relation, else a private one.
    tuning: The size thresholds that select optimizations. They affect only speed.
    """
    parsed_options = Options.parse(options)
    with open_workspace(con, parsed_options, source) as db:
        run = pipeline.mine_source(db, source, parsed_options, tuning)
        return Result(run)


@declare_options(Options)
def explain(
    source: Any, *, con: Any = None, limit: int | None = None, **options: Unpack[MineKeywords]
) -> str:
    """Return the text of every join, prune, count and rule of a run, in textbook notation.

    limit: The maximum number of lines per outcome. Default: all for a small run, else 5.
    """
    parsed_options = Options.parse(options)
    with open_workspace(con, parsed_options, source) as db:
        _require_duckdb(db, "explain")
        sample_size = limit or DEFAULT_SAMPLE_SIZE
        explanation = mining_explain.explain_run(db, source, parsed_options, sample_size)
    return "\n".join(format_explanation(explanation, truncate_large_run=limit is None))


@declare_options(Options)
def sql(
    source: Any,
    *,
    con: Any = None,
    part: Literal["itemsets", "rules"] = "rules",
    **options: Unpack[MineKeywords],
) -> str:
    """Return the statements of a run as a DuckDB script whose last statement selects `part`."""
    parsed_options = Options.parse(options)
    statements: list[str] = []
    with open_workspace(con, parsed_options, source, script=statements) as db:
        _require_duckdb(db, "sql")
        run = pipeline.mine_source(db, source, parsed_options, DEFAULT_TUNING)
        if not run.loaded.origin.is_persistent:
            raise SourceError(
                "A script cannot reference this source, which was read from a temporary copy. "
                "Save the source as Parquet, or as UTF-8 text with consistent line endings."
            )
        with Result(run) as result:
            answer = result.part(part)
            db.drop_all_except(answer.table)
            statements.append(answer.build_sorted_select(db.engine, answer.table))
    return _SCRIPT_HEADER + "\n".join(f"{statement};\n" for statement in statements)


@declare_options(CompareOptions)
def compare(
    source: Any,
    *,
    con: Any = None,
    tuning: Tuning = DEFAULT_TUNING,
    **options: Unpack[CompareKeywords],
) -> Comparison:
    """Find the itemsets and rules that differ between the groups of `by`.

    Each group is compared with the `baseline` group, or by default with all other baskets.
    `alpha=None` keeps every row. `source`, `con` and `tuning` are the same as in `mine`.
    """
    parsed_options = CompareOptions.parse(options)
    with open_workspace(con, parsed_options, source) as db:
        return Comparison(compare_run.start_comparison(db, source, parsed_options, tuning))


# Sequential patterns


@declare_options(SequenceOptions)
def sequences(
    source: Any,
    *,
    con: Any = None,
    tuning: Tuning = DEFAULT_TUNING,
    **options: Unpack[SequenceKeywords],
) -> SequenceResult:
    """Find the frequent sequential patterns in `source`, and their rules.

    source: A table name, a SELECT, a path or glob, a DuckDB relation, a pandas, Polars or
        Arrow table, or a list of sequences, each an ordered list of items.
    con: The connection to use. Default: the connection of the relation, else a private one.
    tuning: The size thresholds that select optimizations. They affect only speed.
    """
    parsed_options = SequenceOptions.parse(options)
    with open_workspace(con, parsed_options, source) as db:
        return SequenceResult(sequence_pipeline.mine_sequences(db, source, parsed_options, tuning))


@declare_options(SequenceOptions)
def explain_sequences(
    source: Any, *, con: Any = None, limit: int | None = None, **options: Unpack[SequenceKeywords]
) -> str:
    """Return the text of every join, prune, count and rule of a small sequence search.

    limit: The maximum number of lines per outcome. Default: 30.
    """
    parsed_options = SequenceOptions.parse(options)
    max_lines = build_integer_type(1).validate("limit", 30 if limit is None else limit)
    with open_workspace(con, parsed_options, source) as db:
        _require_duckdb(db, "explain-sequences")
        run, outcomes = sequence_explain.trace_search(db, source, parsed_options)
        with SequenceResult(run) as result:
            suffix = "_labels" if parsed_options.label else ""
            columns = f"antecedent{suffix}, consequent{suffix}, count, antecedent_count, confidence"
            rules = result.part("rules").arranged("confidence").relation.select(columns).fetchall()
    return "\n".join(sequence_explain.format_explanation(run, outcomes, rules, max_lines))


def _require_duckdb(db: Workspace, command_name: str) -> None:
    if db.engine.is_remote:
        raise OptionError(
            f"The {command_name} command needs DuckDB; it does not run on {db.engine.name}."
        )

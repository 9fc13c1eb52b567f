"""Trace each candidate of a small search, and format the trace for `explain_sequences`."""

from collections.abc import Iterator
from dataclasses import dataclass

from apriori_sql.engines.base import Row
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import OptionError
from apriori_sql.mining.level import LevelStatistics
from apriori_sql.mining.tuning import Tuning
from apriori_sql.output.display import format_value
from apriori_sql.output.summary import format_count
from apriori_sql.sequential import gsp, output, pipeline
from apriori_sql.sequential.gsp import Level
from apriori_sql.sequential.options import SequenceOptions
from apriori_sql.sequential.pipeline import SequenceRun
from apriori_sql.sqlgen import Table, step

_MAX_CANDIDATES = 100_000

type Pattern = list[list[str]]


@dataclass(frozen=True)
class CandidateTrace:
    pattern: Pattern
    count: int
    infrequent_subsequence: Pattern | None = None  # set if the candidate was pruned


def trace_search(
    db: Workspace, source: object, options: SequenceOptions
) -> tuple[SequenceRun, list[CandidateTrace]]:
    """Run the search. The trace omits infrequent items, and pairs that never occur."""
    if options.by:
        raise OptionError("An explanation covers one group. Select it with `where`, not `by`.")
    if options.chooses_threshold:
        raise OptionError(
            "An explanation requires a fixed threshold. Set `min_count` or `min_support`."
        )
    if options.anchor != "any":
        raise OptionError("An explanation traces the search, which ignores `anchor`; remove it.")
    sequences = pipeline.load_sequences(db, source, options, Tuning(), filters_events=False)
    search = gsp.PatternSearch(sequences.search_input, keeps_infrequent=True)
    trace_tables: list[Table] = []
    previous_level = search.level
    for length, level in enumerate(search.iterate_levels(), start=1):
        if length > 1:
            joined = level.counted if length == 2 else gsp.join_patterns(previous_level)
            trace = step.sequential.candidate_pattern_trace(
                joined=joined,
                counted=level.counted,
                subsequences=gsp.find_subsequences(previous_level, joined),
            )
            trace_tables.append(db.materialize(trace))
        if length != sequences.search_input.scope.max_length:
            _check_join_size(db, level)
        previous_level = level
    run = pipeline.build_run(sequences, search)
    return run, list(_decode_traces(run, trace_tables))


def _check_join_size(db: Workspace, level: Level) -> None:
    size = db.read_row(step.sequential.pattern_join_size(frequent=level.frequent))
    if size["join_count"] > _MAX_CANDIDATES:
        raise OptionError(
            f"The search is too large to explain: a level has {size['join_count']:,} candidates, "
            f"and the limit is {_MAX_CANDIDATES:,}. Raise `min_count`, or set `where`."
        )


def _decode_traces(run: SequenceRun, trace_tables: list[Table]) -> Iterator[CandidateTrace]:
    db, patterns = run.context.db, run.result.patterns
    decoded = output.decode_patterns(
        run.context, run.result, patterns, "label" if run.options.label else "item"
    )
    rows = db.fetch_rows(step.sequential.patterns_as_text(decoded=decoded, patterns=patterns))
    patterns_by_id: dict[int, Pattern] = {pattern_id: pattern for pattern_id, pattern, _ in rows}

    def append_item(parent_id: int, item_id: int, starts_step: bool) -> Pattern:
        parent, [item_step] = patterns_by_id[parent_id], patterns_by_id[item_id]
        return [*parent, item_step] if starts_step else [*parent[:-1], parent[-1] + item_step]

    for _, pattern, count in rows:
        if _count_items(pattern) == 1:
            yield CandidateTrace(pattern, count)
    for table in trace_tables:
        for row in db.fetch_rows(table):
            parent_id, item_id, starts_step, count, missing_parent_id, missing_starts_step = row
            subsequence = None
            if missing_parent_id is not None:
                subsequence = append_item(missing_parent_id, item_id, missing_starts_step)
            yield CandidateTrace(append_item(parent_id, item_id, starts_step), count, subsequence)


def format_explanation(
    run: SequenceRun, traces: list[CandidateTrace], rules: list[Row], limit: int
) -> Iterator[str]:
    """Yield the lines of the explanation, with at most `limit` entries per section.

    A row of `rules` is (antecedent, consequent, count, antecedent_count, confidence).
    """
    min_count = run.totals.lowest_min_count or 1
    sequence_count = format_count(run.totals.basket_count, "sequence")
    yield f"{sequence_count}; a frequent pattern is in {min_count} or more."
    traces = sorted(traces, key=lambda trace: trace.pattern)
    for level in run.levels:
        level_traces = [trace for trace in traces if _count_items(trace.pattern) == level.length]
        yield from _format_level(level, level_traces, min_count, limit)
    yield f"\nRules, with confidence of at least {run.options.confidence:g}"
    entries = [
        f"{format_value(antecedent)} ⇒ {format_value([consequent])}  "
        f"{count}/{antecedent_count} = {format_value(confidence)}"
        for antecedent, consequent, count, antecedent_count, confidence in rules
    ]
    yield from _format_section("Kept", entries, limit) if entries else ["  None"]


def _format_level(
    level: LevelStatistics, traces: list[CandidateTrace], min_count: int, limit: int
) -> Iterator[str]:
    yield f"\nLevel {level.length}"
    if level.length == 2:
        yield f"  Join: {format_count(level.joined, 'pair')}, of which {len(traces):,} occur"
    elif level.length > 2:
        yield f"  Join: {format_count(level.joined, 'pattern')}"
    pruned, infrequent, frequent = [], [], []
    for trace in traces:
        pattern = format_value(trace.pattern)
        if trace.infrequent_subsequence:
            pruned.append(
                f"{pattern}  ({format_value(trace.infrequent_subsequence)} is not frequent)"
            )
        elif trace.count < min_count:
            infrequent.append(f"{pattern}  {trace.count}")
        else:
            frequent.append(f"{pattern}  {trace.count}")
    yield from _format_section("Pruned", pruned, limit)
    yield from _format_section("Too rare", infrequent, limit)
    yield from _format_section("Frequent", frequent, limit)


def _format_section(title: str, entries: list[str], limit: int) -> Iterator[str]:
    if entries:
        yield f"  {title}: {len(entries):,}"
        yield from (f"    {entry}" for entry in entries[:limit])
    if len(entries) > limit:
        yield f"    and {len(entries) - limit:,} more"


def _count_items(pattern: Pattern) -> int:
    return sum(map(len, pattern))

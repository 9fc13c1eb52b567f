"""The public functions that return one DuckDB relation, or an `Answer` through `keep`."""

__lazy_modules__ = ["apriori_sql.report.pages", "apriori_sql.sequential.pipeline"]

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any, Unpack

from duckdb import DuckDBPyRelation

from apriori_sql.analysis import negative_pairs as negative_association
from apriori_sql.analysis import recommend as recommendation
from apriori_sql.analysis import related as related_items
from apriori_sql.analysis.negative_pairs import NegativePairsOptions
from apriori_sql.analysis.recommend import (
    EvaluateOptions,
    RecommendOptions,
    build_recommendation_candidates,
    summarize_evaluation,
)
from apriori_sql.analysis.related import RelatedOptions
from apriori_sql.analysis.saved_rules import (
    BoundRules,
    MatchesOptions,
    ScoreOptions,
    bind_saved_rules,
    find_matches,
    read_saved_rules,
    score_rules,
)
from apriori_sql.api import declare_options, open_workspace
from apriori_sql.errors import OptionError
from apriori_sql.mining.load import LoadedSource, load_source
from apriori_sql.mining.tuning import DEFAULT_TUNING, Tuning
from apriori_sql.options.input import InputOptions
from apriori_sql.options.keywords import (
    EvaluateKeywords,
    MatchesKeywords,
    NegativePairsKeywords,
    RecommendKeywords,
    RelatedKeywords,
    ScoreKeywords,
)
from apriori_sql.output.answer import RULE_ORDER, Answer, SortOrder
from apriori_sql.output.summary import get_source_notes
from apriori_sql.report.pages import write_related_report
from apriori_sql.results import Result, SequenceResult
from apriori_sql.sequential.options import TimeOptions
from apriori_sql.sequential.pipeline import match_sequences
from apriori_sql.sources.saved_rules import SIDES, SavedRules, has_sequence_patterns
from apriori_sql.sqlgen import Table

_NO_RECOMMENDATION_NOTE = (
    "Found no recommendation: no rule with a lift above 1, or of at least `min_lift`, adds an "
    "item to a basket. Set `fill` to recommend popular items."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class _AllMatchesOptions(TimeOptions, MatchesOptions):
    """The options of `matches`, for any type of pattern."""


class _SequenceMatchesOptions(_AllMatchesOptions):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_sequence_options()

    @property
    def reads_order(self) -> bool:
        return True


def _return_relation[**P](function: Callable[P, Answer]) -> Callable[P, DuckDBPyRelation]:
    """Convert the returned `Answer` to a relation. `keep` calls the undecorated function."""

    @functools.wraps(function)
    def call_function(*arguments: P.args, **options: P.kwargs) -> DuckDBPyRelation:
        return function(*arguments, **options).release_relation()

    return call_function


# Item pairs


@_return_relation
@declare_options(RelatedOptions)
def related(
    source: Any,
    *,
    con: Any = None,
    tuning: Tuning = DEFAULT_TUNING,
    **options: Unpack[RelatedKeywords],
) -> Answer:
    """Find up to `k` items that are frequently bought together with each item.

    The columns are item, rank, related, count, confidence, lift and the measure of `rank_by`.
    """
    parsed_options = RelatedOptions.parse(options)
    with _load_transactions(con, parsed_options, source, tuning=tuning) as loaded:
        rows, notes = related_items.run_related(loaded, parsed_options)
        answer = _build_answer(loaded, rows, _order_by_keys(loaded, "item", "rank"))
        write_report = functools.partial(write_related_report, loaded, parsed_options)
        answer = dataclasses.replace(answer, write_report=write_report)
        return functools.reduce(_append_note, notes, answer)


@_return_relation
@declare_options(NegativePairsOptions)
def negative_pairs(
    source: Any,
    *,
    con: Any = None,
    tuning: Tuning = DEFAULT_TUNING,
    **options: Unpack[NegativePairsKeywords],
) -> Answer:
    """Find the pairs of items that occur together less often than expected.

    The columns are item, other, count, expected, ratio and p_value.
    """
    if "alpha" in options and options["alpha"] is None:  # disables the test, as in `compare`
        options["alpha"] = 1
    parsed_options = NegativePairsOptions.parse(options)
    with _load_transactions(con, parsed_options, source, tuning=tuning) as loaded:
        rows, notes = negative_association.run_negative_pairs(loaded, parsed_options)
        order = SortOrder(("p_value", "ratio:asc"), ("item", "other"))
        answer = _build_answer(loaded, rows, order.prepend_groups(loaded.scan.group_columns))
        return functools.reduce(_append_note, notes, answer)


# Saved rules


@_return_relation
@declare_options(ScoreOptions)
def score(rules: Any, source: Any, *, con: Any = None, **options: Unpack[ScoreKeywords]) -> Answer:
    """Recount `rules` on `source`, with no threshold. The columns are those of `Result.rules`.

    rules: `Result.rules`, or the table name or path of saved rules.
    """
    parsed_options = ScoreOptions.parse(options)
    with _load_with_rules(con, parsed_options, source, rules) as (loaded, bound_rules, _):
        rows = score_rules(loaded.context, bound_rules)
        return _build_answer(loaded, rows, RULE_ORDER.prepend_groups(loaded.scan.group_columns))


@_return_relation
@declare_options(RecommendOptions)
def recommend(
    rules: Any, source: Any, *, con: Any = None, **options: Unpack[RecommendKeywords]
) -> Answer:
    """Recommend the highest-ranked missing items for each basket of `source`.

    The columns are tid, rank, item, confidence, lift and antecedent.
    """
    parsed_options = RecommendOptions.parse(options)
    with _load_with_rules(con, parsed_options, source, rules) as (loaded, bound_rules, _):
        context, rank_by = loaded.context, parsed_options.rank_by
        candidates = build_recommendation_candidates(context, bound_rules, rank_by)
        selected = recommendation.select_recommendations(context, bound_rules.encoded, candidates)
        rows = recommendation.build_recommend_output(
            context, bound_rules, candidates, selected, rank_by, loaded.tid_columns
        )
        order = _order_by_keys(loaded, *_get_tid_column_names(loaded), "rank")
        answer = _build_answer(loaded, rows, order)
        if parsed_options.fill or len(answer):
            return answer
        return _append_note(answer, _NO_RECOMMENDATION_NOTE)


@_return_relation
@declare_options(EvaluateOptions)
def evaluate(
    rules: Any, source: Any, *, con: Any = None, **options: Unpack[EvaluateKeywords]
) -> Answer:
    """Hold out one item per basket, and compare the hit rates of `rules` and of popularity."""
    parsed_options = EvaluateOptions.parse(options)
    with _load_with_rules(con, parsed_options, source, rules) as (loaded, bound_rules, _):
        context = loaded.context
        candidates = build_recommendation_candidates(context, bound_rules, parsed_options.rank_by)
        holdout = recommendation.hold_out_items(context, bound_rules.encoded, parsed_options.seed)
        selected = recommendation.select_recommendations(context, holdout.visible, candidates)
        rows = recommendation.evaluate_recommendations(
            context, holdout, bound_rules.groups, candidates, selected
        )
        answer = _build_answer(loaded, rows, _order_by_keys(loaded, "baskets"))
        return _append_note(answer, summarize_evaluation(answer))


@_return_relation
@declare_options(_AllMatchesOptions)
def matches(
    patterns: Any, source: Any, *, con: Any = None, **options: Unpack[MatchesKeywords]
) -> Answer:
    """Return one row per pattern and basket that contains all items of the pattern.

    patterns: Rows of `Result.itemsets` or `Result.rules`, or the table name or path of saved rows.
        For the patterns or rules of `sequences`, pass the same `time`, gaps and `anchor`.
    """
    parsed_options = _AllMatchesOptions.parse(options)
    patterns = patterns.rules if isinstance(patterns, Result | SequenceResult) else patterns
    with open_workspace(con, parsed_options, source, patterns) as db:
        if parsed_options.has_time_options or has_sequence_patterns(db, patterns):
            loaded, table, column_names = match_sequences(
                db,
                source,
                patterns,
                _SequenceMatchesOptions.parse(options),
                parsed_options.max_matches,
            )
            order = _order_by_keys(loaded, *column_names, *_get_tid_column_names(loaded))
            return _build_answer(loaded, table, order)
    with _load_with_rules(con, parsed_options, source, patterns) as (loaded, bound_rules, saved):
        rows = find_matches(
            loaded.context,
            bound_rules,
            parsed_options.max_matches,
            loaded.tid_columns,
            are_itemsets=saved.are_itemsets,
        )
        pattern_columns = ("itemset",) if saved.are_itemsets else SIDES
        order = _order_by_keys(loaded, *pattern_columns, *_get_tid_column_names(loaded))
        return _build_answer(loaded, rows, order)


def keep[**P](
    function: Callable[P, DuckDBPyRelation], *arguments: P.args, **options: P.kwargs
) -> Answer:
    """Call a function such as `score`, and keep its rows in the database as an `Answer`."""
    undecorated_function = getattr(function, "__wrapped__", None)
    if undecorated_function is None:
        raise OptionError(
            "`function` must be a library function that returns a relation, such as score, "
            f"not {getattr(function, '__name__', function)!r}."
        )
    answer: Answer = undecorated_function(*arguments, **options)
    return answer


@contextlib.contextmanager
def _load_transactions(
    con: Any,
    options: InputOptions,
    source: Any,
    *other_inputs: Any,
    tuning: Tuning = DEFAULT_TUNING,
) -> Iterator[LoadedSource]:
    """Load `source` into a new workspace. `other_inputs` only affect the choice of engine."""
    with open_workspace(con, options, source, *other_inputs) as db:
        yield load_source(db, source, options, tuning)


@contextlib.contextmanager
def _load_with_rules(
    con: Any, options: InputOptions, source: Any, rules: Any
) -> Iterator[tuple[LoadedSource, BoundRules, SavedRules]]:
    """Load `source`, read `rules`, and bind the rules to the groups and item ids of `source`."""
    rules = rules.rules if isinstance(rules, Result) else rules
    with _load_transactions(con, options, source, rules) as loaded:
        saved_rules = read_saved_rules(
            loaded,
            rules,
            rank_by=options.rank_by if isinstance(options, RecommendOptions) else None,
            takes_itemsets=isinstance(options, MatchesOptions),
        )
        yield loaded, bind_saved_rules(loaded, saved_rules), saved_rules


def _build_answer(loaded: LoadedSource, rows: Table, order: SortOrder) -> Answer:
    """Materialize `rows`, and drop every other table of the workspace."""
    db = loaded.context.db
    table = db.materialize(rows)
    db.drop_all_except(table)
    return Answer(db, table, order, loaded.origin, get_source_notes(loaded.scan))


def _append_note(answer: Answer, note: str) -> Answer:
    """Append `note`, unless the source had no baskets, which is reported separately."""
    if not answer.origin.has_baskets:
        return answer
    return dataclasses.replace(answer, notes=(*answer.notes, note))


def _order_by_keys(loaded: LoadedSource, *key_columns: str) -> SortOrder:
    """Return the ascending order by the group columns and then by `key_columns`."""
    return SortOrder((), (*loaded.scan.group_columns, *key_columns))


def _get_tid_column_names(loaded: LoadedSource) -> list[str]:
    """Return the output columns that identify a basket. A single column is always named tid."""
    tid_columns = loaded.scan.tid_columns
    return list(tid_columns) if len(tid_columns) > 1 else ["tid"]

"""One run of `sequences` in Python with its summary, or of `matches` for sequences.

The search runs immediately. Each result table is built when it is first requested.
"""

import dataclasses
import logging
import re
import time
from dataclasses import dataclass
from typing import Any, Self

from apriori_sql.engines.workspace import Workspace
from apriori_sql.mining.level import LevelStatistics
from apriori_sql.mining.load import LoadedSource, Totals, load_source, read_totals
from apriori_sql.mining.search import RunContext
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.mining import DEFAULT_TOP_ITEMSETS, has_rule_threshold
from apriori_sql.output.summary import Summary, build_common_fields, format_count
from apriori_sql.phases.encode import Transactions
from apriori_sql.sequential import gsp, occurrences, output
from apriori_sql.sequential.counter import SearchInput
from apriori_sql.sequential.lookup import Sequences
from apriori_sql.sequential.occurrences import SearchScope
from apriori_sql.sequential.options import MEASURES, RANKING_COLUMNS, SequenceOptions, TimeOptions
from apriori_sql.sequential.output import SearchResult
from apriori_sql.sequential.times import TimeNormalizer
from apriori_sql.sources.saved_rules import read_sequence_patterns
from apriori_sql.sqlgen import MaterializedTable, Sql, Table, join_with_commas, step

_log = logging.getLogger("apriori_sql.progress")

_SEQUENCE_TERMS = {"basket": "sequence", "itemset": "pattern", "Itemset": "Pattern"}
# The first two alternatives consume option names and quoted user text, which stay unchanged.
_TERM_PATTERN = re.compile(rf"`\w+`|'[^']*'|{'|'.join(_SEQUENCE_TERMS)}")
_NULL_MODEL_SENTENCE = (
    "Chance means that each consequent falls into steps at random, at its overall rate; "
    "adjusted_lift compares with that rate in the steps that may follow the antecedent."
)


@dataclass(frozen=True)
class LoadedSequences:
    loaded: LoadedSource
    sequences: Sequences
    search_input: SearchInput
    rows_without_time: int
    start_time: float


@dataclass(frozen=True)
class SequenceRun:
    """A completed search."""

    context: RunContext
    options: SequenceOptions
    loaded: LoadedSource
    totals: Totals
    rows_without_time: int
    result: SearchResult
    levels: list[LevelStatistics]
    has_single_steps: bool  # whether no sequence has a second step
    top_k: gsp.TopKOutcome | None  # None unless the threshold was chosen
    # Summary fields that rule generation changed from their values in `options`.
    summary_overrides: dict[str, Any] = dataclasses.field(default_factory=dict)

    def build_sequences(self) -> MaterializedTable:
        selected = output.select_kind(self.context, self.result)
        patterns = output.build_pattern_table(self.context, self.result, selected)
        return _materialize_output(self.context.db, patterns, self.result.sequences)

    def build_rules(self) -> MaterializedTable:
        measures = self.options.measures
        return self._materialize_rules(self._generate_rules(bool(measures)), measures)

    def build_ranked_rules(self) -> MaterializedTable:
        """Return the rules with `MEASURES` and `RANKING_COLUMNS`, regardless of `measures`.

        Sort by `evidence_rank` for display. rank_rules_by_evidence.sql defines the columns.
        """
        rules = step.sequential.rank_rules_by_evidence(
            rules=self._generate_rules(has_expected_count=True), patterns=self.result.patterns
        )
        return self._materialize_rules(
            self.context.db.materialize(rules), (*MEASURES, *RANKING_COLUMNS)
        )

    def _generate_rules(self, has_expected_count: bool) -> Table:
        _log.info("Rules")
        selected = output.select_kind(self.context, self.result)
        context, options = self.context, self.options
        rules = output.generate_rules(context, self.result, selected, has_expected_count)
        has_item_filter = options.containing or options.antecedent_in or options.consequent_in
        has_threshold = options.has_threshold or has_rule_threshold(vars(options))
        if has_threshold or not has_item_filter or context.db.count_rows(rules):
            return rules
        # Every rule about a rare item may be below the default confidence.
        context = context.replace_settings(min_confidence=0.0)
        self.summary_overrides["min_confidence"] = 0.0
        return output.generate_rules(context, self.result, selected, has_expected_count)

    def _materialize_rules(self, rules: Table, extra_names: tuple[str, ...]) -> MaterializedTable:
        columns = join_with_commas(f"rules.{name}" for name in extra_names)
        table = output.build_rule_table(self.context, self.result, rules, columns)
        return _materialize_output(self.context.db, table, self.result.sequences)


def _materialize_output(db: Workspace, table: Table, sequences: Sequences) -> MaterializedTable:
    """On an engine without nested lists, also register the list type of each JSON column."""
    table = db.materialize(table)
    if not db.engine.supports_nested_lists:
        item_type = db.get_column_types(sequences.items)["item"]
        for column, depth in output.LIST_DEPTHS.items():
            db.engine.declare_json_type(table.name, column, item_type + "[]" * depth)
            db.engine.declare_json_type(table.name, f"{column}_labels", "VARCHAR" + "[]" * depth)
    return table


def match_sequences(
    db: Workspace, source: object, patterns: object, options: TimeOptions, max_matches: int
) -> tuple[LoadedSource, MaterializedTable, tuple[str, ...]]:
    """Return the source, the matches of the saved `patterns` in it, and their pattern columns."""
    normalizer = TimeNormalizer(db, options)
    loaded = load_source(db, source, options, Tuning(), add_times=normalizer.normalize_times)
    sequences = Sequences.from_transactions(loaded.context, loaded.data, normalizer.gaps)
    saved = read_sequence_patterns(db, patterns, loaded.origin, loaded.scan.group_columns)
    item_text = "lower(saved.item)" if options.ignore_case else "saved.item"
    matches = output.find_matches(
        loaded.context,
        sequences,
        saved.table,
        in_group=saved.in_group,
        item_text=Sql(item_text),
        max_matches=max_matches,
        tid_columns=loaded.tid_columns,
        column_names=saved.column_names,
        supports_nested_lists=db.engine.supports_nested_lists,
    )
    return loaded, _materialize_output(db, matches, sequences), saved.column_names


def mine_sequences(
    db: Workspace, source: object, options: SequenceOptions, tuning: Tuning
) -> SequenceRun:
    sequences = load_sequences(db, source, options, tuning)
    if options.chooses_threshold:
        search = gsp.search_top_k(sequences.search_input, sequences.sequences)
    else:
        search = gsp.PatternSearch(sequences.search_input)
        for _ in search.iterate_levels():
            pass
    return build_run(sequences, search)


def load_sequences(
    db: Workspace,
    source: object,
    options: SequenceOptions,
    tuning: Tuning,
    *,
    filters_events: bool = True,
) -> LoadedSequences:
    start_time = time.perf_counter()
    normalizer = TimeNormalizer(db, options)
    loaded = load_source(db, source, options, tuning, add_times=normalizer.normalize_times)
    context, data, gaps = loaded.context, loaded.data, normalizer.gaps
    sequences = Sequences.from_transactions(context, data, gaps)
    items, baskets = sequences.items, sequences.baskets
    scope = SearchScope.from_settings(context.settings, gaps)
    if not filters_events:
        scope = dataclasses.replace(scope, filters_events=False, limits_antecedents=False)
    all_events = sequences.select_events(context, items)
    events = occurrences.prepare_events(db, scope, gaps, all_events, items)
    event_count = db.count_rows(data.basket_items if events is all_events else events)
    ranks_rules = not options.has_threshold and _has_multi_step_sequence(db, data)
    search_input = SearchInput(
        context,
        options,
        gaps,
        data,
        items,
        scope,
        events,
        event_count,
        db.count_rows(baskets),
        ranks_rules,
    )
    return LoadedSequences(
        loaded, sequences, search_input, normalizer.rows_without_time, start_time
    )


def _has_multi_step_sequence(db: Workspace, data: Transactions) -> bool:
    return bool(db.fetch_rows(step.sequential.multi_step_sequence(basket_items=data.basket_items)))


def build_run(sequences: LoadedSequences, search: gsp.PatternSearch) -> SequenceRun:
    """Materialize the patterns of a completed search. The events remain, for later lookups."""
    search_input = sequences.search_input
    context, options, items = search_input.context, search_input.options, search_input.items
    db = context.db
    data = dataclasses.replace(search_input.data, groups=search.level.groups)
    final_sequences = dataclasses.replace(sequences.sequences, data=data)
    patterns = search.patterns_above_threshold if options.chooses_threshold else search.patterns
    patterns = db.materialize(gsp.apply_anchor(context, final_sequences, patterns))
    top_k = (
        gsp.check_top_k(search_input, data.groups, patterns) if options.chooses_threshold else None
    )
    result = SearchResult(
        patterns,
        final_sequences,
        search_input.scope.filters_events,
        db.engine.supports_nested_lists,
    )
    totals = read_totals(db, data)
    db.drop_tables(data.baskets)
    # The query on the patterns usually spares the scan of the events.
    has_single_steps = (
        totals.item_count > 0
        and not db.count_rows(db.filter_rows(patterns, Sql("input_rows.step_count > 1")))
        and not _has_multi_step_sequence(db, data)
    )

    levels = search.level_records
    levels[0].joined = db.count_rows(items)
    # Level 1 gets all the time that is not part of another level.
    elapsed_seconds = time.perf_counter() - sequences.start_time
    levels[0].seconds = elapsed_seconds - sum(level.seconds for level in levels)
    return SequenceRun(
        context,
        options,
        sequences.loaded,
        totals,
        sequences.rows_without_time,
        result,
        levels,
        has_single_steps,
        top_k,
    )


@dataclass(frozen=True)
class SequenceSummary(Summary):
    """`baskets` is the number of sequences, and `itemsets` the number of patterns."""

    rows_without_time: int = 0  # these rows are dropped
    time: str | None = None  # the column or expression; None if lists give the order
    has_single_steps: bool = False  # whether no sequence has a second step
    has_expected_count: bool = False
    kind: str = "frequent"
    # With a chosen threshold: the groups with fewer patterns than requested, and those of them
    # whose threshold was raised to exclude too many ties.
    short_groups: int = 0
    capped_groups: int = 0

    @classmethod
    def from_sequence_run(
        cls, run: SequenceRun, pattern_count: int | None, rule_count: int | None
    ) -> Self:
        return cls(
            **build_common_fields(run.loaded, run.totals, run.options) | run.summary_overrides,
            rows_without_time=run.rows_without_time,
            time=getattr(run.loaded.scan.options, "time", None),
            has_single_steps=run.has_single_steps,
            has_expected_count=bool(run.options.measures),
            kind=run.options.kind,
            short_groups=run.top_k.short_group_count if run.top_k else 0,
            capped_groups=run.top_k.capped_group_count if run.top_k else 0,
            alpha=None,
            itemsets=pattern_count,
            rules=rule_count,
            warnings=run.loaded.warnings,
        )

    def build_sentences(self, *, include_rules: bool = True) -> list[str]:
        sentences = super().build_sentences(include_rules=include_rules)
        return [
            _TERM_PATTERN.sub(lambda match: _SEQUENCE_TERMS.get(match[0], match[0]), sentence)
            for sentence in sentences
        ]

    def describe_input(self) -> list[str]:
        sentences = list(super().describe_input())
        if self.rows_without_time:
            sentences.append(f"Dropped {format_count(self.rows_without_time, 'row')} with no time.")
        if self.time:
            sentences.append(f"The time is {self.time!r}.")
        if self.has_single_steps:
            sentences.append(
                "Every sequence has one step, so nothing follows anything. Set `tid` to a column "
                "that spans several times, such as the customer, or set a finer `time`."
            )
        return sentences

    def describe_null_model(self) -> str:
        return _NULL_MODEL_SENTENCE if self.has_expected_count and self.rules != 0 else ""

    def _describe_min_count(self) -> str:
        sentence = super()._describe_min_count()
        if not self.has_single_steps:
            sentence = sentence.replace("two or more items", "two or more steps")
        if sentence and self.short_groups:
            top_k = self.top_itemsets or DEFAULT_TOP_ITEMSETS
            groups = format_count(self.capped_groups or self.short_groups, "group")
            reason = f"fewer than {top_k:,} qualify" + (
                "" if self.groups is None else f" in {groups}"
            )
            if self.capped_groups:
                reason += (
                    ", but a lower count has too many patterns; set `max_length` or `min_count`"
                )
            elif self.is_count_default:
                reason += "; set `min_support` to change it"
            origin = "chosen; " if self.is_count_default else ""
            sentence = f"{sentence.partition(' (')[0]} ({origin}{reason})."
        if sentence and self.kind != "frequent":
            sentence += f" Only the {self.kind} ones are kept."
        return sentence

    def _describe_rule_thresholds(self) -> str:
        if self.is_confidence_default and not self.min_confidence and self.rules:
            return "No rule reaches the default confidence, so none applies; set `min_confidence`."
        return super()._describe_rule_thresholds()

    def _describe_rule_count(self) -> str:
        if self.has_single_steps and self.rules == 0:
            return "Found no rule."
        return super()._describe_rule_count()

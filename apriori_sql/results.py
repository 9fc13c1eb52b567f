"""The objects that `mine`, `compare` and `sequences` return.

A result wraps a finished search, called a run, and has two parts: the patterns and the rules.
A part is materialized as a temporary table on first access. For example, `Result.rules` calls
`part("rules")`, which calls the `materialize` function that `Result.__init__` registers for that
name. That function is a method of the run, in mining/pipeline.py.
"""

__lazy_modules__ = ["apriori_sql.report.pages", "apriori_sql.sequential.pipeline"]

import dataclasses
import functools
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyRelation

from apriori_sql.analysis.compare_run import CompareRun, CompareSummary
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import AprioriError, OptionError
from apriori_sql.mining.level import LevelStatistics
from apriori_sql.mining.pipeline import MiningRun
from apriori_sql.output.answer import ITEMSET_ORDER, RULE_ORDER, Answer, SortOrder, save_answers
from apriori_sql.output.display import format_html_table
from apriori_sql.output.export import Sides
from apriori_sql.output.summary import Summary
from apriori_sql.report.pages import (
    check_report_requirements,
    write_comparison_report,
    write_rules_report,
    write_sequences_report,
)
from apriori_sql.sequential.options import RANKING_COLUMNS
from apriori_sql.sequential.pipeline import SequenceRun, SequenceSummary
from apriori_sql.sources.source import Origin
from apriori_sql.sqlgen import MaterializedTable, Table, join_with_commas

_NOTEBOOK_ROW_COUNT = 10


@dataclass(frozen=True)
class Part:
    """The function that creates one table of a result, and the default order of that table."""

    materialize: Callable[[], MaterializedTable]
    order: SortOrder


class BaseResult(ABC):
    """Results stored in temporary tables on the connection.

    A relation stays valid until `close()`, the end of its connection, or a rollback of the
    transaction that created it. Garbage collection never drops its table.
    """

    def __init__(
        self,
        db: Workspace,
        origin: Origin,
        search_table: Table,
        parts: Mapping[str, Part],
        levels: Sequence[LevelStatistics],
    ) -> None:
        """`search_table` is any table of the run. It is probed to detect a rollback."""
        self._db = db
        self._origin = origin
        self._search_table = search_table
        self._parts = parts
        self._levels = levels
        # Both are keyed by part name, and contain only the parts that were materialized.
        self._tables: dict[str, MaterializedTable] = {}
        self._row_counts: dict[str, int] = {}
        self._is_closed = False
        self._lock = threading.RLock()

    @property
    def rules(self) -> DuckDBPyRelation:
        """The rules with their counts and measures, unordered. Generated on first access."""
        return self.part("rules").relation

    def part(self, name: str) -> Answer:
        """Return the rules or the patterns as an `Answer`, to sort, write to a file or save."""
        if name not in self._parts:
            part_names = " and ".join(map(repr, self._parts))
            raise OptionError(f"Unknown part {name!r}; this result has {part_names}.")
        table = self._materialize_part(name)
        notes = self._build_summary().build_sentences(include_rules=name == "rules")
        return Answer(self._db, table, self._parts[name].order, self._origin, tuple(notes))

    def _materialize_part(self, name: str) -> MaterializedTable:
        """Return the part's table, creating it on first access and after a rollback dropped it."""
        db = self._db
        with self._lock, db.engine.open_session():
            self._begin_access()
            # Checked first, because reading a missing table would abort the caller's transaction.
            if not db.is_readable(self._search_table):
                raise AprioriError(
                    "The temporary tables of this result no longer exist, for example because "
                    "of a rollback; mine again."
                )
            if name not in self._tables or not db.is_readable(self._tables[name]):
                with db.open_scope():
                    self._tables[name] = self._parts[name].materialize()
                self._row_counts[name] = db.count_rows(self._tables[name])
            return self._tables[name]

    @property
    def levels(self) -> DuckDBPyRelation:
        """One row per level: length, joined, pruned, frequent, seconds."""
        self._begin_access()
        engine = self._db.engine.local
        rows = join_with_commas(
            engine.dialect.format_literal(dataclasses.astuple(level)) for level in self._levels
        )
        levels: DuckDBPyRelation = engine.create_relation(
            f"SELECT * FROM (VALUES {rows}) AS levels(length, joined, pruned, frequent, seconds)"
        )
        return levels

    @property
    def summary(self) -> Summary:
        """The counts of rows, baskets and items, the dropped rows, and the applied thresholds."""
        summary = self._build_summary()
        if (summary.alpha or summary.productive) and not self._is_closed:
            self._materialize_part("rules")  # the summary states whether any rule is significant
        return self._build_summary()

    def to_pandas(self, part: str = "rules", sides: Sides = "text") -> Any:
        """Return the rules or the patterns as a pandas DataFrame, in the default order.

        sides: The type of each item list: "text" (`tea + jam`, using labels if there are any),
            "tuple" or "frozenset".
        """
        return self.part(part).to_pandas(sides)

    def to_spark(self, part: str = "rules") -> Any:
        """Return the rules or the patterns as a Spark DataFrame, which is valid until `close()`."""
        engine = self._db.engine
        get_dataframe = getattr(engine, "get_dataframe", None)
        if get_dataframe is None:
            raise OptionError(f"to_spark requires a result mined on Spark, not on {engine.name}.")
        return get_dataframe(self.part(part).table.name)

    def close(self) -> None:
        """Drop the temporary tables. Safe to call repeatedly, or after the connection is closed."""
        with self._lock, self._db.engine.open_session():
            self._is_closed = True
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = " (closed)" if self._is_closed else ""
        sentences = " ".join(self._build_summary().build_sentences())
        return f"<apriori_sql.{type(self).__name__}{state}: {sentences}>"

    def _repr_html_(self) -> str | None:
        try:
            rules = self.part("rules").for_display()
            column_types, rows = rules.fetch_preview(_NOTEBOOK_ROW_COUNT)
        except AprioriError:
            return None  # the notebook falls back to __repr__
        return format_html_table(column_types, rows, rules.notes)

    @abstractmethod
    def _build_summary(self) -> Summary:
        """Build the summary from `_row_counts`, without materializing any part."""

    def _save_parts(self, table_names: Mapping[str, str | None], replace: bool, flat: bool) -> None:
        """Save parts atomically. `table_names` maps each part to its target table, or to None."""
        targets = {part: name for part, name in table_names.items() if name is not None}
        if not targets or not all(isinstance(name, str) and name for name in targets.values()):
            example = ", ".join(f"{part}='...'" for part in table_names)
            raise OptionError(f"save requires a non-empty table name, as in save({example}).")
        with self._lock, self._db.engine.open_session():
            answers = [(name, self.part(part)) for part, name in targets.items()]
            save_answers(answers, replace=replace, flat=flat)

    def _begin_access(self) -> None:
        if self._is_closed:
            raise AprioriError("This result is closed; read or save it before close().")
        # Called for its side effect: it ends a query result that the caller left open.
        self._db.engine.has_abortable_transaction()


class ItemsetResult(BaseResult):
    """A result whose patterns are itemsets."""

    @property
    def itemsets(self) -> DuckDBPyRelation:
        """The itemsets with their counts and support, unordered. Generated on first access."""
        return self.part("itemsets").relation

    def save(
        self,
        itemsets: str | None = None,
        rules: str | None = None,
        *,
        replace: bool = False,
        flat: bool = False,
    ) -> None:
        """Save the itemsets, the rules or both as tables, atomically."""
        self._save_parts({"itemsets": itemsets, "rules": rules}, replace, flat)


class Result(ItemsetResult):
    """The itemsets and rules from `mine`, stored in temporary tables until `close()`."""

    def __init__(self, run: MiningRun) -> None:
        group_columns = run.loaded.scan.group_columns
        parts = {
            "itemsets": Part(run.materialize_itemsets, ITEMSET_ORDER.prepend_groups(group_columns)),
            "rules": Part(run.materialize_rules, RULE_ORDER.prepend_groups(group_columns)),
        }
        super().__init__(
            run.context.db, run.loaded.origin, run.result.lattice.itemsets, parts, run.levels
        )
        self._run = run

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the rules as a self-contained HTML file. Requires the `report` extra."""
        check_report_requirements(Path(str(path)))
        with self._lock, self._db.engine.open_session():
            rules = self._materialize_part("rules")
            write_rules_report(self._run, rules, self.summary, Path(path))

    def _build_summary(self) -> Summary:
        counts = self._row_counts
        return Summary.from_run(self._run, counts.get("itemsets"), counts.get("rules"))


class Comparison(ItemsetResult):
    """The differences from `compare`, stored in temporary tables until `close()`."""

    def __init__(self, run: CompareRun) -> None:
        search = run.search
        group_columns = search.loaded.scan.group_columns
        parts = {
            "itemsets": Part(
                functools.partial(run.build_part, "itemsets"),
                SortOrder(("p_value",), (*group_columns, "itemset")),
            ),
            "rules": Part(
                functools.partial(run.build_part, "rules"),
                SortOrder(("p_value",), (*group_columns, "antecedent", "consequent")),
            ),
        }
        super().__init__(
            search.context.db, search.loaded.origin, run.group_baselines, parts, search.levels
        )
        self._run = run

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the differences as a self-contained HTML file. Requires the `report` extra."""
        check_report_requirements(Path(str(path)))
        with self._lock, self._db.engine.open_session():
            for name in self._parts:
                self._materialize_part(name)
            write_comparison_report(self._run, self._build_summary(), Path(path))

    def _build_summary(self) -> CompareSummary:
        counts = self._row_counts
        return CompareSummary.from_comparison(
            self._run, counts.get("itemsets"), counts.get("rules")
        )


class SequenceResult(BaseResult):
    """The patterns and rules from `sequences`, stored in temporary tables until `close()`."""

    def __init__(self, run: SequenceRun) -> None:
        group_columns = run.loaded.scan.group_columns
        pattern_order = SortOrder(("count",), ("sequence",))
        rule_order = SortOrder(("confidence", "count"), ("antecedent", "consequent"))
        parts = {
            "sequences": Part(run.build_sequences, pattern_order.prepend_groups(group_columns)),
            "rules": Part(run.build_rules, rule_order.prepend_groups(group_columns)),
        }
        super().__init__(run.context.db, run.loaded.origin, run.result.patterns, parts, run.levels)
        self._run = run
        self._ranked_rules: MaterializedTable | None = None

    def part(self, name: str) -> Answer:
        """Return the rules or the patterns as an `Answer`, to sort, write to a file or save."""
        answer = super().part(name)
        if name != "rules":
            return answer
        return dataclasses.replace(answer, build_display=self._build_ranked_answer)

    def _build_ranked_answer(self) -> Answer:
        """Return the rules with the columns of `SequenceRun.build_ranked_rules`, in that order."""
        db, run = self._db, self._run
        with self._lock, db.engine.open_session():
            answer = super().part("rules")
            if self._ranked_rules is None or not db.is_readable(self._ranked_rules):
                with db.open_scope():
                    self._ranked_rules = run.build_ranked_rules()
        summary = dataclasses.replace(self._build_summary(), has_expected_count=True)
        unrequested = {"expected_count"} - set(run.options.measures)
        return dataclasses.replace(
            answer,
            table=self._ranked_rules,
            order=SortOrder(("evidence_rank:asc",), ()).prepend_groups(
                run.loaded.scan.group_columns
            ),
            notes=tuple(summary.build_sentences()),
            hidden_columns=(*RANKING_COLUMNS, *unrequested),
        )

    @property
    def sequences(self) -> DuckDBPyRelation:
        """The patterns, unordered: sequence, length, steps, count, support."""
        return self.part("sequences").relation

    @property
    def summary(self) -> SequenceSummary:
        """The counts of rows, sequences and items, the dropped rows, and the applied thresholds."""
        return self._build_summary()

    def save(
        self,
        sequences: str | None = None,
        rules: str | None = None,
        *,
        replace: bool = False,
        flat: bool = False,
    ) -> None:
        """Save the patterns, the rules or both as tables, atomically."""
        self._save_parts({"sequences": sequences, "rules": rules}, replace, flat)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write both parts as a self-contained HTML file. Requires the `report` extra."""
        check_report_requirements(Path(str(path)))
        with self._lock, self._db.engine.open_session():
            patterns = self._materialize_part("sequences")
            self._materialize_part("rules")  # the summary states their number
            write_sequences_report(self._run, patterns, self.summary, Path(path))

    def _build_summary(self) -> SequenceSummary:
        counts = self._row_counts
        return SequenceSummary.from_sequence_run(
            self._run, counts.get("sequences"), counts.get("rules")
        )

"""Count by covers, as Eclat does: the baskets of a candidate are the AND of two bitmaps."""

from dataclasses import dataclass

from apriori_sql.mining.counting import Candidates, Counter, SupportCounts
from apriori_sql.mining.level import Level
from apriori_sql.mining.search import RunContext
from apriori_sql.sqlgen import Table, step

_COVER_ROW_SIZE = 2  # the memory of one cover row, in rows of the prune


@dataclass(frozen=True)
class CoverCounter(Counter):
    has_weights: bool

    def count_support(self, context: RunContext, candidates: Candidates) -> SupportCounts:
        covers = self._intersect_covers(candidates.table)
        # Most candidates of a wide level are infrequent, so their covers are not materialized.
        is_wide = self._is_wide_level(context, candidates.parents, context.tuning.small_cover_rows)
        materialized = None if is_wide else context.db.materialize(covers)
        counts = step.counting.count_covers(covers=materialized or covers)
        return SupportCounts(candidates.add_counts(context, counts), materialized)

    def build_next_counter(
        self, context: RunContext, candidates: Candidates, counts: SupportCounts, frequent: Table
    ) -> Counter:
        db, covers = context.db, counts.candidate_rows
        if covers is None:
            joinable = step.counting.filter_joinable(input_rows=candidates.table, frequent=frequent)
            covers = db.materialize(self._intersect_covers(joinable))
        elif (
            candidates.partition.count > 1
            # If few candidates were infrequent, keeping their covers costs less than a copy.
            or db.count_rows(candidates.table) > 2 * db.count_rows(frequent) + 1000
        ):
            covers = db.materialize(
                step.counting.filter_joinable(input_rows=covers, frequent=frequent)
            )
        return CoverCounter(covers, self.has_weights)

    def estimate_peak_rows(self, context: RunContext, level: Level) -> float:
        rows_per_cover = context.db.count_rows(self.rows) / max(level.itemset_count, 1)
        return level.join_count * max(level.length + 1, _COVER_ROW_SIZE * rows_per_cover)

    def _intersect_covers(self, candidates: Table) -> Table:
        return step.counting.intersect_covers(
            candidates=candidates, covers=self.rows, has_weights=self.has_weights
        )

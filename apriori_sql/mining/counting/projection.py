"""Count by projection, as LCM does: an itemset keeps the distinct remainders of its baskets.

Baskets merge again at every level, so the cost depends on their diversity, not on their number.
The module's functions only compose steps, so the macros call them too.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from apriori_sql.engines.workspace import Workspace
from apriori_sql.mining.counting import Candidates, Counter, SupportCounts
from apriori_sql.mining.level import Level
from apriori_sql.mining.search import RunContext
from apriori_sql.mining.tuning import BITS_PER_WORD, Tuning, count_mask_words
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import BasketTables, count_groups
from apriori_sql.sources.layouts import Records
from apriori_sql.sqlgen import Builder, Query, Sql, Step, Table, join_with_commas, step, union_all


@dataclass(frozen=True)
class ProjectionCounter(Counter):
    """Candidates are counted in their parents' rows. Only frequent ones get rows of their own."""

    word_count: int  # of a mask

    def count_support(self, context: RunContext, candidates: Candidates) -> SupportCounts:
        rows = context.db.filter_rows(
            self.rows, candidates.partition.contains_parent("input_rows.id")
        )
        layout = self._choose_layout(context, candidates.parents)
        counts = count_extensions(rows, candidates.table, layout)
        return SupportCounts(candidates.add_counts(context, counts))

    def build_next_counter(
        self, context: RunContext, candidates: Candidates, counts: SupportCounts, frequent: Table
    ) -> Counter:
        layout = self._choose_layout(context, candidates.parents)
        return ProjectionCounter(
            project_extensions(context.db, self.rows, frequent, layout), layout.word_count
        )

    def _choose_layout(self, context: RunContext, level: Level) -> MaskLayout:
        return MaskLayout(
            word_count=min(self.word_count, count_mask_words(level.max_bit)),
            uses_chunks=self._is_wide_level(context, level, context.tuning.small_projection_rows),
        )


@dataclass(frozen=True)
class MaskLayout:
    word_count: int
    # Whether the set bits of a mask are looked up nine at a time, instead of testing every bit.
    uses_chunks: bool


def choose_layout(context: RunContext, rows: Table, mask_bits: int) -> MaskLayout:
    """Return the layout for the first projection of a search."""
    bit_test_count = context.db.count_rows(rows) * mask_bits
    uses_chunks = bit_test_count > context.tuning.small_projection_rows
    return MaskLayout(count_mask_words(mask_bits), uses_chunks)


def choose_projection(context: Context, tuning: Tuning, items: Table, groups: Table) -> Query:
    """Return the query for `uses_projection` at level 1, and for the `mask_bits` it needs."""
    return step.counting.choose_projection(
        tuning,
        items=items,
        groups=groups,
        strategy=context.settings.strategy,
        counter=context.settings.counter,
    )


def build_basket_masks(
    context: Context, basket_items: Table, items: Table, word_count: int
) -> Table:
    bits = step.counting.add_bit_masks(input_rows=items, words=word_count)
    return step.encode.basket_masks(
        context.settings, basket_items=basket_items, bits=bits, words=word_count
    )


def project_first_items(
    db: Builder, occurrence_ranges: Iterable[Table], pairs: Table, word_count: int
) -> Table:
    """Return the projection on the first items of `pairs`. Each range has whole baskets."""
    pair_bits = db.as_build_side(pairs, "parent", "pair", "bit")
    bits = step.counting.add_bit_masks(input_rows=pair_bits, words=word_count)
    masks = (
        step.counting.partner_masks(occurrences=occurrences, bits=bits, words=word_count)
        for occurrences in occurrence_ranges
    )
    return db.materialize(
        step.counting.project_first_items(masks=union_all(*masks), words=word_count)
    )


def count_extensions(projected: Table, candidates: Table, layout: MaskLayout) -> Table:
    """Count candidates that each add the item at their `bit` to their `parent`."""
    bits = step.counting.add_bit_masks(input_rows=candidates, words=layout.word_count)
    remainders = _find_remainders(projected, bits, layout, step.counting.merge_chunk_weights)
    return step.counting.count_remainders(remainders=remainders)


def project_extensions(db: Builder, projected: Table, frequent: Table, layout: MaskLayout) -> Table:
    """Return the projection on the `frequent` itemsets, from the projection on their parents."""
    words = layout.word_count
    bits = step.counting.add_bit_masks(input_rows=frequent, words=words)
    rows: Table = step.counting.restrict_projection(projected=projected, bits=bits, words=words)
    if layout.uses_chunks:
        rows = db.materialize(rows)  # otherwise the planner misjudges the build side of the join
    remainders = _find_remainders(rows, bits, layout, step.counting.merge_chunk_masks)
    rows = step.counting.nonempty_remainders(remainders=remainders, words=words)
    if not layout.uses_chunks:  # chunks are merged already
        rows = step.counting.merge_remainders(remainders=rows, words=words)
    return db.materialize(rows)


def _find_remainders(
    projected: Table, bits: Table, layout: MaskLayout, merge_chunks: Step
) -> Table:
    words = layout.word_count
    extensions = step.counting.extension_masks(bits=bits, words=words)
    if not layout.uses_chunks:
        return step.counting.remainders(projected=projected, extensions=extensions, words=words)
    chunks = step.counting.mask_chunks(projected=projected, words=words)
    return step.counting.chunk_remainders(
        chunks=merge_chunks(chunks=chunks, words=words),
        chunk_bits=step.counting.chunk_bits(),
        extensions=extensions,
        words=words,
    )


def encode_masks(
    context: RunContext, basket_items: Table, item_counts: Table, records: Records | None
) -> BasketTables | None:
    """Encode each basket of a large source as a bit mask, or return None if masks cost more.

    The masks are built in the pass that counts the baskets, so the rows are never copied out of the
    source. The items that get a bit are selected by an estimate of the threshold, which is verified
    afterwards. `records` are the same rows in a wide layout.
    """
    db, settings, tuning = context.db, context.settings, context.tuning
    estimates = db.materialize(step.encode.estimate_thresholds(settings, item_counts=item_counts))
    items = db.materialize(step.encode.items(settings, item_counts=item_counts, groups=estimates))
    choice = db.read_row(choose_projection(context, tuning, items, estimates))
    if not choice["uses_projection"]:
        return None

    word_count = count_mask_words(choice["mask_bits"])
    if records:
        baskets = _build_record_masks(db, records, items, word_count)
    else:
        baskets = build_basket_masks(context, basket_items, items, word_count)
    tables = count_groups(context, baskets)
    if db.count_rows(step.encode.overestimated_groups(groups=tables.groups, estimates=estimates)):
        return tables

    # The diversity of the baskets is known only after they are counted.
    frequent = step.encode.filter_masked_items(settings, items=items, groups=tables.groups)
    choice = db.read_row(choose_projection(context, tuning, frequent, tables.groups))
    return dataclasses.replace(tables, masked_items=items) if choice["uses_projection"] else tables


def _build_record_masks(db: Workspace, records: Records, items: Table, word_count: int) -> Table:
    cases: list[dict[Sql, list[str]]] = [defaultdict(list) for _ in range(word_count)]
    for name, cell, bit in db.fetch_rows(step.encode.cell_bits(cells=records.cells, items=items)):
        column, (word, position) = records.columns[name], divmod(bit, BITS_PER_WORD)
        literal = db.dialect.format_literal(cell)
        cases[word][column].append(f"WHEN {column} = {literal} THEN {1 << position}")
    masks = []
    for word, columns in enumerate(cases):
        bits = [f"CAST(CASE {' '.join(whens)} ELSE 0 END AS BIGINT)" for whens in columns.values()]
        masks.append(f"{_join_balanced('|', bits)} AS mask_{word}")
    has_cell = [f"CAST({column} IS NOT NULL AS INT)" for column in records.columns.values()]
    return step.encode.record_masks(
        records=records.rows,
        size=Sql(_join_balanced("+", has_cell)),
        masks=join_with_commas(masks),
        words=word_count,
    )


def _join_balanced(operator: str, terms: list[str]) -> str:
    """Join the terms as a balanced tree, because a long chain exceeds the parser's depth limit."""
    half = len(terms) // 2
    if not half:
        return terms[0]
    left, right = _join_balanced(operator, terms[:half]), _join_balanced(operator, terms[half:])
    return f"({left} {operator} {right})"

"""Count level 2 of sparse data by listing the pairs in each basket.

A pair that never occurs costs nothing. A few long baskets can hold most pair occurrences, so their
pairs are not listed; see long_baskets.py.

If most pairs are far below min_count, their hash buckets are counted first (Park, Chen and Yu), and
only the pairs in a frequent bucket are counted exactly.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from apriori_sql.mining.counting import Counter, projection
from apriori_sql.mining.counting.basket_lists import (
    BasketLists,
    count_ranges,
    plan_ranges,
    replace_table,
)
from apriori_sql.mining.counting.covers import CoverCounter
from apriori_sql.mining.counting.long_baskets import LongBaskets
from apriori_sql.mining.level import SINGLE_PARTITION, Level, Partition
from apriori_sql.mining.search import RunContext, Search
from apriori_sql.mining.tuning import count_mask_words
from apriori_sql.phases.lookup import BLOCK_SIZE
from apriori_sql.sqlgen import Builder, Sql, Table, step, union_all

_MEAN_BUCKET_SHARE = 1 / 3  # the mean count of a bucket, as a share of min_count
_MAX_STORED_OCCURRENCES_PER_ROW = 4
# Covers cannot be built from stored occurrences. The unit is that of `Tuning.cover_row_cost`.
_POSITION_COST = 30
_ROWS_PER_MASK_RANGE = 1_000_000  # the hash table of such a range fits the CPU cache


@dataclass(frozen=True)
class BucketFilter:
    bucket_count: int
    frequent: Table


@dataclass(frozen=True)
class PairCounter:
    lists: BasketLists  # numbered, and without the long baskets
    long_baskets: LongBaskets | None
    max_distinct_pairs: float
    # A frequent pair that occurs in `lists` has at least this count there.
    min_partial_count: int
    buckets: BucketFilter | None = None
    stored_occurrences: Table | None = None  # those that pass `buckets`

    def count_items(self) -> Table:
        list_items = step.counting.unnest_basket_lists(basket_lists=self.lists.table)
        counts = step.counting.count_items(self.lists, list_items=list_items)
        return self.long_baskets.add_item_counts(counts) if self.long_baskets else counts

    def filter_by_buckets(self, context: RunContext) -> Self:
        """Return a counter that skips the pairs of infrequent buckets, if that is cheaper."""
        db, density = context.db, self.lists.density
        bucket_count = self._choose_bucket_count(context)
        if bucket_count is None:
            return self
        with db.engine.allow_perfect_hash(bucket_count):
            counts = self._count_buckets(context, bucket_count)
            frequent = db.materialize(
                step.counting.frequent_buckets(counts=counts, min_count=self.min_partial_count)
            )
        filtered = dataclasses.replace(
            self,
            buckets=BucketFilter(bucket_count, frequent),
            max_distinct_pairs=self.max_distinct_pairs * db.count_rows(frequent) / bucket_count,
        )
        if not self._may_store(context):
            return filtered
        size = db.read_row(step.counting.measure_buckets(buckets=frequent))
        if size["occurrence_count"] > _MAX_STORED_OCCURRENCES_PER_ROW * density.row_count:
            return filtered
        occurrences = db.materialize(filtered._select_occurrences(context, SINGLE_PARTITION))
        return dataclasses.replace(filtered, stored_occurrences=occurrences)

    def count_pairs(
        self, context: RunContext, items: Level, partition: Partition, last_id: int
    ) -> Table:
        """Return the frequent pairs whose first item is in the partition, with their counts."""
        db, lists, slot_count = context.db, self.lists, self.lists.density.id_limit**2
        if partition.count == 1 and not self.buckets and self._suits_slots(context, slot_count):
            with db.engine.allow_perfect_hash(slot_count):  # every pair has its own bucket
                is_frequent = Sql(f"input_rows.count >= {self.min_partial_count}")
                pairs: Table = db.materialize(
                    db.filter_rows(self._count_buckets(context, slot_count), is_frequent)
                )
        else:
            branches = partition.split_into(self._count_hash_branches(context, partition))
            pairs = self._count_branches(branches, lambda b: self._select_occurrences(context, b))
        if self.long_baskets:
            pairs = self.long_baskets.add_pair_counts(
                db,
                pairs,
                items.frequent,
                lists.density.lowest_min_count,
                partition.contains_parent("a.id"),
            )
        return step.counting.pair_counts(
            lists,
            pairs=pairs,
            frequent=items.frequent,
            last_id=last_id,
            lowest_min_count=lists.density.lowest_min_count,
        )

    def build_next_counter(self, context: RunContext, pairs: Level) -> Counter:
        """Return the covers of the frequent pairs or their projection, whichever is cheaper."""
        db = context.db
        joinable = db.materialize(step.counting.joinable_pairs(self.lists, frequent=pairs.frequent))
        choice = db.read_row(
            step.counting.choose_counter_after_pairs(
                context.tuning,
                joinable_pairs=joinable,
                counter=context.settings.counter,
                position_cost=_POSITION_COST if self.stored_occurrences else 0,
            )
        )
        if choice["uses_projection"]:
            return self._build_projection(context, joinable, choice["mask_bits"])
        return self._build_covers(context, joinable)

    def _may_store(self, context: RunContext) -> bool:
        """Whether level 3 would read stored occurrences, and several cores would write them."""
        has_tasks = self.lists.density.basket_count >= 2 * context.tuning.rows_per_scan_task
        return has_tasks and context.settings.max_search_length > 2

    def _choose_bucket_count(self, context: RunContext) -> int | None:
        """Return None unless buckets are far fewer than pairs, and fit a perfect hash table."""
        density = self.lists.density
        ideal_count = density.weighted_occurrences / self.min_partial_count / _MEAN_BUCKET_SHARE
        # With this fraction, the most frequent partners of different first items rarely collide.
        bucket_count = int((ideal_count // density.id_limit + 0.618) * density.id_limit)
        max_count = self.max_distinct_pairs
        if self._suits_slots(context, density.id_limit**2):  # one pass would count all pairs
            max_count *= context.tuning.max_buckets_per_pair if self._may_store(context) else 0
        is_selective = bucket_count <= max_count
        return bucket_count if is_selective and self._suits_slots(context, bucket_count) else None

    def _suits_slots(self, context: RunContext, slot_count: int) -> bool:
        min_occurrences = context.tuning.min_occurrences_per_slot * slot_count
        return slot_count <= context.db.engine.max_perfect_hash_slots and (
            self.lists.density.pair_occurrences
            >= max(min_occurrences, context.tuning.min_occurrences_for_buckets)
        )

    def _count_buckets(self, context: RunContext, bucket_count: int) -> Table:
        return self._count_branches(
            SINGLE_PARTITION.split_into(self._count_scan_branches(context)),
            lambda branch: step.counting.bucket_occurrences(
                occurrences=self._select_occurrences(context, branch), bucket_count=bucket_count
            ),
        )

    def _count_branches(
        self, branches: list[Partition], select_occurrences: Callable[[Partition], Table]
    ) -> Table:
        """The branches of a UNION ALL run in parallel, but each reads all baskets again."""
        return union_all(
            *(
                step.counting.count_pairs(self.lists, occurrences=select_occurrences(branch))
                for branch in branches
            )
        )

    def _count_scan_branches(self, context: RunContext) -> int:
        """Return the number of branches that occupies all cores."""
        task_count = max(1, self.lists.density.basket_count // context.tuning.rows_per_scan_task)
        return max(1, (context.db.engine.thread_count or 1) // task_count)

    def _count_hash_branches(self, context: RunContext, partition: Partition) -> int:
        """Return the number of branches with which each hash table fits the CPU cache."""
        core_count, pairs_per_branch = (
            context.db.engine.thread_count,
            context.tuning.pairs_per_branch,
        )
        if core_count is None or self.stored_occurrences:
            return 1
        density = self.lists.density
        ideal_count = max(core_count, self.max_distinct_pairs / partition.count / pairs_per_branch)
        max_count = (
            density.pair_occurrences / partition.count / max(density.row_count, pairs_per_branch)
        )
        return max(1, core_count * math.floor(min(ideal_count, max_count) / core_count))

    def _select_occurrences(self, context: RunContext, partition: Partition) -> Table:
        db = context.db
        if self.stored_occurrences:
            first_item = f"(input_rows.pair // {self.lists.id_limit})"
            return db.filter_rows(self.stored_occurrences, partition.contains_parent(first_item))
        first_items = db.filter_rows(
            step.counting.unnest_basket_lists(basket_lists=self.lists.table),
            partition.contains_parent("input_rows.item"),
        )
        occurrences = step.counting.pair_occurrences(self.lists, first_items=first_items)
        if not self.buckets:
            return occurrences
        return step.counting.filter_by_bucket(
            self.buckets,
            occurrences=occurrences,
            buckets=db.as_build_side(self.buckets.frequent, "bucket"),
        )

    def _build_projection(self, context: RunContext, joinable: Table, mask_bits: int) -> Counter:
        db, density, word_count = context.db, self.lists.density, count_mask_words(mask_bits)
        range_count = 1
        if thread_count := db.engine.thread_count:
            range_count = max(thread_count, math.ceil(density.row_count / _ROWS_PER_MASK_RANGE))
        ranges = [self.long_baskets.select_occurrences(joinable)] if self.long_baskets else []
        for condition in plan_ranges(density.basket_count, range_count):
            if self.stored_occurrences:
                ranges.append(db.filter_rows(self.stored_occurrences, condition))
            else:
                items = select_first_items(db.filter_rows(self.lists.table, condition), joinable)
                ranges.append(step.counting.pair_occurrences(self.lists, first_items=items))
        # A statement holds the hash tables of all its ranges at once.
        batches = itertools.batched(ranges, 2 * (thread_count or 1), strict=False)
        first_items = union_all(
            *(projection.project_first_items(db, batch, joinable, word_count) for batch in batches)
        )
        layout = projection.choose_layout(context, first_items, mask_bits)
        rows = projection.project_extensions(db, first_items, joinable, layout)
        return projection.ProjectionCounter(rows, word_count)

    def _build_covers(self, context: RunContext, joinable: Table) -> Counter:
        db, density = context.db, self.lists.density
        range_count = count_ranges(context, density.row_count, density.basket_count)
        first_position = 0
        covers: list[Table] = []
        if self.long_baskets:
            covers.append(db.materialize(self.long_baskets.intersect_covers(joinable)))
        for condition in plan_ranges(density.basket_count, range_count):
            lists = db.filter_rows(self.lists.table, condition)
            items = position_first_items(db, lists, joinable, first_position)
            if range_count > 1:
                first_position += BLOCK_SIZE * math.ceil(db.count_rows(lists) / BLOCK_SIZE)
            occurrences = step.counting.pair_occurrences(self.lists, first_items=items)
            covers.append(pack_pair_covers(db, occurrences, joinable))
        return CoverCounter(union_all(*covers), self.lists.has_weights)


def build_pair_counter(search: Search, lists: BasketLists) -> PairCounter:
    db, density = search.db, lists.density
    basket = (
        Sql("baskets.basket") if db.numbers_with_gaps else search.get_basket_number(lists.table)
    )
    numbered = db.materialize(
        step.counting.number_basket_lists(basket_lists=lists.table, basket=basket)
    )
    lists, long_baskets = _split_long_baskets(search, dataclasses.replace(lists, table=numbered))
    db.hint_rows(lists.table, int(lists.density.pair_occurrences))
    min_count = density.lowest_min_count
    if long_baskets:
        min_count -= db.read_row(step.counting.max_count(counts=long_baskets.item_counts))["count"]
    if min_count > 0:  # every frequent pair is listed
        density = lists.density
    return PairCounter(lists, long_baskets, density.max_distinct_pairs, max(min_count, 1))


def select_first_items(basket_lists: Table, joinable: Table) -> Table:
    return step.counting.joinable_first_items(
        first_items=step.counting.unnest_basket_lists(basket_lists=basket_lists),
        joinable_pairs=joinable,
    )


def position_first_items(
    db: Builder, basket_lists: Table, joinable: Table, first_position: int = 0
) -> Table:
    positions = step.counting.basket_positions(
        first_items=select_first_items(basket_lists, joinable), first_position=first_position
    )
    return step.counting.positioned_first_items(
        positions=db.materialize(positions), basket_lists=basket_lists
    )


def pack_pair_covers(db: Builder, occurrences: Table, joinable: Table) -> Table:
    bits = step.counting.pair_cover_bits(
        occurrences=occurrences, joinable_pairs=db.as_build_side(joinable, "id", "pair")
    )
    return db.materialize(step.counting.pack_covers(bits=bits))


def _split_long_baskets(
    search: Search, lists: BasketLists
) -> tuple[BasketLists, LongBaskets | None]:
    """Return the other baskets, and the long baskets if covers are cheaper for them."""
    db, tuning, density = search.db, search.tuning, lists.density
    if (
        density.pair_occurrences <= tuning.min_occurrences_for_long_baskets
        or density.max_basket_size <= tuning.min_long_basket_size
    ):
        return lists, None
    baskets = db.materialize(
        step.counting.long_baskets(
            tuning,
            basket_lists=lists.table,
            items=search.items,
            groups=search.data.groups,
            pair_occurrences=density.pair_occurrences,
        )
    )
    if db.count_rows(baskets) == 0:
        return lists, None
    short_lists = step.counting.remove_long_baskets(basket_lists=lists.table, long_baskets=baskets)
    short = replace_table(search, lists, short_lists)
    return short, LongBaskets.from_lists(db, short, lists.table, baskets)

"""The sizes at which the miner switches between methods. No value changes a result."""

import math
from dataclasses import dataclass

BITS_PER_WORD = 63  # of a mask


@dataclass(frozen=True)
class Tuning:
    # If False, items keep their natural order, and every itemset is joined and counted.
    uses_optimizations: bool = True

    # A level is small up to this many joined itemsets and rows that its counter reads and writes.
    small_join_count: int = 200_000
    small_cover_rows: int = 1_000_000
    small_projection_rows: int = 1_500_000
    # A level with more intermediate rows is partitioned. That bounds memory, and stops a search
    # soon after it exceeds `max_itemsets`.
    rows_per_partition: int = 8_000_000
    # Projection needs one bit per item, in a mask of at most this many words.
    max_mask_words: int = 8
    # Projection counts from level 1 within these limits; see counting/choose_projection.sql.
    max_projection_items: int = 252
    min_projection_rows: int = 50_000
    max_basket_diversity: float = 4.0
    # From this many candidates per itemset, masks are read in chunks, and covers are materialized
    # only for the frequent candidates.
    wide_level_ratio: float = 8
    # The cost of one cover row, in tested remainders.
    cover_row_cost: float = 10.0
    # Pairs are counted in UNION ALL branches, each with about this many distinct pairs.
    pairs_per_branch: int = 200_000
    # Pairs or their hash buckets are counted in a perfect hash table from this many occurrences, in
    # total and per slot. If the pairs fit too, the buckets must be at most this share of them.
    min_occurrences_for_buckets: int = 15_000_000
    min_occurrences_per_slot: float = 8
    max_buckets_per_pair: float = 0.25
    # DuckDB divides a scan among its cores in tasks of this many rows.
    rows_per_scan_task: int = 122_880
    # The pairs of the longest baskets are counted by covers if there are this many pair
    # occurrences in total, and baskets of this size hold this share of them.
    min_occurrences_for_long_baskets: int = 2_000_000
    min_long_basket_size: int = 64
    min_long_basket_share: float = 0.2
    # Beyond a total weight of min_count, a long basket must have this share of the items. Such
    # baskets may be this share of all, and must have this many occurrences per possible pair.
    min_dense_item_share: float = 0.05
    max_dense_basket_share: float = 0.05
    min_dense_occurrences_per_pair: float = 10
    # Identical baskets are merged from this many rows, if at most this share of the work remains.
    min_rows_to_merge: int = 200_000
    max_merged_share: float = 0.4
    # Baskets are aggregated into lists in ranges of this many rows. None derives it from DuckDB's
    # memory limit.
    max_list_rows: int | None = None
    # Sequences are counted in ranges of this many rows.
    rows_per_range: int = 6_000_000
    # Only the baskets with a required item are searched, if they hold at most this share of the
    # rows and the data has more than this many items.
    max_filtered_share: float = 0.5
    min_items_to_filter: int = 189
    # The first iteration of the threshold search may list this many pairs per source row.
    threshold_pairs_per_row: float = 2.0
    # From this many itemsets, text items are sorted by their ranks and decoded afterwards.
    min_nodes_to_rank: int = 10_000
    # Up to this many rows outlive the search, so that a report can count infrequent items too.
    max_retained_rows: int = 1_000_000
    # Known itemsets are looked up in ranges of at most this many blocks and cover rows.
    blocks_per_range: int = 128
    cover_rows_per_range: int = 2_000_000

    @property
    def max_mask_bits(self) -> int:
        return self.max_mask_words * BITS_PER_WORD


DEFAULT_TUNING = Tuning()


def count_mask_words(bit_count: int) -> int:
    return max(1, math.ceil(bit_count / BITS_PER_WORD))

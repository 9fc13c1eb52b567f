"""Find the baskets, counts and values of itemsets that are already known."""

from collections.abc import Callable
from dataclasses import dataclass

from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import EncodedTransactions, Transactions, encode_transactions
from apriori_sql.sqlgen import ABSENT, Table, step, union_all

BLOCK_SIZE = 512  # baskets per row of a cover


@dataclass(frozen=True)
class ItemCovers:
    items: Table
    covers: Table


@dataclass(frozen=True)
class BlockRange:
    """The covers of the requested itemsets in a range of blocks. Steps read the block numbers."""

    itemset_items: Table
    covers: Table
    first_block: int
    last_block: int


@dataclass(frozen=True)
class ItemValues:
    """The tables that `value` needs. They are ABSENT without that option."""

    basket_items: Table = ABSENT
    item_covers: ItemCovers = ItemCovers(ABSENT, ABSENT)


def pack_item_covers(context: Context, basket_item_ids: Table) -> Table:
    bits = step.counting.item_cover_bits(basket_item_ids=basket_item_ids)
    return context.db.materialize(step.counting.pack_covers(bits=bits))


def build_item_covers(context: Context, encoded: EncodedTransactions) -> ItemCovers:
    return ItemCovers(encoded.items, pack_item_covers(context, encoded.basket_items))


def map_block_ranges(
    context: Context,
    item_covers: ItemCovers,
    itemsets: Table,
    build_query: Callable[[BlockRange], Table],
    all_baskets: Table | None = None,
) -> Table:
    """Run `build_query` on each range of baskets, which bounds memory, and unite the results.

    The ranges end with the last block of the covers, or with that of `all_baskets`.
    """
    db = context.db
    itemset_items = db.materialize(
        step.lattice.itemset_items(itemsets=itemsets, items=item_covers.items)
    )
    results: list[Table] = []
    ranges = context.plan_block_ranges(itemset_items, item_covers.covers, all_baskets)
    for first_block, last_block in ranges:
        covers = step.lattice.itemset_covers(
            itemset_items=itemset_items,
            covers=item_covers.covers,
            first_block=first_block,
            last_block=last_block,
        )
        block_range = BlockRange(itemset_items, covers, first_block, last_block)
        results.append(db.materialize(build_query(block_range)))
    return union_all(*results)


def count_itemsets(context: Context, item_covers: ItemCovers, itemsets: Table) -> Table:
    range_counts = map_block_ranges(
        context,
        item_covers,
        itemsets,
        lambda block_range: step.counting.count_covers(covers=block_range.covers),
    )
    return context.db.materialize(
        step.lattice.sum_range_counts(itemsets=itemsets, range_counts=range_counts)
    )


def read_item_values(context: Context, data: Transactions) -> ItemValues:
    if context.settings.has_value is False or context.settings.looks_up_values is False:
        return ItemValues()
    encoded = encode_transactions(context, data)
    values = step.encode.basket_item_values(
        context.settings,
        basket_items=data.basket_items,
        items=encoded.items,
        baskets=encoded.baskets,
    )
    return ItemValues(context.db.materialize(values), build_item_covers(context, encoded))


def sum_itemset_values(context: Context, values: ItemValues, itemsets: Table) -> Table:
    range_values = sum_item_values(context, values, itemsets)
    return context.db.materialize(
        step.lattice.sum_range_values(context.settings, range_values=range_values)
    )


def sum_item_values(context: Context, values: ItemValues, itemsets: Table) -> Table:
    """Return a row per itemset, item of the itemset and range of baskets."""

    def sum_range(block_range: BlockRange) -> Table:
        return step.lattice.range_values(
            block_range,
            matches=step.lattice.unpack_covers(covers=block_range.covers),
            itemset_items=block_range.itemset_items,
            basket_item_values=values.basket_items,
        )

    return map_block_ranges(context, values.item_covers, itemsets, sum_range)

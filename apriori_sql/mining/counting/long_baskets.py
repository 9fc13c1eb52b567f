"""Count the pairs of the longest baskets by covers, because they are too many to list.

The module's functions only compose steps, so the macros call them too.
"""

from dataclasses import dataclass
from typing import Literal, Protocol, Self

from apriori_sql.sqlgen import Builder, Condition, Sql, Table, Value, step, union_all


class ListParameters(Protocol):
    """The parameters of the steps that read basket lists."""

    @property
    def id_limit(self) -> Value: ...

    @property
    def has_weights(self) -> Condition: ...


@dataclass(frozen=True)
class LongBaskets:
    baskets: Table  # the rows of counting/long_baskets.sql
    covers: Table  # of the items, in these baskets
    item_counts: Table
    parameters: ListParameters

    @classmethod
    def from_lists(
        cls, db: Builder, parameters: ListParameters, basket_lists: Table, baskets: Table
    ) -> Self:
        bits = step.counting.long_basket_items(basket_lists=basket_lists, long_baskets=baskets)
        covers = db.materialize(step.counting.pack_covers(bits=bits))
        item_counts = db.materialize(step.counting.count_covers(covers=covers))
        return cls(baskets, covers, item_counts, parameters)

    def add_item_counts(self, counts: Table) -> Table:
        return step.counting.sum_counts(counts=union_all(counts, self.item_counts))

    def add_pair_counts(
        self,
        db: Builder,
        pairs: Table,
        frequent_items: Table,
        lowest_min_count: Value,
        in_partition: Literal[True] | Sql = True,
    ) -> Table:
        candidates = db.materialize(
            step.counting.long_pair_candidates(
                self.parameters,
                pairs=pairs,
                frequent=frequent_items,
                long_counts=self.item_counts,
                lowest_min_count=lowest_min_count,
                in_partition=in_partition,
            )
        )
        counts = step.counting.count_covers(covers=self.intersect_covers(candidates))
        return step.counting.add_long_basket_counts(candidates=candidates, long_counts=counts)

    def intersect_covers(self, pairs: Table) -> Table:
        return step.counting.intersect_covers(self.parameters, candidates=pairs, covers=self.covers)

    def select_occurrences(self, joinable: Table) -> Table:
        return step.counting.long_basket_occurrences(
            matches=step.lattice.unpack_covers(covers=self.intersect_covers(joinable)),
            joinable_pairs=joinable,
            long_baskets=self.baskets,
        )

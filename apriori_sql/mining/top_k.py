"""Choose each group's threshold: the count or the value of its k-th itemset.

Each iteration searches at a lower count than the previous one. Within an iteration the count rises
as soon as k itemsets are known, so no iteration finds many more itemsets than it needs. The search
for `top_value` iterates over growing sets of the most valuable items instead.
"""

import dataclasses
import itertools
import math
from dataclasses import dataclass

from apriori_sql.errors import LimitError
from apriori_sql.mining.apriori import iterate_levels
from apriori_sql.mining.level import Level, measure_level
from apriori_sql.mining.search import RunContext, Search, build_search
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS, DEFAULT_TOP_ITEMSETS, Options
from apriori_sql.phases.context import UNLIMITED_LENGTH
from apriori_sql.phases.encode import Transactions
from apriori_sql.sqlgen import Table, step, union_all

_MIN_HUGE_BASKET_SIZE = 2000
_MAX_INITIAL_ITEMSETS = 100_000
_MIN_ITERATION_ROWS = 500_000  # an iteration over fewer rows is hardly faster
# The default threshold is one above any count at which a group would exceed these.
_MAX_RANKED_WITH_TIES = 20 * DEFAULT_TOP_ITEMSETS
_MAX_SEARCHED_ITEMSETS = 500_000
_SEED_GROWTH = 3  # each iteration for `top_value` admits this many times more items


@dataclass(frozen=True)
class ThresholdGoal:
    """What the threshold must achieve. Steps read the attributes as parameters."""

    top_count: int
    # Only the itemsets of these lengths count towards `top_count`.
    min_ranked_length: int
    max_ranked_length: int
    min_threshold: int
    # Each group's share of the limits. Only the default threshold has them.
    max_ranked: int | None = None
    max_itemsets: int | None = None
    max_rules: int | None = None

    @property
    def is_default(self) -> bool:
        return self.max_ranked is not None

    @property
    def tie_margin(self) -> int:
        """Ties with the k-th itemset are searched only if their number is limited."""
        return 0 if self.is_default else 1


@dataclass(frozen=True)
class ChosenThresholds:
    groups: Table  # each with its min_count
    # Whether ties or the limits left some group with fewer itemsets than the default asks for.
    is_capped: bool


def choose_thresholds(
    context: RunContext, data: Transactions, options: Options
) -> ChosenThresholds:
    """Return the min_count that meets the goal in each group."""
    db = context.db
    goal = _build_goal(context, options, db.count_rows(data.groups))
    context = context.replace_settings(
        min_value=None,
        top_value=None,
        enumerates_all_itemsets=True,
        max_search_length=goal.max_ranked_length,
        uses_optimizations=True,
        # An iteration may find more itemsets than the result has, so a low limit does not apply.
        max_itemsets=max(options.max_itemsets, DEFAULT_MAX_ITEMSETS),
    )
    groups = _initialize_groups(context, data, goal)

    length = goal.min_ranked_length
    max_items = _count_initial_items(goal.top_count, length)
    # A count that is too low costs time only until itemsets are ranked, which is early for pairs.
    max_ratio = 4.0 if length <= 2 else 1.5
    cheap_row_share = _estimate_cheap_row_share(context, data, goal)
    while db.count_rows(step.mining.unresolved_groups(groups=groups)):
        lowered = step.mining.lower_threshold(
            groups=groups,
            item_counts=data.item_counts,
            max_items=max_items,
            max_ratio=max_ratio,
            max_cheap_items=max_items * 16 if length > 1 else max_items,
            cheap_row_share=min(cheap_row_share, 2.0),
        )
        groups = db.materialize(lowered)
        groups = _run_iteration(context, dataclasses.replace(data, groups=groups), goal)
        max_items, cheap_row_share = math.ceil(max_items * max(max_ratio, 2)), cheap_row_share * 2
    is_capped = goal.is_default and _check_capped_groups(context, groups, data.groups, goal)
    return ChosenThresholds(db.materialize(step.mining.apply_thresholds(groups=groups)), is_capped)


def _count_initial_items(top_count: int, length: int) -> int:
    """Return the fewest items that could produce enough itemsets, for the first iteration."""
    itemset_count = min(top_count, _MAX_INITIAL_ITEMSETS)
    return next(n for n in itertools.count(length) if math.comb(n, length) >= itemset_count)


def _find_rankable(search: Search, level: Level) -> Table:
    if not search.settings.has_required:
        return level.frequent
    return step.mining.rankable_itemsets(
        search.settings, frequent=level.frequent, items=search.items
    )


def _check_capped_groups(
    context: RunContext, groups: Table, initial_groups: Table, goal: ThresholdGoal
) -> bool:
    """Return whether any threshold was raised above ties. Raise LimitError if nothing is left."""
    row = context.db.read_row(
        step.mining.measure_capped_groups(goal, groups=groups, initial_groups=initial_groups)
    )
    if row["tied_count"] is not None and not row["ranked_count"]:
        raise LimitError(
            f"No threshold can be chosen: too many itemsets are tied at a count of "
            f"{row['tied_count']:,}, and no itemset of {goal.min_ranked_length} or more items has "
            "a higher count. Set a lower `max_length` to reduce the ties, or set `min_count`."
        )
    return row["tied_count"] is not None


def _build_goal(context: RunContext, options: Options, group_count: int) -> ThresholdGoal:
    max_length = context.settings.max_length or UNLIMITED_LENGTH
    if options.top_itemsets:
        return ThresholdGoal(options.top_itemsets, options.min_length, max_length, min_threshold=1)
    group_count = max(group_count, 1)
    return ThresholdGoal(
        top_count=DEFAULT_TOP_ITEMSETS,
        min_ranked_length=options.default_ranked_length,
        max_ranked_length=max_length,
        min_threshold=2,
        max_ranked=_MAX_RANKED_WITH_TIES,
        max_itemsets=min(options.max_itemsets // group_count, _MAX_SEARCHED_ITEMSETS),
        max_rules=options.max_rules // group_count,
    )


def _initialize_groups(context: RunContext, data: Transactions, goal: ThresholdGoal) -> Table:
    """Return the groups, each with the lowest count that an iteration may use."""
    db, settings = context.db, context.settings
    groups = db.materialize(step.mining.initialize_thresholds(goal, groups=data.groups))
    if (
        not goal.is_default
        or data.masked_items
        or settings.has_required
        or settings.has_constraints
    ):
        return groups
    huge_baskets = db.materialize(
        step.mining.huge_baskets(baskets=data.baskets, min_size=_MIN_HUGE_BASKET_SIZE)
    )
    if not db.count_rows(huge_baskets):
        return groups
    return db.materialize(
        step.mining.raise_above_huge_baskets(
            goal,
            groups=groups,
            huge_baskets=huge_baskets,
            basket_items=data.basket_items,
            item_counts=data.item_counts,
        )
    )


def _estimate_cheap_row_share(
    context: RunContext, data: Transactions, goal: ThresholdGoal
) -> float:
    """Return the share of the rows whose pairs cost no more to count than another iteration.

    It is 0 if the count might not rise after level 2, or if a taxonomy adds rows.
    """
    settings = context.settings
    if goal.min_ranked_length > 2 or settings.has_required or settings.has_taxonomy:
        return 0.0
    cost = context.db.read_row(step.mining.estimate_pair_cost(baskets=data.baskets))
    row_count = max(cost["row_count"], _MIN_ITERATION_ROWS)
    max_occurrences = context.tuning.threshold_pairs_per_row * row_count
    return math.sqrt(max_occurrences / max(cost["pair_occurrences"], 1))


def _run_iteration(context: RunContext, data: Transactions, goal: ThresholdGoal) -> Table:
    """Search at each group's current min_count. Return the groups with the thresholds found."""
    search = build_search(context, data)
    # The threshold rises once itemsets are ranked, so a lower bound holds only up to that length.
    max_bound_length = 0 if goal.is_default else goal.min_ranked_length
    search = dataclasses.replace(
        search, max_bound_length=min(search.max_bound_length, max_bound_length)
    )
    histogram = _SupportHistogram(search, goal)
    for _ in iterate_levels(search, histogram.filter_level):
        pass
    return context.db.materialize(
        step.mining.resolve_thresholds(
            groups=data.groups,
            min_thresholds=histogram.get_min_thresholds(),
            histogram=histogram.table,
        )
    )


class _SupportHistogram:
    """The counts of the itemsets found so far, from which each group's threshold follows."""

    def __init__(self, search: Search, goal: ThresholdGoal) -> None:
        self._search, self._goal = search, goal
        self._max_ranked_count = 0
        self.table: Table = step.mining.empty_histogram(groups=search.data.groups)

    def get_min_thresholds(self) -> Table:
        return step.mining.min_thresholds(self._goal, histogram=self.table)

    def filter_level(self, level: Level) -> Level:
        """Record the level, and remove the itemsets that can no longer change the threshold."""
        goal = self._goal
        is_ranked = level.length >= goal.min_ranked_length
        if is_ranked or goal.is_default:
            self._add_level(level)
        if is_ranked:
            self._max_ranked_count += level.itemset_count
        if level.has_next and self._max_ranked_count >= goal.top_count:
            level = self._raise_threshold(level)
        if (
            goal.is_default
            and level.needs_bound_check
            and not self._search.settings.has_constraints
        ):
            self._add_overflow(level)
            level = self._raise_threshold(level)
        return level

    def _add_level(self, level: Level) -> None:
        search = self._search
        self.table = search.db.materialize(
            step.mining.support_histogram(
                self._goal,
                histogram=self.table,
                frequent=level.frequent,
                rankable=_find_rankable(search, level),
                items=search.items,
                length=level.length,
            )
        )

    def _add_overflow(self, level: Level) -> None:
        """Record the counts at which a lower bound already exceeds the group's share."""
        search = self._search
        bounds = step.mining.prefix_class_bounds(
            frequent=level.frequent,
            items=search.items,
            length=level.length,
            max_bound_length=search.settings.max_search_length,
        )
        overflow = step.mining.overflow_histogram(self._goal, bounds=bounds)
        self.table = search.db.materialize(union_all(self.table, overflow))

    def _raise_threshold(self, level: Level) -> Level:
        search = self._search
        frequent = step.mining.raise_threshold(
            self._goal,
            frequent=level.frequent,
            items=search.items,
            min_thresholds=self.get_min_thresholds(),
        )
        return measure_level(
            search, search.db.materialize(frequent), level.earlier_count, level.statistics
        )


def search_top_values(search: Search, options: Options) -> tuple[Search, list[Level]]:
    """Return the search with each group's min_value for `top_value`, and its levels.

    The k-th value among any items is a lower bound on the threshold. The first iterations find such
    bounds among the most valuable items, and the last one admits all items.
    """
    assert options.top_value
    # An iteration may find more itemsets than the result has, so a low limit does not apply.
    iteration = dataclasses.replace(
        search.replace_settings(max_itemsets=max(options.max_itemsets, DEFAULT_MAX_ITEMSETS)),
        keeps_basket_items=True,
    )
    item_count: int | None = _SEED_GROWTH * _count_initial_items(
        options.top_value, options.default_ranked_length
    )
    while True:
        ranking = _ValueRanking(iteration, options, item_count)
        levels = list(iterate_levels(iteration, ranking.filter_level))
        if item_count is None or ranking.admitted_share == 1:
            return dataclasses.replace(search, value_thresholds=ranking.thresholds), levels
        unsettled = step.value.unsettled_groups(
            thresholds=ranking.thresholds, previous=iteration.value_thresholds
        )
        # An iteration over half of the items would cost almost as much as the last one.
        repeats = ranking.admitted_share * _SEED_GROWTH < 0.5 and search.db.count_rows(unsettled)
        item_count = item_count * _SEED_GROWTH if repeats else None
        iteration = dataclasses.replace(iteration, value_thresholds=ranking.thresholds)


class _ValueRanking:
    """The most valuable itemsets found so far, from which each group's min_value follows."""

    def __init__(self, search: Search, options: Options, item_count: int | None) -> None:
        self._search, self._options, self._item_count = search, options, item_count
        self.admitted_share = 1.0  # of the items whose bound reaches the threshold
        self.thresholds = search.value_thresholds
        self._ranked: Table = step.value.empty_ranking(thresholds=self.thresholds)

    def filter_level(self, level: Level) -> Level:
        """Record the level, and remove the itemsets whose bound is below the raised threshold."""
        search, db, counts = self._search, self._search.db, level.candidate_counts
        assert counts is not None
        if self._options.min_length <= level.length <= (search.settings.max_length or 0):
            self._rank_level(level, counts)
        frequent = db.materialize(
            step.value.filter_by_bound(
                frequent=level.frequent, counts=counts, thresholds=self.thresholds
            )
        )
        if level.length == 1 and self._item_count:
            all_item_count = db.count_rows(frequent)
            frequent = db.materialize(
                step.value.top_items(
                    frequent=frequent,
                    counts=counts,
                    items=search.items,
                    item_count=self._item_count,
                )
            )
            self.admitted_share = db.count_rows(frequent) / all_item_count if all_item_count else 1
        filtered = measure_level(search, frequent, level.earlier_count, level.statistics)
        return dataclasses.replace(
            filtered,
            last_id=level.last_id,
            candidate_counts=counts,
            value_thresholds=self.thresholds,
        )

    def _rank_level(self, level: Level, counts: Table) -> None:
        db = self._search.db
        tables = {
            "ranked": self._ranked,
            "counts": counts,
            "rankable": _find_rankable(self._search, level),
        }
        self.thresholds = db.materialize(
            step.value.raise_thresholds(
                self._options,
                thresholds=self.thresholds,
                ranked=step.value.rank_itemsets(**tables, thresholds=self.thresholds),
            )
        )
        self._ranked = db.materialize(
            step.value.rank_itemsets(**tables, thresholds=self.thresholds)
        )

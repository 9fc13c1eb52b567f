"""Raise LimitError when a result exceeds `max_itemsets` or `max_rules`.

Lower bounds detect most such results before they are computed. A bound is a row that stands for
every way to choose up to `max_chosen` elements out of `size`; see mining/sum_bounds.sql.
"""

from typing import Literal

from apriori_sql.errors import LimitError
from apriori_sql.mining.search import RunContext, Search
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS, Options
from apriori_sql.phases.lattice import Lattice
from apriori_sql.sqlgen import Table, step

# A larger total is a sum of rounded or capped terms.
_MAX_EXACT_TOTAL = 10**13

# The limits on a level of a search by value. They grow in proportion to a `max_itemsets` above the
# default, and to an input of more than VALUE_WORK_INPUT_ROWS.
type ValueWork = Literal["candidates", "rows of utility lists", "occurrences of candidates"]
MAX_VALUE_WORK: dict[ValueWork, int] = {
    "candidates": 20_000_000,
    "rows of utility lists": 8_000_000,
    "occurrences of candidates": 100_000_000,
}
VALUE_WORK_INPUT_ROWS = 1_000_000


def check_lower_bound(search: Search, frequent: Table, length: int, known_count: float) -> float:
    """Return the number of itemsets that `frequent` is certain to lead to, itself included.

    `known_count` other itemsets count towards the limit too.
    """
    if length >= search.max_bound_length:
        return 0
    bounds = step.mining.prefix_class_bounds(
        search, frequent=frequent, items=search.items, length=length
    )
    total = _check_bounds(search, "itemsets", bounds, search.data.groups, length, known_count)
    return total - known_count


def check_itemset_count(search: Search, frequent: Table, length: int, known_count: int) -> None:
    if known_count + search.db.count_rows(frequent) > search.settings.max_itemsets:
        bounds = step.mining.itemset_bounds(frequent=frequent, items=search.items)
        _check_bounds(search, "itemsets", bounds, search.data.groups, length, known_count)


def check_value_work(
    context: RunContext, length: int, measure: ValueWork, amount: float, input_row_count: int
) -> None:
    """Limit the work of a level of a search by value, whose result no lower bound predicts."""
    scale = max(1, context.settings.max_itemsets / DEFAULT_MAX_ITEMSETS)
    limit = MAX_VALUE_WORK[measure] * scale * max(1, input_row_count / VALUE_WORK_INPUT_ROWS)
    if amount > limit:
        raise LimitError(
            f"Level {length} needs {amount:,.0f} {measure}, which exceeds the limit of a search "
            f"by value ({limit:,.0f}). {_suggest_threshold(context)}, set a lower `max_length`, "
            "or raise `max_itemsets`."
        )


def check_expanded_count(search: Search, nodes: Table) -> None:
    """Check the number of itemsets that the nodes have with their perfect extensions."""
    size = search.db.read_row(step.mining.measure_nodes(nodes=nodes))
    if size["max_expanded_count"] > search.settings.max_itemsets:
        bounds = step.mining.extension_bounds(search.settings, nodes=nodes)
        groups = search.data.groups
        _check_bounds(search, "itemsets", bounds, groups, size["length"], size["itemset_count"])


class RuleLimit:
    """The `RuleLimit` of phases/rules.py for Python."""

    def __init__(self, context: RunContext, lattice: Lattice) -> None:
        self._context, self._lattice = context, lattice
        size = context.db.read_row(step.mining.max_rule_count(lattice=lattice.itemsets))
        self._max_length: int = size["max_length"]
        self._is_reachable: bool = size["max_rule_count"] > context.settings.max_rules

    @property
    def row_limit(self) -> int | None:
        """None if the limit is unreachable, because a LIMIT makes DuckDB use fewer cores."""
        return self._context.settings.max_rules + 1 if self._is_reachable else None

    def check_lower_bound(self, table: Table, selected: Table) -> Table:
        settings = self._context.settings
        # The bound assumes that any item can be in the consequent.
        if self._is_reachable and not settings.limits_consequents:
            self._check_rule_bounds(
                step.mining.confident_rule_bounds(
                    settings, selected=selected, lattice=self._lattice.itemsets
                )
            )
        return table

    def check_count(self, splits: Table) -> Table:
        if self._context.db.count_rows(splits) > self._context.settings.max_rules:
            self._check_rule_bounds(
                step.mining.rule_bounds(splits=splits, lattice=self._lattice.itemsets)
            )
        return splits

    def _check_rule_bounds(self, bounds: Table) -> None:
        _check_bounds(self._context, "rules", bounds, self._lattice.groups, self._max_length, 0)


def _check_bounds(
    context: RunContext,
    result_type: Literal["itemsets", "rules"],
    bounds: Table,
    groups: Table,
    length: int,
    known_count: float,
) -> float:
    """Return the sum of `bounds` and `known_count`, or raise LimitError if it exceeds the limit."""
    row = context.db.read_row(step.mining.sum_bounds(bounds=bounds, known_count=known_count))
    total: float = row["total"]
    option = f"max_{result_type}"
    if total <= getattr(context.settings, option):
        return total

    count = f"at least {int(total):,}" if total < _MAX_EXACT_TOTAL else f"over {_MAX_EXACT_TOTAL:,}"
    if result_type == "itemsets":
        cause, length_options = f"By level {length} there are {count} itemsets", "`max_length`"
    else:
        cause = f"Itemsets of up to {length} items give {count} rules"
        length_options = "`max_consequent` or `max_length`"
    raise LimitError(
        f"{cause}, which exceeds `{option}` ({getattr(context.options, option):,})."
        f"{_describe_largest_group(context, groups, row['group_id'])} "
        f"{_suggest_threshold(context)}, or set a lower {length_options}."
    )


def _suggest_threshold(context: RunContext) -> str:
    options = context.options
    assert isinstance(options, Options)
    if options.top_value:
        return "Lower `top_value`, raise `min_count`"
    if options.min_value is not None:
        return "Raise `min_value` or `min_count`"
    if options.top_itemsets:
        return "Lower `top_itemsets`, set `min_count` above the count of the ties"
    names = [f"`{name}`" for name in ("min_support", "min_count") if getattr(options, name)]
    if not names:
        return "Set `min_count` above that threshold"
    return f"Raise {' or '.join(names)}, omit the thresholds to have one chosen automatically"


def _describe_largest_group(context: RunContext, groups: Table, group_id: int | None) -> str:
    group = step.mining.describe_group(context.settings, groups=groups, group_id=group_id)
    for min_count, basket_count, *key in context.db.fetch_rows(group):
        threshold = f"threshold was {min_count:,} of {basket_count:,} baskets"
        if not key:
            return f" The {threshold}."
        columns = zip(context.group_names, key, strict=True)
        name = ", ".join(f"{column} = {_format_value(value)}" for column, value in columns)
        return (
            f" Most are in the group {name}, where the {threshold}; "
            "`min_count` sets a lower limit for small groups."
        )
    return ""


def _format_value(value: object) -> str:
    return "NULL" if value is None else repr(value) if isinstance(value, str) else str(value)

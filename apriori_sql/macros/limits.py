"""The macros' checks of `max_itemsets` and `max_rules`, from the bounds of mining/limits.py.

Each check returns its table behind a filter, which raises the error when the table is read.
"""

from collections.abc import Mapping

from apriori_sql.mining.limits import MAX_VALUE_WORK, VALUE_WORK_INPUT_ROWS, ValueWork
from apriori_sql.options.mining import DEFAULT_MAX_ITEMSETS
from apriori_sql.phases.context import Context
from apriori_sql.phases.lattice import Lattice
from apriori_sql.sqlgen import (
    Condition,
    Sql,
    Table,
    Value,
    add_values,
    all_of,
    any_of,
    is_greater,
    negate_condition,
    step,
)

_TOO_MANY_ITEMSETS = (
    "There are at least {:,} itemsets, which exceeds max_itemsets ({:,}). "
    "Raise min_support, min_count or min_value, or set a lower max_length."
)
_TOO_MANY_RULES = (
    "There are at least {:,} rules, which exceeds max_rules ({:,}). "
    "Raise min_confidence or min_support, or set a lower max_consequent or max_length."
)
_TOO_MANY_CANDIDATES = (
    "A level has {:,} candidates, too many for one statement. Raise min_support, min_count or "
    "min_value, set a lower max_length, or raise max_itemsets."
)


def check_level(
    context: Context,
    frequent: Table,
    items: Table,
    size: Mapping[str, Sql],
    *,
    checks_bound: Condition,
    candidate_count: Sql,
    candidates_per_itemset: int = 1,
) -> Table:
    """Fail if the result or the next level is certain to be too large.

    One statement cannot partition a level, so it rejects a level whose candidates take more memory
    than the allowed itemsets would. A `max_itemsets` below the default does not lower that limit.
    """
    db, settings, limit = context.db, context.settings, context.settings.max_itemsets
    uses_bound = all_of(
        size["has_next"],
        checks_bound,
        negate_condition(any_of(settings.has_constraints, settings.mines_by_value)),
    )
    bounds = step.mining.prefix_class_bounds(
        frequent=db.filter_rows(frequent, uses_bound),
        items=items,
        length=size["length"],
        max_bound_length=settings.max_search_length,
    )
    lower_bound = _sum_bounds(context, bounds, size["earlier_count"])
    frequent = db.check_limit(frequent, lower_bound, limit, _TOO_MANY_ITEMSETS)
    frequent = db.check_limit(frequent, size["total_count"], limit, _TOO_MANY_ITEMSETS)
    max_candidates = f"greatest({limit}, {DEFAULT_MAX_ITEMSETS})"
    return db.raise_if(
        all_of(
            size["has_next"],
            Sql(f"{candidate_count} / {candidates_per_itemset} > {max_candidates}"),
        ),
        frequent,
        _TOO_MANY_CANDIDATES,
        Sql(f"CAST({candidate_count} AS BIGINT)"),
    )


def check_value_work(
    context: Context, table: Table, measure: ValueWork, amount: Value, item_values: Table
) -> Table:
    """Fail if a level of a search by value exceeds the limit on `measure`."""
    db, max_itemsets = context.db, context.settings.max_itemsets
    limit = Sql(
        f"CAST({MAX_VALUE_WORK[measure]} * greatest(1, {max_itemsets} / {DEFAULT_MAX_ITEMSETS})"
        f" * greatest(1, {db.count_rows(item_values)} / {VALUE_WORK_INPUT_ROWS}) AS HUGEINT)"
    )
    message = (
        f"A level needs {{:,}} {measure}, which exceeds the limit of a search by value ({{:,}}). "
        "Raise min_value or min_count, set a lower max_length, or raise max_itemsets."
    )
    return db.check_limit(table, amount, limit, message)


def check_expanded_count(context: Context, nodes: Table) -> Table:
    """Fail if the nodes with their perfect extensions are too many itemsets."""
    db, settings = context.db, context.settings
    node_count = db.read_row(step.mining.measure_nodes(nodes=nodes))["itemset_count"]
    total = _sum_bounds(context, step.mining.extension_bounds(settings, nodes=nodes), node_count)
    return db.check_limit(nodes, total, settings.max_itemsets, _TOO_MANY_ITEMSETS)


class RuleLimit:
    """The `RuleLimit` of phases/rules.py for a macro."""

    def __init__(self, context: Context, lattice: Lattice) -> None:
        self._context, self._lattice = context, lattice.itemsets
        size = context.db.read_row(step.mining.max_rule_count(lattice=lattice.itemsets))
        self._is_reachable = is_greater(size["max_rule_count"], context.settings.max_rules)

    @property
    def row_limit(self) -> Value:
        return add_values(self._context.settings.max_rules, 1)

    def check_lower_bound(self, table: Table, selected: Table) -> Table:
        db, settings = self._context.db, self._context.settings
        uses_bound = all_of(self._is_reachable, negate_condition(settings.limits_consequents))
        bounds = step.mining.confident_rule_bounds(
            settings, selected=db.filter_rows(selected, uses_bound), lattice=self._lattice
        )
        total = _sum_bounds(self._context, bounds, 0)
        return db.materialize(db.check_limit(table, total, settings.max_rules, _TOO_MANY_RULES))

    def check_count(self, splits: Table) -> Table:
        db, limit = self._context.db, self._context.settings.max_rules
        return db.check_limit(splits, db.count_rows(splits), limit, _TOO_MANY_RULES)


def _sum_bounds(context: Context, bounds: Table, known_count: Value) -> Sql:
    row = context.db.read_row(step.mining.sum_bounds(bounds=bounds, known_count=known_count))
    return Sql(row["total"])

"""One run of `mine`. The search runs at once; itemsets and rules are generated on first use.

`step.encode.items(...)` binds the tables and `$parameters` of sql/encode/items.sql, and
`db.materialize` executes it. An omitted parameter is an attribute of the positional argument.
"""

import dataclasses
import functools
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import collect_warnings, emit_warning
from apriori_sql.mining import limits
from apriori_sql.mining.apriori import iterate_levels
from apriori_sql.mining.counting import values
from apriori_sql.mining.level import Level, LevelStatistics
from apriori_sql.mining.load import LoadedSource, Totals, load_source, read_totals, reload_source
from apriori_sql.mining.pushdown import push_down_required_items
from apriori_sql.mining.search import RunContext, Search, build_search
from apriori_sql.mining.top_k import choose_thresholds, search_top_values
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.mining import Options
from apriori_sql.phases.encode import Transactions
from apriori_sql.phases.lattice import Lattice, SearchResult, generate_itemsets
from apriori_sql.phases.lookup import read_item_values
from apriori_sql.phases.rules import generate_rules
from apriori_sql.sqlgen import ABSENT, MaterializedTable, Table, step, union_all

_log = logging.getLogger("apriori_sql.progress")


def mine_source(db: Workspace, source: object, options: Options, tuning: Tuning) -> MiningRun:
    """Read the source, and find its frequent itemsets."""
    return mine_transactions(load_source(db, source, options, tuning, allows_masks=True), options)


def mine_transactions(
    loaded: LoadedSource,
    options: Options,
    find_levels: Callable[[Search], Iterator[Level]] = iterate_levels,  # `explain` wraps it
) -> MiningRun:
    context, data, db = loaded.context, loaded.data, loaded.context.db
    basket_sizes = db.materialize(step.encode.basket_size_histogram(baskets=data.baskets))

    # 1. Exclude the baskets and items from which no result can come.
    search_context, search_data = push_down_required_items(context, data, for_rules=True)

    # 2. Choose each group's min_count, unless the options set it.
    chosen = None
    if options.chooses_threshold:
        chosen = choose_thresholds(search_context, search_data, options)
        data = dataclasses.replace(data, groups=chosen.groups)
        search_data = dataclasses.replace(search_data, groups=chosen.groups)
    totals = read_totals(db, data)
    item_values = read_item_values(context, data)

    # 3. Number the items, and run Apriori.
    keeps_basket_items = _should_keep_basket_items(search_context, data)
    search = build_search(search_context, search_data, keeps_basket_items=keeps_basket_items)
    if options.mines_by_value:
        search = values.add_basket_values(search)
    if not context.settings.looks_up_values:
        item_values = values.view_item_values(search)
    if options.top_value:
        search, levels = search_top_values(search, options)
    else:
        levels = list(find_levels(search))

    # 4. Decode the itemsets into lists of the source's items.
    lattice = _build_lattice(search, levels)

    return MiningRun(
        context=context,
        options=options,
        loaded=loaded,
        result=SearchResult(lattice, data, item_values),
        value_thresholds=search.value_thresholds,
        totals=totals,
        is_count_capped=chosen is not None and chosen.is_capped,
        min_values=values.read_value_range(search),
        levels=_collect_statistics(db, levels, lattice, loaded.start_time),
        warnings=(*loaded.warnings, *_warn_of_single_basket_thresholds(options, totals)),
        basket_sizes=basket_sizes,
        keeps_basket_items=keeps_basket_items,
    )


@dataclass(frozen=True)
class MiningRun:
    """A finished search."""

    context: RunContext
    options: Options
    loaded: LoadedSource
    result: SearchResult
    value_thresholds: Table
    # The other fields are for the summary and the report.
    totals: Totals
    is_count_capped: bool
    min_values: tuple[float | None, float | None]  # the lowest and highest of any group
    levels: list[LevelStatistics]
    warnings: tuple[str, ...]
    basket_sizes: Table
    keeps_basket_items: bool
    # "tested": the number of rules that were tested, if none was significant.
    row_counts: dict[str, int] = field(default_factory=dict)

    def materialize_rules(self) -> MaterializedTable:
        self.options.check_min_length_for_rules()
        _log.info("Rules")
        create_limit = functools.partial(limits.RuleLimit, self.context)
        db, rules = self.context.db, generate_rules(self.context, self.result, create_limit)
        output = db.materialize(rules.output)
        if self.options.tests_significance and not db.count_rows(output):
            self.row_counts["tested"] = db.count_rows(rules.untested)
        return output

    def load_for_tests(self) -> LoadedSource:
        """Return the source with the rows and the customers that significance tests need.

        A run that requests no test reads no customer column, and drops a large source's rows, so
        the source may be read again. If that fails or gives other data, the tests use what the run
        kept: no customers, and without the rows, the null model of independence.
        """
        loaded = dataclasses.replace(self.loaded, data=self.result.data)
        settings = loaded.context.settings
        lacks_rows = settings.uses_basket_sizes and not self.keeps_basket_items
        lacks_customers = loaded.scan.can_infer_customer and not loaded.scan.customer_column
        if not (lacks_rows or lacks_customers):
            return loaded
        if reloaded := reload_source(loaded):
            data = dataclasses.replace(reloaded.data, groups=loaded.data.groups)
            return dataclasses.replace(reloaded, data=data)
        if lacks_rows:
            context = loaded.context.replace_settings(uses_basket_sizes=False)
            return dataclasses.replace(loaded, context=context)
        return loaded

    def materialize_itemsets(self) -> MaterializedTable:
        context, result = self.context, self.result
        if context.settings.limits_sides:  # the first search found only the itemsets of the rules
            search = build_search(
                *push_down_required_items(context, result.data, for_rules=False),
                value_thresholds=self.value_thresholds,
            )
            lattice = _build_lattice(search, list(iterate_levels(search)))
            result = dataclasses.replace(result, lattice=lattice)
        return context.db.materialize(generate_itemsets(context, result))


def _build_lattice(search: Search, levels: list[Level]) -> Lattice:
    """The levels form a prefix tree, in which each row is its `parent` plus one `item`."""
    db, settings, groups = search.db, search.settings, search.data.groups
    tree = union_all(*(level.frequent for level in levels))
    uses_ranks = settings.is_binary_text and db.count_rows(tree) > search.tuning.min_nodes_to_rank
    items = search.items
    if uses_ranks:
        items = db.materialize(step.lattice.item_ranks(items=items))
    nodes = db.materialize(step.lattice.tree_nodes(tree=tree, items=items, groups=groups))

    # The search skipped perfect extensions: items that occur in every basket of an itemset.
    limits.check_expanded_count(search, nodes)
    itemsets = step.lattice.expand_extensions(settings, nodes=nodes)
    valuable: Table = ABSENT
    if settings.mines_by_value:
        itemsets = step.value.nodes_as_lattice(nodes=nodes)
        valuable = db.materialize(values.find_valuable_itemsets(search, levels))
    if uses_ranks:
        itemsets = step.lattice.decode_ranks(lattice=itemsets, ranks=items)
    return Lattice(
        db.materialize(itemsets),
        search.items,
        groups,
        is_undercounted=settings.filters_baskets,
        may_be_undercounted=settings.filters_baskets,
        valuable=valuable,
    )


def _collect_statistics(
    db: Workspace, levels: list[Level], lattice: Lattice, start_time: float
) -> list[LevelStatistics]:
    """Perfect extensions add itemsets, and sometimes whole levels, that the loop did not count."""
    rows = db.fetch_rows(step.lattice.count_by_length(lattice=lattice.itemsets))
    itemset_counts: dict[int, int] = dict(rows)
    statistics = [level.statistics for level in levels]
    statistics += map(LevelStatistics, range(len(levels) + 1, max(itemset_counts, default=0) + 1))
    for row in statistics:
        row.frequent = itemset_counts.get(row.length, 0)
    # All time outside the later levels is attributed to level 1.
    later_seconds = sum(row.seconds for row in statistics[1:])
    statistics[0].seconds = time.perf_counter() - start_time - later_seconds
    return statistics


def _should_keep_basket_items(context: RunContext, data: Transactions) -> bool:
    """Whether the rows are read after level 1: to test, recount, search again or compare groups."""
    settings = context.settings
    if settings.needs_null_model or settings.has_customer:
        return True
    if settings.filters_baskets or settings.limits_sides or settings.is_grouped:
        return True
    if data.masked_items:
        return False
    return context.db.count_rows(data.basket_items) <= context.tuning.max_retained_rows


def _warn_of_single_basket_thresholds(options: Options, totals: Totals) -> list[str]:
    with collect_warnings() as warnings:
        if totals.lowest_min_count == 1 and options.min_count is None and options.by:
            option = "top_itemsets" if options.top_itemsets else "min_support"
            emit_warning(
                f"In the smallest groups `{option}` amounts to a single basket, so every itemset "
                "that occurs is frequent; set `min_count` too, as a lower limit."
            )
    return warnings

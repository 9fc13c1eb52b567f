"""Run the textbook algorithm, and record the outcome of each candidate and rule.

Items keep their natural order, the start is dense, and every candidate is counted.
"""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import OptionError
from apriori_sql.mining.apriori import iterate_levels
from apriori_sql.mining.level import Level
from apriori_sql.mining.load import Totals, load_source
from apriori_sql.mining.pipeline import mine_transactions
from apriori_sql.mining.search import Search
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.mining import OPTIONS_UNSUPPORTED_BY_EXPLAIN, Options
from apriori_sql.sqlgen import Table, step, union_all

type Itemset = list[Any]


@dataclass(frozen=True)
class ItemsetOutcome:
    itemset: Itemset
    infrequent_subsets: list[Itemset] | None  # set if the itemset was pruned
    count: int | None
    outcome: str  # pruned, infrequent or frequent


@dataclass(frozen=True)
class LevelTrace:
    length: int
    totals: Counter[str]  # by outcome
    sample: list[ItemsetOutcome]

    def truncate_sample(self, max_count: int) -> LevelTrace:
        sample = take_first_per_key(self.sample, max_count, lambda row: row.outcome)
        return dataclasses.replace(self, sample=sample)


@dataclass(frozen=True)
class RuleOutcome:
    itemset: Itemset
    antecedent: Itemset
    consequent: Itemset
    count: int
    antecedent_count: int
    lift: float
    is_accepted: bool
    total: int  # the number of rules with the same outcome


@dataclass(frozen=True)
class Explanation:
    options: Options
    totals: Totals
    levels: list[LevelTrace]
    rules: list[RuleOutcome]


def explain_run(db: Workspace, source: object, options: Options, sample_size: int) -> Explanation:
    """Keep up to `sample_size` itemsets per level and outcome, and as many rules per outcome."""
    for name in OPTIONS_UNSUPPORTED_BY_EXPLAIN:
        if getattr(options, name) != getattr(Options(), name):
            raise OptionError(f"explain shows the plain algorithm, which has no `{name}`.")
    plain_options = dataclasses.replace(
        options, min_confidence=0.0, min_lift=None, strategy="dense", counter="covers"
    )
    traces: list[LevelTrace] = []

    def record_levels(search: Search) -> Iterator[Level]:
        previous_levels: list[Level] = []
        for level in iterate_levels(search):
            traces.append(_trace_level(search, level, previous_levels, sample_size))
            previous_levels.append(level)
            yield level

    loaded = load_source(db, source, plain_options, Tuning(uses_optimizations=False))
    run = mine_transactions(loaded, plain_options, record_levels)
    rules = step.mining.explain_rules(
        rules=run.materialize_rules(),
        sample_size=sample_size,
        min_confidence=options.confidence,
        min_lift=options.min_lift,
    )
    return Explanation(
        options, run.totals, traces, [RuleOutcome(*row) for row in db.fetch_rows(rules)]
    )


def take_first_per_key[T](rows: list[T], max_count: int, get_key: Callable[[T], object]) -> list[T]:
    counters: defaultdict[object, Iterator[int]] = defaultdict(itertools.count)
    return [row for row in rows if next(counters[get_key(row)]) < max_count]


def _trace_level(
    search: Search, level: Level, previous_levels: list[Level], sample_size: int
) -> LevelTrace:
    sample = step.mining.sample_outcomes(
        itemsets=_decode_candidates(search, level, previous_levels),
        groups=search.data.groups,
        sample_size=sample_size,
    )
    rows = search.db.fetch_rows(sample)
    totals = Counter({outcome: total for *_, outcome, total in rows})
    return LevelTrace(level.length, totals, [ItemsetOutcome(*row[:-1]) for row in rows])


def _decode_candidates(search: Search, level: Level, previous_levels: list[Level]) -> Table:
    assert level.candidate_counts
    items, groups = search.items, search.data.groups
    if not previous_levels:
        return step.mining.explain_items(items=items, counts=level.candidate_counts)
    parents = previous_levels[-1].frequent
    joined = step.mining.join_itemsets(frequent=parents, in_partition=True)
    tree = union_all(*(previous.frequent for previous in previous_levels))
    return step.mining.explain_candidates(
        joined=joined,
        infrequent_subsets=step.mining.infrequent_subsets(joined=joined, frequent=parents),
        candidate_counts=level.candidate_counts,
        items=items,
        nodes=step.lattice.tree_nodes(tree=tree, items=items, groups=groups),
    )

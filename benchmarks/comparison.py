"""Time `compare` against a grouped `mine` call, and measure its error rates by simulation."""

import functools
import json
import random
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import duckdb

import apriori_sql
from benchmarks.datasets import attach_online_retail
from benchmarks.measurement import time_call
from benchmarks.output import format_seconds, print_header, print_row

TARGET_RATIO = 2.5
# name: (options for both calls, `baseline` for `compare`)
CASES: dict[str, tuple[dict[str, Any], object]] = {
    "two halves, support 0.005": ({"by": "half", "min_support": 0.005}, None),
    "quarters against the first, support 0.01": ({"by": "quarter", "min_support": 0.01}, 1),
    "quarters, default threshold": ({"by": "quarter"}, None),
    "countries, default threshold": ({"by": "region"}, None),
}
# Invoice numbers are chronological, so a range of invoices represents a period.
_CREATE_SALES_SQL = """
CREATE OR REPLACE TABLE sales AS
WITH numbered AS (
  SELECT *,
    dense_rank() OVER (ORDER BY ltrim(CAST(tid AS VARCHAR), 'AC'), tid) - 1 AS basket_index
  FROM ({source_sql})
),
totals AS (SELECT max(basket_index) + 1 AS basket_count FROM numbered)
SELECT copy_index * basket_count + basket_index AS tid, item, region,
  1 + 2 * basket_index // basket_count AS half, 1 + 4 * basket_index // basket_count AS quarter
FROM numbered, totals, range({copy_count}) AS copies(copy_index)
"""


def _count_rules(api_function: Callable[..., Any], **arguments: Any) -> int:
    with api_function(**arguments) as result:
        return len(result.part("rules"))


def run_comparison_suite(
    source_sql: str | None = None, copy_counts: tuple[int, ...] = (1, 10), rounds: int = 3
) -> None:
    """`source_sql` selects tid, item and region. The default is Online Retail."""
    warnings.simplefilter("ignore", apriori_sql.AprioriWarning)
    columns = ["Groups", "Size", "Grouped run", "Rules", "compare", "Differences", "Ratio"]
    print_header(f"compare, in seconds; the goal is a ratio of at most {TARGET_RATIO}", columns)
    with duckdb.connect() as con:
        con.execute("SET enable_progress_bar = false")
        source_sql = source_sql or attach_online_retail(con)
        for copy_count in copy_counts:
            con.execute(_CREATE_SALES_SQL.format(source_sql=source_sql, copy_count=copy_count))
            for name, (options, baseline) in CASES.items():
                count_rules = functools.partial(_count_rules, source="sales", con=con, **options)
                mine_seconds, rule_count = time_call(
                    functools.partial(count_rules, apriori_sql.mine), rounds
                )
                compare_seconds, difference_count = time_call(
                    functools.partial(count_rules, apriori_sql.compare, baseline=baseline), rounds
                )
                print_row(
                    name,
                    f"{copy_count} times",
                    format_seconds(mine_seconds),
                    f"{rule_count:,}",
                    format_seconds(compare_seconds),
                    f"{difference_count:,}",
                    f"{compare_seconds / mine_seconds:.2f}",
                )


class Scenario(NamedTuple):
    """Customers with lasting favourite items, assigned to group 1 or 0 at random."""

    group_share: float
    is_skewed: bool = False  # A few customers have most of the baskets.
    is_paired: bool = False  # Each visit is assigned separately, so customers are in both groups.
    productive: bool = False


SCENARIOS = {
    "halves": Scenario(0.5),
    "10% against 90%": Scenario(0.1),
    "10% against 90%, skewed activity": Scenario(0.1, is_skewed=True),
    "halves, `productive`": Scenario(0.5, productive=True),
    "two periods, the same customers": Scenario(0.5, is_skewed=True, is_paired=True),
}
_CUSTOMER_COUNT = 400
_ITEM_COUNT = 20
_VISIT_COUNT = 4
_PLANTED_ANTECEDENT, _PLANTED_CONSEQUENT = 100, 101


def _generate_sales(scenario: Scenario, seed: int) -> list[list[int]]:
    """Return rows of group, customer, tid and item.

    The planted rule has a confidence of 0.6 in group 1 and of 0.2 in group 0.
    """
    rng = random.Random(seed)
    weights = [1 / (rank + 3) for rank in range(_ITEM_COUNT)]
    rows: list[list[int]] = []
    tid = 0
    for customer in range(_CUSTOMER_COUNT):
        favourites = set(rng.choices(range(_ITEM_COUNT), weights, k=3))
        visit_size = min(round(rng.lognormvariate(1, 1.2)), 100) if scenario.is_skewed else 6
        group = int(rng.random() < scenario.group_share)
        for _ in range(_VISIT_COUNT):
            if scenario.is_paired:
                group = int(rng.random() < scenario.group_share)
            for _ in range(visit_size):
                basket = {item for item in favourites if rng.random() < 0.7}
                basket.add(rng.randrange(_ITEM_COUNT))
                has_antecedent = rng.random() < 0.3
                if has_antecedent:
                    basket.add(_PLANTED_ANTECEDENT)
                if rng.random() < (0.6 if group and has_antecedent else 0.2):
                    basket.add(_PLANTED_CONSEQUENT)
                rows += ([group, customer, tid, item] for item in basket)
                tid += 1
    return rows


def _load_sales(con: duckdb.DuckDBPyConnection, rows: list[list[int]]) -> None:
    con.execute(
        """CREATE OR REPLACE TABLE sales AS
        SELECT r[1] AS shop, r[2] AS customer_id, r[3] AS tid, r[4] AS item
        FROM (SELECT unnest(from_json(?, '[["INTEGER"]]')) AS r)""",
        [json.dumps(rows)],
    )


def _simulate_comparison(
    con: duckdb.DuckDBPyConnection, scenario: Scenario, seed: int
) -> tuple[int, int, int]:
    """Return the numbers of false itemsets, of false rules, and of planted rules found."""
    _load_sales(con, _generate_sales(scenario, seed))
    # The planted items change every pattern that contains one, but they explain that change.
    is_false = f"{'list_min' if scenario.productive else 'list_max'}({{}}) < {_ITEM_COUNT}"
    is_planted = f"antecedent = [{_PLANTED_ANTECEDENT}] AND consequent = [{_PLANTED_CONSEQUENT}]"
    with apriori_sql.compare(
        "sales", con=con, by="shop", min_count=10, max_length=2, productive=scenario.productive
    ) as result:
        return (
            len(result.itemsets.filter(is_false.format("itemset"))),
            len(result.rules.filter(is_false.format("antecedent || consequent"))),
            len(result.rules.filter(is_planted)),
        )


def run_compare_calibration(seed_count: int = 100) -> None:
    """Print the share of runs with a false finding, and the share that finds a planted rule."""
    columns = ["Split of the customers", "False itemsets", "False rules", "Power"]
    print_header(f"compare at alpha 0.05, as shares of {seed_count} seeds", columns)
    with duckdb.connect(config={"threads": 1}) as con:
        con.execute("SET enable_progress_bar = false")
        for name, scenario in SCENARIOS.items():
            outcomes = [_simulate_comparison(con, scenario, seed) for seed in range(seed_count)]
            shares = (sum(map(bool, counts)) / seed_count for counts in zip(*outcomes, strict=True))
            print_row(name, *(f"{share:.0%}" for share in shares))

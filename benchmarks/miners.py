"""Adapters that run each miner, by its fastest route, from the table `sales` to a DuckDB table."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from benchmarks.workloads import Workload

# The result relation, and for a peer the seconds of its mining call without data conversion.
MinerResult = tuple[Any, float | None]
# Peers compare floats, and without a tolerance they drop rules exactly at a threshold.
TOLERANCE = 1e-9


def run_python_api(con: Any, workload: Workload, counter: str = "auto") -> MinerResult:
    import apriori_sql

    result = apriori_sql.mine(
        "sales",
        con=con,
        min_support=workload.support,
        min_confidence=workload.confidence,
        max_consequent=workload.max_consequent,
        counter=counter,
    )
    return (result.rules if workload.confidence else result.itemsets), None


def run_macros(con: Any, workload: Workload) -> MinerResult:
    call = f"apriori_itemsets('sales', min_support := {workload.support})"
    if workload.confidence:
        call = (
            f"apriori_rules('sales', min_support := {workload.support}, min_confidence := "
            f"{workload.confidence}, max_consequent := {workload.max_consequent or 'NULL'})"
        )
    con.execute(f"CREATE OR REPLACE TEMP TABLE mining_result AS FROM {call}")
    return con.table("mining_result"), None


def run_rusket(con: Any, workload: Workload) -> MinerResult:
    import rusket

    columns = con.sql(_encode_items(con, workload)).fetchnumpy()
    start_time = time.perf_counter()
    miner = rusket.FPMiner(n_items=int(columns["item"].max()) + 1)
    miner.add_chunk(columns.pop("tid"), columns.pop("item"))
    basket_count = miner.n_transactions
    frame = miner.mine(_compute_peer_support(workload, basket_count), use_colnames=False)
    if workload.confidence:
        metrics = ["antecedent support", "consequent support", "support", "confidence", "lift"]
        frame = rusket.association_rules(
            frame,
            basket_count,
            min_threshold=workload.confidence - TOLERANCE,
            return_metrics=[*metrics, "leverage", "conviction"],
        )
    seconds = time.perf_counter() - start_time
    return _materialize_frame(con, workload, frame, basket_count), seconds


def run_pyfim(con: Any, workload: Workload) -> MinerResult:
    import fim

    baskets = _fetch_baskets(con)
    basket_count = len(baskets)
    min_count = _compute_min_count(workload, basket_count)
    start_time = time.perf_counter()
    baskets.append([])  # PyFIM omits an item that occurs in every basket
    if workload.confidence:
        percent = 100 * (workload.confidence - TOLERANCE)
        rows = fim.fpgrowth(
            baskets, "r", supp=-min_count, conf=percent, zmin=2, report="abh", mode="o"
        )
        names = ["consequent", "antecedent", "count", "antecedent_count", "consequent_count"]
        select = f"* REPLACE ([consequent] AS consequent), {_build_measures_sql(basket_count)}"
    else:
        rows = fim.fpgrowth(baskets, "s", supp=-min_count, report="a")
        names, select = ["itemset", "count"], f"*, count / {basket_count} AS support"
    seconds = time.perf_counter() - start_time
    table = pa.table({name: [row[index] for row in rows] for index, name in enumerate(names)})
    return _materialize_arrow(con, table, select), seconds


def run_mlxtend(con: Any, workload: Workload) -> MinerResult:
    import numpy as np
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    [(basket_count,)] = con.execute("SELECT count(DISTINCT tid) FROM sales").fetchall()
    min_count = _compute_min_count(workload, basket_count)
    # With infrequent items included, building the one-hot matrix would dominate the time.
    encoded_sql = _encode_items(con, workload)
    columns = con.sql(
        f"FROM ({encoded_sql}) QUALIFY count(*) OVER (PARTITION BY item) >= {min_count}"
    ).fetchnumpy()
    items, column_indexes = np.unique(columns["item"], return_inverse=True)
    matrix = np.zeros((basket_count, len(items)), dtype=bool)
    matrix[np.unique(columns["tid"], return_inverse=True)[1], column_indexes] = True
    start_time = time.perf_counter()
    frame = fpgrowth(
        pd.DataFrame(matrix, columns=items.tolist()),
        _compute_peer_support(workload, basket_count),
        use_colnames=True,
    )
    if workload.confidence:
        min_confidence = workload.confidence - TOLERANCE
        frame = association_rules(frame, basket_count, min_threshold=min_confidence)
    seconds = time.perf_counter() - start_time
    return _materialize_frame(con, workload, frame, basket_count), seconds


def run_efficient_apriori(con: Any, workload: Workload) -> MinerResult:
    from efficient_apriori import generate_rules_apriori, itemsets_from_transactions

    baskets = _fetch_baskets(con)
    start_time = time.perf_counter()
    support = _compute_peer_support(workload, len(baskets))
    levels, _ = itemsets_from_transactions(baskets, support, max_length=99)
    if not workload.confidence:
        counts = {items: count for level in levels.values() for items, count in level.items()}
        seconds = time.perf_counter() - start_time
        table = pa.table({"itemset": [*counts], "count": [*counts.values()]})
        return _materialize_arrow(con, table, "*"), seconds
    rules = list(generate_rules_apriori(levels, workload.confidence, len(baskets)))
    seconds = time.perf_counter() - start_time
    fields = {
        "antecedent": "lhs",
        "consequent": "rhs",
        "count": "count_full",
        "antecedent_count": "count_lhs",
        "consequent_count": "count_rhs",
    }
    table = pa.table({name: [getattr(rule, key) for rule in rules] for name, key in fields.items()})
    return _materialize_arrow(con, table, f"*, {_build_measures_sql(len(baskets))}"), seconds


MINERS: dict[str, Callable[[Any, Workload], MinerResult]] = {
    "apriori_sql": run_python_api,
    "covers": functools.partial(run_python_api, counter="covers"),
    "projection": functools.partial(run_python_api, counter="projection"),
    "macros": run_macros,
    "rusket": run_rusket,
    "PyFIM": run_pyfim,
    "mlxtend": run_mlxtend,
    "efficient-apriori": run_efficient_apriori,
}


def _compute_min_count(workload: Workload, basket_count: int) -> int:
    return math.ceil(workload.support * basket_count - TOLERANCE)


def _compute_peer_support(workload: Workload, basket_count: int) -> float:
    """Return a support halfway between two counts, so that float rounding drops no itemset."""
    return (_compute_min_count(workload, basket_count) - 0.5) / basket_count


def _build_measures_sql(basket_count: int) -> str:
    return f"""count / {basket_count} AS support, count / antecedent_count AS confidence,
        confidence * {basket_count} / consequent_count AS lift"""


def _fetch_baskets(con: Any) -> list[list[Any]]:
    rows = con.execute("SELECT list(item) FROM sales GROUP BY tid").fetchall()
    return [items for (items,) in rows]


def _encode_items(con: Any, workload: Workload) -> str:
    """Return a query for integer (tid, item) rows. Text items are mapped by the table `codes`."""
    distinct = "DISTINCT" if workload.has_duplicate_rows else ""
    if not workload.has_text_items:
        return f"SELECT {distinct} tid::BIGINT AS tid, item FROM sales"
    con.execute("""CREATE OR REPLACE TEMP TABLE codes AS
        SELECT item AS name, (row_number() OVER () - 1)::INTEGER AS code
        FROM sales GROUP BY item""")
    return f"""SELECT {distinct} (hash(tid) >> 1)::BIGINT AS tid, code AS item
        FROM sales JOIN codes ON codes.name = sales.item"""


def _materialize_frame(con: Any, workload: Workload, frame: Any, basket_count: int) -> Any:
    """Store a data frame in mlxtend's format, decoding its items."""
    list_names = ["antecedents", "consequents"] if workload.confidence else ["itemsets"]
    columns = {name: pa.array(frame[name]) for name in frame.columns if name not in list_names}
    for name in list_names:
        has_frozensets = isinstance(frame[name].iloc[0], frozenset)
        columns[name] = pa.array([*map(list, frame[name])] if has_frozensets else frame[name])
    decode_template, suffix = "{0}", ""
    if workload.has_text_items:
        decode_template = "list_select(names, [code + 1 FOR code IN {0}])"
        suffix = ", (SELECT list(name ORDER BY code) AS names FROM codes)"
    if workload.max_consequent:
        suffix += f" WHERE len(consequents) <= {workload.max_consequent}"
    expressions = [
        *(f"{decode_template.format(name)} AS {name.removesuffix('s')}" for name in list_names),
        f"peer_result.* EXCLUDE ({', '.join(list_names)})",
        f"round(support * {basket_count})::BIGINT AS count",
    ]
    return _materialize_arrow(con, pa.table(columns), ", ".join(expressions), suffix)


def _materialize_arrow(con: Any, table: pa.Table, select: str, suffix: str = "") -> Any:
    con.register("peer_result", table)
    con.execute(
        f"CREATE OR REPLACE TEMP TABLE mining_result AS SELECT {select} FROM peer_result{suffix}"
    )
    return con.table("mining_result")

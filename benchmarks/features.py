"""Time every feature through Python, the command line and the macros."""

import functools
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

import apriori_sql
from apriori_sql.macros import MACROS, render_script
from benchmarks.datasets import attach_online_retail
from benchmarks.measurement import time_call
from benchmarks.output import format_seconds, print_header, print_row

EXECUTABLE = str(Path(sys.executable).with_name("apriori-sql"))
_ITEM = "22423"  # a best seller
_THRESHOLDS = {"min_support": 0.005, "min_confidence": 0.5}
_SEQUENCE_OPTIONS = {"tid": "buyer", "time": "sold_at", "min_support": 0.025}
_DEFAULT_OPTIONS = {
    "itemsets": {"min_support": _THRESHOLDS["min_support"]},
    "rules": _THRESHOLDS,
    "sequence-rules": _SEQUENCE_OPTIONS,
}
# command: (function, the result's attribute with the rows)
_RESULT_PARTS = {
    "itemsets": (apriori_sql.mine, "itemsets"),
    "rules": (apriori_sql.mine, "rules"),
    "compare": (apriori_sql.compare, "rules"),
    "sequence-rules": (apriori_sql.sequences, "rules"),
}
_SERVING_COMMANDS = ("score", "recommend", "evaluate", "matches")
# Each copy after the first has new baskets and buyers, and lacks a random fifth of the rows.
_SALES_SQL = """
    SELECT sales.* REPLACE (tid || '/' || range AS tid, buyer + 100000 * range AS buyer),
      month(sold_at) > 6 AS is_autumn
    FROM ({source}) AS sales, range({copy_count})
    WHERE range = 0 OR hash(tid || item || range) % 5 > 0"""

# name: (command, options). None removes a default threshold.
FEATURES: dict[str, tuple[str, dict[str, Any]]] = {
    "itemsets": ("itemsets", {}),
    "rules": ("rules", {}),
    "default threshold": ("rules", {"min_support": None}),
    "top_itemsets, min_length 5": (
        "itemsets",
        {"min_support": None, "top_itemsets": 1000, "min_length": 5},
    ),
    "where": ("rules", {"where": "revenue > 2"}),
    "exclude, max_basket_size": ("rules", {"exclude": [_ITEM], "max_basket_size": 100}),
    "consequent_in": ("rules", {"consequent_in": [_ITEM]}),
    "containing": ("itemsets", {"containing": [_ITEM]}),
    "closed": ("itemsets", {"kind": "closed"}),
    "by": ("rules", {"by": ["region"], "min_count": 30}),
    "taxonomy": ("rules", {"taxonomy": "categories", "max_length": 2}),
    "label": ("rules", {"label": "name"}),
    "value": ("rules", {"value": "revenue"}),
    "non_redundant": ("rules", {"non_redundant": True}),
    "weight": ("rules", {"weight": "1 + length(CAST(tid AS VARCHAR)) % 3"}),
    "productive": ("rules", {"productive": True}),
    "alpha": ("rules", {"alpha": 0.05}),
    "productive, customer": ("rules", {"productive": True, "customer": "buyer"}),
    "catalog column as item": ("rules", {"catalog": "categories", "item": "stem", "max_length": 2}),
    "min_value": (
        "itemsets",
        {"min_support": None, "value": "revenue", "min_value": 30_000, "max_length": 3},
    ),
    "top_value": (
        "itemsets",
        {"min_support": None, "value": "revenue", "top_value": 100, "min_length": 2},
    ),
    "compare": ("compare", {"by": ["is_autumn"], "min_support": 0.01}),
    "related": ("related", {}),
    "negative_pairs": ("negative-pairs", {}),
    "sequences": ("sequence-rules", {}),
    "sequences, max_gap": ("sequence-rules", {"max_gap": "30 days", "min_support": 0.01}),
    "matches": ("matches", {}),
    "score": ("score", {}),
    "recommend": ("recommend", {}),
    "evaluate": ("evaluate", {}),
}


def _get_source_tables(command: str) -> list[str]:
    return ["saved", "sales"] if command in _SERVING_COMMANDS else ["sales"]


def _run_in_python(con: Any, command: str, options: dict[str, Any]) -> None:
    if command in _RESULT_PARTS:
        function, part = _RESULT_PARTS[command]
        with function("sales", con=con, **options) as result:
            getattr(result, part)
    else:
        function = getattr(apriori_sql, command.replace("-", "_"))
        function(*_get_source_tables(command), con=con, **options)


def _run_in_shell(database_path: Path, command: str, options: dict[str, Any]) -> None:
    flags = [
        f"--{name.replace('_', '-')}" + ("" if element is True else f"={element}")
        for name, value in options.items()
        for element in (value if isinstance(value, list) else [value])
    ]
    output_path = database_path.with_name("out.parquet")
    arguments = [*_get_source_tables(command), "--db", database_path, *flags, "-o", output_path]
    subprocess.run([EXECUTABLE, command, *arguments], check=True, capture_output=True)


def _get_macro_name(command: str) -> str:
    return f"apriori_{command.replace('-', '_')}"


def _run_macro(con: Any, command: str, options: dict[str, Any]) -> None:
    arguments = [
        *map(repr, _get_source_tables(command)),
        *(f'"{name}" := {value!r}' for name, value in options.items()),
    ]
    call = f"{_get_macro_name(command)}({', '.join(arguments)})"
    con.execute(f"CREATE OR REPLACE TEMP TABLE mining_result AS FROM {call}")


def _has_macro(command: str, options: dict[str, Any]) -> bool:
    has_required_options = (
        bool({"min_support", "min_value"} & {*options}) or command not in _RESULT_PARTS
    )
    return has_required_options and any(
        macro.name == _get_macro_name(command) and options.keys() <= set(macro.parameters)
        for macro in MACROS
    )


def _time_features(copy_count: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the [Python, shell, macro] cells of every feature."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "shop.duckdb")
        with duckdb.connect(path) as con:
            source_sql = _SALES_SQL.format(source=attach_online_retail(con), copy_count=copy_count)
            con.execute(f"""SET enable_progress_bar = false;
                CREATE TABLE sales AS {source_sql};
                CREATE TABLE categories AS SELECT DISTINCT item, item[:3] AS stem FROM sales""")
            apriori_sql.mine("sales", con=con, **_THRESHOLDS).save(rules="saved")
        con = duckdb.connect(path, read_only=True)
        con.execute(f"SET enable_progress_bar = false; {render_script()}")
        for feature, (command, feature_options) in FEATURES.items():
            options = {
                name: value * copy_count if name in ("min_count", "min_value") else value
                for name, value in (_DEFAULT_OPTIONS.get(command, {}) | feature_options).items()
                if value is not None
            }
            interfaces = [(_run_in_python, con), (_run_in_shell, path)]
            if _has_macro(command, options):
                interfaces.append((_run_macro, con))
            cells = ["-"] * 3
            for index, (run_feature, target) in enumerate(interfaces):
                seconds, _ = time_call(functools.partial(run_feature, target, command, options))
                cells[index] = format_seconds(seconds)
            yield feature, cells


def run_features_suite() -> None:
    warnings.simplefilter("ignore", apriori_sql.AprioriWarning)
    columns = [
        f"{size}: {interface}"
        for size in ("Once", "Ten times")
        for interface in ("Python", "shell", "macro")
    ]
    print_header("Features on Online Retail, in seconds", ["Feature", *columns])
    for (name, cells), (_, large_cells) in zip(_time_features(1), _time_features(10), strict=True):
        print_row(name, *cells, *large_cells)

"""Shared code of the engines other than DuckDB, whose results are read in a private DuckDB."""

import functools
import math
import threading
from abc import abstractmethod

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import DuckDB


class RemoteEngine(Engine):
    is_remote = True
    # Materialized iterations have planner statistics, and avoid each engine's recursion limits.
    supports_recursive_cte = False

    def __init__(self) -> None:
        self._downloaded_tables: set[str] = set()

    @abstractmethod
    def download_table(self, table: str) -> None:
        """Copy a work table to a table of the same name in `local`."""

    @functools.cached_property
    def local(self) -> DuckDB:
        return DuckDB.connect()

    def copy_to_local(self, table: str) -> str:
        if table not in self._downloaded_tables:
            self.download_table(table)
            self._downloaded_tables.add(table)
        return table

    def drop_local_copy(self, table: str) -> None:
        if table in self._downloaded_tables:
            self._downloaded_tables.remove(table)
            self.local.drop_table(table)


def get_connection_lock(connection: object) -> threading.RLock:
    """Return the lock that all runs on `connection` share."""
    lock: threading.RLock = vars(connection).setdefault("_apriori_sql_lock", threading.RLock())
    return lock


def build_common_templates(double_type: str) -> dict[str, str]:
    """Return the function templates that the dialects of all remote engines share."""
    return {
        "lgamma": _build_lgamma_template(double_type),
        "canonical_value": "{0}",
        "Log": f"(ln({{1}}) / ln(CAST({{0}} AS {double_type})))",
    }


def _build_lgamma_template(double_type: str) -> str:
    """Evaluate Stirling's series at x + 8, where it has double precision, and shift back to x."""
    x = f"CAST({{0}} AS {double_type})"
    z = f"({x} + 8)"
    rising_factorial = " * ".join(f"({x} + {offset})" for offset in range(8))
    series = "1"
    # Horner form, from the ratio of each term to the previous term.
    for numerator, denominator in ((140, 99), (3, 4), (2, 7), (1, 30)):
        series = f"(1 - {series} * {numerator} / ({denominator} * {z} * {z}))"
    leading_terms = f"({z} - 0.5) * ln({z}) - {z} + {math.log(2 * math.pi) / 2}"
    return f"({leading_terms} + {series} / (12 * {z}) - ln({rising_factorial}))"

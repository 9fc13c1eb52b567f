"""The data sets and thresholds of the benchmark suites."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    dataset: str  # a name that datasets.py can parse
    support: float
    confidence: float | None = None  # None mines itemsets only
    max_consequent: int | None = None
    # Peers need text items encoded as integers, and duplicate rows removed.
    has_text_items: bool = False
    has_duplicate_rows: bool = False
    memory_limit: str | None = None  # applies only to apriori_sql
    threads: int | None = None

    @property
    def name(self) -> str:
        confidence = f", {self.confidence:g}" if self.confidence else ""
        return f"{self.dataset}, {self.support:g}{confidence}"


RULES = (
    Workload("retail", 0.001, 0.5),
    Workload("T10I4D100K", 0.001, 0.5),
    Workload("chess", 0.75, 0.9),
    Workload("mushroom", 0.25, 0.9),
    Workload("connect", 0.92, 0.98),
    Workload("BMS-WebView-2", 0.002, 0.5),
)
SINGLE_CONSEQUENT = tuple(replace(workload, max_consequent=1) for workload in RULES)
ITEMSETS = (
    Workload("retail", 0.0002),
    Workload("T10I4D100K", 0.001),
    Workload("chess", 0.6),
    Workload("mushroom", 0.1),
    Workload("connect", 0.85),
    Workload("BMS-WebView-2", 0.0005),
    Workload("T10I4D100K x 20", 0.001),
    Workload("Income", 0.0145, has_text_items=True),
    Workload("Online Retail", 0.005, has_text_items=True, has_duplicate_rows=True),
)
_CATEGORICAL_SOURCES = (
    Workload("Income", 0.02, 0.9, has_text_items=True),
    Workload("mushroom", 0.15, 0.9),
    Workload("census", 0.01, 0.9, has_text_items=True),
    Workload("survey", 0.002, 0.5),
)
CATEGORICAL = tuple(
    replace(workload, dataset=f"{workload.dataset} {record_count}", confidence=confidence)
    for record_count in ("1M", "10M")
    for workload in _CATEGORICAL_SOURCES
    for confidence in (None, workload.confidence)
    if record_count == "1M" or not confidence  # rule generation does not depend on record count
)
# Not used for tuning, except as stated in docs/performance.md.
HELD_OUT = (
    Workload("Online Retail", 0.005, 0.5, has_text_items=True, has_duplicate_rows=True),
    Workload("retail shuffled", 0.0005, 0.3, has_duplicate_rows=True),
    Workload("mushroom", 0.2, 0.99),
    Workload("Quest 1K short", 0.01, 0.5),
    Workload("Quest 100K skewed", 0.002, 0.5),
    Workload("Quest 1M long", 0.004, 0.6),
)
SHOPS = (
    Workload("Online Retail resampled 15M", 0.005, 0.5, has_text_items=True),
    Workload("Online Retail resampled 15M", 0.002, 0.5, has_text_items=True),
    Workload("retail resampled 15M", 0.001, 0.5),
    Workload("retail resampled 15M", 0.0002, 0.5),
    Workload("BMS-WebView-2 resampled 15M", 0.0005, 0.5),
    Workload("Quest 10M short", 0.0005, 0.5),
    Workload("Quest 15M skewed", 0.001, 0.5),
)
SCALE = (
    Workload("retail resampled 100M", 0.001, memory_limit="1GB", threads=2),
    Workload(
        "Online Retail resampled 100M", 0.005, has_text_items=True, memory_limit="1GB", threads=2
    ),
)

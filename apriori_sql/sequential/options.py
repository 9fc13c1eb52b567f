"""The options of `sequences`."""

import dataclasses
import datetime
import math
import numbers
import re
from decimal import Decimal
from typing import Any, NamedTuple

from apriori_sql.errors import OptionError
from apriori_sql.options.input import InputOptions
from apriori_sql.options.mining import Options, SearchOptions
from apriori_sql.options.value_types import (
    ValueType,
    build_choice_type,
    build_integer_type,
    build_list_type,
    build_text_type,
    declare_option,
)

RULE_OPTIONS = (
    "min_confidence",
    "min_lift",
    "antecedent_in",
    "consequent_in",
    "measures",
    "max_rules",
)
GAP_OPTIONS = ("min_gap", "max_gap", "max_span")
TIME_OPTIONS = ("time", *GAP_OPTIONS, "anchor")
MEASURES = ("expected_count", "adjusted_lift")
# The further columns of `SequenceRun.build_ranked_rules`.
RANKING_COLUMNS = ("evidence", "is_repeat", "evidence_rank")

SECONDS_PER_UNIT = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_NUMBER_PATTERN = r"\d{1,20}(?:\.\d{1,12})?"
# Group 1 is the amount, and group 2 the optional unit.
GAP_PATTERN = rf"\s*({_NUMBER_PATTERN})\s*(?:({'|'.join(SECONDS_PER_UNIT)})s?)?\s*"
GAP_DESCRIPTION = (
    "a non-negative number, or a duration in seconds, minutes, hours, days or weeks, "
    "such as '30 days'"
)


class Gap(NamedTuple):
    """`amount` is in seconds if `is_duration`, and otherwise in the units of `time`."""

    amount: Decimal
    is_duration: bool

    def __repr__(self) -> str:
        """Format the gap as a Python argument."""
        if not self.is_duration:
            return f"{self.amount:f}"
        unit = "day" if self.amount % SECONDS_PER_UNIT["day"] == 0 else "second"
        return f"'{(self.amount / SECONDS_PER_UNIT[unit]).normalize():f} {unit}s'"


def _parse_gap(name: str, value: Any) -> Gap:
    text = value
    if isinstance(value, datetime.timedelta):
        text = f"{Decimal(value // datetime.timedelta(microseconds=1)).scaleb(-6):f} seconds"
    elif isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        text = f"{Decimal(str(round(value, 12))):f}" if math.isfinite(value) else ""
    match = re.fullmatch(GAP_PATTERN, text.lower()) if isinstance(text, str) else None
    if not match:
        raise OptionError(f"`{name}` must be {GAP_DESCRIPTION}, not {value!r}.")
    amount, unit = match.groups()
    return Gap(Decimal(amount) * SECONDS_PER_UNIT.get(unit, 1), is_duration=bool(unit))


_GAP = ValueType(_parse_gap, metavar="GAP")
_MEASURE_LIST = build_list_type(dataclasses.replace(build_choice_type(*MEASURES), metavar="NAME"))


def _inherit_option(name: str, description: str) -> Any:
    """Declare an option with the type and default that it has in `mine`."""
    [field] = [field for field in dataclasses.fields(Options) if field.name == name]
    return declare_option(field.metadata["value_type"], description, field.default)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TimeOptions(InputOptions):
    """The order of a sequence's events, and the constraints on an occurrence of a pattern."""

    time: str | None = declare_option(
        build_text_type("SQL"), "The number, date or timestamp of a row."
    )
    min_gap: Gap | None = declare_option(_GAP, "The minimum time between consecutive steps.")
    max_gap: Gap | None = declare_option(
        _GAP, "The maximum time between consecutive steps, such as '30 days'."
    )
    max_span: Gap | None = declare_option(
        _GAP, "The maximum time from a pattern's first step to its last."
    )
    anchor: str = declare_option(
        build_choice_type("any", "first"),
        "Count a pattern from any occurrence of its first step, or only from the first.",
        "any",
    )

    def check_sequence_options(self) -> None:
        """Raise `OptionError` for the input options that a source of sequences cannot use."""
        self.check_group_names("sequence", "steps", "sequence_labels", *MEASURES, *RANKING_COLUMNS)
        if self.taxonomy is not None:
            raise OptionError(
                "`taxonomy` is not supported for sequences. Set `item` to the category column."
            )
        if self.layout in ("onehot", "table") and not (self.time and self.tid):
            raise OptionError(
                f"`layout` {self.layout!r} requires `tid` and `time`, because each row is one step."
            )

    @property
    def has_time_options(self) -> bool:
        return self.anchor != "any" or bool(self._get_set_options("time", *GAP_OPTIONS))

    @property
    def expressions(self) -> dict[str, str]:
        return super().expressions | self._get_set_options("time")


@dataclasses.dataclass(frozen=True, kw_only=True)
class SequenceOptions(SearchOptions, TimeOptions):
    """The options of a search for sequential patterns."""

    tid: tuple[str, ...] = _inherit_option("tid", "The column or columns that identify a sequence.")
    min_support: float | None = _inherit_option(
        "min_support", "The minimum fraction of sequences that contain a pattern."
    )
    min_count: int | None = _inherit_option(
        "min_count", "The minimum number of sequences that contain a pattern."
    )
    top_itemsets: int | None = _inherit_option(
        "top_itemsets", "Set the minimum count to that of the N-th most frequent pattern."
    )
    min_length: int = _inherit_option(
        "min_length", "The minimum number of items in a pattern or rule."
    )
    max_length: int | None = _inherit_option(
        "max_length", "The maximum number of items in a pattern or rule."
    )
    max_step_size: int | None = declare_option(
        build_integer_type(1), "The maximum number of items in one step."
    )
    containing: tuple[str, ...] | None = _inherit_option(
        "containing", "Keep only results that contain one of these items."
    )
    antecedent_in: tuple[str, ...] | None = _inherit_option(
        "antecedent_in", "The items allowed before a rule's last step."
    )
    consequent_in: tuple[str, ...] | None = _inherit_option(
        "consequent_in", "The items allowed in a rule's last step."
    )
    kind: str = declare_option(
        build_choice_type("frequent", "closed", "maximal"),
        "Which frequent patterns to keep.",
        "frequent",
    )
    measures: tuple[str, ...] = declare_option(
        _MEASURE_LIST, "Additional measures for each rule.", ()
    )
    min_confidence: float | None = _inherit_option(
        "min_confidence", "The minimum confidence of a rule."
    )
    min_lift: float | None = _inherit_option("min_lift", "The minimum lift of a rule.")
    max_itemsets: int = _inherit_option("max_itemsets", "Fail if there are more patterns.")
    max_rules: int = _inherit_option("max_rules", "Fail if there are more rules.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_sequence_options()

    @property
    def measure_names(self) -> tuple[str, ...]:
        """The measures of itemset rules, of which a sequence rule has none."""
        return ()

    @property
    def reads_order(self) -> bool:
        return True

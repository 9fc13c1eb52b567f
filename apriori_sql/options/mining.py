"""The options of `mine`."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from apriori_sql.errors import OptionError
from apriori_sql.options.input import AssociationOptions, InputOptions
from apriori_sql.options.value_types import (
    FINITE_NUMBER,
    FLAG,
    FRACTION,
    ITEM_LIST,
    MEASURE_LIST,
    NAME,
    NON_NEGATIVE_NUMBER,
    POSITIVE_FRACTION,
    POSITIVE_INTEGER,
    SQL_EXPRESSION,
    build_choice_type,
    declare_option,
)
from apriori_sql.sqlgen import Condition, any_of, if_else, is_set

DEFAULT_CONFIDENCE = 0.1  # applies if no rule threshold is set
DEFAULT_ALPHA = 0.05  # applies if a significance test runs and `alpha` is not set
DEFAULT_TOP_ITEMSETS = 1000  # applies if no support threshold is set
DEFAULT_MAX_ITEMSETS = 5_000_000
INCREMENTAL_VALUE_REQUIREMENT = "The measure incremental_value requires `value`."
# These apply with `min_value` or `top_value`.
DEFAULT_VALUE_MIN_COUNT = 10
DEFAULT_VALUE_MAX_LENGTH = 4
ITEMSET_KINDS = ("frequent", "closed", "maximal", "generators")

UNSUPPORTED_COMPARE_OPTIONS = ("min_value", "top_value", "measures", "null_model")
# `explain` traces the textbook algorithm, which has none of these options.
OPTIONS_UNSUPPORTED_BY_EXPLAIN = (
    *("min_value", "top_value"),
    *("by", "taxonomy", "kind", "containing", "antecedent_in", "consequent_in", "alpha"),
    *("non_redundant", "measures", "label", "value", "strategy", "counter", "catalog", "across"),
    *("within", "target", "productive", "min_improvement"),
    *("customer", "min_customers", "null_model"),
    *("catalog_key", "catalog_encoding", "taxonomy_encoding"),
)


def has_rule_threshold(options: Mapping[str, Any]) -> Condition:
    """Test whether any rule threshold is set. In a macro, the values of `options` are `Sql`."""
    names = ("min_confidence", "min_lift", "min_improvement", "alpha")
    return any_of(options.get("productive", False), *(is_set(options.get(name)) for name in names))


def resolve_min_confidence(options: Mapping[str, Any]) -> Any:
    """Return `min_confidence`, or its default: 0 if another rule threshold is set, else 0.1."""
    min_confidence = options.get("min_confidence")
    default = if_else(has_rule_threshold(options), 0.0, DEFAULT_CONFIDENCE)
    return if_else(is_set(min_confidence), min_confidence, default)


class SearchOptions(InputOptions):
    """The behavior that the options of itemset mining and of sequence mining share."""

    min_support: float | None
    top_itemsets: int | None
    min_lift: float | None
    min_length: int
    max_length: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_length is not None and self.min_length > self.max_length:
            raise OptionError(
                f"`min_length` ({self.min_length}) must not exceed "
                f"`max_length` ({self.max_length})."
            )

    @property
    def has_threshold(self) -> bool:
        return bool(self._get_set_options("min_support", "min_count", "top_itemsets"))

    @property
    def chooses_threshold(self) -> bool:
        """Whether a top-k search derives the minimum count from the data."""
        return bool(self._get_set_options("top_itemsets")) or not self.has_threshold

    @property
    def confidence(self) -> float:
        """The effective minimum confidence."""
        return float(resolve_min_confidence(vars(self)))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(SearchOptions, AssociationOptions):
    """Which itemsets and rules to mine."""

    min_support: float | None = declare_option(
        POSITIVE_FRACTION, "The minimum fraction of baskets that contain an itemset."
    )
    min_count: int | None = declare_option(
        POSITIVE_INTEGER, "The minimum number of baskets that contain an itemset."
    )
    top_itemsets: int | None = declare_option(
        POSITIVE_INTEGER, "Use the count of the N-th most frequent itemset as the minimum count."
    )
    min_customers: int | None = declare_option(
        POSITIVE_INTEGER, "The minimum number of distinct customers behind a result."
    )
    min_value: float | None = declare_option(
        FINITE_NUMBER, "The minimum value of an itemset or rule. Requires the option value."
    )
    top_value: int | None = declare_option(
        POSITIVE_INTEGER, "Use the value of the N-th most valuable itemset as the minimum value."
    )
    min_confidence: float | None = declare_option(FRACTION, "The minimum confidence of a rule.")
    min_lift: float | None = declare_option(NON_NEGATIVE_NUMBER, "The minimum lift of a rule.")
    min_improvement: float | None = declare_option(
        FRACTION, "The minimum gain in confidence over every rule with a smaller antecedent."
    )
    alpha: float | None = declare_option(
        POSITIVE_FRACTION, "The significance level for rules, corrected for multiple testing."
    )
    min_length: int = declare_option(
        POSITIVE_INTEGER, "The minimum number of items in an itemset or rule.", 1
    )
    max_length: int | None = declare_option(
        POSITIVE_INTEGER, "The maximum number of items in an itemset or rule."
    )
    max_consequent: int | None = declare_option(
        POSITIVE_INTEGER, "The maximum number of items in a consequent."
    )
    containing: tuple[str, ...] | None = declare_option(
        ITEM_LIST, "Keep only results that contain at least one of these items."
    )
    antecedent_in: tuple[str, ...] | None = declare_option(
        ITEM_LIST, "The items allowed in an antecedent."
    )
    consequent_in: tuple[str, ...] | None = declare_option(
        ITEM_LIST, "The items allowed in a consequent."
    )
    target: str | None = declare_option(
        NAME, "Keep only rules whose consequent is one item of the form NAME=value."
    )
    kind: str = declare_option(
        build_choice_type(*ITEMSET_KINDS), "Which frequent itemsets to keep.", "frequent"
    )
    non_redundant: bool = declare_option(
        FLAG, "Drop a rule if a subset of its antecedent has at least the same confidence.", False
    )
    productive: bool = declare_option(
        FLAG, "Keep only rules in which every antecedent item is significant.", False
    )
    measures: tuple[str, ...] = declare_option(
        MEASURE_LIST, "Additional measures to compute for each rule.", ()
    )
    value: str | None = declare_option(
        SQL_EXPRESSION, "A numeric SQL expression per source row, summed for each result."
    )
    strategy: str = declare_option(
        build_choice_type("auto", "dense", "sparse"),
        "The method for counting pairs. Affects only performance.",
        "auto",
    )
    counter: str = declare_option(
        build_choice_type("auto", "covers", "projection"),
        "The method for counting longer itemsets. Affects only performance.",
        "auto",
    )
    max_itemsets: int = declare_option(
        POSITIVE_INTEGER, "Fail if the number of itemsets exceeds this limit.", DEFAULT_MAX_ITEMSETS
    )
    max_rules: int = declare_option(
        POSITIVE_INTEGER, "Fail if the number of rules exceeds this limit.", 20_000_000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if "incremental_value" in self.measures and self.value is None:
            raise OptionError(INCREMENTAL_VALUE_REQUIREMENT)
        if self.mines_by_value and not self.value:
            name = "top_value" if self.top_value else "min_value"
            raise OptionError(f'`{name}` requires `value`, as in value="quantity * price".')

    @property
    def tests_significance(self) -> bool:
        return self.alpha is not None or self.productive

    @property
    def uses_null_model(self) -> bool:
        return self.tests_significance or super().uses_null_model

    @property
    def infers_customer(self) -> bool:
        return self.customer is None and (self.uses_null_model or self.min_customers is not None)

    @property
    def mines_by_value(self) -> bool:
        return self.min_value is not None or self.top_value is not None

    @property
    def has_threshold(self) -> bool:
        return super().has_threshold or self.mines_by_value

    @property
    def default_ranked_length(self) -> int:
        """The minimum length of the itemsets that the default threshold ranks."""
        return 1 if self.max_length == 1 else max(self.min_length, 2)

    def check_min_length_for_rules(self) -> None:
        if self.top_itemsets and self.min_length < 2:
            raise OptionError(
                "Rules need `min_length` of 2 or more with `top_itemsets`, because the most "
                "frequent itemsets are single items, which produce no rules."
            )

"""The builder and the settings that every phase receives."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from apriori_sql.options.input import ATTRIBUTE_OPTIONS
from apriori_sql.options.mining import (
    DEFAULT_ALPHA,
    DEFAULT_VALUE_MAX_LENGTH,
    DEFAULT_VALUE_MIN_COUNT,
    resolve_min_confidence,
)
from apriori_sql.sqlgen import (
    Builder,
    Condition,
    Sql,
    Table,
    TextList,
    Value,
    add_values,
    all_of,
    any_of,
    if_else,
    is_equal,
    is_greater,
    is_set,
    negate_condition,
)

# Replaces an unset `max_length` where SQL needs a number.
UNLIMITED_LENGTH = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The values of the steps' `$parameters`, which a step reads by attribute name.

    A field that is named like an option holds that option, with its default applied.
    """

    # Reading the source.
    is_grouped: Condition = False
    group_columns: Value = Sql("")  # the `by` columns, extracted from groups.group_key
    exclude: Value = TextList()
    item_aliases: Value = TextList(())  # other names by which an option may refer to an item
    max_basket_size: Value = None
    ignore_case: Condition = False
    has_taxonomy: Condition = False
    is_weighted: Condition = False
    all_have_target: bool = False  # True if every basket is known to contain a `target` item
    row_weight: Value = 1
    # For `label`, `across` and `within`: the column of basket_items and of catalog, or NULL.
    attribute_columns: Mapping[str, tuple[Value, Value]]
    has_label: Condition = False
    has_across: Condition = False
    has_within: Condition = False
    has_value: Condition = False
    row_value: Value = None
    total_value: Value = None  # the sum of range_values.value, cast to the type of the result
    item_as_text: Sql = Sql("CAST(basket_items.item AS VARCHAR)")  # in a form that sorts by bytes
    is_binary_text: bool = False  # True if items are known to be DuckDB text without a collation
    carried_columns: Sql = Sql("")  # the columns of a row that its ancestors' rows inherit

    # Searching.
    min_support: Value = None
    min_count: Value = None
    min_value: Value = None
    top_value: Value = None
    max_search_length: Value = UNLIMITED_LENGTH
    strategy: Value = "auto"
    counter: Value = "auto"
    max_itemsets: Value = None
    uses_optimizations: bool = True
    enumerates_all_itemsets: bool = False  # disables perfect extensions

    # Constraint pushdown; see mining/pushdown.py.
    has_required: Condition = False  # every result contains one of a set of required items
    # The search reads only the baskets with a required item, or it orders those items last.
    # A macro decides that from the data, so it builds the steps that `may_*` asks for.
    filters_baskets: Condition = False
    may_filter_baskets: Condition = False
    orders_required_last: Condition = False
    may_order_required_last: Condition = False
    rule_items_only: Condition = False  # items that no rule may contain are not searched

    # Selecting results.
    min_length: Value = 1
    max_length: Value = None
    containing: Value = TextList()
    kind: Value = "frequent"
    antecedent_in: Value = TextList()
    consequent_in: Value = TextList()
    target: Value = None
    max_consequent: Value = None
    min_confidence: Value = None
    min_lift: Value = None
    min_improvement: Value = None
    alpha: Value = None
    non_redundant: Condition = False
    productive: Condition = False
    max_rules: Value = None
    measure_columns: Value = Sql("")
    has_p_value: Condition = False
    has_improvement: Condition = False

    # Significance; see significance.py.
    uses_basket_sizes: Condition = True  # otherwise the null model is independence
    has_expected_count: Condition = False  # a requested measure needs the null model
    has_incremental_value: Condition = False
    has_customer: Condition = False  # passed or inferred
    has_customer_count: Condition = False  # the result has that column
    min_customers: Value = None

    # Recommending.
    k: Value = None
    fill: Condition = False

    @classmethod
    def from_options(cls, options: Mapping[str, Any], **source_settings: Any) -> Self:
        """`source_settings` are the fields that depend on how the source was read."""
        names = {field.name for field in dataclasses.fields(cls)} & options.keys()
        values = {name: options[name] for name in names}
        for name in (*ATTRIBUTE_OPTIONS, "taxonomy", "value"):
            values[f"has_{name}"] = is_set(options.get(name))
        settings = cls(**values | source_settings)._apply_value_defaults()
        return dataclasses.replace(
            settings,
            is_weighted=is_set(options.get("weight")),
            max_search_length=settings._compute_search_length(),
            min_confidence=resolve_min_confidence(options),
            max_consequent=if_else(is_set(settings.target), 1, settings.max_consequent),
        )

    def _apply_value_defaults(self) -> Self:
        """A search by value has defaults for `min_count` and `max_length`."""
        if self.mines_by_value is False:
            return self

        def apply_default(value: Value, default: Value) -> Value:
            if isinstance(value, Sql):
                return Sql(f"coalesce({value}, CASE WHEN {self.mines_by_value} THEN {default} END)")
            return value or default

        length, min_length = DEFAULT_VALUE_MAX_LENGTH, self.min_length
        return dataclasses.replace(
            self,
            min_count=apply_default(self.min_count, DEFAULT_VALUE_MIN_COUNT),
            max_length=apply_default(
                self.max_length,
                max(length, min_length)
                if isinstance(min_length, int)
                else Sql(f"greatest({length}, {min_length})"),
            ),
        )

    def _compute_search_length(self) -> Value:
        """Return `max_length`, plus 1 if `kind` depends on supersets."""
        max_length = self.max_length or UNLIMITED_LENGTH
        length = add_values(max_length, if_else(self.needs_supersets, 1, 0))
        return if_else(is_greater(UNLIMITED_LENGTH, max_length), length, UNLIMITED_LENGTH)

    @property
    def group_by_key(self) -> Sql:
        """Empty without `by`, because even a constant key slows GROUP BY down."""
        return Sql("" if self.is_grouped is False else "basket_items.group_key")

    @property
    def group(self) -> Value:
        return self.group_by_key or 0

    @property
    def filters_by_target(self) -> Condition:
        return not self.all_have_target and is_set(self.target)

    @property
    def mines_by_value(self) -> Condition:
        return any_of(is_set(self.min_value), is_set(self.top_value))

    @property
    def looks_up_values(self) -> Condition:
        """A search by value already has the value of each result, but not that of its items."""
        return any_of(negate_condition(self.mines_by_value), self.has_incremental_value)

    @property
    def has_containing(self) -> Condition:
        return is_set(self.containing)

    @property
    def has_kind(self) -> Condition:
        return negate_condition(is_equal(self.kind, "frequent"))

    @property
    def needs_supersets(self) -> Condition:
        """Whether an itemset is closed or maximal depends on the next level."""
        return any_of(is_equal(self.kind, "closed"), is_equal(self.kind, "maximal"))

    @property
    def limits_antecedents(self) -> Condition:
        return any_of(is_set(self.antecedent_in), is_set(self.target))

    @property
    def limits_consequents(self) -> Condition:
        return any_of(is_set(self.consequent_in), is_set(self.target))

    @property
    def limits_sides(self) -> Condition:
        return any_of(is_set(self.antecedent_in), self.limits_consequents)

    @property
    def has_constraints(self) -> Condition:
        """Whether an option forbids some combinations of items."""
        return any_of(self.has_taxonomy, self.has_across, self.has_within)

    @property
    def tests_significance(self) -> Condition:
        return any_of(is_set(self.alpha), self.productive)

    @property
    def significance_level(self) -> Value:
        return if_else(is_set(self.alpha), self.alpha, DEFAULT_ALPHA)

    @property
    def needs_null_model(self) -> Condition:
        """Whether the rules need more than their four counts for a test or a measure."""
        return any_of(
            all_of(
                self.uses_basket_sizes, any_of(self.tests_significance, self.has_expected_count)
            ),
            all_of(self.has_customer, self.tests_significance),
        )

    @property
    def uses_extensions(self) -> Condition:
        return all_of(
            self.uses_optimizations,
            not self.enumerates_all_itemsets,
            negate_condition(any_of(self.has_constraints, self.mines_by_value)),
        )


@dataclass(frozen=True)
class Context:
    """A macro uses this class. Python uses `RunContext`, which can also read sizes back."""

    db: Builder
    settings: Settings

    def replace_settings(self, **changes: Any) -> Self:
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, **changes))

    def plan_block_ranges(
        self, itemset_items: Table, covers: Table, all_baskets: Table | None
    ) -> list[tuple[int, int]]:
        """Return the first and last cover block of each range in which itemsets are looked up."""
        return [(0, 2**40 - 1)]  # a BIGINT, so that the range's basket numbers cannot overflow

    def get_basket_number(self, baskets: Table) -> Sql:
        """Return the expression for the number of a row of `baskets`."""
        return Sql("baskets.basket")

    def release_tables(self, *tables: Table) -> None:
        """Free large tables that no later step reads."""

"""The options as typed keyword arguments, for editors and type checkers.

A test checks that each TypedDict has the same keys as the corresponding options dataclass.
"""

import datetime
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal, TypedDict

# None selects an option's default. A list option also accepts a single value.
type Text = str | None
type TextList = str | Iterable[str] | None
type Items = object
type Integer = int | None
type Number = float | Decimal | None
type Flag = bool | None
type Gap = Number | datetime.timedelta | str


class InputKeywords(TypedDict, total=False):
    tid: TextList
    item: TextList
    layout: Literal["long", "baskets", "onehot", "table"] | None
    where: Text
    columns: TextList
    bins: int | str | Iterable[float | str] | Mapping[str, int | Iterable[float]] | None
    separator: Text
    ignore_case: Flag
    delimiter: Text
    encoding: Text
    decimal: Literal[".", ","] | None
    skip: Integer
    sheet: Text
    by: TextList
    exclude: Items
    max_basket_size: Integer
    taxonomy: Any
    taxonomy_encoding: Text
    weight: Text
    catalog: Any
    catalog_key: Text
    catalog_encoding: Text
    label: Text


class AssociationKeywords(InputKeywords, total=False):
    across: Text
    within: Text
    customer: str | bool | None
    null_model: Literal["basket_size", "independence"] | None


class MineKeywords(AssociationKeywords, total=False):
    min_support: Number
    min_count: Integer
    top_itemsets: Integer
    min_customers: Integer
    min_value: Number
    top_value: Integer
    min_confidence: Number
    min_lift: Number
    min_improvement: Number
    alpha: Number
    min_length: Integer
    max_length: Integer
    max_consequent: Integer
    containing: Items
    antecedent_in: Items
    consequent_in: Items
    target: Text
    kind: Literal["frequent", "closed", "maximal", "generators"] | None
    non_redundant: Flag
    productive: Flag
    measures: TextList
    value: Text
    strategy: Literal["auto", "dense", "sparse"] | None
    counter: Literal["auto", "covers", "projection"] | None
    max_itemsets: Integer
    max_rules: Integer


class CompareKeywords(MineKeywords, total=False):
    baseline: object


class ScoreKeywords(InputKeywords, total=False):
    null_model: Literal["basket_size", "independence"] | None
    measures: TextList


class RecommendKeywords(InputKeywords, total=False):
    k: Integer
    fill: Flag
    min_lift: Number
    rank_by: Text


class EvaluateKeywords(RecommendKeywords, total=False):
    seed: Integer


class TimeKeywords(InputKeywords, total=False):
    time: Text
    min_gap: Gap
    max_gap: Gap
    max_span: Gap
    anchor: Literal["any", "first"] | None


class MatchesKeywords(TimeKeywords, total=False):
    max_matches: Integer


class PairKeywords(AssociationKeywords, total=False):
    max_pairs: Integer


class RelatedKeywords(PairKeywords, total=False):
    k: Integer
    rank_by: Text
    min_count: Integer
    min_customers: Integer
    value: Text


class NegativePairsKeywords(PairKeywords, total=False):
    min_expected: Number
    alpha: Number


class SequenceKeywords(TimeKeywords, total=False):
    min_support: Number
    min_count: Integer
    top_itemsets: Integer
    min_length: Integer
    max_length: Integer
    max_step_size: Integer
    containing: Items
    antecedent_in: Items
    consequent_in: Items
    kind: Literal["frequent", "closed", "maximal"] | None
    measures: TextList
    min_confidence: Number
    min_lift: Number
    max_itemsets: Integer
    max_rules: Integer

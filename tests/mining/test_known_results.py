"""Small inputs with known results, on every surface. `ab ab c` denotes three baskets."""

import math

import pytest
from helpers import (
    FIVE_BASKETS,
    FIXTURES,
    NINE_BASKETS,
    create_table_sql,
    get_itemset_counts,
    get_rule_confidences,
    parse_baskets,
)
from surfaces import SurfaceError

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN"


def mine_itemsets(surface, baskets, **options):
    setup = create_table_sql(parse_baskets(baskets))
    return get_itemset_counts(surface.call("itemsets", setup, "sales", **options))


def mine_rules(surface, baskets, **options):
    if not all(map(surface.has, options)):
        pytest.skip("this surface does not support the option")
    setup = create_table_sql(parse_baskets(baskets))
    return get_rule_confidences(surface.call("rules", setup, "sales", **options))


def build_import_sql(path):
    return f"CREATE TABLE sales AS FROM '{path}';"


@pytest.mark.spark_sample
def test_nine_baskets(surface):
    setup = build_import_sql(NINE_BASKETS)
    assert get_itemset_counts(surface.call("itemsets", setup, "sales", min_count=2)) == {
        **{"I1": 6, "I2": 7, "I3": 6, "I4": 2, "I5": 2},
        **{"I1I2": 4, "I1I3": 4, "I1I5": 2, "I2I3": 4, "I2I4": 2, "I2I5": 2},
        **{"I1I2I3": 2, "I1I2I5": 2},
    }
    rules = surface.call("rules", setup, "sales", min_count=2, min_confidence=0.7)
    expected_rules = {"I1I5>I2", "I2I5>I1", "I5>I1I2", "I5>I1", "I5>I2", "I4>I2"}
    assert set(get_rule_confidences(rules)) == expected_rules


def test_four_baskets(surface):
    setup = build_import_sql(FIXTURES / "four_baskets.csv")
    itemsets = surface.call("itemsets", setup, "sales", min_count=2)
    assert get_itemset_counts(itemsets) == {
        **{"1": 2, "2": 3, "3": 3, "5": 3},
        **{"13": 2, "23": 2, "25": 3, "35": 2, "235": 2},
    }


@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        (FIVE_BASKETS, {}, {"a": 4, "b": 3, "c": 3, "ab": 3, "ac": 2, "bc": 2, "abc": 2}),
        (FIVE_BASKETS, {"kind": "closed"}, {"a": 4, "c": 3, "ab": 3, "abc": 2}),
        (FIVE_BASKETS, {"kind": "maximal"}, {"abc": 2}),
        (FIVE_BASKETS, {"kind": "generators"}, {"a": 4, "b": 3, "c": 3, "ac": 2, "bc": 2}),
        (FIVE_BASKETS, {"kind": "closed", "max_length": 2}, {"a": 4, "c": 3, "ab": 3}),
        (FIVE_BASKETS, {"kind": "maximal", "max_length": 2}, {}),
        (FIVE_BASKETS, {"kind": "maximal", "exclude": ["a"]}, {"bc": 2}),
        (FIVE_BASKETS, {"max_length": 1}, {"a": 4, "b": 3, "c": 3}),
        ("pq pq pr r r", {"kind": "maximal", "min_count": 1}, {"pq": 2, "pr": 1}),
        ("aab", {"min_count": 1}, {"a": 1, "b": 1, "ab": 1}),
        ("a b c", {"min_support": 0.9}, {}),
        ("", {}, {}),
    ],
)
def test_itemsets(surface, baskets, options, expected):
    assert mine_itemsets(surface, baskets, **{"min_count": 2} | options) == expected


def test_top_itemsets_includes_ties(surface):
    if not surface.has("top_itemsets"):
        pytest.skip("this surface does not support top_itemsets")
    assert set(mine_itemsets(surface, FIVE_BASKETS, top_itemsets=2)) == {"a", "b", "c", "ab"}


def test_consequents_may_have_several_items(surface):
    rules = mine_rules(surface, FIVE_BASKETS, min_count=2)
    assert (len(rules), rules["b>ac"]) == (12, 2 / 3)
    assert len(mine_rules(surface, FIVE_BASKETS, min_count=2, max_consequent=1)) == 9
    assert len(mine_rules(surface, "abcde", min_count=1)) == 180


@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        (FIVE_BASKETS, {"consequent_in": ["c"], "min_confidence": 0.6}, {"b>c", "ab>c"}),
        (FIVE_BASKETS, {"antecedent_in": ["a", "b"], "consequent_in": ["a", "b"]}, {"a>b", "b>a"}),
        ("abc abc ac b", {"min_confidence": 1, "non_redundant": True}, {"a>c", "c>a"}),
        ("ab ab ab a c", {"min_confidence": 0.75}, {"a>b", "b>a"}),
        ("ab " * 5 + "a a b b b", {"min_confidence": 5 / 7}, {"a>b"}),
        ("", {}, set()),
    ],
)
def test_rules(surface, baskets, options, expected):
    assert set(mine_rules(surface, baskets, min_count=2, **options)) == expected


def test_rules_of_maximal_itemsets_use_true_subset_counts(surface):
    assert mine_rules(surface, FIVE_BASKETS, min_count=2, kind="maximal")["ab>c"] == 2 / 3


def test_min_support_is_compared_without_rounding_error(surface):
    assert mine_itemsets(surface, "ab " * 7 + "c " * 93, min_support=0.07)["ab"] == 7
    assert "ab" not in mine_itemsets(
        surface, "ab " * 7 + "c " * 93, min_support=0.07000000000000002
    )


def test_independence_has_a_lift_of_exactly_one(surface):
    setup = create_table_sql(parse_baskets("ab " * 3 + "a " * 18 + "b " * 4 + "c " * 24))
    rules = surface.call("rules", setup, "sales", min_count=1, min_lift=1)
    assert [(row["lift"], row["leverage"]) for row in rules] == [(1, 0), (1, 0)]


def test_conviction_is_infinite_at_confidence_one(surface):
    rules = surface.call("rules", create_table_sql(parse_baskets("ab ab")), "sales", min_count=1)
    assert [row["conviction"] for row in rules] == [math.inf, math.inf]


def test_null_items_and_null_tids_are_ignored(surface):
    rows = [(1, "a"), (1, None), (2, "a"), (3, None), (None, "a")]
    itemsets = surface.call("itemsets", create_table_sql(rows), "sales", min_count=1)
    assert itemsets == [{"itemset": ["a"], "length": 1, "count": 2, "support": 2 / 3}]


def test_integer_items_keep_their_type_and_numeric_order(surface):
    setup = create_table_sql([(1, 9000000000), (1, 2), (1, 10)], tid="INTEGER", item="BIGINT")
    itemsets = surface.call("itemsets", setup, "sales", min_count=1, min_length=3)
    assert [row["itemset"] for row in itemsets] == [[2, 10, 9000000000]]


def test_composite_tid(surface):
    rows = [(1, "x", "a"), (1, "x", "b"), (1, "y", "a"), (2, "x", "b"), (2, None, "a")]
    setup = create_table_sql(rows, member="INTEGER", day="VARCHAR", item="VARCHAR")
    itemsets = surface.call("itemsets", setup, "sales", tid=["Member", "DAY"], min_count=1)
    assert get_itemset_counts(itemsets) == {"a": 2, "b": 2, "ab": 1}
    assert {row["support"] for row in itemsets} == {2 / 3, 1 / 3}


def test_single_basket_yields_all_subsets(surface):
    assert len(mine_itemsets(surface, LETTERS[:11], min_count=1)) == 2047


def test_disjoint_baskets_yield_no_rules(surface):
    setup = "CREATE TABLE sales AS SELECT range // 2 AS tid, range AS item FROM range(200000);"
    assert surface.call("rules", setup, "sales", min_count=2) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 0}, "min_support must be a fraction greater than 0"),
        ({"min_support": 10}, "min_support must be.* min_count"),
        ({"min_count": 0.5}, "min_count must be an integer.* min_support"),
        ({"min_count": 1, "min_confidence": 1.5}, "min_confidence must be a fraction"),
        ({"min_count": 1, "min_lift": -1}, "min_lift must be a non-negative number"),
        ({"min_count": 1, "kind": "open"}, "kind must be one of 'frequent'"),
        (
            {"min_count": 1, "min_length": 3, "max_length": 2},
            "min_length.* must not exceed max_length",
        ),
        ({"min_count": 1, "item": "sku"}, "sku"),
    ],
)
def test_invalid_option_raises_on_an_empty_table(surface, options, message):
    with pytest.raises(SurfaceError, match=message):
        surface.call("rules", create_table_sql([]), "sales", **options)


class TestLimits:
    @pytest.mark.spark_sample
    def test_basket_of_40_items_exceeds_max_itemsets(self, surface):
        with pytest.raises(
            SurfaceError,
            match=r"1,099,511,627,\d+ itemsets, .* max_itemsets.*max_length",
        ):
            mine_itemsets(surface, LETTERS, min_count=1)

    def test_max_length_avoids_the_itemset_limit(self, surface):
        assert len(mine_itemsets(surface, LETTERS, min_count=1, max_length=2)) == 40 + 780

    def test_basket_of_16_items_exceeds_max_rules(self, surface):
        with pytest.raises(
            SurfaceError, match=r"42,915,650 rules, which exceeds max_rules.*max_consequent"
        ):
            mine_rules(surface, LETTERS[:16], min_count=1)

    @pytest.mark.parametrize(
        "extra_rows", ["", "UNION ALL VALUES (0, -1), (1, -2), (0, -3), (1, -3)"]
    )
    def test_baskets_of_100_000_items_exceed_max_itemsets(self, surface, extra_rows):
        setup = f"CREATE TABLE sales AS FROM range(2) a(tid), range(100000) b(item) {extra_rows};"
        with pytest.raises(SurfaceError, match="exceeds max_itemsets"):
            surface.call("itemsets", setup, "sales", min_count=1)

    @pytest.mark.parametrize("baskets", [FIVE_BASKETS, "abc ab ac bc"])
    def test_limits_are_inclusive(self, surface, baskets):
        assert len(mine_itemsets(surface, baskets, min_count=1, max_itemsets=7)) == 7
        with pytest.raises(SurfaceError, match="at least 7 itemsets"):
            mine_itemsets(surface, baskets, min_count=1, max_itemsets=6)
        thresholds = {"min_count": 1, "min_confidence": 0.5}
        rule_count = len(mine_rules(surface, baskets, **thresholds))
        assert len(mine_rules(surface, baskets, max_rules=rule_count, **thresholds)) == rule_count
        with pytest.raises(SurfaceError, match=f"at least {rule_count} rules"):
            mine_rules(surface, baskets, max_rules=rule_count - 1, **thresholds)

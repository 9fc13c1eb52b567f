"""Random data and random options, on every surface, compared with brute force."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_cases import OPTIONS, check_against_oracle, draw_case, generate_basket_items

spark_sample = pytest.mark.spark_sample
METHODS = [
    {"strategy": strategy, "counter": counter}
    for strategy in ("dense", "sparse")
    for counter in ("covers", "projection")
]


@pytest.mark.parametrize(
    ("strategy", "basket_count"),
    [*(("dense", n) for n in (1, 64, 65, 512, 513)), *(("sparse", n) for n in (1, 65, 1100))],
)
def test_basket_counts_around_a_word_and_a_block(surface, strategy, basket_count):
    options = {"min_support": 0.02, "min_confidence": 0.6, "strategy": strategy}
    check_against_oracle(
        surface,
        generate_basket_items(basket_count, seed=basket_count),
        options | {"counter": "covers"},
    )


@pytest.mark.parametrize("method", [*METHODS[:3], pytest.param(METHODS[3], marks=spark_sample)])
def test_each_counting_method_with_weights_and_groups(surface, method):
    options = {"min_support": 0.1, "min_confidence": 0.6, "weight": "tid % 4", "by": "shop"}
    assert check_against_oracle(surface, generate_basket_items(700, seed=513), options | method)


@pytest.mark.parametrize("name", OPTIONS)
def test_each_option_alone(surface, name):
    if not surface.has(name):
        pytest.skip(f"this surface has no {name}")
    values = {"min_support": 0.07, "min_count": 9, "top_itemsets": 25, "min_length": 3}
    values |= {"max_length": 2, "min_confidence": 5 / 7, "min_lift": 1.0, "alpha": 0.05}
    values |= {"max_consequent": 1, "exclude": ["b"], "max_basket_size": 4, "containing": ["a"]}
    values |= {"antecedent_in": ["a", "c"], "consequent_in": ["e", "g"], "kind": "closed"}
    values |= {"non_redundant": True, "by": "shop", "taxonomy": "families", "value": "price"}
    values |= {"weight": "tid % 4", "across": "shelf", "within": "shelf", "target": "y"}
    values |= {"productive": True, "min_improvement": 0.03}
    values |= {"customer": "buyer", "min_customers": 20, "null_model": "independence"}
    values |= {"measures": ["expected_count"]}
    rows = generate_basket_items(200, seed=4)
    rows += [(tid, "c", 1, shop) for tid, item, _, shop in rows if item == "e"]  # e implies c
    rules = check_against_oracle(surface, rows, {"min_count": 2} | {name: values[name]})
    assert rules or name == "top_itemsets"


@spark_sample
@pytest.mark.parametrize(
    "options",
    [
        {"by": "shop", "kind": "closed", "value": "price", "non_redundant": True, "max_length": 2}
        | {"across": "shelf", "counter": "projection"},
        {"taxonomy": "families", "containing": ["a"], "max_basket_size": 6, "exclude": ["c"]}
        | {"top_itemsets": 9, "min_length": 2, "consequent_in": ["a", "e"], "min_lift": 0.5},
    ],
    ids=["groups", "taxonomy"],
)
def test_many_options_at_once(surface, options):
    options = {name: value for name, value in options.items() if surface.has(name)}
    assert check_against_oracle(
        surface, generate_basket_items(130, seed=2), options | {"min_count": 4}
    )


@settings(max_examples=settings().max_examples * 2)
@given(data=st.data())
@pytest.mark.slow
def test_options_in_random_combinations(surface, data):
    check_against_oracle(surface, *data.draw(draw_case(surface)))

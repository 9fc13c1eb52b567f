"""Random data and options, and the comparison of a surface with the brute-force oracle."""

import math
import random
from collections import defaultdict

import oracle
import pytest
from helpers import create_table_sql
from hypothesis import strategies as st
from surfaces import PythonSurface

ITEMS = "abcdefg"
TYPES = {"tid": "INTEGER", "item": "VARCHAR", "price": "INTEGER", "shop": "VARCHAR"}
TAXONOMY = {"a": ("x", "all"), "b": ("x", "all"), "c": ("y", "all"), "d": ("y", "all")}
SHELVES = {"a": "top", "b": "top", "c": "top", "d": "low", "e": "low", "f": None}
RULE_OPTIONS = (
    *("min_confidence", "min_lift", "min_improvement", "alpha", "productive", "non_redundant"),
    *("max_consequent", "antecedent_in", "consequent_in", "null_model", "measures"),
)
ITEM_OPTIONS = ("exclude", "containing", "antecedent_in", "consequent_in")

item_lists = st.lists(st.sampled_from(ITEMS), min_size=1, max_size=4, unique=True)
OPTIONS = {
    "min_support": st.sampled_from([0.01, 0.07, 0.1, 0.25, 1 / 3]),
    "min_count": st.integers(1, 6),
    "top_itemsets": st.integers(1, 40),
    "min_length": st.integers(1, 3),
    "max_length": st.integers(3, 5),
    "min_confidence": st.sampled_from([0.0, 0.3, 0.5, 5 / 7, 1.0]),
    "min_lift": st.sampled_from([1.0, 1.1]),
    "alpha": st.sampled_from([0.05, 0.9]),
    "max_consequent": st.integers(1, 2),
    "exclude": st.lists(st.sampled_from(ITEMS), min_size=1, max_size=2, unique=True),
    "max_basket_size": st.integers(3, 6),
    "containing": item_lists,
    "antecedent_in": item_lists,
    "consequent_in": item_lists,
    "kind": st.sampled_from(["closed", "maximal", "generators"]),
    "non_redundant": st.just(True),
    "by": st.just("shop"),
    "taxonomy": st.just("families"),
    "value": st.just("price"),
    "weight": st.just("tid % 4"),
    "across": st.just("shelf"),
    "within": st.just("shelf"),
    "target": st.just("y"),
    "productive": st.just(True),
    "customer": st.just("buyer"),
    "min_customers": st.integers(2, 30),
    "null_model": st.sampled_from(["basket_size", "independence"]),
    "measures": st.just(["expected_count", "adjusted_lift"]),
    "min_improvement": st.sampled_from([0.0, 0.03]),
}


def generate_basket_items(basket_count, seed):
    """Return shuffled rows with duplicates, NULLs, implied items, and items in every basket."""
    rng = random.Random(seed)
    probabilities = {item: rng.choice([0.05, 0.3, 0.5, 0.7, 0.9, 1]) for item in ITEMS}
    implied = {rng.choice(ITEMS): rng.choice(ITEMS) for _ in range(rng.randint(0, 4))}
    rows = [(None, "a", 1, "north")]
    for tid in range(basket_count):
        items = [item for item in ITEMS if rng.random() < probabilities[item]]
        items += [implied[item] for item in items if item in implied]
        shop = rng.choice(["north", "north", "south", None])
        rows += [(tid * 7, item, rng.choice([None, -3, 1, 50]), shop) for item in items or [None]]
    rng.shuffle(rows)
    return rows


def get_buyer(tid):
    """Return one of 80 customers, or None for every ninth basket."""
    return None if tid is None or tid % 9 == 0 else tid % 80


def build_setup_sql(rows):
    families = [(item, *ancestors) for item, ancestors in TAXONOMY.items()]
    return (
        create_table_sql([(*row, get_buyer(row[0])) for row in rows], **TYPES, buyer="INTEGER")
        + create_table_sql(families, "families", item="VARCHAR", near="VARCHAR", far="VARCHAR")
        + create_table_sql(SHELVES.items(), "shelves", code="VARCHAR", shelf="VARCHAR")
    )


def build_oracles(rows, options):
    """Return an oracle per shop, or a single one under the key None."""
    groups = defaultdict(list)
    for tid, item, price, shop in rows:
        groups[shop if "by" in options else None].append((tid, item, price))
    ancestors = {item: (f"near={near}", f"far={far}") for item, (near, far) in TAXONOMY.items()}
    options = options | {"taxonomy": ancestors if "taxonomy" in options else None}
    shelves = {item: shelf for item, shelf in SHELVES.items() if shelf}
    options |= {name: shelves for name in ("across", "within") if name in options}
    if "weight" in options:
        options["weight"] = {tid: tid % 4 for tid, *_ in rows if tid is not None}
    if "customer" in options:
        options["customer"] = {tid: get_buyer(tid) for tid, *_ in rows}
    return {shop: oracle.Oracle(group_rows, **options) for shop, group_rows in groups.items()}


def add_target_items(rows, options):
    """Rename the last two items to values of `target`, in the rows and in the options."""
    names = {"f": "y=f", "g": "y=g"}
    rows = [(tid, names.get(item, item), *rest) for tid, item, *rest in rows]
    renamed = {
        name: [names.get(item, item) for item in options[name]]
        for name in ITEM_OPTIONS
        if name in options
    }
    return [*rows, (1, "y=f", 1, "north"), (1, "a", 1, "north")], options | renamed


def check_against_oracle(surface, rows, options):
    """Assert that the itemsets and rules equal the oracle's. Return the number of rules."""
    if "target" in options:
        rows, options = add_target_items(rows, options)
    if "across" in options or "within" in options:
        options = options | {"catalog": "shelves"}
    if "min_customers" in options:
        options = options | {"customer": "buyer"}
    setup, oracles = build_setup_sql(rows), build_oracles(rows, options)

    itemset_options = options
    if not isinstance(surface, PythonSurface):
        itemset_options = {k: v for k, v in options.items() if k not in RULE_OPTIONS}
    itemsets = surface.call("itemsets", setup, "sales", **itemset_options)
    expected = {(shop, s): row for shop, o in oracles.items() for s, row in o.itemsets().items()}
    actual = {(r.get("shop"), tuple(r["itemset"])): (r["count"], r["support"]) for r in itemsets}
    assert actual == expected
    assert len(itemsets) == len(expected)
    for row in itemsets:
        assert row["length"] == len(row["itemset"])
        if "value" in options:
            assert row["value"] == oracles[row.get("shop")].value(frozenset(row["itemset"]))
        if "customer" in options:
            itemset = frozenset(row["itemset"])
            assert row["customer_count"] == oracles[row.get("shop")].count_customers(itemset)
    if "top_itemsets" in options and options.get("min_length", 1) < 2:
        return 0

    rules = surface.call("rules", setup, "sales", **options)
    expected = {(shop, *r): row for shop, o in oracles.items() for r, row in o.rules().items()}
    assert {get_rule_key(row): get_rule_counts(row) for row in rules} == expected
    assert len(rules) == len(expected)
    for row in rules:
        group_oracle = oracles[row.get("shop")]
        check_measures(row, group_oracle.n)
        antecedent, consequent = frozenset(row["antecedent"]), frozenset(row["consequent"])
        if "value" in options:
            assert row["value"] == group_oracle.value(antecedent | consequent)
        if "customer" in options:
            assert row["customer_count"] == group_oracle.count_customers(antecedent | consequent)
        if "expected_count" in options.get("measures", ()):
            expected_count = group_oracle.compute_expected_count(antecedent, consequent)
            assert row["expected_count"] == pytest.approx(expected_count, rel=1e-5)
    return len(rules)


def get_rule_key(row):
    return row.get("shop"), tuple(row["antecedent"]), tuple(row["consequent"])


def get_rule_counts(row):
    return row["count"], row["antecedent_count"], row["consequent_count"]


def check_measures(row, n):
    both, a, c = get_rule_counts(row)
    assert (row["support"], row["confidence"]) == (both / n, both / a)
    assert row["lift"] == both * n / (a * c)
    assert row["leverage"] == pytest.approx(both / n - a / n * c / n, abs=1e-12)
    conviction = math.inf if both == a else (1 - c / n) / (1 - both / a)
    assert row["conviction"] == pytest.approx(conviction)


@st.composite
def draw_case(draw, surface, *, basket_counts=(3, 12, 63, 64, 65, 200, 511, 512, 513), omit=()):
    basket_count = draw(st.sampled_from(basket_counts))
    available = [name for name in OPTIONS if surface.has(name) and name not in omit]
    names = draw(st.lists(st.sampled_from(available), min_size=1, max_size=6, unique=True))
    if not surface.has("top_itemsets") and "min_support" not in names:
        names.append("min_count")
    options = {name: draw(OPTIONS[name]) for name in names}
    options["strategy"] = draw(st.sampled_from(["dense", "sparse"]))
    options["counter"] = draw(st.sampled_from(["covers", "projection"]))
    return generate_basket_items(basket_count, draw(st.integers(0, 10**6))), options

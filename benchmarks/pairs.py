"""Calibrate `negative_pairs` by seeded simulation: false findings, and planted substitutes."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import duckdb

import apriori_sql
from benchmarks.output import print_header, print_row

# The number of baskets for each customer, or None, and tuple of items.
type Baskets = Counter[tuple[int | None, tuple[int, ...]]]

_DOMINANT_WEIGHTS = (0.4, 0.4, 0.05, 0.05, 0.05, 0.05)


def _sample_baskets(
    rng: random.Random, probabilities: dict[tuple[int, ...], float], basket_count: int
) -> Baskets:
    """Draw a multinomial sample, as a sequence of binomial samples."""
    baskets: Baskets = Counter()
    remaining = sum(probabilities.values())
    for items, probability in probabilities.items():
        count = rng.binomialvariate(basket_count, probability / max(remaining, probability))
        baskets[None, tuple(sorted(set(items)))] += count
        basket_count, remaining = basket_count - count, remaining - probability
    return baskets


def generate_independent_items(rng: random.Random) -> Baskets:
    supports = (0.6, 0.6, 0.03, 0.03, 0.03, 0.03)
    probabilities = {
        items: math.prod(p if item in items else 1 - p for item, p in enumerate(supports))
        for size in range(1, 7)
        for items in itertools.combinations(range(6), size)
    }
    return _sample_baskets(rng, probabilities, 100_000)


def generate_draws(rng: random.Random, size: int, *, replaces: bool) -> Baskets:
    """Draw `size` items for each of a million baskets. Two items dominate."""

    def compute_probability(items: tuple[int, ...]) -> float:
        weights = [_DOMINANT_WEIGHTS[item] for item in items]
        return math.prod(
            weight / (1 if replaces else 1 - sum(weights[:index]))
            for index, weight in enumerate(weights)
        )

    draws = itertools.product(range(6), repeat=size)
    probabilities = {
        items: compute_probability(items) for items in draws if replaces or len(set(items)) == size
    }
    return _sample_baskets(rng, probabilities, 1_000_000)


def generate_loyal_customers(rng: random.Random, customer_count: int = 400) -> Baskets:
    """Each customer has three lasting favourites, and between one and hundreds of baskets."""
    baskets: Baskets = Counter()
    for customer in range(customer_count):
        favourites = rng.sample(range(30), 3)
        for _ in range(1 + int(rng.lognormvariate(2.5, 0.8))):
            items = {item for item in favourites if rng.random() < 0.7} | {rng.randrange(30)}
            baskets[customer, tuple(sorted(items))] += 1
    return baskets


def generate_substitutes(rng: random.Random) -> Baskets:
    """Add either item 100 or item 101 to half of the baskets of loyal customers."""
    baskets: Baskets = Counter()
    for customer, items in generate_loyal_customers(rng).elements():
        baskets[customer, items + rng.choice([(), (), (100,), (101,)])] += 1
    return baskets


NULL_GENERATORS: dict[str, Callable[[random.Random], Baskets]] = {
    "independent items, two dominant": generate_independent_items,
    "2 draws with replacement": partial(generate_draws, size=2, replaces=True),
    "2 draws without replacement": partial(generate_draws, size=2, replaces=False),
    "3 draws without replacement": partial(generate_draws, size=3, replaces=False),
    "loyal customers": generate_loyal_customers,
}


def find_pairs_by_seed(
    generate: Callable[[random.Random], Baskets],
    seeds: Iterable[int],
    *,
    uses_customers: bool = True,
) -> list[tuple[int, int, int]]:
    """Return (seed, item, other) for each finding. Each seed is a group, with its own test."""
    text = ";".join(
        f"{seed},{'' if customer is None else customer},{count},{' '.join(map(str, items))}"
        for seed in seeds
        for (customer, items), count in generate(random.Random(seed)).items()
    )
    with duckdb.connect() as con:
        con.execute("SET enable_progress_bar = false")
        con.execute(
            """
            CREATE TABLE sales AS
            SELECT tid, f[1]::INT AS seed, nullif(f[2], '')::INT AS customer_id,
              f[3]::INT AS times, unnest(string_split(f[4], ' '))::INT AS item
            FROM (
              SELECT row_number() OVER () AS tid, string_split(line, ',') AS f
              FROM unnest(string_split(?, ';')) AS lines(line)
            )
            """,
            [text],
        )
        customer = None if uses_customers else False
        pairs = apriori_sql.negative_pairs(
            "sales", con=con, by="seed", weight="times", customer=customer
        )
        return pairs.select("seed, item, other").fetchall()


def run_negative_calibration(seed_count: int = 100) -> None:
    """Print the share of runs with a false finding, and with the planted pair."""
    seeds = range(seed_count)
    print_header("Calibration of negative_pairs", ["Data", "Runs with a finding", "Target"])
    for name, generate in NULL_GENERATORS.items():
        run_count = len({seed for seed, *_ in find_pairs_by_seed(generate, seeds)})
        print_row(name, f"{run_count / seed_count:.0%}", "at most 5%")
    findings = find_pairs_by_seed(generate_substitutes, seeds)
    run_count = sum((seed, 100, 101) in findings for seed in seeds)
    print_row("planted substitutes", f"{run_count / seed_count:.0%}", "at least 95%")

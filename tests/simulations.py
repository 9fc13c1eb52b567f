"""Seeded shop data with known effects, for the tests of statements about chance."""

import random


def generate_unassociated_baskets(seed, basket_count=1500, item_count=25):
    """Return baskets of very different sizes, whose items are drawn independently of each other."""
    rng = random.Random(seed)
    weights = [1 / (rank + 2) for rank in range(item_count)]
    return [
        set(rng.choices(range(item_count), weights, k=1 + int(rng.lognormvariate(1.2, 1.0))))
        for _ in range(basket_count)
    ]


def generate_customer_baskets(seed, customer_count=60, baskets_each=30, item_count=40):
    """Return (customer, basket) pairs. Each customer has random, lasting favourites."""
    rng = random.Random(seed)
    rows = []
    for customer in range(customer_count):
        favourites = rng.sample(range(item_count), 4)
        for _ in range(baskets_each):
            basket = {item for item in favourites if rng.random() < 0.7}
            rows.append((customer, basket | {rng.randrange(item_count)}))
    return rows


def plant_pair(baskets, seed, share, pair=(100, 101)):
    """Add both items of `pair` to a random share of the baskets."""
    rng = random.Random(seed)
    for basket in baskets:
        if rng.random() < share:
            basket.update(pair)

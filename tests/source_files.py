"""Helpers that mine a file, for the tests in tests/sources."""

from helpers import FIXTURES, get_itemset_counts

from apriori_sql import mine

INPUTS = FIXTURES / "inputs"
# The itemsets of the baskets {tea, jam}, {tea, jam, egg} and {egg}, with `min_count=2`.
THREE_BASKET_COUNTS = {"tea": 2, "jam": 2, "egg": 2, "jamtea": 2}


def mine_file(directory, content, name="sales.csv", **options):
    """Mine a new file that contains `content`, or the file of that name in fixtures/inputs."""
    if isinstance(content, str) and "\n" not in content:
        path = INPUTS / content
    else:
        path = write_file(directory / name, content)
    return mine(path, **{"min_count": 1} | options)


def count_file_itemsets(directory, content, name="sales.csv", **options):
    return get_itemset_counts(mine_file(directory, content, name, **options).itemsets)


def write_file(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path

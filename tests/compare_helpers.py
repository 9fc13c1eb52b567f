"""Data and calls that the tests of `compare` share."""

from helpers import create_table_sql, fetch_records, join_items, parse_baskets
from surfaces import MacroSurface, SurfaceError

import apriori_sql
from apriori_sql import compare

# The rule a > b has a confidence of 0.8 in shop 1, and of 0 in shop 2.
CHANGED_BASKETS = {1: "ab " * 80 + "a " * 20, 2: "a " * 100 + "b " * 80}


def create_sales_sql(baskets_by_shop):
    rows = [
        (shop, *row) for shop, baskets in baskets_by_shop.items() for row in parse_baskets(baskets)
    ]
    return create_table_sql(rows, shop="INTEGER", tid="INTEGER", item="VARCHAR")


def run_compare(surface, part, setup, **options):
    if isinstance(surface, MacroSurface):
        macro_name = "compare" if part == "rules" else "compare_itemsets"
        return surface.call(macro_name, setup, "sales", by="shop", **options)
    try:
        con = surface.connect(setup)
        with compare("sales", con=con, tuning=surface.tuning, by="shop", **options) as result:
            return fetch_records(getattr(result, part))
    except apriori_sql.AprioriError as error:
        raise SurfaceError(str(error).replace("`", "")) from error


def format_pattern(row):
    if "itemset" in row:
        return join_items(row["itemset"])
    return f"{join_items(row['antecedent'])}>{join_items(row['consequent'])}"

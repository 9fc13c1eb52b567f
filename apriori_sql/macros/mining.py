"""`apriori_itemsets` and `apriori_rules`: the phases of mining/pipeline.py in one statement."""

import functools

from apriori_sql.macros.limits import RuleLimit
from apriori_sql.macros.load import load_transactions
from apriori_sql.macros.macro import (
    INPUT_PARAMETERS,
    SEARCH_CHECKS,
    Call,
    Macro,
    PartOf,
    choose_part,
)
from apriori_sql.macros.parameters import cast_to_text_list
from apriori_sql.macros.search import search_lattice
from apriori_sql.mining.load import MIN_CUSTOMERS_REQUIREMENT
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.mining import INCREMENTAL_VALUE_REQUIREMENT, Options
from apriori_sql.phases.context import Context
from apriori_sql.phases.encode import Transactions
from apriori_sql.phases.lattice import SearchResult, generate_itemsets
from apriori_sql.phases.lookup import read_item_values
from apriori_sql.phases.rules import generate_rules
from apriori_sql.sqlgen import Sql, Table

SEARCH_PARAMETERS = (
    *(*INPUT_PARAMETERS, "catalog", "min_support", "min_count", "min_length", "max_length"),
    *("containing", "across", "within", "target", "kind", "label", "value"),
    *("customer", "min_customers", "min_value"),
    *("strategy", "counter", "max_itemsets"),
)
RULE_PARAMETERS = (
    *("min_confidence", "min_lift", "min_improvement", "alpha", "productive", "non_redundant"),
    *("max_consequent", "antecedent_in", "consequent_in", "measures", "max_rules"),
    "null_model",
)
CUSTOMER_CHECK = (
    "min_customers IS NOT NULL AND customer IS NULL",
    MIN_CUSTOMERS_REQUIREMENT.replace("`", ""),
)
_INCREMENTAL_VALUE_CHECK = (
    f"list_contains({cast_to_text_list('measures')}, 'incremental_value') AND value IS NULL",
    INCREMENTAL_VALUE_REQUIREMENT.replace("`", ""),
)
IS_RULES_PART = Sql("(part = 'rules')")
# `min_value` is a threshold too.
(_LACKS_THRESHOLD, _THRESHOLD_MESSAGE), *_OTHER_CHECKS = SEARCH_CHECKS
_CHECKS = (
    (f"{_LACKS_THRESHOLD} AND min_value IS NULL", _THRESHOLD_MESSAGE),
    (
        "min_value IS NOT NULL AND value IS NULL",
        "min_value requires value, as in value := 'price'.",
    ),
    *_OTHER_CHECKS,
)


def mine_patterns(context: Context, tuning: Tuning, data: Transactions) -> dict[str, Table]:
    """Return the itemsets and the rules. DuckDB binds only the table that `part` selects."""
    lattice = search_lattice(context, tuning, data, for_rules=IS_RULES_PART)
    result = SearchResult(lattice, data, read_item_values(context, data))
    return {
        "itemsets": generate_itemsets(context, result),
        "rules": generate_rules(context, result, functools.partial(RuleLimit, context)).output,
    }


def _build_body(call: Call) -> Table:
    context, data = load_transactions(call.db, call.parameters, call.sources)
    return choose_part(call.db, mine_patterns(context, call.tuning, data))


_MINE = Macro(
    "apriori_mine",
    Options,
    (*SEARCH_PARAMETERS, *RULE_PARAMETERS),
    _build_body,
    ("source", "part"),
    (*_CHECKS, CUSTOMER_CHECK, _INCREMENTAL_VALUE_CHECK),
)
MACROS = (
    _MINE,
    PartOf("apriori_itemsets", _MINE, "itemsets", SEARCH_PARAMETERS),
    PartOf("apriori_rules", _MINE, "rules", _MINE.parameters),
)

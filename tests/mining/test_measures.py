"""The measures, compared with mlxtend, SciPy and their textbook definitions."""

import math
import random
from typing import NamedTuple

import duckdb
import oracle
import pandas as pd
import pytest
from helpers import create_table_sql, fetch_records
from mlxtend.frequent_patterns import apriori, association_rules
from random_cases import TYPES, generate_basket_items
from scipy import stats

from apriori_sql import mine, score
from apriori_sql.engines.duckdb import DuckDB
from apriori_sql.engines.workspace import Workspace
from apriori_sql.measures import (
    COUNT_DEPENDENT_MEASURE_NAMES,
    IMPROVEMENT,
    MEASURES_BY_NAME,
    NULL_MODEL_MEASURE_NAMES,
    render_measure_columns,
)
from apriori_sql.sqlgen import MaterializedTable, step

# The other measures depend on more than the rule's own counts.
SINGLE_RULE_MEASURES = [
    name for name in MEASURES_BY_NAME if name not in (IMPROVEMENT.name, *NULL_MODEL_MEASURE_NAMES)
]
BASKET_COUNT = 200


class RuleCounts(NamedTuple):
    count: int
    antecedent_count: int
    consequent_count: int
    basket_count: int


def compute_measures(*rules):
    """Evaluate the measures in SQL, and return one record for each `RuleCounts`."""
    db = Workspace(DuckDB(duckdb.connect()))
    values = ", ".join(f"({', '.join(f'{count}::BIGINT' for count in rule)})" for rule in rules)
    count_columns = ", ".join(RuleCounts._fields)
    input_rules = MaterializedTable(f"(FROM (VALUES {values}) AS t({count_columns}))")
    tested_rules = db.materialize(step.significance.fisher_test(rules=input_rules))
    measure_columns = ", ".join(render_measure_columns(db.dialect, SINGLE_RULE_MEASURES))
    select = f"SELECT {count_columns}, {measure_columns} FROM {tested_rules.name} AS rules"
    records = fetch_records(db.engine.create_relation(select))
    records_by_counts = {tuple(record.values())[:4]: record for record in records}
    return [records_by_counts[rule] for rule in rules]


def compute_entropy(*counts):
    return stats.entropy([float(count) for count in counts], base=2)


def compute_purity(probability):
    return probability**2 + (1 - probability) ** 2


def compute_expected_measures(rule):
    ac, a, c, n = rule  # the notation of the formulas in measures.py
    a_only, c_only, neither = a - ac, c - ac, n - a - c + ac
    table = [[ac, a_only], [c_only, neither]]
    float_table = [list(map(float, row)) for row in table]
    p_ac, p_a, p_c = ac / n, a / n, c / n
    confidence, confidence_without_a = ac / a, c_only / (n - a)
    odds_ratio = stats.contingency.odds_ratio(table, kind="sample").statistic
    chance_agreement = p_a * p_c + (1 - p_a) * (1 - p_c)
    split_purity = p_a * compute_purity(confidence)
    split_purity += (1 - p_a) * compute_purity(confidence_without_a)
    marginal_entropy = compute_entropy(a, n - a) + compute_entropy(c, n - c)
    return {
        "all_confidence": min(ac / a, ac / c),
        "max_confidence": max(ac / a, ac / c),
        "cosine": p_ac / math.sqrt(p_a * p_c),
        "imbalance": abs(p_a - p_c) / (p_a + p_c - p_ac),
        "phi": (p_ac - p_a * p_c) / math.sqrt(p_a * p_c * (1 - p_a) * (1 - p_c)),
        "chi_squared": stats.chi2_contingency(float_table, False).statistic,
        "odds_ratio": odds_ratio,
        "yule_q": (odds_ratio - 1) / (odds_ratio + 1),
        "yule_y": (odds_ratio**0.5 - 1) / (odds_ratio**0.5 + 1),
        "kappa": ((ac + neither) / n - chance_agreement) / (1 - chance_agreement),
        "added_value": confidence - p_c,
        "relative_risk": stats.contingency.relative_risk(ac, a, c_only, n - a).relative_risk,
        "laplace": (ac + 1) / (a + 2),
        "gini": split_purity - compute_purity(p_c),
        "j_measure": p_a * stats.entropy([confidence, 1 - confidence], [p_c, 1 - p_c], base=2),
        "mutual_information": marginal_entropy - compute_entropy(ac, a_only, c_only, neither),
        "log_likelihood": stats.chi2_contingency(float_table, False, "log-likelihood").statistic,
        "rule_power_factor": p_ac * confidence,
    }


def test_measures_match_scipy_and_the_definitions():
    rng = random.Random(0)
    rules = set()
    for _ in range(80):
        ac, a_only, c_only, neither = (rng.randint(1, 10 ** rng.randint(0, 4)) for _ in range(4))
        rules.add(RuleCounts(ac, ac + a_only, ac + c_only, ac + a_only + c_only + neither))
    for rule, record in zip(rules, compute_measures(*rules), strict=True):
        expected = compute_expected_measures(rule)
        actual = {name: record[name] for name in expected}
        assert actual == pytest.approx(expected, rel=1e-7, abs=1e-12)
        expected_p_value = stats.hypergeom.sf(
            rule.count - 1, rule.basket_count, rule.consequent_count, rule.antecedent_count
        )
        assert record["p_value"] == pytest.approx(expected_p_value, rel=1e-7, abs=1e-300)


def test_measures_are_accurate_for_billions_of_baskets():
    rule = RuleCounts(3, 4, 5, 9)
    unscaled, scaled = compute_measures(rule, RuleCounts(*(count * 10**9 for count in rule)))
    for name in set(SINGLE_RULE_MEASURES) - set(COUNT_DEPENDENT_MEASURE_NAMES):
        assert scaled[name] == pytest.approx(unscaled[name])
    assert scaled["chi_squared"] == pytest.approx(unscaled["chi_squared"] * 1e9)
    [nearly_independent] = compute_measures(
        RuleCounts(10**9 + 30000, 2 * 10**9, 2 * 10**9, 4 * 10**9)
    )
    normal_approximation = stats.norm.sf(30000 / math.sqrt(2.5e8))
    assert nearly_independent["p_value"] == pytest.approx(normal_approximation, rel=1e-3)


def test_undefined_measure_is_null_and_never_nan():
    rules = [
        RuleCounts(ac, a, c, n)
        for n in range(4)
        for a in range(n + 1)
        for c in range(n + 1)
        for ac in range(max(0, a + c - n), min(a, c) + 1)
    ]
    for rule, record in zip(rules, compute_measures(*rules), strict=True):
        assert record["p_value"] == pytest.approx(float(oracle.compute_fisher_p_value(*rule)))
        assert (record["conviction"] == math.inf) == (rule.count == rule.antecedent_count > 0)
        for name in set(SINGLE_RULE_MEASURES) - {"conviction"}:
            if record[name] is None:
                assert rule.count == 0 or MEASURES_BY_NAME[name].degenerate
            else:
                assert math.isfinite(record[name])


@pytest.fixture
def basket_items(con):
    """Random rows, which also replace the table `sales` of `con`."""
    rows = generate_basket_items(BASKET_COUNT, seed=5)
    con.execute(create_table_sql(rows, **TYPES))
    return rows


@pytest.mark.filterwarnings("ignore:invalid value encountered in divide")
def test_measures_match_mlxtend(con, basket_items):
    baskets = oracle.Oracle(basket_items, min_count=1).baskets.values()
    onehot = pd.DataFrame([{item: item in basket for item in "abcdefg"} for basket in baskets])
    # Half a basket below the count of 10, because mlxtend rounds at an exact threshold.
    itemsets = apriori(onehot, 9.5 / BASKET_COUNT, use_colnames=True)
    expected_rules = (
        association_rules(itemsets, min_threshold=0)
        .rename(columns=lambda name: name.replace(" ", "_"))
        .drop(columns="representativity")
    )
    measure_names = list(expected_rules.columns[2:])
    result = mine("sales", con=con, min_count=10, min_confidence=0, measures=measure_names)
    actual_rules = {
        (frozenset(rule["antecedent"]), frozenset(rule["consequent"])): rule
        for rule in fetch_records(result.rules)
    }
    assert len(actual_rules) == len(expected_rules) > 100
    for expected in expected_rules.to_dict("records"):
        actual = actual_rules[expected["antecedents"], expected["consequents"]]
        for name in measure_names:
            if actual[name] is not None:  # mlxtend returns 0 for an undefined measure
                assert actual[name] == pytest.approx(expected[name], abs=1e-9)


def test_improvement_matches_the_oracle(con, basket_items):
    reference = oracle.Oracle(basket_items, min_count=5)
    result = mine("sales", con=con, min_count=5, min_confidence=0.6, measures="improvement")
    rules = fetch_records(result.rules)
    assert rules
    for rule in rules:
        antecedent, consequent = frozenset(rule["antecedent"]), frozenset(rule["consequent"])
        consequent_support = rule["consequent_count"] / BASKET_COUNT
        baseline = max(reference.best_simpler(antecedent, consequent), consequent_support)
        assert rule["improvement"] == rule["confidence"] - baseline


def test_score_on_the_mined_data_reproduces_the_measures(con, basket_items):
    rules = mine("sales", con=con, min_count=20, by="shop", measures=SINGLE_RULE_MEASURES).rules
    scores = score(rules, "sales", by="shop", measures=SINGLE_RULE_MEASURES)
    assert scores.columns == rules.columns
    assert scores.order("ALL").fetchall() == rules.order("ALL").fetchall() != []


def test_random_noise_has_no_significant_rule(con):
    con.execute("""CREATE TABLE noise AS
        FROM range(10000) a(tid), range(1000) b(item) WHERE hash(tid * 1000 + item) % 1000 < 3""")
    assert len(mine("noise", con=con, min_count=3, min_confidence=0).rules) > 50
    assert len(mine("noise", con=con, min_count=3, alpha=0.05).rules) == 0

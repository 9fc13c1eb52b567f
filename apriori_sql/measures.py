"""The interestingness measures of a rule, each defined once over its 2x2 contingency table."""

from collections.abc import Iterable
from dataclasses import dataclass

from apriori_sql.sqlgen import Dialect, Sql

# The parameters of a formula: basket counts for a rule with antecedent A and consequent C.
_COUNT_EXPRESSIONS = {
    "ac": "rules.count",
    "a": "rules.antecedent_count",
    "c": "rules.consequent_count",
    "n": "rules.basket_count",
    "a_only": "rules.antecedent_count - rules.count",
    "c_only": "rules.consequent_count - rules.count",
    "neither": "rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count",
}


@dataclass(frozen=True)
class Measure:
    """A result column that is computed from a rule's counts."""

    name: str
    formula: str  # DuckDB SQL, with the keys of `_COUNT_EXPRESSIONS` as $parameters
    # A test compares these two descriptions with the table in docs/measures.md.
    range: str
    degenerate: str = ""  # the case in which the value is NULL or infinite

    def render_formula(self, dialect: Dialect) -> Sql:
        """Return the formula as an expression over the table alias `rules`."""
        return dialect.render_fragment(self.formula, **cast_counts_to_double(dialect))

    def render_compact_formula(self, dialect: Dialect) -> Sql:
        """Return the formula over an alias `t` with precomputed DOUBLE counts, such as `n_ac`."""
        count_columns = {name: Sql(f"t.n_{name}") for name in _COUNT_EXPRESSIONS}
        return dialect.render_fragment(self.formula.replace("rules.", "t."), **count_columns)


def cast_counts_to_double(dialect: Dialect) -> dict[str, Sql]:
    """Return the counts as DOUBLE, so that products cannot overflow and equal ones round alike."""
    return {
        name: Sql(f"CAST({expression} AS {dialect.double})")
        for name, expression in _COUNT_EXPRESSIONS.items()
    }


def _build_information_term(cell: str, row_total: str, column_total: str) -> str:
    """Return one cell's contribution to the mutual information, in bits."""
    ratio = f"{cell} * $n / ({row_total} * {column_total})"
    return f"CASE WHEN {cell} = 0 THEN 0 ELSE {cell} / $n * log2({ratio}) END"


_DETERMINANT = "($ac * $n - $a * $c)"  # of the contingency table; 0 if A and C are independent
_MARGIN_PRODUCT = "nullif($a * $c * ($n - $a) * ($n - $c), 0)"
_CONCORDANT = "$ac * $neither"
_DISCORDANT = "$a_only * $c_only"
_INFORMATION_WITH_A = (
    f"{_build_information_term('$ac', '$a', '$c')}"
    f" + {_build_information_term('$a_only', '$a', '($n - $c)')}"
)
_MUTUAL_INFORMATION = (
    f"{_INFORMATION_WITH_A}"
    f" + {_build_information_term('$c_only', '($n - $a)', '$c')}"
    f" + {_build_information_term('$neither', '($n - $a)', '($n - $c)')}"
)
_NULL_IF_A_UNIVERSAL = "NULL if the antecedent is in every basket"
_NULL_IF_EITHER_UNIVERSAL = "NULL if either side is in every basket"

LIFT = Measure("lift", "$ac * $n / nullif($a * $c, 0)", "0 to ∞")
STANDARD_MEASURES = (
    Measure("support", "$ac / nullif($n, 0)", "0 to 1"),
    Measure("confidence", "$ac / nullif($a, 0)", "0 to 1"),
    LIFT,
    Measure("leverage", f"{_DETERMINANT} / nullif($n * $n, 0)", "-0.25 to 0.25"),
    Measure(
        "conviction",
        "CASE WHEN $a = 0 THEN NULL WHEN $a_only = 0 THEN CAST('Infinity' AS DOUBLE)"
        " ELSE $a * ($n - $c) / ($n * $a_only) END",
        "0 to ∞",
        "infinity at confidence 1",
    ),
)
# These two formulas also read a column that a dedicated step adds to `rules`.
IMPROVEMENT = Measure(
    "improvement", "$ac / $a - greatest(rules.simpler_confidence, $c / $n)", "-1 to 1"
)
P_VALUE = Measure(
    "p_value", "CASE WHEN rules.log_p < -740 THEN 0 ELSE exp(rules.log_p) END", "0 to 1"
)
EXPECTED_COUNT = Measure("expected_count", "rules.expected_count", "0 to n")
ADJUSTED_LIFT = Measure("adjusted_lift", "$ac / nullif(rules.expected_count, 0)", "0 to ∞")
INCREMENTAL_VALUE = Measure(
    "incremental_value", "($ac - rules.expected_count) * rules.consequent_value / $ac", "-∞ to ∞"
)
OPTIONAL_MEASURES = (
    Measure("antecedent_support", "$a / nullif($n, 0)", "0 to 1"),
    Measure("consequent_support", "$c / nullif($n, 0)", "0 to 1"),
    Measure(
        "zhangs_metric",
        f"{_DETERMINANT} / nullif(greatest($ac * ($n - $a), $a * $c_only), 0)",
        "-1 to 1",
        _NULL_IF_A_UNIVERSAL,
    ),
    Measure("jaccard", "$ac / nullif($a + $c_only, 0)", "0 to 1"),
    Measure(
        "certainty",
        f"{_DETERMINANT} / nullif($a * ($n - $c), 0)",
        "-∞ to 1",
        "NULL if the consequent is in every basket",
    ),
    Measure("kulczynski", "($ac / nullif($a, 0) + $ac / nullif($c, 0)) / 2", "0 to 1"),
    Measure("all_confidence", "$ac / nullif(greatest($a, $c), 0)", "0 to 1"),
    Measure("max_confidence", "$ac / nullif(least($a, $c), 0)", "0 to 1"),
    Measure("cosine", "$ac / nullif(sqrt($a * $c), 0)", "0 to 1"),
    Measure("imbalance", "abs($a - $c) / nullif($a + $c_only, 0)", "0 to 1"),
    Measure(
        "phi", f"{_DETERMINANT} / sqrt({_MARGIN_PRODUCT})", "-1 to 1", _NULL_IF_EITHER_UNIVERSAL
    ),
    Measure(
        "chi_squared",
        f"$n * power({_DETERMINANT}, 2) / {_MARGIN_PRODUCT}",
        "0 to n",
        _NULL_IF_EITHER_UNIVERSAL,
    ),
    Measure(
        "odds_ratio",
        f"{_CONCORDANT} / nullif({_DISCORDANT}, 0)",
        "0 to ∞",
        "NULL if either side never occurs without the other side",
    ),
    Measure(
        "yule_q",
        f"({_CONCORDANT} - {_DISCORDANT}) / nullif({_CONCORDANT} + {_DISCORDANT}, 0)",
        "-1 to 1",
        _NULL_IF_EITHER_UNIVERSAL,
    ),
    Measure(
        "yule_y",
        f"(sqrt({_CONCORDANT}) - sqrt({_DISCORDANT}))"
        f" / nullif(sqrt({_CONCORDANT}) + sqrt({_DISCORDANT}), 0)",
        "-1 to 1",
        _NULL_IF_EITHER_UNIVERSAL,
    ),
    Measure(
        "kappa",
        f"2 * {_DETERMINANT} / nullif($a * ($n - $c) + $c * ($n - $a), 0)",
        "-1 to 1",
        "NULL if both sides are in every basket",
    ),
    Measure("added_value", f"{_DETERMINANT} / nullif($a * $n, 0)", "-1 to 1"),
    Measure(
        "relative_risk",
        "$ac * ($n - $a) / nullif($a * $c_only, 0)",
        "0 to ∞",
        "NULL if the consequent never occurs without the other side",
    ),
    Measure("laplace", "($ac + 1) / ($a + 2)", "0 to 1"),
    Measure(
        "gini",
        f"2 * power({_DETERMINANT} / nullif($n, 0), 2) / nullif($a * ($n - $a), 0)",
        "0 to 0.5",
        _NULL_IF_A_UNIVERSAL,
    ),
    Measure("j_measure", _INFORMATION_WITH_A, "0 to 0.531 bits"),
    Measure("mutual_information", _MUTUAL_INFORMATION, "0 to 1 bit"),
    Measure(
        "log_likelihood",
        f"greatest(0, 2 * ln(CAST(2 AS DOUBLE)) * $n * ({_MUTUAL_INFORMATION}))",
        "0 to ∞",
    ),
    Measure("rule_power_factor", "$ac * $ac / nullif($a * $n, 0)", "0 to 1"),
    IMPROVEMENT,
    P_VALUE,
    EXPECTED_COUNT,
    ADJUSTED_LIFT,
    INCREMENTAL_VALUE,
)
MEASURES_BY_NAME = {measure.name: measure for measure in STANDARD_MEASURES + OPTIONAL_MEASURES}

# Measures that are large for negative as well as positive association.
UNSIGNED_MEASURE_NAMES = (
    "chi_squared",
    "gini",
    "j_measure",
    "mutual_information",
    "log_likelihood",
)
# Measures that depend on the basket count, and so cannot be derived from supports alone.
COUNT_DEPENDENT_MEASURE_NAMES = ("chi_squared", "laplace", "log_likelihood", "p_value")
# Measures that depend on the null model.
NULL_MODEL_MEASURE_NAMES = (EXPECTED_COUNT.name, ADJUSTED_LIFT.name, INCREMENTAL_VALUE.name)
# Setting one of these threshold options adds the measure's column to the result.
IMPLIED_BY_OPTION = {"min_improvement": IMPROVEMENT.name, "alpha": P_VALUE.name}
# Reserved names, which a `by` column must not have.
RESULT_COLUMNS = {
    *("itemset", "length", "count", "antecedent", "consequent", "antecedent_count"),
    *("consequent_count", "itemset_labels", "antecedent_labels", "consequent_labels", "value"),
    "customer_count",
    *MEASURES_BY_NAME,
}


def render_measure_columns(dialect: Dialect, extra_names: Iterable[str] = ()) -> list[str]:
    """Return SELECT expressions over `rules` for the standard measures and for `extra_names`."""
    names = dict.fromkeys([*(measure.name for measure in STANDARD_MEASURES), *extra_names])
    return [f"{MEASURES_BY_NAME[name].render_formula(dialect)} AS {name}" for name in names]

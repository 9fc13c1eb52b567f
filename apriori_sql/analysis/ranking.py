"""Rank rules by the measure that `rank_by` names, for `recommend`, `evaluate` and `related`.

In a macro, `rank_by` is SQL, so the formula is selected when the statement is bound.
"""

import dataclasses
from collections.abc import Mapping

from apriori_sql import measures
from apriori_sql.options.value_types import build_choice_type
from apriori_sql.sqlgen import (
    Builder,
    Condition,
    CtePipeline,
    DeferredColumns,
    MaterializedTable,
    Sql,
    Table,
    Value,
    any_of,
    is_equal,
    join_with_commas,
    step,
)

RANK_BY_TYPE = dataclasses.replace(build_choice_type(*measures.MEASURES_BY_NAME), metavar="MEASURE")
# The measures that a result contains for any `rank_by`.
BASE_MEASURES = ("confidence", "lift")


def add_rank_scores(
    db: Builder,
    rules: Table,
    rank_by: str,
    formula_overrides: Mapping[str, str],
    known_measure: str = "NULL",
) -> Table:
    """Add the columns `measure` and `rank_score`. The best rule has the highest `rank_score`.

    `formula_overrides` replaces the formulas of some measures with SQL over the rules, as `t`.
    `known_measure` is such SQL too, and takes precedence where it is not NULL.
    """
    ranks_by_p_value = is_equal(rank_by, measures.P_VALUE.name)
    tested_rules = db.apply_if(
        ranks_by_p_value, lambda: step.significance.fisher_test(rules=db.materialize(rules)), rules
    )
    measured_rules: Table = step.analysis.rules_with_measure(
        rules=tested_rules,
        counts_as_doubles=join_with_commas(
            f"{sql} AS n_{name}" for name, sql in measures.cast_counts_to_double(db.dialect).items()
        ),
        known_measure=Sql(known_measure),
        measure=_build_measure_formula(db, rank_by, formula_overrides),
    )
    if isinstance(db, CtePipeline):  # A named CTE keeps a single copy of the formulas in a macro.
        measured_rules = MaterializedTable(db.get_name(measured_rules))
    return db.apply_if(
        ranks_by_p_value,
        lambda: step.analysis.rank_score_by_p_value(rules=measured_rules),
        step.analysis.rank_score_by_measure(
            rules=measured_rules, is_unsigned=is_one_of(rank_by, measures.UNSIGNED_MEASURE_NAMES)
        ),
    )


def build_measure_column(rank_by: str, table_alias: str) -> Value:
    """Select the column `measure` under the name `rank_by`, unless that is a base measure."""
    if isinstance(rank_by, Sql):
        column = f"'{table_alias}.measure AS ' || {rank_by}"
        return DeferredColumns(f"CASE WHEN {rank_by} NOT IN {BASE_MEASURES} THEN {column} END")
    return Sql("" if rank_by in BASE_MEASURES else f"{table_alias}.measure AS {rank_by}")


def build_null_model_formula(db: Builder, rank_by: str) -> Value:
    """Return the formula of `rank_by`, a measure of the null model, over the alias `rules`."""
    formulas = {
        name: measures.MEASURES_BY_NAME[name].render_formula(db.dialect)
        for name in measures.NULL_MODEL_MEASURE_NAMES
    }
    return _select_formula(db, rank_by, formulas)


def is_one_of(rank_by: str, measure_names: tuple[str, ...]) -> Condition:
    return any_of(*(is_equal(rank_by, name) for name in measure_names))


def _build_measure_formula(
    db: Builder, rank_by: str, formula_overrides: Mapping[str, str]
) -> Value:
    def get_formula(name: str) -> Sql:
        if name in formula_overrides:
            return Sql(formula_overrides[name])
        return measures.MEASURES_BY_NAME[name].render_compact_formula(db.dialect)

    names = measures.MEASURES_BY_NAME if isinstance(rank_by, Sql) else [rank_by]
    return _select_formula(db, rank_by, {name: get_formula(name) for name in names})


def _select_formula(db: Builder, rank_by: str, formulas: Mapping[str, Sql]) -> Value:
    if not isinstance(rank_by, Sql):
        return formulas[rank_by]
    entries = join_with_commas(
        f"'{name}': {db.dialect.format_literal(str(formula))}" for name, formula in formulas.items()
    )
    return DeferredColumns(f"MAP {{{entries}}}[{rank_by}]")

"""Generate SQL statements from the step files under sql/. This package executes nothing.

steps.py      loads a step file and binds its input tables and `$parameters`
values.py     the parameter values, and operators that accept Python values or SQL
dialect.py    translates steps to an engine's SQL, and composes them into a statement
builder.py    the interface through which a phase runs its steps
unroll.py     runs a recursive step on an engine without recursive CTEs
"""

from apriori_sql.sqlgen.builder import ABSENT, Builder, CtePipeline
from apriori_sql.sqlgen.dialect import Dialect
from apriori_sql.sqlgen.steps import MaterializedTable, Query, Step, Table, Union, step, union_all
from apriori_sql.sqlgen.values import (
    Argument,
    Condition,
    DeferredColumns,
    Sql,
    TextList,
    Value,
    add_values,
    all_of,
    any_of,
    columns_if,
    if_else,
    is_equal,
    is_greater,
    is_set,
    join_with_commas,
    negate_condition,
    split_name,
)

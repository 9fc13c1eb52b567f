"""Steps, and immutable handles for their input and output tables.

A step is one SELECT in DuckDB's dialect, in a file under sql/. Each table that the SELECT reads and
does not define is an input, and each `$name` is a parameter. Calling the step binds both:

    query = step.sqlgen.filter_rows(input_rows=rules, condition=Sql("input_rows.lift > 1"))

The resulting `Query` is a `Table`, so it can be the input of another step.

A step may call functions that no engine has, such as `item_hash` and `number_in_order`. They are
templates, in dialect.py and in each engine's `Dialect`.

A bit mask consists of one or more 64-bit words. A step that uses masks is written for one word,
and takes the word count in the implicit parameter `words`. When the step is parsed:

- an expression in SELECT, GROUP BY or ORDER BY that has a name ending in `_0` is repeated for each
  word, with the suffixes `_0`, `_1` and so on, and with `$word` replaced by the word's index;
- `any_word(x)` becomes the bitwise OR of `x` over all words, and `sum_words(x)` the sum.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from apriori_sql.sqlgen.values import Value

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
# sql/ is inside the package in a wheel, and beside the package in a checkout.
SQL_DIRECTORY = (
    _PACKAGE_DIRECTORY / "sql"
    if (_PACKAGE_DIRECTORY / "sql").is_dir()
    else _PACKAGE_DIRECTORY.parent / "sql"
)

_HEADER_COMMENT = re.compile(r"\A(--.*\n)+")
_WORD_SUFFIX = "_0"
_WORD_REDUCERS = {"any_word": exp.BitwiseOr, "sum_words": exp.Add}


@dataclass(frozen=True, eq=False)
class MaterializedTable:
    """A table, view or CTE that already exists. `name` is any SQL that can follow FROM."""

    name: str
    inputs = ()


@dataclass(frozen=True, eq=False)
class Query:
    """A bound step. Unless materialized, it is inlined in each statement that reads it."""

    step: Step
    tables: Mapping[str, Table]
    values: Mapping[str, Value]

    @property
    def inputs(self) -> list[Table]:
        """The input tables, with one entry per reference in the step's SQL."""
        return [self.tables[name] for name in parse_signature(self.step.text).table_names]


@dataclass(frozen=True, eq=False)
class Union:
    """The UNION ALL of `inputs`. With `by_name` (DuckDB only), their columns may differ."""

    inputs: tuple[Table, ...]
    by_name: bool = False


Table = MaterializedTable | Query | Union  # isinstance does not accept a `type` alias


def union_all(*tables: Table) -> Table:
    return tables[0] if len(tables) == 1 else Union(tables)


def list_steps(table: Table) -> tuple[Step, ...]:
    """Return the distinct steps that the statement for `table` executes."""
    own_steps = [table.step] if isinstance(table, Query) else []
    input_steps = itertools.chain.from_iterable(map(list_steps, set(table.inputs)))
    return tuple(dict.fromkeys([*input_steps, *own_steps]))


@dataclass(frozen=True)
class Step:
    """One SELECT. `file` is its path relative to sql/, without the extension."""

    file: str
    inline_sql: str = ""  # if set, replaces the contents of the file

    def __call__(self, defaults: object = None, /, **arguments: Table | Value) -> Query:
        """Bind the input tables and parameters by name.

        A parameter that is not in `arguments` takes the attribute of `defaults` with the same name.
        """
        table_names, parameter_names = parse_signature(self.text)
        tables = {name: value for name, value in arguments.items() if isinstance(value, Table)}
        values = {name: value for name, value in arguments.items() if not isinstance(value, Table)}
        default_values = {
            name: getattr(defaults, name)
            for name in parameter_names - values.keys()
            if hasattr(defaults, name)
        }
        required_names = parameter_names - default_values.keys()
        if tables.keys() != set(table_names) or values.keys() != required_names:
            raise TypeError(
                f"{self.file}.sql expects the tables {sorted(set(table_names))} and the parameters "
                f"{sorted(required_names)}, but received {sorted(tables)} and {sorted(values)}."
            )
        return Query(self, tables, default_values | values)

    @property
    def name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def text(self) -> str:
        return self.inline_sql or _read_step_file(self.file)

    @property
    def comment(self) -> str:
        """The header comment, which describes one output row."""
        lines = self.text.splitlines(keepends=True)
        return "".join(itertools.takewhile(lambda line: line.startswith("--"), lines))

    def get_column_names(self, word_count: int = 1) -> list[str]:
        """Return the output columns, for masks of `word_count` words."""
        tree = parse_sql(self.text, word_count)
        assert isinstance(tree, exp.Query)
        return list(tree.named_selects)


@dataclass(frozen=True)
class _StepDirectory:
    _directory_name: str

    def __getattr__(self, step_name: str) -> Step:
        return Step(f"{self._directory_name}/{step_name}")


class _StepNamespace:
    def __getattr__(self, directory_name: str) -> _StepDirectory:
        return _StepDirectory(directory_name)


# `step.sqlgen.filter_rows` is the file sql/sqlgen/filter_rows.sql. A type checker cannot verify
# these references, so a test compares them with the files.
step = _StepNamespace()


@functools.cache
def _read_step_file(file: str) -> str:
    return (SQL_DIRECTORY / f"{file}.sql").read_text(encoding="utf-8")


class StepSignature(NamedTuple):
    table_names: tuple[str, ...]  # one entry per reference
    parameter_names: frozenset[str]


@functools.cache
def parse_signature(sql: str) -> StepSignature:
    tree = parse_sql(sql, 1)
    parameter_names = {placeholder.name for placeholder in tree.find_all(exp.Placeholder)}
    if _WORD_SUFFIX in sql and any(map(_is_word_identifier, tree.walk())):
        parameter_names.add("words")
    table_names = tuple(table.name for table in find_input_tables(tree))
    return StepSignature(table_names, frozenset(parameter_names))


@functools.cache
def parse_sql(sql: str, word_count: int) -> exp.Expr:
    """Parse a step and expand its masks. The tree is cached, so copy it before modifying it."""
    # The tokenizer reads comments one character at a time.
    tree = sqlglot.parse_one(_HEADER_COMMENT.sub("", sql), read="duckdb")
    if _WORD_SUFFIX in sql:
        _expand_mask_words(tree, word_count)
    return tree


def find_input_tables(tree: exp.Expr) -> list[exp.Table]:
    """Return the table references in `tree`, except references to its own CTEs."""
    cte_names = {cte.alias for cte in tree.find_all(exp.CTE)}
    return [
        table
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and table.name not in cte_names
    ]


def _expand_mask_words(tree: exp.Expr, word_count: int) -> None:
    """Rewrite `tree` in place for masks of `word_count` words; see the module docstring."""

    def copy_per_word(node: exp.Expr) -> Iterator[exp.Expr]:
        return (_copy_for_word(node, word_index) for word_index in range(word_count))

    calls = [call for call in tree.find_all(exp.Anonymous) if call.name.lower() in _WORD_REDUCERS]
    reduction_ids = set()
    for call in calls:
        operator = _WORD_REDUCERS[call.name.lower()]
        first_term, *other_terms = (
            exp.Paren(this=term) for term in copy_per_word(call.expressions[0])
        )
        reduction: exp.Expr = first_term
        for term in other_terms:
            reduction = operator(this=reduction, expression=term)
        reduction_ids.add(id(call.replace(exp.Paren(this=reduction))))

    def is_expanded_separately(node: exp.Expr) -> bool:
        return id(node) in reduction_ids or isinstance(node, exp.Select)

    for clause in list(tree.find_all(exp.Select, exp.Group, exp.Order)):
        expressions: list[exp.Expr] = []
        for expression in clause.expressions:
            if any(map(_is_word_identifier, expression.walk(prune=is_expanded_separately))):
                expressions.extend(copy_per_word(expression))
            else:
                expressions.append(expression)
        clause.set("expressions", expressions)


def _is_word_identifier(node: exp.Expr) -> bool:
    return isinstance(node, exp.Identifier) and node.name.endswith(_WORD_SUFFIX)


def _copy_for_word(expression: exp.Expr, word_index: int) -> exp.Expr:
    def substitute_index(node: exp.Expr) -> exp.Expr:
        if _is_word_identifier(node):
            return exp.to_identifier(f"{node.name.removesuffix(_WORD_SUFFIX)}_{word_index}")
        if isinstance(node, exp.Placeholder) and node.name == "word":
            return exp.Literal.number(word_index)
        return node

    return expression.transform(substitute_index)

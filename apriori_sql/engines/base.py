"""The interface that every database engine implements, and the checks that precede a save."""

import contextlib
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from apriori_sql.errors import EngineError, SaveError
from apriori_sql.sqlgen import Dialect, Sql, join_with_commas

Row = tuple[Any, ...]
TableName = tuple[str, ...]

# Each result type, with columns that identify it when they appear in this order. The `by` and tid
# columns may precede them, and label columns may lie between them. Matches come last, because
# itemsets and rules have their columns too.
_RESULT_SIGNATURES = (
    ("comparisons", "count baseline_count p_value"),
    ("itemsets or rules", "itemset count support"),
    ("itemsets or rules", "antecedent consequent count antecedent_count"),
    ("itemsets or rules", "sequence length steps count"),
    ("recommendations", "rank confidence lift antecedent"),
    ("evaluations", "baskets hits hit_rate"),
    ("related items", "item rank related"),
    ("negative pairs", "item other count expected"),
    ("matches", "itemset"),
    ("matches", "antecedent consequent"),
)
# The columns that only some results of a type have, apart from those of itemsets and rules.
_OPTIONAL_COLUMNS = (
    *("sequence", "sequence_labels", "steps", "item_label", "related_label", "other_label"),
    *("baseline_antecedent_count", "baseline_confidence", "baseline_support", "baseline_value"),
    *("customer_count", "difference", "ratio"),
)


class MissingTableError(EngineError):
    """A statement names a table or schema that does not exist."""


class SaveTarget(NamedTuple):
    """A permanent table to create or replace with the rows of `select`."""

    name: TableName
    select: str
    exists: bool


class Engine(ABC):
    """One database connection. Methods raise `EngineError` when a statement fails.

    Column types use DuckDB's type names on every engine.
    """

    name: str
    dialect: Dialect
    # Whether results must be downloaded into a local DuckDB to be read.
    is_remote = False
    # If false, each iteration of a recursive step is materialized as a table.
    supports_recursive_cte = True
    # Whether lists can be nested, as an itemset requires when its items are lists.
    supports_nested_lists = True
    # Whether `number_in_order` leaves gaps, as it must when no single worker sees all rows.
    numbers_with_gaps = False
    # Multiplies the row limit of a partition, which is tuned for a single machine.
    capacity_factor = 1

    # Connection and transactions

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    def open_session(self) -> contextlib.AbstractContextManager[object]:
        """Return a reentrant context that encloses all statements of one public API call."""
        return contextlib.nullcontext()

    def open_snapshot(self) -> contextlib.AbstractContextManager[object]:
        """Return a context in which all statements see the same rows of a base table."""
        raise NotImplementedError

    def has_abortable_transaction(self) -> bool:
        """Return whether a failed statement would abort a transaction that the caller opened."""
        return False

    @functools.cached_property
    def thread_count(self) -> int | None:
        """How many UNION ALL branches run in parallel, or None if branching adds no parallelism."""
        return None

    @functools.cached_property
    def memory_limit(self) -> int | None:
        """The bytes available to an aggregate of lists, or None if that aggregate can spill."""
        return None

    @property
    def max_perfect_hash_slots(self) -> int:
        """The largest `slot_count` for `allow_perfect_hash`; 0 without perfect hash tables."""
        return 0

    def allow_perfect_hash(self, slot_count: int) -> contextlib.AbstractContextManager[object]:
        """Return a context in which GROUP BY may use an array for keys below `slot_count`."""
        return contextlib.nullcontext()

    # Statements

    @abstractmethod
    def execute(self, statement: str) -> int | None:
        """Run `statement`. Return the number of written rows, if the engine reports it."""

    @abstractmethod
    def fetch_rows(self, select: str) -> list[Row]: ...

    @abstractmethod
    def get_column_types(self, select: str) -> dict[str, str]:
        """Return the type of each column by name. A failure never aborts an open transaction."""

    # Work tables

    def render_create_table(self, name: str, select: str) -> str:
        return f"CREATE TEMP TABLE {name} AS\n{select}"

    def render_drop_table(self, name: str) -> str:
        return f"DROP TABLE IF EXISTS {name}"

    def create_table(self, name: str, select: str) -> int | None:
        return self.execute(self.render_create_table(name, select))

    def drop_table(self, name: str) -> None:
        self.execute(self.render_drop_table(name))

    def hint_rows(self, table: str, row_count: int) -> None:  # noqa: B027
        """Record that the lists in the work table `table` unnest into `row_count` rows."""

    def declare_json_type(self, table: str, column: str, sql_type: str) -> None:  # noqa: B027
        """Record that a JSON column of a work table encodes lists of type `sql_type`."""

    # Python objects as input and output

    def can_register(self, data: object) -> bool:
        """Return whether `register_table` accepts `data` without conversion to a relation."""
        return True

    @abstractmethod
    def register_table(self, name: str, data: Any) -> Callable[[], None]:
        """Expose a Python object as the table `name`. Return a function that unregisters it."""

    @property
    def local(self) -> Engine:
        """The DuckDB engine in which results are read."""
        return self

    def copy_to_local(self, table: str) -> str:
        """Make a work table readable in `local`, and return its name there."""
        return table

    def create_relation(self, select: str) -> Any:
        """Return `select` as a lazy DuckDB relation."""
        raise NotImplementedError

    # Catalog

    def is_base_table(self, table: str) -> bool:
        """Return whether `table` is a stored table, whose rows `open_snapshot` keeps stable."""
        return False

    def list_tables(self) -> list[Row]:
        """Return the database, schema and name of every table and view."""
        return self.fetch_rows(
            "SELECT table_catalog, table_schema, table_name FROM information_schema.tables "
            "WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"
        )

    def list_view_definitions(self) -> list[Row]:
        """Return the name and SQL of each view, on an engine whose views can read local files."""
        return []

    def normalize_identifier(self, name: str) -> str:
        """Return an unquoted part of a table name as the engine resolves it."""
        return name

    # Saving results

    @abstractmethod
    def resolve_target(self, name: str) -> tuple[TableName, str | None]:
        """Return the qualified name for a new table `name`, and its table type if it exists."""

    @abstractmethod
    def write_tables(self, targets: Sequence[SaveTarget]) -> None:
        """Write all targets, or none of them."""

    def save(
        self,
        selects: Sequence[tuple[str, str]],
        replace: bool,
        has_baskets: bool,
        result_columns: Collection[str] = (),
    ) -> None:
        """Save each (name, select) as a table. Only a result of the same type can be replaced.

        All checks precede the first write, because a failed statement could abort the caller's
        transaction.

        result_columns: The column names of itemsets and rules, which a replacement may drop.
        """
        targets: dict[TableName, SaveTarget] = {}
        for name, select in selects:
            qualified_name, table_type = self.resolve_target(name)
            lowercase_name = tuple(part.lower() for part in qualified_name)
            if lowercase_name in targets:
                raise SaveError(f"Itemsets and rules cannot both be saved as {name!r}.")
            if table_type == "VIEW":
                raise SaveError(f"{name!r} is a view; save the result under another name.")
            target = SaveTarget(qualified_name, select, exists=bool(table_type))
            if target.exists:
                self._check_replaceable(name, target, replace, has_baskets)
                self._check_user_columns(name, target, result_columns)
            targets[lowercase_name] = target
        self.write_tables(list(targets.values()))

    def _check_replaceable(
        self, name: str, target: SaveTarget, replace: bool, has_baskets: bool
    ) -> None:
        table = self.dialect.quote_identifier(*target.name)
        existing_type, _ = _detect_result_type(self.get_column_types(f"SELECT * FROM {table}"))
        result_type, _ = _detect_result_type(self.get_column_types(target.select))
        if not result_type or existing_type != result_type:
            raise SaveError(
                f"The table {name!r} exists and holds no saved {result_type or 'result'}, so it "
                "is never replaced; choose another name."
            )
        if not has_baskets:
            raise SaveError(f"No basket was read, so {name!r} was not replaced; check the source.")
        if not replace:
            raise SaveError(f"The table {name!r} exists; choose another name, or pass `replace`.")

    def _check_user_columns(
        self, name: str, target: SaveTarget, result_columns: Collection[str]
    ) -> None:
        """Raise if the existing table has a column that no result has, apart from `by` and tid."""
        table = self.dialect.quote_identifier(*target.name)
        old_columns = list(self.get_column_types(f"SELECT * FROM {table}"))
        new_columns = map(str.lower, self.get_column_types(target.select))
        known_columns = {*new_columns, *result_columns, *_OPTIONAL_COLUMNS}
        _, signature_index = _detect_result_type(old_columns)
        user_columns = [
            column
            for column in old_columns[signature_index:]
            if column.lower() not in known_columns
        ]
        if user_columns:
            raise SaveError(
                f"Replacing {name!r} would lose columns that are not part of the result: "
                f"{', '.join(map(repr, user_columns))}. Move them to another table, or choose "
                "another name."
            )

    # Engine-specific SQL expressions

    def render_sortable_item(self, value: Sql, sql_type: str) -> Sql:
        """Return the item expression `value` in a form that sorts as it does in DuckDB."""
        return value

    def render_key(self, columns: Mapping[str, Sql]) -> Sql:
        """Pack `columns` into one composite key for grouping and joining, in which NULLs match."""
        fields = (
            f"{self.dialect.quote_identifier(name)} := {sql}" for name, sql in columns.items()
        )
        return Sql(f"struct_pack({join_with_commas(fields)})")

    def render_key_field(self, key: str, name: str, sql_type: str) -> Sql:
        """Extract the column `name` from a composite key."""
        return Sql(f"struct_extract({key}, {self.dialect.format_literal(name)})")

    def render_key_columns(self, key: str, columns: Iterable[tuple[str, str]]) -> Sql:
        """Return a SELECT list that extracts each (name, type) from a composite key."""
        return join_with_commas(
            f"{self.render_key_field(key, name, sql_type)} AS {self.dialect.quote_identifier(name)}"
            for name, sql_type in columns
        )


def build_shadowing_error(name: str) -> SaveError:
    return SaveError(f"A temporary table or view would shadow {name!r}; choose another name.")


def build_changed_columns_error(table: TableName, difference: str) -> SaveError:
    return SaveError(
        f"The table {'.'.join(table)!r} would have to be recreated for the result's columns, "
        f"{difference}. Alter or drop the table first, or choose another name."
    )


def _detect_result_type(columns: Iterable[str]) -> tuple[str | None, int]:
    """Return the type of result that has `columns`, and the index at which its signature starts.

    The type is None for any other table.
    """
    names = [name.lower() for name in columns]
    for result_type, signature in _RESULT_SIGNATURES:
        remaining_names = iter(names)  # `in` consumes the iterator, which enforces the order
        if all(name in remaining_names for name in signature.split()):
            return result_type, names.index(signature.split()[0])
    return None, 0

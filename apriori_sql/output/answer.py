"""`Answer`: a handle to one result table, with its sort order and its export methods."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyRelation

from apriori_sql.engines.base import Engine, Row
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import EngineError, OptionError, SaveError
from apriori_sql.measures import MEASURES_BY_NAME, RESULT_COLUMNS
from apriori_sql.output.display import fetch_display_rows
from apriori_sql.output.export import (
    Sides,
    check_sides,
    copy_to_file,
    fetch_dataframe,
    find_label_columns,
    flatten_lists,
    infer_file_format,
    replace_atomically,
)
from apriori_sql.sources.cells import is_numeric
from apriori_sql.sources.source import Origin, match_names
from apriori_sql.sqlgen import Dialect, MaterializedTable, join_with_commas

# The numeric columns in which a lower value is better.
_ASCENDING_COLUMNS = ("p_value", "rank")
# A preview partitions only this many extra rules by itemset. Millions would take seconds.
_MAX_PREVIEW_CANDIDATES = 50_000


@dataclass(frozen=True)
class SortOrder:
    """The default order of a result table.

    A sort key is a column name with an optional suffix :asc or :desc. Without a suffix, the best
    value comes first.
    """

    default_keys: tuple[str, ...]  # replaced by the user's `sort`, if there is one
    tiebreakers: tuple[str, ...]  # columns that always follow, in ascending order

    def prepend_groups(self, group_columns: Collection[str]) -> SortOrder:
        """Return the order that sorts by `group_columns` first."""
        return SortOrder(
            (*(f"{name}:asc" for name in group_columns), *self.default_keys),
            (*group_columns, *self.tiebreakers),
        )

    def build_select(self, engine: Engine, table_name: str, sort: tuple[str, ...]) -> str:
        select = f"SELECT * FROM {table_name}"
        order_by = self._build_order_by(engine.dialect, engine.get_column_types(select), sort)
        return f"{select} ORDER BY {order_by}"

    def build_preview_select(
        self, engine: Engine, table_name: str, sort: tuple[str, ...], max_rows: int
    ) -> str:
        """Return a DuckDB SELECT of the first `max_rows` rows to display.

        Unless `sort` is set, phi replaces leverage as a sort key, because leverage favors popular
        items. The rules of one itemset are largely redundant, so the best rule of every itemset
        then precedes all other rules.
        """
        dialect = engine.dialect
        column_types = engine.get_column_types(f"SELECT * FROM {table_name}")
        has_rules = {"antecedent", "consequent", "confidence"} <= column_types.keys()
        has_sequences = column_types.get("antecedent", "").endswith("[][]")
        if sort or has_sequences or not has_rules:
            return f"{self.build_select(engine, table_name, sort)} LIMIT {int(max_rows)}"
        keys = tuple("phi" if key == "leverage" else key for key in self.default_keys)
        if "phi" in keys and "phi" not in column_types:
            table_name = f"({_build_select_with_phi(dialect, table_name)})"
            column_types = {**column_types, "phi": "DOUBLE"}
        order = dataclasses.replace(self, default_keys=keys)
        sorted_select = order.build_select(engine, table_name, ())
        group_columns = itertools.takewhile(lambda name: name != "antecedent", column_types)
        itemset_key = join_with_commas(
            [*map(dialect.quote_identifier, group_columns), "list_sort(antecedent || consequent)"]
        )
        rank_order = order._build_order_by(dialect, column_types, (*keys, "confidence"))
        return (
            f"SELECT * FROM ({sorted_select} LIMIT {int(max_rows) + _MAX_PREVIEW_CANDIDATES}) "
            f"ORDER BY row_number() OVER (PARTITION BY {itemset_key} ORDER BY {rank_order}) > 1 "
            f"ASC, {order._build_order_by(dialect, column_types, ())} LIMIT {int(max_rows)}"
        )

    def _build_order_by(
        self, dialect: Dialect, column_types: Mapping[str, str], sort: tuple[str, ...]
    ) -> str:
        directions: dict[str, str] = {}
        for key in (*(sort or self.default_keys), *(f"{name}:asc" for name in self.tiebreakers)):
            name, direction = _parse_sort_key(key, column_types)
            directions.setdefault(name, direction)
        return join_with_commas(
            f"{dialect.quote_identifier(name)} {direction} NULLS LAST"
            for name, direction in directions.items()
        )


def _build_select_with_phi(dialect: Dialect, table_name: str) -> str:
    phi = MEASURES_BY_NAME["phi"].render_formula(dialect)
    rules = f"SELECT *, round(count / nullif(support, 0)) AS basket_count FROM {table_name}"
    return f"SELECT * EXCLUDE (basket_count), {phi} AS phi FROM ({rules}) AS rules"


def _parse_sort_key(key: str, column_types: Mapping[str, str]) -> tuple[str, str]:
    """Return the column name and the SQL direction of a sort key."""
    requested_name, _, direction = key.rpartition(":")
    if direction not in ("asc", "desc"):
        requested_name, direction = key, ""
    name = next(iter(match_names(requested_name, column_types)), None)
    if name is None:
        raise OptionError(
            f"Unknown `sort` column {requested_name!r}; choose from {', '.join(column_types)}."
        )
    if direction:
        return name, direction.upper()
    is_higher_better = is_numeric(column_types[name]) and name not in _ASCENDING_COLUMNS
    return name, "DESC" if is_higher_better else "ASC"


RULE_ORDER = SortOrder(("leverage",), ("antecedent", "consequent"))
ITEMSET_ORDER = SortOrder(("count",), ("itemset",))


@dataclass(frozen=True)
class Answer:
    """The return type of `Result.part` and `keep`. `len()` is the row count, ignoring `limit`."""

    db: Workspace
    table: MaterializedTable
    order: SortOrder  # the default order
    origin: Origin
    notes: tuple[str, ...] = ()  # sentences that describe the input and the result
    sort: tuple[str, ...] = ()  # the sort keys from `arranged`
    limit: int | None = None
    write_report: Callable[[Answer, Path], None] | None = None  # set if the rows have a report
    # Returns the same rows with further columns, in another default order; see `for_display`.
    build_display: Callable[[], Answer] | None = None
    hidden_columns: tuple[str, ...] = ()  # a preview omits these, unless they are in `sort`

    def for_display(self) -> Answer:
        """Return the answer that a terminal or notebook displays, with the same sort and limit."""
        return self.build_display().arranged(self.sort, self.limit) if self.build_display else self

    def arranged(self, sort: str | Iterable[str] = (), limit: int | None = None) -> Self:
        """Return a copy that is sorted by the columns in `sort` and has at most `limit` rows.

        A column is sorted best value first, unless its name ends in :asc or :desc.
        """
        sort_keys = (sort,) if isinstance(sort, str) else tuple(sort)
        return dataclasses.replace(self, sort=sort_keys, limit=limit)

    @property
    def relation(self) -> DuckDBPyRelation:
        """The rows, unordered unless `arranged` set a sort or a limit."""
        with self.db.engine.open_session():
            engine, table = self._get_local_table()
            relation: DuckDBPyRelation = engine.create_relation(self._build_select(engine, table))
        return relation

    def save(self, name: str, *, replace: bool = False, flat: bool = False) -> None:
        """Save the rows as a table. `flat` converts each list to text, using labels if any."""
        save_answers([(name, self)], replace=replace, flat=flat)

    def write(self, path: str | os.PathLike[str], *, flat: bool = False) -> None:
        """Write the sorted rows to a .csv, .json or .parquet file. `flat` is as in `save`.

        For the rows of `related`, a path that ends in .html writes a report.
        """
        output_path = Path(path)
        if self.write_report and output_path.suffix.lower() in (".html", ".htm"):
            if flat or self.sort or self.limit is not None:
                raise OptionError("`flat`, `sort` and `limit` do not apply to an HTML report.")
            with self.db.engine.open_session():
                self.write_report(self, output_path)
            return
        file_format = infer_file_format(output_path)
        with self.db.engine.open_session():
            engine, table = self._get_local_table()
            select = self.build_sorted_select(engine, table)
            with replace_atomically(output_path, self.origin) as temporary_path:
                if flat:
                    select = flatten_lists(engine, select)
                copy_to_file(engine, select, file_format, temporary_path)

    def to_pandas(self, sides: Sides = "text") -> Any:
        """Return the sorted rows as a pandas DataFrame that supports `groupby` and `merge`.

        sides: The type of each item list. "text" is the format of `flat`. With "tuple" or
            "frozenset", labels stay in separate columns.
        """
        check_sides(sides)
        with self.db.engine.open_session():
            engine, table = self._get_local_table()
            return fetch_dataframe(engine, self.build_sorted_select(engine, table), sides)

    def fetch_preview(
        self, max_rows: int, *, flat: bool = False
    ) -> tuple[Mapping[str, str], list[Row]]:
        """Return the column types and the first rows, for display.

        Each label column takes the position of its item column, which moves to the end.
        `SortOrder.build_preview_select` defines the row order.
        """
        if self.limit is not None:
            max_rows = min(max_rows, self.limit)
        with self.db.engine.open_session():
            engine, table = self._get_local_table()
            select = self.order.build_preview_select(engine, table.name, self.sort, max_rows)
            if flat:
                select = flatten_lists(engine, select)
            column_types = engine.get_column_types(select)
            label_columns = find_label_columns(column_types)
            names = [*(label_columns.get(name, name) for name in column_types), *label_columns]
            sorted_names = {_parse_sort_key(key, column_types)[0] for key in self.sort}
            hidden_names = set(self.hidden_columns) - sorted_names
            reordered_types = {
                name: column_types[name] for name in names if name not in hidden_names
            }
            return reordered_types, fetch_display_rows(engine, select, reordered_types)

    def build_sorted_select(self, engine: Engine, table: MaterializedTable) -> str:
        """Return the SELECT that reads `table` with this answer's order and limit."""
        select = self.order.build_select(engine, table.name, self.sort)
        return select if self.limit is None else f"{select} LIMIT {int(self.limit)}"

    def release_relation(self) -> DuckDBPyRelation:
        """Return the rows as a relation that the caller does not have to close."""
        with self.db.engine.open_session():
            relation: DuckDBPyRelation = self.db.detach_relation(self.table)
        return relation

    def close(self) -> None:
        """Drop the temporary table, and all tables of the result that this answer belongs to."""
        with self.db.engine.open_session():
            self.db.close()

    def __len__(self) -> int:
        with self.db.engine.open_session():
            return self.db.count_rows(self.table)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get_local_table(self) -> tuple[Engine, MaterializedTable]:
        """Return a DuckDB engine and the table in it. A remote table is copied to DuckDB."""
        return self.db.engine.local, self.db.copy_to_local(self.table)

    def _build_select(self, engine: Engine, table: MaterializedTable) -> str:
        """Return the SELECT for a relation or a saved table, which sorts only on request."""
        if self.sort or self.limit is not None:
            return self.build_sorted_select(engine, table)
        return f"SELECT * FROM {table.name}"


def save_answers(targets: Sequence[tuple[str, Answer]], *, replace: bool, flat: bool) -> None:
    """Save answers of one run atomically. `targets` contains (table name, answer) pairs."""
    _, first_answer = targets[0]
    engine = first_answer.db.engine
    with engine.open_session():
        selects = [(name, answer._build_select(engine, answer.table)) for name, answer in targets]
        if flat:
            selects = [(name, flatten_lists(engine, select)) for name, select in selects]
        try:
            engine.save(selects, replace, first_answer.origin.has_baskets, RESULT_COLUMNS)
        except EngineError as error:
            raise SaveError(f"Nothing was saved: {error}") from error

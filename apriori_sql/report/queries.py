"""Queries that turn each kind of result into page rows.

A page row has `group_id`, `antecedent`, `consequent`, `count` and `antecedent_count`, the share
that it is set against as `base_count` of `base_total`, and the evidence that its kind has. A
pattern that is not a rule has an empty antecedent.
"""

import contextlib
import dataclasses
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from apriori_sql import measures
from apriori_sql.analysis import compare
from apriori_sql.analysis.compare_run import CompareRun
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import AprioriError
from apriori_sql.mining.load import LoadedSource, load_source
from apriori_sql.mining.pipeline import MiningRun
from apriori_sql.options.mining import DEFAULT_ALPHA, DEFAULT_TOP_ITEMSETS
from apriori_sql.output.summary import build_chance_fields
from apriori_sql.phases import lookup, significance
from apriori_sql.phases.encode import number_items
from apriori_sql.phases.lattice import link_subsets, recount_lattice
from apriori_sql.sequential.pipeline import SequenceRun
from apriori_sql.sqlgen import ABSENT, Sql, Table, columns_if, join_with_commas, step, union_all

MAX_ROWS = 50_000
MAX_GAPS = 50_000  # displayed rules times the groups that are listed for each
MAX_TOP_ITEMS = 20
MAX_HISTOGRAM_SIZE = 30
# Options that can remove a rule that passes the thresholds.
RULE_FILTERS = (
    *("alpha", "productive", "min_improvement", "non_redundant", "kind", "min_customers"),
    *("min_value", "top_value"),
)
_UNLIMITED = 2**53

type Record = dict[str, Any]


@dataclass
class PageData:
    """What a page holds. Items are text."""

    rows: list[Record] = field(default_factory=list)  # best first
    # The sizes of the whole result, before MAX_ROWS.
    rule_count: int = 0
    pattern_count: int = 0
    item_row_counts: list[Record] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    categories: set[str] = field(default_factory=set)
    # By `group_id`: the basket count and the `by` values. Empty if `group_id` is those values.
    groups: dict[int, tuple[int, list[Any]]] = field(default_factory=dict)
    gaps: list[Record] = field(default_factory=list)  # the rows of group_gaps.sql
    gap_limit: int = 0
    top_items: list[Record] = field(default_factory=list)
    basket_sizes: list[Record] = field(default_factory=list)


@dataclass
class Reader:
    """Reads a run's tables through DuckDB, so that items format identically on every engine."""

    db: Workspace
    local_db: Workspace
    data: PageData = field(default_factory=PageData)
    # A copy is dropped with the last handle of its source table.
    handles: list[Table] = field(default_factory=list)

    def copy_table(self, table: Table) -> Table:
        self.handles.append(handle := self.db.materialize(table))
        return self.db.copy_to_local(handle)

    def fetch_records(self, local_table: Table) -> list[Record]:
        names = self.local_db.get_column_types(local_table)
        return [dict(zip(names, row, strict=True)) for row in self.local_db.fetch_rows(local_table)]

    def fetch_items(self, local_table: Table) -> list[Record]:
        return self.fetch_records(step.report.format_items(input_rows=local_table))

    def fetch_patterns(self, local_table: Table, position: str) -> list[Record]:
        return self.fetch_records(
            step.report.format_page_rows(results=local_table, position=Sql(f"results.{position}"))
        )

    def select_rows(self, db: Workspace, rows: Table) -> Table:
        """Apply MAX_ROWS to `rows`, which are in `db` and ranked by `id`. Record their sizes."""
        results = db.materialize(rows)
        row_items = step.report.row_items(results=results)
        counts: Table = step.report.item_row_counts(row_items=row_items)
        counts = self.copy_table(counts) if db is self.db else counts
        self.data.item_row_counts = self.fetch_items(counts)
        is_rule = db.dialect.render_fragment("array_length(input_rows.antecedent, 1) > 0")
        self.data.rule_count = db.count_rows(db.filter_rows(results, is_rule))
        self.data.pattern_count = db.count_rows(results) - self.data.rule_count
        return db.materialize(
            step.report.select_page_rows(results=results, row_items=row_items, row_limit=MAX_ROWS)
        )

    def read_local_rows(self, local_rows: Table) -> None:
        self.data.rows = self.fetch_patterns(self.select_rows(self.local_db, local_rows), "id")

    def read_labels(self, table: Table, item: str = "item", label: str = "label") -> None:
        labels = step.report.item_labels(
            input_rows=table, item=Sql(f"input_rows.{item}"), label=Sql(f"input_rows.{label}")
        )
        rows = self.fetch_items(self.copy_table(labels))
        self.data.labels |= {row["item"]: row["label"] for row in rows}


@contextlib.contextmanager
def open_reader(db: Workspace) -> Iterator[Reader]:
    with db.open_scope(), contextlib.closing(Workspace(db.engine.local)) as local_db:
        reader = Reader(db, local_db)
        yield reader
        reader.handles.clear()


def read_rules(reader: Reader, run: MiningRun, loaded: LoadedSource, rules: Table) -> None:
    """`loaded` is the result of `run.load_for_tests()`."""
    db, dialect = reader.db, reader.db.dialect
    ranked = step.report.report_rules(
        rules=rules,
        report_groups=_read_baskets(reader, run),
        value=Sql("rules.value") if run.options.value else None,
        group_condition=_render_group_condition(loaded),
        phi=measures.MEASURES_BY_NAME["phi"].render_formula(dialect),
    )
    if not db.count_rows(rules):
        return
    selected = reader.select_rows(db, ranked)
    rows = reader.copy_table(_add_rule_evidence(run, loaded, selected))
    reader.data.rows = reader.fetch_patterns(rows, "position")
    if len(reader.data.groups) > 1:
        _read_group_gaps(reader, run, loaded, selected)


def _render_group_condition(loaded: LoadedSource) -> Sql:
    columns = map(loaded.context.db.dialect.quote_identifier, loaded.scan.group_columns)
    conditions = (f"rules.{name} IS NOT DISTINCT FROM report_groups.{name}" for name in columns)
    return Sql(" AND ".join(conditions) or "TRUE")


class _Evidence:
    """Tests and measures rules whose sides are in `itemsets`, with one null model."""

    def __init__(self, loaded: LoadedSource, items: Table, itemsets: Table) -> None:
        self._context, self._data = loaded.context, loaded.data
        self._items, self._itemsets, self._model = items, itemsets, None
        if loaded.context.settings.uses_basket_sizes or loaded.context.settings.has_customer:
            self._model = significance.build_null_model(loaded.context, loaded.data, items)

    def apply_settings(self, rules: Table, subsets: Table = ABSENT, **settings: Any) -> Table:
        no_test = dict.fromkeys(("productive", "has_expected_count", "has_p_value"), False)
        context = self._context.replace_settings(**no_test | {"alpha": None} | settings)
        return context.db.materialize(
            significance.filter_significant_rules(
                context, self._data, self._items, self._itemsets, rules, subsets, self._model
            )
        )

    def add_counts(self, rules: Table) -> Table:
        """Add `expected_count`, and `customer_count` if the customers are known."""
        rules = self.apply_settings(rules, has_expected_count=True)
        if not (self._model and self._context.settings.has_customer):
            return rules
        itemsets = step.rules.rule_itemsets(lattice=self._itemsets, splits=rules)
        return step.significance.add_customer_count(
            input_rows=rules,
            customer_counts=significance.count_customers(self._context, self._model, itemsets),
            itemset_id=Sql("input_rows.itemset_id"),
            min_customers=None,
        )


def _add_rule_evidence(run: MiningRun, loaded: LoadedSource, selected: Table) -> Table:
    context, db, settings = loaded.context, loaded.context.db, loaded.context.settings
    lattice = recount_lattice(run.context, run.result.lattice, run.result.data)
    evidence = _Evidence(loaded, lattice.items, lattice.itemsets)
    rules: Table = db.materialize(
        step.report.add_lattice_ids(rules=selected, lattice=lattice.itemsets)
    )
    alpha = run.options.alpha or DEFAULT_ALPHA
    significant = evidence.apply_settings(rules, alpha=alpha, has_p_value=True)
    simple = step.report.headline_candidates(rules=rules, significant=significant)
    productive = evidence.apply_settings(simple, link_subsets(context, lattice), productive=True)
    itemsets = step.rules.rule_itemsets(lattice=lattice.itemsets, splits=rules)
    rules = evidence.add_counts(rules)
    if settings.has_value:
        values = lookup.sum_item_values(context, run.result.values, itemsets)
        rules = step.rules.add_consequent_value(
            rules=db.materialize(step.report.null_missing_values(rules=rules, range_values=values)),
            items=run.result.values.item_covers.items,
            range_values=values,
        )
    incremental_value = measures.INCREMENTAL_VALUE.render_formula(db.dialect)
    return step.report.rule_page_rows(
        rules=rules,
        significant=significant,
        productive=productive,
        optional_columns=columns_if(
            (settings.has_customer, "rules.customer_count"),
            (settings.has_value, f"rules.known_value AS value, {incremental_value} AS extra_value"),
        ),
    )


def _read_group_gaps(reader: Reader, run: MiningRun, loaded: LoadedSource, rules: Table) -> None:
    """Count every displayed rule in every group, and test it as `compare` does."""
    # The user's `max_rules` limits the search, not the number of rules times groups.
    context, data = loaded.context.replace_settings(max_rules=_UNLIMITED), loaded.data
    settings = compare.CompareSettings(
        compares_rules=True,
        has_baseline=False,
        alpha=run.options.alpha or DEFAULT_ALPHA,
        has_automatic_threshold=run.options.chooses_threshold,
    )
    no_baseline = context.db.filter_rows(data.groups, False)
    baselines = compare.build_group_baselines(context, data.groups, no_baseline, settings)
    counts = compare.count_patterns(context, data, baselines, rules, settings, every_group=True)
    reader.data.gap_limit = max(1, MAX_GAPS // context.db.count_rows(counts.patterns))
    gaps = step.report.group_gaps(
        settings,
        patterns=counts.patterns,
        pattern_totals=counts.pattern_totals,
        counts=counts.group_counts,
        differences=compare.find_differences(context, data, baselines, counts, settings),
        group_limit=reader.data.gap_limit,
    )
    reader.data.gaps = reader.fetch_patterns(reader.copy_table(gaps), "position")


def read_differences(reader: Reader, run: CompareRun) -> int | None:
    """Return the group that is the reference, if there are two groups and no `baseline`."""
    _read_baskets(reader, run.search)
    focus_id = reference_id = None
    if len(reader.data.groups) == 2 and run.options.baseline is None:
        focus_id, reference_id = sorted(reader.data.groups)  # ids descend as the `by` values ascend
    differences = union_all(*map(reader.copy_table, run.decoded.values()))
    columns = reader.local_db.get_column_types(differences)
    optional_columns = {
        name: Sql(f"d.{name}") if name in columns else None
        for name in ("customer_count", "value", "baseline_value")
    }
    rows = step.report.comparison_page_rows(
        differences=differences, focus_id=focus_id, reference_id=reference_id, **optional_columns
    )
    reader.read_local_rows(rows)
    return reference_id


def read_sequences(reader: Reader, run: SequenceRun, patterns: Table) -> None:
    reader.read_labels(run.loaded.data.item_counts)
    rows = step.report.sequence_page_rows(
        rules=reader.copy_table(run.build_ranked_rules()),
        patterns=reader.copy_table(patterns),
        group_values=_render_group_values(reader, run.loaded.scan.group_columns),
    )
    reader.read_local_rows(rows)


def read_related(reader: Reader, loaded: LoadedSource, related: Table) -> Record:
    """Return the `Summary` fields on chance, or nothing if the rows have no evidence.

    `loaded` has no tables, so the evidence comes from a second read, if that is possible.
    """
    db, chance = reader.db, {}
    if db.count_rows(related) and (reloaded := _try_reading_again(loaded)):
        measured = _add_related_evidence(reloaded, related)
        if db.count_rows(measured) == db.count_rows(related):  # otherwise the source has changed
            related, chance = measured, build_chance_fields(reloaded, uses_null_model=True)
    columns = db.get_column_types(related)
    for item_column in ("item", "related"):
        if f"{item_column}_label" in columns:
            reader.read_labels(related, item_column, f"{item_column}_label")
    names = ("apriori_expected_count", "apriori_customer_count", "value")
    rows = step.report.related_page_rows(
        related=reader.copy_table(related),
        group_values=_render_group_values(reader, loaded.scan.group_columns),
        optional_columns=columns_if(
            *((name in columns, f"r.{name} AS {name.removeprefix('apriori_')}") for name in names)
        ),
    )
    reader.read_local_rows(rows)
    return chance


def _try_reading_again(loaded: LoadedSource) -> LoadedSource | None:
    context, source = loaded.context, loaded.source
    if _is_stream(source):
        return None
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(AprioriError):
        reloaded = load_source(context.db, source, context.options, context.tuning)
        return reloaded if reloaded.scan.row_count == loaded.scan.row_count else None
    return None


def _is_stream(source: object) -> bool:
    return isinstance(source, Iterator) or (isinstance(source, str) and source == "-")


def _add_related_evidence(loaded: LoadedSource, related: Table) -> Table:
    context, db, condition = loaded.context, loaded.context.db, _render_group_condition(loaded)
    items = number_items(context, loaded.data)
    groups = step.report.report_groups(context.settings, groups=loaded.data.groups)
    inputs: Record = {"rules": related, "report_groups": groups, "group_condition": condition}
    rules = db.materialize(
        step.report.related_rules(**inputs, items=items, item_count=db.count_rows(items))
    )
    itemsets = db.materialize(step.report.related_itemsets(rules=rules))
    customer_column = "evidence.customer_count AS apriori_customer_count"
    return db.materialize(
        step.report.add_related_evidence(
            **inputs,
            evidence=_Evidence(loaded, items, itemsets).add_counts(rules),
            customer_column=columns_if((context.settings.has_customer, customer_column)),
        )
    )


def _render_group_values(reader: Reader, group_columns: Iterable[str]) -> Sql:
    columns = map(reader.local_db.dialect.quote_identifier, group_columns)
    values = join_with_commas(f"CAST(r.{column} AS VARCHAR)" for column in columns)
    return Sql(f"CAST([{values}] AS VARCHAR[])")


def _read_baskets(reader: Reader, run: MiningRun) -> Table:
    """Read the groups, the items and the basket sizes. Return the groups with their columns."""
    db, page, data, lattice = reader.db, reader.data, run.result.data, run.result.lattice
    settings = run.context.settings
    groups = db.materialize(step.report.report_groups(settings, groups=data.groups))
    for group_id, basket_count, *values in reader.local_db.fetch_rows(reader.copy_table(groups)):
        page.groups[group_id] = basket_count, values
    reader.read_labels(data.item_counts)
    if settings.has_taxonomy:
        query = step.report.category_items(item_counts=data.item_counts, ancestry=data.ancestry)
        page.categories = {item for (item,) in db.fetch_rows(query)}
    if run.keeps_basket_items and not data.masked_items:
        exact_counts = step.report.all_item_counts(settings, basket_items=data.basket_items)
    else:
        exact_counts = step.report.frequent_item_counts(
            lattice=lattice.itemsets, items=lattice.items
        )
    top_items = step.report.top_items(
        item_counts=data.item_counts,
        groups=data.groups,
        exact_counts=exact_counts,
        item_limit=MAX_TOP_ITEMS,
    )
    page.top_items = reader.fetch_items(reader.copy_table(top_items))
    sizes = step.report.report_size_histogram(
        basket_sizes=run.basket_sizes, max_size=MAX_HISTOGRAM_SIZE
    )
    page.basket_sizes = reader.fetch_records(reader.copy_table(sizes))
    return groups


def find_nearest_rule(
    run: MiningRun | SequenceRun, mine_rules: Callable[[Any], Table]
) -> Record | None:
    """Return the count, confidence and lift of the rule that is nearest to passing the thresholds.

    `mine_rules` searches the source again with looser options, so the rule is known to exist.
    """
    options, source = run.options, run.loaded.source
    if _is_stream(source):
        return None
    length = max(options.min_length, 2)
    loose: Record = {
        option.name: option.default
        for option in dataclasses.fields(options)
        if option.name in (*RULE_FILTERS, "min_lift", "min_support", "measures")
    }
    loose |= {"min_confidence": 0.0, "min_count": 1, "top_itemsets": DEFAULT_TOP_ITEMSETS}
    loose |= {"min_length": length, "max_length": length}
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(AprioriError):
        nearest_rule = step.report.nearest_rule(
            rules=mine_rules(dataclasses.replace(options, **loose)),
            min_count=run.totals.highest_min_count,
            min_confidence=options.confidence,
            min_lift=options.min_lift or 0,
        )
        for row in run.context.db.fetch_rows(nearest_rule):
            return dict(zip(("count", "confidence", "lift"), row, strict=True))
    return None

"""The options of `compare`, its run in Python, and its summary.

The grouped search runs immediately. The itemsets and the rules are each compared on first access.
"""

import contextlib
import dataclasses
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, override

from apriori_sql.analysis import compare
from apriori_sql.analysis.compare import MIN_EVIDENCE_COUNT, CompareSettings
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import LimitError, OptionError, SourceError
from apriori_sql.mining import pipeline
from apriori_sql.mining.load import LoadedSource, load_source
from apriori_sql.mining.pipeline import MiningRun
from apriori_sql.mining.tuning import Tuning
from apriori_sql.options.mining import DEFAULT_ALPHA, UNSUPPORTED_COMPARE_OPTIONS, Options
from apriori_sql.options.value_types import (
    FLAG,
    ITEM_LIST,
    ValueType,
    build_fraction_type,
    declare_option,
)
from apriori_sql.output.summary import (
    Summary,
    describe_customer_shortage,
    format_count,
)
from apriori_sql.sqlgen import MaterializedTable, Sql, Table, join_with_commas, step, union_all

_logger = logging.getLogger("apriori_sql.progress")

# The result columns that `compare` has in addition to those of `mine`.
_COMPARE_COLUMNS = (
    "baseline_count",
    "baseline_support",
    "baseline_antecedent_count",
    "baseline_confidence",
    "ratio",
    "difference",
)


def _parse_baseline(name: str, value: Any) -> tuple[str, ...]:
    """Parse each value separately, since baseline values may repeat and items may not."""
    values = value if isinstance(value, list | tuple) else [value]
    if not values or any(column_value is None for column_value in values):
        raise OptionError(f"`{name}` must have a value for each column of `by`, not {value!r}.")
    return tuple(ITEM_LIST.validate(name, [column_value])[0] for column_value in values)


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Options):
    """The options of `compare`."""

    baseline: tuple[str, ...] | None = declare_option(
        ValueType(_parse_baseline, metavar="VALUE", is_list=True),
        "The group that the other groups are compared with, as a value for each column of by.",
    )
    alpha: float | None = declare_option(
        build_fraction_type(allow_zero=False),
        "Keep differences that are significant at this level, corrected for multiple testing.",
        DEFAULT_ALPHA,
    )
    productive: bool = declare_option(
        FLAG, "Exclude differences that a simpler pattern explains.", False
    )

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        """Preserve `alpha=None`, which disables the test. Elsewhere None selects the default."""
        options = super().parse(arguments)
        is_test_disabled = arguments.get("alpha", DEFAULT_ALPHA) is None
        return dataclasses.replace(options, alpha=None) if is_test_disabled else options

    def __post_init__(self) -> None:
        for name in UNSUPPORTED_COMPARE_OPTIONS:
            if getattr(self, name) or getattr(self, name) == 0:
                raise OptionError(
                    f"compare does not support `{name}`. Remove the option, or call mine with `by`."
                )
        super().__post_init__()
        if not self.by:
            raise OptionError('compare requires `by` to define the groups, as in by="store".')
        if self.baseline and len(self.baseline) != len(self.by):
            raise OptionError(
                f"`baseline` must have a value for each column of `by` ({len(self.by)}), "
                f"but has {len(self.baseline)}."
            )
        self.check_group_names(*_COMPARE_COLUMNS, *(["baseline_value"] if self.value else []))

    @property
    def search_options(self) -> Options:
        """The options of the search, without `alpha` and `productive`: those filter differences."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(Options)}
        return dataclasses.replace(Options(**values), alpha=None, productive=False)


@dataclass(frozen=True)
class PartStatistics:
    """How the patterns of one part, the itemsets or the rules, fared in the tests."""

    tested_count: int  # distinct patterns
    basket_difference_count: int  # rows that passed Fisher's test
    customer_difference_count: int  # rows that also passed the test by customer, if there is one
    is_pool_skipped: bool


@dataclass(frozen=True)
class CompareRun:
    """A completed grouped search, whose patterns are ready to be compared."""

    search: MiningRun
    options: CompareOptions
    group_baselines: Table
    small_group_count: int  # Groups that are too small for any difference to be significant.
    has_pooled_groups: bool
    pool: MiningRun | None  # The search of the pooled groups; None if it exceeded a limit.
    # The decoded differences of each part that has been built, for the report.
    decoded: dict[str, Table] = field(default_factory=dict)
    statistics: dict[str, PartStatistics] = field(default_factory=dict)

    def build_part(self, part: str) -> MaterializedTable:
        """Return the result table for `part`, which is "itemsets" or "rules"."""
        context, transactions = self.search.context, self.search.result.data
        compares_rules = part == "rules"
        settings = _build_compare_settings(self.options, compares_rules=compares_rules)
        mined_patterns, is_pool_skipped = self._build_mined_patterns(compares_rules=compares_rules)

        _logger.info("Counting in every group")
        counts = compare.count_patterns(
            context, transactions, self.group_baselines, mined_patterns, settings
        )

        _logger.info("Testing the differences")
        tests = compare.run_difference_tests(
            context, transactions, self.group_baselines, counts, settings
        )
        decoded = compare.decode_differences(
            context, transactions, counts, tests.differences, settings
        )
        output = context.db.materialize(
            compare.build_compare_output(
                context, decoded, transactions.groups, compares_rules=compares_rules
            )
        )
        tested = context.db.read_row(
            step.compare.count_tested_patterns(proportions=tests.proportions)
        )
        self.statistics[part] = PartStatistics(
            tested["pattern_count"],
            context.db.count_rows(tests.by_basket),
            context.db.count_rows(tests.by_customer),
            is_pool_skipped,
        )
        self.decoded[part] = decoded
        return output

    def _build_mined_patterns(self, *, compares_rules: bool) -> tuple[Table, bool]:
        """Return the patterns of the groups and the pool, and whether the pool exceeded a limit."""

        def build_patterns(run: MiningRun) -> Table:
            run = dataclasses.replace(run, context=compare.build_pattern_context(run.context))
            if compares_rules:
                return run.materialize_rules()
            return step.compare.itemsets_as_rules(itemsets=run.materialize_itemsets())

        patterns, pool = build_patterns(self.search), self.pool
        if pool is None:
            return patterns, self.has_pooled_groups
        pooled = _run_within_limits(pool.context.db, lambda: build_patterns(pool))
        return (patterns, True) if pooled is None else (union_all(patterns, pooled), False)


def start_comparison(
    db: Workspace, source: object, options: CompareOptions, tuning: Tuning
) -> CompareRun:
    loaded = load_source(
        db, source, options.search_options, tuning, infers_customer=options.customer is None
    )
    _validate_groups(loaded, options)  # Fail before the search, which may be slow.
    groups = step.compare.clamp_group_thresholds(
        groups=loaded.data.groups,
        min_threshold=compare.get_min_threshold(options.alpha, options.min_count),
    )
    data = dataclasses.replace(loaded.data, groups=db.materialize(groups))
    loaded = dataclasses.replace(loaded, data=data)
    # The values are summed later, for the differences only.
    search_context = loaded.context.replace_settings(has_value=False)
    search = pipeline.mine_transactions(
        dataclasses.replace(loaded, context=search_context), options.search_options
    )
    search = dataclasses.replace(search, context=loaded.context, loaded=loaded)

    settings = _build_compare_settings(options, compares_rules=True)
    groups_table = search.result.data.groups
    group_baselines = compare.build_group_baselines(
        search.context, groups_table, _find_baseline_group(loaded, options), settings
    )
    small_groups = db.filter_rows(group_baselines, Sql("NOT (is_compared OR is_baseline)"))
    small_group_count = db.count_rows(small_groups)

    memberships = compare.find_pooled_groups(search.context, groups_table, settings)
    has_pooled_groups = (
        db.count_rows(memberships) > 0 and small_group_count < search.totals.group_count
    )
    pool = None
    if has_pooled_groups:
        pool = _run_within_limits(db, lambda: _search_pool(search, memberships))
    if pool and options.chooses_threshold:
        group_baselines = db.materialize(
            step.compare.cap_baseline_thresholds(
                group_baselines=group_baselines,
                groups=groups_table,
                memberships=memberships,
                pool=pool.result.data.groups,
            )
        )
    return CompareRun(search, options, group_baselines, small_group_count, has_pooled_groups, pool)


def _search_pool(search: MiningRun, memberships: Table) -> MiningRun:
    """Search the baskets of the groups in `memberships` as one group."""
    _logger.info("Searching the small groups together")
    context = search.context.replace_settings(has_value=False, group_columns=Sql(""))
    context = dataclasses.replace(compare.build_pool_context(context), group_names=())
    data = compare.regroup_transactions(context, search.result.data, memberships)
    return pipeline.mine_transactions(
        dataclasses.replace(search.loaded, context=context, data=data),
        dataclasses.replace(search.options, by=()),
    )


def _run_within_limits[T](db: Workspace, run: Callable[[], T]) -> T | None:
    """Return None if the pool exceeds a limit. The groups' own patterns can still be compared."""
    with contextlib.suppress(LimitError), db.open_scope():
        return run()
    return None


def _build_compare_settings(options: CompareOptions, *, compares_rules: bool) -> CompareSettings:
    return CompareSettings(
        compares_rules=compares_rules,
        has_baseline=options.baseline is not None,
        alpha=options.alpha,
        productive=options.productive,
        has_automatic_threshold=options.chooses_threshold,
    )


def _build_group_names(loaded: LoadedSource) -> Table:
    engine = loaded.context.db.engine
    key_values = (
        engine.render_key_field("groups.group_key", *column)
        for column in loaded.scan.group_columns.items()
    )
    key_texts = join_with_commas(
        f"coalesce(CAST({value} AS {engine.dialect.text}), 'NULL')" for value in key_values
    )
    return step.compare.group_names(
        groups=loaded.data.groups, group_name=Sql(f"concat_ws(', ', {key_texts})")
    )


def _find_baseline_group(loaded: LoadedSource, options: CompareOptions) -> Table:
    """Return the id of the group that `baseline` names, or an empty table."""
    if options.baseline is None:
        return loaded.context.db.filter_rows(loaded.data.groups, False)
    return step.compare.baseline_group(
        names=_build_group_names(loaded), baseline_name=", ".join(options.baseline)
    )


def _validate_groups(loaded: LoadedSource, options: CompareOptions) -> None:
    db = loaded.context.db
    group_count = db.count_rows(loaded.data.groups)
    if group_count == 1:
        raise SourceError(compare.SINGLE_GROUP_MESSAGE)
    if not group_count or not options.baseline:
        return
    if not db.count_rows(_find_baseline_group(loaded, options)):
        rows = db.fetch_rows(step.compare.largest_group_names(names=_build_group_names(loaded)))
        names = [repr(name) for (name,) in rows]
        suffix = f" and {group_count - len(names):,} more" if group_count > len(names) else ""
        raise OptionError(
            f"No group is {', '.join(options.baseline)!r}; choose `baseline` from "
            f"{', '.join(names)}{suffix}."
        )


@dataclass(frozen=True)
class CompareSummary(Summary):
    """`alpha` and `productive` apply to the differences, which `itemsets` and `rules` count."""

    baseline: str | None = None
    small_groups: int = 0  # excluded, because they have too few baskets for a significant result
    # The numbers of distinct patterns that were tested; None until the part is materialized.
    # `tested_rules` is the other.
    tested_itemsets: int | None = None
    # The differences that passed Fisher's test and failed the test by customer.
    itemsets_rejected_by_customer: int = 0
    rules_rejected_by_customer: int = 0
    # The differences that passed both tests, before `productive` and `min_customers`.
    unfiltered_itemsets: int = 0
    unfiltered_rules: int = 0
    is_pool_skipped: bool = False  # the search of the pooled groups exceeded a limit

    @classmethod
    def from_comparison(
        cls, run: CompareRun, itemset_count: int | None, rule_count: int | None
    ) -> Self:
        options = run.options
        part_fields: dict[str, Any] = {}
        for part, statistics in run.statistics.items():
            part_fields |= {
                f"tested_{part}": statistics.tested_count,
                f"{part}_rejected_by_customer": (
                    statistics.basket_difference_count - statistics.customer_difference_count
                ),
                f"unfiltered_{part}": statistics.customer_difference_count,
            }
        return replace(
            cls.from_run(run.search, itemset_count, rule_count),
            alpha=options.alpha,
            productive=options.productive,
            baseline=", ".join(options.baseline) if options.baseline else None,
            small_groups=run.small_group_count,
            is_pool_skipped=any(part.is_pool_skipped for part in run.statistics.values()),
            **part_fields,
        )

    @override
    def build_sentences(self, *, include_rules: bool = True) -> list[str]:
        if self.where_left_no_row:
            return self.describe_input()
        search_summary = replace(self, alpha=None, productive=False, min_customers=None)
        sentences = [*self.describe_input(), search_summary._describe_min_count()]
        if include_rules:
            # `alpha` and `productive` filter the differences here, so they are no rule thresholds.
            sentences.append(search_summary._describe_rule_thresholds())
        sentences += self._describe_test()
        sentences.append(self._describe_differences("itemset"))
        if include_rules:
            sentences.append(self._describe_differences("rule"))
        return [sentence for sentence in sentences if sentence]

    @override
    def describe_null_model(self) -> str:
        unit = f"each customer in {self.customer!r}" if self.customer else "each basket"
        return (
            "Chance means that a pattern is equally likely in a group and in its baseline, and "
            f"{unit} is one independent unit."
        )

    def _describe_test(self) -> list[str]:
        baseline = "all other baskets" if self.baseline is None else repr(self.baseline)
        sentences = [f"Each group is set against {baseline}."]
        if self.small_groups:
            groups = format_count(self.small_groups, "group")
            sentences.append(
                f"Left out {groups} of under {MIN_EVIDENCE_COUNT} baskets, too few to test."
            )
        if self.is_pool_skipped:
            sentences.append(
                "Patterns that are frequent in no single group were not tested, because they "
                "exceed `max_itemsets` or `max_rules`; raise `min_count`, or set `max_length`."
            )
        if self.alpha:
            sentences.append(
                f"Differences are significant at level {self.alpha:g}, corrected for the search."
            )
        if self.alpha or self.productive:
            sentences.append(self.describe_null_model())
        if self.min_customers:
            customers = format_count(self.min_customers, "customer")
            sentences.append(f"Each pattern has at least {customers} in its group.")
        if self.productive:
            sentences.append("Differences that a simpler pattern explains are excluded.")
        return sentences

    def _describe_differences(self, noun: str) -> str:
        difference_count, tested_count = getattr(self, f"{noun}s"), getattr(self, f"tested_{noun}s")
        rejected_count = getattr(self, f"{noun}s_rejected_by_customer")
        unfiltered_count = getattr(self, f"unfiltered_{noun}s")
        if difference_count is None:
            return ""
        if difference_count:
            return f"Found {format_count(difference_count, 'difference')} in {noun}s."
        if not tested_count:
            return f"No {noun} was tested: {self.describe_untested_cause(noun)}."
        if unfiltered_count:
            filters = [
                f"`{name}`" for name in ("productive", "min_customers") if getattr(self, name)
            ]
            return (
                f"Found {format_count(unfiltered_count, 'difference')} in {noun}s, but none passes "
                f"{' and '.join(filters)}."
            )
        sentence = (
            f"Found no {noun} that differs by more than chance, among {tested_count:,} tested"
        )
        causes = []
        if rejected_count:
            causes.append(
                f"too few customers support the {format_count(rejected_count, 'difference')} that "
                "independent baskets would make significant"
            )
        if shortage := describe_customer_shortage(self.customers, self._get_highest_level(noun)):
            causes.append(shortage)
        return f"{sentence}: {'; '.join(causes)}." if causes else f"{sentence}."

    def describe_untested_cause(self, noun: str) -> str:
        """Return a clause that says why no "itemset" or no "rule" was tested."""
        if not self.baskets:
            return "no basket was read"
        if not self._compared_group_count:
            return f"no compared group has {MIN_EVIDENCE_COUNT} baskets; use fewer groups"
        if noun == "itemset":
            return "none reaches the thresholds; a lower `min_support` or `min_count` may give some"
        return (
            "none reaches the thresholds and has its antecedent in both a group and its baseline; "
            "a lower `min_support`, `min_count` or `min_confidence` may give some"
        )

    @property
    def _compared_group_count(self) -> int:
        return (self.groups or 0) - self.small_groups - (self.baseline is not None)

    def _get_highest_level(self, noun: str) -> float:
        """Return the one-sided corrected level of the shortest patterns."""
        pattern_count = self.items * (self.items - 1) if noun == "rule" else self.items
        return (
            (self.alpha or DEFAULT_ALPHA) / 4 / max(pattern_count * self._compared_group_count, 1)
        )

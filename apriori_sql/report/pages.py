"""An entry point per kind of result, and the page that all of them render."""

import collections
import dataclasses
import datetime
import functools
import importlib.metadata
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from apriori_sql.analysis.compare import MIN_EVIDENCE_COUNT
from apriori_sql.analysis.compare_run import CompareRun, CompareSummary
from apriori_sql.errors import AprioriError, OptionError
from apriori_sql.mining.level import LevelStatistics
from apriori_sql.mining.load import LoadedSource
from apriori_sql.mining.pipeline import MiningRun, mine_source
from apriori_sql.options.input import InputOptions
from apriori_sql.options.mining import DEFAULT_ALPHA
from apriori_sql.output.answer import Answer
from apriori_sql.output.export import replace_atomically
from apriori_sql.output.summary import (
    Summary,
    build_chance_fields,
    describe_null_model,
    format_count,
)
from apriori_sql.report import queries, text
from apriori_sql.report.queries import PageData, Record
from apriori_sql.report.text import Finding, Words
from apriori_sql.sequential.pipeline import SequenceRun, SequenceSummary, mine_sequences
from apriori_sql.sqlgen import Table, step

MAX_DATA_BYTES = 3_900_000  # with the chart library, a file stays under 5 MB
_COMMANDS = {"mine": "report", "sequences": "sequence-report"}
_STEP_SEPARATOR = -1
# The columns of a page row that data.js reads, after the two sides and the group.
_ROW_FIELDS = (
    *("count", "antecedent_count", "base_count", "base_total", "is_headline", "is_significant"),
    *("expected_count", "customer_count", "value", "base_value", "extra_value", "rank"),
)
_GAP_FIELDS = ("count", "antecedent_count", "base_count", "base_total", "is_significant")


@dataclasses.dataclass(frozen=True)
class Page:
    """Everything that differs by kind of result."""

    function: str  # the public function that gave the result
    subject: str
    loaded: LoadedSource
    options: InputOptions
    data: PageData
    words: Words
    finding: Finding
    method_sentences: Sequence[str]
    levels: Sequence[LevelStatistics] = ()


def check_report_requirements(path: Path) -> None:
    """Raise if `path` is not an HTML file name or the report extra is not installed."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report `path` must end in .html or .htm, got {str(path)!r}.")
    try:
        import jinja2  # noqa: F401
        import vl_convert  # noqa: F401
    except ImportError as error:
        raise AprioriError(
            "Reports require the `report` extra: pip install jinja2 vl-convert-python"
        ) from error


def write_rules_report(run: MiningRun, rules: Table, summary: Summary, path: Path) -> None:
    db, options = run.context.db, run.options
    with queries.open_reader(db) as reader:
        loaded = run.load_for_tests()
        queries.read_rules(reader, run, loaded, rules)
        data, uses_sizes = reader.data, bool(loaded.context.settings.uses_basket_sizes)
        chance = build_chance_fields(loaded, uses_null_model=False)
        summary = dataclasses.replace(summary, **chance, items=summary.items - len(data.categories))
        del loaded  # the scope drops the tables of a second read
        words = text.choose_basket_words(run.loaded.scan.options, uses_sizes)
        only_alpha = summary.alpha and not (summary.productive or summary.min_customers)
        if summary.rules or (only_alpha and summary.tested_rules):
            finding = text.build_rules_finding(summary, data, words.unit)
        else:
            mine_again = functools.partial(mine_source, db, run.loaded.source)
            nearest_rule = queries.find_nearest_rule(
                run, lambda loose: mine_again(loose, run.context.tuning).materialize_rules()
            )
            finding = text.build_empty_finding(summary, options, words.unit, nearest_rule)
    sentences = [
        *summary.build_sentences(),
        describe_null_model("basket_size" if uses_sizes else "independence", summary.customer),
        "A rule beats chance if it passes the tests of `alpha` at "
        f"{summary.alpha or DEFAULT_ALPHA:g}, corrected for every rule that could be found.",
    ]
    if run.context.settings.uses_basket_sizes and not uses_sizes:
        advice = (
            "The source could not be read again, so this page does not allow for basket sizes, and "
            'may overstate links. Pass `measures=["adjusted_lift"]` to allow for them.'
        )
        finding = finding._replace(advice=f"{finding.advice} {advice}".strip())
    if not summary.customer:
        sentences.append(f"No `customer` was used, so each {words.unit} counts as independent.")
    if data.gaps:
        sentences.append("A gap is real if `compare` finds it, against all other groups together.")
    sentences += summary.warnings
    subject = "Association rules"
    page = Page("mine", subject, run.loaded, options, data, words, finding, sentences, run.levels)
    _write_page(page, path)


def write_comparison_report(run: CompareRun, summary: CompareSummary, path: Path) -> None:
    loaded, options, by = run.search.loaded, run.options, run.options.group_names
    with queries.open_reader(loaded.context.db) as reader:
        reference_id = queries.read_differences(reader, run)
    data, words = reader.data, text.choose_basket_words(loaded.scan.options, False)
    baseline = data.groups[reference_id][1] if reference_id else options.baseline
    words = dataclasses.replace(
        words,
        reference=text.format_group_name(by, baseline) if baseline else "all other groups",
        rule="difference",
        pattern="difference",
        cards="The surest distinct differences",
    )
    finding = text.build_comparison_finding(summary, data, words)
    # The finding has the totals, in which a difference between two groups counts once.
    summary = dataclasses.replace(
        summary, itemsets=None, rules=None, items=summary.items - len(data.categories)
    )
    sentences = [*summary.build_sentences(), *summary.warnings]
    subject = f"Differences by {', '.join(by)}"
    _write_page(Page("compare", subject, loaded, options, data, words, finding, sentences), path)


def write_sequences_report(
    run: SequenceRun, patterns: Table, summary: SequenceSummary, path: Path
) -> None:
    db, loaded, options = run.context.db, run.loaded, run.options
    timed_options = dataclasses.replace(options, time=summary.time)
    words = text.choose_sequence_words(timed_options, list(loaded.scan.tid_columns))
    with queries.open_reader(db) as reader:
        queries.read_sequences(reader, run, patterns)
        data = reader.data
        finding = Finding(
            "What customers buy next" if words.unit == "customer" else "What follows what",
            f"{format_count(summary.baskets, words.unit)}"
            f"{', counted once per group,' if options.by else ''} gave "
            f"{format_count(data.rule_count, 'rule')} and "
            f"{format_count(data.pattern_count, 'pattern')}. Rules that clearly exceed what is "
            f"usual for {words.reference} lead, and repeats of an item rank lower. The rules were "
            "not tested against chance.",
        )
        if not data.rule_count:
            mine_again = functools.partial(mine_sequences, db, loaded.source)
            nearest_rule = queries.find_nearest_rule(
                run, lambda loose: mine_again(loose, run.context.tuning).build_rules()
            )
            finding = text.build_empty_finding(summary, options, words.unit, nearest_rule)
            if summary.has_single_steps:
                finding = finding._replace(advice=summary.describe_input()[-1])
    summary = dataclasses.replace(summary, has_expected_count=True)
    sentences = [*summary.build_sentences(), *summary.warnings]
    page = Page("sequences", "Sequences", loaded, options, data, words, finding, sentences)
    _write_page(dataclasses.replace(page, levels=run.levels), path)


def write_related_report(
    loaded: LoadedSource, options: InputOptions, answer: Answer, path: Path
) -> None:
    check_report_requirements(path)
    with queries.open_reader(answer.db) as reader:
        chance = queries.read_related(reader, loaded, answer.table)
    data, sentences = reader.data, list(answer.notes)
    if chance:  # the answer's own sentence describes the null model of its ranking
        sentences = [line for line in sentences if not line.startswith("Chance means")]
        sentences.append(describe_null_model(chance["null_model"], None))
    if chance and chance["customer"]:
        sentences.append(f"Customers are counted by the column {chance['customer']!r}.")
    words = text.choose_basket_words(loaded.scan.options, chance.get("null_model") == "basket_size")
    words = dataclasses.replace(words, rule="pair", cards="The leading distinct pairs")
    items = format_count(sum(row["role"] == 0 for row in data.item_row_counts), "item")
    finding = Finding(
        "What goes with each item",
        f"Choose an item to see its related items, best first. There are lists for {items}. "
        "The pairs were not tested against chance.",
    )
    if not data.rows:
        finding = Finding("No item has a related item", *answer.notes[-1:] or ("",))
    page = Page("related", "Related items", loaded, options, data, words, finding, sentences)
    _write_page(page, path)


def _write_page(page: Page, path: Path) -> None:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    call = _build_call(page)
    has_name = call.source_name not in (None, "-")
    try:
        version = importlib.metadata.version("apriori-sql")
    except importlib.metadata.PackageNotFoundError:
        version = "(not installed)"
    html = environment.get_template("page.html").render(
        page=page,
        source_name=text.truncate_middle(call.source_name or "", 60) if has_name else "",
        date_and_version=f"{datetime.date.today()} · apriori_sql {version}",
        category_note=text.describe_categories(page.data),
        method_sentences=[text.adapt_sentence(line, page.words) for line in page.method_sentences],
        python_snippet=text.format_python_snippet(call, path.name),
        shell_snippet=text.format_shell_snippet(call, path.name),
        data_json=_serialize_within_limit(page),
        chart_library=_load_chart_library(),
    )
    with replace_atomically(path, page.loaded.origin) as temporary_path:
        temporary_path.write_text(html, encoding="utf-8")


def _build_call(page: Page) -> text.Call:
    db, loaded = page.loaded.context.db, page.loaded
    engine_name = db.engine.name if db.engine.is_remote or loaded.origin.reads_tables else None
    database_file = None
    if engine_name and not db.engine.is_remote:
        [(database_file,)] = db.fetch_rows(step.report.database_file())
    command = _COMMANDS.get(page.function, page.function)
    return text.Call(
        page.function, command, loaded.source, page.options, engine_name, database_file
    )


@functools.cache
def _load_chart_library() -> str:
    """Return Vega and Vega-Lite from the vl_convert package, without network access."""
    import vl_convert

    return str(vl_convert.javascript_bundle())  # type: ignore[call-arg]  # the stub lacks a default


def _serialize_within_limit(page: Page) -> str:
    """Return JSON for a script element. Above MAX_DATA_BYTES, drop the rows of least priority."""
    rows = page.data.rows
    while True:
        payload = json.dumps(_serialize(page, rows), separators=(",", ":"), ensure_ascii=False)
        payload = payload.replace("<", "\\u003c")
        excess = len(payload.encode()) / MAX_DATA_BYTES
        max_rank = max((row["keep_rank"] for row in rows), default=0)
        if excess <= 1 or not max_rank:
            return payload
        rows = [row for row in rows if row["keep_rank"] <= 0.95 * max_rank / excess]


def _serialize(page: Page, rows: list[Record]) -> Record:
    """Build the object that data.js reads. Items and groups are indexes into its lists."""
    data, by = page.data, page.options.group_names
    items = sorted({row["item"] for row in (*data.item_row_counts, *data.top_items)})
    item_ids = {item: index for index, item in enumerate(items)}
    is_table = page.loaded.scan.options.layout == "table"
    names = [text.format_item_name(item, data, is_table) for item in items]
    name_counts = collections.Counter(names)
    group_ids: dict[tuple[Any, ...], int] = {}

    def encode_sides_and_group(row: Record) -> list[Any]:
        sides = []
        for side in ("antecedent", "consequent"):
            ids = []
            for step_items in row.get(f"{side}_steps", [row[side]]):
                ids += [*(item_ids[item] for item in step_items), _STEP_SEPARATOR]
            sides.append(ids[:-1])
        values = data.groups[row["group_id"]][1] if data.groups else row["group_id"]
        return [*sides, group_ids.setdefault(tuple(map(_to_text, values)), len(group_ids))]

    def encode_rows(records: list[Record], fields: Sequence[str]) -> list[list[Any]]:
        return [
            [*encode_sides_and_group(row), *(_round_number(row[name]) for name in fields)]
            for row in records
        ]

    fields = [name for name in _ROW_FIELDS if any(row.get(name) is not None for row in rows)]
    patterns = {(*row["antecedent"], None, *row["consequent"]) for row in rows if data.gaps}
    gaps = [gap for gap in data.gaps if (*gap["antecedent"], None, *gap["consequent"]) in patterns]
    row_counts = [[0, 0, 0] for _ in items]
    for row in data.item_row_counts:
        row_counts[item_ids[row["item"]]][row["role"]] = row["row_count"]
    value = getattr(page.options, "value", None)
    return {
        "kind": page.function,
        "words": dataclasses.asdict(page.words),
        "valueName": value and text.truncate_middle(text.remove_quoted_directories(value), 60),
        # Rounding and truncation can give two items one name.
        "itemNames": [
            name if name_counts[name] == 1 else f"{name} #{index}"
            for index, name in enumerate(names)
        ],
        "categories": [item_ids[item] for item in items if item in data.categories],
        "itemRowCounts": row_counts,
        "totals": {"rules": data.rule_count, "patterns": data.pattern_count},
        "fields": fields,
        "rows": encode_rows(rows, fields),
        "gapFields": _GAP_FIELDS,
        "gaps": encode_rows(gaps, _GAP_FIELDS),
        "minEvidenceCount": MIN_EVIDENCE_COUNT,
        "gapLimit": data.gap_limit,
        "groupNames": [text.format_group_name(by, values) for values in group_ids if by],
        "topItems": [
            [item_ids[row["item"]], row["basket_count"], row["is_exact"]] for row in data.top_items
        ],
        "basketSizes": [list(row.values()) for row in data.basket_sizes],
        "maxHistogramSize": queries.MAX_HISTOGRAM_SIZE,
    }


def _to_text(value: object) -> str | None:
    return None if value is None else str(value)


def _round_number(value: Any) -> Any:
    """Shorten a number for JSON: a flag is 0 or 1, and a fraction keeps 2 decimals or 5 digits."""
    if value is None or isinstance(value, int):
        return value if value is None else int(value)
    number = float(value)
    if not math.isfinite(number):
        return None
    return round(number, 2) if abs(number) >= 100 else float(f"{number:.5g}")

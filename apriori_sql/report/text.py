"""The names and sentences of a report, and the calls that reproduce it.

The readers are merchandisers, so the strings use plain business language. Option names are in
backticks, which the template renders as code.
"""

import dataclasses
import glob
import math
import os
import re
import shlex
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from apriori_sql.analysis.compare import MIN_EVIDENCE_COUNT
from apriori_sql.analysis.compare_run import CompareSummary
from apriori_sql.options.input import (
    TABLE_OPTIONS,
    InputOptions,
    format_option_value,
    get_non_default_options,
)
from apriori_sql.options.mining import DEFAULT_ALPHA, DEFAULT_CONFIDENCE, SearchOptions
from apriori_sql.output.summary import Summary, describe_customer_shortage, format_count
from apriori_sql.report.queries import RULE_FILTERS, PageData, Record
from apriori_sql.sequential.options import SECONDS_PER_UNIT, Gap, SequenceOptions

_MAX_NAME_LENGTH = 160
_SMALL_GROUP_SIZE = 500  # baskets; below this median, only a very strong rule is significant
_NUMBER_OR_BOOLEAN = re.compile(r"-?[\d.]+|true|false", re.IGNORECASE)
_BIN = re.compile(r"(.*)=\((-inf|-?\d[\d.]*(?:e[+-]\d+)?), (inf|-?\d[\d.]*(?:e[+-]\d+)?)[])]")
_QUOTED_TEXT = re.compile(r"""(?<!\w)(['"])((?:(?!\1).|\1\1)*)\1""")
_DATA_FILE = re.compile(r"\.(csv|tsv|txt|parquet|jsonl?|xlsx?|ods|arff|gz|zst|\w*db)\b", re.I)
_SHOPPER_COLUMN = re.compile("cust|client|shopper|household|hshd|member|buyer", re.IGNORECASE)
_ITEM_CONSTRAINTS = ("containing", "antecedent_in", "consequent_in", "target", "across", "within")


class Finding(NamedTuple):
    """The header of a page."""

    headline: str
    detail: str
    advice: str = ""


@dataclass(frozen=True)
class Words:
    """The phrases of which a page builds "Of 75 baskets with salsa, 68 also hold tortillas"."""

    unit: str = "basket"
    preposition: str = "with"
    outcome: str = "also hold"
    verb: str = "hold"  # for a pattern without an antecedent
    timing: str = ""
    reference: str = "all baskets"  # what a share is set against
    rule: str = "rule"
    pattern: str = "pattern"
    cards: str = "The strongest distinct rules"


# Names


def truncate_middle(text: str, max_length: int = _MAX_NAME_LENGTH) -> str:
    """Keep both ends of `text`, because long names often differ only in a prefix or suffix."""
    half = max_length // 2
    return text if len(text) <= max_length else f"{text[: half - 1]}…{text[-half:]}"


def format_group_name(by: Sequence[str], values: Sequence[object]) -> str:
    """Join `values`. A number or boolean is ambiguous alone, so it gets its column name."""

    def format_value(column: str, value: object) -> str:
        text = "(none)" if value is None else str(value) or "(empty)"
        return f"{column} {text.lower()}" if _NUMBER_OR_BOOLEAN.fullmatch(text) else text

    return truncate_middle(", ".join(format_value(*pair) for pair in zip(by, values, strict=True)))


def format_item_name(item: str, data: PageData, is_table: bool) -> str:
    label = data.labels.get(item, item)
    if label != item:
        name = f"{label.strip()} ({item})"
    elif item in data.categories:
        level, _, category = item.partition("=")
        name = f"{category} [{level}]"
    elif is_table and (match := _BIN.fullmatch(item)):
        column, lower, upper = match.groups()
        bounds = [] if lower == "-inf" else [f"above {_round_edge(lower)}"]
        bounds += [] if upper == "inf" else [f"up to {_round_edge(upper)}"]
        name = f"{column} {' and '.join(bounds) or 'of any size'}"
    else:
        name = item.replace("=", ": ", 1) if is_table else item
    return truncate_middle(name)


def _round_edge(edge: str) -> str:
    number = float(edge)
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def remove_directories(source: str) -> str:
    """Return the last part of a path or URL. In a query, shorten each quoted path."""
    if re.match(r"(?is)\s*\(?\s*(select|from|with|values|pivot|unpivot)\s|\w+\(\s*['[]", source):
        return remove_quoted_directories(source)
    return _get_file_name(source)


def _get_file_name(path: str) -> str:
    path = path.partition("?")[0] if "://" in path else path  # a query may be a credential
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def remove_quoted_directories(text: str) -> str:
    """Shorten the quoted paths in SQL or in a sentence. A value such as '/cart' is unchanged."""

    def shorten_path(match: re.Match[str]) -> str:
        quote, path = match[1], match[2].replace(2 * match[1], match[1])
        is_path = _DATA_FILE.search(path) or (path.count(os.sep) > 1 and any(glob.iglob(path)))  # noqa: PTH207
        return f"{quote}{_get_file_name(match[2])}{quote}" if is_path else match[0]

    return _QUOTED_TEXT.sub(shorten_path, text)


def adapt_sentence(sentence: str, words: Words) -> str:
    """Restate a sentence of the summary with the page's unit, and without directories."""
    return re.sub(
        r"`[^`]*`|(?<!\w)'[^']*'|\b(basket|sequence)(?=s?\b)",
        lambda match: words.unit if match[1] else match[0],
        remove_quoted_directories(sentence),
    )


def choose_basket_words(options: InputOptions, uses_basket_sizes: bool) -> Words:
    words = Words(unit="record", outcome="also have", verb="have")
    if options.layout != "table":
        words = Words()
    reference = f"{words.unit}s of the same size" if uses_basket_sizes else f"all {words.unit}s"
    return dataclasses.replace(words, reference=reference)


def choose_sequence_words(options: SequenceOptions, tid_columns: Sequence[str]) -> Words:
    def format_gap(gap: Gap) -> str:
        unit, amount = "time unit" if options.time else "step", gap.amount
        if gap.is_duration:
            units = ("day", "hour", "minute")
            unit = next((name for name in units if amount % SECONDS_PER_UNIT[name] == 0), "second")
            amount /= SECONDS_PER_UNIT[unit]
        return f"{amount.normalize():,f} {unit}{'' if amount == 1 else 's'}"

    limits = (("at least {} later", "min_gap"), ("within {}", "max_gap"), ("all in {}", "max_span"))
    timing = ", ".join(
        phrase.format(format_gap(gap))
        for phrase, name in limits
        if (gap := getattr(options, name)) is not None
    )
    first = "first " if options.anchor == "first" else ""
    words = Words("sequence", f"with a {first}step of" if first else "with", "have", "have")
    if len(tid_columns) == 1 and _SHOPPER_COLUMN.search(tid_columns[0]):
        words = Words("customer", f"who {first}bought", "bought", "bought")
    return dataclasses.replace(
        words, timing=timing or "later", reference=f"equally active {words.unit}s"
    )


# Findings


def build_rules_finding(summary: Summary, data: PageData, unit: str) -> Finding:
    """For a run that has rules, or that lost all of them to `alpha`."""
    baskets, total = format_count(summary.baskets, unit), summary.rules or 0
    if summary.groups:
        baskets += f" in {format_count(summary.groups, 'group')}"
    opening = f"{baskets} gave {format_count(total or summary.tested_rules or 0, 'rule')}."
    is_partial = len(data.rows) < total
    if count := sum(row["is_significant"] for row in data.rows):
        subject = f"{'At least ' if is_partial else ''}{count:,} of them"
        subject = ("All" if total > 1 else "It") if count == total else subject
        return Finding(
            "Some items go together more often than chance",
            f"{opening} {subject} {'are' if count > 1 else 'is'} too strong to be luck."
            + _describe_gaps(data),
        )
    tested = f"each of the {len(data.rows):,} that were tested" if is_partial else "every one"
    detail = f"{opening} Luck alone could explain {tested}.{_describe_gaps(data)}"
    sizes = sorted(basket_count for basket_count, _ in data.groups.values())
    level = (summary.alpha or DEFAULT_ALPHA) / 2 / max(summary.items * (summary.items - 1), 1)
    if shortage := describe_customer_shortage(summary.customers, level):
        advice = f"Do not act on single rules: {shortage}."
        return Finding("There are too few customers to tell links from chance", detail, advice)
    if len(sizes) > 1 and statistics.median(sizes) < _SMALL_GROUP_SIZE:
        return Finding(
            "The groups are too small to tell links from chance",
            f"{detail} Each group is tested alone, and half of the groups have "
            f"{format_count(statistics.median_high(sizes), unit)} or fewer.",
            "Remove `by`, or choose a `by` that gives fewer, larger groups.",
        )
    advice = f"Do not act on single rules. A weak link shows only in more {unit}s"
    if unit == "basket" and not data.categories:
        advice += ", or once items are grouped into categories with `taxonomy`"
    return Finding("No association is stronger than chance", detail, f"{advice}.")


def _describe_gaps(data: PageData) -> str:
    count = sum(gap["is_significant"] and gap["position"] == 1 for gap in data.gaps)
    if not count:
        is_tested = any(
            min(gap["antecedent_count"], gap["base_total"]) >= MIN_EVIDENCE_COUNT
            for gap in data.gaps
        )
        return " No rule is shown to differ between groups by more than luck." if is_tested else ""
    prefix = "at least " if len(data.rows) < data.rule_count else ""
    return f" The groups really differ in {prefix}{format_count(count, 'rule')}."


def build_empty_finding(
    summary: Summary, options: SearchOptions, unit: str, nearest_rule: Record | None
) -> Finding:
    """Name the cause of a result without rules, and option values that give a rule."""
    if not summary.baskets:
        names = _join_set_options(options, "where", "max_basket_size")
        advice = f"No {unit} was read. Check the source{f', and {names}' if names else ''}."
    elif options.max_length == 1:
        advice = "A rule has at least two items. Raise `max_length`."
    elif nearest_rule:
        advice = _suggest_thresholds(summary, options, unit, nearest_rule)
    else:
        limits = (*_ITEM_CONSTRAINTS, "min_length", "exclude", "min_gap", "max_gap", "max_span")
        names = _join_set_options(options, *limits)
        advice = f"Loosen {names}." if names else "Check `tid`, `layout` and the thresholds."
    detail = f"{format_count(summary.baskets, unit)} gave no rule."
    return Finding("No rule passes the thresholds", detail, advice)


def _suggest_thresholds(summary: Summary, options: SearchOptions, unit: str, rule: Record) -> str:
    fixes, removed = [], list(RULE_FILTERS)
    if rule["count"] < (summary.highest_min_count or 0):
        fixes.append(f"`min_count={rule['count']}`")
        removed += ["min_support", "top_itemsets"]
    # Without the other rule thresholds, the default confidence applies again.
    has_threshold = _join_set_options(options, "min_confidence", "min_lift")
    if rule["confidence"] < (options.confidence if has_threshold else DEFAULT_CONFIDENCE):
        fixes.append(f"`min_confidence={_round_down(rule['confidence']):g}`")
    if rule["lift"] < (options.min_lift or 0):
        fixes.append(f"`min_lift={_round_down(rule['lift']):g}`")
    names = _join_set_options(options, *removed)
    changes = [f"with {' and '.join(fixes)}"] if fixes else []
    changes += [f"without {names}"] if names else []
    return (
        f"The nearest rule rests on {format_count(rule['count'], unit)}, and is right "
        f"{rule['confidence']:.0%} of the time. To get it, run again {', and '.join(changes)}."
    )


def _round_down(measure: float) -> float:
    """Floor to two significant digits, so that `measure` passes the result as a threshold."""
    scale = 10.0 ** (1 - math.floor(math.log10(measure)))
    return math.floor(measure * scale) / scale


def _join_set_options(options: InputOptions, *names: str) -> str:
    set_options = get_non_default_options(options)
    return " and ".join(f"`{name}`" for name in names if name in set_options)


def build_comparison_finding(summary: CompareSummary, data: PageData, words: Words) -> Finding:
    baskets = format_count(summary.baskets, words.unit)
    if not summary.baskets:
        return Finding("Nothing to compare", f"No {words.unit} was read.", "Check the source.")
    if summary.small_groups == (summary.groups or 0) - (summary.baseline is not None):
        return Finding(
            "The groups are too small to compare",
            f"Nothing was tested: {format_count(summary.small_groups, 'group')} had under "
            f"{MIN_EVIDENCE_COUNT} {words.unit}s.",
            "Choose a `by` that gives fewer, larger groups.",
        )
    if not (summary.tested_itemsets or summary.tested_rules):
        cause = summary.describe_untested_cause("itemset")
        return Finding("Nothing was tested", f"In {baskets}, {cause}.")
    opening = (
        f"{baskets} were read, in {summary.groups:,} groups. Each is set against {words.reference}."
    )
    if not any(row["is_significant"] for row in data.rows):
        # The summary's last two sentences say what became of the itemsets and of the rules.
        outcomes = (adapt_sentence(line, words) for line in summary.build_sentences()[-2:])
        detail = " ".join([opening, *outcomes])
        if summary.alpha and (summary.unfiltered_itemsets or summary.unfiltered_rules):
            return Finding("No difference passes the filters", detail)
        return Finding(
            "No difference is larger than chance",
            detail if summary.alpha else f"{opening} Luck alone could explain every difference.",
            f"A small difference shows only in more {words.unit}s: try fewer, larger groups with "
            "`by`. A lower `min_support` tries rarer items.",
        )
    return Finding(
        "The groups really differ",
        f"{opening} They show {format_count(data.pattern_count, 'difference')} in what "
        f"{words.unit}s {words.verb} and {data.rule_count:,} in rules. "
        f"{'All' if summary.alpha else 'Those marked ▲ or ▼'} are too large to be luck.",
    )


def describe_categories(data: PageData) -> str:
    levels = sorted({f"[{item.partition('=')[0]}]" for item in data.categories})
    if not levels:
        return ""
    return (
        f"A name that ends in {' or '.join(levels)} is a category, and stands for any of its "
        f"products. The data has {len(data.categories):,} such categories."
    )


# The calls that reproduce a page


class Call(NamedTuple):
    function: str
    command: str
    source: object
    options: InputOptions
    engine_name: str | None  # None if the source needs no connection
    database_file: str | None

    @property
    def source_name(self) -> str | None:
        """None for an in-memory object."""
        is_text = isinstance(self.source, str | os.PathLike)
        return remove_directories(str(self.source)) if is_text else None


class _Placeholder(NamedTuple):
    """A variable that stands for an argument with no literal form, such as a data frame."""

    name: str
    description: str

    def __repr__(self) -> str:
        return self.name


def format_python_snippet(call: Call, output_name: str) -> str:
    source = call.source_name or _Placeholder("source", "the same data")
    options = _get_public_options(call)
    imports, arguments = ["apriori_sql"], [repr(source)]
    if call.database_file and call.source_name:
        imports.append("duckdb")
        arguments.append(f"con=duckdb.connect({remove_directories(call.database_file)!r})")
    elif call.engine_name:  # the connection URL is omitted because it can contain a password
        options = {"con": _Placeholder("con", f"your connection to {call.engine_name}")} | options
    arguments += [f"{name}={format_option_value(value)}" for name, value in options.items()]
    placeholders = [
        value for value in (source, *options.values()) if isinstance(value, _Placeholder)
    ]
    function, method = call.function, "report"
    if function == "related":
        function, method, arguments = "keep", "write", ["apriori_sql.related", *arguments]
    return "\n".join(
        [
            *(f"import {module}" for module in imports),
            "",
            *(f"# First set `{name}` to {description}." for name, description in placeholders),
            f"result = apriori_sql.{function}(",
            *(f"    {argument}," for argument in arguments),
            ")",
            f"result.{method}({output_name!r})",
        ]
    )


def format_shell_snippet(call: Call, output_name: str) -> str | None:
    """Return None if an argument of `call` has no command-line form."""
    options = _get_public_options(call)
    if call.source_name is None or any(
        isinstance(value, _Placeholder) or value == () for value in options.values()
    ):
        return None
    lines = [shlex.join(["apriori-sql", call.command, call.source_name])]
    if call.database_file:
        lines.append(shlex.join(["--db", remove_directories(call.database_file)]))
    elif call.engine_name == "DuckDB":  # an in-memory database
        return None
    elif call.engine_name:
        lines.append(f'--db "${{DB:?set it to the address of {call.engine_name}}}"')
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            lines.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is None:  # None is a non-default value only for `alpha` of `compare`
            lines.append("--all")
        else:
            lines += [shlex.join([f"--{flag}", text]) for text in _format_flag_values(value)]
    return " \\\n  ".join([*lines, shlex.join(["-o", output_name])])


def _get_public_options(call: Call) -> dict[str, Any]:
    """Return the options that affect the page, without directories and in-memory tables."""
    options = get_non_default_options(call.options)
    options.pop("measures", None)
    for name, value in options.items():
        if name in TABLE_OPTIONS and isinstance(value, str | os.PathLike):
            options[name] = remove_directories(str(value))
        elif name in TABLE_OPTIONS:
            options[name] = _Placeholder(name, "the same table")
        elif isinstance(value, str):
            options[name] = remove_quoted_directories(value)
    return options


def _format_flag_values(value: Any) -> list[str]:
    """Return one string per repetition of the flag."""
    if isinstance(value, Mapping):
        return [f"{key}={','.join(_format_flag_values(entry))}" for key, entry in value.items()]
    if type(value) is tuple:
        return list(map(str, value))
    if isinstance(value, Gap):
        return [repr(value).strip("'")]
    return ["tab" if value == "\t" else str(value)]  # a pasted tab would trigger shell completion

"""The two readers of delimited text: a table with a header, and one basket per line."""

import dataclasses
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sources import headers
from apriori_sql.sources.cells import FALSE_VALUES
from apriori_sql.sources.converters import check_sequences_expected
from apriori_sql.sources.headers import HeaderType, Rows
from apriori_sql.sources.source import (
    BasketLineFormat,
    FileOptionError,
    Source,
    check_column_count,
    match_names,
)
from apriori_sql.sources.text_files import (
    DELIMITERS,
    CsvDialect,
    TextFile,
    detect_delimiter,
    format_path_list,
    iterate_multiline_records,
)
from apriori_sql.sqlgen import join_with_commas, step

_HEADER_SEARCH_LINES = 50
_MAX_LINE_BYTES = 16_000_000
_QUOTED_LINE_PATTERN = r'^\s*"((?:[^"]|"")*)"[\s,;]*$'


# A table with a header.


def open_csv_table(
    db: Workspace, name: str, files: list[TextFile], options: InputOptions
) -> Source:
    dialects = [(file, CsvDialect.from_file(file, options, has_header=True)) for file in files]
    # Without the header-only files, the first file shows whether the source has any row.
    dialects = [(file, csv) for file, csv in dialects if csv.parse_sample(file)[1:]] or dialects
    first_file, first_csv = dialects[0]
    header, sample_rows = first_csv.header, first_csv.parse_sample(first_file)[1:]
    check_column_count(name, len(header))
    batches: dict[CsvDialect, list[Path]] = defaultdict(list)
    for file, csv in dialects:
        _check_header(file, csv.header, header, options)
        skip = csv.skip + _count_metadata_rows(file, csv, options)
        batches[dataclasses.replace(csv, skip=skip)].append(file.path)

    # Malformed lines go to a rejects table, because a reader error would abort a transaction.
    rejects, scans = db.reserve_table("rejects"), db.reserve_table("scans")
    allows_short_rows = options.layout == "baskets" and bool(options.columns)
    selects = " UNION ALL BY NAME ".join(
        f"SELECT * FROM read_csv({format_path_list(paths)}, {_format_table_arguments(csv)}, "
        f"null_padding = {allows_short_rows}, "
        f"rejects_table = '{rejects.name}', rejects_scan = '{scans.name}')"
        for csv, paths in batches.items()
    )

    def check_lines() -> None:
        for file, csv in dialects:
            _check_joined_rows(file, csv, allows_short_rows)
        if not db.is_readable(rejects):  # an always-false filter skips the scan
            return
        file_names = {str(file.path): file.name for file in files}
        query = step.sources.find_rejected_line(rejects=rejects, scans=scans)
        for path, line_number, reason, line in db.fetch_rows(query):
            raise FileOptionError(
                f"Line {line_number} of {file_names.get(path, name)} does not match the header "
                f"({' '.join(reason.split()).strip('.')}): {line.strip()[:80]!r}",
                "correct the line, or set `delimiter`, `skip` or `layout`.",
            )

    lines = _strip_data_lines(first_file.sample_lines[first_csv.skip :])
    has_basket_lines = _has_spmf_markers(lines, first_file) or _are_list_literals(lines)
    title_error = None if has_basket_lines else _describe_title(first_file, first_csv)
    has_basket_lines |= first_csv.delimiter == " " and header[0].isdecimal()  # the FIMI format
    if title_error and options.layout in ("onehot", "table"):
        raise SourceError(title_error)
    metadata_count = _count_metadata_rows(first_file, first_csv, options)
    metadata_note = f"Skipped the {'row' if metadata_count == 1 else 'rows'} of types or units"
    is_data_row = _build_row_filter(first_file, header, sample_rows, options)
    return Source(
        name,
        f"(SELECT * FROM ({selects}) WHERE {is_data_row})",
        dict.fromkeys(header, "VARCHAR"),
        notes=(f"{metadata_note} under the header.",) if metadata_count else (),
        explain_missing_column=lambda column: _explain_missing(first_file, first_csv, column),
        check_after_scan=check_lines,
        is_text=True,
        is_empty=not sample_rows,
        has_basket_lines=has_basket_lines,
        sample_rows=[row for row in sample_rows[metadata_count:] if any(row)],
        title_error=title_error,
        column_errors={
            csv.header[index]: error
            for file, csv in dialects
            for index, error in file.column_errors.items()
            if index < len(csv.header)
        },
        flag_columns=first_file.flag_columns,
    )


def has_step_column(file: TextFile, options: InputOptions) -> bool:
    """Return whether the file is a table with a header above a column of lists of steps."""
    lines = _strip_data_lines(file.sample_lines[options.skip :])[:_HEADER_SEARCH_LINES]
    if not (
        options.reads_order
        and lines
        and re.fullmatch(rf'[\w "]*([{DELIMITERS}][\w "]+)+', lines[0])
    ):
        return False
    rows = CsvDialect.from_file(file, options, has_header=True).parse_sample(file)
    return _find_step_list(rows) is not None


def _find_step_list(rows: Rows) -> str | None:
    cells = (cell for row in rows[:_HEADER_SEARCH_LINES] for cell in row)
    return next((cell for cell in cells if re.match(headers.STEP_LIST_PATTERN, cell)), None)


def _check_header(
    file: TextFile, header: tuple[str, ...], expected: tuple[str, ...], options: InputOptions
) -> None:
    if {*map(str.lower, header)} != {*map(str.lower, expected)}:
        raise SourceError(f"{file.name} has different columns from the preceding files.")
    for column in options.text_columns:
        if len(match_names(column.lower(), (name.strip().lower() for name in header))) > 1:
            raise SourceError(f"{file.name} has two columns named {column!r}; rename one.")


def _check_joined_rows(file: TextFile, csv: CsvDialect, allows_short_rows: bool) -> None:
    """Raise if a quoted field spans lines that would each be a complete row without the quotes.

    Two stray quotes, as in `"12 inch` and `pizza 9"`, form a valid CSV field of the rows between.
    """
    delimiter = csv.delimiter
    for line_number, lines in iterate_multiline_records(file, csv.skip, delimiter):
        rows = [line for line in lines if line.strip()]
        field_counts = {row.count(delimiter) + 1 for row in rows}
        # In prose, such as an address, a space follows every delimiter.
        is_spaced = [0 < row.count(delimiter) == row.count(delimiter + " ") for row in rows]
        is_prose = all(is_spaced[1:]) and not is_spaced[0]
        if (allows_short_rows or field_counts == {len(csv.header)}) and not is_prose:
            raise SourceError(
                f"Line {line_number} of {file.name} has an unmatched quote, which joins the rows "
                f"up to line {line_number + len(lines) - 1} into one field; remove or double the "
                "quote or, if the lines are one field, pass a SELECT that calls read_csv."
            )


def _count_metadata_rows(file: TextFile, csv: CsvDialect, options: InputOptions) -> int:
    """Return the number of rows under the header that give column types or units."""
    rows = csv.parse_sample(file)[1:]
    if len(rows) < 3 or not all(file.sample_lines[csv.skip : csv.skip + 3]):
        return 0
    if csv.delimiter == "\t" and headers.starts_with_orange_metadata(rows):
        return 2
    # In the long layout, a row without empty cells is a (tid, item) pair, whatever its values.
    is_data_row = options.layout == "long" and all(rows[0])
    return int(headers.starts_with_units(rows) and not is_data_row)


def _format_table_arguments(csv: CsvDialect) -> str:
    columns = join_with_commas(f"{DIALECT.format_literal(name)}: 'VARCHAR'" for name in csv.header)
    return (
        f"{csv.format_common_arguments()}, header = true, quote = '\"', escape = '\"', "
        f"delim = {DIALECT.format_literal(csv.delimiter)}, columns = {{{columns}}}"
    )


def _build_row_filter(
    file: TextFile, header: tuple[str, ...], sample_rows: Rows, options: InputOptions
) -> str:
    """Return a condition that excludes blank rows, rows of dashes and repeats of the header."""
    cells = [DIALECT.quote_identifier(name) for name in header]
    if len(header) == 1:  # with one column, DuckDB returns a row for a blank line
        return "TRUE" if file.flag_columns else f"trim({cells[0]}) <> ''"
    names = join_with_commas(DIALECT.format_literal(name.strip()) for name in header)
    row = f"list_transform([{join_with_commas(cells)}], lambda cell: trim(coalesce(cell, '')))"
    # If an empty cell means false, a blank row is an empty basket.
    has_false = any(cell and cell.lower() in FALSE_VALUES for row in sample_rows for cell in row)
    keeps_blank_rows = file.flag_columns or (options.layout == "onehot" and not has_false)
    dashes = "[-=_]{2,}" if options.layout == "onehot" else "[-=_]+"  # in onehot, `-` means false
    filler_pattern = f" *({dashes} *){'+' if keeps_blank_rows else '*'}"
    is_header = f"{row} = [{names}]" if any(len(name) > 1 for name in header) else "FALSE"
    # A cheap test of the first cell accepts nearly every row.
    return (
        f"CASE WHEN {cells[0]} IS NULL OR {cells[0]} < '0' OR {cells[0]}[1] IN ('=', '_') "
        f"OR {cells[0]} = {DIALECT.format_literal(header[0])} THEN NOT ({is_header} "
        f"OR regexp_full_match(array_to_string({row}, ' '), '{filler_pattern}')) ELSE TRUE END"
    )


def _describe_title(file: TextFile, csv: CsvDialect) -> str | None:
    """Return an error message if the first line is a title rather than the header."""
    lines = file.sample_lines[csv.skip : csv.skip + _HEADER_SEARCH_LINES]
    if len(csv.header) == 1:  # the delimiter was detected from the title alone
        csv = dataclasses.replace(csv, delimiter=detect_delimiter(lines, is_fimi=False))
    line_indexes = [index for index, line in enumerate(lines, csv.skip) if line]
    title_count = headers.count_title_rows(csv.parse_sample(file)[: len(line_indexes)])
    if not title_count:
        return None
    skip = line_indexes[title_count]
    return f"The header of {file.name} seems to be line {skip + 1}, so set `skip` to {skip}."


def _explain_missing(file: TextFile, csv: CsvDialect, column: str) -> str | None:
    """Return advice if the first lines show why `column` is missing."""
    first_line, *later_lines = file.sample_lines[csv.skip : csv.skip + _HEADER_SEARCH_LINES]
    for skip, line in enumerate(later_lines, csv.skip + 1):
        if match_names(column, re.split(f"[{DELIMITERS}]", line.replace('"', ""))):
            return f"its header seems to be line {skip + 1}, so set `skip` to {skip}."
    if len(csv.header) == 1 and match_names(column, re.split(r"\W+", first_line)):
        return f"its header is {first_line[:80]!r}, so set `delimiter`."
    header, *rows = csv.parse_sample(file)
    is_ragged = any(len(row) != len(header) for row in rows)
    if is_ragged or any(cell and cell in row for cell in header for row in rows):
        return (
            f"its first line is {first_line[:80]!r}. Add a header or, if each line is a basket, "
            "set `layout` to baskets and omit the column options."
        )
    return None


# One basket per line, which includes the FIMI and SPMF formats.


@dataclass(frozen=True)
class _LineReader:
    """Reads whole lines, to be split later: DuckDB's reader drops or truncates ragged rows."""

    csv: CsvDialect
    comment_pattern: str | None
    has_quoted_lines: bool = False
    missing_end_marker: str = ""  # appended to the SPMF sequences that lack it

    def build_select(self, paths: list[Path]) -> str:
        line, pattern = "line", f"'{_QUOTED_LINE_PATTERN}'"
        if self.has_quoted_lines:
            unquoted_line = f"""replace(regexp_extract(line, {pattern}, 1), '""', '"')"""
            line = f"CASE WHEN regexp_matches(line, {pattern}) THEN {unquoted_line} ELSE line END"
        if marker := self.missing_end_marker:
            line = rf"regexp_replace(line, '(\S)(?:{marker})?\s*$', '\1{marker}')"
        select = (
            f"SELECT {line} AS line FROM read_csv({format_path_list(paths)}, "
            f"{self.csv.format_common_arguments()}, header = false, delim = '', quote = '', "
            f"escape = '', strict_mode = false, max_line_size = {_MAX_LINE_BYTES}, "
            f"buffer_size = {_MAX_LINE_BYTES}, columns = {{line: 'VARCHAR'}})"
        )
        if self.comment_pattern:
            select += f" WHERE NOT regexp_matches(line, '{self.comment_pattern}')"
        return select


def open_basket_lines(name: str, files: list[TextFile], options: InputOptions) -> Source:
    batches: dict[_LineReader, list[Path]] = defaultdict(list)
    line_formats, notes = set(), []
    for file in files:
        for error in file.column_errors.values():
            raise SourceError(error)
        if file.has_only_items:  # a converted copy, to which these options do not apply
            options = dataclasses.replace(options, delimiter=None, separator=None, skip=0)
        reader, file_format, file_notes = _inspect_basket_file(file, options)
        batches[reader].append(file.path)
        notes += file_notes
        if file_format:
            line_formats.add(file_format)
    if len(line_formats) > 1:
        raise SourceError(f"The files of {name} have different delimiters; set `delimiter`.")
    [line_format] = line_formats or [BasketLineFormat(",")]
    selects = " UNION ALL ".join(reader.build_select(paths) for reader, paths in batches.items())
    item_character = DIALECT.format_literal(rf'[^\s\p{{Z}}"\x{{{ord(line_format.delimiter):x}}}]')
    return Source(
        name,
        f"(SELECT line FROM ({selects}) WHERE regexp_matches(line, {item_character}))",
        {"line": "VARCHAR"},
        basket_column="line",
        notes=tuple(dict.fromkeys(notes)),
        explain_missing_column=lambda _: "without `item` or `columns`, each line is a basket.",
        is_text=True,
        line_format=line_format,
    )


def _inspect_basket_file(
    file: TextFile, options: InputOptions
) -> tuple[_LineReader, BasketLineFormat | None, list[str]]:
    """Return the reader, the line format (None for an empty file) and the summary notes."""
    lines, comment_pattern = file.sample_lines, None
    if not file.has_only_items and (comment_pattern := _detect_comments(lines[options.skip :])):
        lines = ["" if re.match(comment_pattern, line) else line for line in lines]
    data_lines = _strip_data_lines(lines[options.skip :])
    # With `separator`, -1 is an item unless the end marker confirms the format.
    if _has_spmf_markers(data_lines, file) and (
        data_lines[0].endswith("-2") or not options.separator
    ):
        check_sequences_expected(file.name, options)
        delimiter = "," if file.has_only_items else " "
        options = dataclasses.replace(options, delimiter=delimiter)
        csv = CsvDialect.from_file(file, options, has_header=False)
        marker = "" if all(line.endswith("-2") for line in data_lines) else f"{delimiter}-2"
        return _LineReader(csv, comment_pattern, False, marker), BasketLineFormat(delimiter), []

    has_quoted_lines = not file.has_only_items and _are_lines_quoted(lines[options.skip :], options)
    if has_quoted_lines:
        lines = [re.sub(_QUOTED_LINE_PATTERN, r"\1", line).replace('""', '"') for line in lines]
        file = dataclasses.replace(file, delimiter=None)
    file = dataclasses.replace(file, sample_lines=lines)
    csv = CsvDialect.from_file(file, options, has_header=False)
    rows, notes = csv.parse_sample(file), []
    baskets = [line.strip() for line in lines[csv.skip :] if line.strip()]
    are_lists = _are_list_literals(baskets[1:] or baskets) and (
        headers.is_list_literal(baskets[0]) or bool(re.fullmatch(r"\w+", baskets[0]))
    )
    if are_lists:
        is_list = headers.is_list_literal(baskets[0])
        header = headers.Header(HeaderType.NONE if is_list else HeaderType.ITEMS)
    else:
        header = _detect_and_check_header(file, csv, rows, options)
    if header.type is HeaderType.ITEMS:
        notes.append(f"Treated line {csv.skip + 1} as a header.")
        csv, rows = dataclasses.replace(csv, skip=csv.skip + 1), rows[1:]
        baskets = baskets[1:]
    ignored_positions = header.ignored_positions
    if not (ignored_positions or are_lists or file.has_only_items):
        ignored_positions = (
            (0,) if headers.has_row_numbers(rows) or headers.has_row_ids(rows) else ()
        )
    if ignored_positions:
        notes.append("Ignored the fields that contain a line's id or item count.")
    if comment_pattern:
        notes.append("Skipped comment lines.")

    if not (options.delimiter or options.separator or file.delimiter or are_lists):
        _check_space_separated_words(file.name, csv, rows)
    line_format = BasketLineFormat(options.separator or csv.delimiter, ignored_positions, are_lists)
    if not (are_lists or has_quoted_lines or comment_pattern):
        for line_number, _ in iterate_multiline_records(file, csv.skip, line_format.delimiter):
            raise SourceError(
                f"Unterminated quote in line {line_number} of {file.name}; close or remove it."
            )
    reader = _LineReader(csv, comment_pattern, has_quoted_lines)
    return reader, line_format if baskets else None, notes


def _detect_comments(lines: list[str]) -> str | None:
    """Return the pattern of the comment lines, if there are any.

    In numeric data, SPMF's `#`, `%` and `@` start a comment. Elsewhere `#1` is an item, so the
    marker must be followed by whitespace.
    """
    data = "\n".join(line for line in lines if not line.startswith(("#", "%", "@")))
    pattern = "^[#%@]" if re.fullmatch(r"[-\d\s]*\d [-\d\s]*", data) else r"^((#+|%+|//)(\s|$)|```)"
    return pattern if any(re.match(pattern, line) for line in lines) else None


def _strip_data_lines(lines: list[str]) -> list[str]:
    return [line for line in map(str.strip, lines) if line and line[0] not in "#%@"]


def _has_spmf_markers(lines: list[str], file: TextFile) -> bool:
    """Detect SPMF's -1, which ends a step. The -2 that ends a sequence is optional."""
    if lines and re.fullmatch(r".*( -1 +|,-1,)-2", lines[0]):
        return True
    text = "\n".join(lines)
    if file.has_only_items:
        return bool(re.search(r"(?m),-[12](,|$)", text))
    # Other delimiters, or other negative numbers, show that -1 is a value.
    if " -1" not in text or re.search(r"[,;\t|]|(?<!\S)-(?![12](?!\S))", text):
        return False
    marked_count = sum(" -1" in line for line in lines)
    return 2 * marked_count > len(lines) or bool(re.fullmatch(r"[-\d\s]*", text))


def _are_list_literals(lines: list[str]) -> bool:
    return bool(lines) and all(map(headers.is_list_literal, lines))


def _are_lines_quoted(lines: list[str], options: InputOptions) -> bool:
    """Spreadsheets and pandas quote whole lines when they save one column of delimited items."""
    separators = set(options.separator or options.delimiter or DELIMITERS)
    quoted_text = "".join(
        match[1] for line in lines if (match := re.match(_QUOTED_LINE_PATTERN, line))
    )
    other_text = "".join(
        line.rstrip(",; ") for line in lines if not re.match(_QUOTED_LINE_PATTERN, line)
    )
    return not separators.isdisjoint(quoted_text) and separators.isdisjoint(other_text)


def _detect_and_check_header(
    file: TextFile, csv: CsvDialect, rows: Rows, options: InputOptions
) -> headers.Header:
    """Raise if the first line is neither a basket nor a header that can be skipped."""
    if step_list := _find_step_list(rows):
        raise SourceError(
            f"{file.name} has the list of steps {step_list[:80]!r} among other fields; give the "
            "file a header, and mine it with sequences."
        )
    text = "\n".join(file.sample_lines[csv.skip :]).strip()
    lines = [line.strip(csv.delimiter + " ") for line in text.split("\n")]
    header = headers.detect_header(
        rows,
        precedes_only_blank_line=lines[1:2] == [""] and all(lines[2:]),
        can_name_items=not file.has_only_items,
    )
    line_number = csv.skip + 1
    subject = f"Line {line_number} of {file.name}"
    match header.type:
        case HeaderType.LONG_LAYOUT:
            raise SourceError(f"{subject} looks like a header; set `item`, or omit `layout`.")
        case HeaderType.INDEXED:
            raise SourceError(
                f"{subject} looks like a header; set `item` to the column of items or, if every "
                f"field below it is an item, set `skip` to {line_number}."
            )
        case HeaderType.TITLE:
            raise SourceError(
                f"{subject} looks like a title; set `skip` to {line_number} or, if it is a "
                "basket, delete the blank line below it."
            )
        case HeaderType.UNCERTAIN if not (options.separator or file.has_only_items):
            raise SourceError(
                f"{subject} looks like a header; set `item` or `columns`, or choose another "
                f"`layout`. If the line is a basket, set `separator` to {csv.delimiter!r}."
            )
    return header


def _check_space_separated_words(name: str, csv: CsvDialect, rows: Rows) -> None:
    """Raise if no delimiter occurs but different lines share words, which may be the items."""
    if csv.delimiter == " " or any(len(row) > 1 for row in rows):
        return
    distinct_lines = {"".join(row) for row in rows}
    word_counts = Counter(word for line in distinct_lines for word in set(line.split()))
    if len(word_counts) < word_counts.total():
        raise SourceError(
            f"No delimiter detected in {name}; set `delimiter` to space for space-separated "
            "items, or to a comma if each line is one item."
        )

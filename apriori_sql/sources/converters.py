"""Convert the inputs that DuckDB cannot read, or would misread, to CSV, JSON Lines or Arrow."""

import contextlib
import csv
import datetime
import itertools
import json
import math
import numbers
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sources.source import FileOptionError, match_names
from apriori_sql.sources.text_files import TextFile, open_text

# The iterator numbers the baskets across the files of a source.
type LineConverter = Callable[[TextFile, InputOptions, Iterator[int], Path], None]
type _CellRange = tuple[tuple[int, int], tuple[int, int]]  # (top, left), (bottom, right)

_ARROW_BATCH_ROWS = 122_880  # DuckDB scans the batches of a table in parallel
# Order matters: bool is a subclass of Integral, and datetime is a subclass of date.
_ITEM_TYPES = {
    str: "VARCHAR",
    bool: "BOOLEAN",
    numbers.Integral: "BIGINT",
    float: "DOUBLE",
    datetime.datetime: "TIMESTAMP",
    datetime.date: "DATE",
}
_HEADER_SEARCH_ROWS = 20
_SPMF_SEARCH_LINES = 50
# Archive member prefix: XML that shows a feature which calamine does not report.
_OPENPYXL_FEATURES = {
    "xl/styles": re.compile(rb'formatCode="00+"'),  # a number format with leading zeros
    "xl/worksheets": re.compile(  # a formula without a cached result, or with the placeholder 0
        rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>0?</v>|</c>)'
    ),
}
_ODS_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ARFF_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_ARFF_TYPES = {"integer": "numeric", "date": "string"}  # liac-arff truncates or rejects these
_SPMF_NUMBERS = r"-?[\d.]+(?:\s+-?[\d.]+)*"
# The items, their total utility, the utility of each, and optionally a time.
_SPMF_UTILITY_LINE = re.compile(
    rf"(\d+(?:\s+\d+)*) *: *(-?[\d.]+) *: *({_SPMF_NUMBERS})(?: *: *(\d+))?"
)
_SPMF_TIMESTAMP = re.compile(r"<(\d+)>")
_CSPADE_HEADER = re.compile(r"(?i)\W*s(equence)?_?id\W+e(vent)?_?id\W+size\b")
_CSPADE_FIELD = re.compile(r'"([^"]*)"|([^\s,;]+)')
_ARFF_FLAG_DOMAINS = ({"t"}, {"1"}, {"y"}, {"yes"}, {"true"}, {"0", "1"}, {"f", "t"}, {"?", "t"})


def convert_integral_float(value: object) -> object:
    """Convert 7.0 to 7, since workbooks and ARFF store every number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


# Python objects and data frames.


def get_item_type(item_class: type) -> str | None:
    matches = (sql_type for base, sql_type in _ITEM_TYPES.items() if issubclass(item_class, base))
    return next(matches, None)


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return is_nan or type(value).__name__ in ("NoneType", "NAType", "NaTType")  # pd.NA and pd.NaT


def is_list_class(value_class: type) -> bool:
    """Return whether the class is a list, tuple, set, or array of any library."""
    return issubclass(value_class, Iterable) and not issubclass(
        value_class, str | bytes | bytearray | dict
    )


def convert_pandas_frame(frame: Any, is_computed: Callable[[str], bool]) -> Any:
    """Return an Arrow table. `is_computed` tells whether an expression uses a column."""
    import pyarrow  # type: ignore[import-untyped, unused-ignore]

    table = pyarrow.table(
        {
            str(name): _convert_series(series, is_computed(str(name)))
            for name, series in frame.items()
        }
    )
    return pyarrow.Table.from_batches(table.to_batches(_ARROW_BATCH_ROWS), table.schema)


def _convert_series(series: Any, is_computed: bool) -> Any:
    import pandas  # type: ignore[import-untyped, import-not-found, unused-ignore]
    import pyarrow

    if isinstance(series.dtype, pandas.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pandas.IntervalDtype | pandas.PeriodDtype):
        series = series.astype("category").cat.as_unordered()
    if isinstance(series.dtype, pandas.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        indexes = pyarrow.array(codes, mask=codes < 0)
        categories = _convert_objects(series.cat.categories.tolist(), is_computed)
        if not pyarrow.types.is_string(categories.type):
            return categories.take(indexes)
        return pyarrow.DictionaryArray.from_arrays(indexes, categories, ordered=series.cat.ordered)
    if series.dtype == "float16":
        series = series.astype("float32")
    if series.dtype != object or pandas.api.types.infer_dtype(series) == "string":
        with contextlib.suppress(pyarrow.ArrowException):
            return pyarrow.array(series, from_pandas=True)
    return _convert_objects(series.tolist(), is_computed)


def _convert_objects(values: list[Any], is_computed: bool) -> Any:
    """Return an Arrow array. Values of mixed types, or of no Arrow type, become text."""
    import pandas
    import pyarrow

    values = [None if is_missing(value) else value for value in values]
    classes = set(map(type, values)) - {type(None)}
    if classes and all(map(is_list_class, classes)):
        lists = [[] if value is None else list(value) for value in values]
        return pyarrow.LargeListArray.from_arrays(
            [0, *itertools.accumulate(map(len, lists))],
            _convert_objects(list(itertools.chain.from_iterable(lists)), is_computed),
            mask=pyarrow.array([value is None for value in values]),
        )
    types = set(map(get_item_type, classes))
    if types == {"DATE", "TIMESTAMP"}:  # Arrow would truncate the timestamps
        values, types = [value and pandas.Timestamp(value) for value in values], {"TIMESTAMP"}
    are_numbers = all(issubclass(value_class, numbers.Number) for value_class in classes)
    has_arrow_type = classes.isdisjoint((pandas.Interval, pandas.Period))
    if has_arrow_type and (len(types) < 2 or (are_numbers and is_computed)):
        with contextlib.suppress(pyarrow.ArrowException, OverflowError):
            return pyarrow.array(values, from_pandas=True)

    def format_value(value: Any) -> str:
        return str(list(value) if is_list_class(type(value)) else convert_integral_float(value))

    return pyarrow.array([None if value is None else format_value(value) for value in values])


# Archives, Feather and JSON.


def extract_zip_member(path: Path, name: str, output_directory: Path) -> Path:
    """Extract the only file of an archive, and return its path."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.namelist()
                if not (member.endswith("/") or re.search(r"(^|/)(__MACOSX/|\.[^./])", member))
            ]
            if len(members) != 1:
                examples = f" ({', '.join(map(repr, members[:5]))})" if members else ""
                raise SourceError(
                    f"{name} is a ZIP archive of {len(members):,} files{examples}; extract it, "
                    "and pass one file or a glob."
                )
            output_path = output_directory / f"copy{''.join(Path(members[0]).suffixes[-2:])}"
            with archive.open(members[0]) as member, output_path.open("wb") as output:
                shutil.copyfileobj(member, output)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SourceError(f"{name} cannot be read as a ZIP archive: {error}.") from error
    return output_path


def convert_feather(path: Path, name: str, output_path: Path) -> None:
    """Write an Arrow IPC file or stream as Parquet."""
    import pyarrow
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    try:
        with pyarrow.memory_map(str(path)) as file:
            is_stream = file.read_at(min(4, file.size()), 0) == b"\xff" * 4
            reader = pyarrow.ipc.open_stream(file) if is_stream else pyarrow.ipc.open_file(file)
            pyarrow.parquet.write_table(reader.read_all(), output_path)
    except pyarrow.ArrowException as error:
        raise SourceError(f"{name} cannot be read as Feather (version 2): {error}.") from error


def parse_json_rows(file: TextFile, is_json_lines: bool) -> list[Any] | None:
    """Return the records or baskets of a JSON file, or None if it already consists of records."""
    sample = "\n".join(file.sample_lines).strip()
    if re.match(r"\[\s*\{", sample) or (is_json_lines and sample.startswith("{")):
        return None
    with open_text(file.path, None) as stream:
        lines = filter(str.strip, stream)
        if re.fullmatch(r"\s*\{.*\}\s*", next(lines, "")) and next(lines, None):
            return None
        stream.seek(0)
        text = stream.read()
    documents, decoder, index = [], json.JSONDecoder(), 0
    try:
        while match := re.compile(r"\S").search(text, index):
            document, index = decoder.raw_decode(text, match.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{file.name} cannot be read as JSON: {error}.") from error
    rows = documents[0] if len(documents) == 1 and not is_json_lines else documents
    if isinstance(rows, dict):
        rows = _unpack_json_object(file.name, rows)
    row_classes = set(map(type, rows)) - {type(None)} if isinstance(rows, list) else {type(rows)}
    if row_classes not in ({dict}, {list}, set()):
        raise SourceError(f"{file.name} must contain JSON objects, or lists of items.")
    if row_classes == {list}:
        type_signatures = {tuple(isinstance(cell, str) for cell in row or ()) for row in rows}
        if len(rows) > 1 and len(type_signatures) == 1 and len(set(*type_signatures)) > 1:
            raise SourceError(
                f"The lists in {file.name}, such as {str(rows[0])[:80]}, look like the rows of a "
                'table without column names; save them as objects, as orient="records" does.'
            )
    return list(rows)


def _unpack_json_object(name: str, document: dict[str, Any]) -> list[Any]:
    """Return the rows of an object in one of pandas' orientations, or of baskets keyed by tid."""
    values = list(document.values())
    match document:
        case {"columns": list(columns), "data": list(rows)}:  # orient="split"
            if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
                raise SourceError(f"A row of `data` in {name} does not match `columns`.")
            return [dict(zip(map(str, columns), row, strict=True)) for row in rows]
        case {"schema": dict(schema), "data": [dict(), *_] as rows}:  # orient="table"
            for row in rows if schema.get("primaryKey") == ["index"] else ():
                row.pop("index", None)
            return list(rows)
    match values:
        case [[dict() | list(), *_] as rows]:  # {"orders": [...]}
            return list(rows)
    if len(values) > 1 and all(isinstance(value, list) for value in values):
        if _are_row_labels(document) or len(set(map(len, values))) > 1:
            return values
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        labels = values[0].keys()
        if _are_row_labels(document) and not _are_row_labels(labels):  # orient="index"
            return values
        if any(value.keys() != labels for value in values):
            raise SourceError(f"The objects in {name} have different keys; save a list of records.")
        return [{column: cells[label] for column, cells in document.items()} for label in labels]
    return [document]


def _are_row_labels(keys: Collection[str]) -> bool:
    return all(map(str.isdecimal, keys))


# Workbooks.


def convert_workbook(path: Path, options: InputOptions, output_path: Path) -> dict[int, str]:
    """Write one sheet as a spreadsheet would. Return the errors of unusable columns, by index."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, CellError
    except ImportError as error:
        raise SourceError(
            "Reading a workbook needs the xlsx extra: pip install python-calamine openpyxl"
        ) from error

    def format_cell(value: object) -> object:
        return value.value if isinstance(value, CellError) else convert_integral_float(value)

    reports_merges = path.suffix.lower() != ".ods"
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            sheet = _select_sheet(path, workbook, options, reports_merges)
    except CalamineError as error:
        raise SourceError(f"{str(path)!r} cannot be read as a workbook: {error}.") from error
    # Leading empty rows are kept, so that `skip` matches the sheet's row numbers.
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    column_errors = _apply_cell_metadata(path, sheet.name, rows)
    merges = sheet.merged_cell_ranges if reports_merges else _iterate_ods_merges(path, sheet.name)
    for (top, left), (bottom, _) in merges:
        if top > options.skip:  # a merged header cell is not a value
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    _write_csv(output_path, (map(format_cell, row) for row in rows))
    return column_errors


def _select_sheet(path: Path, workbook: Any, options: InputOptions, reports_merges: bool) -> Any:
    all_names = workbook.sheet_names
    names = match_names(options.sheet, all_names) if options.sheet else all_names
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=reports_merges) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    sheets = [sheet for sheet in sheets if _has_long_layout_header(sheet, options)] or sheets
    if len(sheets) != 1:
        qualifier = f" named {options.sheet!r}" if options.sheet else ""
        raise FileOptionError(
            f"{str(path)!r} has {len(sheets) or 'no'} sheets with data{qualifier}",
            f"set `sheet` to one of {', '.join(map(repr, all_names))}.",
        )
    return sheets[0]


def _has_long_layout_header(sheet: Any, options: InputOptions) -> bool:
    return options.layout == "long" and any(
        all(match_names(column, map(str, row)) for column in options.text_columns)
        for row in sheet.to_python(nrows=options.skip + _HEADER_SEARCH_ROWS)
    )


def _iterate_ods_merges(path: Path, sheet_name: str) -> Iterator[_CellRange]:
    """Yield the cells that span several rows, which calamine does not report for this format."""

    def get_count(element: ElementTree.Element, attribute: str) -> int:
        return int(element.get(f"{_ODS_NAMESPACE}number-{attribute}", 1))

    if not _search_archive(path, "content.xml", re.compile(rb'rows-spanned="(?!1")')):
        return
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        top, is_selected_sheet = 0, False
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if (event, element.tag) == ("start", f"{_ODS_NAMESPACE}table"):
                top, is_selected_sheet = 0, element.get(f"{_ODS_NAMESPACE}name") == sheet_name
            elif (event, element.tag) == ("end", f"{_ODS_NAMESPACE}table-row"):
                left = 0
                for cell in element if is_selected_sheet else ():
                    if (height := get_count(cell, "rows-spanned")) > 1:
                        for column in range(left, left + get_count(cell, "columns-repeated")):
                            yield (top, column), (top + height - 1, column)
                    left += get_count(cell, "columns-repeated")
                top += get_count(element, "rows-repeated")
                element.clear()


def _search_archive(path: Path, member_prefix: str, pattern: re.Pattern[bytes]) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        members = (member for member in archive.namelist() if member.startswith(member_prefix))
        return any(pattern.search(archive.read(member)) for member in members)


def _apply_cell_metadata(path: Path, sheet_name: str, rows: list[list[Any]]) -> dict[int, str]:
    """Zero-pad `rows` in place by number format. Return errors for uncalculated formulas."""
    empty_formulas: dict[int, str] = {}  # column index: the coordinate of the first one
    zero_formulas: dict[int, str] = {}
    calculated_columns = set()
    for cell in _iterate_openpyxl_cells(path, sheet_name):
        row_index, column_index = cell.row - 1, cell.column - 1
        is_in_range = row_index < len(rows) and column_index < len(rows[row_index])
        value = convert_integral_float(rows[row_index][column_index]) if is_in_range else ""
        if cell.data_type == "f" and value in ("", 0):
            formulas = empty_formulas if value == "" else zero_formulas
            formulas.setdefault(column_index, cell.coordinate)
        elif cell.data_type == "f":
            calculated_columns.add(column_index)
        if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
            rows[row_index][column_index] = str(value).zfill(len(cell.number_format))
    # XlsxWriter stores 0 for every formula, and requests a calculation when the file is opened.
    if zero_formulas and _search_archive(path, "xl/workbook", re.compile(rb'CalcOnLoad="[1t]')):
        for column_index in zero_formulas.keys() - calculated_columns:
            empty_formulas.setdefault(column_index, zero_formulas[column_index])
    return {
        column_index: f"The cell {coordinate} of {str(path)!r} is a formula with no stored result; "
        "open the workbook in a spreadsheet program, recalculate it and save it."
        for column_index, coordinate in empty_formulas.items()
    }


def _iterate_openpyxl_cells(path: Path, sheet_name: str) -> Iterator[Any]:
    """Yield cells with their formulas and formats, only if needed: openpyxl is much slower."""
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not any(
        _search_archive(path, prefix, pattern) for prefix, pattern in _OPENPYXL_FEATURES.items()
    ):
        return
    import openpyxl  # type: ignore[import-untyped]

    with path.open("rb") as file:
        sheet = openpyxl.load_workbook(file, read_only=True)[sheet_name]
        sheet.reset_dimensions()  # some writers store a wrong <dimension>
        for row in sheet.iter_rows():
            yield from (cell for cell in row if cell.value is not None)


# Weka's ARFF.


def convert_arff(file: TextFile, output_path: Path) -> tuple[str, ...]:
    """Return the attributes that only flag an item's presence. Their false cells become empty."""
    try:
        import arff  # type: ignore[import-untyped]
    except ImportError as error:
        raise SourceError("Reading ARFF needs the arff extra: pip install liac-arff") from error
    line_number = 0

    def iterate_lines(stream: Iterable[str]) -> Iterator[str]:
        nonlocal line_number
        for line in stream:
            line_number += 1
            yield _normalize_arff_line(line.strip())

    try:
        with (
            open_text(file.path, "utf-8-sig") as stream,
            output_path.open("w", encoding="utf-8", newline="") as output,
        ):
            dataset = arff.load(iterate_lines(stream), return_type=arff.DENSE_GEN)
            flags = {
                bytes.fromhex(name).decode().strip("'\""): _is_flag_domain(domain)
                for name, domain in dataset["attributes"]
            }
            writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL)
            writer.writerow(flags)
            for row in dataset["data"]:
                writer.writerow(
                    None if is_flag and cell in ("0", "f", "F") else convert_integral_float(cell)
                    for cell, is_flag in zip(row, flags.values(), strict=True)
                )
    except (arff.ArffException, ValueError) as error:
        # The library's message is a template for a line number that it does not track in data.
        reason = (getattr(error, "message", None) or str(error)).replace("%d", str(line_number))
        raise SourceError(
            f"Line {line_number} of {file.name} cannot be read as ARFF: {reason}"
        ) from error
    return tuple(name for name, is_flag in flags.items() if is_flag)


def _normalize_arff_line(line: str) -> str:
    """Tokenize a line as Weka does, and rewrite it in the stricter syntax of liac-arff.

    An attribute's name is hex-encoded, because the library extends a quoted name into its domain.
    """
    if not re.search(r"[\s%@{]", line):
        return line
    tokens = [token for token in _ARFF_TOKEN.findall(line) if not token.startswith("%")]
    match [token.lower() for token in tokens[:1]] + tokens[1:]:
        case ["@relation", *_]:
            return "@relation data"
        case ["@attribute", name, "{", *domain, "}"]:
            return f"@attribute {name.encode().hex()} {{{','.join(domain)}}}"
        case ["@attribute", name, type_name, *_]:  # a range or a date format may follow
            type_name = _ARFF_TYPES.get(type_name.lower(), type_name)
            return f"@attribute {name.encode().hex()} {type_name}"
        case ["@attribute", *_]:
            raise ValueError("an attribute needs a name and a type.")
        case [_, *_, "{", weight, "}"]:
            raise ValueError(f"instance weights, such as {{{weight}}}, are not supported.")
        case ["{", *pairs, "}"]:
            return f"{{{','.join(map(' '.join, itertools.batched(pairs, 2, strict=True)))}}}"
    return ",".join(tokens)


def _is_flag_domain(domain: object) -> bool:
    if not isinstance(domain, list):
        return False
    return {str(value).lower() for value in domain} in _ARFF_FLAG_DOMAINS


# The line formats of SPMF and cSPADE.


def has_spmf_item_names(file: TextFile) -> bool:
    """Return whether the file has SPMF lines such as `@ITEM=1=tea`."""
    return any(line.startswith("@ITEM=") for line in file.sample_lines[:_SPMF_SEARCH_LINES])


def convert_spmf(file: TextFile, options: InputOptions, output_path: Path) -> None:
    """Replace item numbers with their names. The sequence markers -1 and -2 remain as fields."""

    def iterate_rows() -> Iterator[list[str]]:
        for _, line, item_names in _iterate_data_lines(file, options):
            yield [item_names.get(item, item) for item in line.split()]

    _write_csv(output_path, iterate_rows())


def find_line_converter(file: TextFile, options: InputOptions) -> LineConverter | None:
    """Return the function that rewrites the file in the long layout, if its format has one."""
    lines = _sample_data_lines(file, options)
    if not lines or options.separator:
        return None
    if _has_spmf_utilities(lines) and options.delimiter != ":":
        return _convert_spmf_utilities
    if re.match(r"\d+\[\d+\] .*-1", lines[0]):
        raise SourceError(
            f"{file.name} contains SPMF sequences with utilities, which are not supported; remove "
            "the bracketed numbers and the SUtility field."
        )
    if _SPMF_TIMESTAMP.match(lines[0]) and "-1" in lines[0].split():
        check_sequences_expected(file.name, options)
        return _convert_timed_spmf
    has_header = _CSPADE_HEADER.match(lines[0])
    if not (has_header and (options.tid or options.item)) and _has_cspade_events(lines):
        if not options.reads_order:
            raise SourceError(
                f"{file.name} contains cSPADE sequences, not baskets; mine it with sequences or, "
                "if every field is an item, set `layout` to baskets and set `separator`."
            )
        return _convert_cspade
    return None


def _parse_cspade_event(line: str) -> tuple[str, str, list[str]] | None:
    """Parse a line of a sequence id, an event time, an item count and that many items."""
    match [quoted or bare for quoted, bare in _CSPADE_FIELD.findall(line)]:
        case [tid, time, size, *items] if time.isdecimal() and items and size == str(len(items)):
            return tid, time, items
    return None


def _has_cspade_events(lines: list[str]) -> bool:
    """Every line must be an event, and some sequence must have several."""
    has_header = bool(_CSPADE_HEADER.match(lines[0]))
    events = list(itertools.takewhile(bool, map(_parse_cspade_event, lines[has_header:])))
    steps = {event[:2] for event in events if event}
    return len(events) == len(lines) - has_header and len(dict(steps)) < len(steps)


def _convert_cspade(
    file: TextFile, options: InputOptions, _tids: Iterator[int], output_path: Path
) -> None:
    def iterate_rows() -> Iterator[list[str]]:
        yield ["tid", "time", "item"]
        for line_number, line, _ in _iterate_data_lines(file, options):
            if event := _parse_cspade_event(line):
                tid, time, items = event
                yield from ([tid, time, item] for item in items)
            elif not _CSPADE_HEADER.match(line):
                raise _build_line_error(file, line_number, line, "cSPADE's id, time, size, items")

    _write_csv(output_path, iterate_rows())


def _convert_timed_spmf(
    file: TextFile, options: InputOptions, tids: Iterator[int], output_path: Path
) -> None:
    def iterate_rows() -> Iterator[list[object]]:
        yield ["tid", "time", "item"]
        for line_number, line, item_names in _iterate_data_lines(file, options):
            tid, time = next(tids), None
            for token in line.removesuffix("-2").split():
                if match := _SPMF_TIMESTAMP.fullmatch(token):
                    time = int(match[1])
                elif token == "-1":
                    time = None
                elif token == "-2" or time is None:
                    raise _build_line_error(file, line_number, line, "SPMF's <time> items -1")
                else:
                    yield [tid, time, item_names.get(token, token)]

    _write_csv(output_path, iterate_rows())


def _has_spmf_utilities(lines: list[str]) -> bool:
    """Detect lines such as `1 2:9:4 5`. With one item per line, they could be times of day."""
    matches = [match for line in lines if (match := _SPMF_UTILITY_LINE.fullmatch(line))]
    if not matches or matches[0][0] != lines[0]:
        return False
    return any(len(match[1].split()) == len(match[3].split()) > 1 for match in matches) or (
        len(matches) == len(lines) and all(match[2] == match[3] for match in matches)
    )


def _convert_spmf_utilities(
    file: TextFile, options: InputOptions, tids: Iterator[int], output_path: Path
) -> None:
    """Write one row per item, with the columns tid, item, utility and, if present, time."""
    has_times = _sample_data_lines(file, options)[0].count(":") == 3

    def iterate_rows() -> Iterator[list[object]]:
        yield ["tid", "item", "utility", *["time"] * has_times]
        for line_number, line, item_names in _iterate_data_lines(file, options):
            match, tid = _SPMF_UTILITY_LINE.fullmatch(line), next(tids)
            if not match or len(match[1].split()) != len(match[3].split()):
                raise _build_line_error(file, line_number, line, "SPMF's items:total:utilities")
            for item, utility in zip(match[1].split(), match[3].split(), strict=True):
                yield [tid, item_names.get(item, item), utility, *[match[4]] * has_times]

    _write_csv(output_path, iterate_rows())


def _is_data_line(line: str) -> bool:
    return bool(line) and line[0] not in "#%@"


def _sample_data_lines(file: TextFile, options: InputOptions) -> list[str]:
    lines = filter(_is_data_line, map(str.strip, file.sample_lines[options.skip :]))
    sample = list(itertools.islice(lines, _SPMF_SEARCH_LINES))
    if sample or not has_spmf_item_names(file):
        return sample
    data_lines = _iterate_data_lines(file, options)  # the item names fill `sample_lines`
    return [line for _, line, _ in itertools.islice(data_lines, _SPMF_SEARCH_LINES)]


def _iterate_data_lines(
    file: TextFile, options: InputOptions
) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yield the number and text of each data line, and the item names declared above it."""
    item_names: dict[str, str] = {}
    with open_text(file.path, "utf-8-sig") as stream:
        for line_number, line in enumerate(map(str.strip, stream), 1):
            if match := re.fullmatch(r"@ITEM=(\d+)=(.*)", line):
                item_names[match[1]] = match[2]
            elif line_number > options.skip and _is_data_line(line):
                yield line_number, line, item_names


def _build_line_error(file: TextFile, line_number: int, line: str, syntax: str) -> SourceError:
    return SourceError(
        f"Line {line_number} of {file.name} does not have the form of the first lines, {syntax}: "
        f"{line[:80]!r}."
    )


def check_sequences_expected(name: str, options: InputOptions) -> None:
    if not options.reads_order:
        raise SourceError(
            f"{name} contains SPMF sequences, in which -1 ends a step, not baskets; mine it with "
            "sequences."
        )


def _write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output, lineterminator="\n").writerows(rows)

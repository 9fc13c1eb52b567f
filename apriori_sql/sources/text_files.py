"""Decode a text file and detect its CSV dialect.

DuckDB's CSV sniffer stays off, because it drops rows silently. Its reader fails on, or misreads,
anything but UTF-8 with uniform line endings, so any other file is transcoded to a temporary copy.
"""

import bz2
import csv
import glob
import gzip
import io
import itertools
import lzma
import re
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.errors import SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sources.source import FileOptionError
from apriori_sql.sqlgen import join_with_commas

DELIMITERS = ",;\t|"
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".zst": zstd.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_SAMPLE_CHARACTERS = 1 << 16
_CHUNK_CHARACTERS = 1 << 20
_BOM = "\ufeff"
_BYTES_EXCEPT_QUOTE_AND_NEWLINE = bytes(byte for byte in range(256) if byte not in b'"\n')
# The first bytes of binary formats, to name the format of a file that is not text.
_FORMAT_SIGNATURES = {
    "Parquet": rb"PAR1",
    "Feather": rb"ARROW1|FEA1|\xff{4}",
    "ZIP or .xlsx": rb"PK\x03\x04",
    ".xls": rb"\xd0\xcf\x11\xe0",
    "gzip": rb"\x1f\x8b",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "bzip2": rb"BZh\d",
    "xz": rb"\xfd7zXZ",
    "7z": rb"7z\xbc\xaf",
    "RAR": rb"Rar!",
    "tar": rb"(?s).{257}ustar",
    "ORC": rb"ORC[^ -~]",
    "Avro": rb"Obj\x01",
    "HDF5": rb"\x89HDF",
    "SQLite": rb"SQLite format",
    "pickle": rb"\x80[\x02-\x05]",
    "R data": rb"RD[ABX]\d\n|X\n\x00",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>",
    "PDF": rb"%PDF",
}


@dataclass(frozen=True)
class TextFile:
    name: str  # for messages
    path: Path  # the file itself, or a copy that DuckDB can read
    sample_lines: list[str]  # from the start of the file
    delimiter: str | None = None  # if the format determines it
    is_fimi: bool = False  # according to its extension
    has_only_items: bool = False  # every field is known to be an item, so there is no header
    flag_columns: tuple[str, ...] = ()  # their name alone is the item
    column_errors: dict[int, str] = field(default_factory=dict)  # by column index
    has_unpaired_quotes: bool = False  # some line has an odd number of double quotes

    @classmethod
    def from_path(
        cls,
        path: Path,
        name: str,
        encoding: str | None,
        create_temporary_path: Callable[[], Path],
        *,
        allow_bom: bool = True,
    ) -> Self:
        try:
            with open_text(path, encoding) as stream:
                sample = stream.read(_SAMPLE_CHARACTERS) + stream.readline()
                if "\0" in sample:
                    _check_binary_format(path, name)
                    line_number = sample.partition("\0")[0].count("\n") + 1
                    raise FileOptionError(
                        f"Line {line_number} of {name} contains a NUL character",
                        "remove it or, if the file is not UTF-8 text, set `encoding`.",
                    )
                has_unpaired_quotes = _has_unpaired_quotes(sample)
                # Reading to the end validates the encoding and fills in `stream.newlines`.
                while chunk := stream.read(_CHUNK_CHARACTERS):
                    line_end = stream.readline()
                    if not has_unpaired_quotes and ('"' in chunk or '"' in line_end):
                        has_unpaired_quotes = _has_unpaired_quotes(chunk + line_end)
                has_uniform_newlines = stream.newlines in (None, "\n", "\r\n")
            has_bom = sample.startswith(_BOM)
            needs_decompression = path.suffix.lower() in _DECOMPRESSORS and not _is_gzipped(path)
            needs_transcoding = encoding or not has_uniform_newlines or (has_bom and not allow_bom)
            readable_path = path
            if needs_decompression or needs_transcoding:
                readable_path = create_temporary_path()
                with (
                    open_text(path, encoding) as stream,
                    readable_path.open("w", encoding="utf-8") as copy,
                ):
                    stream.read(int(has_bom))
                    shutil.copyfileobj(stream, copy, _CHUNK_CHARACTERS)
        except UnicodeError as error:
            _check_binary_format(path, name)
            raise FileOptionError(
                f"{name} is not {encoding or 'UTF-8'} text",
                "set `encoding` to the encoding in which the file was saved.",
            ) from error
        except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            raise SourceError(f"{name} is a corrupt archive: {error}.") from error
        extension = get_extension(path)
        return cls(
            name,
            readable_path,
            sample.removeprefix(_BOM).split("\n"),
            delimiter="\t" if extension in (".tsv", ".tab") else None,
            is_fimi=extension == ".dat",
            has_unpaired_quotes=has_unpaired_quotes,
        )


@dataclass(frozen=True)
class CsvDialect:
    """Files with equal dialects are read by one `read_csv` call."""

    skip: int  # the number of lines before the header or, without one, the first row
    delimiter: str
    header: tuple[str, ...]
    is_gzipped: bool

    @classmethod
    def from_file(cls, file: TextFile, options: InputOptions, *, has_header: bool) -> Self:
        # Excel's `sep=,` line declares the delimiter.
        declaration = re.fullmatch(r'(?i)"?sep=([,;\t| ])"?[,;]*', file.sample_lines[0])
        min_skip = max(options.skip, int(bool(declaration)))
        non_blank_indexes = (
            index for index, line in enumerate(file.sample_lines) if line.strip(" " + DELIMITERS)
        )
        skip = next((index for index in non_blank_indexes if index >= min_skip), min_skip)
        lines = file.sample_lines[skip:]
        if has_header and not "".join(lines).strip():
            raise SourceError(f"{file.name} is empty; it needs at least a header line.")
        delimiter = (
            options.delimiter
            or (declaration[1] if declaration else file.delimiter)
            or detect_delimiter(lines[:1] if has_header else lines, file.is_fimi)
        )
        header = _deduplicate_names(_parse_rows(lines, delimiter)[0]) if has_header else ()
        return cls(skip, delimiter, header, _is_gzipped(file.path))

    def parse_sample(self, file: TextFile) -> list[list[str]]:
        """Return the non-empty sample lines after `skip`, as lists of trimmed fields."""
        return _parse_rows(file.sample_lines[self.skip :], self.delimiter)

    def format_common_arguments(self) -> str:
        """Return `read_csv` arguments. By default it skips short rows and `#` comments."""
        compression = "gzip" if self.is_gzipped else "none"
        return (
            f"skip = {self.skip}, compression = '{compression}', comment = '', "
            "auto_detect = false, hive_partitioning = false"
        )


def get_extension(path: Path) -> str:
    """Return the extension that identifies the format: `.csv` for `a.CSV.gz`."""
    return (Path(path.stem) if path.suffix.lower() in _DECOMPRESSORS else path).suffix.lower()


def open_text(path: Path, encoding: str | None) -> io.TextIOWrapper:
    binary_stream = _DECOMPRESSORS.get(path.suffix.lower(), open)(path, "rb")
    return io.TextIOWrapper(binary_stream, encoding=encoding or "utf-8")


def format_path_list(paths: Iterable[Path]) -> str:
    literals = (DIALECT.format_literal(glob.escape(str(path))) for path in paths)
    return f"[{join_with_commas(literals)}]"


def detect_delimiter(lines: list[str], is_fimi: bool) -> str:
    """Return the most frequent delimiter. Sniffers expect rows of equal width, unlike baskets."""
    text = re.sub(r'"[^"]*"', '""', "\n".join(lines))
    if " " in text and re.fullmatch(r"(?:\s|(?<!\S)-?\d+(?!\S))*", text):
        return " "  # the FIMI format, regardless of the extension
    if re.search(r"[;\t|]", text):
        text = re.sub(r"(?<=\d),(?=\d)", "", text)  # decimal commas
    delimiter = max(DELIMITERS, key=text.count)
    if delimiter in text:
        return delimiter
    return " " if is_fimi else ","


def iterate_multiline_records(
    file: TextFile, skip: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the lines of each record that has a line break inside quotes.

    The quoted fields that begin and end on the record's first or last line are emptied.
    """
    if not file.has_unpaired_quotes:
        return
    escaped = re.escape(delimiter)
    opening_quote = re.compile(rf'(?<![^{escaped}]) *"')
    quoted_field = re.compile(rf'{opening_quote.pattern}(?:[^"]|"")*+" *(?![^{escaped}\n])')
    with open_text(file.path, "utf-8-sig") as stream:
        numbered_lines = itertools.islice(enumerate(stream, 1), skip, None)
        for line_number, line in numbered_lines:
            if line.count('"') % 2 and opening_quote.search(line := quoted_field.sub("", line)):
                lines = [line]
                for _, next_line in numbered_lines:
                    if next_line.count('"') % 2:
                        field_end, quote, remainder = next_line.replace('""', "").partition('"')
                        lines.append(field_end + quote + quoted_field.sub("", remainder))
                        break
                    lines.append(next_line)
                yield line_number, lines


def _has_unpaired_quotes(text: str) -> bool:
    quotes = text.encode().translate(None, _BYTES_EXCEPT_QUOTE_AND_NEWLINE)
    return quotes.count(b'"') != 2 * quotes.count(b'""')


def _check_binary_format(path: Path, name: str) -> None:
    with open_text(path, None) as stream:
        first_bytes = stream.buffer.read(512)
    for format_name, signature in _FORMAT_SIGNATURES.items():
        if re.match(signature, first_bytes):
            raise SourceError(
                f"{name} is in the {format_name} format, not text; give it the extension of that "
                "format if the format is supported, or else convert it to CSV or Parquet."
            )


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _parse_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        terminated_lines = (line + "\n" for line in lines)
        rows = csv.reader(terminated_lines, delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows if row] or [[]]
    except csv.Error:  # the scan reports the error with its line number
        return [lines[0].split(delimiter)]


def _deduplicate_names(header: list[str]) -> tuple[str, ...]:
    """Name the unnamed columns, and append spaces to names that repeat, ignoring case."""
    occurrences: Counter[str] = Counter()
    names = []
    for index, cell in enumerate(header):
        name = cell or f"column{index}"
        names.append(name + " " * occurrences[name.lower()])
        occurrences[name.lower()] += 1
    return tuple(names)

"""Open a file, directory, glob or standard input with the reader for its extension."""

import contextlib
import dataclasses
import functools
import glob
import itertools
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from apriori_sql.engines.duckdb import DIALECT, write_parquet
from apriori_sql.engines.workspace import Workspace
from apriori_sql.errors import EngineError, SourceError
from apriori_sql.options.input import InputOptions
from apriori_sql.sources import converters
from apriori_sql.sources.delimited_files import has_step_column, open_basket_lines, open_csv_table
from apriori_sql.sources.headers import ITEM_NAME, TID_NAME, filter_names
from apriori_sql.sources.source import Origin, Source, find_referenced_columns, match_names
from apriori_sql.sources.text_files import TextFile, format_path_list, get_extension
from apriori_sql.sqlgen import join_with_commas

_FORMAT_BY_EXTENSION = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat"), "text"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".feather", ".arrow", ".arrows", ".ipc"), "Feather"),
    ".arff": "ARFF",
    ".zip": "ZIP",
}
_DATABASE_EXTENSIONS = (".duckdb", ".db", ".ddb")
_NON_CSV_SIGNATURES = (b"PAR1", b"\x1f\x8b", b"PK\x03", b'{"')  # Parquet, gzip, ZIP, JSON
_HUGEINT = re.compile(r"""(?:"[^"]*"|'[^']*')|(\bU?HUGEINT\b)""")  # skips quoted names in a type
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

type _FileNames = dict[Path, str]  # each file of a source, and its name in messages


def looks_like_path(text: str) -> bool:
    has_path_characters = any(character in text for character in "/\\*") and '"' not in text
    return has_path_characters or get_extension(Path(text)) in _FORMAT_BY_EXTENSION


class FileOpener:
    """Opens the files of one source. Temporary copies exist until `cleanup` closes."""

    def __init__(
        self, db: Workspace, options: InputOptions, origin: Origin, cleanup: contextlib.ExitStack
    ) -> None:
        self._db = db
        self._options = options
        self._origin = origin
        self._cleanup = cleanup

    def open_pattern(self, pattern: str) -> Source:
        name = "Standard input" if pattern == "-" else repr(pattern)
        try:
            return self._open_paths(name, self._expand_pattern(pattern), _get_root(pattern))
        except OSError as error:
            raise SourceError(f"{name} cannot be read: {error.strerror or error}.") from error
        except EngineError as error:
            raise SourceError(f"{name} cannot be read: {error}") from error

    def open_relation_copy(self, relation: Any) -> Source:
        """Open a relation of another connection, through a temporary Parquet file."""
        path = self._create_temporary_path().with_suffix(".parquet")
        types = dict(zip(relation.columns, map(str, relation.types), strict=True))
        # DuckDB writes a 128-bit integer to Parquet as a double, so it is copied as text.
        text_types = {
            column: text_type
            for column, sql_type in types.items()
            if (text_type := _HUGEINT.sub(lambda m: "VARCHAR" if m[1] else m[0], sql_type))
            != sql_type
        }
        write_parquet(relation.project(_format_casts(text_types)) if text_types else relation, path)
        source = self._open_parquet("The relation", [path], path.parent)
        original_types = {column: types[column] for column in text_types}
        return dataclasses.replace(
            source,
            from_clause=f"(SELECT {_format_casts(original_types)} FROM {source.from_clause})",
            columns=source.columns | original_types,
        )

    def _expand_pattern(self, pattern: str) -> list[Path]:
        if "://" in pattern:
            raise SourceError(f"Read a URL with a query, such as FROM read_parquet({pattern!r}).")
        path = Path(os.path.expanduser(pattern))  # noqa: PTH111 - Path raises on an unknown user
        if path.is_dir():
            matches = _list_parquet_files(pattern, path)
        elif pattern == "-" or (path.exists() and not path.is_file()):
            return [self._spool_pipe(None if pattern == "-" else path)]
        elif path.exists():
            matches = [path]
        else:
            globbed = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
            matches = [
                match for match in globbed if not match.name.startswith("~$")
            ]  # Office locks
        paths = sorted(match.absolute() for match in matches if match.is_file())
        if not paths:
            raise SourceError(f"There is no file {pattern!r}; check the path.")
        if parquet_paths := [path for path in paths if _get_format(path) == "Parquet"]:
            _check_table_format(pattern, parquet_paths)
        for file_path in paths:
            self._origin.add_file(file_path)
        return paths

    def _spool_pipe(self, path: Path | None) -> Path:
        """Copy a pipe, which can be read only once, to a file. None means standard input."""
        spool_path = self._create_temporary_path()
        with (
            path.open("rb") if path else contextlib.nullcontext(sys.stdin.buffer) as pipe,
            spool_path.open("wb") as spool,
        ):
            with contextlib.suppress(OSError):
                self._origin.add_file(pipe.fileno())
            shutil.copyfileobj(pipe, spool)
        with spool_path.open("rb") as spool:
            if spool.read(4).startswith(_NON_CSV_SIGNATURES):
                raise SourceError("Only delimited text can be read from a pipe; pass a file path.")
        return spool_path

    def _open_paths(self, name: str, paths: list[Path], root: Path) -> Source:
        file_names = {
            self._extract_archive(path, file_name): file_name
            for path in paths
            for file_name in [name if len(paths) == 1 else repr(str(path))]
        }
        paths = list(file_names)
        if get_extension(paths[0]) in _DATABASE_EXTENSIONS:
            raise SourceError(
                f"{name} is a database; pass it as `con`, with a table as the source."
            )
        formats = sorted(set(map(_get_format, paths)))
        if len(formats) > 1:
            raise SourceError(
                f"{name} matches {' and '.join(formats)} files; restrict it to one format."
            )
        if self._options.sheet and formats != ["workbook"]:
            raise SourceError(f"`sheet` applies only to workbooks, and {name} is not a workbook.")
        match formats[0]:
            case "Parquet":
                return self._open_parquet(name, paths, root)
            case "Feather":
                return self._open_parquet(name, self._convert_feather_files(file_names), root)
            case "JSON":
                return self._open_json(name, file_names)
            case "ARFF":
                return self._open_arff(name, self._decode_files(file_names, allow_bom=False))
            case "workbook":
                return self._open_delimited(name, self._convert_workbooks(file_names))
            case _:
                return self._open_delimited(name, self._decode_files(file_names, allow_bom=True))

    def _extract_archive(self, path: Path, name: str) -> Path:
        if _get_format(path) != "ZIP":
            return path
        return converters.extract_zip_member(path, name, self._create_temporary_path().parent)

    def _open_parquet(self, name: str, paths: list[Path], root: Path) -> Source:
        """Hive partition directories below `root` add the columns that the files do not have."""
        arguments = f"{format_path_list(paths)}, union_by_name = true"
        from_clause = f"read_parquet({arguments}, hive_partitioning = false)"
        columns = self._get_columns(from_clause)
        file_columns, directory = set(map(str.lower, columns)), paths[0].parent
        subdirectory = directory.relative_to(root) if directory.is_relative_to(root) else Path()
        if added_keys := _get_partition_keys(subdirectory) - file_columns:
            hive_columns = self._get_columns(f"read_parquet({arguments})")
            added = {key: type_ for key, type_ in hive_columns.items() if key.lower() in added_keys}
            select_list: list[str] = [*map(DIALECT.quote_identifier, columns)]
            if file_columns.isdisjoint(_get_partition_keys(directory)):
                select_list += map(DIALECT.quote_identifier, added)
            else:  # DuckDB would replace a column of the files with the directory's value
                arguments += ", hive_partitioning = false, filename = 'apriori_path'"
                select_list += itertools.starmap(_format_partition_column, added.items())
            from_clause = f"(SELECT {join_with_commas(select_list)} FROM read_parquet({arguments}))"
            columns |= added
        return Source(name, from_clause, columns, nan_is_null=True)

    def _open_json(self, name: str, file_names: _FileNames) -> Source:
        """Files that are not sequences of records are rewritten as such."""
        files, basket_column = self._decode_files(file_names, allow_bom=False), None
        for index, (path, file) in enumerate(zip(file_names, files, strict=True)):
            rows = converters.parse_json_rows(file, get_extension(path) != ".json")
            if rows is None:
                continue
            if any(isinstance(row, list) for row in rows):
                rows, basket_column = [{"items": row} for row in rows], "items"
            json_path = self._create_temporary_path()
            json_path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
            files[index] = self._decode_converted(json_path, file.name)
        source = self._open_json_records(name, files, basket_column)
        return dataclasses.replace(source, basket_column=basket_column)

    def _open_json_records(
        self, name: str, files: list[TextFile], basket_column: str | None
    ) -> Source:
        if all("".join("".join(file.sample_lines).split()) in ("", "[]") for file in files):
            return Source(
                name, "(SELECT 1 WHERE FALSE)", {}, explain_missing_column=lambda _: "it is empty."
            )
        options, paths = self._options, format_path_list(file.path for file in files)
        arguments = f"{paths}, hive_partitioning = false, records = true"
        columns = self._get_columns(
            f"read_json({arguments}, sample_size = -1, map_inference_threshold = -1)"
        )
        # DuckDB guesses the order of a date's parts and rounds long ids, so read those as text.
        computed_columns = find_referenced_columns(columns, options.expressions.values())
        for column, sql_type in columns.items():
            is_guessed = sql_type == "JSON" or re.fullmatch(r"(DATE|TIME)[A-Z ]*", sql_type)
            if is_guessed or (sql_type == "DOUBLE" and column in computed_columns):
                columns[column] = "VARCHAR"
        text_columns = [*options.text_columns, *filter(None, [basket_column])]
        if not (options.tid and options.item):  # layout inference may select any of these
            text_columns += filter_names(TID_NAME, columns) + filter_names(ITEM_NAME, columns)
            text_columns += [
                name for name in columns if re.fullmatch(r"\w+\[\]\[\]", columns[name])
            ]
        for text_column in text_columns:
            for column in match_names(text_column, columns):
                if columns[column] == "JSON[]" and (basket_column or options.reads_order):
                    continue  # its elements may be both items and steps
                columns[column] = re.sub(
                    r"(?s)^.*?(?=(\[\])*$)", "VARCHAR", columns[column], count=1
                )
        types = join_with_commas(
            f"{DIALECT.format_literal(column)}: {DIALECT.format_literal(sql_type)}"
            for column, sql_type in columns.items()
        )
        return Source(name, f"read_json({arguments}, columns = {{{types}}})", columns, is_text=True)

    def _open_arff(self, name: str, files: list[TextFile]) -> Source:
        csv_files = []
        for file in files:
            csv_path = self._create_temporary_path()
            flag_columns = converters.convert_arff(file, csv_path)
            csv_files.append(self._decode_converted(csv_path, file.name, flag_columns=flag_columns))
        source = open_csv_table(self._db, name, csv_files, self._options)
        return dataclasses.replace(source, is_arff=True)

    def _open_delimited(self, name: str, files: list[TextFile]) -> Source:
        options = self._options
        if convert := converters.find_line_converter(files[0], options):
            return self._open_converted_lines(name, files, convert)
        files = [self._apply_spmf_item_names(file) for file in files]
        if files[0].has_only_items:  # the conversion has applied `skip`
            options = dataclasses.replace(options, skip=0)
        has_columns = options.item or options.columns or options.tid
        if options.layout == "baskets" and not (has_columns or has_step_column(files[0], options)):
            return open_basket_lines(name, files, options)
        return dataclasses.replace(
            open_csv_table(self._db, name, files, options),
            reopen_as_basket_lines=functools.partial(open_basket_lines, name, files),
        )

    def _open_converted_lines(
        self, name: str, files: list[TextFile], convert: converters.LineConverter
    ) -> Source:
        """Open files whose lines `convert` rewrites as rows of the long layout."""
        csv_files, tids = [], itertools.count(1)
        for file in files:
            csv_path = self._create_temporary_path()
            convert(file, self._options, tids, csv_path)
            csv_files.append(self._decode_converted(csv_path, file.name))
        source = open_csv_table(self._db, name, csv_files, InputOptions())
        return dataclasses.replace(source, is_long=True)

    def _convert_feather_files(self, file_names: _FileNames) -> list[Path]:
        parquet_paths = [self._create_temporary_path() for _ in file_names]
        for (path, name), parquet_path in zip(file_names.items(), parquet_paths, strict=True):
            converters.convert_feather(path, name, parquet_path)
        return parquet_paths

    def _convert_workbooks(self, file_names: _FileNames) -> list[TextFile]:
        csv_files = []
        for path, name in file_names.items():
            csv_path = self._create_temporary_path()
            column_errors = converters.convert_workbook(path, self._options, csv_path)
            csv_files.append(self._decode_converted(csv_path, name, column_errors=column_errors))
        return csv_files

    def _apply_spmf_item_names(self, file: TextFile) -> TextFile:
        if not converters.has_spmf_item_names(file):
            return file
        csv_path = self._create_temporary_path()
        converters.convert_spmf(file, self._options, csv_path)
        return self._decode_converted(csv_path, file.name, has_only_items=True)

    def _decode_files(self, file_names: _FileNames, *, allow_bom: bool) -> list[TextFile]:
        encoding, create_path = self._options.encoding, self._create_temporary_path
        return [
            TextFile.from_path(path, name, encoding, create_path, allow_bom=allow_bom)
            for path, name in file_names.items()
        ]

    def _decode_converted(self, csv_path: Path, name: str, **attributes: Any) -> TextFile:
        file = TextFile.from_path(csv_path, name, None, self._create_temporary_path)
        return dataclasses.replace(file, delimiter=",", has_unpaired_quotes=False, **attributes)

    def _get_columns(self, from_clause: str) -> dict[str, str]:
        return self._db.engine.get_column_types(f"SELECT * FROM {from_clause}")

    def _create_temporary_path(self) -> Path:
        self._origin.is_persistent = False
        directory = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="apriori_sql_"))
        return Path(directory, "copy")


def _get_format(path: Path) -> str:
    return _FORMAT_BY_EXTENSION.get(get_extension(path), "text")


def _format_casts(types: dict[str, str]) -> str:
    """Return a select list of all columns, with those in `types` cast."""
    casts = join_with_commas(
        f"CAST({column} AS {sql_type}) AS {column}"
        for column, sql_type in zip(
            map(DIALECT.quote_identifier, types), types.values(), strict=True
        )
    )
    return f"* REPLACE ({casts})" if types else "*"


def _get_root(pattern: str) -> Path:
    """Return the directory that a source names: for a glob, the part before any wildcard."""
    path = Path(os.path.expanduser(pattern))  # noqa: PTH111
    if path.exists():
        return (path if path.is_dir() else path.parent).absolute()
    literal_parts = itertools.takewhile(lambda part: part == glob.escape(part), path.parts)
    return Path(*literal_parts).absolute()


def _get_partition_keys(directory: Path) -> set[str]:
    return {part.partition("=")[0].lower() for part in directory.parts if "=" in part}


def _format_partition_column(key: str, sql_type: str) -> str:
    pattern = DIALECT.format_literal(rf".*[/\\]{re.escape(key)}=([^/\\]*)[/\\]")
    text = f"url_decode(regexp_extract(apriori_path, {pattern}, 1))"
    value = f"CASE WHEN {text} NOT IN ('NULL', '{_HIVE_NULL}') THEN {text} END"
    return f"CAST({value} AS {sql_type}) AS {DIALECT.quote_identifier(key)}"


def _check_table_format(pattern: str, paths: list[Path]) -> None:
    """Raise if a file belongs to a table whose metadata says which files and rows are current."""
    parents = {path.parent for path in paths}
    for directory in sorted({d for parent in parents for d in (parent.resolve() / "_").parents}):
        location = DIALECT.format_literal(str(directory))
        if os.path.isdir(directory / "_delta_log"):  # noqa: PTH112 - ignores a denied permission
            table, advice = "a Delta table", f"pass the query FROM delta_scan({location})"
        elif any(directory.glob("metadata/[v0-9]*.metadata.json*")):
            table, advice = "an Iceberg table", f"pass the query FROM iceberg_scan({location})"
        elif os.path.isdir(directory / ".hoodie"):  # noqa: PTH112
            table, advice = "a Hudi table", "read it with Spark"
        else:
            continue
        raise SourceError(
            f"{pattern!r} reads the files of {table}, which also contain deleted rows; {advice}."
        )


def _list_parquet_files(pattern: str, directory: Path) -> list[Path]:
    _check_table_format(pattern, [directory / "*"])
    paths = [
        path
        for path in directory.rglob("*")
        if _get_format(path) == "Parquet"
        # Spark and Delta use these prefixes for their metadata.
        and not any(part.startswith((".", "_")) for part in path.relative_to(directory).parts)
    ]
    if not paths:
        raise SourceError(
            f"{pattern!r} is a directory; pass a glob, such as {str(directory / '*.csv')!r}."
        )
    return paths

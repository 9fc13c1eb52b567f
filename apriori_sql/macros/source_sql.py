"""Dynamic SQL that reads a macro's sources.

Table and column names are macro arguments, so a macro concatenates each SELECT as a string and
runs it with DuckDB's `query()`. That gives this module two levels of SQL:

- a `render_*_select` function returns a SELECT statement;
- a `build_*` function returns an expression that evaluates to a string of SQL. Its arguments are
  expressions too, such as the name of a macro parameter.

In a string template, `§` is the placeholder that `replace()` substitutes.
"""

from collections.abc import Sequence

from apriori_sql.engines.duckdb import DIALECT
from apriori_sql.macros.parameters import Parameters, format_literal
from apriori_sql.measures import RESULT_COLUMNS
from apriori_sql.options.input import ATTRIBUTE_OPTIONS, LABEL_EXPRESSION_PATTERN
from apriori_sql.sources.cells import normalize_text, nullify_missing_key
from apriori_sql.sources.side_inputs import CONFLICTING_VALUE_MESSAGE
from apriori_sql.sqlgen import Sql

_CSV_PATH_PATTERN = format_literal(r"(?i)\.(csv|tsv|txt)(\.(gz|zst))?$")
_SINGLE_FILE_PATTERN = format_literal(r"(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$")
_NAMED_EXPRESSION_PATTERN = format_literal(r"(?s)^\s*(\w+)\s*=(.*)$")
_IS_LABEL_EXPRESSION = f"regexp_matches(label, {format_literal(LABEL_EXPRESSION_PATTERN)})"

# Arguments of `read_csv`. `_build_csv_type_arguments` chooses between the last two.
_CSV_DIALECT_ARGUMENTS = format_literal(
    """, header = true, quote = '"', escape = '"', comment = '', skip = 0, """
)
_ALL_VARCHAR_ARGUMENT = format_literal("all_varchar = true")
_TYPE_INFERENCE_ARGUMENTS = format_literal(
    "sample_size = -1, auto_type_candidates = ['BIGINT', 'DOUBLE', 'DATE', 'VARCHAR'], "
    "dateformat = '%Y-%m-%d'"
)

# The CTEs that join the catalog. They are bound only if `catalog` is set.
_JOIN_COLUMNS_CTE = '"apriori: the join columns"'
_JOINED_SOURCE_CTE = '"apriori: the joined source"'
_CATALOG_ROWS_CTE = '"apriori: the catalog rows"'
_UNIQUE_CATALOG_CTE = '"apriori: the catalog by key"'
_MISSING_KEY_MESSAGE = format_literal(
    "The source and catalog have no column to join on; set catalog_key to a column of both, or to "
    "source_column=catalog_column."
)

_SOURCE_CHECKS = (
    ("catalog_key IS NOT NULL AND catalog IS NULL", "catalog_key requires catalog."),
    (
        "source IS NULL OR item IS NULL OR coalesce(CAST(tid AS VARCHAR), '[]') = '[]'",
        "source, tid and item must not be NULL, and tid must not be an empty list.",
    ),
    (
        r"regexp_matches(source, '(?i)\.(nd)?jsonl?(\.gz)?$')",
        "Read JSON in a view or CTE, so that its items remain VARCHAR: "
        "FROM read_json(file, columns = {tid: 'VARCHAR', item: 'VARCHAR'}).",
    ),
)


def render_basket_items_select(parameters: Parameters, checks: Sequence[tuple[str, str]]) -> str:
    """Return the SELECT for `basket_items`, which also validates the macro's arguments.

    The validation runs when the statement is bound, so it also applies to an empty source.
    `checks` are additional pairs of an error condition and a message.
    """
    group_names = f"[lower({extract_group_name('c')}) FOR c IN {parameters['by']}]"
    result_columns = f"string_split({format_literal(' '.join(sorted(RESULT_COLUMNS)))}, ' ')"
    group_check = (
        f"list_has_any({group_names}, {result_columns})",
        "A column of by is named like a result column; rename it.",
    )
    all_checks = parameters.build_checks() + [
        (condition, format_literal(message))
        for condition, message in (*_SOURCE_CHECKS, group_check, *checks)
    ]
    error_cases = "".join(
        f"  WHEN {condition}\n    THEN error({message})\n" for condition, message in all_checks
    )
    columns = {
        "group_key": f"coalesce({build_struct_key(parameters['by'], allow_expressions=True)}, '0')",
        "tid": _build_tid(parameters["tid"]),
        "item": _build_case_folding(parameters, build_column_reference("item")),
        "weight": f"coalesce({_build_parenthesized(parameters['weight'])}, 'CAST(1 AS TINYINT)')",
        "value": f"coalesce({_build_parenthesized(parameters['value'])}, 'CAST(NULL AS TINYINT)')",
    }
    for name in ATTRIBUTE_OPTIONS:
        reference = build_column_reference(parameters[name])
        if name == "label":
            expression = _build_parenthesized("label")
            reference = f"CASE WHEN {_IS_LABEL_EXPRESSION} THEN {expression} ELSE {reference} END"
        columns[f"{name}_value"] = (
            f"coalesce({reference}, 'FALSE')" if name in parameters else "'FALSE'"
        )
    columns["join_key"] = "CASE WHEN catalog IS NULL THEN 'FALSE' ELSE 'source.apriori_key' END"
    if "customer" in parameters:
        columns["customer"] = f"coalesce({_build_key_reference('customer')}, 'FALSE')"
    if "time" in parameters:
        columns["time"] = _build_parenthesized(_build_column_or_expression(parameters["time"]))
    from_clause = _build_from_clause("source", _build_csv_type_arguments(parameters))
    return (
        f"SELECT * FROM query(CASE\n{error_cases}  ELSE {_build_select_clause(columns)}\n"
        f"    || CASE WHEN catalog IS NULL THEN {from_clause} ELSE ' FROM {_JOINED_SOURCE_CTE}' END"
        " || ' AS source'\nEND)"
    )


def render_join_ctes(parameters: Parameters) -> list[tuple[str, str, bool]]:
    """Return the name and SELECT of each CTE that joins the catalog, and whether to materialize it.

    Column names are unknown until the statement runs, so the key columns are selected at run time.
    In the join, a column of the source precedes and so hides a catalog column of the same name.
    """
    table_names = ("source", "catalog")
    normalized = format_literal(f'{normalize_text(DIALECT, Sql("COLUMNS(*)"))} AS "\\0"')
    text_ctes = [
        (
            f'"apriori: the {name} as text"',
            f"FROM query('SELECT ' || CASE WHEN {is_csv_path(name)} THEN {normalized} ELSE '*' END"
            f" || {_build_from_clause(name)})",
            False,
        )
        for name in table_names
    ]
    keyed_source, keyed_catalog = (_render_keyed_select(parameters, name) for name in table_names)
    source_key, catalog_key = (
        f"CASE WHEN {parameters['ignore_case']} THEN lower({key}) ELSE {key} END"
        # The source's collation is removed, because under it a row could match two keys.
        for key in ("decode(encode(t.apriori_key))", "t.apriori_key")
    )
    catalog_rows = f"SELECT t.* REPLACE ({catalog_key} AS apriori_key) FROM ({keyed_catalog}) AS t"
    # An ordered aggregate is slow, so only the keys that repeat are merged.
    is_repeated = (
        f"apriori_key IN (SELECT apriori_key FROM {_CATALOG_ROWS_CTE}"
        " WHERE apriori_key IS NOT NULL GROUP BY apriori_key HAVING count(*) > 1)"
    )
    name = "any_value(alias(COLUMNS(*)))"
    value_words = (
        rf"""[lower(trim(word, '"')) FOR word IN regexp_extract_all({parameters["value"]},"""
        r""" '"[^"]*"|''[^'']*''|[\pL\pN_]+')]"""
    )
    source_names = f"(SELECT j.source_names FROM {_JOIN_COLUMNS_CTE} AS j)"
    message = format_literal(CONFLICTING_VALUE_MESSAGE.replace("`", ""))
    unique_catalog = f"""FROM {_CATALOG_ROWS_CTE} WHERE NOT ({is_repeated})
UNION ALL SELECT CASE
  WHEN len(list(DISTINCT COLUMNS(*))) > 1 AND list_contains({value_words}, lower({name}))
    AND NOT list_contains({source_names}, lower({name}))
    THEN error(format({message}, to_json({name}), to_json(apriori_key)))
  ELSE mode(COLUMNS(*) ORDER BY COLUMNS(*) ASC) END
FROM {_CATALOG_ROWS_CTE} WHERE {is_repeated} GROUP BY apriori_key"""
    joined_source = (
        f"FROM (SELECT t.* REPLACE ({source_key} AS apriori_key) FROM ({keyed_source}) AS t) AS s\n"
        f"LEFT JOIN {_UNIQUE_CATALOG_CTE} AS c ON c.apriori_key = s.apriori_key"
    )
    return [
        *text_ctes,
        (_JOIN_COLUMNS_CTE, _render_join_columns_select(), True),
        (_CATALOG_ROWS_CTE, catalog_rows, True),
        (_UNIQUE_CATALOG_CTE, unique_catalog, True),
        (_JOINED_SOURCE_CTE, joined_source, False),
    ]


def render_catalog_select() -> str:
    """Return the SELECT for each key of `catalog`, with a label if the keys are items."""
    label = build_quoted_identifier("coalesce(label, 'apriori_label')")
    return (
        "SELECT * FROM query(CASE WHEN catalog IS NULL\n"
        "  THEN 'SELECT NULL::VARCHAR AS item, NULL::VARCHAR AS label_value WHERE FALSE'\n"
        f"  ELSE 'SELECT t.apriori_key AS item, CASE WHEN j.has_item_labels THEN t.' || {label}"
        f" || ' END AS label_value FROM (SELECT *, NULL::VARCHAR AS ' || {label}"
        f" || ' FROM {_UNIQUE_CATALOG_CTE}) AS t, {_JOIN_COLUMNS_CTE} AS j' END)"
    )


def _render_join_columns_select() -> str:
    """Return the SELECT for the names of the key columns, by the rules of `_resolve_keys`."""
    source_names, catalog_names = (
        f'(SELECT list(lower(t.column_name)) FROM (DESCRIBE "apriori: the {name} as text") AS t)'
        for name in ("source", "catalog")
    )
    return f"""SELECT
  source_names,
  catalog_names,
  [c FOR c IN catalog_names IF c IN source_names AND c NOT SIMILAR TO 'column0+'] AS shared,
  [trim(c) FOR c IN string_split(lower(CAST(catalog_key AS VARCHAR)), '=')] AS key_names,
  CASE WHEN lower(item) IN shared THEN lower(item) WHEN len(shared) = 1 THEN shared[1] END
    AS common,
  coalesce(key_names[-1], common, catalog_names[1]) AS catalog_name,
  CASE WHEN len(key_names) = 2 OR key_names[1] IN source_names THEN key_names[1]
    WHEN key_names IS NULL AND common IS NOT NULL THEN common ELSE lower(item) END AS key_name,
  CASE WHEN key_name IN source_names AND catalog_name IN catalog_names THEN key_name
    ELSE error({_MISSING_KEY_MESSAGE}) END AS source_name,
  key_name = lower(item) AND lower(label) NOT IN source_names AS has_item_labels
FROM (SELECT {source_names} AS source_names, {catalog_names} AS catalog_names)"""


def _render_keyed_select(parameters: Parameters, table_name: str) -> str:
    """Return the SELECT for the columns of the source or catalog, with its key as `apriori_key`.

    `read_csv` rejects a type for a column that the file lacks. So a file whose types are inferred
    is read a second time, for the key and the other columns that must remain text.
    """
    text_cte, key_name = f'"apriori: the {table_name} as text"', f"j.{table_name}_name"
    as_text = (
        f"SELECT t.*, coalesce(UNPACK(CASE WHEN lower(alias(COLUMNS(t.*))) = {key_name}"
        f" THEN CAST(COLUMNS(t.*) AS VARCHAR) END)) AS apriori_key"
        f" FROM {text_cte} AS t, {_JOIN_COLUMNS_CTE} AS j"
    )
    text_columns = (
        f"array_to_string(['''' || replace(c, '''', '''''') || ''''"
        f" FOR c IN {_list_text_columns(parameters)}], ', ')"
    )
    typed = (
        f"'SELECT t.* EXCLUDE (apriori_cells), t.apriori_cells[list_position(j.{table_name}_names,"
        f" {key_name})] AS apriori_key FROM (FROM (SELECT COLUMNS(lambda c: lower(c) IN ('"
        f" || {text_columns} || ', ''apriori_cells'')) FROM (SELECT *,"
        f" list_value(UNPACK(COLUMNS(*))) AS apriori_cells FROM {text_cte})) POSITIONAL JOIN ('"
        f" || {_build_from_clause(table_name, _TYPE_INFERENCE_ARGUMENTS)}"
        f" || ')) AS t, {_JOIN_COLUMNS_CTE} AS j'"
    )
    return (
        f"FROM query(CASE WHEN {is_csv_path(table_name)} AND {_has_expression(parameters)}\n"
        f"  THEN {typed}\n  ELSE {format_literal(as_text)} END)"
    )


def render_table_select(table_name: str, extra_columns: str = "''") -> str:
    """Return a SELECT for all columns of a secondary input, such as saved rules."""
    return f"SELECT * FROM query('SELECT *' || {extra_columns} || {_build_from_clause(table_name)})"


def is_csv_path(table_name: str) -> Sql:
    return Sql(f"regexp_matches({table_name}, {_CSV_PATH_PATTERN})")


def build_quoted_identifier(name: str) -> str:
    return f"""'"' || replace({name}, '"', '""') || '"'"""


def build_column_reference(column_name: str) -> str:
    """Build `source."column"`, with text normalization for a CSV file that is not joined."""
    template = format_literal(str(normalize_text(DIALECT, Sql("§"))))
    needs_normalization = f"{is_csv_path('source')} AND catalog IS NULL"
    return (
        f"replace(CASE WHEN {needs_normalization} THEN {template} ELSE '§' END,"
        f" '§', 'source.' || {build_quoted_identifier(column_name)})"
    )


def build_struct_key(column_names: str, *, allow_expressions: bool = False) -> str:
    """Build a struct of columns. With `allow_expressions`, an entry may be `name=expression`."""
    field_name, value = "c", build_column_reference("c")
    if allow_expressions:
        field_name = extract_group_name("c")
        expression = f"'(' || regexp_extract(c, {_NAMED_EXPRESSION_PATTERN}, 2) || ')'"
        is_expression = f"regexp_matches(c, {_NAMED_EXPRESSION_PATTERN})"
        value = f"CASE WHEN {is_expression} THEN {expression} ELSE {value} END"
    field = f"{build_quoted_identifier(field_name)} || ' := ' || {value}"
    fields = f"[{field} FOR c IN CAST({column_names} AS VARCHAR[])]"
    return f"'struct_pack(' || array_to_string({fields}, ', ') || ')'"


def extract_group_name(entry: str) -> str:
    """Return SQL for the name in an entry of `by`, which is a column or `name=expression`."""
    return rf"regexp_replace({entry}, {_NAMED_EXPRESSION_PATTERN}, '\1')"


def _build_tid(column_names: str) -> str:
    """Build the basket key: one column, or a struct that is NULL if any of its columns is NULL."""
    keys = f"[{_build_key_reference('c')} FOR c IN {column_names}]"
    null_tests = "array_to_string([k || ' IS NOT NULL' FOR k IN keys], ' AND ')"
    return (
        f"invoke(lambda keys: CASE WHEN len(keys) = 1 THEN keys[1]\n"
        f"      ELSE 'CASE WHEN ' || {null_tests}"
        f" || ' THEN ' || {build_struct_key(column_names)} || ' END' END, {keys})"
    )


def _build_key_reference(column_name: str) -> str:
    """Build the macros' form of `CellSql.read_key`."""
    cell = Sql("§")
    text_key = format_literal(str(nullify_missing_key(cell, normalize_text(DIALECT, cell))))
    typed_key = format_literal(
        "CASE WHEN typeof(§) NOT IN ('FLOAT', 'DOUBLE') OR CAST(§ AS VARCHAR) NOT LIKE '%nan'"
        " THEN § END"
    )
    return (
        f"replace(CASE WHEN {is_csv_path('source')} THEN {text_key} ELSE {typed_key} END,"
        f" '§', 'source.' || {build_quoted_identifier(column_name)})"
    )


def _build_select_clause(columns: dict[str, str]) -> str:
    aliased_columns = (f"{expression} || ' AS {name}'" for name, expression in columns.items())
    return "'SELECT '\n    || " + " || ', '\n    || ".join(aliased_columns)


def _build_parenthesized(expression: str) -> str:
    # The newline terminates a trailing `--` comment in the user's expression.
    return f"'(' || {expression} || chr(10) || ')'"


def _build_column_or_expression(text: str) -> str:
    """Quote a single word as a column name, since it may be a keyword such as `when` or `at`."""
    return rf"""regexp_replace({text}, '^(\w+)$', '"\1"')"""


def _build_case_folding(parameters: Parameters, item: str) -> str:
    """Convert `item` to lower case if `ignore_case` is set, without changing its type."""
    lower_case = "'cast_to_type(lower(CAST(§ AS VARCHAR)), §)'"
    template = f"CASE WHEN {parameters['ignore_case']} THEN {lower_case} ELSE '§' END"
    return f"replace({template}, '§', {item})"


def _build_csv_type_arguments(parameters: Parameters) -> str:
    """Build the `read_csv` arguments that determine the column types of the source."""
    text_columns = _list_text_columns(parameters)
    entries = f"[{build_quoted_identifier('c')} || ': ''VARCHAR''' FOR c IN {text_columns}]"
    return (
        f"CASE WHEN {_has_expression(parameters)} THEN {_TYPE_INFERENCE_ARGUMENTS}"
        f" || ', types = {{' || array_to_string({entries}, ', ') || '}}'"
        f" ELSE {_ALL_VARCHAR_ARGUMENT} END"
    )


def _has_expression(parameters: Parameters) -> str:
    """Return SQL for whether an argument needs the inferred types of a CSV file."""
    expressions = ", ".join(parameters[name] for name in ("weight", "value", "time"))
    return f"""(coalesce({expressions}) IS NOT NULL OR contains(CAST("by" AS VARCHAR), '='))"""


def _list_text_columns(parameters: Parameters) -> str:
    """Return SQL for the lower-case names of the columns of a CSV file that are always VARCHAR."""
    group_columns = (
        f"[c FOR c IN {parameters['by']} IF NOT regexp_matches(c, {_NAMED_EXPRESSION_PATTERN})]"
    )
    names = ", ".join(parameters[name] for name in ("customer", "across", "within"))
    label = f"CASE WHEN NOT {_IS_LABEL_EXPRESSION} THEN label END"
    columns = f"list_concat({parameters['tid']}, [item, {label}, {names}], {group_columns})"
    return f"list_distinct([lower(c) FOR c IN {columns}])"


def _build_from_clause(table_name: str, csv_type_arguments: str = _ALL_VARCHAR_ARGUMENT) -> str:
    # In a path without `*` or `?`, brackets are literal characters and not a glob pattern.
    is_single_file = f"regexp_matches({table_name}, {_SINGLE_FILE_PATTERN})"
    escaped_path = f"replace({table_name}, '[', '[[]')"
    path = f"CASE WHEN {is_single_file} THEN {escaped_path} ELSE {table_name} END"
    path_literal = f"'''' || replace({path}, '''', '''''') || ''''"
    csv_arguments = f"{_CSV_DIALECT_ARGUMENTS} || {csv_type_arguments}"
    return (
        f"CASE WHEN {is_csv_path(table_name)}\n"
        f"      THEN ' FROM read_csv(' || {path_literal} || {csv_arguments} || ')'\n"
        f"      ELSE ' FROM query_table(' || {path_literal} || ')' END"
    )

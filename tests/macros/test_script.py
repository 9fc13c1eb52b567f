"""Behavior specific to the macro script. Tests with the `surface` fixture check its results."""

import re

import duckdb
import pytest
from helpers import (
    FIVE_BASKETS,
    FIXTURES,
    MACROS,
    NINE_BASKETS,
    create_table_sql,
    parse_baskets,
    run_cli,
    run_duckdb_cli,
)

from apriori_sql import mine
from apriori_sql.macros import render_script

CREATE_SALES = f"CREATE TABLE sales AS FROM '{NINE_BASKETS}';"


@pytest.fixture(scope="module")
def shared_macro_con():
    with duckdb.connect() as con:
        con.execute(MACROS.read_text(encoding="utf-8"))
        yield con


@pytest.fixture
def macro_con(shared_macro_con):
    """A connection with the macros loaded. The test's changes are rolled back."""
    shared_macro_con.begin()
    yield shared_macro_con
    shared_macro_con.rollback()


def query_with_duckdb_cli(sql, *arguments):
    """Load the macros in the stock DuckDB program, run `sql`, and return the output values."""
    process = run_duckdb_cli(f".read '{MACROS}'\n{sql}", "-noheader", *arguments)
    assert process.stderr == ""
    return process.stdout.split()


def test_committed_script_is_up_to_date():
    assert MACROS.read_text(encoding="utf-8") == render_script(), "stale: run `make macros`"


@pytest.mark.parametrize("part", ["itemsets", "rules"])
@pytest.mark.parametrize("by", [None, "shop"])
def test_columns_types_and_rows_match_python(macro_con, part, by):
    macro_con.execute(create_table_sql(parse_baskets(FIVE_BASKETS)))
    macro_con.execute(
        "CREATE TABLE t AS SELECT tid, ascii(item)::SMALLINT AS item, 1.5 AS shop FROM sales"
    )
    by_argument = repr(by) if by else "NULL"
    actual = macro_con.sql(f"FROM apriori_{part}('t', min_count := 2, \"by\" := {by_argument})")
    with mine("t", con=macro_con, min_count=2, by=by) as result:
        expected = getattr(result, part)
        assert (actual.columns, actual.types) == (expected.columns, expected.types)
        assert sorted(actual.fetchall()) == sorted(expected.fetchall())


def test_macros_compose_with_views_ctes_and_globs(tmp_path):
    assert query_with_duckdb_cli(f"""{CREATE_SALES}
        COPY sales TO '{tmp_path}/sales.parquet';
        CREATE VIEW v AS FROM apriori_rules('{tmp_path}/*.parquet', min_count := 2) WHERE lift > 2;
        WITH recent AS (FROM sales WHERE tid <> 'T200')
        SELECT count(*) FROM v JOIN apriori_itemsets('recent', min_count := 2)
          ON itemset = antecedent;
    """) == ["2"]


def test_source_names_do_not_collide_with_internal_names(macro_con):
    cte_pattern = r"^\s*(?:WITH (?:RECURSIVE )?)?(\w+) AS (?:\w+ )*\($"
    cte_names = re.findall(cte_pattern, MACROS.read_text(encoding="utf-8"), re.MULTILINE)
    pipeline_ctes = sorted({name for name in cte_names if re.fullmatch(r"apriori_\d_\w+", name)})
    step_ctes = [name for name in cte_names if not name.startswith("apriori_")]
    assert len(pipeline_ctes) > 2 and step_ctes
    macro_con.execute(CREATE_SALES)
    for name in (pipeline_ctes[0], pipeline_ctes[-1], step_ctes[0], "source", "item", "min_count"):
        assert macro_con.execute(f"""
            CREATE TABLE {name} AS SELECT tid AS item, item AS min_count, 1 AS tid FROM sales;
            SELECT count(*)
            FROM apriori_itemsets('{name}', tid := 'item', item := 'min_count', min_count := 2)
        """).fetchall() == [(13,)], name


def test_identifiers_and_values_are_escaped(macro_con):
    assert macro_con.execute("""
        CREATE TABLE "a'b" AS SELECT 1 AS "t""; --",
          unnest(['x, y', 'it''s', 'NULL', '[z]']) AS "i.*";
        SELECT itemset[1] FROM apriori_itemsets('"a''b"', tid := ['t"; --'], item := 'i.*',
          min_count := 1, exclude := ['x, y', 'it''s', 'NULL']);
    """).fetchall() == [("[z]",)]


def test_csv_fields_are_read_as_trimmed_text(macro_con, tmp_path):
    path = tmp_path / "o'clock.csv"
    path.write_text("tid;item\n01;007\n1;7\n1; 7 \n#2;\n")
    escaped_path = str(path).replace("'", "''")
    assert macro_con.execute(f"""
        SELECT itemset[1], count / support
        FROM apriori_itemsets('{escaped_path}', min_count := 1) ORDER BY 1
    """).fetchall() == [("007", 3.0), ("7", 3.0)]


def test_missing_threshold_raises(macro_con):
    with pytest.raises(duckdb.Error, match="A threshold is required"):
        macro_con.execute("CREATE TABLE t (tid INT, item INT); FROM apriori_rules('t');")


def test_temporary_macros_do_not_modify_the_database(tmp_path):
    database = tmp_path / "shop.duckdb"
    run_duckdb_cli(CREATE_SALES, database)
    original_bytes = database.read_bytes()
    count_rules = "SELECT count(*) FROM apriori_rules('sales', min_count := 2);"
    assert query_with_duckdb_cli(count_rules, "-readonly", database) == ["24"]
    assert query_with_duckdb_cli(count_rules, database) == ["24"]
    assert database.read_bytes() == original_bytes


def test_permanent_macros_work_in_an_attached_database(tmp_path):
    database = tmp_path / "shop.duckdb"
    script = run_cli("macros", "--permanent").stdout
    assert run_duckdb_cli(script + CREATE_SALES, database).stderr == ""
    with duckdb.connect() as con:
        con.execute(f"ATTACH '{database}' AS shop (READ_ONLY)")
        assert len(con.sql("FROM shop.apriori_rules('shop.sales', min_count := 2)")) == 24


def test_brackets_in_a_file_name_are_not_a_glob(macro_con, tmp_path):
    (tmp_path / "z1.csv").write_text("tid,item\n1,other\n")
    (tmp_path / "z[1].csv").write_text("tid,item\n1,named\n")
    select = f"SELECT itemset[1] FROM apriori_itemsets('{tmp_path}/z[1].csv', min_count := 1)"
    assert macro_con.execute(select).fetchall() == [("named",)]


def test_totals_row_raises(macro_con):
    path = FIXTURES / "inputs" / "total.csv"
    with pytest.raises(duckdb.Error, match="looks like a total"):
        macro_con.execute(f"FROM apriori_itemsets('{path}', min_count := 1)").fetchall()

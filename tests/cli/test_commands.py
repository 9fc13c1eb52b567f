"""The commands, run in the test process. test_process.py has the tests that need a subprocess."""

import csv
import io
import json
import re

import duckdb
import pytest
from helpers import FIXTURES, NINE_BASKETS, run_cli, run_duckdb_cli

THRESHOLDS = ("--min-count", "2", "--min-confidence", "0.7")


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as con:
        con.execute(f"CREATE TABLE sales AS FROM '{NINE_BASKETS}'")
    return path


def test_rules_go_to_stdout_and_summary_to_stderr():
    result = run_cli("rules", NINE_BASKETS, *THRESHOLDS)
    assert [(row["antecedent"], row["consequent"]) for row in parse_csv(result.stdout)] == [
        ('["I5"]', '["I1","I2"]'),
        ('["I2","I5"]', '["I1"]'),
        ('["I5"]', '["I1"]'),
        ('["I1","I5"]', '["I2"]'),
        ('["I4"]', '["I2"]'),
        ('["I5"]', '["I2"]'),
    ]
    assert "9 baskets" in result.stderr
    assert "Found 6 rules." in result.stderr


def test_json_output_with_sort_and_limit_from_stdin():
    flags = ("--format", "json", "--sort", "lift:asc", "--limit", "1")
    result = run_cli("rules", "-", *THRESHOLDS, *flags, stdin=NINE_BASKETS.read_text())
    [rule] = json.loads(result.stdout)
    assert rule["antecedent"] == ["I1", "I5"]
    assert (rule["lift"], rule["conviction"]) == (9 / 7, "Infinity")


def test_empty_result_exits_with_zero():
    result = run_cli("itemsets", NINE_BASKETS, "--min-support", "1")
    assert (result.returncode, result.stdout) == (0, "itemset,length,count,support\n")
    result = run_cli("rules", NINE_BASKETS, "--min-support", "1", "--format", "json")
    assert json.loads(result.stdout) == []


@pytest.mark.parametrize("file_name", ["out.csv", "out.json", "out.PARQUET"])
def test_output_format_is_inferred_from_extension(tmp_path, file_name):
    path = tmp_path / file_name
    assert run_cli("itemsets", NINE_BASKETS, "--min-count", "2", "-o", path).stdout == ""
    reader = f"read_{path.suffix[1:].lower()}('{path}')"
    assert duckdb.sql(f"SELECT count FROM {reader} LIMIT 3").fetchall() == [(7,), (6,), (6,)]
    assert list(tmp_path.iterdir()) == [path]


def test_into_overwrites_only_results_and_only_with_replace(database):
    arguments = ("rules", "sales", "--db", database, *THRESHOLDS, "--into")
    assert run_cli(*arguments, "rules").returncode == 0
    assert "--replace" in run_cli(*arguments, "rules").stderr
    assert run_cli(*arguments, "rules", "--replace", "--limit", "2").returncode == 0
    assert "never replaced" in run_cli(*arguments, "sales", "--replace").stderr
    with duckdb.connect(database) as con:
        assert (len(con.table("rules")), len(con.table("sales"))) == (2, 23)


def test_into_replaces_only_a_result_of_the_same_type(database):
    source = ("sales", "--db", database, "--by", "item")
    run_cli("rules", *source, "--min-count", "1", "--into", "rules")

    def replace_table(command, table_name):
        return run_cli(command, "rules", *source, "--into", table_name, "--replace")

    for command, table_name in (("recommend", "recommendations"), ("evaluate", "evaluation")):
        assert replace_table(command, table_name).returncode == 0  # creates the table
        assert replace_table(command, table_name).returncode == 0
    assert replace_table("score", "rules").returncode == 0
    assert "holds no saved recommendations" in replace_table("recommend", "rules").stderr


def test_source_file_behind_a_view_is_not_overwritten(tmp_path, database):
    source = tmp_path / "sales.csv"
    source.write_text(NINE_BASKETS.read_text())
    with duckdb.connect(database) as con:
        con.execute(f"CREATE VIEW inner_view AS FROM '{source}'")
        con.execute("CREATE VIEW outer_view AS FROM inner_view")
    assert "is a source" in run_cli("rules", "outer_view", "--db", database, "-o", source).stderr
    assert source.read_text() == NINE_BASKETS.read_text()


def test_overwritten_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "empty.json"
    path.touch(0o600)
    run_cli("rules", NINE_BASKETS, "--min-count", "9", "-o", path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert run_cli("score", path, NINE_BASKETS).stdout.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["sales.csv", "--item", "sku"], 1, "set --item to one of 'tid', 'item'"),
        (["nothing.csv"], 1, "no file 'nothing.csv'"),
        (["sales"], 1, "--db"),
        (["sales", "--db", "typo.duckdb"], 1, "'typo.duckdb' does not exist"),
        (["sales.csv", "-o", "./sales.csv"], 1, "is a source"),
        (["FROM read_csv('sal*.csv')", "-o", "sales.csv"], 1, "is a source"),
        (["SELECT tid, '' || item AS item FROM 'sales.csv'", "-o", "sales.csv"], 1, "is a source"),
        (["sales", "--db", "sales.csv", "--into", "rules"], 1, "not a DuckDB database"),
        (["sales.csv", "--max-rules", "2", "-o", "out.csv"], 1, "exceeds --max-rules"),
        (["sales.csv", "--memory-limit", "lots"], 1, "[Mm]emory"),
        (["sales.csv", "-o", "missing/out.csv"], 1, "directory 'missing' does not exist"),
        (["sales.csv", "--min-support", "10"], 2, r"write 0\.1.*--min-count"),
        (["sales.csv", "--min-support", "x"], 2, "--min-support"),
        (["sales.csv", "--top-itemsets", "3"], 2, "--min-length"),
        (["sales.csv", "--sort", "size"], 2, "--sort column 'size'; choose from antecedent"),
        (["sales.csv", "-o", "out.txt"], 2, r"'out\.txt'.*\.parquet"),
        (["sales.csv", "-o", "out.csv", "--format", "json"], 2, "--format .'json'. conflicts"),
        (["sales.csv", "--into", "rules"], 2, "requires --db"),
        (["sales.csv", "--replace"], 2, "requires --into"),
    ],
)
def test_error_prints_one_line_and_writes_no_file(tmp_path, arguments, exit_code, message):
    content = NINE_BASKETS.read_text()
    (tmp_path / "sales.csv").write_text(content)
    result = run_cli("rules", "--min-count", "2", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (exit_code, "")
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"sales.csv": content}


def test_csv_round_trips_special_characters_and_escapes_formulas(tmp_path):
    items = ['a,"b"', "{x}", "[red]y[/red]", "=1+1", "\x1b[2Jz", "it's"]
    source, rules_path = tmp_path / "sales.csv", tmp_path / "rules.csv"
    with source.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("tid", "item", "shop"))
        writer.writerows((1, item, "=cmd()") for item in items)
    flags = ("--by", "shop", "--min-count", "1", "--max-length", "2")
    run_cli("rules", source, *flags, "-o", rules_path)
    rules = parse_csv(rules_path.read_text())
    assert {item for rule in rules for item in json.loads(rule["antecedent"])} == set(items)
    assert not any(cell.startswith("=") for rule in rules for cell in rule.values())
    assert parse_csv(run_cli("score", rules_path, source, "--by", "shop").stdout) == rules


def test_recommend_and_evaluate_read_saved_rules(tmp_path):
    rules_path = tmp_path / "rules.json"
    run_cli("rules", NINE_BASKETS, *THRESHOLDS, "-o", rules_path)
    result = run_cli("recommend", rules_path, "-", "-k", "1", stdin="tid,item\nx,I5\ny,I4\n")
    recommendations = [(row["tid"], row["item"]) for row in parse_csv(result.stdout)]
    assert recommendations == [("x", "I1"), ("y", "I2")]
    assert parse_csv(run_cli("evaluate", rules_path, NINE_BASKETS).stdout)[0]["baskets"] == "9"


class TestExplain:
    def test_nine_baskets_match_the_expected_text(self):
        expected = (FIXTURES / "nine_baskets.explain.txt").read_text()
        assert run_cli("explain", NINE_BASKETS, *THRESHOLDS).stdout == expected

    def test_four_baskets_list_rejected_and_frequent_candidates(self):
        text = run_cli("explain", FIXTURES / "four_baskets.csv", "--min-count", "2").stdout
        assert re.findall(r"(\{.*\}) +1 +rejected", text) == ["{4}", "{1, 2}", "{1, 5}"]
        assert re.search(r"\{2, 3, 5\} +2 +frequent\n +L3: 1 frequent", text)

    def test_large_run_prints_totals_and_a_sample(self):
        source = (FIXTURES / "orders.csv", "--tid", "order_id", "--item", "product")
        text = run_cli("explain", *source, "--min-support", "0.02").stdout
        itemsets = parse_csv(run_cli("itemsets", *source, "--min-support", "0.02").stdout)
        assert sum(map(int, re.findall(r"L\d: (\d+) frequent", text))) == len(itemsets)
        assert "Join L1 with itself: 666 itemsets" in text
        assert "... and 656 more" in text


@pytest.mark.parametrize(
    "flags",
    [
        ("--min-count", "2", "--strategy", "sparse"),
        ("--by", "item", "--value", "length(tid)", "--where", "tid > 'T100'", "--tid", "tid"),
        ("--min-count=2", "--measures=p_value", "--min-lift=1", "--non-redundant", "--label=tid"),
    ],
)
@pytest.mark.parametrize("is_table_source", [False, True])
@pytest.mark.slow
def test_sql_script_reproduces_the_result_in_the_duckdb_cli(database, is_table_source, flags):
    source = ("sales", "--db", database) if is_table_source else (NINE_BASKETS,)
    part = "itemsets" if "--by" in flags else "rules"
    part_flags = ("--itemsets",) if part == "itemsets" else ()
    script = run_cli("sql", *source, *flags, *part_flags).stdout
    assert "-- JOIN." in script or "--by" in flags

    statements, final_select = script.rstrip(";\n").rsplit("\n\n", 1)
    actual_path = database.with_name("actual.parquet")
    replay_script = f"{statements}\nCOPY ({final_select}) TO '{actual_path}';"
    assert run_duckdb_cli(replay_script, "-readonly", database).stderr == ""

    expected_path = database.with_name("expected.parquet")
    run_cli(part, *source, *flags, "-o", expected_path)
    expected_rows = duckdb.read_parquet(str(expected_path)).fetchall()
    assert duckdb.read_parquet(str(actual_path)).fetchall() == expected_rows

"""The ETL script and the dbt project under examples/ produce the same rules as `mine`."""

import json
import shutil
import sys

import duckdb
import pytest
from helpers import FIXTURES, ROOT, get_rule_confidences, run_cli, run_duckdb_cli, run_process

import apriori_sql

ORDERS = FIXTURES / "orders.csv"
ETL_SCRIPT = ROOT / "examples" / "etl.py"
DBT = ROOT / ".venv-dbt" / "bin" / "dbt"


@pytest.fixture
def expected_confidences():
    options = {"tid": "order_id", "item": "product", "min_support": 0.02, "min_confidence": 0.6}
    confidences = get_rule_confidences(apriori_sql.mine(ORDERS, **options).rules)
    assert "gin>tonic" in confidences
    return confidences


def test_etl_script_is_repeatable_and_keeps_rules_on_failure(tmp_path, expected_confidences):
    database = tmp_path / "warehouse.duckdb"
    run_duckdb_cli(
        f"CREATE SCHEMA sales; CREATE TABLE sales.order_lines AS FROM '{ORDERS}'", database
    )
    for _ in range(2):
        assert run_process(sys.executable, ETL_SCRIPT, database).returncode == 0
    run_duckdb_cli("ALTER TABLE sales.order_lines RENAME product TO sku", database)
    failed_process = run_process(sys.executable, ETL_SCRIPT, database)
    assert "no column 'product'" in failed_process.stderr
    with duckdb.connect(database) as con:
        assert get_rule_confidences(con.table("mart.rules")) == expected_confidences
        assert con.sql("SELECT baskets FROM mart.runs").fetchall() == [(1500,), (1500,)]


@pytest.mark.engines
def test_dbt_python_and_sql_models_produce_the_rules(tmp_path, expected_confidences, need):
    need(is_installed=DBT.exists(), name="dbt (`make dbt` sets it up)")
    project = shutil.copytree(ROOT / "examples" / "dbt", tmp_path / "project")
    database = project / "warehouse.duckdb"
    assert run_duckdb_cli(run_cli("macros", "--permanent").stdout, database).returncode == 0
    process = run_process(DBT, "run", "--vars", json.dumps({"orders": str(ORDERS)}), cwd=project)
    assert process.returncode == 0, process.stdout
    with duckdb.connect(database) as con:
        assert get_rule_confidences(con.table("rules_from_python")) == expected_confidences
        assert get_rule_confidences(con.table("rules_from_sql")) == expected_confidences

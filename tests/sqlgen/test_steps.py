"""Binding a step validates its arguments, and the step files match their references."""

import re

import pytest
from helpers import ROOT

from apriori_sql.sqlgen import MaterializedTable, step


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param({"condition": True}, id="missing_table"),
        pytest.param({"input_rows": MaterializedTable("t")}, id="missing_parameter"),
        pytest.param(
            {"input_rows": MaterializedTable("t"), "condition": True, "extra": 2},
            id="unknown_parameter",
        ),
        pytest.param({"input_rows": "t", "condition": True}, id="string_as_table"),
    ],
)
def test_binding_invalid_arguments_raises(arguments):
    with pytest.raises(TypeError, match=r"filter_rows.sql expects the tables \['input_rows'\]"):
        step.sqlgen.filter_rows(**arguments)


def test_step_references_match_the_step_files():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "apriori_sql").rglob("*.py"))
    step_names = {f"{path.parent.name}.{path.stem}" for path in (ROOT / "sql").glob("*/*.sql")}
    assert set(re.findall(r"\bstep\.(\w+\.\w+)", source)) == step_names


def test_every_step_file_has_a_header_comment():
    for path in (ROOT / "sql").glob("*/*.sql"):
        assert path.read_text("utf-8").startswith("-- "), path

"""The manual's examples run, its links resolve, and it covers every option, command and measure."""

import dataclasses
import os
import re
import shlex
import shutil
import sys

import pytest
from helpers import BIN, FIXTURES, MACROS, ROOT, run_cli, run_duckdb_cli, run_process

import apriori_sql
from apriori_sql.cli.commands import command_group
from apriori_sql.macros import MACROS as DECLARED_MACROS
from apriori_sql.measures import MEASURES_BY_NAME
from apriori_sql.options.mining import Options

DOCS = ROOT / "docs"
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "sql" / "README.md",
    *sorted(DOCS.glob("*.md")),
]
MINING_OPTION_NAMES = {field.name for field in dataclasses.fields(Options)}
API_FUNCTIONS = [
    member
    for member in vars(apriori_sql).values()
    if hasattr(member, "options") and callable(member)
]
ALL_OPTION_NAMES = {
    field.name for function in API_FUNCTIONS for field in dataclasses.fields(function.options)
}


def parse_table_rows(page):
    """Map the backticked name that starts a table row to the row's remaining cells."""
    rows = re.findall(r"^\| `(\w+)[^|]*\|(.*)\|$", page.read_text("utf-8"), re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in rows}


def collect_examples():
    """Yield a script per page and language, since a code block may depend on earlier blocks."""
    for page in PAGES:
        text = page.read_text("utf-8")
        for language in ("python", "sql", "sh"):
            if blocks := re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
                yield pytest.param(language, "".join(blocks), id=f"{page.name}-{language}")


@pytest.mark.parametrize(("language", "code"), list(collect_examples()))
@pytest.mark.slow
def test_examples_run_and_return_rows(tmp_path, language, code):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    (tmp_path / "sql").mkdir()
    shutil.copy(MACROS, tmp_path / "sql")
    if language == "sql":
        process = run_duckdb_cli(code, cwd=tmp_path)
    elif language == "python":
        process = run_process(sys.executable, "-W", "error::UserWarning", "-c", code, cwd=tmp_path)
    else:
        environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        process = run_process(
            "bash", "-e", "-o", "pipefail", "-c", code, cwd=tmp_path, env=environment
        )
    assert process.returncode == 0, process.stderr
    assert "Found no rule" not in process.stderr
    assert not re.search(r"\b0 rows", process.stdout)


def test_readme_shows_the_actual_output():
    text = (ROOT / "README.md").read_text("utf-8")
    [(command, documented_output)] = re.findall(
        r"^\$ apriori-sql (.*?[^\\])\n(.*?)^\.\.\.$", text, re.MULTILINE | re.DOTALL
    )
    process = run_cli(*shlex.split(command.replace("\\\n", " ")), cwd=ROOT)
    assert process.stdout.startswith(documented_output)


def test_mining_options_are_documented_with_macro_support():
    rows = parse_table_rows(DOCS / "options.md")
    [rules_macro] = [macro for macro in DECLARED_MACROS if macro.name == "apriori_rules"]
    assert {name: rows[name][2] for name in MINING_OPTION_NAMES} == {
        name: "yes" if name in rules_macro.parameters else "no" for name in MINING_OPTION_NAMES
    }


def test_result_members_are_documented():
    public_names = {name for name in dir(apriori_sql.Result) if not name.startswith("_")}
    assert public_names <= parse_table_rows(DOCS / "options.md").keys()


def test_options_of_every_api_function_are_documented():
    documented_names = {name for page in DOCS.glob("*.md") for name in parse_table_rows(page)}
    assert len(API_FUNCTIONS) > 9
    assert documented_names >= ALL_OPTION_NAMES


def test_commands_and_flags_are_documented():
    text = (DOCS / "command-line.md").read_text("utf-8")
    for name, command in command_group.commands.items():
        assert f"`{name}`" in text
        for parameter in command.params:
            if parameter.param_type_name == "option" and parameter.name not in ALL_OPTION_NAMES:
                assert f"`--{parameter.name.replace('_', '-')}`" in text


def test_documented_measures_match_their_declarations():
    rows = parse_table_rows(DOCS / "measures.md")
    assert {name: cells[1:] for name, cells in rows.items()} == {
        name: [measure.range, measure.degenerate] for name, measure in MEASURES_BY_NAME.items()
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target_path = page.parent / target if target else page
        assert target_path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target_path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]

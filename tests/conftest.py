import collections
import importlib.util
import os
import signal
from pathlib import Path

import duckdb
import pytest
from helpers import FIVE_BASKETS, create_table_sql, parse_baskets
from hypothesis import HealthCheck, settings
from surfaces import MacroSurface, PostgresSurface, PythonSurface, SparkSurface

pytest_plugins = ["servers"]
pytest.register_assert_rewrite("random_cases")

# A shell starts background jobs with SIGINT ignored, which would make the Ctrl-C tests hang.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("APRIORI_SQL_EXAMPLES", "6")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def con():
    """A DuckDB connection whose table `sales` holds the baskets abc abc ab a c."""
    with duckdb.connect() as connection:
        connection.execute(create_table_sql(parse_baskets(FIVE_BASKETS)))
        yield connection


@pytest.fixture(
    params=[
        "python",
        "macros",
        pytest.param("postgres", marks=[pytest.mark.engines, pytest.mark.postgres]),
        pytest.param("spark", marks=[pytest.mark.engines, pytest.mark.spark]),
    ]
)
def surface(request):
    if request.param == "python":
        return PythonSurface()
    if request.param == "macros":
        return MacroSurface()
    if request.param == "postgres":
        return PostgresSurface(request.getfixturevalue("postgres"))
    uses_connect = request.node.get_closest_marker("spark_connect")
    return SparkSurface(request.getfixturevalue("spark_connect" if uses_connect else "spark"))


class StepTrace:
    """The steps of each executed statement, from the `steps` attribute of the SQL log records."""

    def __init__(self, caplog):
        self._caplog = caplog

    def get_records(self, step):
        return [record for record in self._caplog.records if step in getattr(record, "steps", ())]

    def get_statements(self, step):
        return [record.getMessage() for record in self.get_records(step)]

    def count_executions(self, step):
        return len(self.get_records(step))

    def clear_records(self):
        self._caplog.clear()


@pytest.fixture
def trace(caplog):
    caplog.set_level("DEBUG", "apriori_sql.sql")
    return StepTrace(caplog)


@pytest.fixture
def public_data():
    directory = os.environ.get("APRIORI_SQL_DATA")
    if not directory:
        pytest.skip("APRIORI_SQL_DATA is not set to the directory of the public data sets")
    return Path(directory)


@pytest.fixture(scope="session")
def need():
    """A function that skips the test if a dependency is missing.

    With APRIORI_SQL_NEED_ALL set, the test fails instead.
    """

    def require_dependency(module=None, *, is_installed=True, name=None):
        try:
            is_installed = is_installed and (module is None or importlib.util.find_spec(module))
        except ModuleNotFoundError:
            is_installed = False
        if not is_installed:
            end_test = pytest.fail if os.environ.get("APRIORI_SQL_NEED_ALL") else pytest.skip
            end_test(f"{name or module} is not installed")

    return require_dependency


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run only the `spark_sample` shared tests on Spark, where every call takes seconds."""

    def uses_spark_surface(item):
        return "surface" in item.fixturenames and item.get_closest_marker("spark")

    items[:] = [
        item
        for item in items
        if not uses_spark_surface(item) or item.get_closest_marker("spark_sample")
    ]
    # Classic and Connect sessions execute the same statements, so each runs half of the sample.
    for item in list(filter(uses_spark_surface, items))[1::2]:
        item.add_marker(pytest.mark.spark_connect)
    # A macro call takes half a second to plan, so only three shared tests of a module are not slow,
    # each with its first case.
    macro_tests = collections.defaultdict(set)
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("surface") == "macros":
            functions = macro_tests[item.module]
            if item.function in functions or len(functions) >= 3:
                item.add_marker(pytest.mark.slow)
            functions.add(item.function)
        if "public_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("spark"):
            item.add_marker(pytest.mark.xdist_group("spark"))  # share one JVM

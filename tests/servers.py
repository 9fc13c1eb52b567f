"""Fixtures for real PostgreSQL and Spark servers, on loopback and in temporary directories."""

import os
import shutil
import sys

import postgres_server
import pytest


@pytest.fixture(scope="session")
def postgres_url(need):
    need("psycopg", is_installed=postgres_server.INITDB, name="PostgreSQL with psycopg")
    with postgres_server.start_postgres() as url:
        yield url


@pytest.fixture
def postgres(postgres_url):
    import psycopg

    with psycopg.connect(postgres_url, autocommit=True) as con:
        con.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield con


@pytest.fixture(scope="session")
def pooler_url(need, postgres_url):
    need(is_installed=postgres_server.PGBOUNCER, name="PgBouncer")
    with postgres_server.start_pgbouncer(postgres_url) as url:
        yield url


@pytest.fixture(scope="session")
def spark_environment(need):
    need("pyspark", is_installed=shutil.which("java"), name="Spark with Java")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    # The JVM's optimizing compiler would take a core from other tests, for no gain here.
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"


@pytest.fixture(scope="session")
def spark(spark_environment, tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        # On tiny tables, code generation takes longer than execution.
        "spark.sql.codegen.wholeStage": "false",
        # The same JVM serves Spark Connect.
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(postgres_server.find_free_port()),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def connect_url(spark):
    return f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}"


@pytest.fixture(scope="session")
def spark_connect(connect_url):
    # The builder in pyspark.sql would switch the whole process to Connect.
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession.builder.remote(connect_url).create()
    yield session
    session.stop()

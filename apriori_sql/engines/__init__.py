"""The database engines that execute steps. PostgreSQL and Spark drivers are imported on use."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apriori_sql.engines.base import Engine
from apriori_sql.engines.duckdb import DuckDB, is_relation
from apriori_sql.errors import AprioriError, OptionError, SourceError

if TYPE_CHECKING:
    from apriori_sql.engines.postgres import Postgres
    from apriori_sql.engines.spark import Spark


def resolve_engine(con: Any, *sources: Any) -> Engine:
    """Return the engine for `con`.

    Without `con`, use the connection of the first source that has one, or a private DuckDB.
    """
    if isinstance(con, Engine):
        return con
    if con is None:
        for source in sources:
            if is_relation(source):
                return DuckDB.from_relation(source)
            if _is_instance(source, "pyspark", "DataFrame"):
                return _import_spark()(source.sparkSession)
        return DuckDB.connect()
    is_sqlalchemy = _is_instance(con, "sqlalchemy", "Engine", "Connection")
    if is_sqlalchemy or _is_instance(con, "psycopg", "Connection"):
        return _import_postgres()(con)
    if _is_instance(con, "pyspark", "SparkSession"):
        return _import_spark()(con)
    # dbt wraps its DuckDB connection, so check the interface instead of the class.
    if all(hasattr(con, method) for method in ("execute", "sql", "register")):
        return DuckDB(con)
    raise OptionError(
        "`con` must be a DuckDB connection, a psycopg 3 connection, a SQLAlchemy engine or "
        f"connection, or a SparkSession, not {type(con).__name__}."
    )


def connect(
    database: str | None = None,
    *,
    writes: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> Engine:
    """Open a connection to pass as `con`.

    database: A DuckDB file, `ducklake:...`, `postgresql://...`, `sc://...` or `spark:MASTER`.
    writes: Open a DuckDB file or a DuckLake for writing, so that results can be saved in it.
    """
    settings: dict[str, Any] = {"memory_limit": memory_limit, "threads": threads}
    if database is None:
        return DuckDB.connect(**settings)
    if database.startswith("ducklake:"):
        return DuckDB.connect(database, read_only=not writes, **settings)
    # A SQLAlchemy URL names its driver, as in postgresql+psycopg://.
    database = re.sub(r"^(postgres|postgresql)\+\w+://", r"\1://", database)
    if re.match(r"(postgres|postgresql|sc)://|spark:", database):
        for name, value in settings.items():
            if value is not None:
                raise OptionError(
                    f"`{name}` ({value}) applies only to DuckDB; configure the server instead."
                )
        return _connect_to_server(database)
    _check_duckdb_file(database)
    return DuckDB.connect(str(Path(database).absolute()), read_only=not writes, **settings)


def _connect_to_server(url: str) -> Engine:
    if url.startswith("postgres"):
        return _import_postgres().from_url(url)
    if url.startswith("sc://"):
        return _import_spark().from_connect_url(url)
    master = url if url.startswith("spark://") else url.removeprefix("spark:")
    return _import_spark().from_master(master)


def _check_duckdb_file(database: str) -> None:
    if not Path(database).is_file():
        if "://" in database or "password" in database:  # never echo a possible password
            raise OptionError(
                "`db` must be a DuckDB file, ducklake:..., postgresql://..., sc://... or "
                "spark:MASTER."
            )
        raise SourceError(f"The database file {database!r} does not exist; check `db`.")
    with Path(database).open("rb") as file:
        # Without this check, DuckDB would open a data file as an in-memory database.
        if file.read(12)[8:] != b"DUCK":
            raise SourceError(f"{database!r} is not a DuckDB database; pass a data file as SOURCE.")


def _is_instance(value: object, package: str, *class_names: str) -> bool:
    """Like `isinstance`, but without importing `package`."""
    return any(
        base.__name__ in class_names and base.__module__.partition(".")[0] == package
        for base in type(value).__mro__
    )


def _import_postgres() -> type[Postgres]:
    try:
        from apriori_sql.engines.postgres import Postgres
    except ImportError as error:
        raise AprioriError(
            "PostgreSQL needs the postgres extra: pip install 'psycopg[binary]'"
        ) from error
    return Postgres


def _import_spark() -> type[Spark]:
    try:
        from apriori_sql.engines.spark import Spark
    except ImportError as error:
        raise AprioriError("Spark needs the spark extra: pip install 'pyspark[connect]'") from error
    return Spark

"""The benchmark inputs. A data set is cached as the table `sales` in its own database file."""

import os
import tempfile
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.generators import (
    build_basket_resampling_sql,
    build_quest_sql,
    build_resampling_sql,
    build_survey_sql,
)

CACHE_DIRECTORY = Path(tempfile.gettempdir(), f"apriori_sql_datasets_{duckdb.__version__}")
# name: (mean basket size, item count, skew)
_QUEST_PRESETS = {"short": (6, 2000, 1), "long": (30, 2000, 1), "skewed": (12, 20000, 3)}
_MEAN_BASKET_SIZES = {"Online Retail": 20.4, "retail": 10.1, "BMS-WebView-2": 4.6}


def get_public_data_path(relative_path: str) -> Path:
    directory = os.environ.get("APRIORI_SQL_DATA")
    if not directory:
        raise SystemExit("Set APRIORI_SQL_DATA to the directory containing fimi/, real/ and uci/.")
    return Path(directory, relative_path)


def ensure_database(name: str) -> Path:
    """Return the path of the data set's database file, building the file if it is not cached."""
    path = CACHE_DIRECTORY / f"{name.replace(' ', '_')}.duckdb"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(exist_ok=True)
        temporary_path = path.with_suffix(".tmp")
        temporary_path.unlink(missing_ok=True)
        with duckdb.connect(temporary_path) as con:
            con.execute("SET enable_progress_bar = false")
            con.execute(f"CREATE TABLE sales AS {_build_dataset_sql(name)}")
        temporary_path.rename(path)
    return path


def open_dataset(name: str, **settings: Any) -> Any:
    """Open a read-only connection. DuckDB `settings` whose value is None are ignored."""
    config = {key: value for key, value in settings.items() if value is not None}
    config["temp_directory"] = str(CACHE_DIRECTORY / "spill")
    con = duckdb.connect(ensure_database(name), read_only=True, config=config)
    con.execute("SET enable_progress_bar = false")
    return con


def attach_online_retail(con: Any) -> str:
    """Attach the Online Retail database to `con`, and return a query for its rows."""
    con.execute(f"ATTACH '{ensure_database('Online Retail')}' AS retail (READ_ONLY)")
    return "FROM retail.sales"


def _build_dataset_sql(name: str) -> str:
    """Parse a data set name such as "chess", "Income 1M" or "Quest 10M short" into a query."""
    match name.split():
        case [fimi_name, "x", copy_count]:
            copies = f"({_build_fimi_sql(fimi_name)}), range({copy_count})"
            return f"SELECT (tid + range * 100000)::INTEGER AS tid, item FROM {copies} ORDER BY tid"
        case [fimi_name, "shuffled"]:
            return f"""
                SELECT tid, item FROM ({_build_fimi_sql(fimi_name)}), range(2)
                WHERE range = 0 OR hash(tid + item) % 5 = 0
                ORDER BY hash(tid::BIGINT * 100003 + item + range)
            """
        case ["Income"]:
            return f"""
                SELECT tid, unnest(items) AS item FROM (
                  SELECT row_number() OVER ()::INTEGER AS tid, items FROM ({_build_income_sql()}))
            """
        case ["Income", record_count]:
            return build_resampling_sql(_build_income_sql(), _parse_count(record_count), 14, 6876)
        case ["census", record_count]:
            return build_resampling_sql(_build_census_sql(), _parse_count(record_count), 13, 32561)
        case ["mushroom", record_count]:
            records_sql = f"""
                SELECT list(item ORDER BY item) AS items FROM ({_build_fimi_sql("mushroom")})
                GROUP BY tid ORDER BY tid
            """
            return build_resampling_sql(records_sql, _parse_count(record_count), 23, 8124)
        case ["survey", record_count]:
            return build_survey_sql(_parse_count(record_count), 12, 30, 2, seed=1)
        case ["Survey", *parameters]:
            return build_survey_sql(*map(_parse_count, parameters))
        case ["Quest", row_count, preset]:
            basket_size, item_count, skew = _QUEST_PRESETS[preset]
            seed = len(name) + basket_size
            return build_quest_sql(_parse_count(row_count), basket_size, item_count, skew, seed)
        case ["Quest", *parameters]:
            return build_quest_sql(*map(_parse_count, parameters))
        case [*source_words, "resampled", row_count]:
            source_name = " ".join(source_words)
            basket_count = round(_parse_count(row_count) / _MEAN_BASKET_SIZES[source_name])
            return build_basket_resampling_sql(_build_dataset_sql(source_name), basket_count)
        case ["Online", "Retail"]:
            return f"""
                SELECT InvoiceNo AS tid, StockCode AS item, Description AS name, Country AS region,
                  Quantity * UnitPrice AS revenue, CustomerID::INT AS buyer, InvoiceDate AS sold_at
                FROM read_csv('{get_public_data_path("real/online_retail.csv.gz")}',
                  types = {{InvoiceNo: 'VARCHAR'}})
            """
    return _build_fimi_sql(name)


def _build_fimi_sql(name: str) -> str:
    path = get_public_data_path(f"fimi/{name}.dat.gz")
    return f"""
        SELECT ordinality::INTEGER AS tid, unnest(string_split(trim(line), ' '))::INTEGER AS item
        FROM read_csv('{path}', delim = '', header = false,
          auto_detect = false, columns = {{line: 'VARCHAR'}}) WITH ORDINALITY
    """


def _build_income_sql() -> str:
    """Select one list of "column=value" items per record of the Income table."""
    return f"""
        SELECT list_value(UNPACK(alias(COLUMNS(*)) || '=' || COLUMNS(*))) AS items
        FROM read_csv('{get_public_data_path("real/income_table.csv.gz")}', all_varchar = true)
    """


def _build_census_sql() -> str:
    """Select one item list per Adult record, with numbers binned and no sampling weight."""
    path = get_public_data_path("uci/adult.data")
    columns = """column00 // 10 AS age, column01 AS work, column03 AS education,
        column05 AS marriage, column06 AS job, column07 AS family, column08 AS race,
        column09 AS sex, sign(column10) AS gain, sign(column11) AS loss, column12 // 15 AS hours,
        column13 AS country, column14 AS income"""
    return f"""
        SELECT list_value(UNPACK(alias(COLUMNS(*)) || '=' || trim(COLUMNS(*)::VARCHAR))) AS items
        FROM (SELECT {columns} FROM read_csv('{path}', header = false))
    """


def _parse_count(text: str) -> int:
    return int(text.replace("K", "000").replace("M", "000000"))

"""Results and macros stored by earlier releases stay readable, usable and replaceable.

Version 0.1.0 wrote fixtures/format_1, and version 0.2.0 wrote fixtures/format_2.
"""

import json
import lzma

import duckdb
import pytest
from helpers import FIXTURES, NINE_BASKETS, fetch_records, get_itemset_counts

import apriori_sql
from apriori_sql import SaveError, mine, recommend, score
from apriori_sql.macros import render_script

THRESHOLDS = {"min_count": 2, "min_confidence": 0.5}

# Each sample is a table of that name in shop.duckdb, and a CSV, a JSON and a Parquet file.
SAMPLE_NAMES = {
    "format_1": ["itemsets", "rules"],
    "format_2": [
        "itemsets",
        "rules",
        "compared_itemsets",
        "compared_rules",
        "related",
        "negative_pairs",
        "sequences",
        "sequence_rules",
        "flat_itemsets",
        "flat_rules",
        "flat_sequences",
    ],
}

# The macro call that reproduces each sample.
MACRO_CALLS = {
    "itemsets": "apriori_itemsets('sales', min_count := 2)",
    "rules": "apriori_rules('sales', min_count := 2, min_confidence := 0.5)",
    "compared_rules": (
        "apriori_compare('periods', \"by\" := 'period', baseline := 'before', min_count := 10)"
    ),
    "related": "apriori_related('sales', k := 2)",
    "negative_pairs": "apriori_negative_pairs('breakfasts')",
    "sequence_rules": "apriori_sequence_rules('visits', min_count := 2, min_confidence := 0.1)",
}

for_each_format = pytest.mark.parametrize("stored_format", SAMPLE_NAMES)
for_each_sample = pytest.mark.parametrize(
    ("stored_format", "sample_name"),
    [(stored_format, name) for stored_format, names in SAMPLE_NAMES.items() for name in names],
)


def open_database(stored_format, directory):
    """Connect to a decompressed copy of the format's sample database."""
    compressed = (FIXTURES / stored_format / "shop.duckdb.xz").read_bytes()
    path = directory / "shop.duckdb"
    path.write_bytes(lzma.decompress(compressed))
    return duckdb.connect(path)


def compute_answers(con):
    """Repeat the calls that wrote the samples, on the source tables of format 2."""
    result = mine("sales", con=con, **THRESHOLDS)
    comparison = apriori_sql.compare(
        "periods", con=con, by="period", baseline="before", min_count=10
    )
    sequence_result = apriori_sql.sequences("visits", con=con, min_count=2)
    return {
        "itemsets": result.part("itemsets"),
        "rules": result.part("rules"),
        "compared_itemsets": comparison.part("itemsets"),
        "compared_rules": comparison.part("rules"),
        "related": apriori_sql.keep(apriori_sql.related, "sales", con=con, k=2),
        "negative_pairs": apriori_sql.keep(apriori_sql.negative_pairs, "breakfasts", con=con),
        "sequences": sequence_result.part("sequences"),
        "sequence_rules": sequence_result.part("rules"),
    }


def get_answer(answers, sample_name):
    """Return the sample's answer, and the value of `flat` that it was stored with."""
    return answers[sample_name.removeprefix("flat_")], sample_name.startswith("flat_")


def fetch_contents(relation):
    # Earlier releases approximated the expected count of a negative pair differently.
    columns = "* EXCLUDE (expected, p_value)" if "expected" in relation.columns else "*"
    return relation.columns, sorted(relation.select(columns).fetchall())


@pytest.fixture
def shop(stored_format, tmp_path):
    with open_database(stored_format, tmp_path) as con:
        yield con


@pytest.fixture(scope="module")
def current_con(tmp_path_factory):
    with open_database("format_2", tmp_path_factory.mktemp("current")) as con:
        yield con


@pytest.fixture(scope="module")
def current_answers(current_con):
    return compute_answers(current_con)


@pytest.fixture(scope="module")
def current_result():
    return mine(NINE_BASKETS, **THRESHOLDS)


@for_each_format
def test_every_stored_sample_is_tested(stored_format):
    assert {path.name for path in (FIXTURES / stored_format).iterdir()} == {"shop.duckdb.xz"} | {
        f"{name}.{extension}"
        for name in SAMPLE_NAMES[stored_format]
        for extension in ("csv", "json", "parquet")
    }


@for_each_sample
def test_text_files_equal_current_output(current_answers, tmp_path, stored_format, sample_name):
    answer, is_flat = get_answer(current_answers, sample_name)
    for extension, parse in (("csv", str.splitlines), ("json", json.loads)):
        stored_path = FIXTURES / stored_format / f"{sample_name}.{extension}"
        current_path = tmp_path / stored_path.name
        answer.write(current_path, flat=is_flat)
        if sample_name == "negative_pairs":
            current, stored = (duckdb.sql(f"FROM '{path}'") for path in (current_path, stored_path))
            assert fetch_contents(current) == fetch_contents(stored)
        else:
            assert parse(current_path.read_text("utf-8")) == parse(stored_path.read_text("utf-8"))


@for_each_sample
def test_tables_and_parquet_have_current_columns_and_rows(
    current_con, current_answers, shop, stored_format, sample_name
):
    answer, is_flat = get_answer(current_answers, sample_name)
    expected = answer.relation
    if is_flat:
        answer.save(f"current_{sample_name}", flat=True)
        expected = current_con.table(f"current_{sample_name}")
    assert len(expected) > 0
    parquet_path = FIXTURES / stored_format / f"{sample_name}.parquet"
    for stored in (shop.table(sample_name), shop.read_parquet(str(parquet_path))):
        assert fetch_contents(stored) == fetch_contents(expected)
        assert stored.types == expected.types


@for_each_format
@pytest.mark.parametrize("extension", ["csv", "json", "parquet"])
def test_rule_files_can_be_scored_and_recommend(current_result, stored_format, extension):
    path = FIXTURES / stored_format / f"rules.{extension}"
    assert fetch_contents(score(path, NINE_BASKETS)) == fetch_contents(current_result.rules)
    recommendations = recommend(path, [["I5"]])
    assert fetch_contents(recommendations) == fetch_contents(recommend(current_result, [["I5"]]))
    assert len(recommendations) == 2


@for_each_format
def test_rule_table_can_be_scored_and_recommends(current_result, shop):
    assert fetch_contents(score("rules", "sales", con=shop)) == fetch_contents(current_result.rules)
    assert fetch_contents(recommend("rules", [["I5"]], con=shop)) == fetch_contents(
        recommend(current_result, [["I5"]])
    )


@for_each_format
def test_itemset_and_rule_tables_can_be_replaced(shop):
    mine("sales", con=shop, min_count=7).save(itemsets="itemsets", rules="rules", replace=True)
    assert get_itemset_counts(shop.table("itemsets")) == {"I2": 7}
    assert fetch_records(shop.table("rules")) == []


def test_tables_are_replaced_only_by_the_same_result_type(tmp_path):
    with open_database("format_2", tmp_path) as con:
        answers = compute_answers(con)
        for sample_name in SAMPLE_NAMES["format_2"]:
            stored_contents = fetch_contents(con.table(sample_name))
            con.execute(f"DELETE FROM {sample_name}")
            other_answer = answers["rules" if sample_name == "related" else "related"]
            with pytest.raises(SaveError):
                other_answer.save(sample_name, replace=True)
            answer, is_flat = get_answer(answers, sample_name)
            answer.save(sample_name, replace=True, flat=is_flat)
            assert fetch_contents(con.table(sample_name)) == stored_contents


@for_each_format
@pytest.mark.parametrize("is_upgraded", [False, True], ids=["installed", "upgraded"])
def test_macros_reproduce_the_stored_tables(shop, stored_format, is_upgraded):
    if is_upgraded:
        shop.execute(render_script(permanent=True))
    for sample_name, call in MACRO_CALLS.items():
        if sample_name in SAMPLE_NAMES[stored_format]:
            expected = fetch_contents(shop.table(sample_name))
            assert fetch_contents(shop.sql(f"FROM {call}")) == expected
    scored_rules = shop.sql("FROM apriori_score('rules', 'sales')")
    assert fetch_contents(scored_rules) == fetch_contents(shop.table("rules"))
    assert shop.sql("FROM apriori_recommend('rules', 'sales', k := 1)").fetchall()

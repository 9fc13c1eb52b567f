"""Results as pandas DataFrames, flat tables and files, and previews."""

import csv
import os

import duckdb
import pandas as pd
import pytest
from helpers import create_table_sql, run_cli

import apriori_sql
from apriori_sql import Answer, OptionError, SaveError, mine, score
from apriori_sql.engines import resolve_engine
from apriori_sql.engines.workspace import Workspace
from apriori_sql.output.answer import SortOrder
from apriori_sql.sources.source import Origin

LABELS = {1: "=tea", 2: "jam", 10: "egg"}
BASKET_ITEMS = [(tid, item, LABELS[item]) for tid in range(2) for item in LABELS] + [(2, 1, "=tea")]
FRAME = pd.DataFrame(BASKET_ITEMS, columns=["tid", "item", "name"])


def build_answer(con, select):
    db = Workspace(resolve_engine(con))
    with db.engine.open_session():
        table = db.materialize_select(select, "rows")
        return Answer(db, table, SortOrder(("count",), ()), Origin())


@pytest.mark.parametrize(
    ("sides", "expected_itemset", "expected_labels"),
    [
        ("text", "=tea + jam + egg", None),
        ("tuple", (1, 2, 10), ("=tea", "jam", "egg")),
        ("frozenset", frozenset(LABELS), frozenset(LABELS.values())),
    ],
)
def test_dataframe_supports_groupby_and_merge(sides, expected_itemset, expected_labels):
    with mine(FRAME, label="name", min_count=2) as result:
        itemsets, rules = (result.to_pandas(part, sides=sides) for part in ("itemsets", "rules"))
    assert list(itemsets["count"]) == [3, *[2] * 6]
    [longest] = itemsets[itemsets["length"] == 3].to_dict("records")
    assert longest["itemset"] == expected_itemset
    assert longest.get("itemset_labels") == expected_labels
    merged = rules.merge(itemsets, left_on="antecedent", right_on="itemset")
    assert len(merged) == 12
    assert list(merged["antecedent_count"]) == list(merged["count_y"])
    assert sorted(rules.groupby("consequent", sort=False).size()) == [1, 1, 1, 3, 3, 3]


def test_answer_from_keep_converts_to_dataframe():
    rules = mine([["a", "b"]] * 2 + [["c"]]).rules
    with apriori_sql.keep(apriori_sql.score, rules.df(), [["a", "b"]]) as answer:
        assert list(answer.arranged("antecedent:desc", 1).to_pandas()["antecedent"]) == ["b"]
        assert answer.arranged(limit=0).to_pandas("tuple").shape[0] == 0
        with pytest.raises(OptionError, match="'text', 'tuple' or 'frozenset'"):
            answer.to_pandas("list")


def test_dataframe_preserves_the_order_of_sequence_steps(con):
    rows = "VALUES ([['tea', 'jam'], ['cake']], 2), (NULL, 1)"
    answer = build_answer(con, f"FROM ({rows}) AS patterns(sequence, count)")
    assert answer.to_pandas()["sequence"][0] == "tea + jam → cake"
    assert list(answer.to_pandas("tuple")["sequence"]) == [(("tea", "jam"), ("cake",)), None]
    assert answer.to_pandas("frozenset")["sequence"][0] == ({"tea", "jam"}, {"cake"})


@pytest.mark.spark_sample
def test_flat_tables_are_saved_on_every_engine(surface):
    if not hasattr(surface, "connect"):
        pytest.skip("the macros have no flat output")
    setup_sql = create_table_sql(BASKET_ITEMS, tid="INTEGER", item="INTEGER", item_name="VARCHAR")
    con = surface.connect(setup_sql)
    engine = resolve_engine(con)
    steps = "array(array(1, 2), array(3))" if engine.name == "Spark" else "[[1, 2], [3]]"
    steps = steps if engine.supports_nested_lists else f"CAST('{steps}' AS JSONB)"
    sequence_select = f"SELECT {steps} AS sequence, 3 AS length, 2 AS steps, 1 AS count"
    with mine("sales", con=con, min_count=2, min_length=3) as result:
        result.save(itemsets="flat_itemsets", flat=True)
    with build_answer(con, sequence_select) as answer:
        answer.save("flat_sequences", flat=True)
    with engine.open_session():
        for name, expected in (("flat_itemsets", "1 + 2 + 10"), ("flat_sequences", "1 + 2 → 3")):
            rows = engine.fetch_rows(f"SELECT * FROM {name}")
            engine.execute(f"DROP TABLE {name}")
            assert [row[0] for row in rows] == [expected]


def test_flat_csv_uses_labels_and_escapes_formulas(tmp_path):
    source, output_path = tmp_path / "sales.csv", tmp_path / "itemsets.csv"
    FRAME.to_csv(source, index=False)
    flags = ("--label", "name", "--min-length", "3", "--flat")
    assert run_cli("itemsets", source, *flags, "-o", output_path).returncode == 0
    [row] = csv.DictReader(output_path.read_text().splitlines())
    assert list(row) == ["itemset", "length", "count", "support"]
    assert row["itemset"] == "'=tea + egg + jam"


def test_preview_starts_with_label_columns_and_one_rule_per_itemset():
    rules = mine(FRAME, label="name", min_count=2).part("rules")
    column_types, rows = rules.fetch_preview(20)
    column_names = list(column_types)
    assert column_names[:2] == ["antecedent_labels", "consequent_labels"]
    assert column_names[-2:] == ["antecedent", "consequent"]
    itemsets = [frozenset(row[0] + row[1]) for row in rows]
    assert (len(set(itemsets[:4])), len(itemsets)) == (4, 12)
    assert {row[column_names.index("confidence")] for row in rows[:4]} == {1}

    sorted_rules = rules.arranged("leverage", 6)
    _, sorted_rows = sorted_rules.fetch_preview(20)
    expected = list(sorted_rules.to_pandas("tuple")["antecedent_labels"])
    assert [tuple(row[0]) for row in sorted_rows] == expected


@pytest.mark.parametrize("sql_type", ["HUGEINT", "UHUGEINT", "DECIMAL(30, 0)"])
def test_wide_integers_are_exact_in_parquet_and_pandas(con, tmp_path, sql_type):
    low, high, path = 10**22 + 1, 10**22 + 2, tmp_path / "rules.parquet"
    numbers = f"unnest(CAST([{low}, {high}] AS {sql_type}[]))"
    source = f"SELECT 1 AS tid, item, shop FROM {numbers} AS a(item), {numbers} AS b(shop)"
    result = mine(source, con=con, by="shop", min_count=1)
    result.part("rules").write(path)
    expected = [(shop, [a], [b]) for shop in (low, high) for a, b in ((low, high), (high, low))]
    assert [row[:3] for row in con.read_parquet(str(path)).fetchall()] == expected
    assert score(path, source, con=con, by="shop").select("count").fetchall() == [(1,)] * 4
    frame = result.to_pandas(sides="tuple")
    assert list(frame["antecedent"]) == [(low,), (high,)] * 2
    assert list(frame["shop"]) == list(result.to_pandas()["shop"]) == [low, low, high, high]


def test_parquet_casts_nested_hugeints_and_rejects_39_digits(con, tmp_path):
    path = tmp_path / "rows.parquet"
    columns = f"{{'HUGEINT': [[{10**22 + 1}]]}} AS key, CAST('HUGEINT' AS ENUM('HUGEINT')) AS name"
    build_answer(con, f"SELECT {columns}, 1 AS count").write(path)
    with pytest.raises(SaveError, match=str(10**38)):
        build_answer(con, f"SELECT {10**38} AS key, 1 AS count").write(path)
    assert con.read_parquet(str(path)).fetchall() == [({"HUGEINT": [[10**22 + 1]]}, "HUGEINT", 1)]


def test_relation_of_other_connection_keeps_hugeint_tids(con):
    with duckdb.connect() as other_connection:
        other_connection.execute(
            f"CREATE TABLE t AS SELECT {10**22} + range AS tid, 'a' AS item FROM range(3)"
        )
        assert mine(other_connection.table("t"), con=con, min_count=1).summary.baskets == 3


@pytest.mark.parametrize("target_exists", [True, False])
def test_write_follows_symbolic_link(con, tmp_path, target_exists):
    link, target = tmp_path / "latest.csv", tmp_path / "archive" / "1.csv"
    target.parent.mkdir()
    link.symlink_to("archive/1.csv")
    if target_exists:
        target.write_text("old")
    build_answer(con, "SELECT 7 AS count").write(link)
    assert (link.is_symlink(), target.read_text()) == (True, "count\n7\n")


def test_write_never_replaces_pipe_or_cyclic_link(con, tmp_path):
    pipe, link = tmp_path / "pipe.csv", tmp_path / "cycle.csv"
    os.mkfifo(pipe)
    link.symlink_to(link)
    for path, message in ((pipe, "not a regular file"), (link, "symbolic links")):
        with pytest.raises(SaveError, match=message):
            build_answer(con, "SELECT 7 AS count").write(path)
    assert (pipe.is_fifo(), link.is_symlink()) == (True, True)

"""Reading saved rules, and binding them to the item type and the groups of a source."""

import pandas as pd
import pytest
from helpers import FIXTURES, create_table_sql, get_rule_confidences, list_temporary_objects
from surfaces import SurfaceError

from apriori_sql import AprioriWarning, SourceError, matches, mine, recommend, score


@pytest.fixture
def mined_rules(con):
    return mine("sales", con=con, min_count=2, min_confidence=0.7).rules


@pytest.mark.parametrize("storage", ["table", "rules.parquet", "rules.csv", "frame"])
def test_saved_rules_are_cast_to_source_item_type(con, tmp_path, storage):
    con.execute("CREATE TABLE numeric_sales AS SELECT tid, ascii(item) AS item FROM sales")
    with mine("numeric_sales", con=con, min_count=2, min_confidence=0.7) as result:
        result.save(rules="saved")
    json_query = (
        "SELECT to_json(antecedent) AS antecedent, to_json(consequent) AS consequent FROM saved"
    )
    con.execute(f"COPY ({json_query}) TO '{tmp_path}/rules.csv'")
    con.execute(f"COPY saved TO '{tmp_path}/rules.parquet'")
    rules = {"table": "saved", "frame": con.table("saved").df()}.get(storage, tmp_path / storage)
    scores = score(rules, "FROM numeric_sales WHERE tid > 0", con=con)
    assert get_rule_confidences(scores) == {"97>98": 2 / 3, "98>97": 1, "9799>98": 1, "9899>97": 1}
    assert len(list_temporary_objects(con)) == (0 if hasattr(scores, "materialize") else 1)


def test_rules_incompatible_with_source_are_reported(mined_rules):
    with pytest.raises(SourceError, match="data's type, BIGINT"):
        score(mined_rules, [[1, 2]])
    with pytest.warns(AprioriWarning, match="No item of the rules"):
        score(mined_rules, [["x", "y"]])
    with pytest.raises(SourceError, match="no column 'antecedent'"):
        score(pd.DataFrame({"a": [1]}), [["x"]])


def test_fractional_rule_items_are_not_rounded():
    with pytest.raises(SourceError, match="data's type"):
        score(mine([[1.4, 2.6]], min_count=1).rules, [[1, 3]])


def test_ignore_case_applies_to_rule_items(tmp_path):
    mine([["A", "b, c"]], min_count=1).rules.write_csv(str(tmp_path / "rules.csv"))
    scores = score(tmp_path / "rules.csv", [["a", "B, C"]], ignore_case=True)
    assert get_rule_confidences(scores) == {"a>b, c": 1, "b, c>a": 1}


def test_ungrouped_rules_are_scored_in_every_group(mined_rules):
    rules = mined_rules.filter("antecedent = ['a']")
    scores = score(rules, "SELECT *, tid // 3 AS half FROM sales", by="half")
    rows = scores.select("half, count, antecedent_count").order("half").fetchall()
    assert rows == [(0, 3, 3), (1, 0, 1)]


def test_grouped_rules_require_by(con):
    con.execute("CREATE TABLE shop_sales AS FROM sales, range(2) shops(shop)")
    rules = mine("shop_sales", con=con, by="shop", min_count=3).rules
    with pytest.raises(SourceError, match="mined by shop; pass the same `by`"):
        recommend(rules, "shop_sales")
    scores = score(rules, "FROM shop_sales WHERE shop = 0", by="shop")
    rows = scores.aggregate("shop, max(count), count(*)").order("shop").fetchall()
    assert rows == [(0, 3, 2), (1, 0, 2)]
    recommendations = recommend(rules, "shop_sales", by="shop")
    rows = recommendations.select("shop, tid, item").order("shop").fetchall()
    assert rows == [(0, 3, "b"), (1, 3, "b")]


def test_grouped_rules_without_duplicates_require_by(con):
    con.execute(
        "CREATE TABLE shop_sales AS "
        "SELECT tid, item || shop AS item, shop FROM sales, range(2) shops(shop)"
    )
    rules = mine("shop_sales", con=con, by="shop", min_count=3).rules
    with pytest.raises(SourceError, match="mined by shop"):
        recommend(rules, "shop_sales")
    assert len(score(rules.filter("shop = 0"), "shop_sales")) == 2


@pytest.mark.parametrize("tool", ["mlxtend", "arules"])
def test_rules_exported_by_other_tools_are_accepted(tool):
    path = FIXTURES / "inputs" / f"{tool}_rules.csv"
    result = recommend(path, [["tea"], ["egg"]], fill=True, rank_by="phi").order("tid, item")
    rows = result.select("tid, item, round(phi, 3)").fetchall()
    assert rows == [(1, "jam", 1), (2, "jam", None), (2, "tea", None)]
    assert matches(path, [["tea"], ["jam", "tea"]]).fetchall() == [(2, ["tea"], ["jam"])]


def test_rules_csv_may_have_reordered_columns_and_blank_rows(con, tmp_path):
    path = tmp_path / "rules.csv"
    path.write_text("Lift,count,consequent,antecedent\n1.2,3,[b],[a]\n,,,\n1.3,2,[c],[b]\n")
    assert get_rule_confidences(score(path, "sales", con=con)) == {"a>b": 0.75, "b>c": 2 / 3}


def test_title_line_above_rules_header_raises(con, tmp_path):
    path = tmp_path / "rules.csv"
    path.write_text("Rules of May\n\nantecedent,consequent,confidence,lift\n[1],[2],1,2\n")
    with pytest.raises(SourceError, match="delete the lines above its header"):
        recommend(path, "sales", con=con)


def recommend_from_csv(surface, directory, first_metrics, second_metrics):
    """Apply the rules a > b and a > c, whose metrics are "confidence;lift;count" as text."""
    lines = [
        "antecedent;consequent;confidence;lift;count",
        f'"[""a""]";"[""b""]";{first_metrics}',
        f'"[""a""]";"[""c""]";{second_metrics}',
    ]
    path = directory / "rules.csv"
    path.write_text("\n".join(lines), "utf-8")
    rows = surface.call("recommend", create_table_sql([(1, "a")]), str(path), "sales")
    return sorted((row["rank"], row["item"], row["confidence"], row["lift"]) for row in rows)


@pytest.mark.parametrize(
    "metrics",
    [
        ("0.75;1.234;3", "1;2;4"),
        ("0,75;1,234;3", "1;2;4"),
        ("75%;1.234;NA", "100%;2;"),
        ("75,0\N{NO-BREAK SPACE}%;1,234;3", "100,0 %;2;4"),
    ],
    ids=["plain", "decimal commas", "percent", "both"],
)
def test_metrics_in_spreadsheet_formats_are_parsed(surface, tmp_path, metrics):
    rows = recommend_from_csv(surface, tmp_path, *metrics)
    assert rows == [(1, "c", 1, 2), (2, "b", 0.75, 1.234)]


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ("0.75;1,234;3", '"1,234" in the column lift'),
        ("0,75;1,5;1.234", '"1.234" in the column count'),
        ("#DIV/0!;1.5;3", '"#DIV/0!" in the column confidence'),
    ],
)
def test_non_numeric_metric_error_names_value_and_column(surface, tmp_path, metrics, message):
    with pytest.raises(SurfaceError, match=message):
        recommend_from_csv(surface, tmp_path, metrics, "1;2;4")

"""The content of the HTML reports, checked without a browser."""

import ast
import datetime
import html
import importlib.metadata
import json
import os
import random
import re
import sys
import warnings
from itertools import product

import duckdb
import pandas as pd
import pytest
from helpers import (
    BIN,
    FIXTURES,
    NINE_BASKETS,
    create_table_sql,
    list_temporary_objects,
    parse_baskets,
    run_cli,
    run_process,
)
from simulations import generate_customer_baskets, generate_unassociated_baskets, plant_pair
from surfaces import PostgresSurface, PythonSurface

from apriori_sql import OptionError, Tuning, compare, keep, mine, related, score, sequences
from apriori_sql.report import pages, text


def parse_page_data(page):
    """Return the page's JSON, with each row and gap as a dictionary that has item names."""
    data = json.loads(re.search('id="report-data">(.*?)</script>', page)[1])
    for key, fields in (("rows", data["fields"]), ("gaps", data["gapFields"])):
        data[key] = [
            {
                "left": [data["itemNames"][item] for item in left if item >= 0],
                "right": [data["itemNames"][item] for item in right if item >= 0],
                "group": data["groupNames"] and data["groupNames"][group],
                **dict(zip(fields, values, strict=True)),
            }
            for left, right, group, *values in data[key]
        ]
    return data


def get_top_items(page):
    data = parse_page_data(page)
    return [(data["itemNames"][item], *values) for item, *values in data["topItems"]]


def build_shop_frame(**baskets_by_shop):
    rows = [
        (shop, *row) for shop, baskets in baskets_by_shop.items() for row in parse_baskets(baskets)
    ]
    return pd.DataFrame(rows, columns=["shop", "tid", "item"])


def get_element_text(page, opening_tag):
    """Return the text of the first element with `opening_tag`, or None."""
    match = re.search(rf"<{opening_tag}>(.*?)</{opening_tag.split()[0]}>", page, re.DOTALL)
    return match and html.unescape(re.sub("<[^>]*>", "", match[1]))


def run_snippet(interpreter, code, cwd):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return run_process(interpreter, "-c", code, cwd=cwd, env=environment)


@pytest.fixture
def render_report(tmp_path):
    def mine_and_render(source, **options):
        with mine(source, **options) as result:
            result.report(tmp_path / "rules.html")
        return (tmp_path / "rules.html").read_text(encoding="utf-8")

    return mine_and_render


def test_report_command_writes_plain_language_header(tmp_path):
    assert run_cli("report", NINE_BASKETS, "--min-count", "2", cwd=tmp_path).returncode == 0
    page = (tmp_path / "rules.html").read_text(encoding="utf-8")
    header, title = get_element_text(page, "header"), get_element_text(page, "title")
    assert "No association is stronger than chance" in header
    assert "9 baskets gave 24 rules" in header
    assert "Fisher" not in header
    assert "Chance means that items fall into baskets at random" in page
    for expected in ("in nine_baskets.csv", importlib.metadata.version("apriori-sql")):
        assert expected in title and expected in header
    report_date = datetime.date.fromisoformat(re.search(r"\d{4}-\d\d-\d\d", title)[0])
    assert (datetime.date.today() - report_date).days in (0, 1)


def test_report_path_requires_html_extension(tmp_path):
    with pytest.raises(OptionError, match=r"\.html"):
        mine(NINE_BASKETS).report(tmp_path / "sales.csv")


def test_notebook_html_shows_summary_and_escaped_first_rules():
    markup = mine([["<img src=x>", "a", "b"]] * 2, min_count=2)._repr_html_()
    assert "Found 12 rules." in markup
    assert markup.count("<tr>") == 11
    assert "<img" not in markup
    assert "&lt;img" in markup


@pytest.mark.slow
def test_item_counts_ignore_item_constraints(render_report):
    baskets = [["milk", "bread", "milk"]] * 90 + [["gin", "lime"]] * 10
    expected = [("bread", 90, True), ("milk", 90, True), ("gin", 10, True), ("lime", 10, True)]
    assert get_top_items(render_report(baskets, consequent_in="lime")) == expected


@pytest.mark.parametrize(("row_limit", "expected"), [(100, (2, True)), (0, (4, False))])
@pytest.mark.slow
def test_infrequent_item_count_is_exact_only_if_rows_are_retained(
    render_report, row_limit, expected
):
    source = build_shop_frame(x="abb abb " + "a " * 10)
    page = render_report(source, min_count=9, tuning=Tuning(max_retained_rows=row_limit))
    assert get_top_items(page) == [("a", 12, True), ("b", *expected)]


def test_zero_value_is_distinguished_from_null(render_report):
    page = render_report(build_shop_frame(x="ab ab cd cd"), value="CASE WHEN item = 'a' THEN 0 END")
    values = {row["left"][0]: row["value"] for row in parse_page_data(page)["rows"]}
    assert values == {"a": 0, "b": 0, "c": None, "d": None}


@pytest.mark.parametrize(
    ("options", "headline"),
    [
        ({"baseline": "x", "productive": True}, "The groups really differ"),
        ({"alpha": None, "where": "item = 'z'"}, "No difference is larger than chance"),
        ({"where": "tid < 5"}, "The groups are too small to compare"),
    ],
)
@pytest.mark.slow
def test_comparison_shell_snippet_reproduces_report(tmp_path, options, headline):
    source = build_shop_frame(x="abz " * 80 + "az " * 20, y="az " * 100 + "bz " * 80)
    source.to_csv(tmp_path / "t.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        compare(tmp_path / "t.csv", by="shop", **options).report(tmp_path / "t.html")
    page = (tmp_path / "t.html").read_text(encoding="utf-8")
    assert get_element_text(page, "h1") == headline
    assert "apriori_sql.compare(" in get_element_text(page, 'pre id="python"')
    (tmp_path / "t.html").unlink()
    run_snippet("bash", get_element_text(page, 'pre id="shell"'), tmp_path)
    assert (tmp_path / "t.html").read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 9, "alpha": 0.05},
        {"min_count": 3, "min_confidence": 0.9, "min_lift": 5},
        *(
            pytest.param(options, marks=pytest.mark.slow)
            for options in (
                {"min_support": 0.5, "min_lift": 1},
                {"min_count": 2, "min_lift": 100},
                {"min_count": 2, "min_confidence": 0.9, "consequent_in": "I4"},
                {"min_count": 2, "min_length": 4},
                {"min_count": 2, "productive": True},
                {"value": "1", "min_value": 1000},
                {"min_count": 2, "min_improvement": 0.9, "alpha": 0.5},
                {"min_count": 5, "by": "half=length(CAST(tid AS VARCHAR)) % 2"},
            )
        ),
    ],
)
def test_empty_report_gives_options_that_work(render_report, options):
    page = render_report(NINE_BASKETS, **options)
    assert get_element_text(page, "h1") == "No rule passes the thresholds"
    changes = re.findall(r"<code>(\w+)=?(.*?)</code>", re.search('<p id="advice">.*', page)[0])
    fix = {name: ast.literal_eval(value or "None") for name, value in changes}
    assert mine(NINE_BASKETS, **options | fix).rules.fetchall()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"max_length": 1}, "Raise max_length."),
        ({"where": "item = 'I9'"}, "Check the source, and where."),
        ({"antecedent_in": "I4", "consequent_in": "I5"}, "Loosen antecedent_in and consequent_in."),
    ],
)
@pytest.mark.slow
def test_empty_report_names_the_constraint(render_report, options, expected):
    page = render_report(NINE_BASKETS, min_count=2, **options)
    assert get_element_text(page, 'p id="advice"').endswith(expected)


def test_headline_when_alpha_removes_every_rule(render_report):
    page = render_report(NINE_BASKETS, min_count=2, alpha=0.05)
    assert get_element_text(page, "h1") == "No association is stronger than chance"


@pytest.mark.parametrize("is_table", [False, True])
@pytest.mark.slow
def test_snippets_reproduce_report(render_report, tmp_path, is_table):
    directory = tmp_path / "it's here"
    directory.mkdir()
    options = {"min_count": 2, "non_redundant": True}
    if is_table:
        with duckdb.connect(directory / "shop.db") as con:
            con.execute(create_table_sql(parse_baskets("abc abc ab a c")))
            (directory / "kinds.csv").write_text("item,kind\nb,x\nc,x\n")
            options |= {"taxonomy": directory / "kinds.csv", "where": "item <> '$HOME'"}
            page = render_report("sales", con=con, measures=["phi", "cosine"], **options)
    else:
        (directory / "t.txt").write_text("age\tpay\tkind\n" + "20\t1\t-a\n70\t9\tb\n" * 3)
        options |= {"bins": {"age": [30], "pay": 2}, "delimiter": "\t", "exclude": "kind=b"}
        page = render_report(directory / "t.txt", layout="table", **options)
    assert parse_page_data(page)["rows"] and str(tmp_path) not in page
    for interpreter, language in ((sys.executable, "python"), ("bash", "shell")):
        code = get_element_text(page, f'pre id="{language}"')
        process = run_snippet(interpreter, code, directory)
        assert process.returncode == 0, process.stderr
        reproduced_page = (directory / "rules.html").read_text(encoding="utf-8")
        assert reproduced_page.partition("<main>")[2] == page.partition("<main>")[2]
        (directory / "rules.html").unlink()


@pytest.mark.parametrize("min_count", [2, 99])
@pytest.mark.slow
def test_report_leaves_no_temporary_table(con, tmp_path, min_count):
    result = mine("sales", con=con, min_count=min_count, tuning=Tuning(max_retained_rows=0))
    result.part("rules")
    tables = set(list_temporary_objects(con))
    result.report(tmp_path / "t.html")
    assert set(list_temporary_objects(con)) <= tables


def test_in_memory_arguments_become_placeholders(render_report, con):
    taxonomy = pd.DataFrame({"item": ["a"], "kind": ["x"]})
    page = render_report("sales", con=con, taxonomy=taxonomy)
    python_snippet = get_element_text(page, 'pre id="python"')
    assert re.findall("set `(.*)`", python_snippet) == ["con", "taxonomy"]
    assert get_element_text(page, 'pre id="shell"') is None


def generate_baskets(rng, basket_count, e_probability):
    """Yield baskets with the rules ab -> c (probability 0.8) and d -> e (`e_probability`)."""
    for _ in range(basket_count):
        basket = {item for item in "abcdef" if rng.random() < (0.1 if item in "ce" else 0.5)}
        basket |= {"c"} if {"a", "b"} <= basket and rng.random() < 0.8 else set()
        basket |= {"e"} if "d" in basket and rng.random() < e_probability else set()
        yield "".join(basket) or "f"


def count_support(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def test_evidence_equals_that_of_mine(render_report):
    baskets = list(generate_baskets(random.Random(1), 600, 0.7))
    source = build_shop_frame(x=" ".join(baskets)).assign(customer_id=lambda frame: frame.tid // 2)
    options = {"min_count": 20, "min_confidence": 0.1}
    rows = parse_page_data(render_report(source, **options))["rows"]

    def mine_rules(columns="count", **more_options):
        rules = mine(source, customer="customer_id", **options, **more_options).rules
        rows = rules.select(f"antecedent, consequent, {columns}").fetchall()
        return {(*left, "=>", *right): values for left, right, *values in rows}

    rows = {(*row["left"], "=>", *row["right"]): row for row in rows}
    expected = mine_rules("expected_count, customer_count", measures="expected_count")
    assert rows.keys() == expected.keys()
    for key, row in rows.items():
        assert [row["expected_count"], row["customer_count"]] == pytest.approx(expected[key], 1e-4)
    significant = {key for key, row in rows.items() if row["is_significant"]}
    headlines = {key for key, row in rows.items() if row["is_headline"]}
    assert significant == mine_rules(alpha=0.05).keys() > headlines > set()
    assert headlines == mine_rules(alpha=0.05, productive=True, max_consequent=1).keys()


@pytest.mark.slow
def test_related_evidence_equals_that_of_mine(tmp_path):
    source = FIXTURES / "shop" / "sales.csv"
    options = {"tid": "order_id", "item": "sku", "by": "group_id=month(day) % 2"}
    keep(related, source, **options).write(tmp_path / "t.html")
    rows = parse_page_data((tmp_path / "t.html").read_text("utf-8"))["rows"]
    more_options = {"min_count": 2, "min_confidence": 0, "max_length": 2, "customer": "customer"}
    rules = mine(source, **options, **more_options, measures="expected_count").rules
    columns = (
        "'group_id ' || group_id, antecedent[1], consequent[1], expected_count, customer_count"
    )
    expected = {tuple(row[:3]): row[3:] for row in rules.select(columns).fetchall()}
    assert len(rows) == len(related(source, **options)) > 0
    for row in rows:
        key = row["group"], *row["left"], *row["right"]
        assert (row["expected_count"], row["customer_count"]) == pytest.approx(expected[key], 1e-4)


@pytest.mark.slow
def test_rules_mined_by_value_have_their_evidence(render_report):
    options = {"tid": "order_id", "item": "product", "value": "price", "min_value": 300}
    rows = parse_page_data(render_report(FIXTURES / "orders.csv", **options))["rows"]
    rules = mine(FIXTURES / "orders.csv", **options, measures="incremental_value").rules
    expected = rules.select("value, incremental_value").order("ALL").fetchall()
    actual = sorted((row["value"], row["extra_value"]) for row in rows)
    assert actual == [pytest.approx(tuple(map(float, row)), abs=0.01) for row in expected] != []


def test_basket_sizes_alone_are_not_too_strong_to_be_luck(render_report):
    baskets = generate_unassociated_baskets(seed=1)
    options = {"min_count": 20, "max_length": 2}
    page = render_report(list(map(list, baskets)), **options)
    assert get_element_text(page, "h1") == "No association is stronger than chance"
    assert "too strong to be luck" not in page
    page = render_report(list(map(list, baskets)), null_model="independence", **options)
    assert "too strong to be luck" in page
    plant_pair(baskets, seed=1, share=0.03)
    first_row = parse_page_data(render_report(list(map(list, baskets)), **options))["rows"][0]
    assert {*first_row["left"], *first_row["right"]} == {"100", "101"} and first_row["is_headline"]


@pytest.mark.slow
def test_favourites_of_customers_are_neither_links_nor_gaps(render_report):
    rows = [
        (customer % 2, customer, tid, item)
        for tid, (customer, basket) in enumerate(generate_customer_baskets(seed=1))
        for item in basket
    ]
    source = pd.DataFrame(rows, columns=["shop", "customer_id", "tid", "item"])
    for options, is_claimed in (({}, False), ({"customer": False}, True)):
        header = get_element_text(
            render_report(source, by="shop", max_length=2, **options), "header"
        )
        assert ("too strong to be luck" in header) == ("really differ" in header) == is_claimed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["groceries.csv", "online_retail.csv.gz"])
def test_shuffled_public_data_has_nothing_too_strong_to_be_luck(render_report, public_data, name):
    path = public_data / "real" / name
    if name == "groceries.csv":
        lines = enumerate(path.read_text().splitlines())
        rows = [(tid, item) for tid, line in lines for item in line.split(",")]
    else:
        rows = pd.read_csv(path, dtype=str)[["InvoiceNo", "StockCode"]].to_numpy()
    source = pd.DataFrame(rows, columns=["tid", "item"]).drop_duplicates()
    assert "too strong to be luck" in render_report(source)
    source["item"] = source["item"].sample(frac=1, random_state=1).to_numpy()
    assert "too strong to be luck" not in render_report(source)


def test_page_says_when_it_cannot_allow_for_basket_sizes(tmp_path):
    source = tmp_path / "t.csv"
    build_shop_frame(x="ab " * 40 + "c " * 40).to_csv(source, index=False)
    result = mine(source, tuning=Tuning(max_retained_rows=0))
    source.unlink()
    result.report(tmp_path / "t.html")
    advice = get_element_text((tmp_path / "t.html").read_text("utf-8"), 'p id="advice"')
    assert "does not allow for basket sizes" in advice


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("/home/ann/it's here/sales.csv", "sales.csv"),
        (r"C:\Users\ann\sales\*.parquet", "*.parquet"),
        ("https://ann:secret@host/a/sales.csv?token=a/b", "sales.csv"),
        ("/home/ann/sales/", "sales"),
        ("shop.sales", "shop.sales"),
        (
            "SELECT a / b FROM '/home/ann/it''s/t.csv' WHERE page <> '/cart/pay'",
            "SELECT a / b FROM 't.csv' WHERE page <> '/cart/pay'",
        ),
        ("read_csv(['/a/x.csv', '/b/y.csv'])", "read_csv(['x.csv', 'y.csv'])"),
    ],
)
def test_source_name_has_no_directory(source, expected):
    assert text.remove_directories(source) == expected


@pytest.mark.slow
def test_group_gaps_match_brute_force_and_compare(render_report):
    rng = random.Random(2)
    shops = {
        shop: list(generate_baskets(rng, 400, e_probability))
        for shop, e_probability in {"x": 0.9, "y": 0.5, "z": 0.0}.items()
    }
    source = build_shop_frame(**{shop: " ".join(baskets) for shop, baskets in shops.items()})
    options = {"by": "shop", "min_count": 30, "min_confidence": 0.5}
    data = parse_page_data(render_report(source, **options))
    gaps = {
        (gap["group"], "".join(gap["left"]), "".join(gap["right"])): gap for gap in data["gaps"]
    }
    patterns = {("".join(row["left"]), "".join(row["right"])) for row in data["rows"]}
    differences = compare(source, **options).rules.select("shop, antecedent, consequent")
    expected = {
        (shop, "".join(left), "".join(right)) for shop, left, right in differences.fetchall()
    }
    for (left, right), shop in product(patterns, shops):
        gap = gaps[shop, left, right]
        others = [basket for name in shops if name != shop for basket in shops[name]]
        assert [gap[field] for field in data["gapFields"]] == [
            *(count_support(shops[shop], items) for items in (left + right, left)),
            *(count_support(others, items) for items in (left + right, left)),
            (shop, left, right) in expected,
        ]
    assert [gaps[shop, "d", "e"]["is_significant"] for shop in "xyz"] == [1, 0, 1]


@pytest.mark.engines
@pytest.mark.postgres
@pytest.mark.parametrize("function", [mine, compare, sequences, related])
def test_postgres_report_data_matches_duckdb(postgres, tmp_path, function):
    source = build_shop_frame(x="abz " * 80 + "az " * 20 + "q " * 99, y="az " * 100 + "bz " * 80)
    rows = [(*row, ord(row[2]), row[1] // 2) for row in source.replace({"x": 1, "y": 2}).values]
    types = dict.fromkeys(("shop", "tid", "item", "day", "customer_id"), "INTEGER")
    setup_sql = create_table_sql(rows, **types | {"item": "VARCHAR"})
    options = {"by": "shop", "label": "day", "min_count": 10}
    options |= {mine: {"value": "tid"}, sequences: {"time": "day"}}.get(function, {})
    payloads, path = [], tmp_path / "rules.html"
    for surface in (PythonSurface(), PostgresSurface(postgres)):
        con = surface.connect(setup_sql)
        if function is related:
            keep(related, "sales", con=con, **options).write(path)
        else:
            function("sales", con=con, **options).report(path)
        payloads.append(parse_page_data(path.read_text(encoding="utf-8")))
    assert payloads[0] == payloads[1] and payloads[0]["rows"]


def test_group_differences_are_reported_without_significant_rules(render_report):
    source = build_shop_frame(x="ab " * 80 + "a " * 20, y="a " * 100 + "b " * 80)
    header = get_element_text(render_report(source, by="shop"), "header")
    assert "Luck alone could explain every one. The groups really differ in 2 rules." in header


def test_comparison_without_patterns_says_that_nothing_was_tested(tmp_path):
    source = build_shop_frame(x="ab " * 20 + "c " * 20, y="ab " * 20 + "d " * 20)
    compare(source, by="shop", min_count=500).report(tmp_path / "t.html")
    header = get_element_text((tmp_path / "t.html").read_text("utf-8"), "header")
    assert "Nothing was tested" in header and "No difference" not in header


def test_related_command_writes_a_page(tmp_path):
    arguments = ["related", FIXTURES / "orders.csv", "--tid", "order_id", "--item", "product"]
    assert run_cli(*arguments, "-o", tmp_path / "t.html").returncode == 0
    assert parse_page_data((tmp_path / "t.html").read_text("utf-8"))["kind"] == "related"
    assert "--limit does not apply" in run_cli(*arguments, "-o", "t.html", "--limit", 3).stderr
    with pytest.raises(OptionError, match="csv"):
        keep(score, mine(NINE_BASKETS).rules, NINE_BASKETS).write(tmp_path / "t.html")


@pytest.mark.slow
def test_byte_limit_drops_rows_but_no_item(render_report, monkeypatch):
    monkeypatch.setattr(pages, "MAX_DATA_BYTES", 5000)
    page = render_report(FIXTURES / "orders.csv", tid="order_id", item="product", min_support=0.02)
    data = parse_page_data(page)
    assert len(re.search('id="report-data">(.*?)</script>', page)[1]) <= 5000
    assert len(data["rows"]) < data["totals"]["rules"] == 261
    antecedent_items = {
        name
        for name, counts in zip(data["itemNames"], data["itemRowCounts"], strict=True)
        if counts[0]
    }
    assert {name for row in data["rows"] for name in row["left"]} == antecedent_items


@pytest.mark.slow
def test_report_holds_50_000_rows_in_five_megabytes(render_report):
    rng = random.Random(3)
    names = [f"{number} {'long name ' * 30}" for number in range(300)]
    rows = [(tid, item) for tid in range(2000) for item in rng.sample(names, 20)]
    source = pd.DataFrame(rows, columns=["tid", "item"])
    page = render_report(source, min_count=2, min_confidence=0, max_length=2, value="tid * 1.1")
    data = parse_page_data(page)
    assert len(data["rows"]) == 50_000 < data["totals"]["rules"]
    assert len(page.encode()) < 5_000_000

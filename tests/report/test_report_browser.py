"""The HTML reports, in a headless browser. Each report is written and loaded once."""

import csv
import datetime
import io
import itertools
import os
import random
import re
import shutil
from urllib.parse import urlencode

import pandas as pd
import pytest
from helpers import FIXTURES, NINE_BASKETS, parse_baskets, run_process

from apriori_sql import compare, keep, mine, related, sequences
from apriori_sql.report import queries

pytestmark = [pytest.mark.engines, pytest.mark.xdist_group("browser")]

ORDERS, ORDER_COLUMNS = FIXTURES / "orders.csv", {"tid": "order_id", "item": "product"}
MARKUP_NAMES = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    "<!--<script>{{7*7}}$&",
]
# Names that a spreadsheet would parse as a formula, a number or several cells.
SPREADSHEET_NAMES = ["=1+1", "007", 'a "b",\tc']
LONG_NAME = "WHITE HANGING HEART T-LIGHT HOLDER WITH A RIBBON " * 5 + "in mauve"
LONG_GROUP = "The Northern Regional Distribution Partnership " * 2 + "Limited"
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Playwright cannot track a page that Firefox restores from its back-forward cache.
FIREFOX_PREFERENCES = {"browser.sessionhistory.max_total_viewers": 0}
KINDS = ["orders", "comparison", "sequences", "related"]
CAPPED_ROW_COUNT = 60


def mine_orders(**options):
    return mine(ORDERS, **ORDER_COLUMNS, min_support=0.02, **options)


def build_frame(**baskets_by_shop):
    rows = [(shop, *row) for shop, text in baskets_by_shop.items() for row in parse_baskets(text)]
    return pd.DataFrame(rows, columns=["shop", "tid", "item"])


def build_shop_frame():
    return build_frame(
        north="ab " * 80 + "a " * 20 + "cd " * 50 + "z " * 200 + "y " * 5,
        south="a " * 100 + "b " * 80 + "cd " * 50 + "ef " * 40 + "z " * 20 + "y " * 65,
    )


def mine_edge_cases():
    """Long, accented and spreadsheet-sensitive names, NULL values, and one 40-item basket."""
    pairs = [["Crème fraîche", LONG_NAME], SPREADSHEET_NAMES[:2], [SPREADSHEET_NAMES[2], "jam"]]
    baskets = [*pairs * 30, range(100, 140)]
    rows = [(tid, str(item)) for tid, items in enumerate(baskets) for item in items]
    frame = pd.DataFrame(rows, columns=["tid", "item"])
    return mine(frame, min_count=5, value="CASE WHEN item = 'jam' THEN 2.5 END")


def mine_markup_names():
    names = dict(zip(("a", "north", "b"), MARKUP_NAMES, strict=True))
    frame = build_shop_frame().replace(names)
    return mine(frame, by="shop", min_count=10, value="length('</script><img>')")


def mine_days():
    """120 days with the rule a -> b, which fails on the smallest day."""
    days = {f"day {day}": "ab " * 30 + "c " * 60 for day in range(119)}
    return mine(build_frame(**days, holiday="a " * 30 + "c " * 9), by="shop", min_count=10)


def mine_purchases(**options):
    """Of 636 customers with a red kettle, 106 buy a blue mug after 10 days, and 50 after 60."""
    rng, start, rows = random.Random(1), datetime.date(2026, 1, 1), []
    for customer in range(2000):
        events = [(rng.randrange(200), f"F{rng.randrange(15)}") for _ in range(4)]
        events += [(0, "K1")] if customer < 636 else []
        events += [(10 if customer < 106 else 60, "M1")] if customer < 156 else []
        rows += [(customer, start + datetime.timedelta(day), item) for day, item in events]
    frame = pd.DataFrame(rows, columns=["customer_id", "day", "sku"])
    frame["name"] = frame.sku.replace({"K1": "red kettle", "M1": "blue mug"}).str.replace("F", "f")
    columns = {"tid": "customer_id", "item": "sku", "time": "day", "label": "name"}
    return sequences(frame, **columns, min_count=10, min_confidence=0, max_gap="30 days", **options)


def mine_drivers():
    rows = [(4238.470000000007 + index, "yes") for index in range(1, 101)]
    rows += [(4238.470000000007 - index, "no") for index in range(100)]
    frame = pd.DataFrame(rows, columns=["spend", "left"])
    return mine(frame, layout="table", bins={"spend": 2}, target="left")


def mine_with_taxonomy():
    taxonomy = pd.DataFrame({"item": ["I1", "I2", "I3"], "level1": ["dairy", "dairy", "bakery"]})
    return mine(NINE_BASKETS, taxonomy=taxonomy, min_count=2)


RESULT_FACTORIES = {
    "orders": lambda: mine_orders(value="quantity * price"),
    "stores": lambda: mine_orders(value="quantity * price", by="store"),
    "small groups": lambda: mine(ORDERS, **ORDER_COLUMNS, by="day", max_length=2),
    "days": mine_days,
    "shops": lambda: mine(build_shop_frame().replace("north", LONG_GROUP), by="shop", min_count=10),
    "edge cases": mine_edge_cases,
    "markup": mine_markup_names,
    "customers": lambda: mine(FIXTURES / "shop" / "sales.csv", tid="order_id", item="sku"),
    "drivers": mine_drivers,
    "taxonomy": mine_with_taxonomy,
    "no rules": lambda: mine(ORDERS, **ORDER_COLUMNS, min_count=900),
    "no baskets": lambda: mine([], min_count=1),
    "comparison": lambda: compare(build_shop_frame(), by="shop", min_count=10),
    "sequences": mine_purchases,
    "related": lambda: keep(related, ORDERS, **ORDER_COLUMNS),
}
RESULT_FACTORIES |= {
    "capped orders": mine_orders,
    "capped comparison": lambda: compare(ORDERS, **ORDER_COLUMNS, by="store", alpha=None),
    "capped sequences": mine_purchases,
    "capped related": RESULT_FACTORIES["related"],
}


@pytest.fixture(scope="module")
def browser(need):
    """Chromium, or the Firefox executable named by APRIORI_SQL_FIREFOX."""
    firefox = os.environ.get("APRIORI_SQL_FIREFOX")
    executable = shutil.which(firefox or "chromium")
    need("playwright", is_installed=executable, name=f"{firefox or 'Chromium'} with Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(
                executable_path=executable,
                channel="moz-firefox",
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )
        else:
            yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def loaded_pages(browser, tmp_path_factory):
    """A function from a key of RESULT_FACTORIES to its page, and the list of browser errors."""
    directory, context = tmp_path_factory.mktemp("reports"), browser.new_context()
    pages, errors = {}, []
    context.set_default_timeout(15_000)
    context.on("console", lambda message: errors.append(message.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", lambda request: errors.extend(re.findall("^http.*", request.url)))

    def get_page(name):
        if name not in pages:
            path, result = directory / f"{name}.html", RESULT_FACTORIES[name]()
            with pytest.MonkeyPatch.context() as patch:
                if name.startswith("capped"):
                    patch.setattr(queries, "MAX_ROWS", CAPPED_ROW_COUNT)
                (getattr(result, "report", None) or result.write)(path)
            pages[name] = context.new_page()
            pages[name].goto(path.as_uri())
        return pages[name]

    return get_page, errors


@pytest.fixture
def open_report(loaded_pages):
    """A function that opens a view of a report. A console message or a request fails the test."""
    get_page, errors = loaded_pages

    def open_view(name, width=1280, **view):
        page = get_page(name)
        page.bring_to_front()
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate(
            """fragment => {
              history.replaceState(null, "", location.pathname + fragment);
              document.getElementById("more-filters").open = true;
              document.getElementById("details").close();
              onhashchange();
            }""",
            f"#{urlencode(view)}" if view else "",
        )
        return page

    errors.clear()
    yield open_view
    assert errors == []


@pytest.fixture
def chromium_only(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright cannot print or download in a stock Firefox")


@pytest.fixture
def print_sheets(need, tmp_path, chromium_only):
    need(is_installed=shutil.which("pdftotext"), name="pdftotext")

    def print_page(page):
        wait_for_charts(page).pdf(path=tmp_path / "page.pdf", format="A4")
        return run_process("pdftotext", "-raw", tmp_path / "page.pdf", "-").stdout.split("\f")[:-1]

    return print_page


def wait_for_charts(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def read_texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def read_column(page, key):
    return read_texts(page, f'#rows td[data-key="{key}"]')


def read_item_lists(page, selector="#rows tbody tr"):
    script = "rows => rows.map(row => [...row.querySelectorAll('a')].map(link => link.text))"
    return page.eval_on_selector_all(selector, script)


def read_match_count(page):
    return int(page.inner_text("#status").split()[0].replace(",", ""))


def download_rows(page):
    with page.expect_download() as download:
        page.click("#download")
    content = download.value.path().read_bytes().decode("utf-8")
    assert content[0] == "\ufeff"
    return download.value.suggested_filename, list(csv.DictReader(io.StringIO(content[1:])))


def get_bounding_boxes(page, selector):
    script = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
    return page.eval_on_selector_all(selector, script)


# Every kind


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_has_date_cards_item_filter_export_and_link(open_report, chromium_only, name):
    page = open_report(name)
    assert re.search(r"\d{4}-\d\d-\d\d · apriori_sql", page.inner_text("header"))
    item, total_count = page.inner_text("#cards a"), read_match_count(page)
    page.click("#cards a")
    assert page.input_value("#item") == item
    assert 0 < read_match_count(page) < total_count
    assert all(item in items for items in read_item_lists(page, "#cards li, #rows tbody tr"))
    file_name, rows = download_rows(page)
    assert len(rows) == read_match_count(page) and "incomplete" not in file_name
    page.click("#link")
    page.wait_for_selector("#copy-status:has-text('Copied the address')")
    assert page.evaluate("new URLSearchParams(location.hash.slice(1)).get('item')") == item


@pytest.mark.parametrize("name", KINDS)
def test_no_item_loses_all_rows_past_the_row_limit(open_report, chromium_only, name):
    page = open_report(f"capped {name}")
    result = RESULT_FACTORIES[f"capped {name}"]()
    relation = result.relation if name == "related" else result.rules
    assert re.search(r"holds \d+ of [\d,]+ \w+, with the best", page.inner_text("#missing"))
    file_name, rows = download_rows(page)
    assert file_name.endswith("-incomplete.csv")
    assert list(rows[0])[-1].startswith(f"Incomplete: This page holds {len(rows)} of")
    assert len(rows) < len(relation)
    items_sql = {"related": "item", "sequences": "unnest(flatten(antecedent))"}
    items = relation.select(items_sql.get(name, "unnest(antecedent)")).distinct().fetchall()
    exported_text = " ".join(next(iter(row.values())) for row in rows)
    assert [item for (item,) in items if item not in exported_text] == []


def test_item_filter_past_the_row_limit_states_the_item_total(open_report):
    page = open_report("capped orders", item="milk")
    total_count = len(mine_orders().rules.filter("'milk' IN antecedent || consequent"))
    expected = f"This page holds {read_match_count(page)} of the {total_count} rules with milk."
    assert page.inner_text("#missing").startswith(expected)


@pytest.mark.parametrize("name", [*KINDS, "stores", "markup"])
def test_names_come_first_and_fit_a_phone(open_report, name):
    page = wait_for_charts(open_report(name, 390))
    boxes = get_bounding_boxes(page, "#rows tbody tr:first-child td")
    assert all(0 <= box["left"] < box["right"] <= 390 for box in boxes)
    assert boxes[0]["top"] < boxes[1]["top"] < boxes[2]["top"]
    assert page.locator("#rows td[data-key=right] a").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("name", KINDS)
def test_page_has_no_directory_and_has_the_licence_notice(open_report, name):
    page = open_report(name)
    assert str(FIXTURES.parent) not in page.content()
    notice = page.text_content("#licences")
    assert "University of Washington Interactive Data Lab" in notice
    assert "Redistribution and use in source and binary forms" in notice


@pytest.mark.parametrize("name", ["stores", "sequences"])
def test_print_has_the_visible_rows_and_repeats_headings(open_report, print_sheets, name):
    page = open_report(name)
    page.click("#more")
    sheets = print_sheets(page)
    heading = page.inner_text("th[data-key=left]")
    assert 1 < sum(heading in " ".join(sheet.split()) for sheet in sheets) <= len(sheets) < 12
    assert "These are the first 125 of" in "".join(sheets)
    assert not re.search("More filters|Reset|Download|Show more", "".join(sheets))


def test_long_group_name_wraps_in_print(open_report, print_sheets):
    page = open_report("shops", 700)  # the printable width of A4
    page.emulate_media(media="print")
    boxes = get_bounding_boxes(page, "#rows :is(th, td)")
    page.emulate_media(media="null")
    assert max(box["right"] for box in boxes) <= 700
    assert "".join(LONG_GROUP.split()) in "".join("".join(print_sheets(page)).split())


# Filters and links


def test_shared_link_opens_on_its_rows(open_report):
    page = open_report("orders")
    page.select_option("#item", "limes")
    page.click("#exclude")
    page.select_option("#item", "tortillas")
    page.fill("#confidence", "50")
    page.click("th[data-key=count] button")
    expected, other_page = read_item_lists(page), page.context.new_page()
    other_page.goto(page.evaluate("location.href"))
    assert read_item_lists(wait_for_charts(other_page)) == expected
    assert all("tortillas" in items for items in read_item_lists(other_page, "#cards li"))
    assert 0 <= get_bounding_boxes(other_page, "#cards li")[0]["top"] < 600
    other_page.close()


@pytest.mark.parametrize("key", ["item", "group"])
def test_link_to_unknown_name_says_what_is_missing(open_report, key):
    page = open_report("stores", **{key: "gone", "sort": "gone", "constructor": "1"})
    assert "“gone”" in page.inner_text("#missing")
    assert read_item_lists(page, "#cards li, #rows tbody tr") == []


def test_search_matches_words_within_one_name(open_report):
    page = open_report("sequences", search="red mug")
    assert read_item_lists(page) == []
    page.fill("#search", "KETTLE red, mug")
    assert ["red kettle (K1)", "blue mug (M1)"] in read_item_lists(page)
    for query in ("creme FRAICHE", "mauve"):
        assert read_match_count(open_report("edge cases", search=query)) == 2


def test_filters_match_the_result(open_report):
    page = open_report("orders", item="tortillas", side="left")
    rules = mine_orders().rules.filter("'tortillas' IN antecedent")
    itemsets = rules.select("antecedent || consequent").fetchall()
    assert read_match_count(page) == len(itemsets)
    page.check("#best")
    assert read_match_count(page) == len({frozenset(items) for (items,) in itemsets})
    page.click("#clear")
    page.check("#significant")
    assert read_match_count(page) == len(mine_orders(alpha=0.05, min_confidence=0.1).rules)


def test_keyboard_sorts_filters_and_shows_more(open_report):
    page = open_report("orders")
    page.focus("th[data-key=likelier] button")
    for is_descending in (True, False):
        page.keyboard.press("Enter")
        values = list(map(float, read_column(page, "likelier")))
        assert values == sorted(values, reverse=is_descending)
    page.focus("#lift")
    page.keyboard.type("2.5")
    assert min(map(float, read_column(page, "likelier"))) >= 2.5 > values[0]
    page.press("#more", "Enter")
    assert page.evaluate("document.activeElement.sectionRowIndex") == 25


def test_excluded_items_disappear_from_every_section(open_report):
    page = open_report("orders", without="salsa", item="milk")
    page.click("#exclude")
    assert read_match_count(page) == len(mine_orders(exclude=["salsa", "milk"]).rules)
    assert not {"salsa", "milk"} & set(page.locator("main a").all_inner_texts())


def test_charts_follow_the_filters_and_open_details(open_report):
    page = wait_for_charts(open_report("orders", item="gin"))
    points = page.locator("#scatter .mark-symbol.role-mark path")
    assert points.count() == read_match_count(page)
    assert {"gin", "tonic"} <= set(read_texts(page, "#network a"))
    points.last.click(force=True)  # points are in ascending order
    highest = max(read_column(page, "likelier"), key=float)
    assert re.search(rf"gin.*Times as likely\s+{highest}", page.inner_text("#details"), re.DOTALL)


def test_export_wraps_item_names_in_braces(open_report, chromium_only):
    page = open_report("edge cases", without="Crème fraîche")
    rows = {row["Baskets with"]: row for row in download_rows(page)[1]}
    assert rows.keys() == {f"{{{item}}}" for item in (*SPREADSHEET_NAMES, "jam")}
    assert list(rows["{007}"].values())[:5] == ["{007}", "{=1+1}", "30", "30", "100"]
    assert sorted(read_column(page, "value")) == ["", "", "75", "75"]
    page.click("#copy")
    page.wait_for_selector("#copy-status:has-text('Copied 4 rules')")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "Control+V")
    pasted_rows = csv.DictReader(io.StringIO(page.input_value("textarea")), delimiter="\t")
    assert list(pasted_rows) == list(rows.values())


def test_markup_in_names_stays_text(open_report):
    page = wait_for_charts(open_report("markup", item=MARKUP_NAMES[2]))
    assert all(name in page.inner_text("#rows") for name in MARKUP_NAMES)
    assert page.inner_text("#active-filters") == f"with {MARKUP_NAMES[2]}"
    page.locator("#scatter .mark-symbol.role-mark path").last.hover(force=True)
    assert MARKUP_NAMES[0] in page.inner_text("#vg-tooltip-element")
    page.click("#rows td.screen-only button")
    assert MARKUP_NAMES[1] in page.inner_text("#details")
    assert (page.evaluate("window.ran"), page.locator("img").count()) == (None, 0)


# Rules


def test_cards_show_distinct_rules_with_their_evidence(open_report):
    page = open_report("orders")
    cards = read_item_lists(page, "#cards li")
    assert len(cards) == 6 and cards == read_item_lists(page)[:6]
    assert all(not {*first} & {*second} for first, second in itertools.combinations(cards, 2))
    rules = mine_orders(value="quantity * price", measures=["adjusted_lift", "incremental_value"])
    [(lift, value, extra)] = (
        rules.rules.filter("antecedent = ['salsa'] AND consequent = ['tortillas']")
        .select("adjusted_lift, value, incremental_value")
        .fetchall()
    )
    card = read_texts(page, "#cards li")[0]
    assert card.startswith(
        "Of 75 baskets with salsa, 68 (91%) also hold tortillas. "
        f"{lift:.2g} times as likely as for baskets of the same size"
    )
    assert f"worth {value:.0f} (quantity * price); the second side brings {extra:.0f} more" in card


def test_inferred_customers_are_counted(open_report):
    page = open_report("customers")
    assert f"From {read_column(page, 'customer_count')[0]} customers." in page.inner_text("#cards")
    assert "each customer in 'customer' is one independent unit" in page.inner_text("#method")


def test_grouped_total_names_its_group(open_report):
    page = open_report("stores", item="salsa", side="left", search="tortillas")
    assert page.inner_text("th[data-key=value]") == "Total of quantity * price in the group"
    rules = RESULT_FACTORIES["stores"]().rules
    rules = rules.filter("antecedent = ['salsa'] AND consequent = ['tortillas']")
    expected = {store: f"{value:.0f}" for store, value in rules.select("store, value").fetchall()}
    assert read_column(page, "value")[0] == expected[read_column(page, "group")[0]]
    page.check("#each")
    stores, values = read_column(page, "group"), read_column(page, "value")
    rows = zip(read_item_lists(page), stores, values, strict=True)
    assert {store: value for items, store, value in rows if len(items) == 2} == expected


def test_gap_sorts_and_says_whether_chance_explains_it(open_report):
    page = open_report("shops")
    assert "The groups really differ in 2 rules." in page.inner_text("header")
    page.click("th[data-key=gap] button")
    gaps = read_column(page, "gap")
    assert read_item_lists(page)[:2] == [["b", "a"], ["a", "b"]]
    assert [re.search("(\\d+), (real|may be luck)", gap).groups() for gap in gaps[:3]] == [
        ("100", "real"),
        ("80", "real"),
        ("0", "may be luck"),
    ]
    page.check("#differs")
    assert read_match_count(page) == 2


def test_row_names_the_group_that_differs_among_many(open_report):
    page = open_report("days", item="a", side="left")
    assert read_column(page, "gap") == ["▼ -100, real holiday: 0% (0 of 30), elsewhere 100%"]
    assert page.inner_text("#status") == "1 rule matches (119 with a row for each group)."
    assert page.locator("#group option").count() == 121
    assert "largest groups" not in page.inner_text("body")


def test_small_groups_are_named_as_the_cause(open_report):
    page = open_report("small groups")
    assert page.inner_text("h1") == "The groups are too small to tell links from chance"
    assert "half of the groups have 25 baskets or fewer" in page.inner_text("header")
    assert not page.is_visible("#headlines")


def test_table_layout_uses_records_and_rounded_bins(open_report):
    page = open_report("drivers")
    expected = "Of 100 records with spend above 4,238, 100 (100%) also have left: yes."
    assert expected in page.inner_text("#cards")
    assert not re.search(r"(?i)baskets|\binf\b", page.inner_text("body"))


def test_taxonomy_is_explained_and_filtered(open_report):
    page = open_report("taxonomy", level="categories")
    assert "A name that ends in [level1] is a category" in page.inner_text("header")
    assert "taxonomy" not in page.inner_text("#advice")
    assert "9 baskets, 5 items." in page.inner_text("#method")
    names = {"bakery [level1]", "dairy [level1]"}
    assert [set(items) for items in read_item_lists(page)] == [names] * 2
    page.select_option("#level", "products")
    assert read_match_count(page) == len(mine(NINE_BASKETS, min_count=2).rules)


def test_empty_result_gives_a_threshold_that_works(open_report):
    page = open_report("no rules")
    min_count = int(re.search(r"min_count=(\d+)", page.inner_text("#advice"))[1])
    assert len(mine(ORDERS, **ORDER_COLUMNS, min_count=min_count).rules) > 0
    assert read_texts(page, "#frequencies")[0].startswith("milk 559")
    assert "No basket was read" in open_report("no baskets").inner_text("#advice")


# The other kinds


def test_two_groups_show_each_difference_once(open_report):
    page = open_report("comparison")
    result = RESULT_FACTORIES["comparison"]()
    assert 2 * read_match_count(page) == len(result.rules) + len(result.itemsets)
    assert set(read_column(page, "group")) == {"south"}
    assert page.inner_text("th[data-key=base]") == "In north"
    page.select_option("#kind", "rules")
    page.select_option("#way", "lower")
    assert sorted(read_column(page, "base")) == ["100% 80 of 80", "80% 80 of 100"]


def test_comparison_cards_show_rises_and_falls_with_both_counts(open_report):
    assert read_texts(open_report("comparison"), "#cards li")[:2] == [
        "▲ south Of 355 baskets, 65 (18%) hold y. Against 5 of 355 (1.4%) in north.",
        "▼ south Of 355 baskets, 20 (5.6%) hold z. Against 200 of 355 (56%) in north.",
    ]


def test_sequence_card_states_the_time_limit(open_report):
    page = open_report("sequences")
    assert read_texts(page, "#cards li")[0].startswith(
        "Of 636 customers who bought red kettle (K1), 106 (17%) bought blue mug (M1) "
        "within 30 days."
    )
    page.select_option("#kind", "patterns")
    assert read_match_count(page) == len(mine_purchases().sequences)


def test_related_page_looks_up_an_item_in_rank_order(open_report):
    page = open_report("related", item="spaghetti")
    rows = related(ORDERS, **ORDER_COLUMNS).filter("item = 'spaghetti'").order("rank")
    expected = rows.select("related, CAST(count AS VARCHAR)").fetchall()
    actual = zip(read_column(page, "right"), read_column(page, "count"), strict=True)
    assert list(actual) == expected
    assert re.findall("Chance means that items (.{4})", page.inner_text("#method")) == ["fall"]

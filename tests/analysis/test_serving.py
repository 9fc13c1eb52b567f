"""`score`, `recommend`, `evaluate` and `matches` on every surface, checked against brute force."""

import hashlib
import random
from collections import Counter, defaultdict

import oracle
import pandas as pd
import pytest
from helpers import (
    MACROS,
    NINE_BASKETS,
    create_table_sql,
    fetch_records,
    list_temporary_objects,
    parse_baskets,
    run_cli,
)
from random_cases import SHELVES, build_oracles, build_setup_sql, generate_basket_items
from scipy import stats
from surfaces import SurfaceError

from apriori_sql import LimitError, SourceError, evaluate, keep, matches, mine, recommend, related

pytestmark = pytest.mark.filterwarnings("ignore:No item of the rules")

SHELF_LABELS = {"catalog": "shelves", "label": "shelf"}
SIDE_COLUMNS = {"antecedent": "VARCHAR[]", "consequent": "VARCHAR[]"}
COUNT_COLUMNS = dict.fromkeys(("count", "antecedent_count", "consequent_count"), "BIGINT")
MEASURE_COLUMNS = dict.fromkeys(("support", "confidence", "lift"), "DOUBLE")
TRAINING_BASKET_COUNT = 50


def get_labels(items):
    return items and [SHELVES.get(item) or item for item in items]


def generate_rules(seed):
    """Map (antecedent, consequent) to three counts. One rule has an item that no source has."""
    basket_items = generate_basket_items(TRAINING_BASKET_COUNT, seed)
    rules = oracle.Oracle(basket_items, min_count=3, min_confidence=0.5, max_length=3).rules()
    return rules | {(("a",), ("unseen",)): (4, 5, 20)}


def compute_measures(count, antecedent_count, consequent_count):
    return {
        "support": count / TRAINING_BASKET_COUNT,
        "confidence": count / antecedent_count,
        "lift": count * TRAINING_BASKET_COUNT / (antecedent_count * consequent_count),
        "jaccard": count / (antecedent_count + consequent_count - count),
    }


def create_rules_sql(rules):
    rows = [
        (*sides, *counts, *map(compute_measures(*counts).get, MEASURE_COLUMNS))
        for sides, counts in rules.items()
    ]
    return create_table_sql(rows, "saved", **SIDE_COLUMNS, **COUNT_COLUMNS, **MEASURE_COLUMNS)


def sort_by_popularity(item_counts):
    return sorted(item_counts, key=lambda item: (-item_counts[item], item))


def compute_recommendations(
    basket, rules, k=5, fill=False, min_lift=None, rank_by="confidence", exclude=(), **_
):
    """Return the top `k` (item, antecedent) pairs. The antecedent is None for a `fill` item."""
    candidates, popularity = [], Counter()
    for (antecedent, consequent), counts in rules.items():
        _, antecedent_count, consequent_count = counts
        popularity |= Counter(dict.fromkeys(antecedent, antecedent_count))
        popularity |= Counter(dict.fromkeys(consequent, consequent_count))
        measures = compute_measures(*counts)
        is_eligible = measures["lift"] > 1 if min_lift is None else measures["lift"] >= min_lift
        if is_eligible and set(antecedent) <= basket:
            sort_key = [-measures[name] for name in (rank_by, "confidence", "lift")]
            candidates += [(sort_key, item, len(antecedent), antecedent) for item in consequent]
    ranked = [(item, antecedent) for _, item, _, antecedent in sorted(candidates)]
    if fill:
        ranked += [(item, None) for item in sort_by_popularity(popularity)]
    recommendations = {}
    for item, antecedent in ranked:
        if item not in basket and item not in exclude:
            recommendations.setdefault(item, antecedent)
    return list(recommendations.items())[:k]


@pytest.mark.parametrize(("seed", "options"), [(0, SHELF_LABELS), (1, {})])
def test_score_matches_oracle(surface, seed, options):
    rules, basket_items = list(generate_rules(seed)), generate_basket_items(600, seed + 100)
    counts = oracle.Oracle(basket_items, min_count=1).counts
    setup = build_setup_sql(basket_items) + create_table_sql(rules, "saved", **SIDE_COLUMNS)
    rows = surface.call("score", setup, "saved", "sales", **options)
    assert len(rows) == len(rules) > 1
    assert {
        (tuple(row["antecedent"]), tuple(row["consequent"])): [row[name] for name in COUNT_COLUMNS]
        for row in rows
    } == {
        (antecedent, consequent): [
            counts[frozenset(items)] for items in (antecedent + consequent, antecedent, consequent)
        ]
        for antecedent, consequent in rules
    }
    if "label" in options:
        for side in SIDE_COLUMNS:
            assert [row[f"{side}_labels"] for row in rows] == [
                get_labels(row[side]) for row in rows
            ]


@pytest.mark.parametrize(
    ("seed", "options"),
    [
        (1, {"k": 3, "min_lift": 0, "rank_by": "lift", "exclude": ["c"]}),
        (3, {"k": 4, "min_lift": 1.05, "fill": True, "by": "shop"}),
        pytest.param(
            2,
            {"k": 2, "fill": True, "rank_by": "jaccard", **SHELF_LABELS},
            marks=pytest.mark.spark_sample,
        ),
    ],
)
def test_recommend_matches_oracle_for_each_basket(surface, seed, options):
    rules, basket_items = generate_rules(seed), generate_basket_items(600, seed + 100)
    setup = build_setup_sql(basket_items) + create_rules_sql(rules)
    rows = surface.call("recommend", setup, "saved", "sales", **options)
    actual = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["rank"]):
        actual[row["tid"]].append((row["item"], row["antecedent"] and tuple(row["antecedent"])))
        assert row["rank"] == len(actual[row["tid"]])
        if "label" in options:
            assert [row["item_label"]] == get_labels([row["item"]])
            assert row["antecedent_labels"] == get_labels(row["antecedent"])
    baskets = oracle.Oracle(basket_items, min_count=1, exclude=options.get("exclude")).baskets
    by_basket = {
        basket: compute_recommendations(basket, rules, **options)
        for basket in set(baskets.values())
    }
    expected = {tid: by_basket[basket] for tid, basket in baskets.items() if by_basket[basket]}
    assert actual == expected != {}


def test_recommend_uses_saved_labels_for_output_and_exclude(surface):
    rules = [
        (["a"], ["c", "b"], 0.9, 2.0, ["Ale"], ["Cod", "Bun"]),
        (["a"], ["d"], 1, 2, None, None),
    ]
    label_columns = {f"{side}_labels": "VARCHAR[]" for side in SIDE_COLUMNS}
    setup = create_table_sql(
        rules, "saved", **SIDE_COLUMNS, confidence="DOUBLE", lift="DOUBLE", **label_columns
    )
    setup += create_table_sql(
        [(1, "a", "Pale ale")], tid="INTEGER", item="VARCHAR", title="VARCHAR"
    )
    rows = surface.call("recommend", setup, "saved", "sales", label="title", exclude=["Bun"])
    assert sorted((row["item"], row["item_label"], row["antecedent_labels"]) for row in rows) == [
        ("c", "Cod", ["Pale ale"]),
        ("d", "d", ["Pale ale"]),
    ]


@pytest.fixture
def mined_rules(con):
    return mine("sales", con=con, min_count=2, min_confidence=0.7).rules


def test_recommend_omits_basket_items_and_duplicates(mined_rules):
    result = recommend(mined_rules, [["a"], ["a", "b"], ["a", "c"]])
    assert result.columns == ["tid", "rank", "item", "confidence", "lift", "antecedent"]
    rows = result.select("tid, rank, item, antecedent").order("tid").fetchall()
    assert rows == [(1, 1, "b", ["a"]), (3, 1, "b", ["a", "c"])]


def test_recommend_returns_each_column_of_compound_tid(mined_rules):
    baskets = pd.DataFrame({"customer": ["x"], "day": [3], "item": ["a"]})
    result = recommend(mined_rules, baskets, tid=["customer", "day"])
    assert result.fetchall()[0][:4] == ("x", 3, 1, "b")


@pytest.mark.parametrize("saved_columns", ["support, count", "count, consequent_count", "support"])
def test_missing_counts_are_derived_from_measures(con, saved_columns):
    con.execute(build_setup_sql(generate_basket_items(200, seed=4)))
    rules = mine("sales", con=con, min_count=5, max_length=2).rules
    rank_by = "kulczynski" if saved_columns == "support" else "p_value"

    def fetch_recommendations(columns):
        result = recommend(rules.select(columns), "sales", con=con, fill=True, rank_by=rank_by)
        return [row[:5] for row in result.order("tid, rank").fetchall()]

    partial_columns = f"antecedent, consequent, confidence, lift, {saved_columns}"
    assert fetch_recommendations("*") == fetch_recommendations(partial_columns) != []


@pytest.mark.parametrize(
    ("rank_by", "required_columns"),
    [("log_likelihood", "count and support"), ("improvement", "value of that measure")],
)
def test_rank_by_without_required_columns_raises(surface, rank_by, required_columns):
    setup = create_table_sql(parse_baskets("a")) + create_table_sql(
        [(["a"], ["b"], 0.1, 0.5, 2)], "saved", **SIDE_COLUMNS, **MEASURE_COLUMNS
    )
    message = rf"rank_by \({rank_by}\) requires each rule's {required_columns}"
    with pytest.raises(SurfaceError, match=message):
        surface.call("recommend", setup, "saved", "sales", rank_by=rank_by)


def test_unsigned_measure_ranks_negative_association_last():
    baskets = [["a", "b"]] * 20 + [["a", "c"]] * 2 + [["c"]] * 40 + [["b"]] * 30 + [["a"]] * 9
    rules = mine(baskets, min_count=1, min_confidence=0)
    result = recommend(rules, [["a"]], min_lift=0, rank_by="log_likelihood").order("rank")
    first, second = fetch_records(result)
    assert (first["item"], second["item"]) == ("b", "c")
    assert first["log_likelihood"] < second["log_likelihood"]


def test_fill_recommends_rule_items_for_empty_basket():
    rules = mine([["tea", "jam"]] * 2 + [["tea"]], min_count=2).rules
    for baskets in ([[]], [[], ["jam"], ["jam"]]):
        result = recommend(rules, baskets, fill=True).filter("tid = 1").order("rank")
        assert result.select("item").fetchall() == [("tea",), ("jam",)]


def test_fill_is_independent_of_other_baskets(public_data):
    source = public_data / "real" / "BreadBasket_DMS.csv"
    rules = mine(source, tid="Transaction", item="Item", min_support=0.01).rules
    for other_baskets in ([], [["Jam", "Soup"]] * 5):
        result = recommend(rules, [["unknown"], *other_baskets], fill=True, k=3)
        rows = fetch_records(result.filter("tid = 1").order("rank"))
        assert [row["item"] for row in rows] == ["Coffee", "Bread", "Tea"]


def select_held_out_item(seed, tid, basket):
    return min(basket, key=lambda item: hashlib.md5(f"{seed}/{tid}/{item}".encode()).hexdigest())


def count_outcomes(baskets, rules, options):
    """Count the tested baskets by (is a hit for the rules, is a hit for popularity)."""
    held_out_items = {
        tid: select_held_out_item(options.get("seed", 0), tid, basket)
        for tid, basket in baskets.items()
        if len(basket) > 1
    }
    visible = {tid: basket - {held_out_items.get(tid)} for tid, basket in baskets.items()}
    popular_items = sort_by_popularity(
        Counter(item for basket in visible.values() for item in basket)
    )
    outcomes = Counter()
    for tid, held_out_item in held_out_items.items():
        by_rules = dict(compute_recommendations(visible[tid], rules, **options))
        by_popularity = [item for item in popular_items if item not in visible[tid]][: options["k"]]
        outcomes[held_out_item in by_rules, held_out_item in by_popularity] += 1
    return outcomes


@pytest.mark.parametrize("options", [{"k": 1}, {"k": 2, "fill": True, "by": "shop", "seed": 3}])
def test_evaluate_matches_oracle(surface, options):
    rules, basket_items = generate_rules(1), generate_basket_items(150, seed=101)
    setup = build_setup_sql(basket_items) + create_rules_sql(rules)
    rows = surface.call("evaluate", setup, "saved", "sales", **options)
    oracles = build_oracles(basket_items, {"min_count": 1} | options)
    assert len(rows) == len(oracles)
    for row in rows:
        outcomes = count_outcomes(oracles[row.get("shop")].baskets, rules, options)
        wins, losses = outcomes[True, False], outcomes[False, True]
        shared_hits, ties = outcomes[True, True], outcomes.total() - wins - losses
        assert row["baskets"] == outcomes.total()
        assert (row["hits"], row["popularity_hits"]) == (wins + shared_hits, losses + shared_hits)
        differences = [1] * (wins + 1) + [-1] * (losses + 1) + [0] * ties
        interval = stats.norm.interval(
            0.95, stats.tmean(differences), stats.sem(differences, ddof=0)
        )
        assert (row["difference_low"], row["difference_high"]) == pytest.approx(interval)


def test_evaluate_reports_popularity_baseline_and_depends_on_seed():
    # Each pair is a rule with confidence 1. The most popular item, `bag`, is in no pair.
    baskets = [[f"left{index}", f"right{index}"] for index in range(10)] * 8 + [["bag"]] * 20
    rules = mine(baskets, min_count=2).rules
    assert fetch_records(evaluate(rules, baskets, k=1)) == [
        {
            "baskets": 80,
            "hits": 80,
            "hit_rate": 1,
            "coverage": 1,
            "popularity_hits": 0,
            "popularity_hit_rate": 0,
            "difference_low": pytest.approx(0.928, abs=0.001),
            "difference_high": 1,
        }
    ]
    one_way_rules = rules.filter("antecedent[1] LIKE 'left%'")
    hit_counts = [
        fetch_records(evaluate(one_way_rules, baskets, seed=seed))[0]["hits"]
        for seed in (1, 1, 2, 3)
    ]
    assert hit_counts[0] == hit_counts[1]
    assert len(set(hit_counts)) > 1
    assert all(20 < hit_count < 60 for hit_count in hit_counts)


def test_evaluate_interval_contains_zero_for_random_baskets(con):
    rng = random.Random(0)
    basket_items = [
        (tid, item, tid % 100) for tid in range(10000) for item in rng.sample("abcdefgh", 3)
    ]
    con.execute(create_table_sql(basket_items, tid="INTEGER", item="VARCHAR", shop="INTEGER"))
    rules = mine("sales", con=con, where="shop = 0", min_count=2).rules
    rows = fetch_records(
        evaluate(rules, "sales", con=con, where="shop > 0", by="shop", k=2, fill=True)
    )
    assert sum(row["difference_low"] > 0 for row in rows) <= 6
    assert all(0.1 < row["difference_high"] - row["difference_low"] < 0.4 for row in rows)


def test_evaluate_rejects_weight(surface):
    setup = create_table_sql(parse_baskets("ab")) + create_rules_sql(generate_rules(0))
    with pytest.raises(SurfaceError, match="weight is not supported by evaluate"):
        surface.call("evaluate", setup, "saved", "sales", weight="2")


def test_evaluate_note_states_outcome(con):
    pairs = [[f"left{index}", f"right{index}"] for index in range(10)] * 8
    rules = mine(pairs, min_count=2).rules
    for baskets, expected_text in (
        (pairs, "The rules win: the rules found 100.0% of the hidden items"),
        ([["x", "y"]] * 50, "Popularity wins"),
        (pairs[:2], "Neither clearly wins"),
        ([["x"]], "no item could be hidden"),
    ):
        assert expected_text in keep(evaluate, rules, baskets, k=1).notes[-1]
    grouped = keep(evaluate, mine("sales", con=con), "sales", con=con, by="odd=tid % 2")
    assert grouped.notes[-1].startswith("Of 2 groups, the rules win in 0 and popularity in 0")


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (["itemset"], {"weight": "tid % 4", **SHELF_LABELS}),
        (list(SIDE_COLUMNS), {}),
        (list(SIDE_COLUMNS), {"by": "shop", **SHELF_LABELS}),
    ],
)
def test_matches_equal_oracle(surface, columns, options):
    patterns, basket_items = list(generate_rules(2))[::7], generate_basket_items(600, seed=102)
    if columns == ["itemset"]:
        patterns = {
            (tuple(sorted(antecedent + consequent)),) for antecedent, consequent in patterns
        }
    setup = build_setup_sql(basket_items) + create_table_sql(
        patterns, "saved", **dict.fromkeys(columns, "VARCHAR[]")
    )
    rows = surface.call("matches", setup, "saved", "sales", **options)
    expected = {
        (shop, tid[0] if "weight" in options else tid, *pattern)
        for shop, group_oracle in build_oracles(basket_items, {"min_count": 1} | options).items()
        for tid, basket in group_oracle.baskets.items()
        for pattern in patterns
        if set().union(*pattern) <= basket
    }
    assert len(rows) == len(expected) > 0
    assert expected == {
        (row.get("shop"), row["tid"], *(tuple(row[name]) for name in columns)) for row in rows
    }
    group_columns = ["shop"] if "by" in options else []
    label_columns = [f"{name}_labels" for name in columns if "label" in options]
    assert list(rows[0]) == [*group_columns, "tid", *columns, *label_columns]
    for name, label_name in zip(columns, label_columns, strict=False):
        assert [row[label_name] for row in rows] == [get_labels(row[name]) for row in rows]


def test_match_counts_equal_itemset_counts(con):
    con.execute(build_setup_sql(generate_basket_items(100, seed=4)))
    options = {"con": con, "tid": ["tid", "price"], "by": "shop"}
    itemsets = mine("sales", min_count=5, **options).itemsets
    result = matches(itemsets, "sales", **options)
    assert result.columns == ["shop", "tid", "price", "itemset"]
    counts = result.aggregate("shop, itemset, count(*)").order("ALL").fetchall()
    assert counts == itemsets.select("shop, itemset, count").order("ALL").fetchall() != []


def test_exceeding_max_matches_raises(surface):
    setup = create_table_sql(parse_baskets("ab ab a")) + create_table_sql(
        [(["a"],)], "saved", itemset="VARCHAR[]"
    )
    with pytest.raises(SurfaceError, match=r"3 matches, which exceeds max_matches \(2\)"):
        surface.call("matches", setup, "saved", "sales", max_matches=2)


def test_failed_matches_call_drops_temporary_tables(con):
    with pytest.raises(LimitError):
        matches("SELECT ['a'] AS itemset", "sales", con=con, max_matches=1)
    with pytest.raises(SourceError, match="pass itemsets or rules"):
        matches("sales", "sales", con=con)
    assert list_temporary_objects(con) == []


def test_evaluate_and_matches_commands(tmp_path):
    with mine(NINE_BASKETS, min_count=2) as result:
        result.part("rules").write(tmp_path / "rules.csv")
        result.part("itemsets").arranged("count", 1).write(tmp_path / "itemsets.csv")
    assert "Popularity wins" in run_cli("evaluate", tmp_path / "rules.csv", NINE_BASKETS).stderr
    assert run_cli("matches", tmp_path / "itemsets.csv", NINE_BASKETS).stdout.count("I2") == 7


RELATED_COLUMNS = {
    **{"item": "VARCHAR", "rank": "BIGINT", "related": "VARCHAR", "count": "BIGINT"},
    **dict.fromkeys(("confidence", "lift", "adjusted_lift"), "DOUBLE"),
}
RELATED_ROWS = [
    ("a", 1, "b", 4, 0.4, 2, 3),
    ("a", 2, "c", 6, 0.6, 1.5, 1.2),
    ("b", 1, "a", 4, 0.8, 2, 3),
]


@pytest.mark.parametrize("function", ["score", "recommend", "evaluate", "matches"])
def test_related_table_equals_rules_with_one_item_per_side(surface, function):
    rule_rows = [([item], [other], *rest) for item, _, other, *rest in RELATED_ROWS]
    metric_columns = dict(list(RELATED_COLUMNS.items())[3:])
    setup = (
        create_table_sql(parse_baskets("ab ac a b abc"))
        + create_table_sql(RELATED_ROWS, "together", **RELATED_COLUMNS)
        + create_table_sql(rule_rows, "saved", **SIDE_COLUMNS, **metric_columns)
    )
    actual, expected = (
        sorted(map(str, surface.call(function, setup, name, "sales")))
        for name in ("together", "saved")
    )
    assert actual == expected != []


@pytest.mark.parametrize("measure", ["adjusted_lift", "phi"])
def test_rank_by_reads_the_measure_saved_with_a_related_table(surface, measure):
    columns = {name.replace("adjusted_lift", measure): t for name, t in RELATED_COLUMNS.items()}
    setup = create_table_sql(parse_baskets("a")) + create_table_sql(
        RELATED_ROWS, "saved", **columns
    )
    rows = surface.call("recommend", setup, "saved", "sales", rank_by=measure)
    assert sorted((row["rank"], row["item"], row[measure]) for row in rows) == [
        (1, "b", 3),
        (2, "c", 1.2),
    ]


@pytest.mark.parametrize("extension", ["csv", "json", "parquet"])
def test_related_file_keeps_items_labels_and_groups(con, tmp_path, extension):
    con.execute(MACROS.read_text(encoding="utf-8"))
    rows = [(tid, item) for tid in range(40) for item in (["-a", "007"] if tid < 20 else ["c"])]
    columns = dict.fromkeys(("tid", "item", "title", "shop"), "VARCHAR")
    for table_name, table_rows in (("history", rows), ("carts", [(1, "007")])):
        labelled_rows = [(str(tid), item, item.upper(), "north") for tid, item in table_rows]
        con.execute(create_table_sql(labelled_rows, table_name, **columns))
    path, options = tmp_path / f"together.{extension}", {"by": "shop", "label": "title", "con": con}
    with keep(related, "history", **options) as together:
        together.write(path)
    from_macro = con.sql(
        f"FROM apriori_recommend('{path}', 'carts', by := 'shop', label := 'title')"
    )
    for relation in (recommend(path, "carts", **options), from_macro):
        assert relation.select("shop, item, item_label").fetchall() == [("north", "-a", "-A")]

"""`compare`, checked against brute force and SciPy."""

import datetime
import itertools
import math
import random

import duckdb
import pytest
import random_cases
from compare_helpers import CHANGED_BASKETS, create_sales_sql, format_pattern, run_compare
from helpers import (
    MACROS,
    create_table_sql,
    fetch_records,
    join_items,
    list_temporary_objects,
    run_cli,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact, norm
from surfaces import PythonSurface, SurfaceError

import apriori_sql
from apriori_sql import LimitError, OptionError, SaveError, compare

pytestmark = pytest.mark.filterwarnings("ignore:In the smallest groups")


def get_row_key(row):
    antecedent, consequent = row.get("antecedent", ()), row.get("consequent") or row["itemset"]
    return row["shop"], tuple(antecedent), tuple(consequent)


def compute_fisher_tail(hits, trials, baseline_hits, baseline_trials, direction):
    table = [[hits, trials - hits], [baseline_hits, baseline_trials - baseline_hits]]
    return fisher_exact(table, alternative="greater" if direction > 0 else "less").pvalue


def compute_direction(hits, trials, baseline_hits, baseline_trials):
    """Return 1, 0 or -1 as the group's hit rate is above, equal to or below the baseline's."""
    difference = hits * baseline_trials - baseline_hits * trials
    return (difference > 0) - (difference < 0)


def compute_woolf_p_value(counts, subpattern_counts, direction):
    hits, trials, baseline_hits, baseline_trials = counts
    other_hits, other_trials, other_baseline_hits, other_baseline_trials = (
        total - count for total, count in zip(subpattern_counts, counts, strict=True)
    )
    cells = [
        (hits, trials - hits),
        (baseline_hits, baseline_trials - baseline_hits),
        (other_hits, other_trials - other_hits),
        (other_baseline_hits, other_baseline_trials - other_baseline_hits),
    ]
    log_odds = [math.log((successes + 0.5) / (failures + 0.5)) for successes, failures in cells]
    standard_error = math.sqrt(sum(1 / (cell + 0.5) for pair in cells for cell in pair))
    z_score = direction * (log_odds[0] - log_odds[1] - log_odds[2] + log_odds[3]) / standard_error
    return norm.pdf(z_score) / z_score if z_score > 0.5 else 1


class CompareOracle:
    """The definitions of docs/compare.md, by brute force.

    `rows` maps (shop, antecedent, consequent) to the four counts and the p-value.
    """

    def __init__(self, basket_items, part, options):
        self.options, self.compares_rules = options, part == "rules"
        self.alpha = options.get("alpha", 0.05)
        self.min_count = options.get("min_count") or (10 if self.alpha else 1)
        search_options = {
            name: value for name, value in options.items() if name not in ("alpha", "productive")
        }
        oracles = random_cases.build_oracles(
            basket_items, search_options | {"by": "shop", "min_count": self.min_count}
        )
        self.oracles = {shop: oracle for shop, oracle in oracles.items() if oracle.baskets}
        self.item_count = len(
            set().union(
                *(items for oracle in oracles.values() for items in oracle.baskets.values())
            )
        )
        patterns = {shop: self.mine_patterns(oracle) for shop, oracle in self.oracles.items()}
        compared_shops = [shop for shop in patterns if shop != options.get("baseline", "")]
        self.testable_count = sum(len(self.oracles[shop].baskets) >= 10 for shop in compared_shops)

        self.rows = {}
        for shop in compared_shops:
            for pattern in set().union(*patterns.values()):
                if "baseline" in options:
                    is_in_baseline = pattern in patterns[options["baseline"]]
                else:
                    is_in_baseline = self.passes_in_other_shops(shop, *pattern)
                if pattern in patterns[shop] or is_in_baseline:
                    self.add_if_significant(shop, *pattern)
        if options.get("productive"):
            corrected_alpha = (self.alpha or 0.05) / max(len(self.rows), 1)
            self.rows = {
                key: row
                for key, row in self.rows.items()
                if self.compute_max_subpattern_p_value(*key) <= corrected_alpha
            }

    def mine_patterns(self, oracle):
        if self.compares_rules:
            return set(oracle.rules())
        return {((), itemset) for itemset in oracle.itemsets()}

    def get_baseline_oracles(self, shop):
        if "baseline" in self.options:
            return [self.oracles[self.options["baseline"]]]
        return [oracle for name, oracle in self.oracles.items() if name != shop]

    def count_pattern(self, shop, antecedent, consequent):
        """Return the hits and trials in the shop, followed by those in its baseline."""
        return tuple(
            sum(oracle.counts[frozenset(itemset)] for oracle in oracles)
            for oracles in ([self.oracles[shop]], self.get_baseline_oracles(shop))
            for itemset in (antecedent + consequent, antecedent)
        )

    def passes_in_other_shops(self, shop, antecedent, consequent):
        *_, count, antecedent_count = self.count_pattern(shop, antecedent, consequent)
        *_, consequent_count, basket_count = self.count_pattern(shop, (), consequent)
        if count < self.min_count or count / basket_count < self.options.get("min_support", 0):
            return False
        if not self.compares_rules:
            return True
        has_other_threshold = {"min_lift", "min_improvement"} & self.options.keys()
        min_confidence = self.options.get("min_confidence", 0 if has_other_threshold else 0.1)
        lift = count * basket_count / (antecedent_count * consequent_count)
        min_lift = self.options.get("min_lift", 0)
        return count / antecedent_count >= min_confidence and lift >= min_lift

    def add_if_significant(self, shop, antecedent, consequent):
        counts = self.count_pattern(shop, antecedent, consequent)
        hits, trials, baseline_hits, baseline_trials = counts
        p_value = min(1, *(2 * compute_fisher_tail(*counts, direction) for direction in (1, -1)))
        if compute_direction(*counts) > 0:
            evidence_count = min(hits, baseline_trials - baseline_hits)
        else:
            evidence_count = min(baseline_hits, trials - hits)
        length = len(antecedent + consequent)
        divisor = 2 ** (length - 1) * (2**length - 2) if self.compares_rules else 2**length
        correction = divisor * math.comb(self.item_count, length) * self.testable_count
        if self.alpha is None or (evidence_count >= 10 and p_value <= self.alpha / correction):
            self.rows[shop, antecedent, consequent] = (*counts, p_value)

    def compute_max_subpattern_p_value(self, shop, antecedent, consequent):
        if len(antecedent + consequent) == 1:
            return 0
        counts = self.count_pattern(shop, antecedent, consequent)
        direction = compute_direction(*counts)
        p_values = []
        for removed_item in antecedent if self.compares_rules else consequent:
            subpattern = [
                tuple(item for item in side if item != removed_item)
                for side in (antecedent, consequent)
            ]
            subpattern_counts = self.count_pattern(shop, *subpattern)
            conditional_counts = (counts[0], subpattern_counts[0], counts[2], subpattern_counts[2])
            if self.compares_rules:
                p_values.append(compute_woolf_p_value(counts, subpattern_counts, direction))
            elif direction and compute_direction(*conditional_counts) == direction:
                p_values.append(compute_fisher_tail(*conditional_counts, direction))
            else:
                p_values.append(1)
        return max(p_values)


def generate_differing_shops(seed):
    """Return three shops with different distributions, and a tiny one. Shops share tids."""
    basket_counts = {"north": 530, "south": 90, None: 200, "x": 4}
    return [
        (tid, item, price, shop)
        for offset, (shop, basket_count) in enumerate(basket_counts.items())
        for tid, item, price, _ in random_cases.generate_basket_items(basket_count, seed + offset)
    ]


def assert_matches_oracle(surface, part, seed, options):
    """Return the number of rows."""
    basket_items = generate_differing_shops(seed)
    expected_rows = CompareOracle(basket_items, part, options).rows
    catalog = {"catalog": "shelves"} if {"across", "within"} & options.keys() else {}
    setup = random_cases.build_setup_sql(basket_items)
    rows = run_compare(surface, part, setup, **options, **catalog)
    assert len(rows) == len(expected_rows)
    for row in rows:
        hits, trials, baseline_hits, baseline_trials, p_value = expected_rows[get_row_key(row)]
        rate = hits / trials if trials else None
        baseline_rate = baseline_hits / baseline_trials if baseline_trials else None
        assert (row["count"], row["baseline_count"]) == (hits, baseline_hits)
        assert row["p_value"] == pytest.approx(p_value, rel=1e-6, abs=1e-300)
        if part == "itemsets":
            assert (row["support"], row["baseline_support"]) == (rate, baseline_rate)
            assert row["ratio"] == pytest.approx(
                rate / baseline_rate if baseline_hits else math.inf
            )
        else:
            assert row["antecedent_count"] == trials
            assert row["baseline_antecedent_count"] == baseline_trials
            assert (row["confidence"], row["baseline_confidence"]) == (rate, baseline_rate)
            has_both_rates = trials and baseline_trials
            assert row["difference"] == (rate - baseline_rate if has_both_rates else None)
    return len(rows)


@pytest.mark.parametrize(
    ("part", "options"),
    [
        ("rules", {"min_support": 0.2, "productive": True}),
        ("itemsets", {"min_count": 25, "baseline": "south", "weight": "tid % 4", "alpha": None}),
    ],
)
def test_compare_matches_oracle(surface, part, options):
    assert assert_matches_oracle(surface, part, 3, options | {"max_length": 3}) > 0


OPTION_STRATEGIES = {
    name: strategy
    for name, strategy in random_cases.OPTIONS.items()
    if name not in ("by", "value", "target", "top_itemsets", "max_length", "min_support")
    and name not in ("customer", "min_customers", "null_model", "measures")
} | {"baseline": st.sampled_from(["north", "south"]), "alpha": st.sampled_from([None, 0.5])}


@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.sampled_from(["itemsets", "rules"]),
    st.integers(0, 1000),
    st.lists(
        st.sampled_from(sorted(OPTION_STRATEGIES)), min_size=2, max_size=5, unique=True
    ).flatmap(
        lambda names: st.fixed_dictionaries({name: OPTION_STRATEGIES[name] for name in names})
    ),
)
def test_random_options_match_oracle(part, seed, options):
    options = {"min_support": 0.15, "max_length": 3} | options
    assert_matches_oracle(PythonSurface(), part, seed, options)


def test_productive_itemsets_match_oracle_with_partitioned_baskets():
    surface = PythonSurface()
    surface.tuning = apriori_sql.Tuning(blocks_per_range=2)
    options = {"min_support": 0.1, "max_length": 3}
    productive_count = assert_matches_oracle(surface, "itemsets", 5, options | {"productive": True})
    all_rows = CompareOracle(generate_differing_shops(5), "itemsets", options).rows
    assert 7 < productive_count < len(all_rows)


@pytest.mark.parametrize("part", ["itemsets", "rules"])
def test_min_count_finds_every_pattern_that_passes_in_all_other_shops(part):
    options = {"min_count": 150, "max_length": 3, "min_confidence": 0.6, "alpha": None}
    oracle = CompareOracle(generate_differing_shops(3), part, options)
    all_patterns = [
        (antecedent, tuple(item for item in itemset if item not in antecedent))
        for length in (1, 2, 3)
        for itemset in itertools.combinations(random_cases.ITEMS, length)
        for size in (range(1, length) if part == "rules" else [0])
        for antecedent in itertools.combinations(itemset, size)
    ]
    expected_keys = oracle.rows.keys() | {
        (shop, *pattern)
        for shop in oracle.oracles
        for pattern in all_patterns
        if oracle.passes_in_other_shops(shop, *pattern)
    }
    setup = random_cases.build_setup_sql(generate_differing_shops(3))
    rows = run_compare(PythonSurface(), part, setup, **options)
    assert {get_row_key(row) for row in rows} == expected_keys
    assert len(expected_keys) > len(oracle.rows)


def test_rule_absent_from_group_has_count_zero(surface):
    options = {"baseline": 1, "min_count": 10, "label": "item", "productive": True}
    rows = run_compare(surface, "rules", create_sales_sql(CHANGED_BASKETS), **options)
    assert {format_pattern(row): row for row in rows}["a>b"] == {
        "shop": 2,
        "antecedent": ["a"],
        "consequent": ["b"],
        "count": 0,
        "antecedent_count": 100,
        "confidence": 0,
        "baseline_count": 80,
        "baseline_antecedent_count": 100,
        "baseline_confidence": 0.8,
        "difference": -0.8,
        "p_value": pytest.approx(fisher_exact([[0, 100], [80, 20]]).pvalue, rel=1e-6, abs=0),
        "antecedent_labels": ["a"],
        "consequent_labels": ["b"],
    }


@pytest.mark.parametrize("part", ["itemsets", "rules"])
def test_productive_excludes_differences_explained_by_one_item(part):
    """In shop 2, y is more frequent independently of the other items, and a implies c."""
    rng = random.Random(1)

    def generate_basket(shop):
        probabilities = {"a": 0.5, "b": 0.5, "c": 0.5, "y": 0.2 if shop == 1 else 0.5}
        items = {item for item, probability in probabilities.items() if rng.random() < probability}
        if shop == 2 and "a" in items:
            items.add("c")
        return join_items(items | {"z"})

    setup = create_sales_sql(
        {shop: " ".join(generate_basket(shop) for _ in range(1500)) for shop in (1, 2)}
    )

    def find_patterns(productive):
        options = {"baseline": 1, "min_count": 20, "exclude": "z", "max_length": 2}
        rows = run_compare(PythonSurface(), part, setup, productive=productive, **options)
        return set(map(format_pattern, rows))

    explained_patterns = {"by", "bc"} if part == "itemsets" else {"b>y", "b>c"}
    assert explained_patterns <= find_patterns(productive=False)
    # Both items of cy are more frequent, so neither alone explains the difference.
    expected_patterns = {"y", "c", "ac", "cy"} if part == "itemsets" else {"a>c", "c>a"}
    assert find_patterns(productive=True) == expected_patterns


def test_random_groups_have_no_significant_difference(public_data):
    baskets = (public_data / "real" / "groceries.csv").read_text().splitlines()
    rng = random.Random(1)
    rows = [
        (shop, tid, item)
        for tid, basket in enumerate(baskets)
        for shop in rng.choices(range(5), [50, 30, 15, 4, 1])
        for item in basket.split(",")
    ]
    con = PythonSurface().connect(
        create_table_sql(rows, shop="INTEGER", tid="INTEGER", item="VARCHAR")
    )
    with compare("sales", con=con, by="shop") as result:
        assert (len(result.itemsets), len(result.rules)) == (0, 0)
        assert "no rule that differs by more than chance" in str(result.summary)
    # An uncorrected test would report false positives.
    with compare("sales", con=con, by="shop", alpha=None, min_support=0.02) as result:
        assert len(result.rules.filter("p_value < 0.05")) > 5


@pytest.mark.parametrize(
    ("unusual_basket", "other_baskets"), [("ab ", ""), ("ab ", "a c " * 30), ("a ", "")]
)
def test_significance_requires_ten_baskets_of_evidence(unusual_basket, other_baskets):
    baseline_baskets = "a c " * 500 if unusual_basket == "ab " else "ab " * 1000

    def find_rule(basket_count, **options):
        setup = create_sales_sql(
            {1: baseline_baskets, 2: unusual_basket * basket_count + other_baskets}
        )
        rows = run_compare(PythonSurface(), "rules", setup, baseline=1, min_count=2, **options)
        return [row for row in rows if format_pattern(row) == "a>b"]

    assert find_rule(9, alpha=None)[0]["p_value"] < 1e-8
    assert (len(find_rule(9)), len(find_rule(10))) == (0, 1)


@pytest.mark.parametrize("options", [{}, {"min_support": 0.05}])
def test_small_groups_are_not_searched(options):
    """Each small group has three baskets of 40 items, and thus 2^40 itemsets."""
    con = PythonSurface().connect(create_sales_sql(CHANGED_BASKETS))
    con.execute("INSERT INTO sales FROM range(3, 300) AS s, range(3) AS t, range(40) AS i")
    with compare("sales", con=con, by="shop", **options) as result:
        assert {shop for shop, *_ in result.rules.fetchall()} == {1, 2}
        assert result.summary.small_groups == 297
        assert "Left out 297 groups of under 10 baskets" in str(result.summary)
        # Together, these groups have 2^40 itemsets above any threshold.
        assert "were not tested, because they exceed" in str(result.summary)


def test_differences_exceeding_max_rules_raise(surface):
    setup = create_sales_sql({shop: "ab ab" if shop < 2 else "c" for shop in range(30)})
    with pytest.raises(SurfaceError, match=r"at least 21 rules, which exceeds max_rules"):
        run_compare(surface, "rules", setup, min_count=2, alpha=None, max_rules=20)


def test_unknown_baseline_error_lists_groups(surface):
    with pytest.raises(SurfaceError, match=r"No group is .3.; choose baseline from .*2.*1"):
        run_compare(surface, "rules", create_sales_sql(CHANGED_BASKETS), baseline=3, min_count=10)


@pytest.mark.parametrize(
    ("by", "baseline"),
    [
        ("n=CAST(shop AS DOUBLE)", 1),
        ("first=shop = 1", True),
        ("month=date_trunc('month', TIMESTAMP '2026-01-09' + to_months(shop))", "2026-02-01"),
        (["day=DATE '2026-01-01' + shop", "shop"], [datetime.date(2026, 1, 2), 1]),
        (["shop", "again=shop"], [1, 1]),
    ],
)
def test_baseline_accepts_any_column_type(by, baseline):
    con = PythonSurface().connect(create_sales_sql(CHANGED_BASKETS))
    rows = fetch_records(compare("sales", con=con, by=by, baseline=baseline, min_count=10).rules)
    assert {(row["count"], row["baseline_count"]) for row in rows} == {(0, 80)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "requires `by`"),
        ({"by": "shop", "where": "shop = 1"}, "in one group"),
        ({"by": "shop", "baseline": [1, 2]}, "a value for each column"),
        ({"by": "shop", "baseline": 7}, "No group is '7'"),
        ({"by": "shop", "null_model": "independence"}, "does not support `null_model`"),
        ({"by": "ratio=shop"}, "named like a result column"),
    ],
)
def test_invalid_options_raise_and_drop_temporary_tables(options, message):
    con = PythonSurface().connect(create_sales_sql(CHANGED_BASKETS))
    with pytest.raises(apriori_sql.AprioriError, match=message):
        compare("sales", con=con, **options)
    assert list_temporary_objects(con) == []


def test_comparison_supports_save_and_close():
    con = PythonSurface().connect(create_sales_sql(CHANGED_BASKETS))
    apriori_sql.mine("sales", con=con).save(rules="mined")
    with compare("sales", con=con, by="shop", where="shop > 2") as empty_result:
        assert len(empty_result.rules) == 0
    initial_objects = list_temporary_objects(con)
    with compare("sales", con=con, by="shop") as result:
        result.save(rules="changes")
        result.save(rules="changes", replace=True, flat=True)
        with pytest.raises(SaveError, match="never replaced"):
            result.save(rules="mined", replace=True)
        with pytest.raises(OptionError, match="'itemsets' and 'rules'"):
            result.part("sequences")
    with compare("sales", con=con, by="shop", min_count=1, alpha=None, max_itemsets=5) as result:
        assert len(result.rules) == 4
        with pytest.raises(LimitError, match="6 itemsets"):
            result.part("itemsets")
    assert con.sql("SELECT min(antecedent), count(*) FROM changes").fetchall() == [("a", 4)]
    assert list_temporary_objects(con) == initial_objects


def test_macro_matches_python_with_multiple_threads(public_data):
    con = duckdb.connect(config={"threads": 2})
    con.execute(f"""{MACROS.read_text(encoding="utf-8")}
        CREATE TABLE sales AS
        SELECT InvoiceNo AS tid, StockCode AS item, year(InvoiceDate) AS year
        FROM '{public_data / "real" / "online_retail.csv.gz"}'""")
    macro_result = con.sql("FROM apriori_compare('sales', \"by\" := 'year', min_support := 0.012)")
    rows = sorted(macro_result.fetchall())
    assert rows == sorted(compare("sales", con=con, by="year", min_support=0.012).rules.fetchall())
    assert any(len(antecedent + consequent) > 2 for _, antecedent, consequent, *_ in rows)


def test_compare_command(tmp_path):
    with duckdb.connect() as con:
        con.execute(f"{create_sales_sql(CHANGED_BASKETS)} COPY sales TO '{tmp_path}/sales.csv'")
    arguments = ("compare", tmp_path / "sales.csv", "--by", "shop", "--baseline", "1", "--flat")
    result = run_cli(*arguments)
    assert "\n2,a,b,0,100,0.0,80,100,0.8,-0.8," in result.stdout
    assert "Each group is set against '1'." in result.stderr
    lines = run_cli(*arguments, "--itemsets", "--all", "--sort", "itemset").stdout.splitlines()
    assert [line.split(",")[1] for line in lines] == ["itemset", "a", "a + b", "b"]

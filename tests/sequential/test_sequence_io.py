"""The input and output of sequence mining: times, gaps, lists, commands and the report."""

import datetime
import json
import re
import shlex

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from helpers import FIXTURES, ROOT, list_temporary_objects, run_cli
from sequence_helpers import ZAKI_SEQUENCES, create_events_sql, mine_pattern_counts, parse_sequences
from source_files import INPUTS, write_file
from surfaces import MacroSurface, PostgresSurface, PythonSurface, SurfaceError

import apriori_sql
from apriori_sql import OptionError, SourceError
from apriori_sql.output.display import format_value
from apriori_sql.sequential.options import SequenceOptions

MANUAL_PAGE = ROOT / "docs/sequences.md"
STEP_LISTS = [[[1, 2], [3]], [[1], [3, 4]], [[2, 1], [5], [3]]]
A_THEN_B = (("a",), ("b",))


def mine_formatted_counts(source, **options):
    """Return counts such as {"a → b": 2}."""
    with apriori_sql.sequences(source, **options) as result:
        return {
            format_value(pattern): count for pattern, _, _, count, _ in result.sequences.fetchall()
        }


def create_two_events_sql(time_of_a, time_of_b):
    return (
        f"CREATE TABLE events AS SELECT 1 AS tid, {time_of_a} AS time, 'a' AS item "
        f"UNION ALL SELECT 1, {time_of_b}, 'b';"
    )


def test_gap_between_floats_is_inclusive(surface):
    setup_sql = create_two_events_sql("0.1::DOUBLE", "0.3::DOUBLE")
    counts = mine_pattern_counts(surface, setup_sql, min_count=1, min_gap=0.2, max_gap=0.2)
    assert A_THEN_B in counts


def test_gap_across_utc_offsets_is_elapsed_time(surface):
    setup_sql = create_two_events_sql(
        "TIMESTAMPTZ '2026-03-29 01:30+01'", "TIMESTAMPTZ '2026-03-29 03:30+02'"
    )
    gaps = {"min_gap": "1 hour", "max_gap": "60 minutes"}
    assert A_THEN_B in mine_pattern_counts(surface, setup_sql, min_count=1, **gaps)


@pytest.mark.parametrize(("microseconds", "is_match"), [(0, False), (1, True)])
def test_timedelta_gap_has_microsecond_precision(microseconds, is_match):
    setup_sql = create_two_events_sql(
        "TIMESTAMP '2026-01-01'", "TIMESTAMP '2026-01-02 00:00:00.000001'"
    )
    max_gap = datetime.timedelta(days=1, microseconds=microseconds)
    counts = mine_pattern_counts(PythonSurface(), setup_sql, min_count=1, max_gap=max_gap)
    assert (A_THEN_B in counts) == is_match


@pytest.mark.parametrize(
    ("time", "options", "message"),
    [
        ("1", {"max_gap": "3 days"}, "`max_gap` must be a number in the same units, not '3 days'"),
        ("now()", {"max_gap": 3}, "`max_gap` requires a unit"),
        ("now()", {"max_gap": "1 month"}, "days or weeks"),
        ("1", {"max_gap": -1}, "`max_gap` must be a non-negative number"),
        ("1", {"min_gap": 3, "max_gap": 2}, r"`min_gap` \(3\) must not exceed `max_gap` \(2\)"),
        ("1", {"taxonomy": "t"}, "`taxonomy` is not supported"),
    ],
)
def test_invalid_option_raises_and_leaves_no_tables(con, time, options, message):
    with pytest.raises(OptionError, match=message):
        apriori_sql.sequences("sales", con=con, time=time, **options)
    assert not list_temporary_objects(con)


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize(
    ("time_of_a", "time_of_b", "message"),
    [
        ("9", "10", None),
        ("30/01/2026", "01/02/2026", None),
        ("2026-01-01", "2026-01-01 9:30", None),
        ("01/02/2026", "02/01/2026", "more than one way"),
        ("2026-01-01 12:00+09", "2026-01-01 05:00+00", "several zones"),
    ],
)
def test_text_times_are_parsed_unless_ambiguous(tmp_path, as_frame, time_of_a, time_of_b, message):
    source = pd.DataFrame({"tid": [1, 1], "day": [time_of_b, time_of_a], "item": ["b", "a"]})
    if not as_frame:
        source.to_csv(tmp_path / "events.csv", index=False)
        source = tmp_path / "events.csv"
    if message:
        with pytest.raises(SourceError, match=f"'day'.*{message}"):
            mine_formatted_counts(source, time="day", min_count=1)
    else:
        assert mine_formatted_counts(source, time="day", min_count=1, min_length=2) == {"a → b": 1}


def test_unparsable_text_time_raises(surface):
    setup_sql = create_events_sql([(1, "early", "a"), (1, "late", "b")])
    with pytest.raises(SurfaceError, match="must be a number, date or timestamp"):
        mine_pattern_counts(surface, setup_sql, min_count=1)


def test_rows_without_time_are_dropped_and_counted():
    source = "FROM (VALUES (1, 1::DOUBLE, 'a'), (1, 'nan', 'b'), (2, NULL, 'a')) t(tid, time, item)"
    result = apriori_sql.sequences(source, min_count=1)
    assert result.sequences.fetchall() == [([["a"]], 1, 1, 1, 1.0)]
    assert "1 sequence, 1 item.\nDropped 2 rows with no time." in str(result.summary)


def test_missing_time_column_names_the_option(con):
    with pytest.raises(SourceError, match="set `time` to"):
        apriori_sql.sequences("sales", con=con)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 -1 2 3 -1 -2\n2 -1 -2\n3 -1 -2\n1 -1 3 2 -1 -2\n", {"1 → 2 + 3": 2}),
        ("@ITEM=1=tea\n@ITEM=2=jam\n@ITEM=-1=|\n" + "1 2 -1 1 -1 -2\n" * 2, {"jam + tea → tea": 2}),
        ("b,a,b\nb,c,a,b\n", {"b → a → b": 2}),
    ],
)
def test_each_line_of_basket_file_is_a_sequence(tmp_path, content, expected):
    path = tmp_path / "sequences.txt"
    path.write_text(content)
    assert mine_formatted_counts(path, layout="baskets", min_count=2, min_length=3) == expected


def test_each_list_is_a_sequence_even_if_empty():
    result = apriori_sql.sequences([["b", "a"], ["b", "x", "a"], [], ["a"]], min_count=2)
    assert ([["b"], ["a"]], 2, 2, 2, 0.5) in result.sequences.fetchall()


def test_lists_with_time_are_steps():
    source = "FROM (VALUES (1, 2, ['c']), (1, 1, ['b', 'a'])) t(tid, day, item)"
    options = {"layout": "baskets", "tid": "tid", "min_count": 1, "min_length": 3}
    assert mine_formatted_counts(source, time="day", **options) == {"a + b → c": 1}
    with pytest.raises(SourceError, match="set `time`"):
        mine_formatted_counts(source, **options)


def get_source(tmp_path, source):
    """Return a file of fixtures/inputs, a new file if `source` has several lines, or `source`."""
    if not isinstance(source, str):
        return source
    name = "events.json" if source.startswith('{"') else "events.txt"
    return write_file(tmp_path / name, source) if "\n" in source else INPUTS / source


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (STEP_LISTS, {}),
        ([[{1, 2}, 3], [1, (3, 4, None)], [[2, 1], 5, 3]], {}),
        (pa.table({"events": STEP_LISTS}), {}),
        (pd.DataFrame({"events": STEP_LISTS}), {"layout": "baskets"}),
        (pd.DataFrame({"events": map(str, STEP_LISTS)}), {}),
        ("nested_numbers.txt", {}),
        ("nested_cells.csv", {}),
        ("nested_cells.csv", {"layout": "baskets"}),
        ("nested_cells.csv", {"tid": "customer", "item": "sequence"}),
        ("no_end_mark.txt", {}),
        ("1 2 -1 3 -1 -2\n1 -1 3 4 -1\n2 1 -1 5 -1 3\n", {"layout": "baskets"}),
        ("<0> 1 2 -1 <9> 3 -1 -2\n<1> 1 -1 <2> 3 4 -1 -2\n<1> 2 1 -1 <2> 5 -1 <10> 3\n", {}),
        ("steps\n<{1, 2}{3}>\n<{1},{3,4}>\n<(2 1)(5)(3)>\n", {"layout": "baskets"}),
        ("[('1', '2'), '3']\n[{'1'}, frozenset({'3', '4'})]\n[['2', '1'], 5, 3]\n", {}),
        ('{"s": [[1, 2], 3]}\n{"s": [1, [3, 4]]}\n{"s": [[2, 1], 5, 3]}\n', {}),
        (
            "sequenceID;eventID;SIZE;items\na;9;2;1;2\na;10;1;3\nb;1;1;1\nb;2;2;3;4\nc;1;2;2;1\nc;2;1;3\n",
            {},
        ),
    ],
    ids=range(16),
)
def test_notations_of_steps_give_the_same_patterns(tmp_path, source, options):
    counts = mine_formatted_counts(get_source(tmp_path, source), min_count=2, **options)
    assert counts == {"1": 3, "2": 2, "3": 3, "1 + 2": 2, "1 → 3": 3, "2 → 3": 2, "1 + 2 → 3": 2}


@pytest.mark.parametrize(
    ("name", "item_count", "pattern", "count"),
    [
        ("cspade_numbers.txt", 4, [["70"], ["90"]], 2),
        ("cspade_words.txt", 4, [["tea"], ["cake"]], 2),
        ("nested_steps.jsonl", 4, [["jam", "tea"], ["cake"]], 2),
        ("nested_steps.txt", 4, [["tea"], ["cake"]], 3),
        ("braces.txt", 5, [["1", "2"], ["3"]], 3),
        ("named_clicks.csv", 4, [["home"], ["cart"]], 3),
    ],
)
def test_sequence_files_have_only_real_items(name, item_count, pattern, count):
    result = apriori_sql.sequences(INPUTS / name, layout="baskets", min_count=2)
    assert result.summary.items == item_count
    assert (pattern, count) in result.sequences.select("sequence, count").fetchall()


@pytest.mark.parametrize(
    "source",
    ["cspade_words.txt", "no_end_mark.txt", "braces.txt", "nested_steps.jsonl", STEP_LISTS],
)
def test_sequences_are_not_mined_as_baskets(tmp_path, source):
    with pytest.raises(SourceError, match="with sequences"):
        apriori_sql.mine(get_source(tmp_path, source), layout="baskets")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<a(bc)d>\n<(ab)c>\n", "write the steps as"),
        ("[[[1]], [[2]]]\n[[1], [2]]\n", "write the steps as"),
        ("1 1 1 a\n1 2 1 b\n" * 30 + "2 1 3 a\n", "Line 61 .* cSPADE"),
        ("<1> 1 -1 2 -1 -2\n", "Line 1 .* <time>"),
        ("1[5] -1 2[3] -1 -2 SUtility:8\n", "with utilities"),
        ([{"a", "b"}], "has no order"),
    ],
    ids=range(6),
)
def test_unreadable_sequence_raises(tmp_path, source, message):
    with pytest.raises(SourceError, match=message):
        apriori_sql.sequences(get_source(tmp_path, source))


@pytest.mark.spark_sample
def test_nested_list_column_on_each_engine(surface):
    if isinstance(surface, MacroSurface):
        pytest.skip("The macros do not read lists as sequences.")
    setup_sql = (
        "CREATE TABLE events AS FROM (VALUES ([[1, 2], [3, 3]]), ([[1], [3]]), ([])) t(item)"
    )
    if isinstance(surface, PostgresSurface):
        with pytest.raises(SurfaceError, match="multidimensional array"):
            mine_pattern_counts(surface, setup_sql, min_count=2)
    else:
        counts = mine_pattern_counts(surface, setup_sql, min_count=2)
        assert counts == {((1,),): 2, ((3,),): 2, ((1,), (3,)): 2}


@pytest.mark.parametrize(
    ("convert", "options"),
    [
        (lambda frame: INPUTS / "date_and_time.csv", {}),
        (lambda frame: INPUTS / "date_and_time.csv", {"time": "Time"}),
        (lambda frame: frame, {}),
        (lambda frame: frame.assign(Date=pd.to_datetime(frame["Date"])), {}),
        (lambda frame: pa.table(frame).to_reader(), {}),
        (lambda frame: f"FROM '{INPUTS / 'date_and_time.csv'}'", {}),
    ],
)
def test_date_is_added_to_a_time_of_day(convert, options):
    source = convert(pd.read_csv(INPUTS / "date_and_time.csv"))
    counts = mine_formatted_counts(source, tid="Customer ID", item="Item", min_length=2, **options)
    assert counts == {"kettle → mug": 2}


@pytest.mark.slow
def test_view_of_a_stream_with_text_times_is_read_once(con):
    table = pa.table({"tid": [1, 1], "time": ["9", "10"], "item": ["a", "b"]})
    con.register("events", table.to_reader())
    assert mine_formatted_counts("events", con=con, min_count=1, min_length=2) == {"a → b": 1}


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("event_log.csv", "open → close"),
        ("user_orders.csv", "tea → cake"),
        ("date_and_time.csv", "kettle → mug"),
        ("short_year.csv", "open → close"),
        (pd.read_csv(INPUTS / "event_log.csv"), "open → close"),
        ("tid,Datum,time,item\n1,13.01.26,16:00,a\n1,31.01.26,9:00,b\n", "a → b"),
        ("tid,item,at\n1,a,2026-03-29T03:00+02:00\n1,b,2026-03-29T02:30+01:00\n", "a → b"),
        ('user,day,items\n1,2,"c,d"\n1,1,"a,b"\n', "a + b → c"),
    ],
    ids=range(8),
)
def test_first_suggested_call_is_complete(tmp_path, source, pattern):
    source = get_source(tmp_path, source)
    with pytest.raises(SourceError) as error:
        apriori_sql.sequences(source, min_count=1)
    call = str(error.value).partition("Try: ")[2].split("  or:  ")[0]
    assert pattern in eval(call, {"sequences": mine_formatted_counts, "source": source})


@pytest.mark.slow
def test_suggested_command_is_complete():
    error = run_cli("sequences", INPUTS / "event_log.csv").stderr
    _, *arguments = shlex.split(error.partition("Try: ")[2])
    assert arguments[-2:] == ["--time", "Start Timestamp"]
    assert "9 sequences, 3 items" in run_cli(*arguments).stderr


@pytest.mark.spark_sample
def test_suggestion_samples_text_columns_on_each_engine(surface):
    if isinstance(surface, MacroSurface):
        pytest.skip("The macros suggest no calls.")
    setup_sql = "CREATE TABLE events AS SELECT 1 AS user_id, 'a' AS what, '2026-01-01' AS created"
    with pytest.raises(SurfaceError, match=r"tid='user_id', item='what', time='[^']*created"):
        mine_pattern_counts(surface, setup_sql)


def test_list_column_beside_tid_and_time_holds_steps():
    frame = pd.DataFrame({"tid": [1, 1], "time": [2, 1], "item": [["b"], ["a"]]})
    assert mine_formatted_counts(frame, min_count=1, min_length=2) == {"a → b": 1}


def test_expression_for_ambiguous_dates_includes_the_time_of_day(tmp_path):
    source = get_source(tmp_path, "tid,date,time,item\n1,1/2/2026,9:00,b\n1,1/2/2026,8:00,a\n")
    with pytest.raises(SourceError, match="need a format") as error:
        mine_formatted_counts(source)
    time = re.search("set `time` to (.*) or ", str(error.value))[1]
    assert mine_formatted_counts(source, time=time, min_count=1, min_length=2) == {"a → b": 1}


def test_error_suggests_only_date_formats_that_fit_every_cell():
    with pytest.raises(SourceError) as error:
        apriori_sql.sequences(INPUTS / "short_year.csv", tid="case", item="step", time="when")
    assert re.findall("'(%.*?)'", str(error.value)) == ["%m/%d/%y %H:%M"]


def test_empty_source_has_no_patterns(con):
    assert mine_formatted_counts("sales", con=con, time="1", where="FALSE") == {}


def test_saved_tables_outlive_closed_result():
    con = duckdb.connect()
    con.execute(create_events_sql(parse_sequences(ZAKI_SEQUENCES)))
    with apriori_sql.sequences("events", con=con, min_count=2) as result:
        result.save(sequences="patterns", rules="next_steps")
        result.save(sequences="patterns", replace=True)
        assert [row[3] for row in result.levels.fetchall()] == [4, 8, 5, 1]
    assert con.sql("SELECT count(*) FROM patterns").fetchall() == [(18,)]
    assert not list_temporary_objects(con)


def test_explain_names_infrequent_subsequence_of_pruned_candidate():
    con = duckdb.connect()
    sequences = ["a@1 b@2", "a@1 b@2", "b@1 c@2", "b@1 c@2", "a@1 c@2"]
    con.execute(create_events_sql(parse_sequences(sequences)))
    explanation = apriori_sql.explain_sequences("events", con=con, min_count=2)
    assert "Too rare: 1\n    a → c  1\n" in explanation
    assert "Pruned: 1\n    a → b → c  (a → c is not frequent)\n" in explanation
    assert "a ⇒ b  2/3 = 0.667" in explanation


def test_formatted_pattern_quotes_items_with_separators():
    assert format_value([["jam", "tea"], ["cake"]]) == "jam + tea → cake"
    assert format_value([["a + b"], ["c→\x1b"]]) == '"a + b" → "c→\\u001b"'


def test_underflowed_p_value_is_formatted_as_upper_bound():
    result = apriori_sql.mine([["a", "b"]] * 900 + [["c"]] * 900, min_count=1, measures="p_value")
    assert "<td>&lt;1e-300</td>" in result._repr_html_()


def test_manual_example_prints_documented_output():
    example = re.search(r"```console\n\$ (.*?[^\\])\n(.*?)```", MANUAL_PAGE.read_text(), re.S)
    command, expected_output = example.groups()
    _, *arguments = shlex.split(command.replace("\\\n", " "))
    process = run_cli(*arguments, cwd=ROOT)
    assert process.returncode == 0, process.stderr
    assert (process.stdout + process.stderr).split() == expected_output.split()


def test_cli_writes_steps_as_json_lists():
    source = FIXTURES / "inputs/spmf_sequences.txt"
    process = run_cli("sequences", source, "--min-count", "2", "--format", "json")
    patterns = [row["sequence"] for row in json.loads(process.stdout)]
    assert patterns == [[["1"]], [["1"], ["2"]], [["2"]], [["3"]]]


def test_every_option_is_documented():
    documented = set(re.findall(r"^\| `(\w+)`", MANUAL_PAGE.read_text(), re.M))
    assert set(SequenceOptions.__annotations__) <= documented


def test_report_escapes_items_and_shows_call(tmp_path, need):
    need("jinja2")
    result = apriori_sql.sequences([["<script>", "jam"]] * 2, min_count=2, max_gap=1)
    result.report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert r'"itemNames":["\u003cscript>","jam"]' in html
    assert "apriori_sql.sequences(\n    source,\n    max_gap=1,\n    min_count=2,\n)" in html

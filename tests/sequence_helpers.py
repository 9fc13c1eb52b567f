"""Build a table of events, and mine it on any surface."""

from helpers import fetch_records
from sequence_oracle import count_items
from surfaces import MacroSurface, PythonSurface, SurfaceError

import apriori_sql

# The example database of Zaki's SPADE paper.
ZAKI_SEQUENCES = (
    "C@10 D@10 A@15 B@15 C@15 A@20 B@20 F@20 A@25 C@25 D@25 F@25",
    "A@15 B@15 F@15 E@20",
    "A@10 B@10 F@10",
    "D@10 G@10 H@10 B@20 F@20 A@25 G@25 H@25",
)


def parse_sequences(sequences):
    """Return the (tid, time, item) rows of sequences such as "a@1 b@2"."""
    rows = []
    for tid, sequence in enumerate(sequences):
        for event in sequence.split():
            item, time = event.split("@")
            rows.append((tid, int(time), item))
    return rows


def create_events_sql(rows, select="*", columns="tid, time, item"):
    values = ", ".join(map(repr, rows)).replace("None", "NULL")
    return f"CREATE TABLE events AS SELECT {select} FROM (VALUES {values}) AS t({columns});"


def mine_events(surface, part, setup_sql, **options):
    """Return the records of `part`, "sequences" or "rules", for the table `events`."""
    if isinstance(surface, MacroSurface):
        macro_name = "sequences" if part == "sequences" else "sequence_rules"
        return surface.call(macro_name, setup_sql, "events", **options)
    con = surface.connect(setup_sql)
    try:
        with apriori_sql.sequences("events", con=con, **options) as result:
            return fetch_records(getattr(result, part))
    except apriori_sql.AprioriError as error:
        raise SurfaceError(str(error).replace("`", "")) from error


def to_pattern(steps):
    return tuple(map(tuple, steps))


def get_rule_sides(rule):
    return to_pattern(rule["antecedent"]), tuple(rule["consequent"])


def mine_rows(rows, **options):
    return mine_pattern_counts(PythonSurface(), create_events_sql(rows), **options)


def mine_pattern_counts(surface, setup_sql, **options):
    """Return the count of each pattern, after checking uniqueness, `length` and `steps`."""
    records = mine_events(surface, "sequences", setup_sql, **options)
    counts = {to_pattern(record["sequence"]): record["count"] for record in records}
    assert len(counts) == len(records)
    for record in records:
        assert record["length"] == count_items(record["sequence"])
        assert record["steps"] == len(record["sequence"])
    return counts

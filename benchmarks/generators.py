"""Queries that generate (tid, item) tables. In SQL, 100M rows take seconds to generate."""

import functools

PATTERN_COUNT = 2000
MEAN_PATTERN_LENGTH = 4
ITEM_RETENTION_RATE = 0.75


def _build_uniform_sql(seed: int, *keys: str) -> str:
    """Return an expression for a pseudo-random number in [0, 1), determined by the arguments."""
    state = "0"
    for key in (str(seed), *keys):
        state = f"hash({state} % 1000000007 * 1000000007 + {key})"
    return f"(({state} % 1000003) / 1000003)"


def build_quest_sql(
    row_count: int, basket_size: int, item_count: int, skew: float, seed: int
) -> str:
    """Generate about `row_count` rows in the style of IBM's Quest generator.

    A basket is the union of several patterns, with some items dropped at random. `skew` controls
    the item distribution of the patterns: 1 is uniform, and 3 is heavily skewed.
    """
    uniform = functools.partial(_build_uniform_sql, seed)
    max_length = 2 * MEAN_PATTERN_LENGTH - 1
    max_draws = 2 * round(basket_size / (MEAN_PATTERN_LENGTH * ITEM_RETENTION_RATE)) - 1
    return f"""
        WITH patterns AS (
          SELECT pattern, item_index,
            floor({item_count} * pow({uniform("1", "pattern", "item_index")}, {skew})) AS item
          FROM range({PATTERN_COUNT}) p(pattern), range({max_length}) q(item_index)
          WHERE item_index < {uniform("2", "pattern")} * {max_length}
        ),
        draws AS (
          SELECT tid,
            floor({PATTERN_COUNT} * pow({uniform("3", "tid", "draw")}, 2))::BIGINT AS pattern
          FROM range({row_count // basket_size}) b(tid), range({max_draws}) d(draw)
          WHERE draw < {uniform("4", "tid")} * {max_draws}
        )
        SELECT tid::INTEGER AS tid, item::INTEGER AS item
        FROM draws JOIN patterns USING (pattern)
        WHERE {uniform("5", "tid", "pattern", "item_index")} < {ITEM_RETENTION_RATE}
        GROUP BY ALL
        ORDER BY tid
    """


def build_survey_sql(
    record_count: int, column_count: int, max_cardinality: int, skew: float, seed: int
) -> str:
    """Generate a categorical table whose columns have 2 to `max_cardinality` distinct values.

    A record belongs to one of 40 latent classes. A cell has the class's value with probability 0.5.
    """
    uniform = functools.partial(_build_uniform_sql, seed)
    latent_class = f"floor(40 * pow({uniform('1', 'tid')}, 2))::BIGINT"
    draw = f"""CASE WHEN {uniform("2", "tid", "column_index")} < 0.5
        THEN {uniform("3", latent_class, "column_index")}
        ELSE {uniform("4", "tid", "column_index")} END"""
    cardinality = f"floor(2 + {max_cardinality - 1} * pow({uniform('5', 'column_index')}, 2))"
    value = f"floor({cardinality} * pow({draw}, {skew}))"
    return f"""
        SELECT tid::INTEGER AS tid, (column_index * {max_cardinality} + {value})::INTEGER AS item
        FROM (SELECT range // {column_count} AS tid, range % {column_count} AS column_index
          FROM range({record_count * column_count}))
    """


def build_basket_resampling_sql(source_sql: str, basket_count: int) -> str:
    """Generate baskets that have 80% of the items of a random source basket and 20% of another.

    `source_sql` selects (tid, item) rows.
    """
    uniform = functools.partial(_build_uniform_sql, basket_count)
    return f"""
        WITH baskets AS (
          SELECT row_number() OVER (ORDER BY tid) - 1 AS basket_index, list(DISTINCT item) AS items
          FROM ({source_sql}) GROUP BY tid
        ),
        draws AS (
          SELECT tid, draw, share,
            floor((SELECT count(*) FROM baskets) * {uniform("1", "tid", "draw")}) AS basket_index
          FROM range({basket_count}) b(tid), (VALUES (0, 0.8), (1, 0.2)) d(draw, share)
        )
        SELECT DISTINCT tid::INTEGER AS tid, item
        FROM (SELECT tid, draw, share, unnest(items) AS item
          FROM draws JOIN baskets USING (basket_index))
        WHERE {uniform("2", "tid", "draw", "hash(item) % 1000003")} < share
        ORDER BY tid
    """


def build_resampling_sql(
    source_sql: str, record_count: int, column_count: int, source_record_count: int
) -> str:
    """Generate copies of random source records. A cell comes from another with probability 0.1.

    `source_sql` selects one list `items` per source record, in column order.
    """
    uniform = functools.partial(_build_uniform_sql, record_count)
    draw = f"""CASE WHEN {uniform("1", "tid", "column_index")} < 0.1
        THEN {uniform("2", "tid", "column_index")}
        ELSE {uniform("3", "tid")} END"""
    return f"""
        SELECT tid::INTEGER AS tid, item
        FROM (SELECT range // {column_count} AS tid, range % {column_count} AS column_index
          FROM range({record_count * column_count}))
        JOIN (
          SELECT unnest(items) AS item,
            record_index * {column_count} + unnest(range({column_count})) AS cell_index
          FROM (SELECT items, row_number() OVER () - 1 AS record_index FROM ({source_sql}))
        ) ON cell_index
          = floor({source_record_count} * {draw})::BIGINT * {column_count} + column_index
        ORDER BY tid
    """

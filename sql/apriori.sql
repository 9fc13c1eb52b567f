-- Association rules in plain SQL, for DuckDB 1.5 and later.
--
--   .read apriori.sql
--   FROM apriori_itemsets('sales', min_count := 20);
--   FROM apriori_rules('orders.parquet', tid := 'order_id', item := 'sku',
--                      min_support := 0.01, min_confidence := 0.3);
--   FROM apriori_score('saved_rules', 'new_sales');
--   FROM apriori_recommend('saved_rules', 'carts', k := 3);
--
-- A source is the name of a table, view, CTE or file with a row per (tid, item).
-- The macros last for the session, and leave nothing in the database.
--
-- Generated from the step files under sql/ by `apriori-sql macros`. Edit those, not this.

CREATE OR REPLACE TEMP MACRO apriori_mine(
  source,
  part,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  containing := NULL,
  across := NULL,
  "within" := NULL,
  target := NULL,
  kind := 'frequent',
  label := NULL,
  value := NULL,
  strategy := 'auto',
  counter := 'auto',
  max_itemsets := 5000000,
  min_confidence := NULL,
  min_lift := NULL,
  min_improvement := NULL,
  alpha := NULL,
  productive := FALSE,
  non_redundant := FALSE,
  max_consequent := NULL,
  antecedent_in := NULL,
  consequent_in := NULL,
  measures := NULL,
  max_rules := 20000000,
  baseline := NULL
) AS TABLE
WITH "apriori: lines of the source" AS MATERIALIZED (
SELECT * FROM query(CASE
  WHEN max_basket_size IS NOT NULL AND NOT coalesce(TRY_CAST(max_basket_size AS DOUBLE) >= 1 AND TRY_CAST(max_basket_size AS DOUBLE) % 1 = 0, False)
    THEN error('max_basket_size must be a whole number from 1 up, not ' || CAST(max_basket_size AS VARCHAR) || '.')
  WHEN min_support IS NOT NULL AND NOT coalesce(TRY_CAST(min_support AS DOUBLE) > 0 AND TRY_CAST(min_support AS DOUBLE) <= 1, False)
    THEN error('min_support must be a fraction above 0 and at most 1, not ' || CAST(min_support AS VARCHAR) || '. For a number of baskets use min_count.')
  WHEN min_count IS NOT NULL AND NOT coalesce(TRY_CAST(min_count AS DOUBLE) >= 1 AND TRY_CAST(min_count AS DOUBLE) % 1 = 0, False)
    THEN error('min_count must be a whole number from 1 up, not ' || CAST(min_count AS VARCHAR) || '. For a fraction of the baskets use min_support.')
  WHEN min_length IS NOT NULL AND NOT coalesce(TRY_CAST(min_length AS DOUBLE) >= 1 AND TRY_CAST(min_length AS DOUBLE) % 1 = 0, False)
    THEN error('min_length must be a whole number from 1 up, not ' || CAST(min_length AS VARCHAR) || '.')
  WHEN max_length IS NOT NULL AND NOT coalesce(TRY_CAST(max_length AS DOUBLE) >= 1 AND TRY_CAST(max_length AS DOUBLE) % 1 = 0, False)
    THEN error('max_length must be a whole number from 1 up, not ' || CAST(max_length AS VARCHAR) || '.')
  WHEN kind IS NOT NULL AND NOT coalesce(kind IN ('frequent', 'closed', 'maximal', 'generators'), False)
    THEN error('kind must be one of ''frequent'', ''closed'', ''maximal'', ''generators'', not ' || CAST(kind AS VARCHAR) || '.')
  WHEN strategy IS NOT NULL AND NOT coalesce(strategy IN ('auto', 'dense', 'sparse'), False)
    THEN error('strategy must be one of ''auto'', ''dense'', ''sparse'', not ' || CAST(strategy AS VARCHAR) || '.')
  WHEN counter IS NOT NULL AND NOT coalesce(counter IN ('auto', 'covers', 'projection'), False)
    THEN error('counter must be one of ''auto'', ''covers'', ''projection'', not ' || CAST(counter AS VARCHAR) || '.')
  WHEN max_itemsets IS NOT NULL AND NOT coalesce(TRY_CAST(max_itemsets AS DOUBLE) >= 1 AND TRY_CAST(max_itemsets AS DOUBLE) % 1 = 0, False)
    THEN error('max_itemsets must be a whole number from 1 up, not ' || CAST(max_itemsets AS VARCHAR) || '.')
  WHEN min_confidence IS NOT NULL AND NOT coalesce(TRY_CAST(min_confidence AS DOUBLE) >= 0 AND TRY_CAST(min_confidence AS DOUBLE) <= 1, False)
    THEN error('min_confidence must be a fraction from 0 to 1, not ' || CAST(min_confidence AS VARCHAR) || '.')
  WHEN min_lift IS NOT NULL AND NOT coalesce(TRY_CAST(min_lift AS DOUBLE) >= 0 AND isfinite(TRY_CAST(min_lift AS DOUBLE)), False)
    THEN error('min_lift must be a number from 0 up, not ' || CAST(min_lift AS VARCHAR) || '.')
  WHEN min_improvement IS NOT NULL AND NOT coalesce(TRY_CAST(min_improvement AS DOUBLE) >= 0 AND TRY_CAST(min_improvement AS DOUBLE) <= 1, False)
    THEN error('min_improvement must be a fraction from 0 to 1, not ' || CAST(min_improvement AS VARCHAR) || '.')
  WHEN alpha IS NOT NULL AND NOT coalesce(TRY_CAST(alpha AS DOUBLE) > 0 AND TRY_CAST(alpha AS DOUBLE) <= 1, False)
    THEN error('alpha must be a fraction above 0 and at most 1, not ' || CAST(alpha AS VARCHAR) || '.')
  WHEN max_consequent IS NOT NULL AND NOT coalesce(TRY_CAST(max_consequent AS DOUBLE) >= 1 AND TRY_CAST(max_consequent AS DOUBLE) % 1 = 0, False)
    THEN error('max_consequent must be a whole number from 1 up, not ' || CAST(max_consequent AS VARCHAR) || '.')
  WHEN measures IS NOT NULL AND NOT coalesce(list_bool_and([x IN ('support', 'confidence', 'lift', 'leverage', 'conviction', 'antecedent_support', 'consequent_support', 'zhangs_metric', 'jaccard', 'certainty', 'kulczynski', 'all_confidence', 'max_confidence', 'cosine', 'imbalance', 'phi', 'chi_squared', 'odds_ratio', 'yule_q', 'yule_y', 'kappa', 'added_value', 'relative_risk', 'laplace', 'gini', 'j_measure', 'mutual_information', 'log_likelihood', 'rule_power_factor', 'improvement', 'p_value') FOR x IN (CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END)]), True)
    THEN error('measures must be one of ''support'', ''confidence'', ''lift'', ''leverage'', ''conviction'', ''antecedent_support'', ''consequent_support'', ''zhangs_metric'', ''jaccard'', ''certainty'', ''kulczynski'', ''all_confidence'', ''max_confidence'', ''cosine'', ''imbalance'', ''phi'', ''chi_squared'', ''odds_ratio'', ''yule_q'', ''yule_y'', ''kappa'', ''added_value'', ''relative_risk'', ''laplace'', ''gini'', ''j_measure'', ''mutual_information'', ''log_likelihood'', ''rule_power_factor'', ''improvement'', ''p_value'', not ' || CAST(measures AS VARCHAR) || '.')
  WHEN max_rules IS NOT NULL AND NOT coalesce(TRY_CAST(max_rules AS DOUBLE) >= 1 AND TRY_CAST(max_rules AS DOUBLE) % 1 = 0, False)
    THEN error('max_rules must be a whole number from 1 up, not ' || CAST(max_rules AS VARCHAR) || '.')
  WHEN source IS NULL OR item IS NULL OR coalesce(CAST(tid AS VARCHAR), '[]') = '[]'
    THEN error('source, tid and item must each have a name.')
  WHEN regexp_matches(source, '(?i)\.(nd)?jsonl?(\.gz)?$')
    THEN error('Read JSON in a view or CTE, so that its items stay text: FROM read_json(file, columns = {tid: ''VARCHAR'', item: ''VARCHAR''}).')
  WHEN min_support IS NULL AND min_count IS NULL
    THEN error('Give a threshold, such as min_support := 0.01 or min_count := 20.')
  WHEN min_length > max_length
    THEN error('min_length is above max_length.')
  WHEN (part IN ('compare', 'compare_itemsets')) AND "by" IS NULL
    THEN error('Name the groups to compare, as in "by" := ''store''.')
  WHEN len((CASE WHEN baseline IS NULL OR typeof(baseline) LIKE '%]' THEN TRY_CAST(CAST(baseline AS VARCHAR) AS VARCHAR[]) ELSE [CAST(baseline AS VARCHAR)] END)) <> len((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END))
    THEN error('baseline needs a value for each column of by.')
  ELSE 'SELECT '
    || coalesce('struct_pack(' || array_to_string(['"' || replace(regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1'), '"', '""') || '"' || ' := ' || CASE WHEN regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$') THEN '(' || regexp_extract(c, '(?s)^\s*(\w+)\s*=(.*)$', 2) || ')' ELSE replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') END FOR c IN CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')', '0') || ' AS group_key' || ', '
    || CASE WHEN len((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)) = 1 THEN replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)[1], '"', '""') || '"')
      ELSE 'CASE WHEN ' || array_to_string([replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') || ' IS NOT NULL' FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)], ' AND ') || ' THEN ' || 'struct_pack(' || array_to_string(['"' || replace(c, '"', '""') || '"' || ' := ' || replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') FOR c IN CAST((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')' || ' END' END || ' AS tid' || ', '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"')) || ' AS item' || ', '
    || coalesce('(' || CAST(weight AS VARCHAR) || chr(10) || ')', 'CAST(1 AS TINYINT)') || ' AS weight' || ', '
    || coalesce('(' || CAST(value AS VARCHAR) || chr(10) || ')', 'CAST(NULL AS TINYINT)') || ' AS value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS within_value'
    || ' FROM (SELECT *' || CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN '' ELSE concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"') END || CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || CASE WHEN coalesce(CAST(weight AS VARCHAR), CAST(value AS VARCHAR), NULL) IS NULL AND [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')] = coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) THEN 'all_varchar = true' ELSE 'sample_size = -1, auto_type_candidates = [''BIGINT'', ''DOUBLE'', ''DATE'', ''VARCHAR''], dateformat = ''%Y-%m-%d'', types = {' || array_to_string(['"' || replace(c, '"', '""') || '"' || ': ''VARCHAR''' FOR c IN list_distinct([lower(c) FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) || [item, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(label AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(across AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST("within" AS VARCHAR) END] || [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')]])], ', ') || '}' END || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ')' END || ') AS source'
END)
),
"apriori: the catalog" AS MATERIALIZED (
SELECT * FROM query(CASE WHEN catalog IS NULL THEN 'SELECT CAST(NULL AS VARCHAR) AS item, CAST(NULL AS VARCHAR) AS label_value, CAST(NULL AS VARCHAR) AS across_value, CAST(NULL AS VARCHAR) AS within_value WHERE FALSE'
  ELSE 'SELECT '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', 'CAST(' || replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"') || ' AS VARCHAR)') || ' AS item' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS within_value'
    || ' FROM (SELECT *, #1 AS ' || '"' || replace(item, '"', '""') || '"' || concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"') || CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ')' END || ') AS source' END)
),
"apriori: the taxonomy" AS MATERIALIZED (
SELECT * FROM query('SELECT *' || '' || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ')' END)
),
apriori_1_total_row AS MATERIALIZED (
-- At most one row: the tid of a line with no item that a spreadsheet added to sum up others.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid
FROM "apriori: lines of the source" AS basket_items
WHERE
  basket_items.item IS NULL
  AND REGEXP_MATCHES(CAST(basket_items.tid AS TEXT), '(?i)\b(sub)?totals?\b')
LIMIT 1
),
apriori_2_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM "apriori: lines of the source" AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_1_total_row) > 0) THEN error(format('The source has a row {} with no item, which looks like a total and would count as a basket; delete it, or leave it out in a view.', to_json((SELECT t.tid FROM apriori_1_total_row AS t)))) ELSE TRUE END
),
apriori_3_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_4_bad_weight AS MATERIALIZED (
-- At most one row: a basket whose rows do not agree on one whole number, 0 or more.
-- The cap keeps the sum of all weights exact.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid,
  CASE WHEN COUNT(basket_items.weight) = COUNT(*) THEN MIN(basket_items.weight) END AS lowest,
  MAX(basket_items.weight) AS highest
FROM apriori_3_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(basket_items.weight) < COUNT(*)
  OR MIN(basket_items.weight) <> MAX(basket_items.weight)
  OR NOT MAX(basket_items.weight) BETWEEN 0 AND 1e12
  OR MAX(basket_items.weight) <> FLOOR(MAX(basket_items.weight))
LIMIT 1
),
apriori_5_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_3_choice AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_4_bad_weight) > 0) THEN error(format('weight must give each basket one whole number, from 0 to a trillion, but not so for basket {}.', to_json((SELECT t.tid FROM apriori_4_bad_weight AS t)))) ELSE TRUE END
),
apriori_6_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_7_ancestry AS MATERIALIZED (
-- A row per member of a lineage and ancestor above it. A lineage is a row of the taxonomy
-- with its empty cells left out; an ancestor reads column=value.
WITH cells AS (
  SELECT
    list_transform(source.cells, lambda text, place: CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END) ELSE CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END END) AS names
  FROM (SELECT list_value(UNPACK(alias(COLUMNS(*)))) AS names, list_value(UNPACK(CAST(COLUMNS(*) AS VARCHAR))) AS cells FROM "apriori: the taxonomy") AS source
), lineages AS (
  SELECT
    LIST_FILTER(cells.names, LAMBDA name : NOT name IS NULL) AS names
  FROM cells
  WHERE
    NOT cells.names[1] IS NULL
), members AS (
  SELECT
    lineages.names,
    UNNEST(GENERATE_SERIES(1, ARRAY_LENGTH(lineages.names, 1))) AS place
  FROM lineages
), pairs AS (
  SELECT
    members.*,
    UNNEST(GENERATE_SERIES(members.place + 1, ARRAY_LENGTH(members.names, 1))) AS above
  FROM members
)
SELECT DISTINCT
  pairs.names[pairs.place] AS item,
  pairs.place = 1 AS is_leaf,
  pairs.names[pairs.above] AS ancestor
FROM pairs
),
apriori_8_view AS NOT MATERIALIZED (
-- The lines of the baskets that count at all.
SELECT
  basket_items.*
FROM apriori_6_choice AS basket_items
WHERE
  basket_items.weight > 0
),
apriori_9_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_10_large_baskets AS MATERIALIZED (
-- A row per basket with more distinct items than max_basket_size.
SELECT
  basket_items.group_key,
  basket_items.tid
FROM apriori_9_choice AS basket_items
WHERE
  NOT CAST(max_basket_size AS BIGINT) IS NULL AND NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(DISTINCT basket_items.item) > CAST(max_basket_size AS BIGINT)
),
apriori_11_view AS NOT MATERIALIZED (
-- The lines of all other baskets.
SELECT
  basket_items.*
FROM apriori_9_choice AS basket_items
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_10_large_baskets AS large
    WHERE
      large.group_key = basket_items.group_key AND large.tid = basket_items.tid
  )
),
apriori_12_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_11_view' WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_13_view AS NOT MATERIALIZED (
-- The lines of the baskets that hold an item which reads target=value.
SELECT
  basket_items.*
FROM apriori_12_choice AS basket_items
WHERE
  EXISTS(
    SELECT
      1
    FROM apriori_12_choice AS marked
    WHERE
      marked.group_key = basket_items.group_key
      AND marked.tid = basket_items.tid
      AND STARTS_WITH(LOWER(CAST(marked.item AS TEXT)), LOWER(CAST(target AS VARCHAR)) || '=')
  )
),
apriori_14_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (target IS NOT NULL) THEN 'apriori_13_view' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_11_view' WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_15_union AS MATERIALIZED (
SELECT * FROM apriori_13_view AS stored
),
apriori_16_union AS MATERIALIZED (
SELECT * FROM apriori_11_view AS stored
),
apriori_17_union AS MATERIALIZED (
SELECT * FROM apriori_8_view AS stored
),
apriori_18_union AS MATERIALIZED (
SELECT * FROM apriori_5_view AS stored
),
apriori_19_union AS MATERIALIZED (
SELECT * FROM apriori_2_view AS stored
),
apriori_20_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (target IS NOT NULL) THEN 'apriori_15_union' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_16_union' WHEN (weight IS NOT NULL) THEN 'apriori_17_union' WHEN (weight IS NOT NULL) THEN 'apriori_18_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_19_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_21_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.label_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_20_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.label_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.label_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.label_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.label_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.label_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_22_ancestor_lines AS MATERIALIZED (
-- Each line with its item as text, and once more for each ancestor of the item.
-- An excluded item brings no ancestors.
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, CAST(basket_items.item AS VARCHAR) AS item
FROM apriori_20_choice AS basket_items
UNION ALL
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, ancestry.ancestor
FROM apriori_20_choice AS basket_items
JOIN apriori_7_ancestry AS ancestry
  ON ancestry.item = CAST(basket_items.item AS TEXT) AND ancestry.is_leaf
WHERE
  NOT COALESCE(ARRAY_CONTAINS([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ancestry.item), FALSE)
),
apriori_23_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_22_ancestor_lines' WHEN (target IS NOT NULL) THEN 'apriori_15_union' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_16_union' WHEN (weight IS NOT NULL) THEN 'apriori_17_union' WHEN (weight IS NOT NULL) THEN 'apriori_18_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_19_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_24_view AS NOT MATERIALIZED (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_23_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
),
apriori_25_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_23_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
) AS item_counts
LEFT JOIN apriori_21_attribute AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_26_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_25_view' WHEN TRUE THEN 'apriori_24_view' END)
),
apriori_27_roles AS MATERIALIZED (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN antecedent_in IS NULL OR typeof(antecedent_in) LIKE '%]' THEN TRY_CAST(CAST(antecedent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(antecedent_in AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(CAST(target AS VARCHAR) AS TEXT)) || '=') AS is_target
  FROM apriori_26_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] && named.names, TRUE) AS is_wanted,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN antecedent_in IS NULL OR typeof(antecedent_in) LIKE '%]' THEN TRY_CAST(CAST(antecedent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(antecedent_in AS VARCHAR)] END)] && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    THEN allowed.is_wanted
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] IS NULL OR NOT CAST(target AS VARCHAR) IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
),
apriori_28_baskets AS MATERIALIZED (
-- A row per basket, with its number of lines and the number of times that it counts.
SELECT
  basket_items.group_key AS group_key,
  basket_items.tid,
  CAST(COUNT(basket_items.item) AS INT) AS size,
  CASE
    WHEN (weight IS NOT NULL)
    THEN MAX(CAST(basket_items.weight AS BIGINT))
    ELSE CAST(1 AS TINYINT)
  END AS weight
FROM apriori_20_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.tid
),
apriori_29_groups AS MATERIALIZED (
-- A row per group (one in all, unless grouped): the empty itemset at the root of its tree.
-- min_count is the least count that passes count / baskets >= min_support as a double
-- division. The product can be off by one, so the counts around it are tried.
WITH sizes AS (
  SELECT
    baskets.group_key,
    CAST(SUM(baskets.weight) AS BIGINT) AS basket_count,
    CAST(CEIL(CAST(SUM(baskets.weight) AS DOUBLE) * COALESCE(CAST(CAST(min_support AS VARCHAR) AS DOUBLE), 0)) AS BIGINT) AS guess
  FROM apriori_28_baskets AS baskets
  GROUP BY
    baskets.group_key
)
SELECT
  CAST(-ROW_NUMBER() OVER (ORDER BY sizes.group_key ASC) AS INT) AS id,
  sizes.group_key,
  sizes.basket_count,
  GREATEST(
    COALESCE(CAST(min_count AS BIGINT), 1),
    CASE
      WHEN CAST(sizes.guess - 1 AS DOUBLE) / sizes.basket_count >= CAST(CAST(min_support AS VARCHAR) AS DOUBLE)
      THEN sizes.guess - 1
      WHEN CAST(sizes.guess AS DOUBLE) / sizes.basket_count < CAST(CAST(min_support AS VARCHAR) AS DOUBLE)
      THEN sizes.guess + 1
      ELSE sizes.guess
    END
  ) AS min_count
FROM sizes
),
apriori_30_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.across_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_20_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.across_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.across_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.across_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.across_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.across_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_31_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.within_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_20_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.within_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.within_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.within_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.within_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.within_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_32_view AS NOT MATERIALIZED (
-- The groups, with no threshold under the floor.
SELECT
  groups.id,
  groups.group_key,
  groups.basket_count,
  GREATEST(groups.min_count, (CASE WHEN (min_count IS NOT NULL) THEN 1 ELSE (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 1 END) END)) AS min_count
FROM apriori_29_groups AS groups
),
apriori_33_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part IN ('compare', 'compare_itemsets')) THEN 'apriori_32_view' WHEN TRUE THEN 'apriori_29_groups' END)
),
apriori_34_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_23_choice AS guarded
WHERE
  FALSE
),
apriori_35_lines AS MATERIALIZED (
-- The lines of the baskets that hold a required item.
-- No other basket holds a result, so its count is the same here.
WITH required AS (
  SELECT
    basket_items.group_key,
    basket_items.tid
  FROM apriori_23_choice AS basket_items
  WHERE
    basket_items.item IN (
      SELECT
        item_counts.item
      FROM apriori_27_roles AS item_counts
      WHERE
        item_counts.is_required
    )
)
SELECT
  basket_items.*
FROM apriori_23_choice AS basket_items
WHERE
  EXISTS(
    SELECT
      1
    FROM required
    WHERE
      required.group_key = basket_items.group_key AND required.tid = basket_items.tid
  )
),
apriori_36_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_35_lines' WHEN TRUE THEN 'apriori_34_view' END)
),
apriori_37_is_worth_it AS MATERIALIZED (
-- One row: whether to search only those baskets. The other itemsets that rules need must then be
-- counted again by covers, which pays if few lines are left and the items are too many to project.
SELECT
  (SELECT count(*) FROM apriori_36_choice) <= CAST('0.5' AS DOUBLE) * (SELECT count(*) FROM apriori_23_choice)
  AND (
    SELECT
      COUNT(DISTINCT item_counts.item)
    FROM apriori_27_roles AS item_counts
  ) > 189 AS narrows
),
apriori_38_union AS MATERIALIZED (
SELECT * FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_36_choice AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS part UNION ALL SELECT * FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_23_choice AS guarded
WHERE
  (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))
) AS part
),
apriori_39_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL)))))) THEN 'apriori_38_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_22_ancestor_lines' WHEN (target IS NOT NULL) THEN 'apriori_15_union' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_16_union' WHEN (weight IS NOT NULL) THEN 'apriori_17_union' WHEN (weight IS NOT NULL) THEN 'apriori_18_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_19_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_40_view AS NOT MATERIALIZED (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_39_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
),
apriori_41_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_39_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
) AS item_counts
LEFT JOIN apriori_21_attribute AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_42_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'apriori_41_view' WHEN TRUE THEN 'apriori_40_view' END)
),
apriori_43_roles AS MATERIALIZED (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN antecedent_in IS NULL OR typeof(antecedent_in) LIKE '%]' THEN TRY_CAST(CAST(antecedent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(antecedent_in AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(CAST(target AS VARCHAR) AS TEXT)) || '=') AS is_target
  FROM apriori_42_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] && named.names, TRUE) AS is_wanted,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN antecedent_in IS NULL OR typeof(antecedent_in) LIKE '%]' THEN TRY_CAST(CAST(antecedent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(antecedent_in AS VARCHAR)] END)] && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    THEN allowed.is_wanted
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] IS NULL OR NOT CAST(target AS VARCHAR) IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
),
apriori_44_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL)))))) THEN 'apriori_43_roles' WHEN TRUE THEN 'apriori_27_roles' END)
),
apriori_45_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_44_choice AS item_counts
  JOIN apriori_33_choice AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT (((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL)))) AND (NOT ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal'))))
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_46_relatives AS MATERIALIZED (
-- A row per item and ancestor of it, as ids in order.
SELECT
  LEAST(a.id, b.id) AS earlier,
  GREATEST(a.id, b.id) AS item
FROM apriori_7_ancestry AS ancestry
JOIN apriori_45_items AS a
  ON a.item = ancestry.item
LEFT JOIN apriori_45_items AS b
  ON b.item = ancestry.ancestor AND b.group_id = a.group_id
),
apriori_47_categories AS MATERIALIZED (
-- A row per item that has a value in the column of `across` or `within`.
SELECT
  items.id,
  attribute.value AS category
FROM apriori_45_items AS items
JOIN apriori_30_attribute AS attribute
  ON attribute.item = CAST(items.item AS TEXT)
),
apriori_48_categories AS MATERIALIZED (
-- A row per item that has a value in the column of `across` or `within`.
SELECT
  items.id,
  attribute.value AS category
FROM apriori_45_items AS items
JOIN apriori_31_attribute AS attribute
  ON attribute.item = CAST(items.item AS TEXT)
),
apriori_49_width AS MATERIALIZED (
-- One row: the most items that a group has, and whether to project the baskets from the start.
-- That pays unless the lines are so few that a cover is a row or two, or the baskets so varied that
-- few would ever merge: then a basket's entropy far passes the bits that it takes to number it.
-- Long masks cost more, so they have to merge better.
WITH shares AS (
  SELECT
    items.group_id,
    items.bit,
    items.row_count,
    groups.basket_count,
    CASE
      WHEN items.row_count < groups.basket_count
      THEN CAST(items.row_count AS DOUBLE) / groups.basket_count
    END AS p
  FROM apriori_45_items AS items
  JOIN apriori_33_choice AS groups
    ON groups.id = items.group_id
), shapes AS (
  SELECT
    MAX(shares.bit) + 1 AS width,
    SUM(shares.row_count) AS row_count,
    COALESCE(
      -SUM(shares.p * LN(shares.p) + (
        1 - shares.p
      ) * LN(1 - shares.p)) / LN(MAX(shares.basket_count) + 1),
      0
    ) * GREATEST((
      MAX(shares.bit) + 1
    ) / 100.0, 1) AS variety
  FROM shares
  GROUP BY
    shares.group_id
)
SELECT
  COALESCE(MAX(shapes.width), 0) AS width,
  COALESCE(
    coalesce(CAST(strategy AS VARCHAR), 'auto') <> 'sparse'
    AND MAX(shapes.width) <= 189
    AND (
      coalesce(CAST(counter AS VARCHAR), 'auto') = 'projection'
      OR coalesce(CAST(counter AS VARCHAR), 'auto') = 'auto'
      AND MAX(shapes.width) <= 252
      AND AVG(shapes.row_count) >= 50000
      AND SUM(shapes.variety * shapes.row_count) <= CAST('4.0' AS DOUBLE) * SUM(shapes.row_count)
    ),
    FALSE
  ) AS uses_projection
FROM shapes
),
apriori_50_roots AS MATERIALIZED (
-- The projection on each group's empty itemset: a row per distinct set of items in its baskets.
SELECT
  groups.id,
  CAST(SUM(baskets.weight) AS BIGINT) AS weight,
  baskets.mask_0,
  baskets.mask_1,
  baskets.mask_2
FROM (
-- A row per basket, as in encode/baskets.sql, with a mask of its items that have a bit.
-- Setting a bit twice changes nothing, so lines may repeat.
SELECT
  basket_items.group_key AS group_key,
  basket_items.tid,
  CAST(COUNT(basket_items.item) AS INT) AS size,
  CASE
    WHEN (weight IS NOT NULL)
    THEN MAX(CAST(basket_items.weight AS BIGINT))
    ELSE CAST(1 AS TINYINT)
  END AS weight,
  COALESCE(BIT_OR(bits.bit_0), 0) AS mask_0,
  COALESCE(BIT_OR(bits.bit_1), 0) AS mask_1,
  COALESCE(BIT_OR(bits.bit_2), 0) AS mask_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_39_choice AS guarded
WHERE
  (SELECT t.uses_projection FROM apriori_49_width AS t)
) AS basket_items
LEFT JOIN (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_45_items AS numbered
) AS bits
  ON bits.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR bits.group_key = basket_items.group_key
  )
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.tid
) AS baskets
JOIN apriori_33_choice AS groups
  ON NOT ("by" IS NOT NULL) OR groups.group_key = baskets.group_key
GROUP BY
  groups.id,
  baskets.mask_0,
  baskets.mask_1,
  baskets.mask_2
),
apriori_51_view AS NOT MATERIALIZED (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- COUNT. A row per candidate, with the weight of all its remainders.
SELECT
  remainders.id,
  CAST(SUM(remainders.weight) AS BIGINT) AS count
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset and distinct chunk of its masks. To count, the rest of a mask is not needed.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  CAST(0 AS BIGINT) AS mask_0,
  CAST(0 AS BIGINT) AS mask_1,
  CAST(0 AS BIGINT) AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM apriori_50_roots AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- A row per item, as a candidate that extends the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  items.bit
FROM apriori_45_items AS items
) AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
GROUP BY
  remainders.id
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
),
apriori_52_view AS NOT MATERIALIZED (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- COUNT. A row per candidate, with the weight of all its remainders.
SELECT
  remainders.id,
  CAST(SUM(remainders.weight) AS BIGINT) AS count
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset and distinct chunk of its masks. To count, the rest of a mask is not needed.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  CAST(0 AS BIGINT) AS mask_0,
  CAST(0 AS BIGINT) AS mask_1,
  CAST(0 AS BIGINT) AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM apriori_50_roots AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- A row per item, as a candidate that extends the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  items.bit
FROM apriori_45_items AS items
) AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
GROUP BY
  remainders.id
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_46_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
),
apriori_53_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_52_view' WHEN TRUE THEN 'apriori_51_view' END)
),
apriori_54_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_53_choice AS found
LEFT JOIN apriori_47_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_47_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_55_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_54_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_52_view' WHEN TRUE THEN 'apriori_51_view' END)
),
apriori_56_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_55_choice AS found
LEFT JOIN apriori_48_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_48_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_57_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_56_view' WHEN (across IS NOT NULL) THEN 'apriori_54_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_52_view' WHEN TRUE THEN 'apriori_51_view' END)
),
apriori_58_view AS NOT MATERIALIZED (
-- The itemsets found, less those that no result needs. A result holds a required item, and those
-- come last. So an itemset can be part of one only if its parent has a required extension.
-- A required item is never a perfect extension, since it has to stay in its family.
WITH marked AS (
  SELECT
    found.*,
    items.is_required AND (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))) AS is_required
  FROM apriori_57_choice AS found
  JOIN apriori_45_items AS items
    ON items.id = found.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE
  NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))))
  OR marked.parent IN (
    SELECT
      marked.parent
    FROM marked
    WHERE
      marked.is_required
  )
),
apriori_59_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_58_view' WHEN ("within" IS NOT NULL) THEN 'apriori_56_view' WHEN (across IS NOT NULL) THEN 'apriori_54_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_52_view' WHEN TRUE THEN 'apriori_51_view' END)
),
apriori_60_union AS MATERIALIZED (
SELECT * FROM apriori_58_view AS stored
),
apriori_61_union AS MATERIALIZED (
SELECT * FROM apriori_56_view AS stored
),
apriori_62_union AS MATERIALIZED (
SELECT * FROM apriori_54_view AS stored
),
apriori_63_union AS MATERIALIZED (
SELECT * FROM apriori_52_view AS stored
),
apriori_64_union AS MATERIALIZED (
SELECT * FROM apriori_51_view AS stored
),
apriori_65_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_60_union' WHEN ("within" IS NOT NULL) THEN 'apriori_61_union' WHEN (across IS NOT NULL) THEN 'apriori_62_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_63_union' WHEN TRUE THEN 'apriori_64_union' END)
),
apriori_66_restrict AS MATERIALIZED (
-- The projection on the parents of a level, with only the items that extend them frequently.
-- Baskets that differed in other items merge. One with a single item left holds no candidate.
WITH families AS (
  SELECT
    bits.parent,
    BIT_OR(bits.bit_0) AS members_0,
    BIT_OR(bits.bit_1) AS members_1,
    BIT_OR(bits.bit_2) AS members_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_65_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1)
) AS numbered
) AS bits
  WHERE
    NOT bits.is_extension
  GROUP BY
    bits.parent
  HAVING
    COUNT(*) > 1
)
SELECT
  projected.id,
  CAST(SUM(projected.weight) AS BIGINT) AS weight,
  projected.mask_0 & families.members_0 AS mask_0,
  projected.mask_1 & families.members_1 AS mask_1,
  projected.mask_2 & families.members_2 AS mask_2
FROM apriori_50_roots AS projected
JOIN families
  ON families.parent = projected.id
WHERE
  (
    (
      CAST(BIT_COUNT(projected.mask_0 & families.members_0) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_1 & families.members_1) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_2 & families.members_2) AS INT)
    )
  ) > 1
GROUP BY
  projected.id,
  projected.mask_0 & families.members_0,
  projected.mask_1 & families.members_1,
  projected.mask_2 & families.members_2
),
apriori_67_nonempty AS MATERIALIZED (
-- The remainders that hold an item. An itemset may have one twice.
SELECT
  remainders.id,
  remainders.weight,
  remainders.mask_0,
  remainders.mask_1,
  remainders.mask_2
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset, chunk and distinct mask up to that chunk's end, which is all that its bits'
-- remainders hold. Merging here takes half the rows that merging the remainders would.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  chunks.mask_0 & chunks.up_to_0 AS mask_0,
  chunks.mask_1 & chunks.up_to_1 AS mask_1,
  chunks.mask_2 & chunks.up_to_2 AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM apriori_66_restrict AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  chunks.mask_0 & chunks.up_to_0,
  chunks.mask_1 & chunks.up_to_1,
  chunks.mask_2 & chunks.up_to_2
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_65_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1)
) AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
WHERE
  COALESCE(
    (
      (
        remainders.mask_0
      ) | (
        remainders.mask_1
      ) | (
        remainders.mask_2
      )
    ),
    0
  ) <> 0
),
apriori_68_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_28_baskets AS guarded
WHERE
  (NOT (SELECT t.uses_projection FROM apriori_49_width AS t))
) AS baskets
),
apriori_69_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_39_choice AS guarded
WHERE
  (NOT (SELECT t.uses_projection FROM apriori_49_width AS t))
) AS basket_items
JOIN apriori_45_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_68_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_70_density AS MATERIALIZED (
-- One row: which start is cheaper, whether to merge baskets, and the sizes that both go by.
-- The dense start reads a word per 64 baskets for every pair of items. The sparse start lists
-- each pair once for every basket that holds it, at several times the cost of a word.
-- The dense start also has longer covers at every later level. How many is judged from the triples
-- that there would be if items met a little more often than by chance.
-- What merging identical baskets would leave is judged from one hash in sixteen.
-- Each part is read once, since Spark would compute it again for every reader.
WITH kinds AS (
  SELECT
    sizes.size,
    CASE WHEN (
      sizes.fingerprint & 15
    ) = 0 THEN sizes.fingerprint END AS sampled,
    COUNT(*) AS times,
    MAX(sizes.basket) AS last_basket
  FROM (
-- A row per basket, with its number of lines and a hash of its items.
SELECT
  basket_item_ids.basket,
  CAST(COUNT(*) AS DOUBLE) AS size,
  MAX(basket_item_ids.weight) AS weight,
  MAX(basket_item_ids.item) AS item,
  BIT_XOR(CAST(HASH(basket_item_ids.item) >> 1 AS BIGINT)) AS fingerprint
FROM apriori_69_basket_item_ids AS basket_item_ids
GROUP BY
  basket_item_ids.basket
) AS sizes
  GROUP BY
    sizes.size,
    CASE WHEN (
      sizes.fingerprint & 15
    ) = 0 THEN sizes.fingerprint END
), sparse AS (
  SELECT
    COALESCE(SUM(kinds.times * kinds.size * (
      kinds.size - 1
    ) / 2), 0) AS occurrences,
    COALESCE(SUM(kinds.times * kinds.size), 0) AS row_count,
    COALESCE(MAX(kinds.last_basket), 0) + 1 AS basket_count,
    COALESCE(MAX(kinds.size), 0) AS longest,
    16 * COALESCE(SUM(CASE WHEN NOT kinds.sampled IS NULL THEN kinds.size * kinds.size END), 0) AS merged_squares
  FROM kinds
), bands AS (
  SELECT
    items.group_id,
    FLOOR(3 * LN(items.row_count + 1)) AS band,
    CAST(COUNT(*) AS DOUBLE) AS items,
    LEAST(AVG(items.row_count) / (
      MIN(groups.basket_count) + 1
    ), 1) AS support,
    MIN(groups.basket_count) AS basket_count,
    MIN(groups.min_count) AS min_count
  FROM apriori_45_items AS items
  JOIN apriori_33_choice AS groups
    ON groups.id = items.group_id
  GROUP BY
    items.group_id,
    FLOOR(3 * LN(items.row_count + 1))
), families AS (
  SELECT
    a.items,
    a.support,
    a.basket_count,
    SUM(CASE WHEN b.band = a.band THEN (
      b.items - 1
    ) / 2 ELSE b.items END) AS later,
    SUM(
      CASE
        WHEN 1.5 * a.support * b.support * a.basket_count < a.min_count OR (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) <= 2
        THEN 0
        WHEN b.band = a.band
        THEN b.items / 2
        ELSE b.items
      END
    ) AS partners
  FROM bands AS a
  JOIN bands AS b
    ON b.group_id = a.group_id AND b.band >= a.band
  GROUP BY
    a.group_id,
    a.band,
    a.items,
    a.support,
    a.basket_count
)
SELECT
  CASE
    WHEN coalesce(CAST(strategy AS VARCHAR), 'auto') <> 'auto'
    THEN coalesce(CAST(strategy AS VARCHAR), 'auto') = 'sparse'
    WHEN coalesce(CAST(counter AS VARCHAR), 'auto') = 'projection'
    THEN TRUE
    ELSE COALESCE(
      SUM(
        families.items * (
          16 * families.later + LEAST(families.basket_count, sparse.basket_count) / 64 * (
            families.later + 2 * families.partners * families.partners * (
              1 - families.support
            )
          )
        )
      ),
      0
    ) > 3 * sparse.occurrences + 12 * sparse.row_count + 500000
  END AS is_sparse,
  TRUE
  AND sparse.row_count >= 200000
  AND sparse.merged_squares < CAST('0.4' AS DOUBLE) * (
    2 * sparse.occurrences + sparse.row_count
  ) AS is_repetitive,
  LEAST(COALESCE(SUM(families.items * families.later), 0), sparse.occurrences) AS distinct_pairs,
  sparse.occurrences,
  sparse.row_count,
  sparse.longest,
  sparse.basket_count,
  (
    SELECT
      COALESCE(MIN(groups.min_count), 1)
    FROM apriori_33_choice AS groups
  ) AS lowest_count,
  (
    SELECT
      COUNT(*) + 1
    FROM apriori_45_items AS items
  ) AS span
FROM sparse
LEFT JOIN families
  ON TRUE
GROUP BY
  sparse.occurrences,
  sparse.row_count,
  sparse.basket_count,
  sparse.longest,
  sparse.merged_squares
),
apriori_71_identical AS MATERIALIZED (
-- A row per set of identical baskets in one range: the first of them, and their total weight.
WITH described AS (
  SELECT
    basket_item_ids.basket,
    MAX(basket_item_ids.weight) AS weight,
    LIST_SORT(ARRAY_AGG(basket_item_ids.item), 'ASC') AS contents
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_69_basket_item_ids AS guarded
WHERE
  (SELECT t.is_repetitive FROM apriori_70_density AS t)
) AS basket_item_ids
  WHERE
    basket_item_ids.basket BETWEEN 0 AND 4611686018427387904
  GROUP BY
    basket_item_ids.basket
)
SELECT
  described.contents,
  MIN(described.basket) AS basket,
  CAST(SUM(described.weight) AS BIGINT) AS weight
FROM described
GROUP BY
  described.contents
),
apriori_72_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM (
-- A row per set of identical baskets, with the columns of encode/baskets.sql.
-- `tid` is the number of the one that stands for all.
SELECT
  0 AS group_key,
  MIN(identical.basket) AS tid,
  CAST(SUM(identical.weight) AS BIGINT) AS weight
FROM apriori_71_identical AS identical
GROUP BY
  identical.contents
) AS baskets
),
apriori_73_union AS MATERIALIZED (
SELECT * FROM (
-- The lines of those baskets, under their new numbers and weights.
SELECT
  baskets.basket AS basket,
  basket_item_ids.item,
  baskets.weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_69_basket_item_ids AS guarded
WHERE
  (SELECT t.is_repetitive FROM apriori_70_density AS t)
) AS basket_item_ids
JOIN apriori_72_numbered AS baskets
  ON baskets.tid = basket_item_ids.basket
) AS part UNION ALL SELECT * FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_69_basket_item_ids AS guarded
WHERE
  (NOT (SELECT t.is_repetitive FROM apriori_70_density AS t))
) AS part
),
apriori_74_long_baskets AS MATERIALIZED (
-- A row for each time that one of a group's longest baskets counts; their pairs are too many to
-- list. They are fewer than its min_count, so every frequent pair still occurs in another basket.
WITH ranked AS (
  SELECT
    sizes.basket,
    sizes.size,
    sizes.weight,
    groups.min_count,
    SUM(sizes.weight) OVER (
      PARTITION BY groups.id
      ORDER BY sizes.size DESC, sizes.basket ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS times
  FROM (
-- A row per basket, with its number of lines and a hash of its items.
SELECT
  basket_item_ids.basket,
  CAST(COUNT(*) AS DOUBLE) AS size,
  MAX(basket_item_ids.weight) AS weight,
  MAX(basket_item_ids.item) AS item,
  BIT_XOR(CAST(HASH(basket_item_ids.item) >> 1 AS BIGINT)) AS fingerprint
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_73_union AS guarded
WHERE
  (SELECT t.is_sparse FROM apriori_70_density AS t)
) AS guarded
WHERE
  (((SELECT t.occurrences FROM apriori_70_density AS t) > 2000000) AND ((SELECT t.longest FROM apriori_70_density AS t) > 64))
) AS basket_item_ids
GROUP BY
  basket_item_ids.basket
) AS sizes
  JOIN apriori_45_items AS items
    ON items.id = sizes.item
  JOIN apriori_33_choice AS groups
    ON groups.id = items.group_id
  WHERE
    sizes.size >= 64
), chosen AS (
  SELECT
    ranked.*,
    SUM(ranked.size * ranked.size / 2) OVER () AS occurrences
  FROM ranked
  WHERE
    ranked.times < ranked.min_count AND ranked.times <= 189
)
SELECT
  chosen.basket,
  UNNEST(
    GENERATE_SERIES(CAST(chosen.times - chosen.weight AS INT), CAST(chosen.times - 1 AS INT))
  ) AS bit
FROM chosen
WHERE
  chosen.occurrences >= CAST('0.2' AS DOUBLE) * (SELECT t.occurrences FROM apriori_70_density AS t)
),
apriori_75_long_items AS MATERIALIZED (
-- A row per item of a long basket and bit of that basket.
SELECT DISTINCT
  basket_item_ids.item,
  CAST(long_baskets.bit AS INT) AS bit,
  CAST(1 AS TINYINT) AS weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_73_union AS guarded
WHERE
  (SELECT t.is_sparse FROM apriori_70_density AS t)
) AS basket_item_ids
JOIN apriori_74_long_baskets AS long_baskets
  ON long_baskets.basket = basket_item_ids.basket
),
apriori_76_basket_lists AS MATERIALIZED (
-- A row per basket of one range, with its items in a list and repeats dropped.
WITH lists AS (
  SELECT
    basket_item_ids.basket,
    MAX(basket_item_ids.weight) AS weight,
    ARRAY_AGG(basket_item_ids.item) AS items
  FROM (
-- The lines of all other baskets.
SELECT
  basket_item_ids.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_73_union AS guarded
WHERE
  (SELECT t.is_sparse FROM apriori_70_density AS t)
) AS basket_item_ids
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_74_long_baskets AS long_baskets
    WHERE
      long_baskets.basket = basket_item_ids.basket
  )
) AS basket_item_ids
  WHERE
    basket_item_ids.basket BETWEEN 0 AND 4611686018427387904
  GROUP BY
    basket_item_ids.basket
)
SELECT
  lists.basket,
  lists.weight,
  CASE WHEN LEN(lists.items) > 100 THEN LIST_DISTINCT(lists.items) ELSE LIST_FILTER(lists.items, lambda one, place: LIST_POSITION(lists.items, one) = place) END AS items
FROM lists
),
apriori_77_view AS NOT MATERIALIZED (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- A row per item, with the number of baskets that hold it.
SELECT
  members.item AS id,
  CASE
    WHEN TRUE
    THEN CAST(SUM(members.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM apriori_76_basket_lists AS basket_lists
) AS members
) AS part UNION ALL SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM apriori_75_long_items AS members
) AS part
) AS members
GROUP BY
  members.item
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
),
apriori_78_view AS NOT MATERIALIZED (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- A row per item, with the number of baskets that hold it.
SELECT
  members.item AS id,
  CASE
    WHEN TRUE
    THEN CAST(SUM(members.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM apriori_76_basket_lists AS basket_lists
) AS members
) AS part UNION ALL SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM apriori_75_long_items AS members
) AS part
) AS members
GROUP BY
  members.item
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_46_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
),
apriori_79_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_78_view' WHEN TRUE THEN 'apriori_77_view' END)
),
apriori_80_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_79_choice AS found
LEFT JOIN apriori_47_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_47_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_81_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_80_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_78_view' WHEN TRUE THEN 'apriori_77_view' END)
),
apriori_82_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_81_choice AS found
LEFT JOIN apriori_48_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_48_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_83_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_82_view' WHEN (across IS NOT NULL) THEN 'apriori_80_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_78_view' WHEN TRUE THEN 'apriori_77_view' END)
),
apriori_84_view AS NOT MATERIALIZED (
-- The itemsets found, less those that no result needs. A result holds a required item, and those
-- come last. So an itemset can be part of one only if its parent has a required extension.
-- A required item is never a perfect extension, since it has to stay in its family.
WITH marked AS (
  SELECT
    found.*,
    items.is_required AND (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))) AS is_required
  FROM apriori_83_choice AS found
  JOIN apriori_45_items AS items
    ON items.id = found.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE
  NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))))
  OR marked.parent IN (
    SELECT
      marked.parent
    FROM marked
    WHERE
      marked.is_required
  )
),
apriori_85_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_84_view' WHEN ("within" IS NOT NULL) THEN 'apriori_82_view' WHEN (across IS NOT NULL) THEN 'apriori_80_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_78_view' WHEN TRUE THEN 'apriori_77_view' END)
),
apriori_86_union AS MATERIALIZED (
SELECT * FROM apriori_84_view AS stored
),
apriori_87_union AS MATERIALIZED (
SELECT * FROM apriori_82_view AS stored
),
apriori_88_union AS MATERIALIZED (
SELECT * FROM apriori_80_view AS stored
),
apriori_89_union AS MATERIALIZED (
SELECT * FROM apriori_78_view AS stored
),
apriori_90_union AS MATERIALIZED (
SELECT * FROM apriori_77_view AS stored
),
apriori_91_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_86_union' WHEN ("within" IS NOT NULL) THEN 'apriori_87_union' WHEN (across IS NOT NULL) THEN 'apriori_88_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_89_union' WHEN TRUE THEN 'apriori_90_union' END)
),
apriori_92_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_73_union AS guarded
WHERE
  (NOT (SELECT t.is_sparse FROM apriori_70_density AS t))
) AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_93_view AS NOT MATERIALIZED (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM apriori_92_pack AS covers
GROUP BY
  covers.id
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
),
apriori_94_view AS NOT MATERIALIZED (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counts.count = groups.basket_count
  AND (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 1 AS is_extension
FROM apriori_45_items AS items
JOIN (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM apriori_92_pack AS covers
GROUP BY
  covers.id
) AS counts
  ON counts.id = items.id
JOIN apriori_33_choice AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_46_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
),
apriori_95_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_94_view' WHEN TRUE THEN 'apriori_93_view' END)
),
apriori_96_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_95_choice AS found
LEFT JOIN apriori_47_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_47_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_97_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_96_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_94_view' WHEN TRUE THEN 'apriori_93_view' END)
),
apriori_98_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_97_choice AS found
LEFT JOIN apriori_48_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_48_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_99_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_98_view' WHEN (across IS NOT NULL) THEN 'apriori_96_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_94_view' WHEN TRUE THEN 'apriori_93_view' END)
),
apriori_100_view AS NOT MATERIALIZED (
-- The itemsets found, less those that no result needs. A result holds a required item, and those
-- come last. So an itemset can be part of one only if its parent has a required extension.
-- A required item is never a perfect extension, since it has to stay in its family.
WITH marked AS (
  SELECT
    found.*,
    items.is_required AND (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))) AS is_required
  FROM apriori_99_choice AS found
  JOIN apriori_45_items AS items
    ON items.id = found.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE
  NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))))
  OR marked.parent IN (
    SELECT
      marked.parent
    FROM marked
    WHERE
      marked.is_required
  )
),
apriori_101_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_100_view' WHEN ("within" IS NOT NULL) THEN 'apriori_98_view' WHEN (across IS NOT NULL) THEN 'apriori_96_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_94_view' WHEN TRUE THEN 'apriori_93_view' END)
),
apriori_102_union AS MATERIALIZED (
SELECT * FROM apriori_100_view AS stored
),
apriori_103_union AS MATERIALIZED (
SELECT * FROM apriori_98_view AS stored
),
apriori_104_union AS MATERIALIZED (
SELECT * FROM apriori_96_view AS stored
),
apriori_105_union AS MATERIALIZED (
SELECT * FROM apriori_94_view AS stored
),
apriori_106_union AS MATERIALIZED (
SELECT * FROM apriori_93_view AS stored
),
apriori_107_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_102_union' WHEN ("within" IS NOT NULL) THEN 'apriori_103_union' WHEN (across IS NOT NULL) THEN 'apriori_104_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_105_union' WHEN TRUE THEN 'apriori_106_union' END)
),
apriori_108_size AS MATERIALIZED (
-- One row: the size of this level and of the next join, and how that level should be run.
-- It is small if its join is, and the counter's rows that it reads and makes are few.
WITH families AS (
  SELECT
    COUNT(*) AS members,
    COUNT(CASE WHEN NOT frequent.is_extension THEN 1 END) AS joining,
    MAX(frequent.id) AS last_id,
    MAX(frequent.bit) AS width,
    MAX(ARRAY_LENGTH(frequent.prefix, 1)) + 1 AS length
  FROM apriori_91_choice AS frequent
  GROUP BY
    frequent.parent
), level AS (
  SELECT
    CAST(COALESCE(MAX(families.length), 0) AS BIGINT) AS length,
    CAST(COALESCE(SUM(families.members), 0) AS BIGINT) AS members,
    CAST(COALESCE(SUM(families.joining * (
      families.joining - 1
    )), 0) AS BIGINT) >> 1 AS joined,
    COALESCE(MAX(families.last_id), 0) AS last_id,
    COALESCE(MAX(families.width), 0) AS width
  FROM families
)
SELECT
  level.length,
  level.members,
  CAST(0 AS BIGINT) AS earlier,
  CAST(level.members + 0 AS BIGINT) AS total,
  level.joined,
  level.last_id,
  level.width,
  level.joined > 0 AND level.length < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS has_next,
  level.joined <= 200000
  AND CAST(level.joined + level.members AS DOUBLE) * 1 <= CAST(level.members AS DOUBLE) * 0 AS is_small
FROM level
),
apriori_109_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- Rows that prove itemsets in `count` baskets or more: each member of a family of this level, and
-- that member with any choice of the family's commonest ones. Each member loses some of the parent's
-- baskets, and members that together lose no more than it can spare are frequent together.
WITH losses AS (
  SELECT
    frequent.parent,
    frequent.item,
    frequent.min_count,
    frequent.count - frequent.min_count AS spare,
    ROW_NUMBER() OVER commonest - 1 AS commoner,
    SUM(frequent.parent_count - frequent.count) OVER commonest AS lost
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_91_choice AS guarded
WHERE
  ((SELECT t.has_next FROM apriori_108_size AS t) AND (NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
) AS frequent
  WINDOW commonest AS (
    PARTITION BY frequent.parent
    ORDER BY frequent.count DESC, frequent.item ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
), marks AS (
  SELECT
    losses.*,
    losses.lost AS mark,
    1 AS is_loss
  FROM losses
  WHERE
    losses.lost <= losses.spare
  UNION ALL
  SELECT
    losses.*,
    losses.spare AS mark,
    0 AS is_loss
  FROM losses
), choices AS (
  SELECT
    marks.item,
    marks.min_count,
    marks.is_loss,
    LEAST(
      marks.commoner,
      SUM(marks.is_loss) OVER (
        PARTITION BY marks.parent
        ORDER BY marks.mark ASC, marks.is_loss DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      )
    ) AS size
  FROM marks
), proofs AS (
  SELECT
    items.group_id,
    CAST(choices.size AS BIGINT) AS size,
    choices.min_count AS count
  FROM choices
  JOIN apriori_45_items AS items
    ON items.id = choices.item
  WHERE
    choices.is_loss = 0
)
SELECT
  proofs.group_id,
  proofs.size,
  (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) - (SELECT t.length FROM apriori_108_size AS t) AS most,
  proofs.count
FROM proofs
WHERE
  proofs.size > 0
UNION ALL
SELECT
  proofs.group_id,
  COUNT(*),
  1,
  MIN(proofs.count)
FROM proofs
GROUP BY
  proofs.group_id
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + (SELECT t.earlier FROM apriori_108_size AS t) AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_110_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_91_choice AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_109_total AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_109_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_108_size AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_108_size AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT t.has_next FROM apriori_108_size AS t) AND least((SELECT t.joined FROM apriori_108_size AS t), (SELECT t.distinct_pairs FROM apriori_70_density AS t)) / 20 > greatest(coalesce(CAST(max_itemsets AS BIGINT), 5000000), 5000000) THEN error(format('A level has {:,} candidates, too many for one statement. Raise min_support, set a lower max_length, or raise max_itemsets.', CAST(least((SELECT t.joined FROM apriori_108_size AS t), (SELECT t.distinct_pairs FROM apriori_70_density AS t)) AS BIGINT))) ELSE TRUE END
),
apriori_111_view AS NOT MATERIALIZED (
-- JOIN. A row per pair of frequent k-itemsets that differ only in their last item: the
-- first, extended by the last item of the second, is a possible (k+1)-itemset.
-- `bit` is the item's place in a mask, which only projection uses.
-- Perfect extensions stay out of the search; lattice/expand.sql puts them back.
SELECT
  a.id AS parent,
  b.id AS sibling,
  b.item,
  b.bit,
  a.prefix AS shared_prefix,
  XOR(a.fingerprint, CAST(HASH(b.item) >> 1 AS BIGINT)) AS fingerprint
FROM apriori_110_guard AS a
JOIN apriori_110_guard AS b
  ON b.parent = a.parent AND b.item > a.item
WHERE
  NOT a.is_extension AND NOT b.is_extension AND TRUE
),
apriori_112_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
),
apriori_step_last AS (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS is_extension
FROM (
-- A row per pair of frequent items that share enough baskets, with the columns of
-- counting/tally.sql. An item has a bit among the partners of the first, the commonest lowest.
SELECT
  CAST((SELECT t.last_id FROM apriori_108_size AS t) + ROW_NUMBER() OVER () AS INT) AS id,
  a.id AS parent,
  b.item,
  CAST(ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.item DESC) - 1 AS INT) AS bit,
  pairs.count
FROM (
-- The pairs, each also counted in the long baskets: a bit for each in the masks of both items.
WITH masks AS (
  SELECT
    bits.item,
    BIT_OR(bits.bit_0) AS mask_0,
    BIT_OR(bits.bit_1) AS mask_1,
    BIT_OR(bits.bit_2) AS mask_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_75_long_items AS numbered
) AS bits
  GROUP BY
    bits.item
)
SELECT
  pairs.pair,
  pairs.count + COALESCE(
    (
      (
        CAST(BIT_COUNT(a.mask_0 & b.mask_0) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_1 & b.mask_1) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_2 & b.mask_2) AS INT)
      )
    ),
    0
  ) AS count
FROM (
SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 0
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 1
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 2
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 3
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part
) AS pairs
LEFT JOIN masks AS a
  ON a.item = pairs.pair // 4294967296
LEFT JOIN masks AS b
  ON b.item = pairs.pair % 4294967296
) AS pairs
JOIN apriori_110_guard AS a
  ON a.id = pairs.pair // 4294967296
JOIN apriori_110_guard AS b
  ON b.id = pairs.pair % 4294967296
WHERE
  pairs.count >= (SELECT t.lowest_count FROM apriori_70_density AS t)
  AND pairs.count >= a.min_count
  AND NOT a.is_extension
  AND NOT b.is_extension
) AS counted
JOIN apriori_110_guard AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
)
SELECT * FROM apriori_step_last
),
apriori_113_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
),
apriori_step_last AS (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS is_extension
FROM (
-- A row per pair of frequent items that share enough baskets, with the columns of
-- counting/tally.sql. An item has a bit among the partners of the first, the commonest lowest.
SELECT
  CAST((SELECT t.last_id FROM apriori_108_size AS t) + ROW_NUMBER() OVER () AS INT) AS id,
  a.id AS parent,
  b.item,
  CAST(ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.item DESC) - 1 AS INT) AS bit,
  pairs.count
FROM (
-- The pairs, each also counted in the long baskets: a bit for each in the masks of both items.
WITH masks AS (
  SELECT
    bits.item,
    BIT_OR(bits.bit_0) AS mask_0,
    BIT_OR(bits.bit_1) AS mask_1,
    BIT_OR(bits.bit_2) AS mask_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_75_long_items AS numbered
) AS bits
  GROUP BY
    bits.item
)
SELECT
  pairs.pair,
  pairs.count + COALESCE(
    (
      (
        CAST(BIT_COUNT(a.mask_0 & b.mask_0) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_1 & b.mask_1) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_2 & b.mask_2) AS INT)
      )
    ),
    0
  ) AS count
FROM (
SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 0
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 1
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 2
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN TRUE
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 3
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part
) AS pairs
LEFT JOIN masks AS a
  ON a.item = pairs.pair // 4294967296
LEFT JOIN masks AS b
  ON b.item = pairs.pair % 4294967296
) AS pairs
JOIN apriori_110_guard AS a
  ON a.id = pairs.pair // 4294967296
JOIN apriori_110_guard AS b
  ON b.id = pairs.pair % 4294967296
WHERE
  pairs.count >= (SELECT t.lowest_count FROM apriori_70_density AS t)
  AND pairs.count >= a.min_count
  AND NOT a.is_extension
  AND NOT b.is_extension
) AS counted
JOIN apriori_110_guard AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_46_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
)
SELECT * FROM apriori_step_last
),
apriori_114_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_113_view' WHEN TRUE THEN 'apriori_112_view' END)
),
apriori_115_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_114_choice AS found
LEFT JOIN apriori_47_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_47_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_116_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_115_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_113_view' WHEN TRUE THEN 'apriori_112_view' END)
),
apriori_117_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_116_choice AS found
LEFT JOIN apriori_48_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_48_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_118_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_117_view' WHEN (across IS NOT NULL) THEN 'apriori_115_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_113_view' WHEN TRUE THEN 'apriori_112_view' END)
),
apriori_119_view AS NOT MATERIALIZED (
-- The itemsets found, less those that no result needs. A result holds a required item, and those
-- come last. So an itemset can be part of one only if its parent has a required extension.
-- A required item is never a perfect extension, since it has to stay in its family.
WITH marked AS (
  SELECT
    found.*,
    items.is_required AND (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))) AS is_required
  FROM apriori_118_choice AS found
  JOIN apriori_45_items AS items
    ON items.id = found.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE
  NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))))
  OR marked.parent IN (
    SELECT
      marked.parent
    FROM marked
    WHERE
      marked.is_required
  )
),
apriori_120_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_119_view' WHEN ("within" IS NOT NULL) THEN 'apriori_117_view' WHEN (across IS NOT NULL) THEN 'apriori_115_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_113_view' WHEN TRUE THEN 'apriori_112_view' END)
),
apriori_121_union AS MATERIALIZED (
SELECT * FROM apriori_119_view AS stored
),
apriori_122_union AS MATERIALIZED (
SELECT * FROM apriori_117_view AS stored
),
apriori_123_union AS MATERIALIZED (
SELECT * FROM apriori_115_view AS stored
),
apriori_124_union AS MATERIALIZED (
SELECT * FROM apriori_113_view AS stored
),
apriori_125_union AS MATERIALIZED (
SELECT * FROM apriori_112_view AS stored
),
apriori_126_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_121_union' WHEN ("within" IS NOT NULL) THEN 'apriori_122_union' WHEN (across IS NOT NULL) THEN 'apriori_123_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_124_union' WHEN TRUE THEN 'apriori_125_union' END)
),
apriori_127_size AS MATERIALIZED (
-- One row: the size of this level and of the next join, and how that level should be run.
-- It is small if its join is, and the counter's rows that it reads and makes are few.
WITH families AS (
  SELECT
    COUNT(*) AS members,
    COUNT(CASE WHEN NOT frequent.is_extension THEN 1 END) AS joining,
    MAX(frequent.id) AS last_id,
    MAX(frequent.bit) AS width,
    MAX(ARRAY_LENGTH(frequent.prefix, 1)) + 1 AS length
  FROM apriori_126_choice AS frequent
  GROUP BY
    frequent.parent
), level AS (
  SELECT
    CAST(COALESCE(MAX(families.length), 0) AS BIGINT) AS length,
    CAST(COALESCE(SUM(families.members), 0) AS BIGINT) AS members,
    CAST(COALESCE(SUM(families.joining * (
      families.joining - 1
    )), 0) AS BIGINT) >> 1 AS joined,
    COALESCE(MAX(families.last_id), 0) AS last_id,
    COALESCE(MAX(families.width), 0) AS width
  FROM families
)
SELECT
  level.length,
  level.members,
  CAST((SELECT t.total FROM apriori_108_size AS t) AS BIGINT) AS earlier,
  CAST(level.members + (SELECT t.total FROM apriori_108_size AS t) AS BIGINT) AS total,
  level.joined,
  level.last_id,
  level.width,
  level.joined > 0 AND level.length < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS has_next,
  level.joined <= 200000
  AND CAST(level.joined + level.members AS DOUBLE) * 1 <= CAST(level.members AS DOUBLE) * 0 AS is_small
FROM level
),
apriori_128_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- Rows that prove itemsets in `count` baskets or more: each member of a family of this level, and
-- that member with any choice of the family's commonest ones. Each member loses some of the parent's
-- baskets, and members that together lose no more than it can spare are frequent together.
WITH losses AS (
  SELECT
    frequent.parent,
    frequent.item,
    frequent.min_count,
    frequent.count - frequent.min_count AS spare,
    ROW_NUMBER() OVER commonest - 1 AS commoner,
    SUM(frequent.parent_count - frequent.count) OVER commonest AS lost
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_126_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 2)
) AS guarded
WHERE
  ((SELECT t.has_next FROM apriori_127_size AS t) AND ((SELECT t.joined FROM apriori_127_size AS t) > 200000) AND (NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
) AS frequent
  WINDOW commonest AS (
    PARTITION BY frequent.parent
    ORDER BY frequent.count DESC, frequent.item ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
), marks AS (
  SELECT
    losses.*,
    losses.lost AS mark,
    1 AS is_loss
  FROM losses
  WHERE
    losses.lost <= losses.spare
  UNION ALL
  SELECT
    losses.*,
    losses.spare AS mark,
    0 AS is_loss
  FROM losses
), choices AS (
  SELECT
    marks.item,
    marks.min_count,
    marks.is_loss,
    LEAST(
      marks.commoner,
      SUM(marks.is_loss) OVER (
        PARTITION BY marks.parent
        ORDER BY marks.mark ASC, marks.is_loss DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      )
    ) AS size
  FROM marks
), proofs AS (
  SELECT
    items.group_id,
    CAST(choices.size AS BIGINT) AS size,
    choices.min_count AS count
  FROM choices
  JOIN apriori_45_items AS items
    ON items.id = choices.item
  WHERE
    choices.is_loss = 0
)
SELECT
  proofs.group_id,
  proofs.size,
  (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) - (SELECT t.length FROM apriori_127_size AS t) AS most,
  proofs.count
FROM proofs
WHERE
  proofs.size > 0
UNION ALL
SELECT
  proofs.group_id,
  COUNT(*),
  1,
  MIN(proofs.count)
FROM proofs
GROUP BY
  proofs.group_id
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + (SELECT t.earlier FROM apriori_127_size AS t) AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_129_needed AS MATERIALIZED (
-- A row per frequent pair whose baskets level 3 may read: one with a sibling to be joined to.
WITH usable AS (
  SELECT
    frequent.*
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_126_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > 2)
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_128_total AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_128_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_127_size AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_127_size AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT t.has_next FROM apriori_127_size AS t) AND (SELECT t.joined FROM apriori_127_size AS t) / 1 > greatest(coalesce(CAST(max_itemsets AS BIGINT), 5000000), 5000000) THEN error(format('A level has {:,} candidates, too many for one statement. Raise min_support, set a lower max_length, or raise max_itemsets.', CAST((SELECT t.joined FROM apriori_127_size AS t) AS BIGINT))) ELSE TRUE END
) AS frequent
  WHERE
    NOT frequent.is_extension
)
SELECT
  usable.id,
  usable.parent,
  usable.item,
  usable.bit,
  usable.is_extension,
  usable.count,
  usable.parent_count,
  usable.parent * 4294967296 + usable.item AS pair
FROM usable
WHERE
  usable.parent IN (
    SELECT
      usable.parent
    FROM usable
    GROUP BY
      usable.parent
    HAVING
      COUNT(*) > 1
  )
),
apriori_130_after_pairs AS MATERIALIZED (
-- One row: whether the levels after the pairs are cheaper by projection than by covers, and the
-- most bits that a mask would need. For every triple, covers read a row per 512 baskets of its
-- first item. Projection tests each distinct remainder of the baskets of its first two.
WITH families AS (
  SELECT
    CAST(COUNT(*) AS DOUBLE) AS members,
    MAX(needed.bit) + 1 AS width,
    MAX(needed.parent_count) AS basket_count,
    AVG(needed.count) AS pair_baskets
  FROM apriori_129_needed AS needed
  GROUP BY
    needed.parent
), costs AS (
  SELECT
    COALESCE(MAX(families.width), 0) AS width,
    SUM(families.members * families.members / 2 * CEIL(families.basket_count / 512)) AS covers,
    SUM(
      LEAST(families.basket_count, POWER(2, LEAST(families.members, 40))) * families.members + LEAST(families.pair_baskets, POWER(2, LEAST(families.members / 2, 40))) * families.members * families.members / 2
    ) AS projection
  FROM families
)
SELECT
  costs.width,
  costs.width <= 189
  AND (
    coalesce(CAST(counter AS VARCHAR), 'auto') = 'projection'
    OR coalesce(CAST(counter AS VARCHAR), 'auto') = 'auto'
    AND COALESCE(
      costs.covers > 1000000
      AND costs.projection < CAST('10.0' AS DOUBLE) * costs.covers,
      FALSE
    )
  ) AS uses_projection
FROM costs
),
apriori_131_positions AS MATERIALIZED (
-- A row per basket and first item of a needed pair, with the basket's position among those of that
-- item and weight. So a cover needs only as many bits as the rarest item of its itemset has baskets.
SELECT
  members.*,
  CAST(ROW_NUMBER() OVER (PARTITION BY members.item, members.weight) - 1 AS INT) AS position
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
) AS basket_lists
) AS members
WHERE
  COALESCE(
    members.item IN (
      SELECT
        needed.parent
      FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (SELECT t.uses_projection FROM apriori_130_after_pairs AS t)
) AS needed
    ),
    FALSE
  )
),
apriori_132_partners AS MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (SELECT t.uses_projection FROM apriori_130_after_pairs AS t)
),
apriori_step_last AS (
-- The projection on each first item of the needed pairs: a row per distinct set of its partners
-- in its baskets.
WITH baskets AS (
  SELECT
    bits.parent AS id,
    occurrences.weight,
    BIT_OR(bits.bit_0) AS mask_0,
    BIT_OR(bits.bit_1) AS mask_1,
    BIT_OR(bits.bit_2) AS mask_2
  FROM (
SELECT * FROM (
-- The rows of pairs/occurrences.sql for those first items, with their positions.
WITH partners AS (
  SELECT
    positions.item,
    positions.position,
    positions.weight,
    UNNEST(basket_lists.items) AS partner
  FROM apriori_131_positions AS positions
  JOIN (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
) AS basket_lists
    ON basket_lists.basket = positions.basket
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.position,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS part UNION ALL SELECT * FROM (
-- The rows of pairs/placed_occurrences.sql for the needed pairs in the long baskets.
-- Negative positions keep these apart from all others.
SELECT
  needed.pair,
  -1 - a.bit AS position,
  a.weight
FROM apriori_step_1_guard AS needed
JOIN apriori_75_long_items AS a
  ON a.item = needed.parent
WHERE
  COALESCE(
    a.bit * 4294967296 + needed.item IN (
      SELECT
        b.bit * 4294967296 + b.item
      FROM apriori_75_long_items AS b
    ),
    FALSE
  )
) AS part
) AS occurrences
  JOIN (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- Some columns of the same rows, which DuckDB's planner now takes for one row. It expects too few
-- from a list or a family, and would otherwise hash those millions to join them to this table.
WITH narrow AS (
  SELECT
    parent, pair, bit
  FROM apriori_step_1_guard AS hashed
)
SELECT
  UNNEST(ARRAY_AGG(narrow), max_depth := 2)
FROM narrow
) AS numbered
) AS bits
    ON bits.pair = occurrences.pair
  GROUP BY
    bits.parent,
    occurrences.position,
    occurrences.weight
)
SELECT
  baskets.id,
  CAST(SUM(baskets.weight) AS BIGINT) AS weight,
  baskets.mask_0,
  baskets.mask_1,
  baskets.mask_2
FROM baskets
GROUP BY
  baskets.id,
  baskets.mask_0,
  baskets.mask_1,
  baskets.mask_2
)
SELECT * FROM apriori_step_last
),
apriori_133_restrict AS MATERIALIZED (
-- The projection on the parents of a level, with only the items that extend them frequently.
-- Baskets that differed in other items merge. One with a single item left holds no candidate.
WITH families AS (
  SELECT
    bits.parent,
    BIT_OR(bits.bit_0) AS members_0,
    BIT_OR(bits.bit_1) AS members_1,
    BIT_OR(bits.bit_2) AS members_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (SELECT t.uses_projection FROM apriori_130_after_pairs AS t)
) AS numbered
) AS bits
  WHERE
    NOT bits.is_extension
  GROUP BY
    bits.parent
  HAVING
    COUNT(*) > 1
)
SELECT
  projected.id,
  CAST(SUM(projected.weight) AS BIGINT) AS weight,
  projected.mask_0 & families.members_0 AS mask_0,
  projected.mask_1 & families.members_1 AS mask_1,
  projected.mask_2 & families.members_2 AS mask_2
FROM apriori_132_partners AS projected
JOIN families
  ON families.parent = projected.id
WHERE
  (
    (
      CAST(BIT_COUNT(projected.mask_0 & families.members_0) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_1 & families.members_1) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_2 & families.members_2) AS INT)
    )
  ) > 1
GROUP BY
  projected.id,
  projected.mask_0 & families.members_0,
  projected.mask_1 & families.members_1,
  projected.mask_2 & families.members_2
),
apriori_134_nonempty AS MATERIALIZED (
-- The remainders that hold an item. An itemset may have one twice.
SELECT
  remainders.id,
  remainders.weight,
  remainders.mask_0,
  remainders.mask_1,
  remainders.mask_2
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset, chunk and distinct mask up to that chunk's end, which is all that its bits'
-- remainders hold. Merging here takes half the rows that merging the remainders would.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  chunks.mask_0 & chunks.up_to_0 AS mask_0,
  chunks.mask_1 & chunks.up_to_1 AS mask_1,
  chunks.mask_2 & chunks.up_to_2 AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM apriori_133_restrict AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  chunks.mask_0 & chunks.up_to_0,
  chunks.mask_1 & chunks.up_to_1,
  chunks.mask_2 & chunks.up_to_2
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (SELECT t.uses_projection FROM apriori_130_after_pairs AS t)
) AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
WHERE
  COALESCE(
    (
      (
        remainders.mask_0
      ) | (
        remainders.mask_1
      ) | (
        remainders.mask_2
      )
    ),
    0
  ) <> 0
),
apriori_135_positions AS MATERIALIZED (
-- A row per basket and first item of a needed pair, with the basket's position among those of that
-- item and weight. So a cover needs only as many bits as the rarest item of its itemset has baskets.
SELECT
  members.*,
  CAST(ROW_NUMBER() OVER (PARTITION BY members.item, members.weight) - 1 AS INT) AS position
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
) AS basket_lists
) AS members
WHERE
  COALESCE(
    members.item IN (
      SELECT
        needed.parent
      FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (NOT (SELECT t.uses_projection FROM apriori_130_after_pairs AS t))
) AS needed
    ),
    FALSE
  )
),
apriori_136_pack AS MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_129_needed AS guarded
WHERE
  (NOT (SELECT t.uses_projection FROM apriori_130_after_pairs AS t))
),
apriori_step_last AS (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of a pair's cover: a basket that holds both items.
-- Each range of baskets has its own run of bits.
SELECT
  needed.id,
  0 + occurrences.position AS position,
  occurrences.weight
FROM (
SELECT * FROM (
-- The rows of pairs/occurrences.sql for those first items, with their positions.
WITH partners AS (
  SELECT
    positions.item,
    positions.position,
    positions.weight,
    UNNEST(basket_lists.items) AS partner
  FROM apriori_135_positions AS positions
  JOIN (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_76_basket_lists AS guarded
WHERE
  ((SELECT count(*) FROM apriori_110_guard) > 0 AND (SELECT t.has_next FROM apriori_108_size AS t))
) AS basket_lists
    ON basket_lists.basket = positions.basket
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.position,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS part UNION ALL SELECT * FROM (
-- The rows of pairs/placed_occurrences.sql for the needed pairs in the long baskets.
-- Negative positions keep these apart from all others.
SELECT
  needed.pair,
  -1 - a.bit AS position,
  a.weight
FROM apriori_step_1_guard AS needed
JOIN apriori_75_long_items AS a
  ON a.item = needed.parent
WHERE
  COALESCE(
    a.bit * 4294967296 + needed.item IN (
      SELECT
        b.bit * 4294967296 + b.item
      FROM apriori_75_long_items AS b
    ),
    FALSE
  )
) AS part
) AS occurrences
JOIN (
-- Some columns of the same rows, which DuckDB's planner now takes for one row. It expects too few
-- from a list or a family, and would otherwise hash those millions to join them to this table.
WITH narrow AS (
  SELECT
    id, pair
  FROM apriori_step_1_guard AS hashed
)
SELECT
  UNNEST(ARRAY_AGG(narrow), max_depth := 2)
FROM narrow
) AS needed
  ON needed.pair = occurrences.pair
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
)
SELECT * FROM apriori_step_last
),
apriori_166_recursion AS NOT MATERIALIZED (
WITH RECURSIVE apriori_137_rounds AS (
(SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  0 AS tag, tagged.length AS number_0, tagged.members AS number_1, tagged.total AS number_2, tagged.joined AS number_3, tagged.candidates AS number_4, tagged.is_unfinished AS is_unfinished
FROM (
-- One row, like those of fused/statistics.sql: the itemsets found before the first fused level.
SELECT
  CAST(NULL AS BIGINT) AS length,
  CAST(NULL AS BIGINT) AS members,
  CAST((SELECT t.total FROM apriori_108_size AS t) AS BIGINT) AS total,
  CAST(NULL AS BIGINT) AS joined,
  CAST(NULL AS BIGINT) AS candidates,
  FALSE AS is_unfinished
) AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  1 AS tag, tagged.id AS id, tagged.parent AS parent, tagged.prefix AS prefix, tagged.item AS item, tagged.bit AS bit, tagged.fingerprint AS number_0, tagged.count AS number_1, tagged.parent_count AS number_2, tagged.min_count AS number_3, tagged.is_extension AS is_extension
FROM (
SELECT * FROM apriori_65_choice AS part UNION ALL SELECT * FROM apriori_126_choice AS part UNION ALL SELECT * FROM apriori_107_choice AS part
) AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  2 AS tag, tagged.id AS id, tagged.weight AS weight, tagged.mask_0 AS number_0, tagged.mask_1 AS number_1, tagged.mask_2 AS number_2
FROM (
SELECT * FROM apriori_67_nonempty AS part UNION ALL SELECT * FROM apriori_134_nonempty AS part
) AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  3 AS tag, tagged.id AS id, tagged.block AS block, tagged.weight AS weight, tagged.w0 AS number_0, tagged.w1 AS number_1, tagged.w2 AS number_2, tagged.w3 AS number_3, tagged.w4 AS number_4, tagged.w5 AS number_5, tagged.w6 AS number_6, tagged.w7 AS number_7
FROM (
SELECT * FROM apriori_92_pack AS part UNION ALL SELECT * FROM apriori_136_pack AS part
) AS tagged
) AS part)
UNION ALL
(WITH apriori_138_view AS NOT MATERIALIZED (
-- The rows of one of those tables again.
SELECT
  state.number_0 AS length, state.number_1 AS members, state.number_2 AS total, state.number_3 AS joined, state.number_4 AS candidates, state.is_unfinished AS is_unfinished
FROM apriori_137_rounds AS state
WHERE
  state.tag = 0
),
apriori_139_size AS MATERIALIZED (
-- One row: the size of this level and of the next join, and how that level should be run.
-- It is small if its join is, and the counter's rows that it reads and makes are few.
WITH families AS (
  SELECT
    COUNT(*) AS members,
    COUNT(CASE WHEN NOT frequent.is_extension THEN 1 END) AS joining,
    MAX(frequent.id) AS last_id,
    MAX(frequent.bit) AS width,
    MAX(ARRAY_LENGTH(frequent.prefix, 1)) + 1 AS length
  FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.parent AS parent, state.prefix AS prefix, state.item AS item, state.bit AS bit, state.number_0 AS fingerprint, state.number_1 AS count, state.number_2 AS parent_count, state.number_3 AS min_count, state.is_extension AS is_extension
FROM apriori_137_rounds AS state
WHERE
  state.tag = 1
) AS frequent
  GROUP BY
    frequent.parent
), level AS (
  SELECT
    CAST(COALESCE(MAX(families.length), 0) AS BIGINT) AS length,
    CAST(COALESCE(SUM(families.members), 0) AS BIGINT) AS members,
    CAST(COALESCE(SUM(families.joining * (
      families.joining - 1
    )), 0) AS BIGINT) >> 1 AS joined,
    COALESCE(MAX(families.last_id), 0) AS last_id,
    COALESCE(MAX(families.width), 0) AS width
  FROM families
)
SELECT
  level.length,
  level.members,
  CAST((SELECT sum(t.total) FROM apriori_138_view AS t) AS BIGINT) AS earlier,
  CAST(level.members + (SELECT sum(t.total) FROM apriori_138_view AS t) AS BIGINT) AS total,
  level.joined,
  level.last_id,
  level.width,
  level.joined > 0 AND level.length < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS has_next,
  level.joined <= 200000
  AND CAST(level.joined + level.members AS DOUBLE) * 0 <= CAST(level.members AS DOUBLE) * 0 AS is_small
FROM level
),
apriori_140_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- Rows that prove itemsets in `count` baskets or more: each member of a family of this level, and
-- that member with any choice of the family's commonest ones. Each member loses some of the parent's
-- baskets, and members that together lose no more than it can spare are frequent together.
WITH losses AS (
  SELECT
    frequent.parent,
    frequent.item,
    frequent.min_count,
    frequent.count - frequent.min_count AS spare,
    ROW_NUMBER() OVER commonest - 1 AS commoner,
    SUM(frequent.parent_count - frequent.count) OVER commonest AS lost
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.parent AS parent, state.prefix AS prefix, state.item AS item, state.bit AS bit, state.number_0 AS fingerprint, state.number_1 AS count, state.number_2 AS parent_count, state.number_3 AS min_count, state.is_extension AS is_extension
FROM apriori_137_rounds AS state
WHERE
  state.tag = 1
) AS guarded
WHERE
  ((SELECT t.has_next FROM apriori_139_size AS t) AND ((SELECT t.joined FROM apriori_139_size AS t) > 200000) AND (NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
) AS frequent
  WINDOW commonest AS (
    PARTITION BY frequent.parent
    ORDER BY frequent.count DESC, frequent.item ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
), marks AS (
  SELECT
    losses.*,
    losses.lost AS mark,
    1 AS is_loss
  FROM losses
  WHERE
    losses.lost <= losses.spare
  UNION ALL
  SELECT
    losses.*,
    losses.spare AS mark,
    0 AS is_loss
  FROM losses
), choices AS (
  SELECT
    marks.item,
    marks.min_count,
    marks.is_loss,
    LEAST(
      marks.commoner,
      SUM(marks.is_loss) OVER (
        PARTITION BY marks.parent
        ORDER BY marks.mark ASC, marks.is_loss DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      )
    ) AS size
  FROM marks
), proofs AS (
  SELECT
    items.group_id,
    CAST(choices.size AS BIGINT) AS size,
    choices.min_count AS count
  FROM choices
  JOIN apriori_45_items AS items
    ON items.id = choices.item
  WHERE
    choices.is_loss = 0
)
SELECT
  proofs.group_id,
  proofs.size,
  (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) - (SELECT t.length FROM apriori_139_size AS t) AS most,
  proofs.count
FROM proofs
WHERE
  proofs.size > 0
UNION ALL
SELECT
  proofs.group_id,
  COUNT(*),
  1,
  MIN(proofs.count)
FROM proofs
GROUP BY
  proofs.group_id
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + (SELECT t.earlier FROM apriori_139_size AS t) AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_141_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.parent AS parent, state.prefix AS prefix, state.item AS item, state.bit AS bit, state.number_0 AS fingerprint, state.number_1 AS count, state.number_2 AS parent_count, state.number_3 AS min_count, state.is_extension AS is_extension
FROM apriori_137_rounds AS state
WHERE
  state.tag = 1
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_140_total AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_140_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_139_size AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_139_size AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT t.has_next FROM apriori_139_size AS t) AND (SELECT t.joined FROM apriori_139_size AS t) / 1 > greatest(coalesce(CAST(max_itemsets AS BIGINT), 5000000), 5000000) THEN error(format('A level has {:,} candidates, too many for one statement. Raise min_support, set a lower max_length, or raise max_itemsets.', CAST((SELECT t.joined FROM apriori_139_size AS t) AS BIGINT))) ELSE TRUE END
) AS guarded
WHERE
  (SELECT t.has_next FROM apriori_139_size AS t)
),
apriori_142_view AS NOT MATERIALIZED (
-- JOIN. A row per pair of frequent k-itemsets that differ only in their last item: the
-- first, extended by the last item of the second, is a possible (k+1)-itemset.
-- `bit` is the item's place in a mask, which only projection uses.
-- Perfect extensions stay out of the search; lattice/expand.sql puts them back.
SELECT
  a.id AS parent,
  b.id AS sibling,
  b.item,
  b.bit,
  a.prefix AS shared_prefix,
  XOR(a.fingerprint, CAST(HASH(b.item) >> 1 AS BIGINT)) AS fingerprint
FROM apriori_141_guard AS a
JOIN apriori_141_guard AS b
  ON b.parent = a.parent AND b.item > a.item
WHERE
  NOT a.is_extension AND NOT b.is_extension AND TRUE
),
apriori_143_prune AS MATERIALIZED (
-- PRUNE. A row per candidate: a joined itemset that has no infrequent k-subset.
SELECT
  CAST((SELECT t.last_id FROM apriori_139_size AS t) + ROW_NUMBER() OVER () AS INT) AS id,
  joined.parent,
  joined.sibling,
  joined.item,
  joined.bit
FROM apriori_142_view AS joined
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM (
-- A row per joined itemset and k-subset of it that is not frequent. The two subsets that were
-- joined are; each of the others lacks one item of the prefix that those two share.
-- A fingerprint is the XOR of an itemset's hashed items. Should two itemsets share one, a
-- candidate is counted that could have been pruned, and the result is the same.
WITH members AS (
  SELECT
    joined.parent,
    joined.item,
    joined.fingerprint,
    UNNEST(joined.shared_prefix) AS lacks
  FROM apriori_142_view AS joined
), subsets AS (
  SELECT
    members.parent,
    members.item,
    members.lacks,
    XOR(members.fingerprint, CAST(HASH(members.lacks) >> 1 AS BIGINT)) AS fingerprint
  FROM members
)
SELECT
  subsets.parent,
  subsets.item,
  subsets.lacks
FROM subsets
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM (
-- Some columns of the same rows, which DuckDB's planner now takes for one row. It expects too few
-- from a list or a family, and would otherwise hash those millions to join them to this table.
WITH narrow AS (
  SELECT
    fingerprint
  FROM apriori_141_guard AS hashed
)
SELECT
  UNNEST(ARRAY_AGG(narrow), max_depth := 2)
FROM narrow
) AS frequent
    WHERE
      frequent.fingerprint = subsets.fingerprint
  )
) AS missing
    WHERE
      missing.parent = joined.parent AND missing.item = joined.item
  )
),
apriori_144_view AS NOT MATERIALIZED (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.weight AS weight, state.number_0 AS mask_0, state.number_1 AS mask_1, state.number_2 AS mask_2
FROM apriori_137_rounds AS state
WHERE
  state.tag = 2
),
apriori_145_view AS NOT MATERIALIZED (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.block AS block, state.weight AS weight, state.number_0 AS w0, state.number_1 AS w1, state.number_2 AS w2, state.number_3 AS w3, state.number_4 AS w4, state.number_5 AS w5, state.number_6 AS w6, state.number_7 AS w7
FROM apriori_137_rounds AS state
WHERE
  state.tag = 3
),
apriori_146_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_143_prune AS guarded
WHERE
  ((SELECT count(*) FROM apriori_144_view) > 0)
),
apriori_step_2_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_143_prune AS guarded
WHERE
  ((SELECT count(*) FROM apriori_145_view) > 0)
),
apriori_step_3_untag AS (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.block AS block, state.weight AS weight, state.number_0 AS w0, state.number_1 AS w1, state.number_2 AS w2, state.number_3 AS w3, state.number_4 AS w4, state.number_5 AS w5, state.number_6 AS w6, state.number_7 AS w7
FROM apriori_137_rounds AS state
WHERE
  state.tag = 3
),
apriori_step_last AS (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS is_extension
FROM (
SELECT * FROM (
-- A row per candidate that some basket holds, with its count. Most of those that fail are
-- dropped here already, before any join.
SELECT
  candidates.id,
  candidates.parent,
  candidates.item,
  candidates.bit,
  counts.count
FROM apriori_step_1_guard AS candidates
JOIN (
-- COUNT. A row per candidate, with the weight of all its remainders.
SELECT
  remainders.id,
  CAST(SUM(remainders.weight) AS BIGINT) AS count
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset and distinct chunk of its masks. To count, the rest of a mask is not needed.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  CAST(0 AS BIGINT) AS mask_0,
  CAST(0 AS BIGINT) AS mask_1,
  CAST(0 AS BIGINT) AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.weight AS weight, state.number_0 AS mask_0, state.number_1 AS mask_1, state.number_2 AS mask_2
FROM apriori_137_rounds AS state
WHERE
  state.tag = 2
) AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_step_1_guard AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
GROUP BY
  remainders.id
) AS counts
  ON counts.id = candidates.id
WHERE
  NOT TRUE
  OR counts.count >= (
    SELECT
      MIN(parents.min_count)
    FROM apriori_141_guard AS parents
  )
) AS part UNION ALL SELECT * FROM (
-- A row per candidate that some basket holds, with its count. Most of those that fail are
-- dropped here already, before any join.
SELECT
  candidates.id,
  candidates.parent,
  candidates.item,
  candidates.bit,
  counts.count
FROM apriori_step_2_guard AS candidates
JOIN (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per candidate and block of 512 baskets: the baskets that hold both of the itemsets that
-- were joined to make it. A block with no bit set has no row.
WITH shared AS (
  SELECT
    candidates.id,
    a.block,
    a.weight,
    a.w0 & b.w0 AS w0,
    a.w1 & b.w1 AS w1,
    a.w2 & b.w2 AS w2,
    a.w3 & b.w3 AS w3,
    a.w4 & b.w4 AS w4,
    a.w5 & b.w5 AS w5,
    a.w6 & b.w6 AS w6,
    a.w7 & b.w7 AS w7
  FROM apriori_step_2_guard AS candidates
  JOIN apriori_step_3_untag AS a
    ON a.id = candidates.parent
  LEFT JOIN apriori_step_3_untag AS b
    ON b.id = candidates.sibling
    AND b.block = a.block
    AND (
      b.weight = a.weight OR NOT TRUE
    )
)
SELECT
  shared.*
FROM shared
WHERE
  COALESCE(
    shared.w0 | shared.w1 | shared.w2 | shared.w3 | shared.w4 | shared.w5 | shared.w6 | shared.w7,
    0
  ) <> 0
) AS covers
GROUP BY
  covers.id
) AS counts
  ON counts.id = candidates.id
WHERE
  NOT TRUE
  OR counts.count >= (
    SELECT
      MIN(parents.min_count)
    FROM apriori_141_guard AS parents
  )
) AS part
) AS counted
JOIN apriori_141_guard AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
)
SELECT * FROM apriori_step_last
),
apriori_147_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_143_prune AS guarded
WHERE
  ((SELECT count(*) FROM apriori_144_view) > 0)
),
apriori_step_2_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_143_prune AS guarded
WHERE
  ((SELECT count(*) FROM apriori_145_view) > 0)
),
apriori_step_3_untag AS (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.block AS block, state.weight AS weight, state.number_0 AS w0, state.number_1 AS w1, state.number_2 AS w2, state.number_3 AS w3, state.number_4 AS w4, state.number_5 AS w5, state.number_6 AS w6, state.number_7 AS w7
FROM apriori_137_rounds AS state
WHERE
  state.tag = 3
),
apriori_step_last AS (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  ((NOT ((taxonomy IS NOT NULL) OR (across IS NOT NULL) OR ("within" IS NOT NULL))))
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS is_extension
FROM (
SELECT * FROM (
-- A row per candidate that some basket holds, with its count. Most of those that fail are
-- dropped here already, before any join.
SELECT
  candidates.id,
  candidates.parent,
  candidates.item,
  candidates.bit,
  counts.count
FROM apriori_step_1_guard AS candidates
JOIN (
-- COUNT. A row per candidate, with the weight of all its remainders.
SELECT
  remainders.id,
  CAST(SUM(remainders.weight) AS BIGINT) AS count
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset and distinct chunk of its masks. To count, the rest of a mask is not needed.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  CAST(0 AS BIGINT) AS mask_0,
  CAST(0 AS BIGINT) AS mask_1,
  CAST(0 AS BIGINT) AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.weight AS weight, state.number_0 AS mask_0, state.number_1 AS mask_1, state.number_2 AS mask_2
FROM apriori_137_rounds AS state
WHERE
  state.tag = 2
) AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_step_1_guard AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
GROUP BY
  remainders.id
) AS counts
  ON counts.id = candidates.id
WHERE
  NOT TRUE
  OR counts.count >= (
    SELECT
      MIN(parents.min_count)
    FROM apriori_141_guard AS parents
  )
) AS part UNION ALL SELECT * FROM (
-- A row per candidate that some basket holds, with its count. Most of those that fail are
-- dropped here already, before any join.
SELECT
  candidates.id,
  candidates.parent,
  candidates.item,
  candidates.bit,
  counts.count
FROM apriori_step_2_guard AS candidates
JOIN (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per candidate and block of 512 baskets: the baskets that hold both of the itemsets that
-- were joined to make it. A block with no bit set has no row.
WITH shared AS (
  SELECT
    candidates.id,
    a.block,
    a.weight,
    a.w0 & b.w0 AS w0,
    a.w1 & b.w1 AS w1,
    a.w2 & b.w2 AS w2,
    a.w3 & b.w3 AS w3,
    a.w4 & b.w4 AS w4,
    a.w5 & b.w5 AS w5,
    a.w6 & b.w6 AS w6,
    a.w7 & b.w7 AS w7
  FROM apriori_step_2_guard AS candidates
  JOIN apriori_step_3_untag AS a
    ON a.id = candidates.parent
  LEFT JOIN apriori_step_3_untag AS b
    ON b.id = candidates.sibling
    AND b.block = a.block
    AND (
      b.weight = a.weight OR NOT TRUE
    )
)
SELECT
  shared.*
FROM shared
WHERE
  COALESCE(
    shared.w0 | shared.w1 | shared.w2 | shared.w3 | shared.w4 | shared.w5 | shared.w6 | shared.w7,
    0
  ) <> 0
) AS covers
GROUP BY
  covers.id
) AS counts
  ON counts.id = candidates.id
WHERE
  NOT TRUE
  OR counts.count >= (
    SELECT
      MIN(parents.min_count)
    FROM apriori_141_guard AS parents
  )
) AS part
) AS counted
JOIN apriori_141_guard AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_46_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
)
SELECT * FROM apriori_step_last
),
apriori_148_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_147_view' WHEN TRUE THEN 'apriori_146_view' END)
),
apriori_149_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_148_choice AS found
LEFT JOIN apriori_47_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_47_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_150_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_149_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_147_view' WHEN TRUE THEN 'apriori_146_view' END)
),
apriori_151_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_150_choice AS found
LEFT JOIN apriori_48_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_48_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_152_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_151_view' WHEN (across IS NOT NULL) THEN 'apriori_149_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_147_view' WHEN TRUE THEN 'apriori_146_view' END)
),
apriori_153_view AS NOT MATERIALIZED (
-- The itemsets found, less those that no result needs. A result holds a required item, and those
-- come last. So an itemset can be part of one only if its parent has a required extension.
-- A required item is never a perfect extension, since it has to stay in its family.
WITH marked AS (
  SELECT
    found.*,
    items.is_required AND (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t)))) AS is_required
  FROM apriori_152_choice AS found
  JOIN apriori_45_items AS items
    ON items.id = found.item
)
SELECT
  marked.id,
  marked.parent,
  marked.prefix,
  marked.item,
  marked.bit,
  marked.fingerprint,
  marked.count,
  marked.parent_count,
  marked.min_count,
  marked.is_extension AND NOT marked.is_required AS is_extension
FROM marked
WHERE
  NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (NOT (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))))
  OR marked.parent IN (
    SELECT
      marked.parent
    FROM marked
    WHERE
      marked.is_required
  )
),
apriori_154_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_153_view' WHEN ("within" IS NOT NULL) THEN 'apriori_151_view' WHEN (across IS NOT NULL) THEN 'apriori_149_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_147_view' WHEN TRUE THEN 'apriori_146_view' END)
),
apriori_155_union AS MATERIALIZED (
SELECT * FROM apriori_153_view AS stored
),
apriori_156_union AS MATERIALIZED (
SELECT * FROM apriori_151_view AS stored
),
apriori_157_union AS MATERIALIZED (
SELECT * FROM apriori_149_view AS stored
),
apriori_158_union AS MATERIALIZED (
SELECT * FROM apriori_147_view AS stored
),
apriori_159_union AS MATERIALIZED (
SELECT * FROM apriori_146_view AS stored
),
apriori_160_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) THEN 'apriori_155_union' WHEN ("within" IS NOT NULL) THEN 'apriori_156_union' WHEN (across IS NOT NULL) THEN 'apriori_157_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_158_union' WHEN TRUE THEN 'apriori_159_union' END)
),
apriori_161_restrict AS MATERIALIZED (
-- The projection on the parents of a level, with only the items that extend them frequently.
-- Baskets that differed in other items merge. One with a single item left holds no candidate.
WITH families AS (
  SELECT
    bits.parent,
    BIT_OR(bits.bit_0) AS members_0,
    BIT_OR(bits.bit_1) AS members_1,
    BIT_OR(bits.bit_2) AS members_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_160_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > ((SELECT t.length FROM apriori_139_size AS t) + 1))
) AS numbered
) AS bits
  WHERE
    NOT bits.is_extension
  GROUP BY
    bits.parent
  HAVING
    COUNT(*) > 1
)
SELECT
  projected.id,
  CAST(SUM(projected.weight) AS BIGINT) AS weight,
  projected.mask_0 & families.members_0 AS mask_0,
  projected.mask_1 & families.members_1 AS mask_1,
  projected.mask_2 & families.members_2 AS mask_2
FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.weight AS weight, state.number_0 AS mask_0, state.number_1 AS mask_1, state.number_2 AS mask_2
FROM apriori_137_rounds AS state
WHERE
  state.tag = 2
) AS projected
JOIN families
  ON families.parent = projected.id
WHERE
  (
    (
      CAST(BIT_COUNT(projected.mask_0 & families.members_0) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_1 & families.members_1) AS INT)
    ) + (
      CAST(BIT_COUNT(projected.mask_2 & families.members_2) AS INT)
    )
  ) > 1
GROUP BY
  projected.id,
  projected.mask_0 & families.members_0,
  projected.mask_1 & families.members_1,
  projected.mask_2 & families.members_2
),
apriori_162_nonempty AS MATERIALIZED (
-- The remainders that hold an item. An itemset may have one twice.
SELECT
  remainders.id,
  remainders.weight,
  remainders.mask_0,
  remainders.mask_1,
  remainders.mask_2
FROM (
-- The rows of projection/remainders.sql, found from the bits that are set and not by testing all.
SELECT
  extensions.id,
  chunks.weight,
  chunks.mask_0 & extensions.later_0 AS mask_0,
  chunks.mask_1 & extensions.later_1 AS mask_1,
  chunks.mask_2 & extensions.later_2 AS mask_2
FROM (
-- A row per itemset, chunk and distinct mask up to that chunk's end, which is all that its bits'
-- remainders hold. Merging here takes half the rows that merging the remainders would.
SELECT
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  CAST(SUM(chunks.weight) AS BIGINT) AS weight,
  chunks.mask_0 & chunks.up_to_0 AS mask_0,
  chunks.mask_1 & chunks.up_to_1 AS mask_1,
  chunks.mask_2 & chunks.up_to_2 AS mask_2
FROM (
-- A row per projected row and chunk, a run of nine bits of its mask, in which a bit is set.
WITH numbers AS (
  SELECT
    UNNEST(GENERATE_SERIES(0, 7 * 3 - 1)) AS number
), runs AS (
  SELECT
    CAST(9 * numbers.number AS INT) AS first_bit,
    CAST(9 * (
      numbers.number % 7
    ) AS INT) AS shift,
    CAST(CASE WHEN numbers.number // 7 = 0 THEN 511 ELSE 0 END AS BIGINT) AS nine_0,
    CAST(CASE WHEN numbers.number // 7 = 1 THEN 511 ELSE 0 END AS BIGINT) AS nine_1,
    CAST(CASE WHEN numbers.number // 7 = 2 THEN 511 ELSE 0 END AS BIGINT) AS nine_2,
    CAST(CASE
      WHEN numbers.number // 7 < 0
      THEN 0
      WHEN numbers.number // 7 > 0 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_0,
    CAST(CASE
      WHEN numbers.number // 7 < 1
      THEN 0
      WHEN numbers.number // 7 > 1 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_1,
    CAST(CASE
      WHEN numbers.number // 7 < 2
      THEN 0
      WHEN numbers.number // 7 > 2 OR numbers.number % 7 = 6
      THEN -1
      ELSE (
        CAST(512 AS BIGINT) << CAST(9 * (
          numbers.number % 7
        ) AS INT)
      ) - 1
    END AS BIGINT) AS up_to_2
  FROM numbers
), chunks AS (
  SELECT
    projected.*,
    runs.first_bit,
    runs.up_to_0,
    runs.up_to_1,
    runs.up_to_2,
    (
      (
        (
          projected.mask_0 >> runs.shift
        ) & runs.nine_0
      ) | (
        (
          projected.mask_1 >> runs.shift
        ) & runs.nine_1
      ) | (
        (
          projected.mask_2 >> runs.shift
        ) & runs.nine_2
      )
    ) AS chunk
  FROM apriori_161_restrict AS projected
  CROSS JOIN runs
)
SELECT
  chunks.*
FROM chunks
WHERE
  chunks.chunk <> 0
) AS chunks
GROUP BY
  chunks.id,
  chunks.first_bit,
  chunks.chunk,
  chunks.mask_0 & chunks.up_to_0,
  chunks.mask_1 & chunks.up_to_1,
  chunks.mask_2 & chunks.up_to_2
) AS chunks
LEFT JOIN (
-- A row per value of nine bits and place at which it has one set.
WITH chunks AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 511)) AS chunk
), places AS (
  SELECT
    chunks.chunk,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7, 8]) AS place
  FROM chunks
)
SELECT
  CAST(places.chunk AS BIGINT) AS chunk,
  places.place
FROM places
WHERE
  (
    (
      places.chunk >> places.place
    ) & 1
  ) = 1
) AS chunk_bits
  ON chunk_bits.chunk = chunks.chunk
LEFT JOIN (
-- A row per itemset, with its bit and the mask of the items that may still follow it: the later
-- extensions of its parent, which have the lower bits.
SELECT
  bits.id,
  bits.parent,
  bits.bit,
  bits.bit_0,
  bits.bit_1,
  bits.bit_2,
  CASE WHEN bits.bit // 63 < 0 THEN 0 ELSE bits.bit_0 - 1 END AS later_0,
  CASE WHEN bits.bit // 63 < 1 THEN 0 ELSE bits.bit_1 - 1 END AS later_1,
  CASE WHEN bits.bit // 63 < 2 THEN 0 ELSE bits.bit_2 - 1 END AS later_2
FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_160_choice AS guarded
WHERE
  ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > ((SELECT t.length FROM apriori_139_size AS t) + 1))
) AS numbered
) AS bits
) AS extensions
  ON extensions.parent = chunks.id
  AND extensions.bit = chunks.first_bit + chunk_bits.place
) AS remainders
WHERE
  COALESCE(
    (
      (
        remainders.mask_0
      ) | (
        remainders.mask_1
      ) | (
        remainders.mask_2
      )
    ),
    0
  ) <> 0
),
apriori_163_intersect AS MATERIALIZED (
WITH apriori_step_1_untag AS (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.block AS block, state.weight AS weight, state.number_0 AS w0, state.number_1 AS w1, state.number_2 AS w2, state.number_3 AS w3, state.number_4 AS w4, state.number_5 AS w5, state.number_6 AS w6, state.number_7 AS w7
FROM apriori_137_rounds AS state
WHERE
  state.tag = 3
),
apriori_step_last AS (
-- A row per candidate and block of 512 baskets: the baskets that hold both of the itemsets that
-- were joined to make it. A block with no bit set has no row.
WITH shared AS (
  SELECT
    candidates.id,
    a.block,
    a.weight,
    a.w0 & b.w0 AS w0,
    a.w1 & b.w1 AS w1,
    a.w2 & b.w2 AS w2,
    a.w3 & b.w3 AS w3,
    a.w4 & b.w4 AS w4,
    a.w5 & b.w5 AS w5,
    a.w6 & b.w6 AS w6,
    a.w7 & b.w7 AS w7
  FROM (
-- The rows that belong to a frequent itemset which the next level may join.
-- As a value, IN keeps a planner from hashing those rows instead of the ids.
SELECT
  rows_by_id.*
FROM apriori_143_prune AS rows_by_id
WHERE
  COALESCE(
    ((CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) > ((SELECT t.length FROM apriori_139_size AS t) + 1))
    AND rows_by_id.id IN (
      SELECT
        found.id
      FROM apriori_160_choice AS found
      WHERE
        NOT found.is_extension
    ),
    FALSE
  )
) AS candidates
  JOIN apriori_step_1_untag AS a
    ON a.id = candidates.parent
  LEFT JOIN apriori_step_1_untag AS b
    ON b.id = candidates.sibling
    AND b.block = a.block
    AND (
      b.weight = a.weight OR NOT TRUE
    )
)
SELECT
  shared.*
FROM shared
WHERE
  COALESCE(
    shared.w0 | shared.w1 | shared.w2 | shared.w3 | shared.w4 | shared.w5 | shared.w6 | shared.w7,
    0
  ) <> 0
)
SELECT * FROM apriori_step_last
),
apriori_164_statistics AS MATERIALIZED (
-- A row if this level has itemsets: its size, and what became of its join if that was run.
SELECT
  size.length,
  size.members,
  size.total,
  CASE WHEN (SELECT t.has_next FROM apriori_139_size AS t) THEN size.joined ELSE 0 END AS joined,
  (SELECT count(*) FROM apriori_143_prune) AS candidates,
  size.has_next AND NOT (SELECT t.has_next FROM apriori_139_size AS t) AS is_unfinished
FROM apriori_139_size AS size
WHERE
  size.members > 0
),
apriori_165_view AS NOT MATERIALIZED (
SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  0 AS tag, tagged.length AS number_0, tagged.members AS number_1, tagged.total AS number_2, tagged.joined AS number_3, tagged.candidates AS number_4, tagged.is_unfinished AS is_unfinished
FROM apriori_164_statistics AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  1 AS tag, tagged.id AS id, tagged.parent AS parent, tagged.prefix AS prefix, tagged.item AS item, tagged.bit AS bit, tagged.fingerprint AS number_0, tagged.count AS number_1, tagged.parent_count AS number_2, tagged.min_count AS number_3, tagged.is_extension AS is_extension
FROM apriori_160_choice AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  2 AS tag, tagged.id AS id, tagged.weight AS weight, tagged.mask_0 AS number_0, tagged.mask_1 AS number_1, tagged.mask_2 AS number_2
FROM apriori_162_nonempty AS tagged
) AS part UNION ALL BY NAME SELECT * FROM (
-- The rows of one of the tables that a round hands to the next, marked with which it is.
SELECT
  3 AS tag, tagged.id AS id, tagged.block AS block, tagged.weight AS weight, tagged.w0 AS number_0, tagged.w1 AS number_1, tagged.w2 AS number_2, tagged.w3 AS number_3, tagged.w4 AS number_4, tagged.w5 AS number_5, tagged.w6 AS number_6, tagged.w7 AS number_7
FROM apriori_163_intersect AS tagged
) AS part
)
SELECT * FROM apriori_165_view)
)
SELECT * FROM apriori_137_rounds
),
apriori_167_union AS MATERIALIZED (
SELECT * FROM apriori_110_guard AS part UNION ALL SELECT * FROM (
-- The rows of one of those tables again.
SELECT
  state.id AS id, state.parent AS parent, state.prefix AS prefix, state.item AS item, state.bit AS bit, state.number_0 AS fingerprint, state.number_1 AS count, state.number_2 AS parent_count, state.number_3 AS min_count, state.is_extension AS is_extension
FROM (
-- The rows of one of those tables again.
SELECT
  state.*
FROM apriori_166_recursion AS state
WHERE
  state.tag < 2
) AS state
WHERE
  state.tag = 1
) AS part
),
apriori_168_nodes AS MATERIALIZED (
-- A row per itemset of the tree that is no perfect extension, and per empty one, in the source's
-- own items. `extensions` are the items that it, or an ancestor, has in all of its baskets.
WITH RECURSIVE extensions AS (
  SELECT
    tree.parent,
    ARRAY_AGG(items.item) AS items
  FROM apriori_167_union AS tree
  JOIN apriori_45_items AS items
    ON items.id = tree.item
  WHERE
    tree.is_extension
  GROUP BY
    tree.parent
), branches AS MATERIALIZED (
  SELECT
    tree.id,
    tree.parent,
    tree.count,
    items.item,
    extensions.items AS extensions
  FROM apriori_167_union AS tree
  JOIN apriori_45_items AS items
    ON items.id = tree.item
  LEFT JOIN extensions
    ON extensions.parent = tree.id
  WHERE
    NOT tree.is_extension
), no_items AS (
  SELECT
    COALESCE(ARRAY_AGG(items.item), []) AS items
  FROM apriori_45_items AS items
  WHERE
    FALSE
), paths AS (
  SELECT
    groups.id,
    groups.id AS group_id,
    0 AS length,
    groups.basket_count AS count,
    no_items.items,
    COALESCE(extensions.items, no_items.items) AS extensions
  FROM apriori_33_choice AS groups
  CROSS JOIN no_items
  LEFT JOIN extensions
    ON extensions.parent = groups.id
  UNION ALL
  SELECT
    branches.id,
    paths.group_id,
    paths.length + 1 AS length,
    branches.count,
    LIST_APPEND(paths.items, branches.item) AS items,
    CASE
      WHEN branches.extensions IS NULL
      THEN paths.extensions
      ELSE LIST_CONCAT(paths.extensions, branches.extensions)
    END AS extensions
  FROM paths
  JOIN branches
    ON branches.parent = paths.id
)
SELECT
  paths.*
FROM paths
),
apriori_169_size AS MATERIALIZED (
-- One row: the nodes' itemsets, the length of the longest, and the most that there can be once
-- perfect extensions are added.
SELECT
  COUNT(CASE WHEN nodes.length > 0 THEN 1 END) AS itemsets,
  MAX(nodes.length) AS length,
  CAST(COALESCE(SUM(POWER(2, LEAST(ARRAY_LENGTH(nodes.extensions, 1), 100))), 0) AS DOUBLE) AS most
FROM apriori_168_nodes AS nodes
),
apriori_170_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- A row per node, for the itemsets that its perfect extensions will add.
SELECT
  nodes.group_id,
  ARRAY_LENGTH(nodes.extensions, 1) AS size,
  (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) - nodes.length AS most
FROM apriori_168_nodes AS nodes
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + (SELECT t.itemsets FROM apriori_169_size AS t) AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_171_expand AS MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_168_nodes AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_170_total AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT t.total FROM apriori_170_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
),
apriori_step_last AS (
-- A row per frequent itemset: a node plus any choice of its perfect extensions, which leave
-- the count as it is. Extensions are picked left to right, so each choice arises once.
-- Start with all of them and remove some, which keeps a list sorted. If all together would be too
-- long for an itemset, start with none and add some.
-- Rows get new ids, which are not the tree's. Only the empty itemset keeps that of its group.
WITH RECURSIVE picks AS MATERIALIZED (
  SELECT
    nodes.id,
    UNNEST(nodes.extensions) AS item,
    UNNEST(GENERATE_SERIES(1, ARRAY_LENGTH(nodes.extensions, 1))) AS place
  FROM apriori_step_1_guard AS nodes
  WHERE
    nodes.length < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END)
), seeds AS (
  SELECT
    nodes.*,
    nodes.length + ARRAY_LENGTH(nodes.extensions, 1) <= (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END) AS removes
  FROM apriori_step_1_guard AS nodes
), chosen AS (
  SELECT
    seeds.id,
    seeds.group_id,
    CAST(seeds.length + CASE WHEN seeds.removes THEN ARRAY_LENGTH(seeds.extensions, 1) ELSE 0 END AS INT) AS length,
    seeds.count,
    LIST_SORT(CASE WHEN seeds.removes THEN LIST_CONCAT(seeds.items, seeds.extensions) ELSE seeds.items END, 'ASC') AS itemset,
    seeds.removes,
    0 AS place
  FROM seeds
  UNION ALL
  SELECT
    chosen.id,
    chosen.group_id,
    chosen.length + CASE WHEN chosen.removes THEN -1 ELSE 1 END AS length,
    chosen.count,
    CASE
      WHEN chosen.removes
      THEN LIST_FILTER(chosen.itemset, lambda other: other <> picks.item)
      ELSE LIST_SORT(LIST_APPEND(chosen.itemset, picks.item), 'ASC')
    END AS itemset,
    chosen.removes,
    CAST(picks.place AS INT) AS place
  FROM chosen
  JOIN picks
    ON picks.id = chosen.id AND picks.place > chosen.place
  WHERE
    chosen.removes OR chosen.length < (CASE WHEN (1000000 > CAST(max_length AS BIGINT)) THEN (CAST(max_length AS BIGINT) + (CASE WHEN ((coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed') OR (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal')) THEN 1 ELSE 0 END)) ELSE 1000000 END)
)
SELECT
  CASE
    WHEN chosen.length = 0
    THEN chosen.group_id
    ELSE CAST(ROW_NUMBER() OVER () AS INT)
  END AS id,
  chosen.group_id,
  chosen.itemset,
  chosen.length,
  chosen.count
FROM chosen
)
SELECT * FROM apriori_step_last
),
apriori_172_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_27_roles AS item_counts
  JOIN apriori_33_choice AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_173_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_28_baskets AS baskets
),
apriori_174_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM apriori_23_choice AS basket_items
JOIN apriori_172_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_173_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_175_lines AS MATERIALIZED (
-- A row per coded item of a basket, with the value of all its lines, as often as it counts.
SELECT
  baskets.basket,
  items.id AS item,
  SUM(CAST(basket_items.value AS DECIMAL(38, 10)) * baskets.weight) AS value
FROM apriori_23_choice AS basket_items
JOIN apriori_172_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
LEFT JOIN apriori_173_numbered AS baskets
  ON baskets.tid = basket_items.tid AND baskets.group_key = basket_items.group_key
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  baskets.basket,
  items.id
),
apriori_176_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM apriori_174_basket_item_ids AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_177_view AS NOT MATERIALIZED (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_171_expand AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
),
apriori_178_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_27_roles AS item_counts
  JOIN apriori_33_choice AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_179_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_28_baskets AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS baskets
),
apriori_180_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_23_choice AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS basket_items
JOIN apriori_178_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_179_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_181_undercounted AS MATERIALIZED (
-- A row per itemset with no required item: it is also in baskets that the search left out.
SELECT
  lattice.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_171_expand AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS lattice
WHERE
  lattice.length > 0
  AND NOT lattice.itemset && (
    SELECT
      ARRAY_AGG(DISTINCT items.item)
    FROM apriori_45_items AS items
    WHERE
      items.is_required
  )
),
apriori_182_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM apriori_180_basket_item_ids AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_183_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_181_undercounted AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_178_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_184_count AS MATERIALIZED (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_183_members AS members
  JOIN apriori_182_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_183_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_182_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
GROUP BY
  covers.id
),
apriori_185_add_up AS MATERIALIZED (
-- A row per given itemset, with its count over all ranges of baskets.
SELECT
  sets.id,
  CAST(COALESCE(SUM(parts.count), 0) AS BIGINT) AS count
FROM apriori_181_undercounted AS sets
LEFT JOIN apriori_184_count AS parts
  ON parts.id = sets.id
GROUP BY
  sets.id
),
apriori_186_correct AS MATERIALIZED (
-- Every itemset, with its count in the whole data.
SELECT
  lattice.id,
  lattice.group_id,
  lattice.itemset,
  lattice.length,
  COALESCE(set_counts.count, lattice.count) AS count
FROM apriori_171_expand AS lattice
LEFT JOIN apriori_185_add_up AS set_counts
  ON set_counts.id = lattice.id
),
apriori_187_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL)))))) THEN 'apriori_186_correct' WHEN TRUE THEN 'apriori_171_expand' END)
),
apriori_188_subsets AS MATERIALIZED (
-- A row per itemset and item in it, linking it to the subset that lacks the item.
-- Every subset of a frequent itemset is frequent, so none is missing.
WITH members AS (
  SELECT
    lattice.id,
    lattice.group_id,
    lattice.itemset,
    lattice.count,
    UNNEST(lattice.itemset) AS member
  FROM apriori_187_choice AS lattice
)
SELECT
  members.id,
  items.id AS item,
  smaller.id AS subset,
  smaller.count AS subset_count,
  smaller.count = members.count AS is_same_count,
  items.may_be_antecedent,
  items.may_be_consequent
FROM members
JOIN apriori_45_items AS items
  ON items.item = members.member
  AND (
    NOT ("by" IS NOT NULL) OR items.group_id = members.group_id
  )
LEFT JOIN apriori_187_choice AS smaller
  ON smaller.itemset = LIST_FILTER(members.itemset, lambda other: other <> members.member)
  AND smaller.group_id = members.group_id
),
apriori_189_view AS NOT MATERIALIZED (
-- A row per selected itemset of the kind that was asked for.
-- A maximal itemset has no frequent superset, a closed one has none with its count, and a
-- generator has no subset with its count. Looking one item up or down is enough.
SELECT
  selected.*
FROM (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_171_expand AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
) AS selected
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_188_subsets AS subsets
    WHERE
      subsets.subset = selected.id
      AND (
        coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal'
        OR (
          coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed' AND subsets.is_same_count
        )
      )
  )
  AND NOT EXISTS(
    SELECT
      1
    FROM apriori_188_subsets AS subsets
    WHERE
      subsets.id = selected.id AND coalesce(CAST(kind AS VARCHAR), 'frequent') = 'generators' AND subsets.is_same_count
  )
),
apriori_190_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (NOT (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'frequent')) THEN 'apriori_189_view' WHEN TRUE THEN 'apriori_177_view' END)
),
apriori_191_view AS NOT MATERIALIZED (
-- The selected itemsets, with their display names.
SELECT
  selected.*,
  label_lists.labels AS itemset_labels
FROM apriori_190_choice AS selected
JOIN (
-- A row per itemset, with a display name for each item in turn. An item with none shows itself.
WITH members AS (
  SELECT
    lattice.id,
    UNNEST(lattice.itemset) AS member,
    UNNEST(GENERATE_SERIES(1, lattice.length)) AS place
  FROM apriori_190_choice AS lattice
)
SELECT
  members.id,
  ARRAY_AGG(COALESCE(labels.value, CAST(members.member AS TEXT)) ORDER BY members.place ASC) AS labels
FROM members
LEFT JOIN apriori_21_attribute AS labels
  ON labels.item = CAST(members.member AS TEXT)
GROUP BY
  members.id
) AS label_lists
  ON label_lists.id = selected.id
),
apriori_192_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'apriori_191_view' WHEN (NOT (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'frequent')) THEN 'apriori_189_view' WHEN TRUE THEN 'apriori_177_view' END)
),
apriori_193_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_190_choice AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_172_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_194_matches AS MATERIALIZED (
-- A row per itemset: the value of its own items, in the baskets of this range that hold it.
SELECT
  matches.id,
  SUM(line_values.value) AS value
FROM (
-- A row per itemset and basket that holds it: the bits of its cover, read a byte at a time.
WITH words AS (
  SELECT
    covers.id,
    covers.block,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS word,
    UNNEST(
      [
        covers.w0,
        covers.w1,
        covers.w2,
        covers.w3,
        covers.w4,
        covers.w5,
        covers.w6,
        covers.w7
      ]
    ) AS mask
  FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_193_members AS members
  JOIN apriori_176_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_193_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_176_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
), bytes AS (
  SELECT
    words.*,
    UNNEST([0, 8, 16, 24, 32, 40, 48, 56]) AS shift
  FROM words
  WHERE
    words.mask <> 0
), byte_values AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 255)) AS byte
), byte_bits AS (
  SELECT
    byte_values.byte,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS place
  FROM byte_values
)
SELECT
  bytes.id,
  CAST(bytes.block AS BIGINT) * 512 + bytes.word * 64 + bytes.shift + byte_bits.place AS basket
FROM bytes
JOIN byte_bits
  ON byte_bits.byte = (
    (
      bytes.mask >> bytes.shift
    ) & 255
  )
WHERE
  (
    (
      byte_bits.byte >> byte_bits.place
    ) & 1
  ) = 1
) AS matches
JOIN apriori_193_members AS members
  ON members.id = matches.id
LEFT JOIN apriori_175_lines AS line_values
  ON line_values.basket = matches.basket
  AND line_values.item = members.item
  AND line_values.basket BETWEEN CAST(0 AS BIGINT) * 512 AND CAST(1099511627775 AS BIGINT) * 512 + 511
GROUP BY
  matches.id
),
apriori_195_add_up AS MATERIALIZED (
-- A row per itemset, with its value over all ranges of baskets.
SELECT
  parts.id,
  cast_to_type(sum(parts.value), (SELECT sum(t.value) FROM "apriori: lines of the source" AS t)) AS value
FROM apriori_194_matches AS parts
GROUP BY
  parts.id
),
apriori_196_view AS NOT MATERIALIZED (
-- The selected itemsets, with their values.
SELECT
  selected.*,
  set_values.value
FROM apriori_192_choice AS selected
JOIN apriori_195_add_up AS set_values
  ON set_values.id = selected.id
),
apriori_197_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (value IS NOT NULL) THEN 'apriori_196_view' WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'apriori_191_view' WHEN (NOT (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'frequent')) THEN 'apriori_189_view' WHEN TRUE THEN 'apriori_177_view' END)
),
apriori_198_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_27_roles AS item_counts
  JOIN apriori_33_choice AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_199_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_28_baskets AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS baskets
),
apriori_200_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_23_choice AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS basket_items
JOIN apriori_198_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_199_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_201_undercounted AS MATERIALIZED (
-- A row per itemset with no required item: it is also in baskets that the search left out.
SELECT
  lattice.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_171_expand AS guarded
WHERE
  (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))) AND (SELECT t.narrows FROM apriori_37_is_worth_it AS t))
) AS lattice
WHERE
  lattice.length > 0
  AND NOT lattice.itemset && (
    SELECT
      ARRAY_AGG(DISTINCT items.item)
    FROM apriori_45_items AS items
    WHERE
      items.is_required
  )
),
apriori_202_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM apriori_200_basket_item_ids AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_203_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_201_undercounted AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_198_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_204_count AS MATERIALIZED (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_203_members AS members
  JOIN apriori_202_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_203_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_202_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
GROUP BY
  covers.id
),
apriori_205_add_up AS MATERIALIZED (
-- A row per given itemset, with its count over all ranges of baskets.
SELECT
  sets.id,
  CAST(COALESCE(SUM(parts.count), 0) AS BIGINT) AS count
FROM apriori_201_undercounted AS sets
LEFT JOIN apriori_204_count AS parts
  ON parts.id = sets.id
GROUP BY
  sets.id
),
apriori_206_correct AS MATERIALIZED (
-- Every itemset, with its count in the whole data.
SELECT
  lattice.id,
  lattice.group_id,
  lattice.itemset,
  lattice.length,
  COALESCE(set_counts.count, lattice.count) AS count
FROM apriori_171_expand AS lattice
LEFT JOIN apriori_205_add_up AS set_counts
  ON set_counts.id = lattice.id
),
apriori_207_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (((containing IS NOT NULL) OR ((part IN ('rules', 'compare')) AND ((antecedent_in IS NOT NULL) OR ((consequent_in IS NOT NULL) OR (target IS NOT NULL)))))) THEN 'apriori_206_correct' WHEN TRUE THEN 'apriori_171_expand' END)
),
apriori_208_most_rules AS MATERIALIZED (
-- One row: the rules that there would be at any confidence, and the longest itemset.
SELECT
  CAST(COALESCE(SUM(POWER(2, LEAST(lattice.length, 100)) - 2), 0) AS DOUBLE) AS most,
  COALESCE(MAX(lattice.length), 0) AS longest
FROM apriori_207_choice AS lattice
WHERE
  lattice.length > 1
),
apriori_209_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- A row per itemset, for rules that are sure to be confident.
-- If its commonest item alone predicts it well enough, so does every antecedent. If only its
-- rarest does, so does every antecedent that holds that item.
WITH members AS (
  SELECT
    selected.id,
    selected.group_id,
    selected.length,
    selected.count,
    UNNEST(selected.itemset) AS member
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_207_choice AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
) AS guarded
WHERE
  ((NOT (NOT (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'frequent'))) AND ((SELECT t.most FROM apriori_208_most_rules AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) AND (NOT ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))
) AS selected
), singles AS (
  SELECT
    lattice.group_id,
    lattice.itemset[1] AS member,
    lattice.count
  FROM apriori_207_choice AS lattice
  WHERE
    lattice.length = 1
)
SELECT
  members.group_id,
  CASE
    WHEN CAST(members.count AS DOUBLE) / MAX(singles.count) >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
    THEN members.length
    ELSE members.length - 1
  END AS size,
  LEAST(members.length - 1, COALESCE((CASE WHEN (target IS NOT NULL) THEN 1 ELSE CAST(max_consequent AS BIGINT) END), members.length)) AS most
FROM members
JOIN singles
  ON singles.group_id = members.group_id AND singles.member = members.member
GROUP BY
  members.id,
  members.group_id,
  members.length,
  members.count
HAVING
  CAST(members.count AS DOUBLE) / MIN(singles.count) >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + 0 AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_210_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_207_choice AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_209_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_209_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
),
apriori_211_subsets AS MATERIALIZED (
-- A row per itemset and item in it, linking it to the subset that lacks the item.
-- Every subset of a frequent itemset is frequent, so none is missing.
WITH members AS (
  SELECT
    lattice.id,
    lattice.group_id,
    lattice.itemset,
    lattice.count,
    UNNEST(lattice.itemset) AS member
  FROM apriori_210_guard AS lattice
)
SELECT
  members.id,
  items.id AS item,
  smaller.id AS subset,
  smaller.count AS subset_count,
  smaller.count = members.count AS is_same_count,
  items.may_be_antecedent,
  items.may_be_consequent
FROM members
JOIN apriori_45_items AS items
  ON items.item = members.member
  AND (
    NOT ("by" IS NOT NULL) OR items.group_id = members.group_id
  )
LEFT JOIN apriori_210_guard AS smaller
  ON smaller.itemset = LIST_FILTER(members.itemset, lambda other: other <> members.member)
  AND smaller.group_id = members.group_id
),
apriori_212_view AS NOT MATERIALIZED (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_207_choice AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
),
apriori_213_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- A row per itemset, for rules that are sure to be confident.
-- If its commonest item alone predicts it well enough, so does every antecedent. If only its
-- rarest does, so does every antecedent that holds that item.
WITH members AS (
  SELECT
    selected.id,
    selected.group_id,
    selected.length,
    selected.count,
    UNNEST(selected.itemset) AS member
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- A row per selected itemset of the kind that was asked for.
-- A maximal itemset has no frequent superset, a closed one has none with its count, and a
-- generator has no subset with its count. Looking one item up or down is enough.
SELECT
  selected.*
FROM (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_207_choice AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
) AS selected
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      subsets.subset = selected.id
      AND (
        coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal'
        OR (
          coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed' AND subsets.is_same_count
        )
      )
  )
  AND NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      subsets.id = selected.id AND coalesce(CAST(kind AS VARCHAR), 'frequent') = 'generators' AND subsets.is_same_count
  )
) AS guarded
WHERE
  (((SELECT t.most FROM apriori_208_most_rules AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) AND (NOT ((consequent_in IS NOT NULL) OR (target IS NOT NULL))))
) AS selected
), singles AS (
  SELECT
    lattice.group_id,
    lattice.itemset[1] AS member,
    lattice.count
  FROM apriori_207_choice AS lattice
  WHERE
    lattice.length = 1
)
SELECT
  members.group_id,
  CASE
    WHEN CAST(members.count AS DOUBLE) / MAX(singles.count) >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
    THEN members.length
    ELSE members.length - 1
  END AS size,
  LEAST(members.length - 1, COALESCE((CASE WHEN (target IS NOT NULL) THEN 1 ELSE CAST(max_consequent AS BIGINT) END), members.length)) AS most
FROM members
JOIN singles
  ON singles.group_id = members.group_id AND singles.member = members.member
GROUP BY
  members.id,
  members.group_id,
  members.length,
  members.count
HAVING
  CAST(members.count AS DOUBLE) / MIN(singles.count) >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + 0 AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_214_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- A row per selected itemset of the kind that was asked for.
-- A maximal itemset has no frequent superset, a closed one has none with its count, and a
-- generator has no subset with its count. Looking one item up or down is enough.
SELECT
  selected.*
FROM (
-- A row per itemset that has a length, and holds an item, that was asked for.
SELECT
  lattice.*
FROM apriori_207_choice AS lattice
WHERE
  lattice.length BETWEEN coalesce(CAST(min_length AS BIGINT), 1) AND COALESCE(CAST(max_length AS BIGINT), lattice.length)
  AND (
    [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    OR lattice.itemset && (
      SELECT
        ARRAY_AGG(DISTINCT items.item)
      FROM apriori_45_items AS items
      WHERE
        NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL AND items.is_wanted
    )
  )
) AS selected
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      subsets.subset = selected.id
      AND (
        coalesce(CAST(kind AS VARCHAR), 'frequent') = 'maximal'
        OR (
          coalesce(CAST(kind AS VARCHAR), 'frequent') = 'closed' AND subsets.is_same_count
        )
      )
  )
  AND NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      subsets.id = selected.id AND coalesce(CAST(kind AS VARCHAR), 'frequent') = 'generators' AND subsets.is_same_count
  )
) AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_213_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_213_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
),
apriori_215_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (NOT (coalesce(CAST(kind AS VARCHAR), 'frequent') = 'frequent')) THEN 'apriori_214_guard' WHEN TRUE THEN 'apriori_212_view' END)
),
apriori_216_split AS MATERIALIZED (
-- RULES. A row per confident split of an itemset into antecedent and consequent.
-- All items start on the left and move right one at a time, in ascending order, so each
-- split arises once. A move can only lower confidence, so a split that fails is a dead end.
-- `down` is the antecedent without the item that moves, and `up` the consequent with it.
WITH RECURSIVE splits AS (
  SELECT
    selected.id AS itemset_id,
    selected.count,
    selected.id AS antecedent_id,
    selected.group_id AS consequent_id,
    0 AS moved,
    0 AS last_moved
  FROM apriori_215_choice AS selected
  WHERE
    selected.length > 1
  UNION ALL
  SELECT
    moves.*
  FROM (
    SELECT
      splits.itemset_id,
      splits.count,
      down.subset AS antecedent_id,
      up.id AS consequent_id,
      splits.moved + 1 AS moved,
      down.item AS last_moved
    FROM splits
    JOIN apriori_211_subsets AS down
      ON down.id = splits.antecedent_id AND down.item > splits.last_moved
    LEFT JOIN apriori_211_subsets AS up
      ON up.subset = splits.consequent_id AND up.item = down.item
    WHERE
      down.subset > 0
      AND down.may_be_consequent
      AND splits.moved < COALESCE((CASE WHEN (target IS NOT NULL) THEN 1 ELSE CAST(max_consequent AS BIGINT) END), splits.moved + 1)
      AND CAST(splits.count AS DOUBLE) / down.subset_count >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END) LIMIT (coalesce(CAST(max_rules AS BIGINT), 20000000) + 1)
  ) AS moves
)
SELECT
  splits.itemset_id,
  splits.count,
  splits.antecedent_id,
  splits.consequent_id
FROM splits
WHERE
  splits.moved > 0 LIMIT (coalesce(CAST(max_rules AS BIGINT), 20000000) + 1)
),
apriori_217_total AS MATERIALIZED (
-- One row: how many results are certain, and the group that has the most of them.
-- A lower bound stands for every way to choose from 1 to `most` things out of `size`.
-- Choosing up to 64 already passes any limit, and the cap keeps the sum a finite number.
WITH shapes AS (
  SELECT
    bounds.group_id,
    bounds.size,
    bounds.most,
    COUNT(*) AS times
  FROM (
-- A row per rule found so far, as a lower bound of one.
SELECT
  lattice.group_id,
  1 AS size,
  1 AS most
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_216_split AS guarded
WHERE
  ((SELECT count(*) FROM apriori_216_split) > coalesce(CAST(max_rules AS BIGINT), 20000000))
) AS splits
JOIN apriori_207_choice AS lattice
  ON lattice.id = splits.itemset_id
) AS bounds
  GROUP BY
    bounds.group_id,
    bounds.size,
    bounds.most
), terms AS (
  SELECT
    shapes.group_id,
    shapes.size,
    shapes.times,
    UNNEST(GENERATE_SERIES(1, LEAST(shapes.size, shapes.most, 64))) AS chosen
  FROM shapes
), totals AS (
  SELECT
    terms.group_id,
    SUM(
      terms.times * ROUND(
        EXP(
          LEAST(
            LGAMMA(terms.size + 1) - LGAMMA(terms.chosen + 1) - LGAMMA(terms.size - terms.chosen + 1),
            100
          )
        )
      )
    ) AS total
  FROM terms
  GROUP BY
    terms.group_id
)
SELECT
  CAST(COALESCE(SUM(totals.total), 0) + 0 AS DOUBLE) AS total,
  (
    SELECT
      totals.group_id
    FROM totals
    ORDER BY
      totals.total DESC,
      totals.group_id DESC
    LIMIT 1
  ) AS group_id
FROM totals
),
apriori_218_view AS NOT MATERIALIZED (
-- A row per rule, with its items and the four counts that every measure is made of.
SELECT
  splits.itemset_id,
  splits.antecedent_id,
  splits.consequent_id,
  a.group_id,
  a.itemset AS antecedent,
  c.itemset AS consequent,
  a.length + c.length AS length,
  splits.count,
  a.count AS antecedent_count,
  c.count AS consequent_count,
  groups.basket_count
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_216_split AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_217_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_217_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
) AS splits
JOIN apriori_207_choice AS a
  ON a.id = splits.antecedent_id
JOIN apriori_207_choice AS c
  ON c.id = splits.consequent_id
JOIN apriori_33_choice AS groups
  ON groups.id = a.group_id
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      ((antecedent_in IS NOT NULL) OR (target IS NOT NULL))
      AND subsets.id = splits.antecedent_id
      AND NOT subsets.may_be_antecedent
  )
),
apriori_219_view AS NOT MATERIALIZED (
-- The rules whose measure reaches its threshold.
SELECT
  rules.*
FROM (
-- A row per rule, with its items and the four counts that every measure is made of.
SELECT
  splits.itemset_id,
  splits.antecedent_id,
  splits.consequent_id,
  a.group_id,
  a.itemset AS antecedent,
  c.itemset AS consequent,
  a.length + c.length AS length,
  splits.count,
  a.count AS antecedent_count,
  c.count AS consequent_count,
  groups.basket_count
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_216_split AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_217_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_217_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
) AS splits
JOIN apriori_207_choice AS a
  ON a.id = splits.antecedent_id
JOIN apriori_207_choice AS c
  ON c.id = splits.consequent_id
JOIN apriori_33_choice AS groups
  ON groups.id = a.group_id
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_211_subsets AS subsets
    WHERE
      ((antecedent_in IS NOT NULL) OR (target IS NOT NULL))
      AND subsets.id = splits.antecedent_id
      AND NOT subsets.may_be_antecedent
  )
) AS rules
WHERE
  CAST(CAST(min_lift AS VARCHAR) AS DOUBLE) IS NULL OR (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) >= CAST(CAST(min_lift AS VARCHAR) AS DOUBLE)
),
apriori_220_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_221_simpler AS MATERIALIZED (
-- A row per rule, and per simpler rule (the same consequent, part of the antecedent), with
-- the best confidence among the rules simpler than it; NULL with one item on the left.
-- A simpler rule may itself fail the thresholds, so those are found by going down the links.
-- The best is then carried up, one length of antecedent at a time.
WITH RECURSIVE family AS (
  SELECT
    splits.itemset_id AS itemset,
    splits.antecedent_id AS antecedent
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_216_split AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_217_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_217_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
) AS splits
  UNION
  SELECT
    whole.subset AS itemset,
    part.subset AS antecedent
  FROM family
  JOIN apriori_211_subsets AS part
    ON part.id = family.antecedent
  LEFT JOIN apriori_211_subsets AS whole
    ON whole.id = family.itemset AND whole.item = part.item
  WHERE
    part.subset > 0
), links AS (
  SELECT
    family.itemset,
    family.antecedent,
    whole.subset AS simpler_itemset,
    part.subset AS simpler_antecedent,
    CAST(whole.subset_count AS DOUBLE) / part.subset_count AS confidence
  FROM family
  JOIN apriori_211_subsets AS part
    ON part.id = family.antecedent
  LEFT JOIN apriori_211_subsets AS whole
    ON whole.id = family.itemset AND whole.item = part.item
), best AS (
  SELECT
    links.itemset,
    links.antecedent,
    CAST(NULL AS DOUBLE) AS confidence
  FROM links
  WHERE
    links.simpler_antecedent < 0
  UNION ALL
  SELECT
    links.itemset,
    links.antecedent,
    MAX(GREATEST(links.confidence, best.confidence)) AS confidence
  FROM best
  JOIN links
    ON links.simpler_itemset = best.itemset
    AND links.simpler_antecedent = best.antecedent
  GROUP BY
    links.itemset,
    links.antecedent
)
SELECT
  best.*
FROM best
),
apriori_222_view AS NOT MATERIALIZED (
-- The rules, with the best confidence of a simpler one; less, if asked, those no better.
SELECT
  rules.*,
  simpler.confidence AS simpler_confidence
FROM apriori_220_choice AS rules
JOIN apriori_221_simpler AS simpler
  ON simpler.itemset = rules.itemset_id AND simpler.antecedent = rules.antecedent_id
WHERE
  NOT coalesce(CAST(non_redundant AS BOOLEAN), FALSE)
  OR CAST(rules.count AS DOUBLE) / rules.antecedent_count > COALESCE(simpler.confidence, -1)
),
apriori_223_view AS NOT MATERIALIZED (
-- The rules whose measure reaches its threshold.
SELECT
  rules.*
FROM (
-- The rules, with the best confidence of a simpler one; less, if asked, those no better.
SELECT
  rules.*,
  simpler.confidence AS simpler_confidence
FROM apriori_220_choice AS rules
JOIN apriori_221_simpler AS simpler
  ON simpler.itemset = rules.itemset_id AND simpler.antecedent = rules.antecedent_id
WHERE
  NOT coalesce(CAST(non_redundant AS BOOLEAN), FALSE)
  OR CAST(rules.count AS DOUBLE) / rules.antecedent_count > COALESCE(simpler.confidence, -1)
) AS rules
WHERE
  CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NULL OR (CAST(rules.count AS DOUBLE) / CAST(rules.antecedent_count AS DOUBLE) - GREATEST(rules.simpler_confidence, CAST(rules.consequent_count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE))) >= CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE)
),
apriori_224_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (min_improvement IS NOT NULL) THEN 'apriori_223_view' WHEN TRUE THEN 'apriori_222_view' END)
),
apriori_225_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_226_union AS MATERIALIZED (
SELECT * FROM apriori_223_view AS stored
),
apriori_227_union AS MATERIALIZED (
SELECT * FROM apriori_222_view AS stored
),
apriori_228_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (min_improvement IS NOT NULL) THEN 'apriori_226_union' WHEN TRUE THEN 'apriori_227_union' END)
),
apriori_229_union AS MATERIALIZED (
SELECT * FROM apriori_219_view AS stored
),
apriori_230_union AS MATERIALIZED (
SELECT * FROM apriori_218_view AS stored
),
apriori_231_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_228_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_229_union' WHEN TRUE THEN 'apriori_230_union' END)
),
apriori_232_view AS NOT MATERIALIZED (
WITH apriori_step_1_within_simpler AS (
-- A row per rule and item on its left: the rule's four counts among the baskets that hold the
-- rest of its left side. A link there means that the item adds something.
SELECT
  rules.itemset_id,
  rules.antecedent_id,
  rules.group_id,
  rules.length,
  rules.count,
  rules.antecedent_count,
  whole.subset_count AS consequent_count,
  part.subset_count AS basket_count
FROM apriori_231_choice AS rules
JOIN apriori_211_subsets AS part
  ON part.id = rules.antecedent_id
LEFT JOIN apriori_211_subsets AS whole
  ON whole.id = rules.itemset_id AND whole.item = part.item
),
apriori_step_last AS (
-- The rules in which every item on the left passed that test.
WITH passes AS (
  SELECT
    passed.itemset_id,
    passed.antecedent_id,
    COUNT(*) AS items
  FROM (
-- The rules that pass alpha, corrected for every rule that the search could have met.
-- Rules of k items get alpha / 2^(k-1) in all, shared among C(m, k) * (2^k - 2) of them,
-- where the group has m distinct items.
SELECT
  rules.*
FROM (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_step_1_within_simpler AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_step_1_within_simpler AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
) AS rules
JOIN (
-- A row per group, with its number of distinct items.
SELECT
  groups.id,
  COUNT(item_counts.item) AS m
FROM apriori_33_choice AS groups
JOIN apriori_27_roles AS item_counts
  ON item_counts.group_key = groups.group_key
WHERE
  NOT item_counts.is_excluded
GROUP BY
  groups.id
) AS widths
  ON widths.id = rules.group_id
WHERE
  rules.log_p <= LN((CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL) THEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END ELSE 0.05 END)) - (
    rules.length - 1
  ) * LN(2) - LN(POWER(2, rules.length) - 2) - (
    LGAMMA(widths.m + 1) - LGAMMA(rules.length + 1) - LGAMMA(GREATEST(widths.m - rules.length, 0) + 1)
  )
) AS passed
  GROUP BY
    passed.itemset_id,
    passed.antecedent_id
)
SELECT
  rules.*
FROM apriori_231_choice AS rules
JOIN passes
  ON passes.itemset_id = rules.itemset_id
  AND passes.antecedent_id = rules.antecedent_id
WHERE
  passes.items = ARRAY_LENGTH(rules.antecedent, 1)
)
SELECT * FROM apriori_step_last
),
apriori_233_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END THEN 'apriori_232_view' WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_234_view AS NOT MATERIALIZED (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_233_choice AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_233_choice AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
),
apriori_235_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'p_value')) THEN 'apriori_234_view' WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END THEN 'apriori_232_view' WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_236_view AS NOT MATERIALIZED (
-- The rules that pass alpha, corrected for every rule that the search could have met.
-- Rules of k items get alpha / 2^(k-1) in all, shared among C(m, k) * (2^k - 2) of them,
-- where the group has m distinct items.
SELECT
  rules.*
FROM apriori_235_choice AS rules
JOIN (
-- A row per group, with its number of distinct items.
SELECT
  groups.id,
  COUNT(item_counts.item) AS m
FROM apriori_33_choice AS groups
JOIN apriori_27_roles AS item_counts
  ON item_counts.group_key = groups.group_key
WHERE
  NOT item_counts.is_excluded
GROUP BY
  groups.id
) AS widths
  ON widths.id = rules.group_id
WHERE
  rules.log_p <= LN(CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END) - (
    rules.length - 1
  ) * LN(2) - LN(POWER(2, rules.length) - 2) - (
    LGAMMA(widths.m + 1) - LGAMMA(rules.length + 1) - LGAMMA(GREATEST(widths.m - rules.length, 0) + 1)
  )
),
apriori_237_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL) THEN 'apriori_236_view' WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'p_value')) THEN 'apriori_234_view' WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END THEN 'apriori_232_view' WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_238_view AS NOT MATERIALIZED (
WITH apriori_step_1_lists AS (
-- A row per itemset, with a display name for each item in turn. An item with none shows itself.
WITH members AS (
  SELECT
    lattice.id,
    UNNEST(lattice.itemset) AS member,
    UNNEST(GENERATE_SERIES(1, lattice.length)) AS place
  FROM apriori_207_choice AS lattice
)
SELECT
  members.id,
  ARRAY_AGG(COALESCE(labels.value, CAST(members.member AS TEXT)) ORDER BY members.place ASC) AS labels
FROM members
LEFT JOIN apriori_21_attribute AS labels
  ON labels.item = CAST(members.member AS TEXT)
GROUP BY
  members.id
),
apriori_step_last AS (
-- The rules, with the display names of each side.
SELECT
  rules.*,
  a.labels AS antecedent_labels,
  c.labels AS consequent_labels
FROM apriori_237_choice AS rules
JOIN apriori_step_1_lists AS a
  ON a.id = rules.antecedent_id
JOIN apriori_step_1_lists AS c
  ON c.id = rules.consequent_id
)
SELECT * FROM apriori_step_last
),
apriori_239_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'apriori_238_view' WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL) THEN 'apriori_236_view' WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'p_value')) THEN 'apriori_234_view' WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END THEN 'apriori_232_view' WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_240_rule_itemsets AS MATERIALIZED (
-- A row per itemset that some rule is a split of.
SELECT
  lattice.*
FROM apriori_207_choice AS lattice
WHERE
  lattice.id IN (
    SELECT
      splits.itemset_id
    FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_216_split AS guarded
WHERE
  CASE WHEN ((SELECT t.total FROM apriori_217_total AS t) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT t.total FROM apriori_217_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
) AS splits
  )
),
apriori_241_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_240_rule_itemsets AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_172_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_242_matches AS MATERIALIZED (
-- A row per itemset: the value of its own items, in the baskets of this range that hold it.
SELECT
  matches.id,
  SUM(line_values.value) AS value
FROM (
-- A row per itemset and basket that holds it: the bits of its cover, read a byte at a time.
WITH words AS (
  SELECT
    covers.id,
    covers.block,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS word,
    UNNEST(
      [
        covers.w0,
        covers.w1,
        covers.w2,
        covers.w3,
        covers.w4,
        covers.w5,
        covers.w6,
        covers.w7
      ]
    ) AS mask
  FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_241_members AS members
  JOIN apriori_176_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_241_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_176_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
), bytes AS (
  SELECT
    words.*,
    UNNEST([0, 8, 16, 24, 32, 40, 48, 56]) AS shift
  FROM words
  WHERE
    words.mask <> 0
), byte_values AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 255)) AS byte
), byte_bits AS (
  SELECT
    byte_values.byte,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS place
  FROM byte_values
)
SELECT
  bytes.id,
  CAST(bytes.block AS BIGINT) * 512 + bytes.word * 64 + bytes.shift + byte_bits.place AS basket
FROM bytes
JOIN byte_bits
  ON byte_bits.byte = (
    (
      bytes.mask >> bytes.shift
    ) & 255
  )
WHERE
  (
    (
      byte_bits.byte >> byte_bits.place
    ) & 1
  ) = 1
) AS matches
JOIN apriori_241_members AS members
  ON members.id = matches.id
LEFT JOIN apriori_175_lines AS line_values
  ON line_values.basket = matches.basket
  AND line_values.item = members.item
  AND line_values.basket BETWEEN CAST(0 AS BIGINT) * 512 AND CAST(1099511627775 AS BIGINT) * 512 + 511
GROUP BY
  matches.id
),
apriori_243_add_up AS MATERIALIZED (
-- A row per itemset, with its value over all ranges of baskets.
SELECT
  parts.id,
  cast_to_type(sum(parts.value), (SELECT sum(t.value) FROM "apriori: lines of the source" AS t)) AS value
FROM apriori_242_matches AS parts
GROUP BY
  parts.id
),
apriori_244_view AS NOT MATERIALIZED (
-- The rules, each with the value of both its sides together.
SELECT
  rules.*,
  set_values.value
FROM apriori_239_choice AS rules
JOIN apriori_243_add_up AS set_values
  ON set_values.id = rules.itemset_id
),
apriori_245_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (value IS NOT NULL) THEN 'apriori_244_view' WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'apriori_238_view' WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL) THEN 'apriori_236_view' WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'p_value')) THEN 'apriori_234_view' WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END THEN 'apriori_232_view' WHEN (coalesce(CAST(non_redundant AS BOOLEAN), FALSE) OR list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place), 'improvement')) THEN 'apriori_224_choice' WHEN (min_lift IS NOT NULL) THEN 'apriori_219_view' WHEN TRUE THEN 'apriori_218_view' END)
),
apriori_246_names AS MATERIALIZED (
-- A row per group, with its values of `by` as one text.
SELECT
  groups.id,
  groups.basket_count,
  array_to_string([coalesce(v, 'NULL') FOR v IN json_extract_string(to_json(groups.group_key), '$.*')], ', ') AS name
FROM apriori_33_choice AS groups
),
apriori_247_baseline AS MATERIALIZED (
-- At most one row: the group that `baseline` names. 3 will do for 3.0, and a date for its midnight.
SELECT
  names.id
FROM apriori_246_names AS names
WHERE
  names.name = array_to_string((CASE WHEN baseline IS NULL OR typeof(baseline) LIKE '%]' THEN TRY_CAST(CAST(baseline AS VARCHAR) AS VARCHAR[]) ELSE [CAST(baseline AS VARCHAR)] END), ', ')
  OR REPLACE(REPLACE(names.name || ', ', '.0, ', ', '), ' 00:00:00, ', ', ') = array_to_string((CASE WHEN baseline IS NULL OR typeof(baseline) LIKE '%]' THEN TRY_CAST(CAST(baseline AS VARCHAR) AS VARCHAR[]) ELSE [CAST(baseline AS VARCHAR)] END), ', ') || ', '
ORDER BY
  names.name = array_to_string((CASE WHEN baseline IS NULL OR typeof(baseline) LIKE '%]' THEN TRY_CAST(CAST(baseline AS VARCHAR) AS VARCHAR[]) ELSE [CAST(baseline AS VARCHAR)] END), ', ') DESC,
  names.id ASC
LIMIT 1
),
apriori_248_sides AS MATERIALIZED (
-- A row per group, with the size of what it is set against: the baseline, or all other baskets.
-- `baseline_min_count` is what all other baskets need. Where thresholds were chosen group by group,
-- it is those of the other groups added up.
WITH marked AS (
  SELECT
    groups.*,
    NOT baseline.id IS NULL AS is_baseline,
    CASE WHEN groups.min_count <= groups.basket_count THEN groups.min_count ELSE 0 END AS share
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_33_choice AS guarded
WHERE
  CASE WHEN (baseline IS NOT NULL) AND (SELECT count(*) FROM apriori_247_baseline) = 0 THEN error(format('No group is {}; choose baseline from {}.', to_json(array_to_string((CASE WHEN baseline IS NULL OR typeof(baseline) LIKE '%]' THEN TRY_CAST(CAST(baseline AS VARCHAR) AS VARCHAR[]) ELSE [CAST(baseline AS VARCHAR)] END), ', ')), (SELECT to_json(list(t.name ORDER BY t.basket_count DESC)[:8]) FROM apriori_246_names AS t))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT count(*) FROM apriori_246_names) = 1 THEN error(format('All baskets are in one group, so nothing can be compared; check by.')) ELSE TRUE END
) AS groups
  LEFT JOIN apriori_247_baseline AS baseline
    ON baseline.id = groups.id
), totals AS (
  SELECT
    SUM(
      CASE
        WHEN marked.is_baseline OR NOT (baseline IS NOT NULL)
        THEN marked.basket_count
        ELSE 0
      END
    ) AS basket_count,
    SUM(marked.share) AS shares
  FROM marked
), sized AS (
  SELECT
    marked.*,
    CAST(totals.basket_count - CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE marked.basket_count END AS BIGINT) AS baseline_basket_count,
    CASE WHEN FALSE THEN totals.shares - marked.share ELSE 0 END AS other_shares
  FROM marked
  CROSS JOIN totals
)
SELECT
  sized.id,
  sized.group_key,
  sized.basket_count,
  sized.baseline_basket_count,
  CAST(GREATEST(
    COALESCE(CAST(min_count AS BIGINT), (CASE WHEN (min_count IS NOT NULL) THEN 1 ELSE (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 1 END) END)),
    sized.other_shares,
    FLOOR(sized.baseline_basket_count * CAST(COALESCE(CAST(CAST(min_support AS VARCHAR) AS DOUBLE), 0) AS DOUBLE))
  ) AS BIGINT) AS baseline_min_count,
  sized.is_baseline,
  NOT sized.is_baseline
  AND sized.basket_count >= (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END)
  AND sized.baseline_basket_count > 0 AS is_compared
FROM sized
),
apriori_249_view AS NOT MATERIALIZED (
-- The itemsets as rules with nothing on the left, whose confidence is the itemset's support.
SELECT
  itemsets.group_id,
  (itemsets.itemset)[itemsets.length + 1:] AS antecedent,
  itemsets.itemset AS consequent
FROM (
-- The itemsets, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN (part IN ('compare', 'compare_itemsets')) THEN 'groups.id AS group_id' ELSE CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END END, '') || ', ', '') || 'selected.itemset,
  selected.length,
  selected.count,
  CAST(selected.count AS DOUBLE) / groups.basket_count AS support' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'selected.itemset_labels' END, CASE WHEN (value IS NOT NULL) THEN 'selected.value' END), '') || '', '') || '
FROM ' || 'apriori_197_choice' || ' AS selected
JOIN ' || 'apriori_33_choice' || ' AS groups
  ON groups.id = selected.group_id')
) AS itemsets
),
apriori_250_view AS NOT MATERIALIZED (
-- The rules, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN (part IN ('compare', 'compare_itemsets')) THEN 'groups.id AS group_id' ELSE CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END END, '') || ', ', '') || 'rules.antecedent,
  rules.consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count' || coalesce(', ' || nullif(CASE WHEN NOT (part IN ('compare', 'compare_itemsets')) THEN array_to_string(list_prepend('(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS support, (CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0)) AS confidence, (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) AS lift, ((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS leverage, (CASE WHEN CAST(rules.antecedent_count AS DOUBLE) = 0 THEN NULL WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN CAST(''Infinity'' AS DOUBLE) ELSE CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / (CAST(rules.basket_count AS DOUBLE) * CAST(rules.antecedent_count - rules.count AS DOUBLE)) END) AS conviction', [MAP {'antecedent_support': '(CAST(rules.antecedent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS antecedent_support', 'consequent_support': '(CAST(rules.consequent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS consequent_support', 'zhangs_metric': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(GREATEST(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS zhangs_metric', 'jaccard': '(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS jaccard', 'certainty': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS certainty', 'kulczynski': '((CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0) + CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.consequent_count AS DOUBLE), 0)) / 2) AS kulczynski', 'all_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(GREATEST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS all_confidence', 'max_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(LEAST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS max_confidence', 'cosine': '(CAST(rules.count AS DOUBLE) / NULLIF(SQRT(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 0)) AS cosine', 'imbalance': '(ABS(CAST(rules.antecedent_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS imbalance', 'phi': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / SQRT(NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0))) AS phi', 'chi_squared': '(CAST(rules.basket_count AS DOUBLE) * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS chi_squared', 'odds_ratio': '(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS odds_ratio', 'yule_q': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) - CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)) / NULLIF(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) + CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS yule_q', 'yule_y': '((SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) - SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE))) / NULLIF(SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) + SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS yule_y', 'kappa': '(2 * (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) + CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS kappa', 'added_value': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS added_value', 'relative_risk': '(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS relative_risk', 'laplace': '((CAST(rules.count AS DOUBLE) + 1) / (CAST(rules.antecedent_count AS DOUBLE) + 2)) AS laplace', 'gini': '(2 * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS gini', 'j_measure': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS j_measure', 'mutual_information': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS mutual_information', 'log_likelihood': '(GREATEST(0, 2 * LN(CAST(2 AS DOUBLE)) * CAST(rules.basket_count AS DOUBLE) * (CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END))) AS log_likelihood', 'rule_power_factor': '(CAST(rules.count AS DOUBLE) * CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS rule_power_factor', 'improvement': '(CAST(rules.count AS DOUBLE) / CAST(rules.antecedent_count AS DOUBLE) - GREATEST(rules.simpler_confidence, CAST(rules.consequent_count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE))) AS improvement', 'p_value': '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END) AS p_value'}[name] FOR name IN list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place)]), ', ') END, '') || '', '') || '' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'rules.antecedent_labels, rules.consequent_labels' END, CASE WHEN (value IS NOT NULL) THEN 'rules.value' END), '') || '', '') || '
FROM ' || 'apriori_245_choice' || ' AS rules
LEFT JOIN ' || 'apriori_33_choice' || ' AS groups
  ON groups.id = rules.group_id')
),
apriori_251_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part IN ('rules', 'compare')) THEN 'apriori_250_view' WHEN TRUE THEN 'apriori_249_view' END)
),
apriori_252_patterns AS MATERIALIZED (
-- A row per rule that some group has, with those groups.
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  found.antecedent,
  found.consequent,
  LIST_SORT(LIST_CONCAT(found.antecedent, found.consequent), 'ASC') AS itemset,
  ARRAY_AGG(found.group_id) AS roots
FROM apriori_251_choice AS found
GROUP BY
  found.antecedent,
  found.consequent
),
apriori_253_simpler AS MATERIALIZED (
-- A row per pattern and simpler one: a rule less an item on its left, or an itemset less any item.
WITH members AS (
  SELECT
    patterns.id,
    patterns.itemset,
    patterns.antecedent,
    UNNEST(CASE WHEN (part IN ('rules', 'compare')) THEN patterns.antecedent ELSE patterns.itemset END) AS member
  FROM apriori_252_patterns AS patterns
  WHERE
    coalesce(CAST(productive AS BOOLEAN), FALSE)
)
SELECT
  members.id,
  LIST_FILTER(members.itemset, lambda other: other <> members.member) AS itemset,
  LIST_FILTER(members.antecedent, lambda other: other <> members.member) AS antecedent
FROM members
),
apriori_254_sets AS MATERIALIZED (
-- A row per itemset that has to be counted. It belongs to no one group, so its root is 0.
WITH needed AS (
  SELECT
    patterns.itemset
  FROM apriori_252_patterns AS patterns
  UNION ALL
  SELECT
    patterns.antecedent
  FROM apriori_252_patterns AS patterns
  UNION ALL
  SELECT
    patterns.consequent
  FROM apriori_252_patterns AS patterns
  WHERE
    NOT CAST(CAST(min_lift AS VARCHAR) AS DOUBLE) IS NULL
  UNION ALL
  SELECT
    simpler.itemset
  FROM apriori_253_simpler AS simpler
  UNION ALL
  SELECT
    simpler.antecedent
  FROM apriori_253_simpler AS simpler
)
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  0 AS group_id,
  needed.itemset,
  CAST(ARRAY_LENGTH(needed.itemset, 1) AS INT) AS length
FROM needed
GROUP BY
  needed.itemset
),
apriori_255_items AS MATERIALIZED (
-- A row per item of those itemsets, with one id for all groups. The rarest come first.
WITH members AS (
  SELECT
    UNNEST(sets.itemset) AS item
  FROM apriori_254_sets AS sets
)
SELECT
  CAST(ROW_NUMBER() OVER (ORDER BY SUM(item_counts.row_count) ASC, item_counts.item ASC) AS INT) AS id,
  0 AS group_id,
  item_counts.item
FROM apriori_27_roles AS item_counts
WHERE
  item_counts.item IN (
    SELECT
      members.item
    FROM members
  )
GROUP BY
  item_counts.item
),
apriori_256_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_28_baskets AS baskets
),
apriori_257_baskets AS MATERIALIZED (
-- The numbered baskets, with a gap of 512 before each group that needs counts of its own. So no
-- block of a cover mixes it with another. The other groups come first, and share root 0.
WITH apart AS (
  SELECT
    sides.id,
    sides.group_key,
    ROW_NUMBER() OVER (ORDER BY sides.id DESC) AS place
  FROM apriori_248_sides AS sides
  WHERE
    sides.is_compared OR sides.is_baseline OR FALSE
)
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  COALESCE(apart.id, 0) AS group_id,
  baskets.basket + COALESCE((SELECT count(*) FROM apriori_256_numbered) + 512 * CAST(apart.place AS BIGINT), 0) AS basket
FROM apriori_256_numbered AS baskets
LEFT JOIN apart
  ON apart.group_key = baskets.group_key
),
apriori_258_group_items AS MATERIALIZED (
-- A row per group that has one of those items.
SELECT
  items.id,
  item_counts.group_key,
  items.item
FROM apriori_255_items AS items
JOIN apriori_27_roles AS item_counts
  ON item_counts.item = items.item
),
apriori_259_blocks AS MATERIALIZED (
-- A row per block of 512 baskets, with the group that they are in.
SELECT DISTINCT
  CAST(baskets.basket >> 9 AS INT) AS block,
  baskets.group_id
FROM apriori_257_baskets AS baskets
),
apriori_260_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM apriori_23_choice AS basket_items
JOIN apriori_258_group_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_257_baskets AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
) AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_261_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_254_sets AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_255_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_262_count AS MATERIALIZED (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- The same covers under one id for each itemset and group, so that they are counted apart.
SELECT
  CAST(covers.id AS BIGINT) * 2147483648 - blocks.group_id AS id,
  covers.weight,
  covers.w0,
  covers.w1,
  covers.w2,
  covers.w3,
  covers.w4,
  covers.w5,
  covers.w6,
  covers.w7
FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_261_members AS members
  JOIN apriori_260_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_261_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_260_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
JOIN apriori_259_blocks AS blocks
  ON blocks.block = covers.block
) AS covers
GROUP BY
  covers.id
),
apriori_263_counts AS MATERIALIZED (
-- A row per itemset and group in which some basket holds it. Every basket holds the empty one.
SELECT
  CAST(parts.id >> 31 AS INT) AS id,
  CAST(-(
    parts.id & 2147483647
  ) AS INT) AS group_id,
  CAST(SUM(parts.count) AS BIGINT) AS count
FROM apriori_262_count AS parts
GROUP BY
  parts.id
UNION ALL
SELECT
  sets.id,
  sides.id AS group_id,
  sides.basket_count AS count
FROM apriori_254_sets AS sets
CROSS JOIN apriori_248_sides AS sides
WHERE
  sets.length = 0
),
apriori_264_totals AS MATERIALIZED (
-- The itemsets, each with its count in the baseline, or with no baseline in all baskets.
WITH sums AS (
  SELECT
    counts.id,
    CAST(SUM(counts.count) AS BIGINT) AS total
  FROM apriori_263_counts AS counts
  LEFT JOIN apriori_248_sides AS sides
    ON sides.id = counts.group_id
  WHERE
    sides.is_baseline OR NOT (baseline IS NOT NULL)
  GROUP BY
    counts.id
)
SELECT
  sets.id,
  sets.itemset,
  sets.length,
  COALESCE(sums.total, 0) AS total
FROM apriori_254_sets AS sets
LEFT JOIN sums
  ON sums.id = sets.id
),
apriori_265_linked AS MATERIALIZED (
-- A row per pattern, with the ids and totals of its itemsets. The right side's are for lift.
SELECT
  patterns.id,
  patterns.roots,
  whole.length,
  whole.id AS itemset_id,
  a.id AS antecedent_id,
  c.id AS consequent_id,
  whole.total,
  a.total AS antecedent_total,
  c.total AS consequent_total
FROM apriori_252_patterns AS patterns
LEFT JOIN apriori_264_totals AS whole
  ON whole.itemset = patterns.itemset
LEFT JOIN apriori_264_totals AS a
  ON a.itemset = patterns.antecedent
LEFT JOIN apriori_264_totals AS c
  ON c.itemset = patterns.consequent AND NOT CAST(CAST(min_lift AS VARCHAR) AS DOUBLE) IS NULL
),
apriori_266_levels AS MATERIALIZED (
-- A row per length k, with the logarithm of the level that a p-value must reach. As in
-- rules/significant.sql, alpha is shared among all that the search could have met in m items:
-- C(m, k) * (2^k - 2) rules share alpha / 2^(k-1), and C(m, k) itemsets alpha / 2^k. The groups
-- that are large enough to test share it once more.
WITH sizes AS (
  SELECT
    (
      SELECT
        COUNT(DISTINCT item_counts.item)
      FROM apriori_27_roles AS item_counts
      WHERE
        NOT item_counts.is_excluded
    ) AS m,
    (
      SELECT
        COUNT(*)
      FROM apriori_248_sides AS sides
      WHERE
        sides.is_compared AND sides.basket_count >= 10
    ) AS compared
), lengths AS (
  SELECT DISTINCT
    sets.length AS k
  FROM apriori_264_totals AS sets
  WHERE
    sets.length > 0
)
SELECT
  lengths.k AS length,
  LN(CAST((CASE WHEN (alpha IS NOT NULL) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE 0.05 END) AS DOUBLE) / GREATEST(sizes.compared, 1)) - lengths.k * LN(2) - CASE
    WHEN (part IN ('rules', 'compare'))
    THEN LN(GREATEST(POWER(2, lengths.k - 1) - 1, 1))
    ELSE 0
  END - (
    LGAMMA(sizes.m + 1) - LGAMMA(lengths.k + 1) - LGAMMA(sizes.m - lengths.k + 1)
  ) AS log_level
FROM lengths
CROSS JOIN sizes
),
apriori_267_screen AS MATERIALIZED (
-- The contrasts with their levels, less those that a test is sure to fail. In n baskets whose
-- mutual information is I bits, no p-value is below 2^(-n * I) / n.
SELECT
  rules.*,
  levels.log_level
FROM (
-- The same rows, with the four counts that rules/fisher.sql reads: among the trials of both sides,
-- being on the side with the higher share against being a hit.
-- `evidence` is the baskets that a difference rests on: the higher side's hits, or the lower
-- side's misses if those are fewer.
WITH directed AS (
  SELECT
    tried.*,
    CAST(SIGN(
      CAST(tried.hits AS DOUBLE) * tried.baseline_trials - CAST(tried.baseline_hits AS DOUBLE) * tried.trials
    ) AS INT) AS direction
  FROM (
-- A row per pattern and group where it passes the thresholds on either side, with its counts on
-- both: `hits` baskets hold all of it, out of `trials` that hold its left side.
WITH counted AS (
  SELECT
    candidates.*,
    sides.baseline_basket_count,
    sides.baseline_min_count,
    COALESCE(whole.count, 0) AS hits,
    COALESCE(a.count, 0) AS trials,
    candidates.total - (CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE 1 END) * COALESCE(whole.count, 0) AS baseline_hits,
    candidates.antecedent_total - (CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE 1 END) * COALESCE(a.count, 0) AS baseline_trials,
    candidates.consequent_total - (CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE 1 END) * COALESCE(c.count, 0) AS baseline_consequents
  FROM (
-- A row per pattern and group that it may be tried in: its own groups, and the others if it is in
-- the baseline or common enough in all baskets. Under a test, a group in which fewer than $fewest
-- baskets hold the left side cannot pass, which keeps this far below patterns times groups.
WITH bounds AS (
  SELECT
    MIN(sides.baseline_min_count) AS min_count,
    MAX(CASE WHEN sides.is_baseline THEN sides.id END) AS baseline
  FROM apriori_248_sides AS sides
), common AS (
  SELECT
    linked.*
  FROM apriori_265_linked AS linked
  CROSS JOIN bounds
  WHERE
    CASE
      WHEN (baseline IS NOT NULL)
      THEN ARRAY_CONTAINS(linked.roots, bounds.baseline)
      ELSE linked.total >= bounds.min_count
    END
), places AS (
  SELECT
    counts.id,
    counts.group_id
  FROM apriori_263_counts AS counts
  WHERE
    (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END) > 0 AND counts.count >= (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END)
  UNION ALL
  SELECT
    lefts.antecedent_id AS id,
    sides.id AS group_id
  FROM (
    SELECT DISTINCT
      common.antecedent_id
    FROM common
    WHERE
      (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END) = 0
  ) AS lefts
  CROSS JOIN apriori_248_sides AS sides
)
SELECT
  linked.id,
  UNNEST(linked.roots) AS group_id,
  TRUE AS is_found,
  linked.length,
  linked.itemset_id,
  linked.antecedent_id,
  linked.consequent_id,
  linked.total,
  linked.antecedent_total,
  linked.consequent_total
FROM apriori_265_linked AS linked
UNION ALL
SELECT
  common.id,
  places.group_id,
  (baseline IS NOT NULL) AS is_found,
  common.length,
  common.itemset_id,
  common.antecedent_id,
  common.consequent_id,
  common.total,
  common.antecedent_total,
  common.consequent_total
FROM common
JOIN places
  ON places.id = common.antecedent_id
WHERE
  NOT ARRAY_CONTAINS(common.roots, places.group_id)
) AS candidates
  JOIN apriori_248_sides AS sides
    ON sides.id = candidates.group_id AND sides.is_compared
  LEFT JOIN apriori_263_counts AS whole
    ON whole.id = candidates.itemset_id AND whole.group_id = candidates.group_id
  LEFT JOIN apriori_263_counts AS a
    ON a.id = candidates.antecedent_id AND a.group_id = candidates.group_id
  LEFT JOIN apriori_263_counts AS c
    ON c.id = candidates.consequent_id
    AND c.group_id = candidates.group_id
    AND NOT CAST(CAST(min_lift AS VARCHAR) AS DOUBLE) IS NULL
)
SELECT
  counted.id,
  counted.group_id,
  counted.length,
  counted.itemset_id,
  counted.antecedent_id,
  counted.hits,
  counted.trials,
  counted.baseline_hits,
  counted.baseline_trials
FROM counted
WHERE
  counted.is_found
  OR (
    counted.baseline_hits >= counted.baseline_min_count
    AND CAST(counted.baseline_hits AS DOUBLE) / NULLIF(counted.baseline_basket_count, 0) >= COALESCE(CAST(CAST(min_support AS VARCHAR) AS DOUBLE), 0)
    AND (
      NOT (part IN ('rules', 'compare'))
      OR (
        CAST(counted.baseline_hits AS DOUBLE) / NULLIF(counted.baseline_trials, 0) >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN coalesce(CAST(productive AS BOOLEAN), FALSE) ELSE FALSE END OR (min_confidence IS NOT NULL) OR (min_lift IS NOT NULL) OR (min_improvement IS NOT NULL) OR (CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
        AND (
          CAST(CAST(min_lift AS VARCHAR) AS DOUBLE) IS NULL
          OR CAST(counted.baseline_hits AS DOUBLE) * counted.baseline_basket_count / NULLIF(CAST(counted.baseline_trials AS DOUBLE) * counted.baseline_consequents, 0) >= CAST(CAST(min_lift AS VARCHAR) AS DOUBLE)
        )
      )
    )
  )
) AS tried
)
SELECT
  directed.*,
  CASE WHEN directed.direction > 0 THEN directed.hits ELSE directed.baseline_hits END AS count,
  CASE
    WHEN directed.direction > 0
    THEN directed.trials
    ELSE directed.baseline_trials
  END AS antecedent_count,
  directed.hits + directed.baseline_hits AS consequent_count,
  GREATEST(directed.trials + directed.baseline_trials, 1) AS basket_count,
  CASE
    WHEN directed.direction > 0
    THEN LEAST(directed.hits, directed.baseline_trials - directed.baseline_hits)
    ELSE LEAST(directed.baseline_hits, directed.trials - directed.hits)
  END AS evidence
FROM directed
) AS rules
JOIN apriori_266_levels AS levels
  ON levels.length = rules.length
WHERE
  (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END) = 0
  OR CASE
    WHEN rules.evidence < (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END)
    THEN FALSE
    ELSE -rules.basket_count * (CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) * LN(2) - LN(rules.basket_count) <= levels.log_level
  END LIMIT ((CASE WHEN (part IN ('rules', 'compare')) THEN coalesce(CAST(max_rules AS BIGINT), 20000000) ELSE coalesce(CAST(max_itemsets AS BIGINT), 5000000) END) + 1)
),
apriori_268_longest AS MATERIALIZED (
-- One row: the most items in a pattern.
SELECT
  MAX(levels.length) AS length
FROM apriori_266_levels AS levels
),
apriori_269_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_267_screen AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_267_screen) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} itemsets, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length.', CAST(least((SELECT count(*) FROM apriori_267_screen), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
),
apriori_270_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_267_screen AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_267_screen) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are at least {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_consequent or max_length.', CAST(least((SELECT count(*) FROM apriori_267_screen), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
),
apriori_271_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part IN ('rules', 'compare')) THEN 'apriori_270_view' WHEN TRUE THEN 'apriori_269_view' END)
),
apriori_272_differences AS MATERIALIZED (
-- A row per pattern and group, with the two-sided p-value, which is twice the smaller tail.
-- Under a test, only the real differences are kept.
WITH judged AS (
  SELECT
    tested.*,
    tested.log_p + LN(2) <= tested.log_level AND tested.evidence >= 10 AS is_real
  FROM (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_271_choice AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_271_choice AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
) AS tested
)
SELECT
  judged.id,
  judged.group_id,
  judged.length,
  judged.itemset_id,
  judged.antecedent_id,
  judged.hits,
  judged.trials,
  judged.baseline_hits,
  judged.baseline_trials,
  judged.direction,
  CASE WHEN judged.direction = 0 THEN 0 ELSE LEAST(judged.log_p + LN(2), 0) END AS log_p,
  judged.is_real
FROM judged
WHERE
  judged.is_real OR (CASE WHEN (alpha IS NOT NULL) THEN 10 ELSE 0 END) = 0
),
apriori_273_beside_simpler AS MATERIALIZED (
-- A row per difference and simpler pattern, with the counts of that one too.
SELECT
  differences.*,
  COALESCE(hits.count, 0) AS simpler_hits,
  COALESCE(trials.count, 0) AS simpler_trials,
  whole.total - (CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE 1 END) * COALESCE(hits.count, 0) AS simpler_baseline_hits,
  a.total - (CASE WHEN (baseline IS NOT NULL) THEN 0 ELSE 1 END) * COALESCE(trials.count, 0) AS simpler_baseline_trials
FROM apriori_272_differences AS differences
JOIN apriori_253_simpler AS simpler
  ON simpler.id = differences.id
LEFT JOIN apriori_264_totals AS whole
  ON whole.itemset = simpler.itemset
LEFT JOIN apriori_264_totals AS a
  ON a.itemset = simpler.antecedent
LEFT JOIN apriori_263_counts AS hits
  ON hits.id = whole.id AND hits.group_id = differences.group_id
LEFT JOIN apriori_263_counts AS trials
  ON trials.id = a.id AND trials.group_id = differences.group_id
),
apriori_274_view AS NOT MATERIALIZED (
WITH apriori_step_1_contrasts AS (
-- The same rows, with the four counts that rules/fisher.sql reads: among the trials of both sides,
-- being on the side with the higher share against being a hit.
-- `evidence` is the baskets that a difference rests on: the higher side's hits, or the lower
-- side's misses if those are fewer.
WITH directed AS (
  SELECT
    tried.*,
    CAST(SIGN(
      CAST(tried.hits AS DOUBLE) * tried.baseline_trials - CAST(tried.baseline_hits AS DOUBLE) * tried.trials
    ) AS INT) AS direction
  FROM (
-- A row per itemset's difference and item in it: the itemset's counts among only the baskets that
-- hold its other items. If the share still differs there, those items do not explain it.
SELECT
  beside.id,
  beside.group_id,
  beside.direction AS expected,
  beside.hits,
  beside.simpler_hits AS trials,
  beside.baseline_hits,
  beside.simpler_baseline_hits AS baseline_trials
FROM apriori_273_beside_simpler AS beside
) AS tried
)
SELECT
  directed.*,
  CASE WHEN directed.direction > 0 THEN directed.hits ELSE directed.baseline_hits END AS count,
  CASE
    WHEN directed.direction > 0
    THEN directed.trials
    ELSE directed.baseline_trials
  END AS antecedent_count,
  directed.hits + directed.baseline_hits AS consequent_count,
  GREATEST(directed.trials + directed.baseline_trials, 1) AS basket_count,
  CASE
    WHEN directed.direction > 0
    THEN LEAST(directed.hits, directed.baseline_trials - directed.baseline_hits)
    ELSE LEAST(directed.baseline_hits, directed.trials - directed.hits)
  END AS evidence
FROM directed
),
apriori_step_last AS (
-- The one-sided p-value of each of those rows, as a logarithm.
SELECT
  tested.id,
  tested.group_id,
  CASE WHEN tested.direction = tested.expected THEN tested.log_p ELSE 0 END AS log_p
FROM (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_step_1_contrasts AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_step_1_contrasts AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
) AS tested
)
SELECT * FROM apriori_step_last
),
apriori_275_view AS NOT MATERIALIZED (
-- A row per rule's difference and item on its left: Woolf's test of whether the sides differ more
-- where the item is than where it is not, among the baskets with the rest of the left side.
-- Each of the eight cells gets half a basket. Mills' ratio bounds the normal tail from above.
WITH cells AS (
  SELECT
    beside.id,
    beside.group_id,
    beside.direction,
    CAST(beside.hits AS DOUBLE) + 0.5 AS a,
    CAST(beside.trials - beside.hits AS DOUBLE) + 0.5 AS b,
    CAST(beside.baseline_hits AS DOUBLE) + 0.5 AS c,
    CAST(beside.baseline_trials - beside.baseline_hits AS DOUBLE) + 0.5 AS d,
    CAST(beside.simpler_hits - beside.hits AS DOUBLE) + 0.5 AS e,
    CAST(beside.simpler_trials - beside.simpler_hits - beside.trials + beside.hits AS DOUBLE) + 0.5 AS f,
    CAST(beside.simpler_baseline_hits - beside.baseline_hits AS DOUBLE) + 0.5 AS g,
    CAST(beside.simpler_baseline_trials - beside.simpler_baseline_hits - beside.baseline_trials + beside.baseline_hits AS DOUBLE) + 0.5 AS h
  FROM apriori_273_beside_simpler AS beside
), scores AS (
  SELECT
    t.id,
    t.group_id,
    t.direction * (
      LN(t.a * t.d / (
        t.b * t.c
      )) - LN(t.e * t.h / (
        t.f * t.g
      ))
    ) / SQRT(1 / t.a + 1 / t.b + 1 / t.c + 1 / t.d + 1 / t.e + 1 / t.f + 1 / t.g + 1 / t.h) AS z
  FROM cells AS t
)
SELECT
  scores.id,
  scores.group_id,
  CASE
    WHEN scores.z > 0.5
    THEN -scores.z * scores.z / 2 - LN(scores.z * SQRT(2 * PI()))
    ELSE 0
  END AS log_p
FROM scores
),
apriori_276_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part IN ('rules', 'compare')) THEN 'apriori_275_view' WHEN TRUE THEN 'apriori_274_view' END)
),
apriori_277_view AS NOT MATERIALIZED (
-- The differences that pass the test against every simpler pattern. They share its level.
WITH worst AS (
  SELECT
    tests.id,
    tests.group_id,
    MAX(tests.log_p) AS log_p
  FROM apriori_276_choice AS tests
  GROUP BY
    tests.id,
    tests.group_id
)
SELECT
  differences.*
FROM apriori_272_differences AS differences
JOIN worst
  ON worst.id = differences.id AND worst.group_id = differences.group_id
WHERE
  differences.length = 1
  OR worst.log_p <= LN(CAST((CASE WHEN (alpha IS NOT NULL) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE 0.05 END) AS DOUBLE) / GREATEST((SELECT count(*) FROM apriori_272_differences), 1))
),
apriori_278_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN coalesce(CAST(productive AS BOOLEAN), FALSE) THEN 'apriori_277_view' WHEN TRUE THEN 'apriori_272_differences' END)
),
apriori_279_view AS NOT MATERIALIZED (
-- The differences, with their items. `antecedent_id` and `consequent_id` are for the labels.
SELECT
  differences.id,
  differences.group_id,
  patterns.antecedent,
  patterns.consequent,
  2 * CAST(differences.id AS BIGINT) AS antecedent_id,
  2 * CAST(differences.id AS BIGINT) + 1 AS consequent_id,
  differences.hits,
  differences.trials,
  differences.baseline_hits,
  differences.baseline_trials,
  CAST(differences.hits AS DOUBLE) / NULLIF(differences.trials, 0) AS share,
  CAST(differences.baseline_hits AS DOUBLE) / NULLIF(differences.baseline_trials, 0) AS baseline_share,
  CAST(differences.log_p AS DOUBLE) AS log_p,
  differences.is_real
FROM apriori_278_choice AS differences
JOIN apriori_252_patterns AS patterns
  ON patterns.id = differences.id
),
apriori_280_decode AS MATERIALIZED (
-- The differences, with their items. `antecedent_id` and `consequent_id` are for the labels.
SELECT
  differences.id,
  differences.group_id,
  patterns.antecedent,
  patterns.consequent,
  2 * CAST(differences.id AS BIGINT) AS antecedent_id,
  2 * CAST(differences.id AS BIGINT) + 1 AS consequent_id,
  differences.hits,
  differences.trials,
  differences.baseline_hits,
  differences.baseline_trials,
  CAST(differences.hits AS DOUBLE) / NULLIF(differences.trials, 0) AS share,
  CAST(differences.baseline_hits AS DOUBLE) / NULLIF(differences.baseline_trials, 0) AS baseline_share,
  CAST(differences.log_p AS DOUBLE) AS log_p,
  differences.is_real
FROM apriori_278_choice AS differences
JOIN apriori_252_patterns AS patterns
  ON patterns.id = differences.id
),
apriori_281_view AS NOT MATERIALIZED (
WITH apriori_step_1_lists AS (
-- A row per itemset, with a display name for each item in turn. An item with none shows itself.
WITH members AS (
  SELECT
    lattice.id,
    UNNEST(lattice.itemset) AS member,
    UNNEST(GENERATE_SERIES(1, lattice.length)) AS place
  FROM (
-- A row per side of those patterns, to be labelled.
SELECT
  rules.antecedent_id AS id,
  rules.antecedent AS itemset,
  CAST(ARRAY_LENGTH(rules.antecedent, 1) AS INT) AS length
FROM apriori_280_decode AS rules
UNION
SELECT
  rules.consequent_id,
  rules.consequent,
  CAST(ARRAY_LENGTH(rules.consequent, 1) AS INT)
FROM apriori_280_decode AS rules
) AS lattice
)
SELECT
  members.id,
  ARRAY_AGG(COALESCE(labels.value, CAST(members.member AS TEXT)) ORDER BY members.place ASC) AS labels
FROM members
LEFT JOIN apriori_21_attribute AS labels
  ON labels.item = CAST(members.member AS TEXT)
GROUP BY
  members.id
),
apriori_step_last AS (
-- The differences, with the display names of each side. An itemset has no left side.
SELECT
  rules.*,
  a.labels AS antecedent_labels,
  c.labels AS consequent_labels
FROM apriori_280_decode AS rules
LEFT JOIN apriori_step_1_lists AS a
  ON a.id = rules.antecedent_id
JOIN apriori_step_1_lists AS c
  ON c.id = rules.consequent_id
)
SELECT * FROM apriori_step_last
),
apriori_282_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_281_view' WHEN TRUE THEN 'apriori_279_view' END)
),
apriori_283_union AS MATERIALIZED (
SELECT * FROM apriori_281_view AS stored
),
apriori_284_union AS MATERIALIZED (
SELECT * FROM apriori_279_view AS stored
),
apriori_285_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_283_union' WHEN TRUE THEN 'apriori_284_union' END)
),
apriori_286_view AS NOT MATERIALIZED (
-- The itemsets that differ, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'rules.consequent AS itemset,
  rules.hits AS count,
  rules.share AS support,
  rules.baseline_hits AS baseline_count,
  rules.baseline_share AS baseline_support,
  COALESCE(rules.share / NULLIF(rules.baseline_share, 0), CAST(''Infinity'' AS DOUBLE)) AS ratio,
  ' || '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END)' || ' AS p_value' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'rules.consequent_labels AS itemset_labels' END), '') || '', '') || '
FROM ' || 'apriori_285_choice' || ' AS rules
JOIN ' || 'apriori_248_sides' || ' AS groups
  ON groups.id = rules.group_id')
),
apriori_287_view AS NOT MATERIALIZED (
-- The rules that differ, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'rules.antecedent,
  rules.consequent,
  rules.hits AS count,
  rules.trials AS antecedent_count,
  rules.share AS confidence,
  rules.baseline_hits AS baseline_count,
  rules.baseline_trials AS baseline_antecedent_count,
  rules.baseline_share AS baseline_confidence,
  rules.share - rules.baseline_share AS difference,
  ' || '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END)' || ' AS p_value' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'rules.antecedent_labels, rules.consequent_labels' END), '') || '', '') || '
FROM ' || 'apriori_285_choice' || ' AS rules
JOIN ' || 'apriori_248_sides' || ' AS groups
  ON groups.id = rules.group_id')
),
apriori_288_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'compare') THEN 'apriori_287_view' WHEN TRUE THEN 'apriori_286_view' END)
),
apriori_289_view AS NOT MATERIALIZED (
-- The rules, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN (part IN ('compare', 'compare_itemsets')) THEN 'groups.id AS group_id' ELSE CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END END, '') || ', ', '') || 'rules.antecedent,
  rules.consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count' || coalesce(', ' || nullif(CASE WHEN NOT (part IN ('compare', 'compare_itemsets')) THEN array_to_string(list_prepend('(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS support, (CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0)) AS confidence, (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) AS lift, ((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS leverage, (CASE WHEN CAST(rules.antecedent_count AS DOUBLE) = 0 THEN NULL WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN CAST(''Infinity'' AS DOUBLE) ELSE CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / (CAST(rules.basket_count AS DOUBLE) * CAST(rules.antecedent_count - rules.count AS DOUBLE)) END) AS conviction', [MAP {'antecedent_support': '(CAST(rules.antecedent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS antecedent_support', 'consequent_support': '(CAST(rules.consequent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS consequent_support', 'zhangs_metric': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(GREATEST(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS zhangs_metric', 'jaccard': '(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS jaccard', 'certainty': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS certainty', 'kulczynski': '((CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0) + CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.consequent_count AS DOUBLE), 0)) / 2) AS kulczynski', 'all_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(GREATEST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS all_confidence', 'max_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(LEAST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS max_confidence', 'cosine': '(CAST(rules.count AS DOUBLE) / NULLIF(SQRT(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 0)) AS cosine', 'imbalance': '(ABS(CAST(rules.antecedent_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS imbalance', 'phi': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / SQRT(NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0))) AS phi', 'chi_squared': '(CAST(rules.basket_count AS DOUBLE) * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS chi_squared', 'odds_ratio': '(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS odds_ratio', 'yule_q': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) - CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)) / NULLIF(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) + CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS yule_q', 'yule_y': '((SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) - SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE))) / NULLIF(SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) + SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS yule_y', 'kappa': '(2 * (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) + CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS kappa', 'added_value': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS added_value', 'relative_risk': '(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS relative_risk', 'laplace': '((CAST(rules.count AS DOUBLE) + 1) / (CAST(rules.antecedent_count AS DOUBLE) + 2)) AS laplace', 'gini': '(2 * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS gini', 'j_measure': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS j_measure', 'mutual_information': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS mutual_information', 'log_likelihood': '(GREATEST(0, 2 * LN(CAST(2 AS DOUBLE)) * CAST(rules.basket_count AS DOUBLE) * (CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END))) AS log_likelihood', 'rule_power_factor': '(CAST(rules.count AS DOUBLE) * CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS rule_power_factor', 'improvement': '(CAST(rules.count AS DOUBLE) / CAST(rules.antecedent_count AS DOUBLE) - GREATEST(rules.simpler_confidence, CAST(rules.consequent_count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE))) AS improvement', 'p_value': '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END) AS p_value'}[name] FOR name IN list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN CAST(CAST(min_improvement AS VARCHAR) AS DOUBLE) IS NOT NULL THEN 'improvement' END, CASE WHEN CASE WHEN (NOT (part IN ('compare', 'compare_itemsets'))) THEN CAST(CAST(alpha AS VARCHAR) AS DOUBLE) ELSE NULL END IS NOT NULL THEN 'p_value' END], name) = place)]), ', ') END, '') || '', '') || '' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'rules.antecedent_labels, rules.consequent_labels' END, CASE WHEN (value IS NOT NULL) THEN 'rules.value' END), '') || '', '') || '
FROM ' || 'apriori_245_choice' || ' AS rules
LEFT JOIN ' || 'apriori_33_choice' || ' AS groups
  ON groups.id = rules.group_id')
),
apriori_290_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'rules') THEN 'apriori_289_view' WHEN (part = 'compare') THEN 'apriori_287_view' WHEN TRUE THEN 'apriori_286_view' END)
),
apriori_291_view AS NOT MATERIALIZED (
-- The itemsets, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN (part IN ('compare', 'compare_itemsets')) THEN 'groups.id AS group_id' ELSE CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END END, '') || ', ', '') || 'selected.itemset,
  selected.length,
  selected.count,
  CAST(selected.count AS DOUBLE) / groups.basket_count AS support' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN ((NOT (part IN ('compare', 'compare_itemsets'))) AND (label IS NOT NULL)) THEN 'selected.itemset_labels' END, CASE WHEN (value IS NOT NULL) THEN 'selected.value' END), '') || '', '') || '
FROM ' || 'apriori_197_choice' || ' AS selected
JOIN ' || 'apriori_33_choice' || ' AS groups
  ON groups.id = selected.group_id')
),
apriori_292_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'itemsets') THEN 'apriori_291_view' WHEN (part = 'rules') THEN 'apriori_289_view' WHEN (part = 'compare') THEN 'apriori_287_view' WHEN TRUE THEN 'apriori_286_view' END)
)
SELECT * FROM apriori_292_choice;

CREATE OR REPLACE TEMP MACRO apriori_itemsets(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  containing := NULL,
  across := NULL,
  "within" := NULL,
  target := NULL,
  kind := 'frequent',
  label := NULL,
  value := NULL,
  strategy := 'auto',
  counter := 'auto',
  max_itemsets := 5000000
) AS TABLE
FROM apriori_mine(
  source,
  'itemsets',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  containing := containing,
  across := across,
  "within" := "within",
  target := target,
  kind := kind,
  label := label,
  value := value,
  strategy := strategy,
  counter := counter,
  max_itemsets := max_itemsets
);

CREATE OR REPLACE TEMP MACRO apriori_rules(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  containing := NULL,
  across := NULL,
  "within" := NULL,
  target := NULL,
  kind := 'frequent',
  label := NULL,
  value := NULL,
  strategy := 'auto',
  counter := 'auto',
  max_itemsets := 5000000,
  min_confidence := NULL,
  min_lift := NULL,
  min_improvement := NULL,
  alpha := NULL,
  productive := FALSE,
  non_redundant := FALSE,
  max_consequent := NULL,
  antecedent_in := NULL,
  consequent_in := NULL,
  measures := NULL,
  max_rules := 20000000
) AS TABLE
FROM apriori_mine(
  source,
  'rules',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  containing := containing,
  across := across,
  "within" := "within",
  target := target,
  kind := kind,
  label := label,
  value := value,
  strategy := strategy,
  counter := counter,
  max_itemsets := max_itemsets,
  min_confidence := min_confidence,
  min_lift := min_lift,
  min_improvement := min_improvement,
  alpha := alpha,
  productive := productive,
  non_redundant := non_redundant,
  max_consequent := max_consequent,
  antecedent_in := antecedent_in,
  consequent_in := consequent_in,
  measures := measures,
  max_rules := max_rules
);

CREATE OR REPLACE TEMP MACRO apriori_compare(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  containing := NULL,
  across := NULL,
  "within" := NULL,
  target := NULL,
  kind := 'frequent',
  label := NULL,
  strategy := 'auto',
  counter := 'auto',
  max_itemsets := 5000000,
  min_confidence := NULL,
  min_lift := NULL,
  min_improvement := NULL,
  alpha := CAST('0.05' AS DOUBLE),
  productive := FALSE,
  non_redundant := FALSE,
  max_consequent := NULL,
  antecedent_in := NULL,
  consequent_in := NULL,
  max_rules := 20000000,
  baseline := NULL
) AS TABLE
FROM apriori_mine(
  source,
  'compare',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  containing := containing,
  across := across,
  "within" := "within",
  target := target,
  kind := kind,
  label := label,
  strategy := strategy,
  counter := counter,
  max_itemsets := max_itemsets,
  min_confidence := min_confidence,
  min_lift := min_lift,
  min_improvement := min_improvement,
  alpha := alpha,
  productive := productive,
  non_redundant := non_redundant,
  max_consequent := max_consequent,
  antecedent_in := antecedent_in,
  consequent_in := consequent_in,
  max_rules := max_rules,
  baseline := baseline
);

CREATE OR REPLACE TEMP MACRO apriori_compare_itemsets(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  containing := NULL,
  across := NULL,
  "within" := NULL,
  target := NULL,
  kind := 'frequent',
  label := NULL,
  strategy := 'auto',
  counter := 'auto',
  max_itemsets := 5000000,
  alpha := CAST('0.05' AS DOUBLE),
  productive := FALSE,
  baseline := NULL
) AS TABLE
FROM apriori_mine(
  source,
  'compare_itemsets',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  containing := containing,
  across := across,
  "within" := "within",
  target := target,
  kind := kind,
  label := label,
  strategy := strategy,
  counter := counter,
  max_itemsets := max_itemsets,
  alpha := alpha,
  productive := productive,
  baseline := baseline
);

CREATE OR REPLACE TEMP MACRO apriori_pairs(
  source,
  part,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  across := NULL,
  "within" := NULL,
  max_pairs := 400000000,
  k := 5,
  rank_by := 'log_likelihood',
  min_count := 2,
  min_expected := 10,
  alpha := CAST('0.05' AS DOUBLE)
) AS TABLE
WITH "apriori: lines of the source" AS MATERIALIZED (
SELECT * FROM query(CASE
  WHEN max_basket_size IS NOT NULL AND NOT coalesce(TRY_CAST(max_basket_size AS DOUBLE) >= 1 AND TRY_CAST(max_basket_size AS DOUBLE) % 1 = 0, False)
    THEN error('max_basket_size must be a whole number from 1 up, not ' || CAST(max_basket_size AS VARCHAR) || '.')
  WHEN max_pairs IS NOT NULL AND NOT coalesce(TRY_CAST(max_pairs AS DOUBLE) >= 1 AND TRY_CAST(max_pairs AS DOUBLE) % 1 = 0, False)
    THEN error('max_pairs must be a whole number from 1 up, not ' || CAST(max_pairs AS VARCHAR) || '.')
  WHEN k IS NOT NULL AND NOT coalesce(TRY_CAST(k AS DOUBLE) >= 1 AND TRY_CAST(k AS DOUBLE) % 1 = 0, False)
    THEN error('k must be a whole number from 1 up, not ' || CAST(k AS VARCHAR) || '.')
  WHEN rank_by IS NOT NULL AND NOT coalesce(rank_by IN ('support', 'confidence', 'lift', 'leverage', 'conviction', 'antecedent_support', 'consequent_support', 'zhangs_metric', 'jaccard', 'certainty', 'kulczynski', 'all_confidence', 'max_confidence', 'cosine', 'imbalance', 'phi', 'chi_squared', 'odds_ratio', 'yule_q', 'yule_y', 'kappa', 'added_value', 'relative_risk', 'laplace', 'gini', 'j_measure', 'mutual_information', 'log_likelihood', 'rule_power_factor', 'improvement', 'p_value'), False)
    THEN error('rank_by must be one of ''support'', ''confidence'', ''lift'', ''leverage'', ''conviction'', ''antecedent_support'', ''consequent_support'', ''zhangs_metric'', ''jaccard'', ''certainty'', ''kulczynski'', ''all_confidence'', ''max_confidence'', ''cosine'', ''imbalance'', ''phi'', ''chi_squared'', ''odds_ratio'', ''yule_q'', ''yule_y'', ''kappa'', ''added_value'', ''relative_risk'', ''laplace'', ''gini'', ''j_measure'', ''mutual_information'', ''log_likelihood'', ''rule_power_factor'', ''improvement'', ''p_value'', not ' || CAST(rank_by AS VARCHAR) || '.')
  WHEN min_count IS NOT NULL AND NOT coalesce(TRY_CAST(min_count AS DOUBLE) >= 1 AND TRY_CAST(min_count AS DOUBLE) % 1 = 0, False)
    THEN error('min_count must be a whole number from 1 up, not ' || CAST(min_count AS VARCHAR) || '. For a fraction of the baskets use min_support.')
  WHEN min_expected IS NOT NULL AND NOT coalesce(TRY_CAST(min_expected AS DOUBLE) >= 0 AND isfinite(TRY_CAST(min_expected AS DOUBLE)), False)
    THEN error('min_expected must be a number from 0 up, not ' || CAST(min_expected AS VARCHAR) || '.')
  WHEN alpha IS NOT NULL AND NOT coalesce(TRY_CAST(alpha AS DOUBLE) > 0 AND TRY_CAST(alpha AS DOUBLE) <= 1, False)
    THEN error('alpha must be a fraction above 0 and at most 1, not ' || CAST(alpha AS VARCHAR) || '.')
  WHEN source IS NULL OR item IS NULL OR coalesce(CAST(tid AS VARCHAR), '[]') = '[]'
    THEN error('source, tid and item must each have a name.')
  WHEN regexp_matches(source, '(?i)\.(nd)?jsonl?(\.gz)?$')
    THEN error('Read JSON in a view or CTE, so that its items stay text: FROM read_json(file, columns = {tid: ''VARCHAR'', item: ''VARCHAR''}).')
  WHEN part = 'negative_pairs' AND taxonomy IS NOT NULL
    THEN error('taxonomy does not go with negative pairs, since ancestors would swell the sizes of baskets; for pairs of categories, set item to their column.')
  ELSE 'SELECT '
    || coalesce('struct_pack(' || array_to_string(['"' || replace(regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1'), '"', '""') || '"' || ' := ' || CASE WHEN regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$') THEN '(' || regexp_extract(c, '(?s)^\s*(\w+)\s*=(.*)$', 2) || ')' ELSE replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') END FOR c IN CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')', '0') || ' AS group_key' || ', '
    || CASE WHEN len((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)) = 1 THEN replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)[1], '"', '""') || '"')
      ELSE 'CASE WHEN ' || array_to_string([replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') || ' IS NOT NULL' FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)], ' AND ') || ' THEN ' || 'struct_pack(' || array_to_string(['"' || replace(c, '"', '""') || '"' || ' := ' || replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') FOR c IN CAST((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')' || ' END' END || ' AS tid' || ', '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"')) || ' AS item' || ', '
    || coalesce('(' || CAST(weight AS VARCHAR) || chr(10) || ')', 'CAST(1 AS TINYINT)') || ' AS weight' || ', '
    || coalesce('(' || NULL || chr(10) || ')', 'CAST(NULL AS TINYINT)') || ' AS value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS within_value'
    || ' FROM (SELECT *' || CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN '' ELSE concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"') END || CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || CASE WHEN coalesce(CAST(weight AS VARCHAR), NULL, NULL) IS NULL AND [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')] = coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) THEN 'all_varchar = true' ELSE 'sample_size = -1, auto_type_candidates = [''BIGINT'', ''DOUBLE'', ''DATE'', ''VARCHAR''], dateformat = ''%Y-%m-%d'', types = {' || array_to_string(['"' || replace(c, '"', '""') || '"' || ': ''VARCHAR''' FOR c IN list_distinct([lower(c) FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) || [item, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(label AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(across AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST("within" AS VARCHAR) END] || [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')]])], ', ') || '}' END || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ')' END || ') AS source'
END)
),
"apriori: the catalog" AS MATERIALIZED (
SELECT * FROM query(CASE WHEN catalog IS NULL THEN 'SELECT CAST(NULL AS VARCHAR) AS item, CAST(NULL AS VARCHAR) AS label_value, CAST(NULL AS VARCHAR) AS across_value, CAST(NULL AS VARCHAR) AS within_value WHERE FALSE'
  ELSE 'SELECT '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', 'CAST(' || replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"') || ' AS VARCHAR)') || ' AS item' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS within_value'
    || ' FROM (SELECT *, #1 AS ' || '"' || replace(item, '"', '""') || '"' || concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(across AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST("within" AS VARCHAR), '"', '""') || '"') || CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ')' END || ') AS source' END)
),
"apriori: the taxonomy" AS MATERIALIZED (
SELECT * FROM query('SELECT *' || '' || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ')' END)
),
apriori_1_total_row AS MATERIALIZED (
-- At most one row: the tid of a line with no item that a spreadsheet added to sum up others.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid
FROM "apriori: lines of the source" AS basket_items
WHERE
  basket_items.item IS NULL
  AND REGEXP_MATCHES(CAST(basket_items.tid AS TEXT), '(?i)\b(sub)?totals?\b')
LIMIT 1
),
apriori_2_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM "apriori: lines of the source" AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_1_total_row) > 0) THEN error(format('The source has a row {} with no item, which looks like a total and would count as a basket; delete it, or leave it out in a view.', to_json((SELECT t.tid FROM apriori_1_total_row AS t)))) ELSE TRUE END
),
apriori_3_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_4_bad_weight AS MATERIALIZED (
-- At most one row: a basket whose rows do not agree on one whole number, 0 or more.
-- The cap keeps the sum of all weights exact.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid,
  CASE WHEN COUNT(basket_items.weight) = COUNT(*) THEN MIN(basket_items.weight) END AS lowest,
  MAX(basket_items.weight) AS highest
FROM apriori_3_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(basket_items.weight) < COUNT(*)
  OR MIN(basket_items.weight) <> MAX(basket_items.weight)
  OR NOT MAX(basket_items.weight) BETWEEN 0 AND 1e12
  OR MAX(basket_items.weight) <> FLOOR(MAX(basket_items.weight))
LIMIT 1
),
apriori_5_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_3_choice AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_4_bad_weight) > 0) THEN error(format('weight must give each basket one whole number, from 0 to a trillion, but not so for basket {}.', to_json((SELECT t.tid FROM apriori_4_bad_weight AS t)))) ELSE TRUE END
),
apriori_6_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_7_ancestry AS MATERIALIZED (
-- A row per member of a lineage and ancestor above it. A lineage is a row of the taxonomy
-- with its empty cells left out; an ancestor reads column=value.
WITH cells AS (
  SELECT
    list_transform(source.cells, lambda text, place: CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END) ELSE CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END END) AS names
  FROM (SELECT list_value(UNPACK(alias(COLUMNS(*)))) AS names, list_value(UNPACK(CAST(COLUMNS(*) AS VARCHAR))) AS cells FROM "apriori: the taxonomy") AS source
), lineages AS (
  SELECT
    LIST_FILTER(cells.names, LAMBDA name : NOT name IS NULL) AS names
  FROM cells
  WHERE
    NOT cells.names[1] IS NULL
), members AS (
  SELECT
    lineages.names,
    UNNEST(GENERATE_SERIES(1, ARRAY_LENGTH(lineages.names, 1))) AS place
  FROM lineages
), pairs AS (
  SELECT
    members.*,
    UNNEST(GENERATE_SERIES(members.place + 1, ARRAY_LENGTH(members.names, 1))) AS above
  FROM members
)
SELECT DISTINCT
  pairs.names[pairs.place] AS item,
  pairs.place = 1 AS is_leaf,
  pairs.names[pairs.above] AS ancestor
FROM pairs
),
apriori_8_view AS NOT MATERIALIZED (
-- The lines of the baskets that count at all.
SELECT
  basket_items.*
FROM apriori_6_choice AS basket_items
WHERE
  basket_items.weight > 0
),
apriori_9_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_10_large_baskets AS MATERIALIZED (
-- A row per basket with more distinct items than max_basket_size.
SELECT
  basket_items.group_key,
  basket_items.tid
FROM apriori_9_choice AS basket_items
WHERE
  NOT CAST(max_basket_size AS BIGINT) IS NULL AND NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(DISTINCT basket_items.item) > CAST(max_basket_size AS BIGINT)
),
apriori_11_view AS NOT MATERIALIZED (
-- The lines of all other baskets.
SELECT
  basket_items.*
FROM apriori_9_choice AS basket_items
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_10_large_baskets AS large
    WHERE
      large.group_key = basket_items.group_key AND large.tid = basket_items.tid
  )
),
apriori_12_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_11_view' WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_13_union AS MATERIALIZED (
SELECT * FROM apriori_11_view AS stored
),
apriori_14_union AS MATERIALIZED (
SELECT * FROM apriori_8_view AS stored
),
apriori_15_union AS MATERIALIZED (
SELECT * FROM apriori_5_view AS stored
),
apriori_16_union AS MATERIALIZED (
SELECT * FROM apriori_2_view AS stored
),
apriori_17_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_13_union' WHEN (weight IS NOT NULL) THEN 'apriori_14_union' WHEN (weight IS NOT NULL) THEN 'apriori_15_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_16_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_18_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.label_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_17_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.label_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.label_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.label_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.label_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.label_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_19_ancestor_lines AS MATERIALIZED (
-- Each line with its item as text, and once more for each ancestor of the item.
-- An excluded item brings no ancestors.
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, CAST(basket_items.item AS VARCHAR) AS item
FROM apriori_17_choice AS basket_items
UNION ALL
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, ancestry.ancestor
FROM apriori_17_choice AS basket_items
JOIN apriori_7_ancestry AS ancestry
  ON ancestry.item = CAST(basket_items.item AS TEXT) AND ancestry.is_leaf
WHERE
  NOT COALESCE(ARRAY_CONTAINS([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ancestry.item), FALSE)
),
apriori_20_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_19_ancestor_lines' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_13_union' WHEN (weight IS NOT NULL) THEN 'apriori_14_union' WHEN (weight IS NOT NULL) THEN 'apriori_15_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_16_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_21_view AS NOT MATERIALIZED (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_20_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
),
apriori_22_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_20_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
) AS item_counts
LEFT JOIN apriori_18_attribute AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_23_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_22_view' WHEN TRUE THEN 'apriori_21_view' END)
),
apriori_24_roles AS MATERIALIZED (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(NULL AS TEXT)) || '=') AS is_target
  FROM apriori_23_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE) AS is_wanted,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL
    THEN allowed.is_wanted
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL OR NOT NULL IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
),
apriori_25_baskets AS MATERIALIZED (
-- A row per basket, with its number of lines and the number of times that it counts.
SELECT
  basket_items.group_key AS group_key,
  basket_items.tid,
  CAST(COUNT(basket_items.item) AS INT) AS size,
  CASE
    WHEN (weight IS NOT NULL)
    THEN MAX(CAST(basket_items.weight AS BIGINT))
    ELSE CAST(1 AS TINYINT)
  END AS weight
FROM apriori_17_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.tid
),
apriori_26_groups AS MATERIALIZED (
-- A row per group (one in all, unless grouped): the empty itemset at the root of its tree.
-- min_count is the least count that passes count / baskets >= min_support as a double
-- division. The product can be off by one, so the counts around it are tried.
WITH sizes AS (
  SELECT
    baskets.group_key,
    CAST(SUM(baskets.weight) AS BIGINT) AS basket_count,
    CAST(CEIL(CAST(SUM(baskets.weight) AS DOUBLE) * COALESCE(NULL, 0)) AS BIGINT) AS guess
  FROM apriori_25_baskets AS baskets
  GROUP BY
    baskets.group_key
)
SELECT
  CAST(-ROW_NUMBER() OVER (ORDER BY sizes.group_key ASC) AS INT) AS id,
  sizes.group_key,
  sizes.basket_count,
  GREATEST(
    COALESCE(CASE WHEN part = 'related' THEN coalesce(CAST(min_count AS BIGINT), 2) ELSE NULL END, 1),
    CASE
      WHEN CAST(sizes.guess - 1 AS DOUBLE) / sizes.basket_count >= NULL
      THEN sizes.guess - 1
      WHEN CAST(sizes.guess AS DOUBLE) / sizes.basket_count < NULL
      THEN sizes.guess + 1
      ELSE sizes.guess
    END
  ) AS min_count
FROM sizes
),
apriori_27_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.across_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_17_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.across_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.across_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.across_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.across_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.across_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_28_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.within_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_17_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.within_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.within_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.within_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.within_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.within_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_29_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_24_roles AS item_counts
  JOIN apriori_26_groups AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_30_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_25_baskets AS baskets
),
apriori_31_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM apriori_20_choice AS basket_items
JOIN apriori_29_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_30_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_32_profiles AS MATERIALIZED (
-- A row per item and band of basket sizes: the share of that band's baskets that hold the item.
-- A band is one size up to 8, and then a quarter wider than the one before. Baskets of one item
-- hold no pair, and have no band. `spread` sums share * (1 - share) over the band's items.
WITH held AS (
  SELECT
    basket_item_ids.basket,
    basket_item_ids.item,
    basket_item_ids.weight
  FROM apriori_31_basket_item_ids AS basket_item_ids
  GROUP BY
    basket_item_ids.basket,
    basket_item_ids.item,
    basket_item_ids.weight
), banded AS (
  SELECT
    held.basket,
    MAX(held.item) AS item,
    MAX(held.weight) AS weight,
    CAST(CASE
      WHEN COUNT(*) <= 8
      THEN COUNT(*)
      ELSE 9 + FLOOR(LN(CAST(COUNT(*) AS DOUBLE) / 8.5) / LN(CAST(1.25 AS DOUBLE)))
    END AS INT) AS band
  FROM held
  GROUP BY
    held.basket
  HAVING
    COUNT(*) > 1
), bands AS (
  SELECT
    items.group_id,
    banded.band,
    CAST(SUM(banded.weight) AS DOUBLE) AS basket_count
  FROM banded
  JOIN apriori_29_items AS items
    ON items.id = banded.item
  GROUP BY
    items.group_id,
    banded.band
), counts AS (
  SELECT
    held.item,
    banded.band,
    CAST(SUM(held.weight) AS BIGINT) AS count
  FROM held
  JOIN banded
    ON banded.basket = held.basket
  GROUP BY
    held.item,
    banded.band
), shares AS (
  SELECT
    counts.*,
    items.group_id,
    bands.basket_count,
    counts.count / bands.basket_count AS share
  FROM counts
  JOIN apriori_29_items AS items
    ON items.id = counts.item
  JOIN bands
    ON bands.group_id = items.group_id AND bands.band = counts.band
)
SELECT
  shares.item,
  shares.band,
  shares.count,
  shares.basket_count,
  shares.share,
  SUM(shares.share * (
    1 - shares.share
  )) OVER (PARTITION BY shares.group_id, shares.band) AS spread
FROM shares
),
apriori_33_view AS NOT MATERIALIZED (
-- A row per item that has company in some basket, with the number of such baskets. No pair
-- expects more than the product of its two norms (Cauchy-Schwarz); they are rounded up for safety.
-- Only items of one `family` are paired.
WITH sums AS (
  SELECT
    profiles.item AS id,
    CAST(SUM(profiles.count) AS BIGINT) AS row_count,
    SQRT(SUM(profiles.count * profiles.share)) * 1.000001e0 AS norm
  FROM apriori_32_profiles AS profiles
  GROUP BY
    profiles.item
)
SELECT
  items.id,
  items.group_id,
  items.group_key,
  items.item,
  sums.row_count,
  sums.norm,
  '' AS family
FROM apriori_29_items AS items
JOIN sums
  ON sums.id = items.id
),
apriori_34_view AS NOT MATERIALIZED (
-- The same rows for the items that have a value for `within`, which is their family.
SELECT
  norms.id,
  norms.group_id,
  norms.group_key,
  norms.item,
  norms.row_count,
  norms.norm,
  attribute.value AS family
FROM (
-- A row per item that has company in some basket, with the number of such baskets. No pair
-- expects more than the product of its two norms (Cauchy-Schwarz); they are rounded up for safety.
-- Only items of one `family` are paired.
WITH sums AS (
  SELECT
    profiles.item AS id,
    CAST(SUM(profiles.count) AS BIGINT) AS row_count,
    SQRT(SUM(profiles.count * profiles.share)) * 1.000001e0 AS norm
  FROM apriori_32_profiles AS profiles
  GROUP BY
    profiles.item
)
SELECT
  items.id,
  items.group_id,
  items.group_key,
  items.item,
  sums.row_count,
  sums.norm,
  '' AS family
FROM apriori_29_items AS items
JOIN sums
  ON sums.id = items.id
) AS norms
JOIN apriori_28_attribute AS attribute
  ON attribute.item = CAST(norms.item AS TEXT)
),
apriori_35_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_34_view' WHEN TRUE THEN 'apriori_33_view' END)
),
apriori_36_union AS MATERIALIZED (
SELECT * FROM apriori_34_view AS stored
),
apriori_37_union AS MATERIALIZED (
SELECT * FROM apriori_33_view AS stored
),
apriori_38_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_36_union' WHEN TRUE THEN 'apriori_37_union' END)
),
apriori_39_reach AS MATERIALIZED (
-- A row per item that can expect min_expected baskets with some other, under a new id that rises
-- with its norm. Its partners of higher norm are then the ids from `first_partner` to `last_id`.
-- They are counted by sorting the norm that a partner needs in among the norms that items have.
WITH marks AS (
  SELECT
    norms.id,
    norms.group_id,
    norms.family,
    norms.norm AS mark,
    1 AS is_item
  FROM apriori_38_choice AS norms
  UNION ALL
  SELECT
    norms.id,
    norms.group_id,
    norms.family,
    coalesce(CAST(CAST(min_expected AS VARCHAR) AS DOUBLE), 10) / norms.norm,
    0
  FROM apriori_38_choice AS norms
), tallied AS (
  SELECT
    marks.id,
    marks.is_item,
    SUM(marks.is_item) OVER (
      PARTITION BY marks.group_id, marks.family
      ORDER BY marks.mark DESC, marks.is_item DESC
    ) AS partners
  FROM marks
), numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (ORDER BY norms.group_id ASC, norms.family ASC, norms.norm ASC, norms.id ASC) AS INT) AS id,
    norms.id AS profile,
    norms.group_id,
    norms.group_key,
    norms.item,
    norms.row_count,
    norms.norm,
    norms.family,
    CAST(tallied.partners AS INT) AS partners
  FROM apriori_38_choice AS norms
  JOIN tallied
    ON tallied.id = norms.id AND tallied.is_item = 0
  WHERE
    tallied.partners > 0
), ends AS (
  SELECT
    numbered.*,
    MAX(numbered.id) OVER (PARTITION BY numbered.group_id, numbered.family) AS last_id
  FROM numbered
)
SELECT
  ends.*,
  GREATEST(ends.id + 1, ends.last_id - ends.partners + 1) AS first_partner,
  MAX(ends.id) OVER (PARTITION BY ends.group_id) - ends.id AS bit
FROM ends
),
apriori_40_total AS MATERIALIZED (
-- One row: the number of candidates.
SELECT
  CAST(COALESCE(SUM(items.last_id - items.first_partner + 1), 0) AS BIGINT) AS pairs
FROM apriori_39_reach AS items
),
apriori_41_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_39_reach AS guarded
WHERE
  CASE WHEN ((SELECT t.pairs FROM apriori_40_total AS t) > coalesce(CAST(max_pairs AS BIGINT), 400000000)) THEN error(format('There are {:,} pairs to test, past max_pairs ({:,}). Raise min_expected, set within, or raise max_pairs.', CAST(least((SELECT t.pairs FROM apriori_40_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_pairs AS BIGINT), 400000000))) ELSE TRUE END
),
apriori_42_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_24_roles AS item_counts
  JOIN apriori_26_groups AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_43_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'related') THEN 'apriori_42_items' WHEN TRUE THEN 'apriori_41_guard' END)
),
apriori_44_relatives AS MATERIALIZED (
-- A row per item and ancestor of it, as ids in order.
SELECT
  LEAST(a.id, b.id) AS earlier,
  GREATEST(a.id, b.id) AS item
FROM apriori_7_ancestry AS ancestry
JOIN apriori_43_choice AS a
  ON a.item = ancestry.item
LEFT JOIN apriori_43_choice AS b
  ON b.item = ancestry.ancestor AND b.group_id = a.group_id
),
apriori_45_categories AS MATERIALIZED (
-- A row per item that has a value in the column of `across` or `within`.
SELECT
  items.id,
  attribute.value AS category
FROM apriori_43_choice AS items
JOIN apriori_27_attribute AS attribute
  ON attribute.item = CAST(items.item AS TEXT)
),
apriori_46_categories AS MATERIALIZED (
-- A row per item that has a value in the column of `across` or `within`.
SELECT
  items.id,
  attribute.value AS category
FROM apriori_43_choice AS items
JOIN apriori_28_attribute AS attribute
  ON attribute.item = CAST(items.item AS TEXT)
),
apriori_47_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_25_baskets AS baskets
),
apriori_48_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM apriori_20_choice AS basket_items
JOIN apriori_43_choice AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_47_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_49_density AS MATERIALIZED (
-- One row: which start is cheaper, whether to merge baskets, and the sizes that both go by.
-- The dense start reads a word per 64 baskets for every pair of items. The sparse start lists
-- each pair once for every basket that holds it, at several times the cost of a word.
-- The dense start also has longer covers at every later level. How many is judged from the triples
-- that there would be if items met a little more often than by chance.
-- What merging identical baskets would leave is judged from one hash in sixteen.
-- Each part is read once, since Spark would compute it again for every reader.
WITH kinds AS (
  SELECT
    sizes.size,
    CASE WHEN (
      sizes.fingerprint & 15
    ) = 0 THEN sizes.fingerprint END AS sampled,
    COUNT(*) AS times,
    MAX(sizes.basket) AS last_basket
  FROM (
-- A row per basket, with its number of lines and a hash of its items.
SELECT
  basket_item_ids.basket,
  CAST(COUNT(*) AS DOUBLE) AS size,
  MAX(basket_item_ids.weight) AS weight,
  MAX(basket_item_ids.item) AS item,
  BIT_XOR(CAST(HASH(basket_item_ids.item) >> 1 AS BIGINT)) AS fingerprint
FROM apriori_48_basket_item_ids AS basket_item_ids
GROUP BY
  basket_item_ids.basket
) AS sizes
  GROUP BY
    sizes.size,
    CASE WHEN (
      sizes.fingerprint & 15
    ) = 0 THEN sizes.fingerprint END
), sparse AS (
  SELECT
    COALESCE(SUM(kinds.times * kinds.size * (
      kinds.size - 1
    ) / 2), 0) AS occurrences,
    COALESCE(SUM(kinds.times * kinds.size), 0) AS row_count,
    COALESCE(MAX(kinds.last_basket), 0) + 1 AS basket_count,
    COALESCE(MAX(kinds.size), 0) AS longest,
    16 * COALESCE(SUM(CASE WHEN NOT kinds.sampled IS NULL THEN kinds.size * kinds.size END), 0) AS merged_squares
  FROM kinds
), bands AS (
  SELECT
    items.group_id,
    FLOOR(3 * LN(items.row_count + 1)) AS band,
    CAST(COUNT(*) AS DOUBLE) AS items,
    LEAST(AVG(items.row_count) / (
      MIN(groups.basket_count) + 1
    ), 1) AS support,
    MIN(groups.basket_count) AS basket_count,
    MIN(groups.min_count) AS min_count
  FROM apriori_43_choice AS items
  JOIN apriori_26_groups AS groups
    ON groups.id = items.group_id
  GROUP BY
    items.group_id,
    FLOOR(3 * LN(items.row_count + 1))
), families AS (
  SELECT
    a.items,
    a.support,
    a.basket_count,
    SUM(CASE WHEN b.band = a.band THEN (
      b.items - 1
    ) / 2 ELSE b.items END) AS later,
    SUM(
      CASE
        WHEN 1.5 * a.support * b.support * a.basket_count < a.min_count OR 2 <= 2
        THEN 0
        WHEN b.band = a.band
        THEN b.items / 2
        ELSE b.items
      END
    ) AS partners
  FROM bands AS a
  JOIN bands AS b
    ON b.group_id = a.group_id AND b.band >= a.band
  GROUP BY
    a.group_id,
    a.band,
    a.items,
    a.support,
    a.basket_count
)
SELECT
  CASE
    WHEN 'auto' <> 'auto'
    THEN 'auto' = 'sparse'
    WHEN 'auto' = 'projection'
    THEN TRUE
    ELSE COALESCE(
      SUM(
        families.items * (
          16 * families.later + LEAST(families.basket_count, sparse.basket_count) / 64 * (
            families.later + 2 * families.partners * families.partners * (
              1 - families.support
            )
          )
        )
      ),
      0
    ) > 3 * sparse.occurrences + 12 * sparse.row_count + 500000
  END AS is_sparse,
  TRUE
  AND sparse.row_count >= 200000
  AND sparse.merged_squares < CAST('0.4' AS DOUBLE) * (
    2 * sparse.occurrences + sparse.row_count
  ) AS is_repetitive,
  LEAST(COALESCE(SUM(families.items * families.later), 0), sparse.occurrences) AS distinct_pairs,
  sparse.occurrences,
  sparse.row_count,
  sparse.longest,
  sparse.basket_count,
  (
    SELECT
      COALESCE(MIN(groups.min_count), 1)
    FROM apriori_26_groups AS groups
  ) AS lowest_count,
  (
    SELECT
      COUNT(*) + 1
    FROM apriori_43_choice AS items
  ) AS span
FROM sparse
LEFT JOIN families
  ON TRUE
GROUP BY
  sparse.occurrences,
  sparse.row_count,
  sparse.basket_count,
  sparse.longest,
  sparse.merged_squares
),
apriori_50_long_baskets AS MATERIALIZED (
-- A row for each time that one of a group's longest baskets counts; their pairs are too many to
-- list. They are fewer than its min_count, so every frequent pair still occurs in another basket.
WITH ranked AS (
  SELECT
    sizes.basket,
    sizes.size,
    sizes.weight,
    groups.min_count,
    SUM(sizes.weight) OVER (
      PARTITION BY groups.id
      ORDER BY sizes.size DESC, sizes.basket ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS times
  FROM (
-- A row per basket, with its number of lines and a hash of its items.
SELECT
  basket_item_ids.basket,
  CAST(COUNT(*) AS DOUBLE) AS size,
  MAX(basket_item_ids.weight) AS weight,
  MAX(basket_item_ids.item) AS item,
  BIT_XOR(CAST(HASH(basket_item_ids.item) >> 1 AS BIGINT)) AS fingerprint
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_48_basket_item_ids AS guarded
WHERE
  (((SELECT t.occurrences FROM apriori_49_density AS t) > 2000000) AND ((SELECT t.longest FROM apriori_49_density AS t) > 64))
) AS basket_item_ids
GROUP BY
  basket_item_ids.basket
) AS sizes
  JOIN apriori_43_choice AS items
    ON items.id = sizes.item
  JOIN apriori_26_groups AS groups
    ON groups.id = items.group_id
  WHERE
    sizes.size >= 64
), chosen AS (
  SELECT
    ranked.*,
    SUM(ranked.size * ranked.size / 2) OVER () AS occurrences
  FROM ranked
  WHERE
    ranked.times < ranked.min_count AND ranked.times <= 189
)
SELECT
  chosen.basket,
  UNNEST(
    GENERATE_SERIES(CAST(chosen.times - chosen.weight AS INT), CAST(chosen.times - 1 AS INT))
  ) AS bit
FROM chosen
WHERE
  chosen.occurrences >= CAST('0.2' AS DOUBLE) * (SELECT t.occurrences FROM apriori_49_density AS t)
),
apriori_51_long_items AS MATERIALIZED (
-- A row per item of a long basket and bit of that basket.
SELECT DISTINCT
  basket_item_ids.item,
  CAST(long_baskets.bit AS INT) AS bit,
  CAST(1 AS TINYINT) AS weight
FROM apriori_48_basket_item_ids AS basket_item_ids
JOIN apriori_50_long_baskets AS long_baskets
  ON long_baskets.basket = basket_item_ids.basket
),
apriori_52_basket_lists AS MATERIALIZED (
-- A row per basket of one range, with its items in a list and repeats dropped.
WITH lists AS (
  SELECT
    basket_item_ids.basket,
    MAX(basket_item_ids.weight) AS weight,
    ARRAY_AGG(basket_item_ids.item) AS items
  FROM (
-- The lines of all other baskets.
SELECT
  basket_item_ids.*
FROM apriori_48_basket_item_ids AS basket_item_ids
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_50_long_baskets AS long_baskets
    WHERE
      long_baskets.basket = basket_item_ids.basket
  )
) AS basket_item_ids
  WHERE
    basket_item_ids.basket BETWEEN 0 AND 4611686018427387904
  GROUP BY
    basket_item_ids.basket
)
SELECT
  lists.basket,
  lists.weight,
  CASE WHEN LEN(lists.items) > 100 THEN LIST_DISTINCT(lists.items) ELSE LIST_FILTER(lists.items, lambda one, place: LIST_POSITION(lists.items, one) = place) END AS items
FROM lists
),
apriori_53_view AS NOT MATERIALIZED (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  FALSE
  AND counts.count = groups.basket_count
  AND 2 > 1 AS is_extension
FROM apriori_43_choice AS items
JOIN (
-- A row per item, with the number of baskets that hold it.
SELECT
  members.item AS id,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(members.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM apriori_52_basket_lists AS basket_lists
) AS members
) AS part UNION ALL SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM apriori_51_long_items AS members
) AS part
) AS members
GROUP BY
  members.item
) AS counts
  ON counts.id = items.id
JOIN apriori_26_groups AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
),
apriori_54_view AS NOT MATERIALIZED (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- Level 1. A row per frequent item, with the columns of apriori/frequent.sql.
-- Its parent is the empty itemset of its group.
SELECT
  items.id,
  items.group_id AS parent,
  CAST([] AS INT[]) AS prefix,
  items.id AS item,
  items.bit,
  CAST(HASH(items.id) >> 1 AS BIGINT) AS fingerprint,
  counts.count,
  groups.basket_count AS parent_count,
  groups.min_count,
  FALSE
  AND counts.count = groups.basket_count
  AND 2 > 1 AS is_extension
FROM apriori_43_choice AS items
JOIN (
-- A row per item, with the number of baskets that hold it.
SELECT
  members.item AS id,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(members.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM (
-- A row per item of a basket's list.
SELECT
  basket_lists.basket,
  basket_lists.weight,
  UNNEST(basket_lists.items) AS item
FROM apriori_52_basket_lists AS basket_lists
) AS members
) AS part UNION ALL SELECT * FROM (
-- A row per item of a basket, with the columns that long baskets and the others share.
SELECT
  members.item,
  members.weight
FROM apriori_51_long_items AS members
) AS part
) AS members
GROUP BY
  members.item
) AS counts
  ON counts.id = items.id
JOIN apriori_26_groups AS groups
  ON groups.id = items.group_id
WHERE
  counts.count >= groups.min_count
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_44_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
),
apriori_55_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_54_view' WHEN TRUE THEN 'apriori_53_view' END)
),
apriori_56_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_55_choice AS found
LEFT JOIN apriori_45_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_45_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_57_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_56_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_54_view' WHEN TRUE THEN 'apriori_53_view' END)
),
apriori_58_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_57_choice AS found
LEFT JOIN apriori_46_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_46_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_59_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_58_view' WHEN (across IS NOT NULL) THEN 'apriori_56_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_54_view' WHEN TRUE THEN 'apriori_53_view' END)
),
apriori_60_union AS MATERIALIZED (
SELECT * FROM apriori_58_view AS stored
),
apriori_61_union AS MATERIALIZED (
SELECT * FROM apriori_56_view AS stored
),
apriori_62_union AS MATERIALIZED (
SELECT * FROM apriori_54_view AS stored
),
apriori_63_union AS MATERIALIZED (
SELECT * FROM apriori_53_view AS stored
),
apriori_64_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_60_union' WHEN (across IS NOT NULL) THEN 'apriori_61_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_62_union' WHEN TRUE THEN 'apriori_63_union' END)
),
apriori_65_names AS MATERIALIZED (
-- A row per item, with its label and its place in the order of the source's items.
-- An item with no label shows itself.
SELECT
  items.id,
  items.group_id,
  items.item,
  COALESCE(item_counts.label, CAST(items.item AS TEXT)) AS label,
  CAST(ROW_NUMBER() OVER (PARTITION BY items.group_id ORDER BY items.item ASC) AS INT) AS place
FROM apriori_43_choice AS items
JOIN apriori_24_roles AS item_counts
  ON item_counts.group_key = items.group_key AND item_counts.item = items.item
),
apriori_66_size AS MATERIALIZED (
-- One row: the size of this level and of the next join, and how that level should be run.
-- It is small if its join is, and the counter's rows that it reads and makes are few.
WITH families AS (
  SELECT
    COUNT(*) AS members,
    COUNT(CASE WHEN NOT frequent.is_extension THEN 1 END) AS joining,
    MAX(frequent.id) AS last_id,
    MAX(frequent.bit) AS width,
    MAX(ARRAY_LENGTH(frequent.prefix, 1)) + 1 AS length
  FROM apriori_64_choice AS frequent
  GROUP BY
    frequent.parent
), level AS (
  SELECT
    CAST(COALESCE(MAX(families.length), 0) AS BIGINT) AS length,
    CAST(COALESCE(SUM(families.members), 0) AS BIGINT) AS members,
    CAST(COALESCE(SUM(families.joining * (
      families.joining - 1
    )), 0) AS BIGINT) >> 1 AS joined,
    COALESCE(MAX(families.last_id), 0) AS last_id,
    COALESCE(MAX(families.width), 0) AS width
  FROM families
)
SELECT
  level.length,
  level.members,
  CAST(0 AS BIGINT) AS earlier,
  CAST(level.members + 0 AS BIGINT) AS total,
  level.joined,
  level.last_id,
  level.width,
  level.joined > 0 AND level.length < 2 AS has_next,
  level.joined <= 200000
  AND CAST(level.joined + level.members AS DOUBLE) * 1 <= CAST(level.members AS DOUBLE) * 0 AS is_small
FROM level
),
apriori_67_view AS NOT MATERIALIZED (
-- JOIN. A row per pair of frequent k-itemsets that differ only in their last item: the
-- first, extended by the last item of the second, is a possible (k+1)-itemset.
-- `bit` is the item's place in a mask, which only projection uses.
-- Perfect extensions stay out of the search; lattice/expand.sql puts them back.
SELECT
  a.id AS parent,
  b.id AS sibling,
  b.item,
  b.bit,
  a.prefix AS shared_prefix,
  XOR(a.fingerprint, CAST(HASH(b.item) >> 1 AS BIGINT)) AS fingerprint
FROM apriori_64_choice AS a
JOIN apriori_64_choice AS b
  ON b.parent = a.parent AND b.item > a.item
WHERE
  NOT a.is_extension AND NOT b.is_extension AND TRUE
),
apriori_68_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_52_basket_lists AS guarded
WHERE
  CASE WHEN ((SELECT t.distinct_pairs FROM apriori_49_density AS t) > coalesce(CAST(max_pairs AS BIGINT), 400000000)) THEN error(format('The baskets may hold {:,} pairs of items, past max_pairs ({:,}). Leave out huge baskets with max_basket_size, or raise max_pairs.', CAST(least((SELECT t.distinct_pairs FROM apriori_49_density AS t), 1e13) AS BIGINT), coalesce(CAST(max_pairs AS BIGINT), 400000000))) ELSE TRUE END
),
apriori_step_last AS (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  FALSE
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < 2 AS is_extension
FROM (
-- A row per pair of frequent items that share enough baskets, with the columns of
-- counting/tally.sql. An item has a bit among the partners of the first, the commonest lowest.
SELECT
  CAST((SELECT t.last_id FROM apriori_66_size AS t) + ROW_NUMBER() OVER () AS INT) AS id,
  a.id AS parent,
  b.item,
  CAST(ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.item DESC) - 1 AS INT) AS bit,
  pairs.count
FROM (
-- The pairs, each also counted in the long baskets: a bit for each in the masks of both items.
WITH masks AS (
  SELECT
    bits.item,
    BIT_OR(bits.bit_0) AS mask_0,
    BIT_OR(bits.bit_1) AS mask_1,
    BIT_OR(bits.bit_2) AS mask_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_51_long_items AS numbered
) AS bits
  GROUP BY
    bits.item
)
SELECT
  pairs.pair,
  pairs.count + COALESCE(
    (
      (
        CAST(BIT_COUNT(a.mask_0 & b.mask_0) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_1 & b.mask_1) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_2 & b.mask_2) AS INT)
      )
    ),
    0
  ) AS count
FROM (
SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 0
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 1
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 2
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 3
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part
) AS pairs
LEFT JOIN masks AS a
  ON a.item = pairs.pair // 4294967296
LEFT JOIN masks AS b
  ON b.item = pairs.pair % 4294967296
) AS pairs
JOIN apriori_64_choice AS a
  ON a.id = pairs.pair // 4294967296
JOIN apriori_64_choice AS b
  ON b.id = pairs.pair % 4294967296
WHERE
  pairs.count >= (SELECT t.lowest_count FROM apriori_49_density AS t)
  AND pairs.count >= a.min_count
  AND NOT a.is_extension
  AND NOT b.is_extension
) AS counted
JOIN apriori_64_choice AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
)
SELECT * FROM apriori_step_last
),
apriori_69_view AS NOT MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_52_basket_lists AS guarded
WHERE
  CASE WHEN ((SELECT t.distinct_pairs FROM apriori_49_density AS t) > coalesce(CAST(max_pairs AS BIGINT), 400000000)) THEN error(format('The baskets may hold {:,} pairs of items, past max_pairs ({:,}). Leave out huge baskets with max_basket_size, or raise max_pairs.', CAST(least((SELECT t.distinct_pairs FROM apriori_49_density AS t), 1e13) AS BIGINT), coalesce(CAST(max_pairs AS BIGINT), 400000000))) ELSE TRUE END
),
apriori_step_last AS (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- A row per frequent itemset of the new level: its parent's items (the prefix) plus one more.
-- A perfect extension adds an item that is in every basket of the parent. At the greatest length
-- none is marked, as nothing is joined from it. The new length is that of the old prefix plus 2.
SELECT
  counted.id,
  counted.parent,
  LIST_APPEND(parents.prefix, parents.item) AS prefix,
  counted.item,
  counted.bit,
  XOR(parents.fingerprint, CAST(HASH(counted.item) >> 1 AS BIGINT)) AS fingerprint,
  counted.count,
  parents.count AS parent_count,
  parents.min_count,
  FALSE
  AND counted.count = parents.count
  AND ARRAY_LENGTH(parents.prefix, 1) + 2 < 2 AS is_extension
FROM (
-- A row per pair of frequent items that share enough baskets, with the columns of
-- counting/tally.sql. An item has a bit among the partners of the first, the commonest lowest.
SELECT
  CAST((SELECT t.last_id FROM apriori_66_size AS t) + ROW_NUMBER() OVER () AS INT) AS id,
  a.id AS parent,
  b.item,
  CAST(ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.item DESC) - 1 AS INT) AS bit,
  pairs.count
FROM (
-- The pairs, each also counted in the long baskets: a bit for each in the masks of both items.
WITH masks AS (
  SELECT
    bits.item,
    BIT_OR(bits.bit_0) AS mask_0,
    BIT_OR(bits.bit_1) AS mask_1,
    BIT_OR(bits.bit_2) AS mask_2
  FROM (
-- The same rows, each with its `bit` as a mask. A word holds 63 bits, which keeps it positive.
SELECT
  numbered.*,
  CASE
    WHEN numbered.bit // 63 = 0
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_0,
  CASE
    WHEN numbered.bit // 63 = 1
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_1,
  CASE
    WHEN numbered.bit // 63 = 2
    THEN CAST(1 AS BIGINT) << CAST(numbered.bit % 63 AS INT)
    ELSE 0
  END AS bit_2
FROM apriori_51_long_items AS numbered
) AS bits
  GROUP BY
    bits.item
)
SELECT
  pairs.pair,
  pairs.count + COALESCE(
    (
      (
        CAST(BIT_COUNT(a.mask_0 & b.mask_0) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_1 & b.mask_1) AS INT)
      ) + (
        CAST(BIT_COUNT(a.mask_2 & b.mask_2) AS INT)
      )
    ),
    0
  ) AS count
FROM (
SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 0
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 1
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 2
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part UNION ALL SELECT * FROM (
-- COUNT. A row per pair of items that occurs, with the number of baskets that hold it.
SELECT
  occurrences.pair,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(occurrences.weight) AS BIGINT)
    ELSE COUNT(*)
  END AS count
FROM (
-- A row per basket and pair of items in it, for the first items of one slice. The pair is one
-- number: `span` is above every item's id.
WITH firsts AS (
  SELECT
    basket_lists.weight,
    basket_lists.items,
    UNNEST(basket_lists.items) AS item
  FROM apriori_step_1_guard AS basket_lists
), partners AS (
  SELECT
    firsts.item,
    firsts.weight,
    UNNEST(firsts.items) AS partner
  FROM firsts
  WHERE
    firsts.item % 4 = 3
)
SELECT
  partners.item * 4294967296 + partners.partner AS pair,
  partners.weight
FROM partners
WHERE
  partners.partner > partners.item
) AS occurrences
GROUP BY
  occurrences.pair
) AS part
) AS pairs
LEFT JOIN masks AS a
  ON a.item = pairs.pair // 4294967296
LEFT JOIN masks AS b
  ON b.item = pairs.pair % 4294967296
) AS pairs
JOIN apriori_64_choice AS a
  ON a.id = pairs.pair // 4294967296
JOIN apriori_64_choice AS b
  ON b.id = pairs.pair % 4294967296
WHERE
  pairs.count >= (SELECT t.lowest_count FROM apriori_49_density AS t)
  AND pairs.count >= a.min_count
  AND NOT a.is_extension
  AND NOT b.is_extension
) AS counted
JOIN apriori_64_choice AS parents
  ON parents.id = counted.parent
WHERE
  counted.count - parents.min_count >= 0
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_44_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
)
SELECT * FROM apriori_step_last
),
apriori_70_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_69_view' WHEN TRUE THEN 'apriori_68_view' END)
),
apriori_71_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_70_choice AS found
LEFT JOIN apriori_45_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_45_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_72_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_71_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_69_view' WHEN TRUE THEN 'apriori_68_view' END)
),
apriori_73_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_72_choice AS found
LEFT JOIN apriori_46_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_46_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_74_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_73_view' WHEN (across IS NOT NULL) THEN 'apriori_71_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_69_view' WHEN TRUE THEN 'apriori_68_view' END)
),
apriori_75_union AS MATERIALIZED (
SELECT * FROM apriori_73_view AS stored
),
apriori_76_union AS MATERIALIZED (
SELECT * FROM apriori_71_view AS stored
),
apriori_77_union AS MATERIALIZED (
SELECT * FROM apriori_69_view AS stored
),
apriori_78_union AS MATERIALIZED (
SELECT * FROM apriori_68_view AS stored
),
apriori_79_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_75_union' WHEN (across IS NOT NULL) THEN 'apriori_76_union' WHEN (taxonomy IS NOT NULL) THEN 'apriori_77_union' WHEN TRUE THEN 'apriori_78_union' END)
),
apriori_80_counts AS MATERIALIZED (
-- A row per pair of items, the lower id first, with the number of baskets that hold it.
SELECT
  found.parent AS a,
  found.item AS b,
  found.count
FROM apriori_79_choice AS found
),
apriori_81_singles AS MATERIALIZED (
-- A row per frequent item, with its count and that of its group.
SELECT
  frequent.id,
  frequent.count,
  frequent.parent_count AS basket_count,
  names.place
FROM apriori_64_choice AS frequent
JOIN apriori_65_names AS names
  ON names.id = frequent.id
),
apriori_82_view AS NOT MATERIALIZED (
-- Two rows per pair whose items attract each other: the rule from each to the other.
WITH directed AS (
  SELECT
    pairs.a,
    pairs.b,
    pairs.count
  FROM apriori_80_counts AS pairs
  UNION ALL
  SELECT
    pairs.b,
    pairs.a,
    pairs.count
  FROM apriori_80_counts AS pairs
), rules AS (
  SELECT
    directed.a,
    directed.b,
    b.place,
    directed.count,
    a.count AS antecedent_count,
    b.count AS consequent_count,
    a.basket_count
  FROM directed
  JOIN apriori_81_singles AS a
    ON a.id = directed.a
  JOIN apriori_81_singles AS b
    ON b.id = directed.b
)
SELECT
  rules.*,
  (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) AS lift
FROM rules
WHERE
  (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) > 1
),
apriori_83_rules AS MATERIALIZED (
-- Two rows per pair whose items attract each other: the rule from each to the other.
WITH directed AS (
  SELECT
    pairs.a,
    pairs.b,
    pairs.count
  FROM apriori_80_counts AS pairs
  UNION ALL
  SELECT
    pairs.b,
    pairs.a,
    pairs.count
  FROM apriori_80_counts AS pairs
), rules AS (
  SELECT
    directed.a,
    directed.b,
    b.place,
    directed.count,
    a.count AS antecedent_count,
    b.count AS consequent_count,
    a.basket_count
  FROM directed
  JOIN apriori_81_singles AS a
    ON a.id = directed.a
  JOIN apriori_81_singles AS b
    ON b.id = directed.b
)
SELECT
  rules.*,
  (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) AS lift
FROM rules
WHERE
  (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) > 1
),
apriori_84_view AS NOT MATERIALIZED (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_83_rules AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_83_rules AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
),
apriori_85_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'p_value') THEN 'apriori_84_view' WHEN TRUE THEN 'apriori_82_view' END)
),
apriori_86_view AS NOT MATERIALIZED (
-- The rules, each with the measure that it is ranked by. The formula reads the counts as doubles.
SELECT * FROM query('WITH t AS (
  SELECT
    rules.*' || ', CAST(rules.count AS DOUBLE) AS n_ac, CAST(rules.antecedent_count AS DOUBLE) AS n_a, CAST(rules.consequent_count AS DOUBLE) AS n_c, CAST(rules.basket_count AS DOUBLE) AS n_n, CAST(rules.antecedent_count - rules.count AS DOUBLE) AS n_a_only, CAST(rules.consequent_count - rules.count AS DOUBLE) AS n_c_only, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) AS n_neither' || '
  FROM ' || 'apriori_85_choice' || ' AS rules
)
SELECT
  t.*,
  CAST(' || coalesce('' || nullif(MAP {'support': '(t.n_ac / NULLIF(t.n_n, 0))', 'confidence': '(t.n_ac / NULLIF(t.n_a, 0))', 'lift': '(t.n_ac * t.n_n / NULLIF(t.n_a * t.n_c, 0))', 'leverage': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_n * t.n_n, 0))', 'conviction': '(CASE WHEN t.n_a = 0 THEN NULL WHEN t.n_a_only = 0 THEN CAST(''Infinity'' AS DOUBLE) ELSE t.n_a * (t.n_n - t.n_c) / (t.n_n * t.n_a_only) END)', 'antecedent_support': '(t.n_a / NULLIF(t.n_n, 0))', 'consequent_support': '(t.n_c / NULLIF(t.n_n, 0))', 'zhangs_metric': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(GREATEST(t.n_ac * (t.n_n - t.n_a), t.n_a * t.n_c_only), 0))', 'jaccard': '(t.n_ac / NULLIF(t.n_a + t.n_c_only, 0))', 'certainty': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * (t.n_n - t.n_c), 0))', 'kulczynski': '((t.n_ac / NULLIF(t.n_a, 0) + t.n_ac / NULLIF(t.n_c, 0)) / 2)', 'all_confidence': '(t.n_ac / NULLIF(GREATEST(t.n_a, t.n_c), 0))', 'max_confidence': '(t.n_ac / NULLIF(LEAST(t.n_a, t.n_c), 0))', 'cosine': '(t.n_ac / NULLIF(SQRT(t.n_a * t.n_c), 0))', 'imbalance': '(ABS(t.n_a - t.n_c) / NULLIF(t.n_a + t.n_c_only, 0))', 'phi': '((t.n_ac * t.n_n - t.n_a * t.n_c) / SQRT(NULLIF(t.n_a * t.n_c * (t.n_n - t.n_a) * (t.n_n - t.n_c), 0)))', 'chi_squared': '(t.n_n * POWER((t.n_ac * t.n_n - t.n_a * t.n_c), 2) / NULLIF(t.n_a * t.n_c * (t.n_n - t.n_a) * (t.n_n - t.n_c), 0))', 'odds_ratio': '(t.n_ac * t.n_neither / NULLIF(t.n_a_only * t.n_c_only, 0))', 'yule_q': '((t.n_ac * t.n_neither - t.n_a_only * t.n_c_only) / NULLIF(t.n_ac * t.n_neither + t.n_a_only * t.n_c_only, 0))', 'yule_y': '((SQRT(t.n_ac * t.n_neither) - SQRT(t.n_a_only * t.n_c_only)) / NULLIF(SQRT(t.n_ac * t.n_neither) + SQRT(t.n_a_only * t.n_c_only), 0))', 'kappa': '(2 * (t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * (t.n_n - t.n_c) + t.n_c * (t.n_n - t.n_a), 0))', 'added_value': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * t.n_n, 0))', 'relative_risk': '(t.n_ac * (t.n_n - t.n_a) / NULLIF(t.n_a * t.n_c_only, 0))', 'laplace': '((t.n_ac + 1) / (t.n_a + 2))', 'gini': '(2 * POWER((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_n, 0), 2) / NULLIF(t.n_a * (t.n_n - t.n_a), 0))', 'j_measure': '(CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END)', 'mutual_information': '(CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END + CASE WHEN t.n_c_only = 0 THEN 0 ELSE t.n_c_only / t.n_n * LOG(2, t.n_c_only * t.n_n / ((t.n_n - t.n_a) * t.n_c)) END + CASE WHEN t.n_neither = 0 THEN 0 ELSE t.n_neither / t.n_n * LOG(2, t.n_neither * t.n_n / ((t.n_n - t.n_a) * (t.n_n - t.n_c))) END)', 'log_likelihood': '(GREATEST(0, 2 * LN(CAST(2 AS DOUBLE)) * t.n_n * (CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END + CASE WHEN t.n_c_only = 0 THEN 0 ELSE t.n_c_only / t.n_n * LOG(2, t.n_c_only * t.n_n / ((t.n_n - t.n_a) * t.n_c)) END + CASE WHEN t.n_neither = 0 THEN 0 ELSE t.n_neither / t.n_n * LOG(2, t.n_neither * t.n_n / ((t.n_n - t.n_a) * (t.n_n - t.n_c))) END)))', 'rule_power_factor': '(t.n_ac * t.n_ac / NULLIF(t.n_a * t.n_n, 0))', 'improvement': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * t.n_n, 0))', 'p_value': '(CASE WHEN t.log_p < -740 THEN 0 ELSE EXP(t.log_p) END)'}[coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood')], '') || '', '') || ' AS DOUBLE) AS measure
FROM t')
),
apriori_87_view AS NOT MATERIALIZED (
-- The rules, each with a strength of which the highest is best. Where the sides attract, a
-- measure is NULL only for being infinite. One with no sign counts against sides that repel.
SELECT
  rules.*,
  CASE
    WHEN rules.lift > 1
    THEN COALESCE(rules.measure, CAST('Infinity' AS DOUBLE))
    WHEN ((coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'chi_squared') OR (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'gini') OR (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'j_measure') OR (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'mutual_information') OR (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'log_likelihood'))
    THEN COALESCE(-rules.measure, 0)
    ELSE COALESCE(rules.measure, CAST('-Infinity' AS DOUBLE))
  END AS strength
FROM apriori_86_view AS rules
),
apriori_88_view AS NOT MATERIALIZED (
-- The rules, each with a strength that orders their p-values, even those that round to 0.
SELECT
  rules.*,
  -rules.log_p AS strength
FROM apriori_86_view AS rules
),
apriori_89_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') = 'p_value') THEN 'apriori_88_view' WHEN TRUE THEN 'apriori_87_view' END)
),
apriori_90_best AS MATERIALIZED (
-- A row for each of an item's best k partners. Ties go by count, then by item.
WITH ranked AS (
  SELECT
    rules.a,
    rules.b,
    rules.place,
    rules.count,
    rules.antecedent_count,
    rules.lift,
    rules.measure,
    rules.strength,
    ROW_NUMBER() OVER (
      PARTITION BY rules.a
      ORDER BY rules.strength DESC, rules.count DESC, rules.place ASC
    ) AS rank
  FROM apriori_89_choice AS rules
)
SELECT
  ranked.*
FROM ranked
WHERE
  ranked.rank <= coalesce(CAST(k AS BIGINT), 5)
),
apriori_91_met AS MATERIALIZED (
-- The counted pairs that are candidates.
SELECT
  pairs.*
FROM apriori_80_counts AS pairs
JOIN apriori_41_guard AS items
  ON items.id = pairs.a
WHERE
  pairs.b - items.first_partner >= 0 AND pairs.b - items.last_id <= 0
),
apriori_92_view AS NOT MATERIALIZED (
-- A row per pair that may expect min_expected baskets, in the columns that constraints read.
WITH partners AS (
  SELECT
    items.id,
    UNNEST(GENERATE_SERIES(items.first_partner, items.last_id)) AS partner
  FROM apriori_41_guard AS items
)
SELECT
  partners.id AS parent,
  [partners.id] AS prefix,
  CAST(partners.partner AS INT) AS item
FROM partners
),
apriori_93_view AS NOT MATERIALIZED (
-- The itemsets found, less those whose last two items are an item and its own ancestor.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM (
-- A row per pair that may expect min_expected baskets, in the columns that constraints read.
WITH partners AS (
  SELECT
    items.id,
    UNNEST(GENERATE_SERIES(items.first_partner, items.last_id)) AS partner
  FROM apriori_41_guard AS items
)
SELECT
  partners.id AS parent,
  [partners.id] AS prefix,
  CAST(partners.partner AS INT) AS item
FROM partners
) AS found
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_44_relatives AS relatives
    WHERE
      relatives.earlier = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
      AND relatives.item = found.item
  )
),
apriori_94_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_93_view' WHEN TRUE THEN 'apriori_92_view' END)
),
apriori_95_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_94_choice AS found
LEFT JOIN apriori_45_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_45_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = FALSE
),
apriori_96_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (across IS NOT NULL) THEN 'apriori_95_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_93_view' WHEN TRUE THEN 'apriori_92_view' END)
),
apriori_97_view AS NOT MATERIALIZED (
-- The itemsets found whose last two items are of the same category, or those where they are not.
-- Any other two of its items are also in one of the itemsets that were joined to make it.
SELECT
  found.*
FROM apriori_96_choice AS found
LEFT JOIN apriori_46_categories AS a
  ON a.id = found.prefix[NULLIF(ARRAY_LENGTH(found.prefix, 1), 0)]
LEFT JOIN apriori_46_categories AS b
  ON b.id = found.item
WHERE
  ARRAY_LENGTH(found.prefix, 1) = 0
  OR COALESCE(a.category = b.category, FALSE) = TRUE
),
apriori_98_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN ("within" IS NOT NULL) THEN 'apriori_97_view' WHEN (across IS NOT NULL) THEN 'apriori_95_view' WHEN (taxonomy IS NOT NULL) THEN 'apriori_93_view' WHEN TRUE THEN 'apriori_92_view' END)
),
apriori_99_unlikely AS MATERIALIZED (
-- The pairs that fall short of what they expect, by so much that the chance of their very count
-- passes the level. The p-value is no lower than that chance. The margins allow for rounding.
WITH short AS (
  SELECT
    pairs.*,
    LEAST(pairs.expected / pairs.trials, 1 - 1e-12) AS chance
  FROM (
-- A row per candidate, with its count, down to 0, and the most that it can expect. Each basket of
-- the rarer item is a trial. `log_level` shares alpha among all pairs of the group's m items.
SELECT
  a.id AS a,
  b.id AS b,
  COALESCE(met.count, 0) AS count,
  LEAST(a.row_count, b.row_count) AS trials,
  CASE
    WHEN CASE WHEN alpha IS NULL THEN 1 ELSE coalesce(CAST(CAST(alpha AS VARCHAR) AS DOUBLE), CAST('0.05' AS DOUBLE)) END < 1
    THEN LN(CASE WHEN alpha IS NULL THEN 1 ELSE coalesce(CAST(CAST(alpha AS VARCHAR) AS DOUBLE), CAST('0.05' AS DOUBLE)) END / (
      CAST(widths.m AS DOUBLE) * (
        widths.m - 1
      ) / 2
    ))
    ELSE 0
  END AS log_level,
  LEAST(a.norm * b.norm, a.row_count, b.row_count) AS expected
FROM apriori_98_choice AS candidates
JOIN apriori_41_guard AS a
  ON a.id = candidates.parent
JOIN apriori_41_guard AS b
  ON b.id = candidates.item
JOIN (
-- A row per group, with its number of distinct items.
SELECT
  groups.id,
  COUNT(item_counts.item) AS m
FROM apriori_26_groups AS groups
JOIN apriori_24_roles AS item_counts
  ON item_counts.group_key = groups.group_key
WHERE
  NOT item_counts.is_excluded
GROUP BY
  groups.id
) AS widths
  ON widths.id = a.group_id
LEFT JOIN apriori_91_met AS met
  ON met.a = candidates.parent AND met.b = candidates.item
) AS pairs
  WHERE
    pairs.expected >= coalesce(CAST(CAST(min_expected AS VARCHAR) AS DOUBLE), 10) * (
      1 - 1e-9
    )
    AND pairs.count < pairs.expected * (
      1 - 1e-9
    )
), weighed AS (
  SELECT
    short.*,
    CASE
      WHEN short.chance > 0
      THEN LGAMMA(short.trials + 1) - LGAMMA(short.count + 1) - LGAMMA(short.trials - short.count + 1) + short.count * LN(short.chance) + (
        short.trials - short.count
      ) * LN(1 - short.chance)
    END AS log_term
  FROM short
)
SELECT
  weighed.*
FROM weighed
WHERE
  weighed.log_term <= weighed.log_level OR weighed.log_level = 0
),
apriori_100_unlikely AS MATERIALIZED (
-- The pairs that fall short of what they expect, by so much that the chance of their very count
-- passes the level. The p-value is no lower than that chance. The margins allow for rounding.
WITH short AS (
  SELECT
    pairs.*,
    LEAST(pairs.expected / pairs.trials, 1 - 1e-12) AS chance
  FROM (
-- The pairs, each with the baskets that it would share if items fell at random on baskets of their
-- sizes. In a band, that is the product of the shares less a covariance, since one item takes a
-- place that the other could have had. The covariance is Hájek's approximation, but divided
-- by the other items' variance alone. That errs low, so that much data does not turn the error
-- into findings.
WITH terms AS (
  SELECT
    pairs.a,
    pairs.b,
    x.basket_count,
    x.spread,
    x.share * y.share AS product,
    x.share * (
      1 - x.share
    ) AS x_variance,
    y.share * (
      1 - y.share
    ) AS y_variance
  FROM apriori_99_unlikely AS pairs
  JOIN apriori_41_guard AS a
    ON a.id = pairs.a
  JOIN apriori_41_guard AS b
    ON b.id = pairs.b
  JOIN apriori_32_profiles AS x
    ON x.item = a.profile
  LEFT JOIN apriori_32_profiles AS y
    ON y.item = b.profile AND y.band = x.band
), sums AS (
  SELECT
    terms.a,
    terms.b,
    SUM(
      terms.basket_count * GREATEST(
        0,
        terms.product - terms.x_variance * terms.y_variance / GREATEST(terms.spread - terms.x_variance - terms.y_variance, 1e-300)
      )
    ) AS expected
  FROM terms
  GROUP BY
    terms.a,
    terms.b
)
SELECT
  pairs.a,
  pairs.b,
  pairs.count,
  pairs.trials,
  pairs.log_level,
  sums.expected
FROM apriori_99_unlikely AS pairs
JOIN sums
  ON sums.a = pairs.a AND sums.b = pairs.b
) AS pairs
  WHERE
    pairs.expected >= coalesce(CAST(CAST(min_expected AS VARCHAR) AS DOUBLE), 10) * (
      1 - 1e-9
    )
    AND pairs.count < pairs.expected * (
      1 - 1e-9
    )
), weighed AS (
  SELECT
    short.*,
    CASE
      WHEN short.chance > 0
      THEN LGAMMA(short.trials + 1) - LGAMMA(short.count + 1) - LGAMMA(short.trials - short.count + 1) + short.count * LN(short.chance) + (
        short.trials - short.count
      ) * LN(1 - short.chance)
    END AS log_term
  FROM short
)
SELECT
  weighed.*
FROM weighed
WHERE
  weighed.log_term <= weighed.log_level OR weighed.log_level = 0
),
apriori_101_binomial AS MATERIALIZED (
-- The pairs that pass their level, with the logarithm of the p-value: the binomial chance of this
-- count or a lower one. Terms shrink from the count down, and the sum stops where they no longer
-- show in a double.
WITH terms AS (
  SELECT
    pairs.*,
    UNNEST(
      GENERATE_SERIES(
        GREATEST(0, pairs.count - CAST(30 + 10 * SQRT(pairs.expected) AS BIGINT)),
        pairs.count
      )
    ) AS hits
  FROM apriori_100_unlikely AS pairs
), sums AS (
  SELECT
    terms.a,
    terms.b,
    terms.count,
    terms.expected,
    terms.log_level,
    LEAST(
      0,
      terms.log_term + LN(
        SUM(
          EXP(
            GREATEST(
              -60,
              LGAMMA(terms.count + 1) + LGAMMA(terms.trials - terms.count + 1) - LGAMMA(terms.hits + 1) - LGAMMA(terms.trials - terms.hits + 1) + (
                terms.hits - terms.count
              ) * LN(terms.chance / (
                1 - terms.chance
              ))
            )
          )
        )
      )
    ) AS log_p
  FROM terms
  GROUP BY
    terms.a,
    terms.b,
    terms.count,
    terms.expected,
    terms.log_level,
    terms.log_term
)
SELECT
  sums.*
FROM sums
WHERE
  sums.log_p <= sums.log_level
),
apriori_102_view AS NOT MATERIALIZED (
-- The negative pairs, as the user gets them: each once, with its items in order.
SELECT * FROM query('WITH rules AS (
  SELECT
    pairs.*,
    CASE WHEN a.place < b.place THEN pairs.a ELSE pairs.b END AS earlier,
    CASE WHEN a.place < b.place THEN pairs.b ELSE pairs.a END AS later
  FROM ' || 'apriori_101_binomial' || ' AS pairs
  JOIN ' || 'apriori_65_names' || ' AS a
    ON a.id = pairs.a
  JOIN ' || 'apriori_65_names' || ' AS b
    ON b.id = pairs.b
)
SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'a.item,
  ' || coalesce('' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'a.label AS item_label' END), '') || ', ', '') || 'b.item AS other,
  ' || coalesce('' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'b.label AS other_label' END), '') || ', ', '') || 'rules.count,
  rules.expected,
  rules.count / rules.expected AS ratio,
  ' || '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END)' || ' AS p_value
FROM rules
JOIN ' || 'apriori_65_names' || ' AS a
  ON a.id = rules.earlier
JOIN ' || 'apriori_65_names' || ' AS b
  ON b.id = rules.later
JOIN ' || 'apriori_26_groups' || ' AS groups
  ON groups.id = a.group_id')
),
apriori_103_view AS NOT MATERIALIZED (
WITH apriori_step_1_best AS (
-- A row for each of an item's best k partners. Ties go by count, then by item.
WITH ranked AS (
  SELECT
    rules.a,
    rules.b,
    rules.place,
    rules.count,
    rules.antecedent_count,
    rules.lift,
    rules.measure,
    rules.strength,
    ROW_NUMBER() OVER (
      PARTITION BY rules.a
      ORDER BY rules.strength DESC, rules.count DESC, rules.place ASC
    ) AS rank
  FROM apriori_90_best AS rules
)
SELECT
  ranked.*
FROM ranked
WHERE
  ranked.rank <= coalesce(CAST(k AS BIGINT), 5)
),
apriori_step_last AS (
-- The related items, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'a.item,
  ' || coalesce('' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'a.label AS item_label' END), '') || ', ', '') || 'CAST(rules.rank AS BIGINT) AS rank,
  b.item AS related,
  ' || coalesce('' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'b.label AS related_label' END), '') || ', ', '') || 'rules.count,
  CAST(rules.count AS DOUBLE) / rules.antecedent_count AS confidence,
  rules.lift' || coalesce(', ' || nullif(CASE WHEN coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') NOT IN ('confidence', 'lift') THEN 'rules.measure AS ' || coalesce(CAST(rank_by AS VARCHAR), 'log_likelihood') END, '') || '', '') || '
FROM ' || 'apriori_step_1_best' || ' AS rules
JOIN ' || 'apriori_65_names' || ' AS a
  ON a.id = rules.a
JOIN ' || 'apriori_65_names' || ' AS b
  ON b.id = rules.b
JOIN ' || 'apriori_26_groups' || ' AS groups
  ON groups.id = a.group_id')
)
SELECT * FROM apriori_step_last
),
apriori_104_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'related') THEN 'apriori_103_view' WHEN TRUE THEN 'apriori_102_view' END)
)
SELECT * FROM apriori_104_choice;

CREATE OR REPLACE TEMP MACRO apriori_related(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  across := NULL,
  "within" := NULL,
  max_pairs := 400000000,
  k := 5,
  rank_by := 'log_likelihood',
  min_count := 2
) AS TABLE
FROM apriori_pairs(
  source,
  'related',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  across := across,
  "within" := "within",
  max_pairs := max_pairs,
  k := k,
  rank_by := rank_by,
  min_count := min_count
);

CREATE OR REPLACE TEMP MACRO apriori_negative_pairs(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  across := NULL,
  "within" := NULL,
  max_pairs := 400000000,
  min_expected := 10,
  alpha := CAST('0.05' AS DOUBLE)
) AS TABLE
FROM apriori_pairs(
  source,
  'negative_pairs',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  across := across,
  "within" := "within",
  max_pairs := max_pairs,
  min_expected := min_expected,
  alpha := alpha
);

CREATE OR REPLACE TEMP MACRO apriori_serve(
  saved_rules,
  source,
  part,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  measures := NULL,
  k := 5,
  fill := FALSE,
  min_lift := NULL,
  rank_by := 'confidence',
  seed := 0,
  max_matches := 20000000
) AS TABLE
WITH "apriori: lines of the source" AS MATERIALIZED (
SELECT * FROM query(CASE
  WHEN max_basket_size IS NOT NULL AND NOT coalesce(TRY_CAST(max_basket_size AS DOUBLE) >= 1 AND TRY_CAST(max_basket_size AS DOUBLE) % 1 = 0, False)
    THEN error('max_basket_size must be a whole number from 1 up, not ' || CAST(max_basket_size AS VARCHAR) || '.')
  WHEN measures IS NOT NULL AND NOT coalesce(list_bool_and([x IN ('support', 'confidence', 'lift', 'leverage', 'conviction', 'antecedent_support', 'consequent_support', 'zhangs_metric', 'jaccard', 'certainty', 'kulczynski', 'all_confidence', 'max_confidence', 'cosine', 'imbalance', 'phi', 'chi_squared', 'odds_ratio', 'yule_q', 'yule_y', 'kappa', 'added_value', 'relative_risk', 'laplace', 'gini', 'j_measure', 'mutual_information', 'log_likelihood', 'rule_power_factor', 'improvement', 'p_value') FOR x IN (CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END)]), True)
    THEN error('measures must be one of ''support'', ''confidence'', ''lift'', ''leverage'', ''conviction'', ''antecedent_support'', ''consequent_support'', ''zhangs_metric'', ''jaccard'', ''certainty'', ''kulczynski'', ''all_confidence'', ''max_confidence'', ''cosine'', ''imbalance'', ''phi'', ''chi_squared'', ''odds_ratio'', ''yule_q'', ''yule_y'', ''kappa'', ''added_value'', ''relative_risk'', ''laplace'', ''gini'', ''j_measure'', ''mutual_information'', ''log_likelihood'', ''rule_power_factor'', ''improvement'', ''p_value'', not ' || CAST(measures AS VARCHAR) || '.')
  WHEN k IS NOT NULL AND NOT coalesce(TRY_CAST(k AS DOUBLE) >= 1 AND TRY_CAST(k AS DOUBLE) % 1 = 0, False)
    THEN error('k must be a whole number from 1 up, not ' || CAST(k AS VARCHAR) || '.')
  WHEN min_lift IS NOT NULL AND NOT coalesce(TRY_CAST(min_lift AS DOUBLE) >= 0 AND isfinite(TRY_CAST(min_lift AS DOUBLE)), False)
    THEN error('min_lift must be a number from 0 up, not ' || CAST(min_lift AS VARCHAR) || '.')
  WHEN rank_by IS NOT NULL AND NOT coalesce(rank_by IN ('support', 'confidence', 'lift', 'leverage', 'conviction', 'antecedent_support', 'consequent_support', 'zhangs_metric', 'jaccard', 'certainty', 'kulczynski', 'all_confidence', 'max_confidence', 'cosine', 'imbalance', 'phi', 'chi_squared', 'odds_ratio', 'yule_q', 'yule_y', 'kappa', 'added_value', 'relative_risk', 'laplace', 'gini', 'j_measure', 'mutual_information', 'log_likelihood', 'rule_power_factor', 'improvement', 'p_value'), False)
    THEN error('rank_by must be one of ''support'', ''confidence'', ''lift'', ''leverage'', ''conviction'', ''antecedent_support'', ''consequent_support'', ''zhangs_metric'', ''jaccard'', ''certainty'', ''kulczynski'', ''all_confidence'', ''max_confidence'', ''cosine'', ''imbalance'', ''phi'', ''chi_squared'', ''odds_ratio'', ''yule_q'', ''yule_y'', ''kappa'', ''added_value'', ''relative_risk'', ''laplace'', ''gini'', ''j_measure'', ''mutual_information'', ''log_likelihood'', ''rule_power_factor'', ''improvement'', ''p_value'', not ' || CAST(rank_by AS VARCHAR) || '.')
  WHEN seed IS NOT NULL AND NOT coalesce(TRY_CAST(seed AS DOUBLE) >= 0 AND TRY_CAST(seed AS DOUBLE) % 1 = 0, False)
    THEN error('seed must be a whole number from 0 up, not ' || CAST(seed AS VARCHAR) || '.')
  WHEN max_matches IS NOT NULL AND NOT coalesce(TRY_CAST(max_matches AS DOUBLE) >= 1 AND TRY_CAST(max_matches AS DOUBLE) % 1 = 0, False)
    THEN error('max_matches must be a whole number from 1 up, not ' || CAST(max_matches AS VARCHAR) || '.')
  WHEN source IS NULL OR item IS NULL OR coalesce(CAST(tid AS VARCHAR), '[]') = '[]'
    THEN error('source, tid and item must each have a name.')
  WHEN regexp_matches(source, '(?i)\.(nd)?jsonl?(\.gz)?$')
    THEN error('Read JSON in a view or CTE, so that its items stay text: FROM read_json(file, columns = {tid: ''VARCHAR'', item: ''VARCHAR''}).')
  WHEN list_contains((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END), 'improvement')
    THEN error('measures cannot hold improvement here: it needs a search.')
  WHEN part = 'evaluate' AND weight IS NOT NULL
    THEN error('weight does not go with evaluate, which hides an item of each basket once; leave it out, or repeat the baskets under tids of their own.')
  ELSE 'SELECT '
    || coalesce('struct_pack(' || array_to_string(['"' || replace(regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1'), '"', '""') || '"' || ' := ' || CASE WHEN regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$') THEN '(' || regexp_extract(c, '(?s)^\s*(\w+)\s*=(.*)$', 2) || ')' ELSE replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') END FOR c IN CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')', '0') || ' AS group_key' || ', '
    || CASE WHEN len((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)) = 1 THEN replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)[1], '"', '""') || '"')
      ELSE 'CASE WHEN ' || array_to_string([replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') || ' IS NOT NULL' FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)], ' AND ') || ' THEN ' || 'struct_pack(' || array_to_string(['"' || replace(c, '"', '""') || '"' || ' := ' || replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') FOR c IN CAST((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')' || ' END' END || ' AS tid' || ', '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"')) || ' AS item' || ', '
    || coalesce('(' || CAST(weight AS VARCHAR) || chr(10) || ')', 'CAST(1 AS TINYINT)') || ' AS weight' || ', '
    || coalesce('(' || NULL || chr(10) || ')', 'CAST(NULL AS TINYINT)') || ' AS value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'FALSE') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'FALSE') || ' AS within_value'
    || ' FROM (SELECT *' || CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN '' ELSE concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"') END || CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || CASE WHEN coalesce(CAST(weight AS VARCHAR), NULL, NULL) IS NULL AND [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')] = coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) THEN 'all_varchar = true' ELSE 'sample_size = -1, auto_type_candidates = [''BIGINT'', ''DOUBLE'', ''DATE'', ''VARCHAR''], dateformat = ''%Y-%m-%d'', types = {' || array_to_string(['"' || replace(c, '"', '""') || '"' || ': ''VARCHAR''' FOR c IN list_distinct([lower(c) FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) || [item, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(label AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN NULL END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN NULL END] || [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')]])], ', ') || '}' END || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ')' END || ') AS source'
END)
),
"apriori: the catalog" AS MATERIALIZED (
SELECT * FROM query(CASE WHEN catalog IS NULL THEN 'SELECT CAST(NULL AS VARCHAR) AS item, CAST(NULL AS VARCHAR) AS label_value, CAST(NULL AS VARCHAR) AS across_value, CAST(NULL AS VARCHAR) AS within_value WHERE FALSE'
  ELSE 'SELECT '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', 'CAST(' || replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"') || ' AS VARCHAR)') || ' AS item' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'NULL') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'NULL') || ' AS within_value'
    || ' FROM (SELECT *, #1 AS ' || '"' || replace(item, '"', '""') || '"' || concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"') || CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ')' END || ') AS source' END)
),
"apriori: the taxonomy" AS MATERIALIZED (
SELECT * FROM query('SELECT *' || '' || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(taxonomy, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(taxonomy, '[', '[[]') ELSE taxonomy END, '''', '''''') || '''' || ')' END)
),
"apriori: the saved rules" AS MATERIALIZED (
SELECT * FROM query('SELECT *' || '' || CASE WHEN regexp_matches(saved_rules, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(saved_rules, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(saved_rules, '[', '[[]') ELSE saved_rules END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(saved_rules, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(saved_rules, '[', '[[]') ELSE saved_rules END, '''', '''''') || '''' || ')' END)
),
"apriori: the saved rules with their groups" AS MATERIALIZED (
SELECT * FROM query('SELECT source.*, ' || coalesce('struct_pack(' || array_to_string(['"' || replace(c, '"', '""') || '"' || ' := source.' || '"' || replace(c, '"', '""') || '"' FOR c IN [regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1') FOR c IN (CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END)]], ', ') || ')', '0') || ' AS apriori_group FROM (SELECT *' || array_to_string([', NULL AS ' || '"' || replace(c, '"', '""') || '"' FOR c IN list_concat([regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1') FOR c IN (CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END)], ['antecedent', 'consequent', 'itemset', 'antecedent_labels', 'consequent_labels', 'itemset_labels', 'confidence', 'lift', 'support', 'count', 'antecedent_count', 'consequent_count', 'improvement'])], '') || ' FROM "apriori: the saved rules") AS source')
),
apriori_1_total_row AS MATERIALIZED (
-- At most one row: the tid of a line with no item that a spreadsheet added to sum up others.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid
FROM "apriori: lines of the source" AS basket_items
WHERE
  basket_items.item IS NULL
  AND REGEXP_MATCHES(CAST(basket_items.tid AS TEXT), '(?i)\b(sub)?totals?\b')
LIMIT 1
),
apriori_2_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM "apriori: lines of the source" AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_1_total_row) > 0) THEN error(format('The source has a row {} with no item, which looks like a total and would count as a basket; delete it, or leave it out in a view.', to_json((SELECT t.tid FROM apriori_1_total_row AS t)))) ELSE TRUE END
),
apriori_3_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_4_bad_weight AS MATERIALIZED (
-- At most one row: a basket whose rows do not agree on one whole number, 0 or more.
-- The cap keeps the sum of all weights exact.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid,
  CASE WHEN COUNT(basket_items.weight) = COUNT(*) THEN MIN(basket_items.weight) END AS lowest,
  MAX(basket_items.weight) AS highest
FROM apriori_3_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(basket_items.weight) < COUNT(*)
  OR MIN(basket_items.weight) <> MAX(basket_items.weight)
  OR NOT MAX(basket_items.weight) BETWEEN 0 AND 1e12
  OR MAX(basket_items.weight) <> FLOOR(MAX(basket_items.weight))
LIMIT 1
),
apriori_5_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_3_choice AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_4_bad_weight) > 0) THEN error(format('weight must give each basket one whole number, from 0 to a trillion, but not so for basket {}.', to_json((SELECT t.tid FROM apriori_4_bad_weight AS t)))) ELSE TRUE END
),
apriori_6_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_7_ancestry AS MATERIALIZED (
-- A row per member of a lineage and ancestor above it. A lineage is a row of the taxonomy
-- with its empty cells left out; an ancestor reads column=value.
WITH cells AS (
  SELECT
    list_transform(source.cells, lambda text, place: CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END) ELSE CASE WHEN place = 1 THEN '' WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') AND source.names[place] SIMILAR TO 'column[0-9]+' AND text <> '' THEN error('A column of taxonomy has no name; give it one, or delete the lines above its header.') ELSE source.names[place] || '=' END || CASE WHEN regexp_matches(taxonomy, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN (NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(text, CHR(9)) THEN REGEXP_REPLACE(text, '^[\s\p{Zs}]+|[\s\p{Zs}]+$', '', 'g') ELSE TRIM(text) END), '') COLLATE "binary") ELSE text END END) AS names
  FROM (SELECT list_value(UNPACK(alias(COLUMNS(*)))) AS names, list_value(UNPACK(CAST(COLUMNS(*) AS VARCHAR))) AS cells FROM "apriori: the taxonomy") AS source
), lineages AS (
  SELECT
    LIST_FILTER(cells.names, LAMBDA name : NOT name IS NULL) AS names
  FROM cells
  WHERE
    NOT cells.names[1] IS NULL
), members AS (
  SELECT
    lineages.names,
    UNNEST(GENERATE_SERIES(1, ARRAY_LENGTH(lineages.names, 1))) AS place
  FROM lineages
), pairs AS (
  SELECT
    members.*,
    UNNEST(GENERATE_SERIES(members.place + 1, ARRAY_LENGTH(members.names, 1))) AS above
  FROM members
)
SELECT DISTINCT
  pairs.names[pairs.place] AS item,
  pairs.place = 1 AS is_leaf,
  pairs.names[pairs.above] AS ancestor
FROM pairs
),
apriori_8_view AS NOT MATERIALIZED (
-- The lines of the baskets that count at all.
SELECT
  basket_items.*
FROM apriori_6_choice AS basket_items
WHERE
  basket_items.weight > 0
),
apriori_9_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_10_large_baskets AS MATERIALIZED (
-- A row per basket with more distinct items than max_basket_size.
SELECT
  basket_items.group_key,
  basket_items.tid
FROM apriori_9_choice AS basket_items
WHERE
  NOT CAST(max_basket_size AS BIGINT) IS NULL AND NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(DISTINCT basket_items.item) > CAST(max_basket_size AS BIGINT)
),
apriori_11_view AS NOT MATERIALIZED (
-- The lines of all other baskets.
SELECT
  basket_items.*
FROM apriori_9_choice AS basket_items
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_10_large_baskets AS large
    WHERE
      large.group_key = basket_items.group_key AND large.tid = basket_items.tid
  )
),
apriori_12_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_11_view' WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_5_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_2_view' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_13_union AS MATERIALIZED (
SELECT * FROM apriori_11_view AS stored
),
apriori_14_union AS MATERIALIZED (
SELECT * FROM apriori_8_view AS stored
),
apriori_15_union AS MATERIALIZED (
SELECT * FROM apriori_5_view AS stored
),
apriori_16_union AS MATERIALIZED (
SELECT * FROM apriori_2_view AS stored
),
apriori_17_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_13_union' WHEN (weight IS NOT NULL) THEN 'apriori_14_union' WHEN (weight IS NOT NULL) THEN 'apriori_15_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_16_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_18_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.label_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_17_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.label_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.label_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.label_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.label_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.label_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_19_ancestor_lines AS MATERIALIZED (
-- Each line with its item as text, and once more for each ancestor of the item.
-- An excluded item brings no ancestors.
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, CAST(basket_items.item AS VARCHAR) AS item
FROM apriori_17_choice AS basket_items
UNION ALL
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.weight, basket_items.value, ancestry.ancestor
FROM apriori_17_choice AS basket_items
JOIN apriori_7_ancestry AS ancestry
  ON ancestry.item = CAST(basket_items.item AS TEXT) AND ancestry.is_leaf
WHERE
  NOT COALESCE(ARRAY_CONTAINS([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ancestry.item), FALSE)
),
apriori_20_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (taxonomy IS NOT NULL) THEN 'apriori_19_ancestor_lines' WHEN (max_basket_size IS NOT NULL) THEN 'apriori_13_union' WHEN (weight IS NOT NULL) THEN 'apriori_14_union' WHEN (weight IS NOT NULL) THEN 'apriori_15_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_16_union' WHEN TRUE THEN '"apriori: lines of the source"' END)
),
apriori_21_view AS NOT MATERIALIZED (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_20_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
),
apriori_22_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_20_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
) AS item_counts
LEFT JOIN apriori_18_attribute AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_23_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_22_view' WHEN TRUE THEN 'apriori_21_view' END)
),
apriori_24_roles AS MATERIALIZED (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(NULL AS TEXT)) || '=') AS is_target
  FROM apriori_23_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE) AS is_wanted,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL
    THEN allowed.is_wanted
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL OR NOT NULL IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
),
apriori_25_baskets AS MATERIALIZED (
-- A row per basket, with its number of lines and the number of times that it counts.
SELECT
  basket_items.group_key AS group_key,
  basket_items.tid,
  CAST(COUNT(basket_items.item) AS INT) AS size,
  CASE
    WHEN (weight IS NOT NULL)
    THEN MAX(CAST(basket_items.weight AS BIGINT))
    ELSE CAST(1 AS TINYINT)
  END AS weight
FROM apriori_17_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.tid
),
apriori_26_groups AS MATERIALIZED (
-- A row per group (one in all, unless grouped): the empty itemset at the root of its tree.
-- min_count is the least count that passes count / baskets >= min_support as a double
-- division. The product can be off by one, so the counts around it are tried.
WITH sizes AS (
  SELECT
    baskets.group_key,
    CAST(SUM(baskets.weight) AS BIGINT) AS basket_count,
    CAST(CEIL(CAST(SUM(baskets.weight) AS DOUBLE) * COALESCE(NULL, 0)) AS BIGINT) AS guess
  FROM apriori_25_baskets AS baskets
  GROUP BY
    baskets.group_key
)
SELECT
  CAST(-ROW_NUMBER() OVER (ORDER BY sizes.group_key ASC) AS INT) AS id,
  sizes.group_key,
  sizes.basket_count,
  GREATEST(
    COALESCE(NULL, 1),
    CASE
      WHEN CAST(sizes.guess - 1 AS DOUBLE) / sizes.basket_count >= NULL
      THEN sizes.guess - 1
      WHEN CAST(sizes.guess AS DOUBLE) / sizes.basket_count < NULL
      THEN sizes.guess + 1
      ELSE sizes.guess
    END
  ) AS min_count
FROM sizes
),
apriori_27_rules AS MATERIALIZED (
-- A row per rule, as it was saved, with its items in the type that the data has.
-- A figure that it lacks, or that the call does not need, is NULL. `stray` quotes one that is
-- no number.
SELECT
  cast_to_type(source.apriori_group, (SELECT min(t.group_key) FROM apriori_26_groups AS t)) AS group_key,
  cast_to_type([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(x) ELSE x END FOR x IN CAST(coalesce(CAST(source.antecedent AS JSON), CASE WHEN part = 'matches' THEN CAST(source.itemset AS JSON) END) AS VARCHAR[])], [(SELECT min(t.item) FROM apriori_24_roles AS t)]) AS antecedent,
  cast_to_type([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(x) ELSE x END FOR x IN CAST(coalesce(CAST(source.consequent AS JSON), CASE WHEN part = 'matches' THEN CAST(source.itemset AS JSON) END) AS VARCHAR[])], [(SELECT min(t.item) FROM apriori_24_roles AS t)]) AS consequent,
  TRY_CAST(coalesce(TRY_CAST(source.antecedent_labels AS JSON), CASE WHEN part = 'matches' THEN TRY_CAST(source.itemset_labels AS JSON) END) AS VARCHAR[]) AS antecedent_labels,
  TRY_CAST(coalesce(TRY_CAST(source.consequent_labels AS JSON), CASE WHEN part = 'matches' THEN TRY_CAST(source.itemset_labels AS JSON) END) AS VARCHAR[]) AS consequent_labels,
  (NULLIF(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.confidence AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS confidence,
  (NULLIF(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.lift AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS lift,
  (NULLIF(CASE WHEN typeof(source.support) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.support AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS support,
  (NULLIF(CASE WHEN typeof(source.count) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.count AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS count,
  (NULLIF(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.antecedent_count AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS antecedent_count,
  (NULLIF(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.consequent_count AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS consequent_count,
  (NULLIF(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) ELSE TRY_CAST(source.improvement AS DOUBLE) END, CAST('NaN' AS DOUBLE))) AS improvement,
  coalesce(CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, 80)) || ' in the column confidence' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.lift) = 'VARCHAR' THEN CAST(source.lift AS VARCHAR) END, 80)) || ' in the column lift' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END, 80)) || ' in the column support' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.count) = 'VARCHAR' THEN CAST(source.count AS VARCHAR) END, 80)) || ' in the column count' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.antecedent_count) = 'VARCHAR' THEN CAST(source.antecedent_count AS VARCHAR) END, 80)) || ' in the column antecedent_count' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.consequent_count) = 'VARCHAR' THEN CAST(source.consequent_count AS VARCHAR) END, 80)) || ' in the column consequent_count' END, CASE WHEN TRY_CAST(regexp_replace(CASE WHEN bool_or(contains(concat(CASE WHEN typeof(source.confidence) = 'VARCHAR' THEN CAST(source.confidence AS VARCHAR) END, CASE WHEN typeof(source.support) = 'VARCHAR' THEN CAST(source.support AS VARCHAR) END), ',')) OVER () THEN translate(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END, ',.', '.,') ELSE CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END END, '\p{Zs}*%', 'e-2') AS DOUBLE) IS NULL AND trim(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END) <> '' AND NOT regexp_full_match(trim(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END), '(?i)[-–—?.]|--+|n/?a|#n/a|n\.a\.|<na>|nan|nat|null|none|\\n') THEN to_json(left(CASE WHEN typeof(source.improvement) = 'VARCHAR' THEN CAST(source.improvement AS VARCHAR) END, 80)) || ' in the column improvement' END) AS stray
FROM "apriori: the saved rules with their groups" AS source
WHERE
  TRUE
),
apriori_28_check_rules AS MATERIALIZED (
-- One row: rules that are unusable, a figure that is no number, rules that repeat, the groups that
-- they are from, and the items that they share with the data.
WITH sides AS (
  SELECT
    given.antecedent AS side
  FROM apriori_27_rules AS given
  UNION ALL
  SELECT
    given.consequent
  FROM apriori_27_rules AS given
), members AS (
  SELECT
    UNNEST(sides.side) AS member
  FROM sides
), distinct_rules AS (
  SELECT DISTINCT
    given.group_key,
    given.antecedent,
    given.consequent
  FROM apriori_27_rules AS given
)
SELECT
  (
    SELECT
      COUNT(*)
    FROM sides
    WHERE
      COALESCE(ARRAY_LENGTH(sides.side, 1), 0) = 0
  ) + (
    SELECT
      COUNT(*)
    FROM members
    WHERE
      members.member IS NULL
  ) AS unusable,
  (
    SELECT
      MIN(given.stray)
    FROM apriori_27_rules AS given
  ) AS stray,
  (
    SELECT
      COUNT(*)
    FROM apriori_27_rules AS given
  ) - (
    SELECT
      COUNT(*)
    FROM distinct_rules
  ) AS repeats,
  (
    SELECT
      COUNT(DISTINCT given.group_key)
    FROM apriori_27_rules AS given
  ) AS group_count,
  (
    SELECT
      COUNT(*)
    FROM apriori_24_roles AS item_counts
    WHERE
      item_counts.item IN (
        SELECT
          members.member
        FROM members
      )
  ) AS shared
),
apriori_29_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_27_rules AS guarded
WHERE
  CASE WHEN (SELECT t.unusable FROM apriori_28_check_rules AS t) > 0 THEN error(format('Each side of a rule must be a list of items.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT t.repeats FROM apriori_28_check_rules AS t) > 0 THEN error(format('Some rules repeat, as those of several groups do. Pass the same by, or keep one group.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN part IN ('recommend', 'evaluate') AND NOT list_has_all((SELECT list(lower(t.column_name)) FROM (DESCRIBE "apriori: the saved rules") AS t), ['confidence', 'lift']) THEN error(format('The rules need the columns confidence and lift.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (part IN ('recommend', 'evaluate') AND ((SELECT t.stray FROM apriori_28_check_rules AS t) IS NOT NULL)) THEN error(format('The rules have {}, which is no plain number; save them with no units or thousands separators.', (SELECT t.stray FROM apriori_28_check_rules AS t))) ELSE TRUE END
),
apriori_30_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_24_roles AS item_counts
  JOIN apriori_26_groups AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_31_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_25_baskets AS baskets
),
apriori_32_basket_item_ids AS MATERIALIZED (
-- The lines of those items, as integers. A line may still repeat.
-- The basket's number is cast to 32 bits where it fits, which spills a third less.
SELECT
  baskets.basket AS basket,
  items.id AS item,
  baskets.weight
FROM apriori_20_choice AS basket_items
JOIN apriori_30_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_31_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
),
apriori_33_place AS MATERIALIZED (
-- A row per rule and group that it applies to. A rule whose group is not in the data has no root.
-- An itemset is given as both sides of a rule.
SELECT
  groups.id AS group_id,
  COALESCE(groups.basket_count, 0) AS basket_count,
  given.group_key,
  LIST_SORT(given.antecedent, 'ASC') AS antecedent,
  LIST_SORT(given.consequent, 'ASC') AS consequent,
  LIST_SORT(CASE WHEN given.antecedent = given.consequent THEN given.antecedent ELSE LIST_CONCAT(given.antecedent, given.consequent) END, 'ASC') AS itemset,
  given.confidence,
  given.lift,
  given.support,
  given.count,
  given.antecedent_count,
  given.consequent_count,
  given.improvement
FROM apriori_29_guard AS given
LEFT JOIN apriori_26_groups AS groups
  ON CASE WHEN coalesce(list_has_all((SELECT list(lower(t.column_name)) FROM (DESCRIBE "apriori: the saved rules") AS t), [lower(c) FOR c IN [regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1') FOR c IN (CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END)]]), FALSE) THEN groups.group_key END IS NOT DISTINCT FROM CASE WHEN coalesce(list_has_all((SELECT list(lower(t.column_name)) FROM (DESCRIBE "apriori: the saved rules") AS t), [lower(c) FOR c IN [regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1') FOR c IN (CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END)]]), FALSE) THEN given.group_key END
),
apriori_34_labels AS MATERIALIZED (
-- A row per item that has a label. Where the data gives it none, the saved rules may.
WITH saved AS (
  SELECT
    UNNEST(given.antecedent) AS item,
    UNNEST(given.antecedent_labels) AS value
  FROM apriori_29_guard AS given
  UNION ALL
  SELECT
    UNNEST(given.consequent) AS item,
    UNNEST(given.consequent_labels) AS value
  FROM apriori_29_guard AS given
), known AS (
  SELECT
    labels.item,
    labels.value,
    CAST(NULL AS TEXT) AS saved_value
  FROM apriori_18_attribute AS labels
  UNION ALL
  SELECT
    CAST(saved.item AS TEXT),
    NULL,
    saved.value
  FROM saved
  WHERE
    NOT saved.item IS NULL
)
SELECT
  known.item,
  COALESCE(MIN(known.value), MIN(known.saved_value)) AS value
FROM known
GROUP BY
  known.item
),
apriori_35_distinct_sides AS MATERIALIZED (
-- A row per distinct side of a rule, whatever its group.
WITH sides AS (
  SELECT
    placed.antecedent AS itemset
  FROM apriori_33_place AS placed
  UNION
  SELECT
    placed.consequent
  FROM apriori_33_place AS placed
)
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  sides.itemset,
  ARRAY_LENGTH(sides.itemset, 1) AS length
FROM sides
),
apriori_36_side_labels AS MATERIALIZED (
-- A row per distinct side of a rule, with a display name for each item in turn.
SELECT
  sides.itemset,
  label_lists.labels
FROM apriori_35_distinct_sides AS sides
JOIN (
-- A row per itemset, with a display name for each item in turn. An item with none shows itself.
WITH members AS (
  SELECT
    lattice.id,
    UNNEST(lattice.itemset) AS member,
    UNNEST(GENERATE_SERIES(1, lattice.length)) AS place
  FROM apriori_35_distinct_sides AS lattice
)
SELECT
  members.id,
  ARRAY_AGG(COALESCE(labels.value, CAST(members.member AS TEXT)) ORDER BY members.place ASC) AS labels
FROM members
LEFT JOIN apriori_34_labels AS labels
  ON labels.item = CAST(members.member AS TEXT)
GROUP BY
  members.id
) AS label_lists
  ON label_lists.id = sides.id
),
apriori_37_own_counts AS MATERIALIZED (
-- A row per rule, with the four counts that it had where it was mined. Those that were not saved
-- follow from its measures. Rules saved with no count are taken as shares of a billion baskets.
WITH sized AS (
  SELECT
    placed.*,
    COALESCE(
      placed.count / NULLIF(placed.support, 0),
      placed.consequent_count * placed.lift / NULLIF(placed.confidence, 0)
    ) AS total
  FROM apriori_33_place AS placed
  WHERE
    NOT placed.group_id IS NULL
), wholes AS (
  SELECT
    sized.*,
    FLOOR(COALESCE(sized.total, 1e9) + 0.5) AS n,
    FLOOR(
      COALESCE(
        CASE WHEN NOT sized.total IS NULL OR sized.count = 0 THEN sized.count END,
        sized.support * 1e9
      ) + 0.5
    ) AS ac
  FROM sized
), sides AS (
  SELECT
    wholes.*,
    FLOOR(
      COALESCE(wholes.antecedent_count, wholes.ac / NULLIF(wholes.confidence, 0)) + 0.5
    ) AS a,
    FLOOR(
      COALESCE(wholes.consequent_count, wholes.n * wholes.confidence / NULLIF(wholes.lift, 0), 0) + 0.5
    ) AS c
  FROM wholes
)
SELECT
  sides.group_id,
  sides.antecedent,
  sides.consequent,
  sides.confidence,
  sides.lift,
  sides.improvement,
  NOT sides.total IS NULL AS has_counts,
  CAST(sides.ac AS BIGINT) AS count,
  CAST(sides.a AS BIGINT) AS antecedent_count,
  CAST(LEAST(GREATEST(sides.c, sides.ac), sides.n - sides.a + sides.ac) AS BIGINT) AS consequent_count,
  CAST(sides.n AS BIGINT) AS basket_count
FROM sides
),
apriori_38_offering AS MATERIALIZED (
-- The rules that may make offers. With a lift of 1 or less, a rule's left side makes its right
-- no likelier.
SELECT
  rules.*
FROM apriori_37_own_counts AS rules
WHERE
  COALESCE(COALESCE(rules.lift, 0) >= CAST(CAST(min_lift AS VARCHAR) AS DOUBLE), rules.lift > 1)
),
apriori_39_unranked AS MATERIALIZED (
-- One row: the rules that lack what each kind of measure needs.
SELECT
  COUNT(*) - COUNT(rules.count) AS no_support,
  COUNT(CASE WHEN NOT rules.has_counts AND COALESCE(rules.count, 1) > 0 THEN 1 END) AS no_counts,
  COUNT(*) - COUNT(rules.improvement) AS no_improvement
FROM apriori_38_offering AS rules
),
apriori_40_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_38_offering AS guarded
WHERE
  CASE WHEN (((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'chi_squared') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'laplace') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'log_likelihood') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'p_value')) AND ((SELECT t.no_counts FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s count and support, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((NOT ((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'confidence') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'lift') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'improvement'))) AND ((SELECT t.no_support FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s support, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'improvement') AND ((SELECT t.no_improvement FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s improvement, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
),
apriori_41_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_38_offering AS guarded
WHERE
  CASE WHEN (((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'chi_squared') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'laplace') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'log_likelihood') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'p_value')) AND ((SELECT t.no_counts FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s count and support, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((NOT ((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'confidence') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'lift') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'improvement'))) AND ((SELECT t.no_support FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s support, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN ((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'improvement') AND ((SELECT t.no_improvement FROM apriori_39_unranked AS t) > 0)) THEN error(format('This rank_by needs each rule''s improvement, which these rules lack; save them with it, or rank by confidence or lift.')) ELSE TRUE END
),
apriori_42_view AS NOT MATERIALIZED (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_41_guard AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_41_guard AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
),
apriori_43_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'p_value') THEN 'apriori_42_view' WHEN TRUE THEN 'apriori_40_view' END)
),
apriori_44_view AS NOT MATERIALIZED (
-- The rules, each with the measure that it is ranked by. The formula reads the counts as doubles.
SELECT * FROM query('WITH t AS (
  SELECT
    rules.*' || ', CAST(rules.count AS DOUBLE) AS n_ac, CAST(rules.antecedent_count AS DOUBLE) AS n_a, CAST(rules.consequent_count AS DOUBLE) AS n_c, CAST(rules.basket_count AS DOUBLE) AS n_n, CAST(rules.antecedent_count - rules.count AS DOUBLE) AS n_a_only, CAST(rules.consequent_count - rules.count AS DOUBLE) AS n_c_only, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) AS n_neither' || '
  FROM ' || 'apriori_43_choice' || ' AS rules
)
SELECT
  t.*,
  CAST(' || coalesce('' || nullif(MAP {'support': '(t.n_ac / NULLIF(t.n_n, 0))', 'confidence': 't.confidence', 'lift': 't.lift', 'leverage': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_n * t.n_n, 0))', 'conviction': '(CASE WHEN t.n_a = 0 THEN NULL WHEN t.n_a_only = 0 THEN CAST(''Infinity'' AS DOUBLE) ELSE t.n_a * (t.n_n - t.n_c) / (t.n_n * t.n_a_only) END)', 'antecedent_support': '(t.n_a / NULLIF(t.n_n, 0))', 'consequent_support': '(t.n_c / NULLIF(t.n_n, 0))', 'zhangs_metric': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(GREATEST(t.n_ac * (t.n_n - t.n_a), t.n_a * t.n_c_only), 0))', 'jaccard': '(t.n_ac / NULLIF(t.n_a + t.n_c_only, 0))', 'certainty': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * (t.n_n - t.n_c), 0))', 'kulczynski': '((t.n_ac / NULLIF(t.n_a, 0) + t.n_ac / NULLIF(t.n_c, 0)) / 2)', 'all_confidence': '(t.n_ac / NULLIF(GREATEST(t.n_a, t.n_c), 0))', 'max_confidence': '(t.n_ac / NULLIF(LEAST(t.n_a, t.n_c), 0))', 'cosine': '(t.n_ac / NULLIF(SQRT(t.n_a * t.n_c), 0))', 'imbalance': '(ABS(t.n_a - t.n_c) / NULLIF(t.n_a + t.n_c_only, 0))', 'phi': '((t.n_ac * t.n_n - t.n_a * t.n_c) / SQRT(NULLIF(t.n_a * t.n_c * (t.n_n - t.n_a) * (t.n_n - t.n_c), 0)))', 'chi_squared': '(t.n_n * POWER((t.n_ac * t.n_n - t.n_a * t.n_c), 2) / NULLIF(t.n_a * t.n_c * (t.n_n - t.n_a) * (t.n_n - t.n_c), 0))', 'odds_ratio': '(t.n_ac * t.n_neither / NULLIF(t.n_a_only * t.n_c_only, 0))', 'yule_q': '((t.n_ac * t.n_neither - t.n_a_only * t.n_c_only) / NULLIF(t.n_ac * t.n_neither + t.n_a_only * t.n_c_only, 0))', 'yule_y': '((SQRT(t.n_ac * t.n_neither) - SQRT(t.n_a_only * t.n_c_only)) / NULLIF(SQRT(t.n_ac * t.n_neither) + SQRT(t.n_a_only * t.n_c_only), 0))', 'kappa': '(2 * (t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * (t.n_n - t.n_c) + t.n_c * (t.n_n - t.n_a), 0))', 'added_value': '((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_a * t.n_n, 0))', 'relative_risk': '(t.n_ac * (t.n_n - t.n_a) / NULLIF(t.n_a * t.n_c_only, 0))', 'laplace': '((t.n_ac + 1) / (t.n_a + 2))', 'gini': '(2 * POWER((t.n_ac * t.n_n - t.n_a * t.n_c) / NULLIF(t.n_n, 0), 2) / NULLIF(t.n_a * (t.n_n - t.n_a), 0))', 'j_measure': '(CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END)', 'mutual_information': '(CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END + CASE WHEN t.n_c_only = 0 THEN 0 ELSE t.n_c_only / t.n_n * LOG(2, t.n_c_only * t.n_n / ((t.n_n - t.n_a) * t.n_c)) END + CASE WHEN t.n_neither = 0 THEN 0 ELSE t.n_neither / t.n_n * LOG(2, t.n_neither * t.n_n / ((t.n_n - t.n_a) * (t.n_n - t.n_c))) END)', 'log_likelihood': '(GREATEST(0, 2 * LN(CAST(2 AS DOUBLE)) * t.n_n * (CASE WHEN t.n_ac = 0 THEN 0 ELSE t.n_ac / t.n_n * LOG(2, t.n_ac * t.n_n / (t.n_a * t.n_c)) END + CASE WHEN t.n_a_only = 0 THEN 0 ELSE t.n_a_only / t.n_n * LOG(2, t.n_a_only * t.n_n / (t.n_a * (t.n_n - t.n_c))) END + CASE WHEN t.n_c_only = 0 THEN 0 ELSE t.n_c_only / t.n_n * LOG(2, t.n_c_only * t.n_n / ((t.n_n - t.n_a) * t.n_c)) END + CASE WHEN t.n_neither = 0 THEN 0 ELSE t.n_neither / t.n_n * LOG(2, t.n_neither * t.n_n / ((t.n_n - t.n_a) * (t.n_n - t.n_c))) END)))', 'rule_power_factor': '(t.n_ac * t.n_ac / NULLIF(t.n_a * t.n_n, 0))', 'improvement': 't.improvement', 'p_value': '(CASE WHEN t.log_p < -740 THEN 0 ELSE EXP(t.log_p) END)'}[coalesce(CAST(rank_by AS VARCHAR), 'confidence')], '') || '', '') || ' AS DOUBLE) AS measure
FROM t')
),
apriori_45_view AS NOT MATERIALIZED (
-- The rules, each with a strength of which the highest is best. Where the sides attract, a
-- measure is NULL only for being infinite. One with no sign counts against sides that repel.
SELECT
  rules.*,
  CASE
    WHEN rules.lift > 1
    THEN COALESCE(rules.measure, CAST('Infinity' AS DOUBLE))
    WHEN ((coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'chi_squared') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'gini') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'j_measure') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'mutual_information') OR (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'log_likelihood'))
    THEN COALESCE(-rules.measure, 0)
    ELSE COALESCE(rules.measure, CAST('-Infinity' AS DOUBLE))
  END AS strength
FROM apriori_44_view AS rules
),
apriori_46_view AS NOT MATERIALIZED (
-- The rules, each with a strength that orders their p-values, even those that round to 0.
SELECT
  rules.*,
  -rules.log_p AS strength
FROM apriori_44_view AS rules
),
apriori_47_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (coalesce(CAST(rank_by AS VARCHAR), 'confidence') = 'p_value') THEN 'apriori_46_view' WHEN TRUE THEN 'apriori_45_view' END)
),
apriori_48_view AS NOT MATERIALIZED (
-- A row per item of a group's rules, with the columns of encode/item_counts.sql.
-- `line_count` is its popularity: the share of baskets with the commonest side that holds it.
WITH members AS (
  SELECT
    rules.group_id,
    CAST(rules.antecedent_count AS DOUBLE) / NULLIF(rules.basket_count, 0) AS share,
    UNNEST(rules.antecedent) AS item
  FROM apriori_37_own_counts AS rules
  UNION ALL
  SELECT
    rules.group_id,
    CAST(rules.consequent_count AS DOUBLE) / NULLIF(rules.basket_count, 0) AS share,
    UNNEST(rules.consequent) AS item
  FROM apriori_37_own_counts AS rules
)
SELECT
  members.group_id AS group_key,
  members.item,
  COALESCE(MAX(members.share), 0) AS row_count,
  CAST(NULL AS TEXT) AS label
FROM members
GROUP BY
  members.group_id,
  members.item
),
apriori_49_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of a group's rules, with the columns of encode/item_counts.sql.
-- `line_count` is its popularity: the share of baskets with the commonest side that holds it.
WITH members AS (
  SELECT
    rules.group_id,
    CAST(rules.antecedent_count AS DOUBLE) / NULLIF(rules.basket_count, 0) AS share,
    UNNEST(rules.antecedent) AS item
  FROM apriori_37_own_counts AS rules
  UNION ALL
  SELECT
    rules.group_id,
    CAST(rules.consequent_count AS DOUBLE) / NULLIF(rules.basket_count, 0) AS share,
    UNNEST(rules.consequent) AS item
  FROM apriori_37_own_counts AS rules
)
SELECT
  members.group_id AS group_key,
  members.item,
  COALESCE(MAX(members.share), 0) AS row_count,
  CAST(NULL AS TEXT) AS label
FROM members
GROUP BY
  members.group_id,
  members.item
) AS item_counts
LEFT JOIN apriori_34_labels AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_50_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_49_view' WHEN TRUE THEN 'apriori_48_view' END)
),
apriori_51_choices AS MATERIALIZED (
-- A row per item that may be offered in a group, with its place there by popularity.
-- `id` is the item's id in the data, or a negative number of its own if the data lacks it.
SELECT
  COALESCE(
    items.id,
    CAST(-ROW_NUMBER() OVER (ORDER BY known.group_key ASC, known.item ASC) AS INT)
  ) AS id,
  groups.id AS group_id,
  groups.group_key,
  known.item,
  COALESCE(known.label, CAST(known.item AS TEXT)) AS label,
  ROW_NUMBER() OVER (PARTITION BY known.group_key ORDER BY known.row_count DESC, known.item ASC) AS place
FROM (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(NULL AS TEXT)) || '=') AS is_target
  FROM apriori_50_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE) AS is_wanted,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL
    THEN allowed.is_wanted
    WHEN NOT (CAST(NULL AS TEXT[])) IS NULL OR NOT NULL IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
) AS known
JOIN apriori_26_groups AS groups
  ON groups.id = known.group_key
LEFT JOIN apriori_30_items AS items
  ON items.group_id = known.group_key AND items.item = known.item
WHERE
  NOT known.is_excluded
),
apriori_52_antecedents AS MATERIALIZED (
-- A row per distinct antecedent.
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  placed.group_id,
  placed.antecedent AS itemset,
  ARRAY_LENGTH(placed.antecedent, 1) AS length
FROM apriori_38_offering AS placed
GROUP BY
  placed.group_id,
  placed.antecedent
),
apriori_53_offers AS MATERIALIZED (
-- A row per antecedent and item that it offers, by its best rule. Priority 1 is the best offer.
WITH offered AS (
  SELECT
    sets.id,
    rules.group_id,
    rules.antecedent,
    rules.confidence,
    rules.lift,
    rules.measure,
    rules.strength,
    UNNEST(rules.consequent) AS item
  FROM apriori_47_choice AS rules
  JOIN apriori_52_antecedents AS sets
    ON sets.group_id = rules.group_id AND sets.itemset = rules.antecedent
), ranked AS (
  SELECT
    offered.*,
    ROW_NUMBER() OVER (
      PARTITION BY offered.id, offered.item
      ORDER BY offered.strength DESC, offered.confidence DESC, offered.lift DESC
    ) AS place
  FROM offered
)
SELECT
  CAST(ROW_NUMBER() OVER (
    ORDER BY ranked.strength DESC, ranked.confidence DESC, ranked.lift DESC, ranked.item ASC, ARRAY_LENGTH(ranked.antecedent, 1) ASC, ranked.antecedent ASC
  ) AS INT) AS priority,
  ranked.id,
  choices.id AS choice,
  ranked.confidence,
  ranked.lift,
  ranked.measure,
  ranked.antecedent
FROM ranked
JOIN apriori_51_choices AS choices
  ON choices.group_id = ranked.group_id AND choices.item = ranked.item
WHERE
  ranked.place = 1
),
apriori_54_hide AS MATERIALIZED (
-- A row per basket of two or more items, with the one item that is hidden from the rules.
-- A hash picks it, so that the choice depends only on the seed and the basket.
WITH held AS (
  SELECT DISTINCT
    basket_item_ids.basket,
    basket_item_ids.item
  FROM apriori_32_basket_item_ids AS basket_item_ids
), ranked AS (
  SELECT
    held.basket,
    held.item,
    COUNT(*) OVER (PARTITION BY held.basket) AS size,
    ROW_NUMBER() OVER (
      PARTITION BY held.basket
      ORDER BY MD5(
        CAST(coalesce(CAST(seed AS BIGINT), 0) AS TEXT) || '/' || CAST(baskets.tid AS TEXT) || '/' || CAST(items.item AS TEXT)
      ) ASC
    ) AS place
  FROM held
  JOIN apriori_31_numbered AS baskets
    ON baskets.basket = held.basket
  JOIN apriori_30_items AS items
    ON items.id = held.item
)
SELECT
  ranked.basket,
  ranked.item
FROM ranked
WHERE
  ranked.place = 1 AND ranked.size > 1
),
apriori_55_visible AS MATERIALIZED (
-- The lines that are not hidden.
SELECT
  basket_item_ids.*
FROM apriori_32_basket_item_ids AS basket_item_ids
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_54_hide AS hidden
    WHERE
      hidden.basket = basket_item_ids.basket AND hidden.item = basket_item_ids.item
  )
),
apriori_56_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'evaluate') THEN 'apriori_55_visible' WHEN TRUE THEN 'apriori_32_basket_item_ids' END)
),
apriori_57_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM apriori_56_choice AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_58_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_52_antecedents AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_30_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_59_choose AS MATERIALIZED (
-- A row for each of the best k items for a basket of this range: not in it, and not twice.
-- Popular items come after every offer. A basket of n lines needs no more than k + n of them.
WITH held AS (
  SELECT
    basket_item_ids.basket,
    basket_item_ids.item
  FROM apriori_56_choice AS basket_item_ids
  WHERE
    basket_item_ids.basket BETWEEN 0 AND 562949953421311
), sizes AS (
  SELECT
    held.basket,
    COUNT(*) AS size
  FROM held
  WHERE
    coalesce(CAST(fill AS BOOLEAN), FALSE)
  GROUP BY
    held.basket
), widest AS (
  SELECT
    COALESCE(MAX(popular.place), 0) AS place
  FROM apriori_51_choices AS popular
), places AS (
  SELECT
    baskets.basket,
    baskets.group_key,
    UNNEST(GENERATE_SERIES(1, LEAST(coalesce(CAST(k AS BIGINT), 5) + COALESCE(sizes.size, 0), widest.place))) AS place
  FROM apriori_31_numbered AS baskets
  CROSS JOIN widest
  LEFT JOIN sizes
    ON sizes.basket = baskets.basket
  WHERE
    coalesce(CAST(fill AS BOOLEAN), FALSE)
    AND baskets.basket BETWEEN 0 AND 562949953421311
), proposals AS (
  SELECT
    matches.basket,
    offers.choice,
    CAST(offers.priority AS BIGINT) AS priority
  FROM (
-- A row per itemset and basket that holds it: the bits of its cover, read a byte at a time.
WITH words AS (
  SELECT
    covers.id,
    covers.block,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS word,
    UNNEST(
      [
        covers.w0,
        covers.w1,
        covers.w2,
        covers.w3,
        covers.w4,
        covers.w5,
        covers.w6,
        covers.w7
      ]
    ) AS mask
  FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_58_members AS members
  JOIN apriori_57_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_58_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_57_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
), bytes AS (
  SELECT
    words.*,
    UNNEST([0, 8, 16, 24, 32, 40, 48, 56]) AS shift
  FROM words
  WHERE
    words.mask <> 0
), byte_values AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 255)) AS byte
), byte_bits AS (
  SELECT
    byte_values.byte,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS place
  FROM byte_values
)
SELECT
  bytes.id,
  CAST(bytes.block AS BIGINT) * 512 + bytes.word * 64 + bytes.shift + byte_bits.place AS basket
FROM bytes
JOIN byte_bits
  ON byte_bits.byte = (
    (
      bytes.mask >> bytes.shift
    ) & 255
  )
WHERE
  (
    (
      byte_bits.byte >> byte_bits.place
    ) & 1
  ) = 1
) AS matches
  JOIN apriori_53_offers AS offers
    ON offers.id = matches.id
  UNION ALL
  SELECT
    places.basket,
    popular.id,
    2147483648 + popular.place
  FROM places
  JOIN apriori_51_choices AS popular
    ON popular.group_key = places.group_key AND popular.place = places.place
), best AS (
  SELECT
    proposals.basket,
    proposals.choice,
    MIN(proposals.priority) AS priority
  FROM proposals
  GROUP BY
    proposals.basket,
    proposals.choice
), ranked AS (
  SELECT
    best.*,
    ROW_NUMBER() OVER (PARTITION BY best.basket ORDER BY best.priority ASC) AS rank
  FROM best
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM held
      WHERE
        held.basket = best.basket AND held.item = best.choice
    )
)
SELECT
  ranked.basket,
  ranked.rank,
  ranked.choice,
  ranked.priority
FROM ranked
WHERE
  ranked.rank <= coalesce(CAST(k AS BIGINT), 5)
),
apriori_60_sides AS MATERIALIZED (
-- A row per itemset that has to be counted: each side of a rule, and both together.
WITH sides AS (
  SELECT
    placed.group_id,
    placed.antecedent AS itemset
  FROM apriori_33_place AS placed
  UNION
  SELECT
    placed.group_id,
    placed.consequent
  FROM apriori_33_place AS placed
  UNION
  SELECT
    placed.group_id,
    placed.itemset
  FROM apriori_33_place AS placed
)
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  sides.group_id,
  sides.itemset,
  ARRAY_LENGTH(sides.itemset, 1) AS length
FROM sides
),
apriori_61_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM apriori_32_basket_item_ids AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_62_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_60_sides AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_30_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_63_count AS MATERIALIZED (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_62_members AS members
  JOIN apriori_61_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_62_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_61_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
GROUP BY
  covers.id
),
apriori_64_add_up AS MATERIALIZED (
-- A row per given itemset, with its count over all ranges of baskets.
SELECT
  sets.id,
  CAST(COALESCE(SUM(parts.count), 0) AS BIGINT) AS count
FROM apriori_60_sides AS sets
LEFT JOIN apriori_63_count AS parts
  ON parts.id = sets.id
GROUP BY
  sets.id
),
apriori_65_view AS NOT MATERIALIZED (
-- A row per rule, with the four counts that it has in this data.
WITH counts AS (
  SELECT
    sets.group_id,
    sets.itemset,
    set_counts.count
  FROM apriori_60_sides AS sets
  JOIN apriori_64_add_up AS set_counts
    ON set_counts.id = sets.id
)
SELECT
  placed.group_id,
  placed.group_key,
  placed.antecedent,
  placed.consequent,
  COALESCE(whole.count, 0) AS count,
  COALESCE(a.count, 0) AS antecedent_count,
  COALESCE(c.count, 0) AS consequent_count,
  placed.basket_count
FROM apriori_33_place AS placed
LEFT JOIN counts AS whole
  ON whole.group_id = placed.group_id AND whole.itemset = placed.itemset
LEFT JOIN counts AS a
  ON a.group_id = placed.group_id AND a.itemset = placed.antecedent
LEFT JOIN counts AS c
  ON c.group_id = placed.group_id AND c.itemset = placed.consequent
),
apriori_66_view AS NOT MATERIALIZED (
-- The same rules, with the display names of each side.
SELECT
  rules.*,
  a.labels AS antecedent_labels,
  c.labels AS consequent_labels
FROM (
-- A row per rule, with the four counts that it has in this data.
WITH counts AS (
  SELECT
    sets.group_id,
    sets.itemset,
    set_counts.count
  FROM apriori_60_sides AS sets
  JOIN apriori_64_add_up AS set_counts
    ON set_counts.id = sets.id
)
SELECT
  placed.group_id,
  placed.group_key,
  placed.antecedent,
  placed.consequent,
  COALESCE(whole.count, 0) AS count,
  COALESCE(a.count, 0) AS antecedent_count,
  COALESCE(c.count, 0) AS consequent_count,
  placed.basket_count
FROM apriori_33_place AS placed
LEFT JOIN counts AS whole
  ON whole.group_id = placed.group_id AND whole.itemset = placed.itemset
LEFT JOIN counts AS a
  ON a.group_id = placed.group_id AND a.itemset = placed.antecedent
LEFT JOIN counts AS c
  ON c.group_id = placed.group_id AND c.itemset = placed.consequent
) AS rules
JOIN apriori_36_side_labels AS a
  ON a.itemset = rules.antecedent
JOIN apriori_36_side_labels AS c
  ON c.itemset = rules.consequent
),
apriori_67_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_66_view' WHEN TRUE THEN 'apriori_65_view' END)
),
apriori_68_view AS NOT MATERIALIZED (
-- The rules, with the logarithm of the p-value of a one-sided Fisher's exact test: the chance
-- of an overlap this large if the two sides fell on baskets independently.
-- The tail that leads away from the mean is summed, since its terms shrink at least as fast as
-- its first two do; the sum stops where they no longer show in a double.
WITH tallies AS (
  SELECT DISTINCT
    rules.count AS x,
    rules.antecedent_count AS a,
    rules.consequent_count AS c,
    rules.basket_count AS n
  FROM apriori_67_choice AS rules
), sides AS (
  SELECT
    tallies.*,
    CAST(tallies.x AS DOUBLE) * tallies.n > CAST(tallies.a AS DOUBLE) * tallies.c AS is_above
  FROM tallies
), tails AS (
  SELECT
    sides.*,
    CASE WHEN sides.is_above THEN sides.x ELSE sides.a - sides.x + 1 END AS start,
    CASE WHEN sides.is_above THEN sides.c ELSE sides.n - sides.c END AS b
  FROM sides
), spans AS (
  SELECT
    tails.*,
    LGAMMA(tails.start + 1) + LGAMMA(tails.a - tails.start + 1) + LGAMMA(tails.b - tails.start + 1) + LGAMMA(tails.n - tails.a - tails.b + tails.start + 1) AS first_term,
    CAST(LEAST(
      LEAST(tails.a, tails.b) - tails.start,
      30 + 10 * SQRT(CAST(tails.a AS DOUBLE) * tails.b / tails.n),
      1 + 45 / GREATEST(
        1e-9,
        LN(
          (
            tails.start + 1e0
          ) * (
            tails.n - tails.a - tails.b + tails.start + 1
          ) / GREATEST(1, CAST(tails.a - tails.start AS DOUBLE) * (
            tails.b - tails.start
          ))
        )
      )
    ) AS BIGINT) AS span
  FROM tails
  WHERE
    tails.start <= LEAST(tails.a, tails.b)
), terms AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.start, spans.start + spans.span)) AS k
  FROM spans
), sums AS (
  SELECT
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    LGAMMA(terms.a + 1) + LGAMMA(terms.n - terms.a + 1) + LGAMMA(terms.b + 1) + LGAMMA(terms.n - terms.b + 1) - LGAMMA(terms.n + 1) - terms.first_term + LN(
      CAST(SUM(
        CAST(EXP(
          GREATEST(
            -60,
            terms.first_term - (
              LGAMMA(terms.k + 1) + LGAMMA(terms.a - terms.k + 1) + LGAMMA(terms.b - terms.k + 1) + LGAMMA(terms.n - terms.a - terms.b + terms.k + 1)
            )
          )
        ) AS DECIMAL(18, 16))
      ) AS DOUBLE)
    ) AS log_tail
  FROM terms
  GROUP BY
    terms.x,
    terms.a,
    terms.c,
    terms.n,
    terms.is_above,
    terms.b,
    terms.first_term
)
SELECT
  rules.*,
  CASE
    WHEN sums.is_above
    THEN LEAST(sums.log_tail, 0)
    ELSE COALESCE(LN(GREATEST(1e-300, 1 - EXP(GREATEST(-700, COALESCE(sums.log_tail, -700))))), 0)
  END AS log_p
FROM apriori_67_choice AS rules
LEFT JOIN sums
  ON sums.x = rules.count
  AND sums.a = rules.antecedent_count
  AND sums.c = rules.consequent_count
  AND sums.n = rules.basket_count
),
apriori_69_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN list_contains(list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN NULL IS NOT NULL THEN 'improvement' END, CASE WHEN NULL IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN NULL IS NOT NULL THEN 'improvement' END, CASE WHEN NULL IS NOT NULL THEN 'p_value' END], name) = place), 'p_value') THEN 'apriori_68_view' WHEN (label IS NOT NULL) THEN 'apriori_66_view' WHEN TRUE THEN 'apriori_65_view' END)
),
apriori_70_view AS NOT MATERIALIZED (
-- The offers, with the display names of their antecedents.
SELECT
  offers.*,
  side_labels.labels AS antecedent_labels
FROM apriori_53_offers AS offers
JOIN apriori_36_side_labels AS side_labels
  ON side_labels.itemset = offers.antecedent
),
apriori_71_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_70_view' WHEN TRUE THEN 'apriori_53_offers' END)
),
apriori_72_popular AS MATERIALIZED (
-- A row per item, with its place in its group by the number of baskets that hold it.
WITH counts AS (
  SELECT
    basket_item_ids.item AS id,
    COUNT(DISTINCT basket_item_ids.basket) AS count
  FROM apriori_55_visible AS basket_item_ids
  GROUP BY
    basket_item_ids.item
)
SELECT
  items.id,
  items.group_key,
  ROW_NUMBER() OVER (PARTITION BY items.group_id ORDER BY counts.count DESC, items.item ASC) AS place
FROM apriori_30_items AS items
JOIN counts
  ON counts.id = items.id
),
apriori_73_choose AS MATERIALIZED (
-- A row for each of the best k items for a basket of this range: not in it, and not twice.
-- Popular items come after every offer. A basket of n lines needs no more than k + n of them.
WITH held AS (
  SELECT
    basket_item_ids.basket,
    basket_item_ids.item
  FROM apriori_55_visible AS basket_item_ids
  WHERE
    basket_item_ids.basket BETWEEN 0 AND 4611686018427387904
), sizes AS (
  SELECT
    held.basket,
    COUNT(*) AS size
  FROM held
  WHERE
    TRUE
  GROUP BY
    held.basket
), widest AS (
  SELECT
    COALESCE(MAX(popular.place), 0) AS place
  FROM apriori_72_popular AS popular
), places AS (
  SELECT
    baskets.basket,
    baskets.group_key,
    UNNEST(GENERATE_SERIES(1, LEAST(coalesce(CAST(k AS BIGINT), 5) + COALESCE(sizes.size, 0), widest.place))) AS place
  FROM apriori_31_numbered AS baskets
  CROSS JOIN widest
  LEFT JOIN sizes
    ON sizes.basket = baskets.basket
  WHERE
    TRUE
    AND baskets.basket BETWEEN 0 AND 4611686018427387904
), proposals AS (
  SELECT
    matches.basket,
    offers.choice,
    CAST(offers.priority AS BIGINT) AS priority
  FROM (
-- No rows, in place of given/matches.sql, for offers that go by popularity alone.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket
FROM apriori_55_visible AS basket_item_ids
WHERE
  FALSE
) AS matches
  JOIN apriori_53_offers AS offers
    ON offers.id = matches.id
  UNION ALL
  SELECT
    places.basket,
    popular.id,
    2147483648 + popular.place
  FROM places
  JOIN apriori_72_popular AS popular
    ON popular.group_key = places.group_key AND popular.place = places.place
), best AS (
  SELECT
    proposals.basket,
    proposals.choice,
    MIN(proposals.priority) AS priority
  FROM proposals
  GROUP BY
    proposals.basket,
    proposals.choice
), ranked AS (
  SELECT
    best.*,
    ROW_NUMBER() OVER (PARTITION BY best.basket ORDER BY best.priority ASC) AS rank
  FROM best
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM held
      WHERE
        held.basket = best.basket AND held.item = best.choice
    )
)
SELECT
  ranked.basket,
  ranked.rank,
  ranked.choice,
  ranked.priority
FROM ranked
WHERE
  ranked.rank <= coalesce(CAST(k AS BIGINT), 5)
),
apriori_74_patterns AS MATERIALIZED (
-- A row per distinct pattern of a group that is in the data.
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  placed.group_id,
  placed.antecedent,
  placed.consequent,
  placed.itemset,
  ARRAY_LENGTH(placed.itemset, 1) AS length
FROM apriori_33_place AS placed
WHERE
  NOT placed.group_id IS NULL
GROUP BY
  placed.group_id,
  placed.antecedent,
  placed.consequent,
  placed.itemset
),
apriori_75_pack AS MATERIALIZED (
-- A row per itemset, block of 512 baskets and weight among them: its cover, as eight 64-bit
-- words. Setting a bit twice changes nothing, and a block with no bit set has no row.
WITH words AS (
  SELECT
    bits.id,
    bits.weight,
    bits.position >> 6 AS word,
    BIT_OR(
      CASE
        WHEN (
          bits.position & 63
        ) = 63
        THEN -9223372036854775807 - 1
        ELSE CAST(1 AS BIGINT) << CAST(bits.position & 63 AS INT)
      END
    ) AS mask
  FROM (
-- A row per bit of an item's cover: the number of a basket that holds it.
SELECT
  basket_item_ids.item AS id,
  basket_item_ids.basket AS position,
  basket_item_ids.weight
FROM (
-- The same lines. A basket is listed once, whatever its weight.
SELECT
  basket_item_ids.basket,
  basket_item_ids.item,
  1 AS weight
FROM apriori_32_basket_item_ids AS basket_item_ids
) AS basket_item_ids
) AS bits
  GROUP BY
    bits.id,
    bits.weight,
    bits.position >> 6
)
SELECT
  words.id,
  CAST(words.word >> 3 AS INT) AS block,
  words.weight,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 0 THEN words.mask ELSE 0 END) AS w0,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 1 THEN words.mask ELSE 0 END) AS w1,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 2 THEN words.mask ELSE 0 END) AS w2,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 3 THEN words.mask ELSE 0 END) AS w3,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 4 THEN words.mask ELSE 0 END) AS w4,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 5 THEN words.mask ELSE 0 END) AS w5,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 6 THEN words.mask ELSE 0 END) AS w6,
  BIT_OR(CASE WHEN (
    words.word & 7
  ) = 7 THEN words.mask ELSE 0 END) AS w7
FROM words
GROUP BY
  words.id,
  words.weight,
  CAST(words.word >> 3 AS INT)
),
apriori_76_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM apriori_74_patterns AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_30_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_77_count AS MATERIALIZED (
-- COUNT. A row per itemset: the bits set in its cover are the baskets that hold it.
SELECT
  covers.id,
  CAST(SUM(
    CAST(CAST(BIT_COUNT(covers.w0) AS INT) + CAST(BIT_COUNT(covers.w1) AS INT) + CAST(BIT_COUNT(covers.w2) AS INT) + CAST(BIT_COUNT(covers.w3) AS INT) + CAST(BIT_COUNT(covers.w4) AS INT) + CAST(BIT_COUNT(covers.w5) AS INT) + CAST(BIT_COUNT(covers.w6) AS INT) + CAST(BIT_COUNT(covers.w7) AS INT) AS BIGINT) * covers.weight
  ) AS BIGINT) AS count
FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_76_members AS members
  JOIN apriori_75_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_76_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_75_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
GROUP BY
  covers.id
),
apriori_78_add_up AS MATERIALIZED (
-- A row per given itemset, with its count over all ranges of baskets.
SELECT
  sets.id,
  CAST(COALESCE(SUM(parts.count), 0) AS BIGINT) AS count
FROM apriori_74_patterns AS sets
LEFT JOIN apriori_77_count AS parts
  ON parts.id = sets.id
GROUP BY
  sets.id
),
apriori_79_total AS MATERIALIZED (
-- One row: the number of matches.
SELECT
  CAST(COALESCE(SUM(set_counts.count), 0) AS BIGINT) AS matches
FROM apriori_78_add_up AS set_counts
),
apriori_80_members AS MATERIALIZED (
-- A row per item of each given itemset, rarest first. An item that the data lacks has no
-- row, so its itemset never reaches its length.
WITH listed AS (
  SELECT
    sets.id,
    sets.group_id,
    sets.length,
    UNNEST(sets.itemset) AS member
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_74_patterns AS guarded
WHERE
  CASE WHEN ((SELECT t.matches FROM apriori_79_total AS t) > coalesce(CAST(max_matches AS BIGINT), 20000000)) THEN error(format('The patterns have {:,} matches, past max_matches ({:,}). Pass only the patterns that you want to look into, or raise max_matches.', CAST(least((SELECT t.matches FROM apriori_79_total AS t), 1e13) AS BIGINT), coalesce(CAST(max_matches AS BIGINT), 20000000))) ELSE TRUE END
) AS sets
)
SELECT
  listed.id,
  listed.length,
  items.id AS item,
  CAST(ROW_NUMBER() OVER (PARTITION BY listed.id ORDER BY items.id ASC) AS INT) AS place
FROM listed
JOIN apriori_30_items AS items
  ON items.item = listed.member AND items.group_id = listed.group_id
),
apriori_81_matches AS MATERIALIZED (
-- A row per itemset and basket that holds it: the bits of its cover, read a byte at a time.
WITH words AS (
  SELECT
    covers.id,
    covers.block,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS word,
    UNNEST(
      [
        covers.w0,
        covers.w1,
        covers.w2,
        covers.w3,
        covers.w4,
        covers.w5,
        covers.w6,
        covers.w7
      ]
    ) AS mask
  FROM (
-- A row per given itemset and block of 512 baskets: the baskets that hold all of its items.
-- Items are taken rarest first, so that blocks empty out, and drop out, early.
WITH RECURSIVE partial AS (
  SELECT
    members.id,
    members.length,
    members.place,
    covers.block,
    covers.weight,
    covers.w0,
    covers.w1,
    covers.w2,
    covers.w3,
    covers.w4,
    covers.w5,
    covers.w6,
    covers.w7
  FROM apriori_80_members AS members
  JOIN apriori_75_pack AS covers
    ON covers.id = members.item
  WHERE
    members.place = 1
    AND covers.block BETWEEN 0 AND 1099511627775
  UNION ALL
  SELECT
    narrower.*
  FROM (
    SELECT
      partial.id,
      partial.length,
      members.place,
      partial.block,
      partial.weight,
      partial.w0 & covers.w0 AS w0,
      partial.w1 & covers.w1 AS w1,
      partial.w2 & covers.w2 AS w2,
      partial.w3 & covers.w3 AS w3,
      partial.w4 & covers.w4 AS w4,
      partial.w5 & covers.w5 AS w5,
      partial.w6 & covers.w6 AS w6,
      partial.w7 & covers.w7 AS w7
    FROM partial
    JOIN apriori_80_members AS members
      ON members.id = partial.id AND members.place = partial.place + 1
    LEFT JOIN apriori_75_pack AS covers
      ON covers.id = members.item
      AND covers.block = partial.block
      AND covers.weight = partial.weight
      AND covers.block BETWEEN 0 AND 1099511627775
  ) AS narrower
  WHERE
    COALESCE(
      narrower.w0 | narrower.w1 | narrower.w2 | narrower.w3 | narrower.w4 | narrower.w5 | narrower.w6 | narrower.w7,
      0
    ) <> 0
)
SELECT
  partial.*
FROM partial
WHERE
  partial.place = partial.length
) AS covers
), bytes AS (
  SELECT
    words.*,
    UNNEST([0, 8, 16, 24, 32, 40, 48, 56]) AS shift
  FROM words
  WHERE
    words.mask <> 0
), byte_values AS (
  SELECT
    UNNEST(GENERATE_SERIES(1, 255)) AS byte
), byte_bits AS (
  SELECT
    byte_values.byte,
    UNNEST([0, 1, 2, 3, 4, 5, 6, 7]) AS place
  FROM byte_values
)
SELECT
  bytes.id,
  CAST(bytes.block AS BIGINT) * 512 + bytes.word * 64 + bytes.shift + byte_bits.place AS basket
FROM bytes
JOIN byte_bits
  ON byte_bits.byte = (
    (
      bytes.mask >> bytes.shift
    ) & 255
  )
WHERE
  (
    (
      byte_bits.byte >> byte_bits.place
    ) & 1
  ) = 1
),
apriori_82_view AS NOT MATERIALIZED (
-- The same rules, with the display names of each side.
SELECT
  rules.*,
  a.labels AS antecedent_labels,
  c.labels AS consequent_labels
FROM apriori_74_patterns AS rules
JOIN apriori_36_side_labels AS a
  ON a.itemset = rules.antecedent
JOIN apriori_36_side_labels AS c
  ON c.itemset = rules.consequent
),
apriori_83_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_82_view' WHEN TRUE THEN 'apriori_74_patterns' END)
),
apriori_84_view AS NOT MATERIALIZED (
-- A row per rule and basket that holds both of its sides, as the user gets it.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || '' || 'baskets.tid, ' || 'rules.antecedent,
  rules.consequent' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'rules.antecedent_labels, rules.consequent_labels' END), '') || '', '') || '
FROM ' || 'apriori_81_matches' || ' AS parts
JOIN ' || 'apriori_83_choice' || ' AS rules
  ON rules.id = parts.id
JOIN ' || 'apriori_31_numbered' || ' AS baskets
  ON baskets.basket = parts.basket
JOIN ' || 'apriori_26_groups' || ' AS groups
  ON groups.id = rules.group_id')
),
"apriori: matches" AS NOT MATERIALIZED (
SELECT found.* EXCLUDE (antecedent, consequent), CASE lower(alias(COLUMNS('^apriori: (.*)'))) WHEN 'apriori: consequent' THEN found.consequent ELSE found.antecedent END AS "\1"
FROM apriori_84_view AS found LEFT JOIN (SELECT COLUMNS('(?i)^(itemset|antecedent|consequent)$') AS "apriori: \1" FROM "apriori: the saved rules" LIMIT 0) AS saved ON FALSE
),
"apriori: labelled matches" AS NOT MATERIALIZED (
SELECT found.* EXCLUDE (antecedent, consequent, antecedent_labels, consequent_labels), CASE lower(alias(COLUMNS('^apriori: (.*)'))) WHEN 'apriori: consequent' THEN found.consequent ELSE found.antecedent END AS "\1", CASE lower(alias(COLUMNS('^apriori: (.*)'))) WHEN 'apriori: consequent' THEN found.consequent_labels ELSE found.antecedent_labels END AS "\1_labels"
FROM apriori_84_view AS found LEFT JOIN (SELECT COLUMNS('(?i)^(itemset|antecedent|consequent)$') AS "apriori: \1" FROM "apriori: the saved rules" LIMIT 0) AS saved ON FALSE
),
apriori_85_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN '"apriori: labelled matches"' WHEN TRUE THEN '"apriori: matches"' END)
),
apriori_86_view AS NOT MATERIALIZED (
WITH apriori_step_1_hits AS (
-- A row per group: how often the hidden item was among those offered, by rules and by popularity.
SELECT
  baskets.group_key,
  COUNT(*) AS tested,
  COUNT(first_offer.basket) AS offered,
  COUNT(by_rules.basket) AS hits,
  COUNT(by_popularity.basket) AS popularity_hits,
  COUNT(by_rules.basket + by_popularity.basket) AS shared_hits
FROM apriori_54_hide AS hidden
JOIN apriori_31_numbered AS baskets
  ON baskets.basket = hidden.basket
LEFT JOIN apriori_59_choose AS first_offer
  ON first_offer.basket = hidden.basket AND first_offer.rank = 1
LEFT JOIN apriori_59_choose AS by_rules
  ON by_rules.basket = hidden.basket AND by_rules.choice = hidden.item
LEFT JOIN apriori_73_choose AS by_popularity
  ON by_popularity.basket = hidden.basket AND by_popularity.choice = hidden.item
GROUP BY
  baskets.group_key
),
apriori_step_last AS (
-- A row per group, as the user gets it. Both ways are tried on the same baskets, so the interval
-- is Bonett and Price's for paired proportions: Wald's, after adding one win and one loss.
SELECT * FROM query('WITH shares AS (
  SELECT
    hits.*,
    CAST(hits.hits - hits.popularity_hits AS DOUBLE) / (
      hits.tested + 2
    ) AS gap,
    CAST(hits.hits + hits.popularity_hits - 2 * hits.shared_hits + 2 AS DOUBLE) / (
      hits.tested + 2
    ) AS discord
  FROM ' || 'apriori_step_1_hits' || ' AS hits
), tallies AS (
  SELECT
    shares.*,
    1.959963984540054e0 * SQRT((
      shares.discord - shares.gap * shares.gap
    ) / (
      shares.tested + 2
    )) AS margin
  FROM shares
)
SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'COALESCE(tallies.tested, 0) AS baskets,
  COALESCE(tallies.hits, 0) AS hits,
  CAST(tallies.hits AS DOUBLE) / tallies.tested AS hit_rate,
  COALESCE(tallies.popularity_hits, 0) AS popularity_hits,
  CAST(tallies.popularity_hits AS DOUBLE) / tallies.tested AS popularity_hit_rate,
  CAST(tallies.offered AS DOUBLE) / tallies.tested AS coverage,
  CASE WHEN tallies.tested > 0 THEN GREATEST(-1, tallies.gap - tallies.margin) END AS difference_low,
  CASE WHEN tallies.tested > 0 THEN LEAST(1, tallies.gap + tallies.margin) END AS difference_high
FROM ' || 'apriori_26_groups' || ' AS groups
LEFT JOIN tallies
  ON tallies.group_key = groups.group_key')
)
SELECT * FROM apriori_step_last
),
apriori_87_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'evaluate') THEN 'apriori_86_view' WHEN (label IS NOT NULL) THEN '"apriori: labelled matches"' WHEN TRUE THEN '"apriori: matches"' END)
),
apriori_88_view AS NOT MATERIALIZED (
-- The recommendations, as the user gets them. An item chosen for popularity has no rule.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || '' || 'baskets.tid, ' || 'CAST(parts.rank AS BIGINT) AS rank,
  choices.item,
  ' || coalesce('' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'choices.label AS item_label' END), '') || ', ', '') || 'offers.confidence,
  offers.lift,
  ' || coalesce('' || nullif(CASE WHEN coalesce(CAST(rank_by AS VARCHAR), 'confidence') NOT IN ('confidence', 'lift') THEN 'offers.measure AS ' || coalesce(CAST(rank_by AS VARCHAR), 'confidence') END, '') || ', ', '') || 'offers.antecedent' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'offers.antecedent_labels' END), '') || '', '') || '
FROM ' || 'apriori_59_choose' || ' AS parts
JOIN ' || 'apriori_31_numbered' || ' AS baskets
  ON baskets.basket = parts.basket
JOIN ' || 'apriori_26_groups' || ' AS groups
  ON groups.group_key = baskets.group_key
JOIN ' || 'apriori_51_choices' || ' AS choices
  ON choices.id = parts.choice
LEFT JOIN ' || 'apriori_71_choice' || ' AS offers
  ON offers.priority = parts.priority')
),
apriori_89_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'recommend') THEN 'apriori_88_view' WHEN (part = 'evaluate') THEN 'apriori_86_view' WHEN (label IS NOT NULL) THEN '"apriori: labelled matches"' WHEN TRUE THEN '"apriori: matches"' END)
),
apriori_90_view AS NOT MATERIALIZED (
-- The rules, as the user gets them.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(coalesce(groups.group_key, rules.group_key))' END, '') || ', ', '') || 'rules.antecedent,
  rules.consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count' || coalesce(', ' || nullif(array_to_string(list_prepend('(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS support, (CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0)) AS confidence, (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE), 0)) AS lift, ((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS leverage, (CASE WHEN CAST(rules.antecedent_count AS DOUBLE) = 0 THEN NULL WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN CAST(''Infinity'' AS DOUBLE) ELSE CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / (CAST(rules.basket_count AS DOUBLE) * CAST(rules.antecedent_count - rules.count AS DOUBLE)) END) AS conviction', [MAP {'antecedent_support': '(CAST(rules.antecedent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS antecedent_support', 'consequent_support': '(CAST(rules.consequent_count AS DOUBLE) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0)) AS consequent_support', 'zhangs_metric': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(GREATEST(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS zhangs_metric', 'jaccard': '(CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS jaccard', 'certainty': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS certainty', 'kulczynski': '((CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE), 0) + CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.consequent_count AS DOUBLE), 0)) / 2) AS kulczynski', 'all_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(GREATEST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS all_confidence', 'max_confidence': '(CAST(rules.count AS DOUBLE) / NULLIF(LEAST(CAST(rules.antecedent_count AS DOUBLE), CAST(rules.consequent_count AS DOUBLE)), 0)) AS max_confidence', 'cosine': '(CAST(rules.count AS DOUBLE) / NULLIF(SQRT(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 0)) AS cosine', 'imbalance': '(ABS(CAST(rules.antecedent_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) + CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS imbalance', 'phi': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / SQRT(NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0))) AS phi', 'chi_squared': '(CAST(rules.basket_count AS DOUBLE) * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)), 0)) AS chi_squared', 'odds_ratio': '(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS odds_ratio', 'yule_q': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) - CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)) / NULLIF(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) + CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS yule_q', 'yule_y': '((SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) - SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE))) / NULLIF(SQRT(CAST(rules.count AS DOUBLE) * CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE)) + SQRT(CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE)), 0)) AS yule_y', 'kappa': '(2 * (CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)) + CAST(rules.consequent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS kappa', 'added_value': '((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS added_value', 'relative_risk': '(CAST(rules.count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count - rules.count AS DOUBLE), 0)) AS relative_risk', 'laplace': '((CAST(rules.count AS DOUBLE) + 1) / (CAST(rules.antecedent_count AS DOUBLE) + 2)) AS laplace', 'gini': '(2 * POWER((CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE)) / NULLIF(CAST(rules.basket_count AS DOUBLE), 0), 2) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)), 0)) AS gini', 'j_measure': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS j_measure', 'mutual_information': '(CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END) AS mutual_information', 'log_likelihood': '(GREATEST(0, 2 * LN(CAST(2 AS DOUBLE)) * CAST(rules.basket_count AS DOUBLE) * (CASE WHEN CAST(rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.antecedent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.antecedent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.antecedent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / (CAST(rules.antecedent_count AS DOUBLE) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END + CASE WHEN CAST(rules.consequent_count - rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.consequent_count - rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.consequent_count - rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * CAST(rules.consequent_count AS DOUBLE))) END + CASE WHEN CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) = 0 THEN 0 ELSE CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE) * LOG(2, CAST(rules.basket_count - rules.antecedent_count - rules.consequent_count + rules.count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE) / ((CAST(rules.basket_count AS DOUBLE) - CAST(rules.antecedent_count AS DOUBLE)) * (CAST(rules.basket_count AS DOUBLE) - CAST(rules.consequent_count AS DOUBLE)))) END))) AS log_likelihood', 'rule_power_factor': '(CAST(rules.count AS DOUBLE) * CAST(rules.count AS DOUBLE) / NULLIF(CAST(rules.antecedent_count AS DOUBLE) * CAST(rules.basket_count AS DOUBLE), 0)) AS rule_power_factor', 'improvement': '(CAST(rules.count AS DOUBLE) / CAST(rules.antecedent_count AS DOUBLE) - GREATEST(rules.simpler_confidence, CAST(rules.consequent_count AS DOUBLE) / CAST(rules.basket_count AS DOUBLE))) AS improvement', 'p_value': '(CASE WHEN rules.log_p < -740 THEN 0 ELSE EXP(rules.log_p) END) AS p_value'}[name] FOR name IN list_filter(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN NULL IS NOT NULL THEN 'improvement' END, CASE WHEN NULL IS NOT NULL THEN 'p_value' END], lambda name, place: name NOT IN ('support', 'confidence', 'lift', 'leverage', 'conviction') AND list_position(coalesce(CAST((CASE WHEN measures IS NULL OR typeof(measures) LIKE '%]' THEN TRY_CAST(CAST(measures AS VARCHAR) AS VARCHAR[]) ELSE [CAST(measures AS VARCHAR)] END) AS VARCHAR[]), []) || [CASE WHEN NULL IS NOT NULL THEN 'improvement' END, CASE WHEN NULL IS NOT NULL THEN 'p_value' END], name) = place)]), ', '), '') || '', '') || '' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'rules.antecedent_labels, rules.consequent_labels' END), '') || '', '') || '
FROM ' || 'apriori_69_choice' || ' AS rules
LEFT JOIN ' || 'apriori_26_groups' || ' AS groups
  ON groups.id = rules.group_id')
),
apriori_91_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'score') THEN 'apriori_90_view' WHEN (part = 'recommend') THEN 'apriori_88_view' WHEN (part = 'evaluate') THEN 'apriori_86_view' WHEN (label IS NOT NULL) THEN '"apriori: labelled matches"' WHEN TRUE THEN '"apriori: matches"' END)
)
SELECT * FROM apriori_91_choice;

CREATE OR REPLACE TEMP MACRO apriori_score(
  saved_rules,
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  measures := NULL
) AS TABLE
FROM apriori_serve(
  saved_rules,
  source,
  'score',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  measures := measures
);

CREATE OR REPLACE TEMP MACRO apriori_recommend(
  saved_rules,
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  k := 5,
  fill := FALSE,
  min_lift := NULL,
  rank_by := 'confidence'
) AS TABLE
FROM apriori_serve(
  saved_rules,
  source,
  'recommend',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  k := k,
  fill := fill,
  min_lift := min_lift,
  rank_by := rank_by
);

CREATE OR REPLACE TEMP MACRO apriori_evaluate(
  saved_rules,
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  k := 5,
  fill := FALSE,
  min_lift := NULL,
  rank_by := 'confidence',
  seed := 0
) AS TABLE
FROM apriori_serve(
  saved_rules,
  source,
  'evaluate',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  k := k,
  fill := fill,
  min_lift := min_lift,
  rank_by := rank_by,
  seed := seed
);

CREATE OR REPLACE TEMP MACRO apriori_matches(
  saved_rules,
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  taxonomy := NULL,
  weight := NULL,
  catalog := NULL,
  label := NULL,
  max_matches := 20000000
) AS TABLE
FROM apriori_serve(
  saved_rules,
  source,
  'matches',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  taxonomy := taxonomy,
  weight := weight,
  catalog := catalog,
  label := label,
  max_matches := max_matches
);

CREATE OR REPLACE TEMP MACRO apriori_mine_sequences(
  source,
  part,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  weight := NULL,
  "time" := 'time',
  min_gap := NULL,
  max_gap := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  max_step_size := NULL,
  containing := NULL,
  catalog := NULL,
  label := NULL,
  max_itemsets := 5000000,
  min_confidence := NULL,
  min_lift := NULL,
  consequent_in := NULL,
  max_rules := 20000000
) AS TABLE
WITH "apriori: lines of the source" AS MATERIALIZED (
SELECT * FROM query(CASE
  WHEN max_basket_size IS NOT NULL AND NOT coalesce(TRY_CAST(max_basket_size AS DOUBLE) >= 1 AND TRY_CAST(max_basket_size AS DOUBLE) % 1 = 0, False)
    THEN error('max_basket_size must be a whole number from 1 up, not ' || CAST(max_basket_size AS VARCHAR) || '.')
  WHEN min_support IS NOT NULL AND NOT coalesce(TRY_CAST(min_support AS DOUBLE) > 0 AND TRY_CAST(min_support AS DOUBLE) <= 1, False)
    THEN error('min_support must be a fraction above 0 and at most 1, not ' || CAST(min_support AS VARCHAR) || '. For a number of baskets use min_count.')
  WHEN min_count IS NOT NULL AND NOT coalesce(TRY_CAST(min_count AS DOUBLE) >= 1 AND TRY_CAST(min_count AS DOUBLE) % 1 = 0, False)
    THEN error('min_count must be a whole number from 1 up, not ' || CAST(min_count AS VARCHAR) || '. For a fraction of the baskets use min_support.')
  WHEN min_length IS NOT NULL AND NOT coalesce(TRY_CAST(min_length AS DOUBLE) >= 1 AND TRY_CAST(min_length AS DOUBLE) % 1 = 0, False)
    THEN error('min_length must be a whole number from 1 up, not ' || CAST(min_length AS VARCHAR) || '.')
  WHEN max_length IS NOT NULL AND NOT coalesce(TRY_CAST(max_length AS DOUBLE) >= 1 AND TRY_CAST(max_length AS DOUBLE) % 1 = 0, False)
    THEN error('max_length must be a whole number from 1 up, not ' || CAST(max_length AS VARCHAR) || '.')
  WHEN max_step_size IS NOT NULL AND NOT coalesce(TRY_CAST(max_step_size AS DOUBLE) >= 1 AND TRY_CAST(max_step_size AS DOUBLE) % 1 = 0, False)
    THEN error('max_step_size must be a whole number from 1 up, not ' || CAST(max_step_size AS VARCHAR) || '.')
  WHEN max_itemsets IS NOT NULL AND NOT coalesce(TRY_CAST(max_itemsets AS DOUBLE) >= 1 AND TRY_CAST(max_itemsets AS DOUBLE) % 1 = 0, False)
    THEN error('max_itemsets must be a whole number from 1 up, not ' || CAST(max_itemsets AS VARCHAR) || '.')
  WHEN min_confidence IS NOT NULL AND NOT coalesce(TRY_CAST(min_confidence AS DOUBLE) >= 0 AND TRY_CAST(min_confidence AS DOUBLE) <= 1, False)
    THEN error('min_confidence must be a fraction from 0 to 1, not ' || CAST(min_confidence AS VARCHAR) || '.')
  WHEN min_lift IS NOT NULL AND NOT coalesce(TRY_CAST(min_lift AS DOUBLE) >= 0 AND isfinite(TRY_CAST(min_lift AS DOUBLE)), False)
    THEN error('min_lift must be a number from 0 up, not ' || CAST(min_lift AS VARCHAR) || '.')
  WHEN max_rules IS NOT NULL AND NOT coalesce(TRY_CAST(max_rules AS DOUBLE) >= 1 AND TRY_CAST(max_rules AS DOUBLE) % 1 = 0, False)
    THEN error('max_rules must be a whole number from 1 up, not ' || CAST(max_rules AS VARCHAR) || '.')
  WHEN source IS NULL OR item IS NULL OR coalesce(CAST(tid AS VARCHAR), '[]') = '[]'
    THEN error('source, tid and item must each have a name.')
  WHEN regexp_matches(source, '(?i)\.(nd)?jsonl?(\.gz)?$')
    THEN error('Read JSON in a view or CTE, so that its items stay text: FROM read_json(file, columns = {tid: ''VARCHAR'', item: ''VARCHAR''}).')
  WHEN min_support IS NULL AND min_count IS NULL
    THEN error('Give a threshold, such as min_support := 0.01 or min_count := 20.')
  WHEN min_length > max_length
    THEN error('min_length is above max_length.')
  WHEN regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) = ''
    THEN error('min_gap must be a number from 0 up, or seconds, minutes, hours, days or weeks, as in ''30 days''.')
  WHEN regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) = ''
    THEN error('max_gap must be a number from 0 up, or seconds, minutes, hours, days or weeks, as in ''30 days''.')
  ELSE 'SELECT '
    || coalesce('struct_pack(' || array_to_string(['"' || replace(regexp_replace(c, '(?s)^\s*(\w+)\s*=(.*)$', '\1'), '"', '""') || '"' || ' := ' || CASE WHEN regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$') THEN '(' || regexp_extract(c, '(?s)^\s*(\w+)\s*=(.*)$', 2) || ')' ELSE replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') END FOR c IN CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')', '0') || ' AS group_key' || ', '
    || CASE WHEN len((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)) = 1 THEN replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)[1], '"', '""') || '"')
      ELSE 'CASE WHEN ' || array_to_string([replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') || ' IS NOT NULL' FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END)], ' AND ') || ' THEN ' || 'struct_pack(' || array_to_string(['"' || replace(c, '"', '""') || '"' || ' := ' || replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(c, '"', '""') || '"') FOR c IN CAST((CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) AS VARCHAR[])], ', ') || ')' || ' END' END || ' AS tid' || ', '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"')) || ' AS item' || ', '
    || coalesce('(' || CAST(weight AS VARCHAR) || chr(10) || ')', 'CAST(1 AS TINYINT)') || ' AS weight' || ', '
    || coalesce('(' || NULL || chr(10) || ')', 'CAST(NULL AS TINYINT)') || ' AS value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'FALSE') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'FALSE') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'FALSE') || ' AS within_value' || ', '
    || '(' || regexp_replace(CAST("time" AS VARCHAR), '^(\w+)$', '"\1"') || chr(10) || ')' || ' AS time'
    || ' FROM (SELECT *' || CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN '' ELSE concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"') END || CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || CASE WHEN coalesce(CAST(weight AS VARCHAR), NULL, CAST("time" AS VARCHAR)) IS NULL AND [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')] = coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) THEN 'all_varchar = true' ELSE 'sample_size = -1, auto_type_candidates = [''BIGINT'', ''DOUBLE'', ''DATE'', ''VARCHAR''], dateformat = ''%Y-%m-%d'', types = {' || array_to_string(['"' || replace(c, '"', '""') || '"' || ': ''VARCHAR''' FOR c IN list_distinct([lower(c) FOR c IN (CASE WHEN tid IS NULL OR typeof(tid) LIKE '%]' THEN TRY_CAST(CAST(tid AS VARCHAR) AS VARCHAR[]) ELSE [CAST(tid AS VARCHAR)] END) || [item, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN CAST(label AS VARCHAR) END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN NULL END, CASE WHEN CAST(catalog AS VARCHAR) IS NULL THEN NULL END] || [c FOR c IN coalesce(CAST((CASE WHEN "by" IS NULL OR typeof("by") LIKE '%]' THEN TRY_CAST(CAST("by" AS VARCHAR) AS VARCHAR[]) ELSE [CAST("by" AS VARCHAR)] END) AS VARCHAR[]), []) IF NOT regexp_matches(c, '(?s)^\s*(\w+)\s*=(.*)$')]])], ', ') || '}' END || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ')' END || ') AS source'
END)
),
"apriori: the catalog" AS MATERIALIZED (
SELECT * FROM query(CASE WHEN catalog IS NULL THEN 'SELECT CAST(NULL AS VARCHAR) AS item, CAST(NULL AS VARCHAR) AS label_value, CAST(NULL AS VARCHAR) AS across_value, CAST(NULL AS VARCHAR) AS within_value WHERE FALSE'
  ELSE 'SELECT '
    || replace(CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN 'cast_to_type(lower(CAST(§ AS VARCHAR)), §)' ELSE '§' END, '§', 'CAST(' || replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(item, '"', '""') || '"') || ' AS VARCHAR)') || ' AS item' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"'), 'NULL') || ' AS label_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'NULL') || ' AS across_value' || ', '
    || coalesce(replace(CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN '(NULLIF(NFC_NORMALIZE(CASE WHEN CONTAINS(§, CHR(9)) THEN REGEXP_REPLACE(§, ''^[\s\p{Zs}]+|[\s\p{Zs}]+$'', '''', ''g'') ELSE TRIM(§) END), '''') COLLATE "binary")' ELSE '§' END, '§', 'source.' || '"' || replace(NULL, '"', '""') || '"'), 'NULL') || ' AS within_value'
    || ' FROM (SELECT *, #1 AS ' || '"' || replace(item, '"', '""') || '"' || concat(', CAST(NULL AS VARCHAR) AS ' || '"' || replace(CAST(label AS VARCHAR), '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"', ', CAST(NULL AS VARCHAR) AS ' || '"' || replace(NULL, '"', '""') || '"') || CASE WHEN regexp_matches(catalog, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(catalog, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(catalog, '[', '[[]') ELSE catalog END, '''', '''''') || '''' || ')' END || ') AS source' END)
),
"apriori: the taxonomy" AS MATERIALIZED (
SELECT * FROM query('SELECT *' || '' || CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$')
      THEN ' FROM read_csv(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ', header = true, quote = ''"'', escape = ''"'', comment = '''', skip = 0, ' || 'all_varchar = true' || ')'
      ELSE ' FROM query_table(' || '''' || replace(CASE WHEN regexp_matches(source, '(?i)^[^*?]*\.(csv|tsv|txt|parquet)(\.(gz|zst))?$') THEN replace(source, '[', '[[]') ELSE source END, '''', '''''') || '''' || ')' END)
),
apriori_1_view AS NOT MATERIALIZED (
-- The lines that have a time, with that time as a value that can be ordered.
SELECT
  basket_items.group_key,
  basket_items.tid,
  basket_items.item,
  basket_items.* EXCLUDE (group_key, tid, item, time), basket_items.time AS time
FROM "apriori: lines of the source" AS basket_items
WHERE
  CASE WHEN NOT regexp_matches(typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)), '^(U?[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*[)])$') AND typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) <> 'DATE' AND typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) NOT LIKE 'TIMESTAMP%' THEN error('time must be a number, date or timestamp; convert it, as in time := ''CAST(day AS TIMESTAMP)'' or with strptime.') WHEN regexp_matches(typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)), '^(U?[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*[)])$') AND list_max([regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2), regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2)]) <> '' THEN error('The times are numbers, so a gap must be a number in their units.') WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) LIKE 'TIMESTAMP%' AND list_contains([regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2), regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2)], '') THEN error('A gap needs a unit between timestamps, as in ''30 days''.') WHEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) > (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) THEN error('min_gap is above max_gap.') WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) IN ('FLOAT', 'DOUBLE') THEN CAST(basket_items.time AS VARCHAR) NOT LIKE '%nan' ELSE basket_items.time IS NOT NULL END
),
apriori_timed AS NOT MATERIALIZED (
FROM apriori_1_view
),
apriori_2_total_row AS MATERIALIZED (
-- At most one row: the tid of a line with no item that a spreadsheet added to sum up others.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid
FROM apriori_timed AS basket_items
WHERE
  basket_items.item IS NULL
  AND REGEXP_MATCHES(CAST(basket_items.tid AS TEXT), '(?i)\b(sub)?totals?\b')
LIMIT 1
),
apriori_3_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_timed AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_2_total_row) > 0) THEN error(format('The source has a row {} with no item, which looks like a total and would count as a basket; delete it, or leave it out in a view.', to_json((SELECT t.tid FROM apriori_2_total_row AS t)))) ELSE TRUE END
),
apriori_4_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_3_view' WHEN TRUE THEN 'apriori_timed' END)
),
apriori_5_bad_weight AS MATERIALIZED (
-- At most one row: a basket whose rows do not agree on one whole number, 0 or more.
-- The cap keeps the sum of all weights exact.
SELECT
  CAST(basket_items.tid AS TEXT) AS tid,
  CASE WHEN COUNT(basket_items.weight) = COUNT(*) THEN MIN(basket_items.weight) END AS lowest,
  MAX(basket_items.weight) AS highest
FROM apriori_4_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(basket_items.weight) < COUNT(*)
  OR MIN(basket_items.weight) <> MAX(basket_items.weight)
  OR NOT MAX(basket_items.weight) BETWEEN 0 AND 1e12
  OR MAX(basket_items.weight) <> FLOOR(MAX(basket_items.weight))
LIMIT 1
),
apriori_6_view AS NOT MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_4_choice AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_5_bad_weight) > 0) THEN error(format('weight must give each basket one whole number, from 0 to a trillion, but not so for basket {}.', to_json((SELECT t.tid FROM apriori_5_bad_weight AS t)))) ELSE TRUE END
),
apriori_7_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_6_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_3_view' WHEN TRUE THEN 'apriori_timed' END)
),
apriori_8_view AS NOT MATERIALIZED (
-- The lines of the baskets that count at all.
SELECT
  basket_items.*
FROM apriori_7_choice AS basket_items
WHERE
  basket_items.weight > 0
),
apriori_9_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_6_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_3_view' WHEN TRUE THEN 'apriori_timed' END)
),
apriori_10_large_baskets AS MATERIALIZED (
-- A row per basket with more distinct items than max_basket_size.
SELECT
  basket_items.group_key,
  basket_items.tid
FROM apriori_9_choice AS basket_items
WHERE
  NOT CAST(max_basket_size AS BIGINT) IS NULL AND NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key,
  basket_items.tid
HAVING
  COUNT(DISTINCT basket_items.item) > CAST(max_basket_size AS BIGINT)
),
apriori_11_view AS NOT MATERIALIZED (
-- The lines of all other baskets.
SELECT
  basket_items.*
FROM apriori_9_choice AS basket_items
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM apriori_10_large_baskets AS large
    WHERE
      large.group_key = basket_items.group_key AND large.tid = basket_items.tid
  )
),
apriori_12_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_11_view' WHEN (weight IS NOT NULL) THEN 'apriori_8_view' WHEN (weight IS NOT NULL) THEN 'apriori_6_view' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_3_view' WHEN TRUE THEN 'apriori_timed' END)
),
apriori_13_union AS MATERIALIZED (
SELECT * FROM apriori_11_view AS stored
),
apriori_14_union AS MATERIALIZED (
SELECT * FROM apriori_8_view AS stored
),
apriori_15_union AS MATERIALIZED (
SELECT * FROM apriori_6_view AS stored
),
apriori_16_union AS MATERIALIZED (
SELECT * FROM apriori_3_view AS stored
),
apriori_17_union AS MATERIALIZED (
SELECT * FROM apriori_timed AS stored
),
apriori_18_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (max_basket_size IS NOT NULL) THEN 'apriori_13_union' WHEN (weight IS NOT NULL) THEN 'apriori_14_union' WHEN (weight IS NOT NULL) THEN 'apriori_15_union' WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN 'apriori_16_union' WHEN TRUE THEN 'apriori_17_union' END)
),
apriori_19_attribute AS MATERIALIZED (
-- A row per item that has a value in one column, both as text. The catalog's value goes before
-- the source's, then the commonest, then the first.
WITH votes AS (
  SELECT
    CAST(basket_items.item AS TEXT) AS item,
    CAST(basket_items.label_value AS TEXT) AS value,
    2 AS origin,
    CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT) AS votes
  FROM apriori_18_choice AS basket_items
  WHERE
    NOT basket_items.tid IS NULL AND NOT basket_items.label_value IS NULL
  GROUP BY
    basket_items.item,
    CAST(basket_items.label_value AS TEXT)
  UNION ALL
  SELECT
    catalog.item,
    CAST(catalog.label_value AS TEXT),
    1,
    COUNT(*)
  FROM "apriori: the catalog" AS catalog
  WHERE
    NOT catalog.label_value IS NULL
  GROUP BY
    catalog.item,
    CAST(catalog.label_value AS TEXT)
), ranked AS (
  SELECT
    votes.item,
    votes.value,
    ROW_NUMBER() OVER (
      PARTITION BY votes.item
      ORDER BY votes.origin ASC, votes.votes DESC, votes.value ASC
    ) AS place
  FROM votes
)
SELECT
  ranked.item,
  ranked.value
FROM ranked
WHERE
  ranked.place = 1
),
apriori_20_view AS NOT MATERIALIZED (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_18_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
),
apriori_21_view AS NOT MATERIALIZED (
-- The same rows, each with the item's label.
SELECT
  item_counts.group_key,
  item_counts.item,
  item_counts.row_count,
  labels.value AS label
FROM (
-- A row per item of each group, NULL included, with its number of lines.
-- Lines may repeat, so this is an upper bound on the item's count.
SELECT
  basket_items.group_key AS group_key,
  CASE
    WHEN FALSE
    THEN basket_items.item
    ELSE COALESCE(ARG_MIN(CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN basket_items.item END, CASE WHEN TYPEOF(basket_items.item) = 'VARCHAR' THEN ENCODE(CAST(basket_items.item AS VARCHAR)) END), basket_items.item)
  END AS item,
  CASE
    WHEN (weight IS NOT NULL)
    THEN CAST(SUM(CAST(basket_items.weight AS BIGINT)) AS BIGINT)
    ELSE COUNT(*)
  END AS row_count,
  CAST(NULL AS TEXT) AS label
FROM apriori_18_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.item
) AS item_counts
LEFT JOIN apriori_19_attribute AS labels
  ON labels.item = CAST(item_counts.item AS TEXT)
),
apriori_22_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_21_view' WHEN TRUE THEN 'apriori_20_view' END)
),
apriori_23_roles AS MATERIALIZED (
-- The same rows, with what the options allow each item. An option may name it by its label.
-- Every result needs one of the items that are `is_required`, if any is.
WITH named AS (
  SELECT
    item_counts.*,
    LIST_CONCAT(
      [name FOR name IN list_concat([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)], [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)], ['']) IF regexp_matches(typeof(item_counts.item), '^(FLOAT|DOUBLE|DECIMAL)') AND TRY_CAST(name AS DOUBLE) = TRY_CAST(CAST(item_counts.item AS VARCHAR) AS DOUBLE)],
      [
        CAST(item_counts.item AS TEXT),
        COALESCE(
          CASE
            WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE)
            THEN LOWER(item_counts.label)
            ELSE item_counts.label
          END,
          CAST(item_counts.item AS TEXT)
        )
      ]
    ) AS names,
    STARTS_WITH(LOWER(CAST(item_counts.item AS TEXT)), LOWER(CAST(NULL AS TEXT)) || '=') AS is_target
  FROM apriori_22_choice AS item_counts
), allowed AS (
  SELECT
    named.group_key,
    named.item,
    named.row_count,
    named.label,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN exclude IS NULL OR typeof(exclude) LIKE '%]' THEN TRY_CAST(CAST(exclude AS VARCHAR) AS VARCHAR[]) ELSE [CAST(exclude AS VARCHAR)] END)] && named.names, FALSE) AS is_excluded,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] && named.names, TRUE) AS is_wanted,
    COALESCE((CAST(NULL AS TEXT[])) && named.names, TRUE)
    AND COALESCE(NOT named.is_target, TRUE) AS may_be_antecedent,
    COALESCE([CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] && named.names, TRUE)
    AND COALESCE(named.is_target, TRUE) AS may_be_consequent
  FROM named
)
SELECT
  allowed.*,
  CASE
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN containing IS NULL OR typeof(containing) LIKE '%]' THEN TRY_CAST(CAST(containing AS VARCHAR) AS VARCHAR[]) ELSE [CAST(containing AS VARCHAR)] END)] IS NULL
    THEN allowed.is_wanted
    WHEN NOT [CASE WHEN coalesce(CAST(ignore_case AS BOOLEAN), FALSE) THEN lower(CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END) ELSE CASE WHEN regexp_matches(source, '(?i)\.(csv|tsv|txt)(\.(gz|zst))?$') THEN nfc_normalize(trim(name)) ELSE name END END FOR name IN (CASE WHEN consequent_in IS NULL OR typeof(consequent_in) LIKE '%]' THEN TRY_CAST(CAST(consequent_in AS VARCHAR) AS VARCHAR[]) ELSE [CAST(consequent_in AS VARCHAR)] END)] IS NULL OR NOT NULL IS NULL
    THEN allowed.may_be_consequent
    ELSE allowed.may_be_antecedent
  END
  AND NOT allowed.item IS NULL AS is_required
FROM allowed
),
apriori_24_baskets AS MATERIALIZED (
-- A row per basket, with its number of lines and the number of times that it counts.
SELECT
  basket_items.group_key AS group_key,
  basket_items.tid,
  CAST(COUNT(basket_items.item) AS INT) AS size,
  CASE
    WHEN (weight IS NOT NULL)
    THEN MAX(CAST(basket_items.weight AS BIGINT))
    ELSE CAST(1 AS TINYINT)
  END AS weight
FROM apriori_18_choice AS basket_items
WHERE
  NOT basket_items.tid IS NULL
GROUP BY
  basket_items.group_key, basket_items.tid
),
apriori_25_groups AS MATERIALIZED (
-- A row per group (one in all, unless grouped): the empty itemset at the root of its tree.
-- min_count is the least count that passes count / baskets >= min_support as a double
-- division. The product can be off by one, so the counts around it are tried.
WITH sizes AS (
  SELECT
    baskets.group_key,
    CAST(SUM(baskets.weight) AS BIGINT) AS basket_count,
    CAST(CEIL(CAST(SUM(baskets.weight) AS DOUBLE) * COALESCE(CAST(CAST(min_support AS VARCHAR) AS DOUBLE), 0)) AS BIGINT) AS guess
  FROM apriori_24_baskets AS baskets
  GROUP BY
    baskets.group_key
)
SELECT
  CAST(-ROW_NUMBER() OVER (ORDER BY sizes.group_key ASC) AS INT) AS id,
  sizes.group_key,
  sizes.basket_count,
  GREATEST(
    COALESCE(CAST(min_count AS BIGINT), 1),
    CASE
      WHEN CAST(sizes.guess - 1 AS DOUBLE) / sizes.basket_count >= CAST(CAST(min_support AS VARCHAR) AS DOUBLE)
      THEN sizes.guess - 1
      WHEN CAST(sizes.guess AS DOUBLE) / sizes.basket_count < CAST(CAST(min_support AS VARCHAR) AS DOUBLE)
      THEN sizes.guess + 1
      ELSE sizes.guess
    END
  ) AS min_count
FROM sizes
),
apriori_26_items AS MATERIALIZED (
-- A row per item that may be frequent. Its id stands for it until the results are decoded.
-- The rarest come first, which keeps the families that the join pairs up small. The items that
-- every result needs come last, for pushdown/useful.sql. Bits count from the other end,
-- so that the items which may follow one are those with lower bits.
WITH numbered AS (
  SELECT
    CAST(ROW_NUMBER() OVER (
      ORDER BY groups.id ASC, item_counts.is_required ASC, CASE WHEN TRUE THEN item_counts.row_count ELSE 0 END ASC, item_counts.item ASC
    ) AS INT) AS id,
    groups.id AS group_id,
    item_counts.group_key,
    item_counts.item,
    item_counts.row_count,
    item_counts.is_wanted,
    item_counts.may_be_antecedent,
    item_counts.may_be_consequent,
    item_counts.is_required
  FROM apriori_23_roles AS item_counts
  JOIN apriori_25_groups AS groups
    ON groups.group_key = item_counts.group_key
  WHERE
    NOT item_counts.item IS NULL
    AND NOT item_counts.is_excluded
    AND (
      item_counts.row_count >= groups.min_count OR NOT TRUE
    )
    AND (
      item_counts.may_be_antecedent
      OR item_counts.may_be_consequent
      OR NOT FALSE
    )
)
SELECT
  numbered.*,
  MAX(numbered.id) OVER (PARTITION BY numbered.group_id) - numbered.id AS bit
FROM numbered
),
apriori_27_numbered AS MATERIALIZED (
-- A row per basket, numbered from 0: the number is its bit in a cover.
-- Baskets of one group and weight are neighbours, so that their covers have few rows.
SELECT
  baskets.group_key,
  baskets.tid,
  baskets.weight,
  (ROW_NUMBER() OVER (ORDER BY baskets.group_key ASC, baskets.weight ASC, baskets.tid ASC) - 1) AS basket
FROM apriori_24_baskets AS baskets
),
apriori_28_steps AS MATERIALIZED (
-- The events of one shard of the sequences, each with the number of its step, from 0.
-- A shard is a run of sequences, so that a scan can skip the others where events are in order.
SELECT
  events.seq - 0 AS seq,
  events.item,
  events.weight,
  events.time,
  CAST(DENSE_RANK() OVER (PARTITION BY events.seq ORDER BY events.time ASC) - 1 AS INT) AS step
FROM (
-- A row per line of an item that may be frequent, with its sequence and item as integers.
SELECT
  CAST(baskets.basket AS BIGINT) AS seq,
  items.id AS item,
  baskets.weight,
  basket_items.time
FROM apriori_18_choice AS basket_items
JOIN apriori_26_items AS items
  ON items.item = basket_items.item
  AND (
    NOT ("by" IS NOT NULL) OR items.group_key = basket_items.group_key
  )
JOIN apriori_27_numbered AS baskets
  ON baskets.tid = basket_items.tid
  AND (
    NOT ("by" IS NOT NULL)
    OR baskets.group_key = CASE WHEN NOT basket_items.tid IS NULL THEN basket_items.group_key END
  )
) AS events
WHERE
  events.seq BETWEEN 0 AND 4611686018427387904
),
apriori_29_lower_bound AS MATERIALIZED (
-- One row: a number of patterns that are sure to be frequent, if no gap or length limits them.
-- Where enough sequences begin alike, so is every subsequence of that beginning. With one item
-- taken from each step, n different items give 2^n - 1, and n changes of item at least 1.6^n.
WITH firsts AS (
  SELECT
    steps.seq,
    steps.step,
    MIN(steps.item) AS item,
    MAX(steps.weight) AS weight
  FROM apriori_28_steps AS steps
  WHERE
    steps.step < 63
    AND CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL
    AND CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL
    AND COALESCE(CAST(max_length AS BIGINT), 63) >= 63
  GROUP BY
    steps.seq,
    steps.step
), linked AS (
  SELECT
    firsts.*,
    LAG(firsts.item) OVER (PARTITION BY firsts.seq ORDER BY firsts.step ASC) AS earlier
  FROM firsts
), beginnings AS (
  SELECT
    ARRAY_AGG(linked.item ORDER BY linked.step ASC) AS items,
    MIN(linked.item) AS item,
    MAX(linked.weight) AS weight,
    GREATEST(
      POWER(CAST(2 AS DOUBLE), COUNT(DISTINCT linked.item)) - 1,
      POWER(CAST(1.6 AS DOUBLE), COUNT(CASE WHEN linked.item <> linked.earlier THEN 1 END))
    ) AS patterns
  FROM linked
  GROUP BY
    linked.seq
  HAVING
    COUNT(*) >= 16
), shared AS (
  SELECT
    MAX(beginnings.patterns) AS patterns
  FROM beginnings
  JOIN apriori_26_items AS items
    ON items.id = beginnings.item
  JOIN apriori_25_groups AS groups
    ON groups.id = items.group_id
  GROUP BY
    beginnings.items
  HAVING
    SUM(beginnings.weight) >= MAX(groups.min_count)
)
SELECT
  CAST(FLOOR(LEAST(COALESCE(MAX(shared.patterns), 0), 1e13)) AS BIGINT) AS patterns
FROM shared
),
apriori_30_blocks AS MATERIALIZED (
-- A row per item of a block, which is 63 steps of a sequence: `ends` has a bit for each step that
-- holds the item. A sequence of several blocks must still count once, so its rows name it.
WITH masks AS (
  SELECT
    steps.seq,
    steps.step // 63 AS word,
    steps.item,
    MAX(steps.weight) AS weight,
    BIT_OR(CAST(1 AS BIGINT) << CAST(steps.step % 63 AS INT)) AS ends
  FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_28_steps AS guarded
WHERE
  CASE WHEN ((SELECT t.patterns FROM apriori_29_lower_bound AS t) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} patterns, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length or max_gap.', CAST(least((SELECT t.patterns FROM apriori_29_lower_bound AS t), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS steps
  GROUP BY
    steps.seq,
    steps.step // 63,
    steps.item
), long_ones AS (
  SELECT DISTINCT
    masks.seq
  FROM masks
  WHERE
    masks.word = 1
)
SELECT
  masks.item AS id,
  masks.seq + masks.word * CAST((SELECT count(*) FROM apriori_27_numbered) AS BIGINT) AS block,
  masks.word,
  masks.ends,
  long_ones.seq AS long_seq,
  masks.weight AS count
FROM masks
LEFT JOIN long_ones
  ON long_ones.seq = masks.seq
),
apriori_31_frequent_items AS MATERIALIZED (
-- A row per frequent item, as a pattern. frequent.sql describes the columns.
SELECT
  items.id,
  items.group_id,
  items.group_id AS parent,
  items.group_id AS suffix,
  items.id AS item,
  TRUE AS opens_step,
  1 AS length,
  1 AS steps,
  1 AS step_size,
  CAST(NULL AS INT) AS antecedent,
  items.id AS consequent,
  [items.id] AS items,
  [1] AS places,
  CAST(NULL AS INT[]) AS middles,
  counted.count
FROM (
-- Count: a row per candidate that occurs, with the number of sequences in which it does.
SELECT
  matches.id,
  CAST(SUM(matches.count) AS BIGINT) AS count
FROM (
-- The matches, with those in the blocks of one long sequence counted once.
SELECT
  matches.id,
  CAST(CASE
    WHEN matches.long_seq IS NULL
    THEN SUM(matches.count)
    ELSE MAX(matches.count)
  END AS BIGINT) AS count
FROM apriori_30_blocks AS matches
GROUP BY
  matches.id,
  matches.long_seq
) AS matches
GROUP BY
  matches.id
) AS counted
JOIN apriori_26_items AS items
  ON items.id = counted.id
JOIN apriori_25_groups AS groups
  ON groups.id = items.group_id
WHERE
  counted.count >= groups.min_count
),
apriori_32_index AS MATERIALIZED (
-- A row per frequent item of a block, with one number to look it up by.
SELECT
  blocks.block * 1073741824 + blocks.id AS address,
  blocks.id,
  blocks.block,
  blocks.ends,
  blocks.long_seq,
  blocks.count,
  TRUE AS is_start,
  CAST(NULL AS BIGINT) AS next_block,
  CAST(0 AS BIGINT) AS next_ends
FROM apriori_30_blocks AS blocks
JOIN apriori_31_frequent_items AS frequent
  ON frequent.id = blocks.id
),
apriori_33_windows AS MATERIALIZED (
-- A row per event, with the first and last step that the gaps allow after it. Each bound is set
-- among the steps of its sequence as a moment of its own, and the steps before it are counted.
WITH moments AS (
  SELECT
    steps.seq,
    steps.step,
    MIN(CASE WHEN min_gap IS NULL AND max_gap IS NULL THEN steps.step WHEN regexp_matches(typeof(steps.time), '^(U?[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*[)])$') THEN CAST(CAST(steps.time AS VARCHAR) AS DECIMAL(38, 12)) WHEN typeof(steps.time) LIKE '%ZONE' THEN CAST(epoch_us(CAST(CAST(steps.time AS VARCHAR) AS TIMESTAMPTZ)) AS DECIMAL(20, 0)) * 0.000001 ELSE CAST(epoch_us(CAST(CAST(steps.time AS VARCHAR) AS TIMESTAMP)) AS DECIMAL(20, 0)) * 0.000001 END) AS moment
  FROM apriori_28_steps AS steps
  WHERE
    (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR steps.seq IN (SELECT s.seq FROM apriori_28_steps AS s WHERE s.step = 63))
  GROUP BY
    steps.seq,
    steps.step
), marks AS (
  SELECT
    moments.seq,
    moments.step,
    moments.moment + COALESCE(CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END, 0) AS moment,
    0 AS kind
  FROM moments
  UNION ALL
  SELECT
    moments.seq,
    moments.step,
    moments.moment,
    1
  FROM moments
  UNION ALL
  SELECT
    moments.seq,
    moments.step,
    moments.moment + CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END,
    2
  FROM moments
), ranked AS (
  SELECT
    marks.*,
    COUNT(CASE WHEN marks.kind = 1 THEN 1 END) OVER (PARTITION BY marks.seq ORDER BY marks.moment ASC, marks.kind ASC) AS earlier
  FROM marks
), bounds AS (
  SELECT
    ranked.seq,
    ranked.step,
    GREATEST(MAX(CASE WHEN ranked.kind = 0 THEN ranked.earlier END), ranked.step + 1) AS lowest,
    MAX(CASE WHEN ranked.kind = 2 THEN ranked.earlier END) - 1 AS highest
  FROM ranked
  GROUP BY
    ranked.seq,
    ranked.step
)
SELECT DISTINCT
  steps.seq,
  steps.seq + (
    steps.step // 63
  ) * CAST((SELECT count(*) FROM apriori_27_numbered) AS BIGINT) AS block,
  steps.item,
  CAST(1 AS BIGINT) << CAST(steps.step % 63 AS INT) AS bit,
  bounds.lowest,
  bounds.highest
FROM apriori_28_steps AS steps
JOIN bounds
  ON bounds.seq = steps.seq AND bounds.step = steps.step
WHERE
  bounds.lowest <= bounds.highest
),
apriori_34_item_matches AS MATERIALIZED (
-- The matches of the patterns of one item.
SELECT
  entries.id,
  entries.id AS item,
  entries.block,
  entries.ends,
  entries.long_seq
FROM apriori_32_index AS entries
WHERE
  entries.is_start
),
apriori_35_union AS MATERIALIZED (
SELECT * FROM (
-- The rows of reach.sql where there are gaps, or several blocks: the windows after all of a
-- pattern's ends, cut into blocks. Without `max_gap` they merge into one a sequence.
WITH spans AS (
  SELECT
    matches.id,
    windows.seq,
    MIN(windows.lowest) AS lowest,
    MAX(windows.highest) AS highest
  FROM apriori_34_item_matches AS matches
  JOIN apriori_33_windows AS windows
    ON windows.block = matches.block AND windows.item = matches.item
  WHERE
    (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL) AND (
      matches.ends & windows.bit
    ) <> 0
  GROUP BY
    matches.id,
    windows.seq,
    CASE WHEN NOT CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL THEN windows.highest END
), words AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.lowest // 63, spans.highest // 63)) AS word
  FROM spans
), parts AS (
  SELECT
    words.id,
    words.seq + words.word * (SELECT count(*) FROM apriori_27_numbered) AS block,
    CAST(0 AS BIGINT) AS ends,
    (
      9223372036854775807 >> CAST(GREATEST(62 - words.highest + 63 * words.word, 0) AS INT)
    ) & -(
      CAST(1 AS BIGINT) << CAST(GREATEST(words.lowest - 63 * words.word, 0) AS INT)
    ) AS reach
  FROM words
  UNION ALL
  SELECT
    matches.id,
    matches.block,
    matches.ends,
    0
  FROM apriori_34_item_matches AS matches
  WHERE
    (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL)
)
SELECT
  parts.id,
  parts.block,
  BIT_OR(parts.ends) AS ends,
  BIT_OR(parts.reach) AS reach
FROM parts
GROUP BY
  parts.id,
  parts.block
) AS part UNION ALL SELECT * FROM (
-- A row per block in which a pattern occurs: `ends` has the steps at which it can end, and `reach`
-- those that can come next. With no gaps, these are all after the earliest end.
SELECT
  matches.id,
  matches.block,
  matches.ends,
  -2 * (
    matches.ends & -matches.ends
  ) AS reach
FROM apriori_34_item_matches AS matches
WHERE
  NOT (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL)
) AS part
),
apriori_36_counted_pairs AS MATERIALIZED (
WITH apriori_step_1_guard AS (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_35_union AS guarded
WHERE
  coalesce(CAST(max_length AS BIGINT), 1000000) > 1
),
apriori_step_last AS (
-- A row per pair that may be frequent, as a candidate with its count.
-- Sequences worth `spared` were not counted yet.
SELECT
  counted.id,
  CAST((
    counted.id // 2
  ) // 1073741824 AS INT) AS parent,
  CAST((
    counted.id // 2
  ) % 1073741824 AS INT) AS suffix,
  CAST((
    counted.id // 2
  ) % 1073741824 AS INT) AS item,
  counted.id % 2 = 1 AS opens_step,
  counted.count
FROM (
-- Count: a row per candidate that occurs, with the number of sequences in which it does.
SELECT
  matches.id,
  CAST(SUM(matches.count) AS BIGINT) AS count
FROM (
-- The matches, with those in the blocks of one long sequence counted once.
SELECT
  matches.id,
  CAST(CASE
    WHEN matches.long_seq IS NULL
    THEN SUM(matches.count)
    ELSE MAX(matches.count)
  END AS BIGINT) AS count
FROM (
SELECT * FROM (
-- A row per block in which one item follows another or, unless `opens_step`, shares its step.
-- Most pairs never meet, so they are listed from the data. The id spells out the pair.
SELECT
  (
    CAST(occurrences.id AS BIGINT) * 1073741824 + entries.id
  ) * 2 + CASE WHEN TRUE THEN 1 ELSE 0 END AS id,
  entries.long_seq,
  CASE WHEN (weight IS NOT NULL) THEN entries.count ELSE 1 END AS count
FROM apriori_step_1_guard AS occurrences
JOIN apriori_32_index AS entries
  ON entries.block = occurrences.block
WHERE
  TRUE
  AND (
    TRUE OR entries.long_seq IS NULL
  )
  AND (
    TRUE
    OR (
      occurrences.id < entries.id AND COALESCE(CAST(max_step_size AS BIGINT), 2) > 1
    )
  )
  AND (
    (
      CASE WHEN TRUE THEN occurrences.reach ELSE occurrences.ends END & entries.ends
    ) <> 0
    OR (
      FALSE AND NOT entries.next_block IS NULL
    )
  )
) AS part UNION ALL SELECT * FROM (
-- A row per block in which one item follows another or, unless `opens_step`, shares its step.
-- Most pairs never meet, so they are listed from the data. The id spells out the pair.
SELECT
  (
    CAST(occurrences.id AS BIGINT) * 1073741824 + entries.id
  ) * 2 + CASE WHEN FALSE THEN 1 ELSE 0 END AS id,
  entries.long_seq,
  CASE WHEN (weight IS NOT NULL) THEN entries.count ELSE 1 END AS count
FROM apriori_step_1_guard AS occurrences
JOIN apriori_32_index AS entries
  ON entries.block = occurrences.block
WHERE
  TRUE
  AND (
    TRUE OR entries.long_seq IS NULL
  )
  AND (
    FALSE
    OR (
      occurrences.id < entries.id AND COALESCE(CAST(max_step_size AS BIGINT), 2) > 1
    )
  )
  AND (
    (
      CASE WHEN FALSE THEN occurrences.reach ELSE occurrences.ends END & entries.ends
    ) <> 0
    OR (
      FALSE AND NOT entries.next_block IS NULL
    )
  )
) AS part
) AS matches
GROUP BY
  matches.id,
  matches.long_seq
) AS matches
GROUP BY
  matches.id
) AS counted
WHERE
  FALSE
  OR counted.count + 0 >= (
    SELECT
      MIN(groups.min_count)
    FROM apriori_25_groups AS groups
  )
)
SELECT * FROM apriori_step_last
),
apriori_37_frequent AS MATERIALIZED (
-- A row per frequent pattern. It is its `parent` plus `item`, and without its first item it is
-- `suffix`. `places` has the step of each of its `items`, and `middles` its patterns from
-- subsequences.sql. As a rule, its sides are the patterns `antecedent` and `consequent`.
WITH middles AS (
  SELECT
    subsequences.parent,
    subsequences.suffix,
    ARRAY_AGG(subsequences.id) AS ids
  FROM (
-- A row per joined pattern and item in its middle: the pattern without that item, if it is
-- frequent, else NULL. Without the first or the last item it is one of the two that were joined.
-- Under `max_gap` a whole step cannot be left out, as the gap that remains may be too wide.
WITH shorter AS (
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step,
    UNNEST(p.middles) AS stem
  FROM apriori_36_counted_pairs AS joined
  JOIN apriori_31_frequent_items AS p
    ON p.id = joined.parent
  UNION ALL
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step OR p.opens_step,
    p.parent
  FROM apriori_36_counted_pairs AS joined
  JOIN apriori_31_frequent_items AS p
    ON p.id = joined.parent
  WHERE
    p.length > 1
    AND (
      CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL OR NOT (
        joined.opens_step AND p.opens_step
      )
    )
)
SELECT
  shorter.parent,
  shorter.suffix,
  shorter.stem,
  shorter.opens_step,
  frequent.id
FROM shorter
LEFT JOIN apriori_31_frequent_items AS frequent
  ON frequent.parent = shorter.stem
  AND frequent.item = shorter.item
  AND frequent.opens_step = shorter.opens_step
) AS subsequences
  GROUP BY
    subsequences.parent,
    subsequences.suffix
), found AS (
  SELECT
    CAST((SELECT count(*) FROM apriori_26_items) + ROW_NUMBER() OVER () AS INT) AS id,
    counted.parent,
    counted.suffix,
    counted.item,
    counted.opens_step,
    counted.count
  FROM apriori_36_counted_pairs AS counted
  JOIN apriori_31_frequent_items AS p
    ON p.id = counted.parent
  JOIN apriori_25_groups AS groups
    ON groups.id = p.group_id
  WHERE
    counted.count >= groups.min_count
)
SELECT
  found.id,
  p.group_id,
  found.parent,
  found.suffix,
  found.item,
  found.opens_step,
  p.length + 1 AS length,
  p.steps + CAST(found.opens_step AS INT) AS steps,
  CASE WHEN found.opens_step THEN 1 ELSE p.step_size + 1 END AS step_size,
  CASE WHEN found.opens_step THEN p.id ELSE p.antecedent END AS antecedent,
  CASE WHEN found.opens_step OR p.steps > 1 THEN q.consequent ELSE found.id END AS consequent,
  LIST_CONCAT(p.items, [found.item]) AS items,
  LIST_CONCAT(p.places, [p.steps + CAST(found.opens_step AS INT)]) AS places,
  middles.ids AS middles,
  found.count
FROM found
JOIN apriori_31_frequent_items AS p
  ON p.id = found.parent
JOIN apriori_31_frequent_items AS q
  ON q.id = found.suffix
LEFT JOIN middles
  ON middles.parent = found.parent AND middles.suffix = found.suffix
),
apriori_49_recursion AS NOT MATERIALIZED (
WITH RECURSIVE apriori_38_rounds AS (
(SELECT * FROM apriori_37_frequent AS part UNION ALL BY NAME SELECT * FROM apriori_35_union AS part)
UNION ALL
(WITH apriori_39_round_patterns AS MATERIALIZED (
-- The patterns that a round of a macro hands to the next. Their ids count all patterns so far.
SELECT
  state.id,
  state.group_id,
  state.parent,
  state.suffix,
  state.item,
  state.opens_step,
  state.length,
  state.steps,
  state.step_size,
  state.antecedent,
  state.consequent,
  state.items,
  state.places,
  state.middles,
  state.count
FROM apriori_38_rounds AS state
WHERE
  NOT state.group_id IS NULL
),
apriori_40_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_39_round_patterns AS guarded
WHERE
  guarded.length < coalesce(CAST(max_length AS BIGINT), 1000000)
),
apriori_41_size AS MATERIALIZED (
-- One row: how many patterns join.sql would make of a level, and how many occurrences of their
-- parents that would take.
WITH families AS (
  SELECT
    frequent.parent,
    COUNT(*) AS members
  FROM apriori_40_guard AS frequent
  GROUP BY
    frequent.parent
)
SELECT
  CAST(COALESCE(SUM(families.members), 0) AS BIGINT) AS joined,
  CAST(COALESCE(SUM(frequent.count), 0) AS DOUBLE) AS occurrences,
  CAST(COALESCE(SUM(CAST(frequent.count AS DOUBLE) * families.members), 0) AS DOUBLE) AS lookups
FROM apriori_40_guard AS frequent
JOIN families
  ON families.parent = frequent.suffix
),
apriori_42_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_40_guard AS guarded
WHERE
  CASE WHEN (((SELECT max(t.id) FROM apriori_39_round_patterns AS t) - (SELECT count(*) FROM apriori_26_items) + (SELECT count(*) FROM apriori_31_frequent_items)) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} patterns, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length or max_gap.', CAST(least(((SELECT max(t.id) FROM apriori_39_round_patterns AS t) - (SELECT count(*) FROM apriori_26_items) + (SELECT count(*) FROM apriori_31_frequent_items)), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
) AS guarded
WHERE
  CASE WHEN (SELECT t.joined FROM apriori_41_size AS t) > greatest(2000000, coalesce(CAST(max_itemsets AS BIGINT), 5000000) / 2.5) THEN error(format('A level has {:,} candidates, too many for one statement. Raise min_support or min_count, or set a lower max_length or max_gap.', (SELECT t.joined FROM apriori_41_size AS t))) ELSE TRUE END
),
apriori_43_prune AS MATERIALIZED (
WITH apriori_step_1_join AS (
-- Join: where one pattern without its first item is another without its last, the first plus the
-- other's last item is a pattern one longer. That item opens a step if it does so in the other.
SELECT
  p.id AS parent,
  q.id AS suffix,
  q.item,
  q.opens_step
FROM apriori_42_guard AS p
JOIN apriori_42_guard AS q
  ON q.parent = p.suffix
WHERE
  TRUE
  AND (
    q.opens_step
    OR CAST(max_step_size AS BIGINT) IS NULL
    OR p.step_size < CAST(max_step_size AS BIGINT)
  )
),
apriori_step_last AS (
-- Prune: a joined pattern is a candidate if there does NOT EXIST an infrequent subsequence of it.
SELECT
  CAST(ROW_NUMBER() OVER () AS INT) AS id,
  joined.*
FROM apriori_step_1_join AS joined
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM (
-- A row per joined pattern and item in its middle: the pattern without that item, if it is
-- frequent, else NULL. Without the first or the last item it is one of the two that were joined.
-- Under `max_gap` a whole step cannot be left out, as the gap that remains may be too wide.
WITH shorter AS (
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step,
    UNNEST(p.middles) AS stem
  FROM apriori_step_1_join AS joined
  JOIN apriori_42_guard AS p
    ON p.id = joined.parent
  UNION ALL
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step OR p.opens_step,
    p.parent
  FROM apriori_step_1_join AS joined
  JOIN apriori_42_guard AS p
    ON p.id = joined.parent
  WHERE
    p.length > 1
    AND (
      CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL OR NOT (
        joined.opens_step AND p.opens_step
      )
    )
)
SELECT
  shorter.parent,
  shorter.suffix,
  shorter.stem,
  shorter.opens_step,
  frequent.id
FROM shorter
LEFT JOIN apriori_42_guard AS frequent
  ON frequent.parent = shorter.stem
  AND frequent.item = shorter.item
  AND frequent.opens_step = shorter.opens_step
) AS subsequences
    WHERE
      subsequences.parent = joined.parent
      AND subsequences.suffix = joined.suffix
      AND subsequences.id IS NULL
  )
)
SELECT * FROM apriori_step_last
),
apriori_44_matches AS MATERIALIZED (
-- A row per candidate and block in which it occurs, with the steps at which it can end. If the item
-- comes too early in its parent's block, look_ahead.sql knows where it comes next.
-- With `keeps_misses` the other rows stay, and count 0: a filter here slows the look-up down.
WITH tested AS (
  SELECT
    met.*,
    CASE WHEN FALSE THEN met.ends | met.next_ends ELSE met.ends END <> 0 AS is_hit
  FROM (
-- A row per candidate and block that holds both its parent and its new item. Each candidate of an
-- occurrence looks its item up, which suits long sequences.
SELECT
  candidates.id,
  candidates.item,
  occurrences.block,
  CASE
    WHEN candidates.opens_step OR NOT TRUE
    THEN occurrences.reach
    ELSE occurrences.ends
  END & entries.ends AS ends,
  entries.long_seq,
  entries.count,
  entries.next_block,
  entries.next_ends
FROM (
-- The occurrences that a round of a macro hands to the next: those of its patterns' parents.
SELECT
  state.id,
  state.block,
  state.ends,
  state.reach
FROM apriori_38_rounds AS state
WHERE
  state.group_id IS NULL
) AS occurrences
JOIN (
-- The frequent patterns that a candidate extends. Only their occurrences are worth keeping.
SELECT
  frequent.id,
  frequent.parent,
  frequent.item,
  frequent.opens_step
FROM apriori_42_guard AS frequent
WHERE
  EXISTS(
    SELECT
      1
    FROM apriori_43_prune AS candidates
    WHERE
      candidates.parent = frequent.id
  )
) AS candidates
  ON candidates.parent = occurrences.id
JOIN apriori_32_index AS entries
  ON entries.address = occurrences.block * 1073741824 + candidates.item
) AS met
)
SELECT
  tested.id,
  tested.item,
  CASE
    WHEN FALSE AND tested.ends = 0
    THEN tested.next_block
    ELSE tested.block
  END AS block,
  CASE
    WHEN FALSE AND tested.ends = 0
    THEN tested.next_ends
    ELSE tested.ends
  END AS ends,
  tested.long_seq,
  CASE
    WHEN (weight IS NOT NULL)
    THEN tested.count * CAST(tested.is_hit AS INT)
    ELSE CAST(tested.is_hit AS INT)
  END AS count
FROM tested
WHERE
  FALSE OR tested.is_hit
),
apriori_45_union AS MATERIALIZED (
SELECT * FROM (
-- The rows of reach.sql where there are gaps, or several blocks: the windows after all of a
-- pattern's ends, cut into blocks. Without `max_gap` they merge into one a sequence.
WITH spans AS (
  SELECT
    matches.id,
    windows.seq,
    MIN(windows.lowest) AS lowest,
    MAX(windows.highest) AS highest
  FROM apriori_44_matches AS matches
  JOIN apriori_33_windows AS windows
    ON windows.block = matches.block AND windows.item = matches.item
  WHERE
    (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL) AND (
      matches.ends & windows.bit
    ) <> 0
  GROUP BY
    matches.id,
    windows.seq,
    CASE WHEN NOT CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL THEN windows.highest END
), words AS (
  SELECT
    spans.*,
    UNNEST(GENERATE_SERIES(spans.lowest // 63, spans.highest // 63)) AS word
  FROM spans
), parts AS (
  SELECT
    words.id,
    words.seq + words.word * (SELECT count(*) FROM apriori_27_numbered) AS block,
    CAST(0 AS BIGINT) AS ends,
    (
      9223372036854775807 >> CAST(GREATEST(62 - words.highest + 63 * words.word, 0) AS INT)
    ) & -(
      CAST(1 AS BIGINT) << CAST(GREATEST(words.lowest - 63 * words.word, 0) AS INT)
    ) AS reach
  FROM words
  UNION ALL
  SELECT
    matches.id,
    matches.block,
    matches.ends,
    0
  FROM apriori_44_matches AS matches
  WHERE
    (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL)
)
SELECT
  parts.id,
  parts.block,
  BIT_OR(parts.ends) AS ends,
  BIT_OR(parts.reach) AS reach
FROM parts
GROUP BY
  parts.id,
  parts.block
) AS part UNION ALL SELECT * FROM (
-- A row per block in which a pattern occurs: `ends` has the steps at which it can end, and `reach`
-- those that can come next. With no gaps, these are all after the earliest end.
SELECT
  matches.id,
  matches.block,
  matches.ends,
  -2 * (
    matches.ends & -matches.ends
  ) AS reach
FROM apriori_44_matches AS matches
WHERE
  NOT (((CASE WHEN min_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(min_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL) OR (CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NOT NULL)) OR matches.long_seq IS NOT NULL)
) AS part
),
apriori_46_counted AS MATERIALIZED (
-- A row per candidate that may be frequent, with its count.
SELECT
  candidates.parent,
  candidates.suffix,
  candidates.item,
  candidates.opens_step,
  counted.count
FROM (
-- Count: a row per candidate that occurs, with the number of sequences in which it does.
SELECT
  matches.id,
  CAST(SUM(matches.count) AS BIGINT) AS count
FROM (
-- The matches, with those in the blocks of one long sequence counted once.
SELECT
  matches.id,
  CAST(CASE
    WHEN matches.long_seq IS NULL
    THEN SUM(matches.count)
    ELSE MAX(matches.count)
  END AS BIGINT) AS count
FROM (
-- A row per candidate and block in which it occurs, with the steps at which it can end. If the item
-- comes too early in its parent's block, look_ahead.sql knows where it comes next.
-- With `keeps_misses` the other rows stay, and count 0: a filter here slows the look-up down.
WITH tested AS (
  SELECT
    met.*,
    CASE WHEN FALSE THEN met.ends | met.next_ends ELSE met.ends END <> 0 AS is_hit
  FROM (
-- A row per candidate and block that holds both its parent and its new item. Each candidate of an
-- occurrence looks its item up, which suits long sequences.
SELECT
  candidates.id,
  candidates.item,
  occurrences.block,
  CASE
    WHEN candidates.opens_step OR NOT TRUE
    THEN occurrences.reach
    ELSE occurrences.ends
  END & entries.ends AS ends,
  entries.long_seq,
  entries.count,
  entries.next_block,
  entries.next_ends
FROM apriori_45_union AS occurrences
JOIN apriori_43_prune AS candidates
  ON candidates.parent = occurrences.id
JOIN apriori_32_index AS entries
  ON entries.address = occurrences.block * 1073741824 + candidates.item
) AS met
)
SELECT
  tested.id,
  tested.item,
  CASE
    WHEN FALSE AND tested.ends = 0
    THEN tested.next_block
    ELSE tested.block
  END AS block,
  CASE
    WHEN FALSE AND tested.ends = 0
    THEN tested.next_ends
    ELSE tested.ends
  END AS ends,
  tested.long_seq,
  CASE
    WHEN (weight IS NOT NULL)
    THEN tested.count * CAST(tested.is_hit AS INT)
    ELSE CAST(tested.is_hit AS INT)
  END AS count
FROM tested
WHERE
  FALSE OR tested.is_hit
) AS matches
GROUP BY
  matches.id,
  matches.long_seq
) AS matches
GROUP BY
  matches.id
) AS counted
JOIN apriori_43_prune AS candidates
  ON candidates.id = counted.id
WHERE
  FALSE
  OR counted.count >= (
    SELECT
      MIN(groups.min_count)
    FROM apriori_25_groups AS groups
  )
),
apriori_47_frequent AS MATERIALIZED (
-- A row per frequent pattern. It is its `parent` plus `item`, and without its first item it is
-- `suffix`. `places` has the step of each of its `items`, and `middles` its patterns from
-- subsequences.sql. As a rule, its sides are the patterns `antecedent` and `consequent`.
WITH middles AS (
  SELECT
    subsequences.parent,
    subsequences.suffix,
    ARRAY_AGG(subsequences.id) AS ids
  FROM (
-- A row per joined pattern and item in its middle: the pattern without that item, if it is
-- frequent, else NULL. Without the first or the last item it is one of the two that were joined.
-- Under `max_gap` a whole step cannot be left out, as the gap that remains may be too wide.
WITH shorter AS (
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step,
    UNNEST(p.middles) AS stem
  FROM apriori_46_counted AS joined
  JOIN apriori_42_guard AS p
    ON p.id = joined.parent
  UNION ALL
  SELECT
    joined.parent,
    joined.suffix,
    joined.item,
    joined.opens_step OR p.opens_step,
    p.parent
  FROM apriori_46_counted AS joined
  JOIN apriori_42_guard AS p
    ON p.id = joined.parent
  WHERE
    p.length > 1
    AND (
      CASE WHEN max_gap IS NOT NULL THEN (CAST(regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 1) AS DECIMAL(38, 12)) * CASE regexp_extract(lower(CAST(max_gap AS VARCHAR)), '^\s*(\d{1,20}(?:\.\d{1,12})?)\s*(?:(second|minute|hour|day|week)s?)?\s*$', 2) WHEN 'second' THEN 1 WHEN 'minute' THEN 60 WHEN 'hour' THEN 3600 WHEN 'day' THEN 86400 WHEN 'week' THEN 604800 ELSE CASE WHEN typeof((SELECT t.time FROM "apriori: lines of the source" AS t LIMIT 0)) = 'DATE' THEN 86400 ELSE 1 END END) END IS NULL OR NOT (
        joined.opens_step AND p.opens_step
      )
    )
)
SELECT
  shorter.parent,
  shorter.suffix,
  shorter.stem,
  shorter.opens_step,
  frequent.id
FROM shorter
LEFT JOIN apriori_42_guard AS frequent
  ON frequent.parent = shorter.stem
  AND frequent.item = shorter.item
  AND frequent.opens_step = shorter.opens_step
) AS subsequences
  GROUP BY
    subsequences.parent,
    subsequences.suffix
), found AS (
  SELECT
    CAST((SELECT max(t.id) FROM apriori_39_round_patterns AS t) + ROW_NUMBER() OVER () AS INT) AS id,
    counted.parent,
    counted.suffix,
    counted.item,
    counted.opens_step,
    counted.count
  FROM apriori_46_counted AS counted
  JOIN apriori_42_guard AS p
    ON p.id = counted.parent
  JOIN apriori_25_groups AS groups
    ON groups.id = p.group_id
  WHERE
    counted.count >= groups.min_count
)
SELECT
  found.id,
  p.group_id,
  found.parent,
  found.suffix,
  found.item,
  found.opens_step,
  p.length + 1 AS length,
  p.steps + CAST(found.opens_step AS INT) AS steps,
  CASE WHEN found.opens_step THEN 1 ELSE p.step_size + 1 END AS step_size,
  CASE WHEN found.opens_step THEN p.id ELSE p.antecedent END AS antecedent,
  CASE WHEN found.opens_step OR p.steps > 1 THEN q.consequent ELSE found.id END AS consequent,
  LIST_CONCAT(p.items, [found.item]) AS items,
  LIST_CONCAT(p.places, [p.steps + CAST(found.opens_step AS INT)]) AS places,
  middles.ids AS middles,
  found.count
FROM found
JOIN apriori_42_guard AS p
  ON p.id = found.parent
JOIN apriori_42_guard AS q
  ON q.id = found.suffix
LEFT JOIN middles
  ON middles.parent = found.parent AND middles.suffix = found.suffix
),
apriori_48_view AS NOT MATERIALIZED (
SELECT * FROM apriori_47_frequent AS part UNION ALL BY NAME SELECT * FROM apriori_45_union AS part
)
SELECT * FROM apriori_48_view)
)
SELECT * FROM apriori_38_rounds
),
apriori_50_union AS MATERIALIZED (
SELECT * FROM apriori_31_frequent_items AS part UNION ALL SELECT * FROM (
-- The patterns that a round of a macro hands to the next. Their ids count all patterns so far.
SELECT
  state.id,
  state.group_id,
  state.parent,
  state.suffix,
  state.item,
  state.opens_step,
  state.length,
  state.steps,
  state.step_size,
  state.antecedent,
  state.consequent,
  state.items,
  state.places,
  state.middles,
  state.count
FROM apriori_49_recursion AS state
WHERE
  NOT state.group_id IS NULL
) AS part
),
apriori_51_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_50_union AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_50_union) > coalesce(CAST(max_itemsets AS BIGINT), 5000000)) THEN error(format('There are at least {:,} patterns, past max_itemsets ({:,}). Raise min_support or min_count, or set a lower max_length or max_gap.', CAST(least((SELECT count(*) FROM apriori_50_union), 1e13) AS BIGINT), coalesce(CAST(max_itemsets AS BIGINT), 5000000))) ELSE TRUE END
),
apriori_52_rules AS MATERIALIZED (
-- A row per rule: a pattern's last step follows the steps before it.
WITH sides AS (
  SELECT
    wanted.group_id,
    wanted.antecedent,
    wanted.consequent,
    wanted.count,
    a.count AS antecedent_count,
    c.count AS consequent_count,
    CAST(wanted.count AS DOUBLE) / groups.basket_count AS support,
    CAST(wanted.count AS DOUBLE) / a.count AS confidence,
    CAST(wanted.count AS DOUBLE) * groups.basket_count / (
      CAST(a.count AS DOUBLE) * c.count
    ) AS lift
  FROM (
-- The patterns that `min_length` and `containing` allow. With `as_rules`, those of several steps
-- whose last step `consequent_in` allows.
WITH members AS (
  SELECT
    patterns.id,
    patterns.steps,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM apriori_51_guard AS patterns
), allowed AS (
  SELECT
    members.id
  FROM members
  JOIN apriori_26_items AS items
    ON items.id = members.item
  GROUP BY
    members.id
  HAVING
    BOOL_OR(CAST(items.is_wanted AS BOOLEAN))
    AND BOOL_AND(
      CAST(items.may_be_consequent OR members.place < members.steps OR NOT TRUE AS BOOLEAN)
    )
)
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.length >= coalesce(CAST(min_length AS BIGINT), 1)
  AND (
    patterns.steps > 1 OR NOT TRUE
  )
  AND (
    NOT ((containing IS NOT NULL) OR (consequent_in IS NOT NULL))
    OR patterns.id IN (
      SELECT
        allowed.id
      FROM allowed
    )
  )
) AS wanted
  JOIN apriori_51_guard AS a
    ON a.id = wanted.antecedent
  JOIN apriori_51_guard AS c
    ON c.id = wanted.consequent
  JOIN apriori_25_groups AS groups
    ON groups.id = wanted.group_id
)
SELECT
  sides.*
FROM sides
WHERE
  sides.confidence >= (CASE WHEN (min_confidence IS NOT NULL) THEN CAST(CAST(min_confidence AS VARCHAR) AS DOUBLE) ELSE (CASE WHEN ((min_confidence IS NOT NULL) OR (min_lift IS NOT NULL)) THEN 0.0 ELSE 0.1 END) END)
  AND sides.lift >= COALESCE(CAST(CAST(min_lift AS VARCHAR) AS DOUBLE), 0)
),
apriori_53_guard AS MATERIALIZED (
-- The rows of a table, if a condition holds. One statement has no other way to branch or stop.
SELECT
  guarded.*
FROM apriori_52_rules AS guarded
WHERE
  CASE WHEN ((SELECT count(*) FROM apriori_52_rules) > coalesce(CAST(max_rules AS BIGINT), 20000000)) THEN error(format('There are {:,} rules, past max_rules ({:,}). Raise min_confidence or min_support, or set a lower max_length.', CAST(least((SELECT count(*) FROM apriori_52_rules), 1e13) AS BIGINT), coalesce(CAST(max_rules AS BIGINT), 20000000))) ELSE TRUE END
),
apriori_54_decode AS MATERIALIZED (
-- A row per pattern, as a list of steps, each a sorted list of the user's items, or of their labels.
WITH members AS (
  SELECT
    patterns.id,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM (
-- The patterns that `min_length` and `containing` allow. With `as_rules`, those of several steps
-- whose last step `consequent_in` allows.
WITH members AS (
  SELECT
    patterns.id,
    patterns.steps,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM apriori_51_guard AS patterns
), allowed AS (
  SELECT
    members.id
  FROM members
  JOIN apriori_26_items AS items
    ON items.id = members.item
  GROUP BY
    members.id
  HAVING
    BOOL_OR(CAST(items.is_wanted AS BOOLEAN))
    AND BOOL_AND(
      CAST(items.may_be_consequent OR members.place < members.steps OR NOT FALSE AS BOOLEAN)
    )
)
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.length >= coalesce(CAST(min_length AS BIGINT), 1)
  AND (
    patterns.steps > 1 OR NOT FALSE
  )
  AND (
    NOT ((containing IS NOT NULL))
    OR patterns.id IN (
      SELECT
        allowed.id
      FROM allowed
    )
  )
) AS patterns
), steps AS (
  SELECT
    members.id,
    members.place,
    (ARRAY_AGG(names.item ORDER BY names.item ASC)) AS items
  FROM members
  JOIN apriori_26_items AS names
    ON names.id = members.item
  GROUP BY
    members.id,
    members.place
)
SELECT
  steps.id,
  (ARRAY_AGG(steps.items ORDER BY steps.place ASC)) AS steps
FROM steps
GROUP BY
  steps.id
),
apriori_55_decode AS MATERIALIZED (
-- A row per pattern, as a list of steps, each a sorted list of the user's items, or of their labels.
WITH members AS (
  SELECT
    patterns.id,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM (
-- The patterns that `min_length` and `containing` allow. With `as_rules`, those of several steps
-- whose last step `consequent_in` allows.
WITH members AS (
  SELECT
    patterns.id,
    patterns.steps,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM apriori_51_guard AS patterns
), allowed AS (
  SELECT
    members.id
  FROM members
  JOIN apriori_26_items AS items
    ON items.id = members.item
  GROUP BY
    members.id
  HAVING
    BOOL_OR(CAST(items.is_wanted AS BOOLEAN))
    AND BOOL_AND(
      CAST(items.may_be_consequent OR members.place < members.steps OR NOT FALSE AS BOOLEAN)
    )
)
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.length >= coalesce(CAST(min_length AS BIGINT), 1)
  AND (
    patterns.steps > 1 OR NOT FALSE
  )
  AND (
    NOT ((containing IS NOT NULL))
    OR patterns.id IN (
      SELECT
        allowed.id
      FROM allowed
    )
  )
) AS patterns
), steps AS (
  SELECT
    members.id,
    members.place,
    (ARRAY_AGG(names.label ORDER BY names.item ASC)) AS items
  FROM members
  JOIN (
-- A row per item, with its display name. An item with none shows itself.
SELECT
  items.id,
  items.item,
  COALESCE(labels.value, CAST(items.item AS TEXT)) AS label
FROM apriori_26_items AS items
LEFT JOIN apriori_19_attribute AS labels
  ON labels.item = CAST(items.item AS TEXT)
) AS names
    ON names.id = members.item
  GROUP BY
    members.id,
    members.place
)
SELECT
  steps.id,
  (ARRAY_AGG(steps.items ORDER BY steps.place ASC)) AS steps
FROM steps
GROUP BY
  steps.id
),
apriori_56_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_55_decode' WHEN TRUE THEN 'apriori_54_decode' END)
),
apriori_57_decode AS MATERIALIZED (
-- A row per pattern, as a list of steps, each a sorted list of the user's items, or of their labels.
WITH members AS (
  SELECT
    patterns.id,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM (
-- The patterns that are a side of a rule.
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.id IN (
    SELECT
      rules.antecedent
    FROM apriori_53_guard AS rules
    UNION
    SELECT
      r.consequent
    FROM apriori_53_guard AS r
  )
) AS patterns
), steps AS (
  SELECT
    members.id,
    members.place,
    (ARRAY_AGG(names.item ORDER BY names.item ASC)) AS items
  FROM members
  JOIN apriori_26_items AS names
    ON names.id = members.item
  GROUP BY
    members.id,
    members.place
)
SELECT
  steps.id,
  (ARRAY_AGG(steps.items ORDER BY steps.place ASC)) AS steps
FROM steps
GROUP BY
  steps.id
),
apriori_58_decode AS MATERIALIZED (
-- A row per pattern, as a list of steps, each a sorted list of the user's items, or of their labels.
WITH members AS (
  SELECT
    patterns.id,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM (
-- The patterns that are a side of a rule.
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.id IN (
    SELECT
      rules.antecedent
    FROM apriori_53_guard AS rules
    UNION
    SELECT
      r.consequent
    FROM apriori_53_guard AS r
  )
) AS patterns
), steps AS (
  SELECT
    members.id,
    members.place,
    (ARRAY_AGG(names.label ORDER BY names.item ASC)) AS items
  FROM members
  JOIN (
-- A row per item, with its display name. An item with none shows itself.
SELECT
  items.id,
  items.item,
  COALESCE(labels.value, CAST(items.item AS TEXT)) AS label
FROM apriori_26_items AS items
LEFT JOIN apriori_19_attribute AS labels
  ON labels.item = CAST(items.item AS TEXT)
) AS names
    ON names.id = members.item
  GROUP BY
    members.id,
    members.place
)
SELECT
  steps.id,
  (ARRAY_AGG(steps.items ORDER BY steps.place ASC)) AS steps
FROM steps
GROUP BY
  steps.id
),
apriori_59_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (label IS NOT NULL) THEN 'apriori_58_decode' WHEN TRUE THEN 'apriori_57_decode' END)
),
apriori_60_view AS NOT MATERIALIZED (
-- A row per rule, as the user gets it.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'a.steps AS antecedent,
  ' || '(c.steps[1])' || ' AS consequent,
  rules.count,
  rules.antecedent_count,
  rules.consequent_count,
  rules.support,
  rules.confidence,
  rules.lift' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'a_labels.steps AS antecedent_labels, (c_labels.steps[1]) AS consequent_labels' END), '') || '', '') || '
FROM ' || 'apriori_53_guard' || ' AS rules
JOIN ' || 'apriori_25_groups' || ' AS groups
  ON groups.id = rules.group_id
JOIN ' || 'apriori_57_decode' || ' AS a
  ON a.id = rules.antecedent
JOIN ' || 'apriori_57_decode' || ' AS c
  ON c.id = rules.consequent
JOIN ' || 'apriori_59_choice' || ' AS a_labels
  ON a_labels.id = rules.antecedent
JOIN ' || 'apriori_59_choice' || ' AS c_labels
  ON c_labels.id = rules.consequent')
),
apriori_61_view AS NOT MATERIALIZED (
WITH apriori_step_1_wanted AS (
-- The patterns that `min_length` and `containing` allow. With `as_rules`, those of several steps
-- whose last step `consequent_in` allows.
WITH members AS (
  SELECT
    patterns.id,
    patterns.steps,
    UNNEST(patterns.items) AS item,
    UNNEST(patterns.places) AS place
  FROM apriori_51_guard AS patterns
), allowed AS (
  SELECT
    members.id
  FROM members
  JOIN apriori_26_items AS items
    ON items.id = members.item
  GROUP BY
    members.id
  HAVING
    BOOL_OR(CAST(items.is_wanted AS BOOLEAN))
    AND BOOL_AND(
      CAST(items.may_be_consequent OR members.place < members.steps OR NOT FALSE AS BOOLEAN)
    )
)
SELECT
  patterns.*
FROM apriori_51_guard AS patterns
WHERE
  patterns.length >= coalesce(CAST(min_length AS BIGINT), 1)
  AND (
    patterns.steps > 1 OR NOT FALSE
  )
  AND (
    NOT ((containing IS NOT NULL))
    OR patterns.id IN (
      SELECT
        allowed.id
      FROM allowed
    )
  )
),
apriori_step_last AS (
-- A row per pattern, as the user gets it.
SELECT * FROM query('SELECT
  ' || coalesce('' || nullif(CASE WHEN "by" IS NOT NULL THEN 'unnest(groups.group_key)' END, '') || ', ', '') || 'decoded.steps AS sequence,
  patterns.length,
  patterns.steps,
  patterns.count,
  CAST(patterns.count AS DOUBLE) / groups.basket_count AS support' || coalesce(', ' || nullif(concat_ws(', ', CASE WHEN (label IS NOT NULL) THEN 'labelled.steps AS sequence_labels' END), '') || '', '') || '
FROM ' || 'apriori_step_1_wanted' || ' AS patterns
JOIN ' || 'apriori_25_groups' || ' AS groups
  ON groups.id = patterns.group_id
JOIN ' || 'apriori_54_decode' || ' AS decoded
  ON decoded.id = patterns.id
JOIN ' || 'apriori_56_choice' || ' AS labelled
  ON labelled.id = patterns.id')
)
SELECT * FROM apriori_step_last
),
apriori_62_choice AS NOT MATERIALIZED (
FROM query_table(CASE WHEN (part = 'sequences') THEN 'apriori_61_view' WHEN TRUE THEN 'apriori_60_view' END)
)
SELECT * FROM apriori_62_choice;

CREATE OR REPLACE TEMP MACRO apriori_sequences(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  weight := NULL,
  "time" := 'time',
  min_gap := NULL,
  max_gap := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  max_step_size := NULL,
  containing := NULL,
  catalog := NULL,
  label := NULL,
  max_itemsets := 5000000
) AS TABLE
FROM apriori_mine_sequences(
  source,
  'sequences',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  weight := weight,
  "time" := "time",
  min_gap := min_gap,
  max_gap := max_gap,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  max_step_size := max_step_size,
  containing := containing,
  catalog := catalog,
  label := label,
  max_itemsets := max_itemsets
);

CREATE OR REPLACE TEMP MACRO apriori_sequence_rules(
  source,
  tid := 'tid',
  item := 'item',
  "by" := NULL,
  exclude := NULL,
  max_basket_size := NULL,
  ignore_case := FALSE,
  weight := NULL,
  "time" := 'time',
  min_gap := NULL,
  max_gap := NULL,
  min_support := NULL,
  min_count := NULL,
  min_length := 1,
  max_length := NULL,
  max_step_size := NULL,
  containing := NULL,
  catalog := NULL,
  label := NULL,
  max_itemsets := 5000000,
  min_confidence := NULL,
  min_lift := NULL,
  consequent_in := NULL,
  max_rules := 20000000
) AS TABLE
FROM apriori_mine_sequences(
  source,
  'rules',
  tid := tid,
  item := item,
  "by" := "by",
  exclude := exclude,
  max_basket_size := max_basket_size,
  ignore_case := ignore_case,
  weight := weight,
  "time" := "time",
  min_gap := min_gap,
  max_gap := max_gap,
  min_support := min_support,
  min_count := min_count,
  min_length := min_length,
  max_length := max_length,
  max_step_size := max_step_size,
  containing := containing,
  catalog := catalog,
  label := label,
  max_itemsets := max_itemsets,
  min_confidence := min_confidence,
  min_lift := min_lift,
  consequent_in := consequent_in,
  max_rules := max_rules
);

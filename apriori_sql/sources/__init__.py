"""Read the user's data into `basket_items`, a table with one row per (tid, item).

`scan.scan_source` is the entry point. A plain table passes through these modules, in order:

    resolve           opens the `source` argument as a `Source` (defined in source)
    layout_inference  returns at once if the `tid` and `item` columns exist
    expressions       validates `where`, `by` and the other SQL options
    layouts           builds the (tid, item) SELECT, from the SQL fragments in cells

Only files need the following modules:

    files             expands the path and selects a reader by extension
    converters        converts workbooks, ARFF and SPMF files to CSV
    text_files        detects the encoding and the CSV dialect
    delimited_files   reads CSV with a header, and files with one basket per line
    headers           detects headers, titles and unit rows
    type_inference    infers the types of text columns
    typed_text        exposes those types to the SQL options

side_inputs reads `catalog` and `taxonomy`, and saved_rules reads previously mined rules.
"""

"""Self-contained HTML reports: one page for rules, comparisons, sequences and related items.

`pages` has an entry point per kind of result. Each reads its run through `queries` into one row
format, takes its sentences from `text`, and renders templates/page.html.
"""

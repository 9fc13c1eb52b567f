"""The straight-line phases before and after the search, which Python and the macros share.

A phase never branches on the data. An optional step goes through `db.apply_if`, whose condition
is a bool in Python and an SQL expression over a parameter in a macro.
"""

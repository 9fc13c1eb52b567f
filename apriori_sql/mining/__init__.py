"""The search for frequent itemsets in Python. pipeline.py runs it, and apriori.py is the loop.

Every size here is a number that was read back from the database. The macros have their own search.
"""

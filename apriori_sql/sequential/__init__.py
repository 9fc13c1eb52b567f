"""Sequential pattern mining with GSP, the Apriori algorithm for sequences.

pipeline.py runs the phases: load (times.py), search (gsp.py) and output (output.py). The search
counts support with counter.py, which is built on occurrences.py. lookup.py locates known patterns.
"""

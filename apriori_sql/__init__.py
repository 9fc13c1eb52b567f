"""Association rules, mined by SQL inside your database.

Start reading at `mine` in api/search.py. The class that it returns is in results.py.
"""

from apriori_sql.api.analysis import (
    evaluate,
    keep,
    matches,
    negative_pairs,
    recommend,
    related,
    score,
)
from apriori_sql.api.search import compare, explain, explain_sequences, mine, sequences, sql
from apriori_sql.engines import connect
from apriori_sql.errors import (
    AprioriError,
    AprioriWarning,
    EngineError,
    LimitError,
    OptionError,
    SaveError,
    SourceError,
)
from apriori_sql.mining.tuning import Tuning
from apriori_sql.output.answer import Answer
from apriori_sql.output.summary import Summary
from apriori_sql.results import Comparison, Result, SequenceResult

__all__ = [
    "Answer",
    "AprioriError",
    "AprioriWarning",
    "Comparison",
    "EngineError",
    "LimitError",
    "OptionError",
    "Result",
    "SaveError",
    "SequenceResult",
    "SourceError",
    "Summary",
    "Tuning",
    "compare",
    "connect",
    "evaluate",
    "explain",
    "explain_sequences",
    "keep",
    "matches",
    "mine",
    "negative_pairs",
    "recommend",
    "related",
    "score",
    "sequences",
    "sql",
]

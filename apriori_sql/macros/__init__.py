"""Link the steps into table macros, which need no Python."""

from apriori_sql.macros.script import script

__all__ = ["script"]

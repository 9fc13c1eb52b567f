"""Type-checked by mypy, never run. An unused `ignore` fails, so those lines must be type errors."""

import apriori_sql


def check_call_types() -> None:
    apriori_sql.mine("sales", min_support=0.1, kind="closed", by=["shop"], exclude=[1, "bag"])
    apriori_sql.mine("sales", min_suport=0.1)  # type: ignore[call-arg]
    apriori_sql.mine("sales", kind="clsed")  # type: ignore[arg-type]
    apriori_sql.recommend("rules", "carts", k=3).fetchall()
    apriori_sql.recommend("rules", "carts", k="3")  # type: ignore[arg-type]
    apriori_sql.keep(apriori_sql.score, "rules", "sales", measures="phi").save("scored")
    apriori_sql.keep(apriori_sql.score, "rules", "sales", measure="phi")  # type: ignore[call-arg]

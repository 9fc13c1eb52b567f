from apriori_sql import mine


def model(dbt, session):
    source = dbt.ref("lines")
    return mine(source, tid="order_id", item="product", min_support=0.02, min_confidence=0.6).rules

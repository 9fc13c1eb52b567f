"""docs/algorithm.md lists the steps that the smallest run materializes."""

import re

from helpers import ROOT

import apriori_sql


def test_smallest_run_materializes_documented_steps(con, trace, caplog):
    page = (ROOT / "docs" / "algorithm.md").read_text(encoding="utf-8")
    section = page.partition("## The smallest run")[2].partition("\n## ")[0]
    apriori_sql.mine("sales", con=con, min_count=2).rules.fetchall()
    statements = [record for record in caplog.records if record.getMessage().startswith("CREATE")]
    assert [record.steps[-1].file for record in statements] == re.findall(r"`(\w+/\w+)`", section)

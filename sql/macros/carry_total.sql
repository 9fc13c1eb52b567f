-- A row if another level follows: the number of itemsets up to and including this level.
SELECT size.total_count FROM size WHERE size.has_next

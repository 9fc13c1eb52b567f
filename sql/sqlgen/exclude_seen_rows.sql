-- One row per distinct row of a recursion's latest iteration that no earlier iteration produced.
SELECT latest_rows.* FROM latest_rows EXCEPT SELECT seen_rows.* FROM seen_rows

-- A row per group whose threshold was overestimated, so that a frequent item may have no bit.
SELECT groups.id FROM groups JOIN estimates ON estimates.id = groups.id
WHERE estimates.min_count > groups.min_count

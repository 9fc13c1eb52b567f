-- The pairs whose p-value does not exceed the corrected alpha.
SELECT pairs.* FROM pairs WHERE pairs.log_p <= pairs.log_alpha

-- The rules whose $measure is at least $threshold.
SELECT rules.* FROM rules WHERE $threshold IS NULL OR $measure >= $threshold

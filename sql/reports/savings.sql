-- name: sums
-- The calls that used the cache, by what sets their rates. No price changes within an era.
SELECT coalesce("model", '') AS model_name, coalesce("speed", '') AS tier,
  sum("cache_read_tokens") AS read_sum, sum("cache_write_tokens") AS write_sum,
  sum("cache_write_1h_tokens") AS long_sum, min(CAST("ts" AS BIGINT)) AS first_ms
FROM tma1_llm_calls
WHERE "cache_read_tokens" + "cache_write_tokens" > 0 :conditions
GROUP BY model_name, tier :eras
ORDER BY model_name, tier;

-- name: era
, CAST("ts" AS BIGINT) >= :from_ms;

-- The calls that used the cache, by what sets their rates.
SELECT coalesce("model", '') AS model_name, coalesce("speed", '') AS tier,
  sum("cache_read_tokens") AS read_sum, sum("cache_write_tokens") AS write_sum,
  sum("cache_write_1h_tokens") AS long_sum
FROM tma1_llm_calls
WHERE "cache_read_tokens" + "cache_write_tokens" > 0 :conditions
GROUP BY model_name, tier
ORDER BY model_name, tier;

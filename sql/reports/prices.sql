-- What the prices are applied to. In a store that several share, that is this daemon's rows.

-- name: used
SELECT "model" || '' AS model_name, sum("calls") AS call_sum, sum("cost_nanos") AS cost_sum,
  sum("unpriced_calls") AS unpriced_sum
FROM tma1_usage_15m
WHERE "host" = :host AND "user" = :user
GROUP BY model_name;

-- name: unpriced
-- A call whose tokens were not recorded is left out, since no price would help it.
SELECT coalesce("model", '') AS model_name, count(*) AS call_count,
  min(CAST("ts" AS BIGINT)) AS first_ms, max(CAST("ts" AS BIGINT)) AS last_ms,
  sum("input_tokens") AS input_sum, sum("output_tokens") AS output_sum,
  sum("cache_read_tokens") AS read_sum, sum("cache_write_tokens") AS write_sum,
  sum("cache_write_1h_tokens") AS long_sum, sum("web_searches") AS search_sum,
  sum(CASE WHEN "speed" = 'fast' THEN 1 ELSE 0 END) AS fast_count,
  sum(CASE WHEN "speed" = 'ultrafast' THEN 1 ELSE 0 END) AS ultrafast_count,
  sum(CASE WHEN "us_only" THEN 1 ELSE 0 END) AS us_count
FROM tma1_llm_calls
WHERE "cost_source" = 'unknown' AND "input_tokens" IS NOT NULL AND "output_tokens" IS NOT NULL
  AND "host" = :host AND "user" = :user
GROUP BY model_name
ORDER BY call_count DESC, model_name;

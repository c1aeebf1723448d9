-- What the windows of a plan's limits are made from. A plan is one person's, so in a store that
-- several share only this daemon's rows count.

-- name: reports
SELECT "agent_source", "limit_name", "window_minutes", CAST("resets_at" AS BIGINT) AS resets_ms,
  max("used_percent") AS most_percent, max(CAST("ts" AS BIGINT)) AS last_ms, max("plan") AS plan_name
FROM tma1_rate_limits
WHERE "host" = :host AND "user" = :user AND "ts" <= :at AND "window_minutes" > 0
  AND "resets_at" IS NOT NULL :conditions
GROUP BY "agent_source", "limit_name", "window_minutes", "resets_at";

-- name: quarters
SELECT "agent_source", CAST("ts" AS BIGINT) AS at_ms, sum("calls") AS calls_sum,
  sum("input_tokens") AS input_sum, sum("output_tokens") AS output_sum,
  sum("reasoning_tokens") AS reasoning_sum, sum("cache_read_tokens") AS cache_read_sum,
  sum("cache_write_tokens") AS cache_write_sum, sum("cost_nanos") AS cost_sum,
  sum("unpriced_calls") AS unpriced_sum
FROM tma1_usage_15m
WHERE "host" = :host AND "user" = :user AND "ts" < :before :conditions
GROUP BY "agent_source", "ts";

-- name: calls
-- The same columns, for each call of the quarter hours that a window's edge cuts.
SELECT "agent_source", CAST("ts" AS BIGINT) AS at_ms, "calls", "input_tokens", "output_tokens",
  "reasoning_tokens", "cache_read_tokens", "cache_write_tokens",
  CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS cost_nanos,
  CASE WHEN "cost_usd" IS NULL THEN 1 ELSE 0 END AS unpriced
FROM tma1_llm_calls
WHERE "host" = :host AND "user" = :user AND "ts" >= :from AND "ts" <= :at
  AND "status" IN ('ok', 'incomplete') AND CAST("ts" AS BIGINT) / 900000 IN (:quarters) :conditions;

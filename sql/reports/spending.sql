-- The Usage page's panels beside the usage report.

-- name: trend
SELECT :bucket AS at_ms, coalesce(:key, '') AS item, sum("calls") AS "calls",
  coalesce(sum("input_tokens"), 0) AS "input", coalesce(sum("output_tokens"), 0) AS "output",
  coalesce(sum("reasoning_tokens"), 0) AS "reasoning",
  coalesce(sum("cache_read_tokens"), 0) AS "cache_read",
  coalesce(sum("cache_write_tokens"), 0) AS "cache_write",
  sum(CAST(round("cost_usd" * 1000000000) AS BIGINT)) / 1000000000.0 AS "cost_usd",
  count(*) - count("cost_usd") AS "unpriced_calls"
FROM tma1_llm_calls
WHERE "status" IN ('ok', 'incomplete') :conditions
GROUP BY at_ms, item
ORDER BY at_ms, item;

-- name: dearest
SELECT "session_id", sum("cost_nanos") / 1000000000.0 AS "cost_usd",
  sum("unpriced_calls") AS "unpriced_calls"
FROM :source
WHERE "session_id" <> '' :conditions
GROUP BY "session_id"
HAVING sum("cost_nanos") > 0
ORDER BY sum("cost_nanos") DESC, "session_id"
LIMIT 6;

-- name: by_rate
-- The priced calls that share their rates.
SELECT "model", "speed", sum(CAST(round("cost_usd" * 1000000000) AS BIGINT)) AS nanos,
  sum("input_tokens") AS input_sum, sum("output_tokens") AS output_sum,
  sum("cache_read_tokens") AS read_sum, sum("cache_write_tokens") AS write_sum,
  sum("cache_write_1h_tokens") AS long_sum, sum("web_searches") AS search_sum
FROM tma1_llm_calls
WHERE "cost_usd" > 0 :conditions
GROUP BY "model", "speed"
ORDER BY nanos;

-- name: titles
SELECT "session_id", "agent_source", "title", "project_root", "branch"
FROM tma1_sessions
WHERE "session_id" IN (:sessions)
ORDER BY "ts", "session_id";

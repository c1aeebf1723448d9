-- The Usage page's panels beside the usage report.

-- name: trend
SELECT :bucket AS at_ms, coalesce(:key, '') AS item, sum("calls") AS "calls",
  sum("input_tokens") AS "input", sum("output_tokens") AS "output",
  sum("reasoning_tokens") AS "reasoning",
  sum("cache_read_tokens") AS "cache_read",
  sum("cache_write_tokens") AS "cache_write",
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

-- name: priced
-- Each model's priced usage. Only what the rollup lacks is summed from single calls.
SELECT model_name, sum(nanos) AS nanos_sum, sum(fresh) AS input_sum, sum(answer) AS output_sum,
  sum(reused) AS read_sum, sum(written) AS write_sum, sum(kept_long) AS long_sum,
  sum(searches) AS search_sum
FROM (
  SELECT "model" AS model_name, sum("cost_nanos") AS nanos, sum("input_tokens") AS fresh,
    sum("output_tokens") AS answer, sum("cache_read_tokens") AS reused,
    sum("cache_write_tokens") AS written, 0 AS kept_long, 0 AS searches
  FROM :source
  WHERE "cost_nanos" > 0 :conditions
  GROUP BY "model"
  UNION ALL
  SELECT "model" AS model_name, 0 AS nanos, 0 AS fresh, 0 AS answer, 0 AS reused, 0 AS written,
    sum("cache_write_1h_tokens") AS kept_long, sum("web_searches") AS searches
  FROM tma1_llm_calls
  WHERE "cost_usd" > 0 AND ("cache_write_1h_tokens" > 0 OR "web_searches" > 0) :conditions
  GROUP BY "model"
) AS parts
GROUP BY model_name
ORDER BY model_name NULLS LAST;

-- name: titles
SELECT "session_id", "agent_source", "title", "project_root", "branch"
FROM tma1_sessions
WHERE "session_id" IN (:sessions)
ORDER BY "ts", "session_id";

-- Panels that SQLite answers much sooner in a form of its own, from sql/schema/indexes.sql. Each has
-- the rows of the statement of sql/panels/ that it is named after, and uses the same parts.

-- name: tools/by_name
SELECT coalesce("tool_name", '') AS tool, min("kind") AS category, count(*) AS tool_calls,
  count(*) FILTER (WHERE "outcome" = 'ok') AS succeeded,
  count(*) FILTER (WHERE "outcome" = 'failed') AS failures,
  sum("duration_ms") * 1.0 / count("duration_ms") AS latency, count("duration_ms") AS timed_calls,
  sum("duration_ms") AS timed_ms, nearest_rank("duration_ms", 50) AS p50,
  nearest_rank("duration_ms", 95) AS p95
FROM tma1_tool_calls
WHERE true :tool_filter
GROUP BY "tool_name"
ORDER BY tool_calls DESC, tool;

-- name: tools/trend
-- The index gives each tool's quarter hours in order, which leaves few rows to sort.
SELECT :bucket AS at_ms, sum(made) AS tool_calls, sum(passed) AS succeeded, sum(failed) AS failures
FROM (
  SELECT CAST("ts" AS BIGINT) / :slot_ms AS slot, "ts", count(*) AS made,
    count(*) FILTER (WHERE "outcome" = 'ok') AS passed,
    count(*) FILTER (WHERE "outcome" = 'failed') AS failed
  FROM tma1_tool_calls
  WHERE true :tool_filter
  GROUP BY "tool_name", slot
) AS slots
GROUP BY at_ms
ORDER BY at_ms;

-- name: tools/failures
-- In this and the next three, an index ranks the rows, and only the first few are read whole.
SELECT CAST("ts" AS BIGINT) AS at_ms, "session_id", "tool_name" AS tool, "command", "files",
  "exit_code", "error_signature" AS reason,
  (SELECT count(*) FROM tma1_tool_calls WHERE "outcome" = 'failed' :tool_filter) AS total
FROM tma1_tool_calls
WHERE "outcome" = 'failed' :tool_filter
ORDER BY "ts" DESC, "tool_use_id"
LIMIT 20;

-- name: tools/slow
WITH slow AS (
  SELECT tools._rowid_ AS slow_row, "duration_ms" AS slow_ms, mean_ms
  FROM (
    SELECT "tool_name" AS tool_key, avg("duration_ms") AS mean_ms
    FROM tma1_tool_calls WHERE true :tool_filter GROUP BY tool_key
  ) AS means
  CROSS JOIN tma1_tool_calls AS tools ON tool_key = "tool_name"
  WHERE "duration_ms" > 3 * mean_ms AND "duration_ms" > 1000 :tool_filter
)
SELECT CAST("ts" AS BIGINT) AS at_ms, "session_id", "tool_name" AS tool, "command", "files",
  "duration_ms", "duration_ms" / mean_ms AS times_mean, (SELECT count(*) FROM slow) AS total
FROM slow CROSS JOIN tma1_tool_calls AS tools ON tools._rowid_ = slow_row
WHERE slow_ms IN (SELECT slow_ms FROM slow ORDER BY slow_ms DESC LIMIT 20)
ORDER BY "duration_ms" DESC, "tool_use_id"
LIMIT 20;

-- name: calls/dearest
SELECT :call_row
FROM :calls
WHERE :is_request AND "ts" IN (
  SELECT "ts" FROM (SELECT "ts" FROM :calls WHERE :by <> 'tokens' AND :is_request
    ORDER BY coalesce("cost_usd", 0) DESC, "ts" DESC LIMIT 10)
  UNION ALL
  SELECT "ts" FROM (SELECT "ts" FROM :calls WHERE :by = 'tokens' AND :is_request
    ORDER BY :weight DESC, "ts" DESC LIMIT 10))
ORDER BY :weight DESC, "ts" DESC, "call_id"
LIMIT 10;

-- name: calls/outliers
WITH dear AS (
  SELECT "ts" AS dear_ms, cost_nanos AS dear_nanos, mean_cost
  FROM (SELECT avg("cost_usd") AS mean_cost FROM :calls WHERE :is_request) AS means
  CROSS JOIN :calls
  WHERE "cost_usd" > 3 * mean_cost AND "cost_usd" > 0.01 AND :is_request
)
SELECT :call_row, "cost_usd" / mean_cost AS times_mean, total
FROM (SELECT min(mean_cost) AS mean_cost, count(*) AS total FROM dear) AS means
CROSS JOIN :calls
WHERE "ts" IN (SELECT dear_ms FROM dear ORDER BY dear_nanos DESC, dear_ms DESC LIMIT 20)
  AND :is_request AND "cost_usd" > 3 * mean_cost AND "cost_usd" > 0.01
ORDER BY cost_nanos DESC, "ts" DESC, "call_id"
LIMIT 20;

-- name: calls/latency_trend
SELECT :bucket AS at_ms, nearest_rank("duration_ms", 50) AS p50,
  nearest_rank("duration_ms", 95) AS p95
FROM tma1_llm_calls
WHERE "calls" > 0 AND "duration_ms" IS NOT NULL :filter
GROUP BY at_ms
ORDER BY at_ms;

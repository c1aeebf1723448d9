-- Tool calls.

-- name: totals
SELECT :outcomes, avg("duration_ms") AS latency FROM tma1_tool_calls WHERE true :tool_filter;

-- name: by_name
-- Calls of the same length are counted together first, since ranking is what takes the time.
SELECT tool, min(first_kind) AS category, sum(tool_calls) AS tool_calls, sum(succeeded) AS succeeded,
  sum(failures) AS failures, sum(timed * "duration_ms") * 1.0 / nullif(sum(timed), 0) AS latency,
  sum(timed) AS timed_calls, sum(timed * "duration_ms") AS timed_ms, :percentiles
FROM (
  SELECT tool, first_kind, tool_calls, succeeded, failures, timed, "duration_ms",
    sum(timed) OVER (PARTITION BY tool ORDER BY "duration_ms" NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS places,
    sum(timed) OVER (PARTITION BY tool ORDER BY "duration_ms" NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS place
  FROM (
    SELECT coalesce("tool_name", '') AS tool, "duration_ms", min("kind") AS first_kind, :outcomes,
      count("duration_ms") AS timed
    FROM tma1_tool_calls
    WHERE true :tool_filter
    GROUP BY tool, "duration_ms"
  ) AS lengths
) AS ranked
GROUP BY tool
ORDER BY 3 DESC, tool;

-- name: distribution
SELECT coalesce("tool_name", '') AS tool, :outcomes
FROM tma1_tool_calls
WHERE true :tool_filter
GROUP BY "tool_name"
ORDER BY tool_calls DESC, tool;

-- name: trend
SELECT :bucket AS at_ms, :outcomes
FROM tma1_tool_calls
WHERE true :tool_filter
GROUP BY at_ms
ORDER BY at_ms;

-- name: failures
SELECT CAST("ts" AS BIGINT) AS at_ms, "session_id", "tool_name" AS tool, "command", "files",
  "exit_code", "error_signature" AS reason, count(*) OVER () AS total
FROM tma1_tool_calls
WHERE "outcome" = 'failed' :tool_filter
ORDER BY "ts" DESC, "tool_use_id"
LIMIT 20;

-- name: slow
SELECT CAST("ts" AS BIGINT) AS at_ms, "session_id", "tool_name" AS tool, "command", "files",
  "duration_ms", "duration_ms" / mean_ms AS times_mean, count(*) OVER () AS total
FROM tma1_tool_calls
JOIN (
  SELECT "tool_name" AS tool_key, avg("duration_ms") AS mean_ms
  FROM tma1_tool_calls
  WHERE "duration_ms" IS NOT NULL :tool_filter
  GROUP BY tool_key
) AS means ON tool_key = "tool_name"
WHERE "duration_ms" > 3 * mean_ms AND "duration_ms" > 1000 :tool_filter
ORDER BY "duration_ms" DESC, "tool_use_id"
LIMIT 20;

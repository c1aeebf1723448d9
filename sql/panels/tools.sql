-- Tool calls.

-- name: totals
SELECT :outcomes, avg("duration_ms") AS latency FROM tma1_tool_calls WHERE true :tool_filter;

-- name: by_name
SELECT tool, min("kind") AS category, :outcomes, avg("duration_ms") AS latency, :percentiles
FROM (
  SELECT tool, "kind", "outcome", "duration_ms",
    count("duration_ms") OVER (PARTITION BY tool) AS places,
    row_number() OVER (PARTITION BY tool ORDER BY "duration_ms" NULLS LAST) AS place
  FROM (SELECT coalesce("tool_name", '') AS tool, "kind", "outcome", "duration_ms"
    FROM tma1_tool_calls WHERE true :tool_filter) AS chosen
) AS ranked
GROUP BY tool
ORDER BY tool_calls DESC, tool;

-- name: distribution
SELECT coalesce("tool_name", '') AS tool, :outcomes
FROM tma1_tool_calls
WHERE true :tool_filter
GROUP BY tool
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
FROM (
  SELECT "ts", "tool_use_id", "session_id", "tool_name", "command", "files", "duration_ms",
    avg("duration_ms") OVER (PARTITION BY "tool_name") AS mean_ms
  FROM tma1_tool_calls
  WHERE "duration_ms" IS NOT NULL :tool_filter
) AS compared
WHERE "duration_ms" > 3 * mean_ms AND "duration_ms" > 1000
ORDER BY "duration_ms" DESC, "tool_use_id"
LIMIT 20;

-- What counts against a budget. In a store that several share, only this daemon's rows do.

-- name: period
-- Every local day begins on a quarter hour, so the rollup is exact.
SELECT "project_root", sum("cost_nanos") AS cost_sum, sum("unpriced_calls") AS unpriced_sum
FROM tma1_usage_15m
WHERE "host" = :host AND "user" = :user AND "ts" >= :from AND "ts" < :before
GROUP BY "project_root";

-- name: sessions
SELECT "project_root", CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS cost_nanos,
  "unpriced_calls", "agent_source", "session_id", "title",
  CAST("last_activity" AS BIGINT) AS last_ms
FROM tma1_sessions
WHERE "host" = :host AND "user" = :user
ORDER BY "last_activity" DESC, "session_id", "agent_source"
LIMIT 200;

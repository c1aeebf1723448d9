-- The parts of a statement that the filter bar decides.

-- name: roots
SELECT DISTINCT "project_root" FROM tma1_usage_15m
UNION
SELECT DISTINCT "project_root" FROM tma1_sessions WHERE "project_root" <> '';

-- name: from
AND "ts" >= :ms;

-- name: active_from
AND "last_activity" >= :ms;

-- name: before
AND "ts" < :ms;

-- name: among
AND :column IN (:values);

-- name: nothing
AND false;

-- name: bucket
(CAST("ts" AS BIGINT) + :offset) / :width * :width - (:offset);

-- name: rollup
tma1_usage_15m;

-- name: rollup_and_edges
(SELECT "ts", "agent_source", "session_id", "model", "project_root", "branch", "host", "user",
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", "cost_nanos", "unpriced_calls", "uncounted_calls"
FROM tma1_usage_15m
WHERE true :conditions :edges) AS usage_rows;

-- name: edge
UNION ALL
SELECT "ts", "agent_source", coalesce("session_id", '') AS edge_session,
  coalesce("model", '') AS edge_model,
  coalesce("project_root", '') AS edge_root, coalesce("branch", '') AS edge_branch,
  coalesce("host", '') AS edge_host, coalesce("user", '') AS edge_user,
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS edge_nanos,
  CASE WHEN "cost_usd" IS NULL THEN 1 ELSE 0 END AS edge_unpriced,
  CASE WHEN "cost_usd" IS NULL AND ("input_tokens" IS NULL OR "output_tokens" IS NULL) THEN 1
  ELSE 0 END AS edge_uncounted
FROM tma1_llm_calls
WHERE "ts" >= :from AND "ts" < :before AND "status" IN ('ok', 'incomplete');

-- name: agent
"agent_source";

-- name: model
"model";

-- name: project
"project_root";

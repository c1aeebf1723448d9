-- The Now page: the latest sessions, then the last thing of each kind that the recent ones did.

-- name: sessions
SELECT "session_id", "agent_source", "title", "project_root", "cwd", "branch", "state",
  CAST("ts" AS BIGINT) AS start_ms, CAST("last_activity" AS BIGINT) AS last_ms, "calls", "cost_usd",
  "unpriced_calls", "failed_tool_calls"
FROM tma1_sessions
WHERE ("title" <> '' OR "calls" > 0 OR "failed_calls" > 0 OR "tool_calls" > 0 OR "state" = 'waiting')
  :conditions
ORDER BY "last_activity" DESC, "session_id"
LIMIT :most;

-- name: calls
-- The main thread's last answered call, and its last failed one.
SELECT "session_id", at_ms, "status", "model", "context_tokens", "context_window", "error",
  "cache_write_tokens", "cache_write_1h_tokens"
FROM (
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, "status", "model", "context_tokens",
    "context_window", "error", "cache_write_tokens", "cache_write_1h_tokens",
    row_number() OVER (PARTITION BY "session_id", "calls" ORDER BY "ts" DESC, "call_id") AS place
  FROM tma1_llm_calls
  WHERE "session_id" IN (:sessions) AND "ts" >= :since AND "purpose" = 'main'
    AND "status" <> 'cancelled'
) AS ranked
WHERE place = 1
ORDER BY at_ms, "session_id", "status";

-- name: tools
-- Each thread's last.
SELECT "session_id", "agent_id", at_ms, "tool_name", "kind", "outcome", "files", "command"
FROM (
  SELECT "session_id", "agent_id", CAST("ts" AS BIGINT) AS at_ms, "tool_name", "kind", "outcome",
    "files", "command",
    row_number() OVER (PARTITION BY "session_id", "agent_id" ORDER BY "ts" DESC, "tool_use_id") AS place
  FROM tma1_tool_calls
  WHERE "session_id" IN (:sessions) AND "ts" >= :since
) AS ranked
WHERE place = 1
ORDER BY at_ms, "session_id", "agent_id";

-- name: events
SELECT "session_id", "agent_id", at_ms, "event_type", "tool_name", "tool_input", "tool_file_path",
  "tool_command_prefix", "metadata"
FROM (
  SELECT "session_id", "agent_id", CAST("ts" AS BIGINT) AS at_ms, "event_type", "tool_name",
    "tool_input", "tool_file_path", "tool_command_prefix", "metadata",
    row_number() OVER (
      PARTITION BY "session_id", "event_type" ORDER BY "ts" DESC, "source_record_id") AS place
  FROM tma1_hook_events
  WHERE "session_id" IN (:sessions) AND "ts" >= :since
    AND "event_type" IN ('PermissionRequest', 'StopFailure', 'UserPromptSubmit')
) AS ranked
WHERE place = 1
ORDER BY at_ms, "session_id", "event_type";

-- Typed prompts, and the work of their sessions.

-- name: project_sessions
SELECT "session_id" FROM tma1_sessions
WHERE true :conditions
ORDER BY "last_activity" DESC, "session_id"
LIMIT :most;

-- name: session
"session_id";

-- name: newest
SELECT "ts", "agent_source", "session_id", "source_record_id", "content"
FROM tma1_messages
WHERE "message_type" = 'user' AND "origin" = 'person' :conditions
ORDER BY "ts" DESC, "source_record_id" DESC
LIMIT :most;

-- name: later
-- Those after the range end the work of the last one within it.
SELECT "ts", "agent_source", "session_id", "source_record_id", substr("content", 1, 400) AS opening
FROM tma1_messages
WHERE "message_type" = 'user' AND "origin" = 'person' AND "ts" >= :from :sessions;

-- name: calls
SELECT "ts", "agent_source", "session_id", "input_tokens", "output_tokens", "cache_read_tokens",
  CAST(round("cost_usd" * 1000000000) AS BIGINT) AS cost_nanos
FROM tma1_llm_calls
WHERE "status" IN ('ok', 'incomplete') AND "ts" >= :from :sessions;

-- name: tools
SELECT "ts", "agent_source", "session_id", "agent_id", "tool_name", "kind", "outcome",
  CASE WHEN "kind" = 'edit' THEN "files" ELSE '' END AS edited
FROM tma1_tool_calls
WHERE "ts" >= :from :sessions
ORDER BY "ts", "tool_use_id";

-- name: titles
SELECT "agent_source", "session_id", "title", "project_root"
FROM tma1_sessions
WHERE true :sessions;

-- What other agents did on this host, as this user.

-- name: newest
-- Each agent's newest sessions. Only prompts and tools count as activity, so that a session which
-- was merely opened or closed is not taken for the latest work.
WITH activity AS (
  SELECT "agent_source", "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_tool_calls
  WHERE "ts" >= :since AND "host" = :host AND "user" = :user :conditions
  UNION ALL
  SELECT "agent_source", "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_messages
  WHERE "ts" >= :since AND "host" = :host AND "user" = :user :conditions
    AND "message_type" = 'user' AND "origin" = 'person'
  UNION ALL
  SELECT "agent_source", "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_hook_events
  WHERE "ts" >= :since AND "host" = :host AND "user" = :user :conditions
    AND "event_type" IN ('UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure')
), sessions AS (
  SELECT "agent_source", "session_id", max(at_ms) AS last_ms
  FROM activity WHERE "agent_source" <> :left_out
  GROUP BY "agent_source", "session_id"
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY "agent_source" ORDER BY last_ms DESC, "session_id")
    AS place
  FROM sessions
)
SELECT "agent_source", "session_id", last_ms
FROM ranked WHERE place <= :limit
ORDER BY last_ms DESC, "session_id";

-- name: tools
SELECT "tool_name", max(CAST("ts" AS BIGINT)) AS last_ms
FROM tma1_tool_calls
WHERE "session_id" = :session AND "tool_name" <> ''
GROUP BY "tool_name"
ORDER BY last_ms DESC, "tool_name"
LIMIT :limit;

-- name: files
-- Each row is a JSON array of paths.
SELECT "files", max(CAST("ts" AS BIGINT)) AS last_ms
FROM tma1_tool_calls
WHERE "session_id" = :session AND "files" <> ''
GROUP BY "files"
ORDER BY last_ms DESC, "files"
LIMIT :limit;

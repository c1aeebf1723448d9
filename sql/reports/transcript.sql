-- One session's conversation.

-- name: candidates
-- The sessions whose id starts with :start: an exact one first, then the newest.
SELECT "session_id", "agent_source", "title", "cwd", CAST("last_activity" AS BIGINT) AS last_ms,
  CASE WHEN "session_id" = :start THEN 0 ELSE 1 END AS distance
FROM tma1_sessions
WHERE starts_with("session_id", :start)
ORDER BY distance, last_ms DESC, "session_id"
LIMIT :limit;

-- name: messages
-- Newest first. Within one millisecond, blocks follow the order of a turn.
SELECT CAST("ts" AS BIGINT) AS at_ms, "role", "message_type",
  substr("content", 1, :chars) AS opening, "model", "tool_name", "tool_use_id", "agent_id",
  CASE "message_type" WHEN 'user' THEN 0 WHEN 'thinking' THEN 1 WHEN 'assistant' THEN 2
    WHEN 'tool_use' THEN 3 ELSE 4 END AS step, "source_record_id"
FROM tma1_messages
WHERE "session_id" = :session AND "content" <> '' AND "message_type" <> 'usage' :conditions
ORDER BY "ts" DESC, step DESC, "source_record_id" DESC
LIMIT :limit OFFSET :offset;

-- name: of_type
AND "message_type" = :type;

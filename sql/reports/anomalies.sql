-- The emit log. A row on the channel 'dashboard' was shown to the user and not said to the agent.

-- name: latest
SELECT "kind", "severity", "channel", "evidence", "suggestion", "related_files", "session_id",
  "agent_source", "project", "first_emitted_at", "ts"
FROM tma1_anomaly_emits
WHERE "ts" >= :from AND (:session_id = '' OR "session_id" = :session_id)
ORDER BY "ts" DESC, "source_record_id" DESC LIMIT :limit;

-- name: said
SELECT "ts", "kind", "session_id", "related_files"
FROM tma1_anomaly_emits
WHERE "ts" >= :from AND "channel" <> 'dashboard'
ORDER BY "ts" DESC, "source_record_id" DESC LIMIT :limit;

-- name: next_tools
SELECT "kind", "files", "command", "cwd"
FROM tma1_tool_calls
WHERE "session_id" = :session_id AND "ts" > :after
ORDER BY "ts", "tool_use_id" LIMIT :limit;

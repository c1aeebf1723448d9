-- One stretch of history for `tma1 replay`. Each row starts with its time, agent, session and thread.

-- name: tools
SELECT "ts", "agent_source", "session_id", "agent_id", "tool_use_id", "tool_name", "kind", "cwd",
  "project_root", "files", "command", "outcome", "exit_code", "duration_ms", "result_bytes",
  "error_signature", "failed_tests", "error_places", "verdict"
FROM tma1_tool_calls
WHERE "ts" >= :from AND "ts" < :before AND "host" = :host AND "user" = :user
ORDER BY "ts", "tool_use_id";

-- name: calls
SELECT "ts", "agent_source", "session_id", "agent_id", "project_root", "context_tokens",
  "context_window", "status"
FROM tma1_llm_calls
WHERE "ts" >= :from AND "ts" < :before AND "host" = :host AND "user" = :user
  AND "purpose" = 'main' AND ("context_tokens" > 0 OR "status" = 'cancelled')
ORDER BY "ts", "call_id";

-- name: messages
SELECT "ts", "agent_source", "session_id", "agent_id", "message_type", "origin"
FROM tma1_messages
WHERE "ts" >= :from AND "ts" < :before AND "host" = :host AND "user" = :user AND "agent_id" = ''
  AND ("message_type" IN ('assistant', 'tool_use') OR "origin" = 'person')
ORDER BY "ts" DESC, "message_type" DESC;

-- name: hooks
SELECT "ts", "agent_source", "session_id", "agent_id", "event_type"
FROM tma1_hook_events
WHERE "ts" >= :from AND "ts" < :before AND "host" = :host AND "user" = :user
  AND "event_type" IN ('UserPromptSubmit', 'Stop', 'Interrupt')
ORDER BY "ts", "source_record_id";

-- name: changes
SELECT "ts", '' AS "agent_source", '' AS "session_id", '' AS "agent_id", "file_path"
FROM tma1_external_changes
WHERE "ts" >= :from AND "ts" < :before AND "host" = :host AND "user" = :user
  AND "attribution" <> 'agent' AND "change_type" IN ('file_added', 'file_modified')
ORDER BY "ts", "file_path";

-- name: next
SELECT "ts" FROM tma1_tool_calls
WHERE "ts" >= :before AND "host" = :host AND "user" = :user
ORDER BY "ts" LIMIT 1;

-- name: insert
INSERT INTO tma1_messages (
  "ts", "role", "message_type", "source_record_id", "session_id", "content", "model", "tool_name",
  "tool_use_id", "input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens",
  "reasoning_tokens", "duration_ms", "agent_source", "agent_id", "origin", "host", "user"
) VALUES (
  :ts, :role, :message_type, :source_record_id, :session_id, :content, :model, :tool_name,
  :tool_use_id, :input_tokens, :output_tokens, :cache_read_tokens, :cache_creation_tokens,
  :reasoning_tokens, :duration_ms, :agent_source, :agent_id, :origin, :host, :user
);

-- name: delete
DELETE FROM tma1_messages
WHERE "role" = :first_key AND "ts" IN (:times) AND "source_record_id" IN (:ids);

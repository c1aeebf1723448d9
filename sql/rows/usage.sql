-- name: insert
INSERT INTO tma1_usage_15m (
  "ts", "agent_source", "row_id", "session_id", "model", "project_root", "branch", "host", "user",
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", "cost_nanos", "unpriced_calls"
) VALUES (
  :ts, :agent_source, :row_id, :session_id, :model, :project_root, :branch, :host, :user, :calls,
  :input_tokens, :output_tokens, :reasoning_tokens, :cache_read_tokens, :cache_write_tokens,
  :cost_nanos, :unpriced_calls
);

-- name: delete
DELETE FROM tma1_usage_15m
WHERE ("ts" = :ts
  AND "agent_source" = :agent_source
  AND "row_id" = :row_id);

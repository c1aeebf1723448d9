-- name: insert
INSERT INTO tma1_usage_15m (
  "ts", "agent_source", "row_id", "session_id", "model", "project_root", "branch", "host", "user",
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", "cost_nanos", "unpriced_calls", "uncounted_calls"
) VALUES (
  :ts, :agent_source, :row_id, :session_id, :model, :project_root, :branch, :host, :user, :calls,
  :input_tokens, :output_tokens, :reasoning_tokens, :cache_read_tokens, :cache_write_tokens,
  :cost_nanos, :unpriced_calls, :uncounted_calls
);

-- name: delete
DELETE FROM tma1_usage_15m
WHERE "agent_source" = :first_key AND "ts" IN (:times) AND "row_id" IN (:ids);

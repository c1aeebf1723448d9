-- name: insert
INSERT INTO tma1_sessions (
  "ts", "agent_source", "session_id", "parent_session_id", "title", "cwd", "project",
  "project_root", "branch", "state", "last_activity", "calls", "input_tokens", "output_tokens",
  "reasoning_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd", "unpriced_calls",
  "uncounted_calls", "failed_calls", "tool_calls", "failed_tool_calls", "host", "user"
) VALUES (
  :ts, :agent_source, :session_id, :parent_session_id, :title, :cwd, :project, :project_root,
  :branch, :state, :last_activity, :calls, :input_tokens, :output_tokens, :reasoning_tokens,
  :cache_read_tokens, :cache_write_tokens, :cost_usd, :unpriced_calls, :uncounted_calls,
  :failed_calls, :tool_calls, :failed_tool_calls, :host, :user
);

-- name: delete
DELETE FROM tma1_sessions
WHERE "agent_source" = :first_key AND "ts" IN (:times) AND "session_id" IN (:ids);

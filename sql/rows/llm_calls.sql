-- name: insert
INSERT INTO tma1_llm_calls (
  "ts", "agent_source", "call_id", "request_id", "session_id", "agent_id", "model", "project",
  "project_root", "branch", "purpose", "status", "http_status", "error", "calls", "input_tokens",
  "output_tokens", "reasoning_tokens", "cache_read_tokens", "cache_write_tokens",
  "cache_write_1h_tokens", "web_searches", "speed", "us_only", "context_tokens", "context_window",
  "cost_usd", "cost_source", "duration_ms", "ttft_ms", "source", "match_key", "match_class",
  "host", "user"
) VALUES (
  :ts, :agent_source, :call_id, :request_id, :session_id, :agent_id, :model, :project,
  :project_root, :branch, :purpose, :status, :http_status, :error, :calls, :input_tokens,
  :output_tokens, :reasoning_tokens, :cache_read_tokens, :cache_write_tokens,
  :cache_write_1h_tokens, :web_searches, :speed, :us_only, :context_tokens, :context_window,
  :cost_usd, :cost_source, :duration_ms, :ttft_ms, :source, :match_key, :match_class, :host, :user
);

-- name: delete
DELETE FROM tma1_llm_calls
WHERE "agent_source" = :first_key AND "ts" IN (:times) AND "call_id" IN (:ids);

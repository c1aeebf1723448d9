-- What a new ledger takes back from a store that an earlier one filled. Pages follow "ts", then
-- the id.

-- name: sessions
SELECT CAST("ts" AS BIGINT) AS time_ms, "session_id", "agent_source", "parent_session_id", "title",
  "cwd", "branch", CAST("last_activity" AS BIGINT) AS last_ms
FROM tma1_sessions
WHERE "host" = :host AND "user" = :user
  AND "ts" >= :after_ms AND (CAST("ts" AS BIGINT) > :after_ms OR "session_id" > :after_id)
ORDER BY time_ms, "session_id" LIMIT :page_rows;

-- name: calls
SELECT CAST("ts" AS BIGINT) AS time_ms, "call_id", "agent_source", "request_id", "session_id",
  "agent_id", "model", "project_root", "branch", "purpose", "status", "http_status", "error",
  "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens", "cache_write_tokens",
  "cache_write_1h_tokens", "web_searches", "speed", "us_only", "context_tokens", "context_window",
  "cost_usd", "cost_source", "duration_ms", "ttft_ms", "source", "match_key", "match_class"
FROM tma1_llm_calls
WHERE "host" = :host AND "user" = :user
  AND "ts" >= :after_ms AND (CAST("ts" AS BIGINT) > :after_ms OR "call_id" > :after_id)
ORDER BY time_ms, "call_id" LIMIT :page_rows;

-- name: clear_sessions
-- Once the ledger holds them all, these three make way for its own rows.
DELETE FROM tma1_sessions WHERE "host" = :host AND "user" = :user;

-- name: clear_calls
DELETE FROM tma1_llm_calls WHERE "host" = :host AND "user" = :user;

-- name: clear_usage
DELETE FROM tma1_usage_15m WHERE "host" = :host AND "user" = :user;

-- The waste report reads whole sessions, some at a time, since a conversation and what it carries
-- may have begun before the range.

-- name: spent
SELECT "agent_source" || '' AS agent, "session_id", sum("cost_nanos") AS cost_sum,
  sum("unpriced_calls") AS unpriced_sum, sum("calls") AS calls_sum
FROM :source
WHERE true :conditions
GROUP BY agent, "session_id";

-- name: calls
SELECT "agent_source", "session_id", "ts", "agent_id", "purpose", "model", "input_tokens",
  "output_tokens", "reasoning_tokens", "cache_read_tokens", "cache_write_tokens",
  "cache_write_1h_tokens", "web_searches", "speed", "us_only", "context_tokens", "cost_usd",
  CASE WHEN true :selected THEN 1 ELSE 0 END AS is_selected
FROM tma1_llm_calls
WHERE "session_id" IN (:sessions) AND "calls" > 0;

-- name: tools
SELECT "agent_source", "session_id", "ts", "agent_id", "tool_use_id", "tool_name", "kind", "files",
  "command", "outcome", "verdict", "error_signature", "duration_ms", "result_bytes"
FROM tma1_tool_calls
WHERE "session_id" IN (:sessions);

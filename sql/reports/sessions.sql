-- The list of sessions.

-- name: rows
SELECT "ts", "last_activity", "agent_source", "session_id", "parent_session_id", "title", "cwd",
  "project_root", "branch", "state", "calls", "input_tokens", "output_tokens", "reasoning_tokens",
  "cache_read_tokens", "cache_write_tokens", "cost_usd", "unpriced_calls", "failed_calls",
  "tool_calls", "failed_tool_calls"
FROM tma1_sessions
WHERE true :conditions;

-- name: id_starts
-- Some agents' ids are stored behind a prefix, which need not be typed.
AND (substr("session_id", 1, length(:id)) = :id
  OR ("agent_source" IN ('copilot_cli', 'openclaw') AND instr("session_id", ':' || :id) > 0));

-- name: related
AND ("session_id" = :parent OR "parent_session_id" = :id);

-- name: on_branch
AND "branch" = :branch;

-- name: working
-- The sessions that made a call which the filter selects.
SELECT DISTINCT "agent_source", "session_id" FROM :source WHERE true :conditions;

-- name: subagents
SELECT DISTINCT "agent_source", "session_id", "agent_id"
FROM tma1_llm_calls
WHERE "agent_id" <> '' :conditions;

-- name: since_earliest
-- GreptimeDB compares a timestamp with a number only in the outermost WHERE.
AND "ts" >= (SELECT min("ts") FROM tma1_sessions WHERE CAST("last_activity" AS BIGINT) >= :from);

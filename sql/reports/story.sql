-- One session from start to end. Texts are cut by the store, so that an outline stays small.

-- name: of_session
"session_id" = :id AND "agent_source" = :agent;

-- name: only_tool
AND "tool_use_id" = :step;

-- name: only_row
AND ("source_record_id" = :step OR "tool_use_id" = :step);

-- name: newest
ORDER BY "ts" DESC LIMIT :count;

-- name: calls
SELECT "ts", "call_id", "agent_id", "model", "purpose", "status", "error", "calls", "input_tokens",
  "output_tokens", "reasoning_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd",
  "cache_write_1h_tokens", "web_searches", "speed", "us_only", "context_tokens", "context_window",
  "duration_ms", "ttft_ms"
FROM tma1_llm_calls
WHERE :session;

-- name: tools
SELECT "ts", "tool_use_id", "agent_id", "tool_name", "kind", "files",
  substr("command", 1, :line) AS command_head, "outcome", "exit_code", "duration_ms",
  "result_bytes", "error_signature", "lines_added", "lines_removed",
  substr("patch", 1, :body) AS patch_head
FROM tma1_tool_calls
WHERE :session :only :newest;

-- name: messages
SELECT "ts", "source_record_id", "agent_id", "message_type", "origin", "tool_name", "tool_use_id",
  length("content") AS content_length,
  substr("content", 1, CASE WHEN "message_type" = 'assistant' OR "origin" = 'person'
    THEN :prose ELSE :line END) AS content_head
FROM tma1_messages
WHERE :session :only AND "message_type" <> 'usage'
  AND ("message_type" <> 'tool_result' OR :body > 0) :newest;

-- name: events
SELECT "ts", "source_record_id", "agent_id", "event_type", "agent_type", "tool_name",
  coalesce("tool_command_prefix", "tool_file_path", "message") AS subject, "injected"
FROM tma1_hook_events
WHERE :session :only AND ("injected" <> '' OR "event_type" IN ('SessionStart', 'SessionEnd',
  'PreCompact', 'PostCompact', 'PermissionRequest', 'PermissionDenied', 'Notification',
  'Interrupt', 'StopFailure', 'SubagentStart', 'SubagentStop', 'TaskCreated', 'TaskCompleted')) :newest;

-- name: hook_texts
-- Stands in for the messages of a session that is known from its hooks alone.
SELECT "ts", "source_record_id", "agent_id", "event_type", "tool_use_id",
  substr("tool_input", 1, :line) AS input_head, substr("tool_result", 1, :body) AS result_head,
  CASE WHEN "tool_use_id" <> '' THEN '' ELSE "metadata" END AS other_members
FROM tma1_hook_events
WHERE :session :only AND "event_type" IN ('UserPromptSubmit', 'Stop', 'PreToolUse', 'PostToolUse',
  'PostToolUseFailure') :newest;

-- name: matches
-- The engines share no function that finds a substring, but taking it out changes the text.
SELECT CASE WHEN "tool_use_id" <> '' THEN "tool_use_id" ELSE "source_record_id" END AS step
FROM tma1_messages
WHERE :session AND replace(lower("content"), lower(:text), '') <> lower("content");

-- The edits behind lines and commits. A fork's copy of an edit has the edit's own id, so it adds no
-- row.

-- name: edits
-- The latest, oldest first.
SELECT at_ms, "tool_use_id", "agent_source", "session_id", "agent_id", "tool_name", "cwd",
  "project_root", "files", changed, "patch"
FROM (
  SELECT CAST("ts" AS BIGINT) AS at_ms, "tool_use_id", "agent_source", "session_id", "agent_id",
    "tool_name", "cwd", "project_root", "files", "lines_added" + "lines_removed" AS changed, "patch"
  FROM tma1_tool_calls
  WHERE "kind" = 'edit' AND "outcome" = 'ok' :conditions
  ORDER BY "ts" DESC, "tool_use_id" DESC
  LIMIT :most
) AS latest
ORDER BY at_ms, "tool_use_id";

-- name: of_file
AND (false :endings);

-- name: or_ending
-- :ending is the end of a JSON string, with its quote.
OR instr("files", :ending) > 0;

-- name: prompts
SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, substr("content", 1, 2000) AS prompt
FROM tma1_messages
WHERE "session_id" IN (:sessions) AND "role" = 'user' AND "message_type" = 'user'
  AND "origin" = 'person'
ORDER BY "ts", "source_record_id";

-- name: titles
SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, "title"
FROM tma1_sessions
WHERE "session_id" IN (:sessions)
ORDER BY "ts", "agent_source";

-- name: subagents
SELECT "session_id", min(CAST("ts" AS BIGINT)) AS first_ms, "agent_id"
FROM tma1_llm_calls
WHERE "session_id" IN (:sessions) AND "agent_id" <> ''
GROUP BY "session_id", "agent_id";

-- name: calls
-- From here on, for commits. The measures are those of the usage report, in its order.
SELECT CAST("ts" AS BIGINT) AS at_ms, "agent_source" || "call_id" AS call_key,
  "project_root", "session_id", "agent_id", "agent_source",
  "calls", "input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens",
  "cache_write_tokens", CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS nanos,
  CASE WHEN "cost_usd" IS NULL THEN 1 ELSE 0 END AS unpriced,
  CASE WHEN "cost_usd" IS NULL AND ("input_tokens" IS NULL OR "output_tokens" IS NULL) THEN 1
  ELSE 0 END AS uncounted
FROM tma1_llm_calls
WHERE "status" IN ('ok', 'incomplete') :conditions
ORDER BY "ts", call_key
LIMIT :most;

-- name: later_calls
AND "ts" >= :ms AND ("ts" > :ms OR "agent_source" || "call_id" > :key);

-- name: earlier_edits
AND "ts" <= :ms AND ("ts" < :ms OR "tool_use_id" < :key);

-- name: turns
SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms
FROM tma1_messages
WHERE "role" = 'user' AND "message_type" = 'user' AND "origin" = 'person' :conditions
ORDER BY "ts";

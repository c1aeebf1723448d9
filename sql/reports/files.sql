-- The Files page. A fork's copy of an edit has the edit's own id, so it adds no row.

-- name: edited
-- The latest edits, summed for each session and list of files. :part is as JSON writes it.
SELECT "files", "project_root", "session_id", count(*) AS edits, max(at_ms) AS last_ms
FROM (
  SELECT "files", "project_root", "session_id", CAST("ts" AS BIGINT) AS at_ms
  FROM tma1_tool_calls
  WHERE "kind" = 'edit' AND "outcome" = 'ok' AND instr(lower("files"), lower(:part)) > 0 :conditions
  ORDER BY "ts" DESC, "tool_use_id"
  LIMIT :most
) AS latest
GROUP BY "files", "project_root", "session_id"
ORDER BY last_ms DESC, "files", "session_id";

-- name: edits
-- :path is a JSON string, with its quotes.
SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, "tool_use_id", "tool_name", "project_root",
  "files", "lines_added", "lines_removed", "patch"
FROM tma1_tool_calls
WHERE "kind" = 'edit' AND "outcome" = 'ok' AND instr("files", :path) > 0 :conditions
ORDER BY "ts" DESC, "tool_use_id"
LIMIT :most;

-- name: prompts
SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, substr("content", 1, 600) AS prompt
FROM tma1_messages
WHERE "session_id" IN (:sessions) AND "role" = 'user' AND "message_type" = 'user'
  AND "origin" = 'person'
ORDER BY "ts", "source_record_id";

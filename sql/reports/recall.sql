-- What search, peers and transcripts share.

-- name: scope
-- The sessions that started in a project or called a tool there, newest first.
SELECT "session_id", max(at_ms) AS newest_ms
FROM (
  SELECT "session_id", CAST("last_activity" AS BIGINT) AS at_ms
  FROM tma1_sessions WHERE "last_activity" >= :since :conditions
  UNION ALL
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms
  FROM tma1_tool_calls WHERE "ts" >= :since :conditions
) AS places
GROUP BY "session_id"
ORDER BY newest_ms DESC, "session_id"
LIMIT :limit;

-- name: under
-- Histories are copied between machines, so a folder may be a Windows path.
AND (starts_with(replace("cwd", '\', '/') || '/', :project || '/')
  OR starts_with(replace("project_root", '\', '/') || '/', :project || '/'));

-- name: named
AND (instr(replace("cwd", '\', '/'), '/' || :project) > 0
  OR instr(replace("project_root", '\', '/'), '/' || :project) > 0);

-- name: among
AND "session_id" IN (:ids);

-- name: of_agent
AND "agent_source" = :agent;

-- name: facts
SELECT "session_id", "agent_source", "title", "cwd", "project", "project_root",
  CAST("ts" AS BIGINT) AS started_ms, CAST("last_activity" AS BIGINT) AS last_ms,
  "tool_calls", "input_tokens", "output_tokens"
FROM tma1_sessions
WHERE "session_id" IN (:ids)
ORDER BY last_ms DESC, "session_id", "agent_source";

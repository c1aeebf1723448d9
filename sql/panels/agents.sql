-- Which agents have data, and their sessions.

-- name: present
-- The filter bar does not apply: a view stays while a range of it is empty.
-- Without the || '', GreptimeDB splits a group that it is also asked to order by a key column.
SELECT "agent_source" || '' AS agent, count(*) AS sessions, min(CAST("ts" AS BIGINT)) AS first_ms,
  max(CAST("last_activity" AS BIGINT)) AS last_ms
FROM tma1_sessions
GROUP BY agent
ORDER BY agent;

-- name: tracing
SELECT agent, count(*) AS span_names
FROM (
  SELECT :sender AS agent
  FROM (SELECT "service_name" AS service, '' AS scope, "span_name" AS item
    FROM :operations_table) AS named
) AS sent
GROUP BY agent
ORDER BY agent;

-- name: sessions
SELECT count(*) AS sessions,
  avg(CAST("last_activity" AS BIGINT) - CAST("ts" AS BIGINT)) AS session_length
FROM tma1_sessions
WHERE ("calls" > 0 OR "tool_calls" > 0) :session_filter;

-- name: titles
SELECT "session_id", "agent_source", "title", "project"
FROM tma1_sessions
WHERE "session_id" IN (:ids)
ORDER BY "session_id", "agent_source";

-- Search. Each :in_* parameter is a condition that says where the term is held.

-- name: sessions
-- The sessions with the newest hits. A title counts from the session's start.
SELECT "session_id", max(at_ms) AS newest_ms
FROM (
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_messages
  WHERE "ts" >= :from AND "ts" < :before :conditions AND :in_content
  UNION ALL
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_tool_calls
  WHERE "ts" >= :from AND "ts" < :before :conditions AND :in_call
  UNION ALL
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms FROM tma1_sessions
  WHERE "ts" >= :titles_from AND "ts" < :before AND "last_activity" >= :since :conditions
    AND :in_title
) AS hits
GROUP BY "session_id"
ORDER BY newest_ms DESC, "session_id"
LIMIT :limit;

-- name: snippets
-- Each session's newest hits, and how many it has. A tool call is one hit, also when its input is
-- a message too. A title, which is often the first prompt, is a hit only where there is no other.
WITH hits AS (
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, "role", "message_type", "tool_name",
    "content", 2 AS preference,
    CASE WHEN "message_type" = 'tool_use' AND "tool_use_id" <> '' THEN "tool_use_id"
      ELSE "source_record_id" END AS hit_id
  FROM tma1_messages
  WHERE "ts" >= :since AND "session_id" IN (:ids) AND :in_content
  UNION ALL
  SELECT "session_id", CAST("ts" AS BIGINT) AS at_ms, 'assistant' AS "role",
    'tool_use' AS "message_type", "tool_name",
    CASE WHEN :in_command THEN "command"
      ELSE replace(replace(replace("files", '["', ''), '"]', ''), '","', ' ') END AS "content",
    1 AS preference, "tool_use_id" AS hit_id
  FROM tma1_tool_calls
  WHERE "ts" >= :since AND "session_id" IN (:ids) AND (:in_command OR :in_files)
), copies AS (
  SELECT *, row_number() OVER (PARTITION BY "session_id", hit_id ORDER BY preference, at_ms)
    AS copy_number
  FROM hits
), ranked AS (
  SELECT *, count(*) OVER (PARTITION BY "session_id") AS hit_count,
    row_number() OVER (PARTITION BY "session_id" ORDER BY at_ms DESC, hit_id) AS place
  FROM copies WHERE copy_number = 1
)
SELECT "session_id", hit_count, at_ms, "role", "message_type", "tool_name", "content"
FROM ranked WHERE place <= :limit
ORDER BY "session_id", place;

-- name: no_search
-- An agent's own search would always be the newest hit of its term. It is a tool call, or a line
-- of a script that calls tools.
coalesce("tool_name", '') NOT LIKE '%search_sessions'
  AND ("message_type" <> 'tool_use' OR instr("content", '__search_sessions(') = 0);

-- name: words
matches_term(lower(:column), lower(:term));

-- name: substring
instr(lower(:column), lower(:term)) > 0;

-- name: same_case
instr(:column, :term) > 0;

-- name: both
(:first AND :second);

-- name: either
(:first OR :second);

-- name: or_in_input
(:first OR (:second AND "message_type" = 'tool_use'));

-- name: as_filter
-- SQLite then starts from the rows in scope, and not from all that hold the term.
CASE WHEN :condition THEN true ELSE false END;

-- name: content
-- From here on, the columns that are searched.
"content";

-- name: unindexed_content
-- Keeps GreptimeDB from using its full-text index, as in search/greptime.sql.
"content" || '';

-- name: command
"command";

-- name: files
"files";

-- name: title
"title";

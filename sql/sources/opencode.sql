-- OpenCode's opencode.db, whose rows are updated in place.
--
-- No index has `time_updated`, so summing it reads the rows themselves. That is done only for the
-- sessions within a day of the latest: a prompt touches its session. For the rest, the count of
-- rows, which an index gives, shows an import.
--
-- A row can change twice in a millisecond, so for a minute its length is part of its version.
--
-- The statements for messages and for parts differ only in their table: change them together. Their
-- names are hashed into the marks of what has been read, so a new name reads every row again.

-- name: sessions
SELECT id AS key, title AS version FROM session;

-- name: sessions_by_messages
SELECT id AS key,
  CASE WHEN time_updated >= (
      SELECT min(max(time_updated), strftime('%s') * 1000) - 86400000 FROM session)
    THEN (SELECT count(*) || ' ' || sum(time_updated) || ' '
        || total(CASE WHEN time_updated > strftime('%s') * 1000 - 60000 THEN length(data) END)
      FROM message WHERE session_id = s.id)
    ELSE (SELECT count(*) FROM message WHERE session_id = s.id)
  END AS version
FROM session AS s ORDER BY time_updated DESC;

-- name: messages
SELECT id AS key, time_updated || ' '
  || CASE WHEN time_updated > strftime('%s') * 1000 - 60000 THEN length(data) ELSE '' END AS version
FROM message WHERE session_id = ?1;

-- name: sessions_by_parts
SELECT id AS key,
  CASE WHEN time_updated >= (
      SELECT min(max(time_updated), strftime('%s') * 1000) - 86400000 FROM session)
    THEN (SELECT count(*) || ' ' || sum(time_updated) || ' '
        || total(CASE WHEN time_updated > strftime('%s') * 1000 - 60000 THEN length(data) END)
      FROM part WHERE session_id = s.id)
    ELSE (SELECT count(*) FROM part WHERE session_id = s.id)
  END AS version
FROM session AS s ORDER BY time_updated DESC;

-- name: parts
SELECT id AS key, time_updated || ' '
  || CASE WHEN time_updated > strftime('%s') * 1000 - 60000 THEN length(data) ELSE '' END AS version
FROM part WHERE session_id = ?1;

-- name: session
SELECT parent_id, directory, title, time_created, version FROM session WHERE id = ?1;

-- name: message
SELECT data FROM message WHERE id = ?1;

-- name: part
SELECT message_id, data FROM part WHERE id = ?1;

-- name: stepless
-- Has a row if the message has parts, and none of them marks the start of a request.
SELECT 1 FROM part WHERE message_id = ?1
GROUP BY message_id HAVING max(instr(data, '"step-start"')) = 0;

-- Goose's sessions.db. A session exists from the moment its window opens.

-- name: sessions
SELECT id AS key,
  printf('%s %s %s', updated_at, accumulated_input_tokens, accumulated_output_tokens) AS version
FROM sessions AS s
WHERE accumulated_input_tokens > 0 OR EXISTS (SELECT 1 FROM messages WHERE session_id = s.id);

-- name: plain_sessions
SELECT id AS key, (SELECT max(rowid) FROM messages WHERE session_id = s.id) AS version
FROM sessions AS s WHERE version IS NOT NULL;

-- name: session
SELECT * FROM sessions WHERE id = ?1;

-- name: sessions_by_calls
SELECT session_id AS key, max(rowid) AS version FROM usage_ledger GROUP BY session_id;

-- name: calls
SELECT *, rowid AS key, created_timestamp AS version FROM usage_ledger WHERE session_id = ?1;

-- name: sessions_by_replies
SELECT id AS key, (SELECT max(rowid) FROM messages WHERE session_id = s.id) AS version
FROM sessions AS s;

-- name: sessions_by_messages
SELECT id AS key, (SELECT max(rowid) FROM messages WHERE session_id = s.id) AS version
FROM sessions AS s ORDER BY rowid DESC;

-- name: messages
-- `place` orders the messages of one second.
SELECT rowid AS key, created_timestamp AS version,
  row_number() OVER (PARTITION BY created_timestamp ORDER BY rowid) - 1 AS place
FROM messages WHERE session_id = ?1 ORDER BY rowid;

-- name: message
SELECT * FROM messages WHERE rowid = CAST(?1 AS INTEGER);

-- name: find
SELECT body FROM tools WHERE tool_id = ? AND agent_source = ?;

-- name: put
INSERT INTO tools (tool_id, agent_source, body, session_key, text_ms)
VALUES (?, ?, ?, ?, nullif(?, 0))
ON CONFLICT DO UPDATE
SET body = excluded.body, session_key = excluded.session_key, text_ms = excluded.text_ms;

-- name: of_session
SELECT body FROM tools WHERE session_key = ?;

-- name: after
SELECT body, rowid FROM tools WHERE rowid > ? ORDER BY rowid LIMIT ?;

-- name: expired
SELECT body FROM tools WHERE text_ms < ? LIMIT ?;

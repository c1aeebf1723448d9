-- name: find
SELECT body FROM sessions WHERE session_id = ? AND agent_source = ?;

-- name: put
INSERT INTO sessions (session_id, agent_source, body, last_ms) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET body = excluded.body, last_ms = excluded.last_ms;

-- name: after
SELECT body, rowid FROM sessions WHERE rowid > ? ORDER BY rowid LIMIT ?;

-- name: find_usage
SELECT body FROM usage WHERE row_id = ?;

-- name: put_usage
INSERT INTO usage (row_id, body) VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body;

-- name: delete_usage
DELETE FROM usage WHERE row_id = ?;

-- name: find_folder
SELECT root FROM folders WHERE path = ?;

-- name: put_folder
INSERT INTO folders (path, root) VALUES (?, ?)
ON CONFLICT DO UPDATE SET root = excluded.root WHERE root <> excluded.root;

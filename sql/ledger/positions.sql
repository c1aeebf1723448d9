-- name: all
SELECT body, path, pass, agent_source FROM positions;

-- name: find
SELECT body FROM positions WHERE path = ? AND pass = ?;

-- name: put
INSERT INTO positions (path, pass, agent_source, body) VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET agent_source = excluded.agent_source, body = excluded.body;

-- name: delete
DELETE FROM positions WHERE path = ?;

-- name: delete_pass
DELETE FROM positions WHERE pass = ?;

-- name: has_mark
SELECT 1 FROM marks WHERE scope = ? AND subject = ? AND version = ?;

-- name: put_mark
INSERT OR REPLACE INTO marks (scope, subject, version) VALUES (?, ?, ?);

-- name: delete_marks
DELETE FROM marks WHERE scope = ?;

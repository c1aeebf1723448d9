-- name: find
SELECT body FROM calls WHERE call_id = ? AND agent_source = ?;

-- name: any
SELECT 1 FROM calls LIMIT 1;

-- name: insert
INSERT INTO calls (call_id, agent_source, body, session_key, match_key, match_class)
VALUES (?, ?, ?, ?, nullif(?, 0), ?);

-- name: update
UPDATE calls SET body = ?3 WHERE call_id = ?1 AND agent_source = ?2;

-- name: delete
DELETE FROM calls WHERE call_id = ? AND agent_source = ?;

-- name: rekey
UPDATE calls SET session_key = ?3, match_key = nullif(?4, 0), match_class = ?5
WHERE call_id = ?1 AND agent_source = ?2;

-- name: of_session
SELECT body FROM calls WHERE session_key = ?;

-- name: other_class
SELECT 1 FROM calls WHERE match_key = ?1 AND match_class < ?2
UNION ALL
SELECT 1 FROM calls WHERE match_key = ?1 AND match_class > ?2
LIMIT 1;

-- name: matching
SELECT body FROM calls WHERE match_key = ?;

-- name: after
SELECT body, rowid FROM calls WHERE rowid > ? ORDER BY rowid LIMIT ?;

-- name: find_request
SELECT call_id FROM request_ids WHERE request_id = ? AND agent_source = ?;

-- name: add_request
INSERT OR IGNORE INTO request_ids (request_id, agent_source, call_id) VALUES (?, ?, ?);

-- name: find_point
SELECT body FROM counter_points WHERE session_key = ? AND point = ?;

-- name: put_point
INSERT OR REPLACE INTO counter_points (session_key, point, body) VALUES (?, ?, ?);

-- name: points
SELECT body FROM counter_points WHERE session_key = ?;

-- name: delete_points
DELETE FROM counter_points WHERE session_key = ?;

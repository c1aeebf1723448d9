-- name: find
SELECT body FROM claims WHERE scope = ? AND subject = ?;

-- name: add
INSERT OR IGNORE INTO claims (scope, subject, time_ms, body) VALUES (?, ?, ?, ?);

-- name: put
INSERT OR REPLACE INTO claims (scope, subject, time_ms, body) VALUES (?, ?, ?, ?);

-- name: expire
DELETE FROM claims WHERE time_ms < ?;

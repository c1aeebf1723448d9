-- name: find
SELECT body FROM claims WHERE scope = ? AND subject = ?;

-- name: put
INSERT OR REPLACE INTO claims (scope, subject, time_ms, body) VALUES (?, ?, ?, ?);

-- name: expire
DELETE FROM claims WHERE time_ms < ?;

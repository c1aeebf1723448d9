-- name: add
INSERT INTO outbox (destination, kind, row_count, head, body) VALUES (?, ?, ?, ?, ?) RETURNING id;

-- name: totals
SELECT coalesce(sum(row_count), 0), coalesce(sum(length(body)), 0), coalesce(max(id), 0)
FROM outbox WHERE destination = ? AND id <= ?;

-- name: any
SELECT 1 FROM outbox WHERE destination = ? AND id <= ? LIMIT 1;

-- name: after
SELECT id, kind, row_count, head, body FROM outbox WHERE destination = ? AND id > ? ORDER BY id;

-- name: remove
DELETE FROM outbox WHERE destination = ? AND id <= ?;

-- name: add_refused
INSERT INTO refused (time_ms, reason, content) VALUES (?, ?, ?);

-- name: trim_refused
DELETE FROM refused WHERE id <= (SELECT max(id) FROM refused) - ? OR time_ms < ?;

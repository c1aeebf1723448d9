-- name: add
INSERT INTO events (at, kind, session, project, item, detail) VALUES (?1, ?2, ?3, ?4, ?5, ?6);

-- name: in_session
SELECT 1 FROM events INDEXED BY events_by_session
WHERE session = ?1 AND kind = ?2 AND item = ?3 AND at >= ?4 LIMIT 1;

-- name: demand
SELECT raw, at_ms FROM demand WHERE item = ?1;

-- name: set_demand
INSERT OR REPLACE INTO demand (item, project, raw, at_ms, standing)
VALUES (?1, coalesce((SELECT project FROM items WHERE id = ?1), ''), ?2, ?3, ?4);

-- A copy of the ledger, on its way to another data directory.

-- name: strip
DELETE FROM outbox;
DELETE FROM refused;
DELETE FROM positions;
DELETE FROM marks;
DELETE FROM memos;
DELETE FROM usage;
DELETE FROM meta WHERE name NOT IN ('host', 'user') AND name NOT LIKE 'standing of %';
VACUUM;

-- name: folders
SELECT path, root FROM folders;

-- name: add_folder
INSERT OR IGNORE INTO folders (path, root) VALUES (?, ?);

-- name: points
SELECT body, session_key, point FROM counter_points;

-- name: claims
SELECT body, scope, subject FROM claims;

-- name: sessions
SELECT agent_source, session_id FROM sessions;

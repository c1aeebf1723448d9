-- What is read from a damaged ledger, and how it goes into a new one.

-- name: open
-- With this, SQLite reads a file that is shorter than its header says.
PRAGMA writable_schema = ON;

-- name: values
-- Not those that say what a store has been sent.
SELECT name, value FROM meta WHERE name NOT IN ('id', 'team_id', 'prices', 'resending');

-- name: folders
SELECT path, root FROM folders;

-- name: put_folder
INSERT OR REPLACE INTO folders (path, root) VALUES (?, ?);

-- name: memos
SELECT session_key, time_ms, memo FROM memos;

-- name: put_memo
INSERT OR REPLACE INTO memos (session_key, time_ms, memo) VALUES (?, ?, ?);

-- name: ids_by_index
SELECT min(id), max(id) FROM outbox INDEXED BY outbox_by_destination WHERE destination = 0;

-- name: ids_by_table
SELECT (SELECT min(id) FROM outbox NOT INDEXED), (SELECT max(id) FROM outbox NOT INDEXED);

-- name: entry
SELECT id, kind, row_count, head, body FROM outbox
WHERE id = ? AND +destination = 0 AND kind IN (1, 2, 3, 10) AND typeof(row_count) = 'integer'
  AND typeof(head) = 'text' AND length(body) > 0;

-- name: put_entry
INSERT INTO outbox (id, destination, kind, row_count, head, body) VALUES (?, 0, ?, ?, ?, ?);

-- name: skip_ids
INSERT INTO sqlite_sequence (name, seq) VALUES ('outbox', ?);

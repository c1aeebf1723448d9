-- For any other program's SQLite file. See src/agents/database_file.c.

-- name: open
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA temp_store = MEMORY;
BEGIN;
SELECT count(*) FROM sqlite_master;

-- name: tables
SELECT 1 FROM sqlite_master WHERE type = 'table' LIMIT 1;

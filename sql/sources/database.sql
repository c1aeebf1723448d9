-- For any other program's SQLite file. See src/agents/database_file.c.

-- name: open
-- Pages may be torn, and a mapped file that shrinks would end the process.
PRAGMA mmap_size = 0;
PRAGMA cell_size_check = ON;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA temp_store = MEMORY;
BEGIN;
SELECT count(*) FROM sqlite_master;

-- name: tables
SELECT 1 FROM sqlite_master WHERE type = 'table' LIMIT 1;

-- knowledge.db. Its tables are in schema/.

-- name: open
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 4194304;
PRAGMA secure_delete = ON;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -8000;
-- Where sessions began that have no row in `sessions`, as nothing is kept of them.
CREATE TEMP TABLE first_folders (session TEXT PRIMARY KEY, cwd TEXT) WITHOUT ROWID;

-- name: set_version
PRAGMA user_version = 1;

-- name: before_saying
SAVEPOINT saying;

-- name: unsay
ROLLBACK TO saying;

-- knowledge.db. Its tables are in schema/.

-- name: open
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 4194304;
PRAGMA secure_delete = ON;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -8000;

-- name: set_version
PRAGMA user_version = 1;

-- name: before_saying
SAVEPOINT saying;

-- name: unsay
ROLLBACK TO saying;

-- docket.db. No column holds a judgment: a decision points at observations, never the reverse.

-- name: tables
CREATE TABLE observations (
  id TEXT PRIMARY KEY,
  recorded_at TEXT NOT NULL,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  observation TEXT NOT NULL,
  class TEXT NOT NULL,
  scope_kind TEXT NOT NULL,
  scope_ref TEXT NOT NULL,
  subject TEXT NOT NULL
) STRICT;
CREATE INDEX observations_by_time ON observations (recorded_at, id);

-- What the owner erased, so that no import brings it back.
CREATE TABLE redactions (id TEXT PRIMARY KEY, redacted_at TEXT NOT NULL) STRICT;

PRAGMA user_version = 1;

-- name: guard
CREATE TRIGGER observations_refuse_update BEFORE UPDATE ON observations
BEGIN SELECT RAISE(ABORT, 'the docket is append-only'); END;
CREATE TRIGGER observations_refuse_delete BEFORE DELETE ON observations
BEGIN SELECT RAISE(ABORT, 'the docket is append-only'); END;

-- name: unguard
DROP TRIGGER IF EXISTS observations_refuse_update;
DROP TRIGGER IF EXISTS observations_refuse_delete;

-- name: count_guards
SELECT count(*) FROM sqlite_master
WHERE type = 'trigger' AND tbl_name = 'observations' AND sql LIKE '%RAISE(ABORT%'
  AND name IN ('observations_refuse_update', 'observations_refuse_delete');

-- name: open
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
-- Without it, INSERT OR REPLACE deletes past the trigger.
PRAGMA recursive_triggers = ON;
-- Also in ordinary writes, or a page that is split would keep a copy that no redaction reaches.
PRAGMA secure_delete = ON;

-- name: empty_log
PRAGMA wal_checkpoint(TRUNCATE);

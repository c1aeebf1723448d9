-- state.db, the daemon's own SQLite file. Each `body` is a row packed by src/ingest/fields.h.

-- name: open
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 100663296;
PRAGMA wal_autocheckpoint = 8000;
PRAGMA cache_size = -24000;

-- name: only_read
PRAGMA query_only = ON;

-- name: create
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- How far each transcript has been read, once for its numbers and once for its text.
CREATE TABLE positions (
  path TEXT NOT NULL,
  pass INTEGER NOT NULL,
  agent_source TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (path, pass)
);

-- What has been taken from each file that changes in place: see src/ingest/snapshot.h.
CREATE TABLE marks (
  scope INTEGER NOT NULL,
  subject INTEGER NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (scope, subject)
) WITHOUT ROWID;

CREATE TABLE calls (
  agent_source TEXT NOT NULL,
  call_id TEXT NOT NULL,
  session_key INTEGER NOT NULL,
  match_key INTEGER,
  match_class INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (call_id, agent_source)
);
CREATE INDEX calls_by_session ON calls (session_key);
CREATE INDEX calls_by_match ON calls (match_key, match_class) WHERE match_key IS NOT NULL;

CREATE TABLE request_ids (
  request_id TEXT NOT NULL,
  agent_source TEXT NOT NULL,
  call_id TEXT NOT NULL,
  PRIMARY KEY (request_id, agent_source)
) WITHOUT ROWID;

-- text_ms is the call's time while it still holds text, which expires.
CREATE TABLE tools (
  agent_source TEXT NOT NULL,
  tool_id TEXT NOT NULL,
  session_key INTEGER NOT NULL,
  text_ms INTEGER,
  body BLOB NOT NULL,
  PRIMARY KEY (tool_id, agent_source)
);
CREATE INDEX tools_by_session ON tools (session_key);
CREATE INDEX tools_by_age ON tools (text_ms) WHERE text_ms IS NOT NULL;

CREATE TABLE sessions (
  agent_source TEXT NOT NULL,
  session_id TEXT NOT NULL,
  last_ms INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (session_id, agent_source)
);
CREATE INDEX sessions_by_age ON sessions (last_ms);

-- What each session was last told; see src/perception/told.h.
CREATE TABLE memos (session_key INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, memo TEXT NOT NULL);

CREATE TABLE usage (row_id TEXT PRIMARY KEY, body BLOB NOT NULL);

CREATE TABLE counter_points (
  session_key INTEGER NOT NULL,
  point TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (session_key, point)
) WITHOUT ROWID;

-- Which source's row stands for a message or event that several report. The scope keeps those
-- that are written together near each other.
CREATE TABLE claims (
  scope INTEGER NOT NULL,
  subject INTEGER NOT NULL,
  time_ms INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (scope, subject)
) WITHOUT ROWID;

-- The project of each folder, as found while it existed.
CREATE TABLE folders (path TEXT PRIMARY KEY, root TEXT NOT NULL) WITHOUT ROWID;

-- What the store has yet to take: an OTLP request, or the rows of one statement, each ended by
-- a NUL.
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  destination INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  row_count INTEGER NOT NULL,
  head TEXT NOT NULL,
  body BLOB NOT NULL
);
CREATE INDEX outbox_by_destination ON outbox (destination, id);

-- The latest rows that the store refused.
CREATE TABLE refused (
  id INTEGER PRIMARY KEY,
  time_ms INTEGER NOT NULL,
  reason TEXT NOT NULL,
  content BLOB NOT NULL
);
PRAGMA user_version = 1;
COMMIT;

-- name: shrink
PRAGMA incremental_vacuum;
PRAGMA wal_checkpoint(TRUNCATE);
PRAGMA shrink_memory;

-- name: get
SELECT value FROM meta WHERE name = ?;

-- name: set
INSERT OR REPLACE INTO meta (name, value) VALUES (?, ?);

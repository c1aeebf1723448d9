-- Projects, sessions and the event log. Times are text such as 2026-01-02T03:04:05.678Z.

-- The row whose slug is '' is the global scope.
CREATE TABLE projects (
  slug TEXT PRIMARY KEY,
  created TEXT NOT NULL,
  written TEXT, -- its first explicit write
  retired TEXT,
  is_unmapped INTEGER NOT NULL DEFAULT 0, -- the owner took a folder away, so none adopts it
  favorite INTEGER NOT NULL DEFAULT 0,
  ordering TEXT -- overrides the setting briefing_order
) WITHOUT ROWID;

CREATE TABLE project_paths (
  path TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  is_chosen INTEGER NOT NULL -- by the owner, so it also takes the repositories beneath it
);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  cwd TEXT NOT NULL,
  project TEXT NOT NULL,
  model TEXT NOT NULL DEFAULT '',
  started TEXT NOT NULL,
  last_seen TEXT NOT NULL,
  ended TEXT,
  context_since TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_project ON sessions (project, started);

CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  at TEXT NOT NULL,
  kind TEXT NOT NULL,
  session TEXT NOT NULL,
  project TEXT NOT NULL,
  item TEXT NOT NULL,
  detail TEXT NOT NULL
);
CREATE INDEX events_by_session ON events (session, kind, item);
CREATE INDEX events_by_item ON events (item, kind, at) WHERE item != '';
CREATE INDEX events_by_kind ON events (kind, project, at);

-- The weighted demand for an item as it stood at `at_ms`; it halves every 14 days.
CREATE TABLE demand (
  item TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  raw REAL NOT NULL,
  at_ms INTEGER NOT NULL,
  standing REAL NOT NULL -- orders the rows as their utility does, at any time
) WITHOUT ROWID;
CREATE INDEX demand_by_standing ON demand (project, standing);

-- Tool calls. `kind`, `outcome` and `verdict` are as in tma1_tool_calls.
CREATE TABLE steps (
  session TEXT NOT NULL,
  tool_id TEXT NOT NULL,
  at TEXT NOT NULL,
  agent_id TEXT NOT NULL,
  cwd TEXT NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  files TEXT NOT NULL, -- a JSON array
  command TEXT NOT NULL,
  outcome TEXT NOT NULL,
  exit_code INTEGER,
  has_failed INTEGER NOT NULL, -- by its outcome, its exit code or its output
  error TEXT NOT NULL,
  failed_tests TEXT NOT NULL, -- a JSON array
  verdict TEXT NOT NULL,
  PRIMARY KEY (session, tool_id)
);
CREATE INDEX steps_by_time ON steps (at);

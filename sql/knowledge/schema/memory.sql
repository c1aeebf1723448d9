-- The index of the files in memory/ and notes/. All of it can be rebuilt from them.

CREATE TABLE items (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project TEXT NOT NULL,
  kind TEXT NOT NULL, -- a memory's kind, or 'note'
  name TEXT NOT NULL, -- the file's stem: a note's slug
  title TEXT NOT NULL,
  description TEXT NOT NULL,
  favorite INTEGER NOT NULL,
  created TEXT NOT NULL,
  updated TEXT NOT NULL,
  valid_from TEXT NOT NULL,
  invalid_at TEXT, -- NULL while it is active
  superseded_by TEXT,
  stage_status TEXT NOT NULL, -- '' unless it is a stage with a valid one
  stage_gate TEXT NOT NULL,
  source_session TEXT NOT NULL,
  model TEXT NOT NULL,
  tags TEXT NOT NULL, -- a JSON array
  commit_id TEXT NOT NULL,
  verified TEXT NOT NULL,
  content_hash TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE UNIQUE INDEX items_by_name ON items (project, name, kind = 'note');

-- The paths that an item speaks about, relative to its project's folder.
CREATE TABLE item_files (
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  hash TEXT NOT NULL, -- of the file when the item was last known to be true; '' when unknown
  change TEXT,        -- 'changed' or 'vanished' since then
  PRIMARY KEY (item, path)
) WITHOUT ROWID;
CREATE INDEX item_files_by_path ON item_files (path);

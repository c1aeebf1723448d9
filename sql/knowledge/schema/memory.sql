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
  path TEXT NOT NULL, -- of its file, relative to the data directory
  body TEXT NOT NULL
);
CREATE UNIQUE INDEX items_by_name ON items (project, name, kind = 'note');
CREATE INDEX items_by_path ON items (path COLLATE NOCASE);
CREATE INDEX items_by_successor ON items (superseded_by) WHERE superseded_by IS NOT NULL;

-- Every file that was read, and its stat at that time.
CREATE TABLE item_sources (
  path TEXT PRIMARY KEY,
  inode INTEGER NOT NULL,
  size INTEGER NOT NULL,
  modified_ns INTEGER NOT NULL,
  problem TEXT NOT NULL -- why it has no row in `items`, or ''
) WITHOUT ROWID;

-- Each [[name]] in an active item.
CREATE TABLE item_links (
  item TEXT NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (item, name)
) WITHOUT ROWID;
CREATE INDEX item_links_by_name ON item_links (name);

-- The paths that an item speaks about, relative to its project's folder.
CREATE TABLE item_files (
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  hash TEXT NOT NULL, -- of the file when the item was last known to be true; '' when unknown
  change TEXT,        -- 'changed' or 'vanished' since then
  stamp TEXT NOT NULL DEFAULT '',    -- the hash as the front matter has it
  unmerged TEXT NOT NULL DEFAULT '', -- the hash in the project's folder, if a worktree was stamped
  seen TEXT NOT NULL DEFAULT '',     -- its stat when it was last hashed
  PRIMARY KEY (item, path)
) WITHOUT ROWID;
CREATE INDEX item_files_by_path ON item_files (path);

-- What recall can find: active memories, notes, tasks, trials and findings.
CREATE TABLE searched (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  type INTEGER NOT NULL, -- in the order above, from 0
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  text_hash INTEGER NOT NULL,
  embedded_by TEXT, -- the model that has seen this text; '' for none, NULL where none is to
  status TEXT NOT NULL,
  name TEXT NOT NULL,
  title TEXT NOT NULL,
  description TEXT NOT NULL
);
CREATE INDEX searched_by_model ON searched (embedded_by);
CREATE INDEX searched_by_name ON searched (name);

-- Its rowid is `searched.number`.
CREATE VIRTUAL TABLE searched_text USING fts5 (
  title, name, description, body, tokenize = 'porter unicode61'
);

CREATE TABLE vectors (
  number INTEGER PRIMARY KEY, -- as in `searched`
  item TEXT NOT NULL UNIQUE,
  model TEXT NOT NULL,
  dimensions INTEGER NOT NULL,
  is_compared INTEGER NOT NULL, -- its rows of `twins` are there, or it is a note
  vector BLOB NOT NULL -- little-endian float32, of length 1
);
CREATE INDEX vectors_to_compare ON vectors (number) WHERE NOT is_compared;

-- Memories whose vectors are alike. `first` is the smaller id.
CREATE TABLE twins (
  first TEXT NOT NULL,
  second TEXT NOT NULL,
  cosine REAL NOT NULL,
  PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX twins_by_second ON twins (second);

-- Handoffs, tasks and trials, of which this is the only copy.

CREATE TABLE findings (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL UNIQUE,
  project TEXT NOT NULL,
  at TEXT NOT NULL,
  is_harvested INTEGER NOT NULL, -- the session's last message, as it gave none
  body TEXT NOT NULL
);
CREATE INDEX findings_by_project ON findings (project, at);

CREATE TABLE mishaps (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  project TEXT NOT NULL,
  at TEXT NOT NULL,
  item TEXT NOT NULL, -- the id of the memory that it names, or ''
  body TEXT NOT NULL
);
CREATE INDEX mishaps_by_item ON mishaps (item, at);

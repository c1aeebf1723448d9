-- What the gardener proposes, and what became of it.

CREATE TABLE proposals (
  id TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  status TEXT NOT NULL, -- pending, applied, dismissed or hidden
  action TEXT NOT NULL, -- what applying it does
  item TEXT NOT NULL,   -- the id of the memory or note that it is about, or ''
  other TEXT NOT NULL,  -- the replacement's id, or the plan to merge into
  summary TEXT NOT NULL,
  body TEXT NOT NULL,     -- of the task or memory that it would make
  evidence TEXT NOT NULL, -- a JSON object
  mark TEXT NOT NULL,     -- grows with new evidence, which ends a dismissal
  created TEXT NOT NULL,
  seen TEXT NOT NULL, -- by the latest pass that found its trigger
  decided TEXT,
  result TEXT NOT NULL DEFAULT '', -- the id of what applying it made
  undo TEXT NOT NULL DEFAULT '{}'  -- a JSON object with what applying it replaced
);
CREATE INDEX proposals_by_key ON proposals (project, kind, key);
CREATE UNIQUE INDEX proposals_open ON proposals (project, kind, key) WHERE status != 'applied';

-- What active memories and notes link to.
CREATE VIEW linked_names AS
SELECT item_links.name FROM item_links JOIN items ON items.id = item
WHERE invalid_at IS NULL AND item_links.name != items.name;

CREATE TABLE garden_rounds (finished TEXT NOT NULL, problem TEXT NOT NULL);

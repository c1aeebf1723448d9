-- Handoffs, tasks and trials, of which this is the only copy. A column `evidence` is a JSON object
-- that evidence.h describes, copied from `steps` so that it outlives them.

CREATE TABLE findings (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL UNIQUE,
  project TEXT NOT NULL,
  at TEXT NOT NULL,
  is_harvested INTEGER NOT NULL, -- the session's last message, as it gave none
  body TEXT NOT NULL,            -- '' when all that it left is its evidence
  evidence TEXT                  -- NULL when the session has done more since it was gathered
);
CREATE INDEX findings_by_project ON findings (project, at);
CREATE INDEX findings_behind ON findings (session) WHERE evidence IS NULL;

CREATE TABLE mishaps (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  project TEXT NOT NULL,
  at TEXT NOT NULL,
  item TEXT NOT NULL, -- the id of the memory that it names, or ''
  body TEXT NOT NULL
);
CREATE INDEX mishaps_by_item ON mishaps (item, at);
CREATE INDEX mishaps_by_session ON mishaps (session);

CREATE TABLE tasks (
  id TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  plan TEXT NOT NULL,   -- a slug, or ''
  status TEXT NOT NULL, -- 'open', 'in_progress' (exactly while it has a holder), 'done', 'dropped'
  blockers INTEGER NOT NULL DEFAULT 0, -- how many of those it depends on are not closed
  holder TEXT NOT NULL DEFAULT '',     -- a session
  lease_seconds INTEGER NOT NULL DEFAULT 0,
  lease_until TEXT NOT NULL DEFAULT '',
  session TEXT NOT NULL, -- that added it
  created TEXT NOT NULL,
  updated TEXT NOT NULL,
  favorite INTEGER NOT NULL DEFAULT 0,
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  evidence TEXT -- of the session that finished it
);
CREATE INDEX tasks_by_plan ON tasks (project, plan, status, blockers, id);
CREATE INDEX tasks_held ON tasks (lease_until) WHERE holder != '';

CREATE TABLE task_dependencies (
  task TEXT NOT NULL,
  blocker TEXT NOT NULL,
  PRIMARY KEY (task, blocker)
) WITHOUT ROWID;
CREATE INDEX task_dependencies_by_blocker ON task_dependencies (blocker);

-- Each time that a session held a task.
CREATE TABLE claims (
  id TEXT PRIMARY KEY,
  task TEXT NOT NULL,
  session TEXT NOT NULL,
  started TEXT NOT NULL,
  ended TEXT,
  ending TEXT, -- 'released', 'closed', 'lapsed', 'forced' or 'session_ended'
  is_untold INTEGER NOT NULL DEFAULT 0, -- the session has yet to learn that it lost the task
  evidence TEXT
);
CREATE INDEX claims_by_task ON claims (task, id);
CREATE INDEX claims_untold ON claims (session) WHERE is_untold;

CREATE TABLE trials (
  id TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  lab TEXT NOT NULL,
  session TEXT NOT NULL,
  at TEXT NOT NULL,
  favorite INTEGER NOT NULL DEFAULT 0,
  title TEXT NOT NULL,
  outcome TEXT NOT NULL,
  metrics TEXT NOT NULL, -- a JSON object
  changes TEXT NOT NULL,
  expected TEXT NOT NULL,
  actual TEXT NOT NULL,
  evidence TEXT
);
CREATE INDEX trials_by_lab ON trials (project, lab, id);
CREATE INDEX trials_by_session ON trials (session, id);

-- The commits that sessions made, each with the step that made it.
CREATE TABLE step_commits (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  tool_id TEXT NOT NULL,
  at TEXT NOT NULL,
  subject TEXT NOT NULL
);
CREATE INDEX step_commits_by_session ON step_commits (session, at);

-- The notes tagged `plan:<slug>`. `status` is that of the tag `plan-status:`, or ''.
CREATE INDEX items_in_plans ON items (project) WHERE kind = 'note' AND instr(tags, '"plan:') > 0;
CREATE VIEW plan_notes AS
SELECT items.id, project, substr(tag.value, 6) AS plan, name, title, created, updated,
  source_session,
  coalesce((SELECT substr(value, 13) FROM json_each(tags) WHERE value GLOB 'plan-status:*'), '')
    AS status
FROM items INDEXED BY items_in_plans CROSS JOIN json_each(tags) AS tag
WHERE kind = 'note' AND instr(tags, '"plan:') > 0 AND tag.value GLOB 'plan:?*';

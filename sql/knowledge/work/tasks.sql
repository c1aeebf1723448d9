-- name: find
SELECT id, project, plan, title, body, status, blockers, holder, lease_seconds, lease_until
FROM tasks WHERE id >= upper(?1) AND id < upper(?1) || '~' LIMIT 2;

-- name: add
INSERT INTO tasks (id, project, plan, status, session, created, updated, title, body)
VALUES (?1, ?2, '', 'open', ?3, ?4, ?4, '', '');

-- name: save
UPDATE tasks SET plan = ?2, title = ?3, body = ?4, status = ?5, holder = ?6, lease_seconds = ?7,
  lease_until = ?8, updated = ?9, evidence = iif(?5 = 'done', evidence, NULL)
WHERE id = ?1;

-- For the task ?1 and those that depend on it.
-- name: count_blockers
UPDATE tasks SET blockers = (
  SELECT count(*) FROM task_dependencies JOIN tasks AS other ON other.id = blocker
  WHERE task = tasks.id AND other.status IN ('open', 'in_progress'))
WHERE id IN (SELECT ?1 UNION ALL SELECT task FROM task_dependencies WHERE blocker = ?1);

-- name: blockers
SELECT blockers FROM tasks WHERE id = ?1;

-- name: forget_dependencies
DELETE FROM task_dependencies WHERE task = ?1;

-- name: depend
INSERT OR IGNORE INTO task_dependencies (task, blocker) VALUES (?1, ?2);

-- Whether ?1 is ?2, or waits for it through any number of tasks.
-- name: waits_for
WITH RECURSIVE reached (id) AS (
  SELECT ?1 UNION SELECT blocker FROM task_dependencies JOIN reached ON task = reached.id
)
SELECT 1 FROM reached WHERE id = ?2;

-- name: blocker_names
SELECT group_concat(id, ', ') FROM (
  SELECT id FROM task_dependencies JOIN tasks ON id = blocker
  WHERE task = ?1 AND status IN ('open', 'in_progress') ORDER BY id LIMIT 10
);

-- When the session ?2 took it up, or else when it was added.
-- name: begun
SELECT coalesce((SELECT min(started) FROM claims WHERE task = ?1 AND session = ?2), created)
FROM tasks WHERE id = ?1;

-- name: set_evidence
UPDATE tasks SET evidence = ?2 WHERE id = ?1;

-- name: row
SELECT id, iif(project = '', 'global', project) AS project, title, status,
  status = 'open' AND blockers = 0 AS "ready:bool", nullif(plan, '') AS plan,
  nullif(holder, '') AS holder, nullif(lease_until, '') AS lease_until,
  (SELECT json_group_array(blocker) FROM task_dependencies WHERE task = ?1) AS "depends_on:json",
  (SELECT json_group_array(blocker) FROM task_dependencies JOIN tasks AS other ON other.id = blocker
   WHERE task = ?1 AND other.status IN ('open', 'in_progress')) AS "blocked_by:json",
  favorite AS "favorite:bool", created, updated
FROM tasks WHERE id = ?1;

-- name: details
SELECT body, session, evidence AS "evidence:json" FROM tasks WHERE id = ?1;

-- name: unblocked_by
SELECT id, title FROM task_dependencies JOIN tasks ON id = task
WHERE blocker = ?1 AND status = 'open' AND blockers = 0 ORDER BY id LIMIT 20;

-- ?2 is a plan, or '' for the tasks outside plans, or '*' for all; ?3 a status, or '' for any.
-- name: list
SELECT id, id, project FROM tasks
WHERE (?1 IS NULL OR project IN (?1, '')) AND ?2 IN ('*', plan) AND ?3 IN ('', status)
ORDER BY id DESC;

-- name: list_ready
SELECT id, id, project FROM tasks
WHERE (?1 IS NULL OR project IN (?1, '')) AND ?2 IN ('*', plan) AND status = 'open'
  AND (blockers > 0) = ?3
ORDER BY id;

-- ?1 is a project and ?2 a plan's slug, unless it says otherwise.

-- name: status
SELECT status FROM plan_notes WHERE project = ?1 AND plan = ?2 AND status != ''
ORDER BY updated DESC LIMIT 1;

-- name: status_bearers
SELECT json_group_array(id) FROM plan_notes WHERE project = ?1 AND plan = ?2
  AND (status != '' OR id = (SELECT id FROM plan_notes WHERE project = ?1 AND plan = ?2
                             ORDER BY status = '', name GLOB 'cc-agent-*', id LIMIT 1));

-- name: title
SELECT title FROM plan_notes WHERE project = ?1 AND plan = ?2
ORDER BY status = '', name GLOB 'cc-agent-*', id LIMIT 1;

-- name: tracking_task
SELECT item FROM events WHERE kind = 'plan_tracked' AND project = ?1 AND detail = ?2 LIMIT 1;

-- The plan that the session ?2 last wrote.
-- name: of_session
SELECT detail FROM events WHERE session = ?2 AND kind = 'plan_captured' AND project = ?1
ORDER BY id DESC LIMIT 1;

-- The notes of the session ?2's planning subagents that belong to no plan yet.
-- name: loose_reports
SELECT json_group_array(id) FROM items
WHERE project = ?1 AND name >= 'cc-agent-' AND name < 'cc-agent.' AND kind = 'note'
  AND source_session = ?2 AND instr(tags, '"plan:') = 0;

-- ?1 may be NULL, for any project.
-- name: project_of
SELECT project FROM (
  SELECT project, plan, updated FROM plan_notes UNION ALL SELECT project, plan, updated FROM tasks
) WHERE plan = ?2 AND (?1 IS NULL OR project IN (?1, ''))
ORDER BY project = '', updated DESC LIMIT 1;

-- ?2 is a status, or '' for any.
-- name: list
SELECT max(updated) || project || '/' || plan, plan, project FROM (
  SELECT project, plan, updated, status FROM plan_notes
  UNION ALL SELECT project, plan, updated, '' FROM tasks WHERE plan != ''
) WHERE ?1 IS NULL OR project IN (?1, '')
GROUP BY project, plan HAVING ?2 = '' OR max(status = ?2) ORDER BY 1 DESC;

-- name: row
SELECT ?2 AS slug, iif(?1 = '', 'global', ?1) AS project, ?3 AS title, nullif(?4, '') AS status,
  count(*) FILTER (WHERE status != 'dropped') AS step_count,
  count(*) FILTER (WHERE status = 'done') AS done,
  count(*) FILTER (WHERE status = 'open' AND blockers = 0) AS claimable,
  count(*) FILTER (WHERE status = 'in_progress') AS in_flight,
  count(*) FILTER (WHERE status = 'open' AND blockers > 0) AS blocked,
  count(*) FILTER (WHERE status = 'dropped') AS dropped,
  max(coalesce(max(updated), ''),
      (SELECT coalesce(max(updated), '') FROM plan_notes WHERE project = ?1 AND plan = ?2))
    AS updated
FROM tasks WHERE project = ?1 AND plan = ?2;

-- Those that wrote its notes, added its steps, or worked on one.
-- name: sessions
SELECT json_group_array(session) FROM (
  SELECT source_session AS session FROM plan_notes WHERE project = ?1 AND plan = ?2
  UNION SELECT session FROM tasks WHERE project = ?1 AND plan = ?2
  UNION SELECT events.session FROM tasks JOIN events ON item = tasks.id AND item != ''
  WHERE tasks.project = ?1 AND plan = ?2 AND kind IN ('task_claimed', 'task_done')
) WHERE session != '';

-- name: notes
SELECT id, name, title, nullif(status, '') AS status, updated FROM plan_notes
WHERE project = ?1 AND plan = ?2 ORDER BY id;

-- name: steps
SELECT id, id, project FROM tasks WHERE project = ?1 AND plan = ?2 ORDER BY id;

-- ?1 may be NULL, and ?2 '' for every plan that is neither finished nor given up.
-- name: to_check
SELECT json_group_array(json_array(id, plan)) FROM (
  SELECT id, plan FROM plan_notes
  WHERE (?1 IS NULL OR project = ?1) AND (plan = ?2 OR (?2 = '' AND (project, plan) NOT IN (
    SELECT project, plan FROM plan_notes WHERE status IN ('abandoned', 'shipped', 'merged'))))
  ORDER BY project, plan, id
);

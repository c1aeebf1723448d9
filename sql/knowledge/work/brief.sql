-- name: active_plans
SELECT plan, sum(status = 'done'), sum(status != 'dropped'), sum(status = 'open' AND blockers = 0),
  sum(status = 'in_progress')
FROM tasks WHERE project = ?1 AND plan > ''
GROUP BY plan HAVING sum(status IN ('open', 'in_progress')) > 0 AND plan NOT IN (
  SELECT plan FROM plan_notes WHERE project = ?1 AND status IN ('abandoned', 'shipped', 'merged'))
ORDER BY max(id) DESC;

-- name: awaited_plans
SELECT plan, title, status, max(updated) FROM plan_notes
WHERE project = ?1 AND updated >= ?2 AND status IN ('draft', 'presented')
GROUP BY plan ORDER BY 4 DESC;

-- name: count_findings
SELECT (SELECT count(*) FROM findings WHERE project = ?1)
  - (SELECT count(*) FROM findings WHERE session = ?2 AND project = ?1);

-- name: findings
SELECT findings.id, session, agent, at, substr(body, 1, 400), is_harvested, ended IS NOT NULL
FROM findings LEFT JOIN sessions ON sessions.id = session
WHERE findings.project = ?1 AND session != ?2 ORDER BY at DESC LIMIT ?3;

-- name: count_ready
SELECT count(*) FROM tasks WHERE project IN (?1, '') AND plan = '' AND status = 'open' AND blockers = 0;

-- name: ready
SELECT id, title FROM tasks WHERE id IN (
  SELECT id FROM tasks WHERE project IN (?1, '') AND plan = '' AND status = 'open' AND blockers = 0
  ORDER BY id LIMIT ?2
) ORDER BY id;

-- name: lapsed
SELECT id FROM tasks WHERE holder != '' AND lease_until <= ?1 LIMIT 1;

-- name: held_by
SELECT id FROM tasks INDEXED BY tasks_held WHERE holder != '' AND holder = ?1 LIMIT 1;

-- name: renew
UPDATE tasks INDEXED BY tasks_held
SET lease_until = strftime('%Y-%m-%dT%H:%M:%fZ', ?2, lease_seconds || ' seconds')
WHERE holder != '' AND holder = ?1;

-- name: start
INSERT INTO claims (id, task, session, started) VALUES (?1, ?2, ?3, ?4);

-- name: started
SELECT started FROM claims WHERE task = ?1 AND ended IS NULL;

-- name: end
UPDATE claims SET ended = ?2, ending = ?3, is_untold = ?4, evidence = ?5
WHERE task = ?1 AND ended IS NULL;

-- name: untold
SELECT task, title, ending, status, holder FROM claims JOIN tasks ON tasks.id = task
WHERE is_untold AND claims.session = ?1 AND holder != ?1 GROUP BY task ORDER BY task;

-- name: told
UPDATE claims SET is_untold = 0 WHERE is_untold AND session = ?1;

-- The latest claims that have ended, without those of the session ?2.
-- name: earlier
SELECT session, coalesce(agent, '') AS agent, claims.started, claims.ended, ending,
  evidence AS "evidence:json"
FROM claims LEFT JOIN sessions ON sessions.id = session
WHERE task = ?1 AND claims.ended IS NOT NULL AND session != ?2 ORDER BY claims.id DESC LIMIT ?3;

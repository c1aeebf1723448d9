-- The triggers of the gardener's passes. Those that give proposals by themselves have the columns
-- project, key, item, summary, body, evidence and mark. ?1 is the time now. Retired projects are
-- left out by the caller.

-- name: stale
SELECT project, id, id, name || ' has not been changed, injected or read for 90 days', '',
       json_object('updated', updated), updated
FROM briefed_items
WHERE updated < days_before(?1, 90) AND kind NOT IN ('constraint', 'stage')
  AND name NOT IN linked_names
  AND NOT EXISTS (
    SELECT 1 FROM events
    WHERE item = briefed_items.id AND item != ''
      AND kind IN ('briefed', 'matched', 'hit', 'read', 'verified') AND at >= days_before(?1, 90));

-- name: dead_stage
SELECT project, id, id,
       name || iif(stage_status = 'done', ' is done', ' has no status')
            || ', and has not changed for 14 days',
       '', json_object('updated', updated, 'status', nullif(stage_status, '')), updated
FROM briefed_items
WHERE section = 'stage' AND stage_status IN ('done', '') AND updated < days_before(?1, 14)
  AND name NOT IN linked_names;

-- name: dead_weight
SELECT items.project, items.id, items.id,
       name || ' was briefed ' || times || ' times in 30 days, and never wanted', '',
       json_object('times_briefed', times, 'created', created), updated
FROM (SELECT item, count(*) AS times FROM events
      WHERE kind = 'briefed' AND at >= days_before(?1, 30) GROUP BY item HAVING times >= 20)
JOIN items ON items.id = item
WHERE invalid_at IS NULL AND created < days_before(?1, 14) AND NOT favorite
  AND items.kind NOT IN ('constraint', 'stage') AND item NOT IN (SELECT item FROM demand);

-- name: review
SELECT project, id, id,
       name || ' may be stale: ' || group_concat(cited.path || ' ' || change, ', '), '',
       json_object('files', json_group_object(cited.path, change), 'verified', verified),
       max(verified, updated) || ' ' || printf('%03d', count(*))
FROM item_files AS cited JOIN items ON id = item
WHERE change IS NOT NULL AND invalid_at IS NULL GROUP BY id;

-- name: memory_wanted
SELECT project, lower(trim(detail)) AS query, '', 'Write a memory about: ' || min(detail),
       count(DISTINCT session) || ' sessions searched for this and found nothing.',
       json_object('query', min(detail), 'sessions', json_group_array(DISTINCT session)), max(at)
FROM events WHERE kind = 'miss' AND at >= days_before(?1, 14) AND session != '' AND project != ''
GROUP BY project, query HAVING count(DISTINCT session) >= 2
ORDER BY count(DISTINCT session) DESC, max(at) DESC;

-- A hook that failed counts as a tool's error does, even in one session.
-- name: recurring_error
WITH errors AS (
  SELECT project, session, at, error, iif(command = '', name, command) AS cause, 2 AS least
  FROM steps JOIN sessions ON sessions.id = session
  WHERE has_failed AND error != '' AND at >= days_before(?1, 14) AND project != ''
  UNION ALL
  SELECT project, session, at, detail, 'a hook of tma1', 1 FROM events
  WHERE kind = 'hook_error' AND at >= days_before(?1, 14)
)
SELECT project, error_key(error) AS key, '', 'Repair a recurring error: ' || error,
       'Seen ' || count(*) || ' times in 14 days, last from: ' || cause,
       json_object('error', error, 'times', count(*), 'sessions', json_group_array(DISTINCT session),
                   'last_from', cause),
       max(at)
FROM errors GROUP BY project, key, least
HAVING key != '' AND count(*) >= 3 AND count(DISTINCT session) >= least
   AND max(at) >= days_before(?1, 3)
ORDER BY count(*) DESC;

-- Errors that two sessions have met, and that no memory was brought up for.
-- name: shared_errors
SELECT project, error_key(error) AS key, json_group_array(DISTINCT session)
FROM steps JOIN sessions ON sessions.id = session
WHERE has_failed AND error != '' AND kind = 'shell' AND project != ''
GROUP BY project, key
HAVING key != '' AND count(DISTINCT session) >= 2 AND key NOT IN (
  SELECT error_key(detail) FROM events WHERE kind = 'matched' AND events.project = sessions.project
    AND detail != 'prompt')
ORDER BY max(at) DESC LIMIT 50;

-- A session's commands and edits from its first meeting with the error whose key is ?2.
-- name: steps_from_error
SELECT kind, command, cwd, files, outcome, exit_code, verdict, error, at,
       has_failed AND error_key(error) = ?2
FROM steps
WHERE session = ?1 AND kind IN ('shell', 'edit') AND at >= (
  SELECT min(at) FROM steps WHERE session = ?1 AND has_failed AND error_key(error) = ?2)
ORDER BY at, rowid LIMIT 500;

-- name: unapproved_plans
SELECT project, items.id, iif(title = '', name, title), updated,
       coalesce((SELECT substr(value, 6) FROM json_each(tags) WHERE value LIKE 'plan:%'), '')
FROM items
WHERE kind = 'note' AND updated < days_before(?1, 14)
  AND (instr(tags, '"plan-status:draft"') OR instr(tags, '"plan-status:presented"'));

-- name: plan_has_steps
SELECT 1 FROM tasks WHERE project = ?1 AND plan = ?2 AND ?2 != '' LIMIT 1;

-- name: plans_with_steps
SELECT plan, coalesce((SELECT group_concat(title, ' ') FROM items
                       WHERE items.project = ?1 AND kind = 'note'
                         AND instr(tags, json_quote('plan:' || plan))), '') || ' ' || plan
FROM tasks WHERE project = ?1 AND plan != '' GROUP BY plan;

-- name: twin
SELECT project, name, updated FROM items WHERE id = ?1 AND invalid_at IS NULL;

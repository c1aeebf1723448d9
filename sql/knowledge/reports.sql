-- ?1 is a project, or NULL for all of them.

-- The operation that reads the record whose id is ?1, unless it is a memory or note.
-- name: reader_of
SELECT 'task_read' FROM tasks WHERE id = ?1
UNION ALL SELECT 'trial_read' FROM trials WHERE id = ?1
UNION ALL SELECT 'finding' FROM findings WHERE id = ?1;

-- name: sessions
SELECT id, agent, project, cwd, model, started, last_seen,
       CASE WHEN ended IS NOT NULL THEN 'completed' WHEN last_seen < ?2 THEN 'expired'
            ELSE 'active' END AS state,
       (SELECT coalesce(sum((length(CAST(detail AS BLOB)) + 3) / 4), 0) FROM events
        WHERE session = sessions.id AND kind = 'injected') AS tokens_injected,
       (SELECT id FROM findings WHERE session = sessions.id) AS finding
FROM sessions WHERE ?1 IS NULL OR project = ?1
ORDER BY last_seen DESC, id LIMIT ?3;

-- name: session_count
SELECT count(*) FROM sessions WHERE ?1 IS NULL OR project = ?1;

-- A briefing's own event holds its text, so the rows of its memories show only when asked for.
-- name: events
SELECT id, at, kind, session, project, item,
       (SELECT name FROM items WHERE items.id = item) AS name, detail
FROM events
WHERE id < ?5 AND (?1 IS NULL OR project = ?1) AND ?2 IN ('', session) AND ?3 IN ('', item)
  AND (kind = ?4 OR (?4 = '' AND (kind != 'briefed' OR ?3 != '')))
ORDER BY id DESC;

-- ?2 is the start of the period.
-- name: totals
WITH recent AS NOT MATERIALIZED (
  SELECT * FROM events WHERE at >= ?2 AND (?1 IS NULL OR project = ?1)
), active AS NOT MATERIALIZED (
  SELECT id, kind FROM items WHERE invalid_at IS NULL AND (?1 IS NULL OR project = ?1)
), seen AS NOT MATERIALIZED (
  SELECT id FROM sessions WHERE last_seen >= ?2 AND (?1 IS NULL OR project = ?1)
), given AS (
  SELECT session, item, min(at) AS at FROM recent
  WHERE kind IN ('briefed', 'matched') AND item IN (SELECT id FROM items)
  GROUP BY session, item
)
SELECT
  (SELECT count(*) FROM active WHERE kind != 'note') AS memories,
  (SELECT count(*) FROM active WHERE kind = 'note') AS notes,
  (SELECT count(*) FROM active WHERE kind != 'note' AND id IN (
     SELECT item FROM recent WHERE kind IN ('briefed', 'matched', 'hit', 'read'))) AS memories_surfaced,
  (SELECT count(*) FROM active WHERE id IN (
     SELECT item FROM item_files WHERE change IS NOT NULL)) AS memories_stale,
  (SELECT count(*) FROM seen) AS sessions,
  (SELECT count(*) FROM seen
   WHERE id IN (SELECT source_session FROM items)
      OR id IN (SELECT session FROM findings WHERE NOT is_harvested)) AS sessions_that_left_something,
  (SELECT count(*) FROM recent WHERE kind = 'injected') AS injections,
  (SELECT coalesce(sum((length(CAST(detail AS BLOB)) + 3) / 4), 0) FROM recent
   WHERE kind = 'injected') AS tokens_injected,
  (SELECT count(*) FROM given) AS memories_injected,
  (SELECT count(*) FROM given WHERE EXISTS (
     SELECT 1 FROM events INDEXED BY events_by_session
     WHERE session = given.session AND kind = 'read' AND item = given.item AND at >= given.at
       AND julianday(at) - julianday(given.at) <= 1)) AS read_after_injection,
  (SELECT count(*) FROM recent WHERE kind = 'miss') AS misses,
  (SELECT count(*) FROM mishaps WHERE at >= ?2 AND (?1 IS NULL OR project = ?1)) AS mishaps;

-- name: most_wanted
SELECT items.id, name, items.project, count(DISTINCT session) AS sessions
FROM events JOIN items ON items.id = item
WHERE events.kind IN ('read', 'hit', 'matched') AND at >= ?2 AND (?1 IS NULL OR events.project = ?1)
GROUP BY items.id ORDER BY sessions DESC, name LIMIT ?3;

-- Briefed, and never read, found or matched. A constraint does its work without being asked for.
-- name: never_wanted
SELECT items.id, name, items.project, count(*) AS times_briefed
FROM events JOIN items ON items.id = item
WHERE events.kind = 'briefed' AND at >= ?2 AND (?1 IS NULL OR events.project = ?1)
  AND invalid_at IS NULL AND items.kind NOT IN ('constraint', 'stage')
  AND item NOT IN (SELECT item FROM demand)
GROUP BY items.id ORDER BY times_briefed DESC, name LIMIT ?3;

-- name: missed_queries
SELECT detail AS query, count(*) AS times, max(at) AS last_at
FROM events WHERE kind = 'miss' AND at >= ?2 AND (?1 IS NULL OR project = ?1)
GROUP BY detail ORDER BY times DESC, last_at DESC LIMIT ?3;

-- name: mishaps
SELECT id, at, session, project, item, body FROM mishaps
WHERE at >= ?2 AND (?1 IS NULL OR project = ?1) ORDER BY at DESC, id DESC LIMIT ?3;

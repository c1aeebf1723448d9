-- What the operations show of memories and notes. ?1 is an item's id unless it says otherwise.

-- name: summary
SELECT id, name, iif(project = '', 'global', project) AS project, kind, title, description,
  CASE WHEN invalid_at IS NULL THEN 'active' WHEN superseded_by IS NULL THEN 'archived'
       ELSE 'superseded' END AS state,
  favorite AS "favorite:bool", tags AS "tags:json", updated
FROM items WHERE id = ?1;

-- name: details
SELECT content_hash, created, valid_from, invalid_at, superseded_by, source_session, model,
  commit_id AS "commit", verified,
  (SELECT count(DISTINCT session) FROM events
   WHERE item = ?1 AND item != '' AND kind IN ('briefed', 'matched')) AS sessions_reached
FROM items WHERE id = ?1;

-- name: files
SELECT path, change FROM item_files WHERE item = ?1 ORDER BY path;

-- Files edited by hand could form a circle, hence the limits.
-- name: predecessors
WITH RECURSIVE line (id, steps) AS (
  SELECT ?1, 0
  UNION SELECT items.id, steps + 1 FROM line JOIN items ON items.superseded_by = line.id LIMIT 100
)
SELECT id, name, description, invalid_at, min(steps) AS steps FROM line JOIN items USING (id)
WHERE id != ?1 GROUP BY id ORDER BY steps, id;

-- name: successors
WITH RECURSIVE line (id, steps) AS (
  SELECT ?1, 0
  UNION SELECT superseded_by, steps + 1 FROM line JOIN items USING (id) LIMIT 100
)
SELECT id, name, description, invalid_at, min(steps) AS steps FROM line JOIN items USING (id)
WHERE id != ?1 GROUP BY id ORDER BY steps;

-- name: linked_from
SELECT source.id, source.name
FROM items AS target JOIN item_links AS link ON link.name = target.name
  JOIN items AS source ON source.id = link.item
WHERE target.id = ?1 AND source.id != ?1 AND target.project IN ('', source.project)
ORDER BY source.name LIMIT 100;

-- name: injected
SELECT events.session, agent, kind AS how, max(at) AS at, count(*) AS times
FROM events LEFT JOIN sessions ON sessions.id = events.session
WHERE item = ?1 AND item != '' AND kind IN ('briefed', 'matched')
GROUP BY events.session, kind ORDER BY max(at) DESC LIMIT 100;

-- name: history
SELECT at, kind, session, detail FROM events
WHERE item = ?1 AND item != '' AND kind != 'briefed' ORDER BY id DESC LIMIT 100;

-- Newest first. ?1 is true for notes, ?2 a project or NULL, ?3 a kind, ?4 a tag and ?5 a state.
-- name: keys
SELECT updated || '_' || id AS key, id, project FROM items
WHERE (kind = 'note') = ?1 AND (?2 IS NULL OR project IN (?2, '')) AND ?3 IN ('', kind)
  AND (?4 = '' OR EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ?4))
  AND CASE ?5
    WHEN 'active' THEN invalid_at IS NULL
    WHEN 'stale' THEN invalid_at IS NULL
      AND EXISTS (SELECT 1 FROM item_files WHERE item = items.id AND change IS NOT NULL)
    WHEN 'favorite' THEN invalid_at IS NULL AND favorite
    WHEN 'archived' THEN invalid_at IS NOT NULL AND superseded_by IS NULL
    WHEN 'superseded' THEN invalid_at IS NOT NULL AND superseded_by IS NOT NULL
    ELSE 1 END
ORDER BY key DESC;

-- name: counts
SELECT (SELECT count(*) FROM item_sources) AS files, (SELECT count(*) FROM items) AS "indexed",
  (SELECT count(*) FROM item_sources WHERE problem != ?1) AS total;

-- ?1 is the data directory.
-- name: problems
SELECT ?1 || '/' || path AS path, problem FROM item_sources WHERE problem != ''
ORDER BY item_sources.path LIMIT 100;

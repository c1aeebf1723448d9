-- ?1 is a project and ?2 a section, unless a statement says otherwise.

-- name: newest
SELECT * FROM briefed_items WHERE project = ?1 AND section = ?2
ORDER BY updated DESC, id DESC LIMIT ?3;

-- name: favorites
SELECT * FROM briefed_items
WHERE id IN (SELECT id FROM items INDEXED BY items_starred WHERE project = ?1 AND favorite = 1)
  AND +section = ?2
ORDER BY +updated DESC LIMIT ?3;

-- name: most_wanted
SELECT briefed_items.*
FROM (SELECT item FROM demand WHERE project = ?1 ORDER BY standing DESC LIMIT 256)
CROSS JOIN briefed_items ON id = item
WHERE +section = ?2 LIMIT ?3;

-- ?2 is a kind.
-- name: count
SELECT active FROM item_counts WHERE project = ?1 AND kind = ?2;

-- ?2 is how recent one without a status must be.
-- name: stages
SELECT * FROM briefed_items
WHERE project = ?1 AND section = 'stage' AND stage_status != 'done'
  AND (stage_status != '' OR updated >= ?2)
ORDER BY updated DESC LIMIT ?3;

-- name: stage_count
SELECT count(*) FROM briefed_items
WHERE project = ?1 AND section = 'stage' AND stage_status != 'done'
  AND (stage_status != '' OR updated >= ?2);

-- The constraints that a mishap has named since ?2.
-- name: cited
SELECT * FROM briefed_items
WHERE id IN (SELECT item FROM mishaps WHERE item != '' AND at >= ?2)
  AND +project = ?1 AND kind = 'constraint';

-- name: by_id
SELECT * FROM briefed_items WHERE id = ?1;

-- name: ordering
SELECT ordering FROM projects WHERE slug = ?1;

-- name: demand_before
SELECT 1 FROM events WHERE kind IN ('read', 'hit', 'matched') AND project = ?1 AND at <= ?2 LIMIT 1;

-- name: demand_since
SELECT item FROM events WHERE kind IN ('read', 'hit', 'matched') AND project = ?1 AND at >= ?2;

-- The gotchas and constraints that cite the path ?2.
-- name: citing
SELECT id FROM item_files CROSS JOIN items ON id = item
WHERE item_files.path = ?2 AND project = ?1 AND invalid_at IS NULL AND kind IN ('gotcha', 'constraint')
ORDER BY kind, updated DESC;

-- Of the memory or trial whose id is ?1.
-- name: whole_text
SELECT description || ' ' || body FROM items WHERE id = ?1
UNION ALL SELECT title || ' ' || changes || ' ' || actual FROM trials WHERE id = ?1;

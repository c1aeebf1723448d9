-- The one that is not applied, if there is one, else the latest. Applying it dealt with all evidence
-- until then, and with any that comes while its task is open.
-- name: of_key
SELECT id, status, CASE
    WHEN result IN (SELECT id FROM tasks WHERE status IN ('open', 'in_progress')) THEN '~'
    WHEN status = 'applied' THEN max(mark, decided) ELSE mark END
FROM proposals WHERE project = ?1 AND kind = ?2 AND key = ?3
ORDER BY status = 'applied', id DESC LIMIT 1;

-- name: put
INSERT INTO proposals (id, project, kind, key, status, action, item, other, summary, body, evidence,
                       mark, created, seen)
VALUES (?1, ?2, ?3, ?4, 'pending', ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12)
ON CONFLICT (id) DO UPDATE SET status = 'pending', action = ?5, item = ?6, other = ?7, summary = ?8,
  body = ?9, evidence = ?10, mark = ?11, seen = ?12, decided = NULL;

-- name: withdraw_unseen
DELETE FROM proposals WHERE kind = ?1 AND status = 'pending' AND seen < ?2
RETURNING id, project, summary;

-- name: find
SELECT id, project, kind, key, status, action, item, other, summary, body, evidence, result, undo,
       mark
FROM proposals WHERE id = ?1;

-- name: decide
UPDATE proposals SET status = ?2, decided = iif(?2 = 'pending', NULL, ?3), result = ?4, undo = ?5
WHERE id = ?1;

-- Makes room for one that is undone.
-- name: drop_successor
DELETE FROM proposals WHERE project = ?1 AND kind = ?2 AND key = ?3 AND status != 'applied';

-- ?1 is a project or NULL for all, ?2 a status or 'all', ?3 a kind or '', ?4 the cursor.
-- name: list
SELECT id, iif(project = '', 'global', project) AS project, kind, status, action, summary,
       nullif(item, '') AS item, (SELECT name FROM items WHERE items.id = item) AS name,
       nullif(other, '') AS other, nullif(body, '') AS body, evidence AS "evidence:json", created,
       decided, nullif(result, '') AS result
FROM proposals
WHERE (?1 IS NULL OR project IN (?1, '')) AND ?2 IN ('all', status) AND ?3 IN ('', kind)
  AND (?4 = '' OR id < ?4)
ORDER BY id DESC;

-- name: count
SELECT count(*) FROM proposals
WHERE (?1 IS NULL OR project IN (?1, '')) AND ?2 IN ('all', status) AND ?3 IN ('', kind);

-- name: forget_round
DELETE FROM garden_rounds;

-- name: note_round
INSERT INTO garden_rounds VALUES (?1, ?2);

-- name: last_round
SELECT finished AS last_round, nullif(problem, '') AS problem FROM garden_rounds;

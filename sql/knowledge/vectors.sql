-- The vectors of memories and notes, and the pairs that are alike.

-- name: text
SELECT items.id,
  iif(items.title = '', replace(items.name, '-', ' '), items.title) || char(10) ||
    items.description || char(10) || substr(items.body, 1, 8000),
  text_hash
FROM searched JOIN items USING (id) WHERE searched.id = ?1;

-- name: missing
SELECT id FROM searched WHERE embedded_by < ?1
UNION ALL SELECT id FROM searched WHERE embedded_by > ?1 LIMIT ?2;

-- name: mark
UPDATE searched SET embedded_by = ?3 WHERE id = ?1 AND text_hash = ?2;

-- name: put
INSERT OR REPLACE INTO vectors (number, item, model, dimensions, is_compared, vector)
SELECT number, id, ?2, ?3, kind = 'note', ?4 FROM searched WHERE id = ?1;

-- name: forget
DELETE FROM vectors WHERE item = ?1;

-- name: forget_twins
DELETE FROM twins WHERE first = ?1 OR second = ?1;

-- The scope is as in search.sql.
-- name: in_scope
SELECT id, vector FROM searched CROSS JOIN vectors USING (number)
WHERE (?1 IS NULL OR project IN (?1, '')) AND (1 << type) & ?2 AND ?3 IN ('', kind)
  AND model = ?4 AND dimensions = ?5;

-- name: uncompared
SELECT item, model, project, vector FROM vectors CROSS JOIN searched USING (number)
WHERE NOT is_compared LIMIT 1;

-- name: set_compared
UPDATE vectors SET is_compared = 1 WHERE item = ?1;

-- name: add_twin
INSERT OR REPLACE INTO twins (first, second, cosine)
SELECT min(?1, ?2), max(?1, ?2), ?3 WHERE ?1 != ?2;

-- name: twins
SELECT iif(a.created <= b.created, a.id, b.id), iif(a.created <= b.created, b.id, a.id), cosine
FROM twins JOIN items AS a ON a.id = first JOIN items AS b ON b.id = second
WHERE cosine >= ?1 AND a.project = b.project ORDER BY cosine DESC, first, second LIMIT ?2;

-- name: want_all
UPDATE searched SET embedded_by = '' WHERE embedded_by > '';

-- name: want_refused
UPDATE searched SET embedded_by = '' WHERE embedded_by > '' AND id NOT IN (SELECT item FROM vectors);

-- ?1 is the model, or '' when there is no provider.
-- name: counts
SELECT count(*) AS items,
  count(*) FILTER (WHERE embedded_by = ?1 AND has_vector AND ?1 != '') AS embedded,
  count(*) FILTER (WHERE embedded_by != ?1 AND ?1 != '') AS backlog,
  count(*) FILTER (WHERE embedded_by = ?1 AND NOT has_vector AND ?1 != '') AS refused
FROM (
  SELECT embedded_by, id IN (SELECT item FROM vectors) AS has_vector FROM searched
  WHERE embedded_by IS NOT NULL
);

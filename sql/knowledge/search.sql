-- The search index. A scope is ?1, a project or NULL for all; ?2, a bit for each type; ?3, a kind.

-- name: text_hash
SELECT text_hash FROM searched WHERE id = ?1;

-- name: put
INSERT INTO searched (id, type, project, kind, text_hash, embedded_by, status, name, title,
                      description)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
ON CONFLICT (id) DO UPDATE SET
  type = ?2, project = ?3, kind = ?4, text_hash = ?5,
  embedded_by = iif(text_hash = ?5 AND project = ?3, embedded_by, ?6),
  status = ?7, name = ?8, title = ?9, description = ?10
RETURNING number;

-- name: put_text
INSERT OR REPLACE INTO searched_text (rowid, title, name, description, body)
VALUES (?1, ?2, ?3, ?4, ?5);

-- name: remove
DELETE FROM searched WHERE id = ?1 RETURNING number;

-- name: remove_text
DELETE FROM searched_text WHERE rowid = ?1;

-- Merging all segments drops the words of deleted rows.
-- name: scrub
INSERT INTO searched_text (searched_text) VALUES ('optimize');

-- name: get
SELECT type, id, project, status, title, kind, name, description FROM searched WHERE id = ?1;

-- name: count
SELECT count(*) FROM searched;

-- name: rows_with
SELECT count(*) FROM (SELECT 1 FROM searched_text WHERE searched_text MATCH ?1 LIMIT ?2);

-- Ranks the ?5 matches that were indexed last, and gives the best ?6.
-- name: match
SELECT id FROM (
  SELECT id, bm25(searched_text) AS score
  FROM searched_text CROSS JOIN searched ON searched.number = searched_text.rowid
  WHERE searched_text MATCH ?4 AND (?1 IS NULL OR project IN (?1, '')) AND (1 << type) & ?2
    AND ?3 IN ('', kind)
  ORDER BY searched_text.rowid DESC LIMIT ?5
) ORDER BY score, id LIMIT ?6;

-- What is called ?4, or has an id that starts with it.
-- name: named
SELECT id FROM searched
WHERE (name = ?4 OR (length(?4) >= 8 AND id >= upper(?4) AND id < upper(?4) || '~'))
  AND (?1 IS NULL OR project IN (?1, '')) AND (1 << type) & ?2 AND ?3 IN ('', kind)
LIMIT ?5;

-- The memories that item ?4 of project ?5 links to. A name means the project's own, else a global one.
-- name: linked
SELECT id, max(project) FROM item_links AS link CROSS JOIN searched ON searched.name = link.name
WHERE link.item = ?4 AND id != ?4 AND type = 0 AND project IN (?5, '')
  AND (?1 IS NULL OR project IN (?1, '')) AND (1 << type) & ?2 AND ?3 IN ('', kind)
GROUP BY link.name ORDER BY link.name;

-- name: is_favorite
SELECT 1 FROM items WHERE id = ?1 AND favorite;

-- name: newest
SELECT id FROM items
WHERE (?1 IS NULL OR project IN (?1, '')) AND kind = ?3 AND invalid_at IS NULL
ORDER BY updated DESC, id DESC;

-- The index of memories and notes. A path is relative to the data directory.

-- name: put
INSERT INTO items (id, project, kind, name, title, description, favorite, created, updated,
                   valid_from, invalid_at, superseded_by, stage_status, stage_gate, source_session,
                   model, tags, commit_id, verified, content_hash, path, body)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20,
        ?21, ?22)
ON CONFLICT (id) DO UPDATE SET
  project = ?2, kind = ?3, name = ?4, title = ?5, description = ?6, favorite = ?7, created = ?8,
  updated = ?9, valid_from = ?10, invalid_at = ?11, superseded_by = ?12, stage_status = ?13,
  stage_gate = ?14, source_session = ?15, model = ?16, tags = ?17, commit_id = ?18, verified = ?19,
  content_hash = ?20, path = ?21, body = ?22;

-- name: remove
DELETE FROM items WHERE id = ?1;

-- name: link
INSERT OR IGNORE INTO item_links (item, name) VALUES (?1, ?2);

-- name: unlink
DELETE FROM item_links WHERE item = ?1;

-- name: path_of_id
SELECT path FROM items WHERE id = ?1;

-- name: path_of_id_prefix
SELECT min(path) FROM items WHERE id >= upper(?1) AND id < upper(?1) || '~' HAVING count(*) = 1;

-- name: path_as_spelt
SELECT path FROM items WHERE path = ?1 COLLATE NOCASE ORDER BY path = ?1 DESC LIMIT 1;

-- ?2 is a content hash, or '' for any.
-- name: id_at
SELECT id FROM items WHERE path = ?1 COLLATE NOCASE AND +path = ?1 AND ?2 IN ('', content_hash);

-- name: only_project
SELECT min(project) FROM items WHERE name = ?1 HAVING count(DISTINCT project) = 1;

-- name: sources
SELECT path FROM item_sources;

-- A file with a problem is always read again: what was wrong may have been its mode or its folder.
-- name: is_as_before
SELECT 1 FROM item_sources
WHERE path = ?1 AND inode = ?2 AND size = ?3 AND modified_ns = ?4 AND problem = '';

-- name: problem
SELECT problem FROM item_sources WHERE path = ?1;

-- name: note_source
INSERT INTO item_sources (path, inode, size, modified_ns, problem) VALUES (?1, ?2, ?3, ?4, ?5)
ON CONFLICT (path) DO UPDATE SET inode = ?2, size = ?3, modified_ns = ?4, problem = ?5
WHERE (inode, size, modified_ns, problem) != (?2, ?3, ?4, ?5);

-- name: forget_source
DELETE FROM item_sources WHERE path = ?1;

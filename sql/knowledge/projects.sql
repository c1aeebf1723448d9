-- name: create
INSERT OR IGNORE INTO projects (slug, created) VALUES (?1, ?2);

-- name: note_write
UPDATE projects SET written = coalesce(written, ?2), retired = NULL WHERE slug = ?1;

-- name: exists
SELECT 1 FROM projects WHERE slug = ?1;

-- name: taken
SELECT slug FROM projects WHERE slug = ?1 COLLATE NOCASE;

-- name: adoptable
SELECT 1 FROM projects WHERE slug = ?1 AND retired IS NULL AND NOT is_unmapped;

-- name: is_written
SELECT 1 FROM projects WHERE slug = ?1 AND written IS NOT NULL AND retired IS NULL;

-- name: names
SELECT group_concat(slug, ', ') FROM (
  SELECT slug FROM projects WHERE slug != '' AND retired IS NULL ORDER BY slug LIMIT 30
);

-- name: only_recent
SELECT min(project) FROM sessions
WHERE last_seen >= ?1 AND project != '' HAVING count(DISTINCT project) = 1;

-- name: paths
SELECT path FROM project_paths WHERE project = ?1 ORDER BY rowid;

-- name: map
INSERT OR REPLACE INTO project_paths (path, project, is_chosen) VALUES (?1, ?2, ?3);

-- ?1 is a folder, ?2 the same folder in the main repository, and ?3 that repository.
-- name: of_folder
SELECT project FROM project_paths
WHERE (substr(?1 || '/', 1, length(path) + 1) = path || '/'
       OR substr(?2 || '/', 1, length(path) + 1) = path || '/')
  AND (is_chosen OR length(path) >= length(?3))
ORDER BY length(path) DESC LIMIT 1;

-- name: unmap
DELETE FROM project_paths WHERE path = ?1 RETURNING project;

-- name: note_unmapped
UPDATE projects SET is_unmapped = 1 WHERE slug = ?1;

-- name: set_ordering
UPDATE projects SET ordering = nullif(lower(?2), 'default') WHERE slug = ?1;

-- name: set_favorite
UPDATE projects SET favorite = ?2 WHERE slug = ?1;

-- name: set_retired
UPDATE projects SET retired = ?2 WHERE slug = ?1;

-- name: count
SELECT count(*) FROM projects;

-- name: list
SELECT iif(slug = '', 'global', slug) AS project, created, retired,
       favorite AS "favorite:bool", ordering AS "order",
       (SELECT json_group_array(path) FROM project_paths WHERE project = slug) AS "paths:json",
       (SELECT count(*) FROM briefed_items WHERE project = slug) AS memories,
       (SELECT max(last_seen) FROM sessions WHERE project = slug) AS last_session
FROM projects ORDER BY retired IS NOT NULL, favorite DESC, slug LIMIT ?1;

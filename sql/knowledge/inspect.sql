-- name: only_read
PRAGMA query_only = ON;

-- name: count
SELECT count(*) FROM items;

-- name: problems
SELECT ?1 || '/' || path, problem FROM item_sources WHERE problem != '' ORDER BY path LIMIT ?2;

-- name: indexed
SELECT path, content_hash FROM items;

-- name: has
SELECT 1 FROM items WHERE path = ?1 COLLATE NOCASE AND content_hash = ?2;

-- name: folders
SELECT path, project FROM project_paths JOIN projects ON slug = project WHERE retired IS NULL;

-- name: gardener
SELECT '', problem FROM garden_rounds WHERE problem != '';

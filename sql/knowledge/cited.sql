-- The files that items speak about.

-- name: stamp
INSERT OR REPLACE INTO item_files (item, path, hash, stamp, unmerged) VALUES (?1, ?2, ?3, ?3, ?4);

-- name: follow
INSERT INTO item_files (item, path, hash, stamp) VALUES (?1, ?2, ?3, ?3)
ON CONFLICT (item, path) DO UPDATE SET hash = ?3, stamp = ?3, unmerged = '', seen = '', change = NULL
WHERE stamp != ?3;

-- name: keep_only
DELETE FROM item_files WHERE item = ?1 AND path NOT IN (SELECT value FROM json_each(?2));

-- name: next
SELECT items.project, cited.path, hash, unmerged, change, seen
FROM item_files AS cited JOIN items ON items.id = cited.item
WHERE cited.item = ?1 AND cited.path > ?2 ORDER BY cited.path LIMIT 1;

-- name: note
UPDATE item_files SET hash = ?3, unmerged = ?4, change = nullif(?5, ''), seen = ?6
WHERE item = ?1 AND path = ?2;

-- name: next_item
SELECT item FROM item_files WHERE item > ?1 ORDER BY item LIMIT 1;

-- name: next_citing
SELECT item FROM item_files AS cited CROSS JOIN items ON items.id = cited.item
WHERE cited.path = ?1 AND item > ?2 AND project IN (?3, '') ORDER BY item LIMIT 1;

-- name: files_of_step
SELECT files FROM steps WHERE session = ?1 AND tool_id = ?2 AND outcome != 'running';

-- Zed's threads.db.

-- name: threads
SELECT id AS key, updated_at || ' ' || coalesce(summary, '') AS version
FROM threads WHERE typeof(data) <> 'null' ORDER BY updated_at DESC;

-- name: thread
SELECT * FROM threads WHERE id = ?1;

-- name: find
SELECT agent, cwd, project, model, context_since FROM sessions WHERE id = ?1;

-- name: note
INSERT INTO sessions (id, agent, cwd, project, started, last_seen, context_since)
VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?5)
ON CONFLICT (id) DO UPDATE SET agent = ?2, cwd = ?3, project = ?4, last_seen = ?5;

-- name: note_first_folder
INSERT OR IGNORE INTO first_folders SELECT ?1, ?2 WHERE ?2 != '';

-- name: first_folder
SELECT cwd FROM first_folders WHERE session = ?1;

-- name: set_model
UPDATE sessions SET model = ?2 WHERE id = ?1 AND ?2 NOT IN ('', model);

-- name: go_on
UPDATE sessions SET ended = NULL WHERE id = ?1 AND ended IS NOT NULL;

-- name: start_context
UPDATE sessions SET context_since = ?2 WHERE id = ?1;

-- name: end
UPDATE sessions SET ended = ?2 WHERE id = ?1 AND ended IS NULL;

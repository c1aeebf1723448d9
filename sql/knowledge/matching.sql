-- What the briefing keeps for this connection only. Being tables, they roll back with the rest.

-- name: open
CREATE TEMP TABLE changed_items (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TRIGGER item_added AFTER INSERT ON main.items BEGIN
  INSERT INTO changed_items SELECT new.id WHERE new.id NOT IN changed_items;
END;
CREATE TEMP TRIGGER item_changed AFTER UPDATE ON main.items BEGIN
  INSERT INTO changed_items SELECT old.id WHERE old.id NOT IN changed_items;
  INSERT INTO changed_items SELECT new.id WHERE new.id NOT IN changed_items;
END;
CREATE TEMP TRIGGER item_removed AFTER DELETE ON main.items BEGIN
  INSERT INTO changed_items SELECT old.id WHERE old.id NOT IN changed_items;
END;

-- The prompts of subagents that are about to start.
CREATE TEMP TABLE spawns (session TEXT, agent_type TEXT, prompt TEXT, at TEXT);

-- The events of the kind 'matched' that went to a subagent, and not to the main thread.
CREATE TEMP TABLE told_subagents (
  session TEXT, item TEXT, agent_id TEXT, at TEXT, PRIMARY KEY (session, item, agent_id)
) WITHOUT ROWID;

-- Failures that have not been looked up yet.
CREATE TEMP TABLE new_errors (session TEXT, agent_id TEXT, error TEXT, at TEXT);

-- name: after
SELECT id, project, name || ' ' || description FROM briefed_items WHERE id > ?1 ORDER BY id LIMIT ?2;

-- name: changed
SELECT changed_items.id, project, name || ' ' || description
FROM changed_items
LEFT JOIN items ON items.id = changed_items.id AND invalid_at IS NULL AND kind != 'note'
ORDER BY changed_items.id LIMIT ?1;

-- name: forget_changes
DELETE FROM changed_items WHERE id IN (SELECT id FROM changed_items ORDER BY id LIMIT ?1);

-- name: add_spawn
INSERT INTO spawns VALUES (?1, ?2, ?3, ?4);

-- name: expire_spawns
DELETE FROM spawns WHERE at < ?1;

-- name: take_spawn
DELETE FROM spawns WHERE rowid = (
  SELECT rowid FROM spawns WHERE session = ?1 AND agent_type IN (?2, '')
  ORDER BY agent_type != ?2, rowid LIMIT 1
) RETURNING prompt;

-- name: tell_subagent
INSERT OR IGNORE INTO told_subagents VALUES (?1, ?2, ?3, ?4);

-- name: subagent_was_told
SELECT 1 FROM told_subagents WHERE session = ?1 AND item = ?2 AND agent_id = ?3;

-- Whether the main thread was told of the item ?2 since ?3.
-- name: was_told
SELECT 1 WHERE (
  SELECT count(*) FROM events INDEXED BY events_by_session
  WHERE session = ?1 AND kind = 'matched' AND item = ?2 AND at >= ?3
) > (SELECT count(*) FROM told_subagents WHERE session = ?1 AND item = ?2 AND at >= ?3);

-- name: forget_subagents
DELETE FROM told_subagents WHERE session = ?1;

-- name: add_error
INSERT INTO new_errors
SELECT session, agent_id, error, ?3 FROM steps
WHERE session = ?1 AND tool_id = ?2 AND has_failed AND error != '' AND kind = 'shell' AND at >= ?4;

-- name: expire_errors
DELETE FROM new_errors WHERE at < ?1;

-- name: take_errors
DELETE FROM new_errors WHERE session = ?1 AND agent_id = ?2 RETURNING error;

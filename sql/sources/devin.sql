-- Devin's sessions.db. A node's version is its rowid.

-- name: titled_sessions
SELECT id AS key, title AS version FROM sessions AS s
WHERE EXISTS (SELECT 1 FROM message_nodes WHERE session_id = s.id);

-- name: sessions
SELECT id AS key,
  printf('%s %s %s', last_activity_at, main_chain_id,
    (SELECT max(node_id) FROM message_nodes WHERE session_id = s.id)) AS version
FROM sessions AS s
WHERE EXISTS (SELECT 1 FROM message_nodes WHERE session_id = s.id)
ORDER BY last_activity_at DESC;

-- name: session
SELECT * FROM sessions WHERE id = ?1;

-- name: nodes
SELECT node_id AS key, rowid AS version, 0 AS place
FROM message_nodes WHERE session_id = ?1 AND typeof(chat_message) <> 'null' ORDER BY node_id;

-- name: chain
-- The conversation as it stands: the newest node and its ancestors. UNION ends a loop.
WITH RECURSIVE chain (id, node_id, parent_node_id) AS (
  SELECT rowid, node_id, parent_node_id FROM message_nodes
  WHERE session_id = ?1 AND node_id = coalesce(
    (SELECT main_chain_id FROM sessions WHERE id = ?1),
    (SELECT max(node_id) FROM message_nodes WHERE session_id = ?1))
  UNION
  SELECT n.rowid, n.node_id, n.parent_node_id
  FROM chain JOIN message_nodes AS n ON n.session_id = ?1 AND n.node_id = chain.parent_node_id
)
SELECT node_id AS key, id AS version, row_number() OVER (ORDER BY node_id) AS place
FROM chain ORDER BY node_id;

-- name: node
SELECT * FROM message_nodes WHERE rowid = CAST(?1 AS INTEGER);

-- A chat of Antigravity's, and the two places where its titles are.

-- name: calls
SELECT idx AS key, length(data) AS version FROM gen_metadata ORDER BY idx;

-- name: call
SELECT data FROM gen_metadata WHERE idx = CAST(?1 AS INTEGER);

-- name: steps
SELECT idx AS key, printf('%s %s %s', step_type, status, length(step_payload)) AS version
FROM steps ORDER BY idx;

-- name: step
SELECT * FROM steps WHERE idx = CAST(?1 AS INTEGER);

-- name: about
SELECT data FROM trajectory_metadata_blob LIMIT 1;

-- name: summaries
SELECT conversation_id AS key, title AS version, title, workspace_uris FROM conversation_summaries;

-- name: titles
-- The table also holds credentials.
SELECT key, value AS version FROM ItemTable
WHERE key = 'antigravityUnifiedStateSync.trajectorySummaries';

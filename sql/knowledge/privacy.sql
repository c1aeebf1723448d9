-- Forgetting the session ?1: what was taken from it goes, and what it wrote on purpose stays.

-- name: steps
DELETE FROM steps WHERE session = ?1;

-- name: commits
DELETE FROM step_commits WHERE session = ?1;

-- name: events
UPDATE events SET detail = '' WHERE session = ?1;

-- name: find_harvest
SELECT id FROM findings WHERE session = ?1 AND is_harvested;

-- name: harvest
DELETE FROM findings WHERE session = ?1 AND is_harvested;

-- name: finding_proof
UPDATE findings SET evidence = NULL WHERE session = ?1;

-- name: task_proof
UPDATE tasks SET evidence = NULL
WHERE id IN (SELECT task FROM claims WHERE session = ?1) OR instr(evidence, ?1) > 0;

-- name: claim_proof
UPDATE claims SET evidence = NULL WHERE session = ?1;

-- name: trial_proof
UPDATE trials SET evidence = NULL WHERE session = ?1;

-- name: proposals
DELETE FROM proposals WHERE status != 'applied' AND instr(evidence, json_quote(?1)) > 0;

-- name: session
DELETE FROM sessions WHERE id = ?1;

-- name: steps_within
-- ?1 is a folder, and ?2 the time at which it was forgotten.
DELETE FROM steps WHERE substr(cwd || '/', 1, length(?1) + 1) = ?1 || '/' AND at <= ?2;

-- name: presences
SELECT id, cwd, started FROM sessions
UNION SELECT session, '', '' FROM steps
UNION SELECT session, '', '' FROM events
UNION SELECT session, '', '' FROM findings
UNION SELECT '', cwd, '' FROM steps;

-- name: rewrite
-- This cannot be done within the work's transaction.
COMMIT;
VACUUM;
PRAGMA wal_checkpoint(TRUNCATE);
BEGIN IMMEDIATE;

-- name: find_mark
SELECT version FROM marks WHERE scope = ? AND subject = ?;

-- name: claims
SELECT body, subject FROM claims;

-- name: delete_request
DELETE FROM request_ids WHERE request_id = ? AND agent_source = ?;

-- name: delete_calls
DELETE FROM calls WHERE session_key = ?;

-- name: delete_tools
DELETE FROM tools WHERE session_key = ?;

-- name: delete_memo
DELETE FROM memos WHERE session_key = ?;

-- name: delete_claims
DELETE FROM claims WHERE scope = ?;

-- name: delete_session
DELETE FROM sessions WHERE session_id = ?;

-- name: delete_folders
DELETE FROM folders WHERE substr(root || '/', 1, length(?1) + 1) = ?1 || '/';

-- name: delete_refused
DELETE FROM refused WHERE instr(content, ?1) > 0;

-- name: rewrite
-- Nothing less removes what deleted and moved rows left in the pages.
VACUUM;
PRAGMA wal_checkpoint(TRUNCATE);

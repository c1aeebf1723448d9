-- name: named
SELECT body FROM sessions WHERE session_id = ?1 AND (agent_source = ?2 OR ifnull(?2, '') = '');

-- name: recent
SELECT body FROM sessions WHERE last_ms >= ? ORDER BY last_ms DESC LIMIT ?;

-- name: tools
SELECT body FROM tools WHERE session_key = ? ORDER BY text_ms, rowid;

-- name: calls
-- The latest to be written, oldest first.
SELECT body FROM (
  SELECT body, rowid AS place FROM calls WHERE session_key = ? ORDER BY rowid DESC LIMIT ?
) ORDER BY place;

-- name: find_memo
SELECT memo FROM memos WHERE session_key = ?;

-- name: put_memo
INSERT OR REPLACE INTO memos (session_key, time_ms, memo) VALUES (?, ?, ?);

-- name: expire_memos
DELETE FROM memos WHERE time_ms < ?;

-- OpenClaw's openclaw-agent.sqlite. Entries are appended; a rewrite gets a new generation.

-- name: sessions
SELECT w.*, w.session_id AS key,
  (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id) || ' '
    || coalesce(r.generation, '') AS version
FROM session_windows AS w LEFT JOIN transcript_rewrite_watermarks AS r USING (session_id)
ORDER BY w.rowid DESC;

-- name: entries
SELECT seq AS key,
  (SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = ?1) AS version
FROM transcript_events WHERE session_id = ?1 ORDER BY seq;

-- name: plain_sessions
SELECT w.*, w.session_id AS key,
  (SELECT max(seq) || ' ' || max(rowid) FROM transcript_events WHERE session_id = w.session_id)
    AS version
FROM session_windows AS w ORDER BY w.rowid DESC;

-- name: plain_entries
SELECT seq AS key, rowid AS version FROM transcript_events WHERE session_id = ?1 ORDER BY seq;

-- name: names
SELECT *, session_id AS key, display_name AS version
FROM session_windows AS w
WHERE display_name <> '' AND EXISTS (SELECT 1 FROM transcript_events WHERE session_id = w.session_id);

-- name: entry
SELECT * FROM transcript_events WHERE session_id = ?1 AND seq = ?2;

-- name: entries_before
SELECT * FROM transcript_events WHERE session_id = ?1 AND seq < ?2 ORDER BY seq DESC LIMIT 200;

-- name: first_entry
SELECT * FROM transcript_events WHERE session_id = ?1 ORDER BY seq LIMIT 1;

-- name: window
-- The session that had a key at a time.
SELECT * FROM session_windows WHERE session_key = ?1
ORDER BY created_at <= ?2 DESC, created_at DESC LIMIT 1;

-- ?1 is a session, and ?2 the time from which its work counts.

-- The files that it edited, the latest first, without the folder ?3.
-- name: files
SELECT iif(instr(file.value, ?3 || '/') = 1, substr(file.value, length(?3) + 2), file.value)
FROM steps, json_each(steps.files) AS file
WHERE session = ?1 AND at >= ?2 AND kind = 'edit' AND outcome = 'ok'
GROUP BY 1 ORDER BY max(at) DESC, max(steps.rowid) DESC, 1;

-- name: count_commands
SELECT count(*) FROM steps WHERE session = ?1 AND at >= ?2 AND kind = 'shell' AND outcome != 'denied';

-- name: commands
SELECT iif(length(command) > 200, substr(command, 1, 200) || '…', command) AS command, outcome,
  exit_code, has_failed AS "failed:bool"
FROM steps WHERE session = ?1 AND at >= ?2 AND kind = 'shell' AND outcome != 'denied'
ORDER BY at DESC, rowid DESC LIMIT ?3;

-- name: runs
SELECT command, cwd, outcome, exit_code, verdict, at, failed_tests, rowid FROM steps
WHERE session = ?1 AND at >= ?2 AND kind = 'shell' ORDER BY at DESC, rowid DESC;

-- name: edits_after
SELECT count(*) FROM steps
WHERE session = ?1 AND (at, rowid) > (?2, ?3) AND kind = 'edit' AND outcome = 'ok';

-- name: commits
SELECT id, subject FROM step_commits WHERE session = ?1 AND at >= ?2 ORDER BY at, rowid;

-- A command that has ended, and for which no commit is on record.
-- name: may_have_committed
SELECT command, cwd, at FROM steps
WHERE session = ?1 AND tool_id = ?2 AND outcome = 'ok' AND instr(command, 'commit') > 0
  AND NOT EXISTS (SELECT 1 FROM step_commits WHERE session = ?1 AND tool_id = ?2);

-- name: add_commit
INSERT OR IGNORE INTO step_commits (id, session, tool_id, at, subject) VALUES (?1, ?2, ?3, ?4, ?5);

-- Hooks and files each report a tool call, in any order. What one knows is not forgotten, and
-- only a report that adds something counts as a change.
-- name: note
INSERT INTO steps (session, tool_id, at, agent_id, cwd, name, kind, files, command, outcome,
                   exit_code, has_failed, error, failed_tests, verdict)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
ON CONFLICT (session, tool_id) DO UPDATE SET
  at = min(at, ?3),
  name = iif(?6 = '', name, ?6),
  kind = iif(?6 = '', kind, ?7),
  files = iif(?8 = '[]', files, ?8),
  command = iif(?9 = '', command, ?9),
  outcome = iif(outcome IN ('running', 'ok') AND ?10 != 'running', ?10, outcome),
  has_failed = iif(?11 IS NULL, max(has_failed AND ?10 = 'running', ?12, outcome = 'failed',
                                    coalesce(exit_code, 0) != 0), ?12),
  exit_code = coalesce(?11, exit_code),
  error = iif(?13 = '', error, ?13),
  failed_tests = iif(?14 = '[]', failed_tests, ?14),
  verdict = iif(?15 = '', verdict, ?15)
WHERE (?10 != 'running' AND ?10 != outcome AND outcome IN ('running', 'ok'))
   OR (?11 IS NOT NULL AND ?11 IS NOT exit_code) OR (?13 != '' AND ?13 != error)
   OR (?6 != '' AND name = '') OR (?8 != '[]' AND ?8 != files) OR (?9 != '' AND command = '');

-- Steps stay until their session's finding has copied what it needs.
-- name: expire
DELETE FROM steps
WHERE at < ?1 AND session NOT IN (SELECT session FROM findings WHERE evidence IS NULL);

-- name: of_session
SELECT id, body, is_harvested FROM findings WHERE session = ?1;

-- name: put
INSERT INTO findings (id, session, project, at, is_harvested, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
ON CONFLICT (session) DO UPDATE SET project = ?3, at = ?4, is_harvested = ?5, body = ?6,
  evidence = NULL;

-- The step ?2 of the session ?1, if it has ended and was an edit or a command.
-- name: work_done
SELECT kind = 'edit' AND outcome = 'ok', command, cwd, at FROM steps
WHERE session = ?1 AND tool_id = ?2 AND kind IN ('edit', 'shell') AND outcome != 'running';

-- name: fall_behind
UPDATE findings SET evidence = NULL, at = iif(body = '', max(at, ?2), at) WHERE session = ?1;

-- name: behind
SELECT session FROM findings WHERE evidence IS NULL LIMIT 1;

-- name: evidence
SELECT evidence FROM findings WHERE session = ?1;

-- name: set_evidence
UPDATE findings SET evidence = ?2 WHERE session = ?1;

-- name: add_mishap
INSERT INTO mishaps (id, session, project, at, item, body)
SELECT ?1, ?2, ?3, ?4, ?5, ?6
WHERE NOT EXISTS (SELECT 1 FROM mishaps WHERE session = ?2 AND body = ?6);

-- The active memory with the longest name that stands in the text ?2 as a whole word.
-- name: named_memory
SELECT id FROM items
WHERE project IN (?1, '') AND kind != 'note' AND invalid_at IS NULL
  AND (instr(?2, id) > 0 OR (instr(?2, name) > 0
       AND ' ' || ?2 || ' ' GLOB '*[^A-Za-z0-9_-]' || name || '[^A-Za-z0-9_-]*'))
ORDER BY length(name) DESC, project DESC LIMIT 1;

-- name: mishaps
SELECT mishaps.id, at, mishaps.body, nullif(item, '') AS memory_id, name AS memory
FROM mishaps LEFT JOIN items ON items.id = item WHERE session = ?1 ORDER BY mishaps.id;

-- By its id or its session's, or 8 or more characters that start one.
-- name: find
SELECT session FROM findings
WHERE session = ?1 OR (length(?1) >= 8 AND (instr(id, upper(?1)) = 1 OR instr(session, ?1) = 1))
ORDER BY session != ?1 LIMIT 2;

-- ?2 is the time before which a silent session has expired, and ?3 how much of the body to give.
-- name: row
SELECT findings.id, session, coalesce(agent, '') AS agent,
  iif(findings.project = '', 'global', findings.project) AS project, at,
  CASE WHEN ended IS NOT NULL THEN 'completed' WHEN last_seen > ?2 THEN 'active' ELSE 'expired' END
    AS state,
  CASE WHEN body = '' THEN 'observed' WHEN is_harvested THEN 'harvested' ELSE 'given' END AS source,
  substr(body, 1, ?3) AS body, length(body) > ?3 AS "body_truncated:bool",
  json_extract(evidence, '$.summary') AS observed
FROM findings LEFT JOIN sessions ON sessions.id = session WHERE session = ?1;

-- name: list
SELECT at || id, session, project FROM findings
WHERE (?1 IS NULL OR project = ?1)
  AND (?2 = '' OR ?2 = (SELECT agent FROM sessions WHERE sessions.id = session))
ORDER BY at DESC, id DESC;

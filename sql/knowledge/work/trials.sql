-- name: add
INSERT INTO trials (id, project, lab, session, at, title, outcome, metrics, changes, expected,
                    actual, evidence)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, json(?8), ?9, ?10, ?11, ?12);

-- name: last_at
SELECT at FROM trials WHERE session = ?1 ORDER BY id DESC LIMIT 1;

-- name: open_lab
SELECT detail FROM events WHERE session = ?1 AND session != '' AND kind = 'lab_opened'
ORDER BY id DESC LIMIT 1;

-- name: find
SELECT id FROM trials WHERE length(?1) >= 8 AND id >= upper(?1) AND id < upper(?1) || '~' LIMIT 2;

-- name: row
SELECT id, iif(project = '', 'global', project) AS project, lab, title, outcome,
  metrics AS "metrics:json", session, at, favorite AS "favorite:bool",
  json_extract(evidence, '$.summary') AS observed
FROM trials WHERE id = ?1;

-- name: details
SELECT changes, expected, actual, evidence AS "evidence:json" FROM trials WHERE id = ?1;

-- ?4 is an object, each of whose members the metrics must have with just that value.
-- name: list
SELECT id, id, project FROM trials
WHERE (?1 IS NULL OR project IN (?1, '')) AND ?2 IN ('', lab)
  AND (?3 = '' OR outcome = ?3 COLLATE NOCASE)
  AND NOT EXISTS (
    SELECT 1 FROM json_each(?4) AS wanted WHERE NOT EXISTS (
      SELECT 1 FROM json_each(metrics) AS had WHERE had.key = wanted.key AND had.value IS wanted.value))
ORDER BY id DESC;

-- name: list_labs
SELECT max(id), lab, project FROM trials WHERE ?1 IS NULL OR project IN (?1, '')
GROUP BY project, lab ORDER BY 1 DESC;

-- name: lab
SELECT ?2 AS name, iif(?1 = '', 'global', ?1) AS project, count(*) AS trial_count,
  count(DISTINCT session) AS sessions, max(at) AS updated,
  (SELECT json_group_object(outcome, times) FROM (
     SELECT outcome, count(*) AS times FROM trials WHERE project = ?1 AND lab = ?2 GROUP BY outcome
   )) AS "outcomes:json"
FROM trials WHERE project = ?1 AND lab = ?2;

-- name: lab_project
SELECT project FROM trials WHERE (?1 IS NULL OR project IN (?1, '')) AND lab = ?2
ORDER BY project = '', id DESC LIMIT 1;

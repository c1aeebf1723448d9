-- Merges another knowledge.db, attached as `theirs`. :table and :columns are names of our own.

-- name: attach
ATTACH ?1 AS theirs;

-- name: tables
SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')
  AND name NOT LIKE 'sqlite_%' ORDER BY name;

-- name: columns
-- With ?2, those but the row's number.
SELECT group_concat('"' || name || '"', ', ') FROM pragma_table_info(?1, 'main')
WHERE NOT (?2 AND pk);

-- name: count
SELECT count(*) FROM theirs.:table;

-- name: add_by_key
INSERT OR IGNORE INTO main.:table (:columns) SELECT :columns FROM theirs.:table;

-- name: add_by_content
INSERT INTO main.:table (:columns)
SELECT :columns FROM (
  SELECT rowid AS place, :columns FROM theirs.:table
) JOIN (
  SELECT :columns FROM theirs.:table EXCEPT SELECT :columns FROM main.:table
) USING (:columns) ORDER BY place;

-- name: add_dependencies
-- A task that we have keeps its own, so no cycle can form.
INSERT OR IGNORE INTO main.task_dependencies (task, blocker)
SELECT task, blocker FROM theirs.task_dependencies WHERE task NOT IN (SELECT id FROM main.tasks);

-- name: settle
UPDATE main.projects SET written = other.written FROM theirs.projects AS other
WHERE other.slug = projects.slug AND projects.written IS NULL AND other.written IS NOT NULL;
UPDATE main.tasks SET blockers = (
  SELECT count(*) FROM main.task_dependencies JOIN main.tasks AS other ON other.id = blocker
  WHERE task = tasks.id AND other.status NOT IN ('done', 'dropped')
) WHERE id IN (SELECT id FROM theirs.tasks);

-- name: unsearched
-- Memories and notes are indexed from their files.
SELECT id, type, project, status, record.title, words.body, kind, record.name
FROM theirs.searched AS record JOIN theirs.searched_text AS words ON words.rowid = record.number
WHERE id NOT IN (SELECT id FROM main.searched)
  AND id IN (SELECT id FROM main.tasks UNION ALL SELECT id FROM main.trials
             UNION ALL SELECT id FROM main.findings);

-- The docket's rows. In a review, an empty ?1 to ?5 matches everything.

-- name: add
INSERT INTO observations
  (id, recorded_at, agent, session, observation, class, scope_kind, scope_ref, subject)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9);

-- name: begin_reading
BEGIN DEFERRED;

-- name: classes
SELECT class, count(*) AS n FROM observations
WHERE ?1 IN ('', class) AND ?2 IN ('', scope_kind) AND ?3 IN ('', scope_ref) AND recorded_at >= ?4
  AND (?5 IN ('', scope_ref) OR substr(scope_ref, -length(?5) - 1) = '/' || ?5)
GROUP BY class ORDER BY n DESC, class;

-- name: page
SELECT id, recorded_at, agent, session, observation, class, scope_kind, scope_ref, subject
FROM observations
WHERE ?1 IN ('', class) AND ?2 IN ('', scope_kind) AND ?3 IN ('', scope_ref) AND recorded_at >= ?4
  AND (?5 IN ('', scope_ref) OR substr(scope_ref, -length(?5) - 1) = '/' || ?5)
  AND (recorded_at, id) < (?6, ?7)
ORDER BY recorded_at DESC, id DESC;

-- name: count
SELECT count(*) FROM observations;

-- name: text_of
SELECT observation FROM observations WHERE id = ?1;

-- name: erase
DELETE FROM observations WHERE id = ?1;

-- name: note_redaction
INSERT OR IGNORE INTO redactions (id, redacted_at) VALUES (?1, ?2);

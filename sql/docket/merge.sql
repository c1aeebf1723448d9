-- Merges another docket, attached as `theirs`.

-- name: attach
ATTACH ?1 AS theirs;

-- name: count
SELECT count(*) FROM theirs.observations;

-- name: observations
INSERT OR IGNORE INTO main.observations
SELECT id, recorded_at, agent, session, observation, class, scope_kind, scope_ref, subject
FROM theirs.observations WHERE id NOT IN (SELECT id FROM main.redactions);

-- name: redactions
-- Erasing a row of this docket stays its owner's act.
INSERT OR IGNORE INTO main.redactions
SELECT id, redacted_at FROM theirs.redactions WHERE id NOT IN (SELECT id FROM main.observations);

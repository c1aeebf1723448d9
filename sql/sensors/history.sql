-- What this host and user have stored of one working tree.

-- name: runs
SELECT max(ts) AS last_ts, run_id, "tag", "command", session_id
FROM tma1_build_events
WHERE ts >= :day_ms AND "tree" = :tree AND host = :host AND "user" = :user
GROUP BY run_id, "tag", "command", session_id
ORDER BY last_ts DESC, run_id
LIMIT :runs;

-- name: outcomes
SELECT ts, run_id, "tag", "command", session_id, source_record_id, event_type, severity,
  error_signature, exit_code, duration_ms
FROM tma1_build_events
WHERE ts >= :day_ms AND "tree" = :tree AND host = :host AND "user" = :user
  AND (event_type = 'completed' OR (severity = 'error' AND ts >= :errors_ms))
ORDER BY ts DESC, source_record_id
LIMIT :outcomes;

-- name: changes
SELECT ts, change_type, file_path, git_sha, git_message
FROM tma1_external_changes
WHERE ts >= :since_ms AND "tree" = :tree AND host = :host AND "user" = :user
  AND attribution <> 'agent'
ORDER BY ts DESC, source_record_id
LIMIT :changes;

-- name: index
SELECT ts, "language", build_system, test_framework, frameworks, key_files, module_summary
FROM tma1_project_state
WHERE ts >= :day_ms AND "tree" = :tree AND host = :host AND "user" = :user
ORDER BY ts DESC, source_record_id
LIMIT 1;

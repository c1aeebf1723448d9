-- name: insert
INSERT INTO tma1_build_events (
  "ts", "project", "event_type", "source_record_id", "command", "severity", "stream", "message",
  "file_path", "line_no", "exit_code", "duration_ms", "host", "tag", "user", "project_root", "tree",
  "session_id", "run_id", "error_signature"
) VALUES (
  :ts, :project, :event_type, :source_record_id, :command, :severity, :stream, :message, :file_path,
  :line_no, :exit_code, :duration_ms, :host, :tag, :user, :project_root, :tree, :session_id,
  :run_id, :error_signature
);

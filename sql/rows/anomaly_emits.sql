-- name: insert
INSERT INTO tma1_anomaly_emits (
  "ts", "kind", "severity", "source_record_id", "session_id", "channel", "evidence", "suggestion",
  "related_files", "first_emitted_at", "agent_source", "project", "host", "user"
) VALUES (
  :ts, :kind, :severity, :source_record_id, :session_id, :channel, :evidence, :suggestion,
  :related_files, :first_emitted_at, :agent_source, :project, :host, :user
);

-- name: insert
INSERT INTO tma1_rate_limits (
  "ts", "agent_source", "limit_name", "session_id", "plan", "used_percent", "window_minutes",
  "resets_at", "host", "user"
) VALUES (
  :ts, :agent_source, :limit_name, :session_id, :plan, :used_percent, :window_minutes, :resets_at,
  :host, :user
);

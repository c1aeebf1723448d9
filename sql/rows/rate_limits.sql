-- name: insert
INSERT INTO tma1_rate_limits (
  "ts", "agent_source", "limit_name", "session_id", "plan", "used_percent", "window_minutes",
  "resets_at", "host", "user"
) VALUES (
  :ts, :agent_source, :limit_name, :session_id, :plan, :used_percent, :window_minutes, :resets_at,
  :host, :user
);

-- name: delete
DELETE FROM tma1_rate_limits
WHERE ("ts" = :ts
  AND "agent_source" = :agent_source
  AND "limit_name" = :limit_name
  AND "session_id" = :session_id);

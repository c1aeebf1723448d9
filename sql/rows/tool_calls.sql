-- name: insert
INSERT INTO tma1_tool_calls (
  "ts", "agent_source", "tool_use_id", "session_id", "agent_id", "tool_name", "kind", "cwd",
  "project", "project_root", "files", "command", "outcome", "exit_code", "duration_ms",
  "result_bytes", "error_signature", "failed_tests", "lines_added", "lines_removed", "patch",
  "error_places", "verdict", "host", "user"
) VALUES (
  :ts, :agent_source, :tool_use_id, :session_id, :agent_id, :tool_name, :kind, :cwd, :project,
  :project_root, :files, :command, :outcome, :exit_code, :duration_ms, :result_bytes,
  :error_signature, :failed_tests, :lines_added, :lines_removed, :patch, :error_places,
  :verdict, :host, :user
);

-- name: delete
DELETE FROM tma1_tool_calls
WHERE "agent_source" = :first_key AND "ts" IN (:times) AND "tool_use_id" IN (:ids);

-- name: insert
INSERT INTO tma1_hook_events (
  "ts", "agent_source", "event_type", "source_record_id", "session_id", "tool_name", "tool_input",
  "tool_result", "tool_use_id", "agent_id", "agent_type", "notification_type", "message", "cwd",
  "transcript_path", "conversation_id", "permission_mode", "metadata", "tool_file_path",
  "tool_command_prefix", "tool_success", "tool_error_summary", "injected", "host", "user"
) VALUES (
  :ts, :agent_source, :event_type, :source_record_id, :session_id, :tool_name, :tool_input,
  :tool_result, :tool_use_id, :agent_id, :agent_type, :notification_type, :message, :cwd,
  :transcript_path, :conversation_id, :permission_mode, :metadata, :tool_file_path,
  :tool_command_prefix, :tool_success, :tool_error_summary, :injected, :host, :user
);

-- name: delete
DELETE FROM tma1_hook_events
WHERE "agent_source" = :first_key AND "ts" IN (:times) AND "source_record_id" IN (:ids);

-- The logs of what happened. They are only appended to, yet they merge, with "source_record_id"
-- last in the key, so that writing a row twice is harmless.

CREATE TABLE IF NOT EXISTS tma1_hook_events (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING INVERTED INDEX,
  "event_type" STRING INVERTED INDEX,
  "source_record_id" STRING,
  "session_id" STRING SKIPPING INDEX,
  "tool_name" STRING,
  "tool_input" STRING,
  "tool_result" STRING,
  "tool_use_id" STRING,
  "agent_id" STRING,
  "agent_type" STRING,
  "notification_type" STRING,
  "message" STRING,
  "cwd" STRING,
  "transcript_path" STRING,
  "conversation_id" STRING,
  "permission_mode" STRING,
  "metadata" STRING,
  "tool_file_path" STRING,
  "tool_command_prefix" STRING,
  "tool_success" BOOLEAN,
  "tool_error_summary" STRING,
  "injected" STRING,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("agent_source", "event_type", "source_record_id")
) WITH ('merge_mode' = 'last_row');

CREATE TABLE IF NOT EXISTS tma1_messages (
  "ts" TIMESTAMP(3) TIME INDEX,
  "role" STRING,
  "message_type" STRING,
  "source_record_id" STRING,
  "session_id" STRING SKIPPING INDEX,
  "content" STRING FULLTEXT INDEX
    WITH (backend = 'bloom', analyzer = 'English', case_sensitive = 'false'),
  "model" STRING INVERTED INDEX,
  "tool_name" STRING,
  "tool_use_id" STRING,
  "input_tokens" BIGINT,
  "output_tokens" BIGINT,
  "cache_read_tokens" BIGINT,
  "cache_creation_tokens" BIGINT,
  "reasoning_tokens" BIGINT,
  "duration_ms" BIGINT,
  "agent_source" STRING,
  "agent_id" STRING,
  "origin" STRING,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("role", "message_type", "source_record_id")
) WITH ('merge_mode' = 'last_row');

CREATE TABLE IF NOT EXISTS tma1_anomaly_emits (
  "ts" TIMESTAMP(3) TIME INDEX,
  "kind" STRING,
  "severity" STRING,
  "source_record_id" STRING,
  "session_id" STRING SKIPPING INDEX,
  "channel" STRING,
  "evidence" STRING,
  "suggestion" STRING,
  "related_files" STRING,
  "first_emitted_at" TIMESTAMP(3),
  "agent_source" STRING,
  "project" STRING,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("kind", "severity", "source_record_id")
) WITH ('merge_mode' = 'last_row');

CREATE TABLE IF NOT EXISTS tma1_build_events (
  "ts" TIMESTAMP(3) TIME INDEX,
  "project" STRING,
  "event_type" STRING,
  "source_record_id" STRING,
  "command" STRING,
  "severity" STRING INVERTED INDEX,
  "stream" STRING,
  "message" STRING FULLTEXT INDEX
    WITH (backend = 'bloom', analyzer = 'English', case_sensitive = 'false'),
  "file_path" STRING,
  "line_no" INT,
  "exit_code" INT,
  "duration_ms" BIGINT,
  "host" STRING,
  "tag" STRING,
  "user" STRING,
  "project_root" STRING,
  "tree" STRING,
  "session_id" STRING,
  "run_id" STRING,
  "error_signature" STRING,
  PRIMARY KEY ("project", "event_type", "source_record_id")
) WITH ('merge_mode' = 'last_row');

CREATE TABLE IF NOT EXISTS tma1_external_changes (
  "ts" TIMESTAMP(3) TIME INDEX,
  "project" STRING,
  "change_type" STRING,
  "attribution" STRING,
  "source_record_id" STRING,
  "file_path" STRING,
  "git_sha" STRING,
  "git_message" STRING,
  "host" STRING,
  "user" STRING,
  "project_root" STRING,
  "tree" STRING,
  PRIMARY KEY ("project", "change_type", "attribution", "source_record_id")
) WITH ('merge_mode' = 'last_row');

-- A project's newest row counts.
CREATE TABLE IF NOT EXISTS tma1_project_state (
  "ts" TIMESTAMP(3) TIME INDEX,
  "project" STRING,
  "source_record_id" STRING,
  "root" STRING,
  "language" STRING INVERTED INDEX,
  "build_system" STRING,
  "test_framework" STRING,
  "frameworks" STRING,
  "key_files" STRING,
  "module_summary" STRING,
  "host" STRING,
  "user" STRING,
  "project_root" STRING,
  "tree" STRING,
  PRIMARY KEY ("project", "source_record_id")
) WITH ('merge_mode' = 'last_row');

CREATE TABLE IF NOT EXISTS tma1_prompt_insights (
  "ts" TIMESTAMP(3) TIME INDEX,
  "source_record_id" STRING,
  "insight_id" STRING SKIPPING INDEX,
  "summary" STRING,
  "patterns" STRING,
  "top_tip" STRING,
  "model" STRING,
  "sample_size" INT,
  "total_prompts" INT,
  "avg_score" INT,
  "sample_prompts" STRING,
  "time_range" STRING,
  "rubric_version" STRING,
  PRIMARY KEY ("source_record_id")
) WITH ('merge_mode' = 'last_row');

-- Dollars per million tokens. "model_pattern" is an exact model id.
CREATE TABLE IF NOT EXISTS tma1_model_pricing (
  "model_pattern" STRING,
  "priority" INT,
  "input_price" DOUBLE,
  "output_price" DOUBLE,
  "ts" TIMESTAMP(3) TIME INDEX DEFAULT '2024-01-01T00:00:00Z',
  PRIMARY KEY ("model_pattern")
) WITH ('merge_mode' = 'last_row', 'ttl' = 'forever');

-- The migration ledger.
CREATE TABLE IF NOT EXISTS tma1_schema_version (
  "ts" TIMESTAMP(3) TIME INDEX,
  "version" INT NOT NULL,
  "description" STRING
) WITH ('append_mode' = 'true', 'ttl' = 'forever');

-- Adapts the tables that the Go TMA1 left in a GreptimeDB. Each statement can be run twice.

-- name: tables
SELECT table_name, create_options FROM information_schema.tables
WHERE table_schema = :database;

-- name: rename
ALTER TABLE :table RENAME :new_name;

-- name: add_tree
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "source_record_id" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "host" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "user" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "project_root" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "tree" STRING;

-- name: builds
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "session_id" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "run_id" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "error_signature" STRING;

-- name: emits
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "source_record_id" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "agent_source" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "project" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "host" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "user" STRING;

-- name: insights
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "source_record_id" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "rubric_version" STRING;

-- name: keep_forever
ALTER TABLE :table SET 'ttl' = 'forever';

-- name: traces
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "span_attributes.gen_ai.request.model" STRING;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "span_attributes.gen_ai.usage.input_tokens" BIGINT;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "span_attributes.gen_ai.usage.output_tokens" BIGINT;
ALTER TABLE :table ADD COLUMN IF NOT EXISTS "span_attributes.thread.id" STRING;
ALTER TABLE :table MODIFY COLUMN "span_attributes.thread.id" STRING;

-- Indexes of the built-in store alone, so that a page over all time reads no table whole. They hold
-- nothing of their own, so they are outside the schema's versions, and made at any start that lacks
-- them. To change one, give it a new name.
-- The time follows at most one column in each, so that an import adds to few pages at once. SQLite
-- uses a partial index only for a statement that repeats its condition, or one side of its OR.

CREATE INDEX IF NOT EXISTS tools_by_name ON tma1_tool_calls ("tool_name",
  CAST("ts" AS BIGINT) / 900000, "agent_source", "outcome", "duration_ms", "kind", "ts",
  "project_root");

CREATE INDEX IF NOT EXISTS failed_tools ON tma1_tool_calls ("ts", "agent_source", "project_root",
  "outcome")
WHERE "outcome" = 'failed';

CREATE INDEX IF NOT EXISTS edits ON tma1_tool_calls ("ts", "files")
WHERE "kind" = 'edit' AND "outcome" = 'ok';

CREATE INDEX IF NOT EXISTS costs_by_model ON tma1_llm_calls ("model", "ts", "agent_source",
  "cost_usd", "calls", "purpose", "cache_write_1h_tokens", "web_searches", "project_root");

CREATE INDEX IF NOT EXISTS timed_calls ON tma1_llm_calls ("ts", "agent_source", "model",
  "project_root", "status", "calls", "duration_ms", "ttft_ms", "output_tokens")
WHERE "status" = 'error' OR "duration_ms" IS NOT NULL OR "ttft_ms" IS NOT NULL;

CREATE INDEX IF NOT EXISTS subagent_calls ON tma1_llm_calls ("session_id", "agent_source",
  "agent_id", "ts")
WHERE "agent_id" <> '';

CREATE INDEX IF NOT EXISTS prompts ON tma1_messages ("session_id", "ts")
WHERE "origin" = 'person';

CREATE INDEX IF NOT EXISTS newest_prompts ON tma1_messages ("ts", "source_record_id")
WHERE "origin" = 'person';

CREATE INDEX IF NOT EXISTS roots ON tma1_usage_15m ("project_root");

-- For search: see sql/search/builtin_calls.sql.
ALTER TABLE tma1_tool_calls MODIFY COLUMN "command" SET FULLTEXT INDEX,
  MODIFY COLUMN "files" SET FULLTEXT INDEX;

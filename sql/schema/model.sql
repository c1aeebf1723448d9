-- One model of agent work. Token buckets are disjoint: input leaves out both cache buckets,
-- and output includes reasoning. A row's time is part of its identity.

CREATE TABLE IF NOT EXISTS tma1_llm_calls (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING,
  "call_id" STRING,
  "request_id" STRING,
  "session_id" STRING SKIPPING INDEX,
  "agent_id" STRING,
  "model" STRING,
  "project" STRING,
  "project_root" STRING,
  "branch" STRING,
  "purpose" STRING,
  "status" STRING,
  "http_status" BIGINT,
  "error" STRING,
  "calls" BIGINT,
  "input_tokens" BIGINT,
  "output_tokens" BIGINT,
  "reasoning_tokens" BIGINT,
  "cache_read_tokens" BIGINT,
  "cache_write_tokens" BIGINT,
  "cache_write_1h_tokens" BIGINT,
  "web_searches" BIGINT,
  "speed" STRING,
  "us_only" BOOLEAN,
  "context_tokens" BIGINT,
  "context_window" BIGINT,
  "cost_usd" DOUBLE,
  "cost_source" STRING,
  "duration_ms" BIGINT,
  "ttft_ms" BIGINT,
  "source" STRING,
  "match_key" BIGINT,
  "match_class" BIGINT,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("agent_source", "call_id")
) WITH ('merge_mode' = 'last_row', 'ttl' = 'forever');

-- The calls again, summed by quarter hour, which serves every time zone. Costs are whole
-- billionths of a dollar, so their sums do not depend on order or engine. Its texts are '',
-- never NULL, where unknown.
CREATE TABLE IF NOT EXISTS tma1_usage_15m (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING,
  "row_id" STRING,
  "session_id" STRING,
  "model" STRING,
  "project_root" STRING,
  "branch" STRING,
  "host" STRING,
  "user" STRING,
  "calls" BIGINT,
  "input_tokens" BIGINT,
  "output_tokens" BIGINT,
  "reasoning_tokens" BIGINT,
  "cache_read_tokens" BIGINT,
  "cache_write_tokens" BIGINT,
  "cost_nanos" BIGINT,
  "unpriced_calls" BIGINT,
  "uncounted_calls" BIGINT,
  PRIMARY KEY ("agent_source", "row_id")
) WITH ('merge_mode' = 'last_row', 'ttl' = 'forever');

-- "ts" is the first activity.
CREATE TABLE IF NOT EXISTS tma1_sessions (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING,
  "session_id" STRING,
  "parent_session_id" STRING,
  "title" STRING,
  "cwd" STRING,
  "project" STRING,
  "project_root" STRING,
  "branch" STRING,
  "state" STRING,
  "last_activity" TIMESTAMP(3),
  "calls" BIGINT,
  "input_tokens" BIGINT,
  "output_tokens" BIGINT,
  "reasoning_tokens" BIGINT,
  "cache_read_tokens" BIGINT,
  "cache_write_tokens" BIGINT,
  "cost_usd" DOUBLE,
  "unpriced_calls" BIGINT,
  "uncounted_calls" BIGINT,
  "failed_calls" BIGINT,
  "tool_calls" BIGINT,
  "failed_tool_calls" BIGINT,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("agent_source", "session_id")
) WITH ('merge_mode' = 'last_row', 'ttl' = 'forever');

CREATE TABLE IF NOT EXISTS tma1_tool_calls (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING,
  "tool_use_id" STRING,
  "session_id" STRING SKIPPING INDEX,
  "agent_id" STRING,
  "tool_name" STRING,
  "kind" STRING,
  "cwd" STRING,
  "project" STRING,
  "project_root" STRING,
  "files" STRING,
  "command" STRING,
  "outcome" STRING,
  "exit_code" BIGINT,
  "duration_ms" BIGINT,
  "result_bytes" BIGINT,
  "error_signature" STRING,
  "failed_tests" STRING,
  "error_places" STRING,
  "verdict" STRING,
  "lines_added" BIGINT,
  "lines_removed" BIGINT,
  "patch" STRING,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("agent_source", "tool_use_id")
) WITH ('merge_mode' = 'last_row');

-- The plan limits that an agent reported, each time they changed.
CREATE TABLE IF NOT EXISTS tma1_rate_limits (
  "ts" TIMESTAMP(3) TIME INDEX,
  "agent_source" STRING,
  "limit_name" STRING,
  "session_id" STRING,
  "plan" STRING,
  "used_percent" DOUBLE,
  "window_minutes" BIGINT,
  "resets_at" TIMESTAMP(3),
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("agent_source", "limit_name", "session_id")
) WITH ('merge_mode' = 'last_row');

-- One row for each ledger that has filled this store. A ledger that does not find its own
-- knows that the store is new to it, and sends everything again.
CREATE TABLE IF NOT EXISTS tma1_ledgers (
  "ts" TIMESTAMP(3) TIME INDEX,
  "ledger_id" STRING,
  "host" STRING,
  "user" STRING,
  PRIMARY KEY ("ledger_id")
) WITH ('merge_mode' = 'last_row', 'ttl' = 'forever');

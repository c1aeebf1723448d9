-- What the statements of this folder are made of. A parameter is the part of its name, else one of
-- those in src/reports/panel_sql.c, else the text of the request's parameter of that name.
-- span."x" is a column of the trace table that no span may have brought yet, and is then NULL.

-- name: sums
sum("calls") AS requests, sum("input_tokens") AS fresh, sum("output_tokens") AS generated,
  sum("reasoning_tokens") AS reasoning, sum("cache_read_tokens") AS cache_read,
  sum("cache_write_tokens") AS cache_write, sum("cost_nanos") / 1000000000.0 AS cost,
  sum("unpriced_calls") AS unpriced;

-- name: calls
-- Single calls, with the rollup's columns too.
(SELECT "ts", "agent_source", "call_id", nullif("session_id", '') AS "session_id",
  "model", coalesce("model", '') AS model_name, "project", "purpose", "status", "http_status", "error",
  "calls", "input_tokens", "output_tokens",
  "reasoning_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd", "duration_ms",
  "ttft_ms", "input_tokens" + "cache_read_tokens" + "cache_write_tokens" AS prompt_tokens,
  CAST(round(coalesce("cost_usd", 0) * 1000000000) AS BIGINT) AS cost_nanos,
  CASE WHEN "cost_usd" IS NULL THEN "calls" ELSE 0 END AS unpriced_calls
FROM tma1_llm_calls
WHERE true :filter) AS single_calls;

-- name: call_row
CAST("ts" AS BIGINT) AS at_ms, "session_id", model_name, "project", "input_tokens" AS fresh,
  prompt_tokens, "output_tokens" AS generated, "cost_usd" AS cost, "duration_ms";

-- name: is_request
-- Not a failure, and not the row that makes up a session's reported total.
"calls" > 0 AND coalesce("purpose", '') <> 'adjustment';

-- name: weight
CASE WHEN :by = 'tokens' THEN prompt_tokens + "output_tokens" ELSE cost_nanos END;

-- name: summed_rows
-- With timed_rows, what sums and speeds are taken over. Most calls in a history have no timing.
SELECT "ts", "model", "calls", "input_tokens", "output_tokens", "reasoning_tokens",
  "cache_read_tokens", "cache_write_tokens", "cost_nanos", "unpriced_calls", 0 AS failed,
  CAST(NULL AS BIGINT) AS whole_ms, CAST(NULL AS BIGINT) AS first_ms,
  CAST(NULL AS BIGINT) AS timed_output;

-- name: timed_rows
UNION ALL
SELECT "ts", coalesce("model", '') AS timed_model, 0 AS no_calls, 0 AS no_input, 0 AS no_output,
  0 AS no_reasoning, 0 AS no_reads, 0 AS no_writes, 0 AS no_nanos, 0 AS no_unpriced,
  CASE WHEN "status" = 'error' THEN 1 ELSE 0 END AS failed,
  CASE WHEN "calls" > 0 THEN "duration_ms" END AS whole_ms,
  CASE WHEN "calls" > 0 THEN "ttft_ms" END AS first_ms, "output_tokens" AS timed_output
FROM tma1_llm_calls
WHERE ("status" = 'error' OR "duration_ms" IS NOT NULL OR "ttft_ms" IS NOT NULL) :filter;

-- name: speeds
count(CASE WHEN failed = 1 THEN 1 END) AS errors, avg(whole_ms) AS latency,
  avg(first_ms) AS first_token,
  sum(CASE WHEN whole_ms > 0 THEN timed_output END) * 1000.0
    / sum(CASE WHEN whole_ms > 0 THEN whole_ms END) AS throughput;

-- name: percentiles
-- By nearest rank, over rows that have their `place` among `places` by "duration_ms".
min(CASE WHEN place * 100 >= places * 50 THEN "duration_ms" END) AS p50,
  min(CASE WHEN place * 100 >= places * 95 THEN "duration_ms" END) AS p95;

-- name: outcomes
count(*) AS tool_calls, count(CASE WHEN "outcome" = 'ok' THEN 1 END) AS succeeded,
  count(CASE WHEN "outcome" = 'failed' THEN 1 END) AS failures;

-- name: sender
-- The agent that sent a span or log record, from its service, scope and name.
CASE
  WHEN service = 'claude-code' OR starts_with(scope, 'com.anthropic.claude_code')
    OR starts_with(item, 'claude_code.') THEN 'claude_code'
  WHEN service IN ('codex', 'codex_exec', 'codex_cli_rs', 'codex-tui', 'codex-app-server')
    OR starts_with(scope, 'codex_') THEN 'codex'
  WHEN service = 'github-copilot' OR scope = 'github.copilot' THEN 'copilot_cli'
  WHEN starts_with(service, 'openclaw') OR scope = 'openclaw' OR starts_with(item, 'openclaw.')
    THEN 'openclaw'
  WHEN service = 'gemini-cli' OR scope = 'gemini-cli' THEN 'gemini_cli'
  WHEN service = 'opencode' THEN 'opencode'
  ELSE 'otel'
END;

-- name: gateway_owner
-- OpenClaw's session key is "agent:<owner>:...", and the owner is part of a session's id.
coalesce(nullif(split_part(CAST(span."span_attributes.openclaw.sessionKey" AS VARCHAR), ':', 2), ''),
  'main');

-- name: span_columns
CAST("timestamp" AS BIGINT) / 1000000 AS "ts", CAST("timestamp" AS BIGINT) / 1000 AS start_us,
  CAST("duration_nano" AS BIGINT) / 1000000.0 AS "duration_ms",
  CAST("duration_nano" AS BIGINT) / 1000000 AS whole_ms,
  "trace_id", span."span_id" AS span_id, nullif(span."parent_span_id", '') AS parent_id,
  span."span_name" AS item, "service_name" AS service, span."scope_name" AS scope,
  CASE WHEN "span_status_code" = 'STATUS_CODE_ERROR' THEN 1 ELSE 0 END AS failed,
  coalesce(nullif(span."span_status_message", ''),
    CAST(span."span_attributes.openclaw.error" AS VARCHAR),
    CAST(span."span_attributes.error.type" AS VARCHAR)) AS reason,
  coalesce(CAST(span."span_attributes.gen_ai.response.model" AS VARCHAR),
    CAST(span."span_attributes.gen_ai.request.model" AS VARCHAR),
    CAST(span."span_attributes.openclaw.model" AS VARCHAR)) AS model_name,
  CAST(span."span_attributes.gen_ai.operation.name" AS VARCHAR) AS operation,
  replace(replace(replace(CAST(span."span_attributes.gen_ai.response.finish_reasons" AS VARCHAR),
    '[', ''), ']', ''), '"', '') AS finish,
  coalesce(CAST(span."span_attributes.gen_ai.tool.name" AS VARCHAR),
    CAST(span."span_attributes.ai.toolCall.name" AS VARCHAR),
    CAST(span."span_attributes.tool.name" AS VARCHAR)) AS tool_attribute,
  coalesce('oc:' || :gateway_owner || ':' || CAST(span."span_attributes.openclaw.sessionId" AS VARCHAR),
    CAST(span."span_attributes.gen_ai.conversation.id" AS VARCHAR),
    CAST(span."span_attributes.session.id" AS VARCHAR),
    CAST(span."resource_attributes.session.id" AS VARCHAR)) AS "session_id",
  CAST(span."span_attributes.openclaw.sessionKey" AS VARCHAR) AS session_key,
  CAST(span."span_attributes.openclaw.channel" AS VARCHAR) AS channel_name,
  CAST(span."span_attributes.openclaw.provider" AS VARCHAR) AS provider,
  CAST(span."span_attributes.openclaw.outcome" AS VARCHAR) AS "outcome";

-- name: spans
-- The agent's spans in the range. A batch that was sent twice is here twice.
(SELECT * FROM (
  SELECT named.*, :sender AS "agent_source"
  FROM (SELECT :span_columns FROM opentelemetry_traces AS span WHERE true :nano_range) AS named
) AS sent WHERE true :raw_filter) AS spans;

-- name: span_row
"ts" AS at_ms, start_us, "trace_id", span_id, item, model_name, channel_name, session_key,
  "outcome", failed, reason, "duration_ms";

-- name: newest_spans_first
ORDER BY start_us DESC, "trace_id", span_id;

-- name: traced_calls
-- The calls of other GenAI senders, each with the trace of the span that it was read from.
(SELECT * FROM (
  SELECT "ts", "call_id", "session_id", model_name, "project", "purpose", "calls", "input_tokens",
    prompt_tokens, "output_tokens", "cost_usd", cost_nanos, unpriced_calls, "duration_ms",
    max(span_trace) OVER (PARTITION BY "ts", "session_id", "duration_ms") AS "trace_id",
    max(span_finish) OVER (PARTITION BY "ts", "session_id", "duration_ms") AS finish
  FROM (
    SELECT CAST("ts" AS BIGINT) AS "ts", "call_id", "session_id", model_name, "project", "purpose",
      "calls", "input_tokens", prompt_tokens, "output_tokens", "cost_usd", cost_nanos,
      unpriced_calls, "duration_ms", CAST(NULL AS VARCHAR) AS span_trace,
      CAST(NULL AS VARCHAR) AS span_finish
    FROM :calls WHERE "agent_source" = 'otel'
    UNION ALL
    SELECT "ts", NULL AS no_call, coalesce("session_id", "trace_id") AS owner, model_name,
      NULL AS no_project, NULL AS no_purpose, 0 AS no_calls, 0 AS no_input, 0 AS no_prompt,
      0 AS no_output, NULL AS no_cost, 0 AS no_nanos, 0 AS no_unpriced, whole_ms, "trace_id", finish
    FROM :spans WHERE "agent_source" = 'otel'
  ) AS both_kinds
) AS matched WHERE "call_id" IS NOT NULL) AS traced_calls;

-- name: shell_tools
'exec', 'bash', 'shell', 'terminal', 'command', 'Bash', 'Execute';

-- name: fetch_tools
'web_fetch', 'WebFetch', 'browser', 'http_request', 'fetch';

-- name: tool_spans
(SELECT DISTINCT "ts" AS at_ms, start_us, "trace_id", span_id, failed, reason, "duration_ms",
  service, coalesce(tool_attribute, item) AS tool
FROM :spans
WHERE (tool_attribute IS NOT NULL AND model_name IS NULL) OR operation = 'execute_tool'
  OR item IN (:shell_tools, :fetch_tools)) AS tool_spans;

-- name: sampling_spans
-- Codex's requests. The outer span covers the whole response; older versions have only the inner.
(SELECT * FROM (
  SELECT "ts", "duration_ms", item, min(item) OVER (PARTITION BY "trace_id") AS preferred
  FROM (SELECT DISTINCT "ts", "trace_id", span_id, item, "duration_ms" FROM :spans
    WHERE item IN ('run_sampling_request', 'stream_request')) AS requests
) AS ranked WHERE item = preferred) AS sampling_spans;

-- name: usage_in_range
:usage WHERE true :filter;

-- name: logs
(SELECT * FROM (
  SELECT named.*, :sender AS "agent_source"
  FROM (
    SELECT CAST("timestamp" AS BIGINT) / 1000000 AS "ts", "trace_id",
      "body" AS item, "scope_name" AS scope,
      json_get_string("resource_attributes", '$."service.name"') AS service
    FROM :logs_table WHERE "body" <> '' :nano_range
  ) AS named
) AS sent WHERE true :raw_filter) AS logs;

-- name: asked
coalesce(CAST(span."span_attributes.gen_ai.input.messages" AS VARCHAR),
  CAST(span."span_attributes.ai.prompt.messages" AS VARCHAR),
  CAST(span."span_attributes.gen_ai.prompt" AS VARCHAR));

-- name: answered
coalesce(CAST(span."span_attributes.gen_ai.output.messages" AS VARCHAR),
  CAST(span."span_attributes.ai.response.text" AS VARCHAR),
  CAST(span."span_attributes.gen_ai.completion" AS VARCHAR));

-- name: conversations
(SELECT * FROM (
  SELECT named.*, :sender AS "agent_source"
  FROM (
    SELECT CAST("timestamp" AS BIGINT) / 1000000 AS "ts", "trace_id", span."span_name" AS item,
      "service_name" AS service, span."scope_name" AS scope, :asked AS asked, :answered AS answered
    FROM opentelemetry_traces AS span WHERE true :nano_range
  ) AS named
) AS sent WHERE true :raw_filter) AS conversations;

-- name: log_texts
SELECT "ts", "trace_id", service, item FROM :logs;

-- name: span_texts
SELECT "ts", "trace_id", service, asked AS item FROM :conversations WHERE asked <> ''
UNION ALL
SELECT "ts", "trace_id", service, answered AS item FROM :conversations WHERE answered <> '';

-- name: all_texts
:log_texts UNION ALL :span_texts;

-- name: delta_points
-- A metric whose points each say what was added. From here on, parts that the daemon fills in.
SELECT :name AS metric, :label AS label, CAST("greptime_timestamp" AS BIGINT) AS "ts",
  "greptime_value" AS amount
FROM :table WHERE "greptime_timestamp" >= :from AND "greptime_timestamp" < :before;

-- name: cumulative_points
-- A metric whose points each say the total so far. One that falls has started again from 0.
SELECT :name AS metric, label, "ts", CASE WHEN total >= earlier THEN total - earlier ELSE total END AS amount
FROM (
  SELECT :label AS label, CAST("greptime_timestamp" AS BIGINT) AS "ts", "greptime_value" AS total,
    lag("greptime_value") OVER (:series ORDER BY "greptime_timestamp") AS earlier
  FROM :table WHERE "greptime_timestamp" < :before
) AS totals WHERE "ts" >= :from;

-- name: series
PARTITION BY :labels;

-- name: label_value
coalesce(:column, '');

-- name: next_points
UNION ALL;

-- name: nano_bounds
AND "timestamp" >= :from AND "timestamp" < :before;

-- name: absent_column
CAST(NULL AS VARCHAR);

-- name: json_column
json_to_string(:column);

-- name: catalogue
SELECT table_name, column_name, data_type, semantic_type
FROM information_schema.columns
WHERE table_schema = :database AND table_name IN (:tables)
ORDER BY table_name, column_name;

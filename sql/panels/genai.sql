-- Senders of spans in OpenTelemetry's GenAI conventions.

-- name: dearest
-- With by=tokens, the largest.
SELECT :call_row, "trace_id"
FROM :traced_calls
WHERE :is_request
ORDER BY :weight DESC, "ts" DESC, "call_id"
LIMIT 10;

-- name: large_prompts
SELECT :call_row, "trace_id", count(*) OVER () AS total
FROM :traced_calls
WHERE prompt_tokens > :threshold
ORDER BY "ts" DESC, "call_id"
LIMIT 20;

-- name: trace_costs
SELECT "trace_id", min("ts") AS at_ms, max(model_name) AS model_name, sum("calls") AS requests,
  sum(prompt_tokens + "output_tokens") AS tokens, sum(cost_nanos) / 1000000000.0 AS cost,
  sum(unpriced_calls) AS unpriced
FROM :traced_calls
WHERE "trace_id" IS NOT NULL AND "calls" > 0
GROUP BY "trace_id"
ORDER BY cost DESC, tokens DESC, "trace_id"
LIMIT 20;

-- name: finish_reasons
SELECT finish, count(*) AS requests
FROM :traced_calls
WHERE finish <> ''
GROUP BY finish
ORDER BY requests DESC, finish;

-- name: growth
-- The prompt of each call, in the five traces of several calls that sent the most.
SELECT "trace_id", turn, prompt_tokens
FROM (
  SELECT "trace_id", turn, prompt_tokens, dense_rank() OVER (ORDER BY sent DESC, "trace_id") AS place
  FROM (
    SELECT "trace_id", prompt_tokens, sum(prompt_tokens) OVER (PARTITION BY "trace_id") AS sent,
      count(*) OVER (PARTITION BY "trace_id") AS turns,
      row_number() OVER (PARTITION BY "trace_id" ORDER BY "ts", "call_id") AS turn
    FROM :traced_calls
    WHERE "trace_id" IS NOT NULL AND "calls" > 0
  ) AS numbered
  WHERE turns > 1
) AS ranked
WHERE place <= 5 AND turn <= 500
ORDER BY place, turn;

-- name: tool_runs
-- With kind=shell or kind=fetch, only those.
SELECT tool_spans.*, count(*) OVER () AS total
FROM :tool_spans
WHERE :kind = '' OR (:kind = 'shell' AND tool IN (:shell_tools))
  OR (:kind = 'fetch' AND tool IN (:fetch_tools))
:newest_spans_first
LIMIT 20;

-- name: tools
SELECT tool, count(*) AS tool_calls, sum(failed) AS failures
FROM :tool_spans
GROUP BY tool
ORDER BY tool_calls DESC, tool
LIMIT 10;

-- name: errors
SELECT listed.*, count(*) OVER () AS total
FROM (SELECT DISTINCT :span_row FROM :spans WHERE failed = 1) AS listed
:newest_spans_first
LIMIT 20;

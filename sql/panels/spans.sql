-- Spans and traces of any sender. Whatever is counted here is counted once for each span's id.

-- name: by_name
SELECT item, count(DISTINCT span_id) AS span_count
FROM :spans
GROUP BY item
ORDER BY span_count DESC, item
LIMIT 15;

-- name: permission_wait
SELECT avg("duration_ms") AS permission_wait
FROM (SELECT DISTINCT span_id, "duration_ms" FROM :spans
  WHERE item = 'claude_code.tool.blocked_on_user') AS waits;

-- name: sampling
SELECT avg("duration_ms") AS latency FROM :sampling_spans;

-- name: sampling_trend
SELECT at_ms, :percentiles
FROM (
  SELECT at_ms, "duration_ms", count(*) OVER (PARTITION BY at_ms) AS places,
    row_number() OVER (PARTITION BY at_ms ORDER BY "duration_ms") AS place
  FROM (SELECT :bucket AS at_ms, "duration_ms" FROM :sampling_spans) AS timed
) AS ranked
GROUP BY at_ms
ORDER BY at_ms;

-- name: traces
-- Those that hold a model call or a tool, which leaves out a sender's housekeeping.
SELECT "trace_id", first_us / 1000 AS at_ms, coalesce(root, any_item) AS item, service, model_name,
  span_count, failed, (last_us - first_us) / 1000.0 AS "duration_ms", finish, tokens, cost, unpriced,
  count(*) OVER () AS total
FROM (
  SELECT "trace_id", min(start_us) AS first_us, max(end_us) AS last_us, min(item) AS any_item,
    min(CASE WHEN parent_id IS NULL THEN item END) AS root, min(service) AS service,
    max(model_name) AS model_name, count(DISTINCT span_id) AS span_count, max(failed) AS failed,
    substr(max(CAST(start_us + 1000000000000000000 AS VARCHAR) || finish), 20) AS finish,
    count(CASE WHEN model_name = :span_model THEN 1 END) AS of_model, max(is_work) AS is_work,
    sum(tokens) AS tokens, sum(nanos) / 1000000000.0 AS cost, sum(unpriced) AS unpriced
  FROM (
    SELECT "trace_id", start_us, start_us + CAST("duration_ms" * 1000 AS BIGINT) AS end_us, item,
      parent_id, service, model_name, span_id, failed, finish,
      CASE WHEN coalesce(model_name, tool_attribute, operation) IS NOT NULL
        OR item IN (:shell_tools, :fetch_tools) THEN 1 ELSE 0 END AS is_work,
      CAST(NULL AS BIGINT) AS tokens, CAST(NULL AS BIGINT) AS nanos, CAST(NULL AS BIGINT) AS unpriced
    FROM :spans
    UNION ALL
    SELECT "trace_id", NULL AS no_start, NULL AS no_end, NULL AS no_item, NULL AS no_parent,
      NULL AS no_service, NULL AS no_model, NULL AS no_span, 0 AS no_failure, NULL AS no_finish,
      1 AS is_work, prompt_tokens + "output_tokens" AS tokens, cost_nanos, unpriced_calls
    FROM :traced_calls WHERE "trace_id" IS NOT NULL
  ) AS parts
  GROUP BY "trace_id"
) AS traces
WHERE is_work = 1 AND starts_with("trace_id", lower(:trace_id)) AND (:span_model = '' OR of_model > 0)
  AND (:state = '' OR :state = CASE WHEN failed = 1 THEN 'error' ELSE 'ok' END)
ORDER BY first_us DESC, "trace_id"
LIMIT 15 OFFSET :skip;

-- name: list
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT DISTINCT :span_row
  FROM :spans
  WHERE (:type = '' OR item = :type) AND (:span_model = '' OR model_name = :span_model)
    AND (:channel = '' OR channel_name = :channel) AND (:result = '' OR "outcome" = :result)
    AND instr(lower(concat(session_key, ' ', "session_id")), lower(:session)) > 0
    AND (:key = '' OR session_key = :key OR "session_id" = :key)
    AND instr(lower(concat("trace_id", ' ', item, ' ', model_name, ' ', channel_name, ' ', "outcome")),
      lower(:q)) > 0
) AS listed
:newest_spans_first
LIMIT 15 OFFSET :skip;

-- name: choices
-- What the lists above can be narrowed to.
SELECT item, model_name, channel_name, "outcome", count(*) AS span_count
FROM :spans
GROUP BY item, model_name, channel_name, "outcome"
ORDER BY span_count DESC, item, model_name NULLS LAST, channel_name NULLS LAST, "outcome" NULLS LAST
LIMIT 1000;

-- name: waterfall
SELECT listed.*, count(*) OVER () AS total
FROM (
  SELECT DISTINCT span_id, parent_id, item, start_us, "duration_ms", failed, model_name,
    tool_attribute AS tool
  FROM (SELECT :span_columns FROM opentelemetry_traces AS span WHERE "trace_id" = :trace) AS named
) AS listed
ORDER BY start_us, span_id
LIMIT 1000;

-- name: attributes
SELECT * FROM opentelemetry_traces AS span
WHERE "trace_id" = :trace AND span."span_id" = :span
LIMIT 1;

-- name: messages
-- Senders that put the conversation on their spans, and not in logs.
SELECT DISTINCT start_us, asked, answered
FROM (
  SELECT CAST("timestamp" AS BIGINT) / 1000 AS start_us,
    :asked AS asked, :answered AS answered
  FROM opentelemetry_traces AS span
  WHERE "trace_id" = :trace
) AS named
WHERE asked IS NOT NULL
ORDER BY start_us DESC, asked
LIMIT 1;

-- A session's spans. The table has a column for an attribute only once some span has carried it.

-- name: columns
SELECT * FROM opentelemetry_traces LIMIT 0;

-- name: during
-- In nanoseconds.
"timestamp" >= :from AND "timestamp" <= :to;

-- name: is_trace
"trace_id" = :id;

-- name: or_names
OR :column = :id;

-- name: or_has
OR :column IS NOT NULL;

-- name: traces
SELECT DISTINCT "trace_id" FROM opentelemetry_traces WHERE :during AND (:names_session);

-- name: absent
NULL;

-- name: spans
-- Some agents trace every function, so this keeps those that name the session or an operation.
SELECT "trace_id", "span_id", :parent AS parent_id, "span_name" AS name,
  CAST("timestamp" AS BIGINT) / 1000000 AS start_ms,
  CAST("duration_nano" AS BIGINT) / 1000000 AS duration_ms,
  CASE WHEN "span_status_code" = 'STATUS_CODE_ERROR' THEN 1 ELSE 0 END AS failed,
  CASE WHEN "span_name" LIKE '%blocked_on_user' THEN 1 ELSE 0 END AS is_permission,
  :operation AS operation, :tool AS tool, :tool_use_id AS tool_use_id,
  "span_attributes.gen_ai.request.model" AS model
FROM opentelemetry_traces
WHERE :during AND "trace_id" IN (:traces) AND (:names_session :is_operation)
ORDER BY "timestamp", "span_id"
LIMIT :most;

-- Sums of GenAI spans by model and minute, kept current by GreptimeDB.

-- name: existing
SELECT "comment" FROM information_schema.flows;

-- name: prices
-- Priority -1 marks the thousands that only an import prices, too many for one expression.
SELECT "model_pattern", "input_price", "output_price" FROM tma1_model_pricing
WHERE "input_price" IS NOT NULL AND "output_price" IS NOT NULL
  AND (coalesce("priority", 0) <> -1
    OR "model_pattern" IN (SELECT "model" FROM tma1_usage_15m GROUP BY "model"))
ORDER BY "model_pattern", "ts" DESC;

-- name: query
SELECT "span_attributes.gen_ai.request.model" AS model, :sums,
  date_bin('1 minute'::INTERVAL, "timestamp") AS time_window
FROM opentelemetry_traces
WHERE "span_attributes.gen_ai.request.model" IS NOT NULL :since
GROUP BY "span_attributes.gen_ai.request.model", time_window;

-- name: since
AND "timestamp" >= :start_ns;

-- name: create
CREATE OR REPLACE FLOW :flow SINK TO :sink EXPIRE AFTER '7d' COMMENT :comment AS :query;

-- name: fill
-- A flow sees only the spans that arrive after it was made.
INSERT INTO :sink ("model", :columns, "time_window") :query;

-- name: token_usage
count(*) AS request_count,
sum(CAST("span_attributes.gen_ai.usage.input_tokens" AS DOUBLE)) AS input_tokens,
sum(CAST("span_attributes.gen_ai.usage.output_tokens" AS DOUBLE)) AS output_tokens;

-- name: latency
count(*) AS request_count, uddsketch_state(128, 0.01, duration_nano) AS duration_sketch;

-- name: status
count(*) AS request_count,
sum(CASE WHEN span_status_code = 'STATUS_CODE_ERROR' THEN 1 ELSE 0 END) AS error_count;

-- name: cost
-- By exact id, else by the id without its date. With no price, or no counts, it is unknown.
sum(CASE WHEN "span_attributes.gen_ai.usage.input_tokens" IS NOT NULL
    OR "span_attributes.gen_ai.usage.output_tokens" IS NOT NULL THEN
  (coalesce(CAST("span_attributes.gen_ai.usage.input_tokens" AS DOUBLE), 0) * :input_price
    + coalesce(CAST("span_attributes.gen_ai.usage.output_tokens" AS DOUBLE), 0) * :output_price)
  / 1e6 END) AS cost_usd;

-- name: price
CASE "span_attributes.gen_ai.request.model" :cases ELSE
  CASE regexp_replace("span_attributes.gen_ai.request.model",
    '-20[0-9]{2}([0-9]{4}|-[0-9]{2}-[0-9]{2})$', '')
  :cases END END;

-- name: price_case
WHEN :model THEN :price;

-- name: no_price
CAST(NULL AS DOUBLE);

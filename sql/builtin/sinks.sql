-- What GreptimeDB's flows keep in tables (sql/schema/flows.sql), summed here when it is asked for.
CREATE TEMP VIEW _tma1_genai_spans AS
SELECT "span_attributes.gen_ai.request.model" AS model,
  CAST("span_attributes.gen_ai.usage.input_tokens" AS DOUBLE) AS input_tokens,
  CAST("span_attributes.gen_ai.usage.output_tokens" AS DOUBLE) AS output_tokens,
  span_status_code, "timestamp" / 60000000000 * 60000 AS time_window
FROM opentelemetry_traces WHERE "span_attributes.gen_ai.request.model" IS NOT NULL;

CREATE TEMP VIEW tma1_token_usage_1m AS
SELECT model, count(*) AS request_count, sum(input_tokens) AS input_tokens,
  sum(output_tokens) AS output_tokens, time_window
FROM _tma1_genai_spans GROUP BY model, time_window;

CREATE TEMP VIEW tma1_latency_1m AS
SELECT model, count(*) AS request_count, NULL AS duration_sketch, time_window
FROM _tma1_genai_spans GROUP BY model, time_window;

CREATE TEMP VIEW tma1_status_1m AS
SELECT model, count(*) AS request_count,
  count(*) FILTER (WHERE span_status_code = 'STATUS_CODE_ERROR') AS error_count, time_window
FROM _tma1_genai_spans GROUP BY model, time_window;

CREATE TEMP VIEW tma1_cost_1m AS
SELECT model, (
    SELECT (coalesce(input_tokens, 0) * input_price + coalesce(output_tokens, 0) * output_price) / 1e6
    FROM tma1_model_pricing
    WHERE coalesce(input_tokens, output_tokens) IS NOT NULL
      AND input_price IS NOT NULL AND output_price IS NOT NULL
      AND model_pattern IN (model, CASE
        WHEN model GLOB '*-20[0-9][0-9][0-9][0-9][0-9][0-9]'
          THEN substr(model, 1, length(model) - 9)
        WHEN model GLOB '*-20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]'
          THEN substr(model, 1, length(model) - 11) END)
    ORDER BY length(model_pattern) DESC, ts DESC LIMIT 1
  ) AS cost_usd, time_window
FROM tma1_token_usage_1m;

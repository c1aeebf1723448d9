-- Made before the first span arrives, so that it has one partition, "thread.id" is text (Codex
-- sends it as both a number and a UUID), and the flows find their columns. The store adds the rest.
CREATE TABLE IF NOT EXISTS opentelemetry_traces (
  "timestamp" TIMESTAMP(9) TIME INDEX,
  "trace_id" STRING SKIPPING INDEX,
  "service_name" STRING PRIMARY KEY,
  "duration_nano" BIGINT UNSIGNED,
  "span_status_code" STRING,
  "span_attributes.thread.id" STRING,
  "span_attributes.gen_ai.request.model" STRING,
  "span_attributes.gen_ai.usage.input_tokens" BIGINT,
  "span_attributes.gen_ai.usage.output_tokens" BIGINT
) WITH ('append_mode' = 'true', 'table_data_model' = 'greptime_trace_v1');

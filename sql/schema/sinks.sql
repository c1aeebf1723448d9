-- Where GreptimeDB's flows put their sums. The columns are in the order of sql/schema/flows.sql.
CREATE TABLE IF NOT EXISTS tma1_token_usage_1m (
  "model" STRING,
  "request_count" BIGINT,
  "input_tokens" DOUBLE,
  "output_tokens" DOUBLE,
  "time_window" TIMESTAMP(3) TIME INDEX,
  PRIMARY KEY ("model")
);

CREATE TABLE IF NOT EXISTS tma1_cost_1m (
  "model" STRING,
  "cost_usd" DOUBLE,
  "time_window" TIMESTAMP(3) TIME INDEX,
  PRIMARY KEY ("model")
);

CREATE TABLE IF NOT EXISTS tma1_latency_1m (
  "model" STRING,
  "request_count" BIGINT,
  "duration_sketch" BINARY,
  "time_window" TIMESTAMP(3) TIME INDEX,
  PRIMARY KEY ("model")
);

CREATE TABLE IF NOT EXISTS tma1_status_1m (
  "model" STRING,
  "request_count" BIGINT,
  "error_count" BIGINT,
  "time_window" TIMESTAMP(3) TIME INDEX,
  PRIMARY KEY ("model")
);

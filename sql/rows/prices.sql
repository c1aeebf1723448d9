-- name: insert
INSERT INTO tma1_model_pricing (
  "ts", "model_pattern", "priority", "input_price", "output_price"
) VALUES (
  :ts, :model_pattern, :priority, :input_price, :output_price
);

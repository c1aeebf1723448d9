-- name: insert
INSERT INTO tma1_model_pricing (
  "ts", "model_pattern", "priority", "input_price", "output_price"
) VALUES (
  :ts, :model_pattern, :priority, :input_price, :output_price
);

-- name: delete
DELETE FROM tma1_model_pricing WHERE "ts" IN (:times) AND "model_pattern" IN (:ids);

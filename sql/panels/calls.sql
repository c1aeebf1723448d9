-- Model calls. Sums read the rollup, as the usage report does.

-- name: totals
SELECT :sums FROM :usage WHERE true :filter;

-- name: trend
SELECT :bucket AS at_ms, :sums
FROM :bucketed_usage
GROUP BY at_ms
ORDER BY at_ms;

-- name: by_model
SELECT "model" AS model_name, :sums
FROM :usage
WHERE true :filter
GROUP BY "model"
ORDER BY cost DESC, model_name;

-- name: speed
SELECT :sums, :speeds FROM (:summed_rows FROM :usage_in_range :timed_rows) AS both_kinds;

-- name: speed_trend
SELECT :bucket AS at_ms, :sums, :speeds
FROM (:summed_rows FROM :bucketed_usage :timed_rows) AS both_kinds
GROUP BY at_ms
ORDER BY at_ms;

-- name: models
SELECT "model" AS model_name, :sums, :speeds
FROM (:summed_rows FROM :usage_in_range :timed_rows) AS both_kinds
GROUP BY "model"
ORDER BY cost DESC, model_name;

-- name: latency_trend
SELECT at_ms, :percentiles
FROM (
  SELECT at_ms, "duration_ms", count(*) OVER (PARTITION BY at_ms) AS places,
    row_number() OVER (PARTITION BY at_ms ORDER BY "duration_ms") AS place
  FROM (SELECT :bucket AS at_ms, "duration_ms" FROM :calls
    WHERE "calls" > 0 AND "duration_ms" IS NOT NULL) AS timed
) AS ranked
GROUP BY at_ms
ORDER BY at_ms;

-- name: health
-- The last five minutes, whatever the range.
SELECT sum("calls") AS requests, count(CASE WHEN "status" = 'error' THEN 1 END) AS errors,
  :percentiles
FROM (
  SELECT "calls", "status", "duration_ms", count("duration_ms") OVER () AS places,
    row_number() OVER (ORDER BY "duration_ms" NULLS LAST) AS place
  FROM tma1_llm_calls
  WHERE "ts" >= :five_minutes_ago :timeless_filter
) AS ranked;

-- name: burn
-- Whatever the range. The pace is that of the last week, or of all there is if that is a day or more.
SELECT hour_nanos / 1000000000.0 AS last_hour, day_nanos / 1000000000.0 AS last_day,
  CASE WHEN first_ms <= :day_ago
    THEN week_nanos / 1000000000.0 * 86400000 / (:now - greatest(first_ms, :week_ago)) END AS daily,
  CASE WHEN first_ms <= :day_ago
    THEN week_nanos / 1000000000.0 * 604800000 / (:now - greatest(first_ms, :week_ago)) END AS weekly
FROM (
  SELECT min(at_ms) AS first_ms, coalesce(sum(nanos), 0) AS week_nanos,
    coalesce(sum(CASE WHEN at_ms >= :day_ago THEN nanos END), 0) AS day_nanos,
    coalesce(sum(CASE WHEN at_ms >= :hour_ago THEN nanos END), 0) AS hour_nanos
  FROM (
    SELECT CAST("ts" AS BIGINT) AS at_ms, CAST(round("cost_usd" * 1000000000) AS BIGINT) AS nanos
    FROM tma1_llm_calls WHERE "ts" >= :week_ago :timeless_filter
    UNION ALL
    SELECT min(CAST("ts" AS BIGINT)) AS first_ms, 0 AS no_nanos
    FROM tma1_usage_15m WHERE "ts" < :week_ago :timeless_filter
  ) AS spending
) AS sums;

-- name: dearest
-- With by=tokens, the largest.
SELECT :call_row
FROM :calls
WHERE :is_request
ORDER BY :weight DESC, "ts" DESC, "call_id"
LIMIT 10;

-- name: outliers
SELECT :call_row, "cost_usd" / mean_cost AS times_mean, count(*) OVER () AS total
FROM (SELECT avg("cost_usd") AS mean_cost FROM :calls WHERE :is_request) AS means
CROSS JOIN :calls
WHERE :is_request AND "cost_usd" > 3 * mean_cost AND "cost_usd" > 0.01
ORDER BY cost_nanos DESC, "ts" DESC, "call_id"
LIMIT 20;

-- name: errors
SELECT CAST("ts" AS BIGINT) AS at_ms, "session_id", model_name, "http_status", "error" AS reason,
  count(*) OVER () AS total
FROM :calls
WHERE "status" = 'error'
ORDER BY "ts" DESC, "call_id"
LIMIT 20;

-- name: large_inputs
SELECT :call_row, count(*) OVER () AS total
FROM :calls
WHERE :is_request AND "input_tokens" > :threshold
ORDER BY "ts" DESC, "call_id"
LIMIT 20;

-- Metrics. The parameter `metric` is a comma list of tables, `label` splits them into series, and
-- cumulative=1 says that their points are running totals.

-- name: labels
-- Every metric, with its labels and its value column.
SELECT table_name AS metric, column_name AS label
FROM information_schema.columns
WHERE table_schema = :database AND starts_with(table_name, :prefix)
  AND (column_name = 'greptime_value' OR (semantic_type = 'TAG' AND table_name = :of))
  AND table_name <> 'greptime_physical_table'
ORDER BY metric, label;

-- name: trend
-- The twenty largest series.
SELECT at_ms, series, added, mean, place
FROM (
  SELECT at_ms, series, added, mean, dense_rank() OVER (ORDER BY weight DESC, series) AS place
  FROM (
    SELECT at_ms, series, added, mean, round(sum(added) OVER (PARTITION BY series), 6) AS weight
    FROM (
      SELECT :bucket AS at_ms, coalesce(label, metric) AS series, sum(amount) AS added,
        avg(amount) AS mean
      FROM (:points) AS points
      GROUP BY at_ms, series
    ) AS buckets
  ) AS weighed
) AS ranked
WHERE place <= 20
ORDER BY place, at_ms;

-- name: mean_trend
-- Of histograms, given as their _sum and _count tables.
SELECT at_ms, series, added / counted AS mean
FROM (
  SELECT :bucket AS at_ms,
    coalesce(label, replace(replace(metric, '_sum', ''), '_count', '')) AS series,
    sum(CASE WHEN metric LIKE '%sum' THEN amount END) AS added,
    sum(CASE WHEN metric LIKE '%count' THEN amount END) AS counted
  FROM (:points) AS points
  GROUP BY at_ms, series
) AS buckets
WHERE counted > 0
ORDER BY series, at_ms;

-- name: totals
SELECT coalesce(label, metric) AS series, sum(amount) AS added
FROM (:points) AS points
GROUP BY series
HAVING sum(amount) > 0
ORDER BY added DESC, series
LIMIT 20;

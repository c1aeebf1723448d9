-- What there is to query.

-- name: tables
SELECT table_name, max(CASE WHEN column_name = 'greptime_value' THEN 1 ELSE 0 END) AS is_metric
FROM information_schema.columns
WHERE table_schema = :database AND table_name NOT IN ('greptime_physical_table', 'numbers')
GROUP BY table_name
ORDER BY table_name;

-- name: columns
SELECT column_name, data_type
FROM information_schema.columns
WHERE table_schema = :database AND table_name = :of
ORDER BY ordinal_position;

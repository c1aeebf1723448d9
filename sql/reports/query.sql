-- Around users' own statements.

-- name: capped
-- GreptimeDB only. Unlike a subquery it keeps the order. The line break ends a trailing comment.
(:query
) LIMIT :rows;

-- name: columns
-- What an agent needs to correct its statement.
SELECT table_name, column_name
FROM information_schema.columns
WHERE table_schema = :database AND (table_name LIKE 'tma1%' OR table_name LIKE 'opentelemetry%')
ORDER BY table_name, column_name;

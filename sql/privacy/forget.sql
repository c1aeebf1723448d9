-- Finding and removing the rows of sessions and projects, in whichever tables the store has.

-- name: tables
SELECT table_name, engine, create_options FROM information_schema.tables
WHERE table_schema = :database ORDER BY table_name;

-- name: columns
SELECT table_name, column_name FROM information_schema.columns
WHERE table_schema = :database AND (data_type = 'string' OR column_name = 'log_attributes');

-- name: is_listed
:column IN (:ids);

-- name: has_attribute
json_get_string(:column, :path) IN (:ids);

-- name: is_within
(substr(:column || '/', 1, length(:folder)) = :folder AND "ts" <= :until_ms :owner);

-- name: owner
AND "host" = :host AND "user" = :user;

-- name: is_since
("ts" >= :since_ms AND "ts" <= :until_ms);

-- name: count
SELECT count(*) AS n FROM :table WHERE :condition;

-- name: delete
DELETE FROM :table WHERE :condition;

-- name: erase
-- This and the rest are the built-in store's own.
ERASE FROM :table WHERE :condition;

-- name: erase_span_names
ERASE FROM opentelemetry_traces_operations
WHERE span_name NOT IN (SELECT span_name FROM opentelemetry_traces WHERE span_name IS NOT NULL);

-- name: compact
VACUUM;

-- Reads any table of either engine, a span of its time index at a time. :table, :time and :names are
-- quoted names.

-- name: database
-- For GreptimeDB. A store that tma1 supervises has only `public`.
SELECT database();

-- name: list
SELECT table_name, engine, create_options FROM information_schema.tables
WHERE table_schema = :database AND table_type = 'BASE TABLE' ORDER BY table_name;

-- name: columns
SELECT column_name, data_type, greptime_data_type, semantic_type FROM information_schema.columns
WHERE table_schema = :database AND table_name = :table_name ORDER BY ordinal_position;

-- name: page_end
SELECT :time FROM :table WHERE :time > :after :only ORDER BY :time LIMIT 1 OFFSET :skipped;

-- name: page
SELECT :names FROM :table WHERE :time > :after :until :only;

-- name: until
AND :time <= :end;

-- name: only
AND "host" = :host AND "user" = :user;

-- Copies the built-in store's tables to GreptimeDB. :table, :name and :names are quoted names.

-- name: list
-- A store that has a ledger's row claims to hold all that the ledger sent, so those come last.
SELECT table_name, engine, create_options FROM information_schema.tables
WHERE table_name <> 'tma1_schema_version'
ORDER BY table_name = 'tma1_ledgers', table_name;

-- name: columns
SELECT column_name, data_type, greptime_data_type, semantic_type FROM information_schema.columns
WHERE table_name = :table_name ORDER BY ordinal_position;

-- name: describe
-- For GreptimeDB, whose information_schema goes through every table each time.
DESCRIBE TABLE :table;

-- name: count
SELECT count(*) FROM :table;

-- name: page
SELECT _rowid_, :names FROM :table WHERE _rowid_ > :after ORDER BY _rowid_ LIMIT :limit;

-- name: insert
INSERT INTO :table (:names) VALUES :rows;

-- name: create
CREATE TABLE :table (:columns, TIME INDEX (:time) :key) WITH (:options);

-- name: create_metric
CREATE TABLE IF NOT EXISTS greptime_physical_table (
  greptime_timestamp TIMESTAMP(3) TIME INDEX,
  greptime_value DOUBLE
) ENGINE = metric WITH ('physical_metric_table' = '');
CREATE TABLE :table (:columns, TIME INDEX (:time) :key)
ENGINE = metric WITH ('on_physical_table' = 'greptime_physical_table');

-- name: create_builtin_metric
CREATE TABLE :table (:columns, TIME INDEX (:time) :key) ENGINE = metric;

-- name: key
, PRIMARY KEY (:names);

-- name: index_logs
ALTER TABLE opentelemetry_logs MODIFY COLUMN "body" SET FULLTEXT INDEX;

-- name: add_column
ALTER TABLE :table ADD COLUMN :name :type;

-- name: add_key
ALTER TABLE :table ADD COLUMN :name :type PRIMARY KEY;

-- name: change_type
ALTER TABLE :table MODIFY COLUMN :name :type;

-- name: empty
TRUNCATE TABLE :table;

-- name: drop
DROP TABLE :table;

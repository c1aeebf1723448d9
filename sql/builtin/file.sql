-- The database file: its settings, its format and its own tables.

-- name: version
PRAGMA user_version;

-- name: new-file
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = INCREMENTAL;

-- name: writer-settings
-- With these two, a commit survives the death of the process, though not of the machine.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
PRAGMA journal_size_limit = 67108864;
PRAGMA cache_size = -8192;

-- name: reader-settings
PRAGMA query_only = ON;
PRAGMA cache_size = -4096;

-- name: create
BEGIN IMMEDIATE;
CREATE TABLE _tma1_database (ttl_ms INTEGER NOT NULL);
INSERT INTO _tma1_database VALUES (-1);
CREATE TABLE _tma1_tables (
  table_name TEXT PRIMARY KEY COLLATE NOCASE,
  merge_mode INTEGER NOT NULL,
  is_metric INTEGER NOT NULL,
  ttl_ms INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE _tma1_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  position INTEGER NOT NULL,
  column_name TEXT NOT NULL,
  declaration TEXT NOT NULL,
  role INTEGER NOT NULL,
  index_kind INTEGER NOT NULL,
  not_null INTEGER NOT NULL,
  default_sql TEXT,
  type_name TEXT NOT NULL,
  sql_type_name TEXT NOT NULL,
  PRIMARY KEY (table_name, position)
) WITHOUT ROWID;
CREATE VIEW _tma1_information_tables AS
SELECT 'greptime' AS table_catalog, 'public' AS table_schema,
  table_name COLLATE BINARY AS table_name, 'BASE TABLE' AS table_type,
  CASE WHEN is_metric THEN 'metric' ELSE 'mito' END AS engine,
  trim(CASE merge_mode WHEN 1 THEN 'merge_mode=last_non_null' WHEN 2 THEN 'append_mode=true'
       ELSE '' END
    || CASE WHEN ttl_ms < 0 THEN ' ttl=forever' WHEN ttl_ms > 0 THEN ' ttl=' || ttl_ms || 'ms'
       ELSE '' END) AS create_options
FROM _tma1_tables;
CREATE VIEW _tma1_information_columns AS
SELECT 'greptime' AS table_catalog, 'public' AS table_schema,
  table_name COLLATE BINARY AS table_name, column_name, position + 1 AS ordinal_position,
  CASE role WHEN 1 THEN 'PRI' WHEN 2 THEN 'TIME INDEX' ELSE '' END AS column_key,
  type_name AS greptime_data_type, sql_type_name AS data_type,
  CASE role WHEN 1 THEN 'TAG' WHEN 2 THEN 'TIMESTAMP' ELSE 'FIELD' END AS semantic_type,
  default_sql AS column_default, CASE WHEN not_null THEN 'No' ELSE 'Yes' END AS is_nullable,
  sql_type_name AS column_type
FROM _tma1_columns;
PRAGMA user_version = :version;
COMMIT;

-- name: begin
BEGIN IMMEDIATE;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

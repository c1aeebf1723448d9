-- Tables and their descriptions. :table and :column are quoted names, :table_name is text.

-- name: load-table
SELECT table_name, merge_mode, is_metric, ttl_ms FROM _tma1_tables WHERE table_name = :table_name;

-- name: load-columns
SELECT column_name, declaration, role, index_kind, not_null, default_sql
FROM _tma1_columns WHERE table_name = :table_name ORDER BY position;

-- name: save-table
INSERT OR REPLACE INTO _tma1_tables VALUES (:table_name, :merge_mode, :is_metric, :ttl_ms);

-- name: save-column
INSERT OR REPLACE INTO _tma1_columns
VALUES (:table_name, :position, :column_name, :declaration, :role, :index_kind, :not_null,
  :default_sql, :type_name, :sql_type_name);

-- name: set-database-ttl
UPDATE _tma1_database SET ttl_ms = :ttl_ms;

-- name: definition
CREATE TABLE :table (:columns);

-- name: drop-table
DROP TABLE :table;
DELETE FROM _tma1_tables WHERE table_name = :table_name;
DELETE FROM _tma1_columns WHERE table_name = :table_name;

-- name: empty-table
DELETE FROM :table;

-- name: rename-table
ALTER TABLE :table RENAME TO :new_table;
UPDATE _tma1_tables SET table_name = :new_name WHERE table_name = :table_name;
UPDATE _tma1_columns SET table_name = :new_name WHERE table_name = :table_name;

-- name: flush-text-indexes
-- FTS5 writes out what it holds in memory at a savepoint.
SAVEPOINT flush;
RELEASE flush;

-- name: add-column
ALTER TABLE :table ADD COLUMN :column :declaration;

-- name: schema-version
PRAGMA schema_version;

-- name: redefine
-- SQLite's way to change a declared type without rewriting the rows.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = :definition WHERE type = 'table' AND name = :table_name;
PRAGMA schema_version = :next_version;

-- name: reload-schema
PRAGMA writable_schema = RESET;

-- name: convert-to-text
UPDATE :table SET :column = CAST(:column AS TEXT) WHERE :column IS NOT NULL;

-- What SHOW, DESCRIBE and EXPLAIN answer, and what a query needs to know of its columns.

-- name: tables
SELECT table_name AS "Tables_in_public" FROM _tma1_information_tables
WHERE table_name LIKE :pattern ORDER BY 1;

-- name: databases
SELECT column1 AS "Database" FROM (VALUES ('information_schema'), ('public'))
WHERE column1 LIKE :pattern;

-- name: describe
SELECT column_name AS "Column", type_name AS "Type",
  CASE WHEN role THEN 'PRI' ELSE '' END AS "Key",
  CASE WHEN not_null THEN 'NO' ELSE 'YES' END AS "Null", coalesce(default_sql, '') AS "Default",
  CASE role WHEN 1 THEN 'TAG' WHEN 2 THEN 'TIMESTAMP' ELSE 'FIELD' END AS "Semantic Type"
FROM _tma1_columns WHERE table_name = :table_name ORDER BY position;

-- name: column-types
-- Of the columns of one name, in the tables that the statement bound to ?1 names.
SELECT DISTINCT declaration FROM _tma1_columns
WHERE column_name = :column_name COLLATE NOCASE AND matches_term(lower(?1), lower(table_name));

-- name: explain
EXPLAIN QUERY PLAN :query;

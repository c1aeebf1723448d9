-- name: probe
SELECT 1;

-- name: version
SELECT max("version") AS "version" FROM tma1_schema_version;

-- name: record_version
INSERT INTO tma1_schema_version ("ts", "version", "description")
VALUES (:ts, :version, :description);

-- name: set_ttl
ALTER DATABASE public SET 'ttl' = :ttl;

-- name: create_database
-- CREATE DATABASE refuses the time to live 'forever'.
CREATE DATABASE IF NOT EXISTS :database;
ALTER DATABASE :database SET 'ttl' = :ttl;

-- Removing expired rows, and giving their space back.

-- name: next-table
SELECT table_name FROM _tma1_tables WHERE table_name > :after ORDER BY table_name LIMIT 1;

-- name: database-ttl
SELECT ttl_ms FROM _tma1_database;

-- name: expire
DELETE FROM :table WHERE _rowid_ IN (
  SELECT _rowid_ FROM :table WHERE :time < :cutoff ORDER BY :time LIMIT :rows);

-- name: count-up-to
SELECT count(*) FROM (SELECT 1 FROM :table LIMIT :rows);

-- name: merge-text
-- A negative number starts a merge of all segments, a positive one carries it on.
INSERT INTO :index (:index, rank) VALUES ('merge', :pages);

-- name: pages
PRAGMA page_count;

-- name: free-pages
PRAGMA freelist_count;

-- name: vacuum
PRAGMA incremental_vacuum(:pages);

-- name: text-indexes
SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%';

-- name: merge-all-text
INSERT INTO :index (:index) VALUES ('optimize');

-- name: rewrite
VACUUM;

-- The indexes of a table. Every parameter is a quoted name, or a list of them.

-- name: create
CREATE INDEX :index ON :table (:columns);

-- name: create-named
-- :definition is the columns, the closing bracket and any WHERE.
CREATE INDEX IF NOT EXISTS :index ON :table (:definition;

-- name: ending
substr(:value, -8);

-- name: drop
DROP INDEX :index;

-- name: create-text
-- The index holds neither the text nor the positions of words: it only names candidate rows.
-- New rows are indexed by "row#index-text", because a trigger on INSERT would make FTS5 write a
-- segment for each.
CREATE VIRTUAL TABLE :index
USING fts5(words, content = '', detail = none, columnsize = 0, tokenize = tma1);
INSERT INTO :index (:index, rank)
VALUES ('automerge', 16), ('crisismerge', 32), ('pgsz', 8150), ('hashsize', 8388608);
INSERT INTO :index (rowid, words) SELECT _rowid_, :column FROM :table WHERE :column IS NOT NULL;
CREATE TRIGGER :on_delete AFTER DELETE ON :table WHEN old.:column IS NOT NULL BEGIN
  INSERT INTO :index (:index, rowid, words) VALUES ('delete', old._rowid_, old.:column);
END;
CREATE TRIGGER :on_update AFTER UPDATE ON :table WHEN old.:column IS NOT new.:column BEGIN
  INSERT INTO :index (:index, rowid, words)
  SELECT 'delete', old._rowid_, old.:column WHERE old.:column IS NOT NULL;
  INSERT INTO :index (rowid, words) SELECT new._rowid_, new.:column WHERE new.:column IS NOT NULL;
END;

-- name: drop-text
DROP TRIGGER :on_delete;
DROP TRIGGER :on_update;
DROP TABLE :index;

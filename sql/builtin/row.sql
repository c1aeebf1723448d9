-- Writing rows. A column's value is bound to the parameter numbered after its position.

-- name: insert
INSERT INTO :table VALUES (:values);

-- name: find
-- A unique index would not do, since it lets NULL keys differ.
SELECT _rowid_ FROM :table INDEXED BY :index WHERE :identity;

-- name: update
UPDATE :table SET :fields WHERE _rowid_ = :rowid;

-- name: index-text
INSERT INTO :index (rowid, words) VALUES (?1, ?2);

-- name: fill-column
UPDATE :table SET :column = ?1;

-- name: delete
DELETE FROM :table :condition;

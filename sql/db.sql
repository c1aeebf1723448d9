-- What every SQLite file of src/store/db.c needs.

-- name: version
PRAGMA user_version;

-- name: begin
BEGIN IMMEDIATE;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: copy_into
VACUUM INTO ?1;

-- name: faults
SELECT 1 FROM pragma_quick_check WHERE quick_check <> 'ok';

-- Cursor's state.vscdb, which also holds credentials: every statement names its keys.
--
-- A value is written by replacing its row, which takes the next rowid. So a rowid is a version that
-- the index alone gives, and the rows written since the last look are the last in the table.

-- name: progress
SELECT max(rowid) AS version FROM cursorDiskKV;

-- name: chats
-- Those with a row near or after ?1. When the table is not just a little longer than it was then,
-- all of them, from the index. A ';' sorts right after a ':'.
SELECT id AS key,
  printf('%s %s',
    (SELECT rowid FROM cursorDiskKV WHERE key = 'composerData:' || id),
    (SELECT max(+rowid) FROM cursorDiskKV
      WHERE key > 'bubbleId:' || id || ':' AND key < 'bubbleId:' || id || ';')) AS version
FROM (
  SELECT substr(key, 14) AS id FROM cursorDiskKV
  WHERE key > 'composerData:' AND key < (
    SELECT CASE WHEN ?1 + 0 > 0 AND max(rowid) - ?1 BETWEEN 0 AND 4096
      THEN 'composerData:' ELSE 'composerData;' END
    FROM cursorDiskKV)
  UNION
  SELECT CASE WHEN key GLOB 'composerData:*' THEN substr(key, 14)
    ELSE substr(key, 10, instr(substr(key, 10), ':') - 1) END
  FROM cursorDiskKV NOT INDEXED
  WHERE rowid > ?1 - 32 AND rowid <= ?1 + 4096
    AND (key GLOB 'composerData:*' OR key GLOB 'bubbleId:*')
);

-- name: bubbles
-- The chat itself under an empty key, then the bubbles that it lists, in its order. Others were
-- edited away. `turn_id` is the latest prompt so far.
SELECT '' AS key, rowid AS version, -1 AS place, '' AS turn_id
FROM cursorDiskKV WHERE key = 'composerData:' || ?1
UNION ALL
SELECT id, (SELECT rowid FROM cursorDiskKV WHERE key = 'bubbleId:' || ?1 || ':' || id), place,
  substr(max(CASE WHEN kind = 1 THEN printf('%010d', place) || id END) OVER (ORDER BY place), 11)
FROM (
  SELECT h.key AS place, json_extract(h.value, '$.bubbleId') AS id,
    json_extract(h.value, '$.type') AS kind
  FROM json_each(
    (SELECT CAST(value AS TEXT) FROM cursorDiskKV
      WHERE key = 'composerData:' || ?1 AND json_valid(CAST(value AS TEXT))),
    '$.fullConversationHeadersOnly') AS h
  WHERE h.type = 'object' AND h.key BETWEEN 0 AND 1000000000
)
WHERE id <> ''
ORDER BY place;

-- name: chat
SELECT value FROM cursorDiskKV WHERE key = 'composerData:' || ?1;

-- name: bubble
SELECT value FROM cursorDiskKV WHERE key = 'bubbleId:' || ?1 || ':' || ?2;

-- name: header
SELECT * FROM composerHeaders WHERE composerId = ?1;

-- name: global_list
SELECT key, rowid || ' ' || length(value) AS version FROM ItemTable
WHERE key = 'composer.composerHeaders';

-- name: workspace_list
SELECT key, value AS version FROM ItemTable WHERE key = 'composer.composerData';

-- name: listed_chats
SELECT json_extract(h.value, '$.composerId') AS key,
  json_extract(h.value, '$.workspaceIdentifier') AS version, h.value AS header
FROM json_each(
  (SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = ?1 AND json_valid(CAST(value AS TEXT))),
  '$.allComposers') AS h
WHERE h.type = 'object';

-- name: cli_chat
-- The CLI's store.db.
SELECT key, value AS version FROM meta
WHERE key = '0' AND EXISTS (SELECT id, data FROM blobs);

-- name: cli_blob
SELECT data FROM blobs WHERE id = ?1;

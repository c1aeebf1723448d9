-- name: insert
INSERT INTO tma1_ledgers (
  "ts", "ledger_id", "host", "user"
) VALUES (
  :ts, :ledger_id, :host, :user
);

-- name: find
SELECT "ledger_id" FROM tma1_ledgers WHERE "ledger_id" = :ledger_id;

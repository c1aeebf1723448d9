/* Puts a new ledger in the place of a damaged one, which is kept for a while as
 * `state.db.damaged`.
 *
 * What only the ledger knew is carried over as far as it can be read: the rows that wait for the
 * store, the named values, the projects of folders, and memos. The rest comes back as it does for a
 * lost ledger (recovery.h), once the store has taken those rows. */
#ifndef TMA1_INGEST_SALVAGE_H
#define TMA1_INGEST_SALVAGE_H

#include "ledger.h"

/* The named value that holds the last outbox entry that was carried over. */
#define SALVAGED_ID "salvaged_id"

/* As ledger_open, but replaces a file that is too damaged to open. */
struct ledger *salvage_open(const char *path, struct error *err);
/* Outside a transaction. New outbox entries get ids above `last_id`. After a failure the ledger
 * is still marked as damaged. */
int salvage_replace(struct ledger *ledger, int64_t last_id, struct error *err);

/* Appends a line while the damaged file is kept. */
void salvage_add_warning(const struct ledger *ledger, struct buf *warnings);
/* Deletes it after a week, or after `ttl_ms` if that is shorter and not 0. */
void salvage_expire(const struct ledger *ledger, int64_t ttl_ms);

#endif

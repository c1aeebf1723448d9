/* Carries the ledger from one data directory to another. It knows which reports were one call, so
 * whatever is merged from it, or read again from a transcript later, counts once. Every call
 * blocks.
 */
#ifndef TMA1_INGEST_TRANSFER_H
#define TMA1_INGEST_TRANSFER_H

#include "tma1/base/tally.h"
#include "tma1/store/dump.h"

/* A zeroed one is ready, and safe to release. */
struct ledger_transfer {
    struct row_owner from;
    struct row_owner to;
    struct tally sessions;
    struct tally calls;
    struct tally tool_calls;
    struct map superseded;     /* the ids of the copy's hook events that lose to ours */
    int64_t withheld_sessions; /* forgotten or excluded here */
    struct map curtailed;      /* the ids of other sessions that worked in a withheld folder */
    struct arena arena;
};

void ledger_transfer_release(struct ledger_transfer *transfer);

bool ledger_exists(const char *data_dir);
/* Copies the ledger to `path`, without its queues and read positions. A daemon may be running. */
int ledger_export(const char *data_dir, const char *path, struct error *err);
/* Checks a copy, and brings it to the current format. Sets `from`, and counts all as added. */
int ledger_survey(const char *path, struct ledger_transfer *transfer, struct error *err);
/* Merges a surveyed copy, and queues the rows that change for the store. The caller holds the data
 * directory's lock. A directory that had no ledger takes over the copy's host and user. What the
 * directory has forgotten, excludes or keeps no text of stays out. */
int ledger_import(const struct config *config, const char *path, struct ledger_transfer *transfer,
                  struct error *err);
/* Follows ledger_import: runs dump_load, and keeps the same out of its rows. */
int ledger_load_dump(const struct config *config, const struct ledger_transfer *transfer,
                     struct dump_loading *loading, struct error *err);
/* Makes `folder` a data directory on which those two can be tried. */
int ledger_copy_for_rehearsal(const char *data_dir, const char *folder, struct error *err);

#endif

/* The hooks that tma1-hook kept while the daemon was away. */
#ifndef TMA1_INGEST_SPOOL_H
#define TMA1_INGEST_SPOOL_H

#include "ledger.h"

#include "tma1/base/envelope.h"

/* How much of the file of drops has been counted. That file is never deleted: the count moves in
 * the ledger's transaction, so neither a kill nor a hook that writes meanwhile can spoil it. */
struct spool_drops {
    int64_t inode;
    int64_t count;
};

struct spool_drops spool_load_drops(struct ledger *ledger);
void spool_save_drops(struct ledger *ledger, struct spool_drops drops);

/* Starts zeroed but for the first four. */
struct spool_batch {
    const char *directory;
    void (*take)(const struct envelope *hook, void *arg);
    void *arg;
    struct spool_drops drops; /* moves on as `dropped` rises */

    bool has_more;
    int64_t dropped; /* what tma1-hook could not keep, and files that are damaged */
    int64_t left;    /* files that this release cannot read, which stay */
    struct buf read; /* the paths of the files, each ended by a NUL */
};

void spool_read(struct spool_batch *batch);
/* With `is_safe`, deletes the files that were read. */
void spool_finish(struct spool_batch *batch, bool is_safe);

#endif

/* The hooks that tma1-hook kept while the daemon was away. */
#ifndef TMA1_INGEST_SPOOL_H
#define TMA1_INGEST_SPOOL_H

#include "tma1/base/envelope.h"

/* Starts zeroed but for the first three. */
struct spool_batch {
    const char *directory;
    void (*take)(const struct envelope *hook, void *arg);
    void *arg;

    bool has_more;
    int64_t dropped; /* what tma1-hook could not keep, and files that are damaged */
    int64_t left;    /* files that this release cannot read, which stay */
    struct buf read; /* the paths of the files, each ended by a NUL */
};

void spool_read(struct spool_batch *batch);
/* With `is_safe`, deletes the files that were read. */
void spool_finish(struct spool_batch *batch, bool is_safe);

#endif

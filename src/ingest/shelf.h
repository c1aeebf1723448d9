/* The transcripts that are read to their end and lie still, which in a long history is nearly all
 * of them. Each is kept in a tenth of the memory that a `struct file` with its path takes. */
#ifndef TMA1_INGEST_SHELF_H
#define TMA1_INGEST_SHELF_H

#include "tma1/agents/agent.h"
#include "tma1/base/fs.h"

struct shelved {
    /* Two paths with one hash cost a needless look; the ledger has the positions, by path. */
    uint64_t path_hash;
    const struct agent *agent; /* NULL once it has been taken */
    struct stamp stamp;
    bool is_seen; /* by the scan under way */
};

/* A zeroed one is empty. */
struct shelf {
    struct shelved *items; /* by hash, with the taken ones among them */
    size_t size;
    size_t count; /* of those not taken */
};

void shelf_release(struct shelf *shelf);
/* Makes room for exactly this many calls of shelf_add, which shelf_sort must follow. */
void shelf_reserve(struct shelf *shelf, size_t count);
void shelf_add(struct shelf *shelf, const struct agent *agent, struct str path, struct stamp stamp);
void shelf_sort(struct shelf *shelf);

/* NULL when it is not there. */
struct shelved *shelf_find(const struct shelf *shelf, struct str path);
void shelf_take(struct shelf *shelf, struct shelved *item);
/* The next that is not taken, or NULL. `*cursor` starts at 0. */
struct shelved *shelf_next(const struct shelf *shelf, size_t *cursor);

#endif

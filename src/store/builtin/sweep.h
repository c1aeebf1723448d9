/* One pass that removes expired rows and gives their space back, in steps short enough for
 * writes to go between them, unless much has expired. For the catalog's thread. A zeroed sweep is
 * at its start. */
#ifndef TMA1_STORE_BUILTIN_SWEEP_H
#define TMA1_STORE_BUILTIN_SWEEP_H

#include "catalog.h"

struct sweep {
    enum {
        SWEEP_NEXT_TABLE,
        SWEEP_ROWS,
        SWEEP_TEXT,
        SWEEP_PAGES,
        SWEEP_DONE,
    } phase;
    char table[CATALOG_MAX_NAME_BYTES + 1];
    int64_t removed_rows; /* of that table */
    size_t column;        /* whose text index is being merged */
    bool merging;
    bool has_removed;        /* from any table */
    bool rewrites;           /* the file, in its last step */
    int64_t shortest_ttl_ms; /* of the tables passed; 0 when none has a TTL */
};

/* Call it until the phase is SWEEP_DONE. After a failure, start again. */
int sweep_step(struct sweep *sweep, struct catalog *catalog, int64_t now_ms, struct error *err);

#endif

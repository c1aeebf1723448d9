/* The rows that a store's table already holds, so that a dump adds none twice.
 *
 * A row of tma1's own is known by its key and time. An appended one has no key, so it is known by
 * its time and all its texts, and equal ones are counted. */
#ifndef TMA1_STORE_MIGRATE_HELD_H
#define TMA1_STORE_MIGRATE_HELD_H

#include "shape.h"

#include "tma1/base/map.h"

#define RECORD_ID_COLUMN "source_record_id"

/* A zeroed one is safe to release. */
struct held_rows {
    const struct shape *shape;

    size_t *telling; /* the places of the columns that tell rows apart */
    size_t telling_count;
    struct map counts;
    struct arena arena;
    struct buf text;
};

/* Reads the table, if there is a `store` and that has it. Where the store's column is of a wider
 * type than the shape's, the shape takes that. */
int held_load(struct held_rows *held, struct shape *shape, struct link *store, struct error *err);
/* Whether the table has this row. Each row of the table answers for one. */
bool held_take(struct held_rows *held, const struct span cells[]);
void held_release(struct held_rows *held);

#endif

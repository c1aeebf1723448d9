/* All of a table's rows, a span of its time index at a time. Unlike a rowid, that serves both
 * engines, and unlike an offset it skips and repeats nothing while rows arrive. */
#ifndef TMA1_STORE_MIGRATE_PAGES_H
#define TMA1_STORE_MIGRATE_PAGES_H

#include "shape.h"

#include "tma1/store/dump.h"

struct page_walk {
    const struct dump_source *source;
    const struct shape *shape;
    struct str names; /* quoted, with commas */
    struct str only;  /* "AND ...", or empty */
    int (*take_row)(void *arg, struct span row, struct error *err);
    void *arg;
};

int pages_walk(const struct page_walk *walk, struct error *err);
/* Runs `sql` and releases it. `reply` is cleared first. */
int pages_ask(const struct dump_source *source, struct buf *sql, struct buf *reply,
              struct error *err);

#endif

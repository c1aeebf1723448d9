/* Copies one table's rows. */
#ifndef TMA1_STORE_MIGRATE_COPY_H
#define TMA1_STORE_MIGRATE_COPY_H

#include "journal.h"
#include "shape.h"

struct migration {
    struct link source;
    struct link target;
    struct journal journal;
    const struct migrate_hooks *hooks;
};

/* Goes on where an earlier call ended, and succeeds only when both stores give the same count.
 * The error's code is EAGAIN when calling it again may work. */
int copy_table(struct migration *migration, const struct shape *shape, struct error *err);

#endif

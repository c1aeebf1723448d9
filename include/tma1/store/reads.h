/* Several reads of the store, answered together. Loop thread only. */
#ifndef TMA1_STORE_READS_H
#define TMA1_STORE_READS_H

#include "tma1/store/result.h"
#include "tma1/store/store.h"

/* Runs exactly once. `bodies` has each statement's reply, for result.h, and is borrowed. If any
 * failed it is NULL and `failure` is the first cause, with the code EAGAIN when the store is not
 * ready. */
typedef void (*reads_done)(const struct str bodies[], const struct error *failure, void *arg);

/* Copies the statements and runs them side by side. An empty one is skipped, and has no rows.
 * `done` runs before this returns only if all are empty. */
void store_read_all(struct store *store, const struct buf statements[], size_t count,
                    reads_done done, void *arg);

#endif

/* The two stores of a migration, which run on one data directory at once. */
#ifndef TMA1_STORE_MIGRATING_H
#define TMA1_STORE_MIGRATING_H

#include "tma1/store/store.h"

/* As store_start with a temporary `config` that names an engine. GreptimeDB is downloaded if need
 * be, and the built-in store takes a lock of its own. */
struct store *store_start_migrating(uv_loop_t *loop, const struct config *config,
                                    void (*changed)(void *arg), void *arg, struct error *err);

#endif

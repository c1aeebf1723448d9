/* Moves a data directory from the built-in store to GreptimeDB. It blocks. */
#ifndef TMA1_STORE_MIGRATE_H
#define TMA1_STORE_MIGRATE_H

#include "tma1/config/config.h"

struct migrate_hooks {
    void (*downloading)(int64_t bytes, int64_t total_bytes, void *arg); /* 0 for an unknown total */
    void (*copying)(const char *table, int64_t rows, int64_t total_rows, void *arg);
    /* Both stores hold `rows`, of which an earlier run had copied `kept_rows`. */
    void (*copied)(const char *table, int64_t rows, int64_t kept_rows, void *arg);
    void *arg;
};

/* The caller holds the data directory's lock. The recorded engine changes only once every table
 * has the same count in both stores. A run that fails or is killed is resumed by the next. */
int migrate_to_greptime(const struct config *config, const struct migrate_hooks *hooks,
                        struct error *err);
/* Says what the data directory still holds of a store that is no longer used, or is NULL. */
const char *migrate_left_behind(const struct config *config, bool is_builtin);

#endif

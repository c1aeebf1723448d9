/* Where GreptimeDB and SQLite spell the same query differently. */
#ifndef TMA1_STORE_BUILTIN_DIALECT_H
#define TMA1_STORE_BUILTIN_DIALECT_H

#include "tma1/base/arena.h"
#include "tma1/base/error.h"

/* Rewrites a query or a WHERE clause for SQLite, into `arena`. Refuses what SQLite would accept
 * with another meaning. */
int dialect_translate(struct str sql, struct arena *arena, struct str *translated,
                      struct error *err);

#endif

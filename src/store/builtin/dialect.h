/* Where GreptimeDB and SQLite spell the same query differently. */
#ifndef TMA1_STORE_BUILTIN_DIALECT_H
#define TMA1_STORE_BUILTIN_DIALECT_H

#include "statement.h"

/* Rewrites a query or a WHERE clause of the batch's statement for SQLite, into the batch's arena.
 * Refuses what SQLite would accept with another meaning. */
int dialect_translate(struct batch *batch, struct str sql, struct str *translated,
                      struct error *err);

/* Takes a comparison such as `ts > now() - INTERVAL '1 day'` and appends it with an integer for
 * the time. Returns 1 when the lexer was at one, else 0 or -1. */
int dialect_add_time_comparison(struct batch *batch, struct lexer *lexer, struct buf *out,
                                struct error *err);

#endif

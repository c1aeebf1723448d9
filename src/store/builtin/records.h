/* A query's result as GreptimeDB's JSON. */
#ifndef TMA1_STORE_BUILTIN_RECORDS_H
#define TMA1_STORE_BUILTIN_RECORDS_H

#include "failure.h"

#include "tma1/base/buf.h"

/* Of all the results of one request. */
#define RECORDS_MAX_BYTES ((size_t)64 * 1024 * 1024)

/* Runs a query and appends `{"records":...}` with at most `max_rows` rows, and the columns from
 * `first_column` on. */
int builtin_add_records(struct buf *out, sqlite3_stmt *query, int first_column, uint64_t max_rows,
                        struct error *err);

#endif

/* A connection that can only read. It belongs to one thread, and opens on first use. */
#ifndef TMA1_STORE_BUILTIN_READER_H
#define TMA1_STORE_BUILTIN_READER_H

#include "database.h"

#include <stdatomic.h>

/* When a statement has to give up. */
struct deadline {
    int64_t steady_ms;
    const atomic_bool *cancelled; /* may be NULL */
};

bool deadline_passed(const struct deadline *deadline);
/* Interrupts the statements of `db` at the deadline, until it is called again with NULL. */
void deadline_watch(sqlite3 *db, struct deadline *deadline);

/* Set `path` and zero the rest. */
struct reader {
    const char *path;
    sqlite3 *db;
};

/* Prepares a query, which is interrupted at `deadline`. NULL on failure. Finalize it while the
 * deadline lives. */
sqlite3_stmt *reader_prepare(struct reader *reader, struct str sql, struct deadline *deadline,
                             struct error *err);
/* Closes the connection. The reader can be used again. */
void reader_release(struct reader *reader);

#endif

/* The ledger, `<data>/state.db`: read positions, the identity of calls, and the outbox, which all
 * change together in one transaction. For one thread at a time. See db.h for failures. */
#ifndef TMA1_INGEST_LEDGER_H
#define TMA1_INGEST_LEDGER_H

#include "fields.h"

#include "tma1/store/db.h"

#define LEDGER_FILE "state.db"

struct ledger {
    struct db db;
    struct buf packed;
};

/* NULL on failure, as for a file in a newer format. */
struct ledger *ledger_open(const char *path, struct error *err);
/* A second way in, which cannot write. The code is EBADMSG for a damaged file, and ENODATA for
 * one that is missing or has no tables yet. */
struct ledger *ledger_open_to_read(const char *path, struct error *err);
void ledger_close(struct ledger *ledger);

/* Gives free pages and caches back. Outside a transaction. */
void ledger_shrink(struct ledger *ledger);

#define LEDGER_BIND(ledger, name, ...) DB_BIND(&(ledger)->db, name, __VA_ARGS__)
#define LEDGER_RUN(ledger, name, ...) DB_RUN(&(ledger)->db, name, __VA_ARGS__)

/* Unpacks the first column of the first row. With no row, returns false and zeroes `row`. */
bool ledger_load(struct ledger *ledger, sqlite3_stmt *statement, struct arena *arena,
                 const struct fields *fields, void *row);

struct ledger_rows {
    void *items; /* freed by the caller */
    size_t count;
    int64_t last_rowid; /* from the second column, where there is one */
};

/* Unpacks the first column of every row. */
struct ledger_rows ledger_load_all(struct ledger *ledger, sqlite3_stmt *statement,
                                   struct arena *arena, const struct fields *fields);
/* A packed row, valid until the next call. */
struct db_arg ledger_pack(struct ledger *ledger, const struct fields *fields, const void *row);

/* Named values. One that was never set is 0, or empty. */
int64_t ledger_get(struct ledger *ledger, const char *name);
char *ledger_get_text(struct ledger *ledger, const char *name);
void ledger_set(struct ledger *ledger, const char *name, struct db_arg value);

#endif

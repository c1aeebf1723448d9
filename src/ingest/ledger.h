/* The ledger, `<data>/state.db`: read positions, the identity of calls, and the outbox, which all
 * change together in one transaction. For one thread at a time.
 *
 * A failure is sticky: later statements do nothing and find nothing, and the commit reports it
 * and rolls back. So code between begin and commit checks no result. */
#ifndef TMA1_INGEST_LEDGER_H
#define TMA1_INGEST_LEDGER_H

#include "fields.h"

#include <sqlite3.h>

#define LEDGER_FILE "state.db"

struct ledger;

/* NULL on failure, as for a file in a newer format. */
struct ledger *ledger_open(const char *path, struct error *err);
/* A second way in, which cannot write. The code is EBADMSG for a damaged file, and ENODATA for
 * one that is missing or has no tables yet. */
struct ledger *ledger_open_to_read(const char *path, struct error *err);
void ledger_close(struct ledger *ledger);

void ledger_begin(struct ledger *ledger);
int ledger_commit(struct ledger *ledger, struct error *err);
/* Reports the sticky failure, for reads outside a transaction. */
int ledger_check(const struct ledger *ledger, struct error *err);
/* Gives free pages and caches back. Outside a transaction. */
void ledger_shrink(struct ledger *ledger);

struct ledger_arg {
    int type; /* SQLITE_INTEGER, SQLITE_TEXT or SQLITE_BLOB */
    int64_t number;
    struct str bytes; /* borrowed until the statement is finished */
};

#define INT_ARG(n) ((struct ledger_arg){.type = SQLITE_INTEGER, .number = (int64_t)(n)})
#define TEXT_ARG(s) ((struct ledger_arg){.type = SQLITE_TEXT, .bytes = (s)})
#define BLOB_ARG(s) ((struct ledger_arg){.type = SQLITE_BLOB, .bytes = (s)})

/* Binds the statement of that name in sql/. Hand the result to one of the calls below. */
sqlite3_stmt *ledger_bind(struct ledger *ledger, const char *name, const struct ledger_arg args[],
                          size_t count);
#define LEDGER_BIND(ledger, name, ...) \
    ledger_bind(ledger, name, (const struct ledger_arg[]){__VA_ARGS__}, \
                COUNT_OF(((const struct ledger_arg[]){__VA_ARGS__})))

/* Steps to the next row. Call ledger_finish when leaving before it returns false. */
bool ledger_next(struct ledger *ledger, sqlite3_stmt *statement);
void ledger_finish(sqlite3_stmt *statement);
/* Valid until the next step. */
struct str ledger_bytes(sqlite3_stmt *statement, int column);

/* Runs a statement to its end. Returns whether it gave or changed any row. */
bool ledger_run(struct ledger *ledger, sqlite3_stmt *statement);
#define LEDGER_RUN(ledger, name, ...) ledger_run(ledger, LEDGER_BIND(ledger, name, __VA_ARGS__))

/* Copies the first column of the first row into `arena`. Returns false when there is no row. */
bool ledger_load_bytes(struct ledger *ledger, sqlite3_stmt *statement, struct arena *arena,
                       struct str *bytes);
/* The same, unpacked. With no row, `row` is zeroed. */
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
struct ledger_arg ledger_pack(struct ledger *ledger, const struct fields *fields, const void *row);

/* Named values. One that was never set is 0, or empty. */
int64_t ledger_get(struct ledger *ledger, const char *name);
char *ledger_get_text(struct ledger *ledger, const char *name);
void ledger_set(struct ledger *ledger, const char *name, struct ledger_arg value);

#endif

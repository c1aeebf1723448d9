/* One of tma1's own SQLite files, used through the named statements in sql/, whose parameters are
 * ?1, ?2 and so on. For one thread at a time.
 *
 * A failure is sticky: later statements do nothing and find nothing, and the commit reports it
 * and rolls back. So code between begin and commit checks no result. */
#ifndef TMA1_STORE_DB_H
#define TMA1_STORE_DB_H

#include "tma1/base/json_writer.h"
#include "tma1/base/map.h"

#include <sqlite3.h>

#define DB_IN_MEMORY ":memory:"
#define DB_BUSY_TIMEOUT_MS 5000

struct db {
    sqlite3 *handle;
    char *path;
    const char *damage_advice; /* follows the cause when the file is damaged */
    struct map statements;     /* by name */
    bool failed;
    bool is_damaged;      /* some failure showed it; never forgotten */
    struct error failure; /* the code is EBADMSG for a damaged file */
};

/* After a large commit. Has the system start to write the log to disk, so that the next checkpoint
 * waits less. */
void db_start_syncing_log(sqlite3 *handle);
/* Before any thread starts. Spares SQLite a lock for each allocation, and so lifts its limit on
 * memory, which only the built-in store sets. */
void db_configure_process(void);

/* Copies `path`, and borrows `damage_advice`. Opens nothing. */
void db_init(struct db *db, const char *path, const char *damage_advice);
void db_release(struct db *db);
/* Makes the file, for its owner alone, unless it exists. SQLite gives its other files that mode. */
void db_create(struct db *db);
/* Opens an existing file and returns its `user_version`. One above `newest_version` is a failure
 * that names both. */
int64_t db_connect(struct db *db, int newest_version);
/* Replaces `target`, whole or not at all, with a private copy of the file `source`, which others
 * may be writing. */
int db_snapshot(const char *source, const char *target, struct error *err);
/* Fails unless a file that came from elsewhere is sound, and of a version from 1 to the newest. */
int db_examine(const char *path, int newest_version, int64_t *version, struct error *err);
/* Runs every statement under that name. */
void db_script(struct db *db, const char *name);

/* Forgets an earlier failure, and takes the write lock. */
void db_begin(struct db *db);
int db_commit(struct db *db, struct error *err);
void db_rollback(struct db *db);
void db_fail(struct db *db, const char *cause);
/* For damage that SQLite cannot see. */
void db_fail_damaged(struct db *db, const char *cause);
/* Reports the sticky failure, for reads outside a transaction. */
int db_check(const struct db *db, struct error *err);

struct db_arg {
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB or SQLITE_NULL */
    int64_t number;
    double real;
    struct str bytes; /* borrowed until the statement is finished */
};

#define INT_ARG(n) ((struct db_arg){.type = SQLITE_INTEGER, .number = (int64_t)(n)})
#define REAL_ARG(x) ((struct db_arg){.type = SQLITE_FLOAT, .real = (x)})
#define TEXT_ARG(s) ((struct db_arg){.type = SQLITE_TEXT, .bytes = (s)})
#define BLOB_ARG(s) ((struct db_arg){.type = SQLITE_BLOB, .bytes = (s)})
#define NULL_ARG ((struct db_arg){.type = SQLITE_NULL})

/* Binds the statement of that name. Hand the result to one of the calls below. A statement is
 * prepared once, so it cannot be bound again while its rows are being read. */
sqlite3_stmt *db_bind(struct db *db, const char *name, const struct db_arg args[], size_t count);
#define DB_BIND(db, name, ...) \
    db_bind(db, name, (const struct db_arg[]){__VA_ARGS__}, \
            COUNT_OF(((const struct db_arg[]){__VA_ARGS__})))

/* Steps to the next row. Call db_finish when leaving before it returns false. */
bool db_next(struct db *db, sqlite3_stmt *statement);
void db_finish(sqlite3_stmt *statement);
/* Valid until the next step. Empty for NULL. */
struct str db_bytes(sqlite3_stmt *statement, int column);

/* Runs a statement to its end. Returns whether it gave or changed any row. */
bool db_run(struct db *db, sqlite3_stmt *statement);
#define DB_RUN(db, name, ...) db_run(db, DB_BIND(db, name, __VA_ARGS__))

/* The first column of the first row, or 0. */
int64_t db_number(struct db *db, sqlite3_stmt *statement);
/* Copies the first column of the first row into `arena`. Returns false when there is no row. */
bool db_load_bytes(struct db *db, sqlite3_stmt *statement, struct arena *arena, struct str *bytes);

/* Writes the current row's columns as members. A column named "x:json" holds JSON, and one named
 * "x:bool" a truth value; both are written as "x". */
void db_write_columns(struct writer *out, sqlite3_stmt *statement);
/* Writes all rows as an array of objects, and returns how many there were. */
size_t db_write_rows(struct writer *out, const char *name, struct db *db, sqlite3_stmt *statement);

#endif

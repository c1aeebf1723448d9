/* SQLite connections as the store sets them up, and ways to run the statements of sql/builtin. */
#ifndef TMA1_STORE_BUILTIN_DATABASE_H
#define TMA1_STORE_BUILTIN_DATABASE_H

#include "failure.h"

#include "tma1/base/arena.h"
#include "tma1/store/sql.h"

/* The longest statement, value or row. */
#define DATABASE_MAX_BYTES (64 * 1024 * 1024)
#define DATABASE_BUSY_MS 2000

/* A connection for one thread at a time, with the store's functions. NULL on failure. */
sqlite3 *database_open(const char *path, int flags, struct error *err);

/* A statement of sql/ with its parameters filled in, which lives in `arena`:
 * database_run(db, STATEMENT(&arena, "builtin/row#delete", ...), err) */
struct str database_render(struct arena *arena, const char *name, const struct sql_arg args[],
                           size_t count);
#define STATEMENT(arena, name, ...) \
    database_render(arena, name, (const struct sql_arg[]){__VA_ARGS__}, \
                    COUNT_OF(((const struct sql_arg[]){__VA_ARGS__})))

/* A name in double quotes. */
struct str database_quote(struct arena *arena, struct str name);
#define SQL_ARG_NAME(arena, parameter, name) \
    SQL_ARG_FRAGMENT(parameter, database_quote(arena, str_of(name)))

/* Prepares the first statement of `sql`. NULL on failure. */
sqlite3_stmt *database_prepare(sqlite3 *db, struct str sql, struct error *err);
/* Runs every statement of `sql`. */
int database_run(sqlite3 *db, struct str sql, struct error *err);
/* Runs a query whose result is one integer. */
int database_read_int(sqlite3 *db, struct str sql, int64_t *value, struct error *err);
/* Returns 1 at a row, 0 at the end, or -1. */
int database_step(sqlite3_stmt *statement, struct error *err);
/* A column of the current row, valid until the next step. */
struct str database_text(sqlite3_stmt *statement, int column);
/* Outside a transaction: builds the file anew, without the copies of rows that SQLite leaves in
 * the unused parts of pages. The text indexes name rows by number, and SQLite keeps those of a
 * table that has an index, as all of ours do. */
int database_rewrite(sqlite3 *db, struct error *err);

#endif

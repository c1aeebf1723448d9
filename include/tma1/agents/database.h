/* Another program's SQLite database, as it was when it was opened, write-ahead log included.
 *
 * It takes no lock and writes, creates and deletes nothing, so the program never notices. In
 * return the program may overwrite what is being read: trust what came out only once
 * database_is_intact says so. For one thread at a time.
 *
 * Statements are named as in store/sql.h, and live in sql/sources/. A failure is sticky: later
 * statements find nothing, and database_check reports it. */
#ifndef TMA1_AGENTS_DATABASE_H
#define TMA1_AGENTS_DATABASE_H

#include "tma1/base/json.h"

/* The largest value, as stored and once inflated. A row with a larger one is left out. */
#define DATABASE_VALUE_MAX ((size_t)128 * 1024 * 1024)

struct database;
/* A statement under way, standing on one row. */
struct row_cursor;

/* Only `tables`, which ends with NULL, can be read. NULL on failure, with the code ENOENT for a
 * file that is gone and EBUSY for one that its writer has locked. */
struct database *database_open_foreign(const char *path, const char *const tables[],
                                       struct error *err);
void database_close(struct database *database);
bool database_is_intact(const struct database *database);
/* True for a database that has no table yet. */
bool database_is_empty(struct database *database);
int database_check(const struct database *database, struct error *err);

/* Starts a statement, whose parameters ?1, ?2 and so on are these texts. NULL when the database
 * lacks a table or column that it names: `SELECT *` suits columns that come and go. Starting the
 * same statement again ends the earlier run; nothing needs to be finished or freed. */
struct row_cursor *database_query(struct database *database, const char *name,
                                  const struct str args[], size_t count);
#define DATABASE_QUERY(database, name, ...) \
    database_query(database, name, (const struct str[]){__VA_ARGS__}, \
                   COUNT_OF(((const struct str[]){__VA_ARGS__})))
/* Why the last statement that gave NULL did. */
const char *database_misfit(const struct database *database);
/* The bytes that row_bytes and row_json have given out, and the values that were unreadable. */
int64_t database_bytes_read(const struct database *database);
int64_t database_skipped(const struct database *database);

/* All of these accept a NULL cursor. A column that is missing or NULL is empty, 0 or absent, and
 * what is returned lives until the next step. */
bool row_next(struct row_cursor *row);
/* Text, a blob, or a number written out. */
struct str row_bytes(struct row_cursor *row, const char *column);
int64_t row_int(struct row_cursor *row, const char *column);
/* JSON held as text, as a blob, or as a zstd frame. Anything else is absent and counts as a
 * skipped row. An inflated value lives only until the next call for this cursor. */
struct span row_json(struct row_cursor *row, const char *column);

#endif

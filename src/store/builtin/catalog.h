/* The store's tables as GreptimeDB would describe them, and the one connection that writes them.
 *
 * A catalog belongs to one thread at a time. Whatever changes it runs between catalog_begin and
 * catalog_end, and a table that it lent is valid until then. After a change has failed, give
 * the transaction up, unless a table merely existed. Names ignore ASCII case, as SQLite's do. Error
 * codes are those of failure.h. */
#ifndef TMA1_STORE_BUILTIN_CATALOG_H
#define TMA1_STORE_BUILTIN_CATALOG_H

#include "column_type.h"
#include "failure.h"

#define CATALOG_MAX_COLUMNS 1900
#define CATALOG_MAX_NAME_BYTES 1024

/* A TTL is a positive number of milliseconds, or one of these. */
#define TTL_INHERITED INT64_C(0)
#define TTL_FOREVER INT64_C(-1)

/* The values of these three enums are stored. */
enum column_role {
    COLUMN_FIELD = 0,
    COLUMN_TAG = 1, /* part of the key */
    COLUMN_TIME_INDEX = 2,
};

enum column_index {
    INDEX_NONE = 0,
    INDEX_SKIPPING = 1,
    INDEX_FULLTEXT = 2,
};

/* What happens when a row has the key and time of an earlier one. */
enum merge_mode {
    MERGE_LAST_ROW = 0,
    MERGE_LAST_NON_NULL = 1,
    MERGE_APPEND = 2, /* both are kept */
};

struct catalog_column {
    const char *name;
    enum column_type type;
    enum column_role role;
    enum column_index index;
    bool not_null;
    const char *default_sql; /* what an INSERT that leaves it out gets, or NULL */
    struct decimal_size decimal;
};

/* Both what catalog_create_table takes and what the catalog lends. Exactly one column is the
 * time index. */
struct catalog_table {
    const char *name;
    const struct catalog_column *columns; /* adding a column moves the array, not the positions */
    size_t column_count;
    enum merge_mode merge;
    bool is_metric;
    int64_t ttl_ms;
};

struct catalog;

/* Opens or creates the database file. NULL on failure; the code is ENOTSUP for a newer format. */
struct catalog *catalog_open(const char *path, struct error *err);
/* Checkpoints and closes. */
void catalog_close(struct catalog *catalog);
/* For reading, and for failure_from_sqlite. Add rows with catalog_write_row only. */
sqlite3 *catalog_db(struct catalog *catalog);
/* Gives back the memory of its caches. Not within a transaction. */
void catalog_trim(struct catalog *catalog);
/* Empties the write-ahead log, unless a query is using it. Not within a transaction. */
void catalog_checkpoint(struct catalog *catalog);

int catalog_begin(struct catalog *catalog, struct error *err);
/* Commits when `rc` is 0 and otherwise rolls back. Returns 0 when it committed. */
int catalog_end(struct catalog *catalog, int rc, struct error *err);

/* NULL on failure; the code is FAILURE_NO_TABLE when there is none of that name. */
struct catalog_table *catalog_find_table(struct catalog *catalog, struct str name,
                                         struct error *err);
/* The position of a column in a table that the catalog lent, or -1. Takes constant time. */
int catalog_find_column(const struct catalog_table *table, struct str name);
size_t catalog_time_column(const struct catalog_table *table);
/* False for a name that is empty, too long, not clean UTF-8, or reserved. */
bool catalog_name_is_valid(struct str name);

/* Copies the description. NULL on failure. */
struct catalog_table *catalog_create_table(struct catalog *catalog,
                                           const struct catalog_table *description,
                                           struct error *err);
/* Copies a field or tag to the end of the table. Returns its position, or -1. */
int catalog_add_column(struct catalog *catalog, struct catalog_table *table,
                       const struct catalog_column *column, struct error *err);
/* Widens an integer field to COLUMN_FLOAT64, or any number to COLUMN_STRING. */
int catalog_widen_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                         enum column_type type, struct error *err);
int catalog_index_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                         enum column_index index, struct error *err);
int catalog_drop_table(struct catalog *catalog, struct catalog_table *table, struct error *err);
int catalog_truncate_table(struct catalog *catalog, struct catalog_table *table, struct error *err);
int catalog_rename_table(struct catalog *catalog, struct catalog_table *table, struct str name,
                         struct error *err);

/* Sets the TTL of a table, or of the database when `table` is NULL. */
int catalog_set_ttl(struct catalog *catalog, struct catalog_table *table, int64_t ttl_ms,
                    struct error *err);
/* True once after any TTL was set, also by creating a table. */
bool catalog_take_ttl_change(struct catalog *catalog);

/* Adds or merges one row, and keeps the text index. `row` has a cell for each column, already of
 * the column's type. */
int catalog_write_row(struct catalog *catalog, struct catalog_table *table, const struct cell row[],
                      struct error *err);
/* Gives every row the same value in one column. */
int catalog_fill_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                        const struct cell *value, struct error *err);

/* The quoted name of the FTS5 table behind a column with INDEX_FULLTEXT, valid until the
 * transaction ends. */
struct str catalog_text_index(struct catalog *catalog, const struct catalog_table *table,
                              size_t position);

#endif

/* What the files of the catalog share. */
#ifndef TMA1_STORE_BUILTIN_CATALOG_PRIVATE_H
#define TMA1_STORE_BUILTIN_CATALOG_PRIVATE_H

#include "catalog.h"
#include "database.h"

#include "tma1/base/map.h"

/* The statements that write a table's rows, prepared on first use. */
struct row_writer {
    sqlite3_stmt *insert;
    sqlite3_stmt *find;        /* NULL when the table only appends */
    sqlite3_stmt *update;      /* NULL too when it has no fields */
    sqlite3_stmt **index_text; /* by column, NULL for most */
    size_t column_count;
};

struct cached_table {
    struct catalog_table table;
    struct catalog_column *columns;
    size_t column_capacity;
    struct map positions; /* from a name in lower case to a size_t */
    struct arena arena;
    struct row_writer writer;
};

struct catalog {
    sqlite3 *db;
    struct map tables;    /* from a name in lower case to a cached_table */
    struct arena scratch; /* released when the transaction ends */
    bool ttl_changed;
    int log_pages; /* after the last commit */
};

#define CACHED(lent) CONTAINER_OF(lent, struct cached_table, table)
#define SQL_ARGS_TABLE(catalog, table) \
    SQL_ARG_NAME(&(catalog)->scratch, "table", (table)->name), \
        SQL_ARG_TEXT("table_name", str_of((table)->name))

/* Caches a copy of `description` that has no columns yet. */
struct catalog_table *catalog_cache_table(struct catalog *catalog,
                                          const struct catalog_table *description);
void catalog_cache_column(struct catalog_table *table, const struct catalog_column *column);
void catalog_uncache_table(struct catalog *catalog, struct catalog_table *table);

void row_writer_release(struct row_writer *writer);

/* The quoted name of the index on a table's time and key. */
struct str catalog_identity_index(struct catalog *catalog, const struct catalog_table *table);
/* Of an id that ends a key, the identity index holds only the ending: with the time, that nearly
 * always names one row, in half the space. Older files have the whole id there, which serves too.
 */
bool catalog_indexes_ending(const struct catalog_table *table, size_t position);
/* The expression for the ending of `value`, followed by a NUL. */
struct str catalog_ending_of(struct arena *arena, struct str value);
int catalog_create_identity_index(struct catalog *catalog, const struct catalog_table *table,
                                  struct error *err);
int catalog_drop_identity_index(struct catalog *catalog, const struct catalog_table *table,
                                struct error *err);
/* Both do nothing for a column without an index. */
int catalog_create_column_index(struct catalog *catalog, const struct catalog_table *table,
                                size_t position, struct error *err);
int catalog_drop_column_index(struct catalog *catalog, const struct catalog_table *table,
                              size_t position, struct error *err);
int catalog_create_indexes(struct catalog *catalog, const struct catalog_table *table,
                           struct error *err);
int catalog_drop_indexes(struct catalog *catalog, const struct catalog_table *table,
                         struct error *err);

#endif

/* Finding tables and columns. Descriptions are read from the file on first use and cached; a
 * rollback empties the cache, so it never holds what the file does not. */
#include "catalog_private.h"

#include "tma1/base/text.h"

#include <assert.h>
#include <stdlib.h>

struct name_key {
    char bytes[CATALOG_MAX_NAME_BYTES + 1];
};

/* A name that is too long gives a key that no valid name has. */
static struct str fold_name(struct str name, struct name_key *key)
{
    name = str_head(name, sizeof(key->bytes));
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        key->bytes[i] = (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
    }
    return (struct str){key->bytes, name.len};
}

bool catalog_name_is_valid(struct str name)
{
    struct name_key key;
    struct str folded = fold_name(name, &key);
    return name.len > 0 && name.len <= CATALOG_MAX_NAME_BYTES &&
           text_clean_length(name) == name.len && !str_starts(folded, "_tma1_") &&
           !str_starts(folded, "sqlite_") && !str_is(folded, "_rowid_");
}

struct catalog_table *catalog_cache_table(struct catalog *catalog,
                                          const struct catalog_table *description)
{
    struct cached_table *cached = xcalloc(1, sizeof(*cached));
    struct str name = arena_copy(&cached->arena, str_of(description->name));
    cached->table = *description;
    cached->table.name = name.ptr;
    cached->table.columns = NULL;
    cached->table.column_count = 0;
    struct name_key key;
    map_put(&catalog->tables, fold_name(name, &key), cached);
    return &cached->table;
}

void catalog_cache_column(struct catalog_table *table, const struct catalog_column *column)
{
    struct cached_table *cached = CACHED(table);
    struct catalog_column copy = *column;
    struct str name = arena_copy(&cached->arena, str_of(column->name));
    copy.name = name.ptr;
    copy.not_null = column->not_null || column->role == COLUMN_TIME_INDEX;
    if (column->default_sql)
        copy.default_sql = arena_copy(&cached->arena, str_of(column->default_sql)).ptr;

    size_t *position = arena_alloc(&cached->arena, sizeof(*position));
    *position = table->column_count++;
    cached->columns =
        xgrow(cached->columns, &cached->column_capacity, table->column_count, sizeof(copy));
    cached->columns[*position] = copy;
    table->columns = cached->columns;
    struct name_key key;
    map_put(&cached->positions, fold_name(name, &key), position);
}

void catalog_uncache_table(struct catalog *catalog, struct catalog_table *table)
{
    struct cached_table *cached = CACHED(table);
    struct name_key key;
    map_remove(&catalog->tables, fold_name(str_of(table->name), &key));
    row_writer_release(&cached->writer);
    map_release(&cached->positions, NULL);
    arena_release(&cached->arena);
    free(cached->columns);
    free(cached);
}

static int load_columns(struct catalog *catalog, struct catalog_table *table, struct error *err)
{
    struct str sql = STATEMENT(&catalog->scratch, "builtin/catalog#load-columns",
                               SQL_ARGS_TABLE(catalog, table));
    sqlite3_stmt *rows = database_prepare(catalog->db, sql, err);
    int rc = -1;
    while (rows && (rc = database_step(rows, err)) > 0) {
        struct catalog_column column = {
            .name = database_text(rows, 0).ptr,
            .role = (enum column_role)sqlite3_column_int(rows, 2),
            .index = (enum column_index)sqlite3_column_int(rows, 3),
            .not_null = sqlite3_column_int(rows, 4) != 0,
            .default_sql = database_text(rows, 5).ptr,
        };
        const char *declaration = database_text(rows, 1).ptr;
        if (!column_type_from_declaration(declaration, &column.type, &column.decimal)) {
            rc = error_set_code(err, FAILURE_INTERNAL, "a column of '%s' has an unknown type",
                                table->name);
            break;
        }
        catalog_cache_column(table, &column);
    }
    sqlite3_finalize(rows);
    return rc;
}

static struct catalog_table *load_table(struct catalog *catalog, struct str name, struct error *err)
{
    struct str sql = STATEMENT(&catalog->scratch, "builtin/catalog#load-table",
                               SQL_ARG_TEXT("table_name", name));
    sqlite3_stmt *row = database_prepare(catalog->db, sql, err);
    int found = row ? database_step(row, err) : -1;
    struct catalog_table *table = NULL;
    if (found == 0)
        failure_no_table(err, arena_copy(&catalog->scratch, name).ptr);
    if (found > 0) {
        struct catalog_table description = {
            .name = database_text(row, 0).ptr,
            .merge = (enum merge_mode)sqlite3_column_int(row, 1),
            .is_metric = sqlite3_column_int(row, 2) != 0,
            .ttl_ms = sqlite3_column_int64(row, 3),
        };
        table = catalog_cache_table(catalog, &description);
    }
    sqlite3_finalize(row);
    if (table && load_columns(catalog, table, err) < 0) {
        catalog_uncache_table(catalog, table);
        return NULL;
    }
    return table;
}

struct catalog_table *catalog_find_table(struct catalog *catalog, struct str name,
                                         struct error *err)
{
    struct name_key key;
    struct cached_table *cached = map_get(&catalog->tables, fold_name(name, &key));
    return cached ? &cached->table : load_table(catalog, name, err);
}

int catalog_find_column(const struct catalog_table *table, struct str name)
{
    struct name_key key;
    const size_t *position = map_get(&CACHED(table)->positions, fold_name(name, &key));
    return position ? (int)*position : -1;
}

size_t catalog_time_column(const struct catalog_table *table)
{
    size_t position = 0;
    while (position < table->column_count && table->columns[position].role != COLUMN_TIME_INDEX)
        position++;
    assert(position < table->column_count);
    return position;
}

/* A table's indexes. The identity index starts with the time, so that it also serves ranges of
 * time and the TTL, and so that rows arriving in order land on the same few pages. */
#include "catalog_private.h"

static struct str column_object(struct catalog *catalog, const char *kind,
                                const struct catalog_table *table, size_t position)
{
    struct str name = arena_printf(&catalog->scratch, "_tma1_%s.%s.%s", kind, table->name,
                                   table->columns[position].name);
    return database_quote(&catalog->scratch, name);
}

struct str catalog_text_index(struct catalog *catalog, const struct catalog_table *table,
                              size_t position)
{
    return column_object(catalog, "text", table, position);
}

struct str catalog_identity_index(struct catalog *catalog, const struct catalog_table *table)
{
    struct str name = arena_printf(&catalog->scratch, "_tma1_identity.%s", table->name);
    return database_quote(&catalog->scratch, name);
}

static void list_column(struct catalog *catalog, struct buf *list,
                        const struct catalog_table *table, size_t position)
{
    if (list->len > 0)
        buf_add_cstr(list, ", ");
    buf_add_str(list, database_quote(&catalog->scratch, str_of(table->columns[position].name)));
}

/* Releases `columns`. */
static int create_index(struct catalog *catalog, const struct catalog_table *table,
                        struct str index, struct buf *columns, struct error *err)
{
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/index#create", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_FRAGMENT("index", index), SQL_ARG_FRAGMENT("columns", buf_str(columns)));
    buf_release(columns);
    return database_run(catalog->db, sql, err);
}

static int drop_index(struct catalog *catalog, struct str index, struct error *err)
{
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/index#drop", SQL_ARG_FRAGMENT("index", index));
    return database_run(catalog->db, sql, err);
}

static int run_on_text_index(struct catalog *catalog, const char *statement,
                             const struct catalog_table *table, size_t position, struct error *err)
{
    struct str sql =
        STATEMENT(&catalog->scratch, statement, SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_NAME(&catalog->scratch, "column", table->columns[position].name),
                  SQL_ARG_FRAGMENT("index", catalog_text_index(catalog, table, position)),
                  SQL_ARG_FRAGMENT("on_delete", column_object(catalog, "delete", table, position)),
                  SQL_ARG_FRAGMENT("on_update", column_object(catalog, "update", table, position)));
    return database_run(catalog->db, sql, err);
}

bool catalog_indexes_ending(const struct catalog_table *table, size_t position)
{
    for (size_t later = position + 1; later < table->column_count; later++) {
        if (table->columns[later].role == COLUMN_TAG)
            return false;
    }
    const struct catalog_column *column = &table->columns[position];
    return !table->is_metric && column->role == COLUMN_TAG && column->type == COLUMN_STRING &&
           str_ends(str_of(column->name), "_id");
}

struct str catalog_ending_of(struct arena *arena, struct str value)
{
    return STATEMENT(arena, "builtin/index#ending", SQL_ARG_FRAGMENT("value", value));
}

int catalog_create_identity_index(struct catalog *catalog, const struct catalog_table *table,
                                  struct error *err)
{
    struct buf columns = BUF_INIT;
    list_column(catalog, &columns, table, catalog_time_column(table));
    for (size_t i = 0; i < table->column_count && table->merge != MERGE_APPEND; i++) {
        if (catalog_indexes_ending(table, i)) {
            struct str name = database_quote(&catalog->scratch, str_of(table->columns[i].name));
            buf_printf(&columns, ", %s", catalog_ending_of(&catalog->scratch, name).ptr);
        } else if (table->columns[i].role == COLUMN_TAG) {
            list_column(catalog, &columns, table, i);
        }
    }
    return create_index(catalog, table, catalog_identity_index(catalog, table), &columns, err);
}

int catalog_drop_identity_index(struct catalog *catalog, const struct catalog_table *table,
                                struct error *err)
{
    return drop_index(catalog, catalog_identity_index(catalog, table), err);
}

int catalog_create_column_index(struct catalog *catalog, const struct catalog_table *table,
                                size_t position, struct error *err)
{
    if (table->columns[position].index == INDEX_NONE)
        return 0;
    if (table->columns[position].index == INDEX_FULLTEXT)
        return run_on_text_index(catalog, "builtin/index#create-text", table, position, err);
    struct buf columns = BUF_INIT;
    list_column(catalog, &columns, table, position);
    list_column(catalog, &columns, table, catalog_time_column(table));
    struct str index = column_object(catalog, "index", table, position);
    return create_index(catalog, table, index, &columns, err);
}

int catalog_drop_column_index(struct catalog *catalog, const struct catalog_table *table,
                              size_t position, struct error *err)
{
    if (table->columns[position].index == INDEX_NONE)
        return 0;
    if (table->columns[position].index == INDEX_FULLTEXT)
        return run_on_text_index(catalog, "builtin/index#drop-text", table, position, err);
    return drop_index(catalog, column_object(catalog, "index", table, position), err);
}

int catalog_create_indexes(struct catalog *catalog, const struct catalog_table *table,
                           struct error *err)
{
    int rc = catalog_create_identity_index(catalog, table, err);
    for (size_t i = 0; i < table->column_count && rc == 0; i++)
        rc = catalog_create_column_index(catalog, table, i, err);
    return rc;
}

int catalog_drop_indexes(struct catalog *catalog, const struct catalog_table *table,
                         struct error *err)
{
    int rc = catalog_drop_identity_index(catalog, table, err);
    for (size_t i = 0; i < table->column_count && rc == 0; i++)
        rc = catalog_drop_column_index(catalog, table, i, err);
    return rc;
}

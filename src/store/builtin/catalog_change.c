/* Creating, altering and dropping tables: each change is made to SQLite's schema, to the stored
 * description and to the cache. */
#include "catalog_private.h"

static int check_name(struct str name, struct error *err)
{
    if (catalog_name_is_valid(name))
        return 0;
    return error_set_code(err, FAILURE_ARGUMENT, "the name '%.*s' is empty, too long or reserved",
                          STR_ARG(name));
}

static int check_new_table(struct catalog *catalog, struct str name, struct error *err)
{
    if (check_name(name, err) < 0)
        return -1;
    struct error missing = {0};
    if (catalog_find_table(catalog, name, &missing))
        return error_set_code(err, FAILURE_TABLE_EXISTS,
                              "Table already exists: `greptime.public.%.*s`", STR_ARG(name));
    if (missing.code != FAILURE_NO_TABLE)
        return error_set_code(err, missing.code, "%s", missing.message);
    return 0;
}

static int check_index(const struct catalog_column *column, enum column_index index,
                       struct error *err)
{
    if (index != INDEX_FULLTEXT || column->type == COLUMN_STRING)
        return 0;
    return error_set_code(err, FAILURE_ARGUMENT, "a full-text index needs a string, not '%s'",
                          column->name);
}

static int check_new_column(const struct catalog_table *table, const struct catalog_column *column,
                            struct error *err)
{
    if (check_name(str_of(column->name), err) < 0)
        return -1;
    if (catalog_find_column(table, str_of(column->name)) >= 0)
        return error_set_code(err, FAILURE_COLUMN_EXISTS, "Column %s already exists in table %s",
                              column->name, table->name);
    if (table->column_count == CATALOG_MAX_COLUMNS)
        return error_set_code(err, FAILURE_ARGUMENT, "table '%s' may have at most %d columns",
                              table->name, CATALOG_MAX_COLUMNS);
    return check_index(column, column->index, err);
}

static struct str type_text(struct catalog *catalog, const struct catalog_column *column,
                            void (*add)(struct buf *, enum column_type, struct decimal_size))
{
    struct buf text = BUF_INIT;
    add(&text, column->type, column->decimal);
    return arena_take(&catalog->scratch, &text);
}

static struct str declaration(struct catalog *catalog, const struct catalog_column *column)
{
    return type_text(catalog, column, column_type_add_declaration);
}

static struct str definition(struct catalog *catalog, const struct catalog_table *table)
{
    struct buf columns = BUF_INIT;
    for (size_t i = 0; i < table->column_count; i++) {
        struct str name = database_quote(&catalog->scratch, str_of(table->columns[i].name));
        buf_printf(&columns, "%s%.*s %s", i > 0 ? ", " : "", STR_ARG(name),
                   declaration(catalog, &table->columns[i]).ptr);
    }
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/catalog#definition", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_FRAGMENT("columns", buf_str(&columns)));
    buf_release(&columns);
    return sql;
}

static int save_table(struct catalog *catalog, const struct catalog_table *table, struct error *err)
{
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/catalog#save-table", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_INT("merge_mode", table->merge),
                  SQL_ARG_INT("is_metric", table->is_metric), SQL_ARG_INT("ttl_ms", table->ttl_ms));
    return database_run(catalog->db, sql, err);
}

static int save_column(struct catalog *catalog, const struct catalog_table *table, size_t position,
                       struct error *err)
{
    const struct catalog_column *column = &table->columns[position];
    struct sql_arg default_sql = SQL_ARG_TEXT("default_sql", str_of(column->default_sql));
    if (!column->default_sql)
        default_sql.value.type = SQL_NULL;
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/catalog#save-column", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_INT("position", (int64_t)position),
                  SQL_ARG_TEXT("column_name", str_of(column->name)),
                  SQL_ARG_TEXT("declaration", declaration(catalog, column)),
                  SQL_ARG_INT("role", column->role), SQL_ARG_INT("index_kind", column->index),
                  SQL_ARG_INT("not_null", column->not_null), default_sql,
                  SQL_ARG_TEXT("type_name", type_text(catalog, column, column_type_add_name)),
                  SQL_ARG_TEXT("sql_type_name", str_of(column_type_facts(column->type)->sql_name)));
    return database_run(catalog->db, sql, err);
}

/* Altering a table makes SQLite reconnect every FTS5 table, which must not hold unwritten rows. */
static int start_change(struct catalog *catalog, struct catalog_table *table, struct error *err)
{
    row_writer_release(&CACHED(table)->writer);
    return database_run(catalog->db, sql_text("builtin/catalog#flush-text-indexes"), err);
}

static int run_on_table(struct catalog *catalog, const char *statement,
                        const struct catalog_table *table, struct error *err)
{
    struct str sql = STATEMENT(&catalog->scratch, statement, SQL_ARGS_TABLE(catalog, table));
    return database_run(catalog->db, sql, err);
}

static int run_on_column(struct catalog *catalog, const char *statement,
                         const struct catalog_table *table, size_t position, struct error *err)
{
    const struct catalog_column *column = &table->columns[position];
    struct str sql = STATEMENT(&catalog->scratch, statement, SQL_ARGS_TABLE(catalog, table),
                               SQL_ARG_NAME(&catalog->scratch, "column", column->name),
                               SQL_ARG_FRAGMENT("declaration", declaration(catalog, column)));
    return database_run(catalog->db, sql, err);
}

struct catalog_table *catalog_create_table(struct catalog *catalog,
                                           const struct catalog_table *description,
                                           struct error *err)
{
    if (check_new_table(catalog, str_of(description->name), err) < 0)
        return NULL;
    struct catalog_table *table = catalog_cache_table(catalog, description);
    for (size_t i = 0; i < description->column_count; i++) {
        if (check_new_column(table, &description->columns[i], err) < 0)
            return NULL;
        catalog_cache_column(table, &description->columns[i]);
        if (save_column(catalog, table, i, err) < 0)
            return NULL;
    }
    if (save_table(catalog, table, err) < 0 ||
        database_run(catalog->db, definition(catalog, table), err) < 0 ||
        catalog_create_indexes(catalog, table, err) < 0)
        return NULL;
    catalog->ttl_changed |= table->ttl_ms > 0;
    return table;
}

int catalog_add_column(struct catalog *catalog, struct catalog_table *table,
                       const struct catalog_column *column, struct error *err)
{
    if (check_new_column(table, column, err) < 0 || start_change(catalog, table, err) < 0)
        return -1;
    size_t position = table->column_count;
    catalog_cache_column(table, column);
    if (save_column(catalog, table, position, err) < 0 ||
        run_on_column(catalog, "builtin/catalog#add-column", table, position, err) < 0 ||
        catalog_create_column_index(catalog, table, position, err) < 0)
        return -1;
    bool extends_identity =
        table->columns[position].role == COLUMN_TAG && table->merge != MERGE_APPEND;
    if (extends_identity && (catalog_drop_identity_index(catalog, table, err) < 0 ||
                             catalog_create_identity_index(catalog, table, err) < 0))
        return -1;
    return (int)position;
}

static int redefine(struct catalog *catalog, const struct catalog_table *table, struct error *err)
{
    int64_t version;
    sqlite3 *db = catalog->db;
    if (database_read_int(db, sql_text("builtin/catalog#schema-version"), &version, err) < 0)
        return -1;
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/catalog#redefine", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_TEXT("definition", definition(catalog, table)),
                  SQL_ARG_INT("next_version", version + 1));
    int rc = database_run(db, sql, err);
    if (database_run(db, sql_text("builtin/catalog#reload-schema"), rc == 0 ? err : NULL) < 0)
        return -1;
    return rc;
}

static bool can_widen(const struct catalog_column *column, enum column_type type)
{
    bool is_integer = column->type >= COLUMN_INT8 && column->type <= COLUMN_UINT64;
    bool is_float = column->type == COLUMN_FLOAT32 || column->type == COLUMN_FLOAT64;
    return column->role == COLUMN_FIELD && (is_integer || is_float) &&
           (type == COLUMN_FLOAT64 || type == COLUMN_STRING);
}

int catalog_widen_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                         enum column_type type, struct error *err)
{
    struct catalog_column *column = &CACHED(table)->columns[position];
    if (column->type == type)
        return 0;
    if (!can_widen(column, type))
        return error_set_code(err, FAILURE_UNSUPPORTED,
                              "cannot change '%s' to %s: only a number outside the key can change, "
                              "to DOUBLE or STRING",
                              column->name, column_type_facts(type)->name);
    column->type = type;
    if (start_change(catalog, table, err) < 0 ||
        catalog_drop_column_index(catalog, table, position, err) < 0 ||
        save_column(catalog, table, position, err) < 0 || redefine(catalog, table, err) < 0)
        return -1;
    if (type == COLUMN_STRING &&
        run_on_column(catalog, "builtin/catalog#convert-to-text", table, position, err) < 0)
        return -1;
    return catalog_create_column_index(catalog, table, position, err);
}

int catalog_index_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                         enum column_index index, struct error *err)
{
    struct catalog_column *column = &CACHED(table)->columns[position];
    if (column->index == index)
        return 0;
    if (check_index(column, index, err) < 0 || start_change(catalog, table, err) < 0 ||
        catalog_drop_column_index(catalog, table, position, err) < 0)
        return -1;
    column->index = index;
    if (save_column(catalog, table, position, err) < 0)
        return -1;
    return catalog_create_column_index(catalog, table, position, err);
}

int catalog_drop_table(struct catalog *catalog, struct catalog_table *table, struct error *err)
{
    if (start_change(catalog, table, err) < 0 || catalog_drop_indexes(catalog, table, err) < 0 ||
        run_on_table(catalog, "builtin/catalog#drop-table", table, err) < 0)
        return -1;
    catalog_uncache_table(catalog, table);
    return 0;
}

int catalog_truncate_table(struct catalog *catalog, struct catalog_table *table, struct error *err)
{
    if (start_change(catalog, table, err) < 0 || catalog_drop_indexes(catalog, table, err) < 0 ||
        run_on_table(catalog, "builtin/catalog#empty-table", table, err) < 0)
        return -1;
    return catalog_create_indexes(catalog, table, err);
}

/* Indexes are named after their table, and are built again. */
int catalog_rename_table(struct catalog *catalog, struct catalog_table *table, struct str name,
                         struct error *err)
{
    struct str sql =
        STATEMENT(&catalog->scratch, "builtin/catalog#rename-table", SQL_ARGS_TABLE(catalog, table),
                  SQL_ARG_FRAGMENT("new_table", database_quote(&catalog->scratch, name)),
                  SQL_ARG_TEXT("new_name", name));
    if (check_new_table(catalog, name, err) < 0 || start_change(catalog, table, err) < 0 ||
        catalog_drop_indexes(catalog, table, err) < 0 || database_run(catalog->db, sql, err) < 0)
        return -1;
    catalog_uncache_table(catalog, table);
    struct catalog_table *renamed = catalog_find_table(catalog, name, err);
    return renamed ? catalog_create_indexes(catalog, renamed, err) : -1;
}

int catalog_set_ttl(struct catalog *catalog, struct catalog_table *table, int64_t ttl_ms,
                    struct error *err)
{
    catalog->ttl_changed = true;
    if (table) {
        table->ttl_ms = ttl_ms;
        return save_table(catalog, table, err);
    }
    struct str sql = STATEMENT(&catalog->scratch, "builtin/catalog#set-database-ttl",
                               SQL_ARG_INT("ttl_ms", ttl_ms));
    return database_run(catalog->db, sql, err);
}

bool catalog_take_ttl_change(struct catalog *catalog)
{
    bool changed = catalog->ttl_changed;
    catalog->ttl_changed = false;
    return changed;
}

/* Writing rows through statements that are prepared once for each table. */
#include "catalog_private.h"

#include <stdlib.h>

/* The parts of a table's statements that list its columns. */
struct column_lists {
    struct buf values;
    struct buf identity;
    struct buf fields;
};

void row_writer_release(struct row_writer *writer)
{
    sqlite3_finalize(writer->insert);
    sqlite3_finalize(writer->find);
    sqlite3_finalize(writer->update);
    for (size_t i = 0; i < writer->column_count; i++)
        sqlite3_finalize(writer->index_text[i]);
    free((void *)writer->index_text);
    *writer = (struct row_writer){0};
}

static void list_column(struct column_lists *lists, const struct catalog_table *table,
                        size_t position, struct arena *arena)
{
    struct str name = database_quote(arena, str_of(table->columns[position].name));
    size_t parameter = position + 1;
    buf_printf(&lists->values, "%s?%zu", position > 0 ? ", " : "", parameter);
    if (table->columns[position].role != COLUMN_FIELD) {
        buf_printf(&lists->identity, "%s%.*s IS ?%zu", lists->identity.len > 0 ? " AND " : "",
                   STR_ARG(name), parameter);
        if (catalog_indexes_ending(table, position))
            buf_printf(&lists->identity, " AND %s IS %s", catalog_ending_of(arena, name).ptr,
                       catalog_ending_of(arena, arena_printf(arena, "?%zu", parameter)).ptr);
        return;
    }
    buf_printf(&lists->fields, "%s%.*s = ", lists->fields.len > 0 ? ", " : "", STR_ARG(name));
    if (table->merge == MERGE_LAST_NON_NULL)
        buf_printf(&lists->fields, "coalesce(?%zu, %.*s)", parameter, STR_ARG(name));
    else
        buf_printf(&lists->fields, "?%zu", parameter);
}

static int prepare(struct catalog *catalog, const char *name, const struct sql_arg args[],
                   size_t count, sqlite3_stmt **statement, struct error *err)
{
    struct buf sql = BUF_INIT;
    sql_render(&sql, name, args, count);
    *statement = database_prepare(catalog->db, buf_str(&sql), err);
    buf_release(&sql);
    return *statement ? 0 : -1;
}

static int prepare_row_statements(struct catalog *catalog, const struct catalog_table *table,
                                  struct row_writer *writer, struct error *err)
{
    struct arena names = {0};
    struct column_lists lists = {0};
    for (size_t i = 0; i < table->column_count; i++)
        list_column(&lists, table, i, &names);
    const struct sql_arg args[] = {
        SQL_ARGS_TABLE(catalog, table),
        SQL_ARG_FRAGMENT("index", catalog_identity_index(catalog, table)),
        SQL_ARG_FRAGMENT("values", buf_str(&lists.values)),
        SQL_ARG_FRAGMENT("identity", buf_str(&lists.identity)),
        SQL_ARG_FRAGMENT("fields", buf_str(&lists.fields)),
        SQL_ARG_FRAGMENT("rowid", arena_printf(&names, "?%zu", table->column_count + 1)),
    };
    int rc = prepare(catalog, "builtin/row#insert", args, COUNT_OF(args), &writer->insert, err);
    if (rc == 0 && table->merge != MERGE_APPEND)
        rc = prepare(catalog, "builtin/row#find", args, COUNT_OF(args), &writer->find, err);
    if (rc == 0 && table->merge != MERGE_APPEND && lists.fields.len > 0)
        rc = prepare(catalog, "builtin/row#update", args, COUNT_OF(args), &writer->update, err);
    buf_release(&lists.values);
    buf_release(&lists.identity);
    buf_release(&lists.fields);
    arena_release(&names);
    return rc;
}

static int prepare_writer(struct catalog *catalog, const struct catalog_table *table,
                          struct row_writer *writer, struct error *err)
{
    writer->column_count = table->column_count;
    writer->index_text = (sqlite3_stmt **)xcalloc(table->column_count, sizeof(sqlite3_stmt *));
    int rc = prepare_row_statements(catalog, table, writer, err);
    for (size_t i = 0; i < table->column_count && rc == 0; i++) {
        if (table->columns[i].index != INDEX_FULLTEXT)
            continue;
        struct sql_arg index = SQL_ARG_FRAGMENT("index", catalog_text_index(catalog, table, i));
        rc = prepare(catalog, "builtin/row#index-text", &index, 1, &writer->index_text[i], err);
    }
    if (rc < 0)
        row_writer_release(writer);
    return rc;
}

/* Binds `cells` to the first parameters and takes one step. Returns 1 with `*rowid` set when
 * that gave a row, else 0 or -1. */
static int execute(sqlite3_stmt *statement, const struct cell cells[], size_t count, int64_t *rowid,
                   struct error *err)
{
    size_t parameters = (size_t)sqlite3_bind_parameter_count(statement);
    int rc = 0;
    for (size_t i = 0; i < count && i < parameters && rc == 0; i++) {
        if (cells[i].kind != CELL_NULL && cell_bind(statement, (int)i + 1, &cells[i]) != SQLITE_OK)
            rc = failure_from_sqlite(sqlite3_db_handle(statement), err);
    }
    if (rc == 0)
        rc = database_step(statement, err);
    if (rc > 0 && rowid)
        *rowid = sqlite3_column_int64(statement, 0);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return rc;
}

static int insert_row(struct catalog *catalog, struct row_writer *writer, const struct cell row[],
                      struct error *err)
{
    int rc = execute(writer->insert, row, writer->column_count, NULL, err);
    int64_t rowid = sqlite3_last_insert_rowid(catalog->db);
    for (size_t i = 0; i < writer->column_count && rc == 0; i++) {
        if (!writer->index_text[i] || row[i].kind == CELL_NULL)
            continue;
        const struct cell entry[] = {CELL_OF_INT(rowid), row[i]};
        rc = execute(writer->index_text[i], entry, COUNT_OF(entry), NULL, err);
    }
    return rc;
}

int catalog_write_row(struct catalog *catalog, struct catalog_table *table, const struct cell row[],
                      struct error *err)
{
    struct row_writer *writer = &CACHED(table)->writer;
    if (!writer->insert && prepare_writer(catalog, table, writer, err) < 0)
        return -1;
    int64_t rowid = 0;
    int found = writer->find ? execute(writer->find, row, table->column_count, &rowid, err) : 0;
    if (found < 0)
        return -1;
    if (!found)
        return insert_row(catalog, writer, row, err);
    if (!writer->update)
        return 0;
    sqlite3_bind_int64(writer->update, (int)table->column_count + 1, rowid);
    return execute(writer->update, row, table->column_count, NULL, err);
}

int catalog_fill_column(struct catalog *catalog, struct catalog_table *table, size_t position,
                        const struct cell *value, struct error *err)
{
    const struct sql_arg args[] = {
        SQL_ARGS_TABLE(catalog, table),
        SQL_ARG_NAME(&catalog->scratch, "column", table->columns[position].name),
    };
    sqlite3_stmt *statement;
    int rc = prepare(catalog, "builtin/row#fill-column", args, COUNT_OF(args), &statement, err);
    if (rc == 0)
        rc = execute(statement, value, 1, NULL, err);
    sqlite3_finalize(statement);
    return rc;
}

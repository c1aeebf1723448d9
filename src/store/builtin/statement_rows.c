/* INSERT and DELETE. Rows of literals go straight from the text to a prepared statement; any
 * other source of rows is run as a query, which sees the data as it was before the INSERT. */
#include "dialect.h"
#include "literal.h"
#include "statement.h"

#include <string.h>

struct insert {
    struct batch *batch;
    struct catalog_table *table;
    size_t *positions; /* in the table, of each value of a row */
    size_t count;
    struct literal *values;
    struct cell *row;   /* columns that are left out keep their defaults */
    struct arena arena; /* for one row */
};

static int take_column_list(struct insert *insert, bool given[], struct error *err)
{
    struct batch *batch = insert->batch;
    do {
        struct str name;
        if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
            return -1;
        int position = catalog_find_column(insert->table, name);
        if (position < 0)
            return error_set_code(err, FAILURE_ARGUMENT, "Cannot find column by name: %s",
                                  name.ptr);
        if (given[position])
            return error_set_code(err, FAILURE_ARGUMENT, "column '%s' is named twice", name.ptr);
        given[position] = true;
        insert->positions[insert->count++] = (size_t)position;
    } while (lexer_take(&batch->lexer, ","));
    return lexer_expect(&batch->lexer, ")", err);
}

static int take_columns(struct insert *insert, struct error *err)
{
    struct arena *arena = &insert->batch->arena;
    size_t total = insert->table->column_count;
    insert->positions = arena_alloc(arena, total * sizeof(*insert->positions));
    insert->values = arena_alloc(arena, total * sizeof(*insert->values));
    insert->row = arena_alloc(arena, total * sizeof(*insert->row));
    if (!lexer_take(&insert->batch->lexer, "(")) {
        for (; insert->count < total; insert->count++)
            insert->positions[insert->count] = insert->count;
        return 0;
    }
    bool *given = memset(arena_alloc(arena, total * sizeof(*given)), 0, total * sizeof(*given));
    int rc = take_column_list(insert, given, err);
    for (size_t i = 0; i < total && rc == 0; i++) {
        if (!given[i])
            rc = literal_default(&insert->table->columns[i], arena, &insert->row[i], err);
    }
    return rc;
}

static int write_values(struct insert *insert, size_t count, struct error *err)
{
    if (count != insert->count)
        return error_set_code(err, FAILURE_ARGUMENT, "a row has %zu values for %zu columns", count,
                              insert->count);
    for (size_t i = 0; i < count; i++) {
        size_t position = insert->positions[i];
        if (literal_convert(&insert->values[i], &insert->table->columns[position], &insert->arena,
                            &insert->row[position], err) < 0)
            return -1;
    }
    if (catalog_write_row(insert->batch->catalog, insert->table, insert->row, err) < 0)
        return -1;
    insert->batch->affected_rows++;
    arena_clear(&insert->arena);
    return 0;
}

static int insert_from_query(struct insert *insert, struct str query, struct error *err)
{
    struct batch *batch = insert->batch;
    struct str sql;
    if (dialect_translate(batch, query, &sql, err) < 0)
        return -1;
    sqlite3_stmt *rows = reader_prepare(batch->reader, sql, &batch->deadline, err);
    int rc = rows ? 0 : -1;
    while (rc == 0 && (rc = database_step(rows, err)) > 0) {
        size_t count = (size_t)sqlite3_column_count(rows);
        for (size_t i = 0; i < count && i < insert->count; i++)
            insert->values[i] = literal_from_result(rows, (int)i, &insert->arena);
        rc = write_values(insert, count, err);
    }
    sqlite3_finalize(rows);
    return rc;
}

/* Returns how many values the row has, or 0 when it is anything but a list of literals. */
static size_t take_literal_row(struct insert *insert, struct lexer *lexer)
{
    size_t count = 0;
    if (!lexer_take_mark(lexer, '('))
        return 0;
    do {
        struct literal value;
        if (!literal_take(lexer, &insert->arena, &value))
            return 0;
        if (count < insert->count)
            insert->values[count] = value;
        count++;
    } while (lexer_take_mark(lexer, ','));
    return lexer_take_mark(lexer, ')') ? count : 0;
}

static int insert_rows(struct insert *insert, struct error *err)
{
    struct batch *batch = insert->batch;
    struct lexer *lexer = &batch->lexer;
    if (lexer_at(lexer, "SELECT") || lexer_at(lexer, "WITH"))
        return insert_from_query(insert, lexer_remainder(lexer), err);
    if (lexer_expect(lexer, "VALUES", err) < 0)
        return -1;
    do {
        struct str rest = lexer_remainder(lexer);
        size_t count = take_literal_row(insert, lexer);
        if (count == 0) {
            struct str query = arena_printf(&batch->arena, "VALUES %.*s", STR_ARG(rest));
            return insert_from_query(insert, query, err);
        }
        if (write_values(insert, count, err) < 0)
            return -1;
    } while (lexer_take(lexer, ","));
    return lexer_expect_end(lexer, err);
}

int statement_insert(struct batch *batch, struct error *err)
{
    if (lexer_expect(&batch->lexer, "INTO", err) < 0)
        return -1;
    struct insert insert = {.batch = batch, .table = statement_take_table(batch, err)};
    if (!insert.table || take_columns(&insert, err) < 0)
        return -1;
    int rc = insert_rows(&insert, err);
    arena_release(&insert.arena);
    return rc;
}

static int delete_rows(struct batch *batch, bool heeds_append_mode, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    if (lexer_expect(lexer, "FROM", err) < 0)
        return -1;
    struct catalog_table *table = statement_take_table(batch, err);
    if (!table || (!lexer_at(lexer, "WHERE") && lexer_expect_end(lexer, err) < 0))
        return -1;
    if (heeds_append_mode && table->merge == MERGE_APPEND)
        return error_set_code(err, FAILURE_ARGUMENT, "DELETE is not allowed under append mode");
    struct str condition;
    if (dialect_translate(batch, lexer_remainder(lexer), &condition, err) < 0)
        return -1;
    struct str sql = STATEMENT(&batch->arena, "builtin/row#delete",
                               SQL_ARG_NAME(&batch->arena, "table", table->name),
                               SQL_ARG_FRAGMENT("condition", condition));
    sqlite3 *db = catalog_db(batch->catalog);
    sqlite3_stmt *statement = database_prepare(db, sql, err);
    int rc = statement ? database_step(statement, err) : -1;
    sqlite3_finalize(statement);
    batch->affected_rows = sqlite3_changes(db);
    return rc < 0 ? -1 : 0;
}

int statement_delete(struct batch *batch, struct error *err)
{
    return delete_rows(batch, true, err);
}

int statement_erase(struct batch *batch, struct error *err)
{
    return delete_rows(batch, false, err);
}

/* An agent's or editor's database. Changing a SQLite file at random would test SQLite, so the input
 * gives its rows: the heading of rig_read_file, and then, each after ROW_MARK, a table ("T", its
 * name and its columns) or a row of the last table ("R" and its values). CELL_MARK stands between
 * those, and a value starts with its type: "i", "t", "b", or anything else for NULL. */
#include "fuzz.h"
#include "rig.h"

#include <string.h>

#define ROW_MARK "\n%%"
#define CELL_MARK "\t%%"

static struct str take_until(struct str *rest, const char *mark)
{
    struct str piece = *rest;
    if (str_after(piece, mark, rest))
        return str_head(piece, piece.len - rest->len - strlen(mark));
    *rest = STR_EMPTY;
    return piece;
}

/* Returns the statement that inserts a row, or NULL. */
static sqlite3_stmt *create_table(sqlite3 *db, struct str cells)
{
    struct arena arena = {0};
    struct buf columns = BUF_INIT, values = BUF_INIT;
    struct str name = database_quote(&arena, take_until(&cells, CELL_MARK));
    for (const char *comma = ""; cells.len > 0; comma = ",") {
        buf_add_cstr(&columns, comma);
        buf_add_str(&columns, database_quote(&arena, take_until(&cells, CELL_MARK)));
        buf_printf(&values, "%s?", comma);
    }
    struct str create =
        arena_printf(&arena, "CREATE TABLE %.*s (%s)", STR_ARG(name), buf_cstr(&columns));
    struct str insert =
        arena_printf(&arena, "INSERT INTO %.*s VALUES (%s)", STR_ARG(name), buf_cstr(&values));
    sqlite3_stmt *statement =
        database_run(db, create, NULL) == 0 ? database_prepare(db, insert, NULL) : NULL;
    buf_release(&values);
    buf_release(&columns);
    arena_release(&arena);
    return statement;
}

static void insert_row(sqlite3_stmt *insert, struct str cells)
{
    for (int column = 1; cells.len > 0; column++) {
        struct str cell = take_until(&cells, CELL_MARK), value = str_skip(cell, 1);
        int64_t number;
        if (str_starts(cell, "i") && str_to_int(value, &number))
            sqlite3_bind_int64(insert, column, number);
        else if (str_starts(cell, "t"))
            sqlite3_bind_text(insert, column, value.ptr, (int)value.len, SQLITE_STATIC);
        else if (str_starts(cell, "b"))
            sqlite3_bind_blob(insert, column, value.ptr, (int)value.len, SQLITE_STATIC);
    }
    sqlite3_step(insert);
    sqlite3_reset(insert);
    sqlite3_clear_bindings(insert);
}

void fuzz_databases(struct str input)
{
    struct str heading = take_until(&input, ROW_MARK);
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    sqlite3_stmt *insert = NULL;
    while (input.len > 0) {
        struct str row = take_until(&input, ROW_MARK);
        if (str_starts(row, "T")) {
            sqlite3_finalize(insert);
            insert = create_table(db, str_skip(row, 1));
        } else if (insert) {
            insert_row(insert, str_skip(row, 1));
        }
    }
    sqlite3_finalize(insert);
    sqlite3_int64 size = 0;
    unsigned char *file = sqlite3_serialize(db, "main", &size, 0);
    if (file)
        rig_read_file(heading, (struct str){(const char *)file, (size_t)size});
    sqlite3_free(file);
    sqlite3_close(db);
}

#include "panel_catalogue.h"

#include "tma1/reports/filter.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

enum cell {
    CELL_TABLE,
    CELL_COLUMN,
    CELL_TYPE,
    CELL_ROLE,
    CELL_COUNT
};

void raw_tables_release(struct raw_tables *tables)
{
    map_release(&tables->columns, NULL);
    buf_release(&tables->wanted);
    arena_release(&tables->arena);
}

const struct raw_column *raw_tables_find(struct raw_tables *tables, struct str name)
{
    struct buf literal = BUF_INIT;
    sql_add_to_list(&literal, name);
    if (!str_contains(buf_str(&tables->wanted), buf_cstr(&literal)))
        sql_add_to_list(&tables->wanted, name);
    buf_release(&literal);
    return map_get(&tables->columns, name);
}

void raw_tables_add_query(struct buf *out, const struct raw_tables *tables, const char *database)
{
    if (tables->wanted.len == 0)
        return;
    SQL_RENDER(out, "panels/parts#catalogue", SQL_ARG_TEXT("database", str_of(database)),
               SQL_ARG_FRAGMENT("tables", buf_str(&tables->wanted)));
}

void raw_tables_read(struct raw_tables *tables, struct str body)
{
    struct span cells[CELL_COUNT];
    struct span_cursor rows = result_rows(body);
    while (result_next_row(&rows, cells, CELL_COUNT)) {
        struct raw_column *column = arena_alloc(&tables->arena, sizeof(*column));
        *column = (struct raw_column){
            .name = span_text(&tables->arena, cells[CELL_COLUMN]),
            .is_json = span_is(cells[CELL_TYPE], "json"),
            .is_label = span_is(cells[CELL_ROLE], "TAG"),
        };
        struct str table = span_text(&tables->arena, cells[CELL_TABLE]);
        column->next = map_put(&tables->columns, table, column);
    }
}

const struct raw_column *raw_column_named(const struct raw_column *columns, struct str name)
{
    while (columns && !str_equal(columns->name, name))
        columns = columns->next;
    return columns;
}

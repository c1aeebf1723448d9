#include "values.h"

#include "tma1/store/sql.h"

static void add_bytes(struct buf *out, struct span array)
{
    struct span_cursor bytes = span_elements(array);
    struct span element;
    int64_t byte;
    buf_add_cstr(out, "X'");
    while (span_next_element(&bytes, &element) && span_int(element, &byte))
        buf_printf(out, "%02x", (unsigned char)byte);
    buf_add_char(out, '\'');
}

static void add_value(struct buf *out, struct buf *text, struct str type, struct span cell)
{
    enum span_type kind = span_type(cell);
    double number;
    if (!span_given(cell)) {
        buf_add_cstr(out, "NULL");
    } else if (str_is(type, "varbinary")) {
        add_bytes(out, cell);
    } else if (str_starts(type, "Decimal") && str_to_double(span_raw(cell), &number)) {
        buf_add_str(out, span_raw(cell));
    } else if (kind == SPAN_STRING && !str_is(type, "json")) {
        buf_clear(text);
        span_add_text(text, cell, SIZE_MAX);
        sql_add_value(out, &(struct sql_value){SQL_TEXT, buf_str(text)});
    } else if (str_is(type, "json") || str_is(type, "string") || kind == SPAN_OBJECT ||
               kind == SPAN_ARRAY) {
        sql_add_value(out, &(struct sql_value){SQL_TEXT, span_source(cell)});
    } else {
        buf_add_str(out, span_source(cell));
    }
}

void values_add_row(struct buf *out, const struct shape *shape, const struct span cells[])
{
    struct buf text = BUF_INIT;
    for (size_t i = 0; i < shape->column_count; i++) {
        buf_add_char(out, i == 0 ? '(' : ',');
        add_value(out, &text, shape->columns[i].type, cells[i]);
    }
    buf_add_char(out, ')');
    buf_release(&text);
}

int values_insert(struct link *target, const struct shape *shape, struct str rows,
                  struct error *err)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "migrate/tables#insert", SQL_ARG_FRAGMENT("table", shape->quoted_name),
               SQL_ARG_FRAGMENT("names", buf_str(&shape->quoted_names)),
               SQL_ARG_FRAGMENT("rows", rows));
    return link_run(target, &sql, err);
}

#include "tma1/reports/query.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"
#include "tma1/store/result.h"

static void write_cell(struct writer *out, struct span cell, size_t max_chars)
{
    enum span_type type = span_type(cell);
    struct buf text = BUF_INIT;
    if (type == SPAN_ARRAY || type == SPAN_OBJECT)
        span_add_compact(&text, cell, SIZE_MAX);
    else
        span_add_text(&text, cell, SIZE_MAX);
    size_t kept = text_head(buf_str(&text), max_chars).len;
    if (kept < text.len) {
        buf_set_len(&text, kept);
        buf_add_cstr(&text, "…");
        write_text(out, NULL, buf_str(&text));
    } else {
        write_span(out, NULL, cell);
    }
    buf_release(&text);
}

void query_write_rows(struct writer *out, struct str body, int64_t row_limit, int64_t cell_chars)
{
    struct span column, row, cell;
    write_open(out, "columns", '[');
    for (struct span_cursor columns = result_columns(body); span_next_element(&columns, &column);)
        write_span(out, NULL, span_get(column, "name"));
    write_close(out, ']');
    struct span_cursor rows = result_rows(body);
    int64_t count = 0;
    write_open(out, "rows", '[');
    for (; count < row_limit && span_next_element(&rows, &row); count++) {
        write_open(out, NULL, '[');
        for (struct span_cursor cells = span_elements(row); span_next_element(&cells, &cell);)
            write_cell(out, cell, (size_t)cell_chars);
        write_close(out, ']');
    }
    write_close(out, ']');
    write_int(out, "row_count", count);
    write_bool(out, "truncated", span_next_element(&rows, &row));
}

bool query_write_cut_reply(struct writer *out, struct str body, int64_t row_limit)
{
    struct span root, item;
    struct span_cursor rows = result_rows(body), ahead = rows;
    for (int64_t count = 0; count <= row_limit; count++) {
        if (!span_next_element(&ahead, &item))
            return false;
    }
    write_open(out, NULL, '{');
    write_open(out, "output", '[');
    write_open(out, NULL, '{');
    write_open(out, "records", '{');
    write_open(out, "schema", '{');
    write_open(out, "column_schemas", '[');
    for (struct span_cursor columns = result_columns(body); span_next_element(&columns, &item);)
        write_span(out, NULL, item);
    write_close(out, ']');
    write_close(out, '}');
    write_open(out, "rows", '[');
    for (int64_t count = 0; count < row_limit && span_next_element(&rows, &item); count++)
        write_span(out, NULL, item);
    write_close(out, ']');
    write_int(out, "total_rows", row_limit);
    write_close(out, '}');
    write_close(out, '}');
    write_close(out, ']');
    (void)span_parse(body, &root, NULL);
    write_span(out, "execution_time_ms", span_get(root, "execution_time_ms"));
    write_bool(out, "truncated", true);
    write_close(out, '}');
    return true;
}

const char *query_dialect(struct str engine)
{
    if (str_is(engine, "builtin"))
        return "The engine is SQLite (tma1's built-in store). Filter time as ts > now() - INTERVAL "
               "'1 day'; elsewhere ts is a number of milliseconds, with no date_bin or '::'.";
    if (str_is(engine, "greptime"))
        return "The engine is GreptimeDB (DataFusion SQL). Filter time as ts > now() - INTERVAL "
               "'1 day'. Quote names that are keywords: \"role\", \"user\", \"status\".";
    return "The engine is GreptimeDB or SQLite. Filter time as ts > now() - INTERVAL '1 day'.";
}

void query_add_hints(struct buf *out, struct str sql, struct str columns_body)
{
    struct buf lower = BUF_INIT, tables = BUF_INIT;
    words_add_lower(&lower, sql);
    struct str table = STR_EMPTY;
    bool is_named = false;
    struct span cells[2];
    for (struct span_cursor rows = result_rows(columns_body); result_next_row(&rows, cells, 2);) {
        bool is_new = !str_equal(span_raw(cells[0]), table);
        if (is_new) {
            table = span_raw(cells[0]);
            is_named = words_hold_term(buf_str(&lower), table);
            buf_printf(&tables, "%s%.*s", tables.len > 0 ? ", " : "\nTables: ", STR_ARG(table));
        }
        if (is_named && is_new)
            buf_printf(out, "\nColumns of %.*s: ", STR_ARG(table));
        if (is_named)
            buf_printf(out, "%s%.*s", is_new ? "" : ", ", STR_ARG(span_raw(cells[1])));
    }
    buf_add_str(out, buf_str(&tables));
    buf_release(&tables);
    buf_release(&lower);
}

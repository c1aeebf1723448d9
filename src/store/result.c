#include "tma1/store/result.h"

static struct span records_of(struct str body)
{
    struct span root = {0}, output = {0};
    if (span_parse(body, &root, NULL) == 0) {
        struct span_cursor outputs = span_elements(span_get(root, "output"));
        span_next_element(&outputs, &output);
    }
    return span_get(output, "records");
}

struct span_cursor result_columns(struct str body)
{
    return span_elements(span_get(span_get(records_of(body), "schema"), "column_schemas"));
}

struct span_cursor result_rows(struct str body)
{
    return span_elements(span_get(records_of(body), "rows"));
}

bool result_next_row(struct span_cursor *rows, struct span cells[], size_t count)
{
    struct span row;
    if (!span_next_element(rows, &row))
        return false;
    struct span_cursor cursor = span_elements(row);
    for (size_t i = 0; i < count; i++) {
        if (!span_next_element(&cursor, &cells[i]))
            cells[i] = (struct span){0};
    }
    return true;
}

void result_write_objects(struct writer *out, const char *name, struct str body)
{
    const struct span_cursor all_columns = result_columns(body);
    struct buf column_name = BUF_INIT;
    struct span row, column, cell;
    write_open(out, name, '[');
    for (struct span_cursor rows = result_rows(body); span_next_element(&rows, &row);) {
        struct span_cursor columns = all_columns, cells = span_elements(row);
        write_open(out, NULL, '{');
        while (span_next_element(&columns, &column) && span_next_element(&cells, &cell)) {
            buf_clear(&column_name);
            span_add_text(&column_name, span_get(column, "name"), SIZE_MAX);
            write_span(out, buf_cstr(&column_name), cell);
        }
        write_close(out, '}');
    }
    write_close(out, ']');
    buf_release(&column_name);
}

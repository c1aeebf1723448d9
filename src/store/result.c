#include "tma1/store/result.h"

#include <stdlib.h>

static struct span_cursor enter_member(struct span_cursor members, const char *wanted,
                                       enum span_type type)
{
    struct span name, value;
    while (span_next_element(&members, &name) && !span_is(name, wanted))
        span_next_element(&members, &value);
    return span_enter(members, type);
}

static struct span_cursor records_of(struct str body)
{
    struct span root;
    (void)span_parse(body, &root, NULL);
    struct span_cursor outputs = enter_member(span_members(root), "output", SPAN_ARRAY);
    return enter_member(span_enter(outputs, SPAN_OBJECT), "records", SPAN_OBJECT);
}

static struct span_cursor columns_of(struct span_cursor records)
{
    return enter_member(enter_member(records, "schema", SPAN_OBJECT), "column_schemas", SPAN_ARRAY);
}

struct span_cursor result_columns(struct str body)
{
    return columns_of(records_of(body));
}

struct span_cursor result_rows(struct str body)
{
    return enter_member(records_of(body), "rows", SPAN_ARRAY);
}

bool result_next_row(struct span_cursor *rows, struct span cells[], size_t count)
{
    return span_next_array(rows, cells, count);
}

void result_write_objects(struct writer *out, const char *name, struct str body)
{
    struct span_cursor records = records_of(body);
    struct arena arena = {0};
    struct str *names = NULL;
    size_t count = 0, capacity = 0;
    struct span column;
    for (struct span_cursor columns = columns_of(records); span_next_element(&columns, &column);) {
        names = xgrow(names, &capacity, count + 1, sizeof(*names));
        names[count++] = span_text(&arena, span_get(column, "name"));
    }
    struct span *cells = arena_alloc(&arena, count * sizeof(*cells));
    write_open(out, name, '[');
    for (struct span_cursor rows = enter_member(records, "rows", SPAN_ARRAY);
         result_next_row(&rows, cells, count);) {
        write_open(out, NULL, '{');
        for (size_t i = 0; i < count && cells[i].ptr; i++)
            write_span(out, names[i].ptr, cells[i]);
        write_close(out, '}');
    }
    write_close(out, ']');
    free(names);
    arena_release(&arena);
}

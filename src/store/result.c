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

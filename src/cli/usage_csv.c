#include "tma1/cli/usage_print.h"

#include "tma1/cli/csv.h"
#include "tma1/reports/usage.h"

/* Each key, the project's root and the labels. */
#define MAX_TEXT_FIELDS (USAGE_KEY_COUNT + 1 + USAGE_LABEL_COUNT)

static size_t list_text_fields(const struct usage_query *query, const char *names[])
{
    size_t count = 0;
    for (size_t i = 0; i < query->by_count; i++) {
        names[count++] = usage_key_names[query->by[i]];
        if (query->by[i] == USAGE_PROJECT)
            names[count++] = "project_root";
        for (size_t label = 0; label < USAGE_LABEL_COUNT; label++) {
            if (usage_labels[label].key == query->by[i])
                names[count++] = usage_labels[label].name;
        }
    }
    return count;
}

void usage_print_csv(struct buf *out, const struct usage_query *query, struct span report)
{
    struct csv csv = {.out = out};
    const char *text_fields[MAX_TEXT_FIELDS];
    size_t text_count = list_text_fields(query, text_fields);
    for (size_t i = 0; i < text_count; i++)
        csv_add_text(&csv, str_of(text_fields[i]));
    for (size_t i = 0; i <= USAGE_UNPRICED_CALLS; i++)
        csv_add_text(&csv, str_of(usage_measure_names[i]));
    csv_end_row(&csv);

    struct buf text = BUF_INIT;
    struct span_cursor rows = span_elements(span_get(report, "rows"));
    struct span row;
    while (span_next_element(&rows, &row)) {
        for (size_t i = 0; i < text_count; i++) {
            buf_clear(&text);
            span_add_text(&text, span_get(row, text_fields[i]), SIZE_MAX);
            csv_add_text(&csv, buf_str(&text));
        }
        for (size_t i = 0; i <= USAGE_UNPRICED_CALLS; i++) {
            struct span value = span_get(row, usage_measure_names[i]);
            csv_add_number(&csv, span_type(value) == SPAN_NUMBER ? span_source(value) : STR_EMPTY);
        }
        csv_end_row(&csv);
    }
    buf_release(&text);
}

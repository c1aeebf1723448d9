#include "usage_rows.h"

#include "tma1/base/order.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

const char *const usage_measure_names[USAGE_MEASURE_COUNT] = {
    [USAGE_CALLS] = "calls",
    [USAGE_INPUT] = "input",
    [USAGE_OUTPUT] = "output",
    [USAGE_REASONING] = "reasoning",
    [USAGE_CACHE_READ] = "cache_read",
    [USAGE_CACHE_WRITE] = "cache_write",
    [USAGE_COST] = "cost_usd",
    [USAGE_UNPRICED_CALLS] = "unpriced_calls",
    [USAGE_UNCOUNTED_CALLS] = "uncounted_calls",
};

const struct usage_labelling usage_labels[USAGE_LABEL_COUNT] = {
    [USAGE_TITLE] = {USAGE_SESSION, "title"},
    [USAGE_SUBAGENT_TYPE] = {USAGE_SUBAGENT, "subagent_type"},
    [USAGE_SUBAGENT_TASK] = {USAGE_SUBAGENT, "subagent_task"},
};

/* Earliest first, then dearest first, then by key. */
static int compare_rows(const void *left, const void *right)
{
    const struct usage_row *a = *(struct usage_row *const *)left;
    const struct usage_row *b = *(struct usage_row *const *)right;
    int order = 0;
    for (size_t i = 0; i < a->cell_count && order == 0; i++)
        order = compare_numbers(a->cells[i].position, b->cells[i].position);
    if (order == 0)
        order = compare_numbers(b->measures[USAGE_COST], a->measures[USAGE_COST]);
    for (size_t i = 0; i < a->cell_count && order == 0; i++)
        order = str_compare(a->cells[i].text, b->cells[i].text);
    return order;
}

static void add_name(struct buf *out, const char *name)
{
    buf_add_char(out, '"');
    buf_add_cstr(out, name);
    buf_add_cstr(out, "\":");
}

static void add_text_member(struct buf *out, const char *name, struct str text)
{
    add_name(out, name);
    json_add_string(out, text);
    buf_add_char(out, ',');
}

static void add_cost(struct buf *out, const int64_t measures[])
{
    int64_t unpriced = measures[USAGE_UNPRICED_CALLS];
    if (measures[USAGE_COST] == 0 && unpriced > 0 && unpriced >= measures[USAGE_CALLS]) {
        buf_add_cstr(out, "null");
        return;
    }
    sql_add_value(out, &(struct sql_value){.type = SQL_MONEY, .number = measures[USAGE_COST]});
    while (str_ends(buf_str(out), "0"))
        buf_set_len(out, out->len - 1);
    if (str_ends(buf_str(out), "."))
        buf_set_len(out, out->len - 1);
}

void usage_add_measures(struct buf *out, const int64_t measures[])
{
    int64_t uncounted = measures[USAGE_UNCOUNTED_CALLS];
    bool lacks_counts = uncounted > 0 && uncounted >= measures[USAGE_CALLS];
    for (size_t i = 0; i < USAGE_MEASURE_COUNT; i++) {
        if (i == USAGE_UNCOUNTED_CALLS && uncounted <= 0)
            continue;
        if (i > 0)
            buf_add_char(out, ',');
        add_name(out, usage_measure_names[i]);
        if (i == USAGE_COST)
            add_cost(out, measures);
        else if (lacks_counts && measures[i] == 0 && i < USAGE_COST)
            buf_add_cstr(out, "null");
        else
            buf_add_int(out, measures[i]);
    }
}

static void add_row(struct buf *out, const struct usage_rows *rows, const struct usage_row *row)
{
    buf_add_char(out, '{');
    for (size_t i = 0; i < row->cell_count; i++) {
        enum usage_key key = rows->query->by[i];
        add_text_member(out, usage_key_names[key], row->cells[i].text);
        if (key == USAGE_PROJECT)
            add_text_member(out, "project_root", row->project_root);
        for (size_t label = 0; label < USAGE_LABEL_COUNT; label++) {
            if (usage_labels[label].key == key)
                add_text_member(out, usage_labels[label].name,
                                str_of(map_get(&rows->labels[label], row->cells[i].text)));
        }
    }
    usage_add_measures(out, row->measures);
    buf_add_char(out, '}');
}

static void add_root(struct str root, void *out)
{
    if (!str_ends(buf_str(out), "["))
        buf_add_char(out, ',');
    json_add_string(out, root);
}

/* A name or path can select other roots than the one that was meant, so the report says which. */
static void add_selected_roots(struct buf *out, const struct usage_rows *rows)
{
    buf_add_cstr(out, "\"project_roots\":[");
    projects_select(rows->projects, buf_str(&rows->query->filter.project), add_root, out);
    buf_add_cstr(out, "],");
}

void usage_rows_write(struct usage_rows *rows, struct buf *out)
{
    if (rows->count > 0)
        qsort((void *)rows->items, rows->count, sizeof(struct usage_row *), compare_rows);
    buf_add_char(out, '{');
    add_text_member(out, "timezone", str_of(zone_name(rows->query->zone)));
    if (rows->query->filter.project.len > 0)
        add_selected_roots(out, rows);
    buf_add_cstr(out, "\"rows\":[");
    for (size_t i = 0; i < rows->count; i++) {
        buf_add_cstr(out, i > 0 ? ",\n" : "\n");
        add_row(out, rows, rows->items[i]);
    }
    buf_add_cstr(out, "],\n\"total\":{");
    usage_add_measures(out, rows->total);
    buf_printf(out, "},\n\"unpriced_models\":[%s]}\n", buf_cstr(&rows->unpriced_models));
}

#include "usage_rows.h"

#include "tma1/reports/calendar.h"

#include <stdlib.h>
#include <string.h>

/* Far enough from the ends of int64_t that no date arithmetic can overflow. */
#define INSTANT_MAX (INT64_MAX / 4096)

void usage_rows_release(struct usage_rows *rows)
{
    free((void *)rows->items);
    map_release(&rows->by_identity, NULL);
    for (size_t i = 0; i < USAGE_LABEL_COUNT; i++)
        map_release(&rows->labels[i], free);
    buf_release(&rows->unpriced_models);
    arena_release(&rows->arena);
}

/* Appends the name of the hour, day, week or month that holds `ms`, and returns its position. */
static int64_t add_period(struct buf *out, enum usage_key key, const struct zone *zone, int64_t ms)
{
    int64_t offset = zone_offset(zone, ms);
    int64_t day = calendar_day_of(ms + offset);
    if (key == USAGE_MONTH) {
        struct date date = calendar_date(day);
        buf_printf(out, "%04d-%02d", date.year, date.month);
        return day - date.day;
    }
    if (key == USAGE_WEEK)
        day -= (calendar_weekday(day) + 6) % 7;
    calendar_add_date(out, day);
    if (key != USAGE_HOUR)
        return day;
    int64_t local_hour = calendar_floor(ms + offset, MS_PER_HOUR);
    buf_printf(out, "T%02d:00", (int)((local_hour - day * MS_PER_DAY) / MS_PER_HOUR));
    calendar_add_offset(out, offset);
    return local_hour - offset;
}

/* `identity` is the text of each key, each followed by a NUL. */
static struct usage_row *new_row(struct usage_rows *rows, struct str identity,
                                 const int64_t positions[])
{
    const struct usage_query *query = rows->query;
    struct usage_row *row =
        arena_alloc(&rows->arena, sizeof(*row) + query->by_count * sizeof(row->cells[0]));
    memset(row, 0, sizeof(*row));
    row->cell_count = query->by_count;
    struct str texts = arena_copy(&rows->arena, identity);
    for (size_t i = 0; i < query->by_count; i++) {
        struct usage_cell *cell = &row->cells[i];
        cell->position = positions[i];
        str_split(&texts, '\0', &cell->text);
        if (query->by[i] == USAGE_SESSION)
            row->session_id = cell->text;
        if (query->by[i] == USAGE_PROJECT) {
            row->project_root = cell->text;
            cell->text = projects_name(rows->projects, row->project_root);
        }
    }
    map_put(&rows->by_identity, identity, row);
    rows->items = (struct usage_row **)xgrow((void *)rows->items, &rows->capacity, rows->count + 1,
                                             sizeof(struct usage_row *));
    rows->items[rows->count++] = row;
    return row;
}

static bool read_keys(const struct usage_query *query, struct span_cursor *columns,
                      struct buf *identity, int64_t positions[])
{
    struct span value;
    int64_t ms = 0;
    if (usage_query_groups_by_time(query) &&
        !(span_next_element(columns, &value) && span_int(value, &ms)))
        return false;
    if (ms < -INSTANT_MAX || ms > INSTANT_MAX)
        return false;
    for (size_t i = 0; i < query->by_count; i++) {
        if (usage_key_is_time(query->by[i]))
            positions[i] = add_period(identity, query->by[i], query->zone, ms);
        else if (span_next_element(columns, &value))
            span_add_text(identity, value, SIZE_MAX);
        else
            return false;
        buf_add_char(identity, '\0');
    }
    return true;
}

static void add_measures(int64_t sums[], const int64_t measures[])
{
    for (size_t i = 0; i < USAGE_MEASURE_COUNT; i++) {
        if (__builtin_add_overflow(sums[i], measures[i], &sums[i]))
            sums[i] = measures[i] < 0 ? INT64_MIN : INT64_MAX;
    }
}

bool usage_rows_add_sums(struct usage_rows *rows, struct span columns)
{
    struct span_cursor cursor = span_elements(columns);
    int64_t measures[USAGE_MEASURE_COUNT] = {0};
    bool used = false;
    for (size_t i = 0; i < USAGE_MEASURE_COUNT; i++) {
        struct span value;
        if (!span_next_element(&cursor, &value) ||
            (span_given(value) && !span_int(value, &measures[i])))
            return false;
        used = used || measures[i] != 0;
    }
    /* Calls that failed, or that a correction moved elsewhere, leave nothing to show. */
    if (!used)
        return true;

    struct buf identity = BUF_INIT;
    int64_t positions[USAGE_KEY_COUNT] = {0};
    bool readable = read_keys(rows->query, &cursor, &identity, positions);
    if (readable) {
        struct usage_row *row = map_get(&rows->by_identity, buf_str(&identity));
        if (!row)
            row = new_row(rows, buf_str(&identity), positions);
        add_measures(row->measures, measures);
        add_measures(rows->total, measures);
    }
    buf_release(&identity);
    return readable;
}

bool usage_rows_add_label(struct usage_rows *rows, enum usage_label label, struct span columns)
{
    struct span_cursor cursor = span_elements(columns);
    struct span id_value, text_value;
    if (!span_next_element(&cursor, &id_value) || !span_next_element(&cursor, &text_value))
        return false;
    struct buf id = BUF_INIT, text = BUF_INIT;
    span_add_text(&id, id_value, SIZE_MAX);
    span_add_text(&text, text_value, SIZE_MAX);
    struct str shown = buf_str(&text), rest = str_trim(shown);
    if (label == USAGE_SUBAGENT_TASK && str_split(&rest, '\n', &shown))
        shown = str_trim(shown);
    free(map_put(&rows->labels[label], buf_str(&id), xasprintf("%.*s", STR_ARG(shown))));
    buf_release(&id);
    buf_release(&text);
    return true;
}

bool usage_rows_add_unpriced_model(struct usage_rows *rows, struct span columns)
{
    struct span_cursor cursor = span_elements(columns);
    struct span value;
    if (!span_next_element(&cursor, &value))
        return false;
    struct buf model = BUF_INIT;
    span_add_text(&model, value, SIZE_MAX);
    if (rows->unpriced_models.len > 0)
        buf_add_char(&rows->unpriced_models, ',');
    json_add_string(&rows->unpriced_models, buf_str(&model));
    buf_release(&model);
    return true;
}

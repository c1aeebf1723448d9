#include "tma1/reports/blocks.h"

#include "tma1/base/map.h"
#include "tma1/base/order.h"
#include "tma1/reports/calendar.h"
#include "tma1/store/result.h"

#include <stdlib.h>
#include <string.h>

/* An agent that reports the seconds left gives a slightly different reset time with each call. */
#define SAME_RESET_MS (5 * MS_PER_MINUTE)
#define LONGEST_MINUTES (INT64_C(366) * 24 * 60)

/* One call, or the calls of a quarter hour that lies wholly inside or outside every window. */
struct spend {
    struct str agent_source;
    int64_t at_ms;
    int64_t sums[BLOCK_MEASURES];
};

struct spends {
    struct spend *items;
    size_t count;
    size_t capacity;
};

static int compare_series(const struct limit_window *a, const struct limit_window *b)
{
    int order = str_compare(a->agent_source, b->agent_source);
    if (order == 0)
        order = compare_numbers(a->minutes, b->minutes);
    return order != 0 ? order : str_compare(a->name, b->name);
}

static int compare_reports(const void *left, const void *right)
{
    const struct limit_window *a = left, *b = right;
    int order = compare_series(a, b);
    return order != 0 ? order : compare_numbers(a->end_ms, b->end_ms);
}

static int compare_spends(const void *left, const void *right)
{
    const struct spend *a = left, *b = right;
    int order = str_compare(a->agent_source, b->agent_source);
    return order != 0 ? order : compare_numbers(a->at_ms, b->at_ms);
}

static void add_window(struct blocks *blocks, struct limit_window window)
{
    blocks->windows = xgrow(blocks->windows, &blocks->capacity, blocks->count + 1, sizeof(window));
    blocks->windows[blocks->count++] = window;
}

/* Older releases of Codex say 299 and 10079. */
static int64_t nominal_minutes(int64_t minutes)
{
    return minutes == FIVE_HOURS_MINUTES - 1 || minutes == WEEK_MINUTES - 1 ? minutes + 1 : minutes;
}

/* Use only grows within a window, so a lower figure is an idle session's old one. */
static void merge_report(struct limit_window *window, const struct limit_window *report)
{
    double most =
        report->used_percent > window->used_percent ? report->used_percent : window->used_percent;
    if (report->reported_ms > window->reported_ms)
        *window = *report;
    window->used_percent = most;
}

static void join_reports(struct blocks *blocks)
{
    struct limit_window *windows = blocks->windows;
    qsort(windows, blocks->count, sizeof(*windows), compare_reports);
    size_t kept = 1;
    for (size_t i = 1; i < blocks->count; i++) {
        struct limit_window *last = &windows[kept - 1];
        if (compare_series(last, &windows[i]) == 0 &&
            windows[i].end_ms - last->end_ms <= SAME_RESET_MS)
            merge_report(last, &windows[i]);
        else
            windows[kept++] = windows[i];
    }
    blocks->count = kept;
    for (size_t i = 1; i < kept; i++) {
        struct limit_window *before = &windows[i - 1];
        if (compare_series(before, &windows[i]) == 0 && before->end_ms > windows[i].start_ms)
            before->end_ms = windows[i].start_ms;
    }
}

void blocks_add_reports(struct blocks *blocks, struct str reports)
{
    enum {
        AGENT,
        NAME,
        MINUTES,
        RESETS,
        USED,
        REPORTED,
        PLAN,
        CELLS
    };
    struct span cells[CELLS];
    for (struct span_cursor rows = result_rows(reports); result_next_row(&rows, cells, CELLS);) {
        struct limit_window window = {
            .agent_source = span_text(blocks->arena, cells[AGENT]),
            .minutes = nominal_minutes(span_int_or(cells[MINUTES], 0)),
            .end_ms = span_int_or(cells[RESETS], 0),
            .name = span_text(blocks->arena, cells[NAME]),
            .plan = span_text(blocks->arena, cells[PLAN]),
            .reported_ms = span_int_or(cells[REPORTED], 0),
        };
        if (window.minutes > LONGEST_MINUTES || window.end_ms <= 0 || window.name.len == 0 ||
            !span_double(cells[USED], &window.used_percent))
            continue;
        window.start_ms = window.end_ms - window.minutes * MS_PER_MINUTE;
        if (window.start_ms <= window.reported_ms + SAME_RESET_MS)
            add_window(blocks, window);
    }
    if (blocks->count > 0)
        join_reports(blocks);
}

/* The keys are the numbers of the quarter hours. */
static struct map cut_quarters(const struct blocks *blocks)
{
    struct map cut = {0};
    int64_t quarter = blocks->now_ms / BLOCK_QUARTER_MS;
    map_put(&cut, STR_BYTES_OF(quarter), blocks->arena);
    for (size_t i = 0; i < blocks->count; i++) {
        const int64_t edges[] = {blocks->windows[i].start_ms, blocks->windows[i].end_ms};
        for (size_t j = 0; j < COUNT_OF(edges); j++) {
            quarter = edges[j] / BLOCK_QUARTER_MS;
            if (edges[j] % BLOCK_QUARTER_MS != 0 && edges[j] < blocks->now_ms)
                map_put(&cut, STR_BYTES_OF(quarter), blocks->arena);
        }
    }
    return cut;
}

int64_t blocks_add_cut_quarters(const struct blocks *blocks, struct buf *list)
{
    struct map cut = cut_quarters(blocks);
    int64_t earliest = INT64_MAX, quarter;
    struct str key;
    for (size_t at = 0; map_next(&cut, &at, &key);) {
        memcpy(&quarter, key.ptr, sizeof(quarter));
        buf_add_cstr(list, list->len > 0 ? ", " : "");
        buf_add_int(list, quarter);
        earliest = quarter < earliest ? quarter : earliest;
    }
    map_release(&cut, NULL);
    return earliest * BLOCK_QUARTER_MS;
}

static void read_spends(struct spends *spends, struct str body, const struct map *left_out)
{
    enum {
        AGENT,
        AT,
        SUMS,
        CELLS = SUMS + BLOCK_MEASURES
    };
    struct span cells[CELLS];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELLS);) {
        struct spend spend = {span_raw(cells[AGENT]), span_int_or(cells[AT], 0)};
        int64_t quarter = spend.at_ms / BLOCK_QUARTER_MS;
        if (map_get(left_out, STR_BYTES_OF(quarter)))
            continue;
        for (size_t i = 0; i < BLOCK_MEASURES; i++)
            spend.sums[i] = span_int_or(cells[SUMS + i], 0);
        spends->items = xgrow(spends->items, &spends->capacity, spends->count + 1, sizeof(spend));
        spends->items[spends->count++] = spend;
    }
}

/* The estimate that a call opens: from its UTC hour, and clear of the windows of that length.
 * Returns false when it lies in one of them. Either way `end_ms` is where to look again. */
static bool estimate(const struct blocks *blocks, const struct spend *spend, int64_t minutes,
                     struct limit_window *out)
{
    *out = (struct limit_window){.minutes = minutes,
                                 .start_ms = calendar_floor(spend->at_ms, MS_PER_HOUR)};
    int64_t next_start_ms = INT64_MAX;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct limit_window *other = &blocks->windows[i];
        if (other->minutes != minutes || !str_equal(other->agent_source, spend->agent_source))
            continue;
        if (other->start_ms > spend->at_ms) {
            next_start_ms = other->start_ms < next_start_ms ? other->start_ms : next_start_ms;
        } else if (other->end_ms > spend->at_ms) {
            out->end_ms = other->end_ms;
            return false;
        } else if (other->end_ms > out->start_ms) {
            out->start_ms = other->end_ms;
        }
    }
    /* Counted from the hour, so that its end cuts no quarter hour. */
    out->end_ms = calendar_floor(spend->at_ms, MS_PER_HOUR) + minutes * MS_PER_MINUTE;
    out->end_ms = next_start_ms < out->end_ms ? next_start_ms : out->end_ms;
    out->agent_source = arena_copy(blocks->arena, spend->agent_source);
    return true;
}

static void add_estimates(struct blocks *blocks, const struct spends *spends, int64_t minutes)
{
    struct limit_window window = {0};
    for (size_t i = 0; i < spends->count; i++) {
        const struct spend *spend = &spends->items[i];
        bool is_covered = i > 0 && str_equal(spend->agent_source, spend[-1].agent_source) &&
                          spend->at_ms < window.end_ms;
        if (!is_covered && estimate(blocks, spend, minutes, &window))
            add_window(blocks, window);
    }
}

static void sum_window(struct limit_window *window, const struct spends *spends)
{
    const struct spend start = {window->agent_source, window->start_ms};
    const struct spend end = {window->agent_source, window->end_ms};
    size_t low = 0, high = spends->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_spends(&spends->items[middle], &start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < spends->count && compare_spends(&spends->items[i], &end) < 0; i++) {
        if (i == low)
            window->first_call_ms = spends->items[i].at_ms;
        for (size_t j = 0; j < BLOCK_MEASURES; j++)
            window->sums[j] += spends->items[i].sums[j];
    }
}

void blocks_add_usage(struct blocks *blocks, struct str quarters, struct str calls)
{
    struct spends spends = {0};
    struct map cut = cut_quarters(blocks);
    read_spends(&spends, quarters, &cut);
    map_release(&cut, NULL);
    read_spends(&spends, calls, &cut);
    if (spends.count == 0)
        return;
    qsort(spends.items, spends.count, sizeof(*spends.items), compare_spends);
    add_estimates(blocks, &spends, FIVE_HOURS_MINUTES);
    add_estimates(blocks, &spends, WEEK_MINUTES);
    for (size_t i = 0; i < blocks->count; i++)
        sum_window(&blocks->windows[i], &spends);
    free(spends.items);
}

void blocks_release(struct blocks *blocks)
{
    free(blocks->windows);
}

/* The windows as JSON, with the pace of those that are open. */
#include "tma1/base/money.h"
#include "tma1/reports/blocks.h"

#include "tma1/reports/calendar.h"

#include <math.h>
#include <stdlib.h>

#define FULL_PERCENT 100.0

static int compare_starts(const void *left, const void *right)
{
    const struct limit_window *a = left, *b = right;
    if (a->start_ms != b->start_ms)
        return a->start_ms < b->start_ms ? -1 : 1;
    if (a->minutes != b->minutes)
        return a->minutes < b->minutes ? -1 : 1;
    int order = str_compare(a->agent_source, b->agent_source);
    return order != 0 ? order : str_compare(a->name, b->name);
}

/* NAN, which is written as null, when no call has a price. */
static double dollars_of(const struct limit_window *window)
{
    bool is_unknown = window->sums[USAGE_COST] == 0 && window->sums[USAGE_UNPRICED_CALLS] > 0;
    return is_unknown ? NAN : (double)window->sums[USAGE_COST] / NANOS_PER_DOLLAR;
}

/* At least a quarter of an hour, so that a first call makes no absurd rate. */
static double elapsed_ms(int64_t since_ms, int64_t now_ms)
{
    return (double)(now_ms - since_ms > BLOCK_QUARTER_MS ? now_ms - since_ms : BLOCK_QUARTER_MS);
}

static void write_burn(struct writer *out, const struct limit_window *window, int64_t now_ms)
{
    const int64_t *sums = window->sums;
    int64_t since_ms = calendar_floor(window->first_call_ms, BLOCK_QUARTER_MS);
    double elapsed = elapsed_ms(since_ms > window->start_ms ? since_ms : window->start_ms, now_ms);
    double tokens = (double)(sums[USAGE_INPUT] + sums[USAGE_OUTPUT] + sums[USAGE_CACHE_READ] +
                             sums[USAGE_CACHE_WRITE]);
    double dollars = dollars_of(window);
    write_open(out, "burn", '{');
    write_int(out, "minutes", (int64_t)elapsed / MS_PER_MINUTE);
    write_real(out, "tokens_per_minute", tokens * (double)MS_PER_MINUTE / elapsed);
    write_real(out, "usd_per_hour", dollars * (double)MS_PER_HOUR / elapsed);
    write_real(out, "projected_usd",
               dollars + dollars * (double)(window->end_ms - now_ms) / elapsed);
    if (window->used_percent > 0 && window->used_percent < FULL_PERCENT) {
        double left_ms = elapsed_ms(window->start_ms, now_ms) *
                         (FULL_PERCENT - window->used_percent) / window->used_percent;
        if (left_ms < (double)(window->end_ms - now_ms))
            write_time(out, "full_at", now_ms + (int64_t)left_ms);
    }
    write_close(out, '}');
}

static void write_window(struct writer *out, const struct limit_window *window, int64_t now_ms)
{
    bool is_reported = window->name.len > 0;
    write_open(out, NULL, '{');
    write_text(out, "agent", window->agent_source);
    write_int(out, "window_minutes", window->minutes);
    write_text(out, "source", is_reported ? STR("reported") : STR("estimated"));
    write_time(out, "start", window->start_ms);
    write_time(out, "end", window->end_ms);
    write_bool(out, "active", window->end_ms > now_ms);
    if (is_reported) {
        write_text(out, "limit", window->name);
        write_text_if_any(out, "plan", window->plan);
        write_real(out, "used_percent", window->used_percent);
        write_time(out, "reported_at", window->reported_ms);
    }
    for (size_t i = 0; i < BLOCK_MEASURES; i++) {
        if (i == USAGE_COST)
            write_real(out, usage_measure_names[i], dollars_of(window));
        else
            write_int(out, usage_measure_names[i], window->sums[i]);
    }
    if (window->end_ms > now_ms)
        write_burn(out, window, now_ms);
    write_close(out, '}');
}

void blocks_write(struct writer *out, struct blocks *blocks, int64_t from_ms)
{
    if (blocks->count > 0)
        qsort(blocks->windows, blocks->count, sizeof(*blocks->windows), compare_starts);
    write_open(out, NULL, '{');
    write_time(out, "at", blocks->now_ms);
    write_open(out, "blocks", '[');
    for (size_t i = 0; i < blocks->count; i++) {
        const struct limit_window *window = &blocks->windows[i];
        bool was_unused = window->end_ms <= blocks->now_ms && window->first_call_ms == 0 &&
                          window->used_percent == 0;
        if (window->end_ms > from_ms && !was_unused)
            write_window(out, window, blocks->now_ms);
    }
    write_close(out, ']');
    write_close(out, '}');
}

#include "tma1/reports/savings.h"
#include "tma1/base/money.h"

#include "tma1/store/result.h"

#include <math.h>

enum {
    MODEL,
    TIER,
    READ,
    WRITE,
    WRITE_LONG,
    CELL_COUNT
};

static double dollars_saved(const struct span cells[], const struct prices *prices)
{
    struct billable plain = {
        .model = span_raw(cells[MODEL]),
        .speed = span_raw(cells[TIER]),
        .is_sum = true,
    };
    struct billable cached = plain;
    cached.cache_read = span_int_or(cells[READ], 0);
    cached.cache_write = span_int_or(cells[WRITE], 0);
    cached.cache_write_long = span_int_or(cells[WRITE_LONG], 0);
    int64_t with_cache, without_cache;
    if (__builtin_add_overflow(cached.cache_read, cached.cache_write, &plain.input) ||
        !prices_cost(prices, &cached, &with_cache) || !prices_cost(prices, &plain, &without_cache))
        return NAN;
    return (double)(without_cache - with_cache) / NANOS_PER_DOLLAR;
}

void savings_write(struct writer *out, struct str body, const struct prices *prices)
{
    struct span cells[CELL_COUNT];
    write_open(out, "rows", '[');
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELL_COUNT);) {
        write_open(out, NULL, '{');
        write_span(out, "model_name", cells[MODEL]);
        write_span(out, "tier", cells[TIER]);
        write_real(out, "saved", dollars_saved(cells, prices));
        write_close(out, '}');
    }
    write_close(out, ']');
}

#include "tma1/reports/savings.h"
#include "tma1/base/money.h"

#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <math.h>
#include <stdlib.h>

enum {
    MODEL,
    TIER,
    READ,
    WRITE,
    WRITE_LONG,
    FIRST,
    CELL_COUNT
};

static double dollars_saved(const struct span cells[], const struct prices *prices)
{
    struct billable plain = {
        .model = span_raw(cells[MODEL]),
        .speed = span_raw(cells[TIER]),
        .is_sum = true,
        .time_ms = span_int_or(cells[FIRST], 0),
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

void savings_add_query(struct buf *out, struct str conditions, const struct prices *prices)
{
    struct buf eras = BUF_INIT;
    int64_t *instants;
    size_t count = prices_changes(prices, &instants);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || instants[i] != instants[i - 1])
            SQL_RENDER(&eras, "reports/savings#era", SQL_ARG_INT("from_ms", instants[i]));
    }
    SQL_RENDER(out, "reports/savings#sums", SQL_ARG_FRAGMENT("conditions", conditions),
               SQL_ARG_FRAGMENT("eras", buf_str(&eras)));
    free(instants);
    buf_release(&eras);
}

static bool is_same_cell(struct span a, struct span b)
{
    return str_equal(span_source(a), span_source(b));
}

void savings_write(struct writer *out, struct str body, const struct prices *prices)
{
    struct span cells[CELL_COUNT];
    struct span_cursor rows = result_rows(body);
    write_open(out, "rows", '[');
    for (bool has_row = result_next_row(&rows, cells, CELL_COUNT); has_row;) {
        struct span model = cells[MODEL], tier = cells[TIER];
        double saved = 0;
        do {
            saved += dollars_saved(cells, prices);
            has_row = result_next_row(&rows, cells, CELL_COUNT);
        } while (has_row && is_same_cell(cells[MODEL], model) && is_same_cell(cells[TIER], tier));
        write_open(out, NULL, '{');
        write_span(out, "model_name", model);
        write_span(out, "tier", tier);
        write_real(out, "saved", saved);
        write_close(out, '}');
    }
    write_close(out, ']');
}

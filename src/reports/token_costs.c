#include "tma1/reports/token_costs.h"

#include "tma1/base/money.h"
#include "tma1/reports/cost_kinds.h"
#include "tma1/store/result.h"

enum {
    MODEL,
    NANOS,
    INPUT,
    OUTPUT,
    READ,
    WRITE,
    WRITE_LONG,
    SEARCHES,
    CELL_COUNT
};

void token_costs_write(struct writer *out, struct str body, const struct prices *prices)
{
    double sums[COST_KIND_COUNT] = {0};
    struct span cells[CELL_COUNT];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELL_COUNT);) {
        const struct billable used = {
            .model = span_raw(cells[MODEL]),
            .input = span_int_or(cells[INPUT], 0),
            .output = span_int_or(cells[OUTPUT], 0),
            .cache_read = span_int_or(cells[READ], 0),
            .cache_write = span_int_or(cells[WRITE], 0),
            .cache_write_long = span_int_or(cells[WRITE_LONG], 0),
            .web_searches = span_int_or(cells[SEARCHES], 0),
            .is_sum = true,
        };
        int64_t parts[COST_KIND_COUNT];
        cost_split(prices, used, span_int_or(cells[NANOS], 0), parts);
        for (size_t i = 0; i < COST_KIND_COUNT; i++)
            sums[i] += (double)parts[i];
    }
    for (size_t i = 0; i < COST_KIND_COUNT; i++)
        write_real(out, cost_kind_names[i], sums[i] / NANOS_PER_DOLLAR);
}

#include "tma1/reports/token_costs.h"
#include "tma1/base/money.h"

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

/* The last takes what the others leave. */
static const char *const kinds[] = {"input", "output", "cache_read", "cache_write", "other"};
#define KIND_COUNT COUNT_OF(kinds)

static void share_out(const struct prices *prices, const struct span cells[], int64_t sums[])
{
    int64_t counts[CELL_COUNT] = {0};
    for (size_t i = NANOS; i < CELL_COUNT; i++)
        (void)span_int(cells[i], &counts[i]);
    struct billable parts[KIND_COUNT] = {
        {.input = counts[INPUT]},
        {.output = counts[OUTPUT]},
        {.cache_read = counts[READ]},
        {.cache_write = counts[WRITE], .cache_write_long = counts[WRITE_LONG]},
        {.web_searches = counts[SEARCHES]},
    };
    double listed[KIND_COUNT] = {0}, whole = 0;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        int64_t nanos;
        parts[i].model = span_raw(cells[MODEL]);
        parts[i].is_sum = true;
        if (prices_cost(prices, &parts[i], &nanos))
            listed[i] = (double)nanos;
        whole += listed[i];
    }
    /* Each share is of what is left, so that no rounding falls on a kind that cost nothing. */
    int64_t left = counts[NANOS];
    for (size_t i = 0; i + 1 < KIND_COUNT && whole > 0; i++) {
        int64_t share = (int64_t)((double)left * (listed[i] / whole) + 0.5);
        sums[i] += share;
        left -= share;
        whole -= listed[i];
    }
    sums[KIND_COUNT - 1] += left;
}

void token_costs_write(struct writer *out, struct str body, const struct prices *prices)
{
    int64_t sums[KIND_COUNT] = {0};
    struct span cells[CELL_COUNT];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELL_COUNT);)
        share_out(prices, cells, sums);
    for (size_t i = 0; i < KIND_COUNT; i++)
        write_real(out, kinds[i], (double)sums[i] / NANOS_PER_DOLLAR);
}

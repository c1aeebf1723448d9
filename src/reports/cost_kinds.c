#include "tma1/reports/cost_kinds.h"

#include <math.h>

const char *const cost_kind_names[COST_KIND_COUNT] = {
    [COST_INPUT] = "input",   [COST_CACHE_READ] = "cache_read", [COST_CACHE_WRITE] = "cache_write",
    [COST_OUTPUT] = "output", [COST_OTHER] = "other",
};

static int64_t cost_of(const struct prices *prices, struct billable call)
{
    int64_t cost;
    return prices_cost(prices, &call, &cost) ? cost : 0;
}

static int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole > 0 ? llround((double)amount * ((double)part / (double)whole)) : 0;
}

/* The prompt's size chooses the price tier, so it is priced whole and then shared out. */
static void price_kinds(const struct prices *prices, struct billable call, int64_t whole,
                        int64_t costs[])
{
    bool has_searched = call.web_searches > 0;
    call.web_searches = 0;
    int64_t tokens = has_searched ? cost_of(prices, call) : whole;
    call.output = 0;
    int64_t prompt = cost_of(prices, call);
    call.is_sum = true;
    int64_t base = cost_of(prices, call);
    call.input = 0;
    int64_t cached = cost_of(prices, call);
    call.cache_read = 0;
    int64_t written = cost_of(prices, call);
    costs[COST_OTHER] = whole - tokens;
    costs[COST_OUTPUT] = tokens - prompt;
    costs[COST_INPUT] = share_of(prompt, base - cached, base);
    costs[COST_CACHE_READ] = share_of(prompt, cached - written, base);
    costs[COST_CACHE_WRITE] = share_of(prompt, written, base);
}

int64_t cost_split(const struct prices *prices, struct billable call, int64_t cost,
                   int64_t parts[COST_KIND_COUNT])
{
    int64_t listed[COST_KIND_COUNT] = {0}, listed_sum = 0, rest = cost;
    int64_t whole = prices ? cost_of(prices, call) : 0;
    if (whole > 0)
        price_kinds(prices, call, whole, listed);
    size_t greatest = COST_OTHER;
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        listed_sum += listed[i];
        if (listed[i] > listed[greatest])
            greatest = i;
    }
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        parts[i] = share_of(cost, listed[i], listed_sum);
        rest -= parts[i];
    }
    parts[greatest] += rest;
    return whole;
}

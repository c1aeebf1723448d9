/* The cost of a call, in whole numbers: summed in 1e-12 dollars and rounded to 1e-9 at the end. */
#include "prices_list.h"

#include "tma1/base/clock.h"
#include "tma1/base/hash.h"

#define PICOS_PER_NANO 1000
/* Raise this when the same list would give some call another cost. */
#define CALCULATION_VERSION 1

int64_t web_search_price(const struct model_price *model)
{
    if (model->web_search == PRICE_UNLISTED && model->vendor)
        return model->vendor->web_search;
    return model->web_search;
}

/* A model that lists no price for any cache write charges writes as input. */
static bool writes_cost_as_input(const struct model_price *model)
{
    return model->base[PRICE_CACHE_WRITE] == PRICE_UNLISTED &&
           model->base[PRICE_CACHE_WRITE_LONG] == PRICE_UNLISTED &&
           !(model->vendor && model->vendor->surcharges_cache_writes);
}

static int64_t token_price(const struct model_price *model, const int64_t tier[],
                           enum price_bucket bucket)
{
    bool is_write = bucket == PRICE_CACHE_WRITE || bucket == PRICE_CACHE_WRITE_LONG;
    if (tier[bucket] == PRICE_UNLISTED && is_write && writes_cost_as_input(model))
        return tier[PRICE_INPUT];
    return tier[bucket];
}

static const int64_t *tier_of(const struct model_price *model, const struct billable *call)
{
    if (call->is_sum || model->long_context_above == PRICE_UNLISTED)
        return model->base;
    int64_t prompt;
    bool huge = __builtin_add_overflow(call->input, call->cache_read, &prompt) ||
                __builtin_add_overflow(prompt, call->cache_write, &prompt);
    return huge || prompt > model->long_context_above ? model->long_context : model->base;
}

/* This and multiply return false when a price is unlisted or the result does not fit. */
static bool charge(int64_t *picos, int64_t count, int64_t price)
{
    if (count == 0)
        return true;
    int64_t amount;
    return count > 0 && price != PRICE_UNLISTED && !__builtin_mul_overflow(count, price, &amount) &&
           !__builtin_add_overflow(*picos, amount, picos);
}

static bool multiply(int64_t *picos, int64_t multiplier)
{
    if (*picos == 0)
        return true;
    int64_t whole = *picos / PRICE_SCALE;
    *picos = *picos % PRICE_SCALE * multiplier / PRICE_SCALE;
    return multiplier != PRICE_UNLISTED && !__builtin_mul_overflow(whole, multiplier, &whole) &&
           !__builtin_add_overflow(*picos, whole, picos);
}

static int64_t speed_multiplier(const struct model_price *model, struct str speed)
{
    if (str_is(speed, "fast"))
        return model->multipliers[PRICE_FAST];
    if (str_is(speed, "ultrafast"))
        return model->multipliers[PRICE_ULTRAFAST];
    return PRICE_UNLISTED;
}

static bool charge_tokens(int64_t *picos, const struct model_price *model,
                          const struct billable *call)
{
    if (call->cache_write < 0 || call->cache_write_long < 0)
        return false;
    int64_t long_writes =
        call->cache_write_long < call->cache_write ? call->cache_write_long : call->cache_write;
    const int64_t tokens[PRICE_BUCKET_COUNT] = {
        [PRICE_INPUT] = call->input,
        [PRICE_OUTPUT] = call->output,
        [PRICE_CACHE_READ] = call->cache_read,
        [PRICE_CACHE_WRITE] = call->cache_write - long_writes,
        [PRICE_CACHE_WRITE_LONG] = long_writes,
    };
    const int64_t *tier = tier_of(model, call);
    for (enum price_bucket bucket = 0; bucket < PRICE_BUCKET_COUNT; bucket++) {
        if (!charge(picos, tokens[bucket], token_price(model, tier, bucket)))
            return false;
    }
    if (call->speed.len > 0 && !multiply(picos, speed_multiplier(model, call->speed)))
        return false;
    return !call->us_only || multiply(picos, model->multipliers[PRICE_US_ONLY]);
}

static bool charge_searches(int64_t *picos, const struct model_price *model, int64_t searches)
{
    int64_t price = web_search_price(model);
    return charge(picos, searches, price == PRICE_UNLISTED ? price : price * PRICE_SCALE);
}

bool prices_cost(const struct prices *prices, const struct billable *call, int64_t *nanos)
{
    *nanos = 0;
    if (!call->input && !call->output && !call->cache_read && !call->cache_write &&
        !call->web_searches)
        return true;
    int64_t time_ms = call->time_ms ? call->time_ms : clock_now_ms();
    const struct price_history *history = prices_find(prices, call->model, time_ms);
    const struct model_price *model = history ? price_history_at(history, time_ms) : NULL;
    int64_t picos = 0;
    if (!model || !charge_tokens(&picos, model, call) ||
        !charge_searches(&picos, model, call->web_searches))
        return false;
    *nanos = picos / PICOS_PER_NANO + (picos % PICOS_PER_NANO >= PICOS_PER_NANO / 2);
    return true;
}

static uint64_t model_fingerprint(const struct prices *prices, struct str id,
                                  const struct model_price *model, int64_t now_ms)
{
    struct hash hash = {0};
    hash_add(&hash, id);
    hash_add_int(&hash, model->from_ms);
    hash_add_int(&hash, model->from_ms <= now_ms);
    if (prices->imported_models > 0)
        hash_add_int(&hash, model->layer);
    for (enum price_bucket bucket = 0; bucket < PRICE_BUCKET_COUNT; bucket++) {
        hash_add_int(&hash, token_price(model, model->base, bucket));
        hash_add_int(&hash, token_price(model, model->long_context, bucket));
    }
    for (size_t i = 0; i < PRICE_MULTIPLIER_COUNT; i++)
        hash_add_int(&hash, model->multipliers[i]);
    hash_add_int(&hash, model->long_context_above);
    hash_add_int(&hash, web_search_price(model));
    return hash.low;
}

uint64_t prices_fingerprint(const struct prices *prices)
{
    uint64_t fingerprint = CALCULATION_VERSION;
    int64_t now_ms = clock_now_ms();
    const struct price_history *history;
    for (size_t cursor = 0; (history = map_next(&prices->models, &cursor, NULL));) {
        for (size_t i = 0; i < history->count; i++)
            fingerprint ^= model_fingerprint(prices, history->id, &history->periods[i], now_ms);
    }
    return fingerprint;
}

void prices_visit(const struct prices *prices,
                  void (*visit)(const struct base_price *price, void *arg), void *arg)
{
    int64_t now_ms = clock_now_ms();
    const struct price_history *history;
    for (size_t cursor = 0; (history = map_next(&prices->models, &cursor, NULL));) {
        const struct model_price *model = price_history_at(history, now_ms);
        if (!model)
            continue;
        const struct base_price price = {
            .model = history->id,
            .input = (double)model->base[PRICE_INPUT] / PRICE_SCALE,
            .output = (double)model->base[PRICE_OUTPUT] / PRICE_SCALE,
            .is_built_in = history->is_built_in,
            .layer = model->layer,
        };
        visit(&price, arg);
    }
}

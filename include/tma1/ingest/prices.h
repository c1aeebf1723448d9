/* The one cost calculation, by exact model id. An unknown price is unknown, never 0. */
#ifndef TMA1_INGEST_PRICES_H
#define TMA1_INGEST_PRICES_H

#include "tma1/base/error.h"
#include "tma1/base/str.h"

#define PRICES_FILE "prices.json"

struct prices;

/* What one call is charged for. The token buckets are disjoint. */
struct billable {
    struct str model;
    int64_t input;
    int64_t output;
    int64_t cache_read;
    int64_t cache_write;
    int64_t cache_write_long; /* the part of cache_write kept for 1 hour (OpenAI: 12 hours) */
    int64_t web_searches;
    struct str speed; /* "fast", "ultrafast" or empty */
    bool us_only;
    bool is_sum; /* the tokens of many calls, so they choose no long-context tier */
};

/* The built-in list, overlaid with the user's file unless `user_path` is NULL or does not exist.
 * NULL when that file is at fault. */
struct prices *prices_load(const char *user_path, struct error *err);
void prices_free(struct prices *prices);
/* Differs whenever some call's cost would. */
uint64_t prices_fingerprint(const struct prices *prices);
/* Sets the cost in billionths of a dollar. Returns false when it is unknown. */
bool prices_cost(const struct prices *prices, const struct billable *call, int64_t *nanos);
/* The part of a model id that names its price: no date, context marker or provider prefix. */
struct str prices_model_key(struct str model);
/* Visits each model's base prices, in dollars per million tokens. */
void prices_visit(const struct prices *prices,
                  void (*visit)(struct str model, double input, double output, void *arg),
                  void *arg);

#endif

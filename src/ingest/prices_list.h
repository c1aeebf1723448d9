/* The price list in memory, shared by the code that reads it and the code that applies it. */
#ifndef TMA1_INGEST_PRICES_LIST_H
#define TMA1_INGEST_PRICES_LIST_H

#include "tma1/base/map.h"
#include "tma1/ingest/prices.h"

/* Every price and multiplier is held in millionths, so a token's price is in 1e-12 dollars. */
#define PRICE_SCALE INT64_C(1000000)
#define PRICE_UNLISTED INT64_C(-1)

enum price_bucket {
    PRICE_INPUT,
    PRICE_OUTPUT,
    PRICE_CACHE_READ,
    PRICE_CACHE_WRITE,
    PRICE_CACHE_WRITE_LONG,
    PRICE_BUCKET_COUNT,
};

enum price_multiplier {
    PRICE_FAST,
    PRICE_ULTRAFAST,
    PRICE_US_ONLY,
    PRICE_MULTIPLIER_COUNT,
};

/* Any of these numbers may be PRICE_UNLISTED. */
struct model_price {
    int64_t base[PRICE_BUCKET_COUNT];
    int64_t long_context[PRICE_BUCKET_COUNT];
    int64_t long_context_above; /* tokens */
    int64_t multipliers[PRICE_MULTIPLIER_COUNT];
    int64_t web_search;
    const struct vendor_price *vendor; /* NULL when not known */
};

struct vendor_price {
    int64_t web_search; /* for its models that list none */
    bool surcharges_cache_writes;
};

struct prices {
    struct map models;  /* id to struct model_price */
    struct map vendors; /* name to struct vendor_price */
};

/* The entry for an id as written, else for the id with one wrapping after another removed.
 * NULL when there is none. */
const struct model_price *prices_find(const struct prices *prices, struct str model);
/* Lays a price file over the list. After a failure the list is good only for prices_free. */
int prices_overlay(struct prices *prices, struct str text, struct error *err);

#endif

/* The price list in memory, shared by the code that reads it and the code that applies it. */
#ifndef TMA1_INGEST_PRICES_LIST_H
#define TMA1_INGEST_PRICES_LIST_H

#include "tma1/base/arena.h"
#include "tma1/base/map.h"
#include "tma1/ingest/prices.h"

#include <stdatomic.h>

/* Every price and multiplier is held in millionths, so a token's price is in 1e-12 dollars. */
#define PRICE_SCALE INT64_C(1000000)
#define PRICE_UNLISTED INT64_C(-1)
#define PRICE_ALWAYS INT64_MIN
#define PRICES_FILE_MAX ((size_t)4 * 1024 * 1024)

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
    int64_t from_ms;                   /* PRICE_ALWAYS, unless it is dated */
    enum price_layer layer;            /* the last that changed it */
};

/* A model's prices, oldest first. Each holds until the next begins, and there is at least one. */
struct price_history {
    struct str id;
    struct model_price *periods;
    size_t count;
    bool is_built_in;
};

struct vendor_price {
    int64_t web_search; /* for its models that list none */
    bool surcharges_cache_writes;
};

struct prices {
    struct map models;  /* id to struct price_history */
    struct map vendors; /* name to struct vendor_price */
    struct str imported_source;
    struct str imported_as_of;
    size_t imported_models;
    struct arena arena;
    atomic_size_t other_holders;
};

/* Its own, else its vendor's. */
int64_t web_search_price(const struct model_price *model);
/* NULL before its first price. */
const struct model_price *price_history_at(const struct price_history *history, int64_t time_ms);
/* The entry for an id as written, else for the id with one wrapping after another removed, that
 * has a price at that time. NULL when there is none. */
const struct price_history *prices_find(const struct prices *prices, struct str model,
                                        int64_t time_ms);
/* Lays a price file over the list. After a failure the list is good only for prices_free. */
int prices_overlay(struct prices *prices, struct str text, enum price_layer layer,
                   struct error *err);

#endif

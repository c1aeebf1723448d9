/* The one cost calculation, by exact model id. An unknown price is unknown, never 0. */
#ifndef TMA1_INGEST_PRICES_H
#define TMA1_INGEST_PRICES_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#define PRICES_FILE "prices.json"
/* Beside it, and in the same format: what was imported from LiteLLM's table. */
#define PRICES_IMPORTED_FILE "prices-imported.json"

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
    bool is_sum;     /* the tokens of many calls, so they choose no long-context tier */
    int64_t time_ms; /* chooses among dated prices; 0 is the present */
};

enum price_layer {
    PRICES_BUILT_IN,
    PRICES_IMPORTED,
    PRICES_OWN,
    PRICE_LAYER_COUNT,
};

/* The texts of the files that lie over the built-in list. A zeroed one has none. */
struct price_files {
    struct buf texts[PRICE_LAYER_COUNT];
};

/* The file of a layer above the built-in one. Owned by the caller. */
char *prices_layer_path(const char *user_path, enum price_layer layer);
/* A file that does not exist is empty. Release `files` after a failure too. */
int price_files_read(struct price_files *files, const char *user_path, struct error *err);
void price_files_release(struct price_files *files);
/* NULL when a file is at fault. The error names it if `user_path` is not NULL. */
struct prices *prices_parse(const struct price_files *files, const char *user_path,
                            struct error *err);

/* Reads and parses. With a NULL `user_path` it gives the built-in list alone. */
struct prices *prices_load(const char *user_path, struct error *err);
/* Prices never change, so threads can share them. They last until each holder has freed them. */
struct prices *prices_hold(struct prices *prices);
void prices_free(struct prices *prices);
/* Differs whenever some call's cost would, or what prices_visit gives. */
uint64_t prices_fingerprint(const struct prices *prices);
/* Sets the cost in billionths of a dollar. Returns false when it is unknown. */
bool prices_cost(const struct prices *prices, const struct billable *call, int64_t *nanos);
/* The part of a model id that names its price: no date, context marker or provider prefix. */
struct str prices_model_key(struct str model);
/* The instants from which some price changes, in rising order. The caller frees them. */
size_t prices_changes(const struct prices *prices, int64_t **instants);

/* In dollars per million tokens. */
struct base_price {
    struct str model;
    double input;
    double output;
    bool is_built_in; /* the built-in list has the model, perhaps at other prices */
    enum price_layer layer;
};

/* Visits each model that has a price at present. */
void prices_visit(const struct prices *prices,
                  void (*visit)(const struct base_price *price, void *arg), void *arg);

#endif

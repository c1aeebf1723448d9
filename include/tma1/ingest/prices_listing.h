/* The price list, for people to read. Any thread. */
#ifndef TMA1_INGEST_PRICES_LISTING_H
#define TMA1_INGEST_PRICES_LISTING_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/prices.h"

struct listed_model {
    struct str id; /* lives as long as the prices */
    bool is_only_imported;
};

/* Every model, in the order of their ids. The caller frees the array. */
size_t prices_list(const struct prices *prices, struct listed_model **models);
/* The id under which a call of that model is priced at that time; empty when there is none. */
struct str prices_id_for(const struct prices *prices, struct str model, int64_t time_ms);
/* Writes into an open object a listed model's `source` and prices as they are at present, and its
 * `periods` if any of them is dated. */
void prices_write_model(struct writer *out, const struct prices *prices, struct str id);
/* Writes the member `imported`, which is null when nothing is. */
void prices_write_import(struct writer *out, const struct prices *prices);

#endif

/* The prices that the merger applies, kept in step with their files. Everything here but the
 * release runs inside one of the ledger's transactions. */
#ifndef TMA1_INGEST_PRICING_H
#define TMA1_INGEST_PRICING_H

#include "merge/merger.h"

#include "tma1/base/fs.h"
#include "tma1/config/config.h"

struct pricing {
    struct prices *prices;
    char *path; /* of the user's own */
    struct stamp stamps[PRICE_LAYER_COUNT];
    struct buf warning; /* why the files are not applied */
};

/* Gives the merger its prices. A file that is at fault leaves them as they were, also across a
 * restart. */
void pricing_init(struct pricing *pricing, struct merger *merger, const struct config *config);
void pricing_release(struct pricing *pricing);
/* Reads the files again if they have changed, and returns whether they had. */
bool pricing_follow_files(struct pricing *pricing, struct merger *merger);
/* Queues the rows of tma1_model_pricing, and deletes those of models that lost their price. */
void pricing_publish(struct merger *merger);

#endif

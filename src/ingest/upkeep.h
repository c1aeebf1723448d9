/* Keeps the store in step with what is not a record: the ledger's identity, the prices and the
 * TTL. Each change is noted in the ledger only once its sweep is over, so a kill repeats it. */
#ifndef TMA1_INGEST_UPKEEP_H
#define TMA1_INGEST_UPKEEP_H

#include "reading.h"

#include "tma1/config/config.h"

struct upkeep {
    struct merger *merger;
    const struct config *config;
    char *ledger_id;
    char *host;
    char *user;

    struct prices *prices;
    char *prices_path;
    struct stamp prices_stamp;
    struct buf prices_warning;

    bool is_sweeping;
    struct sweep sweep;
};

/* Inside a transaction, as are the last three. Gives the merger its host, user and prices. */
void upkeep_init(struct upkeep *upkeep, struct merger *merger, const struct config *config);
void upkeep_release(struct upkeep *upkeep);

/* Starts a sweep if the prices or the TTL call for one, or `store_is_new`. Returns true when the
 * text of every transcript must be read again. */
bool upkeep_check(struct upkeep *upkeep, bool store_is_new);
/* Does a part of the sweep, if there is one. */
void upkeep_step(struct upkeep *upkeep);
/* After a transaction was rolled back. */
void upkeep_restart(struct upkeep *upkeep);

#endif

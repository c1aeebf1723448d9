/* Keeps the store in step with what is not a record: the ledger's identity, the prices and the
 * TTL. Each change is noted in the ledger only once its sweep is over, so a kill repeats it. */
#ifndef TMA1_INGEST_UPKEEP_H
#define TMA1_INGEST_UPKEEP_H

#include "pricing.h"
#include "reading.h"
#include "recovery.h"

#include "tma1/config/config.h"

struct upkeep {
    struct merger *merger;
    const struct config *config;
    int64_t ttl_ms; /* as of this turn; 0 for ever */
    char *host;
    char *user;

    struct pricing pricing;

    bool is_sweeping;
    struct sweep sweep;
};

/* A conversation with the store, as greeting.h describes. It starts zeroed but for is_team. */
struct greeting_step {
    struct buf reply; /* to the last query */
    struct buf query; /* the next one; empty once the conversation is over */
    bool is_team;
    bool failed;
    int64_t send_first_id; /* if set, begin again once the store has the outbox up to here */
    int ledger_number;     /* of the ledger that the conversation began with; from 1 */
    bool is_recovering;
    struct recovery recovery;
};

/* Inside a transaction, as is everything below but the release. Gives the merger its host, user and
 * prices. */
void upkeep_init(struct upkeep *upkeep, struct merger *merger, const struct config *config);
void upkeep_release(struct upkeep *upkeep);
/* After the ledger was replaced. */
void upkeep_adopt_ledger(struct upkeep *upkeep);

/* Takes the store's last reply and writes the next query. Returns true when the store must be
 * sent everything again, the text of every transcript included. */
bool upkeep_greet(struct upkeep *upkeep, struct greeting_step *step);
/* Whether a team's server has been greeted and has missed nothing since. */
bool upkeep_knows_team(struct upkeep *upkeep);
/* It will be sent everything when it is next greeted. */
void upkeep_forget_team(struct upkeep *upkeep);
/* Starts a sweep if one is due. Returns true when a longer TTL wants all text read again. */
bool upkeep_check(struct upkeep *upkeep);
/* Returns true when text is stored again or an exclusion is lifted, so that the files are read
 * again from their start. */
bool upkeep_follow_privacy(struct upkeep *upkeep, const struct privacy_config *privacy);
/* Does a part of the sweep, if there is one. */
void upkeep_step(struct upkeep *upkeep);
/* After a transaction was rolled back. */
void upkeep_restart(struct upkeep *upkeep);

#endif

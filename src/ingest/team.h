/* The way to a team's server, which gets calls, sessions and their sums from an outbox of its
 * own. Whatever happens to that server holds up nothing else. Loop thread only. */
#ifndef TMA1_INGEST_TEAM_H
#define TMA1_INGEST_TEAM_H

#include "greeting.h"
#include "sender.h"

/* A zeroed one has no server, and every call then does nothing. */
struct team {
    struct config config; /* the daemon's, borrowed, with the team's server as its store */
    struct store *store;
    struct greeting greeting;
    struct sender sender;
    void (*stopped)(void *arg);
    void *stopped_arg;
};

/* `events.advanced` also runs when the server has been greeted. */
int team_start(struct team *team, uv_loop_t *loop, const struct config *config,
               struct worker *worker, struct pump *pump, struct sender_events events,
               struct error *err);
/* Calls `stopped`, at once when there is no server. The team must
 * outlive the worker. */
void team_stop(struct team *team, void (*stopped)(void *arg), void *arg);

/* Whether there is a server that, as far as is known, will take what is queued. */
bool team_is_worth_waiting_for(const struct team *team);
void team_add_warning(const struct team *team, struct buf *warnings);
/* For a new ledger, which the server does not know. Not after team_stop. */
void team_greet_again(struct team *team);

#endif

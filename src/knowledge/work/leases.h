/* Who holds which task, and until when. The worker takes one request at a time, which is what gives
 * racing claims one winner. No timer ends a lease: whatever looks at tasks calls leases_lapse. */
#ifndef TMA1_KNOWLEDGE_WORK_LEASES_H
#define TMA1_KNOWLEDGE_WORK_LEASES_H

#include "tasks.h"

#define LEASE_SECONDS_DEFAULT 900
#define LEASE_SECONDS_MAX 86400

enum lease_ending {
    LEASE_RELEASED,
    LEASE_CLOSED,
    LEASE_SESSION_ENDED,
    LEASE_LAPSED, /* the holder is told of these two */
    LEASE_FORCED,
};

/* Opens every task whose lease has run out. */
void leases_lapse(struct corpus *corpus);
/* Takes the task for the session, or renews its lease. With 0 seconds a lease keeps its length, and
 * a new one has the default. The code is EBUSY when it is held, blocked or closed. */
int lease_claim(struct corpus *corpus, const struct visit *visit, struct task *task,
                int64_t seconds, struct error *err);
/* Opens a held task, and keeps the evidence of its holder's work. `by` may be NULL. */
void lease_end(struct corpus *corpus, const struct visit *by, struct task *task,
               enum lease_ending ending);
/* Sets an error that names the holder. Returns -1. */
int lease_refuse_other(struct corpus *corpus, const struct task *task, struct error *err);

/* Starts each of the session's leases afresh, unless it has lapsed. */
void leases_renew(struct corpus *corpus, struct str session);
void leases_end_session(struct corpus *corpus, const struct visit *visit);
/* Appends a line for each task that the session has lost and has not been told of. */
void leases_tell_losses(struct corpus *corpus, struct str session, struct buf *lines);

#endif

/* The log of what was written, read and injected, and the demand for each item that it shows. */
#ifndef TMA1_KNOWLEDGE_EVENTS_H
#define TMA1_KNOWLEDGE_EVENTS_H

#include "visit.h"

struct logged {
    /* "written", "edited", "superseded", "miss", "task_claimed" and so on. Demand is logged as
     * "read", "hit" and "matched"; a briefing as "injected" with its text, and "briefed" for each
     * item in it. */
    const char *kind;
    struct str session;
    struct str project;
    struct str item;   /* an id */
    struct str detail; /* a query, a text, a reason */
};

void event_log(struct corpus *corpus, struct logged event);

enum demand {
    DEMAND_READ,
    DEMAND_HIT,     /* of a recall */
    DEMAND_MATCHED, /* by a prompt, a touched file or an error */
};

/* Logs it, and adds to the item's utility the first time in a session. The owner, who has no
 * session, leaves no trace. `detail` says what asked for it. */
void demand_note(struct corpus *corpus, const struct visit *visit, struct str item,
                 enum demand demand, struct str detail);
/* From 0 to 1. */
double demand_utility(struct corpus *corpus, struct str item);

#endif

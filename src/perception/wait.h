/* Waits for what an answer needs, up to a deadline. What has not come by then is done without.
 * Embed a wait in whatever carries the question. */
#ifndef TMA1_PERCEPTION_WAIT_H
#define TMA1_PERCEPTION_WAIT_H

#include "state.h"

struct wait {
    struct perception *perception;
    void (*ready)(struct wait *wait);   /* runs once */
    void (*release)(struct wait *wait); /* then this, once nothing refers to the wait any more */

    size_t pending;
    bool is_over;
    bool has_timer;
    uv_timer_t timer;
};

/* The first three members are filled in and the rest zeroed. Name what is needed, then call
 * wait_until. */
void wait_begin(struct wait *wait);
/* The session's history, and that of its peers. An empty `agent_source` is any agent. */
void wait_for_session(struct wait *wait, struct str agent_source, struct str session_id);
void wait_for_project(struct wait *wait, struct str cwd, uint64_t limit_ms);
/* Anything else: each call of the first is followed by one of the second. */
void wait_add(struct wait *wait);
void wait_arrived(struct wait *wait);
/* With nothing pending, `ready` and `release` run before this returns. */
void wait_until(struct wait *wait, uint64_t limit_ms);

#endif

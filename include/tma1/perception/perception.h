/* Tells an agent what it needs to know while it can still act on it. The recent sessions are kept
 * in memory, loaded from the ledger, so no answer needs the store. Loop thread only. */
#ifndef TMA1_PERCEPTION_PERCEPTION_H
#define TMA1_PERCEPTION_PERCEPTION_H

#include "tma1/base/json_writer.h"
#include "tma1/sensors/sensors.h"

struct perception;

/* Borrows all of its arguments. */
struct perception *perception_start(uv_loop_t *loop, const struct config *config,
                                    struct ingest *ingest, struct sensors *sensors);
/* Finishes what it has begun, then calls `closed` and frees it. Close it before the sensors. */
void perception_close(struct perception *perception, void (*closed)(void *arg), void *arg);
/* Lets go of what it and the sensors remember of these sessions and folders, each ended by a NUL.
 */
void perception_forget(struct perception *perception, struct str sessions, struct str folders);

struct hook_answer {
    struct str text; /* empty when there is nothing to say */
    bool blocks;     /* it is the reason for blocking a stop */
};

typedef void (*hook_answered)(struct hook_answer answer, void *arg);

/* Takes note of a hook, and calls `answered` exactly once: before this returns unless something has
 * to be read first, and after 300 ms at the latest. The sender listens for `patience_ms` more; when
 * that is too little, the answer is empty and nothing is used up. `envelope` holds valid JSON
 * with an event name, and is borrowed only for this call. */
void perception_hook(struct perception *perception, const struct envelope *envelope,
                     int64_t patience_ms, hook_answered answered, void *arg);

/* Who asks. The first of these that finds a session counts: its id, one of its tool calls, or
 * being the agent's latest in the folder. */
struct caller {
    struct str session_id;
    struct str tool_use_id;
    struct str agent_source;
    struct str cwd;
};

enum topic {
    TOPIC_CALLER,
    TOPIC_BUNDLE,
    TOPIC_SESSION,
    TOPIC_ANOMALIES,
    TOPIC_FINDINGS, /* of every live session, for the user; it needs no caller */
};

struct inquiry {
    enum topic topic;
    struct caller caller;
    int64_t action_limit; /* for TOPIC_SESSION; 0 for no actions */
};

/* Calls `described` exactly once, perhaps before this returns, with a JSON object. It changes
 * nothing that a hook would be told. `inquiry` is borrowed only for this call. */
void perception_describe(struct perception *perception, const struct inquiry *inquiry,
                         void (*described)(struct str json, void *arg), void *arg);

#endif

/* What sessions learn and hand on: memories, notes, tasks and the rest. Loop thread only; the work
 * is done on a worker, which like knowledge.db exists only once it is needed. */
#ifndef TMA1_KNOWLEDGE_KNOWLEDGE_H
#define TMA1_KNOWLEDGE_KNOWLEDGE_H

#include "tma1/ingest/forget.h"
#include "tma1/knowledge/operation.h"
#include "tma1/sensors/sensors.h"

#define KNOWLEDGE_FILE "knowledge.db"
#define MEMORY_FOLDER "memory"
#define NOTES_FOLDER "notes"
/* What a project is called in replies and arguments when there is none. */
#define GLOBAL_PROJECT "global"

struct knowledge;

/* Borrows all of its arguments. With config->temporary it watches nothing and sets no timer. */
struct knowledge *knowledge_start(uv_loop_t *loop, const struct config *config, struct store *store,
                                  struct ingest *ingest, struct sensors *sensors);
/* Finishes what it has begun, then calls `closed` and frees it. Close it before the sensors. */
void knowledge_close(struct knowledge *knowledge, void (*closed)(void *arg), void *arg);
/* Takes up a change to the config. */
void knowledge_follow_settings(struct knowledge *knowledge);
/* Gets an event after each change. */
struct stream_hub *knowledge_stream(struct knowledge *knowledge);

/* Removes what was taken from the order's sessions, once its tombstones are saved. Borrows `order`
 * until `done`, which runs later. */
void knowledge_forget(struct knowledge *knowledge, const struct forget_order *order,
                      ingest_done done, void *arg);

struct asker {
    bool is_owner;      /* the dashboard or a command, not an agent's tool */
    struct str session; /* empty for the owner, unless one is named */
    struct str agent;
    struct str cwd;
};

/* One of the two is given. A failure's code is EINVAL for a bad request, ENOENT for what does not
 * exist and EBUSY for a conflict; any other is a fault of ours. */
typedef void (*knowledge_answered)(struct str json, const struct error *failure, void *arg);

/* Copies what it is given. Calls `answered` exactly once, perhaps before this returns. */
void knowledge_ask(struct knowledge *knowledge, const struct operation *operation,
                   const struct asker *asker, struct span arguments, knowledge_answered answered,
                   void *arg);

/* Takes note of a hook, and calls `answered` exactly once with `said`, which is what telemetry has
 * to say, joined with what knowledge has. Where nothing was ever written, that is before this
 * returns. The sender listens for `patience_ms` more. Copies what it needs. */
void knowledge_hook(struct knowledge *knowledge, const struct envelope *hook, struct str said,
                    int64_t patience_ms, void (*answered)(struct str text, void *arg), void *arg);

#endif

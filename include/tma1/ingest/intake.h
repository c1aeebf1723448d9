/* When each agent was last heard, and what was turned away. The ledger keeps it, so it can be read
 * with or without a daemon. Blocking and read-only; any thread but the loop's. */
#ifndef TMA1_INGEST_INTAKE_H
#define TMA1_INGEST_INTAKE_H

#include "tma1/base/arena.h"
#include "tma1/base/error.h"
#include "tma1/config/config.h"

/* A time is 0 for never. */
struct hearing {
    int64_t hook_ms;
    int64_t otlp_ms;
};

struct losses {
    int64_t count;
    int64_t last_ms;
    const char *last_cause; /* or "" */
};

struct intake {
    const char *ledger_path;
    struct hearing *hearings; /* by the index of agent_at */
    int64_t spooled_hooks;
    struct losses dropped;       /* hooks, rows and OTLP items that could not be kept */
    struct losses rejected_otlp; /* requests that could not be decoded */
};

/* Fills in `intake` from `arena`, also when it fails. A missing ledger has heard nothing. The code
 * is EBADMSG for a damaged one. */
int intake_read(const struct config *config, struct arena *arena, struct intake *intake,
                struct error *err);

#endif

/* GreptimeDB's four flows. They are made in the background, and no total depends on them. */
#ifndef TMA1_STORE_GREPTIME_FLOWS_H
#define TMA1_STORE_GREPTIME_FLOWS_H

#include "../client.h"

/* The caller sets the first two and zeroes the rest. It must outlive the client. */
struct flows {
    struct client *client;
    const char *database;

    /* Set it when the server has just started: it forgets, when it stops, which windows it had
     * yet to recompute. The next refresh then fills every sink again. */
    bool may_be_stale;

    bool running;
    bool run_again;
    struct buf cost_sums;
};

/* Makes each flow that is missing, or that differs from what it should be now. */
void flows_refresh(struct flows *flows);

#endif

/* Each time the store becomes ready, and before anything is sent, finds out whether it and the
 * ledger know each other. A store that does not is sent everything again. A ledger that has never
 * stored anything first takes back what an earlier one left there. Loop thread only. */
#ifndef TMA1_INGEST_GREETING_H
#define TMA1_INGEST_GREETING_H

#include "pump.h"
#include "sender.h"

#include "tma1/base/worker.h"
#include "tma1/store/store.h"

/* Starts zeroed but for the first eight. */
struct greeting {
    struct store *store;
    struct worker *worker;
    struct pump *pump;
    void (*done)(void *arg);
    void *arg;
    struct sender *sender; /* for what a damaged ledger left, which goes first */
    bool is_team;
    void (*ledger_failed)(void *arg); /* may be NULL */

    struct error problem; /* why the store did not answer; empty once it has */
    bool is_done;
    bool is_busy;
    bool is_outdated; /* the store changed during the step under way */
    bool is_stopped;
    uv_timer_t retry_timer;

    struct job job;
    struct greeting_step step;
};

void greeting_init(struct greeting *greeting, uv_loop_t *loop);
void greeting_store_changed(struct greeting *greeting);
/* Asks the store nothing more. The greeting must outlive the worker. */
void greeting_close(struct greeting *greeting);

#endif

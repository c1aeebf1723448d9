/* What the parts of the keeper share. */
#ifndef TMA1_BUDGET_STATE_H
#define TMA1_BUDGET_STATE_H

#include "tally.h"

#include "tma1/base/worker.h"
#include "tma1/budget/keeper.h"

#define NOTICES_KEPT 2048

struct keeper {
    struct store *store;
    struct ingest *ingest;
    char *budgets_path;
    char *memory_path;
    struct worker *worker; /* does all reading and writing of the two files, in order */
    struct budgets budgets;

    struct tallies tallies;
    uint64_t readings;       /* how many were begun */
    uint64_t newest_reading; /* the one that gave the tallies */
    uv_timer_t timer;
    bool is_stale;
    bool is_refreshing;
    int64_t rests_until_ms;

    int64_t notices[NOTICES_KEPT]; /* those that were given, oldest first */
    size_t notice_count;
    uint64_t saved_digest;

    bool is_closing;
    size_t holds; /* it is freed when the last is given up, and its owner has one */
};

/* memory.c: what outlives the daemon, so that a hook is judged rightly before the store is up. */

/* Blocks. A file that cannot be read is as good as none. */
void keeper_recall(struct keeper *keeper);
/* Writes it soon, if a threshold was passed or a notice given since the last time. */
void keeper_remember(struct keeper *keeper);

#endif

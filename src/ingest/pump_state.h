/* What pump.c and pump_turn.c share. */
#ifndef TMA1_INGEST_PUMP_STATE_H
#define TMA1_INGEST_PUMP_STATE_H

#include "pump.h"

struct pump {
    const struct config *config;
    const struct roots *roots;
    struct ledger *ledger;
    struct outbox outbox;
    struct outbox team_outbox;
    struct rows team_rows;
    struct merger merger;
    struct upkeep upkeep;
    struct files files;
    int64_t started_ms;

    char *journal_directory;
    struct journal_mark journal_at;
    char *spool_directory;
    bool spool_has_more;
    int64_t spool_left;

    /* The hooks that the latest sync waits for, and the last generation that had its hooks. */
    struct journal_mark sync_journal_end;
    uint64_t hooks_generation;

    bool needs_reload; /* what is in memory may be ahead of the ledger */
    bool is_expiring;
    int64_t last_numbers_id;
    struct buf scan_warning;
};

/* A transaction. The commit first queues the rows that the merger changed. */
void pump_begin(struct pump *pump);
int pump_commit(struct pump *pump, struct error *err);
/* Counts both outboxes afresh. */
void pump_recount(struct pump *pump);
bool pump_is_full(const struct pump *pump);

#endif

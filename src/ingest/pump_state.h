/* What pump.c and pump_turn.c share. */
#ifndef TMA1_INGEST_PUMP_STATE_H
#define TMA1_INGEST_PUMP_STATE_H

#include "pump.h"
#include "spool.h"

struct pump {
    const struct config *config;
    const struct roots *roots;
    struct ledger *ledger;
    int ledger_number;   /* from 1; it rises when a damaged one is replaced */
    int64_t replaced_ms; /* when that last was, on the steady clock */
    struct outbox outbox;
    struct outbox team_outbox;
    struct rows team_rows;
    struct merger merger;
    struct upkeep upkeep;
    struct files files;
    int64_t started_ms;
    struct privacy_config privacy; /* what the gate was last given */

    char *journal_directory;
    struct journal_mark journal_at;
    struct journal_mark journal_previewed; /* by OTLP, ahead of the turns */
    char *spool_directory;
    bool spool_has_more;
    int64_t spool_left;
    struct spool_drops counted_drops;
    int64_t dropped; /* as last saved */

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
/* Whether the ledger is damaged, and is not one that has only just replaced another. */
bool pump_must_replace_ledger(const struct pump *pump);
/* Outside a transaction. */
int pump_replace_ledger(struct pump *pump, struct error *err);
bool pump_is_full(const struct pump *pump);

#endif

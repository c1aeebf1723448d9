/* The requests to sync that are waiting. Each waits first for the worker to put all of its
 * generation into the outbox, then for the store to take the outbox up to that point. */
#ifndef TMA1_INGEST_SYNCS_H
#define TMA1_INGEST_SYNCS_H

#include "pump.h"

#include "tma1/ingest/ingest.h"

/* A zeroed one is empty. */
struct syncs {
    struct sync *first;
    struct error refusal; /* once it has a message, every new sync fails with it */
};

void syncs_add(struct syncs *syncs, uint64_t generation, enum pass pass, ingest_done done,
               void *arg);
bool syncs_want_text(const struct syncs *syncs);
void syncs_note_turn(struct syncs *syncs, const struct turn_output *turn);
void syncs_note_stored(struct syncs *syncs, int64_t stored_id);
void syncs_fail(struct syncs *syncs, const char *reason);

#endif

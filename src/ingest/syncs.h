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
/* Tells the syncs that wait for passes up to `last_pass`. */
void syncs_note_turn(struct syncs *syncs, const struct turn_output *turn, enum pass last_pass);
/* Only a sync of the text waits for the team's server. */
void syncs_note_stored(struct syncs *syncs, int64_t stored_id, int64_t team_stored_id);
void syncs_fail(struct syncs *syncs, const char *reason);

#endif

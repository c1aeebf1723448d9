#include "syncs.h"

#include <stdlib.h>

struct sync {
    struct sync *next;
    uint64_t generation;
    enum pass pass;
    bool is_queued; /* all that it waits for is in the outbox, up to last_id */
    int64_t last_id;
    int64_t last_team_id;
    ingest_done done;
    void *arg;
};

void syncs_add(struct syncs *syncs, uint64_t generation, enum pass pass, ingest_done done,
               void *arg)
{
    if (syncs->refusal.message[0] != '\0') {
        done(&syncs->refusal, arg);
        return;
    }
    struct sync *sync = xmalloc(sizeof(*sync));
    *sync = (struct sync){syncs->first, generation, pass, .done = done, .arg = arg};
    syncs->first = sync;
}

bool syncs_want_text(const struct syncs *syncs)
{
    for (const struct sync *sync = syncs->first; sync; sync = sync->next) {
        if (sync->pass == PASS_TEXT)
            return true;
    }
    return false;
}

void syncs_note_turn(struct syncs *syncs, const struct turn_output *turn, enum pass last_pass)
{
    for (struct sync *sync = syncs->first; sync; sync = sync->next) {
        if (!sync->is_queued && sync->pass <= last_pass &&
            sync->generation <= turn->done_generation[sync->pass]) {
            sync->is_queued = true;
            sync->last_id = turn->last_outbox_id;
            sync->last_team_id = sync->pass == PASS_TEXT ? turn->last_team_id : 0;
        }
    }
}

/* `done` may add another sync, so each is unlinked first. */
static void finish(struct sync **link, const struct error *failure)
{
    struct sync *sync = *link;
    *link = sync->next;
    sync->done(failure, sync->arg);
    free(sync);
}

void syncs_note_stored(struct syncs *syncs, int64_t stored_id, int64_t team_stored_id)
{
    for (struct sync **link = &syncs->first; *link;) {
        if ((*link)->is_queued && (*link)->last_id <= stored_id &&
            (*link)->last_team_id <= team_stored_id)
            finish(link, NULL);
        else
            link = &(*link)->next;
    }
}

void syncs_fail(struct syncs *syncs, const char *reason)
{
    struct error failure;
    error_set(&failure, "%s", reason);
    struct sync *failed = syncs->first;
    syncs->first = NULL;
    while (failed)
        finish(&failed, &failure);
}

/* Runs the rules over stored history, on that history's clock, and lists what would have been said.
 * It injects nothing and writes nothing. Loop thread only; the rules run on libuv's pool. */
#ifndef TMA1_PERCEPTION_REPLAY_H
#define TMA1_PERCEPTION_REPLAY_H

#include "tma1/ingest/ingest.h"

struct replay_wish {
    int64_t from_ms;
    /* These narrow the list, not what the rules see. Each may be empty. */
    struct str session; /* the start of an id */
    struct str project; /* a name or a root */
};

/* Runs exactly once. On failure `json` is empty, and `failure` is as in store/reads.h. */
typedef void (*replay_done)(struct str json, const struct error *failure, void *arg);

/* Copies the wish and the rules' settings. Reads only the rows of this host and user. */
void replay_start(uv_loop_t *loop, const struct config *config, struct store *store,
                  struct ingest *ingest, const struct replay_wish *wish, replay_done done,
                  void *arg);

#endif

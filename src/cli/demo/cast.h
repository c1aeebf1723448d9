/* Who works on what in the demo, and when. */
#ifndef TMA1_CLI_DEMO_CAST_H
#define TMA1_CLI_DEMO_CAST_H

#include "play.h"

#define CAST_LIVE_SESSIONS 5

/* A zeroed one has not started. */
struct cast {
    struct play plays[CAST_LIVE_SESSIONS];
    uint64_t started;
};

/* Writes the projects, and the sessions of the days up to `now_ms`. It needs no daemon. */
void cast_write_history(struct stage *stage, int days, int64_t now_ms);
/* Brings the live sessions up to `now_ms`, starting another for each that is over. */
void cast_advance(struct cast *cast, struct stage *stage, int64_t now_ms);
void cast_release(struct cast *cast);

#endif

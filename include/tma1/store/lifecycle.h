/* The states of a supervised child and the delays between its lives. No I/O and no clock. */
#ifndef TMA1_STORE_LIFECYCLE_H
#define TMA1_STORE_LIFECYCLE_H

#include <stdbool.h>
#include <stdint.h>

enum phase {
    PHASE_WAITING,  /* no child yet, or the delay after a death */
    PHASE_STARTING, /* a child runs, and has not answered */
    PHASE_UP,
    PHASE_FAILED, /* no child, and there will be none */
    PHASE_STOPPING,
    PHASE_STOPPED,
};

/* A zeroed one is waiting for its first child. */
struct lifecycle {
    enum phase phase;
    bool was_up;
    int deaths;
    int64_t spawned_ms;
    int64_t delay_ms;
};

bool lifecycle_may_enter(const struct lifecycle *life, enum phase next);
/* A move that is not allowed is a bug. */
void lifecycle_enter(struct lifecycle *life, enum phase next, int64_t now_ms);
/* Counts a death, or a failure to spawn, and returns how long to wait before the next child. */
int64_t lifecycle_died(struct lifecycle *life, int64_t now_ms);
/* 1 s after 0, then doubling to 30 s. */
int64_t lifecycle_next_delay(int64_t delay_ms);

#endif

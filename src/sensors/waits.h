/* Callers that wait for a condition, each for a limited time. Loop thread only. */
#ifndef TMA1_SENSORS_WAITS_H
#define TMA1_SENSORS_WAITS_H

#include <stdbool.h>
#include <uv.h>

/* Embed it in whatever carries the rest. It must live until `end` is called. */
struct wait {
    bool (*is_over)(struct wait *wait);
    void (*end)(struct wait *wait); /* runs exactly once, and may add waits */
    uint64_t deadline_ms;
    struct wait *next;
};

struct waits {
    uv_timer_t timer;
    struct wait *first; /* oldest */
    bool is_closing;
};

void waits_init(struct waits *waits, uv_loop_t *loop);
/* Ends every wait. `closed` gets the timer's handle. */
void waits_close(struct waits *waits, uv_close_cb closed);
/* A wait that is already over ends before this returns. */
void waits_add(struct waits *waits, struct wait *wait, uint64_t limit_ms);
/* Call it whenever a condition may have come true. */
void waits_check(struct waits *waits);

#endif

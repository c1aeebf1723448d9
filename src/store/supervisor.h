/* Keeps one store child running. */
#ifndef TMA1_STORE_SUPERVISOR_H
#define TMA1_STORE_SUPERVISOR_H

#include "child.h"
#include "client.h"
#include "launch.h"
#include "tma1/store/lifecycle.h"

/* Each runs from the loop, and none once the supervisor is stopping. */
struct supervisor_hooks {
    void (*up)(void *arg);
    void (*down)(const char *why, void *arg);
    void (*failed)(const char *why, void *arg); /* for good */
    void *arg;
};

struct supervisor {
    const struct config *config;
    struct launch *launch;
    struct client *client;
    struct supervisor_hooks hooks;
    const char *lock_file; /* under the data directory; may be changed before the start */
    char url[sizeof("http://127.0.0.1:65535")]; /* of the present child */

    struct lifecycle life;
    struct child *child;
    uv_timer_t timer;
    int64_t locked_out_since_ms;
    int probed_life; /* the count of deaths when the probe in flight was sent */
    bool probing;
    bool stop_expected;
    struct error death; /* of a child that ended cleanly, until it is logged */
    int restarts;
    void (*stopped)(void *arg);
};

/* Borrows everything. Nothing runs until supervisor_start. */
void supervisor_init(struct supervisor *supervisor, uv_loop_t *loop, const struct config *config,
                     struct client *client, struct supervisor_hooks hooks);
void supervisor_start(struct supervisor *supervisor, struct launch *launch);
/* Stops the child, then calls `stopped` from the loop with the hooks' argument. */
void supervisor_stop(struct supervisor *supervisor, void (*stopped)(void *arg));

#endif

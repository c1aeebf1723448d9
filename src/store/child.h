/* One run of a program, in its own session. Its stdin ends when we do, however we end. */
#ifndef TMA1_STORE_CHILD_H
#define TMA1_STORE_CHILD_H

#include "tma1/base/error.h"

#include <stdbool.h>
#include <uv.h>

/* How long a child has between SIGINT and SIGKILL. */
#define CHILD_GRACE_MS 10000
/* Where a child finds its lock. */
#define CHILD_LOCK_FD 3

struct child;

struct child_exit {
    int status;        /* -1 when a signal ended it */
    const char *cause; /* "exit status 1: <what it said last>" */
    const char *output;
};

struct child_options {
    const char *program;
    char **argv;
    int lock_fd;      /* inherited, so that the lock lasts as long as the child; or -1 */
    bool keep_stdout; /* otherwise `output` is only its stderr */
    /* Runs once from the loop; the child is gone afterwards. */
    void (*exited)(const struct child_exit *exit, void *arg);
    void *arg;
};

/* The child gets our environment less our secrets. NULL on failure. */
struct child *child_spawn(uv_loop_t *loop, const struct child_options *options, struct error *err);
int child_pid(const struct child *child);
/* SIGINT and SIGCONT now, SIGKILL after the grace period. May be repeated. */
void child_stop(struct child *child);
void child_kill(struct child *child);

#endif

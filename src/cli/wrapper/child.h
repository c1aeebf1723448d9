/* The wrapped command: a child in our own process group, so that the terminal treats it as if it
 * had been run directly. There is one for each process. */
#ifndef TMA1_CLI_WRAPPER_CHILD_H
#define TMA1_CLI_WRAPPER_CHILD_H

#include "tma1/base/error.h"

#include <stdbool.h>

#define STREAM_COUNT 2

struct child {
    int streams[STREAM_COUNT]; /* its stdout and stderr; -1 where ours is closed */
    int ended;                 /* becomes readable once it has ended */
};

/* Call it before any thread starts. `settings` are "NAME=value" words, and both lists end with
 * NULL. A program that cannot be run is a child that says so and exits as a shell would. */
int child_start(struct child *child, char *const program[], char *const settings[],
                struct error *err);
/* Once it has ended: its exit status, or 128 plus its signal. */
int child_status(const struct child *child);
/* Leaves a process behind that copies `from` to `to` for as long as anything writes to it. */
void child_hand_over(int from, int to);

#endif

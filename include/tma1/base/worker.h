/* A thread that takes blocking jobs from the loop, one at a time and in order. */
#ifndef TMA1_BASE_WORKER_H
#define TMA1_BASE_WORKER_H

#include <uv.h>

/* macOS gives threads 512 kB by default, too little for SQLite and deeply nested input. */
#define WORKER_STACK_BYTES ((size_t)8 * 1024 * 1024)

struct worker;

/* Embed a job in whatever carries its input and result. It must live until `done` is called. */
struct job {
    void (*run)(struct job *job);  /* on the worker's thread */
    void (*done)(struct job *job); /* then on the loop's thread */
    struct job *next;
};

/* All three are for the loop's thread. */
struct worker *worker_new(uv_loop_t *loop);
void worker_submit(struct worker *worker, struct job *job);
/* Finishes every submitted job, calls `closed` (unless NULL) from the loop, and frees the
 * worker. Only a `done` callback may still submit. */
void worker_close(struct worker *worker, void (*closed)(void *arg), void *arg);

#endif

#include "tma1/base/worker.h"

#include "tma1/base/alloc.h"

#include <stdbool.h>
#include <stdlib.h>

struct job_queue {
    struct job *first;
    struct job *last;
};

struct worker {
    uv_thread_t thread;
    uv_async_t wake_loop;

    uv_mutex_t lock; /* guards the next four */
    uv_cond_t wake_thread;
    struct job_queue waiting;
    struct job_queue finished;
    bool exiting;

    size_t unfinished; /* jobs whose `done` has not been called */
    bool closing;
    void (*closed)(void *arg);
    void *closed_arg;
};

static void queue_push(struct job_queue *queue, struct job *job)
{
    job->next = NULL;
    if (queue->first)
        queue->last->next = job;
    else
        queue->first = job;
    queue->last = job;
}

static void run_jobs(void *arg)
{
    struct worker *worker = arg;
    uv_mutex_lock(&worker->lock);
    while (!worker->exiting) {
        struct job *job = worker->waiting.first;
        if (!job) {
            uv_cond_wait(&worker->wake_thread, &worker->lock);
            continue;
        }
        worker->waiting.first = job->next;
        uv_mutex_unlock(&worker->lock);
        job->run(job);
        uv_mutex_lock(&worker->lock);
        queue_push(&worker->finished, job);
        uv_async_send(&worker->wake_loop);
    }
    uv_mutex_unlock(&worker->lock);
}

static void on_closed(uv_handle_t *handle)
{
    struct worker *worker = handle->data;
    uv_cond_destroy(&worker->wake_thread);
    uv_mutex_destroy(&worker->lock);
    if (worker->closed)
        worker->closed(worker->closed_arg);
    free(worker);
}

static void end_thread(struct worker *worker)
{
    uv_mutex_lock(&worker->lock);
    worker->exiting = true;
    uv_cond_signal(&worker->wake_thread);
    uv_mutex_unlock(&worker->lock);
    uv_thread_join(&worker->thread);
    uv_close((uv_handle_t *)&worker->wake_loop, on_closed);
}

static void on_wake(uv_async_t *handle)
{
    struct worker *worker = handle->data;
    uv_mutex_lock(&worker->lock);
    struct job *job = worker->finished.first;
    worker->finished.first = NULL;
    uv_mutex_unlock(&worker->lock);
    while (job) {
        struct job *next = job->next;
        worker->unfinished--;
        job->done(job);
        job = next;
    }
    if (worker->closing && worker->unfinished == 0)
        end_thread(worker);
}

struct worker *worker_new(uv_loop_t *loop)
{
    struct worker *worker = xcalloc(1, sizeof(*worker));
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, WORKER_STACK_BYTES};
    worker->wake_loop.data = worker;
    /* These fail only for want of memory or threads, which is fatal. */
    if (uv_mutex_init(&worker->lock) || uv_cond_init(&worker->wake_thread) ||
        uv_async_init(loop, &worker->wake_loop, on_wake) ||
        uv_thread_create_ex(&worker->thread, &options, run_jobs, worker))
        abort();
    return worker;
}

void worker_submit(struct worker *worker, struct job *job)
{
    worker->unfinished++;
    uv_mutex_lock(&worker->lock);
    queue_push(&worker->waiting, job);
    uv_cond_signal(&worker->wake_thread);
    uv_mutex_unlock(&worker->lock);
}

void worker_close(struct worker *worker, void (*closed)(void *arg), void *arg)
{
    worker->closing = true;
    worker->closed = closed;
    worker->closed_arg = arg;
    uv_async_send(&worker->wake_loop);
}

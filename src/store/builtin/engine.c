/* Tasks wait in the engine's queues rather than a worker's, so that a query goes to whichever
 * reader is free first. */
#include "engine.h"

#include "sweep.h"

#include "tma1/base/clock.h"
#include "tma1/base/heap.h"
#include "tma1/base/log.h"
#include "tma1/base/priority.h"

#include <stdlib.h>

#define WRITER 0
#define LANES 5
#define TRIM_AFTER_MS (5 * MS_PER_SECOND)
#define SWEEPS_PER_TTL 8
#define SWEEP_MIN_MS MS_PER_SECOND
#define SWEEP_MAX_MS (6 * MS_PER_HOUR)
#define SWEEP_RETRY_MS MS_PER_MINUTE

struct task_queue {
    struct engine_task *first;
    struct engine_task *last;
};

/* A worker, and what only it may touch while it is busy. */
struct lane {
    struct engine *engine;
    struct worker *worker; /* started on first use */
    struct job job;
    bool busy;
    struct engine_task *task; /* NULL while it is trimming */
    struct catalog *catalog;
    struct reader reader;
};

struct engine {
    uv_loop_t *loop;
    struct lane lanes[LANES];
    struct task_queue writes;
    struct task_queue reads;
    uv_timer_t trim_timer;

    uv_timer_t sweep_timer;
    struct engine_task sweep_task;
    struct sweep sweep;
    struct error sweep_error;
    bool sweep_failed;
    enum {
        SWEEPER_WAITING,
        SWEEPER_RUNNING,
        SWEEPER_RUNNING_STALE, /* a TTL changed meanwhile, so it has to run again */
    } sweeper;

    bool closing;
    int open_parts; /* timers and workers that have yet to close */
};

static void dispatch(struct engine *engine);
static void request_sweep(struct engine *engine);

static void trim(struct lane *lane)
{
    reader_release(&lane->reader);
    if (lane->catalog)
        catalog_trim(lane->catalog);
    alloc_trim();
    heap_shorten_own();
}

static void run_job(struct job *job)
{
    struct lane *lane = CONTAINER_OF(job, struct lane, job);
    if (lane->task)
        lane->task->run(lane->task, lane->catalog, &lane->reader);
    else
        trim(lane);
}

static void on_trim_timer(uv_timer_t *timer)
{
    struct engine *engine = timer->data;
    for (struct lane *lane = engine->lanes; lane < engine->lanes + LANES; lane++) {
        if (lane->busy || (!lane->reader.db && !lane->catalog))
            continue;
        lane->busy = true;
        worker_submit(lane->worker, &lane->job);
    }
}

static void finish_job(struct job *job)
{
    struct lane *lane = CONTAINER_OF(job, struct lane, job);
    struct engine *engine = lane->engine;
    struct engine_task *task = lane->task;
    if (lane->catalog && catalog_take_ttl_change(lane->catalog))
        request_sweep(engine);
    lane->task = NULL;
    if (task)
        task->done(task);
    if (task && !engine->closing)
        uv_timer_start(&engine->trim_timer, on_trim_timer, TRIM_AFTER_MS, 0);
    lane->busy = false;
    dispatch(engine);
}

static void part_closed(void *arg)
{
    struct engine *engine = arg;
    if (--engine->open_parts > 0)
        return;
    for (size_t i = 0; i < LANES; i++)
        reader_release(&engine->lanes[i].reader);
    catalog_close(engine->lanes[WRITER].catalog);
    free(engine);
}

static void timer_closed(uv_handle_t *timer)
{
    part_closed(timer->data);
}

static void close_parts(struct engine *engine)
{
    engine->open_parts = 2;
    uv_close((uv_handle_t *)&engine->trim_timer, timer_closed);
    uv_close((uv_handle_t *)&engine->sweep_timer, timer_closed);
    for (size_t i = 0; i < LANES; i++) {
        if (!engine->lanes[i].worker)
            continue;
        engine->open_parts++;
        worker_close(engine->lanes[i].worker, part_closed, engine);
    }
}

static void start_worker(struct lane *lane)
{
    lane->worker = worker_new(lane->engine->loop);
    if (lane->catalog)
        priority_lower(lane->worker);
}

static void dispatch(struct engine *engine)
{
    bool any_busy = false;
    for (struct lane *lane = engine->lanes; lane < engine->lanes + LANES; lane++) {
        struct task_queue *queue = lane->catalog ? &engine->writes : &engine->reads;
        if (!lane->busy && queue->first) {
            lane->busy = true;
            lane->task = queue->first;
            queue->first = lane->task->next;
            if (!lane->worker)
                start_worker(lane);
            worker_submit(lane->worker, &lane->job);
        }
        any_busy |= lane->busy;
    }
    if (engine->closing && !any_busy)
        close_parts(engine);
}

void builtin_engine_submit(struct engine *engine, struct engine_task *task)
{
    struct task_queue *queue = task->writes ? &engine->writes : &engine->reads;
    task->next = NULL;
    if (queue->first)
        queue->last->next = task;
    else
        queue->first = task;
    queue->last = task;
    dispatch(engine);
}

static void request_sweep(struct engine *engine)
{
    if (engine->closing)
        return;
    if (engine->sweeper != SWEEPER_WAITING) {
        engine->sweeper = SWEEPER_RUNNING_STALE;
        return;
    }
    uv_timer_stop(&engine->sweep_timer);
    engine->sweeper = SWEEPER_RUNNING;
    engine->sweep = (struct sweep){0};
    builtin_engine_submit(engine, &engine->sweep_task);
}

static void on_sweep_timer(uv_timer_t *timer)
{
    request_sweep(timer->data);
}

static void run_sweep_step(struct engine_task *task, struct catalog *catalog, struct reader *reader)
{
    (void)reader;
    struct engine *engine = CONTAINER_OF(task, struct engine, sweep_task);
    engine->sweep_failed =
        sweep_step(&engine->sweep, catalog, clock_now_ms(), &engine->sweep_error) < 0;
}

/* With no TTL a sweep still gives back the space of what was deleted. */
static int64_t sweep_interval_ms(int64_t shortest_ttl_ms)
{
    int64_t interval = shortest_ttl_ms / SWEEPS_PER_TTL;
    if (shortest_ttl_ms == 0 || interval > SWEEP_MAX_MS)
        return SWEEP_MAX_MS;
    return interval < SWEEP_MIN_MS ? SWEEP_MIN_MS : interval;
}

static void finish_sweep_step(struct engine_task *task)
{
    struct engine *engine = CONTAINER_OF(task, struct engine, sweep_task);
    if (engine->closing)
        return;
    if (!engine->sweep_failed && engine->sweep.phase != SWEEP_DONE) {
        builtin_engine_submit(engine, task);
        return;
    }
    int64_t wait_ms = sweep_interval_ms(engine->sweep.shortest_ttl_ms);
    if (engine->sweep_failed) {
        log_warn("cannot remove expired rows", LOG_TEXT("error", engine->sweep_error.message));
        wait_ms = wait_ms < SWEEP_RETRY_MS ? wait_ms : SWEEP_RETRY_MS;
    }
    if (engine->sweeper == SWEEPER_RUNNING_STALE)
        wait_ms = 0;
    engine->sweeper = SWEEPER_WAITING;
    uv_timer_start(&engine->sweep_timer, on_sweep_timer, (uint64_t)wait_ms, 0);
}

struct engine *builtin_engine_new(uv_loop_t *loop, struct catalog *catalog, const char *path)
{
    struct engine *engine = xcalloc(1, sizeof(*engine));
    engine->loop = loop;
    for (size_t i = 0; i < LANES; i++) {
        engine->lanes[i] = (struct lane){
            .engine = engine,
            .job = {.run = run_job, .done = finish_job},
            .reader = {.path = path},
        };
    }
    engine->lanes[WRITER].catalog = catalog;
    uv_timer_init(loop, &engine->trim_timer);
    uv_timer_init(loop, &engine->sweep_timer);
    engine->trim_timer.data = engine;
    engine->sweep_timer.data = engine;
    engine->sweep_task =
        (struct engine_task){.writes = true, .run = run_sweep_step, .done = finish_sweep_step};
    request_sweep(engine);
    return engine;
}

void builtin_engine_close(struct engine *engine)
{
    engine->closing = true;
    uv_timer_stop(&engine->trim_timer);
    uv_timer_stop(&engine->sweep_timer);
    dispatch(engine);
}

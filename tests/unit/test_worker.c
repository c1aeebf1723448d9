#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/base/worker.h"

#define JOBS 500

struct step {
    struct job job;
    struct line *line;
    int ran_as;
    int done_as;
    bool ran_elsewhere;
};

struct line {
    struct worker *worker;
    uv_thread_t loop_thread;
    struct step steps[JOBS + 1];
    int runs; /* the worker's thread alone */
    int dones;
    int dones_at_close;
};

static void run_step(struct job *job)
{
    struct step *step = CONTAINER_OF(job, struct step, job);
    uv_thread_t self = uv_thread_self();
    step->ran_elsewhere = !uv_thread_equal(&self, &step->line->loop_thread);
    step->ran_as = step->line->runs++;
}

static void finish_step(struct job *job)
{
    struct step *step = CONTAINER_OF(job, struct step, job);
    struct line *line = step->line;
    step->done_as = line->dones++;
    if (line->dones == JOBS)
        worker_submit(line->worker, &line->steps[JOBS].job);
}

static void on_closed(void *arg)
{
    struct line *line = arg;
    line->dones_at_close = line->dones;
}

static void closing_finishes_every_job_in_order(void **state)
{
    (void)state;
    static struct line line;
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    line.loop_thread = uv_thread_self();
    line.worker = worker_new(&loop);
    for (int i = 0; i <= JOBS; i++)
        line.steps[i] = (struct step){.job = {run_step, finish_step}, .line = &line};
    for (int i = 0; i < JOBS; i++)
        worker_submit(line.worker, &line.steps[i].job);
    worker_close(line.worker, on_closed, &line);
    assert_int_equal(line.dones, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(line.dones_at_close, JOBS + 1);
    for (int i = 0; i <= JOBS; i++) {
        assert_true(line.steps[i].ran_elsewhere);
        assert_int_equal(line.steps[i].ran_as, i);
        assert_int_equal(line.steps[i].done_as, i);
    }
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void an_idle_worker_closes(void **state)
{
    (void)state;
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    worker_close(worker_new(&loop), NULL, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closing_finishes_every_job_in_order),
        cmocka_unit_test(an_idle_worker_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

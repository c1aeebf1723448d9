#include "greeting.h"

#define RETRY_MS 1000

static void start(struct greeting *greeting);

static void on_retry_due(uv_timer_t *timer)
{
    start(timer->data);
}

/* Returns false, having arranged what comes next, when the greeting cannot go on as it is. */
static bool may_go_on(struct greeting *greeting, bool failed)
{
    if (!greeting->is_stopped && !greeting->is_outdated && !failed)
        return true;
    greeting->is_busy = false;
    buf_release(&greeting->step.query);
    if (!greeting->is_stopped)
        uv_timer_start(&greeting->retry_timer, on_retry_due, failed ? RETRY_MS : 0, 0);
    return false;
}

static void on_reply(const struct store_reply *reply, void *arg)
{
    struct greeting *greeting = arg;
    error_set(&greeting->problem, "%s", reply->error);
    if (!may_go_on(greeting, reply->verdict != STORE_DONE))
        return;
    buf_add_str(&greeting->step.reply, reply->body);
    worker_submit(greeting->worker, &greeting->job);
}

static void run_step(struct job *job)
{
    struct greeting *greeting = CONTAINER_OF(job, struct greeting, job);
    buf_clear(&greeting->step.query);
    pump_greet(greeting->pump, &greeting->step);
    buf_release(&greeting->step.reply);
}

static void on_step_done(struct job *job)
{
    struct greeting *greeting = CONTAINER_OF(job, struct greeting, job);
    const struct greeting_step *step = &greeting->step;
    if (step->failed && greeting->ledger_failed)
        greeting->ledger_failed(greeting->arg);
    if (step->send_first_id > 0 && !greeting->is_stopped && !greeting->is_outdated)
        sender_allow_through(greeting->sender, step->send_first_id);
    if (!may_go_on(greeting, step->failed || step->send_first_id > 0))
        return;
    if (greeting->step.query.len > 0) {
        store_read(greeting->store, buf_str(&greeting->step.query), on_reply, greeting);
        return;
    }
    buf_release(&greeting->step.query);
    greeting->is_busy = false;
    greeting->is_done = true;
    greeting->done(greeting->arg);
}

static void start(struct greeting *greeting)
{
    if (greeting->is_busy || greeting->is_done ||
        store_status(greeting->store).state != STORE_READY)
        return;
    greeting->is_busy = true;
    greeting->is_outdated = false;
    greeting->step = (struct greeting_step){.is_team = greeting->is_team};
    greeting->job = (struct job){.run = run_step, .done = on_step_done};
    worker_submit(greeting->worker, &greeting->job);
}

void greeting_init(struct greeting *greeting, uv_loop_t *loop)
{
    uv_timer_init(loop, &greeting->retry_timer);
    greeting->retry_timer.data = greeting;
}

void greeting_store_changed(struct greeting *greeting)
{
    greeting->is_done = false;
    greeting->is_outdated = true;
    start(greeting);
}

void greeting_close(struct greeting *greeting)
{
    greeting->is_stopped = true;
    uv_close((uv_handle_t *)&greeting->retry_timer, NULL);
}

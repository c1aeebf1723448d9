#include "wait.h"

#include <stdlib.h>

void wait_begin(struct wait *wait)
{
    perception_hold(wait->perception);
    wait->pending = 1;
}

void wait_add(struct wait *wait)
{
    wait->pending++;
}

static void end(struct wait *wait)
{
    if (wait->is_over)
        return;
    wait->is_over = true;
    wait->ready(wait);
}

static void release(struct wait *wait)
{
    struct perception *perception = wait->perception;
    wait->release(wait);
    perception_let_go(perception);
}

static void on_timer_closed(uv_handle_t *timer)
{
    release(CONTAINER_OF(timer, struct wait, timer));
}

void wait_arrived(struct wait *wait)
{
    if (--wait->pending > 0)
        return;
    end(wait);
    if (wait->has_timer)
        uv_close((uv_handle_t *)&wait->timer, on_timer_closed);
    else
        release(wait);
}

static void on_deadline(uv_timer_t *timer)
{
    end(CONTAINER_OF(timer, struct wait, timer));
}

void wait_until(struct wait *wait, uint64_t limit_ms)
{
    wait->has_timer = wait->pending > 1;
    if (wait->has_timer) {
        uv_timer_init(wait->perception->loop, &wait->timer);
        uv_timer_start(&wait->timer, on_deadline, limit_ms, 0);
    }
    wait_arrived(wait);
}

struct session_wait {
    struct wait *wait;
    struct buf agent_source;
    struct buf session_id;
};

static void on_recalled(const struct news *news, void *arg)
{
    struct session_wait *asked = arg;
    struct perception *perception = asked->wait->perception;
    perception_remember(perception, news);
    /* One that the ledger has never heard of has no history to wait for. */
    struct working_set *set = roster_find(&perception->roster, buf_str(&asked->agent_source),
                                          buf_str(&asked->session_id));
    if (set)
        set->is_loaded = true;
    wait_arrived(asked->wait);
    buf_release(&asked->agent_source);
    buf_release(&asked->session_id);
    free(asked);
}

void wait_for_session(struct wait *wait, struct str agent_source, struct str session_id)
{
    struct perception *perception = wait->perception;
    struct working_set *set = roster_find(&perception->roster, agent_source, session_id);
    /* Recalls are answered in order, so this one follows that of the recent sessions. */
    if (perception->has_recent_sessions && (session_id.len == 0 || (set && set->is_loaded)))
        return;
    if (set)
        set->is_loading = true;
    struct session_wait *asked = xcalloc(1, sizeof(*asked));
    asked->wait = wait;
    buf_add_str(&asked->agent_source, agent_source);
    buf_add_str(&asked->session_id, session_id);
    wait_add(wait);
    ingest_recall(perception->ingest, agent_source, session_id, on_recalled, asked);
}

static void on_project(void *arg)
{
    wait_arrived(arg);
}

void wait_for_project(struct wait *wait, struct str cwd, uint64_t limit_ms)
{
    if (cwd.len == 0)
        return;
    wait_add(wait);
    sensors_await(wait->perception->sensors, cwd, limit_ms, on_project, wait);
}

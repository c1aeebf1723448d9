#include "slow_reply.h"

#include "tma1/store/reads.h"

#include <assert.h>
#include <stdlib.h>

struct slow_reply *slow_reply_new(struct api *api, struct http_request *request,
                                  struct filter *filter)
{
    struct slow_reply *reply = xmalloc(sizeof(*reply));
    *reply = (struct slow_reply){.api = api, .request = request, .content_type = JSON_TYPE};
    if (filter) {
        reply->filter = *filter;
        *filter = (struct filter){0};
    }
    return reply;
}

void slow_reply_free(struct slow_reply *reply)
{
    for (size_t i = 0; i < SLOW_REPLY_READS; i++)
        buf_release(&reply->statements[i]);
    buf_release(&reply->out.text);
    filter_release(&reply->filter);
    zone_free(reply->zone);
    prices_free(reply->prices);
    arena_release(&reply->arena);
    free(reply);
}

static void was_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct slow_reply *reply = arg;
    if (failure) {
        reply_store_failure(reply->request, failure);
        slow_reply_free(reply);
        return;
    }
    for (size_t i = 0; i < SLOW_REPLY_READS; i++) {
        if (reply->statements[i].len > 0)
            reply->bodies[i] = arena_copy(&reply->arena, bodies[i]);
        buf_clear(&reply->statements[i]);
    }
    reply->next(reply);
}

void slow_reply_read(struct slow_reply *reply, slow_step next)
{
    reply->next = next;
    store_read_all(reply->api->store, reply->statements, SLOW_REPLY_READS, was_read, reply);
}

static void run_writer(uv_work_t *work)
{
    struct slow_reply *reply = CONTAINER_OF(work, struct slow_reply, work);
    reply->next(reply);
}

static void was_written(uv_work_t *work, int status)
{
    (void)status; /* The work is never cancelled. */
    slow_reply_send(CONTAINER_OF(work, struct slow_reply, work));
}

void slow_reply_write(struct slow_reply *reply, slow_step write)
{
    reply->next = write;
    int rc = uv_queue_work(reply->api->sync_timer.loop, &reply->work, run_writer, was_written);
    assert(rc == 0);
}

static void run_git_step(struct job *job)
{
    struct slow_reply *reply = CONTAINER_OF(job, struct slow_reply, git_job);
    reply->step(reply);
}

static void fail_for_stopping(struct slow_reply *reply)
{
    slow_reply_fail(reply, 503, &(struct error){.message = "the daemon is stopping"});
}

static void go_on(struct slow_reply *reply)
{
    if (reply->api->has_stopped_serving)
        fail_for_stopping(reply);
    else
        reply->next(reply);
}

static void git_answered(struct job *job)
{
    go_on(CONTAINER_OF(job, struct slow_reply, git_job));
}

void slow_reply_ask_git(struct slow_reply *reply, slow_step step, slow_step next)
{
    struct api *api = reply->api;
    if (api->has_stopped_serving) {
        fail_for_stopping(reply);
        return;
    }
    if (!api->git_worker)
        api->git_worker = worker_new(api->sync_timer.loop);
    reply->step = step;
    reply->next = next;
    reply->git_job = (struct job){run_git_step, git_answered};
    worker_submit(api->git_worker, &reply->git_job);
}

static void run_step(uv_work_t *work)
{
    struct slow_reply *reply = CONTAINER_OF(work, struct slow_reply, work);
    reply->step(reply);
}

static void has_worked(uv_work_t *work, int status)
{
    (void)status; /* The work is never cancelled. */
    go_on(CONTAINER_OF(work, struct slow_reply, work));
}

void slow_reply_work(struct slow_reply *reply, slow_step step, slow_step next)
{
    reply->step = step;
    reply->next = next;
    int rc = uv_queue_work(reply->api->sync_timer.loop, &reply->work, run_step, has_worked);
    assert(rc == 0);
}

void slow_reply_send(struct slow_reply *reply)
{
    http_reply(reply->request, 200, reply->content_type, buf_str(&reply->out.text));
    slow_reply_free(reply);
}

void slow_reply_fail(struct slow_reply *reply, int status, const struct error *err)
{
    http_reply_error(reply->request, status, "%s", err->message);
    slow_reply_free(reply);
}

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

static void release(struct slow_reply *reply)
{
    for (size_t i = 0; i < SLOW_REPLY_READS; i++)
        buf_release(&reply->statements[i]);
    buf_release(&reply->out.text);
    filter_release(&reply->filter);
    zone_free(reply->zone);
    arena_release(&reply->arena);
    free(reply);
}

static void was_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct slow_reply *reply = arg;
    if (failure) {
        reply_store_failure(reply->request, failure);
        release(reply);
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
    struct slow_reply *reply = CONTAINER_OF(work, struct slow_reply, work);
    http_reply(reply->request, 200, reply->content_type, buf_str(&reply->out.text));
    release(reply);
}

void slow_reply_write(struct slow_reply *reply, slow_step write)
{
    reply->next = write;
    int rc = uv_queue_work(reply->api->sync_timer.loop, &reply->work, run_writer, was_written);
    assert(rc == 0);
}

void slow_reply_fail(struct slow_reply *reply, int status, const struct error *err)
{
    http_reply_error(reply->request, status, "%s", err->message);
    release(reply);
}

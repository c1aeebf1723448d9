/* POST /api/sync[?scope=numbers]. It takes as long as the import does, but gives up on a store
 * that stays away. */
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"

#include <stdlib.h>

#define STORE_PATIENCE_MS (2 * MS_PER_MINUTE)

struct pending_sync {
    struct api *api;
    ingest_done done;
    void *arg;
};

struct waiter {
    struct api *api;
    struct http_request *request;
    struct buf json; /* the answer, unless it is that of /api/sync */
};

static void on_check_due(uv_timer_t *timer)
{
    struct api *api = timer->data;
    struct store_status store = store_status(api->store);
    const char *problem =
        store.state == STORE_READY ? ingest_status(api->ingest).stall : store.problem;
    if ((store.state == STORE_READY && problem[0] == '\0') || store.downloaded_bytes > 0)
        api->store_seen_ms = clock_steady_ms();
    if (clock_steady_ms() - api->store_seen_ms < STORE_PATIENCE_MS)
        return;
    char *reason = xasprintf("gave up waiting for the store: %s", problem);
    ingest_cancel_syncs(api->ingest, reason);
    free(reason);
}

static void on_sync_over(const struct error *failure, void *arg)
{
    struct pending_sync sync = *(struct pending_sync *)arg;
    free(arg);
    if (--sync.api->syncs == 0)
        uv_timer_stop(&sync.api->sync_timer);
    sync.done(failure, sync.arg);
}

void api_sync(struct api *api, bool numbers_only, ingest_done done, void *arg)
{
    if (api->syncs++ == 0) {
        api->store_seen_ms = clock_steady_ms();
        uv_timer_start(&api->sync_timer, on_check_due, MS_PER_SECOND, MS_PER_SECOND);
    }
    struct pending_sync *sync = xmalloc(sizeof(*sync));
    *sync = (struct pending_sync){api, done, arg};
    ingest_sync(api->ingest, numbers_only, on_sync_over, sync);
}

static void on_synced(const struct error *failure, void *arg)
{
    struct waiter waiter = *(struct waiter *)arg;
    free(arg);
    if (waiter.json.len == 0) {
        buf_add_cstr(&waiter.json, "{\"status\":\"ok\"");
        add_warnings(waiter.api, &waiter.json);
        buf_add_char(&waiter.json, '}');
    }
    if (failure)
        http_reply_error(waiter.request, 503, "%.*s", STR_ARG(str_trim(str_of(failure->message))));
    else
        http_reply(waiter.request, 200, JSON_TYPE, buf_str(&waiter.json));
    buf_release(&waiter.json);
}

static void start_sync(struct api *api, struct http_request *request, bool numbers_only,
                       struct buf json)
{
    struct waiter *waiter = xmalloc(sizeof(*waiter));
    *waiter = (struct waiter){api, request, json};
    api_sync(api, numbers_only, on_synced, waiter);
}

void reply_when_stored(struct api *api, struct http_request *request, struct writer *out)
{
    start_sync(api, request, true, out->text);
    out->text = BUF_INIT;
}

void route_sync(struct api *api, struct http_request *request)
{
    struct buf scope = BUF_INIT;
    form_get(str_of(request->query), "scope", &scope);
    bool numbers_only = str_is(buf_str(&scope), "numbers");
    buf_release(&scope);
    start_sync(api, request, numbers_only, BUF_INIT);
}

/* GET and POST /api/settings. Changes take turns: each is saved off the loop, then applied. */
#include "routes.h"

#include "tma1/config/settings.h"

#include <assert.h>
#include <stdlib.h>

struct settings_save {
    struct settings_save *next;
    struct api *api;
    struct http_request *request;
    struct span body;
    struct settings_change change;
    uv_work_t work;
    int rc;
    struct error failure;
};

static void route_settings(struct api *api, struct http_request *request)
{
    struct writer out = {0};
    settings_write(&out, api->config);
    reply_written(request, &out);
}

static void apply(struct api *api, const struct settings_change *change)
{
    settings_change_apply(change, api->config);
    if (change->is_given[SETTING_LOG_LEVEL])
        log_set_level(api->config->log_level);
    if (change->is_given[SETTING_QUERY_CONCURRENCY])
        store_follow_concurrency(api->store);
    if (change->is_given[SETTING_DATA_TTL])
        store_follow_ttl(api->store);
    if (change->is_given[SETTING_DATA_TTL] || change->is_given[SETTING_STORE_TEXT] ||
        change->is_given[SETTING_EXCLUDED_PROJECTS])
        ingest_follow_settings(api->ingest);
    knowledge_follow_settings(api->knowledge);
    log_info("settings saved");
}

static void drop_first(struct api *api)
{
    struct settings_save *save = api->saves;
    api->saves = save->next;
    settings_change_release(&save->change);
    free(save);
}

static void run_save(uv_work_t *work)
{
    struct settings_save *save = CONTAINER_OF(work, struct settings_save, work);
    save->rc = settings_change_save(&save->change, save->api->config, &save->failure);
}

static void start_first(struct api *api);

static void on_saved(uv_work_t *work, int status)
{
    (void)status; /* The work is never cancelled. */
    struct settings_save *save = CONTAINER_OF(work, struct settings_save, work);
    struct api *api = save->api;
    if (save->rc < 0) {
        http_reply_error(save->request, 500, "%s", save->failure.message);
    } else {
        /* A stop that outlasted its grace has closed what would follow the change. */
        if (!api->has_stopped_serving)
            apply(api, &save->change);
        route_settings(api, save->request);
    }
    drop_first(api);
    start_first(api);
}

static void start_first(struct api *api)
{
    while (api->saves) {
        struct settings_save *save = api->saves;
        if (settings_change_read(&save->change, api->config, save->body, &save->failure) == 0) {
            int rc = uv_queue_work(api->sync_timer.loop, &save->work, run_save, on_saved);
            assert(rc == 0);
            return;
        }
        http_reply_error(save->request, 400, "%s", save->failure.message);
        drop_first(api);
    }
}

static void route_change(struct api *api, struct http_request *request)
{
    struct span body;
    if (!read_json_body(request, &body))
        return;
    struct settings_save **last = &api->saves;
    while (*last)
        last = &(*last)->next;
    *last = xmalloc(sizeof(**last));
    **last = (struct settings_save){.api = api, .request = request, .body = body};
    if (last == &api->saves)
        start_first(api);
}

const struct route settings_routes[] = {
    {"/api/settings", "GET", route_settings},
    {"/api/settings", "POST", route_change},
    {NULL},
};

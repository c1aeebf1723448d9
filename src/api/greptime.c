/* The routes that only GreptimeDB can serve: where its console is, and its Prometheus API. */
#include "routes.h"

#include "tma1/base/json.h"

#include <stdlib.h>
#include <string.h>

#define PROM_PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/"

/* Answers the request when it returns false. */
static bool require_greptime(const struct store_status *store, struct http_request *request,
                             const char *feature)
{
    if (strcmp(store->engine, engine_name(ENGINE_GREPTIME)) != 0) {
        http_reply_error(request, 501, "%s needs GreptimeDB, and this is the built-in store",
                         feature);
        return false;
    }
    if (store->state != STORE_READY) {
        http_reply_error(request, 503, "GreptimeDB is not ready: %s", store->problem);
        return false;
    }
    return true;
}

void route_console(struct api *api, struct http_request *request)
{
    struct store_status store = store_status(api->store);
    if (!require_greptime(&store, request, "the SQL console"))
        return;
    char *url = xasprintf("%s/dashboard/", store.url);
    struct buf json = BUF_INIT;
    buf_printf(&json, "{\"supervised\":%s,\"url\":", store.pid > 0 ? "true" : "false");
    json_add_string(&json, str_of(url));
    buf_add_cstr(&json, ",\"database\":");
    json_add_string(&json, str_of(store.database));
    if (store.reader) {
        buf_add_cstr(&json, ",\"user\":");
        json_add_string(&json, str_of(store.reader));
    }
    buf_add_char(&json, '}');
    http_reply(request, 200, JSON_TYPE, buf_str(&json));
    buf_release(&json);
    free(url);
}

static void on_prom_answered(const struct store_reply *reply, void *arg)
{
    struct http_request *request = arg;
    if (reply->verdict == STORE_DONE)
        http_reply(request, reply->status, reply->content_type[0] ? reply->content_type : NULL,
                   reply->body);
    else
        http_reply_error(request, 502, "%s", reply->error);
}

void route_prom(struct api *api, struct http_request *request)
{
    struct store_status store = store_status(api->store);
    const char *path = request->path + strlen(PROM_PREFIX);
    /* Any other path could lead out of the Prometheus API, with our login. */
    if (path[strspn(path, PROM_PATH_CHARACTERS)] != '\0' || strstr(path, "..")) {
        http_reply_error(request, 400, "'%.200s' is no path of the Prometheus API", path);
        return;
    }
    if (!require_greptime(&store, request, "PromQL"))
        return;
    const struct prometheus_call call = {
        .method = request->method,
        .path = path,
        .query = request->query,
        .content_type = http_header(request, "Content-Type"),
        .body = buf_str(&request->body),
    };
    store_ask_prometheus(api->store, &call, on_prom_answered, request);
}

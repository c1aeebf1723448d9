#include "routes.h"

#include "tma1/api/dashboard.h"
#include "tma1/api/usage.h"
#include "tma1/base/worker.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void route_usage(struct api *api, struct http_request *request)
{
    api_usage(request, api->store);
}

static void route_dashboard(struct api *api, struct http_request *request)
{
    (void)api;
    api_dashboard(request);
}

static const struct route core_routes[] = {
    {"/api/hooks", "POST", route_hook},
    {"/api/hooks/stream", "GET", route_stream},
    {"/api/query", "POST", route_query},
    {"/api/sync", "POST", route_sync},
    {"/api/usage", "GET", route_usage},
    {"/health", "GET", route_health, .is_public = true},
    {"/status", "GET", route_status},
    {"/v1/logs", "POST", route_otlp},
    {"/v1/metrics", "POST", route_otlp},
    {"/v1/traces", "POST", route_otlp},
    {"/v1/otlp/v1/logs", "POST", route_otlp},
    {"/v1/otlp/v1/metrics", "POST", route_otlp},
    {"/v1/otlp/v1/traces", "POST", route_otlp},
    {"/api/console", "GET", route_console},
    {PROM_PREFIX, NULL, route_prom},
    {NULL},
};

static const struct route *const route_tables[] = {
    core_routes,     access_routes,     agent_view_routes, blame_routes,  block_routes,
    budget_routes,   context_routes,    doctor_routes,     forget_routes, overview_routes,
    price_routes,    project_routes,    prompt_routes,     recall_routes, session_routes,
    settings_routes, statusline_routes, knowledge_routes,  waste_routes,
};

static bool takes_path(const struct route *route, struct str path)
{
    return str_ends(str_of(route->path), "/") ? str_starts(path, route->path)
                                              : str_is(path, route->path);
}

/* The route for the path and method, or NULL. `allowed` gets the path's other methods. */
static const struct route *route_of(struct str path, const char *method, struct buf *allowed)
{
    static const struct route dashboard[] = {{"/", "GET", route_dashboard, .is_public = true},
                                             {NULL}};
    for (size_t i = 0; i <= COUNT_OF(route_tables); i++) {
        bool is_last = i == COUNT_OF(route_tables);
        if (is_last && (allowed->len > 0 || str_starts(path, "/api/") || str_starts(path, "/v1/")))
            break;
        for (const struct route *route = is_last ? dashboard : route_tables[i]; route->path;
             route++) {
            if (!takes_path(route, path))
                continue;
            if (!route->method || strcmp(method, route->method) == 0)
                return route;
            buf_printf(allowed, "%s%s", allowed->len > 0 ? ", " : "", route->method);
        }
    }
    return NULL;
}

void api_handle(struct http_request *request, void *arg)
{
    struct api *api = arg;
    const char *refusal = guard_refusal(api, request);
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    struct buf allowed = BUF_INIT;
    const struct route *route = route_of(str_of(request->path), method, &allowed);
    if (refusal) {
        http_reply_error(request, 403, "%s", refusal);
    } else if (!route && allowed.len == 0) {
        http_reply_error(request, 404, "no route '%.200s'", request->path);
    } else if (!route) {
        http_add_header(request, "Allow", allowed.data);
        http_reply_error(request, 405, "'%.200s' takes %s, not %s", request->path, allowed.data,
                         request->method);
    } else if (!route->is_public &&
               !access_allows(&api->access, request, route->handle == route_otlp)) {
        access_refuse(&api->access, request);
    } else if (request->body_too_large && route->handle != route_hook) {
        http_reply_error(request, 413, "the body is larger than %zu MiB", HOOK_BODY_MAX >> 20);
    } else {
        route->handle(api, request);
    }
    buf_release(&allowed);
}

void reply_report(struct str json, const struct error *failure, void *request)
{
    if (failure)
        reply_store_failure(request, failure);
    else
        http_reply(request, 200, JSON_TYPE, json);
}

void reply_store_failure(struct http_request *request, const struct error *err)
{
    http_reply_error(request, err->code == EAGAIN ? 503 : 502, "%s", err->message);
}

bool read_json_body(struct http_request *request, struct span *object)
{
    struct error err;
    if (request->body.len > JSON_BODY_MAX)
        http_reply_error(request, 413, "the body is larger than %zu MiB", JSON_BODY_MAX >> 20);
    else if (span_parse(buf_str(&request->body), object, &err) < 0)
        http_reply_error(request, 400, "the body is not JSON: %s", err.message);
    else if (span_type(*object) != SPAN_OBJECT)
        http_reply_error(request, 400, "the body is not a JSON object");
    else
        return true;
    return false;
}

void reply_written(struct http_request *request, struct writer *out)
{
    http_reply(request, 200, JSON_TYPE, buf_str(&out->text));
    buf_release(&out->text);
}

void api_init(struct api *api, uv_loop_t *loop)
{
    uv_timer_init(loop, &api->traffic_timer);
    uv_timer_init(loop, &api->sync_timer);
    api->traffic_timer.data = api;
    api->sync_timer.data = api;
}

void api_close(struct api *api)
{
    if (api->llm_client)
        http_client_close(api->llm_client);
    if (api->git_worker)
        worker_close(api->git_worker, NULL, NULL);
    uv_close((uv_handle_t *)&api->traffic_timer, NULL);
    uv_close((uv_handle_t *)&api->sync_timer, NULL);
    map_release(&api->traffic, free);
    map_release(&api->file_changes, free);
}

char *api_url(const char *host, int port)
{
    return xasprintf(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, port);
}

char *api_address(const char *host, int port)
{
    static const char *const local[] = {"127.0.0.1", "0.0.0.0", "::", "localhost", NULL};
    return api_url(str_is_any(str_of(host), local) ? "localhost" : host, port);
}

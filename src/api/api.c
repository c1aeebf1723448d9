#include "routes.h"

#include "tma1/api/dashboard.h"
#include "tma1/api/usage.h"

#include <stdlib.h>
#include <string.h>

struct route {
    const char *path;
    const char *method; /* NULL takes any */
    void (*handle)(struct api *api, struct http_request *request);
};

static void route_usage(struct api *api, struct http_request *request)
{
    api_usage(request, api->store);
}

static void route_dashboard(struct api *api, struct http_request *request)
{
    (void)api;
    api_dashboard(request);
}

static const struct route routes[] = {
    {"/api/hooks", "POST", route_hook},         {"/api/hooks/stream", "GET", route_stream},
    {"/api/query", "POST", route_query},        {"/api/sync", "POST", route_sync},
    {"/api/usage", "GET", route_usage},         {"/health", "GET", route_health},
    {"/status", "GET", route_status},           {"/v1/logs", "POST", route_otlp},
    {"/v1/metrics", "POST", route_otlp},        {"/v1/traces", "POST", route_otlp},
    {"/v1/otlp/v1/logs", "POST", route_otlp},   {"/v1/otlp/v1/metrics", "POST", route_otlp},
    {"/v1/otlp/v1/traces", "POST", route_otlp}, {"/api/console", "GET", route_console},
};

static const struct route *route_of(const char *path)
{
    static const struct route dashboard = {"/", "GET", route_dashboard};
    static const struct route prom = {PROM_PREFIX, NULL, route_prom};
    if (str_starts(str_of(path), prom.path))
        return &prom;
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(path, routes[i].path) == 0)
            return &routes[i];
    }
    return str_starts(str_of(path), "/api/") || str_starts(str_of(path), "/v1/") ? NULL
                                                                                 : &dashboard;
}

void api_handle(struct http_request *request, void *arg)
{
    struct api *api = arg;
    const char *refusal = guard_refusal(api, request);
    const struct route *route = route_of(request->path);
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    if (refusal) {
        http_reply_error(request, 403, "%s", refusal);
    } else if (!route) {
        http_reply_error(request, 404, "no route '%.200s'", request->path);
    } else if (route->method && strcmp(method, route->method) != 0) {
        http_add_header(request, "Allow", route->method);
        http_reply_error(request, 405, "'%.200s' takes %s, not %s", request->path, route->method,
                         request->method);
    } else if (request->body_too_large && route->handle != route_hook) {
        http_reply_error(request, 413, "the body is larger than %zu MiB", HOOK_BODY_MAX >> 20);
    } else {
        route->handle(api, request);
    }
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
    uv_close((uv_handle_t *)&api->traffic_timer, NULL);
    uv_close((uv_handle_t *)&api->sync_timer, NULL);
    map_release(&api->traffic, free);
    map_release(&api->file_changes, free);
}

char *api_address(const char *host, int port)
{
    static const char *const local[] = {"127.0.0.1", "0.0.0.0", "::", "localhost", NULL};
    if (str_is_any(str_of(host), local))
        return xasprintf("http://localhost:%d", port);
    return xasprintf(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, port);
}

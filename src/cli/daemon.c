/* A stop goes from the outside in: finish requests, flush to the store, stop the store, close
 * the ledger. */
#include "tma1/cli/daemon.h"

#include "tma1/api/api.h"
#include "tma1/base/clock.h"
#include "tma1/base/version.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST_GRACE_MS (10 * MS_PER_SECOND)
#define FLUSH_GRACE_MS (10 * MS_PER_SECOND)

static const int stop_signals[] = {SIGINT, SIGTERM};

struct daemon {
    uv_loop_t loop;
    struct http_server *server;
    struct api api;
    char *url;
    uv_async_t stop_request;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    void (*stopping)(void *arg);
    void *stopping_arg;
    bool is_stopping;
    bool has_failed;
    struct error failure;
};

static void on_ingest_closed(void *arg)
{
    struct daemon *daemon = arg;
    api_close(&daemon->api);
    uv_close((uv_handle_t *)&daemon->stop_request, NULL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
}

static void on_store_stopped(void *arg)
{
    struct daemon *daemon = arg;
    if (daemon->api.ingest)
        ingest_close(daemon->api.ingest, on_ingest_closed, daemon);
    else
        on_ingest_closed(daemon);
}

static void on_flushed(void *arg)
{
    struct daemon *daemon = arg;
    if (daemon->api.store)
        store_stop(daemon->api.store, on_store_stopped, daemon);
    else
        on_store_stopped(daemon);
}

static void on_sensors_closed(void *arg)
{
    struct daemon *daemon = arg;
    if (daemon->api.ingest)
        ingest_flush(daemon->api.ingest, FLUSH_GRACE_MS, on_flushed, daemon);
    else
        on_flushed(daemon);
    stream_hub_close(daemon->api.stream);
}

static void on_knowledge_closed(void *arg)
{
    struct daemon *daemon = arg;
    keeper_close(daemon->api.keeper);
    daemon->api.keeper = NULL;
    sensors_close(daemon->api.sensors, on_sensors_closed, daemon);
}

static void on_perception_closed(void *arg)
{
    struct daemon *daemon = arg;
    knowledge_close(daemon->api.knowledge, on_knowledge_closed, daemon);
}

static void on_server_closed(void *arg)
{
    struct daemon *daemon = arg;
    daemon->api.has_stopped_serving = true;
    if (daemon->api.perception)
        perception_close(daemon->api.perception, on_perception_closed, daemon);
    else
        on_sensors_closed(daemon);
}

static void stop(struct daemon *daemon)
{
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    if (daemon->stopping)
        daemon->stopping(daemon->stopping_arg);
    if (daemon->api.store)
        store_expect_stop(daemon->api.store);
    if (daemon->api.ingest)
        ingest_refuse_syncs(daemon->api.ingest, "the daemon is stopping");
    if (daemon->server)
        http_server_close(daemon->server, REQUEST_GRACE_MS, on_server_closed, daemon);
    else
        on_server_closed(daemon);
}

static void on_signal(uv_signal_t *handle, int number)
{
    log_info("stopping", LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"));
    stop(handle->data);
}

static void on_stop_request(uv_async_t *handle)
{
    stop(handle->data);
}

static void on_store_changed(void *arg)
{
    struct daemon *daemon = arg;
    struct store_status status = store_status(daemon->api.store);
    if (!daemon->api.ingest)
        return;
    ingest_store_changed(daemon->api.ingest);
    if (daemon->api.sensors && !daemon->is_stopping)
        sensors_store_changed(daemon->api.sensors);
    if (status.state != STORE_FAILED || daemon->is_stopping)
        return;
    daemon->has_failed = true;
    error_set(&daemon->failure, "%s", status.problem);
    ingest_refuse_syncs(daemon->api.ingest, status.problem);
    if (!daemon->api.config->temporary)
        stop(daemon);
}

static void listen_for_stops(struct daemon *daemon)
{
    uv_async_init(&daemon->loop, &daemon->stop_request, on_stop_request);
    daemon->stop_request.data = daemon;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        if (!daemon->api.config->temporary)
            uv_signal_start(&daemon->signals[i], on_signal, stop_signals[i]);
    }
}

static char *local_url(const char *host, int port)
{
    if (strcmp(host, "0.0.0.0") == 0)
        host = "127.0.0.1";
    else if (strcmp(host, "::") == 0)
        host = "::1";
    return api_url(host, port);
}

/* The port comes first, so that a busy one starts nothing else. */
static int start_parts(struct daemon *daemon, struct error *err)
{
    struct api *api = &daemon->api;
    const struct config *config = api->config;
    const struct http_server_options options = {
        .host = config->host,
        .port = config->port,
        .max_body_bytes = HOOK_BODY_MAX,
        .handler = api_handle,
        .arg = api,
        .identifies_callers = true,
    };
    daemon->server = http_server_listen(&daemon->loop, &options, err);
    if (!daemon->server)
        return error_wrap(err, "cannot serve on TMA1_HOST and TMA1_PORT");
    api->port = http_server_port(daemon->server);
    access_init(&api->access, config, daemon->server);
    daemon->url = local_url(config->host, api->port);
    api->store = store_start(&daemon->loop, config, on_store_changed, daemon, err);
    if (api->store)
        api->ingest = ingest_start(&daemon->loop, config, api->store, api->stream, err);
    if (!api->ingest)
        return -1;
    api->sensors = sensors_start(&daemon->loop, config, api->store, api->ingest);
    api->keeper = keeper_start(&daemon->loop, config, api->store, api->ingest);
    api->perception = perception_start(&daemon->loop, config, api->ingest, api->sensors);
    api->knowledge = knowledge_start(&daemon->loop, config, api->store, api->ingest, api->sensors);
    api_resume_forgetting(api);
    return 0;
}

struct daemon *daemon_start(struct config *config, struct error *err)
{
    struct daemon *daemon = xcalloc(1, sizeof(*daemon));
    int rc = uv_loop_init(&daemon->loop);
    if (rc < 0) {
        error_set(err, "cannot start an event loop: %s", uv_strerror(rc));
        free(daemon);
        return NULL;
    }
    daemon->api = (struct api){.config = config, .stream = stream_hub_new(&daemon->loop)};
    api_init(&daemon->api, &daemon->loop);
    listen_for_stops(daemon);
    if (start_parts(daemon, err) < 0) {
        stop(daemon);
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        daemon_free(daemon);
        return NULL;
    }
    char *address = api_address(config->host, daemon->api.port);
    log_info("listening", LOG_TEXT("dashboard", address), LOG_TEXT("version", tma1_version),
             LOG_TEXT("data_dir", config->data_dir));
    free(address);
    return daemon;
}

const char *daemon_url(const struct daemon *daemon)
{
    return daemon->url;
}

int daemon_run(struct daemon *daemon, struct error *err)
{
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    return daemon->has_failed ? error_set(err, "%s", daemon->failure.message) : 0;
}

void daemon_on_stopping(struct daemon *daemon, void (*stopping)(void *arg), void *arg)
{
    daemon->stopping = stopping;
    daemon->stopping_arg = arg;
}

void daemon_request_stop(struct daemon *daemon)
{
    uv_async_send(&daemon->stop_request);
}

void daemon_free(struct daemon *daemon)
{
    if (uv_loop_close(&daemon->loop) < 0)
        abort(); /* a handle was left open */
    free(daemon->url);
    free(daemon);
}

/* Joins the parts: the engine's child is supervised, its schema is brought up to date each time
 * it comes up, and only then are callers' requests let through. */
#include "tma1/store/store.h"

#include "engine.h"
#include "greptime/flows.h"
#include "greptime/install.h"
#include "migrating.h"
#include "schema.h"
#include "supervisor.h"

#include "tma1/store/gate.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define STARTING "the store is starting"

struct store {
    const struct config *config;
    enum store_state state;
    struct error problem;
    void (*changed)(void *arg);
    void *arg;
    void (*stopped)(void *arg);
    void *stopped_arg;
    uv_timer_t notifier; /* takes callers' code out of our own callbacks */

    struct engine_setup setup;
    struct client *client;
    struct supervisor supervisor;
    struct flows flows;

    uv_timer_t schema_timer;
    int64_t schema_delay_ms;
    bool schema_running;
    bool schema_outdated; /* the run in flight began before the child now up, or the TTL */
    bool repair;
};

static void notify(uv_timer_t *timer)
{
    struct store *store = timer->data;
    if (store->changed)
        store->changed(store->arg);
}

static bool has_ended(const struct store *store)
{
    return store->state == STORE_FAILED || store->state == STORE_STOPPED;
}

static void set_state(struct store *store, enum store_state state, const char *problem)
{
    if (has_ended(store))
        return;
    error_set(&store->problem, "%s", problem);
    client_set_paused(store->client, state != STORE_READY);
    if (state != store->state)
        uv_timer_start(&store->notifier, notify, 0, 0);
    store->state = state;
}

static void on_down(const char *why, void *arg)
{
    struct store *store = arg;
    if (has_ended(store))
        return;
    uv_timer_stop(&store->schema_timer);
    store->schema_outdated = true;
    set_state(store, STORE_STARTING, why);
}

static void on_failed(const char *why, void *arg)
{
    set_state(arg, STORE_FAILED, why);
}

static void refresh_flows(void *arg)
{
    struct store *store = arg;
    if (store->setup.engine == ENGINE_GREPTIME && !store->config->temporary)
        flows_refresh(&store->flows);
}

static void apply_schema(uv_timer_t *timer);

static void apply_schema_later(struct store *store, const char *why)
{
    store->schema_delay_ms = lifecycle_next_delay(store->schema_delay_ms);
    set_state(store, STORE_STARTING, why);
    uv_timer_start(&store->schema_timer, apply_schema, (uint64_t)store->schema_delay_ms, 0);
}

static void on_schema(enum store_verdict verdict, const char *problem, void *arg)
{
    struct store *store = arg;
    store->schema_running = false;
    bool is_up = store->setup.endpoint.remote || store->supervisor.life.phase == PHASE_UP;
    if (has_ended(store) || !is_up)
        return;
    if (store->schema_outdated) {
        apply_schema(&store->schema_timer);
    } else if (verdict == STORE_DONE) {
        store->repair = false;
        store->schema_delay_ms = 0;
        if (store->state == STORE_READY)
            return;
        set_state(store, STORE_READY, "");
        log_info("store ready", LOG_TEXT("engine", engine_name(store->setup.engine)),
                 LOG_TEXT("url", store->setup.endpoint.url),
                 LOG_INT("pid", store_status(store).pid));
        refresh_flows(store);
    } else if (verdict == STORE_REJECT || store->config->temporary) {
        set_state(store, STORE_FAILED, problem);
    } else {
        if (store->schema_delay_ms == 0 && !store->supervisor.stop_expected)
            log_warn("the store is not ready", LOG_TEXT("cause", problem));
        apply_schema_later(store, problem);
    }
}

static void apply_schema(uv_timer_t *timer)
{
    struct store *store = timer->data;
    if (store->schema_running || has_ended(store))
        return;
    store->schema_running = true;
    store->schema_outdated = false;
    schema_apply(store->client,
                 &(struct schema_options){store->config, store->setup.engine,
                                          &store->setup.endpoint, store->repair, on_schema, store});
}

static void on_up(void *arg)
{
    struct store *store = arg;
    store->flows.may_be_stale = true;
    apply_schema(&store->schema_timer);
}

/* The delay keeps a write to a table that is not ours from turning into a busy loop. */
static void on_schema_missing(void *arg)
{
    struct store *store = arg;
    store->repair = true;
    if (store->state != STORE_READY)
        return;
    log_warn("a table is missing from the store, and will be created again");
    apply_schema_later(store, "a table is missing");
}

/* A child's death is learnt from its exit. A server is asked for its schema until it answers. */
static void on_unreachable(const char *why, void *arg)
{
    struct store *store = arg;
    if (store->setup.endpoint.remote && store->state == STORE_READY) {
        log_warn("the store cannot be reached", LOG_TEXT("cause", why));
        apply_schema_later(store, why);
    }
}

static void on_engine_chosen(void *arg)
{
    struct store *store = arg;
    if (has_ended(store))
        return;
    set_state(store, STORE_STARTING, STARTING);
    if (store->setup.endpoint.remote)
        apply_schema(&store->schema_timer);
    else
        supervisor_start(&store->supervisor, &store->setup.launch);
}

static struct store *start(uv_loop_t *loop, const struct config *config, bool is_migrating,
                           void (*changed)(void *arg), void *arg, struct error *err)
{
    struct store *store = xmalloc(sizeof(*store));
    *store = (struct store){.config = config, .changed = changed, .arg = arg};
    if (engine_setup_init(&store->setup, config, &store->problem) < 0) {
        error_set_code(err, store->problem.code, "%s", store->problem.message);
        free(store);
        return NULL;
    }
    store->setup.is_migrating = is_migrating;
    error_set(&store->problem, STARTING);
    uv_timer_init(loop, &store->notifier);
    uv_timer_init(loop, &store->schema_timer);
    store->notifier.data = store;
    store->schema_timer.data = store;

    struct endpoint *endpoint = &store->setup.endpoint;
    if (!endpoint->remote)
        endpoint->url = store->supervisor.url;
    struct client_hooks hooks = {on_schema_missing, refresh_flows, on_unreachable, store};
    store->client = client_new(loop, endpoint, config->query_concurrency, hooks);
    store->flows = (struct flows){store->client, endpoint->database};
    supervisor_init(&store->supervisor, loop, config, store->client,
                    (struct supervisor_hooks){on_up, on_down, on_failed, store});
    if (is_migrating && config->engine == ENGINE_BUILTIN)
        store->supervisor.lock_file = "migrate.lock";
    engine_setup_start(&store->setup, loop,
                       (struct engine_hooks){on_down, on_engine_chosen, on_failed, store});
    return store;
}

struct store *store_start(uv_loop_t *loop, const struct config *config, void (*changed)(void *arg),
                          void *arg, struct error *err)
{
    return start(loop, config, false, changed, arg, err);
}

struct store *store_start_migrating(uv_loop_t *loop, const struct config *config,
                                    void (*changed)(void *arg), void *arg, struct error *err)
{
    return start(loop, config, true, changed, arg, err);
}

static void on_client_closed(void *arg)
{
    struct store *store = arg;
    if (store->stopped)
        store->stopped(store->stopped_arg);
    engine_setup_release(&store->setup);
    free(store);
}

static void on_setup_closed(void *arg)
{
    struct store *store = arg;
    client_close(store->client, on_client_closed, store);
}

static void on_child_stopped(void *arg)
{
    struct store *store = arg;
    engine_setup_close(&store->setup, on_setup_closed);
}

static void on_notifier_closed(uv_handle_t *notifier)
{
    struct store *store = notifier->data;
    supervisor_stop(&store->supervisor, on_child_stopped);
    client_cancel(store->client);
}

void store_stop(struct store *store, void (*stopped)(void *arg), void *arg)
{
    store_expect_stop(store);
    store->state = STORE_STOPPED;
    store->stopped = stopped;
    store->stopped_arg = arg;
    client_set_paused(store->client, true);
    uv_close((uv_handle_t *)&store->schema_timer, NULL);
    uv_close((uv_handle_t *)&store->notifier, on_notifier_closed);
}

void store_expect_stop(struct store *store)
{
    store->supervisor.stop_expected = true;
}

void store_follow_concurrency(struct store *store)
{
    client_set_max_reads(store->client, store->config->query_concurrency);
}

void store_follow_ttl(struct store *store)
{
    store->schema_outdated = true;
    if (store->state == STORE_READY)
        apply_schema(&store->schema_timer);
}

struct store_status store_status(const struct store *store)
{
    const struct child *child = store->supervisor.child;
    const struct endpoint *endpoint = &store->setup.endpoint;
    struct store_status status = {
        .state = store->state,
        .engine = engine_name(store->setup.engine),
        .pid = child ? child_pid(child) : 0,
        .restarts = store->supervisor.restarts,
        .problem = store->problem.message,
        .has_failed = store->schema_delay_ms > 0 || store->state == STORE_FAILED,
        .reason = store->setup.reason,
        .version = store->setup.version,
        .url = endpoint->url,
        .database = endpoint->database,
        .reader = endpoint->remote ? store->config->greptime.reader_user : endpoint->reader.user,
    };
    if (store->setup.install)
        install_progress(store->setup.install, &status.downloaded_bytes,
                         &status.download_total_bytes);
    return status;
}

void store_read(struct store *store, struct str sql, store_done done, void *arg)
{
    client_read(store->client, sql, done, arg);
}

void store_read_limited(struct store *store, struct str sql, struct read_limits limits,
                        store_done done, void *arg)
{
    /* The built-in store stops at a request's limit. GreptimeDB would collect every row first, so
     * there the limit goes into the query. */
    struct str query = gate_query_text(sql);
    struct buf capped = BUF_INIT;
    if (query.len > 0 && str_is(str_of(store_status(store).engine), "greptime")) {
        SQL_RENDER(&capped, "reports/query#capped", SQL_ARG_FRAGMENT("query", query),
                   SQL_ARG_INT("rows", limits.rows));
        limits.rows = 0;
    }
    client_read_limited(store->client, str_or(buf_str(&capped), sql), limits, done, arg);
    buf_release(&capped);
}

void store_write(struct store *store, struct str sql, store_done done, void *arg)
{
    client_write(store->client, sql, done, arg);
}

void store_send_otlp(struct store *store, enum otlp_signal signal, struct str protobuf,
                     store_done done, void *arg)
{
    client_send_otlp(store->client, signal, protobuf, done, arg);
}

void store_ask_prometheus(struct store *store, const struct prometheus_call *call, store_done done,
                          void *arg)
{
    client_ask_prometheus(store->client, call, done, arg);
}

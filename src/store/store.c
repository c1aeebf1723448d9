/* Joins the parts: the engine's child is supervised, its schema is brought up to date each time
 * it comes up, and only then are callers' requests let through. */
#include "tma1/store/store.h"

#include "schema.h"
#include "supervisor.h"
#include "tma1/store/credentials.h"

#include <stdlib.h>

struct store {
    const struct config *config;
    enum engine engine;
    enum store_state state;
    struct error problem;
    void (*changed)(void *arg);
    void *arg;
    void (*stopped)(void *arg);
    void *stopped_arg;
    uv_timer_t notifier; /* takes callers' code out of our own callbacks */

    struct credentials credentials;
    struct endpoint endpoint;
    struct connection *connection;
    struct launch launch;
    struct supervisor supervisor;

    uv_timer_t schema_timer;
    int64_t schema_delay_ms;
    bool schema_running;
    bool schema_outdated; /* the run in flight began before the child now up */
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
    connection_set_paused(store->connection, state != STORE_READY);
    if (state != store->state)
        uv_timer_start(&store->notifier, notify, 0, 0);
    store->state = state;
}

static void on_down(const char *why, void *arg)
{
    struct store *store = arg;
    uv_timer_stop(&store->schema_timer);
    store->schema_outdated = true;
    set_state(store, STORE_STARTING, why);
}

static void on_failed(const char *why, void *arg)
{
    set_state(arg, STORE_FAILED, why);
}

static void apply_schema(uv_timer_t *timer);

static void on_schema(enum store_verdict verdict, const char *problem, void *arg)
{
    struct store *store = arg;
    store->schema_running = false;
    if (has_ended(store) || store->supervisor.life.phase != PHASE_UP)
        return;
    if (store->schema_outdated) {
        apply_schema(&store->schema_timer);
    } else if (verdict == STORE_DONE) {
        store->repair = false;
        store->schema_delay_ms = 0;
        set_state(store, STORE_READY, "");
        log_info("store ready", LOG_TEXT("engine", engine_name(store->engine)),
                 LOG_TEXT("url", store->endpoint.url), LOG_INT("pid", store_status(store).pid));
    } else if (verdict == STORE_REJECT || store->config->temporary) {
        set_state(store, STORE_FAILED, problem);
    } else {
        store->schema_delay_ms = lifecycle_next_delay(store->schema_delay_ms);
        set_state(store, STORE_STARTING, problem);
        if (!store->supervisor.stop_expected)
            log_warn("the store is not ready", LOG_TEXT("cause", problem));
        uv_timer_start(&store->schema_timer, apply_schema, (uint64_t)store->schema_delay_ms, 0);
    }
}

static void apply_schema(uv_timer_t *timer)
{
    struct store *store = timer->data;
    if (store->schema_running || has_ended(store))
        return;
    store->schema_running = true;
    store->schema_outdated = false;
    schema_apply(store->connection, &(struct schema_options){store->config, store->engine,
                                                             store->repair, on_schema, store});
}

static void on_up(void *arg)
{
    struct store *store = arg;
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
    set_state(store, STORE_STARTING, "a table is missing");
    uv_timer_start(&store->schema_timer, apply_schema, (uint64_t)lifecycle_next_delay(0), 0);
}

/* A child's death is learnt from its exit. */
static void on_unreachable(const char *why, void *arg)
{
    (void)why;
    (void)arg;
}

static int prepare(struct store *store, struct error *err)
{
    const struct config *config = store->config;
    store->engine = ENGINE_BUILTIN;
    store->endpoint = (struct endpoint){.url = store->supervisor.url, .database = "public"};
    if (!config->store_auth_off) {
        if (credentials_ensure(config, &store->credentials, err) < 0)
            return -1;
        store->endpoint.writer =
            (struct login){CREDENTIALS_WRITER, store->credentials.writer_password};
        store->endpoint.reader =
            (struct login){CREDENTIALS_READER, store->credentials.reader_password};
    }
    if (launch_init(&store->launch, config, err) < 0)
        return -1;
    launch_builtin(&store->launch, config);
    return 0;
}

struct store *store_start(uv_loop_t *loop, const struct config *config, void (*changed)(void *arg),
                          void *arg, struct error *err)
{
    struct store *store = xmalloc(sizeof(*store));
    *store = (struct store){.config = config, .changed = changed, .arg = arg};
    if (prepare(store, err) < 0) {
        launch_release(&store->launch);
        free(store);
        return NULL;
    }
    error_set(&store->problem, "the store is starting");
    uv_timer_init(loop, &store->notifier);
    uv_timer_init(loop, &store->schema_timer);
    store->notifier.data = store;
    store->schema_timer.data = store;
    store->connection =
        connection_new(loop, &store->endpoint, config->query_concurrency,
                       (struct connection_hooks){on_schema_missing, on_unreachable, store});
    supervisor_init(&store->supervisor, loop, config, store->connection,
                    (struct supervisor_hooks){on_up, on_down, on_failed, store});
    supervisor_start(&store->supervisor, &store->launch);
    return store;
}

static void on_connection_closed(void *arg)
{
    struct store *store = arg;
    if (store->stopped)
        store->stopped(store->stopped_arg);
    launch_release(&store->launch);
    free(store);
}

static void on_child_stopped(void *arg)
{
    struct store *store = arg;
    connection_close(store->connection, on_connection_closed, store);
}

static void on_notifier_closed(uv_handle_t *notifier)
{
    struct store *store = notifier->data;
    supervisor_stop(&store->supervisor, on_child_stopped);
    connection_cancel(store->connection);
}

void store_stop(struct store *store, void (*stopped)(void *arg), void *arg)
{
    store_expect_stop(store);
    store->state = STORE_STOPPED;
    store->stopped = stopped;
    store->stopped_arg = arg;
    connection_set_paused(store->connection, true);
    uv_close((uv_handle_t *)&store->schema_timer, NULL);
    uv_close((uv_handle_t *)&store->notifier, on_notifier_closed);
}

void store_expect_stop(struct store *store)
{
    store->supervisor.stop_expected = true;
}

struct store_status store_status(const struct store *store)
{
    const struct child *child = store->supervisor.child;
    return (struct store_status){
        .state = store->state,
        .engine = engine_name(store->engine),
        .pid = child ? child_pid(child) : 0,
        .restarts = store->supervisor.restarts,
        .problem = store->problem.message,
    };
}

void store_read(struct store *store, struct str sql, store_done done, void *arg)
{
    connection_send(store->connection, REQUEST_READ, OTLP_LOGS, sql, done, arg);
}

void store_write(struct store *store, struct str sql, store_done done, void *arg)
{
    connection_send(store->connection, REQUEST_WRITE, OTLP_LOGS, sql, done, arg);
}

void store_send_otlp(struct store *store, enum otlp_signal signal, struct str protobuf,
                     store_done done, void *arg)
{
    connection_send(store->connection, REQUEST_OTLP, signal, protobuf, done, arg);
}

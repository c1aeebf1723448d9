/* The daemon runs on this thread, in a throwaway home. Another thread plays the agents. */
#include "demo/cast.h"
#include "demo/knowledge.h"
#include "demo/services.h"
#include "lock.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/cli/command.h"
#include "tma1/cli/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define USUAL_DAYS 42
#define MOST_DAYS 59
#define TICK_NS UINT64_C(1000000000)

struct demo {
    struct stage stage;
    int days;
    uv_mutex_t mutex;
    uv_cond_t stop_wanted;
    bool is_stopping;
};

/* A signal to stop came before the daemon listened for one. */
static volatile sig_atomic_t stopped_early;

static void on_early_stop(int number)
{
    (void)number;
    stopped_early = 1;
}

/* Returns false once the daemon is stopping. */
static bool wait_a_tick(struct demo *demo, uint64_t ns)
{
    uv_mutex_lock(&demo->mutex);
    if (!demo->is_stopping)
        (void)uv_cond_timedwait(&demo->stop_wanted, &demo->mutex, ns);
    bool goes_on = !demo->is_stopping;
    uv_mutex_unlock(&demo->mutex);
    return goes_on;
}

static void on_stopping(void *arg)
{
    struct demo *demo = arg;
    uv_mutex_lock(&demo->mutex);
    demo->is_stopping = true;
    uv_cond_signal(&demo->stop_wanted);
    uv_mutex_unlock(&demo->mutex);
}

static void perform(void *arg)
{
    struct demo *demo = arg;
    struct stage *stage = &demo->stage;
    struct cast cast = {0};
    stage_post(stage, "/api/sync", NULL, STR("{}"));
    demo_send_services(stage, clock_now_ms() - demo->days * MS_PER_DAY, clock_now_ms());
    cast_advance(&cast, stage, clock_now_ms());
    demo_send_knowledge(stage, &cast);
    stage_post(stage, "/api/sync", NULL, STR("{}"));
    if (!stage->has_failed) {
        printf("The demo is at %s\n"
               "Commands reach it too, as in: TMA1_DATA_DIR=%s/.tma1 tma1 usage\n"
               "Everything in it is made up. Ctrl-C stops it and deletes %s\n",
               stage->url, stage->home, stage->home);
        (void)fflush(stdout);
    }
    while (!stage->has_failed && wait_a_tick(demo, TICK_NS))
        cast_advance(&cast, stage, clock_now_ms());
    cast_release(&cast);
    /* A request that a stop cut short is no failure. */
    if (wait_a_tick(demo, 0))
        (void)kill(getpid(), SIGTERM);
    else
        stage->has_failed = false;
}

static int serve(struct demo *demo, struct config *config, int lock, struct error *err)
{
    struct daemon *daemon = daemon_start(config, err);
    if (!daemon)
        return -1;
    if (stopped_early)
        (void)raise(SIGTERM);
    demo->stage.url = daemon_url(daemon);
    lock_publish(lock, demo->stage.url);
    daemon_on_stopping(daemon, on_stopping, demo);
    uv_thread_t thread;
    if (uv_mutex_init(&demo->mutex) != 0 || uv_cond_init(&demo->stop_wanted) != 0 ||
        uv_thread_create(&thread, perform, demo) != 0)
        abort();
    int rc = daemon_run(daemon, err);
    uv_thread_join(&thread);
    uv_cond_destroy(&demo->stop_wanted);
    uv_mutex_destroy(&demo->mutex);
    daemon_free(daemon);
    return rc;
}

/* Leaves no variable that could point at the user's agents, data or servers. */
static void enter_home(const char *home)
{
    static const char *const kept[] = {
        "PATH", "TZ", "TZDIR", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", NULL};
    uv_env_item_t *items;
    int count;
    if (uv_os_environ(&items, &count) != 0)
        abort();
    for (int i = 0; i < count; i++) {
        if (!str_is_any(str_of(items[i].name), kept))
            (void)unsetenv(items[i].name);
    }
    uv_os_free_environ(items, count);
    if (setenv("HOME", home, 1) != 0 || setenv("TMA1_ENGINE", "builtin", 1) != 0)
        abort();
}

static int run_in_home(struct demo *demo, int port, struct error *err)
{
    struct config config;
    enter_home(demo->stage.home);
    if (config_load(&config, false, err) < 0)
        return -1;
    config.port = port;
    config.store_port = 0;
    config.is_demo = true;
    log_open(STDERR_FILENO, LOG_LEVEL_ERROR);
    struct lock_holder holder;
    int lock = lock_take(&config, &holder, err);
    cast_write_history(&demo->stage, demo->days, clock_now_ms());
    int rc = lock < 0 ? -1 : 0;
    if (rc == 0 && !demo->stage.has_failed)
        rc = serve(demo, &config, lock, err);
    if (rc == 0 && demo->stage.has_failed)
        rc = error_set(err, "cannot make the sample data: %s", demo->stage.failure.message);
    if (lock >= 0)
        close(lock);
    config_release(&config);
    return rc;
}

/* Its real path, as agents would report it. NULL on failure. */
static char *make_home(struct error *err)
{
    struct str folder = str_or(str_of(getenv("TMPDIR")), STR("/tmp"));
    char *pattern = xasprintf("%.*s/tma1-demo-XXXXXX", STR_ARG(folder));
    char *home = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!home)
        error_errno(err, "cannot make a folder in '%.*s'", STR_ARG(folder));
    free(pattern);
    return home;
}

static int read_number(const struct invocation *invocation, const char *name, int least, int most,
                       int *number, struct error *err)
{
    const char *given = flag_value(invocation, name);
    int64_t value = *number;
    if (given && (!str_to_int(str_of(given), &value) || value < least || value > most))
        return error_set(err, "--%s '%.40s' is not a number from %d to %d", name, given, least,
                         most);
    *number = (int)value;
    return 0;
}

/* Closing the terminal should also leave nothing behind. */
static void on_hangup(int number)
{
    (void)number;
    (void)raise(SIGTERM);
}

static int run(const struct invocation *invocation, struct error *err)
{
    struct demo demo = {.days = USUAL_DAYS};
    int port = 0;
    if (read_number(invocation, "days", 1, MOST_DAYS, &demo.days, err) < 0 ||
        read_number(invocation, "port", 0, UINT16_MAX, &port, err) < 0)
        return -1;
    (void)signal(SIGINT, on_early_stop);
    (void)signal(SIGTERM, on_early_stop);
    (void)signal(SIGHUP, on_hangup);
    char *home = make_home(err);
    if (!home)
        return -1;
    (void)fputs("Making sample data...\n", stderr);
    demo.stage.home = home;
    int rc = run_in_home(&demo, port, err);
    if (fs_remove_tree(home) != 0 && rc == 0)
        rc = error_errno(err, "cannot delete '%s'", home);
    buf_release(&demo.stage.spans);
    buf_release(&demo.stage.logs);
    buf_release(&demo.stage.metrics);
    free(home);
    return rc;
}

const struct command demo_command = {
    .name = "demo",
    .summary = "Show the dashboard on made-up data",
    .details = "Runs a daemon of its own, in a temporary folder that it deletes when it stops.\n"
               "It reads none of your history or settings, and can run beside your daemon.",
    .flags = {{"days", "N", "how much history to make up (default: 42)"},
              {"port", "PORT", "where to serve (default: a free port)"}},
    .run = run,
};

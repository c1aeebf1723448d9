/* Three things keep a child from being mistaken for another. It inherits a lock, so a new daemon
 * waits for the child of a killed one to leave. Its ports are found free just before it starts.
 * And it is up only once it has refused a query without our password and answered one with it,
 * which a server that took the port in between would not do. */
#include "supervisor.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_FILE "store.lock"
#define LOCK_FILE_VERSION 1
#define LOCK_FILE_MAX_BYTES 256
#define LOCK_PATIENCE_MS (CHILD_GRACE_MS + 5 * MS_PER_SECOND)
#define FASTEST_POLL_MS 2
#define SLOWEST_POLL_MS 500
#define TEMPORARY_MAX_DEATHS 2
/* How long our own signal to stop may lag behind the child's. Less than any delay to respawn. */
#define SIGNAL_LAG_MS 500

static void spawn_child(uv_timer_t *timer);
static void probe(uv_timer_t *timer);

/* Polling slows down as the wait grows, so it adds at most about a tenth to it. */
static void poll_again(struct supervisor *supervisor, uv_timer_cb poll, int64_t since_ms)
{
    int64_t delay = FASTEST_POLL_MS + (clock_steady_ms() - since_ms) / 10;
    uv_timer_start(&supervisor->timer, poll, delay < SLOWEST_POLL_MS ? delay : SLOWEST_POLL_MS, 0);
}

static void give_up(struct supervisor *supervisor, const char *why)
{
    uv_timer_stop(&supervisor->timer);
    lifecycle_enter(&supervisor->life, PHASE_FAILED, clock_steady_ms());
    supervisor->hooks.failed(why, supervisor->hooks.arg);
}

static void log_death(const struct supervisor *supervisor, const char *why)
{
    if (!supervisor->stop_expected)
        log_warn("the store is down, and will be started again", LOG_TEXT("cause", why),
                 LOG_INT("delay_ms", supervisor->life.delay_ms));
}

static void on_signal_lag_over(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    log_death(supervisor, supervisor->death.message);
    uv_timer_start(timer, spawn_child, (uint64_t)(supervisor->life.delay_ms - SIGNAL_LAG_MS), 0);
}

/* A service manager signals the child and us together, and its clean exit may reach us first. */
static void respawn_later(struct supervisor *supervisor, const char *why, bool was_clean)
{
    struct lifecycle *life = &supervisor->life;
    if (supervisor->config->temporary && !life->was_up &&
        life->deaths + 1 >= TEMPORARY_MAX_DEATHS) {
        give_up(supervisor, why);
        return;
    }
    int64_t delay_ms = lifecycle_died(life, clock_steady_ms());
    if (was_clean) {
        error_set(&supervisor->death, "%s", why);
        uv_timer_start(&supervisor->timer, on_signal_lag_over, SIGNAL_LAG_MS, 0);
    } else {
        log_death(supervisor, why);
        uv_timer_start(&supervisor->timer, spawn_child, (uint64_t)delay_ms, 0);
    }
    supervisor->hooks.down(why, supervisor->hooks.arg);
}

/* Ports that were ours once may come free again; at first, the user must choose others. */
static void cannot_start(struct supervisor *supervisor, const struct error *err)
{
    if (supervisor->life.was_up)
        respawn_later(supervisor, err->message, false);
    else
        give_up(supervisor, err->message);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct supervisor *supervisor = timer->data;
    supervisor->stopped(supervisor->hooks.arg);
}

static void finish_stop(struct supervisor *supervisor)
{
    lifecycle_enter(&supervisor->life, PHASE_STOPPED, clock_steady_ms());
    uv_close((uv_handle_t *)&supervisor->timer, on_timer_closed);
}

static void on_child_exit(const struct child_exit *exit, void *arg)
{
    struct supervisor *supervisor = arg;
    supervisor->child = NULL;
    if (supervisor->life.phase == PHASE_STOPPING) {
        finish_stop(supervisor);
        return;
    }
    struct error why;
    error_set(&why, "the store ended with %s", exit->cause);
    if (exit->status != 0 && exit->status == supervisor->launch->hopeless_status)
        give_up(supervisor, why.message);
    else
        respawn_later(supervisor, why.message, exit->status == 0);
}

static void name_holder(int lock_fd, int pid)
{
    char *text = xasprintf("{\"version\":%d,\"pid\":%d}\n", LOCK_FILE_VERSION, pid);
    (void)fs_write_all(lock_fd, str_of(text));
    free(text);
}

/* A child that was suspended before it could arrange to die with its parent would hold the lock
 * for ever. Once awake, it finds its input closed and leaves. */
static void wake_holder(int lock_fd)
{
    struct buf text = BUF_INIT;
    struct span root;
    int64_t pid;
    if (fs_read_at(lock_fd, 0, LOCK_FILE_MAX_BYTES, &text) == 0 &&
        span_parse(buf_str(&text), &root, NULL) == 0 && span_int(span_get(root, "pid"), &pid) &&
        pid > 1 && pid <= INT_MAX)
        (void)kill((pid_t)pid, SIGCONT);
    buf_release(&text);
}

/* Returns the descriptor. The code is EWOULDBLOCK while an earlier child lives. */
static int take_lock(const struct supervisor *supervisor, struct error *err)
{
    char *path = config_path(supervisor->config, supervisor->lock_file);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) {
        error_errno(err, "cannot open '%s'", path);
    } else if (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (errno == EWOULDBLOCK) {
            error_set_code(err, EWOULDBLOCK, "an earlier store still runs and holds '%s'", path);
            wake_holder(fd);
        } else {
            error_errno(err, "cannot lock '%s'", path);
        }
        close(fd);
        fd = -1;
    }
    free(path);
    return fd;
}

static void wait_for_lock(struct supervisor *supervisor, const struct error *err)
{
    if (supervisor->locked_out_since_ms == 0) {
        supervisor->locked_out_since_ms = clock_steady_ms();
        supervisor->hooks.down(err->message, supervisor->hooks.arg);
    }
    if (clock_steady_ms() - supervisor->locked_out_since_ms < LOCK_PATIENCE_MS)
        poll_again(supervisor, spawn_child, supervisor->locked_out_since_ms);
    else
        cannot_start(supervisor, err);
}

static int spawn_locked(struct supervisor *supervisor, int lock_fd, struct error *err)
{
    struct launch *launch = supervisor->launch;
    if (launch_claim_ports(launch, err) < 0)
        return -1;
    struct child_options options = {
        .program = launch_program(launch),
        .argv = launch->argv,
        .lock_fd = lock_fd,
        .exited = on_child_exit,
        .arg = supervisor,
    };
    bool names_nobody = ftruncate(lock_fd, 0) == 0;
    supervisor->child = child_spawn(supervisor->timer.loop, &options, err);
    if (supervisor->child && names_nobody)
        name_holder(lock_fd, child_pid(supervisor->child));
    return supervisor->child ? 0 : -1;
}

static void spawn_child(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    if (supervisor->stop_expected && supervisor->life.deaths > 0)
        return;
    struct error err = {0};
    int lock_fd = take_lock(supervisor, &err);
    if (lock_fd < 0 && err.code == EWOULDBLOCK) {
        wait_for_lock(supervisor, &err);
        return;
    }
    supervisor->locked_out_since_ms = 0;
    int rc = lock_fd < 0 ? -1 : spawn_locked(supervisor, lock_fd, &err);
    if (lock_fd >= 0)
        close(lock_fd);
    if (rc < 0) {
        cannot_start(supervisor, &err);
        return;
    }
    if (supervisor->life.deaths > 0)
        supervisor->restarts++;
    (void)snprintf(supervisor->url, sizeof(supervisor->url), "http://%s",
                   supervisor->launch->addresses[0]);
    lifecycle_enter(&supervisor->life, PHASE_STARTING, clock_steady_ms());
    log_debug("store spawned", LOG_INT("pid", child_pid(supervisor->child)));
    poll_again(supervisor, probe, supervisor->life.spawned_ms);
}

/* False when the probe was for a child that has since ended. */
static bool probe_counts(struct supervisor *supervisor)
{
    supervisor->probing = false;
    return supervisor->life.phase == PHASE_STARTING &&
           supervisor->probed_life == supervisor->life.deaths;
}

static void on_answer(const struct store_reply *reply, void *arg)
{
    struct supervisor *supervisor = arg;
    if (!probe_counts(supervisor))
        return;
    if (reply->verdict == STORE_DONE) {
        lifecycle_enter(&supervisor->life, PHASE_UP, clock_steady_ms());
        supervisor->hooks.up(supervisor->hooks.arg);
        return;
    }
    if (reply->status != 0)
        supervisor->hooks.down(reply->error, supervisor->hooks.arg);
    poll_again(supervisor, probe, supervisor->life.spawned_ms);
}

static void on_challenge(const struct store_reply *reply, void *arg)
{
    struct supervisor *supervisor = arg;
    if (!probe_counts(supervisor))
        return;
    if (reply->status != 401) {
        poll_again(supervisor, probe, supervisor->life.spawned_ms);
        return;
    }
    supervisor->probing = true;
    client_probe(supervisor->client, true, on_answer, supervisor);
}

static void probe(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    if (supervisor->probing) {
        poll_again(supervisor, probe, supervisor->life.spawned_ms);
        return;
    }
    supervisor->probing = true;
    supervisor->probed_life = supervisor->life.deaths;
    store_done done = supervisor->config->store_auth_off ? on_answer : on_challenge;
    client_probe(supervisor->client, false, done, supervisor);
}

void supervisor_init(struct supervisor *supervisor, uv_loop_t *loop, const struct config *config,
                     struct client *client, struct supervisor_hooks hooks)
{
    *supervisor = (struct supervisor){.config = config, .client = client, .hooks = hooks};
    supervisor->lock_file = LOCK_FILE;
    uv_timer_init(loop, &supervisor->timer);
    supervisor->timer.data = supervisor;
}

void supervisor_start(struct supervisor *supervisor, struct launch *launch)
{
    supervisor->launch = launch;
    uv_timer_start(&supervisor->timer, spawn_child, 0, 0);
}

void supervisor_stop(struct supervisor *supervisor, void (*stopped)(void *arg))
{
    supervisor->stopped = stopped;
    uv_timer_stop(&supervisor->timer);
    lifecycle_enter(&supervisor->life, PHASE_STOPPING, clock_steady_ms());
    if (supervisor->child)
        child_stop(supervisor->child);
    else
        finish_stop(supervisor);
}

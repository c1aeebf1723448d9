#include "lock.h"

#include "tma1/archive/archive.h"
#include "tma1/base/fs.h"
#include "tma1/base/version.h"
#include "tma1/cli/command.h"
#include "tma1/cli/daemon.h"
#include "tma1/setup/setup.h"

#include <stdlib.h>
#include <unistd.h>

static void note_release(const struct config *config)
{
    char *path = config_path(config, ".tma1-version");
    struct buf last = BUF_INIT;
    (void)fs_read_file(path, 256, &last, NULL);
    if (!str_is(str_trim(buf_str(&last)), tma1_version))
        (void)fs_replace_file(path, str_of(tma1_version), NULL);
    buf_release(&last);
    free(path);
}

static void on_stopping(void *lock)
{
    lock_retract(*(const int *)lock);
}

static int serve_locked(struct config *config, int lock, struct error *err)
{
    if (config_follow_last_run(config, err) < 0)
        return -1;
    archive_remove_abandoned(config->data_dir);
    struct daemon *daemon = daemon_start(config, err);
    if (!daemon)
        return -1;
    lock_publish(lock, daemon_url(daemon));
    daemon_on_stopping(daemon, on_stopping, &lock);
    note_release(config);
    setup_refresh(config);
    int rc = daemon_run(daemon, err);
    daemon_free(daemon);
    return rc;
}

static int serve(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    log_open(STDOUT_FILENO, config.log_level);
    struct lock_holder holder;
    int lock = lock_take(&config, &holder, err);
    int rc = lock < 0 ? -1 : serve_locked(&config, lock, err);
    if (lock >= 0)
        close(lock);
    config_release(&config);
    return rc;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Run the daemon in the foreground (the default)",
    .details = "It reads the agents' history, follows new activity, takes hooks and OTLP, and\n"
               "serves the dashboard on http://localhost:14318. Logs go to stdout as JSON lines.\n"
               "Stop it with Ctrl-C. TMA1_PORT and TMA1_DATA_DIR (~/.tma1) move it elsewhere.",
    .run = serve,
};

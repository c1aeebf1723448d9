/* Ask the present program for its version; if it will not do, download, unpack and ask the new
 * one, which only then takes its place. One step runs at a time. */
#include "install.h"

#include "../child.h"
#include "download.h"
#include "standalone.h"
#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/worker.h"
#include "tma1/store/lifecycle.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_TIMEOUT_MS MS_PER_MINUTE
/* Attempts in a row that bring no new bytes, when there is something else to run. */
#define MAX_FRUITLESS_ATTEMPTS 4

/* `version` is NULL when `err` says why there is none. */
typedef void (*version_known)(struct install *install, const char *version, struct error *err);

struct install {
    struct install_options options;
    char *program;
    char *candidate;
    char *archive;
    char present_version[VERSION_SIZE]; /* empty unless `program` runs and may open the data */
    uv_timer_t timer;

    struct child *child;
    version_known version_known;

    struct download download;
    int64_t most_received;
    int fruitless_attempts;
    int64_t delay_ms;

    bool restarted; /* from nothing, after a wrong checksum */
    struct job job;
    struct unpack unpack;
    struct error unpack_error;

    int busy; /* what closing must wait for: the timer, a child, a worker */
    void (*closed)(void *arg);
};

static void attempt_download(uv_timer_t *timer);

static void release_one(void *arg)
{
    struct install *install = arg;
    if (--install->busy > 0)
        return;
    install->closed(install->options.arg);
    free(install->program);
    free(install->candidate);
    free(install->archive);
    free(install);
}

static void use_present(struct install *install)
{
    install->options.found(install->program, install->present_version, install->options.arg);
}

/* A failed upgrade keeps the program there is. */
static void cannot_install(struct install *install, struct error *err)
{
    error_wrap(err, "cannot install GreptimeDB %s", install->options.config->greptime.version);
    if (!install->present_version[0]) {
        install->options.failed(err->message, install->options.arg);
        return;
    }
    log_warn("keeping the installed GreptimeDB", LOG_TEXT("version", install->present_version),
             LOG_TEXT("cause", err->message));
    use_present(install);
}

static int check_not_older(const struct install *install, const char *version, struct error *err)
{
    const char *data_version = install->options.choice->data_version;
    if (version_compare(version, data_version) >= 0)
        return 0;
    return error_set(err, "GreptimeDB %s is older than %s, which has opened this data", version,
                     data_version);
}

static void on_version_exit(const struct child_exit *exit, void *arg)
{
    struct install *install = arg;
    install->child = NULL;
    if (!install->closed) {
        uv_timer_stop(&install->timer);
        char version[VERSION_SIZE];
        struct error err;
        bool known = exit->status == 0 && version_of_output(str_of(exit->output), version);
        error_set(&err, "the program gave no version, and ended with %s", exit->cause);
        install->version_known(install, known ? version : NULL, &err);
    }
    release_one(install);
}

static void on_version_timeout(uv_timer_t *timer)
{
    const struct install *install = timer->data;
    child_kill(install->child);
}

static void ask_version(struct install *install, char *program, version_known known)
{
    char *argv[] = {program, "--version", NULL};
    struct child_options options = {program, argv, -1, true, on_version_exit, install};
    struct error err;
    install->version_known = known;
    install->child = child_spawn(install->timer.loop, &options, &err);
    if (!install->child) {
        known(install, NULL, &err);
        return;
    }
    install->busy++;
    uv_timer_start(&install->timer, on_version_timeout, VERSION_TIMEOUT_MS, 0);
}

static int replace_program(struct install *install, const char *version, struct error *err)
{
    if (!version || check_not_older(install, version, err) < 0)
        return -1;
    if (rename(install->candidate, install->program) < 0)
        return error_errno(err, "cannot replace '%s'", install->program);
    struct choice *choice = install->options.choice;
    str_copy(choice->installed_tag, VERSION_SIZE, str_of(install->download.tag));
    str_copy(choice->installed_version, VERSION_SIZE, str_of(version));
    str_copy(install->present_version, VERSION_SIZE, str_of(version));
    return 0;
}

static void on_candidate_version(struct install *install, const char *version, struct error *err)
{
    if (replace_program(install, version, err) < 0) {
        unlink(install->candidate);
        cannot_install(install, err);
        return;
    }
    log_info("installed GreptimeDB", LOG_TEXT("version", version),
             LOG_TEXT("path", install->program));
    use_present(install);
}

static void run_unpack(struct job *job)
{
    struct install *install = CONTAINER_OF(job, struct install, job);
    install->unpack_error = (struct error){0};
    unpack_program(&install->unpack, &install->unpack_error);
    if (install->unpack_error.code != ECANCELED)
        unlink(install->archive);
}

static void on_unpacked(struct job *job)
{
    struct install *install = CONTAINER_OF(job, struct install, job);
    struct error *err = &install->unpack_error;
    if (install->closed)
        return;
    if (!err->message[0]) {
        ask_version(install, install->candidate, on_candidate_version);
    } else if (err->code == EBADMSG && install->download.resumed && !install->restarted) {
        /* Its beginning may have been another release's. */
        install->restarted = true;
        install->most_received = 0;
        uv_timer_start(&install->timer, attempt_download, 0, 0);
    } else {
        cannot_install(install, err);
    }
}

static void start_unpack(struct install *install)
{
    install->unpack.archive = install->archive;
    install->unpack.sha256 = install->download.sha256;
    install->unpack.program = install->candidate;
    install->job = (struct job){run_unpack, on_unpacked};
    struct worker *worker = worker_new(install->timer.loop);
    worker_submit(worker, &install->job);
    install->busy++;
    worker_close(worker, release_one, install);
}

static bool is_worth_retrying(struct install *install, const struct error *err)
{
    if (install->download.received > install->most_received) {
        install->most_received = install->download.received;
        install->fruitless_attempts = 0;
        install->delay_ms = 0;
    } else {
        install->fruitless_attempts++;
    }
    if (err->code != EAGAIN)
        return false;
    if (!install->options.has_fallback && !install->present_version[0])
        return true;
    return install->download.sha256[0] && install->fruitless_attempts < MAX_FRUITLESS_ATTEMPTS;
}

static void on_downloaded(struct download *download, const struct error *failure)
{
    struct install *install = CONTAINER_OF(download, struct install, download);
    if (install->closed)
        return;
    if (!failure) {
        start_unpack(install);
        return;
    }
    struct error err = *failure;
    if (!is_worth_retrying(install, &err)) {
        cannot_install(install, &err);
        return;
    }
    install->delay_ms = lifecycle_next_delay(install->delay_ms);
    if (install->fruitless_attempts < MAX_FRUITLESS_ATTEMPTS)
        log_warn("the download of GreptimeDB will be tried again", LOG_TEXT("cause", err.message));
    error_wrap(&err, "waiting to download GreptimeDB");
    install->options.waiting(err.message, install->options.arg);
    uv_timer_start(&install->timer, attempt_download, (uint64_t)install->delay_ms, 0);
}

static void attempt_download(uv_timer_t *timer)
{
    struct install *install = timer->data;
    install->options.waiting("downloading GreptimeDB", install->options.arg);
    download_start(&install->download);
}

static int begin_download(struct install *install, struct error *err)
{
    const struct config *config = install->options.config;
    if (!install->options.may_download)
        return error_set(err, "only the daemon downloads it: run 'tma1 serve'");
    if (version_is_valid(str_of(config->greptime.version)) &&
        check_not_older(install, config->greptime.version, err) < 0)
        return -1;
    if (fs_make_parent(install->program, err) < 0)
        return -1;
    install->download = (struct download){config, http_client_new(install->timer.loop),
                                          install->archive, on_downloaded};
    attempt_download(&install->timer);
    return 0;
}

static bool present_will_do(const struct install *install)
{
    const struct config *config = install->options.config;
    const struct choice *choice = install->options.choice;
    const char *wanted = config->greptime.version;
    const char *present = install->present_version;
    if (!present[0])
        return false;
    if (config->greptime.binary || config->temporary)
        return true;
    if (strcmp(wanted, "latest") == 0)
        return version_compare(present, GREPTIME_PINNED_VERSION) >= 0;
    return version_compare(present, wanted) == 0 ||
           (strcmp(choice->installed_tag, wanted) == 0 &&
            strcmp(choice->installed_version, present) == 0);
}

static void on_present_version(struct install *install, const char *version, struct error *err)
{
    const struct config *config = install->options.config;
    char *data_version = install->options.choice->data_version;
    /* Data without a record is the Go TMA1's, and was opened by the program that it installed. */
    if (version && !data_version[0] && !config->greptime.binary && standalone_has_data(config))
        str_copy(data_version, VERSION_SIZE, str_of(version));
    if (version && check_not_older(install, version, err) == 0)
        str_copy(install->present_version, VERSION_SIZE, str_of(version));

    if (present_will_do(install)) {
        use_present(install);
    } else if (config->greptime.binary) {
        error_wrap(err, "cannot use TMA1_GREPTIMEDB_BIN");
        install->options.failed(err->message, install->options.arg);
    } else if (begin_download(install, err) < 0) {
        cannot_install(install, err);
    }
}

static void begin(uv_timer_t *timer)
{
    struct install *install = timer->data;
    ask_version(install, install->program, on_present_version);
}

struct install *install_start(uv_loop_t *loop, const struct install_options *options)
{
    const struct config *config = options->config;
    const char *binary = config->greptime.binary;
    struct install *install = xcalloc(1, sizeof(*install));
    install->options = *options;
    install->program = binary ? xstrdup(binary) : config_path(config, INSTALL_PROGRAM);
    install->candidate = config_path(config, INSTALL_PROGRAM ".new");
    install->archive = config_path(config, INSTALL_PROGRAM ".tar.gz.part");
    install->busy = 1;
    uv_timer_init(loop, &install->timer);
    install->timer.data = install;
    uv_timer_start(&install->timer, begin, 0, 0);
    return install;
}

void install_progress(const struct install *install, int64_t *received, int64_t *total)
{
    *received = install->download.active ? install->download.received : 0;
    *total = install->download.active ? install->download.total : 0;
}

static void on_timer_closed(uv_handle_t *timer)
{
    release_one(timer->data);
}

void install_close(struct install *install, void (*closed)(void *arg))
{
    install->closed = closed;
    atomic_store(&install->unpack.cancelled, true);
    if (install->child)
        child_kill(install->child);
    if (install->download.http)
        http_client_close(install->download.http);
    uv_close((uv_handle_t *)&install->timer, on_timer_closed);
}

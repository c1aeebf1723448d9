/* `tma1 import`. */
#include "archive_print.h"
#include "lock.h"

#include "tma1/archive/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int refuse_beside(const struct lock_holder *daemon, struct error *err)
{
    return error_set(err, "stop the daemon first: pid %ld, at %s", daemon->pid, daemon->url);
}

static int apply_locked(const struct config *config, struct import *import, bool is_dry_run,
                        struct writer *out, struct error *err)
{
    if (is_dry_run && !import_has_store(import))
        return import_apply(import, true, out, err);
    struct lock_holder holder;
    int lock = lock_take(config, &holder, err);
    if (lock < 0)
        return err->code == EBUSY ? refuse_beside(&holder, err) : -1;
    int rc = import_apply(import, is_dry_run, out, err);
    close(lock);
    return rc;
}

static int import_from(const struct invocation *invocation, const struct config *config,
                       struct writer *out, struct error *err)
{
    const char *path = invocation->operands[0];
    struct lock_holder holder;
    if (lock_find_daemon(config, &holder))
        return refuse_beside(&holder, err);
    int fd = str_is(str_of(path), "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read '%s'", path);
    struct import *import = import_open(config, fd, err);
    if (fd != STDIN_FILENO)
        close(fd);
    if (!import)
        return error_wrap(err, "nothing was imported from '%s'", path);
    int rc = apply_locked(config, import, flag_value(invocation, "dry-run") != NULL, out, err);
    import_close(import);
    return rc;
}

static int run_import(const struct invocation *invocation, struct error *err)
{
    if (!invocation->operands[0])
        return error_set(err, "name the file that 'tma1 export' wrote, or '-' for stdin");
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    log_open(STDERR_FILENO, config.log_level == LOG_LEVEL_DEBUG ? LOG_LEVEL_DEBUG : LOG_LEVEL_OFF);
    struct writer result = {0};
    write_open(&result, NULL, '{');
    int rc = import_from(invocation, &config, &result, err);
    write_close(&result, '}');
    if (rc == 0)
        rc = archive_print(invocation, buf_str(&result.text), import_describe, err);
    buf_release(&result.text);
    config_release(&config);
    return rc;
}

const struct command import_command = {
    .name = "import",
    .operand = "FILE",
    .summary = "Restore an export, or merge it into what is here",
    .details =
        "FILE is what 'tma1 export' wrote, or '-' for stdin. Stop the daemon first. What is\n"
        "already here stays as it is and is counted once, so it can be run again.",
    .flags = {{"dry-run", NULL, "say what would be added, and change nothing", 'n'},
              {"json", NULL, "print JSON"}},
    .run = run_import,
};

/* `tma1 migrate --to greptime`. */
#include "lock.h"

#include "tma1/base/fs.h"
#include "tma1/base/number.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/migrate.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define PROGRESS_NAME_BYTES 40

struct report {
    bool shows_progress;
    int64_t downloaded_mib; /* as last shown */
    int64_t rows;
};

/* Replaces the line of progress, and releases `line`. */
static void show(const struct report *report, struct buf *line)
{
    if (report->shows_progress)
        terminal_replace_line(buf_str(line));
    buf_release(line);
}

static void on_downloading(int64_t bytes, int64_t total_bytes, void *arg)
{
    struct report *report = arg;
    if (bytes >> 20 == report->downloaded_mib)
        return;
    report->downloaded_mib = bytes >> 20;
    struct buf line = BUF_INIT;
    buf_printf(&line, "Downloading GreptimeDB: %" PRId64, report->downloaded_mib);
    if (total_bytes > 0)
        buf_printf(&line, " of %" PRId64, total_bytes >> 20);
    buf_add_cstr(&line, " MiB");
    show(report, &line);
}

static void on_copying(const char *table, int64_t rows, int64_t total_rows, void *arg)
{
    struct buf line = BUF_INIT;
    terminal_add_text(&line, str_head(str_of(table), PROGRESS_NAME_BYTES));
    buf_add_cstr(&line, ": ");
    number_add_grouped(&line, rows);
    buf_add_cstr(&line, " of ");
    number_add_grouped(&line, total_rows);
    show(arg, &line);
}

static void on_copied(const char *table, int64_t rows, int64_t kept_rows, void *arg)
{
    struct report *report = arg;
    struct buf line = BUF_INIT;
    report->rows += rows;
    show(report, &line);
    if (rows == 0)
        return;
    terminal_add_text(&line, str_of(table));
    buf_add_cstr(&line, ": ");
    number_add_grouped(&line, rows);
    if (kept_rows > 0) {
        buf_add_cstr(&line, " (");
        number_add_grouped(&line, kept_rows);
        buf_add_cstr(&line, " copied earlier)");
    }
    buf_add_char(&line, '\n');
    (void)command_print(buf_str(&line), NULL);
    buf_release(&line);
}

static int migrate_locked(const struct config *config, struct error *err)
{
    struct report report = {.shows_progress = terminal_shows_progress(), .downloaded_mib = -1};
    const struct migrate_hooks hooks = {on_downloading, on_copying, on_copied, &report};
    struct buf text = BUF_INIT;
    int rc = migrate_to_greptime(config, &hooks, err);
    show(&report, &text);
    if (rc < 0)
        return -1;
    buf_add_cstr(&text, "\nThe counts agree, at ");
    number_add_grouped(&text, report.rows);
    buf_add_cstr(&text, " rows, and the engine is now GreptimeDB.\n"
                        "The built-in store stays in the data directory, as data/store.db.\n");
    rc = command_print(buf_str(&text), err);
    buf_release(&text);
    if (config->engine == ENGINE_BUILTIN)
        terminal_complain("warning",
                          STR("unset TMA1_ENGINE=builtin, or the next daemon switches back"));
    return rc;
}

static int run_migrate(const struct invocation *invocation, struct error *err)
{
    if (!str_is(str_of(flag_value(invocation, "to")), engine_name(ENGINE_GREPTIME)))
        return error_set(err, "give '--to greptime', the only engine that it can copy to");
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    log_open(STDERR_FILENO, config.log_level == LOG_LEVEL_DEBUG ? LOG_LEVEL_DEBUG : LOG_LEVEL_OFF);
    struct lock_holder holder;
    int lock = lock_take(&config, &holder, err);
    if (lock < 0 && err->code == EBUSY)
        error_set(err, "stop the daemon first: pid %ld, at %s", holder.pid, holder.url);
    int rc = lock < 0 ? -1 : migrate_locked(&config, err);
    if (lock >= 0)
        close(lock);
    config_release(&config);
    return rc;
}

const struct command migrate_command = {
    .name = "migrate",
    .summary = "Copy the built-in store to GreptimeDB, and switch to it",
    .details = "Stop the daemon first. GreptimeDB is downloaded if need be. The engine changes\n"
               "only once every table has the same count in both. If it is interrupted, run it\n"
               "again: it goes on where it ended.",
    .flags = {{"to", "ENGINE", "greptime"}},
    .run = run_migrate,
};

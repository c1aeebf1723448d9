/* `tma1 export`. */
#include "archive_print.h"

#include "tma1/archive/archive.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_store(void *remote, struct str sql, struct buf *reply, struct error *err)
{
    struct writer body = {0};
    write_open(&body, NULL, '{');
    write_text(&body, "sql", sql);
    write_close(&body, '}');
    int rc = remote_post(remote, "/api/query", buf_str(&body.text), reply, err);
    buf_release(&body.text);
    if (rc == 0 && span_is_true(span_get((struct span){reply->data, reply->len}, "truncated")))
        return error_set(err, "too many of its rows have the same time");
    return rc;
}

static int export_with_store(struct export_order *order, struct writer *out, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    struct buf reply = BUF_INIT;
    struct span settings;
    int rc = -1;
    if (remote && remote_sync(remote, false, err) == 0 &&
        remote_get(remote, "/api/settings", &reply, err) == 0 &&
        span_parse(buf_str(&reply), &settings, err) == 0) {
        struct export_order whole = *order;
        whole.store = &(struct dump_source){read_store, remote};
        whole.is_store_shared = span_is_true(span_get(settings, "store_is_shared"));
        rc = archive_export(&whole, out, err);
    }
    buf_release(&reply);
    remote_close(remote);
    return rc;
}

static int export_to(const struct invocation *invocation, int fd, struct writer *out,
                     struct error *err)
{
    struct config config;
    if (config_load(&config, true, err) < 0)
        return -1;
    struct export_order order = {&config, !flag_value(invocation, "no-db"), .fd = fd};
    bool with_telemetry = order.with_databases && !flag_value(invocation, "no-telemetry");
    int rc =
        with_telemetry ? export_with_store(&order, out, err) : archive_export(&order, out, err);
    config_release(&config);
    return rc;
}

/* The file appears whole or not at all. */
static int export_to_file(const struct invocation *invocation, const char *path, struct writer *out,
                          struct error *err)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return error_set(err, "'%s' is not a file; give '-' to write to stdout", path);
    char *partial = xasprintf("%s.XXXXXX", path);
    int fd = mkostemp(partial, O_CLOEXEC);
    int rc =
        fd < 0 ? error_errno(err, "cannot write '%s'", path) : export_to(invocation, fd, out, err);
    if (rc == 0 && (fsync(fd) < 0 || rename(partial, path) < 0))
        rc = error_errno(err, "cannot write '%s'", path);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && rc < 0)
        (void)unlink(partial);
    free(partial);
    return rc;
}

static int run_export(const struct invocation *invocation, struct error *err)
{
    const char *path = invocation->operands[0];
    if (!path || !*path)
        return error_set(err, "name the file to write, such as tma1.tar.gz, or '-' for stdout");
    bool is_stdout = str_is(str_of(path), "-");
    if (is_stdout && (isatty(STDOUT_FILENO) || flag_value(invocation, "json")))
        return error_set(err, "'-' writes the archive to stdout, which must be a pipe or a file, "
                              "and cannot take --json too");
    struct writer result = {0};
    write_open(&result, NULL, '{');
    write_text(&result, "path", str_of(path));
    int rc = is_stdout ? export_to(invocation, STDOUT_FILENO, &result, err)
                       : export_to_file(invocation, path, &result, err);
    write_close(&result, '}');
    if (rc == 0 && !is_stdout)
        rc = archive_print(invocation, buf_str(&result.text), export_describe, err);
    buf_release(&result.text);
    return rc;
}

const struct command export_command = {
    .name = "export",
    .operand = "FILE",
    .summary = "Write settings, knowledge and telemetry to one archive",
    .details = "FILE is a .tar.gz that only you can read, or '-' for stdout. It holds no key or\n"
               "password of tma1's. The daemon may be running. 'tma1 import' reads it.",
    .flags = {{"no-telemetry", NULL, "leave out sessions, calls and messages"},
              {"no-db", NULL, "take only files: settings, memories and notes"},
              {"json", NULL, "print JSON"}},
    .run = run_export,
};

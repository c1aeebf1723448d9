#include "tma1/base/json.h"
#include "tma1/base/number.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"

static void add_count(struct buf *out, const char *before, struct span object, const char *name)
{
    buf_add_cstr(out, before);
    number_add_grouped(out, span_int_or(span_get(object, name), 0));
}

static void add_store(struct buf *out, struct span status)
{
    terminal_add_span(out, "\nStore          ", span_get(status, "engine"));
    if (span_given(span_get(status, "engine_version")))
        terminal_add_span(out, " ", span_get(status, "engine_version"));
    terminal_add_span(out, ", ", span_get(status, "greptimedb"));
    if (span_int_or(span_get(status, "store_pid"), 0) > 0)
        buf_printf(out, ", pid %lld", (long long)span_int_or(span_get(status, "store_pid"), 0));
    add_count(out, ", restarts: ", status, "restarts");
    terminal_add_span(out, "\n               ", span_get(status, "engine_reason"));
    struct span download = span_get(status, "download");
    if (span_given(download)) {
        add_count(out, "\nDownloaded     ", download, "bytes");
        add_count(out, " of ", download, "total_bytes");
        buf_add_cstr(out, " bytes");
    }
}

static void describe(struct buf *out, struct span status)
{
    struct span ingest = span_get(status, "ingest");
    terminal_add_span(out, "Daemon         running, version ", span_get(status, "version"));
    terminal_add_span(out, "\nDashboard      ", span_get(status, "dashboard"));
    terminal_add_span(out, "\nData           ", span_get(status, "data_dir"));
    add_store(out, status);
    add_count(out, "\nTranscripts    ", ingest, "files_total");
    add_count(out, ", still to read: ", ingest, "files_pending");
    add_count(out, "\nQueued rows    ", ingest, "queued_rows");
    add_count(out, "\nSkipped lines  ", ingest, "skipped_lines");
    add_count(out, "\nDropped        ", ingest, "dropped");
}

static int run_status(const struct invocation *invocation, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_RUNNING_ONLY, err);
    if (!remote)
        return -1;
    struct buf reply = BUF_INIT;
    struct buf out = BUF_INIT;
    struct span status;
    int rc = remote_get(remote, "/status", &reply, err);
    if (span_parse(buf_str(&reply), &status, NULL) == 0 && span_given(span_get(status, "ingest"))) {
        if (flag_value(invocation, "json"))
            terminal_add_json(&out, buf_str(&reply));
        else
            describe(&out, status);
        buf_add_char(&out, '\n');
        if (command_print(buf_str(&out), err) < 0)
            rc = -1;
        remote_print_warnings(buf_str(&reply));
    }
    buf_release(&out);
    buf_release(&reply);
    remote_close(remote);
    return rc;
}

const struct command status_command = {
    .name = "status",
    .summary = "Show whether the daemon and its store are running, and what is pending",
    .details = "Exits with 1 when no daemon runs or its store is not ready.",
    .flags = {{"json", NULL, "print the reply of GET /status"}},
    .run = run_status,
};

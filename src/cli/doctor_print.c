#include "doctor_print.h"

#include "tma1/base/clock.h"
#include "tma1/base/number.h"
#include "tma1/cli/terminal.h"

#define LABEL_FORMAT "%-11s"

static void add_bytes(struct buf *out, const char *before, struct span bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double amount = (double)span_int_or(bytes, 0) / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    buf_printf(out, "%s%.1f %s", before, amount, units[unit]);
}

/* Adds nothing for 0. */
static void add_count(struct buf *out, const char *before, struct span count)
{
    if (span_int_or(count, 0) == 0)
        return;
    buf_add_cstr(out, before);
    number_add_grouped(out, span_int_or(count, 0));
}

static void add_age(struct buf *out, const char *before, struct span time)
{
    int64_t ms;
    if (!clock_parse(span_raw(time), &ms))
        return;
    long long age_ms = clock_now_ms() - ms;
    if (age_ms < MS_PER_MINUTE)
        buf_printf(out, "%sjust now", before);
    else if (age_ms < 2 * MS_PER_HOUR)
        buf_printf(out, "%s%lld min ago", before, age_ms / MS_PER_MINUTE);
    else if (age_ms < 2 * MS_PER_DAY)
        buf_printf(out, "%s%lld hours ago", before, age_ms / MS_PER_HOUR);
    else
        buf_printf(out, "%s%lld days ago", before, age_ms / MS_PER_DAY);
}

static void add_machine(struct buf *out, struct span report)
{
    struct span daemon, store, disk, intake;
    SPAN_PICK(report, {"daemon", &daemon}, {"store", &store}, {"disk", &disk}, {"intake", &intake});
    buf_printf(out, LABEL_FORMAT, "Daemon");
    if (span_is_true(span_get(daemon, "running"))) {
        terminal_add_span(out, "running, version ", span_get(daemon, "version"));
        terminal_add_span(out, ", ", span_get(daemon, "dashboard"));
        buf_printf(out, "\n" LABEL_FORMAT, "Store");
        terminal_add_span(out, span_is_true(span_get(store, "ready")) ? "ready, " : "not ready, ",
                          span_get(store, "engine"));
        add_count(out, ", restarts: ", span_get(store, "restarts"));
        add_count(out, ", queued rows: ", span_get(store, "queued_rows"));
    } else {
        buf_add_cstr(out, span_given(span_get(daemon, "pid")) ? "not answering" : "not running");
    }
    add_count(out, ", hooks waiting for it: ", span_get(intake, "spooled_hooks"));

    buf_printf(out, "\n" LABEL_FORMAT, "Disk");
    add_bytes(out, "", span_get(disk, "data_bytes"));
    terminal_add_span(out, " in ", span_get(daemon, "data_dir"));
    if (span_given(span_get(disk, "free_bytes")))
        add_bytes(out, ", free: ", span_get(disk, "free_bytes"));

    struct buf losses = BUF_INIT;
    add_count(&losses, ", events and rows: ", span_get(intake, "dropped"));
    add_count(&losses, ", OTLP requests: ", span_get(intake, "rejected_otlp_requests"));
    add_count(&losses, ", lines of files: ", span_get(intake, "skipped_lines"));
    buf_printf(out, "\n" LABEL_FORMAT "%s\n", "Rejected", losses.len ? losses.data + 2 : "nothing");
    buf_release(&losses);
}

static void add_files(struct buf *out, struct span files)
{
    if (!span_given(files))
        return;
    buf_printf(out, "  %-9s", "Files");
    number_add_grouped(out, span_int_or(span_get(files, "found"), 0));
    const char *separator = " in ";
    struct span folder;
    for (struct span_cursor at = span_elements(span_get(files, "folders"));
         span_next_element(&at, &folder); separator = " and ")
        terminal_add_span(out, separator, folder);
    add_age(out, ", last written ", span_get(files, "last_written"));
    add_count(out, ", still to read: ", span_get(files, "pending"));
    add_count(out, ", unreadable: ", span_get(files, "unreadable"));
    add_count(out, ", skipped lines: ", span_get(files, "skipped_lines"));
    buf_add_char(out, '\n');
}

static void add_part(struct buf *out, const char *label, struct span part, bool can_be_heard)
{
    struct span state, heard;
    SPAN_PICK(part, {"state", &state}, {"last_heard", &heard});
    bool is_ours_to_set = !span_is(state, "unsupported");
    if (!is_ours_to_set && !span_given(heard))
        return;
    buf_printf(out, "  %-9s", label);
    if (is_ours_to_set)
        terminal_add_span(out, "", state);
    add_count(out, ", events: ", span_get(part, "events"));
    add_count(out, ", untrusted: ", span_get(part, "untrusted"));
    add_age(out, is_ours_to_set ? ", last heard " : "last heard ", heard);
    if (can_be_heard && span_is(state, "ok") && !span_given(heard))
        buf_add_cstr(out, ", not heard yet");
    buf_add_char(out, '\n');
}

static void add_agents(struct buf *out, struct span agents)
{
    struct buf others = BUF_INIT;
    struct span agent;
    for (struct span_cursor at = span_elements(agents); span_next_element(&at, &agent);) {
        if (!span_is_true(span_get(agent, "found"))) {
            terminal_add_span(&others, others.len ? ", " : "Not found: ", span_get(agent, "title"));
            continue;
        }
        terminal_add_span(out, "\n", span_get(agent, "title"));
        buf_add_char(out, '\n');
        add_files(out, span_get(agent, "files"));
        add_part(out, "Hooks", span_get(agent, "hooks"), true);
        add_part(out, "OTLP", span_get(agent, "otlp"), true);
        add_part(out, "MCP", span_get(agent, "mcp"), false);
        add_part(out, "Skills", span_get(agent, "skills"), false);
    }
    if (others.len > 0)
        buf_printf(out, "\n%s\n", others.data);
    buf_release(&others);
}

static struct span title_of(struct span agents, struct span name)
{
    struct span agent;
    for (struct span_cursor at = span_elements(agents); span_next_element(&at, &agent);) {
        if (str_equal(span_raw(span_get(agent, "agent")), span_raw(name)))
            return span_get(agent, "title");
    }
    return name;
}

static void add_problem(struct buf *out, struct span problem, struct span agents)
{
    struct span agent, advice;
    SPAN_PICK(problem, {"agent", &agent}, {"advice", &advice});
    terminal_add_span(out, "\n", span_get(problem, "level"));
    if (span_given(agent))
        terminal_add_span(out, "  ", title_of(agents, agent));
    terminal_add_span(out, span_given(agent) ? ": " : "  ", span_get(problem, "message"));
    terminal_add_span(out, "\n      $ ", span_get(problem, "fix"));
    if (span_given(advice))
        terminal_add_span(out, "\n      ", advice);
    buf_add_char(out, '\n');
}

void doctor_add_text(struct buf *out, struct span report)
{
    struct span agents = span_get(report, "agents");
    add_machine(out, report);
    add_agents(out, agents);
    size_t length_without_problems = out->len;
    struct span problem;
    for (struct span_cursor at = span_elements(span_get(report, "problems"));
         span_next_element(&at, &problem);)
        add_problem(out, problem, agents);
    if (out->len == length_without_problems)
        buf_add_cstr(out, "\nNo problems.\n");
}

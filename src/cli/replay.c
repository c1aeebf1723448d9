/* `tma1 replay`: the daemon's /api/replay, for people. */
#include "lookback.h"

#include "tma1/base/clock.h"
#include "tma1/base/json.h"
#include "tma1/base/text.h"
#include "tma1/cli/command.h"
#include "tma1/cli/project_flag.h"
#include "tma1/cli/report.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"

#include <stdlib.h>
#include <unistd.h>

#define SHORT_ID_BYTES 8

static int add_form(struct buf *form, const struct invocation *invocation, struct error *err)
{
    const char *threshold = flag_value(invocation, "context-threshold");
    int64_t age_ms, tokens;
    if (lookback_ms(invocation, &age_ms, err) < 0)
        return -1;
    if (threshold && (!str_to_int(str_of(threshold), &tokens) || tokens < 1))
        return error_set(err, "--context-threshold takes a number of tokens above 0");
    if (age_ms > 0)
        buf_printf(form, "from=%lld", (long long)(clock_now_ms() - age_ms));
    form_add(form, "session", str_of(flag_value(invocation, "session")));
    form_add(form, "rules", str_of(flag_value(invocation, "rules")));
    form_add(form, "context_threshold", str_of(threshold));
    char *project = project_flag_resolve(flag_value(invocation, "project"));
    if (!project)
        return error_errno(err, "cannot find the folder that --project names");
    form_add(form, "project", str_of(project));
    free(project);
    return 0;
}

static void add_paragraph(struct buf *out, struct str text)
{
    struct buf safe = BUF_INIT;
    terminal_add_text(&safe, text);
    terminal_add_wrapped(out, buf_str(&safe), terminal_columns(STDOUT_FILENO));
    buf_release(&safe);
}

static void add_finding(struct buf *out, struct span finding)
{
    struct arena arena = {0};
    struct span stamp, project, session, kind, severity, channel, suggestion;
    SPAN_PICK(finding, {"ts", &stamp}, {"project", &project}, {"session_id", &session},
              {"kind", &kind}, {"severity", &severity}, {"channel", &channel},
              {"suggestion", &suggestion});
    int64_t ms = 0;
    clock_parse(span_raw(stamp), &ms);
    struct str name = span_text(&arena, project);
    struct str id = text_cut(span_text(&arena, session), SHORT_ID_BYTES);
    add_paragraph(out, arena_printf(&arena, "%s %.*s %.*s: %.*s (%.*s, %.*s)",
                                    clock_local(&arena, ms, CLOCK_MINUTE), STR_ARG(name),
                                    STR_ARG(id), STR_ARG(span_raw(kind)),
                                    STR_ARG(span_raw(severity)), STR_ARG(span_raw(channel))));
    add_paragraph(out, span_text(&arena, suggestion));
    buf_add_char(out, '\n');
    arena_release(&arena);
}

static void add_report(struct buf *out, struct span report, const void *unused)
{
    (void)unused;
    struct span finding, kind, count;
    for (struct span_cursor at = span_elements(span_get(report, "findings"));
         span_next_element(&at, &finding);)
        add_finding(out, finding);
    buf_printf(out, "Sessions: %lld. Findings: %lld.\n",
               (long long)span_int_or(span_get(report, "sessions"), 0),
               (long long)span_int_or(span_get(report, "count"), 0));
    if (span_int_or(span_get(report, "sessions"), 0) == 0)
        lookback_add_expiry(out);
    for (struct span_cursor at = span_members(span_get(report, "totals_by_kind"));
         span_next_member(&at, &kind, &count);) {
        if (span_int_or(count, 0) > 0)
            buf_printf(out, "%6lld  %.*s\n", (long long)span_int_or(count, 0),
                       STR_ARG(span_raw(kind)));
    }
}

static int run_replay(const struct invocation *invocation, struct error *err)
{
    struct buf form = BUF_INIT;
    int rc = add_form(&form, invocation, err);
    if (rc == 0)
        rc = report_print(invocation,
                          (struct report_request){"/api/replay", buf_str(&form), add_report, NULL},
                          err);
    buf_release(&form);
    return rc;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "List what the rules would have said in past sessions",
    .details = "It runs the rules over stored history, on that history's clock. It tells no agent\n"
               "anything and records nothing, so use it to try settings.",
    .flags =
        {
            {"since", "DATE", SINCE_HELP},
            {"last", "TIME", LAST_HELP},
            {"project", "PROJECT", "only this project: a name, or a path such as ."},
            {"session", "ID", "only the sessions whose id starts so"},
            {"rules", "LIST", "other modes, as in TMA1_RULES: all=off,test_stuck=inject"},
            {"context-threshold", "N", "another threshold for context_pressure, in tokens"},
            {"json", NULL, "print JSON"},
        },
    .run = run_replay,
};

#include "tma1/cli/command.h"

#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/zone.h"

#include <stdlib.h>

static int add_timezone(struct buf *form, const char *given, struct error *err)
{
    char *name = given ? xstrdup(given) : zone_local_name();
    struct zone *zone = zone_load(str_of(name), err);
    int rc = zone ? 0 : -1;
    form_add(form, "timezone", str_of(name));
    zone_free(zone);
    free(name);
    return rc;
}

/* Checks the flags, so that a mistake is reported before any history is read. */
static int read_flags(const struct invocation *invocation, struct buf *form, struct error *err)
{
    struct str id = str_of(invocation->operands[0]);
    struct str agent = str_of(flag_value(invocation, "agent"));
    bool is_json = flag_value(invocation, "json"), is_markdown = flag_value(invocation, "markdown");
    if (id.len == 0)
        return error_set(err, "name a session by its id or the start of it; see 'tma1 sessions'");
    if (is_json && is_markdown)
        return error_set(err, "choose one of --json and --markdown");
    if (agent.len > 0 && !agent_source_named(agent, err))
        return -1;
    form_add(form, "id", id);
    form_add(form, "agent", agent);
    if (is_json || is_markdown)
        form_add(form, "format", is_json ? STR("json") : STR("markdown"));
    if (flag_value(invocation, "full"))
        form_add(form, "full", STR("1"));
    return add_timezone(form, flag_value(invocation, "timezone"), err);
}

static int run(const struct invocation *invocation, struct error *err)
{
    struct buf form = BUF_INIT, reply = BUF_INIT, json = BUF_INIT;
    int rc = read_flags(invocation, &form, err);
    if (rc == 0)
        rc = remote_ask("/api/session/export", buf_str(&form), &reply, err);
    if (rc == 0 && flag_value(invocation, "json")) {
        terminal_add_json(&json, buf_str(&reply));
        buf_add_char(&json, '\n');
    }
    /* The daemon has made text and Markdown safe for a terminal. */
    if (rc == 0)
        rc = command_print(str_or(buf_str(&json), buf_str(&reply)), err);
    buf_release(&form);
    buf_release(&reply);
    buf_release(&json);
    return rc;
}

const struct command show_command = {
    .name = "show",
    .operand = "SESSION",
    .summary = "Show one session: its cost and its transcript",
    .details = "SESSION is an id, or enough of its start to tell it from the others. With no\n"
               "daemon running, this catches up, answers and exits.",
    .flags =
        {
            {"full", NULL, "add thinking, inputs, results and diffs"},
            {"markdown", NULL, "print Markdown"},
            {"json", NULL, "print JSON, which has everything"},
            {"agent", "NAME", "the agent, if two have used this id"},
            {"timezone", "ZONE", "Europe/Paris, UTC or +05:30 (default: yours)"},
        },
    .run = run,
};

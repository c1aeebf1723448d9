/* `tma1 open`. */
#include "browser.h"

#include "tma1/base/json.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"

static const char *link_with(struct arena *arena, struct span tickets, const char *name)
{
    return arena_printf(arena, "%.*s/?ticket=%.*s",
                        STR_ARG(span_raw(span_get(tickets, "dashboard"))),
                        STR_ARG(span_raw(span_get(tickets, name))))
        .ptr;
}

static int run_open(const struct invocation *invocation, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_RUNNING_ONLY, err);
    if (!remote)
        return -1;
    struct arena arena = {0};
    struct buf reply = BUF_INIT;
    struct span tickets = {0};
    int rc = remote_post(remote, "/api/tickets", STR("{}"), &reply, err);
    remote_close(remote);
    if (rc == 0)
        rc = span_parse(buf_str(&reply), &tickets, err);
    if (rc == 0)
        rc = command_print(arena_printf(&arena, "%s\n", link_with(&arena, tickets, "ticket")), err);
    if (rc == 0 && !flag_value(invocation, "no-open"))
        browser_open(link_with(&arena, tickets, "local_ticket"));
    buf_release(&reply);
    arena_release(&arena);
    return rc;
}

const struct command open_command = {
    .name = "open",
    .summary = "Open the dashboard in a browser, and sign it in",
    .details = "It also prints a link that signs one more browser in, once, within five minutes.\n"
               "BROWSER names the program to open it with.",
    .flags = {{"no-open", NULL, "only print the link"}},
    .run = run_open,
};

#include "tma1/cli/command.h"

#include "tma1/base/fs.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/cli/usage_flags.h"
#include "tma1/cli/usage_print.h"
#include "tma1/config/config.h"
#include "tma1/ingest/prices.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int fetch(const struct usage_query *query, struct str form, struct buf *reply,
                 struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    if (!remote)
        return -1;
    char *target = xasprintf("/api/usage?%.*s", STR_ARG(form));
    /* A subagent's type and task come with the text. */
    int rc = remote_sync(remote, !usage_query_groups_by(query, USAGE_SUBAGENT), err);
    if (rc == 0)
        rc = remote_get(remote, target, reply, err);
    free(target);
    remote_close(remote);
    return rc;
}

static int add_table(struct buf *out, const struct usage_query *query, struct span report,
                     struct error *err)
{
    struct config config;
    if (config_load(&config, false, err) < 0)
        return -1;
    char *prices_path = config_path(&config, PRICES_FILE);
    usage_print_table(out, query, report, terminal_columns(STDOUT_FILENO), prices_path);
    free(prices_path);
    config_release(&config);
    return 0;
}

static int print(const struct invocation *invocation, const struct usage_query *query,
                 struct str reply, struct error *err)
{
    struct span report;
    if (span_parse(reply, &report, err) < 0)
        return error_wrap(err, "cannot read the daemon's reply");
    struct buf out = BUF_INIT;
    int rc = 0;
    if (flag_value(invocation, "json"))
        terminal_add_json(&out, reply);
    else if (flag_value(invocation, "csv"))
        usage_print_csv(&out, query, report);
    else
        rc = add_table(&out, query, report, err);
    /* A reader such as `head` may leave early. */
    if (rc == 0 && fs_write_all(STDOUT_FILENO, buf_str(&out)) < 0 && errno != EPIPE)
        rc = error_errno(err, "cannot write the report");
    buf_release(&out);
    return rc;
}

static int run(const struct invocation *invocation, struct error *err)
{
    if (flag_value(invocation, "json") && flag_value(invocation, "csv"))
        return error_set(err, "choose one of --json and --csv");
    struct usage_query query = {0};
    struct buf form = BUF_INIT, reply = BUF_INIT;
    int rc = usage_flags_read(invocation, flag_value(invocation, "by"), &query, &form, err);
    if (rc == 0)
        rc = fetch(&query, buf_str(&form), &reply, err);
    if (rc == 0)
        rc = print(invocation, &query, buf_str(&reply), err);
    buf_release(&reply);
    buf_release(&form);
    usage_query_release(&query);
    return rc;
}

const struct command usage_command = {
    .name = "usage",
    .summary = "Show calls, tokens and cost",
    .details = "KEYS is a comma list of hour, day, week, month, agent, model, project, branch,\n"
               "session, subagent, purpose, host and user. Input leaves out cached tokens;\n"
               "output includes reasoning. With no daemon running, this catches up, answers\n"
               "and exits.",
    .flags =
        {
            {"by", "KEYS", "what to group by (default: day)"},
            USAGE_FILTER_FLAGS,
            {"json", NULL, "print JSON"},
            {"csv", NULL, "print CSV"},
        },
    .run = run,
};

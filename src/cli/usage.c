#include "tma1/cli/command.h"

#include "tma1/base/fs.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/cli/usage_print.h"
#include "tma1/config/config.h"
#include "tma1/http/form.h"
#include "tma1/ingest/prices.h"
#include "tma1/ingest/repository.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool starts_with_dots(struct str path)
{
    struct str first = STR_EMPTY;
    str_split(&path, '/', &first);
    return str_is(first, ".") || str_is(first, "..");
}

/* For a folder that is gone, `.` and `..` can only be followed by name. */
static char *join_to_working_directory(struct str relative)
{
    char *start = realpath(".", NULL);
    if (!start)
        return NULL;
    struct buf path = BUF_INIT;
    buf_add_cstr(&path, start);
    free(start);
    struct str part;
    while (str_split(&relative, '/', &part)) {
        if (str_is(part, ".."))
            buf_set_len(&path, path_parent(buf_str(&path)).len);
        else if (part.len > 0 && !str_is(part, "."))
            buf_printf(&path, "%s%.*s", path.len > 1 ? "/" : "", STR_ARG(part));
    }
    return buf_detach(&path);
}

/* Takes over `folder`. */
static char *project_of(char *folder)
{
    struct arena arena = {0};
    char *root = str_dup(str_or(repository_above(&arena, str_of(folder), 1), str_of(folder)));
    arena_release(&arena);
    free(folder);
    return root;
}

/* A qualified name has slashes too, so such a value is a path only if it starts with a dot or
 * leads somewhere. Returns what the daemon should look for, or NULL with errno set. */
static char *resolve_project(const char *value)
{
    struct str text = str_of(value);
    bool is_path = starts_with_dots(text);
    if (str_starts(text, "/") || (!is_path && !str_contains(text, "/")))
        return str_dup(text);
    char *real = realpath(value, NULL);
    if (real)
        return project_of(real);
    return is_path ? join_to_working_directory(text) : str_dup(text);
}

/* Checks the flags, so that a mistake is reported before any history is read. */
static int read_flags(const struct invocation *invocation, struct usage_query *query,
                      struct buf *form, struct error *err)
{
    if (flag_value(invocation, "json") && flag_value(invocation, "csv"))
        return error_set(err, "choose one of --json and --csv");
    struct str options[USAGE_OPTION_COUNT];
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++)
        options[i] = str_of(flag_value(invocation, usage_option_names[i]));
    char *project = resolve_project(flag_value(invocation, "project"));
    if (!project)
        return error_errno(err, "cannot find the working directory");
    options[USAGE_OPTION_PROJECT] = str_of(project);

    int rc = usage_query_parse(query, options, err);
    if (rc == 0) {
        /* The daemon's own zone may be another. */
        options[USAGE_OPTION_TIMEZONE] = str_of(zone_name(query->zone));
        for (size_t i = 0; i < USAGE_OPTION_COUNT; i++) {
            if (options[i].len > 0)
                form_add(form, usage_option_names[i], options[i]);
        }
    }
    free(project);
    return rc;
}

static int fetch(struct str form, struct buf *reply, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    if (!remote)
        return -1;
    char *target = xasprintf("/api/usage?%.*s", STR_ARG(form));
    int rc = remote_sync(remote, true, err);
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
    struct usage_query query = {0};
    struct buf form = BUF_INIT, reply = BUF_INIT;
    int rc = read_flags(invocation, &query, &form, err);
    if (rc == 0)
        rc = fetch(buf_str(&form), &reply, err);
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
               "session, host and user. Input leaves out cached tokens; output includes\n"
               "reasoning. With no daemon running, this catches up, answers and exits.",
    .flags =
        {
            {"by", "KEYS", "what to group by (default: day)"},
            {"since", "DATE", "the first local day, as YYYY-MM-DD"},
            {"until", "DATE", "the last local day"},
            {"timezone", "ZONE", "Europe/Paris, UTC or +05:30 (default: yours)"},
            {"agent", "NAMES", "only these agents, such as claude,codex"},
            {"project", "PROJECT", "only this project: a name, or a path such as ."},
            {"model", "IDS", "only these models"},
            {"json", NULL, "print JSON"},
            {"csv", NULL, "print CSV"},
        },
    .run = run,
};

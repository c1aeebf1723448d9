#include "tma1/archive/archive.h"
#include "tma1/base/json_writer.h"
#include "tma1/base/number.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SESSIONS_SHOWN 20
#define TITLE_COLUMNS 50
#define ANSWER_SIZE 16

struct target {
    const char *member; /* of the request */
    char *name;
};

static int read_target(struct target *target, const struct invocation *invocation,
                       struct error *err)
{
    const char *session = flag_value(invocation, "session");
    const char *project = flag_value(invocation, "project");
    if (!session == !project)
        return error_set(err, "give either --session ID or --project PATH");
    if (session || project[0] == '/') {
        *target =
            (struct target){session ? "session" : "project", xstrdup(session ? session : project)};
        return 0;
    }
    *target = (struct target){"project", realpath(project, NULL)};
    if (!target->name)
        return error_set(err, "there is no folder '%s' here: give the project's full path",
                         project);
    return 0;
}

static int ask(struct remote *remote, const struct target *target, bool is_dry, struct buf *reply,
               struct error *err)
{
    struct writer body = {0};
    write_open(&body, NULL, '{');
    write_text(&body, target->member, str_of(target->name));
    write_bool(&body, "dry_run", is_dry);
    write_close(&body, '}');
    buf_clear(reply);
    int rc = remote_post_and_wait(remote, "/api/forget", buf_str(&body.text), reply, err);
    buf_release(&body.text);
    return rc;
}

static void add_sessions(struct buf *out, struct span sessions, bool is_dry)
{
    struct buf lines = BUF_INIT, title = BUF_INIT;
    int64_t count = 0;
    struct span session;
    for (struct span_cursor at = span_elements(sessions); span_next_element(&at, &session);) {
        if (++count > SESSIONS_SHOWN)
            continue;
        terminal_add_span(&lines, "  ", span_get(session, "session_id"));
        terminal_add_span(&lines, "  ", span_get(session, "cwd"));
        buf_clear(&title);
        terminal_add_span(&title, "", span_get(session, "title"));
        buf_add_cstr(&lines, title.len > 0 ? "  " : "");
        terminal_add_cut(&lines, buf_str(&title), TITLE_COLUMNS, false);
        buf_add_char(&lines, '\n');
    }
    buf_printf(out, "%s %lld session%s%s\n%s", is_dry ? "This would forget" : "Forgot",
               (long long)count, count == 1 ? "" : "s", count > 0 ? ":" : ".", buf_cstr(&lines));
    if (count > SESSIONS_SHOWN)
        buf_printf(out, "  and %lld more\n", (long long)(count - SESSIONS_SHOWN));
    buf_release(&title);
    buf_release(&lines);
}

static void add_counts(struct buf *out, const char *before, struct span counts)
{
    struct span table, rows;
    for (struct span_cursor at = span_members(counts); span_next_member(&at, &table, &rows);) {
        buf_add_cstr(out, before);
        number_add_grouped(out, span_int_or(rows, 0));
        terminal_add_span(out, span_int_or(rows, 0) == 1 ? " row of " : " rows of ", table);
        buf_add_char(out, '\n');
    }
}

static void add_report(struct buf *out, struct str reply)
{
    struct span json, item;
    (void)span_parse(reply, &json, NULL);
    bool is_dry = span_is_true(span_get(json, "dry_run"));
    add_sessions(out, span_get(json, "sessions"), is_dry);
    buf_printf(out, "\n%s:\n", is_dry ? "To be removed" : "Removed");
    add_counts(out, "  ", span_get(json, "rows"));
    buf_add_cstr(out, "  what the ledger and the knowledge layer took from them\n\nNot removed:\n");
    add_counts(out, "  in append-only tables, ", span_get(json, "rows_left"));
    struct span_cursor kept = span_elements(span_get(json, "not_removed"));
    while (span_next_element(&kept, &item)) {
        terminal_add_span(out, "  ", item);
        buf_add_char(out, '\n');
    }
    if (span_given(span_get(json, "project")))
        buf_add_cstr(out, "\nNew sessions there are stored, unless the project is excluded.\n");
}

static int confirm(struct str preview, struct error *err)
{
    struct buf text = BUF_INIT;
    add_report(&text, preview);
    (void)fprintf(stderr, "%s\nThis cannot be undone. Go on? [y/N] ", buf_cstr(&text));
    buf_release(&text);
    char answer[ANSWER_SIZE];
    struct str word = str_trim(str_of(fgets(answer, sizeof(answer), stdin)));
    if (!str_is_nocase(word, "y") && !str_is_nocase(word, "yes"))
        return error_set(err, "nothing was removed");
    return 0;
}

static int print(struct str reply, bool as_json, struct error *err)
{
    struct buf text = BUF_INIT;
    if (as_json) {
        terminal_add_json(&text, reply);
        buf_add_char(&text, '\n');
    } else {
        add_report(&text, reply);
    }
    int rc = command_print(buf_str(&text), err);
    buf_release(&text);
    return rc;
}

static void remove_abandoned_copies(void)
{
    struct config config;
    struct error err;
    if (config_load(&config, false, &err) < 0)
        return;
    archive_remove_abandoned(config.data_dir);
    config_release(&config);
}

static int forget(const struct target *target, bool is_dry, bool asks, struct buf *reply,
                  struct error *err)
{
    if (asks && !isatty(STDIN_FILENO))
        return error_set(err, "this cannot be undone, so run it in a terminal or give --yes");
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    int rc = remote ? remote_sync(remote, false, err) : -1;
    if (rc == 0 && asks)
        rc = ask(remote, target, true, reply, err) < 0 ? -1 : confirm(buf_str(reply), err);
    if (rc == 0)
        rc = ask(remote, target, is_dry, reply, err);
    if (rc == 0 && !is_dry)
        remove_abandoned_copies();
    remote_close(remote);
    return rc;
}

static int run_forget(const struct invocation *invocation, struct error *err)
{
    struct target target = {0};
    struct buf reply = BUF_INIT;
    bool is_dry = flag_value(invocation, "dry-run") != NULL;
    int rc = read_target(&target, invocation, err);
    if (rc == 0)
        rc = forget(&target, is_dry, !is_dry && !flag_value(invocation, "yes"), &reply, err);
    if (rc == 0)
        rc = print(buf_str(&reply), flag_value(invocation, "json") != NULL, err);
    buf_release(&reply);
    free(target.name);
    return rc;
}

const struct command forget_command = {
    .name = "forget",
    .summary = "Remove a session or a project, and never import it again",
    .details =
        "Its calls leave the totals too. A project stands for every session that has worked\n"
        "in that folder, beneath it or in its worktrees. It shows what would go, and asks.",
    .flags =
        {
            {"session", "ID", "a session's id, or the start of it"},
            {"project", "PATH", "a project's folder"},
            {"dry-run", NULL, "only show what would be removed", 'n'},
            {"yes", NULL, "do not ask", 'y'},
            {"json", NULL, "print JSON"},
        },
    .run = run_forget,
};

/* `tma1 search`: the daemon's /api/search, for people. */
#include "lookback.h"

#include "tma1/base/clock.h"
#include "tma1/base/json.h"
#include "tma1/base/text.h"
#include "tma1/base/words.h"
#include "tma1/cli/command.h"
#include "tma1/cli/project_flag.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define SESSIONS_MAX 100
#define SNIPPETS_MAX 10
#define INDENT 2
#define LABEL_WIDTH 11
/* What is kept before the hit when a snippet must be cut to a line. */
#define LEAD_CHARS 20

static int add_count(struct buf *form, const struct invocation *invocation, const char *flag,
                     const char *name, const char *usual, int64_t most, struct error *err)
{
    const char *given = flag_value(invocation, flag);
    struct str text = str_of(given ? given : usual);
    int64_t count;
    if (!str_to_int(text, &count) || count < 1 || count > most)
        return error_set(err, "--%s takes a number from 1 to %" PRId64, flag, most);
    form_add(form, name, text);
    return 0;
}

static int add_age(struct buf *form, const struct invocation *invocation, struct error *err)
{
    int64_t ms;
    if (lookback_ms(invocation, &ms, err) < 0)
        return -1;
    char *minutes = xasprintf("%" PRId64, (ms + MS_PER_MINUTE - 1) / MS_PER_MINUTE);
    form_add(form, "since_min", str_of(ms > 0 ? minutes : "all"));
    free(minutes);
    return 0;
}

static int add_project(struct buf *form, const char *project, struct error *err)
{
    char *wanted = project_flag_resolve(project);
    if (!wanted)
        return error_errno(err, "cannot find the folder '%s'", project);
    form_add(form, "project", str_of(wanted));
    free(wanted);
    return 0;
}

static int add_form(struct buf *form, const struct invocation *invocation, struct error *err)
{
    struct buf term = BUF_INIT;
    for (size_t i = 0; invocation->operands[i]; i++)
        buf_printf(&term, "%s%s", i > 0 ? " " : "", invocation->operands[i]);
    bool is_blank = str_trim(buf_str(&term)).len == 0;
    form_add(form, "query", buf_str(&term));
    buf_release(&term);
    if (is_blank)
        return error_set(err, "give the text to look for; see 'tma1 help search'");
    const char *agent = flag_value(invocation, "agent");
    if (agent && !agent_source_named(str_of(agent), err))
        return -1;
    form_add(form, "agent_source", str_of(agent));
    if (add_project(form, flag_value(invocation, "project"), err) < 0 ||
        add_age(form, invocation, err) < 0 ||
        add_count(form, invocation, "limit", "limit", "10", SESSIONS_MAX, err) < 0)
        return -1;
    return add_count(form, invocation, "snippets", "snippet_limit", "3", SNIPPETS_MAX, err);
}

struct page {
    struct buf out;
    struct arena arena;
    struct str term;
    size_t width;
};

static struct str member(struct page *page, struct span object, const char *name)
{
    return span_text(&page->arena, span_get(object, name));
}

static void add_line(struct page *page, struct str text)
{
    struct buf line = BUF_INIT;
    terminal_add_text(&line, text);
    terminal_add_cut(&page->out, buf_str(&line), page->width, false);
    buf_add_char(&page->out, '\n');
    buf_release(&line);
}

/* Shortens what precedes the hit, so that cutting the line's end does not take the hit. */
static struct str near_hit(struct page *page, struct str text)
{
    struct buf lower = BUF_INIT, term = BUF_INIT;
    words_add_lower(&lower, text);
    words_add_lower(&term, page->term);
    struct str after;
    size_t at, before = 0;
    if (words_find_term(buf_str(&lower), buf_str(&term), &at))
        before = text_count(str_head(buf_str(&lower), at));
    else if (str_after(buf_str(&lower), buf_cstr(&term), &after))
        before = text_count(str_head(buf_str(&lower), lower.len - after.len - term.len));
    buf_release(&term);
    buf_release(&lower);
    if (before <= LEAD_CHARS + 1)
        return text;
    text = str_skip(text, text_head(text, before - LEAD_CHARS).len);
    return arena_printf(&page->arena, "…%.*s", STR_ARG(text));
}

static void add_snippet(struct page *page, struct span snippet)
{
    struct str label = member(page, snippet, "message_type");
    if (str_is(label, "tool_use"))
        label = str_or(member(page, snippet, "tool_name"), label);
    struct str text = member(page, snippet, "text");
    if (INDENT + LABEL_WIDTH + 1 + text.len > page->width)
        text = near_hit(page, text);
    add_line(page, arena_printf(&page->arena, "%*s%-*.*s %.*s", INDENT, "", LABEL_WIDTH,
                                STR_ARG(label), STR_ARG(text)));
}

static struct str local_time(struct page *page, struct str stamp)
{
    int64_t ms = 0;
    clock_parse(stamp, &ms);
    return str_of(clock_local(&page->arena, ms, CLOCK_MINUTE));
}

static void add_session(struct page *page, struct span session)
{
    struct str when = local_time(page, member(page, session, "last_hit_at"));
    struct str agent = member(page, session, "agent_source");
    struct str project = member(page, session, "project");
    struct str title = member(page, session, "title");
    add_line(page, arena_printf(&page->arena, "%.*s  %.*s  %.*s  %.*s", STR_ARG(when),
                                STR_ARG(agent), STR_ARG(project), STR_ARG(title)));
    struct str id = member(page, session, "session_id");
    int64_t hits = span_int_or(span_get(session, "hit_count"), 0);
    add_line(page, arena_printf(&page->arena, "  %.*s, %" PRId64 " hit%s", STR_ARG(id), hits,
                                hits == 1 ? "" : "s"));
    struct span snippet;
    struct span_cursor snippets = span_elements(span_get(session, "snippets"));
    while (span_next_element(&snippets, &snippet))
        add_snippet(page, snippet);
    buf_add_char(&page->out, '\n');
}

static void add_sessions(struct page *page, struct span result)
{
    struct span session;
    struct span_cursor sessions = span_elements(span_get(result, "sessions"));
    while (span_next_element(&sessions, &session))
        add_session(page, session);
    if (page->out.len == 0) {
        buf_add_cstr(&page->out, "Nothing found.\n");
        lookback_add_expiry(&page->out);
        return;
    }
    if (span_is(span_get(result, "match_mode"), "substring"))
        buf_add_cstr(&page->out, "No exact match: these are parts of words, or in another case.\n");
    if (span_is_true(span_get(result, "scope_truncated")))
        buf_add_cstr(&page->out, "Only the project's newest sessions were searched.\n");
    if (span_is_true(span_get(result, "has_more")))
        buf_add_cstr(&page->out, "Older sessions match too; raise --limit.\n");
    buf_add_cstr(&page->out, "Read one with 'tma1 show ID'.\n");
}

static int print(const struct invocation *invocation, struct str reply, struct error *err)
{
    struct span result;
    if (span_parse(reply, &result, err) < 0)
        return error_wrap(err, "cannot read the daemon's reply");
    struct page page = {.width = terminal_columns(STDOUT_FILENO)};
    page.term = member(&page, result, "query");
    if (flag_value(invocation, "json")) {
        terminal_add_json(&page.out, reply);
        buf_add_char(&page.out, '\n');
    } else {
        add_sessions(&page, result);
    }
    int rc = command_print(buf_str(&page.out), err);
    buf_release(&page.out);
    arena_release(&page.arena);
    return rc;
}

static int run_search(const struct invocation *invocation, struct error *err)
{
    struct buf form = BUF_INIT, reply = BUF_INIT;
    int rc = add_form(&form, invocation, err);
    if (rc == 0)
        rc = remote_ask("/api/search", buf_str(&form), &reply, err);
    if (rc == 0)
        rc = print(invocation, buf_str(&reply), err);
    buf_release(&reply);
    buf_release(&form);
    return rc;
}

const struct command search_command = {
    .name = "search",
    .operand = "TEXT...",
    .operands = OPERANDS_MANY,
    .summary = "Find sessions by what was said or done in them",
    .details = "It looks for the exact text in messages, commands, file paths and titles, in\n"
               "every project, and lists the newest hits first. Lower case matches any case.\n"
               "It first catches up, as 'tma1 sync' does, and needs no running daemon.",
    .flags = {{"agent", "NAME", "only this agent"},
              {"project", "PROJECT", "only this project: a name, or a path such as ."},
              {"since", "DATE", SINCE_HELP},
              {"last", "TIME", LAST_HELP},
              {"limit", "N", "how many sessions (default: 10)"},
              {"snippets", "N", "how many hits of each (default: 3)"},
              {"json", NULL, "print JSON"}},
    .run = run_search,
};

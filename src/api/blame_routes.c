/* GET /api/blame and GET /api/commits. */
#include "slow_reply.h"

#include "tma1/api/usage.h"
#include "tma1/http/form.h"
#include "tma1/reports/blame.h"
#include "tma1/reports/commits.h"

#include <errno.h>

_Static_assert(BLAME_READ_COUNT <= SLOW_REPLY_READS && COMMITS_READ_COUNT <= SLOW_REPLY_READS,
               "a slow reply has room for every read");

struct blaming {
    struct blame_question question;
    struct blame *blame;
    struct error failure;
};

static void write_blame(struct slow_reply *reply)
{
    const struct blaming *blaming = reply->context;
    blame_write(blaming->blame, reply->bodies, &reply->out);
}

static void sessions_were_read(struct slow_reply *reply)
{
    slow_reply_write(reply, write_blame);
}

static void was_traced(struct slow_reply *reply)
{
    slow_reply_read(reply, sessions_were_read);
}

static void trace_lines(struct slow_reply *reply)
{
    const struct blaming *blaming = reply->context;
    blame_trace(blaming->blame, reply->bodies, reply->statements);
}

static void edits_were_read(struct slow_reply *reply)
{
    slow_reply_ask_git(reply, trace_lines, was_traced);
}

static void was_opened(struct slow_reply *reply)
{
    const struct blaming *blaming = reply->context;
    if (blaming->blame)
        slow_reply_read(reply, edits_were_read);
    else
        slow_reply_fail(reply, blaming->failure.code == ENOENT ? 404 : 422, &blaming->failure);
}

static void open_file(struct slow_reply *reply)
{
    struct blaming *blaming = reply->context;
    blaming->blame =
        blame_open(&reply->arena, &blaming->question, reply->statements, &blaming->failure);
}

static void projects_for_blame(const struct error *failure, void *reply)
{
    if (failure)
        slow_reply_fail(reply, failure->code == EAGAIN ? 503 : 502, failure);
    else
        slow_reply_ask_git(reply, open_file, was_opened);
}

static void route_blame(struct api *api, struct http_request *request)
{
    struct slow_reply *reply = slow_reply_new(api, request, NULL);
    struct arena *arena = &reply->arena;
    struct str form = str_of(request->query);
    struct blaming *blaming = reply->context = arena_alloc(arena, sizeof(*blaming));
    *blaming = (struct blaming){{
        .path = form_text(arena, form, "path"),
        .home = arena_copy(arena, str_of(api->config->home)),
        .projects = &reply->filter.projects,
    }};
    int rc = line_range_parse(form_text(arena, form, "line"), &blaming->question.lines,
                              &blaming->failure);
    if (!str_starts(blaming->question.path, "/"))
        rc = error_set(&blaming->failure, "'path' must be the absolute path of a file");
    if (rc < 0)
        slow_reply_fail(reply, 400, &blaming->failure);
    else
        filter_load(&reply->filter, api->store, projects_for_blame, reply);
}

struct counting {
    struct commits *commits;
    bool has_more;
};

static void write_commits(struct slow_reply *reply)
{
    const struct counting *counting = reply->context;
    commits_write(counting->commits, &reply->out);
}

static void ask_for_more(struct slow_reply *reply)
{
    struct counting *counting = reply->context;
    counting->has_more = commits_ask(counting->commits, reply->bodies, reply->statements);
}

static void take_page(struct slow_reply *reply);

static void page_was_taken(struct slow_reply *reply)
{
    const struct counting *counting = reply->context;
    if (counting->has_more)
        slow_reply_read(reply, take_page);
    else
        slow_reply_ask_git(reply, write_commits, slow_reply_send);
}

static void take_page(struct slow_reply *reply)
{
    slow_reply_ask_git(reply, ask_for_more, page_was_taken);
}

static void projects_for_commits(const struct error *failure, void *reply)
{
    if (failure)
        slow_reply_fail(reply, failure->code == EAGAIN ? 503 : 502, failure);
    else
        take_page(reply);
}

static void route_commits(struct api *api, struct http_request *request)
{
    struct usage_query query;
    struct error err;
    if (api_read_usage_query(str_of(request->query), &query, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        return;
    }
    struct slow_reply *reply = slow_reply_new(api, request, &query.filter);
    reply->zone = query.zone;
    struct commits_question question = {&reply->filter, reply->zone,
                                        arena_copy(&reply->arena, str_of(api->config->home))};
    struct counting *counting = reply->context = arena_alloc(&reply->arena, sizeof(*counting));
    *counting = (struct counting){commits_new(&reply->arena, &question)};
    filter_load(&reply->filter, api->store, projects_for_commits, reply);
}

const struct route blame_routes[] = {
    {"/api/blame", "GET", route_blame},
    {"/api/commits", "GET", route_commits},
    {NULL},
};

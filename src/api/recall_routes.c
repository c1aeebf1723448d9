/* The routes behind the MCP tools that look back at sessions. Their parameters are the tools'
 * arguments. */
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/recall.h"

#define MINUTES_PER_DAY INT64_C(1440)
#define ALL_TIME_MIN (36500 * MINUTES_PER_DAY)
#define TERM_MAX_CHARS 1000

/* What is absent, zero or negative is `fallback`, and any other number is brought into range. */
static int64_t number_of(struct str form, const char *name, int64_t fallback, int64_t least,
                         int64_t most)
{
    int64_t number = form_int(form, name, fallback, 1, INT64_MAX);
    if (number < least)
        return least;
    return number > most ? most : number;
}

static struct str text_of(struct arena *arena, struct str form, const char *name)
{
    struct buf text = BUF_INIT;
    text_add_repaired(&text, str_trim(form_text(arena, form, name)));
    struct str copy = arena_copy(arena, buf_str(&text));
    buf_release(&text);
    return copy;
}

static bool means_all(struct str word)
{
    return str_is(word, "*") || str_is_nocase(word, "all");
}

/* The agent that asks, or "". */
static const char *caller_of(struct arena *arena, struct str form)
{
    const char *caller = agent_source_named(text_of(arena, form, "caller"), NULL);
    return caller ? caller : "";
}

static const char *agent_of(struct arena *arena, struct str form, struct error *err)
{
    struct str name = text_of(arena, form, "agent_source");
    if (name.len == 0)
        return "";
    if (!str_is_nocase(name, "self") && !str_is_nocase(name, "me") && !str_is_nocase(name, "mine"))
        return agent_source_named(name, err);
    const char *caller = caller_of(arena, form);
    if (caller[0] != '\0')
        return caller;
    error_set(err, "cannot tell which agent '%s' is: name it, or set TMA1_MCP_CALLER", name.ptr);
    return NULL;
}

static int read_scope(struct arena *arena, struct str form, int64_t usual_min,
                      struct recall_scope *scope, struct error *err)
{
    struct str project = text_of(arena, form, "project");
    bool is_all_time = means_all(text_of(arena, form, "since_min"));
    *scope = (struct recall_scope){
        .project = means_all(project) ? STR_EMPTY : project,
        .agent_source = agent_of(arena, form, err),
        .since_min =
            is_all_time ? ALL_TIME_MIN : number_of(form, "since_min", usual_min, 1, ALL_TIME_MIN),
        .now_ms = clock_now_ms(),
    };
    return scope->agent_source ? 0 : -1;
}

static void on_report(struct str json, const struct error *failure, void *request)
{
    if (failure)
        reply_store_failure(request, failure);
    else
        http_reply(request, 200, JSON_TYPE, json);
}

static int read_search(struct arena *arena, struct str form, struct search_query *query,
                       struct error *err)
{
    *query = (struct search_query){
        .term = text_of(arena, form, "query"),
        .session_limit = number_of(form, "limit", 5, 1, 100),
        .snippet_limit = number_of(form, "snippet_limit", 3, 1, 10),
    };
    if (query->term.len == 0)
        return error_set(err, "'query' is required: the word, phrase or path to look for");
    if (text_count(query->term) > TERM_MAX_CHARS)
        return error_set(err, "'query' is longer than %d characters", TERM_MAX_CHARS);
    return read_scope(arena, form, 7 * MINUTES_PER_DAY, &query->scope, err);
}

static void route_search(struct api *api, struct http_request *request)
{
    struct arena arena = {0};
    struct search_query query;
    struct error err;
    if (read_search(&arena, str_of(request->query), &query, &err) < 0)
        http_reply_error(request, 400, "%s", err.message);
    else
        recall_search(api->store, &query, on_report, request);
    arena_release(&arena);
}

const struct route recall_routes[] = {
    {"/api/search", "GET", route_search},
    {NULL},
};

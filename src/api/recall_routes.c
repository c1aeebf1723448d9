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
#define SESSION_ID_MIN 6
#define SESSION_ID_MAX 128
#define QUOTED_MAX 100

int64_t tool_number(int64_t given, int64_t fallback, int64_t least, int64_t most)
{
    if (given <= 0)
        return fallback;
    if (given < least)
        return least;
    return given > most ? most : given;
}

static int64_t number_of(struct str form, const char *name, int64_t fallback, int64_t least,
                         int64_t most)
{
    return tool_number(form_int(form, name, 0, 0, INT64_MAX), fallback, least, most);
}

static struct str text_of(struct arena *arena, struct str form, const char *name)
{
    struct buf text = BUF_INIT;
    text_add_repaired(&text, str_trim(form_text(arena, form, name)));
    return arena_take(arena, &text);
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
        recall_search(api->store, &query, reply_report, request);
    arena_release(&arena);
}

static int read_detail(struct str detail, struct peers_query *query, struct error *err)
{
    static const struct {
        const char *name;
        int64_t messages;
        int64_t chars;
    } details[] = {{"summary", 0, 240}, {"preview", 3, 240}, {"full", 40, 1200}};
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        if (str_is_nocase(str_or(detail, STR("preview")), details[i].name)) {
            query->message_limit = details[i].messages;
            query->message_chars = details[i].chars;
            return 0;
        }
    }
    return error_set(err, "unknown detail '%.*s'; the choices are summary, preview, full",
                     STR_ARG(text_cut(detail, QUOTED_MAX)));
}

static void route_peers(struct api *api, struct http_request *request)
{
    struct arena arena = {0};
    struct str form = str_of(request->query);
    struct peers_query query = {
        .caller = caller_of(&arena, form),
        .cwd = text_of(&arena, form, "cwd"),
        .limit = number_of(form, "limit", 1, 1, 5),
    };
    ingest_owner(api->ingest, &query.host, &query.user);
    struct error err;
    if (read_scope(&arena, form, MINUTES_PER_DAY, &query.scope, &err) < 0 ||
        read_detail(text_of(&arena, form, "detail"), &query, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
    } else {
        query.message_limit = number_of(form, "message_limit", query.message_limit, 1, 100);
        recall_peers(api->store, &query, reply_report, request);
    }
    arena_release(&arena);
}

static const char *message_type_named(struct str name, struct error *err)
{
    static const char *const types[] = {"",         "user",     "assistant",
                                        "thinking", "tool_use", "tool_result"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (str_is_nocase(name, types[i]))
            return types[i];
    }
    error_set(err,
              "unknown message_type '%.*s'; the choices are user, assistant, thinking, tool_use, "
              "tool_result",
              STR_ARG(text_cut(name, QUOTED_MAX)));
    return NULL;
}

static void route_transcript(struct api *api, struct http_request *request)
{
    struct arena arena = {0};
    struct str form = str_of(request->query);
    struct error err;
    const struct transcript_query query = {
        .session = text_of(&arena, form, "session_id"),
        .page.type = message_type_named(text_of(&arena, form, "message_type"), &err),
        .page.offset = number_of(form, "offset", 0, 1, INT32_MAX),
        .page.limit = number_of(form, "message_limit", 40, 1, 200),
        .page.chars = number_of(form, "content_chars", 1200, 100, 8000),
        .now_ms = clock_now_ms(),
    };
    if (query.session.len < SESSION_ID_MIN || query.session.len > SESSION_ID_MAX)
        http_reply_error(request, 400,
                         "'session_id' is required: an id or its start, of %d to %d characters",
                         SESSION_ID_MIN, SESSION_ID_MAX);
    else if (!query.page.type)
        http_reply_error(request, 400, "%s", err.message);
    else
        recall_transcript(api->store, &query, reply_report, request);
    arena_release(&arena);
}

const struct route recall_routes[] = {
    {"/api/exec_query", "POST", route_exec_query},
    {"/api/peers", "GET", route_peers},
    {"/api/transcript", "GET", route_transcript},
    {"/api/search", "GET", route_search},
    {NULL},
};

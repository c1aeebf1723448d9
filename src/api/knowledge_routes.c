/* /api/knowledge/<operation> is the owner's way in, and /api/knowledge/tools/<tool> the agents'. */
#include "routes.h"

#include "tma1/base/mask.h"
#include "tma1/http/form.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define OWNER_PREFIX "/api/knowledge/"
#define TOOL_PREFIX OWNER_PREFIX "tools/"
/* Room for what the bridge sends beside the arguments. */
#define TOOL_BODY_MAX (KNOWLEDGE_REQUEST_MAX + 65536)

static void on_answered(struct str json, const struct error *failure, void *request)
{
    if (!failure) {
        http_reply(request, 200, JSON_TYPE, json);
        return;
    }
    int status = 500;
    if (failure->code == EINVAL)
        status = 400;
    else if (failure->code == ENOENT)
        status = 404;
    else if (failure->code == EBUSY)
        status = 409;
    http_reply_error(request, status, "%s", failure->message);
}

/* Returns false, having answered, unless the body is JSON or empty. */
static bool read_masked_body(struct http_request *request, struct span *body)
{
    struct error err;
    *body = (struct span){0};
    if (request->body.len > TOOL_BODY_MAX) {
        http_reply_error(request, 413, "the arguments are larger than 1 MiB");
        return false;
    }
    if (request->body.len > 0 && span_parse(buf_str(&request->body), body, &err) < 0) {
        http_reply_error(request, 400, "the body is not JSON: %s", err.message);
        return false;
    }
    mask_json(request->body.data, request->body.len);
    return true;
}

static void add_form_as_object(struct writer *out, struct str form)
{
    struct arena arena = {0};
    write_open(out, NULL, '{');
    for (struct str field, name; str_split(&form, '&', &field);) {
        struct str rest = field;
        if (!str_split(&rest, '=', &name) || !envelope_is_word(name))
            continue;
        const char *key = arena_copy(&arena, name).ptr;
        write_text(out, key, form_text(&arena, field, key));
    }
    write_close(out, '}');
    arena_release(&arena);
}

static void route_owner(struct api *api, struct http_request *request)
{
    const struct asker owner = {.is_owner = true};
    const struct operation *operation =
        operation_named(str_of(request->path + strlen(OWNER_PREFIX)));
    bool is_post = strcmp(request->method, "POST") == 0;
    struct span body;
    if (!operation) {
        http_reply_error(request, 404, "no route '%.200s'", request->path);
    } else if (operation->writes && !is_post) {
        http_add_header(request, "Allow", "POST");
        http_reply_error(request, 405, "'%.200s' takes POST, not GET", request->path);
    } else if (!is_post) {
        struct writer query = {0};
        add_form_as_object(&query, str_of(request->query));
        knowledge_ask(api->knowledge, operation, &owner,
                      (struct span){query.text.data, query.text.len}, on_answered, request);
        buf_release(&query.text);
    } else if (read_masked_body(request, &body)) {
        knowledge_ask(api->knowledge, operation, &owner, body, on_answered, request);
    }
}

/* A tool's call, while its session is being found. */
struct tool_call {
    struct api *api;
    struct http_request *request;
    const struct operation *operation; /* NULL when only the session is wanted */
    struct span body;
    struct asker asker;
    struct arena arena;
};

static void describe_caller(const struct tool_call *call)
{
    struct buf features = BUF_INIT;
    features_add_list(&features, call->api->config->knowledge.features);
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "session_id", call->asker.session);
    write_text(&out, "knowledge", buf_str(&features));
    write_close(&out, '}');
    http_reply(call->request, 200, JSON_TYPE, buf_str(&out.text));
    buf_release(&out.text);
    buf_release(&features);
}

static void ask_as_agent(struct tool_call *call)
{
    if (call->api->has_stopped_serving)
        http_reply_error(call->request, 503, "the daemon is stopping");
    else if (!call->operation)
        describe_caller(call);
    else
        knowledge_ask(call->api->knowledge, call->operation, &call->asker,
                      span_get(call->body, "arguments"), on_answered, call->request);
    arena_release(&call->arena);
    free(call);
}

static void on_caller(struct str json, void *arg)
{
    struct tool_call *call = arg;
    struct span found = {json.ptr, json.len};
    /* A guess among several could hand one session another's lease. */
    if (!span_is_true(span_get(found, "is_guess")))
        call->asker.session =
            str_or(span_text(&call->arena, span_get(found, "session_id")), call->asker.session);
    ask_as_agent(call);
}

/* The body has `arguments`, and `agent`, `cwd`, `session_id` and `tool_use_id` where the bridge
 * knows them. `connection` is the session when telemetry knows none. */
static void find_session(struct api *api, struct http_request *request,
                         const struct operation *operation)
{
    struct span body;
    if (!read_masked_body(request, &body))
        return;
    struct tool_call *call = xmalloc(sizeof(*call));
    *call = (struct tool_call){api, request, operation, body};
    struct arena *arena = &call->arena;
    const struct inquiry inquiry = {
        .topic = TOPIC_CALLER,
        .caller.session_id = span_text(arena, span_get(body, "session_id")),
        .caller.tool_use_id = span_text(arena, span_get(body, "tool_use_id")),
        .caller.agent_source = span_text(arena, span_get(body, "agent")),
        .caller.cwd = span_text(arena, span_get(body, "cwd")),
    };
    call->asker = (struct asker){
        .session =
            str_or(inquiry.caller.session_id, span_text(arena, span_get(body, "connection"))),
        .agent = inquiry.caller.agent_source,
        .cwd = inquiry.caller.cwd,
    };
    /* With neither a folder nor a call to go by, it would match any session that has no folder. */
    bool has_clue = inquiry.caller.cwd.len > 0 || inquiry.caller.tool_use_id.len > 0;
    if (inquiry.caller.session_id.len > 0 || !has_clue)
        ask_as_agent(call);
    else
        perception_describe(api->perception, &inquiry, on_caller, call);
}

static void route_tool(struct api *api, struct http_request *request)
{
    const struct operation *operation =
        operation_named(str_of(request->path + strlen(TOOL_PREFIX)));
    if (operation && operation->tool)
        find_session(api, request, operation);
    else
        http_reply_error(request, 404, "no tool '%.200s'", request->path + strlen(TOOL_PREFIX));
}

/* For the calls that the bridge answers itself. */
static void route_caller(struct api *api, struct http_request *request)
{
    find_session(api, request, NULL);
}

static void route_changes(struct api *api, struct http_request *request)
{
    stream_hub_join(knowledge_stream(api->knowledge), request, STR_EMPTY);
}

const struct route knowledge_routes[] = {
    {OWNER_PREFIX "stream", "GET", route_changes},
    {OWNER_PREFIX "caller", "POST", route_caller},
    {TOOL_PREFIX, "POST", route_tool},
    {OWNER_PREFIX, "GET", route_owner},
    {OWNER_PREFIX, "POST", route_owner},
    {NULL},
};

/* The protocol's methods. Only those that need the daemon wait, and none waits for another. */
#include "tma1/mcp/mcp.h"

#include "calls.h"
#include "knowledge.h"
#include "lines.h"

#include "tma1/base/clock.h"
#include "tma1/base/version.h"
#include "tma1/knowledge/ulid.h"
#include "tma1/reports/agent_names.h"

#include <stdlib.h>

/* Past this many waiting calls, input waits too. */
#define CALLS_MAX 32
#define BATCH_MAX 64

/* Oldest first. */
static const char *const versions[] = {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"};

struct server {
    struct mcp_input input;
    struct mcp_calls calls;
    struct mcp_caller caller;
};

static const char *agent_named(struct str name)
{
    if (str_ends(name, "-mcp-client"))
        name.len -= STR("-mcp-client").len;
    const char *source = agent_source_named(name, NULL);
    return source ? source : "";
}

static const char *version_for(struct span wanted)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (span_is(wanted, versions[i]))
            return versions[i];
    }
    return span_given(wanted) ? versions[COUNT_OF(versions) - 1] : versions[0];
}

static void name_client(struct mcp_caller *caller, struct span name)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, name, sizeof(caller->client) - 1);
    caller->agent_source = agent_named(buf_str(&text));
    str_copy(caller->client, sizeof(caller->client), buf_str(&text));
    buf_release(&text);
}

static void initialize(struct server *server, struct rpc_replies *replies, struct span id,
                       struct span params)
{
    if (server->caller.agent_source[0] == '\0' && server->caller.client[0] == '\0')
        name_client(&server->caller, span_get(span_get(params, "clientInfo"), "name"));
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "protocolVersion", str_of(version_for(span_get(params, "protocolVersion"))));
    write_open(&out, "capabilities", '{');
    write_open(&out, "tools", '{');
    write_close(&out, '}');
    write_close(&out, '}');
    write_open(&out, "serverInfo", '{');
    write_text(&out, "name", STR("tma1"));
    write_text(&out, "version", str_of(tma1_version));
    write_close(&out, '}');
    mcp_write_instructions(&out, mcp_knowledge_settings(server->calls.options, (struct span){0})
                                     .features[FEATURE_KNOWLEDGE]);
    write_close(&out, '}');
    rpc_add_result(replies, id, &out);
}

static void ping(struct rpc_replies *replies, struct span id)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_close(&out, '}');
    rpc_add_result(replies, id, &out);
}

static void call_tool(struct server *server, struct rpc_replies *replies, struct span id,
                      struct span params)
{
    struct span arguments = span_get(params, "arguments");
    if (span_type(span_get(params, "name")) != SPAN_STRING)
        rpc_add_error(replies, id, RPC_INVALID_PARAMS, "params needs the string \"name\"");
    else if (span_given(arguments) && span_type(arguments) != SPAN_OBJECT)
        rpc_add_error(replies, id, RPC_INVALID_PARAMS, "\"arguments\" must be an object");
    else
        mcp_call_tool(&server->calls, replies, id, params, &server->caller);
}

static void take_message(struct server *server, struct rpc_replies *replies, struct span message)
{
    struct span id, method, params, result, error;
    SPAN_PICK(message, {"id", &id}, {"method", &method}, {"params", &params}, {"result", &result},
              {"error", &error});
    if (span_type(method) != SPAN_STRING) {
        if (span_type(result) == SPAN_ABSENT && span_type(error) == SPAN_ABSENT)
            rpc_add_error(replies, id, RPC_INVALID_REQUEST, "a request needs a \"method\"");
        return;
    }
    struct buf text = BUF_INIT;
    span_add_text(&text, method, SIZE_MAX);
    struct str name = buf_str(&text);
    if (!span_given(id)) {
        if (str_is(name, "notifications/cancelled"))
            mcp_cancel(&server->calls, span_get(params, "requestId"));
    } else if (str_is(name, "initialize")) {
        initialize(server, replies, id, params);
    } else if (str_is(name, "ping")) {
        ping(replies, id);
    } else if (str_is(name, "tools/list")) {
        mcp_list_tools(&server->calls, replies, id);
    } else if (str_is(name, "tools/call")) {
        call_tool(server, replies, id, params);
    } else {
        /* Also the answer to server/discover, after which both agents go on to initialize. */
        rpc_add_error(replies, id, RPC_NO_METHOD, "method not found");
    }
    buf_release(&text);
}

static bool is_batch(struct span json)
{
    size_t count = span_count(json);
    return count > 0 && count <= BATCH_MAX;
}

static void refuse_line(enum rpc_code code, const char *message)
{
    struct rpc_replies *replies = rpc_replies_new(false);
    rpc_add_error(replies, (struct span){0}, code, message);
    rpc_replies_drop(replies);
}

static void take_line(struct server *server, struct str line)
{
    struct span json, message;
    struct error err;
    if (span_parse(line, &json, &err) < 0) {
        refuse_line(RPC_PARSE_ERROR, err.message);
        return;
    }
    if (span_type(json) == SPAN_ARRAY && !is_batch(json)) {
        error_set(&err, "a batch holds 1 to %d messages", BATCH_MAX);
        refuse_line(RPC_INVALID_REQUEST, err.message);
        return;
    }
    struct rpc_replies *replies = rpc_replies_new(span_type(json) == SPAN_ARRAY);
    if (span_type(json) != SPAN_ARRAY)
        take_message(server, replies, json);
    for (struct span_cursor cursor = span_elements(json); span_next_element(&cursor, &message);)
        take_message(server, replies, message);
    rpc_replies_drop(replies);
}

static void take_input(void *arg)
{
    struct server *server = arg;
    struct str line;
    while (server->calls.count < CALLS_MAX) {
        enum mcp_line kind = mcp_take_line(&server->input, &line);
        if (kind == LINE_NONE)
            break;
        if (kind == LINE_TOO_LONG)
            refuse_line(RPC_PARSE_ERROR, "the message is longer than 4 MiB");
        else if (str_trim(line).len > 0)
            take_line(server, line);
    }
}

void mcp_serve(const struct mcp_options *options)
{
    uv_loop_t loop;
    if (uv_loop_init(&loop) != 0)
        abort();
    struct arena arena = {0};
    struct str connection = arena_printf(&arena, "mcp-%s", ulid_mint(&arena, clock_now_ms()).ptr);
    struct server server = {
        .input = {&loop, take_input, &server},
        .calls = {&loop, options, take_input, &server},
        .caller = {agent_named(str_of(options->caller)), str_of(options->cwd), connection},
    };
    take_input(&server);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    mcp_input_release(&server.input);
    arena_release(&arena);
}

#include "calls.h"

#include "docket.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdlib.h>

#define TOOL_SECONDS 10
/* The daemon stops a query after 15, and its own words for that are better. */
#define SQL_SECONDS 17
/* For what can be done without the daemon's answer. */
#define BRIEF_SECONDS 2
#define QUOTED_MAX 100

struct mcp_call {
    LIST_ENTRY(mcp_call) link;
    struct mcp_calls *calls;
    struct rpc_replies *replies;
    struct buf id;

    /* A client of its own, so that closing it cancels this call alone. NULL while none waits. */
    struct http_client *http;
    int seconds;
    /* Leads to `finish`. Its `result` is NULL when the daemon could not be asked. */
    void (*take_reply)(struct mcp_call *call, const struct http_result *result, struct span body);
    const struct cutting *cutting;

    struct buf text;
    bool has_failed;
    struct error failure;

    /* For the docket. */
    uv_work_t work;
    struct mcp_caller caller;
    struct buf params;
    struct buf found;
};

static const struct cutting knowledge_cutting = {.advice = "ask for less, with a lower limit"};

static struct span span_of(const struct buf *json)
{
    return (struct span){json->len > 0 ? json->data : NULL, json->len};
}

static struct mcp_call *call_new(struct mcp_calls *calls, struct rpc_replies *replies,
                                 struct span id)
{
    struct mcp_call *call = xmalloc(sizeof(*call));
    *call = (struct mcp_call){.calls = calls, .replies = replies, .seconds = BRIEF_SECONDS};
    buf_add_str(&call->id, span_source(id));
    rpc_replies_hold(replies);
    LIST_INSERT_HEAD(&calls->waiting, call, link);
    calls->count++;
    return call;
}

static void finish(struct mcp_call *call)
{
    LIST_REMOVE(call, link);
    call->calls->count--;
    rpc_replies_drop(call->replies);
    buf_release(&call->found);
    buf_release(&call->params);
    buf_release(&call->text);
    buf_release(&call->id);
    free(call);
}

/* The result is its text, or where it has none, its failure. */
static void finish_with_text(struct mcp_call *call)
{
    struct str text = str_or(buf_str(&call->text), str_of(call->failure.message));
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_open(&out, "content", '[');
    write_open(&out, NULL, '{');
    write_text(&out, "type", STR("text"));
    write_text(&out, "text", text_cut(text, MCP_RESULT_MAX_BYTES));
    write_close(&out, '}');
    write_close(&out, ']');
    if (call->has_failed)
        write_bool(&out, "isError", true);
    write_close(&out, '}');
    rpc_add_result(call->replies, span_of(&call->id), &out);
    finish(call);
}

static void take_status(struct mcp_call *call, const struct http_result *result, struct span status)
{
    (void)result;
    const struct knowledge_config settings = mcp_knowledge_settings(call->calls->options, status);
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_open(&out, "tools", '[');
    mcp_write_tools(&out, span_raw(span_get(status, "engine")));
    mcp_write_operations(&out, &settings);
    write_close(&out, ']');
    write_close(&out, '}');
    rpc_add_result(call->replies, span_of(&call->id), &out);
    finish(call);
}

static void add_failure(struct buf *text, const struct mcp_call *call,
                        const struct http_result *result, struct span body)
{
    const char *command = call->calls->options->command;
    if (result->status == 0 && result->error.code == ECONNREFUSED)
        buf_printf(text,
                   "the tma1 daemon is not running; ask the user to start it by running `%s` in "
                   "another terminal, then call this tool again",
                   command);
    else if (result->status == 0 && result->error.code == ETIMEDOUT)
        buf_printf(text, "no answer from the tma1 daemon in %d s; ask for less, or try again",
                   call->seconds);
    else if (result->status == 0)
        buf_printf(text, "no answer from the tma1 daemon: %s; `%s doctor` checks it",
                   result->error.message, command);
    else if (span_type(span_get(body, "error")) == SPAN_STRING)
        span_add_text(text, span_get(body, "error"), MCP_RESULT_MAX_BYTES);
    else
        buf_printf(text,
                   "what listens on tma1's port gave no result (HTTP %d); `%s doctor` checks it",
                   result->status, command);
}

static void take_result(struct mcp_call *call, const struct http_result *result, struct span body)
{
    call->has_failed = !result || result->status != 200 || span_type(body) != SPAN_OBJECT;
    if (!call->has_failed)
        mcp_add_fitted(&call->text, body, call->cutting, MCP_RESULT_MAX_BYTES);
    else if (result)
        add_failure(&call->text, call, result, body);
    finish_with_text(call);
}

static void use_docket(uv_work_t *work)
{
    struct mcp_call *call = CONTAINER_OF(work, struct mcp_call, work);
    call->has_failed =
        mcp_answer_from_docket(&call->text, call->calls->options, span_of(&call->params),
                               &call->caller, span_of(&call->found), &call->failure) < 0;
}

static void on_docket_used(uv_work_t *work, int status)
{
    (void)status;
    struct mcp_call *call = CONTAINER_OF(work, struct mcp_call, work);
    struct mcp_calls *calls = call->calls;
    finish_with_text(call);
    calls->answered(calls->arg);
}

static void take_caller(struct mcp_call *call, const struct http_result *result, struct span found)
{
    (void)result;
    buf_add_str(&call->found, span_source(found));
    (void)uv_queue_work(call->calls->loop, &call->work, use_docket, on_docket_used);
}

static void on_result(const struct http_result *result, void *arg)
{
    struct mcp_call *call = arg;
    struct mcp_calls *calls = call->calls;
    struct http_client *http = call->http;
    bool is_cancelled = result->status == 0 && result->error.code == ECANCELED;
    struct span body;
    if (span_parse(result->body, &body, NULL) < 0)
        body = (struct span){0};
    call->http = NULL;
    if (is_cancelled)
        finish(call);
    else
        call->take_reply(call, result, body);
    http_client_close(http);
    if (!is_cancelled)
        calls->answered(calls->arg);
}

static void ask_daemon(struct mcp_call *call, struct str target, struct str body)
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    char token[TOKEN_SIZE];
    char *daemon = call->calls->options->find_daemon(token, &call->failure);
    if (!daemon) {
        call->take_reply(call, NULL, (struct span){0});
        return;
    }
    char *url = xasprintf("%s%.*s", daemon, STR_ARG(target));
    const struct http_call request = {
        .method = body.len > 0 ? "POST" : NULL,
        .url = url,
        .headers = body.len > 0 ? headers : NULL,
        .body = body,
        .bearer = token,
        .timeout_ms = (uint64_t)(call->seconds * MS_PER_SECOND),
    };
    call->http = http_client_new(call->calls->loop);
    http_client_send(call->http, &request, on_result, call);
    free(url);
    free(daemon);
}

void mcp_list_tools(struct mcp_calls *calls, struct rpc_replies *replies, struct span id)
{
    struct mcp_call *call = call_new(calls, replies, id);
    call->take_reply = take_status;
    ask_daemon(call, STR("/status"), STR_EMPTY);
}

static int refuse_unknown(struct mcp_call *call, struct str name)
{
    const struct knowledge_config settings =
        mcp_knowledge_settings(call->calls->options, (struct span){0});
    buf_printf(&call->text, "unknown tool '%.*s'; the choices are ",
               STR_ARG(text_cut(name, QUOTED_MAX)));
    mcp_add_tool_names(&call->text);
    mcp_add_operation_names(&call->text, &settings);
    return -1;
}

static int prepare(struct mcp_call *call, struct span params, struct buf *target, struct buf *body)
{
    struct str name = span_raw(span_get(params, "name"));
    const struct mcp_tool *tool = mcp_tool_named(name);
    const struct operation *operation = mcp_operation_named(name);
    if (!tool && !operation)
        return refuse_unknown(call, name);
    if (operation && mcp_is_docket_call(operation, params)) {
        call->take_reply = take_caller;
        buf_add_str(&call->params, span_source(params));
        mcp_add_knowledge_request(target, body, NULL, params, &call->caller);
        return 0;
    }
    call->take_reply = take_result;
    call->seconds = tool && tool->takes_sql ? SQL_SECONDS : TOOL_SECONDS;
    call->cutting = tool ? &tool->cutting : &knowledge_cutting;
    if (tool)
        return mcp_add_request(target, body, tool, params, &call->caller, &call->failure);
    mcp_add_knowledge_request(target, body, operation, params, &call->caller);
    return 0;
}

void mcp_call_tool(struct mcp_calls *calls, struct rpc_replies *replies, struct span id,
                   struct span params, const struct mcp_caller *caller)
{
    struct mcp_call *call = call_new(calls, replies, id);
    struct buf target = BUF_INIT, body = BUF_INIT;
    call->caller = *caller;
    call->has_failed = prepare(call, params, &target, &body) < 0;
    if (call->has_failed)
        finish_with_text(call);
    else
        ask_daemon(call, buf_str(&target), buf_str(&body));
    buf_release(&body);
    buf_release(&target);
}

void mcp_cancel(struct mcp_calls *calls, struct span id)
{
    for (struct mcp_call *call = LIST_FIRST(&calls->waiting); call; call = LIST_NEXT(call, link)) {
        if (call->http && str_equal(buf_str(&call->id), span_source(id))) {
            http_client_close(call->http);
            return;
        }
    }
}

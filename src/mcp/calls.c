#include "calls.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdlib.h>

#define TOOL_SECONDS 10
/* The daemon stops a query after 15, and its own words for that are better. */
#define SQL_SECONDS 17
#define STATUS_SECONDS 2
#define QUOTED_MAX 100

struct mcp_call {
    LIST_ENTRY(mcp_call) link;
    struct mcp_calls *calls;
    /* A client of its own, so that closing it cancels this call alone. */
    struct http_client *http;
    const struct mcp_tool *tool; /* NULL for tools/list */
    struct rpc_replies *replies;
    struct buf id;
};

static void add_text_result(struct rpc_replies *replies, struct span id, struct str text,
                            bool is_error)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_open(&out, "content", '[');
    write_open(&out, NULL, '{');
    write_text(&out, "type", STR("text"));
    write_text(&out, "text", text_cut(text, MCP_RESULT_MAX_BYTES));
    write_close(&out, '}');
    write_close(&out, ']');
    if (is_error)
        write_bool(&out, "isError", true);
    write_close(&out, '}');
    rpc_add_result(replies, id, &out);
}

static void add_tool_list(struct rpc_replies *replies, struct span id, struct span status)
{
    struct writer out = {0};
    mcp_write_tools(&out, span_raw(span_get(status, "engine")));
    rpc_add_result(replies, id, &out);
}

static int seconds_for(const struct mcp_tool *tool)
{
    if (!tool)
        return STATUS_SECONDS;
    return tool->takes_sql ? SQL_SECONDS : TOOL_SECONDS;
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
                   seconds_for(call->tool));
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

static void answer(const struct mcp_call *call, const struct http_result *result)
{
    struct span id = {call->id.data, call->id.len}, body;
    if (span_parse(result->body, &body, NULL) < 0)
        body = (struct span){0};
    if (!call->tool) {
        add_tool_list(call->replies, id, body);
        return;
    }
    struct buf text = BUF_INIT;
    bool has_failed = result->status != 200 || span_type(body) != SPAN_OBJECT;
    if (has_failed)
        add_failure(&text, call, result, body);
    else
        mcp_add_fitted(&text, body, &call->tool->cutting, MCP_RESULT_MAX_BYTES);
    add_text_result(call->replies, id, buf_str(&text), has_failed);
    buf_release(&text);
}

static void on_result(const struct http_result *result, void *arg)
{
    struct mcp_call *call = arg;
    struct mcp_calls *calls = call->calls;
    bool is_cancelled = result->status == 0 && result->error.code == ECANCELED;
    if (!is_cancelled)
        answer(call, result);
    LIST_REMOVE(call, link);
    calls->count--;
    rpc_replies_drop(call->replies);
    http_client_close(call->http);
    buf_release(&call->id);
    free(call);
    if (!is_cancelled)
        calls->answered(calls->arg);
}

struct sending {
    const struct mcp_tool *tool;
    struct str target;
    struct str body;
};

static int send_call(struct mcp_calls *calls, struct rpc_replies *replies, struct span id,
                     struct sending sending, struct error *err)
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    char token[TOKEN_SIZE];
    char *daemon = calls->options->find_daemon(token, err);
    if (!daemon)
        return -1;
    struct mcp_call *call = xmalloc(sizeof(*call));
    *call = (struct mcp_call){
        .calls = calls,
        .http = http_client_new(calls->loop),
        .tool = sending.tool,
        .replies = replies,
    };
    buf_add_str(&call->id, span_source(id));
    rpc_replies_hold(replies);
    LIST_INSERT_HEAD(&calls->waiting, call, link);
    calls->count++;
    char *url = xasprintf("%s%.*s", daemon, STR_ARG(sending.target));
    const struct http_call request = {
        .method = sending.body.len > 0 ? "POST" : NULL,
        .url = url,
        .headers = sending.body.len > 0 ? headers : NULL,
        .body = sending.body,
        .bearer = token,
        .timeout_ms = (uint64_t)(seconds_for(sending.tool) * MS_PER_SECOND),
    };
    http_client_send(call->http, &request, on_result, call);
    free(url);
    free(daemon);
    return 0;
}

void mcp_list_tools(struct mcp_calls *calls, struct rpc_replies *replies, struct span id)
{
    struct error err;
    if (send_call(calls, replies, id, (struct sending){.target = STR("/status")}, &err) < 0)
        add_tool_list(replies, id, (struct span){0});
}

static int refuse_unknown(struct str name, struct error *err)
{
    struct buf names = BUF_INIT;
    mcp_add_tool_names(&names);
    error_set(err, "unknown tool '%.*s'; the choices are %s", STR_ARG(text_cut(name, QUOTED_MAX)),
              buf_cstr(&names));
    buf_release(&names);
    return -1;
}

void mcp_call_tool(struct mcp_calls *calls, struct rpc_replies *replies, struct span id,
                   struct span params, const struct mcp_caller *caller)
{
    struct str name = span_raw(span_get(params, "name"));
    const struct mcp_tool *tool = mcp_tool_named(name);
    struct buf target = BUF_INIT, body = BUF_INIT;
    struct error err;
    int rc = tool ? mcp_add_request(&target, &body, tool, params, caller, &err)
                  : refuse_unknown(name, &err);
    if (rc == 0)
        rc = send_call(calls, replies, id, (struct sending){tool, buf_str(&target), buf_str(&body)},
                       &err);
    if (rc < 0)
        add_text_result(replies, id, str_of(err.message), true);
    buf_release(&body);
    buf_release(&target);
}

void mcp_cancel(struct mcp_calls *calls, struct span id)
{
    for (struct mcp_call *call = LIST_FIRST(&calls->waiting); call; call = LIST_NEXT(call, link)) {
        if (str_equal(buf_str(&call->id), span_source(id))) {
            http_client_close(call->http);
            return;
        }
    }
}

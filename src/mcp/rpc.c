#include "rpc.h"

#include "lines.h"

#include <stdlib.h>

struct rpc_replies {
    struct writer out;
    bool is_batch;
    size_t count;
    size_t holders;
};

struct rpc_replies *rpc_replies_new(bool is_batch)
{
    struct rpc_replies *replies = xmalloc(sizeof(*replies));
    *replies = (struct rpc_replies){.is_batch = is_batch, .holders = 1};
    if (is_batch)
        write_open(&replies->out, NULL, '[');
    return replies;
}

void rpc_replies_hold(struct rpc_replies *replies)
{
    replies->holders++;
}

void rpc_replies_drop(struct rpc_replies *replies)
{
    if (--replies->holders > 0)
        return;
    if (replies->is_batch)
        write_close(&replies->out, ']');
    if (replies->count > 0)
        mcp_put_line(buf_str(&replies->out.text));
    buf_release(&replies->out.text);
    free(replies);
}

static struct writer *begin_reply(struct rpc_replies *replies, struct span id)
{
    replies->count++;
    write_open(&replies->out, NULL, '{');
    write_text(&replies->out, "jsonrpc", STR("2.0"));
    write_span(&replies->out, "id", id);
    return &replies->out;
}

void rpc_add_result(struct rpc_replies *replies, struct span id, struct writer *result)
{
    struct writer *out = begin_reply(replies, id);
    write_span(out, "result", (struct span){result->text.data, result->text.len});
    write_close(out, '}');
    buf_release(&result->text);
}

void rpc_add_error(struct rpc_replies *replies, struct span id, enum rpc_code code,
                   const char *message)
{
    struct writer *out = begin_reply(replies, id);
    write_open(out, "error", '{');
    write_int(out, "code", code);
    write_text(out, "message", str_of(message));
    write_close(out, '}');
    write_close(out, '}');
}

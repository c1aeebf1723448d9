/* POST /api/query: a user's reading statement, answered with the store's own reply. */
#include "routes.h"

#include "tma1/base/json.h"
#include "tma1/store/gate.h"

static void on_answered(const struct store_reply *reply, void *arg)
{
    struct http_request *request = arg;
    if (reply->status != 0 && str_starts(reply->body, "{"))
        http_reply(request, reply->status, JSON_TYPE, reply->body);
    else
        http_reply_error(request, reply->status == 408 ? 408 : 502, "%s", reply->error);
}

void route_query(struct api *api, struct http_request *request)
{
    struct error err;
    struct span body;
    if (span_parse(buf_str(&request->body), &body, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        return;
    }
    struct buf sql = BUF_INIT;
    span_add_text(&sql, span_get(body, "sql"), SIZE_MAX);
    if (sql.len == 0)
        http_reply_error(request, 400, "the body needs the string \"sql\"");
    else if (gate_check(buf_str(&sql), &err) < 0)
        http_reply_error(request, 400, "%s", err.message);
    else
        store_read(api->store, buf_str(&sql), on_answered, request);
    buf_release(&sql);
}

/* A user's reading statement. POST /api/query answers with the store's own reply, and
 * POST /api/exec_query with the result of the MCP tool. */
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/reports/query.h"
#include "tma1/store/gate.h"

#include <errno.h>
#include <stdlib.h>

#define QUERY_SECONDS 30
#define QUERY_BYTES_MAX ((size_t)1024 * 1024)
#define QUERY_ROWS_MAX 100000
#define TOOL_SECONDS 15
#define TIMED_OUT 408

struct asking {
    struct store *store;
    struct http_request *request;
    struct span arguments; /* in the request's body */
    struct buf sql;
    int64_t row_limit;
    int64_t started_ms;
    struct buf complaint;
};

static void asking_free(struct asking *asking)
{
    buf_release(&asking->sql);
    buf_release(&asking->complaint);
    free(asking);
}

static int64_t number_of(const struct asking *asking, const char *name)
{
    return span_int_or(span_get(asking->arguments, name), 0);
}

static int check(struct asking *asking, struct error *err)
{
    if (span_parse(buf_str(&asking->request->body), &asking->arguments, err) < 0)
        return -1;
    span_add_text(&asking->sql, span_get(asking->arguments, "sql"), SIZE_MAX);
    if (asking->sql.len == 0)
        return error_set(err, "the body needs the string \"sql\"");
    if (asking->sql.len > QUERY_BYTES_MAX)
        return error_set_code(err, EFBIG, "the statement is longer than 1 MiB");
    return gate_check(buf_str(&asking->sql), err);
}

struct allowance {
    int64_t usual_rows;
    int64_t most_rows;
    int64_t seconds;
};

/* The one way in for users' SQL. It asks for a row more than the limit, to tell when it cuts. */
static void ask(struct api *api, struct http_request *request, struct allowance allowance,
                store_done done)
{
    struct asking *asking = xmalloc(sizeof(*asking));
    *asking = (struct asking){api->store, request, .started_ms = clock_steady_ms()};
    struct error err = {0};
    if (check(asking, &err) < 0) {
        http_reply_error(request, err.code == EFBIG ? 413 : 400, "%s", err.message);
        asking_free(asking);
        return;
    }
    asking->row_limit =
        tool_number(number_of(asking, "row_limit"), allowance.usual_rows, 1, allowance.most_rows);
    const struct read_limits limits = {asking->row_limit + 1, allowance.seconds};
    store_read_limited(api->store, buf_str(&asking->sql), limits, done, asking);
}

static void on_answered(const struct store_reply *reply, void *arg)
{
    struct asking *asking = arg;
    struct writer cut = {0};
    if (reply->status == 0 || !str_starts(reply->body, "{"))
        http_reply_error(asking->request, reply->status == TIMED_OUT ? TIMED_OUT : 502, "%s",
                         reply->error);
    else if (query_write_cut_reply(&cut, reply->body, asking->row_limit))
        http_reply(asking->request, reply->status, JSON_TYPE, buf_str(&cut.text));
    else
        http_reply(asking->request, reply->status, JSON_TYPE, reply->body);
    buf_release(&cut.text);
    asking_free(asking);
}

void route_query(struct api *api, struct http_request *request)
{
    ask(api, request, (struct allowance){QUERY_ROWS_MAX, QUERY_ROWS_MAX, QUERY_SECONDS},
        on_answered);
}

static void on_columns(const struct store_reply *reply, void *arg)
{
    struct asking *asking = arg;
    query_add_hints(&asking->complaint, buf_str(&asking->sql), reply->body);
    http_reply_error(asking->request, 400, "%s", buf_cstr(&asking->complaint));
    asking_free(asking);
}

static void explain_refusal(struct asking *asking, const char *cause)
{
    struct store_status status = store_status(asking->store);
    buf_printf(&asking->complaint, "the query failed: %s\n%s", cause,
               query_dialect(str_of(status.engine)));
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/query#columns", SQL_ARG_TEXT("database", str_of(status.database)));
    store_read(asking->store, buf_str(&sql), on_columns, asking);
    buf_release(&sql);
}

static void reply_with_rows(const struct asking *asking, struct str body)
{
    int64_t cell_chars = tool_number(number_of(asking, "cell_chars"), 2000, 100, 20000);
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "sql", buf_str(&asking->sql));
    query_write_rows(&out, body, asking->row_limit, cell_chars);
    write_int(&out, "execution_ms", clock_steady_ms() - asking->started_ms);
    write_close(&out, '}');
    reply_written(asking->request, &out);
}

static void on_tool_answered(const struct store_reply *reply, void *arg)
{
    struct asking *asking = arg;
    if (reply->verdict == STORE_DONE) {
        reply_with_rows(asking, reply->body);
    } else if (reply->status == TIMED_OUT) {
        http_reply_error(asking->request, TIMED_OUT,
                         "the query was stopped after %d s; narrow it by ts or session_id",
                         TOOL_SECONDS);
    } else if (reply->status == 0) {
        http_reply_error(asking->request, 502, "%s", reply->error);
    } else {
        explain_refusal(asking, reply->error);
        return;
    }
    asking_free(asking);
}

void route_exec_query(struct api *api, struct http_request *request)
{
    ask(api, request, (struct allowance){100, 1000, TOOL_SECONDS}, on_tool_answered);
}

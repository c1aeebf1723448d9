/* The routes of the Now, Usage and Files pages. Most answer with the rows of named statements:
 * a first one whose rows begin with a session's id, then others about those sessions. */
#include "filtered.h"
#include "slow_reply.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"
#include "tma1/reports/token_costs.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define MOST_SESSIONS 100
#define MOST_LISTED_EDITS 2000
#define MOST_EDITS_OF_FILE 100
#define PATH_PART_MAX 4096
/* Only sessions heard from this lately can be running or waiting. */
#define RECENT_MS (2 * MS_PER_HOUR)
#define NOW_LAST_MS_COLUMN 8
#define MOST_READS 4

/* A statement, and the member that holds its rows. */
struct read {
    const char *member;
    const char *statement;
};

struct overview {
    unsigned filter_parts;
    int64_t most_rows;
    bool follows_only_recent; /* the first statement has NOW_LAST_MS_COLUMN */
    struct read reads[MOST_READS + 1];
};

static void write_projects(struct writer *out, const struct projects *projects)
{
    struct str root;
    write_open(out, "projects", '[');
    for (size_t at = 0; map_next(&projects->roots, &at, &root);) {
        write_open(out, NULL, '[');
        write_text(out, NULL, root);
        write_text(out, NULL, projects_name(projects, root));
        write_close(out, ']');
    }
    write_close(out, ']');
}

static void write_overview(struct slow_reply *reply)
{
    const struct overview *overview = reply->context;
    write_open(&reply->out, NULL, '{');
    write_int(&reply->out, "now_ms", clock_now_ms());
    if (overview->most_rows > 0)
        write_int(&reply->out, "limit", overview->most_rows);
    for (size_t i = 0; overview->reads[i].member; i++)
        result_write_objects(&reply->out, overview->reads[i].member, reply->bodies[i]);
    write_projects(&reply->out, &reply->filter.projects);
    write_close(&reply->out, '}');
}

static void finish(struct slow_reply *reply)
{
    slow_reply_write(reply, write_overview);
}

static void list_sessions(struct buf *values, struct str body, int64_t since_ms)
{
    struct span cells[NOW_LAST_MS_COLUMN + 1];
    struct buf id = BUF_INIT;
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        int64_t last_ms = 0;
        if (since_ms > 0 && span_int(cells[NOW_LAST_MS_COLUMN], &last_ms) && last_ms < since_ms)
            break;
        buf_clear(&id);
        span_add_text(&id, cells[0], SIZE_MAX);
        sql_add_to_list(values, buf_str(&id));
    }
    buf_release(&id);
}

static void ask_about_sessions(struct slow_reply *reply)
{
    const struct overview *overview = reply->context;
    int64_t since_ms = overview->follows_only_recent ? clock_now_ms() - RECENT_MS : 0;
    struct buf sessions = BUF_INIT;
    if (overview->reads[1].member)
        list_sessions(&sessions, reply->bodies[0], since_ms);
    for (size_t i = 1; overview->reads[i].member && sessions.len > 0; i++) {
        SQL_RENDER(&reply->statements[i], overview->reads[i].statement,
                   SQL_ARG_FRAGMENT("sessions", buf_str(&sessions)),
                   SQL_ARG_INT("since", since_ms - RECENT_MS));
    }
    buf_release(&sessions);
    slow_reply_read(reply, finish);
}

/* `own` is the one parameter that the first statement may have beyond those of the filter. */
static void answer(struct api *api, struct http_request *request, struct filter *filter,
                   const struct overview *overview, struct sql_arg own)
{
    struct buf conditions = BUF_INIT, bucket = BUF_INIT, source = BUF_INIT;
    filter_add_conditions(&conditions, filter, overview->filter_parts);
    filter_add_bucket(&bucket, filter);
    filter_add_usage_source(&source, filter);
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    reply->context = (void *)overview; /* only read */
    SQL_RENDER(&reply->statements[0], overview->reads[0].statement, own,
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_FRAGMENT("bucket", buf_str(&bucket)),
               SQL_ARG_FRAGMENT("source", buf_str(&source)),
               SQL_ARG_INT("most", overview->most_rows));
    buf_release(&conditions);
    buf_release(&bucket);
    buf_release(&source);
    slow_reply_read(reply, ask_about_sessions);
}

#define NO_PARAMETER SQL_ARG_INT("", 0)

static void answer_now(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct overview now = {
        .filter_parts = FILTER_PROJECT | FILTER_AGENT,
        .most_rows = MOST_SESSIONS,
        .follows_only_recent = true,
        .reads = {{"sessions", "reports/now#sessions"},
                  {"calls", "reports/now#calls"},
                  {"tools", "reports/now#tools"},
                  {"events", "reports/now#events"}},
    };
    answer(api, request, filter, &now, NO_PARAMETER);
}

static void answer_dearest(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct overview dearest = {
        .filter_parts = FILTER_ALL,
        .reads = {{"rows", "reports/spending#dearest"}, {"sessions", "reports/spending#titles"}},
    };
    answer(api, request, filter, &dearest, NO_PARAMETER);
}

static void answer_trend(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct overview trend = {.filter_parts = FILTER_ALL,
                                          .reads = {{"rows", "reports/spending#trend"}}};
    struct buf by = BUF_INIT;
    form_get(str_of(request->query), "by", &by);
    const char *key = "reports/filter#model";
    if (str_is(buf_str(&by), "agent"))
        key = "reports/filter#agent";
    else if (str_is(buf_str(&by), "project"))
        key = "reports/filter#project";
    buf_release(&by);
    answer(api, request, filter, &trend, SQL_ARG_FRAGMENT("key", sql_text(key)));
}

/* The parameter as the column "files" would hold it, in quotes. Else answers, and returns false. */
static bool read_path(struct http_request *request, const char *name, struct buf *json)
{
    struct buf path = BUF_INIT;
    form_get(str_of(request->query), name, &path);
    bool fits = path.len <= PATH_PART_MAX;
    if (fits)
        json_add_string(json, buf_str(&path));
    else
        http_reply_error(request, 400, "%s is longer than %d bytes", name, PATH_PART_MAX);
    buf_release(&path);
    return fits;
}

static void answer_files(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct overview files = {
        .filter_parts = FILTER_TIME | FILTER_PROJECT | FILTER_AGENT,
        .most_rows = MOST_LISTED_EDITS,
        .reads = {{"rows", "reports/files#edited"}},
    };
    struct buf json = BUF_INIT;
    if (read_path(request, "q", &json)) {
        struct str part = str_skip(str_head(buf_str(&json), json.len - 1), 1);
        answer(api, request, filter, &files, SQL_ARG_TEXT("part", part));
    }
    buf_release(&json);
}

static void answer_file(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct overview file = {
        .filter_parts = FILTER_TIME | FILTER_PROJECT | FILTER_AGENT,
        .most_rows = MOST_EDITS_OF_FILE,
        .reads = {{"edits", "reports/files#edits"},
                  {"sessions", "reports/spending#titles"},
                  {"prompts", "reports/files#prompts"}},
    };
    struct buf json = BUF_INIT;
    if (!read_path(request, "path", &json))
        return;
    if (str_is(buf_str(&json), "\"\""))
        http_reply_error(request, 400, "'path' is required");
    else
        answer(api, request, filter, &file, SQL_ARG_TEXT("path", buf_str(&json)));
    buf_release(&json);
}

static void write_token_costs(struct slow_reply *reply)
{
    write_open(&reply->out, NULL, '{');
    token_costs_write(&reply->out, reply->bodies[0], reply->prices);
    write_close(&reply->out, '}');
}

static void share_out_costs(struct slow_reply *reply)
{
    slow_reply_write(reply, write_token_costs);
}

static void answer_token_costs(struct api *api, struct http_request *request, struct filter *filter)
{
    struct buf conditions = BUF_INIT, source = BUF_INIT;
    filter_add_conditions(&conditions, filter, FILTER_ALL);
    filter_add_usage_source(&source, filter);
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    reply->prices = ingest_prices(api->ingest);
    SQL_RENDER(&reply->statements[0], "reports/spending#priced",
               SQL_ARG_FRAGMENT("source", buf_str(&source)),
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    buf_release(&source);
    buf_release(&conditions);
    slow_reply_read(reply, share_out_costs);
}

static void route_overview(struct api *api, struct http_request *request)
{
    static const struct {
        const char *path;
        filtered_handler handle;
    } handlers[] = {
        {"/api/overview/now", answer_now},     {"/api/overview/dearest", answer_dearest},
        {"/api/overview/trend", answer_trend}, {"/api/overview/token-costs", answer_token_costs},
        {"/api/overview/files", answer_files}, {"/api/overview/file", answer_file},
    };
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (str_is(str_of(request->path), handlers[i].path)) {
            route_filtered(api, request, handlers[i].handle);
            return;
        }
    }
    http_reply_error(request, 404, "no route '%.200s'", request->path);
}

const struct route overview_routes[] = {
    {"/api/overview/", "GET", route_overview},
    {NULL},
};

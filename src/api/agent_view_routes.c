/* GET /api/panels/<file>/<name>: a named query of sql/panels/, under the filter bar's choices. */
#include "filtered.h"
#include "slow_reply.h"

#include "tma1/reports/panel.h"
#include "tma1/reports/savings.h"
#include "tma1/store/sql.h"

#include <stdlib.h>
#include <string.h>

#define PANELS_PREFIX "/api/panels/"

static void route_panel(struct api *api, struct http_request *request)
{
    struct str name = str_of(request->path + strlen(PANELS_PREFIX));
    struct str form = str_of(request->query);
    struct filter filter;
    struct error err;
    if (!panel_exists(name))
        http_reply_error(request, 404, "no panel query '%.100s'", name.ptr);
    else if (filter_parse(&filter, form, &err) < 0)
        http_reply_error(request, 400, "%s", err.message);
    else
        panel_run(api->store, name, form, &filter, reply_report, request);
}

/* The context is the path of the user's prices. One that is at fault is reported elsewhere. */
static struct prices *prices_of(const struct slow_reply *reply)
{
    struct prices *own = prices_load(reply->context, NULL);
    return own ? own : prices_load(NULL, NULL);
}

static void write_savings(struct slow_reply *reply)
{
    struct prices *prices = prices_of(reply);
    write_open(&reply->out, NULL, '{');
    savings_write(&reply->out, reply->bodies[0], prices);
    write_bool(&reply->out, "missing", false);
    write_open(&reply->out, "ignores", '[');
    write_close(&reply->out, ']');
    write_close(&reply->out, '}');
    prices_free(prices);
}

static void price_savings(struct slow_reply *reply)
{
    slow_reply_write(reply, write_savings);
}

static void render_savings(struct slow_reply *reply)
{
    struct prices *prices = prices_of(reply);
    struct buf conditions = BUF_INIT;
    filter_add_conditions(&conditions, &reply->filter, FILTER_ALL);
    savings_add_query(&reply->statements[0], buf_str(&conditions), prices);
    buf_release(&conditions);
    prices_free(prices);
}

static void ask_savings(struct slow_reply *reply)
{
    slow_reply_read(reply, price_savings);
}

static void read_savings(struct api *api, struct http_request *request, struct filter *filter)
{
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    char *path = config_path(api->config, PRICES_FILE);
    reply->context = (char *)arena_copy(&reply->arena, str_of(path)).ptr;
    free(path);
    slow_reply_work(reply, render_savings, ask_savings);
}

/* The one panel that needs more than SQL: the store does not hold the cache's prices. */
static void route_savings(struct api *api, struct http_request *request)
{
    route_filtered(api, request, read_savings);
}

const struct route agent_view_routes[] = {
    {PANELS_PREFIX "calls/savings", "GET", route_savings},
    {PANELS_PREFIX, "GET", route_panel},
    {NULL},
};

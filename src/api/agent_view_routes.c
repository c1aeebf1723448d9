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

static void write_savings(struct slow_reply *reply)
{
    write_open(&reply->out, NULL, '{');
    savings_write(&reply->out, reply->bodies[0], reply->prices);
    write_bool(&reply->out, "missing", false);
    write_open(&reply->out, "ignores", '[');
    write_close(&reply->out, ']');
    write_close(&reply->out, '}');
}

static void price_savings(struct slow_reply *reply)
{
    slow_reply_write(reply, write_savings);
}

static void read_savings(struct api *api, struct http_request *request, struct filter *filter)
{
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    reply->prices = ingest_prices(api->ingest);
    struct buf conditions = BUF_INIT;
    filter_add_conditions(&conditions, &reply->filter, FILTER_ALL);
    savings_add_query(&reply->statements[0], buf_str(&conditions), reply->prices);
    buf_release(&conditions);
    slow_reply_read(reply, price_savings);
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

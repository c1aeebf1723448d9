/* GET /api/panels/<file>/<name>: a named query of sql/panels/, under the filter bar's choices. */
#include "routes.h"

#include "tma1/reports/panel.h"

#include <string.h>

#define PANELS_PREFIX "/api/panels/"

static void on_answered(struct str json, const struct error *failure, void *request)
{
    if (failure)
        reply_store_failure(request, failure);
    else
        http_reply(request, 200, JSON_TYPE, json);
}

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
        panel_run(api->store, name, form, &filter, on_answered, request);
}

const struct route agent_view_routes[] = {
    {PANELS_PREFIX, "GET", route_panel},
    {NULL},
};

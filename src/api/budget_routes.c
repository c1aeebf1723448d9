/* /api/budgets: listing, setting and unsetting. */
#include "routes.h"

#include "tma1/http/form.h"
#include "tma1/reports/filter.h"

#include <stdlib.h>

/* A budget that waits for its project's name to become a path. */
struct naming {
    struct api *api;
    struct http_request *request;
    struct arena arena;
    struct budget budget;
    struct filter filter;
    struct str root;
    size_t root_count;
};

static void reply_budgets(struct str json, const struct error *failure, int status, void *request)
{
    if (failure)
        http_reply_error(request, status, "%s", failure->message);
    else
        http_reply(request, 200, JSON_TYPE, json);
}

static void route_list(struct api *api, struct http_request *request)
{
    struct str form = str_of(request->query);
    struct buf given = BUF_INIT;
    struct error err;
    int64_t at_ms = 0;
    if (form_get(form, "at", &given) > 0 && read_moment(form, &at_ms, &err) < 0)
        http_reply_error(request, 400, "%s", err.message);
    else
        keeper_ask(api->keeper, KEEPER_LIST, NULL, at_ms, reply_budgets, request);
    buf_release(&given);
}

static void free_naming(struct naming *naming)
{
    filter_release(&naming->filter);
    arena_release(&naming->arena);
    free(naming);
}

static void note_root(struct str root, void *arg)
{
    struct naming *naming = arg;
    naming->root = root;
    naming->root_count++;
}

static void on_projects(const struct error *failure, void *arg)
{
    struct naming *naming = arg;
    struct budget *budget = &naming->budget;
    projects_select(&naming->filter.projects, budget->project, note_root, naming);
    if (failure) {
        reply_store_failure(naming->request, failure);
    } else if (naming->root_count != 1) {
        http_reply_error(naming->request, 400, "%s is called '%s'; give its path",
                         naming->root_count == 0 ? "no known project" : "more than one project",
                         budget->project.ptr);
    } else if (!naming->api->keeper) {
        http_reply_error(naming->request, 503, "the daemon is stopping");
    } else {
        budget->project = naming->root;
        keeper_ask(naming->api->keeper, KEEPER_SET, budget, 0, reply_budgets, naming->request);
    }
    free_naming(naming);
}

static void change(struct api *api, struct http_request *request, enum keeper_action action)
{
    struct naming *naming = xmalloc(sizeof(*naming));
    *naming = (struct naming){api, request};
    struct budget *budget = &naming->budget;
    struct span body;
    struct error err;
    if (span_parse(buf_str(&request->body), &body, &err) < 0 ||
        budget_read(budget, body, action == KEEPER_SET, &naming->arena, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
    } else if (action == KEEPER_SET && budget->project.len > 0 &&
               !str_starts(budget->project, "/")) {
        filter_load(&naming->filter, api->store, on_projects, naming);
        return;
    } else {
        keeper_ask(api->keeper, action, budget, 0, reply_budgets, request);
    }
    free_naming(naming);
}

static void route_set(struct api *api, struct http_request *request)
{
    change(api, request, KEEPER_SET);
}

static void route_unset(struct api *api, struct http_request *request)
{
    change(api, request, KEEPER_UNSET);
}

const struct route budget_routes[] = {
    {"/api/budgets", "GET", route_list},
    {"/api/budgets", "POST", route_set},
    {"/api/budgets/unset", "POST", route_unset},
    {NULL},
};

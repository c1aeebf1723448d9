#include "filtered.h"

#include <stdlib.h>

struct filtering {
    struct api *api;
    struct http_request *request;
    filtered_handler handle;
    struct filter filter;
};

static void loaded(const struct error *failure, void *arg)
{
    struct filtering *filtering = arg;
    if (failure)
        reply_store_failure(filtering->request, failure);
    else
        filtering->handle(filtering->api, filtering->request, &filtering->filter);
    filter_release(&filtering->filter);
    free(filtering);
}

void route_filtered(struct api *api, struct http_request *request, filtered_handler handle)
{
    struct filter filter;
    struct error err;
    if (filter_parse(&filter, str_of(request->query), &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        return;
    }
    struct filtering *filtering = xmalloc(sizeof(*filtering));
    *filtering = (struct filtering){api, request, handle, filter};
    filter_load(&filtering->filter, api->store, loaded, filtering);
}

/* For a route that takes the filter bar's parameters. */
#ifndef TMA1_API_FILTERED_H
#define TMA1_API_FILTERED_H

#include "routes.h"

#include "tma1/reports/filter.h"

/* `filter` is loaded, and borrowed for this call. To keep it, copy the struct, zero `*filter`, and
 * release the copy later. */
typedef void (*filtered_handler)(struct api *api, struct http_request *request,
                                 struct filter *filter);

/* Calls `handle` later, or else answers the request: 400 for a bad filter, or the store's failure.
 */
void route_filtered(struct api *api, struct http_request *request, filtered_handler handle);

#endif

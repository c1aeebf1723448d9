/* The handlers behind api_handle. */
#ifndef TMA1_API_ROUTES_H
#define TMA1_API_ROUTES_H

#include "tma1/api/api.h"

#define JSON_TYPE "application/json"
#define PROM_PREFIX "/api/prom/"

/* Says why a request is refused for its Host or Origin. Returns NULL when it may pass. */
const char *guard_refusal(const struct api *api, const struct http_request *request);

void route_health(struct api *api, struct http_request *request);
void route_status(struct api *api, struct http_request *request);
void route_sync(struct api *api, struct http_request *request);
void route_query(struct api *api, struct http_request *request);
void route_console(struct api *api, struct http_request *request);
void route_prom(struct api *api, struct http_request *request);
void route_hook(struct api *api, struct http_request *request);
void route_stream(struct api *api, struct http_request *request);
void route_otlp(struct api *api, struct http_request *request);

/* Appends the member "warnings", an array of what needs the user's attention. */
void add_warnings(struct api *api, struct buf *json);

#endif

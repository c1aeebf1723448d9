/* GET /api/usage. */
#ifndef TMA1_API_USAGE_H
#define TMA1_API_USAGE_H

#include "tma1/http/server.h"
#include "tma1/store/store.h"

void api_usage(struct http_request *request, struct store *store);

#endif

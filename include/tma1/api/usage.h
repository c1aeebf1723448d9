/* GET /api/usage. */
#ifndef TMA1_API_USAGE_H
#define TMA1_API_USAGE_H

#include "tma1/http/server.h"
#include "tma1/reports/usage_query.h"
#include "tma1/store/store.h"

void api_usage(struct http_request *request, struct store *store);
/* Reads that route's query string. Leaves nothing to release on failure. */
int api_read_usage_query(struct str form, struct usage_query *query, struct error *err);

#endif

/* The dashboard's files, which are compiled into the program. */
#ifndef TMA1_API_DASHBOARD_H
#define TMA1_API_DASHBOARD_H

#include "tma1/http/server.h"

/* Answers a GET or HEAD of any path that is no other route. */
void api_dashboard(struct http_request *request);

#endif

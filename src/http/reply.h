/* The way to answer a request that only the event stream needs. */
#ifndef TMA1_HTTP_REPLY_H
#define TMA1_HTTP_REPLY_H

#include "tma1/http/server.h"

/* Answers with a body that lasts until the connection closes. Returns that connection, or NULL
 * when there is nothing more to send: the client has gone, asked HEAD, or the server is closing. */
struct http_connection *reply_open_stream(struct http_request *request, const char *content_type);

#endif

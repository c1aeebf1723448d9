/* One request, from its first byte to its reply. It may outlive its connection. */
#ifndef TMA1_HTTP_EXCHANGE_H
#define TMA1_HTTP_EXCHANGE_H

#include "tma1/http/server.h"

#include <llhttp.h>

struct exchange {
    struct http_request request;
    struct http_server *server;
    struct http_connection *connection; /* NULL once the client has gone */

    llhttp_t parser;
    struct buf head;   /* the target, then each header's name and value, all ending in NUL */
    size_t head_bytes; /* what counts towards the limit, trailers included */
    size_t headers_at; /* where the first name starts in `head` */
    bool head_complete;
    bool awaits_continue;
    size_t body_length;  /* as declared; 0 when chunked */
    size_t body_charged; /* its share of the server's buffered bytes */
    int refusal_status;
    const char *refusal;

    bool keep_alive;
    struct buf reply_headers;
};

enum exchange_progress {
    EXCHANGE_PARTIAL,
    EXCHANGE_COMPLETE,
    EXCHANGE_TOO_LARGE, /* for the handler, though the rest of the body is unread */
    EXCHANGE_REFUSED,   /* `refusal_status` and `refusal` say why */
};

struct exchange *exchange_new(struct http_server *server, struct http_connection *connection);
void exchange_free(struct exchange *exchange);
struct exchange *exchange_of(struct http_request *request);

/* Takes this request's bytes off `*input`. Call it again only after EXCHANGE_PARTIAL. */
enum exchange_progress exchange_parse(struct exchange *exchange, struct str *input);
/* Where more of the body belongs, so that it can be read in place; empty when unknown. */
uv_buf_t exchange_body_room(struct exchange *exchange);

#endif

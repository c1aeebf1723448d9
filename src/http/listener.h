/* The inside of a server: what its connections and exchanges share. */
#ifndef TMA1_HTTP_LISTENER_H
#define TMA1_HTTP_LISTENER_H

#include "tma1/http/server.h"

#include <sys/queue.h>

struct http_server {
    struct http_server_options options; /* with the defaults and the real port filled in */
    uv_tcp_t tcp;
    uv_timer_t grace;

    TAILQ_HEAD(, http_connection) connections; /* the open ones, the longest silent first */
    size_t connection_count;
    size_t buffered_bytes;

    /* Closing is over when no handle is left; the memory stays until no exchange is, either. */
    size_t handles;
    size_t exchanges;
    bool closing;
    void (*closed)(void *arg);
    void *closed_arg;

    char read_buffer[64 * 1024]; /* lent to each connection for the length of one read */
};

/* Either may free a server that is closing. */
void listener_handle_closed(struct http_server *server);
void listener_exchange_freed(struct http_server *server);

#endif

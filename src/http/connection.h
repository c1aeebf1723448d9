/* One client's socket. It carries one request at a time, and frees itself after closing. */
#ifndef TMA1_HTTP_CONNECTION_H
#define TMA1_HTTP_CONNECTION_H

#include "listener.h"
#include "sender.h"

enum http_connection_state {
    CONNECTION_IDLE,
    CONNECTION_RECEIVING,
    CONNECTION_HANDLING,
    CONNECTION_REPLYING,
    CONNECTION_STREAMING,
    CONNECTION_LINGERING, /* the last reply is out; input is discarded until the client closes */
    CONNECTION_CLOSED,
};

struct http_connection {
    struct http_server *server;
    TAILQ_ENTRY(http_connection) link;
    enum http_connection_state state;
    struct http_caller caller;
    uv_tcp_t tcp;
    uv_timer_t timer;
    uv_shutdown_t shutdown;

    struct exchange *exchange; /* while receiving and handling */
    struct buf unread;         /* pipelined input; nothing more is read until it is used */
    bool input_follows;        /* the client sent more than the request being answered */
    bool input_ended;

    struct sender sender;
    uint64_t last_progress;
    bool keep_alive;

    void (*closed)(void *arg); /* if set, called from the loop just before it is freed */
    void *closed_arg;
};

/* NULL when the client has already gone. */
struct http_connection *http_connection_accept(struct http_server *server);
/* May be repeated. A request that its handler still holds stays valid. */
void http_connection_close(struct http_connection *connection);
/* True when the next move is the client's, so that closing interrupts no work of ours. */
bool http_connection_awaits_input(const struct http_connection *connection);
/* Answers with an error in the handler's place, and ends the connection. */
void http_connection_refuse(struct http_connection *connection, int status, const char *cause);

/* Either answers the request being handled, whose exchange the caller then frees. */
void http_connection_reply(struct http_connection *connection, struct str head, struct str body,
                           bool keep_alive);
void http_connection_start_stream(struct http_connection *connection, struct str head);
/* Sends one message; a failure closes the connection. */
void http_connection_send(struct http_connection *connection, const struct str parts[],
                          size_t count);

#endif

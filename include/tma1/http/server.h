/* An HTTP/1.1 server on a libuv loop, shared by the daemon and the built-in store.
 *
 * A handler sees only whole requests: chunked bodies are joined and `Expect: 100-continue` is
 * answered for it. Connections are kept alive. Everything here is for the loop's thread. */
#ifndef TMA1_HTTP_SERVER_H
#define TMA1_HTTP_SERVER_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#include <uv.h>

#define JSON_TYPE "application/json"

struct http_server;

/* Who opened a connection. */
struct http_caller {
    bool is_on_loopback;
    bool is_known; /* it is on this machine, still holds its socket, and the system says whose */
    uid_t user;
};

/* Valid until it is answered, even when its client has gone. */
struct http_request {
    const char *method;
    const char *path;  /* as sent, without the query */
    const char *query; /* what follows '?', or "" */
    struct buf body;   /* the handler may change it, or take it and leave BUF_INIT */
    /* The body passed max_body_bytes and is discarded; the handler chooses the answer. */
    bool body_too_large;
    struct http_caller caller; /* zeroed unless the server identifies callers */
};

/* Must lead, now or later, to exactly one http_reply, http_reply_error or stream_hub_join. */
typedef void (*http_handler)(struct http_request *request, void *arg);

struct http_server_options {
    const char *host; /* an IP literal, or "localhost" */
    int port;         /* 0 takes a free one */
    size_t max_body_bytes;
    http_handler handler;
    void *arg;
    bool identifies_callers;

    /* For each of these, 0 takes the default. */
    size_t max_connections;    /* 512, or half the descriptors; idle ones give way to new */
    size_t max_buffered_bytes; /* of all large unanswered bodies; four times max_body_bytes */
    uint64_t stall_timeout_ms; /* 30 s, for a client that stops mid-request or mid-reply */
};

/* NULL on failure; the code is EADDRINUSE for a busy port. Run the loop afterwards either way.
 * Makes the process ignore SIGPIPE. */
struct http_server *http_server_listen(uv_loop_t *loop, const struct http_server_options *options,
                                       struct error *err);
int http_server_port(const struct http_server *server);
/* Whether this system says whose a socket is. */
bool http_server_knows_owners(const struct http_server *server);
/* Stops accepting, ends idle connections and streams, and gives the rest `grace_ms` to finish.
 * Then calls `closed` (unless NULL) from the loop and frees the server. A request still
 * unanswered by then stays valid, and must still be answered. */
void http_server_close(struct http_server *server, uint64_t grace_ms, void (*closed)(void *arg),
                       void *arg);

/* The first header of that name, in any case, or NULL. */
const char *http_header(const struct http_request *request, const char *name);
/* Adds a header to the coming reply. Control characters in `value` become spaces. */
void http_add_header(struct http_request *request, const char *name, const char *value);
/* Copies `body`. `content_type` may be NULL. A HEAD request gets the headers only. */
void http_reply(struct http_request *request, int status, const char *content_type,
                struct str body);
/* Replies {"error": "<text>"}. */
void http_reply_error(struct http_request *request, int status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif

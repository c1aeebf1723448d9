/* HTTP requests through libcurl, on a libuv loop or blocking. */
#ifndef TMA1_HTTP_CLIENT_H
#define TMA1_HTTP_CLIENT_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#include <uv.h>

struct http_client;

/* The next bytes of a reply's body. */
struct http_piece {
    int status;
    int64_t body_length; /* of the whole body; -1 when unknown */
    struct str bytes;
};

/* Everything in it is copied, but for a body that is lent. */
struct http_call {
    const char *method; /* NULL means GET */
    const char *url;
    const char *const *headers; /* "Name: value" lines, ending with NULL; may be NULL */
    struct str body;
    bool lends_body;  /* it stays as it is until the result has come */
    const char *user; /* with `password`, for Basic authentication; may be NULL */
    const char *password;
    uint64_t timeout_ms;    /* 0 waits for ever */
    bool use_proxy;         /* obey the user's proxy variables; off for anything local */
    size_t max_reply_bytes; /* a longer reply is a failure; 0 means 256 MiB */
    const char *ca_file;    /* certificates to trust in place of the system's; may be NULL */
    bool follow_redirects;  /* never from https to http */
    uint64_t stall_ms;      /* how long it may go without connecting or receiving; 0 for ever */
    /* Unless NULL, takes the body of a 2xx reply as it arrives, with no limit on its size. It
     * returns false to fail the call, and must not use the client. */
    bool (*receive)(const struct http_piece *piece, void *arg);
    void *receive_arg;
    const char *bearer;          /* a token for the Authorization header; may be NULL or empty */
    bool trusts_any_certificate; /* only for a port on loopback whose owner is known */
};

struct http_result {
    int status;               /* 0 when no reply came; `error` then says why */
    const char *content_type; /* "" when there is none */
    const char *location;     /* where a redirect that was not followed leads, or NULL */
    struct str body;
    struct error error; /* the code is ECONNREFUSED, ETIMEDOUT, ECANCELED or 0 */
};

/* `result` is borrowed for the call. */
typedef void (*http_done)(const struct http_result *result, void *arg);

struct http_client *http_client_new(uv_loop_t *loop);
/* Cancels what is in flight, calling each `done` with ECANCELED before it returns. The client is
 * freed from the loop. */
void http_client_close(struct http_client *client);
/* Loop thread only. `done` runs exactly once, and never before this returns. */
void http_client_send(struct http_client *client, const struct http_call *call, http_done done,
                      void *arg);

/* Readies libcurl. Any thread, any number of times. The first call of a process does it too, in
 * milliseconds that its timeout does not cover. */
void http_start_library(void);

/* For commands, never for the loop. Returns the status and appends the body to `reply`, or
 * returns -1 when no reply came. */
int http_fetch(const struct http_call *call, struct buf *reply, struct error *err);

#endif

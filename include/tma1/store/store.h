/* The store: a separate process behind GreptimeDB's HTTP API, started, watched and migrated by
 * this module. Loop thread only. */
#ifndef TMA1_STORE_STORE_H
#define TMA1_STORE_STORE_H

#include "tma1/config/config.h"
#include "tma1/otlp/otlp.h"

#include <uv.h>

struct store;

enum store_state {
    STORE_STARTING, /* also while it is being restarted */
    STORE_READY,    /* alive, answering, and its schema is current */
    STORE_FAILED,   /* for good: trying again cannot help, and `problem` says what would */
    STORE_STOPPED,
};

struct store_status {
    enum store_state state;
    const char *engine; /* "builtin" or "greptime" */
    int pid;            /* 0 when no child runs */
    int restarts;
    const char *problem; /* why it is not ready, or "" */
    bool has_failed;     /* it is not ready, and not merely on its first attempt */
    const char *reason;  /* why it is this engine */
    const char *version; /* of a supervised GreptimeDB, or "" */
    const char *url;     /* where it answers while it is ready */
    const char *database;
    const char *reader; /* the user that may only read, or NULL when there is none */
    /* While GreptimeDB is being downloaded; else 0. The total is also 0 when unknown. */
    int64_t downloaded_bytes;
    int64_t download_total_bytes;
};

/* Borrows `config`. `changed` runs from the loop after each change of state. NULL on failure. */
struct store *store_start(uv_loop_t *loop, const struct config *config, void (*changed)(void *arg),
                          void *arg, struct error *err);
/* Ends what is in flight as STORE_RETRY, stops the child, calls `stopped` from the loop and
 * frees the store. Flush first. */
void store_stop(struct store *store, void (*stopped)(void *arg), void *arg);
/* Says that a stop is coming, so that the child's exit is not logged or counted as a crash:
 * a service manager signals it together with the daemon. */
void store_expect_stop(struct store *store);
/* Each takes up a change to the config. A store that is away gets the TTL when it is back. */
void store_follow_concurrency(struct store *store);
void store_follow_ttl(struct store *store);
/* The texts are valid until the loop runs again. */
struct store_status store_status(const struct store *store);

enum store_verdict {
    STORE_DONE,
    STORE_RETRY,  /* the same request may work later, and may have been applied */
    STORE_REJECT, /* the request itself is at fault; a smaller part of it may work */
};

struct store_reply {
    enum store_verdict verdict;
    int status;        /* HTTP; 0 when no reply came */
    int code;          /* the store's error code, or 0 */
    const char *error; /* "" when done */
    struct str body;
    const char *content_type; /* only from store_ask_prometheus; "" when there is none */
    int64_t rejected; /* OTLP: items refused through partial_success, the reason in `error` */
};

/* Runs exactly once, and never before the call that took it returns. `reply` is borrowed.
 * While the store is not ready, the verdict is STORE_RETRY. */
typedef void (*store_done)(const struct store_reply *reply, void *arg);

/* All three copy their input. A read runs with read-only rights, for at most 30 s, and waits
 * its turn behind query_concurrency others. */
void store_read(struct store *store, struct str sql, store_done done, void *arg);
void store_write(struct store *store, struct str sql, store_done done, void *arg);
void store_send_otlp(struct store *store, enum otlp_signal signal, struct str protobuf,
                     store_done done, void *arg);

struct read_limits {
    int64_t rows;
    int64_t seconds;
};

/* A read of a user's statement, which has passed the gate. It gives the first rows, in their order.
 */
void store_read_limited(struct store *store, struct str sql, struct read_limits limits,
                        store_done done, void *arg);

struct prometheus_call {
    const char *method;
    const char *path; /* below the API's root, which the caller must not let it leave */
    const char *query;
    const char *content_type; /* may be NULL */
    struct str body;
};

/* A read of GreptimeDB's Prometheus API. Any reply is STORE_DONE, whatever its status. */
void store_ask_prometheus(struct store *store, const struct prometheus_call *call, store_done done,
                          void *arg);

#endif

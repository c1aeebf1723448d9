/* Requests to one store over HTTP: logins, the queue of reads, brief retries, verdicts. */
#ifndef TMA1_STORE_CONNECTION_H
#define TMA1_STORE_CONNECTION_H

#include "tma1/store/store.h"
#include "tma1/store/verdict.h"

struct connection;

struct login {
    const char *user; /* NULL sends none */
    const char *password;
};

/* Borrowed, and read again for each request. */
struct endpoint {
    const char *url;
    const char *database;
    struct login writer;
    struct login reader;
    bool remote; /* reached through the user's proxy, if any */
    const char *ca_file;
};

struct connection_hooks {
    void (*schema_missing)(void *arg);
    void (*prices_written)(void *arg);
    void (*unreachable)(const char *why, void *arg);
    void *arg;
};

/* It starts paused. */
struct connection *connection_new(uv_loop_t *loop, const struct endpoint *endpoint, int max_reads,
                                  struct connection_hooks hooks);
/* While paused, reads, writes and OTLP end as STORE_RETRY. */
void connection_set_paused(struct connection *connection, bool paused);
/* Ends every request, those to come included, as STORE_RETRY. */
void connection_cancel(struct connection *connection);
/* After connection_cancel. Calls `closed` from the loop once every `done` has run. */
void connection_close(struct connection *connection, void (*closed)(void *arg), void *arg);

void connection_read(struct connection *connection, struct str sql, store_done done, void *arg);
void connection_write(struct connection *connection, struct str sql, store_done done, void *arg);
void connection_send_otlp(struct connection *connection, enum otlp_signal signal,
                          struct str protobuf, store_done done, void *arg);
/* The store module's own statement: sent as the writer, also while paused. */
void connection_admin(struct connection *connection, struct str sql, store_done done, void *arg);
/* The same, in the database that every server has. */
void connection_admin_public(struct connection *connection, struct str sql, store_done done,
                             void *arg);
/* A trivial query with a short timeout, also while paused. */
void connection_probe(struct connection *connection, bool with_login, store_done done, void *arg);

#endif

/* Requests to one store over HTTP: logins, the queue of reads, brief retries, verdicts. */
#ifndef TMA1_STORE_CLIENT_H
#define TMA1_STORE_CLIENT_H

#include "tma1/store/store.h"
#include "tma1/store/verdict.h"

struct client;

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

struct client_hooks {
    void (*schema_missing)(void *arg);
    void (*prices_written)(void *arg);
    void (*unreachable)(const char *why, void *arg);
    void *arg;
};

/* It starts paused. */
struct client *client_new(uv_loop_t *loop, const struct endpoint *endpoint, int max_reads,
                          struct client_hooks hooks);
/* Reads in flight go on, also when they are more than this. */
void client_set_max_reads(struct client *client, int max_reads);
/* While paused, reads, writes and OTLP end as STORE_RETRY. */
void client_set_paused(struct client *client, bool paused);
/* Ends every request, those to come included, as STORE_RETRY. */
void client_cancel(struct client *client);
/* After client_cancel. Calls `closed` from the loop once every `done` has run. */
void client_close(struct client *client, void (*closed)(void *arg), void *arg);

void client_read(struct client *client, struct str sql, store_done done, void *arg);
void client_read_limited(struct client *client, struct str sql, struct read_limits limits,
                         store_done done, void *arg);
void client_write(struct client *client, struct str sql, store_done done, void *arg);
void client_send_otlp(struct client *client, enum otlp_signal signal, struct str protobuf,
                      store_done done, void *arg);
void client_ask_prometheus(struct client *client, const struct prometheus_call *call,
                           store_done done, void *arg);
/* The store module's own statement: sent as the writer, also while paused. */
void client_admin(struct client *client, struct str sql, store_done done, void *arg);
/* The same, in the database that every server has. */
void client_admin_public(struct client *client, struct str sql, store_done done, void *arg);
/* A trivial query with a short timeout, also while paused. */
void client_probe(struct client *client, bool with_login, store_done done, void *arg);

#endif

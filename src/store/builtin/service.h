/* The store's HTTP routes. Everything here is for the loop's thread. */
#ifndef TMA1_STORE_BUILTIN_SERVICE_H
#define TMA1_STORE_BUILTIN_SERVICE_H

#include "engine.h"
#include "users.h"

#include "tma1/http/server.h"
#include "tma1/otlp/otlp.h"

#define SERVICE_BODY_MAX ((size_t)64 * 1024 * 1024)

struct service {
    struct engine *engine;
    struct users users;
    const char *host;     /* the address it listens on */
    size_t waiting_bytes; /* of the requests that the engine has yet to finish */
    atomic_bool stopping; /* interrupts queries */
};

/* The http_handler, whose argument is the service. */
void service_handle(struct http_request *request, void *arg);

/* The routes, for a caller that has logged in. */
void service_sql(struct service *service, struct http_request *request, bool may_write);
void service_otlp(struct service *service, struct http_request *request, enum otlp_signal signal,
                  bool may_write);

/* Whether the request's Content-Type is `media_type`, with or without parameters. */
bool service_body_is(const struct http_request *request, const char *media_type);
/* Fails unless `name`, or else the header x-greptime-db-name, is missing or names `public`. */
int service_check_database(const struct http_request *request, struct str name, struct error *err);
/* Replies with GreptimeDB's error envelope and headers. */
void service_fail(struct http_request *request, const struct error *err, int64_t elapsed_ms);

#endif

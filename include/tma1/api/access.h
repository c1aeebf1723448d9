/* Who may call the daemon: its own user over loopback, and whoever shows the token.
 *
 * A browser is signed in with a ticket that works once, and gets a key derived from the token. That
 * is no cookie, because a cookie would go to every other port of the same host. Loop thread only.
 */
#ifndef TMA1_API_ACCESS_H
#define TMA1_API_ACCESS_H

#include "tma1/base/token.h"
#include "tma1/config/config.h"
#include "tma1/http/server.h"

#define SECRET_SIZE 65
#define TICKETS_MAX 8

struct ticket {
    char text[SECRET_SIZE];
    int64_t expires_ms; /* on the steady clock */
    bool is_local; /* it is shown in a process's arguments, so it is no use to other accounts */
};

struct access {
    char token[TOKEN_SIZE];
    char browser_key[SECRET_SIZE];
    bool is_beyond_loopback;
    bool knows_owners;
    struct ticket tickets[TICKETS_MAX]; /* the oldest gives way */
    size_t next_ticket;
    int64_t refusals;
};

/* Reads the token, or makes one. Blocks, so it is for the start. */
void access_init(struct access *access, const struct config *config,
                 const struct http_server *server);
/* `is_telemetry` is for OTLP, which an agent sends without having been given the token. */
bool access_allows(struct access *access, const struct http_request *request, bool is_telemetry);
/* Answers 401, saying how to get in. */
void access_refuse(struct access *access, struct http_request *request);

#endif

/* The helper process through which Antigravity and Devin's editor give out their encrypted chats.
 *
 * It wants a token, which is taken from its arguments or environment. The token stays in memory
 * until language_servers_release, and goes only to ports on 127.0.0.1 that the same process listens
 * on. No error holds it, or anything that the server said. Blocking; for one thread. */
#ifndef TMA1_AGENTS_EDITORS_LANGUAGE_SERVER_H
#define TMA1_AGENTS_EDITORS_LANGUAGE_SERVER_H

#include "tma1/base/json.h"

#define LANGUAGE_SERVER_PORTS_MAX 8
#define LANGUAGE_SERVERS_MAX 16

struct language_server {
    char *token;
    int ports[LANGUAGE_SERVER_PORTS_MAX]; /* the likeliest first */
    size_t port_count;
    const char *scheme; /* these two are where it answered */
    int port;
};

struct language_servers {
    struct language_server items[LANGUAGE_SERVERS_MAX];
    size_t count;
};

/* Fills a zeroed list with this user's servers of one agent. Finding none is a failure. */
int language_servers_find(const char *agent, struct language_servers *servers, struct error *err);
void language_servers_release(struct language_servers *servers);

/* The first call finds the port that answers. The reply, an object, lives in `arena`. */
int language_server_ask(struct language_server *server, const char *method, struct str request,
                        struct arena *arena, struct span *reply, struct error *err);

#endif

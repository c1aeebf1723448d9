#include "language_server.h"

#include "tma1/agents/agent.h"
#include "tma1/base/clock.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define ANSWER_MS (5 * MS_PER_SECOND)
/* A shorter one could be part of any text. */
#define HIDDEN_TOKEN_MIN 8

/* A chat can quote the token, as in a listing of processes. */
static void hide_token(struct buf *reply, const char *token)
{
    size_t len = strlen(token);
    struct str rest = buf_str(reply);
    while (len >= HIDDEN_TOKEN_MIN && str_after(rest, token, &rest))
        memset(reply->data + reply->len - rest.len - len, '*', len);
}

static int post(const struct language_server *server, const char *method, struct str request,
                struct arena *arena, struct span *reply, struct error *err)
{
    char *url = xasprintf("%s://127.0.0.1:%d/exa.language_server_pb.LanguageServerService/%s",
                          server->scheme, server->port, method);
    char *token = xasprintf("x-codeium-csrf-token: %s", server->token);
    const char *const headers[] = {"Content-Type: application/json", "Connect-Protocol-Version: 1",
                                   token, NULL};
    const struct http_call call = {
        .method = "POST",
        .url = url,
        .headers = headers,
        .body = request,
        .timeout_ms = ANSWER_MS,
        .max_reply_bytes = DOCUMENT_MAX,
        .trusts_any_certificate = true,
    };
    struct buf body = BUF_INIT;
    struct error cause = {0};
    int status = http_fetch(&call, &body, &cause);
    hide_token(&body, server->token);
    int rc = 0;
    if (status < 0)
        rc = error_set_code(err, cause.code == ETIMEDOUT ? ETIMEDOUT : 0,
                            "its editor does not answer");
    else if (status != 200)
        rc = error_set(err, "its editor answers %s with status %d", method, status);
    else if (span_parse(arena_copy(arena, buf_str(&body)), reply, NULL) < 0 ||
             span_type(*reply) != SPAN_OBJECT)
        rc = error_set(err, "its editor's answer to %s is not a JSON object", method);
    buf_release(&body);
    free(token);
    free(url);
    return rc;
}

int language_server_ask(struct language_server *server, const char *method, struct str request,
                        struct arena *arena, struct span *reply, struct error *err)
{
    static const char *const schemes[] = {"http", "https"};
    static int last_port;
    if (server->scheme)
        return post(server, method, request, arena, reply, err);
    for (size_t i = 1; i < server->port_count; i++) {
        if (server->ports[i] == last_port) {
            server->ports[i] = server->ports[0];
            server->ports[0] = last_port;
        }
    }
    struct error cause;
    error_set(err, "its editor listens on no local port");
    for (size_t i = 0; i < server->port_count; i++) {
        for (size_t at = 0; at < COUNT_OF(schemes); at++) {
            server->scheme = schemes[at];
            server->port = server->ports[i];
            if (post(server, method, request, arena, reply, &cause) == 0) {
                last_port = server->port;
                return 0;
            }
            if (i + at == 0 || cause.code == ETIMEDOUT)
                *err = cause;
            if (cause.code == ETIMEDOUT)
                break;
        }
    }
    server->scheme = NULL;
    return -1;
}

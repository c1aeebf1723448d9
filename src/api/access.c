#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/hex.h"
#include "tma1/http/form.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECRET_BYTES 32
#define TICKET_LIFE_MS (5 * MS_PER_MINUTE)
/* The digit is the version of the format. */
#define TOKEN_PREFIX "tma1_1_"
#define BROWSER_KEY_PURPOSE "tma1 browser key 1"

static void mint_secret(char text[SECRET_SIZE])
{
    unsigned char bytes[SECRET_BYTES];
    if (uv_random(NULL, NULL, bytes, sizeof(bytes), 0, NULL) < 0)
        abort();
    hex_format(bytes, SECRET_BYTES, text);
}

/* One that cannot be saved lets nobody in, and the daemon's own user needs none on loopback. */
static void make_token(struct access *access, const struct config *config)
{
    char secret[SECRET_SIZE];
    mint_secret(secret);
    (void)snprintf(access->token, sizeof(access->token), TOKEN_PREFIX "%s", secret);
    char *path = config_path(config, TOKEN_FILE);
    char *line = xasprintf("%s\n", access->token);
    struct error err;
    if (fs_replace_file(path, str_of(line), &err) < 0)
        log_warn("cannot save the token", LOG_TEXT("error", err.message));
    free(line);
    free(path);
}

void access_init(struct access *access, const struct config *config,
                 const struct http_server *server)
{
    *access = (struct access){
        .is_beyond_loopback = !host_is_loopback(str_of(config->host)),
        .knows_owners = http_server_knows_owners(server),
    };
    if (!token_read(config->data_dir, access->token))
        make_token(access, config);
    unsigned char key[EVP_MAX_MD_SIZE];
    if (!HMAC(EVP_sha256(), access->token, (int)strlen(access->token),
              (const unsigned char *)BROWSER_KEY_PURPOSE, strlen(BROWSER_KEY_PURPOSE), key, NULL))
        abort();
    hex_format(key, SECRET_BYTES, access->browser_key);
}

static bool is_secret(struct str given, const char *secret)
{
    return given.len > 0 && given.len == strlen(secret) &&
           CRYPTO_memcmp(given.ptr, secret, given.len) == 0;
}

/* An event stream or a download cannot set a header, so the browser's key may be in the query. */
static bool shows_secret(const struct access *access, const struct http_request *request)
{
    struct str header = str_of(http_header(request, "Authorization"));
    struct str bearer = str_is_nocase(str_head(header, STR("Bearer ").len), "Bearer ")
                            ? str_trim(str_skip(header, STR("Bearer ").len))
                            : STR_EMPTY;
    struct buf key = BUF_INIT;
    form_get(str_of(request->query), BROWSER_KEY_PARAMETER, &key);
    bool shows = is_secret(bearer, access->token) ||
                 is_secret(str_or(bearer, buf_str(&key)), access->browser_key);
    buf_release(&key);
    return shows;
}

static bool is_own_user(const struct access *access, const struct http_request *request)
{
    const struct http_caller *caller = &request->caller;
    return caller->is_on_loopback &&
           (access->knows_owners ? caller->is_known && caller->user == geteuid() : true);
}

bool access_allows(struct access *access, const struct http_request *request, bool is_telemetry)
{
    return (is_own_user(access, request) && (is_telemetry || !access->is_beyond_loopback)) ||
           shows_secret(access, request);
}

void access_refuse(struct access *access, struct http_request *request)
{
    /* A caller that has already hung up cannot be told from a stranger. */
    bool may_be_ours = request->caller.is_on_loopback && !request->caller.is_known;
    if (!may_be_ours && access->refusals++ == 0)
        log_warn("refused a caller without the token; /status counts any more");
    http_add_header(request, "WWW-Authenticate", "Bearer realm=\"tma1\"");
    http_reply_error(request, 401,
                     "%s: send 'Authorization: Bearer' and the file '" TOKEN_FILE
                     "' of the data directory, or sign a browser in with 'tma1 open'",
                     access->is_beyond_loopback ? "this daemon listens beyond loopback"
                                                : "this daemon belongs to another account");
}

static const char *issue_ticket(struct access *access, bool is_local)
{
    struct ticket *ticket = &access->tickets[access->next_ticket++ % TICKETS_MAX];
    *ticket =
        (struct ticket){.expires_ms = clock_steady_ms() + TICKET_LIFE_MS, .is_local = is_local};
    mint_secret(ticket->text);
    return ticket->text;
}

static void route_tickets(struct api *api, struct http_request *request)
{
    char *address = api_address(api->config->host, api->port);
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "dashboard", str_of(address));
    write_text(&out, "ticket", str_of(issue_ticket(&api->access, false)));
    write_text(&out, "local_ticket", str_of(issue_ticket(&api->access, true)));
    write_close(&out, '}');
    reply_written(request, &out);
    free(address);
}

/* Root could read the token anyway, and relays such as WSL's run as root. */
static bool may_use(const struct access *access, const struct ticket *ticket,
                    const struct http_caller *caller)
{
    bool is_trusted = caller->is_known && (caller->user == geteuid() || caller->user == 0);
    return clock_steady_ms() < ticket->expires_ms &&
           (!ticket->is_local || !access->knows_owners || is_trusted);
}

static void route_sign_in(struct api *api, struct http_request *request)
{
    struct access *access = &api->access;
    struct span body;
    if (!read_json_body(request, &body))
        return;
    for (struct ticket *ticket = access->tickets; ticket < access->tickets + TICKETS_MAX;
         ticket++) {
        if (!is_secret(span_raw(span_get(body, "ticket")), ticket->text) ||
            !may_use(access, ticket, &request->caller))
            continue;
        *ticket = (struct ticket){0};
        struct writer out = {0};
        write_open(&out, NULL, '{');
        write_text(&out, "key", str_of(access->browser_key));
        write_close(&out, '}');
        reply_written(request, &out);
        return;
    }
    http_reply_error(request, 401, "that link has been used or has expired: run 'tma1 open' again");
}

const struct route access_routes[] = {
    {"/api/tickets", "POST", route_tickets},
    {"/api/sign-in", "POST", route_sign_in, .is_public = true},
    {NULL},
};

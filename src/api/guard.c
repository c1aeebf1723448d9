/* Keeps web pages out. A page of another origin names itself in Origin, or for an image or a plain
 * form admits to it in Sec-Fetch-Site. One that has pointed its own name at this machine still
 * sends that name as Host. */
#include "routes.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

struct authority {
    struct str host; /* without brackets */
    int64_t port;
};

static bool parse_authority(struct str text, struct authority *authority)
{
    struct str rest = text;
    bool is_bracketed = str_starts(text, "[");
    if (is_bracketed)
        rest = str_skip(text, 1);
    if (!str_split(&rest, is_bracketed ? ']' : ':', &authority->host))
        return false;
    if (is_bracketed && str_starts(rest, ":"))
        rest = str_skip(rest, 1);
    authority->port = 80;
    return rest.len == 0 || str_to_int(rest, &authority->port);
}

static bool parse_address(struct str host, int family, void *address)
{
    char text[INET6_ADDRSTRLEN];
    return str_copy(text, sizeof(text), host) && inet_pton(family, text, address) == 1;
}

bool host_is_loopback(struct str host)
{
    unsigned char address[sizeof(struct in6_addr)];
    if (parse_address(host, AF_INET, address))
        return address[0] == 127;
    if (parse_address(host, AF_INET6, address))
        return memcmp(address, &in6addr_loopback, sizeof(address)) == 0;
    return str_is_nocase(host, "localhost");
}

/* A daemon bound to every interface is reached by any address, or by the machine's name. */
static bool is_configured(const struct config *config, struct str host)
{
    if (strcmp(config->host, "0.0.0.0") != 0 && strcmp(config->host, "::") != 0)
        return str_is_nocase(host, config->host);
    unsigned char address[sizeof(struct in6_addr)];
    char name[256] = "";
    return parse_address(host, AF_INET, address) || parse_address(host, AF_INET6, address) ||
           (gethostname(name, sizeof(name) - 1) == 0 && str_is_nocase(host, name));
}

static bool is_own_origin(const struct api *api, struct str origin, struct str host_header)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "::1", NULL};
    struct str text;
    struct authority authority;
    if (!str_starts(origin, "http://") || !str_after(origin, "//", &text) ||
        !parse_authority(text, &authority))
        return false;
    /* The second is our own page, reached through a tunnel or by the configured address. */
    return (authority.port == api->port && str_is_any(authority.host, names)) ||
           str_equal(text, host_header);
}

/* A link on another page may lead to the dashboard, and to nothing else. */
static bool is_fetched_by_foreign_page(const struct http_request *request)
{
    static const char *const own[] = {"", "none", "same-origin", NULL};
    bool is_link = str_is(str_of(http_header(request, "Sec-Fetch-Dest")), "document") &&
                   strcmp(request->path, "/") == 0;
    return !str_is_any(str_of(http_header(request, "Sec-Fetch-Site")), own) && !is_link;
}

const char *guard_refusal(const struct api *api, const struct http_request *request)
{
    const char *host = http_header(request, "Host");
    const char *origin = http_header(request, "Origin");
    struct authority authority;
    if (host && !(parse_authority(str_of(host), &authority) &&
                  (host_is_loopback(authority.host) || is_configured(api->config, authority.host))))
        return "foreign Host: use localhost, or the address in TMA1_HOST";
    if (origin && !is_own_origin(api, str_of(origin), str_of(host)))
        return "foreign Origin: only tma1's own pages may call it from a browser";
    if (is_fetched_by_foreign_page(request))
        return "foreign page: only tma1's own pages may call it from a browser";
    return NULL;
}

#include "service.h"

#include "functions.h"

#include "tma1/base/json.h"
#include "tma1/base/text.h"

#include <string.h>

#define WAITING_BYTES_MAX (2 * SERVICE_BODY_MAX)
#define TEXT_TYPE "text/plain; charset=utf-8"

bool service_body_is(const struct http_request *request, const char *media_type)
{
    struct str header = str_of(http_header(request, "Content-Type"));
    struct str type;
    return str_split(&header, ';', &type) && str_is_nocase(str_trim(type), media_type);
}

int service_check_database(const struct http_request *request, struct str name, struct error *err)
{
    static const char *const known[] = {"", "public", "greptime-public", NULL};
    name = str_or(name, str_of(http_header(request, "x-greptime-db-name")));
    if (str_is_any(name, known))
        return 0;
    return error_set_code(err, FAILURE_NO_DATABASE, "Database not found: %.*s", STR_ARG(name));
}

void service_fail(struct http_request *request, const struct error *err, int64_t elapsed_ms)
{
    struct buf text = BUF_INIT;
    buf_add_int(&text, err->code);
    http_add_header(request, "x-greptime-err-code", buf_cstr(&text));

    buf_clear(&text);
    buf_add_cstr(&text, "error: ");
    text_add_repaired(&text, str_of(err->message));
    buf_printf(&text, ", execution_time_ms: %jd", (intmax_t)elapsed_ms);
    http_add_header(request, "x-greptime-err-msg", buf_cstr(&text));

    buf_clear(&text);
    buf_printf(&text, "{\"code\":%d,\"error\":", err->code);
    json_add_string(&text, str_of(err->message));
    buf_printf(&text, ",\"execution_time_ms\":%jd}", (intmax_t)elapsed_ms);
    http_reply(request, failure_http_status(err->code), JSON_TYPE, buf_str(&text));
    buf_release(&text);
}

/* The Host header without its port or brackets. */
static struct str host_name(const char *header)
{
    struct str rest = str_of(header);
    bool bracketed = str_starts(rest, "[");
    struct str name = STR_EMPTY;
    rest = str_skip(rest, bracketed);
    str_split(&rest, bracketed ? ']' : ':', &name);
    return name;
}

static bool is_ip_address(struct str name)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr address;
    return str_copy(text, sizeof(text), name) && (uv_inet_pton(AF_INET, text, &address) == 0 ||
                                                  uv_inet_pton(AF_INET6, text, &address) == 0);
}

/* A web page can make its own name resolve to this machine, but it cannot change that name. */
static bool is_own_host(const struct service *service, const char *header)
{
    static const char *const loopback[] = {"127.0.0.1", "::1", NULL};
    static const char *const every_address[] = {"0.0.0.0", "::", NULL};
    struct str name = host_name(header);
    return !header || str_is_nocase(name, "localhost") || str_is_any(name, loopback) ||
           str_is(name, service->host) ||
           (str_is_any(str_of(service->host), every_address) && is_ip_address(name));
}

/* An image or a link sends no Origin, but the browser still says that a page asked. */
static bool comes_from_page(const struct http_request *request)
{
    const char *site = http_header(request, "Sec-Fetch-Site");
    return http_header(request, "Origin") || (site && strcmp(site, "none") != 0);
}

/* Replies 405 and returns false unless the method is among `allowed`. */
static bool check_method(struct http_request *request, const char *allowed)
{
    struct str rest = str_of(allowed);
    struct str method;
    while (str_split(&rest, ',', &method)) {
        if (str_is(method, request->method))
            return true;
    }
    http_add_header(request, "Allow", allowed);
    http_reply(request, 405, NULL, STR_EMPTY);
    return false;
}

/* Replies and returns false unless the caller is known and there is room for its request. */
static bool admit(struct service *service, struct http_request *request, bool *may_write)
{
    const char *login = http_header(request, "x-greptime-auth");
    struct error err = {0};
    if (!login)
        login = http_header(request, "Authorization");
    if (builtin_users_check(&service->users, login, may_write, &err) < 0) {
        service_fail(request, &err, 0);
        return false;
    }
    if (request->body_too_large) {
        http_reply(request, 413, TEXT_TYPE, STR("the request body is larger than 64 MiB"));
        return false;
    }
    if (service->waiting_bytes + request->body.len > WAITING_BYTES_MAX) {
        error_set_code(&err, FAILURE_OVERLOADED, "too many requests are waiting");
        service_fail(request, &err, 0);
        return false;
    }
    return true;
}

static void route(struct service *service, struct http_request *request)
{
    static const char *const health_paths[] = {"/health", "/ready", "/v1/health", NULL};
    struct str path = str_of(request->path);
    struct str signal_name;
    enum otlp_signal signal;
    bool may_write;
    if (str_is_any(path, health_paths)) {
        if (check_method(request, "GET,HEAD,POST"))
            http_reply(request, 200, JSON_TYPE, STR("{}"));
    } else if (str_is(path, "/status")) {
        if (check_method(request, "GET,HEAD"))
            http_reply(request, 200, JSON_TYPE,
                       STR("{\"engine\":\"builtin\",\"version\":\"" BUILTIN_API_VERSION "\"}"));
    } else if (str_is(path, "/v1/sql")) {
        if (check_method(request, "GET,POST") && admit(service, request, &may_write))
            service_sql(service, request, may_write);
    } else if (str_starts(path, "/v1/otlp/v1/") && str_after(path, "/v1/otlp/v1/", &signal_name) &&
               otlp_signal_parse(signal_name, &signal)) {
        if (check_method(request, "POST") && admit(service, request, &may_write))
            service_otlp(service, request, signal, may_write);
    } else {
        http_reply(request, 404, NULL, STR_EMPTY);
    }
}

void service_handle(struct http_request *request, void *arg)
{
    struct service *service = arg;
    if (!is_own_host(service, http_header(request, "Host")))
        http_reply_error(request, 403, "the Host header does not name this machine");
    else if (comes_from_page(request))
        http_reply_error(request, 403, "the store does not answer web pages");
    else
        route(service, request);
}

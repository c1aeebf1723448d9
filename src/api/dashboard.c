#include "tma1/api/dashboard.h"

#include "tma1/base/embedded.h"
#include "tma1/base/hash.h"

#include <stdio.h>

#define ETAG_SIZE (HASH_TEXT_SIZE + 2)

extern const struct embedded_file dashboard_files[];

/* The page shows text that agents wrote. Should any of it ever become markup, it can neither run
 * nor reach another address. */
static const char content_security_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const struct {
    const char *suffix;
    const char *type;
} content_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const char *content_type_of(const char *name)
{
    for (size_t i = 0; i < sizeof(content_types) / sizeof(content_types[0]); i++) {
        if (str_ends(str_of(name), content_types[i].suffix))
            return content_types[i].type;
    }
    return "application/octet-stream";
}

static const struct embedded_file *file_at(struct str path)
{
    if (str_is(path, "/"))
        return embedded_find(dashboard_files, STR("index.html"));
    if (!str_starts(path, "/"))
        return NULL;
    return embedded_find(dashboard_files, str_skip(path, 1));
}

static void format_etag(const struct embedded_file *file, char etag[ETAG_SIZE])
{
    struct hash hash = {0};
    char digits[HASH_TEXT_SIZE];
    hash_add(&hash, file->content);
    (void)snprintf(etag, ETAG_SIZE, "\"%.*s\"", STR_ARG(hash_format(hash, digits)));
}

/* If-None-Match is "*" or a list of quoted tags, weak or strong alike. */
static bool client_has(const struct http_request *request, const char *etag)
{
    struct str held = str_of(http_header(request, "If-None-Match"));
    return str_is(held, "*") || str_contains(held, etag);
}

void api_dashboard(struct http_request *request)
{
    http_add_header(request, "Content-Security-Policy", content_security_policy);
    http_add_header(request, "X-Content-Type-Options", "nosniff");
    http_add_header(request, "X-Frame-Options", "DENY");
    http_add_header(request, "Referrer-Policy", "no-referrer");

    const struct embedded_file *file = file_at(str_of(request->path));
    if (!file) {
        http_reply_error(request, 404, "no such page or route");
        return;
    }

    /* File names stay the same across releases, so a browser must ask before it reuses one. */
    char etag[ETAG_SIZE];
    format_etag(file, etag);
    http_add_header(request, "ETag", etag);
    http_add_header(request, "Cache-Control", "no-cache");
    if (client_has(request, etag))
        http_reply(request, 304, NULL, STR_EMPTY);
    else
        http_reply(request, 200, content_type_of(file->name), file->content);
}

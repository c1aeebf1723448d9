/* POST /v1/{traces,logs,metrics}. A request is answered once it is queued on disk. */
#include "routes.h"

#include "tma1/base/fs.h"

#include <errno.h>

static bool is_json(const struct http_request *request)
{
    struct str parameters = str_of(http_header(request, "Content-Type"));
    struct str type = STR_EMPTY;
    str_split(&parameters, ';', &type);
    return str_is_nocase(str_trim(type), JSON_TYPE);
}

static int status_of(const struct error *failure)
{
    switch (failure->code) {
    case EAGAIN:
        return 503;
    case EFBIG:
        return 413;
    case ENOTSUP:
        return 415;
    default:
        return 400;
    }
}

static void on_queued(const struct error *failure, void *arg)
{
    struct http_request *request = arg;
    if (failure) {
        if (failure->code == EAGAIN)
            http_add_header(request, "Retry-After", "5");
        http_reply_error(request, status_of(failure), "%s", failure->message);
    } else if (is_json(request)) {
        http_reply(request, 200, JSON_TYPE, STR("{}"));
    } else {
        http_reply(request, 200, "application/x-protobuf", STR_EMPTY);
    }
}

void route_otlp(struct api *api, struct http_request *request)
{
    struct otlp_body body = {
        .bytes = buf_str(&request->body),
        .encoding = str_of(http_header(request, "Content-Encoding")),
        .is_json = is_json(request),
    };
    otlp_signal_parse(path_base(str_of(request->path)), &body.signal);
    ingest_otlp(api->ingest, &body, on_queued, request);
}

#include "exchange.h"

#include "listener.h"

#include <stdlib.h>
#include <string.h>

#define MAX_HEAD_BYTES ((size_t)64 * 1024)
/* Bodies up to this size are outside the server's budget, so large uploads cannot shut them out.
 * The limit on connections bounds them. */
#define SMALL_BODY_BYTES ((size_t)64 * 1024)

#define PARSE_ON 0
#define PARSE_STOP (-1)

static int refuse(struct exchange *exchange, int status, const char *cause)
{
    exchange->refusal_status = status;
    exchange->refusal = cause;
    return PARSE_STOP;
}

static int on_head_text(llhttp_t *parser, const char *text, size_t len)
{
    struct exchange *exchange = parser->data;
    exchange->head_bytes += len;
    if (exchange->head_bytes > MAX_HEAD_BYTES)
        return refuse(exchange, 431, "the request's address and headers are larger than 64 KiB");
    if (!exchange->head_complete)
        buf_add(&exchange->head, text, len);
    return PARSE_ON;
}

static int on_text_end(llhttp_t *parser)
{
    return on_head_text(parser, "", 1);
}

static int on_value_end(llhttp_t *parser)
{
    struct exchange *exchange = parser->data;
    struct buf *head = &exchange->head;
    while (head->data[head->len - 1] == ' ' || head->data[head->len - 1] == '\t')
        buf_set_len(head, head->len - 1);
    return on_text_end(parser);
}

/* Decides whether the body may grow to `size` bytes. */
static int admit_body(struct exchange *exchange, uint64_t size)
{
    struct http_server *server = exchange->server;
    if (size > server->options.max_body_bytes) {
        exchange->request.body_too_large = true;
        return PARSE_STOP;
    }
    if (size <= SMALL_BODY_BYTES || size <= exchange->body_charged)
        return PARSE_ON;
    size_t extra = (size_t)size - exchange->body_charged;
    if (extra > server->options.max_buffered_bytes - server->buffered_bytes)
        return refuse(exchange, 503, "too many large requests at once");
    return PARSE_ON;
}

/* Only what has arrived counts, so that a client that announces much and stalls holds up no other.
 */
static void charge_body(struct exchange *exchange)
{
    size_t size = exchange->request.body.len;
    if (size <= SMALL_BODY_BYTES)
        return;
    exchange->server->buffered_bytes += size - exchange->body_charged;
    exchange->body_charged = size;
}

static void drop_body(struct exchange *exchange)
{
    buf_release(&exchange->request.body);
    exchange->server->buffered_bytes -= exchange->body_charged;
    exchange->body_charged = 0;
}

static void split_target(struct exchange *exchange)
{
    char *target = exchange->head.data;
    exchange->headers_at = strlen(target) + 1;
    exchange->request.path = target;
    char *mark = strchr(target, '?');
    if (mark) {
        *mark = '\0';
        exchange->request.query = mark + 1;
    }
}

static int on_head_end(llhttp_t *parser)
{
    struct exchange *exchange = parser->data;
    exchange->head_complete = true;
    exchange->request.method = llhttp_method_name((llhttp_method_t)parser->method);
    split_target(exchange);
    if (parser->http_major != 1)
        return refuse(exchange, 505, "only HTTP/1.0 and HTTP/1.1 are supported");
    parser->upgrade = 0; /* an offer to switch protocols is ignored */

    const char *expect = http_header(&exchange->request, "Expect");
    exchange->awaits_continue =
        parser->http_minor > 0 && str_is_nocase(str_of(expect), "100-continue");

    if (admit_body(exchange, parser->content_length) != PARSE_ON)
        return PARSE_STOP;
    exchange->body_length = (size_t)parser->content_length;
    return PARSE_ON;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t len)
{
    struct exchange *exchange = parser->data;
    struct buf *body = &exchange->request.body;
    if (admit_body(exchange, body->len + len) != PARSE_ON)
        return PARSE_STOP;
    if (bytes == exchange_body_room(exchange).base)
        buf_set_len(body, body->len + len);
    else
        buf_add(body, bytes, len);
    charge_body(exchange);
    return PARSE_ON;
}

/* Pausing leaves what follows to the next exchange, which has a parser of its own. */
static int on_request_end(llhttp_t *parser)
{
    struct exchange *exchange = parser->data;
    exchange->keep_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_head_text,
    .on_url_complete = on_text_end,
    .on_header_field = on_head_text,
    .on_header_field_complete = on_text_end,
    .on_header_value = on_head_text,
    .on_header_value_complete = on_value_end,
    .on_headers_complete = on_head_end,
    .on_body = on_body,
    .on_message_complete = on_request_end,
};

struct exchange *exchange_new(struct http_server *server, struct http_connection *connection)
{
    struct exchange *exchange = xmalloc(sizeof(*exchange));
    *exchange = (struct exchange){
        .request = {.method = "", .path = "", .query = ""},
        .server = server,
        .connection = connection,
    };
    buf_reserve(&exchange->head, 512);
    llhttp_init(&exchange->parser, HTTP_REQUEST, &callbacks);
    exchange->parser.data = exchange;
    server->exchanges++;
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    drop_body(exchange);
    buf_release(&exchange->head);
    buf_release(&exchange->reply_headers);
    listener_exchange_freed(exchange->server);
    free(exchange);
}

struct exchange *exchange_of(struct http_request *request)
{
    return CONTAINER_OF(request, struct exchange, request);
}

enum exchange_progress exchange_parse(struct exchange *exchange, struct str *input)
{
    llhttp_t *parser = &exchange->parser;
    llhttp_errno_t status = llhttp_execute(parser, input->ptr, input->len);
    if (status == HPE_PAUSED) {
        *input = str_skip(*input, (size_t)(llhttp_get_error_pos(parser) - input->ptr));
        return EXCHANGE_COMPLETE;
    }
    *input = STR_EMPTY;
    if (status == HPE_OK)
        return EXCHANGE_PARTIAL;

    drop_body(exchange);
    if (exchange->request.body_too_large)
        return EXCHANGE_TOO_LARGE;
    if (!exchange->refusal)
        refuse(exchange, 400, llhttp_get_error_reason(parser));
    return EXCHANGE_REFUSED;
}

uv_buf_t exchange_body_room(struct exchange *exchange)
{
    struct buf *body = &exchange->request.body;
    if (body->len >= exchange->body_length)
        return (uv_buf_t){0};
    size_t missing = exchange->body_length - body->len;
    size_t step = body->len + SMALL_BODY_BYTES;
    size_t len = missing < step ? missing : step;
    return (uv_buf_t){.base = buf_reserve(body, len), .len = len};
}

const char *http_header(const struct http_request *request, const char *name)
{
    const struct exchange *exchange = exchange_of((struct http_request *)request);
    const char *end = exchange->head.data + exchange->head.len;
    const char *at = exchange->head.data + exchange->headers_at;
    while (at < end) {
        struct str found = str_of(at);
        const char *value = at + found.len + 1;
        if (str_is_nocase(found, name))
            return value;
        at = value + strlen(value) + 1;
    }
    return NULL;
}

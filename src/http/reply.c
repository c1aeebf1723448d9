#include "reply.h"

#include "connection.h"
#include "exchange.h"
#include "tma1/base/json.h"

static const struct {
    int status;
    const char *phrase;
} phrases[] = {
    {200, "OK"},
    {202, "Accepted"},
    {204, "No Content"},
    {302, "Found"},
    {304, "Not Modified"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {408, "Request Timeout"},
    {413, "Content Too Large"},
    {415, "Unsupported Media Type"},
    {429, "Too Many Requests"},
    {431, "Request Header Fields Too Large"},
    {500, "Internal Server Error"},
    {502, "Bad Gateway"},
    {503, "Service Unavailable"},
    {504, "Gateway Timeout"},
    {505, "HTTP Version Not Supported"},
};

/* The phrase is optional in HTTP. */
static const char *phrase_of(int status)
{
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
}

static bool is_head(const struct http_request *request)
{
    return str_is(str_of(request->method), "HEAD");
}

static void add_header(struct buf *head, const char *name, const char *value)
{
    buf_add_cstr(head, name);
    buf_add_cstr(head, ": ");
    size_t start = head->len;
    buf_add_cstr(head, value);
    for (size_t i = start; i < head->len; i++) {
        if ((unsigned char)head->data[i] < ' ' || head->data[i] == '\x7f')
            head->data[i] = ' ';
    }
    buf_add_cstr(head, "\r\n");
}

void http_add_header(struct http_request *request, const char *name, const char *value)
{
    add_header(&exchange_of(request)->reply_headers, name, value);
}

/* Everything but the body's length and the closing blank line. */
static struct buf start_head(const struct exchange *exchange, int status, const char *content_type)
{
    struct buf head = BUF_INIT;
    buf_reserve(&head, 256);
    buf_printf(&head, "HTTP/1.1 %d %s\r\n", status, phrase_of(status));
    if (content_type && content_type[0])
        add_header(&head, "Content-Type", content_type);
    buf_add_str(&head, buf_str(&exchange->reply_headers));
    if (!exchange->keep_alive)
        add_header(&head, "Connection", "close");
    else if (exchange->parser.http_minor == 0)
        add_header(&head, "Connection", "keep-alive");
    return head;
}

void http_reply(struct http_request *request, int status, const char *content_type, struct str body)
{
    struct exchange *exchange = exchange_of(request);
    if (exchange->connection) {
        if (exchange->server->closing)
            exchange->keep_alive = false;
        bool has_body = status != 204 && status != 304;
        struct buf head = start_head(exchange, status, content_type);
        if (has_body)
            buf_printf(&head, "Content-Length: %zu\r\n", body.len);
        buf_add_cstr(&head, "\r\n");
        if (!has_body || is_head(request))
            body = STR_EMPTY;
        http_connection_reply(exchange->connection, buf_str(&head), body, exchange->keep_alive);
        buf_release(&head);
    }
    exchange_free(exchange);
}

void http_reply_error(struct http_request *request, int status, const char *format, ...)
{
    struct buf text = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);

    struct buf body = BUF_INIT;
    buf_add_cstr(&body, "{\"error\":");
    json_add_string(&body, buf_str(&text));
    buf_add_char(&body, '}');
    http_reply(request, status, "application/json", buf_str(&body));
    buf_release(&body);
    buf_release(&text);
}

struct http_connection *reply_open_stream(struct http_request *request, const char *content_type)
{
    struct exchange *exchange = exchange_of(request);
    struct http_connection *connection = exchange->connection;
    if (connection) {
        exchange->keep_alive = false;
        struct buf head = start_head(exchange, 200, content_type);
        buf_add_cstr(&head, "\r\n");
        if (is_head(request) || exchange->server->closing) {
            http_connection_reply(connection, buf_str(&head), STR_EMPTY, false);
            connection = NULL;
        } else {
            http_connection_start_stream(connection, buf_str(&head));
        }
        buf_release(&head);
    }
    exchange_free(exchange);
    return connection;
}

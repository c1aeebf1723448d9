/* An HTTP request is the same whether it arrives whole or a byte at a time, and gives back its
 * share of the server's budget. */
#include "../../src/http/exchange.h"
#include "../../src/http/listener.h"
#include "fuzz.h"

#include <string.h>

#define BODY_MAX 100

static struct http_server server = {
    .options = {.max_body_bytes = BODY_MAX, .max_buffered_bytes = BODY_MAX},
    .handles = 1, /* so that it is never freed */
};

static enum exchange_progress feed(struct exchange *exchange, struct str input, size_t step)
{
    enum exchange_progress progress = EXCHANGE_PARTIAL;
    for (; progress == EXCHANGE_PARTIAL && input.len > 0; input = str_skip(input, step)) {
        struct str piece = str_head(input, step);
        uv_buf_t room = exchange_body_room(exchange);
        if (room.len >= piece.len)
            piece.ptr = memcpy(room.base, piece.ptr, piece.len);
        progress = exchange_parse(exchange, &piece);
    }
    return progress;
}

static void assert_same(const struct http_request *a, const struct http_request *b)
{
    assert(strcmp(a->method, b->method) == 0 && strcmp(a->path, b->path) == 0);
    assert(strcmp(a->query, b->query) == 0);
    assert(str_equal(str_of(http_header(a, "host")), str_of(http_header(b, "Host"))));
    assert(str_equal(buf_str(&a->body), buf_str(&b->body)) && a->body.len <= BODY_MAX);
}

void fuzz_http(struct str input)
{
    struct exchange *whole = exchange_new(&server, NULL), *pieces = exchange_new(&server, NULL);
    bool is_complete = feed(whole, input, input.len) == EXCHANGE_COMPLETE;
    bool is_complete_too = feed(pieces, input, 1) == EXCHANGE_COMPLETE;
    assert(is_complete == is_complete_too);
    if (is_complete)
        assert_same(&whole->request, &pieces->request);
    exchange_free(pieces);
    exchange_free(whole);
    assert(server.buffered_bytes == 0);
}

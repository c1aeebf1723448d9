/* A real server and raw clients on one loop, for the HTTP tests. */
#ifndef TMA1_TESTS_HTTP_RIG_H
#define TMA1_TESTS_HTTP_RIG_H

#include "unit.h"

#include "tma1/http/server.h"

#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1024 * 1024)
#define RIG_MAX_BODY (16 * MIB)
#define RIG_LARGE_REPLY (24 * MIB) /* more than any socket's buffers hold */
#define RIG_TICK_MS 10
#define RIG_PEERS 80
#define RIG_WATCHDOG_SECONDS 120

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)
#define RUN_UNTIL(condition) \
    while (!(condition)) \
    uv_run(&rig.loop, UV_RUN_ONCE)

struct peer {
    uv_tcp_t tcp;
    bool connected;
    bool ended;
    int end_status;
    size_t writes;
    struct buf received;
    struct buf head; /* of the last reply taken */
    struct buf body;
};

static struct {
    uv_loop_t loop;
    uv_timer_t tick; /* a turn of the loop may block after the timer that a test waits for */
    struct http_server *server;
    int port;
    struct http_request *held[4];
    size_t held_count;
    size_t handled;
    struct peer peers[RIG_PEERS];
    size_t peer_count;
} rig;

/* Bytes of every value, in an order that shows a misplaced run. */
static inline struct buf rig_pattern(size_t len)
{
    struct buf bytes = BUF_INIT;
    char *room = buf_reserve(&bytes, len);
    for (size_t i = 0; i < len; i++)
        room[i] = (char)(i ^ (i >> 8) ^ (i >> 16));
    buf_set_len(&bytes, len);
    return bytes;
}

/* /hold keeps the request, /echo returns the body, /large a long one, /header?NAME that header.
 * Any other path is answered with the method, path and query. */
static inline void rig_handler(struct http_request *request, void *arg)
{
    (void)arg;
    struct str path = str_of(request->path);
    struct buf text = BUF_INIT;
    rig.handled++;
    if (request->body_too_large) {
        assert_int_equal(request->body.len, 0);
        http_reply_error(request, 413, "too large");
    } else if (str_is(path, "/hold")) {
        rig.held[rig.held_count++] = request;
    } else if (str_is(path, "/echo")) {
        http_reply(request, 200, http_header(request, "Content-Type"), buf_str(&request->body));
    } else if (str_is(path, "/large")) {
        text = rig_pattern(RIG_LARGE_REPLY);
        http_reply(request, 200, NULL, buf_str(&text));
    } else if (str_is(path, "/header")) {
        const char *value = http_header(request, request->query);
        http_reply(request, value ? 200 : 404, NULL, str_of(value));
    } else {
        buf_printf(&text, "%s %s [%s]", request->method, request->path, request->query);
        http_reply(request, 200, "text/plain", buf_str(&text));
    }
    buf_release(&text);
}

static inline void rig_listen(struct http_server_options options)
{
    if (!options.host)
        options.host = "localhost";
    if (!options.max_body_bytes)
        options.max_body_bytes = RIG_MAX_BODY;
    if (!options.handler)
        options.handler = rig_handler;
    rig.server = http_server_listen(&rig.loop, &options, NULL);
    assert_non_null(rig.server);
    rig.port = http_server_port(rig.server);
}

static inline void rig_count_timer(uv_handle_t *handle, void *count)
{
    if (handle->type == UV_TIMER && uv_is_active(handle) && handle != (uv_handle_t *)&rig.tick)
        ++*(size_t *)count;
}

static inline size_t rig_running_timers(void)
{
    size_t count = 0;
    uv_walk(&rig.loop, rig_count_timer, &count);
    return count;
}

static inline void peer_on_alloc(uv_handle_t *handle, size_t size, uv_buf_t *room)
{
    struct peer *peer = handle->data;
    *room = (uv_buf_t){.base = buf_reserve(&peer->received, size), .len = size};
}

static inline void peer_on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    (void)room;
    struct peer *peer = stream->data;
    if (count < 0) {
        peer->ended = true;
        peer->end_status = (int)count;
    } else {
        buf_set_len(&peer->received, peer->received.len + (size_t)count);
    }
}

static inline void peer_set_reading(struct peer *peer, bool reading)
{
    if (reading)
        uv_read_start((uv_stream_t *)&peer->tcp, peer_on_alloc, peer_on_read);
    else
        uv_read_stop((uv_stream_t *)&peer->tcp);
}

static inline void peer_on_connect(uv_connect_t *request, int status)
{
    assert_int_equal(status, 0);
    ((struct peer *)request->handle->data)->connected = true;
}

static inline struct peer *peer_connect(void)
{
    assert_true(rig.peer_count < RIG_PEERS);
    struct peer *peer = &rig.peers[rig.peer_count++];
    struct sockaddr_in address;
    uv_connect_t request;
    uv_ip4_addr("127.0.0.1", rig.port, &address);
    uv_tcp_init(&rig.loop, &peer->tcp);
    uv_tcp_nodelay(&peer->tcp, 1);
    peer->tcp.data = peer;
    uv_tcp_connect(&request, &peer->tcp, (struct sockaddr *)&address, peer_on_connect);
    RUN_UNTIL(peer->connected);
    peer_set_reading(peer, true);
    return peer;
}

static inline void peer_on_write(uv_write_t *request, int status)
{
    assert_int_equal(status, 0);
    ((struct peer *)request->handle->data)->writes++;
}

/* Returns once the kernel has taken every byte. */
static inline void peer_send_bytes(struct peer *peer, struct str bytes)
{
    uv_write_t request;
    uv_buf_t lent = {.base = (char *)bytes.ptr, .len = bytes.len};
    size_t before = peer->writes;
    assert_int_equal(uv_write(&request, (uv_stream_t *)&peer->tcp, &lent, 1, peer_on_write), 0);
    RUN_UNTIL(peer->writes > before);
}

static inline void peer_send(struct peer *peer, const char *text)
{
    peer_send_bytes(peer, str_of(text));
}

static inline struct peer *peer_ask(const char *text)
{
    struct peer *peer = peer_connect();
    peer_send(peer, text);
    return peer;
}

static inline void peer_end_sending(struct peer *peer)
{
    uv_os_fd_t fd;
    assert_int_equal(uv_fileno((uv_handle_t *)&peer->tcp, &fd), 0);
    assert_int_equal(shutdown(fd, SHUT_WR), 0);
}

static inline void peer_close(struct peer *peer)
{
    if (!uv_is_closing((uv_handle_t *)&peer->tcp))
        uv_close((uv_handle_t *)&peer->tcp, NULL);
}

/* Moves the next `len` bytes received into `*taken`. */
static inline void peer_take(struct peer *peer, size_t len, struct buf *taken)
{
    RUN_UNTIL(peer->received.len >= len || peer->ended);
    assert_true(peer->received.len >= len);
    buf_clear(taken);
    buf_add(taken, peer->received.data, len);
    buf_consume(&peer->received, len);
}

/* Returns the status. */
static inline int peer_take_head(struct peer *peer)
{
    struct str rest = STR_EMPTY;
    bool found;
    RUN_UNTIL((found = str_after(buf_str(&peer->received), "\r\n\r\n", &rest)) || peer->ended);
    assert_true(found);
    peer_take(peer, peer->received.len - rest.len, &peer->head);
    assert_true(str_after(buf_str(&peer->head), "HTTP/1.1 ", &rest));
    assert_ptr_equal(rest.ptr, peer->head.data + strlen("HTTP/1.1 "));
    return (int)strtol(rest.ptr, NULL, 10);
}

static inline bool peer_head_has(const struct peer *peer, const char *text)
{
    return str_contains(buf_str(&peer->head), text);
}

static inline int peer_take_reply(struct peer *peer)
{
    struct str length;
    int status = peer_take_head(peer);
    assert_true(str_after(buf_str(&peer->head), "\r\nContent-Length: ", &length));
    peer_take(peer, strtoul(length.ptr, NULL, 10), &peer->body);
    return status;
}

static inline void peer_expect(struct peer *peer, int status, const char *body)
{
    assert_int_equal(peer_take_reply(peer), status);
    assert_string_equal(buf_cstr(&peer->body), body);
}

/* The server closed in good order, having sent nothing more. */
static inline void peer_expect_end(struct peer *peer)
{
    RUN_UNTIL(peer->ended);
    assert_int_equal(peer->end_status, UV_EOF);
    assert_int_equal(peer->received.len, 0);
}

/* A whole exchange on a new connection, after which the server has seen all that came before. */
static inline void rig_settle(void)
{
    struct peer *peer = peer_ask("GET /ping HTTP/1.1\r\nConnection: close\r\n\r\n");
    peer_expect(peer, 200, "GET /ping []");
    peer_expect_end(peer);
}

static inline void rig_on_tick(uv_timer_t *timer)
{
    (void)timer;
}

static inline int rig_setup(void **state)
{
    (void)state;
    memset(&rig, 0, sizeof(rig));
    alarm(RIG_WATCHDOG_SECONDS);
    assert_int_equal(uv_loop_init(&rig.loop), 0);
    uv_timer_init(&rig.loop, &rig.tick);
    return uv_timer_start(&rig.tick, rig_on_tick, RIG_TICK_MS, RIG_TICK_MS);
}

/* Fails when a handle is left. */
static inline int rig_teardown(void **state)
{
    (void)state;
    if (rig.server)
        http_server_close(rig.server, 0, NULL, NULL);
    for (size_t i = 0; i < rig.peer_count; i++) {
        peer_close(&rig.peers[i]);
        buf_release(&rig.peers[i].received);
        buf_release(&rig.peers[i].head);
        buf_release(&rig.peers[i].body);
    }
    uv_close((uv_handle_t *)&rig.tick, NULL);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    return uv_loop_close(&rig.loop);
}

#endif

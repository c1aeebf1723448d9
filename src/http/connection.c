/* The next request is parsed only once the last reply has left, which keeps replies in order and
 * bounds the write queue at one reply. The timer runs only while the client owes us something. */
#include "connection.h"

#include "exchange.h"

#include "tma1/base/socket_owner.h"

#include <assert.h>
#include <stdlib.h>

#define BIT(state) (1U << (state))

/* Any state may also lead to CONNECTION_CLOSED. */
static const unsigned may_enter[] = {
    [CONNECTION_IDLE] = BIT(CONNECTION_RECEIVING),
    [CONNECTION_RECEIVING] = BIT(CONNECTION_HANDLING),
    [CONNECTION_HANDLING] = BIT(CONNECTION_REPLYING) | BIT(CONNECTION_STREAMING),
    [CONNECTION_REPLYING] = BIT(CONNECTION_IDLE) | BIT(CONNECTION_LINGERING),
    [CONNECTION_CLOSED] = 0,
};

static void on_stall(uv_timer_t *timer);

static void enter(struct http_connection *connection, enum http_connection_state state)
{
    assert(state == CONNECTION_CLOSED || (may_enter[connection->state] & BIT(state)));
    connection->state = state;
    uv_timer_stop(&connection->timer);
}

static void watch_for_stall(struct http_connection *connection)
{
    connection->last_progress = sender_progress(&connection->sender);
    uv_timer_start(&connection->timer, on_stall, connection->server->options.stall_timeout_ms, 0);
}

static void on_stall(uv_timer_t *timer)
{
    struct http_connection *connection = timer->data;
    if (connection->state == CONNECTION_RECEIVING)
        http_connection_refuse(connection, 408, "the rest of the request did not arrive in time");
    else if (sender_progress(&connection->sender) != connection->last_progress)
        watch_for_stall(connection);
    else
        http_connection_close(connection);
}

static void begin_request(struct http_connection *connection)
{
    enter(connection, CONNECTION_RECEIVING);
    connection->exchange = exchange_new(connection->server, connection);
    connection->exchange->request.caller = connection->caller;
}

static void await_rest(struct http_connection *connection)
{
    watch_for_stall(connection);
    if (connection->exchange->awaits_continue) {
        connection->exchange->awaits_continue = false;
        http_connection_send(connection, &STR("HTTP/1.1 100 Continue\r\n\r\n"), 1);
    }
}

static void parse_request(struct http_connection *connection, struct str *input)
{
    const struct http_server_options *options = &connection->server->options;
    struct exchange *exchange = connection->exchange;
    enum exchange_progress progress = exchange_parse(exchange, input);
    if (progress == EXCHANGE_PARTIAL) {
        await_rest(connection);
    } else if (progress == EXCHANGE_REFUSED) {
        http_connection_refuse(connection, exchange->refusal_status, exchange->refusal);
    } else {
        connection->input_follows = progress == EXCHANGE_TOO_LARGE || input->len > 0;
        enter(connection, CONNECTION_HANDLING);
        options->handler(&exchange->request, options->arg);
    }
}

static void take_input(struct http_connection *connection, struct str input)
{
    while (input.len > 0) {
        switch (connection->state) {
        case CONNECTION_IDLE:
            if (input.ptr[0] == '\r' || input.ptr[0] == '\n')
                input = str_skip(input, 1);
            else
                begin_request(connection);
            break;
        case CONNECTION_RECEIVING:
            parse_request(connection, &input);
            break;
        case CONNECTION_HANDLING:
        case CONNECTION_REPLYING:
            connection->input_follows = true;
            buf_add_str(&connection->unread, input);
            uv_read_stop((uv_stream_t *)&connection->tcp);
            return;
        default:
            return;
        }
    }
}

/* A client that has only closed its sending side is still answered. */
static void end_input(struct http_connection *connection)
{
    connection->input_ended = true;
    if (connection->state == CONNECTION_RECEIVING)
        http_connection_refuse(connection, 400, "it ends before it is complete");
    else if (connection->state != CONNECTION_HANDLING && connection->state != CONNECTION_REPLYING)
        http_connection_close(connection);
}

static void on_alloc(uv_handle_t *handle, size_t suggested_size, uv_buf_t *room)
{
    (void)suggested_size;
    struct http_connection *connection = handle->data;
    struct http_server *server = connection->server;
    *room = (uv_buf_t){0};
    if (connection->state == CONNECTION_RECEIVING)
        *room = exchange_body_room(connection->exchange);
    if (room->len == 0)
        *room = uv_buf_init(server->read_buffer, sizeof(server->read_buffer));
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    struct http_connection *connection = stream->data;
    if (count > 0) {
        TAILQ_REMOVE(&connection->server->connections, connection, link);
        TAILQ_INSERT_TAIL(&connection->server->connections, connection, link);
        take_input(connection, (struct str){room->base, (size_t)count});
    } else if (count == UV_EOF) {
        end_input(connection);
    } else if (count < 0) {
        http_connection_close(connection);
    }
}

static void start_reading(struct http_connection *connection)
{
    int status = uv_read_start((uv_stream_t *)&connection->tcp, on_alloc, on_read);
    if (status < 0 && status != UV_EALREADY)
        http_connection_close(connection);
}

static void on_resume(uv_timer_t *timer)
{
    struct http_connection *connection = timer->data;
    struct buf input = connection->unread;
    connection->unread = BUF_INIT;
    enter(connection, CONNECTION_IDLE);
    start_reading(connection);
    take_input(connection, buf_str(&input));
    buf_release(&input);
}

/* Closing a socket with unread input resets it, which can cost the client its reply. */
static void linger(struct http_connection *connection)
{
    enter(connection, CONNECTION_LINGERING);
    buf_release(&connection->unread);
    watch_for_stall(connection);
    if (uv_shutdown(&connection->shutdown, (uv_stream_t *)&connection->tcp, NULL) < 0)
        http_connection_close(connection);
    else
        start_reading(connection);
}

static void finish_reply(struct http_connection *connection)
{
    bool is_last = !connection->keep_alive || connection->server->closing;
    if (connection->input_ended || (is_last && !connection->input_follows))
        http_connection_close(connection);
    else if (is_last)
        linger(connection);
    else if (connection->unread.len > 0) /* from the loop, so no handler runs inside a reply */
        uv_timer_start(&connection->timer, on_resume, 0, 0);
    else
        enter(connection, CONNECTION_IDLE);
}

static void on_drained(struct sender *sender, int status)
{
    struct http_connection *connection = CONTAINER_OF(sender, struct http_connection, sender);
    if (status < 0)
        http_connection_close(connection);
    else if (connection->state == CONNECTION_REPLYING)
        finish_reply(connection);
    else if (connection->state != CONNECTION_RECEIVING)
        uv_timer_stop(&connection->timer);
}

void http_connection_send(struct http_connection *connection, const struct str parts[],
                          size_t count)
{
    if (connection->state == CONNECTION_CLOSED)
        return;
    if (sender_send(&connection->sender, parts, count) < 0)
        http_connection_close(connection);
    else if (!sender_is_empty(&connection->sender) &&
             !uv_is_active((uv_handle_t *)&connection->timer))
        watch_for_stall(connection);
}

void http_connection_reply(struct http_connection *connection, struct str head, struct str body,
                           bool keep_alive)
{
    enter(connection, CONNECTION_REPLYING);
    connection->exchange = NULL;
    connection->keep_alive = keep_alive;
    http_connection_send(connection, (const struct str[]){head, body}, 2);
    if (connection->state == CONNECTION_REPLYING && sender_is_empty(&connection->sender))
        finish_reply(connection);
}

void http_connection_start_stream(struct http_connection *connection, struct str head)
{
    enter(connection, CONNECTION_STREAMING);
    connection->exchange = NULL;
    buf_release(&connection->unread);
    if (!connection->input_ended)
        start_reading(connection);
    http_connection_send(connection, &head, 1);
}

void http_connection_refuse(struct http_connection *connection, int status, const char *cause)
{
    if (connection->state == CONNECTION_IDLE)
        begin_request(connection);
    enter(connection, CONNECTION_HANDLING);
    connection->input_follows = true;
    struct http_request *request = &connection->exchange->request;
    if (status == 503)
        http_add_header(request, "Retry-After", "1");
    http_reply_error(request, status, "%s%s", status == 400 ? "malformed request: " : "", cause);
}

static bool is_loopback(const struct sockaddr_storage *any)
{
    if (any->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)any)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &((const struct sockaddr_in6 *)any)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

static struct http_caller identify(const uv_tcp_t *tcp)
{
    struct http_caller caller = {0};
    struct sockaddr_storage peer;
    int len = sizeof(peer);
    uv_os_fd_t fd;
    if (uv_tcp_getpeername(tcp, (struct sockaddr *)&peer, &len) < 0 ||
        uv_fileno((const uv_handle_t *)tcp, &fd) < 0)
        return caller;
    caller.is_on_loopback = is_loopback(&peer);
    caller.is_known = socket_owner_of_peer(fd, &caller.user);
    return caller;
}

struct http_connection *http_connection_accept(struct http_server *server)
{
    struct http_connection *connection = xcalloc(1, sizeof(*connection));
    connection->server = server;
    uv_tcp_init(server->tcp.loop, &connection->tcp);
    uv_timer_init(server->tcp.loop, &connection->timer);
    connection->tcp.data = connection;
    connection->timer.data = connection;
    connection->sender.stream = (uv_stream_t *)&connection->tcp;
    connection->sender.drained = on_drained;
    TAILQ_INSERT_TAIL(&server->connections, connection, link);
    server->connection_count++;
    server->handles++;

    if (uv_accept((uv_stream_t *)&server->tcp, (uv_stream_t *)&connection->tcp) < 0) {
        http_connection_close(connection);
        return NULL;
    }
    if (server->options.identifies_callers)
        connection->caller = identify(&connection->tcp);
    uv_tcp_nodelay(&connection->tcp, 1);
    start_reading(connection);
    return connection->state == CONNECTION_CLOSED ? NULL : connection;
}

bool http_connection_awaits_input(const struct http_connection *connection)
{
    return connection->state == CONNECTION_IDLE || connection->state == CONNECTION_RECEIVING ||
           connection->state == CONNECTION_LINGERING;
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct http_connection *connection = handle->data;
    if (connection->closed)
        connection->closed(connection->closed_arg);
    sender_release(&connection->sender);
    buf_release(&connection->unread);
    listener_handle_closed(connection->server);
    free(connection);
}

static void on_socket_closed(uv_handle_t *handle)
{
    struct http_connection *connection = handle->data;
    uv_close((uv_handle_t *)&connection->timer, on_timer_closed);
}

void http_connection_close(struct http_connection *connection)
{
    if (connection->state == CONNECTION_CLOSED)
        return;
    if (connection->state == CONNECTION_RECEIVING)
        exchange_free(connection->exchange);
    else if (connection->state == CONNECTION_HANDLING)
        connection->exchange->connection = NULL;
    connection->exchange = NULL;
    enter(connection, CONNECTION_CLOSED);
    TAILQ_REMOVE(&connection->server->connections, connection, link);
    connection->server->connection_count--;
    uv_close((uv_handle_t *)&connection->tcp, on_socket_closed);
}

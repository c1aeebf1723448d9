#include "tma1/http/server.h"

#include "connection.h"
#include "listener.h"

#include "tma1/base/socket_owner.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define DEFAULT_MAX_CONNECTIONS 512
#define DEFAULT_BUFFERED_BODIES 4
#define DEFAULT_STALL_TIMEOUT_MS 30000
#define BACKLOG 1024

/* The listening socket and the grace timer. */
#define OWN_HANDLES 2

static void free_if_unused(struct http_server *server)
{
    if (server->handles == 0 && server->exchanges == 0)
        free(server);
}

static void on_own_handle_closed(uv_handle_t *handle)
{
    listener_handle_closed(handle->data);
}

void listener_handle_closed(struct http_server *server)
{
    if (server->handles == 1 && server->closed)
        server->closed(server->closed_arg);
    server->handles--;
    if (server->handles == 1) /* the timer is always the last */
        uv_close((uv_handle_t *)&server->grace, on_own_handle_closed);
    free_if_unused(server);
}

void listener_exchange_freed(struct http_server *server)
{
    server->exchanges--;
    free_if_unused(server);
}

/* Idle and stalled clients give way to a new one, so they can never lock it out. */
static bool make_room(struct http_server *server)
{
    struct http_connection *connection = TAILQ_FIRST(&server->connections);
    while (connection && server->connection_count >= server->options.max_connections) {
        struct http_connection *next = TAILQ_NEXT(connection, link);
        if (http_connection_awaits_input(connection))
            http_connection_close(connection);
        connection = next;
    }
    return server->connection_count < server->options.max_connections;
}

static void on_connection(uv_stream_t *stream, int status)
{
    struct http_server *server = stream->data;
    if (status < 0)
        return;
    bool has_room = make_room(server);
    struct http_connection *connection = http_connection_accept(server);
    if (connection && !has_room)
        http_connection_refuse(connection, 503, "too many connections at once");
}

static bool parse_address(const char *host, int port, struct sockaddr_storage *address)
{
    struct str name = str_of(host);
    if (str_is_nocase(name, "localhost"))
        name = STR("127.0.0.1");
    if (str_starts(name, "[") && str_ends(name, "]"))
        name = str_skip(str_head(name, name.len - 1), 1);
    char literal[64];
    if (!str_copy(literal, sizeof(literal), name))
        return false;
    return uv_ip4_addr(literal, port, (struct sockaddr_in *)address) == 0 ||
           uv_ip6_addr(literal, port, (struct sockaddr_in6 *)address) == 0;
}

static int port_of(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return ntohs(((const struct sockaddr_in6 *)address)->sin6_port);
    return ntohs(((const struct sockaddr_in *)address)->sin_port);
}

static int start_listening(struct http_server *server, struct error *err)
{
    struct http_server_options *options = &server->options;
    struct sockaddr_storage address;
    int address_size = sizeof(address);
    if (options->port < 0 || options->port > UINT16_MAX)
        return error_set_code(err, EINVAL, "a port is a number from 0 to 65535");
    if (!parse_address(options->host, options->port, &address))
        return error_set_code(err, EINVAL, "the host is neither an IP address nor 'localhost'");

    int status = uv_tcp_bind(&server->tcp, (struct sockaddr *)&address, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&server->tcp, BACKLOG, on_connection);
    if (status == 0)
        status = uv_tcp_getsockname(&server->tcp, (struct sockaddr *)&address, &address_size);
    if (status == UV_EADDRINUSE)
        return error_set_code(err, EADDRINUSE, "the port is already in use");
    if (status < 0)
        return error_set_code(err, -status, "%s", uv_strerror(status));
    options->port = port_of(&address);
    return 0;
}

/* Clients must not use up the descriptors, of which macOS allows 256 by default. */
static size_t default_max_connections(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur / 2 < DEFAULT_MAX_CONNECTIONS)
        return (size_t)(files.rlim_cur / 2);
    return DEFAULT_MAX_CONNECTIONS;
}

static void fill_defaults(struct http_server_options *options)
{
    if (options->max_connections == 0)
        options->max_connections = default_max_connections();
    if (options->max_buffered_bytes == 0)
        options->max_buffered_bytes = DEFAULT_BUFFERED_BODIES * options->max_body_bytes;
    if (options->stall_timeout_ms == 0)
        options->stall_timeout_ms = DEFAULT_STALL_TIMEOUT_MS;
}

struct http_server *http_server_listen(uv_loop_t *loop, const struct http_server_options *options,
                                       struct error *err)
{
    (void)signal(SIGPIPE, SIG_IGN);
    struct http_server *server = xcalloc(1, sizeof(*server));
    server->options = *options;
    fill_defaults(&server->options);
    TAILQ_INIT(&server->connections);
    uv_tcp_init(loop, &server->tcp);
    uv_timer_init(loop, &server->grace);
    server->tcp.data = server;
    server->grace.data = server;
    server->handles = OWN_HANDLES;

    if (start_listening(server, err) < 0) {
        error_wrap(err, "cannot listen on port %d of '%.*s'", options->port,
                   STR_ARG(str_of(options->host)));
        http_server_close(server, 0, NULL, NULL);
        return NULL;
    }
    return server;
}

bool http_server_knows_owners(const struct http_server *server)
{
    struct sockaddr_storage address;
    int len = sizeof(address);
    uid_t owner;
    return uv_tcp_getsockname(&server->tcp, (struct sockaddr *)&address, &len) == 0 &&
           socket_owner_of_listener((struct sockaddr *)&address, &owner) && owner == geteuid();
}

int http_server_port(const struct http_server *server)
{
    return server->options.port;
}

static void on_grace_over(uv_timer_t *timer)
{
    struct http_server *server = timer->data;
    while (!TAILQ_EMPTY(&server->connections))
        http_connection_close(TAILQ_FIRST(&server->connections));
}

void http_server_close(struct http_server *server, uint64_t grace_ms, void (*closed)(void *arg),
                       void *arg)
{
    if (server->closing)
        return;
    server->closing = true;
    server->closed = closed;
    server->closed_arg = arg;
    uv_close((uv_handle_t *)&server->tcp, on_own_handle_closed);
    uv_timer_start(&server->grace, on_grace_over, grace_ms, 0);

    struct http_connection *connection = TAILQ_FIRST(&server->connections);
    while (connection) {
        struct http_connection *next = TAILQ_NEXT(connection, link);
        if (connection->state == CONNECTION_IDLE || connection->state == CONNECTION_STREAMING)
            http_connection_close(connection);
        connection = next;
    }
}

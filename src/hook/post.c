/* One HTTP exchange under one deadline. It reads only what tma1 writes: a reply with a
 * Content-Length. Anything else is not an acknowledgement. */
#include "hook.h"

#include "tma1/base/clock.h"
#include "tma1/base/socket_owner.h"
#include "tma1/base/token.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define CHUNK_BYTES ((size_t)16 * 1024)
#define HEAD_BYTES_MAX ((size_t)16 * 1024)
#define REPLY_BYTES_MAX (INT64_C(4) * 1024 * 1024)

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t len;
};

/* A wildcard means loopback, and so does a name: looking one up can block. Appends the address
 * to `authority` as a Host header has it. */
static struct address address_of(const struct options *options, struct buf *authority)
{
    struct str host = str_of(options->host);
    if (str_starts(host, "[") && str_ends(host, "]"))
        host = str_skip(str_head(host, host.len - 1), 1);
    char text[INET6_ADDRSTRLEN];
    str_copy(text, sizeof(text), host);
    uint16_t port = htons((uint16_t)options->port);

    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = port};
    if (inet_pton(AF_INET6, text, &v6.sin6_addr) == 1 && !IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr)) {
        buf_printf(authority, "[%s]:%d", text, options->port);
        return (struct address){.v6 = v6, .len = sizeof(v6)};
    }
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = port};
    bool is_specific = inet_pton(AF_INET, text, &v4.sin_addr) == 1 && v4.sin_addr.s_addr != 0;
    if (!is_specific)
        v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    buf_printf(authority, "%s:%d", is_specific ? text : "127.0.0.1", options->port);
    return (struct address){.v4 = v4, .len = sizeof(v4)};
}

/* A connection that fails later shows in the first write. */
static bool start_connecting(int fd, const struct address *address)
{
    int on = 1;
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    return fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
           (connect(fd, &address->any, address->len) == 0 || errno == EINPROGRESS);
}

static bool send_request(int fd, struct str head, struct str body, int64_t deadline)
{
    while (head.len + body.len > 0) {
        if (!wait_for(fd, POLLOUT, deadline))
            return false;
        struct iovec parts[] = {{(void *)head.ptr, head.len}, {(void *)body.ptr, body.len}};
        ssize_t sent = writev(fd, parts, COUNT_OF(parts));
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        size_t done = sent < 0 ? 0 : (size_t)sent;
        body = str_skip(body, done > head.len ? done - head.len : 0);
        head = str_skip(head, done);
    }
    return true;
}

static bool receive_more(int fd, struct buf *received, int64_t deadline)
{
    if (!wait_for(fd, POLLIN, deadline))
        return false;
    ssize_t got = read(fd, buf_reserve(received, CHUNK_BYTES), CHUNK_BYTES);
    if (got > 0)
        buf_set_len(received, received->len + (size_t)got);
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

/* The length of the body of a 200 from tma1, or -1 for any other reply. */
static int64_t acknowledged_length(struct str head)
{
    bool is_ours = false;
    int64_t length = -1;
    struct str line, name;
    if (!str_split(&head, '\n', &line) || !str_starts(line, "HTTP/1.1 200 "))
        return -1;
    while (str_split(&head, '\n', &line)) {
        if (!str_split(&line, ':', &name))
            continue;
        if (str_is_nocase(name, HOOK_REPLY_HEADER))
            is_ours = str_is(str_trim(line), HOOK_REPLY_VALUE);
        else if (str_is_nocase(name, "content-length") && !str_to_int(str_trim(line), &length))
            return -1;
    }
    return is_ours ? length : -1;
}

static bool receive_reply(int fd, struct buf *reply, int64_t deadline)
{
    struct str body;
    while (!str_after(buf_str(reply), "\r\n\r\n", &body)) {
        if (reply->len > HEAD_BYTES_MAX || !receive_more(fd, reply, deadline))
            return false;
    }
    size_t head_len = reply->len - body.len;
    int64_t length = acknowledged_length(str_head(buf_str(reply), head_len));
    if (length < 0 || length > REPLY_BYTES_MAX)
        return false;
    buf_consume(reply, head_len);
    while (reply->len < (size_t)length) {
        if (!receive_more(fd, reply, deadline))
            return false;
    }
    buf_set_len(reply, (size_t)length);
    return true;
}

/* With no `reply`, waits for one only if it has no token: the daemon then asks whose socket is
 * calling, and cannot once it has hung up. */
static bool post(const struct options *options, struct str target, struct str headers,
                 struct str body, struct buf *reply)
{
    if (options->port == 0)
        return false;
    int64_t deadline = clock_steady_ms() + HOOK_WAIT_MS;
    struct buf head = BUF_INIT, unwanted = BUF_INIT;
    buf_printf(&head, "POST %.*s HTTP/1.1\r\nHost: ", STR_ARG(target));
    struct address address = address_of(options, &head);
    buf_printf(&head, "\r\n%.*s", STR_ARG(headers));
    char token[TOKEN_SIZE];
    bool has_token = options->data_dir && token_read(options->data_dir, token);
    if (has_token)
        buf_printf(&head, "Authorization: Bearer %s\r\n", token);
    buf_printf(&head, "Content-Length: %zu\r\n", body.len);
    buf_add_cstr(&head, "Content-Type: application/json\r\nConnection: close\r\n\r\n");
    if (!reply && !has_token)
        reply = &unwanted;

    int fd = socket(address.any.sa_family, SOCK_STREAM, 0);
    bool acknowledged = fd >= 0 && start_connecting(fd, &address) &&
                        !socket_listener_is_strangers(&address.any, options->data_dir) &&
                        send_request(fd, buf_str(&head), body, deadline) &&
                        (!reply || receive_reply(fd, reply, deadline));
    if (fd >= 0)
        close(fd);
    buf_release(&unwanted);
    buf_release(&head);
    return acknowledged;
}

bool post_event(const struct options *options, const struct envelope *event, struct buf *reply)
{
    struct buf target = BUF_INIT, headers = BUF_INIT;
    buf_printf(&target, "/api/hooks?source=%.*s%s", STR_ARG(event->source),
               str_is(event->source, "codex") ? "&envelope=codex" : "");
    buf_printf(&headers, "%s: %.*s\r\n", HOOK_ID_HEADER, STR_ARG(event->id));
    buf_printf(&headers, "%s: %" PRId64 "\r\n", HOOK_TIME_HEADER, event->time_ms);
    bool acknowledged = post(options, buf_str(&target), buf_str(&headers), event->body, reply);
    buf_release(&headers);
    buf_release(&target);
    return acknowledged;
}

void post_loss(const struct options *options)
{
    (void)post(options, STR("/api/hooks"), STR(HOOK_LOST_HEADER ": 1\r\n"), STR_EMPTY, NULL);
}

#include "tma1/base/socket_owner.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>

struct end {
    uint8_t family;
    uint16_t port; /* both in the network's byte order */
    uint32_t address[4];
};

/* The kernel files an IPv4 connection of an IPv6 socket under IPv4. */
static struct end end_of(const struct sockaddr *any)
{
    if (any->sa_family == AF_INET) {
        struct sockaddr_in v4;
        memcpy(&v4, any, sizeof(v4));
        return (struct end){AF_INET, v4.sin_port, {v4.sin_addr.s_addr}};
    }
    struct sockaddr_in6 v6;
    memcpy(&v6, any, sizeof(v6));
    struct end end = {AF_INET6, v6.sin6_port};
    memcpy(end.address, &v6.sin6_addr, sizeof(end.address));
    if (IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr))
        return (struct end){AF_INET, end.port, {end.address[3]}};
    return end;
}

/* Where no connection has these two ends, the kernel answers with the listener at `near`. */
static bool look_up(struct end near, struct end far, struct inet_diag_msg *found)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } request = {
        .head = {sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
        .body = {near.family, IPPROTO_TCP, .idiag_states = ~0U,
                 .id = {near.port, far.port,
                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
    };
    memcpy(request.body.id.idiag_src, near.address, sizeof(near.address));
    memcpy(request.body.id.idiag_dst, far.address, sizeof(far.address));
    struct {
        struct nlmsghdr head;
        struct inet_diag_msg body;
    } reply;
    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (fd < 0)
        return false;
    /* The reply is queued by the time that send returns. */
    bool is_found = send(fd, &request, sizeof(request), 0) == (ssize_t)sizeof(request) &&
                    recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) == (ssize_t)sizeof(reply) &&
                    reply.head.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(fd);
    if (is_found)
        *found = reply.body;
    return is_found;
}

bool socket_owner_of_peer(int fd, uid_t *owner)
{
    struct sockaddr_storage ours = {0}, theirs = {0};
    socklen_t our_len = sizeof(ours), their_len = sizeof(theirs);
    struct inet_diag_msg found;
    if (getsockname(fd, (struct sockaddr *)&ours, &our_len) < 0 ||
        getpeername(fd, (struct sockaddr *)&theirs, &their_len) < 0 ||
        !look_up(end_of((struct sockaddr *)&theirs), end_of((struct sockaddr *)&ours), &found))
        return false;
    /* A socket that has been closed has no inode, and may be reported as root's. */
    *owner = found.idiag_uid;
    return found.idiag_state != TCP_LISTEN && found.idiag_inode != 0;
}

bool socket_owner_of_listener(const struct sockaddr *address, uid_t *owner)
{
    struct inet_diag_msg found;
    if (!look_up(end_of(address), (struct end){0}, &found))
        return false;
    *owner = found.idiag_uid;
    return found.idiag_state == TCP_LISTEN;
}

#else

bool socket_owner_of_peer(int fd, uid_t *owner)
{
    (void)fd;
    (void)owner;
    return false;
}

bool socket_owner_of_listener(const struct sockaddr *address, uid_t *owner)
{
    (void)address;
    (void)owner;
    return false;
}

#endif

bool socket_listener_is_strangers(const struct sockaddr *address, const char *data_dir)
{
    uid_t owner;
    struct stat data;
    if (!socket_owner_of_listener(address, &owner) || owner == 0 || owner == geteuid())
        return false;
    return !data_dir || stat(data_dir, &data) < 0 || data.st_uid != owner;
}

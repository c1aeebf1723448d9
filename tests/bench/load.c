/* load PORT SECONDS FILE...
 *
 * Keeps one connection to 127.0.0.1 for each file, which holds whole HTTP requests. Sends them in
 * a circle, the next as soon as the last is answered, with each MARK replaced by the number of the
 * lap. Prints how many were answered in each second, and then on each connection. Any status but
 * 200 ends it. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MARK "@@@@@@@@"
#define MARK_LEN (sizeof(MARK) - 1)
#define CLIENTS_MAX 64
#define BYTES_MAX (256 * 1024)

struct client {
    char *requests;
    size_t size;
    size_t next;
    unsigned lap;
    long answered;
    char reply[BYTES_MAX];
    size_t reply_len;
};

static struct client clients[CLIENTS_MAX];
static struct pollfd sockets[CLIENTS_MAX];

static void require(int holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "load: %s\n", what);
    exit(1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The length of the request or reply at `bytes`, or 0 while its head is incomplete. */
static size_t message_len(const char *bytes, size_t len)
{
    static const char name[] = "ength: "; /* of Content-Length, in either case */
    const char *end = memmem(bytes, len, "\r\n\r\n", 4);
    if (!end)
        return 0;
    size_t head_len = (size_t)(end - bytes) + 4;
    const char *header = memmem(bytes, head_len, name, strlen(name));
    return head_len + (header ? strtoul(header + strlen(name), NULL, 10) : 0);
}

static void read_requests(struct client *client, const char *path)
{
    struct stat info;
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &info) == 0, "cannot open a file of requests");
    client->size = (size_t)info.st_size;
    client->requests = malloc(client->size);
    require(client->requests && fread(client->requests, client->size, 1, file) == 1,
            "cannot read a file of requests");
    (void)fclose(file);
}

static int connect_to(long port)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    require(fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0 &&
                connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0,
            "cannot connect");
    return fd;
}

static void send_next(struct client *client, int fd)
{
    static char request[BYTES_MAX];
    size_t len = message_len(client->requests + client->next, client->size - client->next);
    require(len > 0 && len <= sizeof(request), "a request is broken or too long");
    memcpy(request, client->requests + client->next, len);
    char lap[MARK_LEN + 1];
    (void)snprintf(lap, sizeof(lap), "%08x", client->lap);
    for (char *at = request; (at = memchr(at, MARK[0], len - (size_t)(at - request))); at++) {
        if ((size_t)(at - request) + MARK_LEN <= len && memcmp(at, MARK, MARK_LEN) == 0)
            memcpy(at, lap, MARK_LEN);
    }
    require(write(fd, request, len) == (ssize_t)len, "cannot send");
    client->next = (client->next + len) % client->size;
    client->lap += client->next == 0;
}

/* Returns whether the reply is now whole. */
static int receive(struct client *client, int fd)
{
    ssize_t got = read(fd, client->reply + client->reply_len, BYTES_MAX - 1 - client->reply_len);
    require(got > 0, "the connection was closed");
    client->reply_len += (size_t)got;
    size_t len = message_len(client->reply, client->reply_len);
    if (len == 0 || client->reply_len < len)
        return 0;
    client->reply[len] = '\0';
    require(strncmp(client->reply, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) == 0, client->reply);
    client->reply_len = 0;
    client->answered++;
    return 1;
}

static void run(int count, long seconds)
{
    double started = now();
    long in_this_second = 0;
    long second = 0;
    for (int i = 0; i < count; i++)
        send_next(&clients[i], sockets[i].fd);
    for (int busy = count; busy > 0;) {
        require(poll(sockets, (nfds_t)count, -1) > 0, "cannot wait");
        for (; second < seconds && now() - started >= (double)(second + 1); second++) {
            printf("%ld ", in_this_second);
            in_this_second = 0;
        }
        for (int i = 0; i < count; i++) {
            if (!sockets[i].revents || !receive(&clients[i], sockets[i].fd))
                continue;
            in_this_second++;
            if (second < seconds)
                send_next(&clients[i], sockets[i].fd);
            else
                busy--;
        }
    }
}

int main(int argc, char **argv)
{
    int count = argc - 3;
    require(count > 0 && count <= CLIENTS_MAX, "usage: load PORT SECONDS FILE...");
    for (int i = 0; i < count; i++) {
        read_requests(&clients[i], argv[i + 3]);
        sockets[i] = (struct pollfd){connect_to(strtol(argv[1], NULL, 10)), POLLIN, 0};
    }
    run(count, strtol(argv[2], NULL, 10));
    putchar('\n');
    for (int i = 0; i < count; i++)
        printf("%ld ", clients[i].answered);
    putchar('\n');
    return 0;
}

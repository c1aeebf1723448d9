#include "relay.h"

#include "tma1/cli/terminal.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CHUNK_BYTES ((size_t)64 * 1024)

/* Whoever else has our stream may have made it non-blocking. */
static int write_whole(int fd, struct str bytes)
{
    while (bytes.len > 0) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written >= 0)
            bytes = str_skip(bytes, (size_t)written);
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

/* Returns the bytes read. When our stream takes no more, the child's is closed, so that the child
 * finds out as it would have without us. */
static size_t pass_chunk(struct child *child, struct recorder *recorder, int index)
{
    static char chunk[CHUNK_BYTES];
    ssize_t got = read(child->streams[index], chunk, sizeof(chunk));
    const struct str bytes = {chunk, got > 0 ? (size_t)got : 0};
    bool is_refused = write_whole(STDOUT_FILENO + index, bytes) < 0;
    if (is_refused && errno != EPIPE) {
        struct error err;
        error_errno(&err, "cannot pass on the command's output");
        terminal_complain("build", str_of(err.message));
    }
    if (is_refused || got == 0 || (got < 0 && errno != EINTR)) {
        close(child->streams[index]);
        child->streams[index] = -1;
    }
    recorder_add(recorder, index, bytes);
    return bytes.len;
}

/* Something that the child started may still hold the pipe, and must neither keep us here nor lose
 * its output. */
static void drain(struct child *child, struct recorder *recorder, int index)
{
    int left = 0;
    if (child->streams[index] >= 0)
        (void)ioctl(child->streams[index], FIONREAD, &left);
    while (left > 0 && child->streams[index] >= 0)
        left -= (int)pass_chunk(child, recorder, index);
    struct pollfd end = {.fd = child->streams[index], .events = POLLIN};
    if (end.fd < 0)
        return;
    (void)poll(&end, 1, 0);
    if (!(end.revents & POLLHUP) || (ioctl(end.fd, FIONREAD, &left) == 0 && left > 0))
        child_hand_over(end.fd, STDOUT_FILENO + index);
}

int relay_run(struct child *child, struct recorder *recorder)
{
    for (;;) {
        struct pollfd ready[] = {
            {.fd = child->streams[0], .events = POLLIN},
            {.fd = child->streams[1], .events = POLLIN},
            {.fd = child->ended, .events = POLLIN},
        };
        (void)poll(ready, COUNT_OF(ready), recorder_tick(recorder));
        if (ready[STREAM_COUNT].revents)
            break;
        for (int i = 0; i < STREAM_COUNT; i++) {
            if (ready[i].revents)
                pass_chunk(child, recorder, i);
        }
    }
    for (int i = 0; i < STREAM_COUNT; i++)
        drain(child, recorder, i);
    return child_status(child);
}

#include "hook.h"

#include "tma1/base/clock.h"
#include "tma1/base/json.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define CHUNK_BYTES ((size_t)64 * 1024)
/* After a pause this long, a payload that is a whole JSON object is not waited on any longer. */
#define PAUSE_MS 100
#define INPUT_MS_MAX 3000

bool wait_for(int fd, short events, int64_t deadline)
{
    struct pollfd waiting = {.fd = fd, .events = events};
    int ready;
    do {
        int64_t left = deadline - clock_steady_ms();
        ready = left > 0 ? poll(&waiting, 1, (int)left) : 0;
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool input_read(struct buf *payload)
{
    int64_t deadline = clock_steady_ms() + INPUT_MS_MAX;
    bool fits = true;
    do {
        if (!wait_for(STDIN_FILENO, POLLIN, clock_steady_ms() + PAUSE_MS)) {
            if (fits && json_is_whole_object(buf_str(payload)))
                return true;
            if (!wait_for(STDIN_FILENO, POLLIN, deadline))
                break;
        }
        ssize_t got = read(STDIN_FILENO, buf_reserve(payload, CHUNK_BYTES), CHUNK_BYTES);
        if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN))
            return fits;
        if (got > 0)
            buf_set_len(payload, payload->len + (size_t)got);
        /* Too much is still read to its end, so that the agent's write does not fail. */
        fits = fits && payload->len <= HOOK_BODY_MAX;
        if (!fits)
            buf_clear(payload);
    } while (clock_steady_ms() < deadline);
    return fits && (payload->len == 0 || json_is_whole_object(buf_str(payload)));
}

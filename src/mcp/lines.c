#include "lines.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES 65536

/* After a read or write has failed. The client may have left the descriptor non-blocking. */
static bool may_try_again(int fd, short events)
{
    if (errno == EAGAIN)
        (void)poll(&(struct pollfd){fd, events}, 1, -1);
    return errno == EAGAIN || errno == EINTR;
}

static void read_chunk(uv_work_t *work)
{
    struct buf *chunk = &CONTAINER_OF(work, struct mcp_input, work)->chunk;
    buf_clear(chunk);
    char *room = buf_reserve(chunk, CHUNK_BYTES);
    ssize_t len;
    do
        len = read(STDIN_FILENO, room, CHUNK_BYTES);
    while (len < 0 && may_try_again(STDIN_FILENO, POLLIN));
    buf_set_len(chunk, len > 0 ? (size_t)len : 0);
}

static void on_chunk(uv_work_t *work, int status)
{
    (void)status;
    struct mcp_input *input = CONTAINER_OF(work, struct mcp_input, work);
    input->is_reading = false;
    input->has_ended = input->chunk.len == 0;
    /* The last line need not end in a line break. */
    buf_add_str(&input->unread, input->has_ended ? STR("\n") : buf_str(&input->chunk));
    input->arrived(input->arg);
}

static void read_more(struct mcp_input *input)
{
    input->is_skipping |= input->unread.len - input->taken > MCP_LINE_MAX_BYTES;
    buf_consume(&input->unread, input->is_skipping ? input->unread.len : input->taken);
    input->taken = 0;
    input->searched = input->unread.len;
    if (!input->is_reading && !input->has_ended) {
        input->is_reading = true;
        uv_queue_work(input->loop, &input->work, read_chunk, on_chunk);
    }
}

enum mcp_line mcp_take_line(struct mcp_input *input, struct str *line)
{
    struct str fresh = str_skip(buf_str(&input->unread), input->searched);
    const char *end = fresh.len > 0 ? memchr(fresh.ptr, '\n', fresh.len) : NULL;
    if (!end) {
        read_more(input);
        return LINE_NONE;
    }
    const char *start = input->unread.data + input->taken;
    *line = (struct str){start, (size_t)(end - start)};
    input->taken += line->len + 1;
    input->searched = input->taken;
    bool is_too_long = input->is_skipping || line->len > MCP_LINE_MAX_BYTES;
    input->is_skipping = false;
    return is_too_long ? LINE_TOO_LONG : LINE_WHOLE;
}

void mcp_input_release(struct mcp_input *input)
{
    buf_release(&input->chunk);
    buf_release(&input->unread);
}

void mcp_put_line(struct str line)
{
    struct buf text = BUF_INIT;
    buf_add_str(&text, line);
    buf_add_char(&text, '\n');
    for (struct str rest = buf_str(&text); rest.len > 0;) {
        ssize_t len = write(STDOUT_FILENO, rest.ptr, rest.len);
        if (len >= 0)
            rest = str_skip(rest, (size_t)len);
        else if (!may_try_again(STDOUT_FILENO, POLLOUT))
            break;
    }
    buf_release(&text);
}

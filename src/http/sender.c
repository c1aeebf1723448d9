#include "sender.h"

#include <assert.h>

static void on_written(uv_write_t *write, int status);

static uv_buf_t lend(struct str bytes)
{
    return (uv_buf_t){.base = (char *)bytes.ptr, .len = bytes.len};
}

static int write_waiting(struct sender *sender)
{
    sender->writing = sender->waiting;
    sender->waiting = BUF_INIT;
    sender->waiting_messages = 0;
    sender->bytes_lent += sender->writing.len;
    uv_buf_t bytes = lend(buf_str(&sender->writing));
    return uv_write(&sender->write, sender->stream, &bytes, 1, on_written);
}

static void on_written(uv_write_t *write, int status)
{
    struct sender *sender = CONTAINER_OF(write, struct sender, write);
    buf_release(&sender->writing);
    if (uv_is_closing((uv_handle_t *)sender->stream))
        return;
    if (status == 0 && sender->waiting.len > 0)
        status = write_waiting(sender);
    if (status < 0 || sender_is_empty(sender))
        sender->drained(sender, status);
}

/* Returns how many bytes the kernel took, or an error. */
static int write_now(struct sender *sender, const struct str parts[], size_t count)
{
    uv_buf_t bytes[SENDER_MAX_PARTS];
    assert(count > 0 && count <= COUNT_OF(bytes));
    for (size_t i = 0; i < count; i++)
        bytes[i] = lend(parts[i]);
    int written = uv_try_write(sender->stream, bytes, (unsigned)count);
    return written == UV_EAGAIN ? 0 : written;
}

int sender_send(struct sender *sender, const struct str parts[], size_t count)
{
    bool was_empty = sender_is_empty(sender);
    int written = was_empty ? write_now(sender, parts, count) : 0;
    if (written < 0)
        return written;

    size_t skip = (size_t)written;
    for (size_t i = 0; i < count; i++) {
        struct str rest = str_skip(parts[i], skip);
        skip -= parts[i].len - rest.len;
        if (rest.len > 0)
            buf_add_str(&sender->waiting, rest);
    }
    if (sender->waiting.len == 0)
        return 0;
    sender->waiting_messages++;
    return was_empty ? write_waiting(sender) : 0;
}

bool sender_is_empty(const struct sender *sender)
{
    return sender->writing.len == 0;
}

uint64_t sender_progress(const struct sender *sender)
{
    return sender->bytes_lent - uv_stream_get_write_queue_size(sender->stream);
}

void sender_release(struct sender *sender)
{
    buf_release(&sender->writing);
    buf_release(&sender->waiting);
}

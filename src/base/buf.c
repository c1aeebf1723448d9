#include "tma1/base/buf.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = BUF_INIT;
}

char *buf_detach(struct buf *buf)
{
    char *data = buf->data ? buf->data : xcalloc(1, 1);
    *buf = BUF_INIT;
    return data;
}

struct str buf_str(const struct buf *buf)
{
    return (struct str){buf_cstr(buf), buf->len};
}

const char *buf_cstr(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_reserve(struct buf *buf, size_t extra)
{
    if (!buf->data || buf->capacity - buf->len <= extra) {
        buf->data = xgrow(buf->data, &buf->capacity, buf->len + extra + 1, 1);
        buf->data[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void buf_set_len(struct buf *buf, size_t len)
{
    assert(len == 0 || len < buf->capacity);
    buf->len = len;
    if (buf->data)
        buf->data[len] = '\0';
}

void buf_clear(struct buf *buf)
{
    buf_set_len(buf, 0);
}

void buf_consume(struct buf *buf, size_t len)
{
    assert(len <= buf->len);
    if (len == 0)
        return;
    memmove(buf->data, buf->data + len, buf->len - len);
    buf_set_len(buf, buf->len - len);
}

void buf_add(struct buf *buf, const void *bytes, size_t len)
{
    char *room = buf_reserve(buf, len);
    if (len > 0)
        memcpy(room, bytes, len);
    room[len] = '\0';
    buf->len += len;
}

void buf_add_str(struct buf *buf, struct str s)
{
    buf_add(buf, s.ptr, s.len);
}

void buf_add_cstr(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
    char *room = buf_reserve(buf, 1);
    room[0] = c;
    room[1] = '\0';
    buf->len++;
}

void buf_add_repeated(struct buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf_set_len(buf, buf->len + count);
}

void buf_add_int(struct buf *buf, int64_t value)
{
    char digits[20];
    size_t start = sizeof(digits);
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    if (value < 0)
        buf_add_char(buf, '-');
    buf_add(buf, digits + start, sizeof(digits) - start);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    va_list retry;
    va_copy(retry, arguments);
    char *room = buf_reserve(buf, 64);
    size_t room_size = buf->capacity - buf->len;
    int written = vsnprintf(room, room_size, format, arguments);
    size_t len = written < 0 ? 0 : (size_t)written;
    if (len >= room_size)
        (void)vsnprintf(buf_reserve(buf, len), len + 1, format, retry);
    va_end(retry);
    buf_set_len(buf, buf->len + len);
}

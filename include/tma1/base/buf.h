/* A growable byte buffer. A zeroed one is empty and safe to release. Once anything has been
 * added, `data` is followed by a NUL that `len` does not count. */
#ifndef TMA1_BASE_BUF_H
#define TMA1_BASE_BUF_H

#include "tma1/base/alloc.h"
#include "tma1/base/str.h"

#include <stdarg.h>

struct buf {
    char *data;
    size_t len;
    size_t capacity;
};

#define BUF_INIT ((struct buf){0})

void buf_release(struct buf *buf);
/* Hands the bytes to the caller as a C string, never NULL, and leaves the buffer empty. */
char *buf_detach(struct buf *buf);
struct str buf_str(const struct buf *buf);
const char *buf_cstr(const struct buf *buf);

/* Returns room for `extra` bytes after the content. Write there, then call buf_set_len. */
char *buf_reserve(struct buf *buf, size_t extra);
void buf_set_len(struct buf *buf, size_t len);
void buf_clear(struct buf *buf);
/* Removes the first `len` bytes. */
void buf_consume(struct buf *buf, size_t len);

void buf_add(struct buf *buf, const void *bytes, size_t len);
void buf_add_str(struct buf *buf, struct str s);
void buf_add_cstr(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
void buf_add_repeated(struct buf *buf, char c, size_t count);
void buf_add_int(struct buf *buf, int64_t value);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif

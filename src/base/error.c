#include "tma1/base/error.h"

#include "tma1/base/text.h"

#include <errno.h>
#include <string.h>

PRINTF_LIKE(4, 0)
static void fill(struct error *err, int code, const char *cause, const char *format,
                 va_list arguments)
{
    if (!err)
        return;
    struct buf text = BUF_INIT;
    buf_vprintf(&text, format, arguments);
    if (cause)
        buf_printf(&text, ": %s", cause);
    err->code = code;
    str_copy(err->message, sizeof(err->message),
             text_cut(buf_str(&text), sizeof(err->message) - 1));
    buf_release(&text);
}

int error_set(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(err, 0, NULL, format, arguments);
    va_end(arguments);
    return -1;
}

int error_set_code(struct error *err, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(err, code, NULL, format, arguments);
    va_end(arguments);
    return -1;
}

int error_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    va_list arguments;
    va_start(arguments, format);
    fill(err, code, strerror(code), format, arguments);
    va_end(arguments);
    return -1;
}

int error_wrap(struct error *err, const char *format, ...)
{
    if (!err)
        return -1;
    va_list arguments;
    va_start(arguments, format);
    fill(err, err->code, err->message, format, arguments);
    va_end(arguments);
    return -1;
}

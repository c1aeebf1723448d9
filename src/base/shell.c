#include "tma1/base/shell.h"

#include "tma1/base/buf.h"

#include <string.h>

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:@,"

const char *shell_quote(struct arena *arena, const char *text)
{
    if (*text && text[strspn(text, PLAIN)] == '\0')
        return text;
    struct buf word = BUF_INIT;
    for (; *text; text++) {
        if (*text == '\'')
            buf_add_cstr(&word, "'\\''");
        else
            buf_add_char(&word, *text);
    }
    const char *quoted = arena_printf(arena, "'%s'", buf_cstr(&word)).ptr;
    buf_release(&word);
    return quoted;
}

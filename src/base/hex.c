#include "tma1/base/hex.h"

void hex_format(const void *bytes, size_t len, char *out)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < len; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        out[2 * i] = digits[byte >> 4];
        out[2 * i + 1] = digits[byte & 0x0F];
    }
    out[2 * len] = '\0';
}

void hex_add(struct buf *out, struct str bytes)
{
    hex_format(bytes.ptr, bytes.len, buf_reserve(out, HEX_TEXT_SIZE(bytes.len)));
    buf_set_len(out, out->len + 2 * bytes.len);
}

struct str hex_text(struct arena *arena, struct str bytes)
{
    char *text = arena_alloc(arena, HEX_TEXT_SIZE(bytes.len));
    hex_format(bytes.ptr, bytes.len, text);
    return (struct str){text, 2 * bytes.len};
}

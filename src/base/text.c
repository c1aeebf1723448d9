#include "tma1/base/text.h"

#include "tma1/base/block.h"

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Returns the length of the character that starts `text`, or 0 when none does. */
static size_t decode(struct str text, uint32_t *code_point)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)text.ptr[0];
    if (first < 0x80) {
        *code_point = first;
        return 1;
    }
    size_t len = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC0 || first > 0xF4 || len > text.len)
        return 0;
    uint32_t value = first & (0x7FU >> len);
    for (size_t i = 1; i < len; i++) {
        if (!is_continuation(text.ptr[i]))
            return 0;
        value = value << 6 | ((unsigned char)text.ptr[i] & 0x3FU);
    }
    bool surrogate = value >= 0xD800 && value <= 0xDFFF;
    if (value < least_of_length[len] || value > 0x10FFFF || surrogate)
        return 0;
    *code_point = value;
    return len;
}

uint32_t text_next(struct str *rest)
{
    uint32_t code_point = TEXT_REPLACEMENT;
    size_t len = decode(*rest, &code_point);
    *rest = str_skip(*rest, len ? len : 1);
    return code_point;
}

void text_add_char(struct buf *out, uint32_t code_point)
{
    static const unsigned char lead_of_length[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t len = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    unsigned char bytes[4];
    for (size_t i = len - 1; i > 0; i--) {
        bytes[i] = (unsigned char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    bytes[0] = (unsigned char)(lead_of_length[len] | code_point);
    buf_add(out, bytes, len);
}

size_t text_clean_length(struct str text)
{
    size_t at = 0;
    while (at < text.len) {
        if (text.len - at >= BLOCK_BYTES) {
            size_t plain = block_first(block_outside(text.ptr + at, 1));
            at += plain;
            if (plain == BLOCK_BYTES)
                continue;
        } else if (text.len >= BLOCK_BYTES &&
                   block_outside(text.ptr + text.len - BLOCK_BYTES, 1) == 0) {
            return text.len;
        }
        uint32_t code_point = 0;
        size_t len = decode((struct str){text.ptr + at, text.len - at}, &code_point);
        if (code_point == 0)
            break;
        at += len;
    }
    return at;
}

void text_add_repaired(struct buf *out, struct str text)
{
    for (;;) {
        size_t clean = text_clean_length(text);
        buf_add(out, text.ptr, clean);
        if (clean == text.len)
            return;
        text_add_char(out, TEXT_REPLACEMENT);
        text = str_skip(text, clean + 1);
    }
}

struct str text_cut(struct str text, size_t max_bytes)
{
    if (text.len <= max_bytes)
        return text;
    size_t len = max_bytes;
    while (len > 0 && max_bytes - len < 3 && is_continuation(text.ptr[len]))
        len--;
    return str_head(text, len);
}

struct str text_head(struct str text, size_t max_chars)
{
    struct str rest = text;
    for (size_t i = 0; i < max_chars && rest.len > 0; i++)
        text_next(&rest);
    return str_head(text, text.len - rest.len);
}

size_t text_count(struct str text)
{
    size_t count = 0;
    for (size_t at = 0; at < text.len;) {
        if (text.len - at >= BLOCK_BYTES && block_outside(text.ptr + at, 0) == 0) {
            at += BLOCK_BYTES;
            count += BLOCK_BYTES;
            continue;
        }
        uint32_t code_point;
        size_t len = decode((struct str){text.ptr + at, text.len - at}, &code_point);
        at += len ? len : 1;
        count++;
    }
    return count;
}

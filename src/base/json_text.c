/* Turning JSON strings into text, and text into JSON strings. */
#include "tma1/base/json.h"

#include "tma1/base/block.h"
#include "tma1/base/text.h"

#include <string.h>

#define UNICODE_ESCAPE_LEN 6

static bool read_unicode_escape(struct str text, uint32_t *unit)
{
    static const char digits[] = "0123456789abcdef";
    if (text.len < UNICODE_ESCAPE_LEN || !str_starts(text, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < UNICODE_ESCAPE_LEN; i++) {
        char c = text.ptr[i];
        const char *digit = memchr(digits, c >= 'A' && c <= 'F' ? c + ('a' - 'A') : c, 16);
        if (!digit)
            return false;
        *unit = *unit << 4 | (uint32_t)(digit - digits);
    }
    return true;
}

/* `unit` was just taken off `*rest`. Completes a surrogate pair. */
static uint32_t finish_character(uint32_t unit, struct str *rest)
{
    if (unit != 0 && (unit < 0xD800 || unit > 0xDFFF))
        return unit;
    uint32_t low;
    bool is_high = unit >= 0xD800 && unit < 0xDC00;
    if (!is_high || !read_unicode_escape(*rest, &low) || low < 0xDC00 || low > 0xDFFF)
        return TEXT_REPLACEMENT;
    *rest = str_skip(*rest, UNICODE_ESCAPE_LEN);
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

static uint32_t simple_escape(char letter)
{
    switch (letter) {
    case 'n':
        return '\n';
    case 't':
        return '\t';
    case 'r':
        return '\r';
    case 'b':
        return '\b';
    case 'f':
        return '\f';
    case '"':
    case '\\':
    case '/':
        return (uint32_t)letter;
    default:
        return 0;
    }
}

/* `*rest` starts with a backslash. One that starts no escape stands for itself. */
static uint32_t take_escape(struct str *rest)
{
    uint32_t character = rest->len > 1 ? simple_escape(rest->ptr[1]) : 0;
    if (character) {
        *rest = str_skip(*rest, 2);
        return character;
    }
    if (read_unicode_escape(*rest, &character)) {
        *rest = str_skip(*rest, UNICODE_ESCAPE_LEN);
        return finish_character(character, rest);
    }
    *rest = str_skip(*rest, 1);
    return '\\';
}

/* Takes ASCII and one-letter escapes off `*rest`, until something else comes or at least
 * `wanted` bytes have been added. */
static void add_simple_text(struct buf *out, struct str *rest, size_t wanted)
{
    const char *at = rest->ptr, *end = at + rest->len;
    wanted = wanted < rest->len ? wanted : rest->len;
    char *to = buf_reserve(out, wanted + BLOCK_BYTES);
    for (const char *enough = to + wanted; at < end && to < enough;) {
        if (end - at >= BLOCK_BYTES) {
            size_t plain = block_first(block_equal(at, '\\') | block_outside(at, 1));
            memcpy(to, at, BLOCK_BYTES);
            at += plain;
            to += plain;
            if (plain == BLOCK_BYTES)
                continue;
        }
        bool is_escape = *at == '\\';
        uint32_t character = is_escape ? 0 : (unsigned char)*at;
        if (is_escape && end - at > 1)
            character = simple_escape(at[1]);
        if (character == 0 || character >= 0x80)
            break;
        *to++ = (char)character;
        at += 1 + is_escape;
    }
    buf_set_len(out, (size_t)(to - out->data));
    *rest = (struct str){at, (size_t)(end - at)};
}

/* Takes the first byte off `*rest`, and what follows it beyond ASCII, up to about `wanted`. */
static void add_wide_text(struct buf *out, struct str *rest, size_t wanted)
{
    /* A whole character past the limit, so that the cut afterwards finds a boundary. */
    size_t most = wanted < rest->len ? str_head(*rest, wanted + 4).len : rest->len;
    size_t len = 1;
    while (len < most && (unsigned char)rest->ptr[len] >= 0x80)
        len++;
    text_add_repaired(out, str_head(*rest, len));
    *rest = str_skip(*rest, len);
}

void span_add_text(struct buf *out, struct span value, size_t max_bytes)
{
    struct str rest = span_raw(value);
    size_t start = out->len;
    while (rest.len > 0 && out->len - start < max_bytes) {
        size_t room = max_bytes - (out->len - start);
        size_t len_before = rest.len;
        add_simple_text(out, &rest, room);
        if (rest.len < len_before)
            continue;
        if (rest.ptr[0] == '\\')
            text_add_char(out, take_escape(&rest));
        else
            add_wide_text(out, &rest, room);
    }
    buf_set_len(out, start + text_cut(str_skip(buf_str(out), start), max_bytes).len);
}

static void add_escape(struct buf *out, unsigned char c)
{
    static const char plain[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    const char *found = memchr(plain, c, sizeof(plain) - 1);
    if (found)
        buf_add(out, (char[]){'\\', letters[found - plain]}, 2);
    else
        buf_printf(out, "\\u%04x", c);
}

static bool needs_escape(unsigned char c)
{
    return c < 0x20 || c == '"' || c == '\\';
}

/* The length of the start of `text` that reads the same as text and within a JSON string. */
static size_t verbatim_length(struct str text)
{
    size_t at = 0;
    for (; text.len - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        const char *block = text.ptr + at;
        uint32_t others =
            block_outside(block, ' ') | block_equal(block, '"') | block_equal(block, '\\');
        if (others)
            return at + block_first(others);
    }
    while (at < text.len && (unsigned char)text.ptr[at] < 0x80 &&
           !needs_escape((unsigned char)text.ptr[at]))
        at++;
    return at;
}

void json_add_string(struct buf *out, struct str text)
{
    buf_add_char(out, '"');
    for (;;) {
        size_t len = verbatim_length(text);
        buf_add(out, text.ptr, len);
        if (len == text.len)
            break;
        text = str_skip(text, len);
        for (len = 0; len < text.len && (unsigned char)text.ptr[len] >= 0x80;)
            len++;
        if (len > 0)
            text_add_repaired(out, str_head(text, len));
        else
            add_escape(out, (unsigned char)text.ptr[len++]);
        text = str_skip(text, len);
    }
    buf_add_char(out, '"');
}

static void add_compact(struct buf *out, struct span value, size_t max_string, struct buf *scratch)
{
    enum span_type type = span_type(value);
    struct str raw = span_raw(value);
    if (raw.len > max_string || verbatim_length(raw) < raw.len) {
        buf_clear(scratch);
        span_add_text(scratch, value, max_string);
        json_add_string(out, buf_str(scratch));
        return;
    }
    if (type != SPAN_OBJECT && type != SPAN_ARRAY) {
        buf_add_str(out, span_source(value));
        return;
    }
    /* An object's names and values come alternately, like the elements of an array. */
    struct span_cursor cursor = type == SPAN_OBJECT ? span_members(value) : span_elements(value);
    struct span item;
    buf_add_char(out, value.ptr[0]);
    for (size_t i = 0; span_next_element(&cursor, &item); i++) {
        bool is_name = type == SPAN_OBJECT && i % 2 == 0;
        if (i > 0)
            buf_add_char(out, type == SPAN_OBJECT && !is_name ? ':' : ',');
        add_compact(out, item, is_name ? SIZE_MAX : max_string, scratch);
    }
    buf_add_char(out, value.ptr[value.len - 1]);
}

void span_add_compact(struct buf *out, struct span value, size_t max_string_bytes)
{
    struct buf scratch = BUF_INIT;
    add_compact(out, value, max_string_bytes, &scratch);
    buf_release(&scratch);
}

int64_t span_int_or(struct span value, int64_t fallback)
{
    int64_t number;
    return span_int(value, &number) ? number : fallback;
}

struct str span_text(struct arena *arena, struct span value)
{
    struct str raw = span_raw(value);
    if (verbatim_length(raw) == raw.len)
        return arena_copy(arena, raw);
    struct buf text = BUF_INIT;
    span_add_text(&text, value, SIZE_MAX);
    return arena_take(arena, &text);
}

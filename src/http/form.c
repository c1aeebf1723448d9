#include "tma1/http/form.h"

#include "tma1/base/block.h"

#include <limits.h>
#include <string.h>

enum {
    ESCAPED_IN_NAME = 1,
    ESCAPED_IN_VALUE = 2,
    ESCAPED_ANYWHERE = ESCAPED_IN_NAME | ESCAPED_IN_VALUE,
};

/* NUL is escaped so that a form is a C string, and '#' so that it can end a URL. */
static const unsigned char escaped[UCHAR_MAX + 1] = {
    ['\0'] = ESCAPED_ANYWHERE, ['#'] = ESCAPED_ANYWHERE, ['%'] = ESCAPED_ANYWHERE,
    ['&'] = ESCAPED_ANYWHERE,  ['+'] = ESCAPED_ANYWHERE, ['='] = ESCAPED_IN_NAME,
};

static int hex_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    if (c >= 'A' && c <= 'F')
        return c - 'A' + 10;
    return -1;
}

/* Returns the end of the copy. */
static char *copy_with_spaces(char *out, struct str run)
{
    char *end = out + run.len;
    memcpy(out, run.ptr, run.len);
    while ((out = memchr(out, '+', (size_t)(end - out))))
        *out++ = ' ';
    return end;
}

/* A '%' that starts no escape stands for itself. */
static void decode(struct buf *decoded, struct str text)
{
    buf_clear(decoded);
    char *start = buf_reserve(decoded, text.len);
    char *out = start;
    while (text.len > 0) {
        const char *percent = memchr(text.ptr, '%', text.len);
        size_t run = percent ? (size_t)(percent - text.ptr) : text.len;
        out = copy_with_spaces(out, str_head(text, run));
        if (!percent)
            break;
        text = str_skip(text, run + 1);
        if (text.len >= 2 && hex_value(text.ptr[0]) >= 0 && hex_value(text.ptr[1]) >= 0) {
            *out++ = (char)(hex_value(text.ptr[0]) * 16 + hex_value(text.ptr[1]));
            text = str_skip(text, 2);
        } else {
            *out++ = '%';
        }
    }
    buf_set_len(decoded, (size_t)(out - start));
}

size_t form_get(struct str form, const char *name, struct buf *value)
{
    struct buf decoded_name = BUF_INIT;
    struct str field;
    size_t count = 0;
    buf_clear(value);
    while (str_split(&form, '&', &field)) {
        struct str field_name;
        if (!str_split(&field, '=', &field_name))
            continue;
        decode(&decoded_name, field_name);
        if (!str_is(buf_str(&decoded_name), name))
            continue;
        if (count == 0)
            decode(value, field);
        count++;
    }
    buf_release(&decoded_name);
    return count;
}

/* The length of the start of `text` that needs no escape. */
static size_t plain_length(struct str text, unsigned place)
{
    size_t len = 0;
    for (; place == ESCAPED_IN_VALUE && text.len - len >= BLOCK_BYTES; len += BLOCK_BYTES) {
        const char *block = text.ptr + len;
        if (block_equal(block, '\0') | block_between(block, '#', '&') | block_equal(block, '+'))
            break;
    }
    while (len < text.len && !(escaped[(unsigned char)text.ptr[len]] & place))
        len++;
    return len;
}

static void encode(struct buf *form, struct str text, unsigned place)
{
    static const char digits[] = "0123456789ABCDEF";
    buf_reserve(form, text.len + text.len / 16); /* with room for the usual escapes */
    while (text.len > 0) {
        size_t run = plain_length(text, place);
        buf_add(form, text.ptr, run);
        if (run < text.len) {
            unsigned char byte = (unsigned char)text.ptr[run];
            const char escape[] = {'%', digits[byte / 16], digits[byte % 16]};
            buf_add(form, escape, sizeof(escape));
        }
        text = str_skip(text, run + 1);
    }
}

void form_add(struct buf *form, const char *name, struct str value)
{
    if (form->len > 0)
        buf_add_char(form, '&');
    encode(form, str_of(name), ESCAPED_IN_NAME);
    buf_add_char(form, '=');
    encode(form, value, ESCAPED_IN_VALUE);
}

int64_t form_int(struct str form, const char *name, int64_t fallback, int64_t least, int64_t most)
{
    struct buf text = BUF_INIT;
    form_get(form, name, &text);
    int64_t number;
    bool fits = str_to_int(buf_str(&text), &number) && number >= least && number <= most;
    buf_release(&text);
    return fits ? number : fallback;
}

struct str form_text(struct arena *arena, struct str form, const char *name)
{
    struct buf text = BUF_INIT;
    form_get(form, name, &text);
    return arena_take(arena, &text);
}

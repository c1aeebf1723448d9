#include "lines.h"

#include "tma1/base/hash.h"

#include <ctype.h>
#include <string.h>

#define BINARY_PROBE_BYTES 8000

struct line_key line_key_of(struct str line, struct buf *scratch)
{
    line = str_skip_bom(line);
    buf_clear(scratch);
    char *kept = buf_reserve(scratch, line.len);
    size_t len = 0;
    uint32_t letters = 0;
    bool after_space = false;
    for (size_t i = 0; i < line.len; i++) {
        unsigned char c = (unsigned char)line.ptr[i];
        bool is_space = c == ' ' || c == '\t' || c == '\r';
        if (!is_space) {
            if (after_space && len > 0)
                kept[len++] = ' ';
            kept[len++] = (char)c;
            letters += c >= 0xC0 || (c < 0x80 && isalnum(c));
        }
        after_space = is_space;
    }
    return (struct line_key){hash_bytes((struct str){kept, len}), letters};
}

struct keyed_lines keyed_lines_of(struct str text)
{
    struct keyed_lines lines = {0};
    struct buf scratch = BUF_INIT;
    size_t capacity = 0;
    struct str line;
    while (str_split(&text, '\n', &line)) {
        lines.items = xgrow(lines.items, &capacity, lines.count + 1, sizeof(*lines.items));
        lines.items[lines.count++] = line_key_of(line, &scratch);
    }
    buf_release(&scratch);
    return lines;
}

bool content_is_binary(struct str content)
{
    content = str_head(content, BINARY_PROBE_BYTES);
    return content.len > 0 && memchr(content.ptr, '\0', content.len);
}

bool content_is_too_large(struct str content)
{
    size_t count = 0;
    struct str rest = content, line;
    while (content.len <= BLAME_FILE_MAX && str_split(&rest, '\n', &line))
        count++;
    return content.len > BLAME_FILE_MAX || count > BLAME_LINES_MAX;
}

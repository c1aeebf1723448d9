#include "lines.h"

#include <string.h>

size_t lines_first(struct str text)
{
    return text.len - str_skip_bom(text).len;
}

const char *lines_ending(struct str text)
{
    return str_ends(str_head(text, lines_next(text, 0)), "\r\n") ? "\r\n" : "\n";
}

size_t lines_start(struct str text, size_t offset)
{
    size_t first = lines_first(text);
    while (offset > first && text.ptr[offset - 1] != '\n')
        offset--;
    return offset;
}

size_t lines_next(struct str text, size_t offset)
{
    const char *end = offset < text.len ? memchr(text.ptr + offset, '\n', text.len - offset) : NULL;
    return end ? (size_t)(end - text.ptr) + 1 : text.len;
}

/* What is hard to see in an editor, or comes with text that was pasted. */
static const char *oddity_at(struct str rest)
{
    static const char *const oddities[][2] = {
        {"\r\n", ""},
        {"\r", " (at a line that ends in CR alone)"},
        {"\xC2\xA0", " (at a no-break space)"},
        {"\xE2\x80\x9C", " (at a curly quote)"},
        {"```", " (at a Markdown fence)"},
        {"NaN", " (at NaN)"},
        {"Infinity", " (at Infinity)"},
    };
    for (size_t i = 0; i < COUNT_OF(oddities); i++) {
        if (str_starts(rest, oddities[i][0]))
            return oddities[i][1];
    }
    return "";
}

int lines_error(struct str text, size_t offset, const char *problem, struct error *err)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && i + 1 < text.len; i++)
        line += text.ptr[i] == '\n';
    return error_set(err, "line %zu: %s%s", line, problem, oddity_at(str_skip(text, offset)));
}

int lines_check(struct str text, struct error *err)
{
    if (str_starts(text, "\xFF\xFE") || str_starts(text, "\xFE\xFF"))
        return lines_error(text, 0, "the text is UTF-16; save it as UTF-8", err);
    const char *zero = text.len > 0 ? memchr(text.ptr, '\0', text.len) : NULL;
    if (zero)
        return lines_error(text, (size_t)(zero - text.ptr), "a NUL byte; save it as UTF-8", err);
    return 0;
}

void lines_splice(struct buf *text, size_t start, size_t end, struct str with)
{
    const char *ending = lines_ending(buf_str(text));
    struct buf out = BUF_INIT;
    buf_add_str(&out, str_head(buf_str(text), start));
    for (size_t i = 0; i < with.len; i++) {
        if (with.ptr[i] == '\n' && (i == 0 || with.ptr[i - 1] != '\r'))
            buf_add_cstr(&out, ending);
        else
            buf_add_char(&out, with.ptr[i]);
    }
    buf_add_str(&out, str_skip(buf_str(text), end));
    buf_release(text);
    *text = out;
}

void lines_insert(struct buf *text, size_t offset, struct str lines)
{
    if (lines_start(buf_str(text), offset) != offset) {
        lines_splice(text, offset, offset, STR("\n"));
        offset = text->len;
    }
    lines_splice(text, offset, offset, lines);
}

void lines_append_block(struct buf *text, struct str lines)
{
    if (text->len > lines_first(buf_str(text)))
        lines_insert(text, text->len, STR("\n"));
    lines_insert(text, text->len, lines);
}

void lines_cut_block(struct buf *text, size_t start, size_t end)
{
    struct str all = buf_str(text);
    if (start > lines_first(all)) {
        size_t previous = lines_start(all, start - 1);
        struct str line = str_skip(str_head(all, start), previous);
        if (str_is(line, "\n") || str_is(line, "\r\n"))
            start = previous;
    }
    lines_splice(text, start, end, STR_EMPTY);
}

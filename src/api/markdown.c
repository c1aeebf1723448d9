#include "markdown.h"

#include <string.h>

#define FENCE_MIN 3

static size_t run_of(struct str text, char c)
{
    size_t len = 0;
    while (len < text.len && text.ptr[len] == c)
        len++;
    return len;
}

static size_t most_backticks(struct str text)
{
    size_t most = 0;
    while (text.len > 0) {
        size_t run = run_of(text, '`');
        most = run > most ? run : most;
        text = str_skip(text, run + 1);
    }
    return most;
}

void markdown_add_plain(struct buf *out, struct str line)
{
    static const char special[] = "\\`*_[]<>#|~&";
    for (size_t i = 0; i < line.len; i++) {
        if (memchr(special, line.ptr[i], sizeof(special) - 1))
            buf_add_char(out, '\\');
        buf_add_char(out, line.ptr[i]);
    }
}

void markdown_add_code(struct buf *out, struct str line)
{
    size_t within = most_backticks(line);
    const char *padding = within > 0 ? " " : "";
    buf_add_repeated(out, '`', within + 1);
    buf_printf(out, "%s%.*s%s", padding, STR_ARG(line), padding);
    buf_add_repeated(out, '`', within + 1);
}

void markdown_add_block(struct buf *out, const char *language, struct str text)
{
    size_t within = most_backticks(text);
    size_t fence = within < FENCE_MIN ? FENCE_MIN : within + 1;
    buf_add_repeated(out, '`', fence);
    buf_printf(out, "%s\n%.*s%s", language, STR_ARG(text), str_ends(text, "\n") ? "" : "\n");
    buf_add_repeated(out, '`', fence);
    buf_add_char(out, '\n');
}

/* The length of the code span that `text` begins with, or 0. A table would split one at a bar. */
static size_t code_span_length(struct str text)
{
    size_t opening = run_of(text, '`');
    for (size_t at = opening; opening > 0 && at < text.len && text.ptr[at] != '|';) {
        size_t run = run_of(str_skip(text, at), '`');
        if (run == opening)
            return at + run;
        at += run > 0 ? run : 1;
    }
    return 0;
}

static void add_prose_line(struct buf *out, struct str line)
{
    /* A reader may take a backtick in a link's target or a bare address for part of it. */
    bool trusts_code =
        !str_contains(line, "](") && !str_contains(line, "://") && !str_contains(line, "www.");
    bool has_markup = str_contains(line, "<") || str_contains(line, "![");
    if (!has_markup && !str_contains(line, "`")) {
        buf_add_str(out, line);
        return;
    }
    while (line.len > 0) {
        size_t len = trusts_code || !has_markup ? code_span_length(line) : 0;
        if (len == 0) {
            len = line.ptr[0] == '\\' ? 2 : 1;
            if (line.ptr[0] == '<' || line.ptr[0] == '`' || str_starts(line, "!["))
                buf_add_char(out, '\\');
        }
        buf_add_str(out, str_head(line, len));
        line = str_skip(line, len);
    }
}

/* The fence that a line opens, or "". */
static struct str fence_of(struct str line)
{
    size_t ticks = run_of(line, '`'), tildes = run_of(line, '~');
    if (ticks >= FENCE_MIN && !str_contains(str_skip(line, ticks), "`"))
        return str_head(line, ticks);
    return str_head(line, tildes >= FENCE_MIN ? tildes : 0);
}

/* Fences are moved to the margin, where every reader agrees on what is code. */
void markdown_add_prose(struct buf *out, struct str text)
{
    struct str line, fence = STR_EMPTY;
    size_t indent = 0;
    while (str_split(&text, '\n', &line)) {
        struct str trimmed = str_trim(line);
        size_t spaces = run_of(line, ' ');
        if (fence.len == 0) {
            fence = fence_of(trimmed);
            indent = spaces;
            if (fence.len > 0)
                buf_add_str(out, trimmed);
            else
                add_prose_line(out, line);
        } else if (trimmed.len >= fence.len && run_of(trimmed, fence.ptr[0]) == trimmed.len) {
            buf_add_str(out, trimmed);
            fence = STR_EMPTY;
        } else {
            buf_add_str(out, str_skip(line, spaces < indent ? spaces : indent));
        }
        buf_add_char(out, '\n');
    }
    if (fence.len > 0)
        buf_printf(out, "%.*s\n", STR_ARG(fence));
}

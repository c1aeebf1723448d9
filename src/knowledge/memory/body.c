/* What is read out of an item's body. */
#include "markdown.h"

#include "tma1/base/text.h"

#include <string.h>

#define STAGE_LINES 6
#define LINK_MAX_BYTES 230

static struct str keep(struct arena *arena, struct buf *text, struct str part)
{
    struct str kept = arena_copy(arena, part);
    buf_release(text);
    return kept;
}

struct str body_tidy(struct arena *arena, struct str text)
{
    struct buf out = BUF_INIT;
    size_t end = 0;
    for (size_t i = 0; i < text.len; i++) {
        bool is_pair = text.ptr[i] == '\r' && i + 1 < text.len && text.ptr[i + 1] == '\n';
        char c = (char)(text.ptr[i] == '\r' ? '\n' : text.ptr[i]);
        if (c == '\n' && end == 0)
            buf_clear(&out);
        else if (!is_pair)
            buf_add_char(&out, c);
        if (c != '\n' && c != ' ' && c != '\t')
            end = out.len;
    }
    return keep(arena, &out, str_head(buf_str(&out), end));
}

struct str one_line(struct arena *arena, struct str text)
{
    struct buf out = BUF_INIT;
    for (size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] > ' ' && text.ptr[i] != '\x7F')
            buf_add_char(&out, text.ptr[i]);
        else if (!str_ends(buf_str(&out), " "))
            buf_add_char(&out, ' ');
    }
    return keep(arena, &out, str_trim(buf_str(&out)));
}

static struct str skip_marks(struct str text, const char *marks)
{
    while (text.len > 0 && strchr(marks, text.ptr[0]))
        text = str_skip(text, 1);
    return text;
}

struct str body_opening(struct arena *arena, struct str body)
{
    for (struct str line; str_split(&body, '\n', &line);) {
        if (skip_marks(line, "#-=*`> \t").len > 0)
            return one_line(arena, text_head(skip_marks(line, "# \t"), DESCRIPTION_MAX_CHARS));
    }
    return STR_EMPTY;
}

bool body_next_link(struct str *rest, struct str *name)
{
    while (str_after(*rest, "[[", rest)) {
        struct str inside = str_head(*rest, LINK_MAX_BYTES), after;
        if (!str_after(inside, "]]", &after))
            continue;
        inside.len -= after.len + 2;
        /* What follows a bar is the link's label. */
        if (!str_contains(inside, "\n") && !str_contains(inside, "[") &&
            str_split(&inside, '|', name) && (*name = str_trim(*name)).len > 0)
            return true;
    }
    return false;
}

/* "Status: open", also in bold or in a list, and with a remark after the value. */
static struct str stage_field(struct str body, const char *label, const char *const choices[])
{
    struct str line, name;
    for (int i = 0; i < STAGE_LINES && str_split(&body, '\n', &line); i++) {
        line = skip_marks(line, "*-_ \t");
        if (!str_split(&line, ':', &name) || !str_is_nocase(str_head(name, strlen(label)), label))
            continue;
        line = skip_marks(line, "*_` \t");
        for (const char *const *choice = choices; *choice; choice++) {
            size_t len = strlen(*choice);
            bool ends_there = line.len <= len || strchr("*_` \t.,;(", line.ptr[len]);
            if (ends_there && str_is_nocase(str_head(line, len), *choice))
                return str_of(*choice);
        }
    }
    return STR_EMPTY;
}

struct str stage_status(struct str body)
{
    static const char *const choices[] = {"open", "in_progress", "blocked", "done", NULL};
    return stage_field(body, "status", choices);
}

struct str stage_gate(struct str body)
{
    static const char *const choices[] = {"human", "ai", NULL};
    return stage_field(body, "gate", choices);
}

/* One line about a tool call. */
#include "parts.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <stdio.h>

#define LINE_MAX_BYTES 240

struct str story_line(struct arena *arena, struct str text)
{
    text = str_trim(text);
    struct str head = text_cut(text, LINE_MAX_BYTES);
    struct buf line = BUF_INIT;
    for (size_t i = 0; i < head.len; i++) {
        if ((unsigned char)head.ptr[i] > ' ')
            buf_add_char(&line, head.ptr[i]);
        else if (!str_ends(buf_str(&line), " "))
            buf_add_char(&line, ' ');
    }
    if (head.len < text.len)
        buf_add_cstr(&line, "…");
    return arena_take(arena, &line);
}

/* Finds a string member in compact JSON that may be cut anywhere. */
static struct str member_of(struct arena *arena, struct str json, const char *name)
{
    char opening[32];
    struct str rest;
    (void)snprintf(opening, sizeof(opening), "\"%s\":\"", name);
    if (!str_after(json, opening, &rest))
        return STR_EMPTY;
    size_t len = 0;
    while (len < rest.len && rest.ptr[len] != '"') {
        size_t width = rest.ptr[len] == '\\' ? 2 : 1;
        if (len + width > rest.len)
            break;
        len += width;
    }
    struct str quoted = arena_printf(arena, "\"%.*s\"", (int)len, rest.ptr);
    return span_text(arena, (struct span){quoted.ptr, quoted.len});
}

static struct str gist_of(struct arena *arena, struct str input)
{
    static const char *const telling[] = {
        "pattern", "query",   "url",     "description", "task_name", "skill",     "subject",
        "prompt",  "message", "command", "question",    "content",   "file_path", "path",
    };
    for (size_t i = 0; i < COUNT_OF(telling) && str_starts(input, "{"); i++) {
        struct str value = member_of(arena, input, telling[i]);
        if (value.len > 0)
            return value;
    }
    return str_is(input, "{}") ? STR_EMPTY : input;
}

static struct str list_files(struct arena *arena, struct span files, struct str cwd)
{
    struct buf list = BUF_INIT;
    struct span file;
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &file);) {
        struct str path = span_text(arena, file);
        if (cwd.len > 1 && path.len > cwd.len + 1 && path_within(path, cwd))
            path = str_skip(path, cwd.len + 1);
        buf_printf(&list, "%s%s", list.len > 0 ? ", " : "", path.ptr);
    }
    return arena_take(arena, &list);
}

struct str story_summary(struct arena *arena, const struct step_tool *tool, struct str cwd)
{
    struct str text = tool->command;
    if (text.len == 0 && str_is(tool->kind, "search"))
        text = gist_of(arena, tool->input);
    if (text.len == 0)
        text = list_files(arena, tool->files, cwd);
    if (text.len == 0)
        text = gist_of(arena, tool->input);
    return story_line(arena, text);
}

/* Values as editors write them: JSON within JSON, times and URIs. */
#include "chat.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/text.h"
#include "tma1/http/form.h"

#define MEMBER_NAME_SIZE 64
/* As milliseconds this is in 1973, and as seconds in 5138. */
#define SECONDS_MAX INT64_C(100000000000)

static struct span value_at(struct span value, struct str path)
{
    char name[MEMBER_NAME_SIZE];
    for (struct str step; str_split(&path, '.', &step);) {
        str_copy(name, sizeof(name), step);
        value = span_get(value, name);
    }
    return value;
}

struct span chat_get(struct span object, const char *path)
{
    return value_at(object, str_of(path));
}

struct span chat_first(struct span object, const char *paths)
{
    struct str path;
    for (struct str rest = str_of(paths); str_split(&rest, ' ', &path);) {
        struct span value = value_at(object, path);
        if (span_given(value) && !span_is(value, ""))
            return value;
    }
    return (struct span){0};
}

static void index_value(struct records *out, struct map *index, struct span id, struct span value)
{
    if (map_get(index, span_raw(id)))
        return;
    struct span *kept = arena_alloc(&out->arena, sizeof(*kept));
    *kept = value;
    map_put(index, span_raw(id), kept);
}

struct map chat_index(struct records *out, struct span container, const char *id_member)
{
    struct map index = {0};
    struct span name, value;
    for (struct span_cursor at = span_members(container); span_next_member(&at, &name, &value);)
        index_value(out, &index, name, value);
    struct span_cursor elements = span_elements(container);
    while (id_member && span_next_element(&elements, &value))
        index_value(out, &index, span_get(value, id_member), value);
    return index;
}

struct span chat_find(const struct map *index, struct str id)
{
    const struct span *found = map_get(index, id);
    return found ? *found : (struct span){0};
}

struct span chat_unquote(struct records *out, struct span value)
{
    struct span inner;
    bool holds_json = span_type(value) == SPAN_STRING &&
                      span_parse(span_text(&out->arena, value), &inner, NULL) == 0;
    return holds_json ? inner : value;
}

struct span chat_quote(struct records *out, struct str text)
{
    struct buf quoted = BUF_INIT;
    json_add_string(&quoted, text);
    struct str kept = arena_take(&out->arena, &quoted);
    return (struct span){kept.ptr, kept.len};
}

struct str chat_text(struct records *out, struct span content)
{
    struct buf text = BUF_INIT;
    add_content_text(&text, content, DATABASE_VALUE_MAX);
    return arena_take(&out->arena, &text);
}

bool chat_time(struct str stamp, int64_t *ms)
{
    if (str_starts(stamp, "\"") && stamp.len >= 2)
        stamp = (struct str){stamp.ptr + 1, stamp.len - 2};
    int64_t parsed;
    if (clock_parse(stamp, &parsed))
        return time_of_number(parsed, ms);
    double number;
    if (!str_to_double(stamp, &number) || number <= 0 || number > 1e15)
        return false;
    return time_of_number((int64_t)(number < (double)SECONDS_MAX ? number * 1000 : number), ms);
}

struct str chat_uri_path(struct records *out, struct str uri)
{
    struct buf field = BUF_INIT, path = BUF_INIT;
    struct str rest;
    if (!str_starts(uri, "/") && str_after(uri, "://", &rest)) {
        while (rest.len > 0 && rest.ptr[0] != '/')
            rest = str_skip(rest, 1);
        /* A form is decoded as a URI is, but for these two characters. */
        buf_add_cstr(&field, "path=");
        for (size_t i = 0; i < rest.len && i < 3 * PATH_MAX_BYTES; i++) {
            if (rest.ptr[i] == '+' || rest.ptr[i] == '&')
                buf_printf(&field, "%%%02X", (unsigned)rest.ptr[i]);
            else
                buf_add_char(&field, rest.ptr[i]);
        }
        uri = form_text(&out->arena, buf_str(&field), "path");
    }
    if (uri.len > 1 && str_ends(uri, "/"))
        uri.len--;
    text_add_repaired(&path, text_cut(uri, PATH_MAX_BYTES));
    buf_release(&field);
    return text_cut(arena_take(&out->arena, &path), PATH_MAX_BYTES);
}

struct str chat_path(struct records *out, struct span uri)
{
    if (span_type(uri) == SPAN_OBJECT)
        uri = chat_first(uri, "path fsPath external");
    return chat_uri_path(out, records_name(out, uri, 3 * PATH_MAX_BYTES));
}

struct str chat_workspace(const struct transcript *file, const char *relative, struct records *out)
{
    struct span json = {0};
    (void)span_parse(read_beside(file, relative, out), &json, NULL);
    /* A workspace of several folders stands for the folder that it was saved in. */
    struct str saved = chat_path(out, span_get(json, "workspace"));
    if (str_ends(saved, ".code-workspace"))
        return path_parent(saved);
    return chat_path(out, span_get(json, "folder"));
}

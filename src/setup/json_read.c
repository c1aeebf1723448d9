#include "json_read.h"

#include "lines.h"

#include <ctype.h>
#include <string.h>

static bool is_escape(struct str rest)
{
    if (!str_starts(rest, "u"))
        return rest.len > 0 && strchr("\"\\/bfnrt", rest.ptr[0]);
    for (size_t i = 1; i <= 4; i++) {
        if (i >= rest.len || !isxdigit((unsigned char)rest.ptr[i]))
            return false;
    }
    return true;
}

/* Moves `*at` to the closing quote. The span scanner forgives what is refused here, but an agent
 * does not. */
static int check_string(struct str text, size_t *at, struct error *err)
{
    for (++*at; *at < text.len && text.ptr[*at] != '"'; ++*at) {
        if (text.ptr[*at] == '\n' || text.ptr[*at] == '\r')
            return lines_error(text, *at, "a string is not closed", err);
        if ((unsigned char)text.ptr[*at] < ' ')
            return lines_error(text, *at, "a control character in a string", err);
        if (text.ptr[*at] == '\\' && !is_escape(str_skip(text, ++*at)))
            return lines_error(text, *at - 1, "an unknown escape in a string", err);
    }
    return 0;
}

/* Overwrites the comment at `*at`, and moves to its last byte. */
static int blank_comment(struct document *doc, size_t *at, struct error *err)
{
    struct str text = buf_str(&doc->text), after;
    if (doc->syntax != SYNTAX_JSON_WITH_COMMENTS)
        return lines_error(text, *at, "a comment, which this file may not have", err);
    size_t end = lines_next(text, *at);
    if (text.ptr[*at + 1] == '*') {
        if (!str_after(str_skip(text, *at + 2), "*/", &after))
            return lines_error(text, *at, "a comment is not closed", err);
        end = text.len - after.len;
    }
    for (size_t i = *at; i < end; i++) {
        if (text.ptr[i] != '\n' && text.ptr[i] != '\r')
            doc->bare.data[i] = ' ';
    }
    *at = end - 1;
    return 0;
}

static int make_bare(struct document *doc, struct error *err)
{
    struct str text = buf_str(&doc->text);
    buf_clear(&doc->bare);
    buf_add_str(&doc->bare, text);
    size_t comma = 0; /* where the last token is, if it is a comma after a value */
    char previous = '[';
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == ' ' || c == '\t' || c == '\r' || c == '\n')
            continue;
        if ((unsigned char)c < ' ')
            return lines_error(text, at, "a control character", err);
        if (c == '/' && (text.ptr[at + 1] == '/' || text.ptr[at + 1] == '*')) {
            if (blank_comment(doc, &at, err) < 0)
                return -1;
            continue;
        }
        if (c == '"' && check_string(text, &at, err) < 0)
            return -1;
        if (comma && (c == '}' || c == ']')) {
            if (doc->syntax != SYNTAX_JSON_WITH_COMMENTS)
                return lines_error(text, comma, "a comma after the last item", err);
            doc->bare.data[comma] = ' ';
        }
        comma = c == ',' && !strchr("[{,:", previous) ? at : 0;
        previous = c;
    }
    return 0;
}

/* Turns the scanner's "invalid JSON: <cause> at byte <n>" into a line and that cause. */
static int locate_error(struct document *doc, struct error *err)
{
    struct str cause = str_of(err->message), number;
    int64_t offset;
    str_after(cause, ": ", &cause);
    if (!str_after(cause, " at byte ", &number) || !str_to_int(number, &offset))
        return -1;
    cause.len -= number.len + strlen(" at byte ");
    struct str text = buf_str(&doc->text);
    return lines_error(text, lines_first(text) + (size_t)offset, arena_copy(&doc->arena, cause).ptr,
                       err);
}

int json_read(struct document *doc, struct error *err)
{
    doc->root = (struct span){0};
    if (make_bare(doc, err) < 0)
        return -1;
    struct str bare = buf_str(&doc->bare);
    if (str_trim(str_skip(bare, lines_first(bare))).len == 0)
        return 0;
    if (span_parse(bare, &doc->root, err) < 0)
        return locate_error(doc, err);
    if (span_type(doc->root) != SPAN_OBJECT)
        return lines_error(bare, (size_t)(doc->root.ptr - bare.ptr), "it is not an object", err);
    return 0;
}

static bool is_named(struct document *doc, struct span name, struct str key)
{
    struct str raw = span_raw(name);
    return str_equal(str_contains(raw, "\\") ? span_text(&doc->arena, name) : raw, key);
}

static struct json_item item_of(const struct document *doc, struct span first, struct span value)
{
    size_t offset = (size_t)(value.ptr - doc->bare.data);
    return (struct json_item){(size_t)(first.ptr - doc->bare.data), offset, offset + value.len};
}

bool json_find_item(struct document *doc, struct span container, const struct str *key,
                    struct json_item *item)
{
    *item = (struct json_item){0};
    struct span name, value;
    for (struct span_cursor at = span_members(container); span_next_member(&at, &name, &value);) {
        if (!key || is_named(doc, name, *key))
            *item = item_of(doc, name, value);
    }
    int64_t wanted = -1;
    if (key && !str_to_int(*key, &wanted))
        return item->end > 0;
    for (struct span_cursor at = span_elements(container); span_next_element(&at, &value);) {
        if (!key || wanted-- == 0)
            *item = item_of(doc, value, value);
    }
    return item->end > 0;
}

struct span json_find_in(struct document *doc, struct span value, const char *path)
{
    struct str keys = str_of(path), key;
    while (str_split(&keys, '.', &key)) {
        struct json_item item;
        if (!json_find_item(doc, value, &key, &item))
            return (struct span){0};
        value = (struct span){doc->bare.data + item.value, item.end - item.value};
    }
    return value;
}

struct span json_find(struct document *doc, const char *path)
{
    return json_find_in(doc, doc->root, path);
}

/* Edits JSON in the layout that the file already has. A new item goes last, and takes the white
 * space of the one before it; cutting an item takes that white space away again. */
#include "json_read.h"
#include "lines.h"

#include <ctype.h>
#include <string.h>

#define BLANK_NOTE "blank"

struct layout {
    bool is_flat;      /* on one line */
    struct str indent; /* of the line on which the value starts */
    struct str step;
    const char *space; /* after a colon, and after a comma on one line */
};

static size_t offset_of(const struct document *doc, struct span value)
{
    return (size_t)(value.ptr - doc->bare.data);
}

static struct str slice(const struct buf *text, size_t start, size_t end)
{
    return str_skip(str_head(buf_str(text), end), start);
}

static size_t back_over_space(const struct buf *text, size_t offset)
{
    while (offset > 0 && isspace((unsigned char)text->data[offset - 1]))
        offset--;
    return offset;
}

static size_t over_space(const struct buf *text, size_t offset)
{
    while (offset < text->len && isspace((unsigned char)text->data[offset]))
        offset++;
    return offset;
}

static struct str indent_at(const struct document *doc, size_t offset)
{
    size_t start = lines_start(buf_str(&doc->text), offset);
    return slice(&doc->text, start, start + strspn(doc->text.data + start, " \t"));
}

static bool starts_line(const struct document *doc, size_t offset)
{
    return str_contains(slice(&doc->bare, back_over_space(&doc->bare, offset), offset), "\n");
}

/* As the root's last member is written. */
static struct layout layout_at(struct document *doc, size_t offset)
{
    struct layout layout = {.indent = indent_at(doc, offset), .step = STR("  "), .space = " "};
    struct json_item last;
    if (!json_find_item(doc, doc->root, NULL, &last))
        return layout;
    layout.is_flat = !starts_line(doc, last.start);
    layout.step = indent_at(doc, last.start);
    layout.space = doc->bare.data[last.value - 1] == ':' ? "" : " ";
    return layout;
}

static void add_break(struct buf *out, const struct layout *layout, size_t depth)
{
    if (layout->is_flat)
        return;
    buf_printf(out, "\n%.*s", STR_ARG(layout->indent));
    for (size_t i = 0; i < depth; i++)
        buf_add_str(out, layout->step);
}

static void add_items(struct buf *out, struct span container, const struct layout *layout,
                      size_t depth);

static void add_value(struct buf *out, struct span value, const struct layout *layout, size_t depth)
{
    enum span_type type = span_type(value);
    if ((type != SPAN_OBJECT && type != SPAN_ARRAY) || value.len == 2) {
        buf_add_str(out, span_source(value));
        return;
    }
    struct layout inner = *layout;
    if (type == SPAN_ARRAY && value.ptr[1] == '"')
        inner.is_flat = true;
    buf_add_char(out, value.ptr[0]);
    add_break(out, &inner, depth + 1);
    add_items(out, value, &inner, depth + 1);
    add_break(out, &inner, depth);
    buf_add_char(out, value.ptr[value.len - 1]);
}

static void add_items(struct buf *out, struct span container, const struct layout *layout,
                      size_t depth)
{
    bool is_object = span_type(container) == SPAN_OBJECT;
    struct span_cursor at = is_object ? span_members(container) : span_elements(container);
    struct span name, value;
    for (size_t count = 0;
         is_object ? span_next_member(&at, &name, &value) : span_next_element(&at, &value);
         count++) {
        if (count > 0) {
            buf_printf(out, ",%s", layout->is_flat ? layout->space : "");
            add_break(out, layout, depth);
        }
        if (is_object)
            buf_printf(out, "%.*s:%s", STR_ARG(span_source(name)), layout->space);
        add_value(out, value, layout, depth);
    }
}

static void splice_and_release(struct document *doc, size_t start, size_t end, struct buf *with)
{
    lines_splice(&doc->text, start, end, buf_str(with));
    buf_release(with);
}

static void replace(struct document *doc, const char *path, struct span value)
{
    struct span old = json_find(doc, path);
    size_t start = offset_of(doc, old);
    struct layout layout = layout_at(doc, start);
    struct buf out = BUF_INIT;
    add_value(&out, value, &layout, 0);
    splice_and_release(doc, start, start + old.len, &out);
}

static size_t close_of(const struct document *doc, struct span container)
{
    return offset_of(doc, container) + container.len - 1;
}

/* Between tokens: moves past the comment at `at` with its line end, or else past one byte. */
static size_t step_over(const struct document *doc, size_t at)
{
    const char *text = doc->text.data;
    if (text[at] != '/')
        return at + 1;
    if (text[at + 1] == '/')
        return lines_next(buf_str(&doc->text), at);
    return (size_t)(strstr(text + at + 2, "*/") - text) + 2;
}

/* Where the comma after an item is, or 0. A trailing one shows only in the text. */
static size_t comma_after(const struct document *doc, size_t end)
{
    size_t next = over_space(&doc->bare, end);
    for (size_t at = end; at <= next; at = step_over(doc, at)) {
        if (doc->text.data[at] == ',')
            return at;
    }
    return 0;
}

static bool follows_line_comment(const struct document *doc, size_t token)
{
    bool found = false;
    for (size_t at = back_over_space(&doc->bare, token); at < token; at = step_over(doc, at)) {
        if (!isspace((unsigned char)doc->text.data[at]))
            found = str_starts(slice(&doc->text, at, token), "//");
    }
    return found;
}

/* Where the last thing before `close` ends, a line comment's final spaces included. */
static size_t content_end(const struct document *doc, size_t close)
{
    size_t end = back_over_space(&doc->text, close);
    size_t line_end = end + strspn(doc->text.data + end, " \t");
    return line_end < close ? line_end : end;
}

static void insert_first(struct document *doc, struct span container, struct span items)
{
    size_t open = offset_of(doc, container), close = close_of(doc, container);
    size_t end = back_over_space(&doc->text, close);
    struct layout layout = layout_at(doc, open);
    if (end > open + 1)
        layout.is_flat = false;
    struct buf out = BUF_INIT;
    add_break(&out, &layout, 1);
    add_items(&out, items, &layout, 1);
    add_break(&out, &layout, 0);
    splice_and_release(doc, end, close, &out);
}

static void insert_last(struct document *doc, struct span container, struct json_item last,
                        struct span items)
{
    size_t close = close_of(doc, container);
    size_t end = content_end(doc, close);
    bool has_comma = comma_after(doc, last.end) > 0;
    struct layout layout = layout_at(doc, last.start);
    layout.is_flat = !starts_line(doc, last.start);
    if (layout.is_flat)
        end = has_comma ? comma_after(doc, last.end) + 1 : last.end;
    struct buf out = BUF_INIT;
    buf_add_cstr(&out, layout.is_flat ? layout.space : "");
    add_break(&out, &layout, 0);
    add_items(&out, items, &layout, 0);
    buf_add_cstr(&out, has_comma ? "," : "");
    splice_and_release(doc, end, end, &out);
    if (!has_comma)
        lines_splice(&doc->text, last.end, last.end, STR(","));
}

static void insert(struct document *doc, const char *parent, struct str keys, struct span value,
                   size_t table_depth)
{
    (void)table_depth;
    if (!doc->root.ptr) {
        receipt_put(doc->receipt, doc->file, BLANK_NOTE, "");
        lines_insert(&doc->text, doc->text.len, STR("{}\n"));
        (void)json_read(doc, &doc->error);
    }
    struct span container = json_find(doc, parent);
    struct json_item last;
    if (json_find_item(doc, container, NULL, &last))
        insert_last(doc, container, last, document_nest(doc, keys, value));
    else
        insert_first(doc, container, document_nest(doc, keys, value));
}

/* Where the white space starts that goes with an item. The end of a line comment must stay, unless
 * the item's own line end follows. */
static size_t cut_start(const struct document *doc, size_t start, size_t end)
{
    bool ends_line = strchr("\r\n", doc->text.data[end + strspn(doc->text.data + end, " \t")]);
    return follows_line_comment(doc, start) && !ends_line ? start : content_end(doc, start);
}

static bool cut(struct document *doc, const char *path)
{
    const char *parent = document_parent(doc, path);
    struct str key = str_of(path + strlen(parent) + (*parent ? 1 : 0));
    struct json_item item;
    json_find_item(doc, json_find(doc, parent), &key, &item);
    size_t comma = comma_after(doc, item.end);
    size_t before = back_over_space(&doc->bare, item.start) - 1;
    bool is_first = doc->bare.data[before] != ',';
    size_t end = comma == item.end ? comma + 1 : item.end;
    size_t start = cut_start(doc, item.start, end);
    if (is_first && comma == item.end && start == item.start)
        end += strspn(doc->text.data + end, " \t");
    if (comma > item.end)
        lines_splice(&doc->text, comma, comma + 1, STR_EMPTY);
    lines_splice(&doc->text, start, end, STR_EMPTY);
    if (!comma && !is_first)
        lines_splice(&doc->text, before, before + 1, STR_EMPTY);
    return true;
}

static bool is_vacant(struct document *doc, const char *path, struct str *padding)
{
    struct span container = json_find(doc, path);
    struct json_item last;
    if (!container.ptr || json_find_item(doc, container, NULL, &last))
        return false;
    size_t close = close_of(doc, container);
    *padding = slice(&doc->text, back_over_space(&doc->text, close), close);
    return true;
}

static bool keep_vacant(struct document *doc, const char *path, const char *padding)
{
    struct span container = json_find(doc, path);
    size_t open = offset_of(doc, container), close = close_of(doc, container);
    size_t end = back_over_space(&doc->text, close);
    bool has_comment = end > open + 1;
    if (!*path && !has_comment && receipt_get(doc->receipt, doc->file, BLANK_NOTE)) {
        size_t after = close + 1 + strspn(doc->text.data + close + 1, "\r");
        lines_splice(&doc->text, open, after + (doc->text.data[after] == '\n'), STR_EMPTY);
    } else if (padding && (!follows_line_comment(doc, close) || strchr(padding, '\n'))) {
        lines_splice(&doc->text, end, close, str_of(padding));
    }
    return padding || has_comment || !*path;
}

const struct syntax_ops json_syntax = {
    json_read, json_find, replace, insert, cut, is_vacant, keep_vacant,
};

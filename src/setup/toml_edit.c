/* Edits TOML. A new pair goes last in the table that holds it, in the form that table has, and a
 * new table goes at the end of the file. */
#include "document.h"
#include "lines.h"

#include <string.h>

static int parse(struct document *doc, struct error *err)
{
    return toml_parse(&doc->toml, buf_str(&doc->text), err);
}

static struct span get(struct document *doc, const char *path)
{
    const struct toml_node *node = toml_node(&doc->toml, path);
    return node ? (struct span){node->json.ptr, node->json.len} : (struct span){0};
}

static bool lies_below(const char *path, const char *table)
{
    size_t len = strlen(table);
    return len == 0 || (strncmp(path, table, len) == 0 && path[len] == '.');
}

static bool is_held_by(const struct toml_item *item, const char *holder)
{
    return item->holder && strcmp(item->holder, holder) == 0;
}

static const struct toml_item *item_at(const struct document *doc, const char *path)
{
    for (size_t i = 0; i < doc->toml.count; i++) {
        if (strcmp(doc->toml.items[i].path, path) == 0)
            return &doc->toml.items[i];
    }
    return NULL;
}

/* The last pair that is written in `holder`, lies below `table` and starts before `limit`. */
static const struct toml_item *last_pair(const struct document *doc, const char *holder,
                                         const char *table, size_t limit)
{
    for (size_t i = doc->toml.count; i > 0; i--) {
        const struct toml_item *item = &doc->toml.items[i - 1];
        if (item->start < limit && is_held_by(item, holder) && lies_below(item->path, table))
            return item;
    }
    return NULL;
}

static bool is_inline(const struct document *doc, const char *path)
{
    const struct toml_node *node = toml_node(&doc->toml, path);
    return node && node->kind == TOML_INLINE;
}

/* Our keys are all bare, and our strings use only escapes that TOML has too. */
static void add_value(struct buf *out, struct span value);

static void add_pairs(struct buf *out, struct span object, const char *prefix, const char *between)
{
    struct span name, value;
    const char *separator = "";
    for (struct span_cursor at = span_members(object); span_next_member(&at, &name, &value);) {
        buf_printf(out, "%s%s%.*s = ", separator, prefix, STR_ARG(span_raw(name)));
        add_value(out, value);
        separator = between;
    }
}

static void add_value(struct buf *out, struct span value)
{
    if (span_type(value) == SPAN_OBJECT) {
        buf_add_cstr(out, "{ ");
        add_pairs(out, value, "", ", ");
        buf_add_cstr(out, " }");
    } else {
        buf_add_str(out, span_source(value));
    }
}

static void replace(struct document *doc, const char *path, struct span value)
{
    const struct toml_item *item = item_at(doc, path);
    if (!item || !item->holder) {
        doc->failed = true;
        error_set(&doc->error, "'%s' is a table, where a value belongs", path);
        return;
    }
    struct buf out = BUF_INIT;
    add_value(&out, value);
    lines_splice(&doc->text, item->value, item->end, buf_str(&out));
    buf_release(&out);
}

static void append_table(struct document *doc, const char *path, struct span members)
{
    struct buf out = BUF_INIT;
    buf_printf(&out, "[%s]\n", path);
    add_pairs(&out, members, "", "\n");
    buf_add_char(&out, '\n');
    lines_append_block(&doc->text, buf_str(&out));
    buf_release(&out);
}

/* Adds members to `table`, which is `holder` itself or named by dotted keys in it. */
static void add_members(struct document *doc, const char *holder, const char *table,
                        struct span members)
{
    const char *below = table + strlen(holder);
    const char *prefix = *below ? document_path(doc, "%s.", below + (*below == '.')) : "";
    const struct toml_item *last = last_pair(doc, holder, table, SIZE_MAX);
    const struct toml_item *before = last ? last : item_at(doc, holder);
    struct buf out = BUF_INIT;
    if (is_inline(doc, holder)) {
        size_t offset = last ? last->end : before->value + 1;
        buf_add_cstr(&out, last ? ", " : "");
        add_pairs(&out, members, prefix, ", ");
        lines_splice(&doc->text, offset, offset, buf_str(&out));
    } else {
        struct str text = buf_str(&doc->text);
        add_pairs(&out, members, prefix, "\n");
        buf_add_char(&out, '\n');
        lines_insert(&doc->text, before ? lines_next(text, before->end) : lines_first(text),
                     buf_str(&out));
    }
    buf_release(&out);
}

static void insert(struct document *doc, const char *parent, struct str keys, struct span value,
                   size_t table_depth)
{
    const struct toml_node *node = toml_node(&doc->toml, parent);
    const char *holder = node->kind == TOML_DOTTED ? node->holder : parent;
    size_t depth = *parent ? 1 : 0;
    for (const char *at = parent; *at; at++)
        depth += *at == '.';
    const char *table = parent;
    struct str key;
    while (!is_inline(doc, holder) && depth++ < table_depth && str_split(&keys, '.', &key))
        table = document_path(doc, "%s%s%.*s", table, *table ? "." : "", STR_ARG(key));
    if (table != parent || node->kind == TOML_IMPLIED)
        append_table(doc, table, document_nest(doc, keys, value));
    else
        add_members(doc, holder, parent, document_nest(doc, keys, value));
}

static void cut_inline_pair(struct document *doc, const struct toml_item *item)
{
    const struct toml_item *previous = last_pair(doc, item->holder, item->holder, item->start);
    const char *text = doc->text.data;
    size_t start = item->start, end = item->end;
    size_t comma = end + strspn(text + end, " \t");
    if (previous && strspn(text + previous->end, ", \t\r\n") == start - previous->end)
        start = previous->end;
    else if (text[comma] == ',')
        end = comma + 1 + strspn(text + comma + 1, " \t");
    lines_splice(&doc->text, start, end, STR_EMPTY);
}

static bool is_vacant(struct document *doc, const char *path, struct str *padding)
{
    *padding = STR_EMPTY;
    const struct toml_item *item = item_at(doc, path);
    return item && (!item->holder || is_inline(doc, path)) && !last_pair(doc, path, path, SIZE_MAX);
}

static bool keep_vacant(struct document *doc, const char *path, const char *padding)
{
    (void)doc;
    (void)path;
    return padding != NULL;
}

/* The pair or vacant header at `path`, else the last thing below it. */
static const struct toml_item *next_to_cut(struct document *doc, const char *path)
{
    struct str padding;
    const struct toml_item *item = item_at(doc, path);
    if (item && (item->holder || is_vacant(doc, path, &padding)))
        return item;
    item = NULL;
    for (size_t i = 0; i < doc->toml.count; i++) {
        const struct toml_item *other = &doc->toml.items[i];
        if (lies_below(other->path, path) && (!item || other->start >= item->end))
            item = other;
    }
    return item;
}

static bool cut(struct document *doc, const char *path)
{
    const struct toml_item *item = next_to_cut(doc, path);
    struct str text = buf_str(&doc->text);
    size_t start = lines_start(text, item->start), end = lines_next(text, item->end);
    if (!item->holder)
        lines_cut_block(&doc->text, start, end);
    else if (is_inline(doc, item->holder))
        cut_inline_pair(doc, item);
    else
        lines_splice(&doc->text, start, end, STR_EMPTY);
    return item->holder != NULL;
}

const struct syntax_ops toml_syntax = {parse, get, replace, insert, cut, is_vacant, keep_vacant};

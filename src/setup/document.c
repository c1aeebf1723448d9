#include "document.h"

#include "lines.h"

#include <assert.h>
#include <string.h>

static const struct syntax_ops *ops_of(const struct document *doc)
{
    return doc->syntax == SYNTAX_TOML ? &toml_syntax : &json_syntax;
}

void document_open(struct document *doc, struct str text)
{
    buf_add_str(&doc->text, text);
    doc->failed = lines_check(text, &doc->error) < 0 || ops_of(doc)->parse(doc, &doc->error) < 0;
}

int document_close(struct document *doc, struct buf *text, struct error *err)
{
    if (!doc->failed) {
        buf_clear(text);
        buf_add_str(text, buf_str(&doc->text));
    }
    int rc = doc->failed ? error_set(err, "%s", doc->error.message) : 0;
    document_release(doc);
    return rc;
}

void document_release(struct document *doc)
{
    buf_release(&doc->text);
    buf_release(&doc->bare);
    toml_release(&doc->toml);
    arena_release(&doc->arena);
}

static void parse_again(struct document *doc)
{
    if (!doc->failed && ops_of(doc)->parse(doc, &doc->error) < 0) {
        doc->failed = true;
        error_wrap(&doc->error, "the way it is laid out leaves no valid place for the change");
    }
}

const char *document_path(struct document *doc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *path = arena_vprintf(&doc->arena, format, arguments).ptr;
    va_end(arguments);
    return path;
}

const char *document_parent(struct document *doc, const char *path)
{
    const char *dot = strrchr(path, '.');
    return document_path(doc, "%.*s", dot ? (int)(dot - path) : 0, path);
}

struct span document_get(struct document *doc, const char *path)
{
    return doc->failed ? (struct span){0} : ops_of(doc)->get(doc, path);
}

struct str document_text(struct document *doc, const char *path)
{
    return span_text(&doc->arena, document_get(doc, path));
}

static struct span our_json(struct str json)
{
    struct span value;
    int rc = span_parse(json, &value, NULL);
    assert(rc == 0);
    return value;
}

bool document_has(struct document *doc, const char *path, struct str json)
{
    struct span found = document_get(doc, path);
    if (!found.ptr)
        return false;
    struct buf theirs = BUF_INIT, ours = BUF_INIT;
    span_add_compact(&theirs, found, SIZE_MAX);
    span_add_compact(&ours, our_json(json), SIZE_MAX);
    bool is_same = str_equal(buf_str(&theirs), buf_str(&ours));
    buf_release(&theirs);
    buf_release(&ours);
    return is_same;
}

struct span document_nest(struct document *doc, struct str keys, struct span value)
{
    struct str key;
    if (!str_split(&keys, '.', &key))
        return value;
    struct str inner = span_source(document_nest(doc, keys, value));
    if (str_is(key, "#"))
        return our_json(arena_printf(&doc->arena, "[%.*s]", STR_ARG(inner)));
    return our_json(arena_printf(&doc->arena, "{\"%.*s\":%.*s}", STR_ARG(key), STR_ARG(inner)));
}

static const char *vacancy_key(struct document *doc, const char *path)
{
    return document_path(doc, "empty %s", path);
}

static void insert(struct document *doc, const char *path, struct span value, size_t table_depth)
{
    const char *parent = document_parent(doc, path);
    while (*parent && !document_get(doc, parent).ptr)
        parent = document_parent(doc, parent);
    struct str keys = str_of(path + strlen(parent) + (*parent ? 1 : 0));
    bool needs_array = str_starts(keys, "#");
    if (*parent &&
        span_type(document_get(doc, parent)) != (needs_array ? SPAN_ARRAY : SPAN_OBJECT)) {
        const char *object = doc->syntax == SYNTAX_TOML ? "a table" : "an object";
        doc->failed = true;
        error_set(&doc->error, "'%s' is not %s", parent, needs_array ? "an array" : object);
        return;
    }
    struct str padding;
    if (ops_of(doc)->is_vacant(doc, parent, &padding))
        receipt_put(doc->receipt, doc->file, vacancy_key(doc, parent),
                    arena_copy(&doc->arena, padding).ptr);
    ops_of(doc)->insert(doc, parent, keys, value, table_depth);
}

void document_set(struct document *doc, const char *path, struct str json, size_t table_depth)
{
    if (doc->failed || document_has(doc, path, json))
        return;
    if (document_get(doc, path).ptr)
        ops_of(doc)->replace(doc, path, our_json(json));
    else
        insert(doc, path, our_json(json), table_depth);
    parse_again(doc);
}

static bool cut(struct document *doc, const char *path)
{
    bool may_have_emptied = ops_of(doc)->cut(doc, path);
    parse_again(doc);
    return may_have_emptied && !doc->failed;
}

/* Tidies the container that has lost a member. Returns false when those above it are unaffected. */
static bool prune(struct document *doc, const char *path)
{
    struct str padding;
    if (!document_get(doc, path).ptr)
        return true;
    if (!ops_of(doc)->is_vacant(doc, path, &padding))
        return false;
    const char *noted = receipt_get(doc->receipt, doc->file, vacancy_key(doc, path));
    if (!ops_of(doc)->keep_vacant(doc, path, noted))
        return cut(doc, path);
    parse_again(doc);
    return false;
}

void document_remove(struct document *doc, const char *path)
{
    bool is_element = span_type(document_get(doc, document_parent(doc, path))) == SPAN_ARRAY;
    bool goes_on = false;
    while (document_get(doc, path).ptr) {
        goes_on = cut(doc, path);
        if (is_element)
            break;
    }
    while (goes_on && *path) {
        path = document_parent(doc, path);
        goes_on = prune(doc, path);
    }
}

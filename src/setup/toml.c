#include "toml.h"

#include "lines.h"

#include "tma1/base/json.h"
#include "tma1/base/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 128
#define MAX_PATH_BYTES 8192
#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define REDEFINED "a key or table is defined twice"

struct parser {
    struct toml *toml;
    const char *text;
    const char *at;
    const char *problem;
    size_t depth;
};

static bool fail(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return !problem;
}

static size_t offset(const struct parser *parser)
{
    return (size_t)(parser->at - parser->text);
}

static bool take(struct parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t");
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += found ? strlen(token) : 0;
    return found;
}

/* Takes any comment, and then the end of the line if that is next. */
static bool take_line_end(struct parser *parser)
{
    if (take(parser, "#"))
        parser->at += strcspn(parser->at, "\r\n");
    return take(parser, "\n") || take(parser, "\r\n");
}

static void skip_blank_lines(struct parser *parser)
{
    while (take_line_end(parser))
        continue;
}

void toml_add_key(struct buf *path, struct str key)
{
    buf_add_cstr(path, path->len > 0 ? "." : "");
    buf_add_cstr(path, key.len == 0 ? "%" : "");
    for (size_t i = 0; i < key.len; i++) {
        if (key.ptr[i] == '.' || key.ptr[i] == '%')
            buf_add_cstr(path, key.ptr[i] == '.' ? "%d" : "%%");
        else
            buf_add_char(path, key.ptr[i]);
    }
}

static bool read_key(struct parser *parser, struct buf *path)
{
    parser->at += strspn(parser->at, " \t");
    struct buf key = BUF_INIT;
    size_t bare = strspn(parser->at, BARE_KEY);
    bool is_quoted = *parser->at == '"' || *parser->at == '\'';
    buf_add(&key, parser->at, bare);
    parser->at += bare;
    if (is_quoted && (parser->at[1] != parser->at[0] || parser->at[2] != parser->at[0]))
        fail(parser, toml_read_string(&parser->at, &key));
    else if (bare == 0)
        fail(parser, "expected a key");
    toml_add_key(path, buf_str(&key));
    buf_release(&key);
    return !parser->problem && (path->len <= MAX_PATH_BYTES || fail(parser, "a key is too long"));
}

static struct toml_node *define(struct toml *toml, struct str path, enum toml_kind kind)
{
    struct toml_node *node = arena_alloc(&toml->arena, sizeof(*node));
    *node = (struct toml_node){kind, kind == TOML_TABLES ? STR("[]") : STR("{}")};
    map_put(&toml->nodes, path, node);
    return node;
}

static size_t add_item(struct toml *toml, struct str path, const char *holder, size_t start)
{
    toml->items = xgrow(toml->items, &toml->capacity, toml->count + 1, sizeof(*toml->items));
    toml->items[toml->count] =
        (struct toml_item){arena_copy(&toml->arena, path).ptr, holder, start};
    return toml->count++;
}

static bool read_pair(struct parser *parser, const char *holder);
static bool read_value(struct parser *parser, const char *path, struct buf *json);

static bool read_array(struct parser *parser, const char *path, struct buf *json)
{
    buf_add_char(json, '[');
    for (size_t count = 0;; count++) {
        skip_blank_lines(parser);
        if (take(parser, "]"))
            break;
        buf_add_cstr(json, count > 0 ? "," : "");
        const char *element = arena_printf(&parser->toml->arena, "%s.%%%zu", path, count).ptr;
        if (!read_value(parser, element, json))
            return false;
        skip_blank_lines(parser);
        if (!take(parser, ",") && *parser->at != ']')
            return fail(parser, "expected ',' or ']'");
    }
    buf_add_char(json, ']');
    return true;
}

static bool read_inline_table(struct parser *parser, const char *path, struct buf *json)
{
    buf_add_cstr(json, "{}");
    for (;;) {
        skip_blank_lines(parser);
        if (take(parser, "}"))
            return true;
        if (!read_pair(parser, path))
            return false;
        skip_blank_lines(parser);
        if (!take(parser, ",") && *parser->at != '}')
            return fail(parser, "expected ',' or '}'");
    }
}

static bool read_value(struct parser *parser, const char *path, struct buf *json)
{
    if (++parser->depth > MAX_DEPTH)
        return fail(parser, "values are nested too deeply");
    if (take(parser, "[")) {
        read_array(parser, path, json);
    } else if (take(parser, "{")) {
        read_inline_table(parser, path, json);
    } else if (*parser->at == '"' || *parser->at == '\'') {
        struct buf text = BUF_INIT;
        fail(parser, toml_read_string(&parser->at, &text));
        json_add_string(json, buf_str(&text));
        buf_release(&text);
    } else {
        fail(parser, toml_read_word(&parser->at, json));
    }
    parser->depth--;
    return !parser->problem;
}

/* Reads a pair's keys up to its equals sign, defining the tables that they name. */
static bool read_dotted_keys(struct parser *parser, const char *holder, struct buf *path)
{
    while (read_key(parser, path)) {
        struct toml_node *node = map_get(&parser->toml->nodes, buf_str(path));
        if (!take(parser, "."))
            return (take(parser, "=") || fail(parser, "expected '=' after a key")) &&
                   (!node || fail(parser, REDEFINED));
        if (!node || node->kind == TOML_IMPLIED)
            define(parser->toml, buf_str(path), TOML_DOTTED)->holder = holder;
        else if (node->kind != TOML_DOTTED || strcmp(node->holder, holder) != 0)
            return fail(parser, REDEFINED);
    }
    return false;
}

static bool read_pair(struct parser *parser, const char *holder)
{
    struct toml *toml = parser->toml;
    size_t start = offset(parser);
    struct buf path = BUF_INIT, json = BUF_INIT;
    buf_add_cstr(&path, holder);
    if (read_dotted_keys(parser, holder, &path)) {
        size_t index = add_item(toml, buf_str(&path), holder, start);
        parser->at += strspn(parser->at, " \t");
        toml->items[index].value = offset(parser);
        struct toml_node *node =
            define(toml, buf_str(&path), *parser->at == '{' ? TOML_INLINE : TOML_VALUE);
        read_value(parser, toml->items[index].path, &json);
        toml->items[index].end = offset(parser);
        node->json = arena_copy(&toml->arena, buf_str(&json));
    }
    buf_release(&path);
    buf_release(&json);
    return !parser->problem;
}

/* Reads a header's keys, defining the tables that they name. */
static bool read_header_keys(struct parser *parser, bool is_array, struct buf *path)
{
    while (read_key(parser, path)) {
        struct toml_node *node = map_get(&parser->toml->nodes, buf_str(path));
        bool is_last = !take(parser, ".");
        if (is_last && !is_array) {
            if (node && node->kind != TOML_IMPLIED)
                return fail(parser, REDEFINED);
            define(parser->toml, buf_str(path), TOML_HEADER);
            return true;
        }
        if (!node)
            node = define(parser->toml, buf_str(path), is_last ? TOML_TABLES : TOML_IMPLIED);
        if (node->kind == TOML_INLINE || node->kind == TOML_VALUE ||
            (is_last && node->kind != TOML_TABLES))
            return fail(parser, REDEFINED);
        node->count += is_last;
        if (node->kind == TOML_TABLES)
            buf_printf(path, ".%%%zu", node->count);
        if (is_last)
            return true;
    }
    return false;
}

/* Sets `*table` to its path. */
static bool read_header(struct parser *parser, const char **table)
{
    size_t start = offset(parser);
    bool is_array = take(parser, "[[");
    parser->at += !is_array;
    struct buf path = BUF_INIT;
    if (read_header_keys(parser, is_array, &path) &&
        (take(parser, is_array ? "]]" : "]") || fail(parser, "a header is not closed"))) {
        size_t index = add_item(parser->toml, buf_str(&path), NULL, start);
        parser->toml->items[index].end = offset(parser);
        *table = parser->toml->items[index].path;
    }
    buf_release(&path);
    return !parser->problem;
}

int toml_parse(struct toml *toml, struct str text, struct error *err)
{
    toml_release(toml);
    if (text_clean_length(text) < text.len)
        return lines_error(text, text_clean_length(text), "the text is not UTF-8", err);
    struct parser parser = {toml, text.len > 0 ? text.ptr : ""};
    parser.at = parser.text + lines_first(text);
    define(toml, STR_EMPTY, TOML_HEADER);
    const char *table = "";
    for (skip_blank_lines(&parser); *parser.at; skip_blank_lines(&parser)) {
        if (*parser.at == '[' ? read_header(&parser, &table) : read_pair(&parser, table)) {
            if (!take_line_end(&parser) && *parser.at)
                fail(&parser, "expected the end of the line");
        }
        if (parser.problem)
            return lines_error(text, offset(&parser), parser.problem, err);
    }
    return 0;
}

const struct toml_node *toml_node(const struct toml *toml, const char *path)
{
    return map_get(&toml->nodes, str_of(path));
}

void toml_release(struct toml *toml)
{
    free(toml->items);
    map_release(&toml->nodes, NULL);
    arena_release(&toml->arena);
    *toml = (struct toml){0};
}

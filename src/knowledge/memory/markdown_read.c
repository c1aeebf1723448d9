#include "markdown.h"

#include "tma1/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define FRONT_MAX_BYTES 65536
/* libyaml's time grows with the square of the depth. */
#define BRACKETS_MAX 2000

struct reading {
    struct arena *arena;
    struct item *item;
    bool is_note;
    size_t first_line; /* of the front matter, in the file */
    yaml_document_t document;
    yaml_node_t *hashes;
    struct error *err;
};

static int refuse(const struct reading *reading, const yaml_node_t *node, struct str key,
                  const char *expected)
{
    return error_set_code(reading->err, EINVAL, "line %zu: '%.*s' must be %s",
                          reading->first_line + node->start_mark.line, STR_ARG(key), expected);
}

static yaml_node_t *node_at(struct reading *reading, int index)
{
    return yaml_document_get_node(&reading->document, index);
}

/* Empty for null, and for what is no scalar. */
static struct str scalar_of(const struct reading *reading, const yaml_node_t *node)
{
    static const char *const nulls[] = {"~", "null", "Null", "NULL", NULL};
    if (node->type != YAML_SCALAR_NODE)
        return STR_EMPTY;
    struct str text = {(const char *)node->data.scalar.value, node->data.scalar.length};
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && str_is_any(text, nulls))
        return STR_EMPTY;
    return arena_copy(reading->arena, str_trim(str_head(text, text_clean_length(text))));
}

static int read_time(struct reading *reading, yaml_node_t *node, struct str key, struct str *time)
{
    struct str text = *time;
    if (text.len == CLOCK_DATE_LENGTH)
        text = arena_printf(reading->arena, "%sT00:00:00Z", text.ptr);
    int64_t ms;
    char fixed[CLOCK_TEXT_SIZE];
    if (!clock_parse(text, &ms))
        return refuse(reading, node, key, "a time such as 2026-01-02 or 2026-01-02T03:04:05Z");
    clock_format(ms, fixed);
    *time = arena_copy(reading->arena, str_of(fixed));
    return 0;
}

static int read_switch(struct reading *reading, yaml_node_t *node, struct str key, bool *value)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "1", "", NULL};
    struct str word = scalar_of(reading, node);
    int place = choice_find(str_is(word, "0") ? STR_EMPTY : word, words, "", NULL);
    if (place < 0 || node->type != YAML_SCALAR_NODE)
        return refuse(reading, node, key, "true or false");
    *value = place % 2 == 0;
    return 0;
}

/* A sequence, or one text with commas. */
static int read_list(struct reading *reading, yaml_node_t *node, struct str key,
                     struct text_list *list)
{
    if (node->type == YAML_MAPPING_NODE)
        return refuse(reading, node, key, "a list of texts");
    struct str rest = scalar_of(reading, node);
    for (struct str piece; str_split(&rest, ',', &piece);)
        text_list_add(reading->arena, list, str_trim(piece));
    if (node->type != YAML_SEQUENCE_NODE)
        return 0;
    for (int *at = node->data.sequence.items.start; at < node->data.sequence.items.top; at++) {
        if (node_at(reading, *at)->type != YAML_SCALAR_NODE)
            return refuse(reading, node, key, "a list of texts");
        text_list_add(reading->arena, list, scalar_of(reading, node_at(reading, *at)));
    }
    return 0;
}

static void read_hashes(struct reading *reading)
{
    struct item *item = reading->item;
    struct str *hashes = arena_alloc(reading->arena, (item->files.count + 1) * sizeof(*hashes));
    const yaml_node_t *node = reading->hashes;
    for (size_t i = 0; i < item->files.count; i++) {
        hashes[i] = STR_EMPTY;
        for (yaml_node_pair_t *pair = node ? node->data.mapping.pairs.start : NULL;
             pair && pair < node->data.mapping.pairs.top; pair++) {
            if (str_equal(scalar_of(reading, node_at(reading, pair->key)), item->files.items[i]))
                hashes[i] = scalar_of(reading, node_at(reading, pair->value));
        }
    }
    item->hashes = (struct text_list){hashes, item->files.count};
}

/* Returns 1 for a key that is not ours. */
static int read_key(struct reading *reading, struct str key, yaml_node_t *node)
{
    struct item *item = reading->item;
    const struct {
        const char *key;
        struct str *text;
        bool is_time;
    } texts[] = {
        {"id", &item->id},
        {reading->is_note ? "slug" : "name", &item->name},
        {"project", &item->project},
        {"kind", reading->is_note ? NULL : &item->kind},
        {"title", &item->title},
        {"description", &item->description},
        {"created", &item->created, true},
        {"updated", &item->updated, true},
        {"valid_from", reading->is_note ? NULL : &item->valid_from, true},
        {"invalid_at", reading->is_note ? NULL : &item->invalid_at, true},
        {"superseded_by", reading->is_note ? NULL : &item->superseded_by},
        {"source_session", &item->source_session},
        {"model", &item->model},
        {"source_url", &item->source_url},
        {"commit", &item->commit},
        {"verified", &item->verified, true},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!texts[i].text || !str_is_nocase(key, texts[i].key))
            continue;
        if (node->type != YAML_SCALAR_NODE)
            return refuse(reading, node, key, "a text; put it in quotes");
        *texts[i].text = scalar_of(reading, node);
        bool has_time = texts[i].is_time && texts[i].text->len > 0;
        return has_time ? read_time(reading, node, key, texts[i].text) : 0;
    }
    if (str_is_nocase(key, "favorite"))
        return read_switch(reading, node, key, &item->favorite);
    if (str_is_nocase(key, "tags"))
        return read_list(reading, node, key, &item->tags);
    if (str_is_nocase(key, "files"))
        return read_list(reading, node, key, &item->files);
    if (!str_is(key, "file_hashes"))
        return 1;
    reading->hashes = node->type == YAML_MAPPING_NODE ? node : NULL;
    return 0;
}

/* Takes lines off `*rest` up to the one numbered `end`. Comments are kept even where they are ours.
 */
static void keep_lines(struct buf *others, struct str *rest, size_t *number, size_t end,
                       bool is_ours, size_t indent)
{
    for (struct str line; *number < end && str_split(rest, '\n', &line); ++*number) {
        for (size_t i = 0; i < indent && str_starts(line, " "); i++)
            line = str_skip(line, 1);
        if (!is_ours || str_starts(line, "#"))
            buf_printf(others, "%.*s\n", STR_ARG(line));
    }
}

static int read_keys(struct reading *reading, const yaml_node_t *root, struct str front)
{
    struct buf others = BUF_INIT;
    struct map seen = {0};
    size_t number = 0, indent = root->start_mark.column;
    int rc = 0;
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         rc >= 0 && pair < root->data.mapping.pairs.top; pair++) {
        yaml_node_t *name = node_at(reading, pair->key);
        struct str key = scalar_of(reading, name);
        keep_lines(&others, &front, &number, name->start_mark.line, rc == 0, indent);
        rc = read_key(reading, key, node_at(reading, pair->value));
        if (rc == 0 && map_put(&seen, key, name))
            rc = refuse(reading, name, key, "given only once");
        if (rc > 0 && root->data.mapping.style == YAML_FLOW_MAPPING_STYLE)
            rc = refuse(reading, name, key, "on a line of its own, with no braces round the keys");
    }
    keep_lines(&others, &front, &number, SIZE_MAX, rc == 0, indent);
    reading->item->other_keys = arena_copy(reading->arena, buf_str(&others));
    read_hashes(reading);
    buf_release(&others);
    map_release(&seen, NULL);
    return rc < 0 ? -1 : 0;
}

static size_t count_of_any(struct str text, const char *characters)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += strchr(characters, text.ptr[i]) != NULL;
    return count;
}

static int refuse_syntax(const struct reading *reading, const yaml_parser_t *parser,
                         struct str front)
{
    size_t line = parser->error == YAML_READER_ERROR
                      ? count_of_any(str_head(front, parser->problem_offset), "\n")
                      : parser->problem_mark.line;
    return error_set_code(reading->err, EINVAL,
                          "line %zu: %s; a value with ': ' or a leading sign needs quotes",
                          reading->first_line + line, parser->problem ? parser->problem : "");
}

/* A document ends without complaint at a key that is indented less than its first. */
static int check_end(const struct reading *reading, yaml_parser_t *parser)
{
    yaml_document_t rest;
    size_t line;
    if (yaml_parser_load(parser, &rest)) {
        bool is_empty = !yaml_document_get_root_node(&rest);
        line = rest.start_mark.line;
        yaml_document_delete(&rest);
        if (is_empty)
            return 0;
    } else {
        line = parser->problem_mark.line;
    }
    return error_set_code(reading->err, EINVAL,
                          "line %zu: the keys must all follow each other, indented alike",
                          reading->first_line + line);
}

static int read_front(struct reading *reading, struct str front)
{
    if (front.len > FRONT_MAX_BYTES || count_of_any(front, "[{") > BRACKETS_MAX)
        return error_set_code(reading->err, EINVAL,
                              "the front matter has over 64 KiB or over 2000 brackets");
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        abort();
    yaml_parser_set_input_string(&parser, (const unsigned char *)front.ptr, front.len);
    int rc = 0;
    if (yaml_parser_load(&parser, &reading->document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&reading->document);
        if (root && root->type == YAML_MAPPING_NODE)
            rc = read_keys(reading, root, front);
        else if (root)
            rc = refuse(reading, root, STR("front matter"), "lines of 'key: value'");
        yaml_document_delete(&reading->document);
    } else {
        rc = refuse_syntax(reading, &parser, front);
    }
    if (rc == 0)
        rc = check_end(reading, &parser);
    yaml_parser_delete(&parser);
    return rc;
}

static bool is_fence(struct str line)
{
    return str_starts(line, "---") && str_is(str_trim(line), "---");
}

/* A file with a line above its front matter would lose its kind and description unnoticed. */
static bool has_late_front(struct str rest)
{
    static const char *const keys[] = {"id:", "name:", "kind:", "description:", NULL};
    struct str line;
    while (str_split(&rest, '\n', &line) && !str_starts(line, "```")) {
        if (is_fence(line))
            return str_starts_any(rest, keys);
    }
    return false;
}

int markdown_read(struct arena *arena, struct str text, bool is_note, struct item *item,
                  struct error *err)
{
    *item = (struct item){0};
    size_t clean = text_clean_length(text);
    if (clean < text.len)
        return error_set_code(err, EINVAL, "line %zu is not UTF-8; save the file as UTF-8",
                              count_of_any(str_head(text, clean), "\n") + 1);
    while (str_starts(text, BYTE_ORDER_MARK))
        text = str_skip_bom(text);
    struct str tidy = body_tidy(arena, text), rest = tidy, line;
    if (!str_split(&rest, '\n', &line))
        return error_set_code(err, EINVAL, "the file is empty");
    item->body = tidy;
    if (!is_fence(str_trim(line)) && !is_note && has_late_front(rest))
        return error_set_code(err, EINVAL, "line 1: nothing may stand above the front matter");
    if (!is_fence(str_trim(line)))
        return 0;

    struct str front = rest;
    do {
        if (!str_split(&rest, '\n', &line))
            return error_set_code(err, EINVAL, "the front matter has no closing line '---'");
    } while (!is_fence(line));
    front.len = (size_t)(line.ptr - front.ptr);
    item->body = body_tidy(arena, rest);
    size_t blank_lines =
        count_of_any(str_head(text, (size_t)(str_trim(text).ptr - text.ptr)), "\n");
    struct reading reading = {arena, item, is_note, blank_lines + 2, .err = err};
    return read_front(&reading, front);
}

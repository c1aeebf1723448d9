/* The document is a tree whose nodes stay spans of the log until a change reaches into them. */
#include "vscode.h"

#include <string.h>

#define PATH_STEPS_MAX 64

enum change_kind {
    CHANGE_WHOLE,
    CHANGE_SET,
    CHANGE_PUSH,
    CHANGE_DELETE,
};

struct node {
    struct span name;  /* in an object */
    struct span value; /* absent once deleted; of an open node, only its type counts */
    bool is_open;
    struct node *children;
    size_t count;
    size_t capacity;
};

static struct node *add_child(struct arena *arena, struct node *node, struct span name,
                              struct span value)
{
    if (node->count == node->capacity) {
        node->capacity = 2 * node->capacity + 4;
        struct node *children = arena_alloc(arena, node->capacity * sizeof(*children));
        if (node->count > 0)
            memcpy(children, node->children, node->count * sizeof(*children));
        node->children = children;
    }
    node->children[node->count] = (struct node){name, value};
    return &node->children[node->count++];
}

static void add_elements(struct arena *arena, struct node *node, struct span array)
{
    struct span element;
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &element);)
        add_child(arena, node, (struct span){0}, element);
}

/* Returns false for a node that can have no children. */
static bool open_node(struct arena *arena, struct node *node)
{
    if (node->is_open)
        return true;
    struct span name, value;
    for (struct span_cursor at = span_members(node->value); span_next_member(&at, &name, &value);)
        add_child(arena, node, name, value);
    add_elements(arena, node, node->value);
    node->is_open = span_type(node->value) == SPAN_ARRAY || span_type(node->value) == SPAN_OBJECT;
    return node->is_open;
}

/* A missing member, or the element just past the end, is added without a value. */
static struct node *child_at(struct arena *arena, struct node *node, struct span step)
{
    if (!open_node(arena, node))
        return NULL;
    if (span_type(node->value) == SPAN_ARRAY) {
        int64_t index = span_int_or(step, -1);
        if (index == (int64_t)node->count)
            return add_child(arena, node, (struct span){0}, (struct span){0});
        return index >= 0 && index < (int64_t)node->count ? &node->children[index] : NULL;
    }
    if (span_type(step) != SPAN_STRING)
        return NULL;
    for (size_t i = 0; i < node->count; i++) {
        if (str_equal(span_raw(node->children[i].name), span_raw(step)))
            return &node->children[i];
    }
    return add_child(arena, node, step, (struct span){0});
}

static bool push(struct arena *arena, struct node *node, struct span items, int64_t kept)
{
    if (!span_given(node->value))
        node->value = (struct span){"[]", 2};
    if (span_type(node->value) != SPAN_ARRAY)
        return false;
    open_node(arena, node);
    if (kept >= 0 && kept < (int64_t)node->count)
        node->count = (size_t)kept;
    add_elements(arena, node, items);
    return true;
}

static bool apply(struct arena *arena, struct node *node, struct span change, int64_t kind)
{
    struct span step, path, value, kept;
    SPAN_PICK(change, {"k", &path}, {"v", &value}, {"i", &kept});
    size_t steps = span_count(path);
    if (steps > PATH_STEPS_MAX || (steps == 0) != (kind == CHANGE_WHOLE))
        return false;
    for (struct span_cursor at = span_elements(path); node && span_next_element(&at, &step);)
        node = child_at(arena, node, step);
    if (!node)
        return false;
    if (kind == CHANGE_PUSH)
        return push(arena, node, value, span_int_or(kept, -1));
    *node = (struct node){node->name, kind == CHANGE_DELETE ? (struct span){0} : value};
    return true;
}

static void write_node(struct buf *out, const struct node *node)
{
    if (!node->is_open) {
        buf_add_str(out, span_given(node->value) ? span_source(node->value) : STR("null"));
        return;
    }
    bool is_array = span_type(node->value) == SPAN_ARRAY;
    buf_add_char(out, is_array ? '[' : '{');
    for (size_t i = 0; i < node->count; i++) {
        buf_add_cstr(out, i > 0 ? "," : "");
        buf_add_str(out, span_source(node->children[i].name));
        buf_add_cstr(out, is_array ? "" : ":");
        write_node(out, &node->children[i]);
    }
    buf_add_char(out, is_array ? ']' : '}');
}

int vscode_replay(struct str log, struct buf *document, int64_t *skipped, struct error *err)
{
    struct arena arena = {0};
    struct node root = {0};
    bool ends_midway = !str_ends(log, "\n");
    int64_t bad_lines = 0;
    int rc = 0;
    for (struct str line; rc == 0 && str_split(&log, '\n', &line);) {
        struct span change;
        if (span_parse(line, &change, NULL) < 0) {
            bad_lines += str_trim(line).len > 0 && !(ends_midway && log.len == 0);
            continue;
        }
        int64_t kind = span_int_or(span_get(change, "kind"), -1);
        if (kind > CHANGE_DELETE)
            rc = error_set(err,
                           "its version is unknown (a change of kind %lld); a newer tma1 may "
                           "read it",
                           (long long)kind);
        else
            bad_lines += kind < 0 || !apply(&arena, &root, change, kind);
    }
    if (rc == 0 && span_given(root.value))
        write_node(document, &root);
    else if (rc == 0 && bad_lines > 0)
        rc = error_set(err, "no line holds the start of the chat");
    *skipped += rc == 0 ? bad_lines : 0;
    arena_release(&arena);
    return rc;
}

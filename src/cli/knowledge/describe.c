/* A reply of the knowledge layer, for people. */
#include "verbs.h"

#include "tma1/base/clock.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"

#include <ctype.h>
#include <unistd.h>

#define TIME_BYTES 24
#define CUT_WIDTH 16

/* The body comes last, and the hash is for programs. */
static const char *const not_shown[] = {"body", "content_hash", NULL};
/* What the reply to every change repeats about its subject. */
static const char *const not_news[] = {"id",      "name",         "slug",     "title",   "summary",
                                       "project", "paths",        "kind",     "state",   "status",
                                       "ready",   "favorite",     "created",  "updated", "deleted",
                                       "body",    "content_hash", "evidence", NULL};

static bool is_blank(struct span value)
{
    struct span name, inner;
    struct span_cursor elements = span_elements(value), members = span_members(value);
    switch (span_type(value)) {
    case SPAN_STRING:
        return span_raw(value).len == 0;
    case SPAN_ARRAY:
        return !span_next_element(&elements, &inner);
    case SPAN_OBJECT:
        return !span_next_member(&members, &name, &inner);
    default:
        return !span_given(value) || span_is_false(value);
    }
}

/* On one line, with times in the user's zone. */
static void add_value(struct buf *out, struct arena *arena, struct span value)
{
    int64_t ms;
    struct span name, inner;
    const char *comma = "";
    if (span_raw(value).len == TIME_BYTES && clock_parse(span_raw(value), &ms))
        buf_add_cstr(out, clock_local(arena, ms, CLOCK_MINUTE));
    else if (span_type(value) == SPAN_STRING)
        terminal_add_span(out, "", value);
    else if (span_is_true(value))
        buf_add_cstr(out, "yes");
    else if (span_type(value) == SPAN_NUMBER)
        buf_add_str(out, span_source(value));
    for (struct span_cursor at = span_elements(value); span_next_element(&at, &inner);
         comma = ", ") {
        buf_add_cstr(out, comma);
        add_value(out, arena, inner);
    }
    for (struct span_cursor at = span_members(value); span_next_member(&at, &name, &inner);) {
        if (is_blank(inner))
            continue;
        terminal_add_span(out, comma, name);
        buf_add_char(out, ' ');
        add_value(out, arena, inner);
        comma = ", ";
    }
}

static void add_lines(struct buf *out, struct str text)
{
    for (struct str line; str_split(&text, '\n', &line);) {
        terminal_add_text(out, line);
        buf_add_char(out, '\n');
    }
}

static char *label_of(struct arena *arena, struct str name)
{
    char *label = arena_alloc(arena, name.len + 1);
    for (size_t i = 0; i < name.len; i++)
        label[i] = (char)(name.ptr[i] == '_' ? ' ' : name.ptr[i]);
    label[name.len] = '\0';
    return label;
}

static bool is_list_of_objects(struct span value)
{
    struct span first;
    struct span_cursor elements = span_elements(value);
    return span_next_element(&elements, &first) && span_type(first) == SPAN_OBJECT;
}

static void add_label(struct buf *out, struct arena *arena, struct span name, int indent)
{
    buf_printf(out, "%*s", indent, "");
    terminal_add_text(out, str_of(label_of(arena, span_text(arena, name))));
    buf_add_char(out, ':');
}

/* What the thing is comes first, and then its lists. */
static void add_members(struct buf *out, struct arena *arena, struct span object, int indent,
                        const char *const omitted[])
{
    struct span name, value, element;
    for (struct span_cursor at = span_members(object); span_next_member(&at, &name, &value);) {
        if (is_blank(value) || is_list_of_objects(value) || str_is_any(span_raw(name), omitted))
            continue;
        add_label(out, arena, name, indent);
        if (span_type(value) == SPAN_OBJECT) {
            buf_add_char(out, '\n');
            add_members(out, arena, value, indent + 2, omitted);
        } else {
            buf_add_char(out, ' ');
            add_value(out, arena, value);
            buf_add_char(out, '\n');
        }
    }
    for (struct span_cursor at = span_members(object); span_next_member(&at, &name, &value);) {
        if (!is_list_of_objects(value) || str_is_any(span_raw(name), omitted))
            continue;
        add_label(out, arena, name, indent);
        for (struct span_cursor in = span_elements(value); span_next_element(&in, &element);) {
            buf_printf(out, "\n%*s- ", indent + 2, "");
            add_value(out, arena, element);
        }
        buf_add_char(out, '\n');
    }
}

static void add_sentence(struct buf *out, struct arena *arena, const char *pattern,
                         struct span reply)
{
    struct str rest = str_of(pattern);
    for (struct str words, member; str_split(&rest, '{', &words);) {
        buf_add_str(out, words);
        if (str_split(&rest, '}', &member))
            add_value(out, arena, span_get(reply, arena_copy(arena, member).ptr));
    }
    buf_add_char(out, '\n');
}

/* A column such as "name|title" shows the first of those that the row has. Its heading is the
 * first too, so one that no row has only names it. */
static void add_cell(struct table *table, struct arena *arena, struct span row, struct str column)
{
    struct span value = {0};
    for (struct str name; is_blank(value) && str_split(&column, '|', &name);)
        value = span_get(row, arena_copy(arena, name).ptr);
    struct buf cell = BUF_INIT;
    add_value(&cell, arena, value);
    table_add_text(table, buf_str(&cell));
    buf_release(&cell);
}

static struct table *table_of(struct arena *arena, const char *const columns[])
{
    struct table *table = table_new();
    for (const char *const *column = columns; *column; column++) {
        struct str rest = str_of(*column), first = rest;
        str_split(&rest, '|', &first);
        char *heading = label_of(arena, first);
        heading[0] = (char)toupper((unsigned char)heading[0]);
        table_add_column(table, (struct table_column){heading,
                                                      .kind = column[1] ? TABLE_FIXED : TABLE_TEXT,
                                                      .cut_width = CUT_WIDTH});
    }
    return table;
}

static void add_listing(struct buf *out, struct arena *arena, const struct verb *verb,
                        struct span reply)
{
    struct table *table = table_of(arena, verb->columns);
    struct span row, next = span_get(reply, "next"), degraded = span_get(reply, "degraded");
    int64_t count = 0;
    for (struct span_cursor at = span_elements(span_get(reply, verb->rows));
         span_next_element(&at, &row); count++) {
        for (const char *const *column = verb->columns; *column; column++)
            add_cell(table, arena, row, str_of(*column));
    }
    struct buf omitted = BUF_INIT;
    if (count > 0)
        table_write(table, terminal_columns(STDOUT_FILENO), out, &omitted);
    else
        buf_printf(out, "No %s found.\n", verb->row_noun ? verb->row_noun : verb->rows);
    if (span_given(next)) {
        terminal_add_span(out, "\nThere are more: add --cursor ", next);
        buf_add_char(out, '\n');
    }
    if (span_given(degraded))
        terminal_complain("warning", span_text(arena, degraded));
    buf_release(&omitted);
    table_free(table);
}

void verb_describe(struct buf *out, const struct verb *verb, struct span reply)
{
    struct arena arena = {0};
    struct str body = span_text(&arena, span_get(reply, "body"));
    if (verb->rows) {
        add_listing(out, &arena, verb, reply);
    } else if (verb->text) {
        add_lines(out, str_or(span_text(&arena, span_get(reply, verb->text)),
                              STR("There is nothing to tell yet.")));
    } else if (verb->says) {
        add_sentence(out, &arena, verb->says, reply);
        add_members(out, &arena, reply, 2, not_news);
    } else {
        add_members(out, &arena, reply, 0, not_shown);
        buf_add_cstr(out, body.len > 0 ? "\n" : "");
        add_lines(out, body);
    }
    arena_release(&arena);
}

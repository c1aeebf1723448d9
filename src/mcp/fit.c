#include "fit.h"

#include "tma1/base/json_writer.h"

#define INDENT 2
#define ITEMS_MAX 1024

/* One attempt at writing the result. It gives up once `out` is too long. */
struct draft {
    struct buf out;
    size_t max_bytes;
    const struct cutting *cutting;
    size_t max_items;
    size_t max_string_bytes;
    bool cuts_every_list;
    size_t measured; /* how much of `out` has been searched for escapes */
    size_t escapes;
};

static void add_value(struct draft *draft, struct span value, struct span name, size_t depth);

/* It is measured as a JSON string, which is how Codex's scripts print it. */
static bool fits(struct draft *draft)
{
    for (; draft->measured < draft->out.len; draft->measured++) {
        char c = draft->out.data[draft->measured];
        draft->escapes += c == '"' || c == '\\' || c == '\n';
    }
    return draft->out.len + draft->escapes <= draft->max_bytes;
}

static bool is_named(struct span name, const char *text)
{
    return text && span_is(name, text);
}

static void add_break(struct draft *draft, size_t depth)
{
    buf_printf(&draft->out, "\n%*s", (int)(depth * INDENT), "");
}

static void add_string(struct draft *draft, struct span value)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, value, SIZE_MAX);
    if (text.len > draft->max_string_bytes) {
        buf_clear(&text);
        span_add_text(&text, value, draft->max_string_bytes);
        buf_add_cstr(&text, "…");
    }
    json_add_string(&draft->out, buf_str(&text));
    buf_release(&text);
}

/* Plain values share a line, which keeps a row of a query to one. */
static void add_array(struct draft *draft, struct span array, struct span name, size_t depth)
{
    bool is_the_list = is_named(name, draft->cutting->list);
    size_t length = span_count(array), kept = length;
    if ((is_the_list || draft->cuts_every_list) && kept > draft->max_items)
        kept = draft->max_items;
    size_t first = is_the_list && draft->cutting->keeps_end ? length - kept : 0;
    struct span_cursor cursor = span_elements(array);
    struct span element;
    bool has_lines = false;
    buf_add_char(&draft->out, '[');
    for (size_t i = 0; i < first + kept && fits(draft) && span_next_element(&cursor, &element);
         i++) {
        if (i < first)
            continue;
        has_lines |= span_type(element) == SPAN_ARRAY || span_type(element) == SPAN_OBJECT;
        if (i > first)
            buf_add_cstr(&draft->out, has_lines ? "," : ", ");
        if (has_lines)
            add_break(draft, depth + 1);
        add_value(draft, element, (struct span){0}, depth + 1);
    }
    if (has_lines)
        add_break(draft, depth);
    buf_add_char(&draft->out, ']');
}

/* Writes the members of `object` that `overrides` lacks, and then those of `overrides`. */
static void add_object(struct draft *draft, struct span object, struct span overrides, size_t depth)
{
    const struct span sources[] = {object, overrides};
    struct buf name_text = BUF_INIT;
    struct span name, value;
    size_t count = 0;
    buf_add_char(&draft->out, '{');
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct span_cursor cursor = span_members(sources[i]);
        while (fits(draft) && span_next_member(&cursor, &name, &value)) {
            buf_clear(&name_text);
            span_add_text(&name_text, name, SIZE_MAX);
            if (i == 0 && span_given(span_get(overrides, buf_cstr(&name_text))))
                continue;
            if (count++ > 0)
                buf_add_char(&draft->out, ',');
            add_break(draft, depth + 1);
            json_add_string(&draft->out, buf_str(&name_text));
            buf_add_cstr(&draft->out, ": ");
            add_value(draft, value, name, depth + 1);
        }
    }
    if (count > 0)
        add_break(draft, depth);
    buf_add_char(&draft->out, '}');
    buf_release(&name_text);
}

static void add_value(struct draft *draft, struct span value, struct span name, size_t depth)
{
    if (span_type(value) == SPAN_OBJECT)
        add_object(draft, value, (struct span){0}, depth);
    else if (span_type(value) == SPAN_ARRAY)
        add_array(draft, value, name, depth);
    else if (span_type(value) == SPAN_STRING)
        add_string(draft, value);
    else
        buf_add_str(&draft->out, span_source(value));
}

/* The outermost members that tell of the cut. */
static void write_overrides(struct writer *out, const struct draft *draft, struct span result)
{
    const struct cutting *cutting = draft->cutting;
    int64_t kept = (int64_t)draft->max_items;
    write_open(out, NULL, '{');
    if (cutting->count && span_count(span_get(result, cutting->list)) > draft->max_items) {
        write_int(out, cutting->count, kept);
        if (cutting->is_page) {
            write_bool(out, "has_more", true);
            write_int(out, "next_offset", span_int_or(span_get(result, "offset"), 0) + kept);
        }
    }
    write_bool(out, "truncated", true);
    struct buf note = BUF_INIT;
    buf_printf(&note, "cut to fit %zu bytes", draft->max_bytes);
    if (cutting->advice)
        buf_printf(&note, "; %s", cutting->advice);
    write_text(out, "note", buf_str(&note));
    buf_release(&note);
    write_close(out, '}');
}

static bool try_items(struct draft *draft, struct span result, size_t max_items)
{
    draft->max_items = max_items;
    struct writer text = {0};
    write_overrides(&text, draft, result);
    buf_clear(&draft->out);
    draft->measured = 0;
    draft->escapes = 0;
    add_object(draft, result, (struct span){text.text.data, text.text.len}, 0);
    buf_release(&text.text);
    return fits(draft);
}

/* Leaves the draft with the most items that fit. Returns false when not even one does. */
static bool keep_most_items(struct draft *draft, struct span result)
{
    size_t fitting = 0, too_many = ITEMS_MAX + 1;
    while (too_many - fitting > 1) {
        size_t middle = (fitting + too_many) / 2;
        if (try_items(draft, result, middle))
            fitting = middle;
        else
            too_many = middle;
    }
    return try_items(draft, result, fitting) && fitting > 0;
}

void mcp_add_fitted(struct buf *out, struct span result, const struct cutting *cutting,
                    size_t max_bytes)
{
    /* The shortest still holds an id, a path or the note. */
    static const size_t string_limits[] = {SIZE_MAX, 16384, 4096, 1024, 256};
    struct draft draft = {BUF_INIT, max_bytes, cutting, SIZE_MAX, SIZE_MAX};
    add_object(&draft, result, (struct span){0}, 0);
    bool is_done = fits(&draft);
    for (size_t i = 0; i < COUNT_OF(string_limits) && !is_done; i++) {
        draft.max_string_bytes = string_limits[i];
        is_done = keep_most_items(&draft, result);
    }
    if (!is_done) {
        draft.cuts_every_list = true;
        keep_most_items(&draft, result);
    }
    buf_add_str(out, buf_str(&draft.out));
    buf_release(&draft.out);
}

/* Exact replacements in a body, and the lines that each one changes. */
#include "operations.h"

#include "markdown.h"

#include "tma1/base/text.h"

#include <errno.h>
#include <string.h>

#define EDITS_MAX 100
#define DIFF_SIDE_MAX_BYTES 1500

static void add_lines(struct buf *diff, char sign, struct str text)
{
    struct str shown = text_cut(text, DIFF_SIDE_MAX_BYTES);
    bool is_cut = shown.len < text.len;
    for (struct str line; str_split(&shown, '\n', &line);)
        buf_printf(diff, "%c%.*s\n", sign, STR_ARG(line));
    if (is_cut)
        buf_printf(diff, "%c(cut here)\n", sign);
}

/* One hunk, from the first line that differs to the last. */
static void add_hunk(struct buf *diff, struct str old, struct str new)
{
    size_t shorter = old.len < new.len ? old.len : new.len, start = 0, tail = 0, line = 1;
    for (size_t i = 0; i < shorter && old.ptr[i] == new.ptr[i]; i++) {
        if (old.ptr[i] == '\n') {
            start = i + 1;
            line++;
        }
    }
    for (size_t i = 1; i <= shorter - start && old.ptr[old.len - i] == new.ptr[new.len - i]; i++) {
        if (old.ptr[old.len - i] == '\n')
            tail = i;
    }
    buf_printf(diff, "@@ line %zu @@\n", line);
    add_lines(diff, '-', str_skip(str_head(old, old.len - tail), start));
    add_lines(diff, '+', str_skip(str_head(new, new.len - tail), start));
}

/* Returns how many matches there are. Stops adding once the result is too large. */
static size_t replace(struct buf *out, struct str rest, struct str old, struct str new)
{
    size_t count = 0;
    for (const char *at; (at = memmem(rest.ptr, rest.len, old.ptr, old.len)); count++) {
        size_t before = (size_t)(at - rest.ptr);
        if (out->len <= ITEM_FILE_MAX) {
            buf_add(out, rest.ptr, before);
            buf_add_str(out, new);
        }
        rest = str_skip(rest, before + old.len);
    }
    buf_add_str(out, rest);
    return count;
}

static int check_members(struct span edit, struct error *err)
{
    static const char *const names[] = {"old_string", "new_string", "replace_all", NULL};
    struct span name, value;
    for (struct span_cursor at = span_members(edit); span_next_member(&at, &name, &value);) {
        if (choice_find(span_raw(name), names, "member", err) < 0)
            return -1;
    }
    if (span_raw(span_get(edit, "old_string")).len == 0 ||
        span_type(span_get(edit, "new_string")) != SPAN_STRING)
        return error_set_code(err, EINVAL, "it needs 'old_string', not empty, and 'new_string'");
    return 0;
}

static int apply(struct span edit, struct buf *body, struct buf *diff, struct error *err)
{
    if (check_members(edit, err) < 0)
        return -1;
    struct arena arena = {0};
    struct buf next = BUF_INIT;
    struct span all = span_get(edit, "replace_all");
    size_t count = replace(&next, buf_str(body), span_text(&arena, span_get(edit, "old_string")),
                           span_text(&arena, span_get(edit, "new_string")));
    arena_release(&arena);
    int rc = 0;
    if (count == 0)
        rc = error_set_code(err, EINVAL, "'old_string' has 0 matches in the body; read it again");
    else if (count > 1 && !span_is_true(all) && !span_is(all, "true"))
        rc = error_set_code(
            err, EINVAL, "'old_string' has %zu matches; lengthen it, or set 'replace_all'", count);
    else if (next.len > ITEM_FILE_MAX)
        rc = error_set_code(err, EINVAL, "the body would be larger than 2 MiB");
    else
        add_hunk(diff, buf_str(body), buf_str(&next));
    buf_release(body);
    *body = next;
    return rc;
}

int edits_apply(struct arena *arena, struct span edits, struct str *body, struct buf *diff,
                struct error *err)
{
    struct buf text = BUF_INIT;
    buf_add_str(&text, *body);
    int rc = 0, number = 0;
    struct span edit;
    for (struct span_cursor at = span_elements(edits); rc == 0 && span_next_element(&at, &edit);) {
        rc = ++number > EDITS_MAX ? error_set_code(err, EINVAL, "one call takes at most 100")
                                  : apply(edit, &text, diff, err);
    }
    *body = body_tidy(arena, buf_str(&text));
    buf_release(&text);
    return rc < 0 ? error_wrap(err, "nothing was written: edit %d", number) : 0;
}

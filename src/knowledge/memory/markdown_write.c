#include "markdown.h"

#include "tma1/base/text.h"

#include <ctype.h>
#include <string.h>

#define LINE_SEPARATOR 0x2028
#define PARAGRAPH_SEPARATOR 0x2029

/* What YAML takes as it is, and not as the end of a line. */
static bool is_printable(uint32_t c)
{
    bool is_control = c < ' ' || (c >= 0x7F && c < 0xA0);
    bool is_special = c == 0xFEFF || c == 0xFFFE || c == 0xFFFF;
    return !is_control && !is_special && c != LINE_SEPARATOR && c != PARAGRAPH_SEPARATOR;
}

/* Whether any reader of YAML takes it for a text without quotes, in a list in brackets too. */
static bool is_plain(struct str text)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on",
                                        "off",  "null",  "y",   "n",  NULL};
    if (text.len == 0 || !isalpha((unsigned char)text.ptr[0]) || str_ends(text, " ") ||
        choice_find(text, words, "", NULL) >= 0)
        return false;
    while (text.len > 0) {
        uint32_t c = text_next(&text);
        if (!is_printable(c) || (c < 0x80 && strchr(":#,?[]{}", (int)c)))
            return false;
    }
    return true;
}

static void add_scalar(struct buf *out, struct str text)
{
    if (is_plain(text)) {
        buf_add_str(out, text);
        return;
    }
    buf_add_char(out, '"');
    while (text.len > 0) {
        uint32_t c = text_next(&text);
        if (c == '"' || c == '\\')
            buf_add_char(out, '\\');
        if (is_printable(c))
            text_add_char(out, c);
        else
            buf_printf(out, "\\u%04X", (unsigned)c);
    }
    buf_add_char(out, '"');
}

static void add_text(struct buf *out, const char *key, struct str text)
{
    if (text.len == 0)
        return;
    buf_printf(out, "%s: ", key);
    add_scalar(out, text);
    buf_add_char(out, '\n');
}

static void add_time(struct buf *out, const char *key, struct str time)
{
    if (time.len > 0)
        buf_printf(out, "%s: %.*s\n", key, STR_ARG(time));
}

static void add_list(struct buf *out, const char *key, struct text_list list)
{
    if (list.count == 0)
        return;
    buf_printf(out, "%s: [", key);
    for (size_t i = 0; i < list.count; i++) {
        buf_add_cstr(out, i > 0 ? ", " : "");
        add_scalar(out, list.items[i]);
    }
    buf_add_cstr(out, "]\n");
}

static void add_hashes(struct buf *out, const struct item *item)
{
    const char *heading = "file_hashes:\n";
    for (size_t i = 0; i < item->files.count && i < item->hashes.count; i++) {
        if (item->hashes.items[i].len == 0)
            continue;
        buf_printf(out, "%s  ", heading);
        add_scalar(out, item->files.items[i]);
        buf_add_cstr(out, ": ");
        add_scalar(out, item->hashes.items[i]);
        buf_add_char(out, '\n');
        heading = "";
    }
}

void markdown_write(struct buf *out, const struct item *item)
{
    bool is_note = item_is_note(item);
    buf_add_cstr(out, "---\n");
    add_text(out, "id", item->id);
    add_text(out, is_note ? "slug" : "name", item->name);
    add_text(out, "project", item->project);
    add_text(out, "kind", is_note ? STR_EMPTY : item->kind);
    add_text(out, "title", item->title);
    add_text(out, "description", item->description);
    add_list(out, "tags", item->tags);
    buf_add_cstr(out, item->favorite ? "favorite: true\n" : "");
    add_time(out, "created", item->created);
    add_time(out, "updated", item->updated);
    add_time(out, "valid_from", is_note ? STR_EMPTY : item->valid_from);
    add_time(out, "invalid_at", item->invalid_at);
    add_text(out, "superseded_by", item->superseded_by);
    add_text(out, "source_session", item->source_session);
    add_text(out, "model", item->model);
    add_text(out, "source_url", item->source_url);
    add_list(out, "files", item->files);
    add_hashes(out, item);
    add_text(out, "commit", item->commit);
    add_time(out, "verified", item->verified);
    buf_add_str(out, item->other_keys);
    buf_add_cstr(out, item->body.len > 0 ? "---\n\n" : "---");
    text_add_repaired(out, item->body);
    buf_add_char(out, '\n');
}

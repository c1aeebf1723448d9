/* A page of a session's messages. */
#include "parts.h"

#include "tma1/base/text.h"

#define COMPARED_BYTES 200

enum {
    TIME,
    ROLE,
    TYPE,
    CONTENT,
    MODEL,
    TOOL,
    TOOL_USE,
    SUBAGENT,
    COLUMNS
};

struct row {
    struct span cells[COLUMNS];
    struct str content;
};

void recall_add_messages_query(struct buf *sql, struct str session_id,
                               const struct message_page *page)
{
    struct buf conditions = BUF_INIT;
    if (page->type[0] != '\0')
        SQL_RENDER(&conditions, "reports/transcript#of_type",
                   SQL_ARG_TEXT("type", str_of(page->type)));
    SQL_RENDER(sql, "reports/transcript#messages", SQL_ARG_TEXT("session", session_id),
               SQL_ARG_INT("chars", page->chars + COMPARED_BYTES),
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_INT("limit", page->limit + 1), SQL_ARG_INT("offset", page->offset));
    buf_release(&conditions);
}

static bool agree_in(const struct row *a, const struct row *b, size_t column)
{
    return str_equal(span_source(a->cells[column]), span_source(b->cells[column]));
}

/* Whether one of the `count` rows before it says the same. Two tools may well give equal results.
 */
static bool is_repeated(const struct row *row, size_t count)
{
    for (const struct row *other = row + 1; other <= row + count; other++) {
        if (agree_in(row, other, TIME) && agree_in(row, other, ROLE) &&
            agree_in(row, other, TOOL_USE) &&
            str_equal(str_head(row->content, COMPARED_BYTES),
                      str_head(other->content, COMPARED_BYTES)))
            return true;
    }
    return false;
}

static void write_message(struct arena *arena, struct writer *out, const struct row *row,
                          int64_t chars)
{
    struct str shown = text_head(row->content, (size_t)chars);
    write_open(out, NULL, '{');
    write_time(out, "ts", span_int_or(row->cells[TIME], 0));
    write_text_if_any(out, "role", span_text(arena, row->cells[ROLE]));
    write_text_if_any(out, "message_type", span_text(arena, row->cells[TYPE]));
    write_text(out, "content", shown);
    if (shown.len < row->content.len)
        write_bool(out, "truncated", true);
    write_text_if_any(out, "model", span_text(arena, row->cells[MODEL]));
    write_text_if_any(out, "tool_name", span_text(arena, row->cells[TOOL]));
    write_text_if_any(out, "agent_id", span_text(arena, row->cells[SUBAGENT]));
    write_close(out, '}');
}

struct written_page recall_write_messages(struct writer *out, const struct message_page *page,
                                          struct str body)
{
    struct arena arena = {0};
    struct row *rows = arena_alloc(&arena, (size_t)(page->limit + 1) * sizeof(*rows));
    struct span_cursor cursor = result_rows(body);
    size_t count = 0;
    for (; count < (size_t)page->limit && result_next_row(&cursor, rows[count].cells, COLUMNS);
         count++)
        rows[count].content = span_text(&arena, rows[count].cells[CONTENT]);
    struct written_page written = {.has_more = result_next_row(&cursor, NULL, 0)};
    if (count > 0) {
        write_open(out, "messages", '[');
        for (size_t older = 0; older < count; older++) {
            const struct row *row = &rows[count - older - 1];
            if (is_repeated(row, older))
                continue;
            write_message(&arena, out, row, page->chars);
            written.count++;
        }
        write_close(out, ']');
    }
    arena_release(&arena);
    return written;
}

/* Reviewing. A page and its totals come from one read transaction. Pages go by the key
 * (recorded_at, id), since sessions that record at once share a millisecond. */
#include "../page.h"
#include "file.h"
#include "scope.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/knowledge/ulid.h"

#include <errno.h>

#define TEXT_MAX_BYTES 1000
#define CLASSES_MAX 100
#define CLASS_MAX_BYTES 100
/* What indenting adds to a row or a class, and room for the members that follow the last row. */
#define ROW_INDENT_BYTES 160
#define CLASS_INDENT_BYTES 8
#define CLOSING_BYTES 300
/* Sorts after every time. */
#define NO_CURSOR "~"

enum {
    FILTER_CLASS,
    FILTER_KIND,
    FILTER_REF,
    FILTER_SINCE,
    FILTER_PROJECT,
    FILTER_COUNT
};
/* The cursor's two parts are bound after the filters. */
enum {
    CURSOR_TIME = FILTER_COUNT,
    CURSOR_ID,
    BOUND_COUNT
};

struct review {
    const struct docket_call *call;
    struct db db;
    struct db_arg bound[BOUND_COUNT];
    struct writer *out;
    size_t bytes; /* of the reply as a tool's result */
};

static struct db_arg time_arg(struct arena *arena, int64_t ms)
{
    char text[CLOCK_TEXT_SIZE];
    clock_format(ms, text);
    return TEXT_ARG(arena_copy(arena, str_of(text)));
}

static int read_since(const struct arguments *arguments, struct db_arg *since, struct error *err)
{
    struct str text = argument_trimmed(arguments, "since");
    int64_t ms;
    *since = TEXT_ARG(STR_EMPTY);
    if (text.len == 0)
        return 0;
    if (text.len == CLOCK_DATE_LENGTH)
        text = arena_printf(arguments->arena, "%sT00:00:00Z", text.ptr);
    if (!clock_parse(text, &ms))
        return error_set_code(err, EINVAL, "'since' must be a time such as 2026-01-02T03:04:05Z");
    *since = time_arg(arguments->arena, ms);
    return 0;
}

static int read_cursor(const struct arguments *arguments, struct db_arg bound[], struct error *err)
{
    struct str id = argument_trimmed(arguments, "cursor"), time;
    int64_t ms;
    bound[CURSOR_TIME] = bound[CURSOR_ID] = TEXT_ARG(STR(NO_CURSOR));
    if (!str_split(&id, '_', &time))
        return 0;
    if (!clock_parse(time, &ms) || !ulid_is_valid(id))
        return error_set_code(err, EINVAL, "'cursor' must be the 'next' of an earlier page");
    bound[CURSOR_TIME] = time_arg(arguments->arena, ms);
    bound[CURSOR_ID] = TEXT_ARG(id);
    return 0;
}

static int read_filters(const struct arguments *arguments, struct db_arg bound[], struct error *err)
{
    struct str kind;
    if (docket_scope_kind(arguments, &kind, err) < 0 ||
        read_since(arguments, &bound[FILTER_SINCE], err) < 0)
        return -1;
    bound[FILTER_CLASS] = TEXT_ARG(docket_word(arguments, "class"));
    bound[FILTER_KIND] = TEXT_ARG(kind);
    bound[FILTER_REF] = TEXT_ARG(docket_word(arguments, "scope_ref"));
    bound[FILTER_PROJECT] = TEXT_ARG(docket_word(arguments, "project"));
    return read_cursor(arguments, bound, err);
}

/* Counts what was written from `start` on. Returns false, taking it back, when it passes `most`. */
static bool keep_if_fitting(struct review *review, size_t start, size_t indent, size_t most)
{
    struct buf *text = &review->out->text;
    size_t bytes = review->bytes + indent + text->len - start;
    for (size_t i = start; i < text->len; i++)
        bytes += text->data[i] == '"' || text->data[i] == '\\';
    if (review->call->max_bytes > 0 && bytes + CLOSING_BYTES > most) {
        buf_set_len(text, start);
        return false;
    }
    review->bytes = bytes;
    return true;
}

static void write_totals(struct review *review)
{
    struct writer *out = review->out;
    struct arena *arena = review->call->arguments->arena;
    sqlite3_stmt *classes =
        db_bind(&review->db, "docket/rows#classes", review->bound, FILTER_COUNT);
    int64_t total = 0;
    bool is_cut = false;
    write_open(out, "class_counts", '{');
    for (size_t count = 0; db_next(&review->db, classes); count++) {
        int64_t members = sqlite3_column_int64(classes, 1);
        total += members;
        struct str name = db_bytes(classes, 0);
        if (count >= CLASSES_MAX || name.len > CLASS_MAX_BYTES) {
            is_cut = true;
            continue;
        }
        size_t start = out->text.len;
        write_int(out, arena_copy(arena, name).ptr, members);
        is_cut |= !keep_if_fitting(review, start, CLASS_INDENT_BYTES, review->call->max_bytes / 4);
    }
    write_close(out, '}');
    if (is_cut)
        write_bool(out, "class_counts_truncated", true);
    write_int(out, "total", total);
}

static void write_row(struct writer *out, struct arena *arena, sqlite3_stmt *row)
{
    write_open(out, NULL, '{');
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        const char *name = sqlite3_column_name(row, column);
        struct str text = db_bytes(row, column);
        write_text_if_any(out, name, text_cut(text, TEXT_MAX_BYTES));
        if (text.len > TEXT_MAX_BYTES)
            write_bool(out, arena_printf(arena, "%s_truncated", name).ptr, true);
    }
    write_close(out, '}');
}

static void write_page(struct review *review)
{
    struct writer *out = review->out;
    const struct arguments *arguments = review->call->arguments;
    int64_t limit = page_limit(arguments);
    sqlite3_stmt *rows = db_bind(&review->db, "docket/rows#page", review->bound, BOUND_COUNT);
    struct str last = STR_EMPTY;
    bool has_more = false;
    write_open(out, "observations", '[');
    for (int64_t count = 0; !has_more && db_next(&review->db, rows); count++) {
        size_t start = out->text.len;
        /* The first is kept whatever its size, or paging would stand still. */
        size_t most = count == 0 ? SIZE_MAX : review->call->max_bytes;
        if (count < limit)
            write_row(out, arguments->arena, rows);
        has_more = count == limit || !keep_if_fitting(review, start, ROW_INDENT_BYTES, most);
        if (!has_more)
            last = arena_printf(arguments->arena, "%s_%s", sqlite3_column_text(rows, 1),
                                sqlite3_column_text(rows, 0));
    }
    db_finish(rows);
    write_close(out, ']');
    page_write_next(out, has_more ? last : STR_EMPTY);
}

int docket_review(const struct docket_call *call, struct writer *out, struct error *err)
{
    struct review review = {call, .out = out};
    if (read_filters(call->arguments, review.bound, err) < 0)
        return -1;
    int rc = docket_open(&review.db, call->docket, false, err);
    if (rc == 0) {
        db_script(&review.db, "docket/rows#begin_reading");
        write_totals(&review);
        write_page(&review);
        rc = docket_commit(&review.db, err);
    }
    db_release(&review.db);
    return rc;
}

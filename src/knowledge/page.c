#include "page.h"

struct page page_read(struct corpus *corpus, sqlite3_stmt *rows, enum page_order order,
                      struct str cursor, int64_t limit)
{
    struct page page = {arena_alloc(corpus->arena, (size_t)limit * sizeof(*page.rows))};
    struct str last_key = STR_EMPTY;
    for (; db_next(&corpus->db, rows); page.total++) {
        int side = str_compare(db_bytes(rows, 0), cursor);
        if (cursor.len > 0 && (order == KEYS_RISE ? side <= 0 : side >= 0))
            continue;
        if (page.count == (size_t)limit) {
            page.next = last_key;
            continue;
        }
        last_key = corpus_column(corpus, rows, 0);
        page.rows[page.count++] =
            (struct listed){corpus_column(corpus, rows, 1), corpus_column(corpus, rows, 2)};
    }
    return page;
}

void page_write_rows(struct errand *errand, const char *name, const struct page *page,
                     row_writer write_row)
{
    write_open(&errand->out, name, '[');
    for (size_t i = 0; i < page->count; i++) {
        write_open(&errand->out, NULL, '{');
        write_row(errand, page->rows[i]);
        write_close(&errand->out, '}');
    }
    write_close(&errand->out, ']');
}

void page_write_totals(struct writer *out, const struct page *page)
{
    write_int(out, "total", page->total);
    page_write_next(out, page->next);
}

void page_write(struct errand *errand, const char *name, const struct page *page,
                row_writer write_row)
{
    page_write_rows(errand, name, page, write_row);
    page_write_totals(&errand->out, page);
}

void page_write_columns(struct errand *errand, const char *name, sqlite3_stmt *row, int64_t limit)
{
    struct corpus *corpus = errand->corpus;
    struct str last = STR_EMPTY;
    write_open(&errand->out, name, '[');
    for (int64_t count = 1; count <= limit && db_next(&corpus->db, row); count++) {
        write_open(&errand->out, NULL, '{');
        db_write_columns(&errand->out, row);
        write_close(&errand->out, '}');
        if (count == limit)
            last = corpus_column(corpus, row, 0);
    }
    write_close(&errand->out, ']');
    bool has_more = last.len > 0 && db_next(&corpus->db, row);
    page_write_next(&errand->out, has_more ? last : STR_EMPTY);
    db_finish(row);
}

void page_write_next(struct writer *out, struct str next)
{
    write_bool(out, "truncated", next.len > 0);
    write_text_if_any(out, "next", next);
}

int64_t page_limit(const struct arguments *arguments)
{
    return argument_limit(arguments, "limit", PAGE_ROWS_DEFAULT, PAGE_ROWS_MAX);
}

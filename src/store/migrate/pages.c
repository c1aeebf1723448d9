#include "pages.h"

#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <errno.h>

#define FIRST_PAGE_ROWS 500
#define PAGE_MAX_ROWS 20000
#define PAGE_BYTES ((size_t)4 * 1024 * 1024)

struct paging {
    const struct page_walk *walk;
    int64_t after;
    int64_t page_rows;
    struct buf reply;
};

int pages_ask(const struct dump_source *source, struct buf *sql, struct buf *reply,
              struct error *err)
{
    buf_clear(reply);
    int rc = source->read(source->arg, buf_str(sql), reply, err);
    buf_release(sql);
    return rc;
}

/* `*end` is the time of the page's last rows, or INT64_MAX when it holds all that is left. */
static int fetch(struct paging *paging, int64_t *end, struct error *err)
{
    const struct page_walk *walk = paging->walk;
    const struct sql_arg table = SQL_ARG_FRAGMENT("table", walk->shape->quoted_name);
    const struct sql_arg time = SQL_ARG_FRAGMENT("time", shape_time(walk->shape)->quoted_name);
    const struct sql_arg after = SQL_ARG_INT("after", paging->after);
    const struct sql_arg only = SQL_ARG_FRAGMENT("only", walk->only);
    struct buf sql = BUF_INIT, until = BUF_INIT;
    SQL_RENDER(&sql, "migrate/dump#page_end", table, time, after, only,
               SQL_ARG_INT("skipped", paging->page_rows - 1));
    if (pages_ask(walk->source, &sql, &paging->reply, err) < 0)
        return -1;
    struct span_cursor rows = result_rows(buf_str(&paging->reply));
    struct span last;
    *end = INT64_MAX;
    if (result_next_row(&rows, &last, 1) && span_int(last, end))
        SQL_RENDER(&until, "migrate/dump#until", time, SQL_ARG_INT("end", *end));
    SQL_RENDER(&sql, "migrate/dump#page", table, time, after, only,
               SQL_ARG_FRAGMENT("names", walk->names), SQL_ARG_FRAGMENT("until", buf_str(&until)));
    buf_release(&until);
    return pages_ask(walk->source, &sql, &paging->reply, err);
}

/* The store refuses a reply that is too large, so after a refusal it is asked for fewer rows. */
static int take_page(struct paging *paging, struct error *err)
{
    int64_t end;
    while (fetch(paging, &end, err) < 0) {
        if (err->code == EAGAIN || paging->page_rows == 1)
            return -1;
        paging->page_rows = (paging->page_rows + 3) / 4;
    }
    paging->after = end;
    if (paging->reply.len < PAGE_BYTES && paging->page_rows * 2 <= PAGE_MAX_ROWS)
        paging->page_rows *= 2;
    else if (paging->reply.len > 2 * PAGE_BYTES)
        paging->page_rows = (paging->page_rows + 1) / 2;
    struct span row;
    for (struct span_cursor at = result_rows(buf_str(&paging->reply));
         span_next_element(&at, &row);) {
        if (paging->walk->take_row(paging->walk->arg, row, err) < 0)
            return -1;
    }
    return 0;
}

int pages_walk(const struct page_walk *walk, struct error *err)
{
    struct paging paging = {walk, .after = -1, .page_rows = FIRST_PAGE_ROWS};
    int rc = 0;
    while (rc == 0 && paging.after < INT64_MAX)
        rc = take_page(&paging, err);
    buf_release(&paging.reply);
    return rc;
}

/* Rows go across in the order of their rowids, so the target's count says where a copy ended,
 * even one that was killed before it had a reply. What is there is kept only if the source still
 * begins with those very rows, which the journal tells: a daemon may have run in between, and an
 * append-only table must not get a row twice. */
#include "copy.h"
#include "values.h"

#include "tma1/base/order.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define FIRST_PAGE_ROWS 100
#define PAGE_MAX_ROWS 5000
#define PAGE_BYTES ((int64_t)1024 * 1024)

struct copy {
    struct migration *migration;
    const struct shape *shape;
    struct span *cells; /* the rowid, then the columns */
    struct buf values;  /* of the latest page; empty at the end */

    int64_t page_rows;
    int64_t last_rowid;
    int64_t rows;
    struct hash mark;
};

static void rewind_copy(struct copy *copy)
{
    copy->page_rows = FIRST_PAGE_ROWS;
    copy->last_rowid = 0;
    copy->rows = 0;
    copy->mark = (struct hash){0};
    hash_add(&copy->mark, copy->shape->name);
}

static void add_row(struct copy *copy)
{
    buf_add_cstr(&copy->values, copy->values.len > 0 ? ",\n" : "");
    size_t start = copy->values.len;
    values_add_row(&copy->values, copy->shape, copy->cells + 1);
    hash_add(&copy->mark, str_skip(buf_str(&copy->values), start));
    span_int(copy->cells[0], &copy->last_rowid);
    copy->rows++;
}

/* The store refuses a reply that is too large, so after a refusal it is asked for fewer rows. */
static int fetch_page(struct copy *copy, int64_t max_rows, struct error *err)
{
    for (;; copy->page_rows /= 2) {
        struct buf sql = BUF_INIT;
        SQL_RENDER(&sql, "migrate/tables#page",
                   SQL_ARG_FRAGMENT("names", buf_str(&copy->shape->quoted_names)),
                   SQL_ARG_FRAGMENT("table", copy->shape->quoted_name),
                   SQL_ARG_INT("after", copy->last_rowid),
                   SQL_ARG_INT("limit", least_of(copy->page_rows, max_rows)));
        int rc = link_run(&copy->migration->source, &sql, err);
        if (rc == 0 || err->code == EAGAIN || copy->page_rows == 1)
            return rc;
    }
}

/* Takes about PAGE_BYTES, or one row of any size. */
static int read_page(struct copy *copy, int64_t max_rows, struct error *err)
{
    buf_clear(&copy->values);
    if (fetch_page(copy, max_rows, err) < 0)
        return -1;
    struct span_cursor rows = result_rows(buf_str(&copy->migration->source.reply));
    int64_t rows_before = copy->rows;
    while ((int64_t)copy->values.len < 2 * PAGE_BYTES &&
           result_next_row(&rows, copy->cells, copy->shape->column_count + 1))
        add_row(copy);
    if (copy->values.len > 0) {
        int64_t fitting = (copy->rows - rows_before) * PAGE_BYTES / (int64_t)copy->values.len;
        copy->page_rows = least_of(fitting + 1, PAGE_MAX_ROWS);
    }
    return 0;
}

static int write_page(struct copy *copy, struct error *err)
{
    if (journal_add(&copy->migration->journal, copy->mark, err) < 0)
        return -1;
    return values_insert(&copy->migration->target, copy->shape, buf_str(&copy->values), err);
}

/* Moves past the rows that the target holds, or empties it when they are not the source's. */
static int resume(struct copy *copy, struct error *err)
{
    struct migration *migration = copy->migration;
    int64_t held;
    rewind_copy(copy);
    if (shape_count(copy->shape, &migration->target, &held, err) < 0)
        return -1;
    if (held == 0)
        return 0;
    do {
        if (read_page(copy, held - copy->rows, err) < 0)
            return -1;
    } while (copy->rows < held && copy->values.len > 0);
    if (copy->rows == held && journal_has(&migration->journal, copy->mark))
        return 0;
    rewind_copy(copy);
    return shape_empty(copy->shape, &migration->target, err);
}

static int copy_rest(struct copy *copy, int64_t total, struct error *err)
{
    const struct migrate_hooks *hooks = copy->migration->hooks;
    for (;;) {
        hooks->copying(copy->shape->name.ptr, copy->rows, total, hooks->arg);
        if (read_page(copy, INT64_MAX, err) < 0)
            return -1;
        if (copy->values.len == 0)
            return 0;
        if (write_page(copy, err) < 0)
            return -1;
    }
}

static int run(struct copy *copy, struct error *err)
{
    struct migration *migration = copy->migration;
    const struct shape *shape = copy->shape;
    int64_t total, held;
    if (shape_count(shape, &migration->source, &total, err) < 0 || resume(copy, err) < 0)
        return -1;
    int64_t kept = copy->rows;
    if (shape_apply(shape, &migration->target, err) < 0 || copy_rest(copy, total, err) < 0 ||
        shape_count(shape, &migration->target, &held, err) < 0)
        return -1;
    if (held != total)
        return error_set_code(err, EAGAIN,
                              "the counts differ: %" PRId64 " rows in the built-in store, %" PRId64
                              " in GreptimeDB",
                              total, held);
    migration->hooks->copied(shape->name.ptr, total, kept, migration->hooks->arg);
    return 0;
}

int copy_table(struct migration *migration, const struct shape *shape, struct error *err)
{
    struct copy copy = {migration, shape, xcalloc(shape->column_count + 1, sizeof(struct span))};
    int rc = run(&copy, err);
    buf_release(&copy.values);
    free(copy.cells);
    return rc;
}

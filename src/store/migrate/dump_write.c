#include "tma1/store/dump.h"

#include "dump_file.h"
#include "pages.h"

#include "tma1/base/fs.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define FLUSH_BYTES ((size_t)1024 * 1024)

struct dumping {
    const struct dump_source *source;
    const struct row_owner *only;
    const char *folder;
    struct dump_counts *counts;
    struct buf database;

    /* Of the table at hand. Its file is made for its first row. */
    struct writer unwritten;
    int fd;
};

static int flush(struct dumping *dumping, struct error *err)
{
    if (fs_write_all(dumping->fd, buf_str(&dumping->unwritten.text)) < 0)
        return error_errno(err, "cannot write in '%s'", dumping->folder);
    buf_clear(&dumping->unwritten.text);
    return 0;
}

static int take_row(void *arg, struct span row, struct error *err)
{
    struct dumping *dumping = arg;
    struct buf *text = &dumping->unwritten.text;
    if (dumping->fd < 0) {
        char *path =
            xasprintf("%s/%" PRId64 DUMP_SUFFIX, dumping->folder, ++dumping->counts->tables);
        dumping->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        free(path);
        if (dumping->fd < 0)
            return error_errno(err, "cannot write in '%s'", dumping->folder);
    }
    span_add_compact(text, row, SIZE_MAX);
    buf_add_char(text, '\n');
    dumping->counts->rows++;
    return text->len >= FLUSH_BYTES ? flush(dumping, err) : 0;
}

static void describe(struct writer *out, struct span table, struct span_cursor columns)
{
    buf_clear(&out->text);
    write_open(out, NULL, '{');
    write_open(out, "tables", '[');
    write_span(out, NULL, table);
    write_close(out, ']');
    write_open(out, "columns", '[');
    for (struct span column; span_next_element(&columns, &column);)
        write_span(out, NULL, column);
    write_close(out, ']');
    write_close(out, '}');
    buf_add_char(&out->text, '\n');
}

static int write_rows(struct dumping *dumping, const struct shape *shape, struct error *err)
{
    const struct row_owner *owner = dumping->only;
    if (!shape_time(shape) || (owner && !(shape_find(shape, "host") && shape_find(shape, "user") &&
                                          str_starts(shape->name, "tma1_"))))
        return 0;
    struct buf only = BUF_INIT;
    if (owner)
        SQL_RENDER(&only, "migrate/dump#only", SQL_ARG_TEXT("host", owner->host),
                   SQL_ARG_TEXT("user", owner->user));
    const struct page_walk walk = {
        dumping->source, shape, buf_str(&shape->quoted_names), buf_str(&only), take_row, dumping,
    };
    dumping->fd = -1;
    int rc = pages_walk(&walk, err);
    if (dumping->fd >= 0) {
        rc = rc == 0 ? flush(dumping, err) : -1;
        close(dumping->fd);
    }
    buf_release(&only);
    return rc;
}

static int write_table(struct dumping *dumping, struct shape *shape, struct span listed,
                       struct error *err)
{
    struct buf sql = BUF_INIT, reply = BUF_INIT;
    SQL_RENDER(&sql, "migrate/dump#columns", SQL_ARG_TEXT("database", buf_str(&dumping->database)),
               SQL_ARG_TEXT("table_name", shape->name));
    int rc = pages_ask(dumping->source, &sql, &reply, err);
    if (rc == 0) {
        shape_take_columns(shape, result_rows(buf_str(&reply)));
        describe(&dumping->unwritten, listed, result_rows(buf_str(&reply)));
        rc = write_rows(dumping, shape, err);
    }
    buf_release(&reply);
    return rc < 0 ? error_wrap(err, "cannot read the table '%s'", shape->name.ptr) : 0;
}

static int list_tables(struct dumping *dumping, struct buf *list, struct error *err)
{
    struct buf sql = BUF_INIT;
    struct span name = {0};
    if (dumping->only) {
        buf_add_str(&sql, sql_text("migrate/dump#database"));
        if (pages_ask(dumping->source, &sql, list, err) < 0)
            return -1;
        struct span_cursor rows = result_rows(buf_str(list));
        result_next_row(&rows, &name, 1);
    }
    buf_add_str(&dumping->database, str_or(span_raw(name), STR("public")));
    SQL_RENDER(&sql, "migrate/dump#list", SQL_ARG_TEXT("database", buf_str(&dumping->database)));
    return pages_ask(dumping->source, &sql, list, err);
}

int dump_write(const struct dump_source *source, const struct row_owner *only, const char *folder,
               struct dump_counts *counts, struct error *err)
{
    struct dumping dumping = {source, only, folder, counts};
    struct buf list = BUF_INIT;
    int rc = list_tables(&dumping, &list, err);
    struct span_cursor rows = result_rows(buf_str(&list)), tables = rows;
    struct span listed;
    struct shape shape;
    while (rc == 0 && span_next_element(&rows, &listed) && shape_next(&tables, &shape)) {
        if (dump_holds_table(shape.name))
            rc = write_table(&dumping, &shape, listed, err);
        shape_release(&shape);
    }
    buf_release(&dumping.unwritten.text);
    buf_release(&dumping.database);
    buf_release(&list);
    return rc;
}

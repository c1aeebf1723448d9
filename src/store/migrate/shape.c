#include "shape.h"

#include "tma1/store/result.h"
#include "tma1/store/sql.h"
#include "tma1/store/verdict.h"

#include <stdlib.h>

#define TABLE_ARG(shape) SQL_ARG_FRAGMENT("table", (shape)->quoted_name)

static struct str keep_quoted(struct arena *texts, struct str name)
{
    struct buf quoted = BUF_INIT;
    sql_add_name(&quoted, name);
    return arena_take(texts, &quoted);
}

static void add_to_list(struct buf *list, struct str item)
{
    buf_add_cstr(list, list->len > 0 ? ", " : "");
    buf_add_str(list, item);
}

bool shape_next(struct span_cursor *tables, struct shape *shape)
{
    struct span cells[3];
    if (!result_next_row(tables, cells, COUNT_OF(cells)))
        return false;
    *shape = (struct shape){.is_metric = span_is(cells[1], "metric")};
    shape->name = span_text(&shape->texts, cells[0]);
    shape->quoted_name = keep_quoted(&shape->texts, shape->name);
    shape->options = span_text(&shape->texts, cells[2]);
    return true;
}

void shape_release(struct shape *shape)
{
    free(shape->columns);
    buf_release(&shape->quoted_names);
    arena_release(&shape->texts);
}

void shape_take_columns(struct shape *shape, struct span_cursor rows)
{
    struct span cells[4];
    size_t capacity = 0;
    while (result_next_row(&rows, cells, COUNT_OF(cells))) {
        struct shape_column column = {
            .name = span_text(&shape->texts, cells[0]),
            .type = span_text(&shape->texts, cells[1]),
            .type_name = span_text(&shape->texts, cells[2]),
            .is_key = span_is(cells[3], "TAG"),
            .is_time = span_is(cells[3], "TIMESTAMP"),
        };
        column.quoted_name = keep_quoted(&shape->texts, column.name);
        if (str_is(column.type, "decimal"))
            column.type = column.type_name; /* which has its size */
        /* A metric has only labels beside its value, so its overflow becomes one. */
        if (shape->is_metric && str_is(column.type, "json")) {
            column.type = STR("string");
            column.type_name = STR("String");
            column.is_key = true;
        }
        shape->columns = xgrow(shape->columns, &capacity, shape->column_count + 1, sizeof(column));
        shape->columns[shape->column_count++] = column;
        add_to_list(&shape->quoted_names, column.quoted_name);
    }
}

int shape_read_columns(struct shape *shape, struct link *source, struct error *err)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "migrate/tables#columns", SQL_ARG_TEXT("table_name", shape->name));
    if (link_run(source, &sql, err) < 0)
        return -1;
    shape_take_columns(shape, result_rows(buf_str(&source->reply)));
    return 0;
}

const struct shape_column *shape_find(const struct shape *shape, const char *name)
{
    for (size_t i = 0; i < shape->column_count; i++) {
        if (str_is(shape->columns[i].name, name))
            return &shape->columns[i];
    }
    return NULL;
}

const struct shape_column *shape_time(const struct shape *shape)
{
    for (size_t i = 0; i < shape->column_count; i++) {
        if (shape->columns[i].is_time)
            return &shape->columns[i];
    }
    return NULL;
}

int shape_count(const struct shape *shape, struct link *link, int64_t *rows, struct error *err)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "migrate/tables#count", TABLE_ARG(shape));
    *rows = 0;
    if (link_run(link, &sql, err) < 0)
        return link->code == CODE_NO_TABLE ? 0 : -1;
    struct span_cursor counts = result_rows(buf_str(&link->reply));
    struct span count;
    if (result_next_row(&counts, &count, 1))
        span_int(count, rows);
    return 0;
}

static void add_options(struct buf *out, struct str options)
{
    struct str option, name;
    while (str_split(&options, ' ', &option) && str_split(&option, '=', &name))
        buf_printf(out, "%s'%.*s' = '%.*s'", out->len > 0 ? ", " : "", STR_ARG(name),
                   STR_ARG(option));
}

static void add_create(struct buf *sql, const struct shape *shape, enum engine engine)
{
    struct buf columns = BUF_INIT, keys = BUF_INIT, key = BUF_INIT, options = BUF_INIT;
    struct str time = STR_EMPTY;
    for (size_t i = 0; i < shape->column_count; i++) {
        const struct shape_column *column = &shape->columns[i];
        add_to_list(&columns, column->quoted_name);
        buf_printf(&columns, " %s", column->type.ptr);
        if (column->is_key)
            add_to_list(&keys, column->quoted_name);
        if (column->is_time)
            time = column->quoted_name;
    }
    if (keys.len > 0)
        SQL_RENDER(&key, "migrate/tables#key", SQL_ARG_FRAGMENT("names", buf_str(&keys)));
    add_options(&options, str_or(shape->options, STR("merge_mode=last_row")));
    const char *for_metric = engine == ENGINE_GREPTIME ? "migrate/tables#create_metric"
                                                       : "migrate/tables#create_builtin_metric";
    SQL_RENDER(sql, shape->is_metric ? for_metric : "migrate/tables#create", TABLE_ARG(shape),
               SQL_ARG_FRAGMENT("columns", buf_str(&columns)), SQL_ARG_FRAGMENT("time", time),
               SQL_ARG_FRAGMENT("key", buf_str(&key)),
               SQL_ARG_FRAGMENT("options", buf_str(&options)));
    if (str_is(shape->name, "opentelemetry_logs"))
        buf_printf(sql, ";\n%.*s", STR_ARG(sql_text("migrate/tables#index_logs")));
    buf_release(&options);
    buf_release(&key);
    buf_release(&keys);
    buf_release(&columns);
}

/* The statement that gives the described table this column, or NULL when it has it. */
static const char *change_for(const struct shape_column *column, struct span_cursor described)
{
    const char *change = column->is_key ? "migrate/tables#add_key" : "migrate/tables#add_column";
    struct arena texts = {0};
    struct span cells[2];
    while (result_next_row(&described, cells, COUNT_OF(cells))) {
        if (str_equal(span_text(&texts, cells[0]), column->name))
            change = span_is(cells[1], column->type_name.ptr) ? NULL : "migrate/tables#change_type";
    }
    arena_release(&texts);
    return change;
}

int shape_apply(const struct shape *shape, struct link *target, struct error *err)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "migrate/tables#describe", TABLE_ARG(shape));
    if (link_run(target, &sql, err) < 0) {
        if (target->code != CODE_NO_TABLE)
            return -1;
        add_create(&sql, shape, link_engine(target));
        return link_run(target, &sql, err);
    }
    char *description = buf_detach(&target->reply);
    struct span_cursor described = result_rows(str_of(description));
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < shape->column_count; i++) {
        const struct shape_column *column = &shape->columns[i];
        const char *change = change_for(column, described);
        if (!change)
            continue;
        SQL_RENDER(&sql, change, TABLE_ARG(shape), SQL_ARG_FRAGMENT("name", column->quoted_name),
                   SQL_ARG_FRAGMENT("type", column->type));
        rc = link_run(target, &sql, err);
    }
    free(description);
    return rc;
}

/* A metric's table cannot be truncated. */
int shape_empty(const struct shape *shape, struct link *target, struct error *err)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, shape->is_metric ? "migrate/tables#drop" : "migrate/tables#empty",
               TABLE_ARG(shape));
    return link_run(target, &sql, err);
}

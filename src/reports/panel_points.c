/* The points of metrics, whose tables and labels only the store knows. */
#include "panel_sql.h"

#include "tma1/http/form.h"
#include "tma1/store/sql.h"

#define METRICS_MAX 8

static void add_series(struct buf *out, const struct raw_column *columns)
{
    struct buf labels = BUF_INIT;
    for (; columns; columns = columns->next) {
        if (!columns->is_label)
            continue;
        if (labels.len > 0)
            buf_add_cstr(&labels, ", ");
        sql_add_name(&labels, columns->name);
    }
    if (labels.len > 0)
        SQL_RENDER(out, "panels/parts#series", SQL_ARG_FRAGMENT("labels", buf_str(&labels)));
    buf_release(&labels);
}

static void add_label(struct buf *out, const struct raw_column *columns, struct str wanted)
{
    const struct raw_column *column = raw_column_named(columns, wanted);
    if (wanted.len == 0) {
        buf_add_str(out, sql_text("panels/parts#absent_column"));
    } else if (!column || !column->is_label) {
        sql_add_value(out, &(struct sql_value){.type = SQL_TEXT, .text = STR_EMPTY});
    } else {
        struct buf name = BUF_INIT;
        sql_add_name(&name, wanted);
        SQL_RENDER(out, "panels/parts#label_value", SQL_ARG_FRAGMENT("column", buf_str(&name)));
        buf_release(&name);
    }
}

static void add_metric(struct panel_sql *sql, struct str metric, const struct raw_column *columns)
{
    struct buf wanted = BUF_INIT, table = BUF_INIT, label = BUF_INIT, series = BUF_INIT;
    form_get(sql->form, "label", &wanted);
    sql_add_name(&table, metric);
    add_label(&label, columns, buf_str(&wanted));
    add_series(&series, columns);
    bool is_cumulative = form_int(sql->form, "cumulative", 0, 0, 1);
    int64_t from_ms = sql->filter->from_ms < 0 ? 0 : sql->filter->from_ms;
    SQL_RENDER(
        &sql->text, is_cumulative ? "panels/parts#cumulative_points" : "panels/parts#delta_points",
        SQL_ARG_TEXT("name", metric), SQL_ARG_FRAGMENT("table", buf_str(&table)),
        SQL_ARG_FRAGMENT("label", buf_str(&label)), SQL_ARG_FRAGMENT("series", buf_str(&series)),
        SQL_ARG_INT("from", from_ms), SQL_ARG_INT("before", sql->filter->before_ms));
    buf_release(&wanted);
    buf_release(&table);
    buf_release(&label);
    buf_release(&series);
}

void panel_sql_add_points(struct panel_sql *sql)
{
    struct buf list = BUF_INIT;
    form_get(sql->form, "metric", &list);
    struct str rest = buf_str(&list), metric;
    size_t found = 0;
    for (size_t i = 0; i < METRICS_MAX && str_split(&rest, ',', &metric); i++) {
        const struct raw_column *columns = raw_tables_find(sql->tables, metric);
        if (!raw_column_named(columns, STR("greptime_value")))
            continue;
        if (found++ > 0)
            buf_printf(&sql->text, "\n%.*s\n", STR_ARG(sql_text("panels/parts#next_points")));
        add_metric(sql, metric, columns);
    }
    sql->lacks_table = sql->lacks_table || found == 0;
    sql->is_filtered = true;
    buf_release(&list);
}

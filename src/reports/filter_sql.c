#include "tma1/reports/calendar.h"
#include "tma1/reports/filter.h"
#include "tma1/store/sql.h"

void filter_add_among(struct buf *out, struct str column, struct str values)
{
    buf_add_char(out, ' ');
    SQL_RENDER(out, "reports/filter#among", SQL_ARG_FRAGMENT("column", column),
               SQL_ARG_FRAGMENT("values", values));
}

static void add_list_condition(struct buf *out, const char *column, struct str comma_list)
{
    struct buf values = BUF_INIT;
    struct str item;
    while (str_split(&comma_list, ',', &item))
        sql_add_to_list(&values, item);
    if (values.len > 0)
        filter_add_among(out, sql_text(column), buf_str(&values));
    buf_release(&values);
}

static void add_root(struct str root, void *values)
{
    sql_add_to_list(values, root);
}

static bool add_project_condition(struct buf *out, const struct filter *filter)
{
    struct buf roots = BUF_INIT;
    projects_select(&filter->projects, buf_str(&filter->project), add_root, &roots);
    bool found = roots.len > 0;
    if (found)
        filter_add_among(out, sql_text("reports/filter#project"), buf_str(&roots));
    else
        buf_printf(out, " %.*s", STR_ARG(sql_text("reports/filter#nothing")));
    buf_release(&roots);
    return found;
}

static void add_bound(struct buf *out, const char *statement, int64_t ms)
{
    if (ms == INT64_MIN || ms == INT64_MAX)
        return;
    buf_add_char(out, ' ');
    SQL_RENDER(out, statement, SQL_ARG_INT("ms", ms));
}

bool filter_add_conditions(struct buf *out, const struct filter *filter, unsigned parts)
{
    if (parts & (FILTER_TIME | FILTER_ACTIVE)) {
        add_bound(out, parts & FILTER_ACTIVE ? "reports/filter#active_from" : "reports/filter#from",
                  filter->from_ms);
        add_bound(out, "reports/filter#before", filter->before_ms);
    }
    if (parts & FILTER_AGENT)
        add_list_condition(out, "reports/filter#agent", buf_str(&filter->agents));
    if (parts & FILTER_MODEL)
        add_list_condition(out, "reports/filter#model", buf_str(&filter->models));
    return !(parts & FILTER_PROJECT) || filter->project.len == 0 ||
           add_project_condition(out, filter);
}

void filter_add_bucket(struct buf *out, const struct filter *filter)
{
    SQL_RENDER(out, "reports/filter#bucket", SQL_ARG_INT("width", filter->bucket_ms),
               SQL_ARG_INT("offset", filter->offset_ms));
}

static void add_edge(struct buf *out, int64_t from_ms, int64_t before_ms)
{
    if (from_ms >= before_ms)
        return;
    buf_add_char(out, '\n');
    SQL_RENDER(out, "reports/filter#edge", SQL_ARG_INT("from", from_ms),
               SQL_ARG_INT("before", before_ms));
}

void filter_add_usage_source(struct buf *out, const struct filter *filter)
{
    /* The whole quarter hours are first up to end. */
    int64_t first = filter->from_ms, end = filter->before_ms;
    if (first != INT64_MIN)
        first = calendar_floor(first + MS_PER_QUARTER_HOUR - 1, MS_PER_QUARTER_HOUR);
    if (end != INT64_MAX)
        end = calendar_floor(end, MS_PER_QUARTER_HOUR);
    if (first > end)
        first = end = filter->before_ms;

    struct buf edges = BUF_INIT, conditions = BUF_INIT;
    add_edge(&edges, filter->from_ms, first);
    add_edge(&edges, end, filter->before_ms);
    add_bound(&conditions, "reports/filter#from", first);
    add_bound(&conditions, "reports/filter#before", end);
    if (edges.len == 0) {
        buf_add_str(out, sql_text("reports/filter#rollup"));
    } else {
        SQL_RENDER(out, "reports/filter#rollup_and_edges",
                   SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
                   SQL_ARG_FRAGMENT("edges", buf_str(&edges)));
    }
    buf_release(&edges);
    buf_release(&conditions);
}

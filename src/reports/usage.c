/* A report takes several reads, one after another, since each may depend on those before. */
#include "tma1/reports/usage.h"

#include "usage_rows.h"
#include "usage_sql.h"

#include "tma1/base/clock.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

/* With more rows than this, reading every title beats naming each session. */
#define MAX_NAMED_SESSIONS 500

struct report {
    struct store *store;
    struct usage_query query;
    struct buf conditions;
    struct usage_rows rows;
    size_t step;
    usage_done done;
    void *arg;
};

static void ask_sums(struct report *report, struct buf *sql)
{
    if (filter_add_conditions(&report->conditions, &report->query.filter, FILTER_ALL))
        usage_sql_sums(sql, &report->query, buf_str(&report->conditions), clock_now_ms());
}

static bool take_sums(struct report *report, struct span columns)
{
    return usage_rows_add_sums(&report->rows, columns);
}

static void ask_unpriced_models(struct report *report, struct buf *sql)
{
    if (report->rows.total[USAGE_UNPRICED_CALLS] == 0)
        return;
    struct buf source = BUF_INIT;
    filter_add_usage_source(&source, &report->query.filter);
    SQL_RENDER(sql, "reports/usage#unpriced_models", SQL_ARG_FRAGMENT("source", buf_str(&source)),
               SQL_ARG_FRAGMENT("conditions", buf_str(&report->conditions)));
    buf_release(&source);
}

static bool take_unpriced_model(struct report *report, struct span columns)
{
    return usage_rows_add_unpriced_model(&report->rows, columns);
}

static void ask_titles(struct report *report, struct buf *sql)
{
    const struct usage_rows *rows = &report->rows;
    if (rows->count == 0 || !usage_query_groups_by(&report->query, USAGE_SESSION))
        return;
    struct buf sessions = BUF_INIT, conditions = BUF_INIT;
    if (rows->count <= MAX_NAMED_SESSIONS) {
        for (size_t i = 0; i < rows->count; i++)
            sql_add_to_list(&sessions, rows->items[i]->session_id);
        filter_add_among(&conditions, sql_text("reports/usage#session"), buf_str(&sessions));
    }
    SQL_RENDER(sql, "reports/usage#titles", SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    buf_release(&sessions);
    buf_release(&conditions);
}

static bool take_title(struct report *report, struct span columns)
{
    return usage_rows_add_label(&report->rows, USAGE_TITLE, columns);
}

static void ask_of_subagents(struct report *report, const char *statement, struct buf *sql)
{
    if (report->rows.count == 0 || !usage_query_groups_by(&report->query, USAGE_SUBAGENT))
        return;
    struct buf range = BUF_INIT, sessions = BUF_INIT;
    filter_add_conditions(&range, &report->query.filter, FILTER_TIME | FILTER_AGENT);
    SQL_RENDER(&sessions, "reports/usage#sessions_with_subagents",
               SQL_ARG_FRAGMENT("conditions", buf_str(&range)));
    SQL_RENDER(sql, statement, SQL_ARG_FRAGMENT("sessions", buf_str(&sessions)));
    buf_release(&range);
    buf_release(&sessions);
}

static void ask_types(struct report *report, struct buf *sql)
{
    ask_of_subagents(report, "reports/usage#subagent_types", sql);
}

static bool take_type(struct report *report, struct span columns)
{
    return usage_rows_add_label(&report->rows, USAGE_SUBAGENT_TYPE, columns);
}

static void ask_tasks(struct report *report, struct buf *sql)
{
    ask_of_subagents(report, "reports/usage#subagent_tasks", sql);
}

static bool take_task(struct report *report, struct span columns)
{
    return usage_rows_add_label(&report->rows, USAGE_SUBAGENT_TASK, columns);
}

static const struct step {
    void (*ask)(struct report *report, struct buf *sql); /* writes nothing to skip the step */
    bool (*take)(struct report *report, struct span columns);
} steps[] = {
    {ask_sums, take_sums},    {ask_unpriced_models, take_unpriced_model},
    {ask_titles, take_title}, {ask_types, take_type},
    {ask_tasks, take_task},
};

static void finish(struct report *report, const struct error *err)
{
    struct buf json = BUF_INIT;
    if (!err)
        usage_rows_write(&report->rows, &json);
    report->done(buf_str(&json), err, report->arg);
    buf_release(&json);
    usage_rows_release(&report->rows);
    buf_release(&report->conditions);
    usage_query_release(&report->query);
    free(report);
}

static int take_rows(struct report *report, struct str body, struct error *err)
{
    struct span columns;
    for (struct span_cursor rows = result_rows(body); span_next_element(&rows, &columns);) {
        if (!steps[report->step].take(report, columns))
            return error_set(err, "cannot read the store's reply: unexpected row %.*s",
                             STR_ARG(str_head(span_source(columns), 200)));
    }
    return 0;
}

static void advance(struct report *report);

static void replied(const struct str bodies[], const struct error *failure, void *arg)
{
    struct report *report = arg;
    struct error err;
    if (failure || take_rows(report, bodies[0], &err) < 0) {
        finish(report, failure ? failure : &err);
        return;
    }
    report->step++;
    advance(report);
}

static void advance(struct report *report)
{
    struct buf sql = BUF_INIT;
    for (; report->step < COUNT_OF(steps); report->step++) {
        steps[report->step].ask(report, &sql);
        if (sql.len > 0) {
            store_read_all(report->store, &sql, 1, replied, report);
            buf_release(&sql);
            return;
        }
    }
    finish(report, NULL);
}

static void projects_loaded(const struct error *failure, void *report)
{
    if (failure)
        finish(report, failure);
    else
        advance(report);
}

void usage_report(struct store *store, struct usage_query *query, usage_done done, void *arg)
{
    struct report *report = xmalloc(sizeof(*report));
    *report = (struct report){
        .store = store,
        .query = *query,
        .rows = {.query = &report->query, .projects = &report->query.filter.projects},
        .done = done,
        .arg = arg,
    };
    *query = (struct usage_query){0};
    if (report->query.filter.project.len > 0 ||
        usage_query_groups_by(&report->query, USAGE_PROJECT))
        filter_load(&report->query.filter, store, projects_loaded, report);
    else
        advance(report);
}

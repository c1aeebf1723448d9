#include "tma1/reports/prompts.h"

#include "tma1/base/map.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

/* Messages name no project, so its prompts are looked for in this many of its latest sessions. */
#define PROJECT_SESSIONS_MAX 5000

void prompts_ask_sessions(struct buf *statement, const struct filter *filter)
{
    struct buf conditions = BUF_INIT;
    if (filter->project.len > 0 &&
        filter_add_conditions(&conditions, filter, FILTER_ACTIVE | FILTER_PROJECT | FILTER_AGENT))
        SQL_RENDER(statement, "reports/prompts#project_sessions",
                   SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
                   SQL_ARG_INT("most", PROJECT_SESSIONS_MAX));
    buf_release(&conditions);
}

/* Narrows to the sessions in that column of a reply. Returns false when there are none. */
static bool add_sessions(struct buf *conditions, struct str reply, size_t column)
{
    struct arena arena = {0};
    struct map seen = {0};
    struct buf values = BUF_INIT;
    struct span_cursor rows = result_rows(reply);
    for (struct span cells[3]; result_next_row(&rows, cells, COUNT_OF(cells));) {
        struct str session = span_text(&arena, cells[column]);
        if (!map_put(&seen, session, &seen))
            sql_add_to_list(&values, session);
    }
    bool has_any = seen.count > 0;
    if (has_any)
        filter_add_among(conditions, sql_text("reports/prompts#session"), buf_str(&values));
    buf_release(&values);
    map_release(&seen, NULL);
    arena_release(&arena);
    return has_any;
}

void prompts_ask_newest(struct buf *statement, const struct filter *filter, struct str sessions)
{
    struct buf conditions = BUF_INIT;
    if (filter_add_conditions(&conditions, filter, FILTER_TIME | FILTER_AGENT) &&
        (filter->project.len == 0 || add_sessions(&conditions, sessions, 0)))
        SQL_RENDER(statement, "reports/prompts#newest",
                   SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
                   SQL_ARG_INT("most", PROMPTS_MAX));
    buf_release(&conditions);
}

static int64_t oldest_time(struct str newest)
{
    int64_t oldest = 0;
    struct span_cursor rows = result_rows(newest);
    for (struct span time; result_next_row(&rows, &time, 1);)
        oldest = span_int_or(time, oldest);
    return oldest;
}

void prompts_ask_work(struct buf statements[PROMPTS_READ_COUNT], const struct filter *filter,
                      struct str newest)
{
    struct buf condition = BUF_INIT;
    if (!add_sessions(&condition, newest, 2))
        return;
    const struct sql_arg sessions = SQL_ARG_FRAGMENT("sessions", buf_str(&condition));
    const struct sql_arg from = SQL_ARG_INT("from", oldest_time(newest));
    if (filter->before_ms != INT64_MAX)
        SQL_RENDER(&statements[PROMPTS_LATER], "reports/prompts#later", sessions,
                   SQL_ARG_INT("from", filter->before_ms));
    SQL_RENDER(&statements[PROMPTS_CALLS], "reports/prompts#calls", sessions, from);
    SQL_RENDER(&statements[PROMPTS_TOOLS], "reports/prompts#tools", sessions, from);
    SQL_RENDER(&statements[PROMPTS_TITLES], "reports/prompts#titles", sessions);
    buf_release(&condition);
}

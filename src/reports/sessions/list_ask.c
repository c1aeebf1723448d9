/* From a request for the list of sessions to its statements. */
#include "tma1/reports/session_list.h"

#include "list_reads.h"

#include "tma1/http/form.h"
#include "tma1/store/sql.h"

#define DEFAULT_ROWS 20

static int parse_count(struct str form, struct arena *arena, const char *name, int64_t *count,
                       struct error *err)
{
    struct str text = form_text(arena, form, name);
    if (text.len > 0 && (!str_to_int(text, count) || *count < 0 || *count > SESSION_LIST_MAX_ROWS))
        return error_set(err, "%s '%.40s' is not a whole number from 0 to %d", name, text.ptr,
                         SESSION_LIST_MAX_ROWS);
    return 0;
}

int session_list_parse(struct session_list *list, struct str form, struct arena *arena,
                       struct error *err)
{
    static const char *const orders[] = {"recent", "cost", "duration", "tools", "failures"};
    struct str order = str_or(form_text(arena, form, "sort"), STR("recent"));
    size_t found = 0;
    while (found < COUNT_OF(orders) && !str_is(order, orders[found]))
        found++;
    if (found == COUNT_OF(orders))
        return error_set(err,
                         "cannot sort by '%.40s': use recent, cost, duration, tools or failures",
                         order.ptr);
    *list = (struct session_list){
        .words = form_text(arena, form, "q"),
        .branch = form_text(arena, form, "branch"),
        .order = (enum session_order)found,
        .is_flat = found != SESSIONS_BY_RECENT || form_int(form, "flat", 0, 0, 1),
        .limit = DEFAULT_ROWS,
    };
    if (parse_count(form, arena, "skip", &list->skip, err) < 0)
        return -1;
    return parse_count(form, arena, "limit", &list->limit, err);
}

static void ask_working(const struct session_list *list, const struct filter *filter,
                        struct buf *statement)
{
    struct buf source = BUF_INIT, conditions = BUF_INIT;
    filter_add_conditions(&conditions, filter, FILTER_ALL);
    if (list->branch.len > 0) {
        buf_add_char(&conditions, ' ');
        SQL_RENDER(&conditions, "reports/sessions#on_branch", SQL_ARG_TEXT("branch", list->branch));
    }
    if (conditions.len > 0) {
        filter_add_usage_source(&source, filter);
        SQL_RENDER(statement, "reports/sessions#working",
                   SQL_ARG_FRAGMENT("source", buf_str(&source)),
                   SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    }
    buf_release(&source);
    buf_release(&conditions);
}

void session_list_ask(const struct session_list *list, const struct filter *filter,
                      struct buf statements[SESSION_LIST_READS])
{
    struct buf active = BUF_INIT, since = BUF_INIT;
    filter_add_conditions(&active, filter, FILTER_ACTIVE | FILTER_AGENT);
    SQL_RENDER(&statements[READ_ROWS], "reports/sessions#rows",
               SQL_ARG_FRAGMENT("conditions", buf_str(&active)));
    ask_working(list, filter, &statements[READ_WORKING]);
    if (filter->from_ms != INT64_MIN)
        SQL_RENDER(&since, "reports/sessions#since_earliest", SQL_ARG_INT("from", filter->from_ms));
    SQL_RENDER(&statements[READ_SUBAGENTS], "reports/sessions#subagents",
               SQL_ARG_FRAGMENT("conditions", buf_str(&since)));
    buf_release(&active);
    buf_release(&since);
}

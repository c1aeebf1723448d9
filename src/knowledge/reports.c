/* What the event log shows: who was told what, and whether it was of use. */
#include "errand.h"
#include "page.h"
#include "parts.h"
#include "steps.h"

#define DAYS_DEFAULT 30
#define DAYS_MAX 3650

static int list_sessions(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct db_arg scope;
    if (errand_scope_to_list(errand, &scope) < 0)
        return -1;
    int64_t limit = page_limit(&errand->arguments);
    db_write_rows(&errand->out, "sessions", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/reports#sessions", scope,
                              TEXT_ARG(corpus_time(corpus, -SESSION_IDLE_MS)), INT_ARG(limit)));
    write_int(&errand->out, "total",
              CORPUS_NUMBER(corpus, "knowledge/reports#session_count", scope));
    return 0;
}

static int list_events(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    struct db_arg scope;
    if (errand_scope_to_list(errand, &scope) < 0)
        return -1;
    int64_t limit = page_limit(arguments);
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/reports#events", scope,
                                    TEXT_ARG(argument_trimmed(arguments, "session")),
                                    TEXT_ARG(argument_trimmed(arguments, "item")),
                                    TEXT_ARG(argument_trimmed(arguments, "kind")),
                                    INT_ARG(argument_number(arguments, "cursor", INT64_MAX)));
    page_write_columns(errand, "events", row, limit);
    return 0;
}

static int report_usage(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct db_arg scope;
    if (errand_scope_to_list(errand, &scope) < 0)
        return -1;
    int64_t days = argument_limit(&errand->arguments, "days", DAYS_DEFAULT, DAYS_MAX);
    const struct db_arg since = TEXT_ARG(corpus_time(corpus, -days * MS_PER_DAY));
    const struct db_arg limit =
        INT_ARG(argument_limit(&errand->arguments, "limit", 10, PAGE_ROWS_MAX));
    write_int(&errand->out, "days", days);
    sqlite3_stmt *totals = CORPUS_BIND(corpus, "knowledge/reports#totals", scope, since);
    while (db_next(&corpus->db, totals))
        db_write_columns(&errand->out, totals);
    static const struct {
        const char *member;
        const char *statement;
    } lists[] = {
        {"most_wanted", "knowledge/reports#most_wanted"},
        {"never_wanted", "knowledge/reports#never_wanted"},
        {"missed_queries", "knowledge/reports#missed_queries"},
        {"latest_mishaps", "knowledge/reports#mishaps"},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        db_write_rows(&errand->out, lists[i].member, &corpus->db,
                      CORPUS_BIND(corpus, lists[i].statement, scope, since, limit));
    return 0;
}

static void expire_steps(struct corpus *corpus, const struct visit *visit)
{
    (void)visit;
    steps_expire(corpus);
}

static const struct operation operations[] = {
    {"sessions", list_sessions, .parameters = {{"limit", ARGUMENT_NUMBER}}},
    {"events", list_events,
     .parameters = {{"item"}, {"kind"}, {"limit", ARGUMENT_NUMBER}, {"cursor", ARGUMENT_NUMBER}}},
    {"usage", report_usage, .parameters = {{"days", ARGUMENT_NUMBER}, {"limit", ARGUMENT_NUMBER}}},
    {NULL},
};

const struct part report_part = {operations, .open = steps_expire, .end_session = expire_steps};

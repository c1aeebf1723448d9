/* `tma1 commits`. */
#include "tma1/cli/command.h"

#include "tma1/base/clock.h"
#include "tma1/cli/report.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/cli/usage_flags.h"
#include "tma1/reports/session_print.h"

#include <unistd.h>

#define SHORT_ID 8

static const struct table_column columns[] = {
    {"Commit", NULL, TABLE_FIXED},        {"Authored", NULL, TABLE_FIXED, 1},
    {"Project", NULL, TABLE_NAME, 2, 12}, {"Subject", NULL, TABLE_TEXT, 0, 32},
    {"Sessions", NULL, TABLE_NUMBER, 4},  {"Calls", NULL, TABLE_NUMBER, 3},
    {"Cost", NULL, TABLE_NUMBER},
};

static const struct {
    const char *name;
    const char *words;
} reasons[] = {
    {"uncommitted", "Not committed yet"},
    {"not_found", "Edits found in no commit"},
    {"no_edit", "Led to no recorded edit"},
    {"no_repository", "No git repository found"},
};

static void add_spend(struct table *table, struct span spend)
{
    int64_t sessions = 0;
    struct span session;
    for (struct span_cursor at = span_elements(span_get(spend, "sessions"));
         span_next_element(&at, &session);)
        sessions++;
    if (sessions > 0)
        table_add_count(table, sessions);
    else
        table_add_text(table, STR_EMPTY);
    table_add_count(table, span_int_or(span_get(spend, "calls"), 0));
    struct buf cost = BUF_INIT;
    session_print_dollars(&cost, span_get(spend, "cost_usd"),
                          span_int_or(span_get(spend, "unpriced_calls"), 0));
    table_add_text(table, buf_str(&cost));
    buf_release(&cost);
}

static void add_commit(struct table *table, struct span commit, const struct zone *zone)
{
    struct arena arena = {0};
    struct buf time = BUF_INIT;
    int64_t authored_ms = 0;
    (void)clock_parse(span_raw(span_get(commit, "authored_at")), &authored_ms);
    session_print_time(&time, zone, authored_ms);
    table_add_text(table, str_head(span_raw(span_get(commit, "commit")), SHORT_ID));
    table_add_text(table, buf_str(&time));
    table_add_text(table, span_text(&arena, span_get(commit, "project")));
    table_add_text(table, span_text(&arena, span_get(commit, "subject")));
    add_spend(table, commit);
    buf_release(&time);
    arena_release(&arena);
}

static void add_sum(struct table *table, const char *heading, const char *words, struct span spend)
{
    table_add_text(table, str_of(heading));
    table_add_text(table, STR_EMPTY);
    table_add_text(table, STR_EMPTY);
    table_add_text(table, str_of(words));
    add_spend(table, spend);
}

static void add_notes(struct buf *out, struct span report)
{
    struct span project;
    for (struct span_cursor at = span_elements(span_get(report, "unreadable"));
         span_next_element(&at, &project);) {
        terminal_add_span(out, "\nCannot read the repository ", span_get(project, "project_root"));
        terminal_add_span(out, ": ", span_get(project, "error"));
        buf_add_char(out, '\n');
    }
    if (span_is_true(span_get(report, "older_edits_left_out")))
        buf_add_cstr(out, "\nThe oldest edits were left out. Narrow with --project or --until.\n");
}

static void describe(struct buf *out, struct span report, const void *zone)
{
    struct table *table = table_new();
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(table, columns[i]);
    size_t commits = 0, others = 0;
    struct span row;
    for (struct span_cursor at = span_elements(span_get(report, "commits"));
         span_next_element(&at, &row); commits++)
        add_commit(table, row, zone);
    if (commits > 0)
        table_add_rule(table);
    add_sum(table, "", "In commits", span_get(report, "committed"));
    for (struct span_cursor at = span_elements(span_get(report, "no_commit"));
         span_next_element(&at, &row); others++) {
        for (size_t i = 0; i < COUNT_OF(reasons); i++) {
            if (span_is(span_get(row, "reason"), reasons[i].name))
                add_sum(table, "none", reasons[i].words, row);
        }
    }
    table_add_rule(table);
    add_sum(table, "Total", "", span_get(report, "total"));
    struct buf omitted = BUF_INIT;
    if (commits + others > 0)
        table_write(table, terminal_columns(STDOUT_FILENO), out, &omitted);
    else
        buf_add_cstr(out, "No calls.\n");
    add_notes(out, report);
    buf_release(&omitted);
    table_free(table);
}

static int run_commits(const struct invocation *invocation, struct error *err)
{
    struct usage_query query = {0};
    struct buf form = BUF_INIT;
    int rc = usage_flags_read(invocation, NULL, &query, &form, err);
    if (rc == 0)
        rc = report_print(
            invocation,
            (struct report_request){"/api/commits", buf_str(&form), describe, query.zone}, err);
    buf_release(&form);
    usage_query_release(&query);
    return rc;
}

const struct command commits_command = {
    .name = "commits",
    .summary = "Show the cost behind each commit, and the spend that reached none",
    .details = "Each call counts for an edit of its session, and so for the commit that holds\n"
               "that edit. The dates select calls, so the total is that of 'tma1 usage'.",
    .flags = {USAGE_FILTER_FLAGS, {"json", NULL, "print JSON"}},
    .run = run_commits,
};

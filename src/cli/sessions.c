#include "tma1/cli/command.h"

#include "tma1/base/number.h"
#include "tma1/cli/project_flag.h"
#include "tma1/cli/report.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"
#include "tma1/reports/session_list.h"
#include "tma1/reports/session_print.h"
#include "tma1/reports/usage_query.h"

#include <stdlib.h>
#include <unistd.h>

/* Two groups of a UUID: those that begin with the time share their first. */
#define UUID_LENGTH 36
#define SHORT_UUID_LENGTH 13
#define TITLE_COLUMNS 60

struct printer {
    const struct zone *zone;
    struct table *table;
    struct arena arena;
    struct buf cell;
    int64_t rows;
};

static void add_bound(struct buf *form, const char *name, int64_t ms)
{
    struct buf number = BUF_INIT;
    buf_add_int(&number, ms);
    if (ms != INT64_MIN && ms != INT64_MAX)
        form_add(form, name, buf_str(&number));
    buf_release(&number);
}

static void add_flags(struct buf *form, const struct invocation *invocation,
                      const struct filter *filter)
{
    static const char *const passed[] = {"branch", "sort", "limit"};
    add_bound(form, "from", filter->from_ms);
    add_bound(form, "to", filter->before_ms);
    form_add(form, "project", buf_str(&filter->project));
    form_add(form, "agent", buf_str(&filter->agents));
    form_add(form, "model", buf_str(&filter->models));
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        form_add(form, passed[i], str_of(flag_value(invocation, passed[i])));
    struct buf words = BUF_INIT;
    for (size_t i = 0; invocation->operands[i]; i++)
        buf_printf(&words, "%s%s", i > 0 ? " " : "", invocation->operands[i]);
    form_add(form, "q", buf_str(&words));
    buf_release(&words);
}

/* Checks the flags, so that a mistake is reported before any history is read. */
static int read_flags(const struct invocation *invocation, struct usage_query *query,
                      struct buf *form, struct error *err)
{
    struct str options[USAGE_OPTION_COUNT] = {0};
    for (size_t i = USAGE_OPTION_SINCE; i < USAGE_OPTION_COUNT; i++)
        options[i] = str_of(flag_value(invocation, usage_option_names[i]));
    char *project = project_flag_resolve(flag_value(invocation, "project"));
    if (!project)
        return error_errno(err, "cannot find the working directory");
    options[USAGE_OPTION_PROJECT] = str_of(project);
    int rc = usage_query_parse(query, options, err);
    free(project);
    if (rc < 0)
        return -1;
    add_flags(form, invocation, &query->filter);
    struct arena arena = {0};
    struct session_list list;
    rc = session_list_parse(&list, buf_str(form), &arena, err);
    arena_release(&arena);
    return rc;
}

static void add_cell(struct printer *printer)
{
    table_add_text(printer->table, buf_str(&printer->cell));
    buf_clear(&printer->cell);
}

static struct str text_of(struct printer *printer, struct span session, const char *name)
{
    return span_text(&printer->arena, span_get(session, name));
}

static int64_t number_of(struct span session, const char *name)
{
    return span_int_or(span_get(session, name), 0);
}

static void describe_cost(struct buf *out, struct span session)
{
    session_print_dollars(out, span_get(session, "cost_usd"), number_of(session, "unpriced_calls"));
}

/* An id may be a UUID behind an agent's prefix. */
static struct str shortened(struct str id)
{
    if (id.len < UUID_LENGTH)
        return id;
    size_t start = id.len - UUID_LENGTH;
    bool is_uuid = id.ptr[start + 8] == '-' && id.ptr[start + SHORT_UUID_LENGTH] == '-' &&
                   (start == 0 || id.ptr[start - 1] == ':');
    return is_uuid ? str_head(id, start + SHORT_UUID_LENGTH) : id;
}

static void add_row(struct printer *printer, struct span session, bool is_fork)
{
    struct str id = text_of(printer, session, "session_id");
    table_add_text(printer->table, shortened(id));
    session_print_time(&printer->cell, printer->zone, number_of(session, "last_ms"));
    add_cell(printer);
    table_add_text(printer->table, text_of(printer, session, "agent"));
    table_add_text(printer->table, text_of(printer, session, "project"));

    struct buf title = BUF_INIT;
    if (is_fork)
        buf_add_cstr(&title, "↳ ");
    if (span_is_true(span_get(session, "live")))
        buf_printf(&title, "[%s] ", text_of(printer, session, "state").ptr);
    terminal_add_text(&title, str_or(text_of(printer, session, "title"), STR("(untitled)")));
    terminal_add_cut(&printer->cell, buf_str(&title), TITLE_COLUMNS, false);
    add_cell(printer);
    buf_release(&title);

    session_print_duration(&printer->cell,
                           number_of(session, "last_ms") - number_of(session, "start_ms"));
    add_cell(printer);
    table_add_count(printer->table, number_of(session, "tool_calls"));
    table_add_count(printer->table,
                    number_of(session, "failed_tool_calls") + number_of(session, "failed_calls"));
    describe_cost(&printer->cell, session);
    add_cell(printer);
    printer->rows++;
}

static void add_table(struct buf *out, struct span list, const void *zone)
{
    static const struct table_column columns[] = {
        {"Session", .kind = TABLE_FIXED},
        {"Last active", .kind = TABLE_FIXED, .drop_rank = 1},
        {"Agent", .kind = TABLE_TEXT, .drop_rank = 3, .cut_width = 11},
        {"Project", .kind = TABLE_NAME, .drop_rank = 2, .cut_width = 12},
        {"Title", .kind = TABLE_TEXT, .cut_width = 24},
        {"Length", .drop_rank = 6},
        {"Tools", .drop_rank = 5},
        {"Failed", .drop_rank = 4},
        {"Cost"},
    };
    struct printer printer = {.zone = zone, .table = table_new()};
    struct span session, fork, total = span_get(list, "total");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(printer.table, columns[i]);
    for (struct span_cursor at = span_elements(span_get(list, "sessions"));
         span_next_element(&at, &session);) {
        add_row(&printer, session, false);
        for (struct span_cursor forks = span_elements(span_get(session, "children"));
             span_next_element(&forks, &fork);)
            add_row(&printer, fork, true);
    }
    int64_t count = number_of(total, "sessions");
    if (count == 0) {
        buf_add_cstr(out, "No sessions found.\n");
    } else {
        table_write(printer.table, terminal_columns(STDOUT_FILENO), out, &printer.cell);
        buf_printf(out, "\n%lld of %lld, costing ", (long long)printer.rows, (long long)count);
        describe_cost(out, total);
        buf_printf(out, " in all. %sOpen one with 'tma1 show SESSION'.\n",
                   printer.rows < count ? "--limit shows more. " : "");
    }
    table_free(printer.table);
    buf_release(&printer.cell);
    arena_release(&printer.arena);
}

static int run(const struct invocation *invocation, struct error *err)
{
    struct usage_query query = {0};
    struct buf form = BUF_INIT;
    int rc = read_flags(invocation, &query, &form, err);
    if (rc == 0)
        rc = report_print(
            invocation,
            (struct report_request){"/api/sessions", buf_str(&form), add_table, query.zone}, err);
    buf_release(&form);
    usage_query_release(&query);
    return rc;
}

const struct command sessions_command = {
    .name = "sessions",
    .operand = "[WORDS]",
    .operands = OPERANDS_MANY,
    .summary = "List sessions, with what each cost",
    .details = "WORDS keeps those with each word in their title, folder or branch. Figures are\n"
               "those of the whole session. With no daemon running, this catches up, answers\n"
               "and exits.",
    .flags =
        {
            {"since", "DATE", SINCE_HELP},
            {"until", "DATE", "the last local day"},
            {"timezone", "ZONE", "Europe/Paris, UTC or +05:30 (default: yours)"},
            {"agent", "NAMES", "only these agents, such as claude,codex"},
            {"project", "PROJECT", "only this project: a name, or a path such as ."},
            {"branch", "BRANCH", "only this branch"},
            {"model", "IDS", "only those that used one of these models"},
            {"sort", "ORDER", "recent (default), cost, duration, tools or failures"},
            {"limit", "N", "how many to show (default: 20)"},
            {"json", NULL, "print JSON"},
        },
    .run = run,
};

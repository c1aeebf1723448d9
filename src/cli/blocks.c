/* `tma1 blocks`. */
#include "tma1/cli/command.h"

#include "tma1/base/number.h"
#include "tma1/cli/report.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/blocks.h"
#include "tma1/reports/session_print.h"

#include <unistd.h>

/* Less says too little about the rest of a window. */
#define LEAST_MINUTES_TO_PROJECT 60

static const struct table_column columns[] = {
    {"Agent", NULL, TABLE_FIXED},      {"Window", NULL, TABLE_FIXED},
    {"Start", NULL, TABLE_FIXED},      {"End", NULL, TABLE_FIXED, 1},
    {"Used", NULL, TABLE_NUMBER},      {"Calls", NULL, TABLE_NUMBER, 3},
    {"Tokens", NULL, TABLE_NUMBER, 2}, {"Cost", NULL, TABLE_NUMBER},
};

struct sheet {
    struct arena arena;
    struct table *table;
    struct buf open; /* the paragraphs on the windows that are open */
    int64_t now_ms;
    bool has_estimates;
};

static int64_t instant_of(struct span object, const char *name)
{
    int64_t ms = 0;
    (void)clock_parse(span_raw(span_get(object, name)), &ms);
    return ms;
}

static const char *minute_of(struct sheet *sheet, struct span object, const char *name)
{
    return clock_local(&sheet->arena, instant_of(object, name), CLOCK_MINUTE);
}

static const char *agent_of(struct sheet *sheet, struct span block)
{
    return agent_title(span_text(&sheet->arena, span_get(block, "agent")).ptr);
}

/* A limit beside the plan's main one, such as a single model's, goes by its name too. */
static void add_window_name(struct buf *out, struct sheet *sheet, struct span block)
{
    int64_t minutes = span_int_or(span_get(block, "window_minutes"), 0);
    if (minutes == FIVE_HOURS_MINUTES || minutes == WEEK_MINUTES)
        buf_add_cstr(out, minutes == WEEK_MINUTES ? "week" : "5 hours");
    else
        session_print_duration(out, minutes * MS_PER_MINUTE);
    struct str limit = span_text(&sheet->arena, span_get(block, "limit")), group;
    if (str_split(&limit, '.', &group) && !str_equal(group, span_raw(span_get(block, "agent")))) {
        buf_add_char(out, ' ');
        terminal_add_text(out, group);
    }
}

static void add_cost(struct buf *out, struct span block)
{
    session_print_dollars(out, span_get(block, "cost_usd"),
                          span_int_or(span_get(block, "unpriced_calls"), 0));
}

static void end_cell(struct sheet *sheet, struct buf *cell)
{
    table_add_text(sheet->table, buf_str(cell));
    buf_release(cell);
}

static void add_row(struct sheet *sheet, struct span block)
{
    static const char *const buckets[] = {"input", "output", "cache_read", "cache_write"};
    struct buf cell = BUF_INIT;
    table_add_text(sheet->table, str_of(agent_of(sheet, block)));
    add_window_name(&cell, sheet, block);
    end_cell(sheet, &cell);
    table_add_text(sheet->table, str_of(minute_of(sheet, block, "start")));
    table_add_text(sheet->table, str_of(minute_of(sheet, block, "end")));
    double used;
    bool is_reported = span_double(span_get(block, "used_percent"), &used);
    sheet->has_estimates |= !is_reported;
    table_add_text(sheet->table,
                   is_reported ? arena_printf(&sheet->arena, "%.4g%%", used) : STR("estimate"));
    table_add_count(sheet->table, span_int_or(span_get(block, "calls"), 0));
    int64_t tokens = 0;
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        tokens += span_int_or(span_get(block, buckets[i]), 0);
    table_add_count(sheet->table, tokens);
    add_cost(&cell, block);
    end_cell(sheet, &cell);
}

static void add_pace(struct buf *out, struct sheet *sheet, struct span block)
{
    struct span burn = span_get(block, "burn");
    bool projects = span_int_or(span_get(burn, "minutes"), 0) >= LEAST_MINUTES_TO_PROJECT;
    double tokens = 0;
    (void)span_double(span_get(burn, "tokens_per_minute"), &tokens);
    buf_add_cstr(out, "  ");
    number_add_compact(out, (int64_t)tokens);
    buf_add_cstr(out, " tokens a minute");
    if (span_given(span_get(burn, "usd_per_hour"))) {
        buf_add_cstr(out, ", ");
        session_print_dollars(out, span_get(burn, "usd_per_hour"), 0);
        buf_add_cstr(out, " an hour");
    }
    if (projects && span_given(span_get(burn, "projected_usd"))) {
        buf_add_cstr(out, "; at this pace ");
        session_print_dollars(out, span_get(burn, "projected_usd"), 0);
        buf_add_cstr(out, " by its end");
    }
    buf_add_cstr(out, ".\n");
    if (projects && span_given(span_get(burn, "full_at")))
        buf_printf(out, "  At this pace the limit is reached at %s, before it resets.\n",
                   minute_of(sheet, burn, "full_at"));
}

static void add_open(struct sheet *sheet, struct span block)
{
    struct buf *out = &sheet->open;
    double used;
    buf_add_char(out, '\n');
    terminal_add_text(out, str_of(agent_of(sheet, block)));
    buf_add_cstr(out, ", ");
    add_window_name(out, sheet, block);
    if (span_double(span_get(block, "used_percent"), &used))
        buf_printf(out, ": %.4g%% used as of %s; resets in ", used,
                   minute_of(sheet, block, "reported_at"));
    else
        buf_add_cstr(out, ": estimated to end in ");
    session_print_duration(out, instant_of(block, "end") - sheet->now_ms);
    buf_add_cstr(out, ".\n");
    add_pace(out, sheet, block);
}

static void describe(struct buf *out, struct span report, const void *unused)
{
    (void)unused;
    struct sheet sheet = {.table = table_new(), .now_ms = instant_of(report, "at")};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(sheet.table, columns[i]);
    size_t count = 0, width = terminal_columns(STDOUT_FILENO);
    struct span block;
    for (struct span_cursor at = span_elements(span_get(report, "blocks"));
         span_next_element(&at, &block); count++) {
        add_row(&sheet, block);
        if (span_is_true(span_get(block, "active")))
            add_open(&sheet, block);
    }
    struct buf omitted = BUF_INIT;
    if (count > 0)
        table_write(sheet.table, width, out, &omitted);
    buf_add_str(out,
                str_or(buf_str(&sheet.open),
                       count > 0
                           ? STR("\nNo window is open.\n")
                           : STR("No call was made in that time; --since looks further back.\n")));
    if (sheet.has_estimates) {
        buf_add_char(out, '\n');
        terminal_add_wrapped(
            out,
            STR("An estimate is a window for which the agent reported no limit: its times are "
                "guessed from the calls, and its share of the limit is unknown. Claude Code "
                "reports limits after 'tma1 install --statusline'."),
            width);
    }
    buf_release(&omitted);
    buf_release(&sheet.open);
    table_free(sheet.table);
    arena_release(&sheet.arena);
}

/* Checks the flags, so that a mistake is reported before any history is read. */
static int read_flags(const struct invocation *invocation, struct buf *form, struct error *err)
{
    const char *at = flag_value(invocation, "at");
    int64_t at_ms;
    if (at && !clock_parse(str_of(at), &at_ms))
        return error_set(err, "--at must be a time such as 2026-01-02T15:04:05Z, not '%s'", at);
    const struct str options[USAGE_OPTION_COUNT] = {
        [USAGE_OPTION_SINCE] = str_of(flag_value(invocation, "since")),
        [USAGE_OPTION_AGENT] = str_of(flag_value(invocation, "agent")),
    };
    struct usage_query query;
    if (usage_query_parse(&query, options, err) < 0)
        return -1;
    if (query.filter.from_ms != INT64_MIN) {
        buf_add_cstr(form, "from=");
        buf_add_int(form, query.filter.from_ms > 0 ? query.filter.from_ms : 0);
    }
    usage_query_release(&query);
    form_add(form, "agent", options[USAGE_OPTION_AGENT]);
    if (at)
        form_add(form, "at", str_of(at));
    if (flag_value(invocation, "active"))
        form_add(form, "active", STR("1"));
    return 0;
}

static int run_blocks(const struct invocation *invocation, struct error *err)
{
    struct buf form = BUF_INIT;
    int rc = read_flags(invocation, &form, err);
    if (rc == 0)
        rc = report_print(invocation,
                          (struct report_request){"/api/blocks", buf_str(&form), describe, NULL},
                          err);
    buf_release(&form);
    return rc;
}

const struct command blocks_command = {
    .name = "blocks",
    .summary = "Show five-hour and weekly limits, their resets and the burn rate",
    .details = "A window has the limit and reset time that the agent reported. Where it reported\n"
               "none, the window is an estimate and says so.",
    .flags = {{"active", NULL, "only the windows that are open"},
              {"since", "DATE",
               "the first local day: YYYY-MM-DD, today, yesterday or 7d (default: 7d)"},
              {"agent", "NAMES", "these agents, or all (default: claude,codex)"},
              {"at", "TIME", "as things stood then, such as 2026-01-02T15:04:05Z"},
              {"json", NULL, "print JSON"}},
    .run = run_blocks,
};

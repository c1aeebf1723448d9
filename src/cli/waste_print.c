#include "waste_print.h"

#include "tma1/base/number.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/session_row.h"

#include <unistd.h>

#define SHOWN_SESSIONS 3
#define INDENT "    "
#define NARROWEST 40

static int64_t number_of(struct span object, const char *name)
{
    return span_int_or(span_get(object, name), 0);
}

static void add_count(struct buf *out, int64_t count, const char *one, const char *many)
{
    number_add_grouped(out, count);
    buf_printf(out, " %s", count == 1 ? one : many);
}

/* ~ marks an estimate, and + a cost that leaves out calls with no price. */
static void add_cost(struct buf *out, struct span object)
{
    struct span cost = span_get(object, "cost_usd");
    if (!span_given(cost)) {
        buf_add_cstr(out, "unknown");
        return;
    }
    if (span_is_true(span_get(object, "is_estimate")))
        buf_add_char(out, '~');
    number_add_dollars(out, span_billionths(cost));
    if (number_of(object, "unpriced_calls") > 0 || span_is_true(span_get(object, "lacks_prices")))
        buf_add_char(out, '+');
}

/* Dollars for a million tokens, with up to four decimals. */
static void add_rate(struct buf *out, struct span rate)
{
    double dollars = 0;
    span_double(rate, &dollars);
    buf_printf(out, "$%.4f", dollars);
    for (int i = 0; i < 2 && str_ends(buf_str(out), "0"); i++)
        buf_set_len(out, out->len - 1);
}

/* Writes and clears `text`, which is safe for a terminal. */
static void write_indented(struct buf *out, struct buf *text, size_t width)
{
    struct buf lines = BUF_INIT;
    terminal_add_wrapped(&lines, buf_str(text), width - STR(INDENT).len);
    struct str line;
    for (struct str rest = buf_str(&lines); str_split(&rest, '\n', &line);)
        buf_printf(out, INDENT "%.*s\n", STR_ARG(line));
    buf_release(&lines);
    buf_clear(text);
}

static void write_cut(struct buf *out, struct buf *text, size_t width)
{
    buf_add_cstr(out, INDENT);
    terminal_add_cut(out, buf_str(text), width - STR(INDENT).len, false);
    buf_add_char(out, '\n');
    buf_clear(text);
}

static void add_arithmetic(struct buf *out, struct span finding)
{
    struct span sums = span_get(finding, "arithmetic");
    struct span cached_rate = span_get(sums, "cached_usd_per_million");
    int64_t cases = number_of(sums, "cases");
    if (number_of(sums, "failures") > 0) {
        add_count(out, number_of(sums, "failures"), "failure took ", "failures took ");
    } else if (span_type(cached_rate) == SPAN_ABSENT) {
        add_count(out, cases, "result of ~", "results of ~");
        number_add_grouped(out, number_of(sums, "case_tokens"));
        buf_add_cstr(out, " tokens, paid for in ");
    }
    add_count(out, number_of(sums, "calls"), "call", "calls");
    if (!span_given(span_get(finding, "cost_usd"))) {
        buf_add_cstr(out, " with no known price");
        return;
    }
    buf_add_cstr(out, ": ");
    number_add_grouped(out, number_of(sums, "tokens"));
    buf_add_cstr(out, span_given(cached_rate) ? " tokens × (" : " tokens × ");
    add_rate(out, span_get(sums, "usd_per_million"));
    if (span_given(cached_rate)) {
        buf_add_cstr(out, " paid − ");
        add_rate(out, cached_rate);
        buf_add_cstr(out, " if cached)");
    }
    buf_add_cstr(out, " a million = ");
    add_cost(out, finding);
}

static void write_sessions(struct buf *out, struct span finding, size_t width)
{
    struct buf text = BUF_INIT;
    struct span session;
    int64_t shown = 0;
    for (struct span_cursor at = span_elements(span_get(finding, "sessions"));
         shown < SHOWN_SESSIONS && span_next_element(&at, &session); shown++) {
        terminal_add_span(&text, "  ", span_get(session, "session_id"));
        buf_add_cstr(&text, "  ");
        add_cost(&text, session);
        if (span_raw(span_get(session, "title")).len > 0)
            terminal_add_span(&text, "  ", span_get(session, "title"));
        write_cut(out, &text, width);
    }
    int64_t others = number_of(finding, "session_count") - shown;
    if (others > 0) {
        buf_add_cstr(&text, "  and ");
        add_count(&text, others, "more session", "more sessions");
        write_cut(out, &text, width);
    }
    buf_release(&text);
}

static void write_finding(struct buf *out, struct span finding, int rank, size_t width)
{
    struct buf text = BUF_INIT, agent = BUF_INIT;
    buf_printf(out, "\n%2d. ", rank);
    add_cost(out, finding);
    terminal_add_span(out, "  ", span_get(finding, "title"));
    buf_add_char(out, '\n');
    span_add_text(&agent, span_get(finding, "agent"), SIZE_MAX);
    terminal_add_text(&text, str_of(agent_title(buf_cstr(&agent))));
    buf_release(&agent);
    terminal_add_span(&text, "", span_get(finding, "tool"));
    if (span_given(span_get(finding, "project")))
        terminal_add_span(&text, " in ", span_get(finding, "project"));
    if (span_given(span_get(finding, "subject")))
        terminal_add_span(&text, ": ", span_get(finding, "subject"));
    if (text.len > 0)
        write_cut(out, &text, width);
    add_arithmetic(&text, finding);
    write_indented(out, &text, width);
    write_sessions(out, finding, width);
    terminal_add_span(&text, "Remedy: ", span_get(finding, "remedy"));
    write_indented(out, &text, width);
    buf_release(&text);
}

static void add_cost_cell(struct table *table, struct span object)
{
    struct buf cost = BUF_INIT;
    add_cost(&cost, object);
    table_add_text(table, buf_str(&cost));
    buf_release(&cost);
}

static void write_table(struct buf *out, struct table *table, size_t width)
{
    struct buf omitted = BUF_INIT;
    table_write(table, width, out, &omitted);
    table_free(table);
    buf_release(&omitted);
}

static void write_kinds(struct buf *out, struct span report, size_t width)
{
    struct table *table = table_new();
    table_add_column(table, (struct table_column){"Waste", .kind = TABLE_TEXT, .cut_width = 20});
    table_add_column(table, (struct table_column){.heading = "Cases"});
    table_add_column(table, (struct table_column){.heading = "Cost"});
    struct span kind;
    int64_t cases = 0;
    for (struct span_cursor at = span_elements(span_get(report, "kinds"));
         span_next_element(&at, &kind);) {
        if (number_of(kind, "cases") == 0)
            continue;
        cases += number_of(kind, "cases");
        table_add_text(table, span_raw(span_get(kind, "title")));
        table_add_count(table, number_of(kind, "cases"));
        add_cost_cell(table, kind);
    }
    table_add_rule(table);
    struct buf label = BUF_INIT;
    buf_add_cstr(&label, "Total, of ");
    add_cost(&label, span_get(report, "spent"));
    buf_add_cstr(&label, " spent");
    table_add_text(table, buf_str(&label));
    table_add_count(table, cases);
    add_cost_cell(table, span_get(report, "total"));
    buf_release(&label);
    write_table(out, table, width);
}

static size_t width_of_terminal(void)
{
    size_t width = terminal_columns(STDOUT_FILENO);
    return width < NARROWEST ? NARROWEST : width;
}

#define NO_CALLS "No calls match. 'tma1 usage --by day,agent' shows all that there are."

void waste_print_findings(struct buf *out, struct span report, const void *unused)
{
    (void)unused;
    size_t width = width_of_terminal();
    struct span spent = span_get(report, "spent"), finding;
    int64_t count = number_of(span_get(report, "total"), "findings");
    struct buf note = BUF_INIT;
    int shown = 0;
    if (number_of(spent, "sessions") == 0) {
        buf_add_cstr(&note, NO_CALLS);
    } else if (count == 0) {
        buf_add_cstr(&note, "No waste was found in ");
        add_count(&note, number_of(spent, "sessions"), "session.", "sessions.");
    } else {
        write_kinds(out, report, width);
        for (struct span_cursor at = span_elements(span_get(report, "findings"));
             span_next_element(&at, &finding);)
            write_finding(out, finding, ++shown, width);
        buf_add_char(out, '\n');
        if (count > shown) {
            add_count(&note, count - shown, "smaller finding is", "smaller findings are");
            buf_add_cstr(&note, " not listed; see --limit. ");
        }
        buf_add_cstr(&note, "~ marks an estimate. --growth shows what filled the context.");
    }
    if (number_of(spent, "unpriced_calls") > 0) {
        buf_add_cstr(&note, " Costs leave out ");
        add_count(&note, number_of(spent, "unpriced_calls"), "call", "calls");
        buf_add_cstr(&note, " with no known price.");
    }
    terminal_add_wrapped(out, buf_str(&note), width);
    buf_release(&note);
}

static void add_source(struct buf *out, struct span row)
{
    struct span source = span_get(row, "source");
    if (span_is(source, "start"))
        buf_add_cstr(out, "(first prompt and instructions)");
    else if (span_is(source, "replies"))
        buf_add_cstr(out, "(the model's replies)");
    else if (span_is(source, "other"))
        buf_add_cstr(out, "(prompts and the rest)");
    else if (span_is(source, "mcp"))
        buf_add_cstr(out, "MCP server ");
    span_add_text(out, span_get(row, "name"), SIZE_MAX);
}

void waste_print_growth(struct buf *out, struct span report, const void *unused)
{
    (void)unused;
    size_t width = width_of_terminal();
    struct span rows = span_get(span_get(report, "growth"), "rows"), row;
    int64_t tokens = 0;
    for (struct span_cursor at = span_elements(rows); span_next_element(&at, &row);)
        tokens += number_of(row, "tokens");
    if (tokens == 0) {
        bool has_calls = number_of(span_get(report, "spent"), "sessions") > 0;
        terminal_add_wrapped(out, has_calls ? STR("No prompt's size was recorded.") : STR(NO_CALLS),
                             width);
        return;
    }
    struct table *table = table_new();
    table_add_column(table, (struct table_column){"Added by", .kind = TABLE_NAME, .cut_width = 16});
    table_add_column(table, (struct table_column){"Times", .drop_rank = 2});
    table_add_column(table, (struct table_column){.heading = "~Tokens"});
    table_add_column(table, (struct table_column){"Share", .drop_rank = 1});
    table_add_column(table, (struct table_column){.heading = "~Cost"});
    struct buf text = BUF_INIT;
    for (struct span_cursor at = span_elements(rows); span_next_element(&at, &row);) {
        add_source(&text, row);
        table_add_text(table, buf_str(&text));
        table_add_count(table, number_of(row, "times"));
        table_add_count(table, number_of(row, "tokens"));
        buf_clear(&text);
        buf_printf(&text, "%.1f%%", 100 * (double)number_of(row, "tokens") / (double)tokens);
        table_add_text(table, buf_str(&text));
        buf_clear(&text);
        add_cost_cell(table, row);
    }
    buf_release(&text);
    write_table(out, table, width);
    buf_add_char(out, '\n');
    terminal_add_wrapped(out,
                         STR("These are estimates. Tokens are what each added to a context, and "
                             "cost is their share of every prompt that then held them."),
                         width);
}

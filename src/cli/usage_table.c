#include "tma1/cli/usage_print.h"

#include "tma1/base/number.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/reports/usage.h"

#include <math.h>

#define BILLIONTHS_PER_DOLLAR 1e9
#define MAX_NAMES_IN_NOTE 8

static const struct table_column key_columns[USAGE_KEY_COUNT] = {
    [USAGE_HOUR] = {"Hour", .kind = TABLE_FIXED},
    [USAGE_DAY] = {"Day", .kind = TABLE_FIXED},
    [USAGE_WEEK] = {"Week of", .kind = TABLE_FIXED},
    [USAGE_MONTH] = {"Month", .kind = TABLE_FIXED},
    [USAGE_AGENT] = {"Agent", .kind = TABLE_TEXT, .cut_width = 11},
    [USAGE_MODEL] = {"Model", .kind = TABLE_NAME, .cut_width = 17},
    [USAGE_PROJECT] = {"Project", .kind = TABLE_NAME, .cut_width = 14},
    [USAGE_BRANCH] = {"Branch", .kind = TABLE_NAME, .cut_width = 14},
    [USAGE_SESSION] = {"Session", .kind = TABLE_TEXT, .cut_width = 14},
    [USAGE_HOST] = {"Host", .kind = TABLE_NAME, .cut_width = 12},
    [USAGE_USER] = {"User", .kind = TABLE_NAME, .cut_width = 10},
    [USAGE_SUBAGENT] = {"Subagent", .kind = TABLE_NAME, .cut_width = 12},
    [USAGE_PURPOSE] = {"Purpose", .kind = TABLE_TEXT, .cut_width = 10},
};

static const struct table_column label_columns[USAGE_LABEL_COUNT] = {
    [USAGE_TITLE] = {"Title", .kind = TABLE_TEXT, .drop_rank = 2, .cut_width = 20},
    [USAGE_SUBAGENT_TYPE] = {"Type", .kind = TABLE_TEXT, .drop_rank = 2, .cut_width = 10},
    [USAGE_SUBAGENT_TASK] = {"Task", .kind = TABLE_TEXT, .drop_rank = 2, .cut_width = 20},
};

/* Unpriced calls have no column: they mark the cost and get a note. */
static const struct table_column measure_columns[USAGE_COST + 1] = {
    [USAGE_CALLS] = {"Calls", .drop_rank = 1},
    [USAGE_INPUT] = {"Input", .drop_rank = 4},
    [USAGE_OUTPUT] = {"Output", .drop_rank = 3},
    [USAGE_REASONING] = {"Reasoning", "Reason", .drop_rank = 7},
    [USAGE_CACHE_READ] = {"Cache read", "Cache R", .drop_rank = 5},
    [USAGE_CACHE_WRITE] = {"Cache write", "Cache W", .drop_rank = 6},
    [USAGE_COST] = {"Cost"},
};

struct printer {
    const struct usage_query *query;
    struct table *table;
    bool has_partial_costs;
    struct buf text;
};

static int64_t measure_of(struct span row, enum usage_measure measure)
{
    int64_t number = 0;
    span_int(span_get(row, usage_measure_names[measure]), &number);
    return number;
}

static void add_columns(const struct printer *printer)
{
    for (size_t i = 0; i < printer->query->by_count; i++) {
        table_add_column(printer->table, key_columns[printer->query->by[i]]);
        for (size_t label = 0; label < USAGE_LABEL_COUNT; label++) {
            if (usage_labels[label].key == printer->query->by[i])
                table_add_column(printer->table, label_columns[label]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(measure_columns); i++) {
        struct table_column column = measure_columns[i];
        if (i == USAGE_COST && printer->has_partial_costs)
            column.heading = "Cost ";
        table_add_column(printer->table, column);
    }
}

static void add_text(struct printer *printer, struct span value, struct str otherwise)
{
    buf_clear(&printer->text);
    span_add_text(&printer->text, value, SIZE_MAX);
    table_add_text(printer->table, str_or(buf_str(&printer->text), otherwise));
}

/* When any cost is marked as partial, the others leave room for the mark, so the digits align. */
static void add_cost(struct printer *printer, struct span row)
{
    buf_clear(&printer->text);
    double dollars;
    bool known = span_double(span_get(row, usage_measure_names[USAGE_COST]), &dollars);
    if (known)
        number_add_dollars(&printer->text, llround(fmin(dollars, 9e9) * BILLIONTHS_PER_DOLLAR));
    else
        buf_add_cstr(&printer->text, "unknown");
    if (printer->has_partial_costs)
        buf_add_char(&printer->text, known && measure_of(row, USAGE_UNPRICED_CALLS) ? '+' : ' ');
    table_add_text(printer->table, buf_str(&printer->text));
}

static void add_row(struct printer *printer, struct span row, bool is_total)
{
    for (size_t i = 0; i < printer->query->by_count; i++) {
        enum usage_key key = printer->query->by[i];
        if (is_total)
            table_add_text(printer->table, i == 0 ? STR("Total") : STR_EMPTY);
        else
            add_text(printer, span_get(row, usage_key_names[key]),
                     key == USAGE_SUBAGENT ? STR("(main)") : STR("-"));
        for (size_t label = 0; label < USAGE_LABEL_COUNT; label++) {
            if (usage_labels[label].key == key)
                add_text(printer, span_get(row, usage_labels[label].name), STR_EMPTY);
        }
    }
    for (enum usage_measure measure = 0; measure < USAGE_COST; measure++) {
        if (span_given(span_get(row, usage_measure_names[measure])))
            table_add_count(printer->table, measure_of(row, measure));
        else
            table_add_text(printer->table, STR("unknown"));
    }
    add_cost(printer, row);
}

static void add_names(struct buf *note, struct span names)
{
    struct span_cursor cursor = span_elements(names);
    struct span name;
    int count = 0;
    while (span_next_element(&cursor, &name)) {
        if (++count > MAX_NAMES_IN_NOTE)
            continue;
        buf_add_cstr(note, count > 1 ? ", " : " ");
        if (span_raw(name).len == 0)
            buf_add_cstr(note, "(no name)");
        span_add_text(note, name, SIZE_MAX);
    }
    if (count > MAX_NAMES_IN_NOTE)
        buf_printf(note, " and %d more", count - MAX_NAMES_IN_NOTE);
}

static void add_unpriced_note(struct buf *note, const struct printer *printer, struct span report,
                              const char *prices_path)
{
    struct span total = span_get(report, "total");
    int64_t calls =
        measure_of(total, USAGE_UNPRICED_CALLS) - measure_of(total, USAGE_UNCOUNTED_CALLS);
    if (calls <= 0)
        return;
    buf_add_cstr(note, printer->has_partial_costs ? "+ leaves out " : "The cost is unknown for ");
    number_add_grouped(note, calls);
    buf_printf(note, " %s with no known price:", calls == 1 ? "call" : "calls");
    add_names(note, span_get(report, "unpriced_models"));
    buf_printf(note, ". Give one with 'tma1 prices set MODEL', or in %s", prices_path);
}

static void add_uncounted_note(struct buf *note, struct span total)
{
    int64_t calls = measure_of(total, USAGE_UNCOUNTED_CALLS);
    if (calls == 0)
        return;
    buf_add_cstr(note, "Tokens and cost are incomplete for ");
    number_add_grouped(note, calls);
    buf_printf(note, " %s whose agent did not record the counts.", calls == 1 ? "call" : "calls");
}

static void write_note(struct buf *out, struct str note, size_t width)
{
    if (note.len == 0)
        return;
    struct buf safe = BUF_INIT;
    terminal_add_text(&safe, note);
    if (out->len > 0)
        buf_add_char(out, '\n');
    terminal_add_wrapped(out, buf_str(&safe), width);
    buf_release(&safe);
}

static struct str empty_note(const struct usage_query *query)
{
    if (query->filter.project.len > 0)
        return STR("No usage matches these filters. 'tma1 usage --by project' lists the projects.");
    if (query->filter.models.len > 0)
        return STR("No usage matches these filters. 'tma1 usage --by model' lists the models.");
    if (query->filter.agents.len > 0 || query->filter.from_ms != INT64_MIN ||
        query->filter.before_ms != INT64_MAX)
        return STR("No usage matches these filters. 'tma1 usage --by day,agent' shows all of it.");
    return STR("No usage yet. Work with Claude Code or Codex and run this again: tma1 reads their "
               "history from your home directory.");
}

void usage_print_table(struct buf *out, const struct usage_query *query, struct span report,
                       size_t width, const char *prices_path)
{
    struct span_cursor rows = span_elements(span_get(report, "rows"));
    struct span row;
    if (!span_next_element(&rows, &row)) {
        write_note(out, empty_note(query), width);
        return;
    }
    struct span total = span_get(report, "total");
    struct printer printer = {
        .query = query,
        .table = table_new(),
        .has_partial_costs = measure_of(total, USAGE_UNPRICED_CALLS) > 0 &&
                             span_given(span_get(total, usage_measure_names[USAGE_COST])),
    };
    add_columns(&printer);
    do {
        add_row(&printer, row, false);
    } while (span_next_element(&rows, &row));
    table_add_rule(printer.table);
    add_row(&printer, total, true);

    struct buf omitted = BUF_INIT, note = BUF_INIT;
    table_write(printer.table, width, out, &omitted);
    if (query->filter.project.len > 0) {
        buf_add_cstr(&note, "Only work in");
        add_names(&note, span_get(report, "project_roots"));
        write_note(out, buf_str(&note), width);
        buf_clear(&note);
    }
    add_unpriced_note(&note, &printer, report, prices_path);
    write_note(out, buf_str(&note), width);
    buf_clear(&note);
    add_uncounted_note(&note, total);
    write_note(out, buf_str(&note), width);
    buf_clear(&note);
    if (omitted.len > 0)
        buf_printf(&note, "No room for: %s. --csv and --json have everything.", buf_cstr(&omitted));
    write_note(out, buf_str(&note), width);

    buf_release(&note);
    buf_release(&omitted);
    buf_release(&printer.text);
    table_free(printer.table);
}

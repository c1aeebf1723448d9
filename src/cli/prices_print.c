#include "prices_print.h"

#include "tma1/base/clock.h"
#include "tma1/base/number.h"
#include "tma1/base/shell.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/reports/session_print.h"

static const char *const token_keys[] = {"input", "output", "cache_read", "cache_write",
                                         "cache_write_1h"};

static const struct table_column price_columns[] = {
    {"Model", NULL, TABLE_NAME, 0, 24},
    {"Input", NULL, TABLE_NUMBER},
    {"Output", NULL, TABLE_NUMBER},
    {"Cache read", "Read", TABLE_NUMBER},
    {"Cache write", "Write", TABLE_NUMBER, 1},
    {"1h write", "1h", TABLE_NUMBER, 4},
    {"Source", NULL, TABLE_FIXED},
    {"Calls", NULL, TABLE_NUMBER, 2},
    {"Cost", NULL, TABLE_NUMBER, 3},
    {"Other rates", NULL, TABLE_TEXT, 5, 40},
};

static const struct table_column unpriced_columns[] = {
    {"Unpriced model", NULL, TABLE_NAME, 0, 24}, {"Calls", NULL, TABLE_NUMBER},
    {"Tokens", NULL, TABLE_NUMBER, 2},           {"Last call", NULL, TABLE_FIXED, 1},
    {"Lacks", NULL, TABLE_TEXT, 0, 24},
};

struct printer {
    struct buf *out;
    size_t width;
    struct arena arena;
    struct table *table;
    struct buf omitted;
};

static void begin_table(struct printer *printer, const struct table_column columns[], size_t count)
{
    printer->table = table_new();
    for (size_t i = 0; i < count; i++)
        table_add_column(printer->table, columns[i]);
}

static void end_table(struct printer *printer)
{
    buf_clear(&printer->omitted);
    table_write(printer->table, printer->width, printer->out, &printer->omitted);
    table_free(printer->table);
}

static void add_note(struct printer *printer, struct str note)
{
    struct buf safe = BUF_INIT;
    terminal_add_text(&safe, note);
    terminal_add_wrapped(printer->out, buf_str(&safe), printer->width);
    buf_release(&safe);
}

/* A day, with its time unless that is midnight here. */
static struct str moment_of(struct arena *arena, struct span time, enum clock_style style)
{
    int64_t ms = 0;
    (void)clock_parse(span_raw(time), &ms);
    bool is_midnight = str_is(str_of(clock_local(arena, ms, CLOCK_TIME_OF_DAY)), "00:00");
    return str_of(clock_local(arena, ms, is_midnight ? CLOCK_DATE : style));
}

static void add_extras(struct printer *printer, struct span period)
{
    static const char *const multipliers[] = {"fast", "ultrafast", "us_only"};
    struct buf text = BUF_INIT;
    struct span tier = span_get(period, "long_context");
    if (span_given(tier)) {
        buf_printf(&text, ", %.*s/%.*s above ", STR_ARG(span_source(span_get(tier, "input"))),
                   STR_ARG(span_source(span_get(tier, "output"))));
        number_add_compact(&text, span_int_or(span_get(tier, "above"), 0));
    }
    for (size_t i = 0; i < COUNT_OF(multipliers); i++) {
        struct span factor = span_get(period, multipliers[i]);
        if (span_given(factor))
            buf_printf(&text, ", %s x%.*s", multipliers[i], STR_ARG(span_source(factor)));
    }
    table_add_text(printer->table, str_skip(buf_str(&text), 2));
    buf_release(&text);
}

/* `model` gives the calls and their cost, unless it is absent. */
static void add_period(struct printer *printer, struct str label, struct span period,
                       struct span model)
{
    struct table *table = printer->table;
    struct buf cost = BUF_INIT;
    int64_t calls = span_int_or(span_get(model, "calls"), 0);
    table_add_text(table, label);
    for (size_t i = 0; i < COUNT_OF(token_keys); i++) {
        double price;
        table_add_text(table, span_double(span_get(period, token_keys[i]), &price)
                                  ? span_source(span_get(period, token_keys[i]))
                                  : STR("-"));
    }
    table_add_text(table, span_raw(span_get(period, "source")));
    if (calls > 0) {
        table_add_count(table, calls);
        session_print_dollars(&cost, span_get(model, "cost_usd"),
                              span_int_or(span_get(model, "unpriced_calls"), 0));
    } else {
        table_add_text(table, STR_EMPTY);
    }
    table_add_text(table, buf_str(&cost));
    add_extras(printer, period);
    buf_release(&cost);
}

/* A row for its undated prices, then one for each change. */
static void add_model(struct printer *printer, struct span model)
{
    struct arena *arena = &printer->arena;
    struct span periods = span_get(model, "periods"), period = model;
    struct span_cursor at = span_elements(periods);
    if (span_next_element(&at, &period) && span_given(span_get(period, "from"))) {
        period = (struct span){0};
        at = span_elements(periods);
    }
    add_period(printer, span_text(arena, span_get(model, "model")), period, model);
    while (span_next_element(&at, &period)) {
        struct str from = moment_of(arena, span_get(period, "from"), CLOCK_MINUTE);
        add_period(printer, arena_printf(arena, "  from %s", from.ptr), period, (struct span){0});
    }
}

static bool has_elements(struct span array)
{
    struct span first;
    struct span_cursor at = span_elements(array);
    return span_next_element(&at, &first);
}

static void print_models(struct printer *printer, struct span models)
{
    struct span model;
    begin_table(printer, price_columns, COUNT_OF(price_columns));
    for (struct span_cursor at = span_elements(models); span_next_element(&at, &model);)
        add_model(printer, model);
    end_table(printer);
    buf_add_char(printer->out, '\n');
    add_note(printer, STR("Prices are dollars per million tokens."));
    if (printer->omitted.len > 0)
        add_note(printer, arena_printf(&printer->arena, "Too narrow for %s; --json has all.",
                                       printer->omitted.data));
}

static void add_unpriced(struct printer *printer, struct span model)
{
    struct buf lacks = BUF_INIT;
    struct span key;
    for (struct span_cursor at = span_elements(span_get(model, "missing"));
         span_next_element(&at, &key);)
        buf_printf(&lacks, "%s%.*s", lacks.len > 0 ? ", " : "", STR_ARG(span_raw(key)));
    table_add_text(printer->table,
                   str_or(span_text(&printer->arena, span_get(model, "model")), STR("(no model)")));
    table_add_count(printer->table, span_int_or(span_get(model, "calls"), 0));
    table_add_count(printer->table, span_int_or(span_get(model, "tokens"), 0));
    table_add_text(printer->table, moment_of(&printer->arena, span_get(model, "last"), CLOCK_DATE));
    table_add_text(printer->table, buf_str(&lacks));
    buf_release(&lacks);
}

/* The command that would price it, on one line so that it can be copied. */
static void add_remedy(struct printer *printer, struct span model)
{
    struct buf command = BUF_INIT;
    struct str id = span_text(&printer->arena, span_get(model, "model"));
    struct span key;
    buf_printf(&command, "  tma1 prices set %s", shell_quote(&printer->arena, id.ptr));
    size_t start = command.len;
    for (struct span_cursor at = span_elements(span_get(model, "missing"));
         span_next_element(&at, &key);)
        buf_printf(&command, " --%.*s N", STR_ARG(span_raw(key)));
    for (size_t i = start; i < command.len; i++) {
        if (command.data[i] == '_')
            command.data[i] = '-';
    }
    buf_add_cstr(printer->out, "\nSet what a model lacks, as in:\n");
    terminal_add_text(printer->out, buf_str(&command));
    buf_add_char(printer->out, '\n');
    buf_release(&command);
}

static void print_unpriced(struct printer *printer, struct span models)
{
    struct span model, example = {0};
    begin_table(printer, unpriced_columns, COUNT_OF(unpriced_columns));
    for (struct span_cursor at = span_elements(models); span_next_element(&at, &model);) {
        add_unpriced(printer, model);
        if (!span_given(example) && !span_is(span_get(model, "model"), "") &&
            !str_contains(span_source(span_get(model, "missing")), "long_context"))
            example = model;
    }
    end_table(printer);
    if (span_given(example))
        add_remedy(printer, example);
}

static void print_import(struct printer *printer, struct span reply)
{
    struct arena *arena = &printer->arena;
    struct span imported = span_get(reply, "imported");
    int64_t omitted = span_int_or(span_get(reply, "omitted"), 0);
    if (omitted > 0)
        add_note(printer, arena_printf(arena,
                                       "--all adds %lld that were imported on %s, and that "
                                       "no call has used.",
                                       (long long)omitted,
                                       moment_of(arena, span_get(imported, "at"), CLOCK_DATE).ptr));
}

void prices_print(struct buf *out, struct span reply, size_t width)
{
    struct printer printer = {out, width};
    struct span models, unpriced;
    SPAN_PICK(reply, {"models", &models}, {"unpriced", &unpriced});
    if (has_elements(models))
        print_models(&printer, models);
    else
        add_note(&printer, STR("No such model has a price."));
    print_import(&printer, reply);
    if (has_elements(unpriced)) {
        buf_add_char(out, '\n');
        print_unpriced(&printer, unpriced);
    }
    buf_release(&printer.omitted);
    arena_release(&printer.arena);
}
